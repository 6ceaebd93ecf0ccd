//! The one path by which a game is added to.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use futures_util::FutureExt;

use super::cache::{Loaded, Slot};
use super::lanes::{MAX_INLINE_AREA, replays_quickly};
use super::run_to_completion::RunToCompletion;
use super::{Error, Lane, Result, Service, now_ms};
use crate::game::{Action, Caller, Clocks, Decision, Entry, Game, GameState};
use crate::search::Stop;
use crate::server::metrics::{METRICS, timed};
use crate::server::store::{Due, GameKey, Header};

const NEVER: u64 = i64::MAX as u64;

impl From<&GameState> for Header {
    fn from(state: &GameState) -> Self {
        let engine_turn = state.engine_to_move().is_some();
        // An engine seat never runs out of time. So a game between engines needs no new header for each move, but it
        // still counts as one whose clock runs.
        let due = Due {
            engine_turn,
            deadline_ms: state.deadline_ms().map(|deadline_ms| if engine_turn { NEVER } else { deadline_ms }),
        };
        Self { standing: state.standing(), due }
    }
}

/// What a move costs its player.
#[derive(Clone, Copy)]
pub(super) enum Timing {
    /// Their turn, up to the moment when the server had their request.
    Arrived(Instant),
    /// An engine seat's search, and nothing more.
    Searched(Duration),
}

pub(super) fn milliseconds(time: Duration) -> u32 {
    time.as_millis().try_into().unwrap_or(u32::MAX)
}

impl Timing {
    /// How much of the turn up to `now_ms` has been the server's time.
    fn credit_ms(self, state: &GameState, clocks: &Clocks, now_ms: u64) -> u32 {
        let turn_ms = now_ms.saturating_sub(clocks.turn_began_ms()).try_into().unwrap_or(u32::MAX);
        match self {
            Self::Searched(time) => turn_ms.saturating_sub(milliseconds(time)),
            Self::Arrived(_) if state.engine_to_move().is_some() => turn_ms,
            Self::Arrived(at) => clocks.credit_ms().saturating_add(milliseconds(at.elapsed())).min(turn_ms),
        }
    }
}

impl Service {
    /// Changes a slot to what the store now holds, and tells everyone who needs to know.
    pub(super) fn publish(self: &Arc<Self>, slot: &Arc<Slot>, change: impl FnOnce(&mut Option<Loaded>)) {
        // A watcher who arrives later reads the content before waiting, so most moves have nobody to wake.
        slot.content.send_if_modified(|content| {
            change(content);
            slot.is_followed()
        });
        self.cache.note_change(slot);
        self.wake_engine(slot);
    }

