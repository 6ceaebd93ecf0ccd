//! PostgreSQL, as tests/postgres.sh provides it.

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;
use tokio_postgres::NoTls;

use super::*;

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set: use tests/run, or tests/postgres.sh"))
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

    pub async fn run(&self, sql: &str) {
        let (client, connection) = tokio_postgres::connect(&self.url, NoTls).await.unwrap();
        tokio::spawn(connection);
        client.batch_execute("SET search_path = chain_reaction").await.unwrap();
        client.batch_execute(sql).await.unwrap();
    }

    pub fn launch(&self) -> Launch {
        Launch::bare().flag("--db", &self.url)
    }

    /// They start together.
    pub async fn replicas<const N: usize>(&self) -> [Server; N] {
        let started = futures_util::future::join_all([(); N].map(|()| self.launch().start())).await;
        started.try_into().ok().unwrap()
    }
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
        let folder = TempDir::with_prefix_in("own", variable("TEST_POSTGRES_FOLDER")).unwrap();
        let mut settings = vec![format!("ssl = {}", !files.is_empty())];
        for (setting, text) in files {
            // For its permissions: PostgreSQL refuses a key that others can read.
            let (_, path) = tempfile::NamedTempFile::new_in(&folder).unwrap().keep().unwrap();
            std::fs::write(&path, text).unwrap();
            settings.push(format!("{setting} = '{}'", path.display()));
        }
        Self { database: Database { url: script("create", folder.path(), &settings).await }, folder }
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
