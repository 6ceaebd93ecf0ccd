//! The running server, whatever protocol it is spoken to in: commands, watchers, engine seats and searches.

mod cache;
mod census;
mod commands;
mod create;
mod engine_seats;
mod error;
mod finish;
mod log;
mod offload;
mod pool;
mod reading;
mod replicas;
mod retention;
mod search_queue;
mod suggest;
mod timekeeper;
mod tournaments;
mod watch;

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use crate::store::Store;
use cache::Cache;
use census::Census;
pub(crate) use error::{Error, Result};
pub(crate) use offload::{offload, offload_batch, offload_text};
use pool::SearchPool;
pub(crate) use search_queue::Caller;
use search_queue::SearchQueue;
pub(crate) use suggest::{Question, Suggestion};
use timekeeper::PlayClock;
use tournaments::Tournaments;
pub(crate) use tournaments::{BotStatus, BotUpdate, Desk, TournamentWatcher, TurnStream};
pub(crate) use watch::{Update, Watcher};

/// How many games there may be, and how long each is kept after its last event.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GameLimits {
    pub max_live: u32,
    pub keep_finished: Option<Duration>,
    pub keep_abandoned: Option<Duration>,
}

impl Default for GameLimits {
    fn default() -> Self {
        Self { max_live: 1_000_000, keep_finished: None, keep_abandoned: None }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Config {
    pub games: GameLimits,
    /// How long a stream stays silent.
    pub heartbeat: Duration,
    pub search_threads: usize,
    /// How many suggestions may wait for a thread.
    pub search_queue: usize,
    /// How long a search may keep a thread that another caller is waiting for.
    pub search_slice: Duration,
    /// No search runs longer, whatever bounds it.
    pub max_search_time: Duration,
    pub max_bots: u32,
    pub max_streams_per_bot: usize,
}

pub(crate) struct Service {
    config: Config,
    store: Box<dyn Store>,
    cache: Cache,
    census: Census,
    suggestions: SearchPool,
    /// Separate, so that long suggestions never hold up a game.
    engine_seats: SearchPool,
    engine_games: Arc<Semaphore>,
    timed_engine_games: Arc<Semaphore>,
    play_clock: PlayClock,
    tournaments: Tournaments,
    stopping: CancellationToken,
}

impl Service {
    pub fn start(store: Box<dyn Store>, config: Config) -> std::io::Result<Arc<Self>> {
        let (threads, slice) = (config.search_threads, config.search_slice);
        let service = Arc::new(Self {
            store,
            cache: Cache::default(),
            census: Census::default(),
            suggestions: SearchPool::new("suggest", SearchQueue::new(threads, config.search_queue, slice), &config)?,
            engine_seats: SearchPool::new("engine-seat", SearchQueue::for_engine_seats(threads, slice), &config)?,
            engine_games: Arc::new(Semaphore::new(engine_seats::MAX_GAMES_AT_ONCE)),
            timed_engine_games: Arc::new(Semaphore::new(engine_seats::MAX_TIMED_GAMES_AT_ONCE)),
            play_clock: PlayClock::default(),
            tournaments: Tournaments::default(),
            stopping: CancellationToken::new(),
            config,
        });
        tokio::spawn(service.clone().sweep());
        tokio::spawn(service.clone().keep_time());
        service.start_tournaments();
        service.start_retention();
        service.follow_replicas();
        Ok(service)
    }

    fn spawn_until_stopped(&self, work: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.stopping.clone().run_until_cancelled_owned(work));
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
