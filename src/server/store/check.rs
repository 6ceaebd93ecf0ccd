//! Finding what is damaged in a database, by replaying every game and tournament. It writes nothing.

use std::path::Path;

use anyhow::{Context, Result};
use async_trait::async_trait;

use super::{PostgresUrl, StoreError, StoreResult, StoredGame, postgres, sqlite};
use crate::game::{Game, GameId, Standing, Status, TournamentId};
use crate::tournament::{Entry, Setup, Tournament};

pub(super) const IDS_A_READ: u32 = 1024;

/// A database of any format, as it is.
#[async_trait]
pub(super) trait Contents: Sync {
    /// The next ids in `games` or `tournaments`, in order.
    async fn ids(&self, table: &'static str, after: String) -> StoreResult<Vec<String>>;

    /// The standing is read no later than the log.
    async fn game(&self, id: GameId) -> StoreResult<Option<(StoredGame, Standing)>>;

    async fn tournament(&self, id: TournamentId) -> StoreResult<Option<(Setup, Vec<Entry>)>>;

    /// The first thing that the database itself finds wrong with its files.
    async fn structural_fault(&self) -> StoreResult<Option<String>>;
}

#[derive(Default)]
pub(crate) struct Report {
    pub games: u64,
    pub tournaments: u64,
    /// A line for each, such as `game ID: why`.
    pub faults: Vec<String>,
}

pub(crate) async fn check_sqlite(path: &Path) -> Result<Report> {
    let copy = sqlite::copy_if_read_only(path, &std::env::temp_dir())?;
    let inspector = sqlite::Inspector::open(copy.as_ref().map_or(path, |copy| &copy.file));
    check(&inspector.with_context(|| format!("cannot read {}", path.display()))?).await
}

pub(crate) async fn check_postgres(url: &PostgresUrl) -> Result<Report> {
    check(&postgres::Inspector::open(url).await.with_context(|| format!("cannot read {url}"))?).await
}

async fn check(contents: &dyn Contents) -> Result<Report> {
    let mut faults = Vec::new();
    let replay_game = async |id: &str| {
        let id = GameId::parse(id).ok_or_else(|| damage("that is not an id"))?;
        let Some((StoredGame { setup, log, .. }, standing)) = contents.game(id.clone()).await? else { return Ok(()) };
        let replayed = Game::restore(id, setup, log).map_err(damage)?.state().standing();
        if standing.status == Status::Finished
            && (replayed.status, replayed.winner) != (standing.status, standing.winner)
        {
            Err(damage("the end of its log is lost"))
        } else {
            Ok(())
        }
    };
    let games = check_each(contents, "games", replay_game, &mut faults).await?;
    let replay_tournament = async |id: &str| {
        let id = TournamentId::parse(id).ok_or_else(|| damage("that is not an id"))?;
        let Some((setup, log)) = contents.tournament(id).await? else { return Ok(()) };
        let mut tournament = Tournament::new(setup);
        log.into_iter().try_for_each(|entry| tournament.apply(entry)).map_err(damage)
    };
    let tournaments = check_each(contents, "tournaments", replay_tournament, &mut faults).await?;
    faults.extend(contents.structural_fault().await?.map(|fault| format!("the file: {}", fault.replace('\n', " "))));
    Ok(Report { games, tournaments, faults })
}

fn damage(cause: impl ToString) -> StoreError {
    StoreError::Unreadable(cause.to_string())
}

/// Returns how many there are.
async fn check_each(
    contents: &dyn Contents,
    table: &'static str,
    replay: impl AsyncFn(&str) -> StoreResult<()>,
    faults: &mut Vec<String>,
) -> StoreResult<u64> {
    let (mut after, mut count) = (String::new(), 0);
    loop {
        let ids = match contents.ids(table, after).await {
            Err(StoreError::Unreadable(cause)) => {
                faults.push(format!("the index of {table}, so not all of them are checked: {cause}"));
                Vec::new()
            }
            ids => ids?,
        };
        for id in &ids {
            match replay(id).await {
                Err(StoreError::Unreadable(cause)) => {
                    faults.push(format!("{} {id}: {cause}", table.trim_end_matches('s')))
                }
                replayed => replayed?,
            }
        }
        count += ids.len() as u64;
        let Some(last) = ids.last() else { return Ok(count) };
        after = last.clone();
    }
}
