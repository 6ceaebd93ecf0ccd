//! Getting moves out of a program. Each game that it is thinking about has a process to itself.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::future::try_join_all;
use futures_util::stream::FuturesUnordered;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::task::JoinHandle;
use tokio::time::{Instant, timeout, timeout_at};

use super::fault::Fault;
use super::hold::Hold;
use super::process::Process;
use super::protocol::{GREETING, Turn};
use super::{FailedStart, Holds, Host, Log, Program, Protocol};
use crate::api::Backoff;
use crate::engine::Cell;
use crate::engine::text::quote;
use crate::system::say;

/// A start that takes longer is worth a word, but not a forfeit.
pub(super) const USUAL_TIME_TO_START: Duration = Duration::from_secs(10);
const LONGEST_TIME_TO_START: Duration = Duration::from_secs(120);
/// How long a forfeit waits for signs of a shortage.
const TIME_FOR_SIGNS: Duration = Duration::from_millis(100);
/// How long a shortage on this machine is waited out before it is reported.
const PATIENCE: Duration = Duration::from_secs(1);

/// How the games that follow are spared the restart of a process that crashed or ran out of time.
pub(crate) enum Restart {
    /// No games follow.
    OnDemand,
    /// One more process is kept ready than is in use.
    WithSpare,
    /// No game begins until the new process is ready.
    WithHold(Holds),
}

/// A long-lived process that has said `ready`.
struct Ready {
    process: Process,
    last_game: String,
    _room: OwnedSemaphorePermit,
    _counted: Counted,
}

/// Adds one to a count for as long as it is kept.
struct Counted(Arc<AtomicUsize>);

impl Counted {
    fn new(count: &Arc<AtomicUsize>) -> Self {
        count.fetch_add(1, Ordering::Relaxed);
        Self(count.clone())
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

/// A process that is answering a turn. If this is dropped with the process in it, the process is killed and replaced.
struct Lease<'a> {
    pool: &'a Arc<Pool>,
    ready: Option<Ready>,
    hold: Option<Hold>,
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        if let Some(ready) = self.ready.take() {
            self.pool.replace(ready);
        }
    }
}

pub(crate) struct Pool {
    program: Program,
    pub log: Log,
    host: Arc<Host>,
    restart: Restart,
    most_processes: usize,
    idle: Mutex<Vec<Ready>>,
    has_idle: Notify,
    /// For the turns that are being answered, in the order in which they came.
    places: Semaphore,
    /// For long-lived processes, from their start.
    room: Arc<Semaphore>,
    /// Some programs cannot run twice at once.
    has_spare_failed: AtomicBool,
    /// The last start was slow and came to nothing, so the next is not worth holding everybody's games for.
    has_start_stalled: AtomicBool,
    /// The last start came to nothing. For the contest protocol: no process has ever answered, and one has ended.
    has_start_failed: AtomicBool,
    has_answered: AtomicBool,
    organiser: OnceLock<mpsc::Sender<FailedStart>>,
    /// Of the last process that got ready.
    start_time: Mutex<Duration>,
    /// How many processes have said `ready` and are still there.
    ready: Arc<AtomicUsize>,
}

impl Pool {
    pub fn new(program: Program, log: Log, host: Arc<Host>, most_processes: usize, restart: Restart) -> Arc<Self> {
        let (places, room) = (Semaphore::new(most_processes), Arc::new(Semaphore::new(most_processes)));
        let (idle, has_idle, has_spare_failed, has_start_stalled, has_start_failed, start_time, ready) =
            Default::default();
        Arc::new(Self {
            program,
            log,
            host,
            restart,
            most_processes,
            idle,
            has_idle,
            places,
            room,
            has_spare_failed,
            has_start_stalled,
            has_start_failed,
            has_answered: AtomicBool::new(false),
            organiser: OnceLock::new(),
            start_time,
            ready,
        })
    }

    /// The long-lived ones, from their start.
    pub fn processes(&self) -> usize {
        self.most_processes - self.room.available_permits()
    }

    pub fn ready_processes(&self) -> usize {
        self.ready.load(Ordering::Relaxed)
    }

