//! Driving tournaments. A director keeps nothing of its own: it reads the log, and tries to append what should come
//! next. So one can stop at any moment, and any number can work on the same tournament.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use futures_util::future::join_all;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tokio::task::JoinHandle;
use tokio::time::MissedTickBehavior;

use super::{Desk, POLL_INTERVAL};
use crate::game::{GameId, TournamentId};
use crate::service::cache::{Followed, Loaded, Slot};
use crate::service::{Error, Result, Service};
use crate::tournament::{Action, Outcome, Tournament};

impl Service {
    /// Sees to it that every active tournament has a director on this server.
    pub(super) async fn appoint_directors(self: Arc<Self>) {
        let mut directors: HashMap<TournamentId, JoinHandle<_>> = HashMap::new();
        loop {
            let active = self.store.active_tournaments().await.unwrap_or_default();
            directors.retain(|_, director| !director.is_finished());
            for id in active {
                directors.entry(id.clone()).or_insert_with(|| {
                    let service = self.clone();
                    tokio::spawn(self.stopping.clone().run_until_cancelled_owned(async move {
                        if let Err(error) = service.direct(&id).await {
                            tracing::warn!(tournament = id.as_str(), %error, "a tournament will try again");
                        }
                    }))
                });
            }
            let _ = tokio::time::timeout(POLL_INTERVAL, self.tournaments.activated.notified()).await;
        }
    }

    async fn direct(self: &Arc<Self>, id: &TournamentId) -> Result<()> {
        let desk = self.tournament(id).await?;
        let mut changes = desk.changed.subscribe();
        let mut rounds = tokio::time::interval(POLL_INTERVAL);
        rounds.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let (mut followed, mut endings) = (BTreeMap::new(), FuturesUnordered::new());
        loop {
            changes.mark_unchanged();
            let has_acted = self.record(&desk, |tournament| Ok(tournament.next_actions())).await?;
            for (game, new) in self.open_new_games(&desk, &followed).await? {
                if has_acted {
                    self.adopt(&new.slot);
                }
                followed.insert(game, new.slot.clone());
                endings.push(ending(game, new));
            }
            if has_acted {
                continue;
            } else if !desk.read().progress.is_active() {
                return Ok(());
            }
            tokio::select! {
                Some(first) = endings.next() => {
                    let mut ended = vec![first?];
                    while let Some(Some(next)) = endings.next().now_or_never() {
                        ended.push(next?);
                    }
                    ended.iter().for_each(|(game, _)| drop(followed.remove(game)));
                    self.record(&desk, move |tournament| Ok(count(tournament, &ended))).await?;
                }
                _ = changes.changed() => {}
                _ = rounds.tick() => {
                    self.catch_up(&desk).await?;
                    let absence_ms = desk.read().plan().absence_ms;
                    let checks = followed.values().map(|slot| self.forfeit_if_absent(slot, absence_ms));
                    join_all(checks).await.into_iter().collect::<Result<()>>()?;
                }
            }
        }
    }

    /// Loading a game sets its engine seats going. Its other bots are told here.
    async fn open_new_games(
        self: &Arc<Self>,
        desk: &Desk,
        followed: &BTreeMap<u32, Arc<Slot>>,
    ) -> Result<Vec<(u32, Followed)>> {
        let (mut games, mut bots): (Vec<(u32, GameId)>, _) = (Vec::new(), HashSet::new());
        {
            let tournament = desk.read();
            for &game in tournament.running.iter().filter(|game| !followed.contains_key(game)) {
                games.push((game, tournament.game_id(game)));
                bots.extend(tournament.seats(game).into_iter().map(|bot| tournament.plan().entrants[bot].name.clone()));
            }
        }
        bots.iter().for_each(|bot| self.ring(bot));
        let opened = games.iter().map(|(game, id)| self.follow(id).map(|followed| Ok((*game, followed?))));
        join_all(opened).await.into_iter().collect()
    }
}

async fn ending(game: u32, Followed { slot: _slot, mut changes }: Followed) -> Result<(u32, Outcome)> {
    loop {
        let outcome = changes.borrow_and_update().as_ref().map(|Loaded { game, .. }| Outcome::of(game.state()));
        if let Some(outcome) = outcome.ok_or(Error::GameNotFound)? {
            return Ok((game, outcome));
        }
        let _ = changes.changed().await;
    }
}

/// Leaves out the games that another server has counted first.
fn count(tournament: &Tournament, ended: &[(u32, Outcome)]) -> Vec<Action> {
    let uncounted = ended.iter().filter(|(game, _)| tournament.running.contains(game));
    uncounted.map(|(game, outcome)| Action::GameFinished { game: *game, outcome: outcome.clone() }).collect()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use crate::game::Digest;
    use crate::service::{Config, Service};
    use crate::store::{GameQuery, SqliteStore};
    use crate::tournament::{Command, Entrant, Format, Plan};

    #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
    async fn three_servers_that_drive_one_tournament_do_nothing_twice() {
        let store = SqliteStore::in_memory().unwrap();
        let time = Duration::from_secs(15);
        let config = Config {
            games: Default::default(),
            heartbeat: time,
            search_threads: 1,
            search_queue: 0,
            search_slice: time,
            max_search_time: time,
            max_bots: 1,
            max_streams_per_bot: 1,
        };
        let start = |_| Service::start(Box::new(store.twin()), config.clone()).unwrap();
        let servers = [0, 1, 2].map(start);
        let entrant =
            |level: u32| Entrant { name: level.to_string(), level: level.try_into().ok(), version: String::new() };
        let plan = Plan::new("cup".into(), "3x3".parse().unwrap(), (1..=4).map(entrant).collect());
        let plan = Plan { format: Format::Swiss, rounds: 3, games: 20, ..plan }.completed().unwrap();
        let (desk, token) = servers[0].create_tournament(plan, None).await.unwrap();

        for server in &servers {
            server.command_tournament(&desk.id, Command::Start, Some(Digest::of(&token))).await.unwrap();
        }
        for server in &servers {
            let mut watcher = server.watch_tournament(&desk.id, 0).await.unwrap();
            while watcher.next().await.unwrap().is_some() {}
            // Started, finished, three rounds, and two entries for each game.
            assert_eq!(watcher.desk.last_sequence(), 2 + 3 + 2 * 120);
        }

        let all = GameQuery { status: None, labels: Default::default(), before: None, limit: 1000 };
        assert_eq!(servers[1].list(all).await.unwrap().0.len(), 120);
        let ladder = servers[2].ladder(0, 10).await.unwrap();
        assert_eq!(ladder.iter().map(|bot| bot.games).collect::<Vec<_>>(), [60; 4]);
    }
}
