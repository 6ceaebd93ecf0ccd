//! Work that is too long for the async threads.
//!
//! Each caller has a queue of their own for each kind of work, so a job only ever waits behind jobs like it that the
//! same caller sent. A few from each queue run at once, and the operating system shares the cores between those.

use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use super::{Error, Result, SharedByKey};
use crate::engine::Board;
use crate::game::Caller;
use crate::search::Stop;
use crate::system::lower_priority;

/// A whole game on a board of this size replays in about the time that a hand-over to another thread takes.
pub(super) const MAX_INLINE_AREA: usize = 128;
/// Jobs past this many, of all callers together, wait in the order of their arrival.
const MAX_THREADS: usize = 64;

static JOBS_AT_ONCE: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from).clamp(2, MAX_THREADS / 4));
static QUEUES: LazyLock<SharedByKey<(Lane, Caller), Semaphore>> = LazyLock::new(SharedByKey::default);
// These two runtimes are used only for their threads for blocking work.
static PLAY_THREADS: LazyLock<Runtime> = LazyLock::new(|| threads("play", || ()));
static BULK_THREADS: LazyLock<Runtime> = LazyLock::new(|| threads("bulk", lower_priority));

fn threads(name: &str, on_start: fn()) -> Runtime {
    let mut builder = Builder::new_current_thread();
    builder.max_blocking_threads(MAX_THREADS).thread_name(name).on_thread_start(on_start);
    builder.build().expect("a runtime without I/O or timers needs nothing from the system")
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Lane {
    /// A move's long cascade, or a director's decision. It has the priority of calls.
    Play,
    /// Reading a game from the store in order to play in it. It has that priority too, and the rest do not.
    PlayersLoads,
    /// Reading a game or a tournament from the store in order to look at it.
    Loads,
    /// Replaying a game's log.
    Replays,
    /// Telling a watcher of a long cascade.
    Events,
    /// Other work on one position.
    Positions,
    /// Work on many positions.
    Batches,
    Exports,
    Lists,
    Standings,
    /// The last four only limit how much of one caller's writing a move can find ahead of it in the store.
    Creations,
    Imports,
    Deletions,
    Registrations,
}

/// The right to run one job. Holding it keeps the caller's later jobs in that lane waiting.
pub(crate) struct Admission {
    lane: Lane,
    _permit: OwnedSemaphorePermit,
}

impl Lane {
    pub async fn admit(self, caller: &Caller) -> Result<Admission> {
        let at_once = match self {
            Self::Creations => 32,
            Self::Imports | Self::Deletions | Self::Registrations => 1,
            // Tournaments read on the same connection.
            Self::PlayersLoads | Self::Loads => 2,
            _ => *JOBS_AT_ONCE,
        };
        let queue = QUEUES.get((self, caller.clone()), || Semaphore::new(at_once));
        Ok(Admission { lane: self, _permit: queue.acquire_owned().await.map_err(|_| Error::ShuttingDown)? })
    }

    /// See [`Admission::run`].
    pub async fn run<T: Send + 'static>(
        self,
        caller: &Caller,
        work: impl FnOnce(Stop<'_>) -> T + Send + 'static,
    ) -> Result<T> {
        self.admit(caller).await?.run(work).await
    }

    /// Work that `is_quick` is done here and now.
    pub async fn run_unless<T: Send + 'static>(
        self,
        is_quick: bool,
        caller: &Caller,
        work: impl FnOnce(Stop<'_>) -> T + Send + 'static,
    ) -> Result<T> {
        if is_quick { Ok(work(&|| false)) } else { Box::pin(self.run(caller, work)).await }
    }
}

impl Admission {
    /// Runs `work` on another thread. Its signal says to stop once this future has been dropped, and whatever it
    /// returns after that is thrown away.
    pub async fn run<T: Send + 'static>(self, work: impl FnOnce(Stop<'_>) -> T + Send + 'static) -> Result<T> {
        let threads = if matches!(self.lane, Lane::Play | Lane::PlayersLoads) { &PLAY_THREADS } else { &BULK_THREADS };
        let (reply, answer) = oneshot::channel();
        threads.spawn_blocking(move || {
            let _admission = self;
            if !reply.is_closed() {
                let result = work(&|| reply.is_closed());
                let _ = reply.send(result);
            }
        });
        answer.await.map_err(|_| Error::Crashed)
    }
}

/// Holes can make a small board's cascades long too.
pub(super) fn replays_quickly(board: &Board) -> bool {
    board.area() <= MAX_INLINE_AREA && board.holes().is_empty()
}

/// Runs work that plays a whole game on this board.
pub(crate) fn replay_on<'a, T, F>(
    board: &Board,
    caller: &'a Caller,
    work: F,
) -> impl Future<Output = Result<T>> + use<'a, T, F>
where
    T: Send + 'static,
    F: FnOnce(Stop<'_>) -> T + Send + 'static,
{
    Lane::Replays.run_unless(replays_quickly(board), caller, work)
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use futures_util::future::join_all;

    use super::*;

    #[tokio::test]
    async fn a_full_queue_holds_up_only_its_own_caller_in_its_own_lane() {
        let (greedy, modest) = (Caller::with_key("greedy"), Caller::with_key("modest"));
        let held = join_all((0..*JOBS_AT_ONCE).map(|_| Lane::Batches.admit(&greedy))).await;

        assert!(Lane::Batches.admit(&greedy).now_or_never().is_none());
        assert_eq!(Lane::Batches.run(&modest, |_| 1).await.unwrap(), 1);
        assert_eq!(Lane::Events.run(&greedy, |_| 2).await.unwrap(), 2);
        drop(held);
        assert_eq!(Lane::Batches.run(&greedy, |_| 3).await.unwrap(), 3);
    }

    #[tokio::test]
    async fn work_is_told_to_stop_when_its_caller_leaves() {
        let (caller, (began, has_begun), (ended, has_ended)) =
            (Caller::with_key("leaver"), oneshot::channel(), oneshot::channel());
        let endless = Lane::Batches.run(&caller, |stop| {
            began.send(()).unwrap();
            while !stop() {
                std::thread::yield_now();
            }
            ended.send(()).unwrap();
        });

        tokio::select! {
            _ = endless => panic!("it stopped while its caller waited"),
            _ = has_begun => {}
        }

        has_ended.await.unwrap();
    }
}
