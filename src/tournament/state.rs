//! A tournament at the end of its log.

use std::collections::BTreeSet;

use super::plan::combinations;
use super::scores::Scores;
use super::{
    Action, BotIndex, Concurrency, Entry, Format, Outcome, Plan, Progress, Round, Setup, SprtState, Status, Verdict,
};
use crate::game::{GameId, Secret};

#[derive(Clone, Debug)]
pub(crate) struct Pairing {
    pub round: u32,
    pub bots: Vec<BotIndex>,
    pub games: u32,
    pub finished: u32,
    /// For each of `bots`.
    pub half_points: Vec<u32>,
    pub is_tie_break: bool,
    /// A bot's withdrawal has cost it games.
    pub(super) is_cut_short: bool,
    /// The latest game for each leg that has started.
    pub(super) legs: Vec<u32>,
    pub(super) first_opening: u32,
}

impl Pairing {
    /// Who sits where in one of its games. Each game moves everyone a seat on.
    pub fn seats(&self, leg: u32) -> Vec<BotIndex> {
        let mut seats = self.bots.clone();
        seats.rotate_left(leg as usize % self.bots.len());
        seats
    }

    pub(super) fn started(&self) -> u32 {
        self.legs.len() as u32
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Fixture {
    pub pairing: u32,
    pub leg: u32,
    pub started_ms: u64,
    /// It stays when a correction strikes the game.
    pub outcome: Option<Outcome>,
    /// It counts for nobody. If it is still running, the director has yet to stop it.
    pub is_aborted: bool,
    /// The latest that named it.
    pub correction: Option<u32>,
    pub replay_of: Option<u32>,
    pub replayed_as: Option<u32>,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("entry {0} of the tournament does not follow from those before it")]
pub(crate) struct BrokenLog(usize);

#[derive(Clone, Debug)]
pub(crate) struct Tournament {
    pub setup: Setup,
    /// Each entry, with the progress straight after it.
    pub log: Vec<(Entry, Progress)>,
    pub progress: Progress,
    /// The latest that has been paired; 0 before the first.
    pub round: u32,
    pub pairings: Vec<Pairing>,
    pub games: Vec<Fixture>,
    pub running: BTreeSet<u32>,
    pub sprt: Option<SprtState>,
    pub concurrency: Concurrency,
    /// Where each correction is in the log.
    pub(super) corrections: Vec<usize>,
    /// The games whose replays have yet to start.
    pub(super) to_replay: BTreeSet<u32>,
    /// By bot: each later version, with the first game that it can have played.
    pub(super) versions: Vec<Vec<(u32, String)>>,
    pub(super) scores: Scores,
    /// Every pairing before this one has started all its games.
    pub(super) first_open: usize,
    openings_dealt: u32,
    games_by_bot: Vec<Vec<u32>>,
}

impl Tournament {
    pub fn new(setup: Setup) -> Self {
        let plan = &setup.plan;
        Self {
            log: Vec::new(),
            progress: Progress::before_start(plan),
            round: 0,
            pairings: Vec::new(),
            games: Vec::new(),
            running: BTreeSet::new(),
            sprt: plan.sprt.map(SprtState::new),
            concurrency: Concurrency {
                in_all: plan.concurrency,
                for_a_bot: Some(plan.bot_concurrency).filter(|&own| own != plan.concurrency),
            },
            corrections: Vec::new(),
            to_replay: BTreeSet::new(),
            versions: vec![Vec::new(); plan.entrants.len()],
            scores: Scores::new(plan.entrants.len()),
            first_open: 0,
            openings_dealt: 0,
            games_by_bot: vec![Vec::new(); plan.entrants.len()],
            setup,
        }
    }

    /// As it was created.
    pub fn plan(&self) -> &Plan {
        &self.setup.plan
    }

    /// With what the organiser has changed since.
    pub fn current_plan(&self) -> Plan {
        let (concurrency, bot_concurrency) = (self.concurrency.in_all, self.concurrency.of_a_bot());
        let mut plan = Plan { concurrency, bot_concurrency, ..self.plan().clone() };
        for (bot, entrant) in plan.entrants.iter_mut().enumerate() {
            entrant.version = self.version(bot, u32::MAX).into();
        }
        plan
    }

    /// The one that a bot had when this game began.
    pub fn version(&self, bot: BotIndex, game: u32) -> &str {
        let latest = self.versions[bot].iter().rfind(|(first_game, _)| *first_game <= game);
        latest.map_or(&self.plan().entrants[bot].version, |(_, version)| version)
    }

    pub fn game_id(&self, game: u32) -> GameId {
        Secret((u128::from(self.setup.salt) << 64 | u128::from(game)).to_be_bytes()).game_id()
    }

    pub fn seats(&self, game: u32) -> Vec<BotIndex> {
        let fixture = &self.games[game as usize];
        self.pairings[fixture.pairing as usize].seats(fixture.leg)
    }

    /// The games that have started with this bot in them.
    pub fn games_of(&self, bot: BotIndex) -> &[u32] {
        &self.games_by_bot[bot]
    }

    pub fn apply(&mut self, entry: Entry) -> Result<(), BrokenLog> {
        match &entry.action {
            Action::Status(_) => Some(()),
            Action::Paired(round) => self.pair(round),
            &Action::GameStarted { game, pairing, leg, replay_of } => {
                let (outcome, is_aborted, correction, replayed_as) = (None, false, None, None);
                let started_ms = entry.at_ms;
                self.start_game(
                    game,
                    Fixture { pairing, leg, started_ms, outcome, is_aborted, correction, replay_of, replayed_as },
                )
            }
            Action::GameFinished { game, outcome } => self.finish_game(*game, outcome),
            &Action::GameAborted { game, .. } => self.abort_game(game),
            &Action::Concluded(verdict) => self.conclude(verdict),
            Action::Corrected(correction) => self.correct(correction),
            &Action::Concurrency(concurrency) => {
                self.concurrency = concurrency;
                Some(())
            }
        }
        .ok_or(BrokenLog(self.log.len() + 1))?;
        while self.pairings.get(self.first_open).is_some_and(|pairing| pairing.started() == pairing.games) {
            self.first_open += 1;
        }
        self.progress = match &entry.action {
            Action::Status(status) if self.progress.status == Status::Finished => self.recount(*status),
            action => self.progress.after(action).unwrap_or_else(|| self.recount(self.progress.status)),
        };
        self.log.push((entry, self.progress));
        Ok(())
    }

    /// A copy that has taken these actions.
    pub(super) fn with(&self, actions: &[Action]) -> Self {
        let mut copy = self.clone();
        for action in actions.iter().cloned() {
            copy.apply(Entry { at_ms: 0, action }).expect("the actions were decided on this state");
        }
        copy
    }

    pub fn progress_after(&self, actions: &[Action]) -> Progress {
        actions.iter().try_fold(self.progress, Progress::after).unwrap_or_else(|| self.with(actions).progress)
    }

    fn recount(&self, status: Status) -> Progress {
        let (running, finished) = (self.running.len() as u32, self.pairings.iter().map(|it| it.finished).sum());
        let paired: u32 = self.pairings.iter().map(|pairing| pairing.games - pairing.started()).sum();
        let to_come = match status {
            Status::Finished | Status::Cancelled => 0,
            _ => paired + self.to_replay.len() as u32 + self.pairings_to_come() * self.plan().games,
        };
        Progress { status, running, finished, total: running + finished + to_come }
    }

    fn pairings_to_come(&self) -> u32 {
        let (plan, scores) = (self.plan(), &self.scores);
        let bots = scores.playing().count();
        match plan.format {
            Format::RoundRobin if self.round == 0 => combinations(bots, plan.players()) as u32,
            Format::Gauntlet if self.round == 0 && scores.is_playing(0) => {
                combinations(bots - 1, plan.players() - 1) as u32
            }
            Format::RoundRobin | Format::Gauntlet => 0,
            Format::Swiss => plan.rounds.saturating_sub(self.round) * (bots as u32 / 2),
            Format::Knockout => {
                let left = scores.playing().filter(|&bot| scores.tallies[bot].last_round == self.round).count();
                let matches = self.pairings.iter().filter(|it| it.round == self.round && !it.is_tie_break);
                let contested = matches.filter(|it| it.bots.iter().all(|&bot| scores.is_playing(bot))).count();
                left.saturating_sub(contested + 1) as u32
            }
        }
    }

    fn pair(&mut self, round: &Round) -> Option<()> {
        let (bots, players) = (self.plan().entrants.len(), self.plan().players());
        let are_entered = round.tables.iter().flatten().chain(&round.byes).all(|&bot| bot < bots);
        (are_entered && round.tables.iter().all(|table| table.len() == players)).then_some(())?;
        for table in &round.tables {
            self.pairings.push(Pairing {
                round: round.number,
                bots: table.clone(),
                games: round.games,
                finished: 0,
                half_points: vec![0; players],
                is_tie_break: round.is_tie_break,
                is_cut_short: false,
                legs: Vec::new(),
                first_opening: self.openings_dealt,
            });
            self.openings_dealt += round.games.div_ceil(players as u32);
        }
        self.scores.add_round(round);
        self.round = round.number;
        Some(())
    }

    fn start_game(&mut self, game: u32, fixture: Fixture) -> Option<()> {
        let pairing = self.pairings.get_mut(fixture.pairing as usize).filter(|_| game as usize == self.games.len())?;
        match fixture.replay_of {
            None if fixture.leg == pairing.started() && fixture.leg < pairing.games => pairing.legs.push(game),
            Some(old) if self.to_replay.remove(&old) => {
                *pairing.legs.get_mut(fixture.leg as usize)? = game;
                self.games[old as usize].replayed_as = Some(game);
            }
            _ => return None,
        }
        pairing.bots.iter().for_each(|&bot| self.games_by_bot[bot].push(game));
        self.games.push(fixture);
        self.running.insert(game);
        Some(())
    }

    fn finish_game(&mut self, game: u32, outcome: &Outcome) -> Option<()> {
        let is_counted = !self.games.get(game as usize)?.is_aborted;
        (is_counted && outcome.finishes.len() == self.plan().players() && self.running.remove(&game)).then_some(())?;
        self.games[game as usize].outcome = Some(outcome.clone());
        self.score(game, 1);
        self.count_pairs();
        Some(())
    }

    /// Adds a finished game to the scores or, with a `sign` of -1, takes it out again.
    pub(super) fn score(&mut self, game: u32, sign: i32) {
        let (seats, fixture) = (self.seats(game), &self.games[game as usize]);
        let Some(outcome) = &fixture.outcome else { return };
        let pairing = &mut self.pairings[fixture.pairing as usize];
        pairing.finished = pairing.finished.saturating_add_signed(sign);
        for (seat, half_points) in self.scores.add_game(&seats, outcome, sign).into_iter().enumerate() {
            let total = &mut pairing.half_points[(seat + fixture.leg as usize) % seats.len()];
            *total = total.saturating_add_signed(sign * half_points.cast_signed());
        }
    }

    fn abort_game(&mut self, game: u32) -> Option<()> {
        self.running.remove(&game).then_some(())?;
        self.games[game as usize].is_aborted = true;
        self.count_pairs();
        Some(())
    }

    /// In the order in which they began, so that short games do not weigh more in an early verdict.
    pub(super) fn count_pairs(&mut self) {
        let (Some(sprt), Some(pairing)) = (&mut self.sprt, self.pairings.first()) else { return };
        let pairs = pairing.legs.get(2 * sprt.next_pair() as usize..).filter(|_| sprt.verdict.is_none());
        for pair in pairs.unwrap_or_default().chunks_exact(2) {
            let won = |game: u32| {
                let fixture = &self.games[game as usize];
                let seat = pairing.seats(fixture.leg).iter().position(|&bot| bot == 0)?;
                Some(usize::from(fixture.outcome.as_ref()?.finishes[seat].place == 1))
            };
            match (won(pair[0]), won(pair[1])) {
                // After a correction many pairs are counted at once, and the director would see only the last.
                _ if !self.corrections.is_empty() && sprt.new_verdict().is_some() => return,
                _ if pair.iter().any(|game| self.to_replay.contains(game)) => return,
                _ if pair.iter().any(|&game| self.games[game as usize].is_aborted) => sprt.void_pairs += 1,
                (Some(first), Some(second)) => sprt.pairs[first + second] += 1,
                _ => return,
            }
        }
    }

    fn conclude(&mut self, verdict: Verdict) -> Option<()> {
        self.sprt.as_mut()?.verdict = Some(verdict);
        let pairing = self.pairings.first_mut()?;
        pairing.games = pairing.games.min(pairing.started().next_multiple_of(2));
        Some(())
    }
}
