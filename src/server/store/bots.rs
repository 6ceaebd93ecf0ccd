//! Where bots and their ratings are kept. A bot's `name` here is the one that it was registered under.

use std::collections::BTreeMap;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use super::{GameKey, NewGame, StoreResult};
use crate::game::{Caller, ChallengeTerms, Digest, GameId};
use crate::server::paging::{Page, PageRequest};
use crate::tournament::ladder::{self, Rated, Skill};
use crate::tournament::matchmaking::{Failures, RecentOpponents};

/// How many games one step of [`BotStore::rerate`] takes. Moves wait while SQLite does it.
pub(super) const GAMES_A_RERATING: i64 = 256;

/// The columns of a [`StoredBot`].
pub(super) const BOT_COLUMNS: &str = "name, token, mean, deviation, games, seen_ms, seen_clock_ms, first_token, new_name, \
    creator, hidden, banned, offer, offer_ms, offer_clock_ms, last_pair, opponents, failures, failure_ms";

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

/// The games that a bot asks for, beyond its tournaments'.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Offer {
    pub ladder: bool,
    pub challenges: Option<ChallengeTerms>,
}

pub(crate) struct StoredBot {
    pub name: String,
    pub new_name: Option<String>,
    /// None for a level of the engine.
    pub token: Option<Digest>,
    /// The one that its seats have, whichever it uses now.
    pub first_token: Option<Digest>,
    pub creator: Caller,
    pub is_hidden: bool,
    pub is_banned: bool,
    pub skill: Skill,
    pub games: u32,
    /// When a server last had a stream of its open.
    pub seen: Option<LastSeen>,
    /// The latest, and when a server last had a stream open that made it.
    pub offer: Option<(Offer, LastSeen)>,
    /// The key of its latest pair on the standing ladder, or 0.
    pub last_pair: i64,
    pub opponents: RecentOpponents,
    pub failures: Failures,
}

/// By the wall clock and by the play clock.
#[derive(Clone, Copy)]
pub(crate) struct LastSeen {
    pub at_ms: u64,
    pub clock_ms: u64,
}

/// Whatever is `None` stays as it is.
#[derive(Clone, Default)]
pub(crate) struct BotChange {
    pub new_name: Option<String>,
    pub token: Option<Digest>,
    pub is_hidden: Option<bool>,
    pub is_banned: Option<bool>,
}

/// What a bot's streams have to hear of, if another server has changed it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct BotNews {
    /// None if it is banned.
    pub token: Option<Digest>,
    /// The sum of its challenges' keys, which changes whenever they do.
    pub challenges: i64,
}

pub(crate) enum Challenged {
    /// `None` if the id is taken.
    Created(Option<GameKey>),
    /// This bot has as many challenges as it takes.
    Busy(String),
}

pub(crate) struct RatingChange {
    /// `None` for a rating from before histories were kept.
    pub game: Option<GameId>,
    pub at_ms: u64,
    pub place: u8,
    pub rated: Rated,
}

/// Given the ratings before them, and the number, bot and place of each row of some games: each row's rating.
pub(super) fn rate_rows(mut bots: BTreeMap<String, Rated>, rows: &[(i64, String, u8)]) -> Vec<Rated> {
    let places =
        |game: &[(i64, String, u8)]| game.iter().map(|(_, bot, place)| (bot.clone(), *place)).collect::<Vec<_>>();
    rows.chunk_by(|one, other| one.0 == other.0).flat_map(|game| ladder::add_game(&mut bots, &places(game))).collect()
}

#[async_trait]
pub(crate) trait BotStore: Send + Sync {
    /// Changes nothing if the token is taken, or the name or one that looks like it.
    async fn register_bot(&self, bot: NewBot) -> StoreResult<()>;

    /// `false`, and no change, if the token is another bot's, or this bot's first or previous one, or the new name looks like one that another has had.
    async fn change_bot(&self, name: String, change: BotChange) -> StoreResult<bool>;

    /// A bot that has, or has had, a name that looks like this one.
    async fn find_lookalike(&self, name: String) -> StoreResult<Option<String>>;

    async fn count_bots(&self, creator: Caller) -> StoreResult<BotCounts>;

    async fn bot_named(&self, name: String) -> StoreResult<Option<StoredBot>>;

    async fn bot_with_token(&self, token: Digest) -> StoreResult<Option<StoredBot>>;

    /// Each bot that has been renamed, with its new name.
    async fn new_names(&self) -> StoreResult<Vec<(String, String)>>;

    /// By the lower end of their ratings' intervals, highest first.
    async fn ladder(&self, skip: u32, limit: u32, with_hidden: bool) -> StoreResult<Vec<StoredBot>>;

    /// A bot without an offer keeps its last one, which then grows old.
    async fn mark_seen(&self, bots: Vec<(String, Option<Offer>)>, seen: LastSeen) -> StoreResult<()>;

    async fn bot_news(&self, names: Vec<String>) -> StoreResult<Vec<(String, BotNews)>>;

    /// The bots that are not banned and have made an offer since then. Each with whether it is busy in a tournament's
    /// game or a pair of the standing ladder.
    async fn offering_bots(&self, since_ms: u64) -> StoreResult<Vec<(StoredBot, bool)>>;

    /// The bot's games that have started and are not yet counted, and its unfinished challenges.
    async fn games_of_bot(&self, name: String) -> StoreResult<Vec<GameId>>;

    /// Counts an illegal move by a bot in one of its games, and returns how many it has sent at this sequence.
    async fn count_illegal_move(&self, game: GameKey, name: String, sequence: u32) -> StoreResult<u32>;

    /// Each bot is given with the most challenges that it takes at once.
    async fn create_challenge(&self, game: NewGame, bots: Vec<(String, u32)>) -> StoreResult<Challenged>;

    async fn unfinished_challenges(&self) -> StoreResult<Vec<GameId>>;

    /// Newest first.
    async fn rating_history(&self, name: String, page: PageRequest) -> StoreResult<Page<RatingChange>>;

    /// One step of working out again the ratings that came after a struck game. `true` once they are all right.
    async fn rerate(&self) -> StoreResult<bool>;
}
