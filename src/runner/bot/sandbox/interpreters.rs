//! Bringing interpreters into a sandbox from outside the system's folders: those of pyenv, nvm, conda and venvs.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Mutex, PoisonError};

use super::mounts::{Mounts, is_in_system};
use crate::runner::bot::program::interpreter_of;
use crate::system::child_command;
use crate::system::paths::normalise;

/// Every sandbox has these as the organiser has them, for the scripts that call them.
const USUAL: [&str; 3] = ["python3", "node", "java"];
/// What an installation needs to run. Its other folders, such as `share` and `etc`, may hold its user's data.
const PARTS: [&str; 7] = ["bin", "lib", "lib64", "libexec", "conf", "release", "pyvenv.cfg"];
const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];
const MAX_LINKS: usize = 40;

fn name_of(program: &Path) -> String {
    program.file_name().unwrap_or_default().to_string_lossy().into()
}

fn is_python(program: &Path) -> bool {
    ["python", "pypy"].iter().any(|start| name_of(program).starts_with(start))
}

fn is_on_path(program: &Path) -> bool {
    which::which(name_of(program)).is_ok_and(|found| found == program)
}

/// Whether it is shown with its installation, and not as a file of the bot's.
pub(crate) fn is_installed(program: &Path) -> bool {
    let is_in_bin = program.parent().is_some_and(|folder| folder.ends_with("bin"));
    let is_interpreter = is_python(program) || USUAL.contains(&&*name_of(program));
    is_in_system(program) || is_on_path(program) || is_in_bin && is_interpreter
}

/// Shows what `program` needs. Returns what to run for it, and the sandbox's PATH.
pub(super) fn show(program: &Path, folder: &Path, mounts: &mut Mounts) -> Result<(PathBuf, OsString), String> {
    let program = past_shim(program, folder)?;
    let mut installed = Vec::new();
    if is_installed(&program) || is_shim_target(&program) {
        installed.push(program.clone());
    }
    match interpreter_of(&program).filter(|interpreter| !is_in_system(interpreter)) {
        Some(interpreter) if is_installed(&interpreter) && !is_shim(&interpreter) => installed.push(interpreter),
        Some(interpreter) if !interpreter.starts_with(folder) => {
            let (interpreter, name) = (interpreter.display(), name_of(&interpreter));
            return Err(format!("its #! line names {interpreter}, which the sandbox lacks: use #!/usr/bin/env {name}"));
        }
        _ => {}
    }
    installed.extend(USUAL.iter().filter_map(|name| past_shim(&which::which(name).ok()?, folder).ok()));
    for program in &installed {
        show_installation(program, folder, mounts)?;
    }
    installed.dedup();
    let own = installed.iter().filter_map(|program| program.parent());
    let own = own.filter(|folder| !SYSTEM_PATH.map(Path::new).contains(folder));
    let search_path = std::env::join_paths(own.chain(SYSTEM_PATH.map(Path::new))).map_err(|error| error.to_string())?;
    Ok((program, search_path))
}

/// With every installation that its links lead through, as a venv's lead to the Python that made it.
fn show_installation(program: &Path, bots_folder: &Path, mounts: &mut Mounts) -> Result<(), String> {
    let mut next = Some(program.to_owned());
    for _ in 0..MAX_LINKS {
        let Some(program) = next.take() else { break };
        let Some((bin, prefix)) = program.parent().and_then(|bin| Some((bin, bin.parent()?))) else { break };
        let is_whole =
            bin.ends_with("bin") && prefix.join("lib").is_dir() && Some(prefix) != dirs::home_dir().as_deref();
        if !is_in_system(&program) && is_whole {
            PARTS.iter().try_for_each(|part| mounts.show(&prefix.join(part)))?;
        } else if !is_in_system(&program) {
            mounts.show(&program)?;
        }
        // A bot's author may have made a link in its folder, and it must not open just any installation.
        next = program.read_link().ok().map(|target| normalise(&bin.join(target))).or_else(|| base_of_venv(prefix));
        next = next.filter(|next| !program.starts_with(bots_folder) || is_python(next));
    }
    Ok(())
}

/// For a venv that has a copy of Python instead of a link.
fn base_of_venv(prefix: &Path) -> Option<PathBuf> {
    let settings = crate::system::input::read_file(&prefix.join("pyvenv.cfg")).ok()?;
    let home = settings.lines().find_map(|line| line.strip_prefix("home")?.trim_start().strip_prefix('='))?;
    Some(Path::new(home.trim()).join("python3")).filter(|python| python.is_absolute() && python.is_file())
}

fn is_shim(program: &Path) -> bool {
    program.parent().is_some_and(|folder| folder.ends_with("shims"))
}

/// By shim: the program behind it. Asking takes a tenth of a second.
static BEHIND_SHIMS: Mutex<BTreeMap<PathBuf, Option<PathBuf>>> = Mutex::new(BTreeMap::new());

fn is_shim_target(program: &Path) -> bool {
    BEHIND_SHIMS.lock().unwrap_or_else(PoisonError::into_inner).values().flatten().any(|target| target == program)
}

/// A version manager's shim needs its user's home and environment, so the interpreter is asked where it really is.
fn past_shim(program: &Path, bots_folder: &Path) -> Result<PathBuf, String> {
    // It is run outside the sandbox, so it has to be one of the organiser's.
    if !is_shim(program) || program.starts_with(bots_folder) && !is_on_path(program) {
        return Ok(program.into());
    }
    let ask = || {
        let question: &[&str] = match &*name_of(program) {
            _ if is_python(program) => &["-I", "-c", "import sys; print(sys.executable)"],
            "node" => &["-p", "process.execPath"],
            "ruby" => &["-e", "print RbConfig.ruby"],
            _ => return None,
        };
        let answer = child_command(program).as_std_mut().args(question).stdin(Stdio::null()).output().ok()?;
        Some(PathBuf::from(String::from_utf8(answer.stdout).ok()?.trim())).filter(|path| path.is_file())
    };
    let mut known = BEHIND_SHIMS.lock().unwrap_or_else(PoisonError::into_inner);
    known.entry(program.into()).or_insert_with(ask).clone().ok_or_else(|| {
        let shim = program.display();
        format!(
            "{shim} is a version manager's shim, which cannot run in the sandbox: put the real program first on PATH"
        )
    })
}
