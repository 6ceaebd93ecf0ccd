//! Taking the best bots of an earlier stage from its `--json` report.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::engine::text::quote;
use crate::system::{input, say};

/// A report lists every game.
const MAX_REPORT_BYTES: u64 = 256 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { from = \"heats.json\", top = 8 }")]
pub(super) struct SeedingKeys {
    pub from: String,
    pub top: Option<u32>,
}

#[derive(Deserialize)]
struct Report {
    status: Option<String>,
    standings: Vec<Row>,
}

#[derive(Deserialize)]
struct Row {
    name: String,
    rank: Option<u32>,
    #[serde(default)]
    withdrawn: bool,
    #[serde(default)]
    disqualified: bool,
}

/// Their names, best first.
pub(super) fn read(path: &Path, top: Option<u32>) -> Result<Vec<String>> {
    let Report { status, mut standings } = serde_json::from_str(&input::read_file_up_to(path, MAX_REPORT_BYTES)?)
        .with_context(|| format!("{} is not what `tournament run --json` prints", path.display()))?;
    let is_over = status.is_none_or(|status| ["finished", "cancelled"].contains(&&*status.to_lowercase()));
    ensure!(is_over, "{} is of a tournament that has not finished", path.display());
    standings.retain(|row| !row.withdrawn && !row.disqualified);
    let top = top.map_or(standings.len(), |top| top as usize);
    match standings.get(top.saturating_sub(1)..) {
        Some([last, next, ..]) if last.rank.is_some() && last.rank == next.rank => {
            let [last, next] = [last, next].map(|row| quote(&row.name));
            say!("warning: {last} and {next} share a rank, and only {last} is in the top {top}")
        }
        _ if standings.len() < top => say!("warning: {} has only {} bots to seed", path.display(), standings.len()),
        _ => {}
    }
    Ok(standings.into_iter().take(top).map(|row| row.name).collect())
}
