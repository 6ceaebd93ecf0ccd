//! Unrated games in which a caller seats a bot that has asked for them.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};

use crate::engine::Player;
use crate::engine::text::quote;
use crate::game::{Action, Controller, Digest, GameId, Plan};
use crate::server::service::{ChallengeRefusal, Error, Reader, Result, Service, now_ms};
use crate::server::store::{Challenged, GameKey, NewGame};

/// How long a challenge waits on a bot that is not connected.
const ABSENCE: Duration = Duration::from_secs(30);
const CHECK_INTERVAL: Duration = Duration::from_secs(5);
const CHECKED_AT_ONCE: usize = 32;

impl Service {
    /// A plan as a caller gave it, with each bot under the name that it was registered with.
    pub(in crate::server::service) async fn with_registered_names(&self, mut plan: Plan) -> Result<Plan> {
        if plan.bots().next().is_some() {
            let names = Box::pin(self.latest_names()).await?;
            for seat in plan.seats.iter_mut().filter(|seat| seat.controller == Controller::Bot) {
                seat.name = names.registered(&seat.name).ok_or_else(|| Error::bot_not_found(&seat.name))?.into();
            }
        }
        Ok(plan)
    }

    /// Checks that each bot would play. Returns their seats' tokens, and how many challenges each plays at once.
    pub(in crate::server::service) async fn admit_challenge(
        &self,
        plan: &Plan,
    ) -> Result<(Vec<(Player, Digest)>, Vec<(String, u32)>)> {
        let mut admitted = Vec::new();
        for (player, name) in plan.bots() {
            let bot = self.store.bot_named(name.into()).await?.ok_or_else(|| Error::bot_not_found(name))?;
            let token = bot.first_token.ok_or_else(|| Error::bot_not_found(name))?;
            let refused = |why| Error::ChallengeRefused(quote(bot.new_name.as_ref().unwrap_or(&bot.name)), why);
            let offer = self.offer_of(&bot).ok_or_else(|| refused(ChallengeRefusal::Away))?;
            let terms = offer.challenges.ok_or_else(|| refused(ChallengeRefusal::NotAsked))?;
            terms.check(plan, player).map_err(|why| refused(ChallengeRefusal::Unsuitable(why)))?;
            admitted.push(((player, token), (bot.name, terms.max_games)));
        }
        Ok(admitted.into_iter().unzip())
    }

    /// `None` if the id is taken.
    pub(in crate::server::service) async fn store_challenge(
        &self,
        game: NewGame,
        bots: Vec<(String, u32)>,
    ) -> Result<Option<GameKey>> {
        let created = self.store.create_challenge(game, bots.clone()).await;
        // A write that fails may have landed.
        bots.iter().for_each(|(bot, _)| self.wake_bot(bot));
        match created? {
            Challenged::Created(key) => Ok(key),
            Challenged::Busy(bot) => {
                Err(Error::ChallengeRefused(quote(self.names().await.current(&bot)), ChallengeRefusal::Busy))
            }
        }
    }

    /// A challenge holds one of its bot's places, and may have no clock that would end it.
    pub(super) async fn end_deserted_challenges(self: Arc<Self>) {
        let mut since_ms = now_ms();
        loop {
            tokio::time::sleep(CHECK_INTERVAL.min(self.config.challenge_timeout / 4)).await;
            let Ok(games) = self.store.unfinished_challenges().await else {
                // Nobody could have moved during an outage.
                since_ms = now_ms();
                continue;
            };
            // The next round makes up for any that fail.
            let check = |id| async { drop(self.end_if_deserted(id, since_ms).await) };
            stream::iter(games).for_each_concurrent(CHECKED_AT_ONCE, check).await;
        }
    }

    async fn end_if_deserted(self: &Arc<Self>, id: GameId, since_ms: u64) -> Result<()> {
        let (slot, timeout) = (self.open(Reader::Server, &id).await?, self.config.challenge_timeout);
        let (state, absence) = (slot.read(|_, game| game.state().clone())?, ABSENCE.min(timeout));
        let idle = Duration::from_millis(now_ms().saturating_sub(state.updated_ms.max(since_ms)));
        let reason = match state.bot_on_turn() {
            _ if state.is_over() => return Ok(()),
            _ if state.deadline_ms().is_some() => {
                return self.forfeit_if_absent(&slot, absence.as_millis() as u32).await;
            }
            Some((_, bot)) if idle >= absence && !self.is_present(&state.setup, bot).await? => {
                "its bot was not connected"
            }
            _ if idle >= timeout => "nobody moved for too long",
            _ => return Ok(()),
        };
        self.enter_unless_changed(&slot, state.last_sequence, Action::Abort(reason.into())).await
    }
}
