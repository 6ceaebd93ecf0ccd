//! A game's log, and the state at its end.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::setup::RULES_VERSION;
use super::{Digest, GameId, GameState, MAX_LABELS, OutReason, Plan, Seat, Setup};
use crate::engine::{Cell, Forfeit, IllegalMove, Player, Record, Step};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Action {
    Move(Player, Cell),
    Resign(Player),
    Forfeit(Player, Forfeit),
    /// Boxed, to keep a long log of moves small.
    Join(Box<Join>),
    /// Gives up a seat that was joined, before play begins.
    Leave(Player),
    /// Ends the game without a winner, for this reason.
    Abort(Arc<str>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Join {
    pub player: Player,
    pub name: String,
    pub token: Digest,
}

impl Action {
    /// Why the players whom this action takes out have left.
    pub(super) fn out_reason(&self) -> OutReason {
        match *self {
            Self::Resign(_) => OutReason::Resigned,
            Self::Forfeit(_, why) => OutReason::Forfeited(why),
            Self::Move(..) | Self::Join(_) | Self::Leave(_) | Self::Abort(_) => OutReason::Eliminated,
        }
    }

    fn step(&self) -> Option<Step> {
        match *self {
            Self::Move(_, cell) => Some(Step::Move(cell)),
            Self::Resign(player) => Some(Step::Resign(player)),
            Self::Forfeit(player, why) => Some(Step::Forfeit(player, why)),
            Self::Join(_) | Self::Leave(_) | Self::Abort(_) => None,
        }
    }

    /// Whose seat it takes or frees.
    pub fn reseats(&self) -> Option<Player> {
        match self {
            Self::Join(join) => Some(join.player),
            Self::Leave(player) => Some(*player),
            _ => None,
        }
    }
}

/// One accepted write.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    /// Of the first event that it gives rise to. The store takes only one entry for each.
    pub sequence: u32,
    /// Moves played, this one included.
    pub ply: u32,
    pub at_ms: u64,
    /// The play clock, if this entry was timed.
    pub clock_ms: Option<u64>,
    /// How much of the turn so far was the server's time.
    pub credit_ms: u32,
    pub action: Action,
}

/// The part of an entry that a store keeps as JSON: `{"move":[1,[0,0]]}`, with `"credit_ms"` if there is any.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredAction<A = Action> {
    #[serde(flatten)]
    pub action: A,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub credit_ms: u32,
}

fn is_zero(number: &u32) -> bool {
    *number == 0
}

impl Entry {
    pub fn stored_action(&self) -> StoredAction<&Action> {
        StoredAction { action: &self.action, credit_ms: self.credit_ms }
    }
}

/// Why a stored log does not replay.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum BrokenLog {
    #[error("it was played under version {0} of the rules, which this release does not know")]
    Rules(u32),
    #[error("the entry after sequence {0} is missing")]
    Gap(u32),
    #[error(transparent)]
    Illegal(#[from] IllegalMove),
}

#[derive(Clone)]
pub(crate) struct Game {
    state: GameState,
    log: Vec<Entry>,
    /// Every seat token that works: the host's seats and those that were joined.
    pub(super) seat_tokens: Vec<(Player, Digest)>,
}

impl Game {
    /// In a record, which has no other way to say so.
    pub(super) const ABORTED_LABEL: &str = "aborted";

    /// A new game, with the steps of an imported record already played.
    pub fn create(id: GameId, setup: Setup, steps: &[Step]) -> Result<Self, IllegalMove> {
        let mut game = Self::empty(id, setup);
        for &step in steps {
            let action = match step {
                Step::Move(cell) => Action::Move(game.state.position.running()?, cell),
                Step::Resign(player) => Action::Resign(player),
                Step::Forfeit(player, why) => Action::Forfeit(player, why),
                _ => unreachable!("a record has no other kind of step"),
            };
            game.apply(game.state.next_entry(action, 0, None))?;
        }
        Ok(game)
    }

    pub fn restore(id: GameId, setup: Setup, log: impl IntoIterator<Item = Entry>) -> Result<Self, BrokenLog> {
        if setup.rules != RULES_VERSION {
            return Err(BrokenLog::Rules(setup.rules));
        }
        let mut game = Self::empty(id, setup);
        for entry in log {
            game.state.apply_stored(&entry)?;
            game.remember(entry);
        }
        Ok(game)
    }

