//! Deciding what happens next. Every decision follows from the log alone, so any server would make the same one.

use super::knockout::{self, Stage};
use super::{Action, Format, Round, Status, Tournament, round_robin, swiss};
use crate::engine::{Player, Step};
use crate::game::{self, Controller, Digest, Labels, SeatPlan};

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
    /// No action if it has been done already, which makes every command safe to repeat.
    pub fn decide(&self, command: Command, token: Option<Digest>) -> Result<Vec<Action>, Refusal> {
        if token.ok_or(Refusal::TokenMissing)? != self.setup.organiser_token {
            return Err(Refusal::TokenInvalid);
        }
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
        if self.first_open < self.pairings.len() || !self.running.is_empty() {
            return self.games_to_start();
        }
        match self.next_rounds() {
            rounds if rounds.is_empty() => vec![Action::Status(Status::Finished)],
            rounds => rounds.into_iter().map(|round| Action::Paired(Box::new(round))).collect(),
        }
    }

    fn next_rounds(&self) -> Vec<Round> {
        let plan = self.plan();
        let (bots, players, games) = (plan.entrants.len(), plan.players(), plan.games);
        let numbered = |rounds: Vec<_>| {
            let round = |(number, tables)| Round { number, tables, games, byes: Vec::new(), is_tie_break: false };
            (1..).zip(rounds).map(round).collect()
        };
        match plan.format {
            Format::RoundRobin if self.round == 0 => numbered(round_robin::round_robin(bots, players)),
            Format::Gauntlet if self.round == 0 => numbered(round_robin::gauntlet(bots, players)),
            Format::Swiss if self.round < plan.rounds => vec![swiss::pair(&self.scores, self.round + 1, games)],
            Format::Knockout => match knockout::stage(&self.scores, games) {
                Stage::Play(round) => vec![round],
                Stage::Won(_) => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    /// The earliest games that the limits have room for.
    fn games_to_start(&self) -> Vec<Action> {
        let plan = self.plan();
        let mut busy = vec![0; plan.entrants.len()];
        self.running.iter().flat_map(|&game| self.seats(game)).for_each(|bot| busy[bot] += 1);
        let room = (plan.concurrency as usize).saturating_sub(self.running.len());
        let mut actions = Vec::new();
        for (at, pairing) in self.pairings.iter().enumerate().skip(self.first_open) {
            for leg in pairing.started..pairing.games {
                if actions.len() == room {
                    return actions;
                } else if pairing.bots.iter().any(|&bot| busy[bot] >= plan.bot_concurrency) {
                    break;
                }
                pairing.bots.iter().for_each(|&bot| busy[bot] += 1);
                let game = (self.games.len() + actions.len()) as u32;
                actions.push(Action::GameStarted { game, pairing: at as u32, leg });
            }
        }
        actions
    }

    /// Every seating of a pairing gets the same opening before the next is dealt.
    pub fn game_plan(&self, pairing: u32, leg: u32, labels: Labels) -> GamePlan {
        let (plan, paired) = (self.plan(), &self.pairings[pairing as usize]);
        let bots = paired.seats(leg);
        let seats = bots.iter().map(|&bot| &plan.entrants[bot]).map(|entrant| SeatPlan {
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
