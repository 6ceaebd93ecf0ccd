//! Holding new games back while a bot restarts, so that the restart is on nobody's clock.

use std::time::Duration;

use tokio::sync::watch;

/// A forfeit waits no longer than this for a hold to take effect.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

#[derive(Default)]
struct State {
    holds: usize,
    games_may_begin: bool,
}

/// Shared by the bots that take holds and the organiser who pauses the tournament for them.
#[derive(Clone, Default)]
pub(crate) struct Holds(watch::Sender<State>);

/// Released when it is dropped.
pub(crate) struct Hold(Holds);

impl Drop for Hold {
    fn drop(&mut self) {
        self.0.0.send_modify(|state| state.holds -= 1);
    }
}

impl Holds {
    pub fn take(&self) -> Hold {
        self.0.send_modify(|state| state.holds += 1);
        Hold(self.clone())
    }

    /// Waits until any hold that has been taken is in effect.
    pub(super) async fn in_effect(&self) {
        let in_effect = self.until(|state| state.holds == 0 || !state.games_may_begin);
        let _ = tokio::time::timeout(LONGEST_WAIT, in_effect).await;
    }

    /// For the organiser, who is letting games begin: waits for a hold.
    pub async fn taken(&self) {
        self.0.send_modify(|state| state.games_may_begin = true);
        self.until(|state| state.holds > 0).await;
    }

    /// For the organiser, who has stopped games from beginning.
    pub fn confirm(&self) {
        self.0.send_modify(|state| state.games_may_begin = false);
    }

    /// For the organiser: waits until games may begin again.
    pub async fn released(&self) {
        // In one step, so that a hold is never told that it is in effect as the tournament is being resumed.
        let open = |state: &mut State| {
            state.games_may_begin = state.holds == 0;
            state.games_may_begin
        };
        while !self.0.send_if_modified(open) {
            self.until(|state| state.holds == 0).await;
        }
    }

    async fn until(&self, is_so: impl FnMut(&State) -> bool) {
        let _ = self.0.subscribe().wait_for(is_so).await;
    }
}
