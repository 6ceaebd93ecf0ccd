//! Where bots and tournaments are kept. A tournament is a log like a game's, so of several servers that make the same
//! decision only one gets it written.

use async_trait::async_trait;

use super::{GameKey, NewGame, StoreResult};
use crate::game::{Caller, Digest, GameId, TournamentId};
use crate::server::paging::{Page, PageRequest};
use crate::tournament::TournamentSummary;
use crate::tournament::ladder::Skill;
use crate::tournament::{Entry, Progress, Setup};

/// Orders tournaments by creation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TournamentKey(pub i64);

pub(crate) struct NewBot {
    pub name: String,
    pub token: Digest,
    pub creator: Caller,
}

pub(crate) struct BotCounts {
    pub total: i64,
    /// Those that one caller has registered.
    pub own: i64,
}

pub(crate) struct ActiveTournament {
    pub id: TournamentId,
    pub creator: Caller,
}

pub(crate) struct StoredBot {
    pub name: String,
    /// None for a level of the engine.
    pub token: Option<Digest>,
    pub skill: Skill,
    pub games: u32,
    /// When a server last had a stream of its open, by the wall clock and by the play clock.
    pub seen: Option<LastSeen>,
}

#[derive(Clone, Copy)]
pub(crate) struct LastSeen {
    pub at_ms: u64,
    pub clock_ms: u64,
}

/// Entries, with everything that has to happen if and only if they are written.
pub(crate) struct TournamentWrite {
    /// Of the first entry, from 1.
    pub sequence: u32,
    pub entries: Vec<Entry>,
    pub progress: Progress,
    /// Games to create, each with the registered bots that play in it.
    pub started: Vec<(NewGame, Vec<String>)>,
    /// Games that are now counted or aborted, each with the names and places to rate on the ladder.
    pub finished: Vec<(GameId, Vec<(String, u8)>)>,
}

#[async_trait]
pub(crate) trait TournamentStore: Send + Sync {
    /// Changes nothing if the token is taken, or the name or one that looks like it.
    async fn register_bot(&self, bot: NewBot) -> StoreResult<()>;

    /// The name of a registered bot that looks like this one.
    async fn find_lookalike(&self, name: String) -> StoreResult<Option<String>>;

    async fn count_bots(&self, creator: Caller) -> StoreResult<BotCounts>;

    async fn bot_named(&self, name: String) -> StoreResult<Option<StoredBot>>;

    async fn bot_with_token(&self, token: Digest) -> StoreResult<Option<StoredBot>>;

    /// By the lower end of their ratings' intervals, highest first.
    async fn ladder(&self, skip: u32, limit: u32) -> StoreResult<Vec<StoredBot>>;

    async fn mark_seen(&self, bots: Vec<String>, seen: LastSeen) -> StoreResult<()>;

    /// The bot's games that have started and are not yet counted.
    async fn games_of_bot(&self, name: String) -> StoreResult<Vec<GameId>>;

    /// Counts an illegal move by a bot in one of its games, and returns how many it has sent at this sequence.
    async fn count_illegal_move(&self, game: GameKey, name: String, sequence: u32) -> StoreResult<u32>;

    /// Changes nothing if the id is taken.
    async fn create_tournament(&self, id: TournamentId, setup: Setup, progress: Progress) -> StoreResult<()>;

    async fn has_tournament(&self, id: TournamentId) -> StoreResult<bool>;

    async fn load_tournament(&self, id: TournamentId) -> StoreResult<Option<(TournamentKey, Setup)>>;

    async fn tournament_entries(&self, key: TournamentKey, after: u32, limit: u32) -> StoreResult<Vec<Entry>>;

    /// How many entries each of these has.
    async fn tournament_lengths(&self, keys: Vec<TournamentKey>) -> StoreResult<Vec<u32>>;

    /// All of it in one transaction. `false`, and no change, if the first sequence is taken.
    async fn append_to_tournament(&self, key: TournamentKey, write: TournamentWrite) -> StoreResult<bool>;

    /// Newest first, without any that are damaged.
    async fn list_tournaments(&self, page: PageRequest) -> StoreResult<Page<TournamentSummary>>;

    /// Those that a server has work to do for.
    async fn active_tournaments(&self) -> StoreResult<Vec<ActiveTournament>>;

    async fn tournaments_forbidding_analysis(&self) -> StoreResult<Vec<TournamentId>>;
}
