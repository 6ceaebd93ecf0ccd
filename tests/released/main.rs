//! A program that uses every Rust name of the last release. If it stops compiling, so may a user's.

#![allow(clippy::type_complexity, reason = "signatures are spelled out")]

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::str::FromStr;

use chain_reaction::{
    Board, BoardError, Cascade, Cell, Forfeit, IllegalMove, NotationError, Player, Position, PositionError,
    PositionParts, Preset, Record, RecordError, Step, Topology, Wave, WaveDetail, perft, random_playouts,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Each type has the traits that all of them have, and those in its brackets.
macro_rules! implements {
    ($($name:ty: [$($bounds:tt)*];)+) => {$(
        const _: () = {
            const fn check<T>()
            where
                T: 'static + Clone + Debug + Eq + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + $($bounds)*,
            {
            }
            check::<$name>()
        };
    )+};
}

implements! {
    Board: [];
    BoardError: [Error];
    Cascade: [Default];
    Cell: [Copy + Ord + Hash + Display + Serialize + DeserializeOwned + From<(u8, u8)>];
    (u8, u8): [From<Cell>];
    Forfeit: [Copy + Display + Serialize + DeserializeOwned];
    IllegalMove: [Copy + Error];
    NotationError: [Error + From<BoardError> + From<PositionError>];
    Player: [Copy + Ord + Hash + Display + Serialize + DeserializeOwned];
    Position: [Display + FromStr<Err = NotationError> + Serialize + DeserializeOwned];
    Position: [TryFrom<PositionParts, Error = PositionError>];
    PositionError: [Error];
    PositionParts: [for<'a> From<&'a Position>];
    Preset: [Copy];
    Record: [Display + FromStr<Err = RecordError>];
    RecordError: [Error];
    Step: [Copy];
    Topology: [Copy + Default + Hash];
    Wave: [Default];
    WaveDetail: [Copy];
}

/// Each function, constant or variant has this type.
macro_rules! typed {
    ($($item:expr => $kind:ty;)+) => {$(const _: $kind = $item;)+};
}

typed! {
    perft => fn(&Position, u8) -> u64;
    random_playouts => fn(&Position, u64, u64) -> u64;

    Board::MAX_SIDE => u32;
    Board::MAX_SIDE_WITH_HOLES => u32;
    Board::new => fn(u32, u32, Topology, &[Cell]) -> Result<Board, BoardError>;
    Board::rows => fn(&Board) -> u32;
    Board::cols => fn(&Board) -> u32;
    Board::topology => fn(&Board) -> Topology;
    Board::holes => fn(&Board) -> &[Cell];
    Board::critical_mass => fn(&Board, Cell) -> Option<u8>;

    Cascade::MAX_RECORDED_BURSTS => usize;
    Cascade::is_truncated => fn(&Cascade) -> bool;

    Cell::new => fn(u8, u8) -> Cell;
    Cell::new(0, 0) => Cell;
    Cell { row: 0u8, col: 0u8 } => Cell;

    Player::MAX => u32;
    Player::new => fn(u32) -> Option<Player>;
    Player::number => fn(Player) -> u32;
    Player::letter => fn(Player) -> char;

    Position::new => fn(Board, u32) -> Result<Position, PositionError>;
    Position::board => fn(&Position) -> &Board;
    Position::to_move => fn(&Position) -> Option<Player>;
    Position::winner => fn(&Position) -> Option<Player>;
    Position::out => fn(&Position) -> Vec<Player>;
    Position::place => fn(&Position, Player) -> Option<u32>;
    Position::orbs => fn(&Position, Cell) -> u8;
    Position::owner => fn(&Position, Cell) -> Option<Player>;
    Position::play => fn(&mut Position, Cell) -> Result<(), IllegalMove>;
    Position::play_recorded => fn(&mut Position, Cell, WaveDetail) -> Result<Cascade, IllegalMove>;
    Position::resign => fn(&mut Position, Player) -> Result<(), IllegalMove>;
    Position::diagram => fn(&Position) -> Vec<String>;

    Preset::CLASSIC => Preset;
    Preset::ALL => &[Preset];
    Preset::named => fn(&str) -> Option<Preset>;
    Preset::name => fn(Preset) -> &'static str;
    Preset::board => fn(Preset) -> Board;

    Record::new => fn(Position) -> Result<Record, IllegalMove>;
    Record::push => fn(&mut Record, Step) -> Result<(), IllegalMove>;
    Record::set_name => fn(&mut Record, Player, String) -> Result<(), IllegalMove>;
    Record::set_name => fn(&mut Record, Player, &'static str) -> Result<(), IllegalMove>;
    Record::set_label => fn(&mut Record, String, &'static str);
    Record::set_label => fn(&mut Record, &'static str, String);
    Record::start => fn(&Record) -> &Position;
    Record::position => fn(&Record) -> &Position;
    Record::steps => fn(&Record) -> &[Step];
    Record::name => fn(&Record, Player) -> Option<&str>;
    Record::labels => fn(&Record) -> &BTreeMap<String, String>;

    [Topology::Grid, Topology::Hex] => [Topology; 2];
    [WaveDetail::Bursts, WaveDetail::Effects] => [WaveDetail; 2];
    [Forfeit::Timeout, Forfeit::Absent, Forfeit::Crashed, Forfeit::IllegalMove] => [Forfeit; 4];

    Step::Move => fn(Cell) -> Step;
    Step::Resign => fn(Player) -> Step;
    Step::Forfeit => fn(Player, Forfeit) -> Step;

    NotationError::Syntax => fn(String) -> NotationError;
    NotationError::Board => fn(BoardError) -> NotationError;
    NotationError::Position => fn(PositionError) -> NotationError;

    BoardError::HoleOffBoard => fn(Cell) -> BoardError;
    BoardError::RepeatedHole => fn(Cell) -> BoardError;
    BoardError::TooFewNeighbours => fn(Cell) -> BoardError;
    BoardError::NoCells => BoardError;
    PositionError::EveryoneOut => PositionError;

    // These structs may gain fields, so a user can only read them.
    |wave| (wave.bursts, wave.changes, wave.eliminated) => fn(Wave) -> (Vec<Cell>, Vec<(Cell, u8)>, Vec<Player>);
    |cascade| (cascade.waves, cascade.wave_count) => fn(Cascade) -> (Vec<Wave>, u32);
    |error| (error.line, error.message) => fn(RecordError) -> (usize, String);
}

/// Each struct or variant can be made from exactly these fields.
macro_rules! fields {
    ($($($path:ident)::+ { $($field:ident: $kind:ty),+ })+) => {$(
        const _: fn($($kind),+) = |$($field),+| {
            let _ = $($path)::+ { $($field),+ };
        };
    )+};
}

fields! {
    PositionParts {
        board: Board, players: u32, orbs: Vec<u32>, owners: Vec<u32>, to_move: u32, out: Vec<u32>, winner: u32,
        places: Vec<u32>
    }

    BoardError::Size { rows: u32, cols: u32 }
    BoardError::TooLargeForHoles { rows: u32, cols: u32 }
    BoardError::Disconnected { cell: Cell, from: Cell }

    IllegalMove::GameOver { winner: Player }
    IllegalMove::OffBoard { cell: Cell, rows: u32, cols: u32 }
    IllegalMove::Hole { cell: Cell }
    IllegalMove::OwnedByOpponent { cell: Cell, owner: Player }
    IllegalMove::NotPlaying { player: Player }

    PositionError::PlayerCount { players: u32 }
    PositionError::MorePlayersThanCells { players: u32, cells: usize }
    PositionError::Length { field: &'static str, found: usize, expected: usize }
    PositionError::UnknownPlayer { field: &'static str, number: u32, players: u32 }
    PositionError::UnknownOwner { cell: Cell, owner: u32, players: u32 }
    PositionError::OwnerMismatch { cell: Cell, orbs: u32, owner: u32 }
    PositionError::FilledHole { cell: Cell }
    PositionError::Overfull { cell: Cell, orbs: u32, most: u32 }
    PositionError::OutTwice { player: Player }
    PositionError::WinnerExpected { player: Player }
    PositionError::WinnerTooSoon { left: u32 }
    PositionError::MoverOut { player: Player }
    PositionError::Place { player: Player, found: u32, expected: u32 }
    PositionError::NoCells { player: Player }
    PositionError::PlacedEarly { player: Player, mover: Player }
    PositionError::NoRoom { waiting: usize, empty: usize }
}

#[test]
fn the_iterators_keep_their_items_and_traits() {
    fn cells(cells: impl Iterator<Item = Cell> + Send + Sync) -> usize {
        cells.count()
    }
    fn players(players: impl ExactSizeIterator<Item = Player> + Send + Sync + 'static) -> usize {
        players.len()
    }
    let position: Position = "2x3 1A../... players=3 turn=B".parse().unwrap();

    assert_eq!((cells(position.board().cells()), cells(position.legal_moves())), (6, 5));
    assert_eq!(players(position.players()), 3);
}

#[test]
fn the_presets_keep_their_names_and_sizes() {
    let presets = [("classic", 9, 6), ("gazette", 5, 6), ("console", 10, 10), ("gnucleon", 10, 12), ("contest", 5, 5)];
    for (name, rows, cols) in presets {
        assert_eq!(Preset::named(name).map(Preset::board), Board::new(rows, cols, Topology::Grid, &[]).ok(), "{name}");
    }
}
