//! PostgreSQL, as tests/postgres.sh provides it.

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;
use tokio_postgres::{NoTls, SimpleQueryMessage};

use super::*;

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set: use tests/run, or tests/postgres.sh"))
}

impl Launch {
    /// For this URL alone, whatever PG* variables the tests were started with.
    pub fn on_postgres(url: &str) -> Self {
        Self::bare().flag("--db", url)
    }

    /// Writes a file that only its owner can read into the home folder.
    pub fn private_file(self, name: &str, text: &str) -> Self {
        write_private(&self.folder().join(name), text);
        self
    }

    /// Expects it to store a game or, given a complaint, to give up with that.
    pub async fn connects_unless(self, complaint: Option<&str>) {
        let Some(complaint) = complaint else { return drop(self.start().await.create(game("3x3")).await) };
        let line = self.fails().await;
        assert!(line.contains(complaint), "expected {complaint:?} in {line}");
        assert!(!line.contains("hunter2") && !line.contains("test-only-password"), "{line}");
    }

    /// Whether PostgreSQL's own client gets in, from the same home folder.
    pub async fn admits_psql(&self, url: &str, variables: &[(&str, &str)]) -> bool {
        let mut psql = tokio::process::Command::new(Path::new(&variable("TEST_POSTGRES_BIN")).join("psql"));
        psql.current_dir(self.folder()).env("HOME", self.folder()).envs(variables.iter().copied());
        patiently(psql.args(["--no-password", "--command=SELECT", url]).output()).await.unwrap().status.success()
    }
}

fn write_private(path: &Path, text: &str) {
    let folder = path.parent().unwrap();
    std::fs::create_dir_all(folder).unwrap();
    // For its permissions: PostgreSQL refuses a key that others can read.
    tempfile::NamedTempFile::new_in(folder).unwrap().persist(path).unwrap();
    std::fs::write(path, text).unwrap();
}

pub struct Database {
    pub url: String,
}

impl Database {
    /// An empty one, on the server that all tests share.
    pub async fn new() -> Self {
        Self::with("").await
    }

    pub async fn with(options: &str) -> Self {
        let (server, name) = (variable("TEST_POSTGRES_URL"), format!("test_{}", uuid::Uuid::new_v4().simple()));
        let url = format!("{}/{name}", server.rsplit_once('/').unwrap().0);
        Self { url: server }.run(&format!("CREATE DATABASE {name} {options}")).await;
        Self { url }
    }

    pub fn password(&self) -> &str {
        self.url.split_once('@').unwrap().0.rsplit_once(':').unwrap().1
    }

    /// As `HOST:PORT`.
    pub fn host(&self) -> &str {
        self.url.split_once('@').unwrap().1.split_once('/').unwrap().0
    }

    pub fn port(&self) -> &str {
        self.host().split_once(':').unwrap().1
    }

    pub fn name(&self) -> &str {
        self.url.rsplit_once('/').unwrap().1
    }

    pub async fn run(&self, sql: &str) {
        let client = self.connect().await;
        client.batch_execute("SET search_path = chain_reaction").await.unwrap();
        client.batch_execute(sql).await.unwrap();
    }

    async fn connect(&self) -> tokio_postgres::Client {
        let (client, connection) = tokio_postgres::connect(&self.url, NoTls).await.unwrap();
        tokio::spawn(connection);
        client
    }

    /// The first value of each row, on a connection with no settings of its own.
    pub async fn column(&self, sql: &str) -> Vec<String> {
        let value = |message| match message {
            SimpleQueryMessage::Row(row) => row.get(0).map(String::from),
            _ => None,
        };
        self.connect().await.simple_query(sql).await.unwrap().into_iter().filter_map(value).collect()
    }

    pub async fn alter_system(&self, change: &str) {
        self.column(&format!("ALTER SYSTEM {change}")).await;
        self.column("SELECT pg_reload_conf()").await;
    }

    /// PgBouncer, in front of this database.
    pub async fn pooler(&self, settings: &[&str]) -> Pooler {
        let folder = own_folder();
        let mut script = tokio::process::Command::from(script_command("pooler", folder.path()));
        let mut process = script.arg(self.port()).args(settings).kill_on_drop(true).spawn().unwrap();
        let host = format!("{}:6432", folder.path().to_str().unwrap().replace('/', "%2F"));
        let url = self.url.replace(self.host(), &host);
        // Its socket is there a moment before it listens.
        eventually(async || {
            assert_eq!(process.try_wait().unwrap(), None, "PgBouncer did not start");
            tokio_postgres::connect(&url, NoTls).await.map(drop).ok()
        })
        .await;
        Pooler { database: Self { url }, process, folder }
    }

