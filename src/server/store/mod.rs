//! Where games are kept. The log is the truth: every write is "append at this sequence, or fail".

mod bots;
mod check;
#[cfg(test)]
mod contract;
mod import;
mod postgres;
mod sqlite;
mod tournaments;

use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;
use tokio::sync::{broadcast, watch};

use crate::engine::Player;
use crate::game::{Caller, GameFilter, GameSummary};
use crate::game::{Digest, Entry, GameId, Setup, Standing, Status, TOURNAMENT_LABEL, TournamentId};
use crate::server::logging::throttled;
use crate::server::paging::Cursor;
pub(crate) use bots::{
    BotChange, BotCounts, BotNews, BotStore, Challenged, LastSeen, NewBot, Offer, RatingChange, StoredBot,
};
pub(crate) use check::{Report, check_postgres, check_sqlite};
pub(crate) use import::import;
pub(crate) use postgres::{PostgresStore, PostgresUrl};
pub(crate) use sqlite::{SqliteStore, back_up};
pub(crate) use tournaments::{ActiveTournament, PairedBot, TournamentKey, TournamentStore, TournamentWrite};

/// Orders games by creation and is never used twice, not even when an id is used again after a deletion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GameKey(pub i64);

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum StoreError {
    #[error("the store is failing: {0}")]
    Unavailable(String),
    #[error("the stored data is damaged: {0}")]
    Unreadable(String),
}

impl StoreError {
    fn closed() -> Self {
        Self::Unavailable("it is closed".into())
    }
}

pub(crate) type StoreResult<T> = Result<T, StoreError>;

/// What is derived from a game's log and kept beside it, so that queries need no replay.
pub(crate) struct Header {
    pub standing: Standing,
    pub due: Due,
}

/// What the server has to do in a game without being asked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Due {
    pub engine_turn: bool,
    /// When the player to move loses on time, by the play clock. Its column is `flag_ms`.
    pub deadline_ms: Option<u64>,
}

pub(crate) struct NewGame {
    pub id: GameId,
    pub setup: Arc<Setup>,
    pub header: Header,
    pub log: Vec<Entry>,
    pub join_codes: Vec<(Player, Digest)>,
}

impl NewGame {
    /// Whose share it counts against, unless it is finished already.
    fn live_creator(&self) -> Option<&str> {
        (self.header.standing.status != Status::Finished).then(|| self.setup.creator.as_str())
    }

    /// What `ListGames` finds it by: the number and the name of each seat that has one.
    fn seat_names(&self) -> impl Iterator<Item = (i32, &str)> {
        let seats = (1..).zip(self.header.standing.seats.iter().map(|seat| seat.name.as_str()));
        seats.filter(|(_, name)| !name.is_empty() && !self.setup.plan.unlisted)
    }

    fn has_listed_result(&self) -> bool {
        self.header.standing.status == Status::Finished && !self.setup.plan.unlisted
    }
}

/// The number of the seat that an entry takes or frees, and the name that it then has.
fn renamed_seat<'a>(entry: &Entry, standing: &'a Standing) -> Option<(i32, &'a str)> {
    let player = entry.action.reseats()?;
    Some((player.number().cast_signed(), &standing.seats.get(player.index())?.name))
}

pub(crate) struct StoredGame {
    pub key: GameKey,
    pub setup: Setup,
    pub log: Vec<Entry>,
}

impl StoredGame {
    fn new(key: GameKey, setup: Setup, log: Vec<Entry>, is_a_tournaments: bool) -> Self {
        Self { key, setup: with_creator(setup, is_a_tournaments), log }
    }
}

/// Earlier formats did not put a tournament down as its games' creator, and let any game have its label.
fn with_creator(mut setup: Setup, is_a_tournaments: bool) -> Setup {
    let label = setup.plan.labels.get(TOURNAMENT_LABEL).filter(|_| is_a_tournaments);
    if let Some(id) = label.and_then(|id| TournamentId::parse(id)) {
        setup.creator = Caller::tournament(&id);
    }
    setup
}

#[derive(Default)]
pub(crate) struct LiveGameCounts {
    pub total: i64,
    /// Games from before creators were stored are in the total alone.
    pub by_creator: HashMap<Caller, i64>,
}

/// A way to find games, newest first.
#[derive(Clone)]
pub(crate) enum GameIndex {
    Listed,
    Status(Status),
    Label(String, String),
    Player([String; 2]),
}

/// A listed game has ended, or has been struck.
#[derive(Clone, Copy)]
pub(crate) struct ResultKey {
    /// No result appears below one that has been read.
    pub sequence: Cursor,
    pub game: Cursor,
}

pub(crate) struct Listed {
    pub key: Cursor,
    /// `None` if not even this can be read.
    pub id: Option<GameId>,
    pub summary: StoreResult<GameSummary>,
}

/// One step of a walk, from the oldest game on, that deletes those in which nothing has happened since `idle_since_ms`.
/// It spares a tournament's games, but for the standing ladder's finished pairs, and those in which a clock runs or it is the server's turn.
#[derive(Clone, Copy)]
pub(crate) struct Expiry {
    pub status: Status,
    pub idle_since_ms: u64,
    pub after: Option<GameKey>,
    /// How many games to look at.
    pub limit: u32,
}

