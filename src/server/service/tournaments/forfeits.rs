//! Taking a game from a bot that is absent or keeps sending illegal moves.

use std::sync::Arc;

use super::bots::was_just_seen;
use crate::engine::{Forfeit, Player};
use crate::game::{Caller, Digest, GameId, GameState};
use crate::server::service::cache::Slot;
use crate::server::service::{Error, Reader, Result, Service};

/// In one turn. The store counts them, because each may go to another replica.
const MAX_ILLEGAL_MOVES: u32 = 3;

impl Service {
    /// Why a player whose time has run out is out.
    pub(in crate::server::service) async fn reason_for_timeout(&self, state: &GameState) -> Result<Forfeit> {
        let bot = state.bot_on_turn().filter(|(_, name)| !self.is_connected_here(name));
        let Some((_, name)) = bot else { return Ok(Forfeit::Timeout) };
        match self.bot(name).await {
            Ok(bot) if bot.is_connected => Ok(Forfeit::Timeout),
            Err(error) if !error.is_damage() && !matches!(error, Error::BotNotFound(_)) => Err(error),
            _ => Ok(Forfeit::Absent),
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
        // `seen` lags behind the stream, and a bot needs a moment to come back after this server restarts.
        let is_overdue = self.clock_ms().await? >= since_ms + u64::from(absence_ms) && !was_just_seen(seen);
        if is_overdue && !self.bot(name).await?.is_connected {
            self.forfeit(slot, state.last_sequence, player, Forfeit::Absent).await?;
        }
        Ok(())
    }

    /// Counts an illegal move against the caller, if they are a bot and it is their turn.
    pub async fn note_illegal_move(
        self: &Arc<Self>,
        caller: &Caller,
        id: &GameId,
        token: Option<Digest>,
    ) -> Result<()> {
        let slot = self.open(Reader::Player(caller), id).await?;
        let turn = slot.read(|key, game| {
            let (state, player) = (game.state(), game.bot_on_turn_with(token)?);
            Some((key, state.last_sequence, player, state.seats[player.index()].name.clone()))
        })?;
        let Some((key, sequence, player, name)) = turn else { return Ok(()) };
        if self.store.count_illegal_move(key, name, sequence).await? >= MAX_ILLEGAL_MOVES {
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
