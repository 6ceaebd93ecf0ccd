//! A game at one point of its log.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Action, Controller, Entry, GameId, Setup};
use crate::engine::{Cell, IllegalMove, Player, Position};
use crate::search::Level;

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
}

/// Cheap to clone.
#[derive(Clone, Debug)]
pub(crate) struct GameState {
    pub id: GameId,
    pub setup: Arc<Setup>,
    pub position: Position,
    pub seats: Arc<Vec<Seat>>,
    pub ply: u32,
    pub last_sequence: u32,
    pub updated_ms: u64,
}

impl GameState {
    /// Before the first entry.
    pub fn initial(id: GameId, setup: Arc<Setup>) -> Self {
        let seats = setup.plan.seats.iter().map(|seat| Seat {
            name: seat.name.clone(),
            controller: seat.controller,
            vacant: seat.controller == Controller::Open,
            out: None,
        });
        let (position, seats) = (setup.plan.start.clone(), Arc::new(seats.collect()));
        Self { id, position, seats, ply: 0, last_sequence: 1, updated_ms: setup.created_ms, setup }
    }

    pub fn status(&self) -> Status {
        match (self.position.winner(), self.vacant_seat()) {
            (Some(_), _) => Status::Finished,
            (None, Some(_)) => Status::Waiting,
            (None, None) => Status::Running,
        }
    }

    pub fn standing(&self) -> Standing {
        Standing { status: self.status(), seats: self.seats.clone(), winner: self.position.winner() }
    }

    pub fn vacant_seat(&self) -> Option<Player> {
        self.seats.iter().position(|seat| seat.vacant).map(Player::from_index)
    }

    /// The level to play at, if it is the server's turn.
    pub fn engine_to_move(&self) -> Option<Level> {
        match self.seats[self.position.to_move()?.index()].controller {
            Controller::Engine(level) if self.vacant_seat().is_none() => Some(level),
            _ => None,
        }
    }

    /// From when the server has something to do here without being asked.
    pub fn due_ms(&self) -> Option<u64> {
        self.engine_to_move().map(|_| self.setup.created_ms)
    }

    /// The entry that would come next. Its time never runs backwards, whatever the clock does.
    pub fn next_entry(&self, action: Action, now_ms: u64) -> Entry {
        let ply = self.ply + u32::from(matches!(action, Action::Move(..)));
        Entry { sequence: self.last_sequence + 1, ply, at_ms: now_ms.max(self.updated_ms), action }
    }

    pub fn apply(&mut self, entry: &Entry) -> Result<(), IllegalMove> {
        self.apply_with(entry, Position::play)
    }

    /// Applies entries that are known to be legal, because a [`Game`](super::Game) holds them.
    pub fn replay(mut self, entries: &[Entry]) -> Self {
        entries.iter().for_each(|entry| self.apply(entry).expect("a game's log was checked as it grew"));
        self
    }

    pub(super) fn apply_with(
        &mut self,
        entry: &Entry,
        play: impl FnOnce(&mut Position, Cell) -> Result<(), IllegalMove>,
    ) -> Result<(), IllegalMove> {
        let left_before = self.position.players_left();
        match entry.action {
            Action::Move(_, cell) => play(&mut self.position, cell)?,
            Action::Resign(player) => self.position.resign(player)?,
            Action::Join(ref join) => {
                let seat = Arc::make_mut(&mut self.seats).get_mut(join.player.index());
                let seat = seat.ok_or(IllegalMove::NotPlaying { player: join.player })?;
                (seat.name, seat.vacant) = (join.name.clone(), false);
            }
        }
        let newly_out = left_before - self.position.players_left();
        if newly_out > 0 {
            for player in self.position.out().iter().rev().take(newly_out as usize) {
                Arc::make_mut(&mut self.seats)[player.index()].out = Some(entry.action.out_reason());
            }
        }
        // A resignation has no event of its own, only its PlayerOut.
        let own_event = !matches!(entry.action, Action::Resign(_));
        self.last_sequence += u32::from(own_event) + newly_out + u32::from(self.position.winner().is_some());
        (self.ply, self.updated_ms) = (entry.ply, entry.at_ms);
        Ok(())
    }
}
