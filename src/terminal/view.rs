//! A game as far as it has been shown, which may be some events behind the server.

use anyhow::{Context, Result};
use tokio::time::Instant;

use super::board::{Board, Cell};
use super::clocks::Clocks;
use super::words::{board_name, counted, seat_name, symbol, why_out, with_reason};
use crate::api::Connection;
use crate::api::call;
use crate::api::pb;
use crate::api::pb::describe_position_request::Subject;
use crate::api::pb::event::Kind;

/// An event in words.
pub(super) struct News {
    pub player: u32,
    /// What follows the player's name.
    pub text: String,
}

pub(super) struct View {
    pub board: Board,
    pub board_name: String,
    pub ply: u32,
    /// The newest event that it includes.
    pub sequence: u32,
    pub last_move: Option<Cell>,
    /// Once the game is over. It is 0 if the game was aborted.
    pub winner: Option<u32>,
    abort_reason: String,
    pub clocks: Clocks,
    seats: Vec<pb::Seat>,
    to_move: u32,
    /// Those whose leaving has been told.
    out: Vec<u32>,
    /// A move's position is ahead of the events that say whom it eliminated.
    out_in_position: usize,
}

impl View {
    pub async fn of(connection: &Connection, game: &pb::Game) -> Result<Self> {
        let position = game.position.clone().unwrap_or_default();
        let request = pb::DescribePositionRequest { subject: Some(Subject::Position(position.clone())) };
        let critical_masses = call!(connection.engine().describe_position(request)).await?.critical_masses;
        let shape = position.board.clone().unwrap_or_default();
        let mut view = Self {
            board: Board::new(&shape, &critical_masses).context("the server sent a board that makes no sense")?,
            board_name: board_name(&shape),
            ply: game.ply(),
            sequence: game.last_sequence,
            last_move: None,
            winner: (position.winner != 0 || game.aborted).then_some(position.winner),
            abort_reason: game.abort_reason.clone(),
            clocks: Clocks::of(game),
            seats: game.seats.clone(),
            to_move: 0,
            out: position.out.clone(),
            out_in_position: 0,
        };
        view.set_position(Some(&position));
        Ok(view)
    }

    /// An event that it includes already is only put into words.
    pub fn apply(&mut self, event: &pb::Event, arrived: Instant) -> Option<News> {
        if event.sequence > self.sequence {
            self.sequence = event.sequence;
            self.change(event.kind.as_ref()?);
            if event.sequence > self.clocks.sequence {
                let (sequence, left_ms) = (event.sequence, event.time_left_ms.clone());
                self.clocks =
                    Clocks { sequence, left_ms, running: self.mover(), runs_from: arrived.max(self.clocks.runs_from) };
            }
        }
        let (player, text) = match event.kind.as_ref()? {
            Kind::GameStarted(_) => return None,
            Kind::SeatTaken(taken) => (taken.player, " joins".into()),
            Kind::SeatFreed(freed) => (freed.player, ": the seat is free again".into()),
            Kind::MovePlayed(played) => {
                let cell = Cell::from(played.cell);
                self.last_move = Some(cell);
                let waves = (played.wave_count > 0).then(|| format!(" ({})", counted(played.wave_count, "wave")));
                (played.player, format!(": {cell}{}", waves.unwrap_or_default()))
            }
            Kind::PlayerOut(out) => (out.player, format!(": {}", why_out(out.reason()))),
            Kind::GameEnded(ended) if ended.aborted => return None,
            Kind::GameEnded(ended) => (ended.winner, " wins".into()),
        };
        Some(News { player, text })
    }

    fn change(&mut self, kind: &Kind) {
        match kind {
            Kind::GameStarted(_) => {}
            Kind::SeatTaken(taken) => {
                if let Some(seat) = self.seat_mut(taken.player) {
                    (seat.name, seat.vacant) = (taken.name.clone(), false);
                }
            }
            Kind::SeatFreed(freed) => {
                if let Some(seat) = self.seat_mut(freed.player) {
                    (seat.name, seat.vacant) = (freed.name.clone(), true);
                }
            }
            Kind::MovePlayed(played) => {
                self.ply = played.ply;
                self.set_position(played.position.as_ref());
            }
            Kind::PlayerOut(out) => {
                if let Some(seat) = self.seat_mut(out.player) {
                    seat.out_reason = out.reason;
                }
                self.out.push(out.player);
                self.set_position(out.position.as_ref());
            }
            Kind::GameEnded(ended) => {
                (self.winner, self.abort_reason) = (Some(ended.winner), ended.abort_reason.clone())
            }
        }
    }

    fn set_position(&mut self, position: Option<&pb::Position>) {
        if let Some(position) = position {
            self.board.fill(position);
            (self.to_move, self.out_in_position) = (position.to_move, position.out.len());
        }
    }

    fn seat_mut(&mut self, player: u32) -> Option<&mut pb::Seat> {
        self.seats.get_mut(player.checked_sub(1)? as usize)
    }

    fn seat(&self, player: u32) -> Option<&pb::Seat> {
        self.seats.get(player.checked_sub(1)? as usize)
    }

    pub fn players(&self) -> impl Iterator<Item = u32> + use<> {
        1..=self.seats.len() as u32
    }

    /// Whose turn it is. Nobody's while a seat is vacant, or until all that the last move did has been told.
    pub fn mover(&self) -> Option<u32> {
        let is_running = self.to_move != 0 && self.winner.is_none() && self.vacancies() == 0;
        (is_running && self.out.len() >= self.out_in_position).then_some(self.to_move)
    }

    pub fn vacancies(&self) -> u32 {
        self.players().filter(|&player| self.is_vacant(player)).count() as u32
    }

    pub fn is_vacant(&self, player: u32) -> bool {
        self.winner.is_none() && self.seat(player).is_some_and(|seat| seat.vacant)
    }

    pub fn is_engine(&self, player: u32) -> bool {
        self.seat(player).is_some_and(|seat| seat.kind() == pb::SeatKind::Engine)
    }

    /// The engine or a bot, which will not keep anybody waiting for ever.
    pub fn is_program(&self, player: u32) -> bool {
        self.seat(player).is_some_and(|seat| matches!(seat.kind(), pb::SeatKind::Engine | pb::SeatKind::Bot))
    }

    pub fn why_out(&self, player: u32) -> Option<&'static str> {
        self.seat(player).filter(|_| self.out.contains(&player)).map(|seat| why_out(seat.out_reason()))
    }

    /// A player's symbol and name.
    pub fn title(&self, player: u32) -> String {
        format!("{} {}", symbol(player), self.seat(player).map(|seat| seat_name(player, seat)).unwrap_or_default())
    }

    /// What the game is waiting for, or how it ended.
    pub fn state(&self) -> String {
        match (self.winner, self.mover(), self.vacancies()) {
            (Some(0), ..) => with_reason("The game was aborted", &self.abort_reason),
            (Some(winner), ..) => format!("{} wins", self.title(winner)),
            (_, Some(mover), _) => format!("{} to move", self.title(mover)),
            (.., 0) => String::new(),
            (.., vacancies) => format!("Waiting for {} to join", counted(vacancies, "player")),
        }
    }
}
