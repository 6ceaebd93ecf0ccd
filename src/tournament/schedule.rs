//! Deciding what happens next. Every decision follows from the log alone, so any server would make the same one.

use super::knockout::{self, Stage};
use super::log::Finish;
use super::state::Fixture;
use super::{Action, BotIndex, Format, Outcome, Round, Status, Tournament, round_robin, swiss};
use crate::engine::{Forfeit, Player, Step};
use crate::game::{self, Authority, Controller, Digest, InvalidField, Labels, OutReason, SeatPlan};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Command {
    Start,
    Pause,
    Resume,
    Cancel,
}

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("token is missing: send the organiser_token from CreateTournament")]
    TokenMissing,
    #[error("the token is not this tournament's organiser_token")]
    TokenInvalid,
    #[error("the tournament has not been started")]
    NotStarted,
    #[error("the tournament has finished or was cancelled")]
    Over,
    #[error("game {0} cannot be replayed: the knockout has gone on to a later round")]
    RoundClosed(u32),
    #[error("game {0} cannot be replayed: one of its bots has been withdrawn")]
    Withdrawn(u32),
    #[error("the tournament has {0} corrections, which is the most")]
    TooManyCorrections(usize),
    #[error(transparent)]
    Invalid(#[from] InvalidField),
}

/// What it takes to create one of the tournament's games.
pub(crate) struct GamePlan {
    pub plan: game::Plan,
    pub opening: Vec<Step>,
    pub seat_tokens: Vec<(Player, Digest)>,
    /// Seeds its engine seats.
    pub salt: u64,
}

impl Tournament {
    pub fn check_authority(&self, authority: Authority) -> Result<(), Refusal> {
        match authority {
            Authority::Token(None) => Err(Refusal::TokenMissing),
            Authority::Token(Some(token)) if token != self.setup.organiser_token => Err(Refusal::TokenInvalid),
            _ => Ok(()),
        }
    }

    /// No action if it has been done already, which makes every command safe to repeat.
    pub fn decide(&self, command: Command) -> Result<Vec<Action>, Refusal> {
        let status = match (command, self.progress.status) {
            (Command::Start, Status::Created) | (Command::Resume, Status::Paused) => Status::Running,
            (Command::Pause, Status::Running) => Status::Paused,
            (Command::Cancel, Status::Created | Status::Running | Status::Paused) => Status::Cancelled,
            (Command::Start, Status::Running | Status::Paused | Status::Finished)
            | (Command::Pause, Status::Paused)
            | (Command::Resume, Status::Running)
            | (Command::Cancel, Status::Cancelled) => return Ok(Vec::new()),
            (_, Status::Created) => return Err(Refusal::NotStarted),
            (_, Status::Finished | Status::Cancelled) => return Err(Refusal::Over),
        };
        Ok(vec![Action::Status(status)])
    }

    /// Empty when there is nothing to do but wait.
    pub fn next_actions(&self) -> Vec<Action> {
        if let Some(verdict) =
            self.sprt.as_ref().and_then(|sprt| sprt.new_verdict()).filter(|_| self.progress.is_active())
        {
            return vec![Action::Concluded(verdict)];
        }
        if self.progress.status != Status::Running {
            return Vec::new();
        }
        if self.has_games_to_start() && self.is_deserted_ladder_pair() {
            return vec![Action::Status(Status::Cancelled)];
        } else if self.has_games_to_start() || !self.running.is_empty() {
            return self.games_to_start();
        }
        match self.next_rounds() {
            rounds if rounds.is_empty() => vec![Action::Status(Status::Finished)],
            rounds => rounds.into_iter().map(|round| Action::Paired(Box::new(round))).collect(),
        }
    }

    /// What to enter for a running game that has ended. It has no outcome if it was aborted, deleted or damaged.
    pub fn ending(&self, game: u32, outcome: Option<Outcome>) -> Action {
        let Fixture { is_aborted, correction, .. } = self.games[game as usize];
        match outcome {
            Some(outcome) if !is_aborted => Action::GameFinished { game, outcome },
            _ => Action::GameAborted { game, correction, has_winner: outcome.is_some() },
        }
    }

    pub(super) fn has_games_to_start(&self) -> bool {
        self.first_open < self.pairings.len() || !self.to_replay.is_empty()
    }

