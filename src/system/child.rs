//! What a child process inherits, whether it is a bot or a server of our own.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use tokio::process::Command;

/// These may be set for a public server on the same machine. They hold or point to secrets, decide who is let in, or
/// delete games. Python's `local_server` leaves out the same ones.
const PRIVATE_VARIABLES: [&str; 16] = [
    "CHAIN_REACTION_ANONYMOUS_ROLE",
    "CHAIN_REACTION_API_KEY",
    "CHAIN_REACTION_BOT_TOKEN",
    "CHAIN_REACTION_DB",
    "CHAIN_REACTION_KEEP_ABANDONED",
    "CHAIN_REACTION_KEEP_FINISHED",
    "CHAIN_REACTION_KEYS",
    "CHAIN_REACTION_METRICS_LISTEN",
    "CHAIN_REACTION_TLS_CERT",
    "CHAIN_REACTION_TLS_KEY",
    "PGPASSFILE",
    "PGPASSWORD",
    "PGSERVICE",
    "PGSERVICEFILE",
    "PGSSLKEY",
    "PGSYSCONFDIR",
];

/// A command whose process gets none of the private variables, and is killed when it is dropped.
pub(crate) fn child_command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for name in PRIVATE_VARIABLES {
        command.env_remove(name);
    }
    command.kill_on_drop(true);
    command
}

static OWN_PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// What starts another copy of this command.
pub(crate) fn own_program() -> std::io::Result<PathBuf> {
    OWN_PROGRAM.get().cloned().map_or_else(std::env::current_exe, Ok)
}

/// For when the running executable is an interpreter.
pub(crate) fn set_own_program(script: &Path) {
    OWN_PROGRAM.get_or_init(|| script.into());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_python_client_has_the_same_list() {
        let source = include_str!("../../clients/python/src/chainreaction/_local_server.py");
        let is_name = |word: &&str| word.starts_with("CHAIN_REACTION_") || word.starts_with("PG");
        let names: Vec<_> = source.split('"').filter(is_name).collect();
        assert_eq!(names, PRIVATE_VARIABLES);
    }
}
