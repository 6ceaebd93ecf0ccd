//! What a tournament's log holds.

use serde::{Deserialize, Serialize};

use super::{BotIndex, Correction, Plan, Verdict};
use crate::engine::Player;
use crate::game::{Caller, Digest, GameState, OutReason, TournamentId};

/// The head of a tournament's log.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Setup {
    pub plan: Plan,
    pub created_ms: u64,
    /// The ids of its games derive from this.
    pub salt: u64,
    pub organiser_token: Digest,
    /// By entrant: its first token, which its seats keep. None for a built-in one.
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
    /// `None` until the game has a winner.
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
        #[serde(default, skip_serializing_if = "Option::is_none")]
        replay_of: Option<u32>,
    },
    GameFinished {
        game: u32,
        outcome: Outcome,
    },
    /// It counts for nobody.
    GameAborted {
        game: u32,
        /// The correction that stopped it, if one did.
        correction: Option<u32>,
        /// It came to its own end before it could be stopped.
        has_winner: bool,
    },
    Concluded(Verdict),
    Corrected(Box<Correction>),
    Concurrency(Concurrency),
}

/// How many games run at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Concurrency {
    pub in_all: u32,
    /// `None` is no further limit.
    pub for_a_bot: Option<u32>,
}

impl Concurrency {
    pub fn of_a_bot(self) -> u32 {
        self.for_a_bot.unwrap_or(self.in_all)
    }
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
    /// As far as is known: tie-breaks add to it, and an early end or a correction takes from it.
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

    /// Whether nothing more will happen, but for a correction.
    pub fn is_over(self) -> bool {
        matches!(self.status, Status::Finished | Status::Cancelled) && self.running == 0
    }

    /// `None` if it takes the whole tournament to tell.
    pub(super) fn after(mut self, action: &Action) -> Option<Self> {
        match action {
            Action::Status(status) => self.status = *status,
            Action::Paired(round) if round.is_tie_break => self.total += round.games * round.tables.len() as u32,
            Action::Paired(_) | Action::Concurrency(_) => {}
            Action::GameStarted { .. } => self.running += 1,
            Action::GameFinished { .. } => (self.running, self.finished) = (self.running - 1, self.finished + 1),
            Action::GameAborted { .. } => (self.running, self.total) = (self.running - 1, self.total.saturating_sub(1)),
            Action::Concluded(_) | Action::Corrected(_) => return None,
        }
        if matches!(self.status, Status::Cancelled | Status::Finished) {
            self.total = self.running + self.finished;
        }
        Some(self)
    }
}

/// A tournament as lists show it.
pub(crate) struct TournamentSummary {
    pub id: TournamentId,
    pub name: String,
    pub created_ms: u64,
    pub progress: Progress,
    pub creator: Caller,
}
