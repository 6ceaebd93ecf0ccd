//! A tournament in memory, and the one path by which it is read from the store or added to.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, Weak};

use lru::LruCache;
use tokio::sync::watch;

use crate::game::{Game, GameId, Labels, Setup, TournamentId};
use crate::metrics::METRICS;
use crate::service::cache::lock;
use crate::service::create::secret_for;
use crate::service::{Error, Result, Service, now_ms, offload_batch};
use crate::store::{NewGame, TournamentKey, TournamentWrite};
use crate::tournament::{Action, Entry, GamePlan, Outcome, Tournament, ladder};

/// How many tournaments stay in memory after their last use, so that paging through one does not replay it each time.
const KEPT: usize = 8;
const ENTRIES_A_READ: u32 = 2048;

/// The one place in memory for a tournament.
pub(crate) struct Desk {
    pub id: TournamentId,
    key: TournamentKey,
    tournament: RwLock<Tournament>,
    pub(super) changed: watch::Sender<()>,
    /// Held to change `tournament`, from the decision to the commit.
    writing: tokio::sync::Mutex<()>,
}

impl Desk {
    pub fn read(&self) -> RwLockReadGuard<'_, Tournament> {
        self.tournament.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn last_sequence(&self) -> u32 {
        self.read().log.len() as u32
    }

    fn apply(&self, entries: Vec<Entry>) -> Result<()> {
        if !entries.is_empty() {
            let mut tournament = self.tournament.write().unwrap_or_else(PoisonError::into_inner);
            entries.into_iter().try_for_each(|entry| tournament.apply(entry))?;
            self.changed.send_replace(());
        }
        Ok(())
    }
}

pub(super) struct Desks {
    in_use: HashMap<TournamentId, Weak<Desk>>,
    recent: LruCache<TournamentId, Arc<Desk>>,
}

impl Default for Desks {
    fn default() -> Self {
        Self { in_use: HashMap::new(), recent: LruCache::new(KEPT.try_into().expect("it is not 0")) }
    }
}

impl Desks {
    /// Does not count as a use.
    pub(super) fn peek(&self, id: &TournamentId) -> Option<Arc<Desk>> {
        self.in_use.get(id)?.upgrade()
    }

    fn find(&mut self, id: &TournamentId) -> Option<Arc<Desk>> {
        let desk = self.peek(id)?;
        self.recent.put(id.clone(), desk.clone());
        Some(desk)
    }

    /// Another call may have loaded it meanwhile.
    fn find_or_add(&mut self, desk: Desk) -> Arc<Desk> {
        self.find(&desk.id).unwrap_or_else(|| {
            let desk = Arc::new(desk);
            self.recent.put(desk.id.clone(), desk.clone());
            self.in_use.retain(|_, desk| desk.strong_count() > 0);
            self.in_use.insert(desk.id.clone(), Arc::downgrade(&desk));
            desk
        })
    }
}

impl Service {
    /// The tournament, with everything that the store has of it.
    pub async fn tournament(&self, id: &TournamentId) -> Result<Arc<Desk>> {
        let found = lock(&self.tournaments.desks).find(id);
        let desk = match found {
            Some(desk) => desk,
            None => {
                let (key, setup) = self.store.load_tournament(id.clone()).await?.ok_or(Error::TournamentNotFound)?;
                let (tournament, changed) = (RwLock::new(Tournament::new(setup)), watch::Sender::new(()));
                lock(&self.tournaments.desks).find_or_add(Desk {
                    id: id.clone(),
                    key,
                    tournament,
                    changed,
                    writing: Default::default(),
                })
            }
        };
        self.catch_up(&desk).await?;
        Ok(desk)
    }

    pub(super) async fn catch_up(&self, desk: &Desk) -> Result<()> {
        let _writing = desk.writing.lock().await;
        self.read_new_entries(desk).await
    }

    async fn read_new_entries(&self, desk: &Desk) -> Result<()> {
        loop {
            let entries = self.store.tournament_entries(desk.key, desk.last_sequence(), ENTRIES_A_READ).await?;
            let is_all = entries.len() < ENTRIES_A_READ as usize;
            desk.apply(entries)?;
            if is_all {
                return Ok(());
            }
        }
    }