impl Expiry {
    /// Given the key and creation time of each game that this step looks at: those that can have been idle for long
    /// enough, and where to go on.
    fn old_enough(&self, page: &[(i64, i64)]) -> (Vec<i64>, Option<GameKey>) {
        let old = page.iter().filter(|(_, created_ms)| created_ms.cast_unsigned() < self.idle_since_ms);
        let old: Vec<_> = old.map(|&(key, _)| key).collect();
        let may_be_more = !old.is_empty() && page.len() == self.limit as usize;
        (old, page.last().filter(|_| may_be_more).map(|&(key, _)| GameKey(key)))
    }
}

pub(crate) struct Expired {
    pub games: Vec<GameId>,
    /// Where the walk goes on, unless it has reached games that are too new.
    pub next: Option<GameKey>,
}

/// What the play clock takes for an outage, and how long it then stands still: as long again, within these bounds.
#[derive(Clone, Copy, Default)]
pub(crate) struct OutageRule {
    /// The shortest silence that is one.
    pub gap_ms: u32,
    pub least_pause_ms: u32,
    pub most_pause_ms: u32,
}

/// A reading of the play clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tick {
    pub clock_ms: u64,
    /// How much longer it stands still.
    pub pause_ms: u64,
}

/// What another server has written to. It is only a hint, and may never come.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Change {
    Game(GameId),
    Tournament(TournamentId),
    /// One has been changed or challenged.
    Bots,
}

/// What a server needs to know about a database that it does not have to itself.
pub(crate) struct Sharing {
    pub changes: broadcast::Sender<Change>,
    pub is_reachable: watch::Receiver<bool>,
}

fn log_damaged_tournament(id: &TournamentId, error: &impl std::fmt::Display) {
    throttled!(tracing::error!(tournament = id.as_str(), %error, "a tournament is damaged, and is left out of lists"));
}

fn status_name(status: Status) -> &'static str {
    match status {
        Status::Waiting => "waiting",
        Status::Running => "running",
        Status::Finished => "finished",
    }
}

/// A write that returns `Ok` is durable, and every later read sees it. One that returns `Err` may have landed.
#[async_trait]
pub(crate) trait Store: TournamentStore {
    /// `None` if no other server can write to it, so that what this one has in memory is always current.
    fn sharing(&self) -> Option<&Sharing>;

    /// `None` if the id is taken.
    async fn create(&self, game: NewGame) -> StoreResult<Option<GameKey>>;

    /// `false`, and no change, if the entry's sequence is taken or the game is gone. The parts of the header are
    /// given if they changed.
    async fn append(
        &self,
        key: GameKey,
        entry: Entry,
        standing: Option<Standing>,
        due: Option<Due>,
    ) -> StoreResult<bool>;

    /// `false`, and no change, if the game has an entry after `last_sequence`.
    async fn delete(&self, key: GameKey, last_sequence: Option<u32>) -> StoreResult<bool>;

    /// `false` if there is damage where every new game has to be written or read. It changes nothing.
    async fn takes_new_games(&self) -> StoreResult<bool>;

    async fn load(&self, id: GameId) -> StoreResult<Option<StoredGame>>;

    /// The entries whose sequence is above `after`. `None` if the game is gone.
    async fn entries(&self, key: GameKey, after: u32) -> StoreResult<Option<Vec<Entry>>>;

    async fn expire(&self, expiry: Expiry) -> StoreResult<Expired>;

    async fn count_live_games(&self) -> StoreResult<LiveGameCounts>;

    /// The keys below `before` in one index, highest first. A label's index has unlisted games too.
    async fn game_keys(&self, index: GameIndex, before: Cursor, limit: u32) -> StoreResult<Vec<Cursor>>;

    /// The first `limit` of these games that are listed and pass the filter, or that are too damaged to tell.
    async fn summaries(&self, keys: Vec<Cursor>, filter: GameFilter, limit: u32) -> StoreResult<Vec<Listed>>;

    /// The highest sequence that a result has had. Every game that has ended before this call has its result after it.
    async fn last_result(&self) -> StoreResult<Cursor>;

    /// Lowest first.
    async fn results_after(&self, after: Cursor, limit: u32) -> StoreResult<Vec<ResultKey>>;

    /// The ends of the games in one index, highest first.
    async fn ends_before(&self, index: GameIndex, before: Cursor, limit: u32) -> StoreResult<Vec<ResultKey>>;

    /// Why a correction has struck a game, if one has.
    async fn struck_reason(&self, id: GameId) -> StoreResult<Option<String>>;

    async fn find_seat(&self, join_code: Digest) -> StoreResult<Option<(GameKey, GameId, Player)>>;

    /// The games in which it is the server's turn, in order of their keys.
    async fn engine_turns(&self, after: Option<GameKey>, limit: u32) -> StoreResult<Vec<(GameKey, GameId)>>;

    /// The games whose clocks run, each with its deadline, soonest first.
    async fn next_deadlines(&self, limit: u32) -> StoreResult<Vec<(GameId, u64)>>;

    /// Records that a server is alive, and reads the play clock. That gains the time since the tick before, but for an
    /// outage and the pause after it. A shared store goes by its own time instead of `now_ms`, because its servers may
    /// disagree.
    async fn tick(&self, now_ms: u64, rule: OutageRule) -> StoreResult<Tick>;

    /// Finishes what is queued and lets go of the database.
    async fn close(&self);
}
