//! The running server, whatever protocol it is spoken to in: commands, watchers, engine seats and searches.

mod cache;
mod commands;
mod create;
mod damage;
mod engine_queue;
mod engine_seats;
mod error;
mod lanes;
mod listing;
mod live_games;
mod log;
mod pool;
mod quota;
mod reading;
mod rematches;
mod replicas;
mod results;
mod retention;
mod run_to_completion;
mod search_queue;
mod shared_by_key;
mod suggest;
mod timekeeper;
mod tournaments;
mod waiting;
mod watch;

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use crate::game::Caller;
use crate::server::metrics::{METRICS, SearchMetrics};
use crate::server::store::Store;
pub(crate) use crate::server::store::{BotChange, Offer, RatingChange};
use crate::tournament::matchmaking::LadderSettings;
use cache::Cache;
pub(crate) use cache::lock;
use damage::DamagedGames;
use engine_queue::{EngineQueue, QueueKey};
pub(crate) use error::{ChallengeRefusal, Error, Result};
pub(crate) use lanes::{Admission, Lane, replay_on};
use live_games::LiveGames;
use pool::SearchPool;
pub(crate) use quota::{Quota, QuotaExceeded};
use reading::Reader;
pub(crate) use rematches::Rematch;
pub(crate) use results::ResultsWatcher;
pub(crate) use run_to_completion::RunToCompletion;
pub(crate) use shared_by_key::SharedByKey;
pub(crate) use suggest::{SearchRequest, Suggestion};
use timekeeper::PlayClock;
use tournaments::Tournaments;
pub(crate) use tournaments::{BotStatus, BotUpdate, CachedTournament, Names, Standings, TournamentWatcher, TurnStream};
pub(crate) use watch::{Step, StepKey, Update, Watcher};

/// How many games there may be, and how long each is kept after its last event.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GameLimits {
    pub max_live: u32,
    pub keep_finished: Option<Duration>,
    pub keep_abandoned: Option<Duration>,
}

#[derive(Clone, Debug)]
pub(crate) struct Config {
    pub games: GameLimits,
    /// How long a stream stays silent.
    pub heartbeat: Duration,
    /// The longest that clocks stand still after an outage.
    pub outage_grace: Duration,
    /// `None` is one for each core.
    pub search_threads: Option<usize>,
    /// How many suggestions may wait for a thread.
    pub search_queue: usize,
    /// How long a search may keep a thread that another caller is waiting for.
    pub search_slice: Duration,
    /// No search runs longer, whatever bounds it.
    pub max_search_time: Duration,
    /// A game on a clock is refused if its creator's engine seats already have work for this long.
    pub max_engine_wait: Duration,
    pub max_bots: u32,
    pub max_tournaments: u32,
    pub max_streams_per_bot: usize,
    pub ladder: Option<LadderSettings>,
    /// A challenge in which no clock runs is aborted once nothing has happened for this long.
    pub challenge_timeout: Duration,
    /// Whether its callers may be strangers to one another, so that none may use up a limit.
    pub is_shared: bool,
    /// It only answers calls: no clock runs, no engine seat moves, and no tournament goes on.
    pub is_frozen: bool,
}

impl Config {
    pub const DEFAULT: Self = Self {
        games: GameLimits { max_live: 1_000_000, keep_finished: None, keep_abandoned: None },
        heartbeat: Duration::from_secs(15),
        outage_grace: Duration::from_secs(10),
        search_threads: None,
        search_queue: 64,
        search_slice: Duration::from_secs(2),
        max_search_time: Duration::from_secs(60),
        max_engine_wait: Duration::from_secs(10),
        max_bots: 10_000,
        max_tournaments: 16,
        max_streams_per_bot: 16,
        ladder: None,
        challenge_timeout: Duration::from_secs(30 * 60),
        is_shared: false,
        is_frozen: false,
    };

    fn search_threads(&self) -> usize {
        self.search_threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
    }
}

pub(crate) struct Service {
    config: Config,
    store: Box<dyn Store>,
    cache: Cache,
    live_games: LiveGames,
    damaged: DamagedGames,
    suggestions: SearchPool<Caller>,
    /// Separate, so that long suggestions never hold up a game.
    engine_seats: SearchPool<QueueKey>,
    engine_queue: EngineQueue,
    listing_steps: Semaphore,
    play_clock: PlayClock,
    results: results::LastResult,
    tournaments: Tournaments,
    stopping: CancellationToken,
}

impl Service {
    pub fn start(store: Box<dyn Store>, config: Config) -> std::io::Result<Arc<Self>> {
        let service = Arc::new(Self {
            store,
            cache: Cache::default(),
            live_games: LiveGames::default(),
            damaged: DamagedGames::default(),
            suggestions: SearchPool::new("suggest", config.search_queue, METRICS.searches.clone(), &config)?,
            // The engine queue bounds how many of these wait.
            engine_seats: SearchPool::new("engine-seat", usize::MAX, SearchMetrics::default(), &config)?,
            engine_queue: EngineQueue::default(),
            listing_steps: Semaphore::new(listing::STEPS_AT_ONCE),
            play_clock: PlayClock::default(),
            results: Default::default(),
            tournaments: Tournaments::default(),
            stopping: CancellationToken::new(),
            config,
        });
        if service.config.is_frozen {
            return Ok(service);
        }
        service.spawn_until_stopped(service.clone().resume_engine_turns());
        service.spawn_until_stopped(service.clone().keep_time());
        service.spawn_until_stopped(service.clone().check_store_after_damage());
        service.spawn_until_stopped(service.clone().follow_results());
        service.start_tournaments();
        service.start_retention();
        service.follow_replicas();
        Ok(service)
    }

    fn spawn_until_stopped(&self, work: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.stopping.clone().run_until_cancelled_owned(work));
    }

    /// How long a stream stays silent.
    pub fn heartbeat(&self) -> Duration {
        self.config.heartbeat
    }

    /// Whether calls should be sent here.
    pub fn is_ready(&self) -> bool {
        *self.readiness().borrow() && !self.stopping.is_cancelled()
    }

    /// Ends streams and searches, so that the calls in flight finish soon.
    pub fn begin_shutdown(&self) {
        self.stopping.cancel();
    }

    pub async fn close(&self) {
        self.store.close().await;
    }
}

fn now_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as u64)
}
