//! Adding, listing and revoking API keys.

use std::io::{Write, stdout};
use std::path::PathBuf;

use super::flags::Role;
use crate::api::API_KEY_VARIABLE;
use crate::server::keys::{KeysFile, new_key};
use crate::system::say;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Make a key and print it. The file gets only its hash
    Add {
        /// Whose it is, for `list`, `revoke` and the server's log
        name: String,
        /// What it may do
        #[arg(long, value_enum, ignore_case = true)]
        role: Role,
        #[command(flatten)]
        file: File,
    },
    /// Print each key's name and role
    List(File),
    /// Remove a key. Running servers refuse it within a few seconds, and end its streams
    Revoke {
        /// The key's name
        name: String,
        #[command(flatten)]
        file: File,
    },
}

#[derive(clap::Args)]
pub(super) struct File {
    /// The keys file, as given to `serve`
    #[arg(long, env = "CHAIN_REACTION_KEYS", value_name = "FILE")]
    keys: PathBuf,
}

pub(super) fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Add { name, role, file } => {
            let (secret, key) = new_key(name, role.into());
            KeysFile::add(&file.keys, key)?;
            say!("Keep this key: it cannot be looked up. Clients read it from {API_KEY_VARIABLE}.");
            Ok(writeln!(stdout(), "{secret}")?)
        }
        Command::List(file) => {
            KeysFile::read(&file.keys)?.keys().try_for_each(|key| Ok(writeln!(stdout(), "{} {}", key.name, key.role)?))
        }
        Command::Revoke { name, file } => KeysFile::revoke(&file.keys, &name),
    }
}
