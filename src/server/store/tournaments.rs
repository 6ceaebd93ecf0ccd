//! Where tournaments are kept. A tournament is a log like a game's, so of several servers that make the same
//! decision only one gets it written.

use async_trait::async_trait;

use super::{BotStore, NewGame, StoreResult};
use crate::game::{Caller, GameId, TournamentId};
use crate::server::paging::{Page, PageRequest};
use crate::tournament::TournamentSummary;
use crate::tournament::matchmaking::RecentOpponents;
use crate::tournament::{Entry, Progress, Setup};

/// Orders tournaments by creation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TournamentKey(pub i64);

pub(crate) struct ActiveTournament {
    pub id: TournamentId,
    pub creator: Caller,
}

/// A bot that is to play a pair on the standing ladder.
pub(crate) struct PairedBot {
    pub name: String,
    /// As it was when the pair was chosen.
    pub last_pair: i64,
    /// With the new one.
    pub opponents: RecentOpponents,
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
    /// Games with a winner that now count for nobody, each with the reason.
    pub struck: Vec<(GameId, String)>,
    /// Each registered bot of each counted game of the standing ladder, with whether it forfeited.
    pub forfeits: Vec<(String, bool)>,
}

impl TournamentWrite {
    pub fn new(sequence: u32, entries: Vec<Entry>, progress: Progress) -> Self {
        Self { sequence, entries, progress, started: vec![], finished: vec![], struck: vec![], forfeits: vec![] }
    }

    pub(super) fn at_ms(&self) -> i64 {
        self.entries.last().map_or(0, |entry| entry.at_ms.cast_signed())
    }
}

#[async_trait]
pub(crate) trait TournamentStore: BotStore {
    /// Changes nothing if the id is taken.
    async fn create_tournament(&self, id: TournamentId, setup: Setup, progress: Progress) -> StoreResult<()>;

    /// Creates a tournament with its first entries. `false`, and no change, if a bot has had another pair meanwhile.
    async fn create_ladder_pair(
        &self,
        id: TournamentId,
        setup: Setup,
        write: TournamentWrite,
        bots: Vec<PairedBot>,
    ) -> StoreResult<bool>;

    async fn has_tournament(&self, id: TournamentId) -> StoreResult<bool>;

    async fn load_tournament(&self, id: TournamentId) -> StoreResult<Option<(TournamentKey, Setup)>>;

    async fn tournament_entries(&self, key: TournamentKey, after: u32, limit: u32) -> StoreResult<Vec<Entry>>;

    /// How many entries each of these has.
    async fn tournament_lengths(&self, keys: Vec<TournamentKey>) -> StoreResult<Vec<u32>>;

    /// All of it in one transaction. `false`, and no change, if the first sequence is taken.
    async fn append_to_tournament(&self, key: TournamentKey, write: TournamentWrite) -> StoreResult<bool>;

    /// Newest first, without the standing ladder's or any that are damaged.
    async fn list_tournaments(&self, page: PageRequest) -> StoreResult<Page<TournamentSummary>>;

    /// Those that a server has work to do for.
    async fn active_tournaments(&self) -> StoreResult<Vec<ActiveTournament>>;

    async fn tournaments_forbidding_analysis(&self) -> StoreResult<Vec<TournamentId>>;
}
