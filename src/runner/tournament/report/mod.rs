//! A tournament's results, in every form that they are written in.

pub(super) mod games;
mod handouts;
mod html;
mod json;
mod records;
mod results;
mod rounds;
mod standings;
mod text;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

use super::Organiser;
use super::server::{address_path, key_path};
use crate::system::print_document;
use results::Results;

pub(super) const NO_TIME: &str = "the clocks had to be stopped first";

pub(crate) struct Outputs {
    pub json: bool,
    pub csv: Option<PathBuf>,
    pub games_csv: Option<PathBuf>,
    pub html: Option<PathBuf>,
    pub records: Option<PathBuf>,
    pub handouts: Option<PathBuf>,
}

impl Outputs {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.csv, &self.games_csv, &self.html, &self.records, &self.handouts].into_iter().flatten()
    }

    /// So that a mistyped folder shows before the games, not after them.
    pub fn check(&self, file: &Path, db: &Path) -> Result<()> {
        let precious = [file, db, &key_path(db), &address_path(db)];
        let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        for path in [&self.csv, &self.games_csv, &self.html].into_iter().flatten() {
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

/// `logs` is the folder of the bots' stderr.
pub(super) async fn write(
    organiser: &Organiser<'_>,
    outputs: &Outputs,
    logs: Option<&Path>,
    time_for_records: Duration,
) -> Result<()> {
    let out_of_time = tokio::time::sleep(time_for_records);
    let wants_lists = outputs.json || outputs.paths().any(|path| Some(path) != outputs.csv.as_ref());
    let (connection, results) = (&organiser.server.connection, Results::read(organiser, wants_lists).await?);
    let folders = async {
        if let Some(folder) = &outputs.records {
            records::write(connection, &results, folder).await?;
        }
        match &outputs.handouts {
            Some(folder) => handouts::write(connection, &results, folder, logs).await,
            None => Ok(()),
        }
    };
    // A folder that cannot be written is no reason to go without the other reports.
    let recorded = tokio::select! {
        biased;
        recorded = folders => recorded,
        () = out_of_time => Err(anyhow!("some records are missing, because {NO_TIME}")),
    };
    if let Some(path) = &outputs.csv {
        save(path, standings::csv(&results)?)?;
    }
    if let Some(path) = &outputs.games_csv {
        save(path, games::csv(&results, &games::list(&results.games))?)?;
    }
    if let Some(path) = &outputs.html {
        save(path, html::page(&results))?;
    }
    let printed = print_document(&if outputs.json { json::report(&results)? } else { text::report(&results) });
    recorded?;
    Ok(printed?)
}
