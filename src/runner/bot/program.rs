//! A bot's command, checked before anything depends on it.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::Protocol;

const SCRIPT_ENDINGS: [&str; 9] = ["py", "js", "mjs", "ts", "rb", "sh", "pl", "lua", "jar"];

#[derive(Clone)]
pub(crate) struct Program {
    pub(super) path: PathBuf,
    pub(super) arguments: Vec<String>,
    pub(super) folder: PathBuf,
    pub protocol: Protocol,
}

impl Program {
    /// It will run in `folder`, with no shell.
    pub fn find(mut words: Vec<String>, protocol: Protocol, folder: &Path) -> Result<Self, String> {
        if words.is_empty() {
            return Err("the command is empty".into());
        }
        let (name, folder) = (words.remove(0), std::path::absolute(folder).map_err(|error| error.to_string())?);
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
        Ok(Self { path, arguments: words, folder, protocol })
    }
}

fn check_interpreter(script: &Path) -> Result<(), String> {
    let mut start = Vec::new();
    let _ = std::fs::File::open(script).and_then(|file| file.take(256).read_to_end(&mut start));
    let start = String::from_utf8_lossy(&start);
    let Some(line) = start.strip_prefix("#!").and_then(|rest| rest.split('\n').next()) else { return Ok(()) };
    match line.split_whitespace().next() {
        _ if line.ends_with('\r') => Err("ends in CRLF: save the file with LF line endings".into()),
        Some(interpreter) if interpreter.starts_with('/') && !Path::new(interpreter).exists() => {
            Err(format!("names {interpreter:?}, which does not exist"))
        }
        _ => Ok(()),
    }
}