    pub fn start_time(&self) -> Duration {
        *self.start_time.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether it has long-lived processes, and there is reason to think that another would get ready.
    pub fn can_start_ahead(&self) -> bool {
        self.program.protocol == Protocol::Lines
            && !self.has_start_failed.load(Ordering::Relaxed)
            && !self.room.is_closed()
    }

    /// The organiser is asked before the bot forfeits a game because it cannot start.
    pub fn report_failed_starts_to(&self, organiser: mpsc::Sender<FailedStart>) {
        self.organiser.get_or_init(|| organiser);
    }

    pub(super) fn organiser(&self) -> Option<&mpsc::Sender<FailedStart>> {
        self.organiser.get()
    }

    /// As far as is known without trying again.
    pub(super) fn cannot_start(&self) -> bool {
        self.has_start_failed.load(Ordering::Relaxed) && self.ready_processes() == 0
    }

    /// Another try would outlast most clocks.
    pub(super) fn hangs_on_starting(&self) -> bool {
        self.cannot_start() && self.has_start_stalled.load(Ordering::Relaxed)
    }

    /// Tries, if it has to. A contest bot is asked about `turn`, which is all that can be done with one.
    pub(super) async fn fails_to_start(self: &Arc<Self>, turn: &Turn) -> bool {
        if self.program.protocol == Protocol::Contest && !self.has_answered.load(Ordering::Relaxed) {
            let _ = timeout(USUAL_TIME_TO_START, self.choose(turn)).await;
        } else if self.cannot_start() && !self.hangs_on_starting() {
            let _ = self.start_within(USUAL_TIME_TO_START).await;
        }
        self.cannot_start()
    }

    /// Ends up to this many idle processes, and says how many there were.
    pub fn stop_idle(&self, most: usize) -> usize {
        let mut idle = self.idle();
        let count = most.min(idle.len());
        idle.drain(..count).for_each(|Ready { process, .. }| drop(tokio::spawn(process.shut_down())));
        count
    }

    /// Starts the first process, and says so if that takes long. It does not queue for a core, where a bot that never
    /// gets ready would keep the others waiting.
    pub async fn start_first(&self, name: &str) -> Result<(), Fault> {
        let mut starting = std::pin::pin!(self.start_within(LONGEST_TIME_TO_START));
        if let Ok(started) = timeout(USUAL_TIME_TO_START, &mut starting).await {
            return started;
        }
        let longest = LONGEST_TIME_TO_START.as_secs();
        say!(
            "waiting up to {longest} s for {name} to say \"ready\"; if it should have, try `chain-reaction bot check`"
        );
        starting.await
    }

    /// Starts this many more processes now, if there is room, so that starting them is not on the bot's clock.
    pub async fn warm_up(&self, processes: usize) -> Result<(), Fault> {
        let start = async |_| {
            let _core = self.host.cores.acquire().await;
            self.start_within(LONGEST_TIME_TO_START).await
        };
        try_join_all((0..processes).map(start)).await.map(drop)
    }

    /// Starts a long-lived process, if the bot has them and there is room.
    pub(super) async fn start_within(&self, time: Duration) -> Result<(), Fault> {
        match self.room.clone().try_acquire_owned() {
            Ok(room) if self.program.protocol == Protocol::Lines => self.add_process(room, time, PATIENCE, None).await,
            _ => Ok(()),
        }
    }

    /// A legal move. A process that fails, or is still thinking when this is dropped, is killed.
    pub(super) async fn choose(self: &Arc<Self>, turn: &Turn) -> Result<Cell, Fault> {
        if !self.program.protocol.suits(&turn.position) {
            return Err(Fault::UnfitGame);
        }
        let (began, mut backoff) = (Instant::now(), Backoff::default());
        let _place = self.places.acquire().await;
        loop {
            let (asked, moment) = (Instant::now(), TIME_FOR_SIGNS.min(patience(turn)));
            let chosen = match self.program.protocol {
                Protocol::Contest => self.ask_new_process(turn).await,
                Protocol::Lines => self.ask_ready_process(turn, began).await,
            };
            match chosen {
                Err(fault) if fault.may_come_of_shortage() && self.host.was_short(asked, moment).await => {
                    backoff.wait().await
                }
                chosen => return chosen,
            }
        }
    }

    /// Waits until the end of a game would not begin another before the bot has restarted.
    pub(super) async fn prepare_to_forfeit(&self) {
        if let Restart::WithHold(holds) = &self.restart {
            holds.in_effect().await;
        }
    }

    async fn ask_new_process(&self, turn: &Turn) -> Result<Cell, Fault> {
        let ask = async {
            let mut process = self.host.start(&self.program, &self.log, Some(&turn.game_id), patience(turn)).await?;
            let cell = self.ask(&mut process, turn).await?;
            tokio::spawn(process.shut_down());
            Ok(cell)
        };
        let chosen: Result<_, Fault> = ask.await;
        let is_answer = chosen.as_ref().err().is_none_or(Fault::is_bad_answer);
        let has_answered = self.has_answered.fetch_or(is_answer, Ordering::Relaxed) || is_answer;
        self.has_start_failed.store(!has_answered, Ordering::Relaxed);
        chosen
    }

    async fn ask_ready_process(self: &Arc<Self>, turn: &Turn, began: Instant) -> Result<Cell, Fault> {
        let mut lease = Lease { pool: self, ready: None, hold: None };
        let ready = lease.ready.insert(self.first_ready(turn).await?);
        self.keep_spare();
        if ready.process.discard_output() {
            self.log.note("ignored what the bot wrote after its last answer");
        }
        ready.last_game.clone_from(&turn.game_id);
        let time_left_ms = turn.time_left_ms.saturating_sub(began.elapsed().as_millis() as u32);
        let cell = {
            let asked = Turn { time_left_ms, ..turn.clone() };
            let mut answer = std::pin::pin!(self.ask(&mut ready.process, &asked));
            match timeout_at(began + time_until_hold(turn), &mut answer).await {
                Ok(answer) => answer?,
                Err(_) => {
                    lease.hold = self.hold();
                    answer.await?
                }
            }
        };
        lease.ready.take().into_iter().for_each(|ready| self.put_idle(ready));
        Ok(cell)
    }

    async fn ask(&self, process: &mut Process, turn: &Turn) -> Result<Cell, Fault> {
        let protocol = self.program.protocol;
        process.stderr.switch_to(&turn.game_id);
        process.ask(&protocol.question(turn)).await;
        if protocol == Protocol::Contest {
            process.end_input();
        }
        self.read_until(process, Some(&turn.game_id), "move ROW COL", |line| protocol.answer(line, &turn.position))
            .await?
    }

    /// From now on no long-lived process is started.
    pub(super) fn close(&self) {
        self.room.close();
    }

    /// Says whether every process went by itself at the end of its input.
    pub async fn shut_down(&self) -> bool {
        let idle = std::mem::take(&mut *self.idle());
        !futures_util::future::join_all(idle.into_iter().map(|ready| ready.process.shut_down())).await.contains(&false)
    }

    /// An idle process or a new one, whichever comes first. A new one goes on starting even if this turn is lost, or a
    /// bot that starts more slowly than its clock runs would never play again.
    async fn first_ready(self: &Arc<Self>, turn: &Turn) -> Result<Ready, Fault> {
        let mut starting = FuturesUnordered::new();
        loop {
            let has_idle = self.has_idle.notified();
            if let Some(ready) = self.take_idle(&turn.game_id) {
                return Ok(ready);
            }
            tokio::select! {
                () = has_idle => {}
                Ok(room) = self.room.clone().acquire_owned(), if starting.is_empty() => {
                    starting.push(self.join_in(room, turn));
                }
                Some(Ok(started)) = starting.next() => started?,
            }
        }
    }

    /// A bot with no other process could not play in a new game either, so those are held back.
    fn join_in(self: &Arc<Self>, room: OwnedSemaphorePermit, turn: &Turn) -> JoinHandle<Result<(), Fault>> {
        let is_only_one = self.room.available_permits() + 1 == self.most_processes;
        let hold = if is_only_one && !self.has_start_stalled.load(Ordering::Relaxed) { self.hold() } else { None };
        let (pool, patience, game_id) = (self.clone(), patience(turn), turn.game_id.clone());
        tokio::spawn(async move {
            let _hold = hold;
            pool.add_process(room, LONGEST_TIME_TO_START, patience, Some(&game_id)).await
        })
    }

    fn hold(&self) -> Option<Hold> {
        if let Restart::WithHold(holds) = &self.restart { Some(holds.take()) } else { None }
    }

    /// Kills the process, and starts another in its room without waiting for a turn to need it.
    fn replace(self: &Arc<Self>, Ready { process, _room: room, .. }: Ready) {
        drop(process);
        if matches!(self.restart, Restart::OnDemand) || self.room.is_closed() {
            return;
        }
        let (pool, hold) = (self.clone(), self.hold());
        tokio::spawn(async move {
            let _hold = hold;
            if let Err(fault) = pool.add_process(room, LONGEST_TIME_TO_START, PATIENCE, None).await {
                pool.log.note(format_args!("on being restarted, the bot {fault}"));
            }
        });
    }

    /// Starts a spare process, if there should be one and is not. The result is for a caller who wants to wait for it.
    pub(super) fn keep_spare(self: &Arc<Self>) -> Option<JoinHandle<()>> {
        let wants_spare = matches!(self.restart, Restart::WithSpare)
            && self.program.protocol == Protocol::Lines
            && !self.has_spare_failed.load(Ordering::Relaxed);
        let [processes, turns] = [&*self.room, &self.places].map(|free| self.most_processes - free.available_permits());
        if !wants_spare || processes > turns.max(1) {
            return None;
        }
        let (pool, room) = (self.clone(), self.room.clone().try_acquire_owned().ok()?);
        Some(tokio::spawn(async move {
            if let Err(fault) = pool.add_process(room, LONGEST_TIME_TO_START, PATIENCE, None).await {
                pool.has_spare_failed.store(true, Ordering::Relaxed);
                pool.log.note(format_args!("a spare process of the bot {fault}, so none is kept"));
            }
        }))
    }

    /// `game_id` is of the game that waits for it, whose log then tells why it failed.
    async fn add_process(
        &self,
        room: OwnedSemaphorePermit,
        time: Duration,
        patience: Duration,
        game_id: Option<&str>,
    ) -> Result<(), Fault> {
        let started = self.host.start(&self.program, &self.log, game_id, patience).await;
        let mut process = started.inspect_err(|_| self.has_start_failed.store(true, Ordering::Relaxed))?;
        process.ask(GREETING).await;
        let greeted =
            self.read_until(&mut process, game_id, "ready", |line| line.eq_ignore_ascii_case("ready").then_some(()));
        let (began, greeted) = (Instant::now(), timeout(time, greeted).await.unwrap_or(Err(Fault::NotReady)));
        self.has_start_stalled.store(greeted.is_err() && began.elapsed() > USUAL_TIME_TO_START, Ordering::Relaxed);
        self.has_start_failed.store(greeted.is_err(), Ordering::Relaxed);
        greeted?;
        *self.start_time.lock().unwrap_or_else(PoisonError::into_inner) = began.elapsed();
        self.put_idle(Ready { process, last_game: String::new(), _room: room, _counted: Counted::new(&self.ready) });
        Ok(())
    }

    /// Notes the first line that it skips, because that is often an answer in the wrong form.
    async fn read_until<T>(
        &self,
        process: &mut Process,
        game_id: Option<&str>,
        wanted: &str,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<T, Fault> {
        let mut has_skipped = false;
        loop {
            let line = process.line().await?;
            if let Some(answer) = read(&line) {
                return Ok(answer);
            } else if !std::mem::replace(&mut has_skipped, true) {
                self.log.note_in(game_id, format_args!("ignored {} while waiting for \"{wanted}\"", quote(&line)));
            }
        }
    }

    /// For choice the one that has this game in its caches.
    fn take_idle(self: &Arc<Self>, game_id: &str) -> Option<Ready> {
        let mut idle = self.idle();
        // One that has ended since its last answer is replaced. One that ended straight after `ready` gets its turn and
        // fails it, or it would be started again without end.
        let ended = idle.extract_if(.., |ready| !ready.last_game.is_empty() && ready.process.has_exited());
        ended.for_each(|ready| self.replace(ready));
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

/// The wait is on the bot's clock, so it gets only a small part of it.
fn patience(turn: &Turn) -> Duration {
    PATIENCE.min(Duration::from_millis(turn.time_left_ms.into()) / 20)
}

/// The server begins the next game as soon as a flag falls, so the hold has to come a little before that. Where there
/// is lag to spend on it, a bot that keeps to its time never causes one.
fn time_until_hold(turn: &Turn) -> Duration {
    let (time_left_ms, lag_ms) = (u64::from(turn.time_left_ms), u64::from(turn.lag_ms));
    let notice_ms = lag_ms.max(100.min(time_left_ms / 4));
    Duration::from_millis(time_left_ms + lag_ms - notice_ms)
}
