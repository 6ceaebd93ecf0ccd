//! Running the binary on pipes, as somebody with a home of their own.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::{NamedTempFile, TempDir};

use super::{containing, eventually};

pub const BINARY: &str = env!("CARGO_BIN_EXE_chain-reaction");

/// Their home is also their working directory.
pub struct User {
    home: TempDir,
    variables: Vec<(&'static str, String)>,
}

impl User {
    pub fn new() -> Self {
        let home = TempDir::new().unwrap();
        let variables = vec![("HOME", home.path().to_str().unwrap().into()), ("TERM", "xterm-256color".into())];
        Self { home, variables }
    }

    pub fn with(mut self, variable: &'static str, value: &str) -> Self {
        self.variables.push((variable, value.into()));
        self
    }

    pub fn variables(&self) -> Vec<(&'static str, String)> {
        self.variables.clone()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    /// Every file in their home, at any depth.
    pub fn files(&self) -> Vec<PathBuf> {
        fn walk(path: PathBuf) -> Vec<PathBuf> {
            let Ok(entries) = fs::read_dir(&path) else { return vec![path] };
            entries.flat_map(|entry| walk(entry.unwrap().path())).collect()
        }
        walk(self.path(""))
    }

    pub fn start(&self, arguments: &[&str]) -> Running {
        let stdout = NamedTempFile::new().unwrap();
        self.start_into(arguments, stdout.reopen().unwrap().into(), stdout)
    }

    /// With a pipe as its output that nobody reads any more.
    pub fn start_unread(&self, arguments: &[&str]) -> Running {
        let (_, writer) = std::io::pipe().unwrap();
        self.start_into(arguments, writer.into(), NamedTempFile::new().unwrap())
    }

    fn start_into(&self, arguments: &[&str], output: Stdio, stdout: NamedTempFile) -> Running {
        let (mut command, stderr) = (Command::new(BINARY), NamedTempFile::new().unwrap());
        command.args(arguments).env_clear().envs(self.variables()).current_dir(self.home.path());
        let child = command.stdin(Stdio::piped()).stdout(output).stderr(stderr.reopen().unwrap()).spawn().unwrap();
        Running { process: Process(child), stdout, stderr }
    }

    #[track_caller]
    pub fn runs(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Ended {
        let mut running = self.start(arguments);
        running.send(input);
        running.succeeds()
    }

    /// Gives its stderr.
    #[track_caller]
    pub fn fails(&self, arguments: &[&str], input: impl AsRef<[u8]>, culprit: &str) -> String {
        let mut running = self.start(arguments);
        running.send(input);
        let Ended { is_success, stderr, .. } = running.end();
        assert!(!is_success && stderr.contains("error: ") && stderr.contains(culprit), "{arguments:?}: {stderr}");
        stderr
    }
}

/// It is killed on drop.
pub struct Process(pub Child);

impl Process {
    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    /// Whether it succeeded, once it has ended.
    pub fn outcome(&mut self) -> Option<bool> {
        self.0.try_wait().unwrap().map(|status| status.success())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Running {
    pub process: Process,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

#[derive(Debug)]
pub struct Ended {
    pub is_success: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Running {
    /// It may have ended without reading this.
    pub fn send(&mut self, input: impl AsRef<[u8]>) {
        let _ = self.process.0.stdin.as_mut().unwrap().write_all(input.as_ref());
    }

    /// Waits for the text on stdout, and gives all of that so far.
    #[track_caller]
    pub fn prints(&self, text: &str) -> String {
        eventually(|| containing(read(&self.stdout), text).map_err(|seen| seen + &read(&self.stderr)))
    }

    #[track_caller]
    pub fn warns(&self, text: &str) {
        eventually(|| containing(read(&self.stderr), text));
    }

    /// Ends its input, and waits.
    #[track_caller]
    pub fn end(mut self) -> Ended {
        self.process.0.stdin.take();
        let is_success = eventually(|| self.process.outcome().ok_or_else(|| read(&self.stdout)));
        Ended { is_success, stdout: read(&self.stdout), stderr: read(&self.stderr) }
    }

    #[track_caller]
    pub fn succeeds(self) -> Ended {
        let ended = self.end();
        assert!(ended.is_success, "{ended:?}");
        ended
    }
}

fn read(file: &NamedTempFile) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap()).into()
}
