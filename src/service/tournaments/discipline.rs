//! Taking a game from a bot that is absent or keeps sending illegal moves.

use std::sync::Arc;

use crate::engine::{Forfeit, Player};
use crate::game::{Digest, GameId, GameState};
use crate::service::cache::{Slot, lock};
use crate::service::{Error, Result, Service};

/// In one turn. They are counted in memory, because a refused call writes nothing, and the clock bounds them anyway.
const MAX_ILLEGAL_MOVES: u32 = 3;

impl Service {
    /// Why a player whose flag has fallen is out.
    pub(in crate::service) async fn reason_for_flag(&self, state: &GameState) -> Result<Forfeit> {
        match state.bot_on_turn() {
            Some((_, name)) if !self.is_connected_here(name) && !self.bot(name).await?.is_connected => {
                Ok(Forfeit::Absent)
            }
            _ => Ok(Forfeit::Timeout),
        }
    }

    /// Spares everyone the wait for the whole clock of a bot that is not there.
    pub(super) async fn forfeit_if_absent(self: &Arc<Self>, slot: &Arc<Slot>, absence_ms: u32) -> Result<()> {
        let state = slot.read(|_, game| game.state().clone())?;
        let (Some((player, name)), Some(clocks)) = (state.bot_on_turn(), &state.clocks) else { return Ok(()) };
        if self.is_connected_here(name) {
            return Ok(());
        }
        let seen = self.store.bot_named(name.into()).await?.and_then(|bot| bot.seen);
        let since_ms = clocks.turn_began_ms().max(seen.map_or(0, |seen| seen.clock_ms));
        if self.clock_ms().await? >= since_ms + u64::from(absence_ms) && !self.bot(name).await?.is_connected {
            self.forfeit(slot, state.last_sequence, player, Forfeit::Absent).await?;
        }
        Ok(())
    }

    /// Counts an illegal move against the caller, if they are a bot and it is their turn.
    pub async fn note_illegal_move(self: &Arc<Self>, id: &GameId, token: Option<Digest>) -> Result<()> {
        let slot = self.open(id).await?;
        let turn = slot.read(|_, game| Some((game.state().last_sequence, game.bot_on_turn_with(token)?)))?;
        let Some((sequence, player)) = turn else { return Ok(()) };
        let count = {
            let mut illegal_moves = lock(&slot.illegal_moves);
            let earlier = if illegal_moves.0 == sequence { illegal_moves.1 } else { 0 };
            *illegal_moves = (sequence, earlier + 1);
            earlier + 1
        };
        if count >= MAX_ILLEGAL_MOVES {
            self.forfeit(&slot, sequence, player, Forfeit::IllegalMove).await?;
        }
        Ok(())
    }

    async fn forfeit(self: &Arc<Self>, slot: &Arc<Slot>, sequence: u32, player: Player, why: Forfeit) -> Result<()> {
        self.commit(slot.clone(), move |game| Ok::<_, Error>(game.decide_forfeit(sequence, player, why)))
            .await
            .map(drop)
    }
}
