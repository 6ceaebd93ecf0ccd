//! A tournament in memory, and the one path by which it is read from the store or added to.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, Weak};

use lru::LruCache;
use tokio::sync::watch;

use super::Standings;
use crate::game::{Caller, Game, GameId, Labels, OutReason, Setup, TOURNAMENT_LABEL, TournamentId};
use crate::server::metrics::METRICS;
use crate::server::service::cache::lock;
use crate::server::service::create::secret_for;
use crate::server::service::run_to_completion::RunToCompletion;
use crate::server::service::{Error, Lane, Result, Service, now_ms};
use crate::server::store::{NewGame, TournamentKey, TournamentWrite};
use crate::tournament::{Action, Entry, GamePlan, Outcome, Tournament, ladder};

/// How many tournaments stay in memory after their last use, so that paging through one does not replay it each time.
const KEPT: usize = 8;
const ENTRIES_A_READ: u32 = 2048;

/// The one place in memory for a tournament.
pub(crate) struct CachedTournament {
    pub id: TournamentId,
    pub(super) key: TournamentKey,
    is_ladder: bool,
    tournament: RwLock<Tournament>,
    pub(super) changed: watch::Sender<()>,
    /// Held from a decision to its commit. Readers never take it, so they cannot hold up a director.
    writing: tokio::sync::Mutex<()>,
    /// How many times there has been reason to think that the store has more.
    invalidations: AtomicU64,
    /// How many of those a read has settled. Whoever is reading holds it, and those who wait share the next read.
    settled: tokio::sync::Mutex<u64>,
    /// The latest that have been worked out.
    pub(super) standings: tokio::sync::Mutex<Option<Arc<Standings>>>,
}

impl CachedTournament {
    fn new(id: TournamentId, key: TournamentKey, tournament: Tournament) -> Self {
        Self {
            id,
            key,
            is_ladder: tournament.setup.creator.is_ladder(),
            tournament: RwLock::new(tournament),
            changed: watch::Sender::new(()),
            writing: Default::default(),
            // Its log has yet to be read.
            invalidations: AtomicU64::new(1),
            settled: Default::default(),
            standings: Default::default(),
        }
    }

    pub fn read(&self) -> RwLockReadGuard<'_, Tournament> {
        self.tournament.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn last_sequence(&self) -> u32 {
        self.read().log.len() as u32
    }

    /// Adds the entries that follow sequence `after`, but for any that a reader or a writer has added meanwhile.
    fn apply(&self, after: u32, entries: Vec<Entry>) -> Result<()> {
        if !entries.is_empty() {
            let mut tournament = self.tournament.write().unwrap_or_else(PoisonError::into_inner);
            let known = tournament.log.len() - after as usize;
            entries.into_iter().skip(known).try_for_each(|entry| tournament.apply(entry))?;
            self.changed.send_replace(());
        }
        Ok(())
    }
}

pub(super) struct TournamentCache {
    in_use: HashMap<TournamentId, Weak<CachedTournament>>,
    recent: LruCache<TournamentId, Arc<CachedTournament>>,
}

impl Default for TournamentCache {
    fn default() -> Self {
        Self { in_use: HashMap::new(), recent: LruCache::new(KEPT.try_into().expect("it is not 0")) }
    }
}

impl TournamentCache {
    /// Does not count as a use.
    pub(super) fn peek(&self, id: &TournamentId) -> Option<Arc<CachedTournament>> {
        self.in_use.get(id)?.upgrade()
    }

    /// Those that somebody is waiting on.
    pub(super) fn watched(&self) -> Vec<Arc<CachedTournament>> {
        let all = self.in_use.values().filter_map(Weak::upgrade);
        all.filter(|cached| cached.changed.receiver_count() > 0).collect()
    }

    fn find(&mut self, id: &TournamentId) -> Option<Arc<CachedTournament>> {
        let cached = self.peek(id)?;
        self.keep(&cached);
        Some(cached)
    }