    pub fn launch(&self) -> Launch {
        Launch::on_postgres(&self.url)
    }

    /// They start together.
    pub async fn replicas<const N: usize>(&self) -> [Server; N] {
        let started = futures_util::future::join_all([(); N].map(|()| self.launch().start())).await;
        started.try_into().ok().unwrap()
    }
}

pub struct Pooler {
    pub database: Database,
    process: tokio::process::Child,
    folder: TempDir,
}

impl Pooler {
    /// While its clients stay connected.
    #[cfg(unix)]
    pub fn change(&self, from: &str, to: &str) {
        use rustix::process::{Pid, Signal, kill_process};
        let path = self.folder.path().join("pgbouncer.ini");
        std::fs::write(&path, std::fs::read_to_string(&path).unwrap().replace(from, to)).unwrap();
        kill_process(Pid::from_raw(self.process.id().unwrap().cast_signed()).unwrap(), Signal::HUP).unwrap();
    }
}

fn own_folder() -> TempDir {
    TempDir::with_prefix_in("own", variable("TEST_POSTGRES_FOLDER")).unwrap()
}

/// A server for one test, which may crash it.
pub struct Postgres {
    folder: TempDir,
    pub database: Database,
}

async fn script(command: &str, folder: &Path, settings: &[String]) -> String {
    let mut script = tokio::process::Command::from(script_command(command, folder));
    let output = script.args(settings).output().await.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().into()
}

fn script_command(command: &str, folder: &Path) -> Command {
    let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/postgres.sh"));
    script.arg(command).arg(folder);
    script
}

impl Postgres {
    pub async fn new() -> Self {
        Self::with_files(&[]).await
    }

    /// Each setting names a file with the given text. With any, it speaks TLS.
    pub async fn with_files(files: &[(&str, &str)]) -> Self {
        let folder = own_folder();
        let mut settings = vec![format!("ssl = {}", !files.is_empty())];
        settings.push(format!("unix_socket_directories = '{}'", folder.path().display()));
        for (setting, text) in files {
            let path = folder.path().join(setting);
            write_private(&path, text);
            settings.push(format!("{setting} = '{}'", path.display()));
        }
        Self { database: Database { url: script("create", folder.path(), &settings).await }, folder }
    }

    /// Gives new text to files that it was made with.
    pub async fn restart_with(&self, files: &[(&str, &str)]) {
        self.crash().await;
        files.iter().for_each(|(setting, text)| std::fs::write(self.folder.path().join(setting), text).unwrap());
        self.start().await;
    }

    pub fn socket_folder(&self) -> &str {
        self.folder.path().to_str().unwrap()
    }

    pub async fn standby(&self) -> Self {
        let folder = own_folder();
        let url = script("standby", folder.path(), std::slice::from_ref(&self.database.url)).await;
        Self { database: Database { url }, folder }
    }

    /// Stops all its processes with SIGSTOP, until the result is dropped.
    #[cfg(unix)]
    pub async fn freeze(&self) -> impl Drop + use<> {
        use rustix::process::{Pid, Signal, kill_process};
        struct Frozen(Vec<Pid>);
        impl Drop for Frozen {
            fn drop(&mut self) {
                self.0.iter().for_each(|&pid| _ = kill_process(pid, Signal::CONT));
            }
        }
        let mut pids = self.database.column("SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()").await;
        let lock_file = std::fs::read_to_string(self.folder.path().join("data/postmaster.pid")).unwrap();
        pids.extend(lock_file.lines().next().map(String::from));
        let pids: Vec<_> = pids.iter().map(|pid| Pid::from_raw(pid.parse().unwrap()).unwrap()).collect();
        pids.iter().for_each(|&pid| _ = kill_process(pid, Signal::STOP));
        Frozen(pids)
    }

    pub async fn crash(&self) {
        script("crash", self.folder.path(), &[]).await;
    }

    pub async fn start(&self) {
        script("start", self.folder.path(), &[]).await;
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        let _ = script_command("crash", self.folder.path()).output();
    }
}
