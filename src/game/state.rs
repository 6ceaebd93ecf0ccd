//! A game at one point of its log.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Action, BrokenLog, Clocks, Controller, Entry, GameId, Setup};
use crate::engine::Level;
use crate::engine::{Cell, Forfeit, IllegalMove, Player, Position};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    Waiting,
    Running,
    Finished,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum OutReason {
    Eliminated,
    Resigned,
    Forfeited(Forfeit),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Seat {
    pub name: String,
    pub controller: Controller,
    pub vacant: bool,
    pub out: Option<OutReason>,
}

/// The part of a state that listings show. Few entries change it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Standing {
    pub status: Status,
    pub seats: Arc<Vec<Seat>>,
    pub winner: Option<Player>,
    /// Why, if it was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aborted: Option<Arc<str>>,
}

/// Cheap to clone.
#[derive(Clone, Debug)]
pub(crate) struct GameState {
    pub id: GameId,
    pub setup: Arc<Setup>,
    pub position: Position,
    pub seats: Arc<Vec<Seat>>,
    pub ply: u32,
    pub last_move: Option<Cell>,
    pub last_sequence: u32,
    pub updated_ms: u64,
    pub clocks: Option<Clocks>,
    /// Only in a state that has just been read: how much longer the clocks stand still after an outage.
    pub clock_pause_ms: u32,
    /// Why, if it was.
    pub aborted: Option<Arc<str>>,
}

impl GameState {
    /// Before the first entry.
    pub fn initial(id: GameId, setup: Arc<Setup>) -> Self {
        let seats = setup.plan.start.players().zip(&setup.plan.seats).map(|(player, seat)| Seat {
            name: seat.name.clone(),
            controller: seat.controller,
            vacant: match seat.controller {
                Controller::Open => true,
                Controller::Host => setup.rematch_of.is_some() && setup.plan.start.is_in(player),
                Controller::Engine(_) | Controller::Bot => false,
            },
            out: None,
        });
        let (position, seats) = (setup.plan.start.clone(), Arc::new(seats.collect()));
        let updated_ms = setup.created_ms;
        let mut state = Self {
            id,
            position,
            seats,
            ply: 0,
            last_move: None,
            last_sequence: 1,
            updated_ms,
            clocks: None,
            clock_pause_ms: 0,
            aborted: None,
            setup,
        };
        state.clocks = state
            .setup
            .plan
            .clocks()
            .map(|controls| Clocks::new(controls.collect(), state.on_turn(), state.setup.clock_ms));
        state
    }

    /// Who can move now: nobody while a seat is vacant, or once the game is over.
    pub fn on_turn(&self) -> Option<Player> {
        self.position.to_move().filter(|_| self.aborted.is_none() && self.vacant_seat().is_none())
    }

    /// By player. Empty without a clock.
    pub fn time_left_ms(&self) -> Vec<u32> {
        self.clocks.iter().flat_map(|clocks| self.position.players().map(|player| clocks.left_ms(player))).collect()
    }

    /// When the player to move loses on time, by the play clock.
    pub fn deadline_ms(&self) -> Option<u64> {
        self.clocks.as_ref()?.deadline_ms()
    }

    pub fn is_over(&self) -> bool {
        self.position.winner().is_some() || self.aborted.is_some()
    }

    pub fn status(&self) -> Status {
        match (self.is_over(), self.vacant_seat()) {
            (true, _) => Status::Finished,
            (false, Some(_)) => Status::Waiting,
            (false, None) => Status::Running,
        }
    }

    pub fn standing(&self) -> Standing {
        Standing {
            status: self.status(),
            seats: self.seats.clone(),
            winner: self.position.winner(),
            aborted: self.aborted.clone(),
        }
    }

    pub fn vacant_seat(&self) -> Option<Player> {
        self.seats.iter().position(|seat| seat.vacant).map(Player::from_index)
    }

    /// The level to play at, if it is the server's turn.
    pub fn engine_to_move(&self) -> Option<Level> {
        match self.seats[self.on_turn()?.index()].controller {
            Controller::Engine(level) => Some(level),
            _ => None,
        }
    }