    /// The standing ladder's pairs are quick to read, and would push every other tournament out.
    fn keep(&mut self, cached: &Arc<CachedTournament>) {
        if !cached.is_ladder {
            self.recent.put(cached.id.clone(), cached.clone());
        }
    }

    /// Another call may have loaded it meanwhile.
    fn find_or_add(&mut self, cached: CachedTournament) -> Arc<CachedTournament> {
        self.find(&cached.id).unwrap_or_else(|| {
            let cached = Arc::new(cached);
            self.keep(&cached);
            if self.in_use.len() == self.in_use.capacity() {
                self.in_use.retain(|_, cached| cached.strong_count() > 0);
            }
            self.in_use.insert(cached.id.clone(), Arc::downgrade(&cached));
            cached
        })
    }
}

impl Service {
    /// [`Self::tournament`] for a caller, who waits in their own queue if it has to be loaded.
    pub async fn open_tournament(&self, caller: &Caller, id: &TournamentId) -> Result<Arc<CachedTournament>> {
        let is_cached = lock(&self.tournaments.cache).peek(id).is_some();
        let _admission = if is_cached { None } else { Some(Lane::Loads.admit(caller).await?) };
        self.tournament(id).await
    }

    /// The tournament, with everything that the store has of it.
    pub(super) async fn tournament(&self, id: &TournamentId) -> Result<Arc<CachedTournament>> {
        let found = lock(&self.tournaments.cache).find(id);
        let cached = match found {
            Some(cached) => cached,
            None => {
                let (key, setup) = self.store.load_tournament(id.clone()).await?.ok_or(Error::TournamentNotFound)?;
                let cached = CachedTournament::new(id.clone(), key, Tournament::new(setup));
                lock(&self.tournaments.cache).find_or_add(cached)
            }
        };
        if self.is_replica() { self.catch_up(&cached).await } else { self.reread_if_stale(&cached).await }?;
        Ok(cached)
    }

    /// Reads whatever the store has now and memory lacks.
    pub(super) async fn catch_up(&self, cached: &CachedTournament) -> Result<()> {
        cached.invalidations.fetch_add(1, SeqCst);
        self.reread_if_stale(cached).await
    }

    async fn reread_if_stale(&self, cached: &CachedTournament) -> Result<()> {
        let needed = cached.invalidations.load(SeqCst);
        let mut settled = cached.settled.lock().await;
        let invalidations = cached.invalidations.load(SeqCst);
        while *settled < needed {
            let after = cached.last_sequence();
            let entries = self.store.tournament_entries(cached.key, after, ENTRIES_A_READ).await?;
            let is_all = entries.len() < ENTRIES_A_READ as usize;
            cached.apply(after, entries)?;
            if is_all {
                *settled = invalidations;
            }
        }
        Ok(())
    }

    /// Appends what `decide` says, and returns whether that was anything. It decides again if the log has grown.
    pub(super) async fn record(
        self: &Arc<Self>,
        cached: &Arc<CachedTournament>,
        decide: impl Fn(&Tournament) -> Result<Vec<Action>> + Clone + Send + 'static,
    ) -> Result<bool> {
        let (_writing, caller) = (cached.writing.lock().await, Caller::tournament(&cached.id));
        loop {
            let (clock_ms, shared, decide) = (self.clock_ms().await?, cached.clone(), decide.clone());
            // Pairing a Swiss round, or playing openings on a large board, takes a while.
            let write = Lane::Play.run(&caller, move |_| {
                let tournament = shared.read();
                prepare(&shared.id, &tournament, decide(&tournament)?, clock_ms)
            });
            let write = write.await??;
            if write.entries.is_empty() {
                return Ok(false);
            }
            // A caller who leaves must not come between the commit and the copy in memory.
            if RunToCompletion::new(self.clone().append_to_tournament(cached.clone(), write)).await? {
                return Ok(true);
            }
            self.catch_up(cached).await?;
        }
    }

