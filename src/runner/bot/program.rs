//! A bot's command, checked before anything depends on it.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::process::Command;

use super::sandbox::{Sandbox, is_installed};
use super::{Access, Hidden, Memory, Protocol, watchdog};
use crate::engine::text::quote;
use crate::system::child_command;
use crate::system::paths::{normalise, resolve};

const SCRIPT_ENDINGS: [&str; 9] = ["py", "js", "mjs", "ts", "rb", "sh", "pl", "lua", "jar"];
const CLASS_PATH_OPTIONS: [&str; 3] = ["-cp", "-classpath", "--class-path"];
const MAX_VARIABLES: usize = 64;
const MAX_VARIABLE_BYTES: usize = 4096;

/// What is added to a program's environment.
pub(crate) type Variables = BTreeMap<String, String>;

pub(crate) fn check_variables(variables: &Variables) -> Result<(), String> {
    if variables.len() > MAX_VARIABLES {
        return Err(format!("has {} variables, and {MAX_VARIABLES} is the most", variables.len()));
    }
    for (name, value) in variables {
        if name.is_empty() || name.contains(['=', '\0']) || value.contains('\0') {
            return Err(format!(
                "cannot set {}: a name may not be empty or have =, nor either have a NUL",
                quote(name)
            ));
        } else if name.len() + value.len() > MAX_VARIABLE_BYTES {
            return Err(format!("has more than {MAX_VARIABLE_BYTES} bytes for {}", quote(name)));
        }
    }
    Ok(())
}

#[derive(Clone, Default)]
pub(crate) struct Program {
    pub(super) path: PathBuf,
    arguments: Vec<String>,
    pub(super) folder: PathBuf,
    pub protocol: Protocol,
    variables: Variables,
    pub(super) memory: Option<Memory>,
    sandbox: Option<Arc<Sandbox>>,
    /// Why it can never be started.
    defect: Option<String>,
}

impl Program {
    /// It will run in `folder`, with no shell.
    pub fn find(mut words: Vec<String>, protocol: Protocol, folder: &Path) -> Result<Self, String> {
        if words.is_empty() {
            return Err("the command is empty".into());
        } else if !folder.is_dir() {
            return Err(format!("there is no folder {}", folder.display()));
        }
        // Windows has a form for resolved paths that many programs cannot run in.
        let folder = if cfg!(unix) { Ok(resolve(folder)) } else { std::path::absolute(folder) };
        let (name, folder) = (words.remove(0), folder.map_err(|error| error.to_string())?);
        let path = which::which_in(&name, std::env::var_os("PATH"), &folder).map_err(|_| match folder.join(&name) {
            path if path.is_file() && name.contains('/') => format!("{name:?} is not executable"),
            path if path.is_file() => {
                format!("there is no program {name:?} on PATH; did you mean {:?}?", format!("./{name}"))
            }
            _ if name.contains(' ') => format!("there is no program {name:?}; give each word of a command separately"),
            _ => format!("there is no program {name:?}"),
        })?;
        check_interpreter(&path).map_err(|problem| format!("the #! line of {name:?} {problem}"))?;
        // An interpreter exists even when its script does not, and would lose every game.
        let is_script =
            |word: &&String| word.rsplit_once('.').is_some_and(|(_, ending)| SCRIPT_ENDINGS.contains(&ending));
        if let Some(script) =
            words.first().filter(is_script).filter(|word| !word.starts_with('-') && !folder.join(word).exists())
        {
            return Err(format!("there is no file {script:?} in {}", folder.display()));
        }
        Ok(Self { path, arguments: words, folder, protocol, ..Self::default() })
    }

    /// For an entrant that has to stay in its tournament although it has nothing to run.
    pub fn defective(defect: String) -> Self {
        Self { defect: Some(defect), ..Self::default() }
    }

    pub fn with_variables(self, variables: Variables) -> Self {
        Self { variables, ..self }
    }

    pub fn with_memory(self, memory: Option<Memory>) -> Result<Self, String> {
        memory.map_or(Ok(()), |_| watchdog::start())?;
        Ok(Self { memory, ..self })
    }

    pub fn sandboxed(mut self, access: Access, hidden: &Hidden) -> Result<Self, String> {
        self.path = normalise(&self.path);
        let (sandbox, memory) = (Sandbox::new(&self, access, hidden)?, self.memory.unwrap_or(Memory::IN_SANDBOX));
        Self { sandbox: Some(Arc::new(sandbox)), ..self }.with_memory(Some(memory))
    }

    pub(super) fn is_sandboxed(&self) -> bool {
        self.sandbox.is_some()
    }

    /// The files that its command names, but for installed programs. A folder counts only within the program's own.
    pub fn own_paths(&self) -> Vec<PathBuf> {
        let mut names = Vec::new();
        for (at, word) in self.arguments.iter().enumerate() {
            match word.split_once('=') {
                _ if at > 0 && CLASS_PATH_OPTIONS.contains(&&*self.arguments[at - 1]) => names.extend(word.split(':')),
                Some((option, value)) if option.starts_with('-') => names.push(value),
                _ => names.push(word),
            }
        }
        let paths = names.into_iter().filter(|name| !name.is_empty()).map(|name| normalise(&self.folder.join(name)));
        let paths = paths.filter(|path| path.is_file() || path.is_dir() && path.starts_with(&self.folder));
        [normalise(&self.path)].into_iter().chain(paths).filter(|path| !is_installed(path)).collect()
    }

    pub(super) fn command(&self) -> io::Result<Command> {
        if let Some(defect) = &self.defect {
            return Err(io::Error::other(defect.clone()));
        }
        let hints = self.memory.into_iter().flat_map(Memory::hints).map(|(name, value)| (name.to_owned(), value));
        let variables: Variables = hints.chain(self.variables.clone()).collect();
        if let Some(sandbox) = &self.sandbox {
            let memory = self.memory.unwrap_or(Memory::IN_SANDBOX);
            return sandbox.command(&self.arguments, &self.folder, &variables, memory);
        }
        let mut command = child_command(&self.path);
        command.args(&self.arguments).current_dir(&self.folder).envs(variables);
        Ok(command)
    }
}

/// What follows the `#!` at the start of a script.
fn interpreter_line(script: &Path) -> Option<String> {
    let mut start = Vec::new();
    std::fs::File::open(script).and_then(|file| file.take(256).read_to_end(&mut start)).ok()?;
    Some(String::from_utf8_lossy(&start).strip_prefix("#!")?.split('\n').next()?.into())
}

pub(super) fn interpreter_of(script: &Path) -> Option<PathBuf> {
    Some(normalise(interpreter_line(script)?.split_whitespace().next()?.as_ref())).filter(|path| path.is_absolute())
}

fn check_interpreter(script: &Path) -> Result<(), String> {
    let Some(line) = interpreter_line(script) else { return Ok(()) };
    match line.split_whitespace().next() {
        _ if line.ends_with('\r') => Err("ends in CRLF: save the file with LF line endings".into()),
        Some(interpreter) if interpreter.starts_with('/') && !Path::new(interpreter).exists() => {
            Err(format!("names {interpreter:?}, which does not exist"))
        }
        _ => Ok(()),
    }
}
