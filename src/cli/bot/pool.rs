//! Getting moves out of a program. Each game that it is thinking about has a process to itself.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::future::try_join_all;
use futures_util::stream::FuturesUnordered;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};

use super::process::Process;
use super::protocol::{Fault, GREETING, Turn};
use super::{Log, Program, Protocol};
use crate::engine::Cell;
use crate::engine::text::quote;

/// Ahead of a game.
const TIME_TO_GET_READY: Duration = Duration::from_secs(10);
/// During games, which may well be lost on time before then.
const TIME_TO_JOIN_IN: Duration = Duration::from_secs(120);

/// A long-lived process that has said `ready`.
struct Ready {
    process: Process,
    last_game: String,
    _room: OwnedSemaphorePermit,
}

pub(in crate::cli) struct Pool {
    program: Program,
    pub log: Log,
    idle: Mutex<Vec<Ready>>,
    has_idle: Notify,
    /// For the turns that are being answered, in the order in which they came.
    places: Semaphore,
    /// For long-lived processes, from their start.
    room: Arc<Semaphore>,
}

impl Pool {
    pub fn new(program: Program, log: Log, most_processes: usize) -> Arc<Self> {
        let (places, room) = (Semaphore::new(most_processes), Arc::new(Semaphore::new(most_processes)));
        Arc::new(Self { program, log, idle: Mutex::default(), has_idle: Notify::new(), places, room })
    }

    /// Starts this many more processes now, if there is room, so that starting them is not on the bot's clock.
    pub async fn warm_up(&self, processes: usize) -> Result<(), Fault> {
        if self.program.protocol == Protocol::Lines {
            let rooms = (0..processes).map_while(|_| self.room.clone().try_acquire_owned().ok());
            try_join_all(rooms.map(|room| self.add_process(room, TIME_TO_GET_READY))).await?;
        }
        Ok(())
    }

    /// A legal move. A process that fails, or is still thinking when this is dropped, is killed.
    pub(super) async fn choose(self: &Arc<Self>, turn: &Turn) -> Result<Cell, Fault> {
        if !self.program.protocol.suits(&turn.position) {
            return Err(Fault::UnfitGame);
        }
        let _place = self.places.acquire().await;
        if self.program.protocol == Protocol::Contest {
            let mut process = Process::start(&self.program, &self.log)?;
            let cell = self.ask(&mut process, turn).await?;
            tokio::spawn(process.dismiss());
            return Ok(cell);
        }
        let mut ready = self.first_ready(&turn.game_id).await?;
        if ready.process.discard_output() {
            self.log.note("ignored what the bot wrote after its last answer");
        }
        let cell = self.ask(&mut ready.process, turn).await?;
        self.put_idle(Ready { last_game: turn.game_id.clone(), ..ready });
        Ok(cell)
    }

    async fn ask(&self, process: &mut Process, turn: &Turn) -> Result<Cell, Fault> {
        let protocol = self.program.protocol;
        process.ask(&protocol.question(turn)).await;
        if protocol == Protocol::Contest {
            process.end_input();
        }
        self.read_until(process, "move ROW COL", |line| protocol.answer(line, &turn.position)).await?
    }

    /// Says whether every process went by itself at the end of its input.
    pub async fn dismiss(&self) -> bool {
        let idle = std::mem::take(&mut *self.idle());
        !futures_util::future::join_all(idle.into_iter().map(|ready| ready.process.dismiss())).await.contains(&false)
    }

    /// An idle process or a new one, whichever comes first. A new one goes on starting even if this turn is lost, or a
    /// bot that starts more slowly than its clock runs would never play again.
    async fn first_ready(self: &Arc<Self>, game_id: &str) -> Result<Ready, Fault> {
        let mut starting = FuturesUnordered::new();
        loop {
            let has_idle = self.has_idle.notified();
            if let Some(ready) = self.take_idle(game_id) {
                return Ok(ready);
            }
            tokio::select! {
                () = has_idle => {}
                Ok(room) = self.room.clone().acquire_owned(), if starting.is_empty() => {
                    let pool = self.clone();
                    starting.push(tokio::spawn(async move { pool.add_process(room, TIME_TO_JOIN_IN).await }));
                }
                Some(Ok(started)) = starting.next() => started?,
            }
        }
    }

    async fn add_process(&self, room: OwnedSemaphorePermit, time: Duration) -> Result<(), Fault> {
        let mut process = Process::start(&self.program, &self.log)?;
        process.ask(GREETING).await;
        let greeted = self.read_until(&mut process, "ready", |line| line.eq_ignore_ascii_case("ready").then_some(()));
        tokio::time::timeout(time, greeted).await.map_err(|_| Fault::NotReady)??;
        self.put_idle(Ready { process, last_game: String::new(), _room: room });
        Ok(())
    }

    /// Notes the first line that it skips, because that is often an answer in the wrong form.
    async fn read_until<T>(
        &self,
        process: &mut Process,
        wanted: &str,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<T, Fault> {
        let mut has_skipped = false;
        loop {
            let line = process.line().await?;
            if let Some(answer) = read(&line) {
                return Ok(answer);
            } else if !std::mem::replace(&mut has_skipped, true) {
                self.log.note(format_args!("ignored {} while waiting for \"{wanted}\"", quote(&line)));
            }
        }
    }

    /// For choice the one that has this game in its caches.
    fn take_idle(&self, game_id: &str) -> Option<Ready> {
        let mut idle = self.idle();
        // One that has ended since its last answer is replaced. One that ended straight after `ready` gets its turn and
        // fails it, or it would be started again without end.
        idle.retain_mut(|ready| ready.last_game.is_empty() || !ready.process.has_exited());
        let at = idle.iter().position(|ready| ready.last_game == game_id).or((!idle.is_empty()).then_some(0))?;
        Some(idle.remove(at))
    }

    fn put_idle(&self, ready: Ready) {
        self.idle().push(ready);
        self.has_idle.notify_waiters();
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Ready>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