    async fn append_to_tournament(
        self: Arc<Self>,
        cached: Arc<CachedTournament>,
        write: TournamentWrite,
    ) -> Result<bool> {
        let (after, entries, games) = (write.sequence - 1, write.entries.clone(), write.started.len());
        let appended = self.store.append_to_tournament(cached.key, write).await;
        // A write that fails may have landed.
        let has_landed = appended.inspect_err(|_| _ = cached.invalidations.fetch_add(1, SeqCst))?;
        if has_landed {
            METRICS.games_created.inc_by(games as u64);
            self.live_games.add(&Caller::tournament(&cached.id), games as i64);
            cached.apply(after, entries)?;
        }
        Ok(has_landed)
    }
}

/// The entries for some actions, with all that has to be written together with them.
pub(super) fn prepare(
    id: &TournamentId,
    tournament: &Tournament,
    actions: Vec<Action>,
    clock_ms: u64,
) -> Result<TournamentWrite> {
    let at_ms = now_ms().max(tournament.log.last().map_or(0, |(entry, _)| entry.at_ms));
    let is_ladder = tournament.setup.creator.is_ladder();
    let mut write =
        TournamentWrite::new(tournament.log.len() as u32 + 1, Vec::new(), tournament.progress_after(&actions));
    for action in actions {
        match action {
            Action::GameStarted { game, pairing, leg, .. } => {
                let labels = Labels::from([
                    (TOURNAMENT_LABEL.into(), id.as_str().into()),
                    ("game".into(), (game + 1).to_string()),
                ]);
                let (planned, creator) = (tournament.game_plan(pairing, leg, labels), Caller::tournament(id));
                write.started.push(new_game(tournament.game_id(game), planned, creator, is_ladder, at_ms, clock_ms)?);
            }
            Action::GameFinished { game, ref outcome } => {
                write.finished.push((tournament.game_id(game), ladder_places(tournament, game, outcome)));
                if is_ladder {
                    write.forfeits.extend(forfeits(tournament, game, outcome));
                }
            }
            Action::GameAborted { game, correction, has_winner } => {
                write.finished.push((tournament.game_id(game), Vec::new()));
                if let Some((correction, _)) =
                    correction.filter(|_| has_winner).and_then(|it| tournament.correction(it))
                {
                    write.struck.push((tournament.game_id(game), correction.reason.clone()));
                }
            }
            Action::Corrected(ref correction) => {
                let games = correction.games.iter().map(|&game| (game, &tournament.games[game as usize]));
                let counted = games.filter(|(_, fixture)| fixture.outcome.is_some() && !fixture.is_aborted);
                write.struck.extend(counted.map(|(game, _)| (tournament.game_id(game), correction.reason.clone())));
            }
            Action::Status(_) | Action::Paired(_) | Action::Concluded(_) | Action::Concurrency(_) => {}
        }
        write.entries.push(Entry { at_ms, action });
    }
    Ok(write)
}

/// Each registered bot of a game, with whether it forfeited.
fn forfeits(tournament: &Tournament, game: u32, outcome: &Outcome) -> impl Iterator<Item = (String, bool)> {
    let bots = tournament.seats(game).into_iter().map(|bot| &tournament.plan().entrants[bot]);
    let registered = bots.zip(&outcome.finishes).filter(|(bot, _)| bot.level.is_none());
    registered.map(|(bot, finish)| (bot.name.clone(), matches!(finish.out, Some(OutReason::Forfeited(_)))))
}

fn new_game(
    id: GameId,
    planned: GamePlan,
    creator: Caller,
    is_ladder: bool,
    at_ms: u64,
    clock_ms: u64,
) -> Result<(NewGame, Vec<String>)> {
    let GamePlan { plan, opening, seat_tokens, salt } = planned;
    let bots = seat_tokens.iter().map(|(player, _)| plan.seats[player.index()].name.clone()).collect();
    // Nobody is told the host token, so only an admin can delete the game.
    let credentials = plan.credentials(secret_for(None), salt);
    let setup = Setup {
        seat_tokens,
        clock_ms,
        creator,
        is_ladder,
        ..Setup::new(plan, &credentials, salt, opening.len(), at_ms)
    };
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