    fn empty(id: GameId, setup: Setup) -> Self {
        Self { seat_tokens: setup.seat_tokens.clone(), state: GameState::initial(id, Arc::new(setup)), log: Vec::new() }
    }

    pub(super) fn apply(&mut self, entry: Entry) -> Result<(), IllegalMove> {
        self.state.apply(&entry)?;
        self.remember(entry);
        Ok(())
    }

    /// Adds an entry whose resulting state has been worked out already.
    pub fn append(&mut self, entry: Entry, state: GameState) {
        self.state = state;
        self.remember(entry);
    }

    fn remember(&mut self, entry: Entry) {
        match &entry.action {
            Action::Join(join) => self.seat_tokens.push((join.player, join.token)),
            Action::Leave(player) => self.seat_tokens.retain(|(seat, _)| seat != player),
            _ => {}
        }
        self.log.push(entry);
    }

    pub fn state(&self) -> &GameState {
        &self.state
    }

    pub fn seats_mut(&mut self) -> &mut Arc<Vec<Seat>> {
        &mut self.state.seats
    }

    /// Whether a player has moved, other than in an opening that was played for them.
    pub fn has_moved(&self, player: Player) -> bool {
        let mut played = self.log.iter().skip(self.state.setup.imported);
        played.any(|entry| matches!(entry.action, Action::Move(mover, _) if mover == player))
    }

    /// The player to move does not pay for the time that the server took to tell them, if their turn began at `began_ms`.
    pub fn credit_turn(&mut self, began_ms: u64, credit_ms: u32) {
        if let Some(clocks) = self.state.clocks.as_mut().filter(|clocks| clocks.turn_began_ms() == began_ms) {
            clocks.set_credit(clocks.credit_ms().max(credit_ms));
        }
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        // Allocations are rounded up, and each of these texts is one.
        let text = |text: &String| text.len() * 9 / 8 + 16;
        let plan = &self.state.setup.plan;
        let labels: usize = plan.labels.iter().map(|(key, value)| text(key) + text(value) + 128).sum();
        let seats: usize = self.state.seats.iter().map(|seat| 2 * text(&seat.name) + 256).sum();
        let board = plan.start.board();
        let squares = 6 * board.area() + 2 * board.holes().len();
        1536 + labels + seats + squares + self.log.capacity() * size_of::<Entry>() * 9 / 8
    }

    pub fn log(&self) -> &[Entry] {
        &self.log
    }

    /// What to replay to get the state after `length` entries.
    pub fn history(&self, length: usize) -> (GameState, Vec<Entry>) {
        if length == self.log.len() {
            return (self.state.clone(), Vec::new());
        }
        (GameState::initial(self.state.id.clone(), self.state.setup.clone()), self.log[..length].to_vec())
    }

    /// How many entries have all their events at or before `sequence`.
    pub fn length_at(&self, sequence: u32) -> usize {
        if sequence >= self.state.last_sequence {
            return self.log.len();
        }
        self.log.partition_point(|entry| entry.sequence <= sequence + 1).saturating_sub(1)
    }

    /// Whether this is the game that such a request creates.
    pub fn was_created_from(&self, plan: &Plan, steps: &[Step]) -> bool {
        let setup = &self.state.setup;
        let imported = self.log.iter().take(setup.imported).filter_map(|entry| entry.action.step());
        setup.plan == *plan && imported.eq(steps.iter().copied())
    }

    /// It plays every move again, and leaves out those that come after `stop` says so.
    pub fn record(&self, stop: &dyn Fn() -> bool) -> Result<Record, IllegalMove> {
        let plan = &self.state.setup.plan;
        let mut record = Record::new(plan.start.clone())?;
        for (player, seat) in plan.start.players().zip(self.state.seats.iter()) {
            if !seat.name.is_empty() {
                record.set_name(player, &seat.name)?;
            }
        }
        plan.labels.iter().for_each(|(key, value)| record.set_label(key, value));
        record.set_opening_moves(self.state.setup.opening_moves());
        // With one label too many, the record could not be imported.
        if let Some(reason) = self.state.aborted.as_deref().filter(|_| record.labels().len() < MAX_LABELS) {
            record.set_label(Self::ABORTED_LABEL, if reason.is_empty() { "yes" } else { reason });
        }
        let steps = self.log.iter().filter_map(|entry| entry.action.step());
        steps.take_while(|_| !stop()).try_for_each(|step| record.push(step))?;
        Ok(record)
    }
}