    /// A bot that has left the standing ladder does not lose the second game of its pair as well.
    fn is_deserted_ladder_pair(&self) -> bool {
        let is_absent = |finish: &Finish| finish.out == Some(OutReason::Forfeited(Forfeit::Absent));
        let was_deserted = |game: &Fixture| match &game.outcome {
            Some(outcome) => outcome.finishes.iter().any(is_absent),
            None => game.is_aborted,
        };
        self.setup.creator.is_ladder() && self.games.iter().filter(|game| game.correction.is_none()).any(was_deserted)
    }

    pub(super) fn next_rounds(&self) -> Vec<Round> {
        let plan = self.plan();
        let (bots, players, games) = (plan.entrants.len(), plan.players(), plan.games);
        let numbered = |rounds: Vec<_>| {
            let round = |(number, mut tables): (u32, Vec<Vec<BotIndex>>)| {
                tables.retain(|table| table.iter().all(|&bot| self.scores.is_playing(bot)));
                Round { number, tables, games, byes: Vec::new(), is_tie_break: false }
            };
            (1..).zip(rounds).map(round).collect()
        };
        match plan.format {
            Format::RoundRobin if self.round == 0 => numbered(round_robin::round_robin(bots, players)),
            Format::Gauntlet if self.round == 0 => numbered(round_robin::gauntlet(bots, players)),
            Format::Swiss if self.round < plan.rounds && self.scores.playing().count() >= 2 => {
                vec![swiss::pair(&self.scores, self.round + 1, games)]
            }
            Format::Knockout => match knockout::stage(self) {
                Stage::Play(round) => vec![round],
                Stage::Won(_) => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    /// The earliest games that the limits have room for, and replays before the others.
    fn games_to_start(&self) -> Vec<Action> {
        let mut busy = vec![0; self.plan().entrants.len()];
        self.running.iter().flat_map(|&game| self.seats(game)).for_each(|bot| busy[bot] += 1);
        let room = (self.concurrency.in_all as usize).saturating_sub(self.running.len());
        let replays = self.to_replay.iter().map(|&old| (&self.games[old as usize], old));
        let replays = replays.map(|(game, old)| (game.pairing, game.leg..game.leg + 1, Some(old)));
        let open = self.pairings.iter().enumerate().skip(self.first_open);
        let mut actions = Vec::new();
        for (pairing, legs, replay_of) in replays.chain(open.map(|(at, it)| (at as u32, it.started()..it.games, None)))
        {
            let bots = &self.pairings[pairing as usize].bots;
            for leg in legs {
                if actions.len() == room {
                    return actions;
                } else if bots.iter().any(|&bot| busy[bot] >= self.concurrency.of_a_bot()) {
                    break;
                }
                bots.iter().for_each(|&bot| busy[bot] += 1);
                let game = (self.games.len() + actions.len()) as u32;
                actions.push(Action::GameStarted { game, pairing, leg, replay_of });
            }
        }
        actions
    }

    /// Every seating of a pairing gets the same opening before the next is dealt.
    pub fn game_plan(&self, pairing: u32, leg: u32, labels: Labels) -> GamePlan {
        let (plan, paired) = (self.plan(), &self.pairings[pairing as usize]);
        let bots = paired.seats(leg);
        let seats = bots.iter().map(|&bot| (bot, &plan.entrants[bot])).map(|(bot, entrant)| SeatPlan {
            clock: entrant.clock,
            version: self.version(bot, u32::MAX).into(),
            name: entrant.name.clone(),
            controller: entrant.level.map_or(Controller::Bot, Controller::Engine),
        });
        let tokens =
            plan.start.players().zip(&bots).filter_map(|(player, &bot)| Some((player, self.setup.bot_tokens[bot]?)));
        let opening = plan.opening(paired.first_opening + leg / plan.players() as u32);
        GamePlan {
            plan: game::Plan {
                start: plan.start.clone(),
                seats: seats.collect(),
                labels,
                clock: Some(plan.clock),
                unlisted: false,
            },
            opening: opening.into_iter().map(Step::Move).collect(),
            seat_tokens: tokens.collect(),
            salt: plan.seed_for("game", [pairing, leg]),
        }
    }
}
