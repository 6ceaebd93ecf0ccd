//! A bot's word to its organiser that it cannot start, before it forfeits a game for that.

use std::sync::Arc;

use tokio::sync::oneshot;

use super::Pool;
use super::protocol::Turn;

pub(crate) struct FailedStart {
    /// The names of all the game's players.
    pub bots: Vec<String>,
    pool: Arc<Pool>,
    turn: Turn,
    is_aborted: oneshot::Sender<bool>,
}

impl FailedStart {
    /// Says whether the organiser has aborted the game, if the bot has one.
    pub(super) async fn report(pool: &Arc<Pool>, turn: &Turn, bots: &[String]) -> bool {
        let Some(organiser) = pool.organiser() else { return false };
        let (is_aborted, answer) = oneshot::channel();
        let report = Self { bots: bots.into(), pool: pool.clone(), turn: turn.clone(), is_aborted };
        // The organiser may be on its way out, and no longer listening.
        let answer = async { organiser.send(report).await.is_ok() && answer.await == Ok(true) };
        tokio::time::timeout(2 * super::pool::USUAL_TIME_TO_START, answer).await == Ok(true)
    }

    pub fn game_id(&self) -> &str {
        &self.turn.game_id
    }

    /// Whether this bot cannot start either. It gets another try.
    pub async fn is_shared_by(&self, pool: &Arc<Pool>) -> bool {
        Arc::ptr_eq(pool, &self.pool) || pool.fails_to_start(&self.turn).await
    }

    pub fn answer(self, is_aborted: bool) {
        let _ = self.is_aborted.send(is_aborted);
    }
}
