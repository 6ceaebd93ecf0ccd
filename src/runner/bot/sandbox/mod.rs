//! Running a program under bubblewrap, where it has its own folder and the system's programs, and nothing else.

mod interpreters;
#[cfg(target_os = "linux")]
mod janitor;
mod mounts;
#[cfg(target_os = "linux")]
mod seccomp;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::OnceLock;

use tokio::process::Command;

use super::{Memory, Program};
use crate::system::{child_command, printable};
pub(super) use interpreters::is_installed;
#[cfg(target_os = "linux")]
pub(super) use janitor::Ward;
pub(crate) use mounts::Hidden;
use mounts::Mounts;

/// The only places that a bot can write to. They are in memory, and end with it.
pub(super) const SCRATCH_FOLDERS: [&str; 2] = ["/tmp", "/dev/shm"];

const ISOLATION: [&str; 12] = [
    "--unshare-all",
    "--unshare-user",
    "--disable-userns",
    "--die-with-parent",
    "--cap-drop",
    "ALL",
    "--uid",
    "65534",
    "--gid",
    "65534",
    "--hostname",
    "sandbox",
];

/// What a program may do with the folder that it runs in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    /// The folder is not its own, so it gets just what its command names.
    NamedFiles,
    Read,
    /// For a build.
    Write,
}

pub(super) struct Sandbox {
    bubblewrap: PathBuf,
    mounts: Vec<OsString>,
    /// The program, past any shim.
    program: PathBuf,
    search_path: OsString,
}

/// Says why there can be no sandbox on this machine.
pub(crate) fn check_available() -> Result<(), String> {
    bubblewrap().map(drop)
}

fn bubblewrap() -> Result<PathBuf, String> {
    static FOUND: OnceLock<Result<PathBuf, String>> = OnceLock::new();
    FOUND.get_or_init(find_bubblewrap).clone()
}

/// It is tried once, or its failure would pass for each bot's crash.
fn find_bubblewrap() -> Result<PathBuf, String> {
    if !cfg!(target_os = "linux") {
        return Err("the sandbox needs Linux".into());
    }
    let bubblewrap = which::which("bwrap")
        .map_err(|_| "bwrap is not on PATH: install bubblewrap 0.8 or later (apt-get install bubblewrap)")?;
    let mounts = Mounts::of_system(&Hidden::default())?.arguments();
    let sandbox = Sandbox { bubblewrap, mounts, program: "/bin/sh".into(), search_path: OsString::new() };
    let tried = sandbox
        .command(&["-c".into(), ":".into()], Path::new("/"), &BTreeMap::new(), Memory::IN_SANDBOX)
        .and_then(|mut command| command.as_std_mut().stdin(Stdio::null()).output());
    let problem = match tried {
        Ok(output) if output.status.success() => {
            #[cfg(target_os = "linux")]
            janitor::start().map_err(|error| format!("/bin/sh cannot be started: {error}"))?;
            return Ok(sandbox.bubblewrap);
        }
        Ok(output) => format!("{} ({})", printable(String::from_utf8_lossy(&output.stderr).trim()), output.status),
        Err(error) => error.to_string(),
    };
    Err(format!(
        "bubblewrap does not work here: {problem}. It must be 0.8 or later, and be allowed to make user namespaces"
    ))
}

impl Sandbox {
    pub fn new(program: &Program, access: Access, hidden: &Hidden) -> Result<Self, String> {
        let (bubblewrap, folder) = (bubblewrap()?, &program.folder);
        let named = program.own_paths();
        // A neighbour may run the same script, and then it is no secret.
        let hidden = hidden.resolved(&named);
        let mut mounts = Mounts::of_system(&hidden)?;
        if access != Access::NamedFiles {
            mounts.show_own(folder, access == Access::Write)?;
        }
        for path in named.iter().filter(|path| access == Access::NamedFiles || !path.starts_with(folder)) {
            if path.is_symlink() || path.starts_with(folder) && path.canonicalize().is_ok_and(|real| real != *path) {
                return Err(format!("{} is behind a symbolic link: name the file itself", path.display()));
            }
            mounts.show_own(path, false)?;
        }
        mounts.make_folder(folder);
        let (program, search_path) = interpreters::show(&program.path, folder, &mut mounts)?;
        Ok(Self { bubblewrap, mounts: mounts.arguments(), program, search_path })
    }

    pub fn command(
        &self,
        arguments: &[String],
        folder: &Path,
        variables: &BTreeMap<String, String>,
        memory: Memory,
    ) -> io::Result<Command> {
        let mut command = child_command(&self.bubblewrap);
        // The bot can read bubblewrap's own environment, in /proc/1.
        command.env_clear().args(ISOLATION).args(["--proc", "/proc", "--dev", "/dev"]);
        for scratch in SCRATCH_FOLDERS {
            command.args(["--size", &memory.bytes().to_string(), "--tmpfs", scratch]);
        }
        command.args(&self.mounts);
        // Started by root, the bot would otherwise own the kernel's settings in /proc/sys.
        for path in ["/proc", "/dev", "/"] {
            command.args(["--remount-ro", path]);
        }
        command.arg("--chdir").arg(folder).args(["--setenv", "PATH"]).arg(&self.search_path);
        let given = variables.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        for (name, value) in [("HOME", "/tmp"), ("LANG", "C.UTF-8")].into_iter().chain(given) {
            command.args(["--setenv", name, value]);
        }
        #[cfg(target_os = "linux")]
        seccomp::add_to(&mut command)?;
        command.arg("--").arg(&self.program).args(arguments);
        Ok(command)
    }
}
