//! A tournament's log, and the state at its end.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::scores::Scores;
use super::{BotIndex, Plan, SprtState, Verdict};
use crate::engine::Player;
use crate::game::{Caller, Digest, GameId, GameState, OutReason, Secret, TournamentId};

/// The head of a tournament's log.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Setup {
    pub plan: Plan,
    pub created_ms: u64,
    /// The ids of its games derive from this.
    pub salt: u64,
    pub organiser_token: Digest,
    /// By entrant; none for a built-in one.
    pub bot_tokens: Vec<Option<Digest>>,
    #[serde(default)]
    pub creator: Caller,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    Created,
    Running,
    Paused,
    Finished,
    Cancelled,
}

/// Pairings that were made together. A knockout's tie-breaks are further ones with the same number.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Round {
    pub number: u32,
    /// The bots of each pairing, as they sit in its first game.
    pub tables: Vec<Vec<BotIndex>>,
    /// For each pairing.
    pub games: u32,
    pub byes: Vec<BotIndex>,
    pub is_tie_break: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Finish {
    pub place: u8,
    pub out: Option<OutReason>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Outcome {
    /// By player.
    pub finishes: Box<[Finish]>,
    pub plies: u32,
}

impl Outcome {
    /// `None` until the game is over.
    pub fn of(game: &GameState) -> Option<Self> {
        game.position.winner()?;
        let finish = |player: Player| {
            Some(Finish { place: game.position.place(player)? as u8, out: game.seats[player.index()].out })
        };
        Some(Self { finishes: game.position.players().map(finish).collect::<Option<_>>()?, plies: game.ply })
    }
}

/// Games and pairings count from 0, in the order in which they began.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Action {
    Status(Status),
    Paired(Box<Round>),
    GameStarted {
        game: u32,
        pairing: u32,
        leg: u32,
    },
    GameFinished {
        game: u32,
        outcome: Outcome,
    },
    /// It counts for nobody.
    GameAborted {
        game: u32,
    },
    Concluded(Verdict),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    pub at_ms: u64,
    pub action: Action,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub status: Status,
    pub running: u32,
    pub finished: u32,
    /// As far as is known: tie-breaks add to it, and an early end takes from it.
    pub total: u32,
}

impl Progress {
    pub fn before_start(plan: &Plan) -> Self {
        Self { status: Status::Created, running: 0, finished: 0, total: plan.pairing_count() as u32 * plan.games }
    }

    /// Whether a server has work to do for it.
    pub fn is_active(self) -> bool {
        self.status == Status::Running || self.running > 0
    }

    /// Whether `forbid_analysis` still holds. A cancel lifts it at once, however long the running games may last.
    pub fn may_forbid_analysis(self) -> bool {
        self.status != Status::Cancelled
    }

    /// Whether nothing more will ever happen.
    pub fn is_over(self) -> bool {
        matches!(self.status, Status::Finished | Status::Cancelled) && self.running == 0
    }

    pub fn after(mut self, action: &Action) -> Self {
        match action {
            Action::Status(status) => self.status = *status,
            Action::Paired(round) if round.is_tie_break => self.total += round.games * round.tables.len() as u32,
            Action::Paired(_) => {}
            Action::GameStarted { .. } => self.running += 1,
            Action::GameFinished { .. } => (self.running, self.finished) = (self.running - 1, self.finished + 1),
            Action::GameAborted { .. } => (self.running, self.total) = (self.running - 1, self.total - 1),
            Action::Concluded(_) => self.total = (self.running + self.finished).next_multiple_of(2),
        }
        if matches!(self.status, Status::Cancelled | Status::Finished) {
            self.total = self.running + self.finished;
        }
        self
    }
}

/// A tournament as lists show it.
pub(crate) struct TournamentSummary {
    pub id: TournamentId,
    pub name: String,
    pub created_ms: u64,
    pub progress: Progress,
}

#[derive(Debug)]
pub(crate) struct Pairing {
    pub round: u32,
    pub bots: Vec<BotIndex>,
    pub games: u32,
    pub started: u32,
    pub finished: u32,
    /// For each of `bots`.
    pub half_points: Vec<u32>,
    pub is_tie_break: bool,
    pub(super) first_opening: u32,
}

impl Pairing {
    /// Who sits where in one of its games. Each game moves everyone a seat on.
    pub fn seats(&self, leg: u32) -> Vec<BotIndex> {
        let mut seats = self.bots.clone();
        seats.rotate_left(leg as usize % self.bots.len());
        seats
    }
}

#[derive(Debug)]
pub(crate) struct Fixture {
    pub pairing: u32,
    pub leg: u32,
    pub outcome: Option<Outcome>,
    pub is_aborted: bool,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("entry {0} of the tournament does not follow from those before it")]
pub(crate) struct BrokenLog(usize);

