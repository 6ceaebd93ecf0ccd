//! Getting moves out of a program. Each game that it is thinking about has a process to itself.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_util::future::try_join_all;
use tokio::sync::Semaphore;

use super::process::Process;
use super::protocol::{Fault, GREETING, Turn};
use super::{Log, Program, Protocol};
use crate::engine::Cell;
use crate::engine::text::quote;

/// Ahead of a game. In one, only the clock limits it.
const TIME_TO_GET_READY: Duration = Duration::from_secs(10);

pub(in crate::cli) struct Pool {
    program: Program,
    pub log: Log,
    /// Each with the game that it last moved in.
    idle: Mutex<Vec<(String, Process)>>,
    places: Semaphore,
}

impl Pool {
    pub fn new(program: Program, log: Log, most_processes: usize) -> Arc<Self> {
        Arc::new(Self { program, log, idle: Mutex::default(), places: Semaphore::new(most_processes) })
    }

    /// Starts processes now, so that starting them is not on the bot's clock.
    pub async fn warm_up(&self, processes: usize) -> Result<(), Fault> {
        if self.program.protocol == Protocol::Lines {
            let started = tokio::time::timeout(TIME_TO_GET_READY, try_join_all((0..processes).map(|_| self.greet())));
            let started = started.await.map_err(|_| Fault::NotReady)??;
            self.idle().extend(started.into_iter().map(|process| (String::new(), process)));
        }
        Ok(())
    }

    /// A legal move. A process that fails, or is still thinking when this is dropped, is killed.
    pub(super) async fn choose(&self, turn: &Turn) -> Result<Cell, Fault> {
        let protocol = self.program.protocol;
        if !protocol.suits(&turn.position) {
            return Err(Fault::UnfitGame);
        }
        let _place = self.places.acquire().await;
        let mut process = match (protocol, self.take_idle(&turn.game_id)) {
            (Protocol::Contest, _) => Process::start(&self.program, &self.log)?,
            (Protocol::Lines, Some(process)) => process,
            (Protocol::Lines, None) => self.greet().await?,
        };
        if protocol == Protocol::Lines && process.discard_output() {
            self.log.note("ignored what the bot wrote after its last answer");
        }
        process.ask(&protocol.question(turn)).await;
        if protocol == Protocol::Contest {
            process.end_input();
        }
        let cell =
            self.read_until(&mut process, "move ROW COL", |line| protocol.answer(line, &turn.position)).await??;
        match protocol {
            Protocol::Lines => self.idle().push((turn.game_id.clone(), process)),
            Protocol::Contest => drop(tokio::spawn(process.dismiss())),
        }
        Ok(cell)
    }

    /// Says whether every process went by itself at the end of its input.
    pub async fn dismiss(&self) -> bool {
        let idle = std::mem::take(&mut *self.idle());
        !futures_util::future::join_all(idle.into_iter().map(|(_, process)| process.dismiss())).await.contains(&false)
    }

    async fn greet(&self) -> Result<Process, Fault> {
        let mut process = Process::start(&self.program, &self.log)?;
        process.ask(GREETING).await;
        self.read_until(&mut process, "ready", |line| line.eq_ignore_ascii_case("ready").then_some(())).await?;
        Ok(process)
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
    fn take_idle(&self, game_id: &str) -> Option<Process> {
        let mut idle = self.idle();
        idle.retain_mut(|(_, process)| !process.has_exited());
        let at = idle.iter().position(|(last, _)| last == game_id).or((!idle.is_empty()).then_some(0))?;
        Some(idle.remove(at).1)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<(String, Process)>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
