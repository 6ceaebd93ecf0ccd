//! A tournament's results, in every form that they are written in.

mod html;
mod json;
mod table;

use std::fs;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};

use super::Organiser;
use crate::cli::client::call;
use crate::grpc::pb;
use crate::tournament::Plan;
use table::Table;
pub(super) use table::ladder;

const EXPORTS_AT_ONCE: usize = 16;

#[derive(clap::Args)]
pub(super) struct Outputs {
    /// Print one JSON object instead of the table
    #[arg(long)]
    json: bool,
    /// Write the standings as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write a page with the standings, the cross-table and a plot of the ratings
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write each game's record into this folder
    #[arg(long, value_name = "FOLDER")]
    records: Option<PathBuf>,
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

pub(super) async fn write(organiser: &Organiser<'_>, plan: &Plan, outputs: &Outputs) -> Result<()> {
    let (connection, request) =
        (&organiser.venue.connection, pb::GetStandingsRequest { tournament_id: organiser.id.clone() });
    let results = call!(connection.tournaments().get_standings(request)).await?;
    if let Some(path) = &outputs.csv {
        save(path, Table::for_spreadsheet(plan, &results).csv()?)?;
    }
    if let Some(path) = &outputs.html {
        save(path, html::page(plan, &results))?;
    }
    if let Some(folder) = &outputs.records {
        write_records(organiser, folder, results.progress.unwrap_or_default().games_total()).await?;
    }
    let text = if outputs.json {
        format!("{:#}\n", json::object(&organiser.id, plan, &results))
    } else {
        table::text(plan, &results)
    };
    Ok(write!(stdout(), "{text}")?)
}

async fn write_records(organiser: &Organiser<'_>, folder: &Path, total: u32) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let (connection, digits) = (&organiser.venue.connection, total.to_string().len());
    let export = async |game: pb::TournamentGame| {
        let request = pb::ExportGameRequest { game_id: game.game_id };
        let record = call!(connection.games().export_game(request)).await?.record;
        save(&folder.join(format!("game-{:0digits$}.txt", game.number)), record)
    };
    let mut request = pb::ListTournamentGamesRequest { tournament_id: organiser.id.clone(), ..Default::default() };
    loop {
        let page = call!(connection.tournaments().list_tournament_games(request)).await?;
        stream::iter(page.games).map(&export).buffer_unordered(EXPORTS_AT_ONCE).try_collect::<()>().await?;
        if page.next_page_token.is_empty() {
            return Ok(());
        }
        request.page_token = page.next_page_token;
    }
}
