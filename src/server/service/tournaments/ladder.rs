//! The standing ladder. Each pair of games is a small tournament, so a director plays it, each game counts once, and
//! nothing of it stays in memory afterwards. Any number of replicas can pair: the store lets one have each bot.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;
use futures_util::{StreamExt, TryStreamExt, stream};

use super::connections::CONNECTED_FOR_MS;
use super::log::prepare;
use crate::engine::Level;
use crate::game::{Caller, Digest};
use crate::server::logging::throttled;
use crate::server::service::create::secret_for;
use crate::server::service::{Result, Service, now_ms};
use crate::server::store::{PairedBot, StoredBot};
use crate::tournament::ladder::{self, Skill};
use crate::tournament::matchmaking::{self, LadderSettings, Opponent, Seeker};
use crate::tournament::{Action, Entrant, Setup, Status, Tournament};

const SHORTEST_INTERVAL: Duration = Duration::from_millis(10);
const LONGEST_INTERVAL: Duration = Duration::from_millis(500);
/// They then share commits, and leave the store connections for everything else.
const STARTED_AT_ONCE: usize = 4;

/// By a bot's name and its last pair: when this server first found it free.
type FreeSince = HashMap<(String, i64), Instant>;

impl Service {
    pub(super) async fn run_ladder(self: Arc<Self>, settings: LadderSettings) {
        let (mut free_since, mut random) = (FreeSince::new(), Rng::new());
        loop {
            tokio::time::sleep((settings.pause / 4).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL)).await;
            if let Err(error) = self.pair_free_bots(&settings, &mut free_since, &mut random).await {
                throttled!(tracing::warn!(%error, "the ladder will try again"));
            }
        }
    }

    async fn pair_free_bots(
        &self,
        settings: &LadderSettings,
        free_since: &mut FreeSince,
        random: &mut Rng,
    ) -> Result<()> {
        let mut bots = self.store.offering_bots(now_ms().saturating_sub(CONNECTED_FOR_MS)).await?;
        bots.retain(|(bot, _)| {
            self.offer_of(bot).is_some_and(|offer| offer.ladder) && settings.rest_end_ms(bot.failures) <= now_ms()
        });
        let (asking, earlier) = (bots.len(), std::mem::take(free_since));
        let (mut ready, mut seekers) = (Vec::new(), Vec::new());
        for (bot, _) in bots.into_iter().filter(|(_, is_busy)| !is_busy) {
            let key = (bot.name.clone(), bot.last_pair);
            let since = earlier.get(&key).copied().unwrap_or_else(Instant::now);
            free_since.insert(key, since);
            if let Some(waited) = since.elapsed().checked_sub(settings.pause) {
                let pauses_waited = waited.div_duration_f64(settings.pause.max(SHORTEST_INTERVAL)) as u32;
                seekers.push(Seeker {
                    name: bot.name.clone(),
                    skill: bot.skill,
                    recent: bot.opponents.clone(),
                    pauses_waited,
                });
                ready.push(bot);
            }
        }
        if ready.is_empty() {
            return Ok(());
        }
        let active = self.store.active_tournaments().await?;
        let room =
            (settings.concurrency as usize).saturating_sub(active.iter().filter(|it| it.creator.is_ladder()).count());
        // Only an odd bot out can be given a level.
        let levels = if room > 0 && ready.len() % 2 == 1 { self.skills_of_levels().await? } else { HashMap::new() };
        let level_skill = |level: Level| levels.get(&level.number()).copied();
        let pairs = matchmaking::pair(&seekers, ready.len() < asking, level_skill, room, random);
        let start = |(one, other)| {
            let mut sides = [Opponent::Bot(one), other];
            random.shuffle(&mut sides);
            self.start_pair(settings, sides, &ready, random.u64(..))
        };
        let starts: Vec<_> = pairs.into_iter().map(start).collect();
        stream::iter(starts).buffer_unordered(STARTED_AT_ONCE).try_collect().await
    }

    async fn skills_of_levels(&self) -> Result<HashMap<u32, Skill>> {
        let mut skills = HashMap::new();
        for level in ladder::levels() {
            let bot = self.store.bot_named(ladder::name_of_level(level)).await?;
            skills.extend(bot.filter(|bot| bot.games > 0).map(|bot| (level.number(), bot.skill)));
        }
        Ok(skills)
    }

    async fn start_pair(
        &self,
        settings: &LadderSettings,
        sides: [Opponent; 2],
        ready: &[StoredBot],
        seed: u64,
    ) -> Result<()> {
        let bots = sides.map(|side| if let Opponent::Bot(at) = side { Some(&ready[at]) } else { None });
        let entrants = sides.map(|side| match side {
            Opponent::Bot(at) => Entrant::new(ready[at].name.clone(), None),
            Opponent::Level(level) => Entrant::new(ladder::name_of_level(level), Some(level)),
        });
        let paired = bots.iter().zip(entrants.iter().rev()).filter_map(|(bot, opponent)| {
            let StoredBot { name, last_pair, opponents, .. } = (*bot)?;
            Some(PairedBot {
                name: name.clone(),
                last_pair: *last_pair,
                opponents: opponents.with(opponent.name.clone()),
            })
        });
        let (paired, secret) = (paired.collect(), secret_for(None));
        let setup = Setup {
            plan: settings.plan(entrants, seed)?,
            created_ms: now_ms(),
            salt: uuid::Uuid::new_v4().as_u64_pair().1,
            // Nobody is told it, so only an admin can correct the pair.
            organiser_token: Digest::of(&secret.organiser_token()),
            bot_tokens: bots.iter().map(|bot| (*bot)?.first_token).collect(),
            creator: Caller::ladder(),
        };
        let id = secret.tournament_id();
        let start = prepare(&id, &Tournament::new(setup.clone()), vec![Action::Status(Status::Running)], 0)?;
        if self.store.create_ladder_pair(id, setup, start, paired).await? {
            self.tournaments.activated.notify_one();
        }
        Ok(())
    }
}