    /// The player to move and the name that they were registered under, if they are a bot.
    pub fn bot_on_turn(&self) -> Option<(Player, &str)> {
        let player = self.on_turn()?;
        let seat = &self.setup.plan.seats[player.index()];
        (seat.controller == Controller::Bot).then_some((player, &seat.name))
    }

    /// The entry that would come next. Its time never runs backwards, whatever the clock does.
    pub fn next_entry(&self, action: Action, now_ms: u64, clock_ms: Option<u64>) -> Entry {
        let ply = self.ply + u32::from(matches!(action, Action::Move(..)));
        let credit_ms = self.clocks.as_ref().map_or(0, Clocks::credit_ms);
        Entry { sequence: self.last_sequence + 1, ply, at_ms: now_ms.max(self.updated_ms), clock_ms, credit_ms, action }
    }

    /// Whether applying the entry, or telling of it, takes only microseconds.
    pub fn is_quick(&self, entry: &Entry) -> bool {
        !matches!(entry.action, Action::Move(_, cell) if !self.position.is_quick_move(cell))
    }

    pub fn apply(&mut self, entry: &Entry) -> Result<(), IllegalMove> {
        self.apply_with(entry, Position::play)
    }

    /// Applies an entry that was read from a store, where it may have been damaged.
    pub fn apply_stored(&mut self, entry: &Entry) -> Result<(), BrokenLog> {
        if entry.sequence != self.last_sequence + 1 {
            return Err(BrokenLog::Gap(self.last_sequence));
        }
        Ok(self.apply(entry)?)
    }

    /// Applies entries that are known to be legal, because a [`Game`](super::Game) holds them.
    pub fn replay<'a>(mut self, entries: impl Iterator<Item = &'a Entry>) -> Self {
        entries.for_each(|entry| self.apply(entry).expect("a game's log was checked as it grew"));
        self
    }

    pub(super) fn apply_with(
        &mut self,
        entry: &Entry,
        play: impl FnOnce(&mut Position, Cell) -> Result<(), IllegalMove>,
    ) -> Result<(), IllegalMove> {
        let left_before = self.position.players_left();
        match entry.action {
            Action::Move(_, cell) => {
                play(&mut self.position, cell)?;
                self.last_move = Some(cell);
            }
            Action::Resign(player) | Action::Forfeit(player, _) => self.position.resign(player)?,
            Action::Join(ref join) => {
                let seat = Arc::make_mut(&mut self.seats).get_mut(join.player.index());
                let seat = seat.ok_or(IllegalMove::NotPlaying { player: join.player })?;
                (seat.name, seat.vacant) = (join.name.clone(), false);
            }
            Action::Leave(player) => {
                let planned = self.setup.plan.seats.get(player.index()).ok_or(IllegalMove::NotPlaying { player })?;
                let seat = &mut Arc::make_mut(&mut self.seats)[player.index()];
                (seat.name, seat.vacant) = (planned.name.clone(), true);
            }
            Action::Abort(ref reason) => self.aborted = Some(reason.clone()),
        }
        let newly_out = left_before - self.position.players_left();
        if newly_out > 0 {
            for player in self.position.out().iter().rev().take(newly_out as usize) {
                Arc::make_mut(&mut self.seats)[player.index()].out = Some(entry.action.out_reason());
            }
        }
        // A resignation or a forfeit has no event of its own, only its PlayerOut.
        let own_event = !matches!(entry.action, Action::Resign(_) | Action::Forfeit(..));
        self.last_sequence += u32::from(own_event) + newly_out + u32::from(self.position.winner().is_some());
        (self.ply, self.updated_ms) = (entry.ply, entry.at_ms);
        let next = self.on_turn();
        match (&mut self.clocks, entry.clock_ms) {
            (Some(clocks), Some(clock_ms)) => {
                clocks.advance(clock_ms);
                clocks.set_credit(entry.credit_ms);
                clocks.press(matches!(entry.action, Action::Move(..)), next);
            }
            (Some(clocks), None) => clocks.skip_to(next),
            (None, _) => {}
        }
        Ok(())
    }
}