    /// Runs `write` alone on a game, and to its end. A cancelled call drops its handler, and that must not come between
    /// a commit and telling the watchers.
    pub(super) async fn exclusively<T, F>(
        self: &Arc<Self>,
        slot: Arc<Slot>,
        write: impl FnOnce(Arc<Self>, Arc<Slot>) -> F + Send + 'static,
    ) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let writing = slot.writing.clone().lock_owned().await;
        let service = self.clone();
        RunToCompletion::new(async move {
            let _writing = writing;
            // A panic must not take the timekeeper or a director with it.
            let result = AssertUnwindSafe(write(service.clone(), slot.clone()))
                .catch_unwind()
                .await
                .unwrap_or(Err(Error::Crashed));
            if matches!(result, Err(Error::StoreUnavailable(_))) {
                service.mark_in_doubt(slot);
            }
            result
        })
        .await
    }

    /// [`Self::commit_timed`] for a request that has only just arrived.
    pub(super) async fn commit<E: Into<Error>>(
        self: &Arc<Self>,
        slot: Arc<Slot>,
        decide: impl Fn(&Game) -> Result<Decision, E> + Send + Sync + 'static,
    ) -> Result<GameState> {
        self.commit_timed(slot, Timing::Arrived(Instant::now()), decide).await
    }

    /// Does what `decide` says, and returns the state to answer with. A timeout that is due is entered first, by the
    /// same reading of the clock, so a move that races it has one outcome.
    ///
    /// A replica decides on what it has in memory. If that was behind an append fails; any other answer is checked.
    pub(super) async fn commit_timed<E: Into<Error>>(
        self: &Arc<Self>,
        slot: Arc<Slot>,
        timing: Timing,
        decide: impl Fn(&Game) -> Result<Decision, E> + Send + Sync + 'static,
    ) -> Result<GameState> {
        let commit = self.exclusively(slot, move |service, slot| async move {
            // The rare steps are boxed, because every move pays for copying this future.
            let mut is_current = !service.is_replica();
            loop {
                let (key, state) = slot.read(|key, game| (key, game.state().clone()))?;
                let is_timed = state.clocks.is_some() && !state.is_over();
                let clock_ms = if is_timed { Some(service.clock_ms().await?) } else { None };
                let credited = state.clocks.clone().zip(clock_ms).map(|(mut clocks, now_ms)| {
                    clocks.set_credit(timing.credit_ms(&state, &clocks, now_ms));
                    clocks
                });
                let deadline_ms =
                    credited.as_ref().and_then(Clocks::deadline_ms).filter(|_| state.engine_to_move().is_none());
                let is_late = deadline_ms.is_some() && deadline_ms <= clock_ms;
                let action = match state.on_turn() {
                    Some(player) if is_late => Box::pin(service.action_for_timeout(&slot, &state, player)).await?,
                    _ => match slot.read(|_, game| decide(game).map_err(Into::into))? {
                        Ok(Decision::Append(action)) => action,
                        _ if !is_current => {
                            Box::pin(service.catch_up_with_store(&slot)).await?;
                            is_current = true;
                            continue;
                        }
                        Ok(Decision::Done { length }) => return Ok((state, Some((slot.clone(), key, length)))),
                        Err(refusal) => return Err(refusal),
                    },
                };
                let mut entry = state.next_entry(action, now_ms(), clock_ms);
                // Anybody else's wait is not the business of the player to move.
                if matches!(entry.action, Action::Move(..)) || state.engine_to_move().is_some() {
                    entry.credit_ms = credited.as_ref().map_or(0, Clocks::credit_ms);
                }
                match service.append(&slot, key, state, entry).await? {
                    Some(_) if is_late => {}
                    Some(state) => return Ok((state, None)),
                    // Another replica was first, or a write that seemed to fail has landed after all.
                    None => Box::pin(service.catch_up_with_store(&slot)).await?,
                }
                is_current = true;
            }
        });
        match commit.await? {
            (state, None) => Ok(state),
            // A retry's first answer is replayed once the game is free for the next move.
            (state, Some((slot, key, length))) => Box::pin(state_after(&state.setup.creator, &slot, key, length)).await,
        }
    }

    async fn append(
        self: &Arc<Self>,
        slot: &Arc<Slot>,
        key: GameKey,
        mut state: GameState,
        entry: Entry,
    ) -> Result<Option<GameState>> {
        let (began, old, creator) = (Instant::now(), Header::from(&state), state.setup.creator.clone());
        let is_quick = state.position.board().area() <= MAX_INLINE_AREA || state.is_quick(&entry);
        let (entry, state) =
            Lane::Play.run_unless(is_quick, &creator, move |_| state.apply(&entry).map(|()| (entry, state))).await??;

        let Header { standing, due } = Header::from(&state);
        let (standing, due) = ((standing != old.standing).then_some(standing), (due != old.due).then_some(due));
        let appended = timed(&METRICS.commit_seconds, self.store.append(key, entry.clone(), standing, due)).await;
        if !appended.map_err(Error::from).inspect_err(|error| self.unload_if_damaged(slot, error))? {
            return Ok(None);
        }
        if state.is_over() {
            METRICS.games_finished.inc();
            self.live_games.add(&creator, -1);
        }
        slot.was_changed_here.store(true, Ordering::Relaxed);
        self.publish(slot, |content| {
            if let Some(Loaded { game, .. }) = content {
                let clock_ms = entry.clock_ms;
                game.append(entry, state.clone());
                clock_ms.inspect(|&clock_ms| game.credit_turn(clock_ms, milliseconds(began.elapsed())));
            }
        });
        Ok(Some(state))
    }

    /// Whoever waits on a damaged game would otherwise wait for ever.
    pub(super) fn unload_if_damaged(self: &Arc<Self>, slot: &Arc<Slot>, error: &Error) {
        if error.is_damage() {
            self.damaged.note(&slot.id, error);
            self.publish(slot, |content| *content = None);
        }
    }
}

/// The game as it was after `length` entries.
pub(super) async fn state_after(caller: &Caller, slot: &Slot, key: GameKey, length: usize) -> Result<GameState> {
    let is_quick = slot
        .read(|_, game| length == 0 || length == game.log().len() || replays_quickly(game.state().position.board()))?;
    // Before the log is copied, so that those who wait hold no memory.
    let admission = if is_quick { None } else { Some(Lane::Replays.admit(caller).await?) };
    // The game may be deleted, and another take its id, at any moment.
    let history = slot.read(|held, game| (held == key).then(|| game.history(length)))?;
    let (state, entries) = history.ok_or(Error::GameNotFound)?;
    let replay = move |stop: Stop<'_>| state.replay(entries.iter().take_while(|_| !stop()));
    match admission {
        Some(admission) => admission.run(replay).await,
        None => Ok(replay(&|| false)),
    }
}
