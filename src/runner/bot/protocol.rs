//! What is said to a bot's program, and how its answers are read. docs/bots.md promises all of it.

use super::fault::Fault;
use crate::engine::reply::{Reply, read_reply};
use crate::engine::text::quote;
use crate::engine::{Cell, Player, Position, Topology};

pub(super) const GREETING: &str = "chainreaction 1\n";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Protocol {
    /// A long-lived process that is sent each turn as a few lines
    #[default]
    Lines,
    /// A new process for each move, as in two-player bot contests
    Contest,
}

/// A position in which the bot is to move.
#[derive(Clone)]
pub(super) struct Turn {
    pub game_id: String,
    pub ply: u32,
    pub position: Position,
    pub time_left_ms: u32,
    pub increment_ms: u32,
    /// How late a move is still taken.
    pub lag_ms: u32,
}

impl Turn {
    /// From 1.
    pub fn player(&self) -> Option<u32> {
        self.position.to_move().map(Player::number)
    }
}

fn spaced(numbers: impl Iterator<Item = impl ToString>) -> String {
    numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(" ")
}

fn owner_number(owner: Option<Player>) -> u32 {
    owner.map_or(0, Player::number)
}

impl Protocol {
    /// As a tournament file has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Lines => "lines",
            Self::Contest => "contest",
        }
    }

    /// In any letter case.
    pub fn named(name: &str) -> Option<Self> {
        [Self::Lines, Self::Contest].into_iter().find(|protocol| protocol.name().eq_ignore_ascii_case(name))
    }

    pub fn suits(self, position: &Position) -> bool {
        let board = position.board();
        self == Self::Lines
            || position.players().len() == 2 && board.topology() == Topology::Grid && board.holes().is_empty()
    }

    pub(super) fn question(self, turn: &Turn) -> String {
        let Turn { game_id, ply, position, time_left_ms, increment_ms, .. } = turn;
        let (board, player) = (position.board(), owner_number(position.to_move()));
        if self == Self::Contest {
            let cells: Vec<_> =
                position.squares().map(|(orbs, owner)| format!("{}{orbs}", owner_number(owner))).collect();
            let rows: Vec<_> = cells.chunks(board.cols() as usize).map(|row| row.join(" ")).collect();
            return format!("{}\n{player}\n", rows.join("\n"));
        }
        let topology = if board.topology() == Topology::Hex { "hex" } else { "grid" };
        let lines = [
            format!("game {game_id} {ply}"),
            format!("board {} {} {topology}", board.rows(), board.cols()),
            format!("player {player} {}", position.players().len()),
            format!("masses {}", spaced(board.masses().iter())),
            format!("orbs {}", spaced(position.squares().map(|(orbs, _)| orbs))),
            format!("owners {}", spaced(position.squares().map(|(_, owner)| owner_number(owner)))),
            format!("position {position}"),
            format!("legal {}", spaced(position.legal_moves().flat_map(|cell| [cell.row, cell.col]))),
            format!("clock {time_left_ms} {increment_ms}"),
        ];
        lines.join("\n") + "\ngo\n"
    }

    /// `None` for a line that is not meant as the answer.
    pub(super) fn answer(self, line: &str, position: &Position) -> Option<Result<Cell, Fault>> {
        match read_reply(line, (self == Self::Lines).then_some("move")) {
            Reply::NotAnAnswer => None,
            Reply::Unreadable => Some(Err(Fault::Unreadable(quote(line)))),
            Reply::Move(cell) => Some(position.check_move(cell).map(|_| cell).map_err(Fault::from)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn turn() -> Turn {
        let position = "2x3 1A../.2B. turn=A".parse().unwrap();
        Turn {
            game_id: "7gq2m4xa0b9tkd3e7gq2m4xa".into(),
            ply: 4,
            position,
            time_left_ms: 19_250,
            increment_ms: 500,
            lag_ms: 0,
        }
    }

    #[test]
    fn the_manual_shows_both_questions_as_they_are_asked() {
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/bots.md")).unwrap();
        assert_eq!(Protocol::Contest.question(&turn()), "11 00 00\n00 22 00\n1\n");
        for protocol in [Protocol::Lines, Protocol::Contest] {
            let shown: String = protocol.question(&turn()).lines().map(|line| format!("    > {line}\n")).collect();
            assert!(manual.contains(&shown), "{shown}");
        }
    }

    #[test]
    fn answers_are_read_forgivingly_but_never_guessed() {
        let read = |protocol: Protocol, line| protocol.answer(line, &turn().position).map(Result::ok);
        for line in ["move 1 2", "MOVE\t1  2", "move 1,2"] {
            assert_eq!(read(Protocol::Lines, line), Some(Some(Cell::new(1, 2))), "{line}");
        }
        for line in ["move", "move 1", "move 1 2 0", "move -1 2", "move 1 1", "move 2 0", "move 256 0", "move 1.0 2"] {
            assert_eq!(read(Protocol::Lines, line), Some(None), "{line}");
        }
        assert_eq!([read(Protocol::Lines, "1 2"), read(Protocol::Contest, "thinking")], [None, Some(None)]);
    }
}
