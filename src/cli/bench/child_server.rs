//! A server in a process of its own, so that its memory is its alone.

use std::ffi::OsStr;
use std::process::Stdio;

use anyhow::Context;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use super::memory;
use crate::cli::client::{Connection, Credentials};
use crate::cli::tournament::ANY_PORT;

/// Killed when it is dropped.
pub(super) struct ChildServer {
    process: Child,
    address: String,
}

impl ChildServer {
    /// Returns once it is listening.
    pub async fn start(db: &OsStr) -> anyhow::Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["serve", "--listen", ANY_PORT, "--db"]).arg(db).stdout(Stdio::piped()).kill_on_drop(true);
        // These may be set for a public server on the same machine, and a figure is for the defaults.
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("CHAIN_REACTION_")) {
            command.env_remove(name);
        }
        let mut process = command.spawn()?;
        let banner = BufReader::new(process.stdout.as_mut().context("no pipe")?).lines().next_line().await?;
        let address = banner.as_deref().and_then(|line| line.strip_prefix("listening on "));
        Ok(Self { address: address.context("the server did not start")?.into(), process })
    }

    pub async fn connect(&self) -> anyhow::Result<Connection> {
        Connection::open(&self.address, &Credentials::default()).await
    }

    pub fn resident_bytes(&self) -> anyhow::Result<u64> {
        memory::resident_bytes(self.process.id().context("the server has stopped")?)
    }

    pub async fn kill(mut self) -> anyhow::Result<()> {
        Ok(self.process.kill().await?)
    }
}
