//! A tournament's results, in every form that they are written in.

mod html;
mod json;
mod table;

use std::collections::HashSet;
use std::fs;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use futures_util::{TryStreamExt, future};

use super::Organiser;
use crate::api::call;
use crate::api::pb;
use crate::tournament::Plan;
use table::Table;
pub(super) use table::ladder;

pub(super) const NO_TIME: &str = "the clocks had to be stopped first";

const EXPORTS_AT_ONCE: usize = 16;
/// Games may end while the records of an unfinished tournament are written. This many tries are made to get the
/// standings of just those games.
const RECORD_PASSES: usize = 4;
/// Of a game's number.
const MAX_DIGITS: usize = 6;

pub(crate) struct Outputs {
    pub json: bool,
    pub csv: Option<PathBuf>,
    pub html: Option<PathBuf>,
    pub records: Option<PathBuf>,
}

impl Outputs {
    /// So that a mistyped folder shows before the games, not after them.
    pub fn check(&self, precious: &[&Path]) -> Result<()> {
        let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        for path in self.csv.iter().chain(&self.html) {
            let is_precious = precious.iter().any(|precious| resolved(precious) == resolved(path));
            ensure!(!is_precious, "a report would overwrite {}, which the tournament needs", path.display());
            let has_folder = std::path::absolute(path)?.parent().is_some_and(Path::is_dir);
            ensure!(
                has_folder && !path.is_dir(),
                "cannot write {}: give a file in a folder that exists",
                path.display()
            );
        }
        Ok(())
    }
}

fn save(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))
}

pub(super) async fn write(
    organiser: &Organiser<'_>,
    plan: &Plan,
    outputs: &Outputs,
    time_for_records: Duration,
) -> Result<()> {
    let (connection, request) =
        (&organiser.server.connection, pb::GetStandingsRequest { tournament_id: organiser.id.clone() });
    let mut results = call!(connection.tournaments().get_standings(request)).await?;
    // A folder that cannot be written is no reason to go without the other reports.
    let mut recorded = Ok(());
    if let Some(folder) = &outputs.records {
        let (mut written, total) = (HashSet::new(), results.progress.unwrap_or_default().games_total());
        let mut out_of_time = std::pin::pin!(tokio::time::sleep(time_for_records));
        for _ in 0..RECORD_PASSES {
            recorded = tokio::select! {
                recorded = write_records(organiser, folder, total, &mut written) => recorded,
                () = &mut out_of_time => Err(anyhow!("some records are missing, because {NO_TIME}")),
            };
            results = call!(connection.tournaments().get_standings(request)).await?;
            if recorded.is_err() || written.len() == results.progress.unwrap_or_default().games_finished() as usize {
                break;
            }
        }
    }
    if let Some(path) = &outputs.csv {
        save(path, Table::for_spreadsheet(plan, &results).csv()?)?;
    }
    if let Some(path) = &outputs.html {
        save(path, html::page(plan, &results))?;
    }
    let text = if outputs.json {
        format!("{:#}\n", json::object(&organiser.id, plan, &results))
    } else {
        table::text(plan, &results)
    };
    let printed = write!(stdout(), "{text}");
    recorded?;
    Ok(printed?)
}

/// Those of the finished games whose numbers are not yet in `written`.
async fn write_records(organiser: &Organiser<'_>, folder: &Path, total: u32, written: &mut HashSet<u32>) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let (connection, digits) = (&organiser.server.connection, total.to_string().len());
    let export = async |game: pb::TournamentGame| {
        let request = pb::ExportGameRequest { game_id: game.game_id };
        let record = call!(connection.games().export_game(request)).await?.record;
        let path = |digits: usize| folder.join(format!("game-{:0digits$}.txt", game.number));
        save(&path(digits), &record)?;
        // An interrupted run, which expected another total, may have written the same record under another name.
        for other in (1..=MAX_DIGITS).map(path).filter(|other| *other != path(digits)) {
            if fs::read(&other).is_ok_and(|old| old == record.as_bytes()) {
                let _ = fs::remove_file(other);
            }
        }
        Ok(())
    };
    let games = organiser.finished_games().try_filter(|game| future::ready(written.insert(game.number)));
    games.map_ok(&export).try_buffer_unordered(EXPORTS_AT_ONCE).try_collect().await
}
