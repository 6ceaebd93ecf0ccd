//! What watchers are told. Events are never stored: they follow from the log, and always come out the same.

use std::sync::Arc;

use super::{Action, Entry, GameState, OutReason, Seat, Setup};
use crate::engine::{Cascade, Cell, IllegalMove, Player, Position, WaveDetail};

pub(crate) struct Event {
    pub sequence: u32,
    pub at_ms: u64,
    /// By player, straight after the event. Empty without a clock.
    pub time_left_ms: Vec<u32>,
    pub kind: EventKind,
}

pub(crate) enum EventKind {
    GameStarted {
        setup: Arc<Setup>,
        seats: Arc<Vec<Seat>>,
    },
    SeatTaken {
        player: Player,
        name: String,
    },
    SeatFreed {
        player: Player,
        name: String,
    },
    MovePlayed {
        player: Player,
        cell: Cell,
        ply: u32,
        is_opening: bool,
        cascade: Cascade,
        position: Position,
    },
    /// With a position when no move caused it.
    PlayerOut {
        player: Player,
        place: u32,
        reason: OutReason,
        position: Option<Position>,
    },
    GameEnded {
        winner: Player,
    },
    GameAborted {
        reason: Arc<str>,
    },
}

impl GameState {
    /// The first event, given the state before any entry.
    pub fn started_event(&self) -> Event {
        let kind = EventKind::GameStarted { setup: self.setup.clone(), seats: self.seats.clone() };
        Event { sequence: 1, at_ms: self.setup.created_ms, time_left_ms: self.time_left_ms(), kind }
    }

    /// Applies an entry and tells what happened.
    pub fn narrate(&mut self, entry: &Entry, detail: WaveDetail) -> Result<Vec<Event>, IllegalMove> {
        let already_out = self.position.players().len() - self.position.players_left() as usize;
        let mut cascade = Cascade::default();
        self.apply_with(entry, |position, cell| position.play_recorded(cell, detail).map(|waves| cascade = waves))?;

        let position = &self.position;
        let mut kinds = match entry.action {
            Action::Move(player, cell) => {
                let (ply, is_opening) = (self.ply, self.ply <= self.setup.opening_moves());
                vec![EventKind::MovePlayed { player, cell, ply, is_opening, cascade, position: position.clone() }]
            }
            Action::Join(ref join) => vec![EventKind::SeatTaken { player: join.player, name: join.name.clone() }],
            Action::Leave(player) => {
                vec![EventKind::SeatFreed { player, name: self.seats[player.index()].name.clone() }]
            }
            Action::Abort(ref reason) => vec![EventKind::GameAborted { reason: reason.clone() }],
            Action::Resign(_) | Action::Forfeit(..) => Vec::new(),
        };
        let reason = entry.action.out_reason();
        kinds.extend(position.out()[already_out..].iter().map(|&player| EventKind::PlayerOut {
            player,
            place: position.place(player).unwrap_or_default(),
            reason,
            position: (reason != OutReason::Eliminated).then(|| position.clone()),
        }));
        kinds.extend(position.winner().map(|winner| EventKind::GameEnded { winner }));
        let event = |(sequence, kind)| Event { sequence, at_ms: entry.at_ms, time_left_ms: self.time_left_ms(), kind };
        Ok((entry.sequence..).zip(kinds).map(event).collect())
    }
}
