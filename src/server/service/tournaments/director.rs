//! Driving tournaments. A director keeps nothing of its own: it reads the log, and tries to append what should come
//! next. So one can stop at any moment, and any number can work on the same tournament.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use futures_util::future::join_all;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tokio::task::JoinHandle;
use tokio::time::MissedTickBehavior;

use super::{CachedTournament, POLL_INTERVAL};
use crate::game::{GameId, TournamentId};
use crate::server::logging::throttled;
use crate::server::service::cache::{Followed, Loaded, Slot, lock};
use crate::server::service::log::milliseconds;
use crate::server::service::{Error, Reader, Result, Service};
use crate::server::store::ActiveTournament;
use crate::tournament::{Outcome, Tournament};

impl Service {
    /// Sees to it that every active tournament has a director on this server.
    pub(super) async fn start_directors(self: Arc<Self>) {
        let mut directors: HashMap<TournamentId, JoinHandle<_>> = HashMap::new();
        loop {
            let active = self.store.active_tournaments().await.unwrap_or_default();
            directors.retain(|_, director| !director.is_finished());
            for ActiveTournament { id, .. } in active {
                directors.entry(id.clone()).or_insert_with(|| {
                    let service = self.clone();
                    tokio::spawn(self.stopping.clone().run_until_cancelled_owned(async move {
                        if let Err(error) = service.direct(&id).await {
                            service.damaged.suspect_store(&error);
                            throttled!(tracing::warn!(tournament = id.as_str(), %error, "a tournament will try again"));
                            // Or every change to another tournament would start it again.
                            tokio::time::sleep(POLL_INTERVAL).await;
                        }
                    }))
                });
            }
            let _ = tokio::time::timeout(POLL_INTERVAL, self.tournaments.activated.notified()).await;
        }
    }

    async fn direct(self: &Arc<Self>, id: &TournamentId) -> Result<()> {
        let cached = self.tournament(id).await.inspect_err(|error| {
            if error.is_damage() {
                lock(&self.tournaments.damaged).insert(id.clone());
            }
        })?;
        lock(&self.tournaments.damaged).remove(id);
        let mut changes = cached.changed.subscribe();
        let mut rounds = tokio::time::interval(POLL_INTERVAL);
        rounds.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let (mut followed, mut endings) = (BTreeMap::new(), FuturesUnordered::new());
        loop {
            changes.mark_unchanged();
            self.stop_struck_games(&cached).await?;
            let began = Instant::now();
            let has_acted = self.record(&cached, |tournament| Ok(tournament.next_actions())).await?;
            for (game, new) in self.open_new_games(&cached, &followed).await? {
                if has_acted {
                    self.adopt(&new.slot, began);
                }
                followed.insert(game, new.slot.clone());
                endings.push(ending(game, new));
            }
            if has_acted {
                continue;
            } else if !cached.read().progress.is_active() {
                return Ok(());
            }
            tokio::select! {
                Some(first) = endings.next() => {
                    let mut ended = vec![first];
                    while let Some(Some(next)) = endings.next().now_or_never() {
                        ended.push(next);
                    }
                    // Or it would abort every game of its schedule, one after another.
                    if ended.iter().any(|(_, outcome)| outcome.is_none()) && !self.store.takes_new_games().await? {
                        return Err(Error::GameDamaged);
                    }
                    ended.iter().for_each(|(game, _)| drop(followed.remove(game)));
                    self.record_endings(&cached, ended).await?;
                }
                _ = changes.changed() => {}
                _ = rounds.tick() => {
                    self.catch_up(&cached).await?;
                    let absence_ms = cached.read().plan().absence_ms;
                    let checks = followed.values().map(|slot| self.forfeit_if_absent(slot, absence_ms));
                    // The next round makes up for any that fail.
                    join_all(checks).await;
                }
            }
        }
    }

    /// Leaves out the games that another server has entered first.
    pub(super) async fn record_endings(
        self: &Arc<Self>,
        cached: &Arc<CachedTournament>,
        ended: Vec<(u32, Option<Outcome>)>,
    ) -> Result<()> {
        let decide = move |tournament: &Tournament| {
            let running = ended.iter().filter(|(game, _)| tournament.running.contains(game));
            Ok(running.map(|(game, outcome)| tournament.ending(*game, outcome.clone())).collect())
        };
        self.record(cached, decide).await.map(drop)
    }

