//! Taking a game from a bot that is absent or keeps sending illegal moves.

use std::sync::Arc;

use super::connections::{covers, was_just_seen};
use crate::engine::{Forfeit, Player};
use crate::game::{Action, Caller, Digest, GameId, GameState, Setup};
use crate::server::service::cache::Slot;
use crate::server::service::{Error, Reader, Result, Service};

/// In one turn. The store counts them, because each may go to another replica.
const MAX_ILLEGAL_MOVES: u32 = 3;

impl Service {
    /// Whether a bot has a stream open that is told of this game.
    pub(super) async fn is_present(&self, game: &Setup, bot: &str) -> Result<bool> {
        if self.offer_here(bot).is_some_and(|offer| covers(&offer, game)) {
            return Ok(true);
        }
        match self.store.bot_named(bot.into()).await.map_err(Error::from) {
            Err(error) if error.is_damage() => Ok(false),
            found => Ok(found?.and_then(|bot| self.offer_of(&bot)).is_some_and(|offer| covers(&offer, game))),
        }
    }

    /// What happens when the time of the player to move has run out.
    pub(in crate::server::service) async fn action_for_timeout(
        &self,
        slot: &Slot,
        state: &GameState,
        player: Player,
    ) -> Result<Action> {
        match state.bot_on_turn() {
            Some((_, bot)) if !self.is_present(&state.setup, bot).await? => {
                self.action_for_absence(slot, state, player).await
            }
            _ => Ok(Action::Forfeit(player, Forfeit::Timeout)),
        }
    }

    /// Nobody wins a game that none of its bots came to. Outside tournaments a bot is free to leave, so it does not lose
    /// one that it never began.
    async fn action_for_absence(&self, slot: &Slot, state: &GameState, player: Player) -> Result<Action> {
        let (setup, position) = (&state.setup, &state.position);
        if (setup.is_ladder || setup.is_challenge()) && !slot.read(|_, game| game.has_moved(player))? {
            return Ok(Action::Abort("its bot was not connected".into()));
        }
        let bots: Vec<_> = setup.plan.bots().filter(|&(player, _)| position.is_in(player)).collect();
        let has_begun = state.ply as usize > setup.imported && !setup.is_ladder;
        let mut has_player = has_begun || bots.len() < position.players_left() as usize;
        for (_, bot) in bots {
            has_player = has_player || self.is_present(setup, bot).await?;
        }
        Ok(if has_player {
            Action::Forfeit(player, Forfeit::Absent)
        } else {
            Action::Abort("none of its bots was connected".into())
        })
    }

    /// Spares everyone the wait for the whole clock of a bot that is not there.
    pub(super) async fn forfeit_if_absent(self: &Arc<Self>, slot: &Arc<Slot>, absence_ms: u32) -> Result<()> {
        let state = slot.read(|_, game| game.state().clone())?;
        let (Some((player, name)), Some(clocks)) = (state.bot_on_turn(), &state.clocks) else { return Ok(()) };
        if self.offer_here(name).is_some_and(|offer| covers(&offer, &state.setup)) {
            return Ok(());
        }
        let seen =
            self.store.bot_named(name.into()).await?.and_then(|bot| match covers(&Default::default(), &state.setup) {
                true => bot.seen,
                false => bot.offer.filter(|(offer, _)| covers(offer, &state.setup)).map(|(_, seen)| seen),
            });
        let since_ms = clocks.turn_began_ms().max(seen.map_or(0, |seen| seen.clock_ms));
        // `seen` lags behind the stream, and a bot needs a moment to come back after this server restarts.
        let is_overdue = self.clock_ms().await? >= since_ms + u64::from(absence_ms) && !was_just_seen(seen);
        if is_overdue && !self.is_present(&state.setup, name).await? {
            let action = self.action_for_absence(slot, &state, player).await?;
            self.enter_unless_changed(slot, state.last_sequence, action).await?;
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
            Some((key, state.last_sequence, player, state.setup.plan.seats[player.index()].name.clone()))
        })?;
        let Some((key, sequence, player, name)) = turn else { return Ok(()) };
        if self.store.count_illegal_move(key, name, sequence).await? >= MAX_ILLEGAL_MOVES {
            self.enter_unless_changed(&slot, sequence, Action::Forfeit(player, Forfeit::IllegalMove)).await?;
        }
        Ok(())
    }

    pub(super) async fn enter_unless_changed(
        self: &Arc<Self>,
        slot: &Arc<Slot>,
        sequence: u32,
        action: Action,
    ) -> Result<()> {
        self.commit(slot.clone(), move |game| Ok::<_, Error>(game.decide_if_unchanged(sequence, action.clone())))
            .await
            .map(drop)
    }
}
