//! A server in a process of its own, so that its memory is its alone.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Stdio;

use anyhow::Context;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Child;

use super::memory;
use crate::api::Connection;
use crate::api::Credentials;
use crate::server::ANY_PORT;
use crate::system::{child_command, own_program};

/// Killed when it is dropped.
pub(super) struct ChildServer {
    process: Child,
    pub address: String,
}

impl ChildServer {
    /// Returns once it is listening.
    pub async fn start(db: &OsStr) -> anyhow::Result<Self> {
        Self::start_with(&own_program()?, &["--db".as_ref(), db]).await
    }

    /// Any build of this program, with these flags for `serve`.
    pub async fn start_with(program: &Path, flags: &[&OsStr]) -> anyhow::Result<Self> {
        let mut command = child_command(program);
        command.args(["serve", "--listen", ANY_PORT]).args(flags).stdout(Stdio::piped());
        let mut process = command.spawn().with_context(|| format!("cannot start {}", program.display()))?;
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

    pub fn peak_bytes(&self) -> anyhow::Result<u64> {
        memory::peak_bytes(self.process.id().context("the server has stopped")?)
    }

    pub async fn kill(mut self) -> anyhow::Result<()> {
        Ok(self.process.kill().await?)
    }
}