    /// For a game that this server has created, from `began` on, without keeping it in memory.
    fn adopt(self: &Arc<Self>, slot: &Arc<Slot>, began: Instant) {
        slot.was_changed_here.store(true, Ordering::Relaxed);
        slot.content.send_if_modified(|content| {
            if let Some(Loaded { game, .. }) = content {
                game.credit_turn(game.state().setup.clock_ms, milliseconds(began.elapsed()));
            }
            false
        });
        self.wake_engine(slot);
    }

    /// A damaged game comes back with an empty slot. Loading a game sets its engine seats going. Its other bots are told here.
    async fn open_new_games(
        self: &Arc<Self>,
        cached: &CachedTournament,
        followed: &BTreeMap<u32, Arc<Slot>>,
    ) -> Result<Vec<(u32, Followed)>> {
        let (mut games, mut bots): (Vec<(u32, GameId)>, _) = (Vec::new(), HashSet::new());
        {
            let tournament = cached.read();
            for &game in tournament.running.iter().filter(|game| !followed.contains_key(game)) {
                games.push((game, tournament.game_id(game)));
                bots.extend(tournament.seats(game).into_iter().map(|bot| tournament.plan().entrants[bot].name.clone()));
            }
        }
        bots.iter().for_each(|bot| self.wake_bot(bot));
        let open = async |(game, id): &(u32, GameId)| match self.follow(Reader::Server, id).await {
            Err(error) if error.is_damage() => Ok((*game, self.cache.slot(id).follow())),
            followed => Ok((*game, followed?)),
        };
        join_all(games.iter().map(open)).await.into_iter().collect()
    }
}

/// There is no outcome if the game is aborted, damaged or missing.
async fn ending(game: u32, Followed { slot: _slot, mut changes }: Followed) -> (u32, Option<Outcome>) {
    loop {
        match changes.borrow_and_update().as_ref().map(|loaded| loaded.game.state()) {
            Some(state) if !state.is_over() => {}
            state => return (game, state.and_then(Outcome::of)),
        }
        let _ = changes.changed().await;
    }
}

#[cfg(test)]
mod tests {
    use crate::game::{Authority, Digest};
    use crate::server::service::{Config, Service};
    use crate::server::store::SqliteStore;
    use crate::tournament::{Command, Entrant, Format, Plan};

    #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
    async fn three_servers_that_drive_one_tournament_do_nothing_twice() {
        let store = SqliteStore::in_memory().unwrap();
        let config = Config { search_threads: Some(1), ..Config::DEFAULT };
        let start = |_| Service::start(Box::new(store.twin()), config.clone()).unwrap();
        let servers = [0, 1, 2].map(start);
        let entrant = |level: u32| Entrant::new(level.to_string(), level.try_into().ok());
        let plan = Plan::new("cup".into(), "3x3".parse().unwrap(), (1..=4).map(entrant).collect());
        let plan = Plan { format: Format::Swiss, rounds: 3, games: 20, ..plan }.completed().unwrap();
        let (cached, token) = servers[0].create_tournament(Default::default(), plan, None).await.unwrap();

        for server in &servers {
            server
                .command_tournament(
                    &Default::default(),
                    &cached.id,
                    Command::Start,
                    Authority::Token(Some(Digest::of(&token))),
                )
                .await
                .unwrap();
        }
        for server in &servers {
            let mut watcher = server.watch_tournament(&Default::default(), &cached.id, 0).await.unwrap();
            while watcher.next().await.unwrap().is_some() {}
            // Started, finished, three rounds, and two entries for each game.
            assert_eq!(watcher.cached.last_sequence(), 2 + 3 + 2 * 120);
        }

        let all = crate::server::paging::PageRequest { before: None, size: 1000 };
        assert_eq!(servers[1].list(Default::default(), all).await.unwrap().items.len(), 120);
        let ladder = servers[2].ladder(0, 10, false).await.unwrap();
        assert_eq!(ladder.iter().map(|bot| bot.games).collect::<Vec<_>>(), [60; 4]);
    }
}