    /// Appends what `decide` says, and returns whether that was anything. It decides again if the log has grown.
    ///
    /// A call that is dropped after its commit leaves the desk behind the store, which the next reader or writer mends.
    pub(super) async fn record(
        &self,
        desk: &Arc<Desk>,
        decide: impl Fn(&Tournament) -> Result<Vec<Action>> + Clone + Send + 'static,
    ) -> Result<bool> {
        let _writing = desk.writing.lock().await;
        loop {
            let (clock_ms, shared, decide) = (self.clock_ms().await?, desk.clone(), decide.clone());
            // Pairing a Swiss round, or playing openings on a large board, takes a while.
            let write = offload_batch(move || {
                let tournament = shared.read();
                prepare(&shared.id, &tournament, decide(&tournament)?, clock_ms)
            });
            let write = write.await??;
            if write.entries.is_empty() {
                return Ok(false);
            }
            let (entries, games) = (write.entries.clone(), write.started.len());
            if self.store.append_to_tournament(desk.key, write).await? {
                METRICS.games_created.inc_by(games as u64);
                self.census.add(games as i64);
                return desk.apply(entries).map(|()| true);
            }
            self.read_new_entries(desk).await?;
        }
    }
}

fn prepare(id: &TournamentId, tournament: &Tournament, actions: Vec<Action>, clock_ms: u64) -> Result<TournamentWrite> {
    let at_ms = now_ms().max(tournament.log.last().map_or(0, |(entry, _)| entry.at_ms));
    let (mut started, mut finished) = (Vec::new(), Vec::new());
    for action in &actions {
        match *action {
            Action::GameStarted { game, pairing, leg } => {
                let labels =
                    Labels::from([("tournament".into(), id.as_str().into()), ("game".into(), (game + 1).to_string())]);
                started.push(new_game(
                    tournament.game_id(game),
                    tournament.game_plan(pairing, leg, labels),
                    at_ms,
                    clock_ms,
                )?);
            }
            Action::GameFinished { game, ref outcome } => {
                finished.push((tournament.game_id(game), ladder_places(tournament, game, outcome)))
            }
            _ => {}
        }
    }
    let progress = actions.iter().fold(tournament.progress, |progress, action| progress.after(action));
    let entries = actions.into_iter().map(|action| Entry { at_ms, action }).collect();
    Ok(TournamentWrite { sequence: tournament.log.len() as u32 + 1, entries, progress, started, finished })
}

fn new_game(id: GameId, planned: GamePlan, at_ms: u64, clock_ms: u64) -> Result<(NewGame, Vec<String>)> {
    let GamePlan { plan, opening, seat_tokens, salt } = planned;
    let bots = seat_tokens.iter().map(|(player, _)| plan.seats[player.index()].name.clone()).collect();
    // Nobody is told the host token, so nobody can delete the game.
    let credentials = plan.credentials(secret_for(None), salt);
    let setup = Setup { seat_tokens, clock_ms, ..Setup::new(plan, &credentials, salt, opening.len(), at_ms) };
    let game = Game::create(id.clone(), setup, &opening)?;
    let (setup, header, log) = (game.state().setup.clone(), game.state().into(), game.log().to_vec());
    Ok((NewGame { id, setup, header, log, join_codes: Vec::new() }, bots))
}

/// Empty if a level of the engine sits twice, because a game against itself says nothing about it.
fn ladder_places(tournament: &Tournament, game: u32, outcome: &Outcome) -> Vec<(String, u8)> {
    let names = tournament.seats(game).into_iter().map(|bot| ladder::name_of(&tournament.plan().entrants[bot]));
    let mut places: Vec<_> = names.zip(outcome.finishes.iter().map(|finish| finish.place)).collect();
    places.sort();
    if places.windows(2).any(|pair| pair[0].0 == pair[1].0) { Vec::new() } else { places }
}
