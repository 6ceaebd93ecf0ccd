//! Running the binary, in a folder of its own.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

use tempfile::TempDir;

use super::{Client, eventually, patiently};

/// How to start a server. Its folder is its working directory and its home, and goes when this does.
pub struct Launch {
    folder: TempDir,
    flags: Vec<(&'static str, OsString)>,
    variables: Vec<(&'static str, OsString)>,
}

impl Launch {
    /// Without `--db`.
    pub fn bare() -> Self {
        Self { folder: TempDir::new().unwrap(), flags: Vec::new(), variables: Vec::new() }
            .flag("--listen", "127.0.0.1:0")
            .flag("--search-threads", "1")
            .flag("--outage-grace", "200ms")
    }

    pub fn in_memory() -> Self {
        Self::bare().flag("--db", "memory")
    }

    pub fn on_disk() -> Self {
        let launch = Self::bare();
        let database = launch.database();
        launch.flag("--db", database)
    }

    /// Replaces any earlier value.
    pub fn flag(mut self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.flags.retain(|(earlier, _)| *earlier != name);
        self.flags.push((name, value.into()));
        self
    }

    pub fn variable(mut self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.variables.push((name, value.into()));
        self
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Where [`Launch::on_disk`] keeps its games.
    pub fn database(&self) -> PathBuf {
        self.folder().join("games.db")
    }

    /// The name and bytes of every file in the folder, but for the log.
    pub fn files(&self) -> Vec<(String, Vec<u8>)> {
        let paths = fs::read_dir(self.folder()).unwrap().map(|entry| entry.unwrap().path());
        let mut files: Vec<_> = paths
            .filter(|path| path.is_file() && *path != self.log_path())
            .map(|path| (path.file_name().unwrap().to_string_lossy().into_owned(), fs::read(path).unwrap()))
            .collect();
        files.sort();
        files
    }

    /// What every run so far has written to stderr.
    pub fn log(&self) -> String {
        fs::read_to_string(self.log_path()).unwrap()
    }

    pub async fn start(self) -> Server {
        let mut process = self.spawn();
        let banner = process.banner().await;
        let address = banner.first().and_then(|line| line.strip_prefix("listening on "));
        let address = address.unwrap_or_else(|| panic!("the server printed {banner:?} and {}", self.log())).to_owned();
        Server { client: Client::new(&address), address, banner, process, launch: self }
    }

    /// Expects the server to give up with a single line, and returns that.
    pub async fn fails(&self) -> String {
        File::create(self.log_path()).unwrap();
        let mut process = self.spawn();
        assert_eq!(process.banner().await, [""; 0]);
        assert_eq!(process.exit().await.code(), Some(1));
        let log = self.log();
        assert!(log.starts_with("error: ") && log.lines().count() == 1, "{log}");
        log
    }

    fn log_path(&self) -> PathBuf {
        self.folder().join("stderr.log")
    }

    /// Runs any command in the same surroundings, without the flags. Returns its stdout, or its stderr if it fails.
    pub async fn run(&self, arguments: &[&str]) -> Result<String, String> {
        let mut command = tokio::process::Command::from(self.command());
        let output = patiently(command.args(arguments).kill_on_drop(true).output()).await.unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }

    fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_chain-reaction"));
        let is_a_setting = |name: &str| name.starts_with("CHAIN_REACTION_") || name.starts_with("PG");
        for (name, _) in std::env::vars_os().filter(|(name, _)| is_a_setting(&name.to_string_lossy())) {
            command.env_remove(name);
        }
        command.env_remove("RUST_LOG").env_remove("XDG_DATA_HOME").env("HOME", self.folder());
        command.envs(self.variables.clone()).current_dir(self.folder());
        command
    }

    fn spawn(&self) -> Process {
        let mut command = self.command();
        command.arg("serve");
        for (name, value) in &self.flags {
            command.arg(name).arg(value);
        }
        // A pipe that nobody reads would fill up and stall the server.
        let log = File::options().create(true).append(true).open(self.log_path()).unwrap();
        Process(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log).spawn().unwrap())
    }
}

struct Process(Child);

impl Process {
    async fn banner(&mut self) -> Vec<String> {
        let stdout = BufReader::new(self.0.stdout.take().unwrap());
        let read = move || stdout.lines().take(2).map(Result::unwrap).collect();
        patiently(tokio::task::spawn_blocking(read)).await.unwrap()
    }

    async fn exit(&mut self) -> ExitStatus {
        eventually(async || self.0.try_wait().unwrap()).await
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A running server, which is killed on drop. It dereferences to a client of itself.
pub struct Server {
    client: Client,
    process: Process,
    pub launch: Launch,
    pub address: String,
    /// What it printed as it started.
    pub banner: Vec<String>,
}

impl Server {
    pub async fn in_memory() -> Self {
        Launch::in_memory().start().await
    }

    pub async fn on_disk() -> Self {
        Launch::on_disk().start().await
    }

    /// Sends these bytes on a connection of their own, and returns the whole answer.
    pub async fn http(&self, request: &[u8]) -> String {
        use tokio::io::{AsyncReadExt, AsyncWriteExt};
        let (mut socket, mut answer) = (tokio::net::TcpStream::connect(&self.address).await.unwrap(), Vec::new());
        socket.write_all(request).await.unwrap();
        patiently(socket.read_to_end(&mut answer)).await.unwrap();
        String::from_utf8_lossy(&answer).into()
    }

    pub async fn http_get(&self, path: &str) -> String {
        self.http(format!("GET {path} HTTP/1.1\r\nconnection: close\r\n\r\n").as_bytes()).await
    }

    /// With SIGKILL.
    pub fn kill(self) -> Launch {
        drop(self.process);
        self.launch
    }

    pub async fn kill_and_restart(self) -> Self {
        self.kill().start().await
    }

    /// Sends SIGTERM, and expects a clean exit.
    #[cfg(unix)]
    pub async fn terminate(mut self) -> Launch {
        use rustix::process::{Pid, Signal, kill_process};
        kill_process(Pid::from_child(&self.process.0), Signal::TERM).unwrap();
        let status = self.process.exit().await;
        assert!(status.success(), "{status}: {}", self.launch.log());
        self.launch
    }
}

impl Deref for Server {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}