#[derive(Debug)]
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
            scores: Scores::new(plan.entrants.len()),
            first_open: 0,
            openings_dealt: 0,
            games_by_bot: vec![Vec::new(); plan.entrants.len()],
            setup,
        }
    }

    pub fn plan(&self) -> &Plan {
        &self.setup.plan
    }

    pub fn game_id(&self, game: u32) -> GameId {
        Secret((u128::from(self.setup.salt) << 64 | u128::from(game)).to_be_bytes()).game_id()
    }

    pub fn seats(&self, game: u32) -> Vec<BotIndex> {
        let fixture = &self.games[game as usize];
        self.pairings[fixture.pairing as usize].seats(fixture.leg)
    }

    /// The indices of the games that have started with the bot of this name in them.
    pub fn games_of(&self, name: &str) -> &[u32] {
        let bot = self.plan().entrants.iter().position(|entrant| entrant.name == name);
        bot.map_or(&[], |bot| &self.games_by_bot[bot])
    }

    pub fn apply(&mut self, entry: Entry) -> Result<(), BrokenLog> {
        match &entry.action {
            Action::Status(_) => Some(()),
            Action::Paired(round) => self.pair(round),
            &Action::GameStarted { game, pairing, leg } => self.start_game(game, pairing, leg),
            Action::GameFinished { game, outcome } => self.finish_game(*game, outcome),
            &Action::GameAborted { game } => self.abort_game(game),
            &Action::Concluded(verdict) => self.conclude(verdict),
        }
        .ok_or(BrokenLog(self.log.len() + 1))?;
        while self.pairings.get(self.first_open).is_some_and(|pairing| pairing.started == pairing.games) {
            self.first_open += 1;
        }
        self.progress = self.progress.after(&entry.action);
        self.log.push((entry, self.progress));
        Ok(())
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
                started: 0,
                finished: 0,
                half_points: vec![0; players],
                is_tie_break: round.is_tie_break,
                first_opening: self.openings_dealt,
            });
            self.openings_dealt += round.games.div_ceil(players as u32);
        }
        self.scores.add_round(round);
        self.round = round.number;
        Some(())
    }

    fn start_game(&mut self, game: u32, pairing: u32, leg: u32) -> Option<()> {
        let is_next = |pairing: &&mut Pairing| pairing.started == leg && leg < pairing.games;
        self.pairings
            .get_mut(pairing as usize)
            .filter(is_next)
            .filter(|_| game as usize == self.games.len())?
            .started += 1;
        self.games.push(Fixture { pairing, leg, outcome: None, is_aborted: false });
        self.running.insert(game);
        self.pairings[pairing as usize].bots.iter().for_each(|&bot| self.games_by_bot[bot].push(game));
        Some(())
    }

    fn finish_game(&mut self, game: u32, outcome: &Outcome) -> Option<()> {
        let players = self.plan().players();
        (outcome.finishes.len() == players && self.running.remove(&game)).then_some(())?;
        let half_points = self.scores.add_game(&self.seats(game), outcome);
        let fixture = &mut self.games[game as usize];
        fixture.outcome = Some(outcome.clone());
        let pairing = &mut self.pairings[fixture.pairing as usize];
        pairing.finished += 1;
        for (seat, half_points) in half_points.into_iter().enumerate() {
            pairing.half_points[(seat + fixture.leg as usize) % players] += half_points;
        }
        self.count_pairs();
        Some(())
    }

    fn abort_game(&mut self, game: u32) -> Option<()> {
        self.running.remove(&game).then_some(())?;
        self.games[game as usize].is_aborted = true;
        self.scores.add_aborted_game(&self.seats(game));
        self.count_pairs();
        Some(())
    }

    /// In the order in which they began, so that short games do not weigh more in an early verdict.
    fn count_pairs(&mut self) {
        while let Some(next) = self.sprt.as_ref().filter(|sprt| sprt.verdict.is_none()).map(SprtState::next_pair) {
            let is_void = self.games.iter().skip(2 * next as usize).take(2).any(|game| game.is_aborted);
            if let Some(sprt) = self.sprt.as_mut().filter(|_| is_void) {
                sprt.void_pairs += 1;
                continue;
            }
            let won = |game: u32| {
                let outcome = self.games.get(game as usize)?.outcome.as_ref()?;
                let seat = self.seats(game).iter().position(|&bot| bot == 0)?;
                Some(usize::from(outcome.finishes[seat].place == 1))
            };
            let (Some(first), Some(second), Some(sprt)) = (won(2 * next), won(2 * next + 1), &mut self.sprt) else {
                return;
            };
            sprt.pairs[first + second] += 1;
        }
    }

    fn conclude(&mut self, verdict: Verdict) -> Option<()> {
        self.sprt.as_mut()?.verdict = Some(verdict);
        let pairing = self.pairings.first_mut()?;
        pairing.games = pairing.started.next_multiple_of(2);
        Some(())
    }
}
