//! A position as one line: `3x3 hex 1A.#/.2B./..1C players=4 turn=B out=D`.

use std::fmt::{self, Write};
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::text::{quote, without_bom};
use crate::{Board, BoardError, Cell, Player, Position, PositionError, PositionParts, Preset, Topology};

/// Why a line of notation is not a position.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NotationError {
    /// The text cannot be read; the message says where.
    #[error("{0}")]
    Syntax(String),
    /// It describes an invalid board.
    #[error(transparent)]
    Board(#[from] BoardError),
    /// It describes an invalid position.
    #[error(transparent)]
    Position(#[from] PositionError),
}

fn syntax(message: impl Into<String>) -> NotationError {
    NotationError::Syntax(message.into())
}

/// `#` for a hole, `.` for an empty cell, or the orbs and their owner's letter, right-aligned. The square is packed.
pub(crate) fn spell_square(mass: u8, square: u8) -> [u8; 4] {
    if mass == 0 { *b"   #" } else { SPELLINGS[usize::from(square)] }
}

/// A table, because every answer about a game spells the board twice, and no branch on a square can be predicted.
static SPELLINGS: [[u8; 4]; 256] = {
    let (mut table, mut square) = ([*b"   ."; 256], 0);
    while square < table.len() {
        let (orbs, letter) = (square as u8 & 15, b'A' + (square as u8 >> 4));
        if orbs > 0 {
            table[square] = [b' ', if orbs < 10 { b' ' } else { b'1' }, b'0' + orbs % 10, letter];
        }
        square += 1;
    }
    table
};

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let board = &self.board;
        let mut text = String::with_capacity(2 * board.area() + 48);
        write!(text, "{}x{}", board.rows(), board.cols())?;
        if board.topology() == Topology::Hex {
            text.push_str(" hex");
        }
        if !board.holes().is_empty() || self.state.words.iter().any(|word| word.occupied != 0) {
            let (squares, cols) = (self.packed_squares(), board.cols() as usize);
            let mut rows = Vec::with_capacity(3 * board.area() + board.rows() as usize);
            for (masses, squares) in board.masses().chunks(cols).zip(squares.chunks(cols)) {
                rows.push(if rows.is_empty() { b' ' } else { b'/' });
                for (&mass, &square) in masses.iter().zip(squares) {
                    let padded = u32::from_le_bytes(spell_square(mass, square));
                    let spaces = (padded ^ u32::from_le_bytes(*b"    ")).trailing_zeros() / 8;
                    rows.extend_from_slice(&(padded >> (8 * spaces)).to_le_bytes());
                    rows.truncate(rows.len() - spaces as usize);
                }
            }
            text.push_str(str::from_utf8(&rows).map_err(|_| fmt::Error)?);
        }
        let role = if self.state.is_over() { "winner" } else { "turn" };
        write!(text, " players={} {role}={}", self.players, Player::from_index(self.state.mover).letter())?;
        let mut last_place = None;
        for player in self.out() {
            let place = self.place(player);
            text.push_str(last_place.map_or(" out=", |last| if last == place { "+" } else { "," }));
            text.push(player.letter());
            last_place = Some(place);
        }
        f.write_str(&text)
    }
}

impl FromStr for Position {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Self, NotationError> {
        let mut words = without_bom(text).split_whitespace();
        let (rows, cols) = read_size(words.next().unwrap_or_default())?;
        let fields = Fields::read(words)?;
        let topology = if fields.topology.is_some_and(is_hex) { Topology::Hex } else { Topology::Grid };
        // Checking the size first bounds everything below.
        let mut board = Board::new(rows, cols, topology, &[])?;
        let mut squares = Squares { orbs: vec![0; board.area()], owners: vec![0; board.area()], holes: Vec::new() };
        if let Some(text) = fields.squares {
            squares.read(text, &board)?;
        }
        if !squares.holes.is_empty() {
            board = Board::new(rows, cols, topology, &squares.holes)?;
        }

        let players = fields.players.unwrap_or("2");
        let players =
            players.parse().map_err(|_| syntax(format!("players must be 2 to 16, not {}", quote(players))))?;
        let winner = fields.winner.map_or(Ok(0), |name| read_player("winner", name))?;
        let to_move = fields.turn.map_or(Ok(u32::from(winner == 0)), |name| read_player("turn", name))?;
        let (out, places) = read_out(fields.out, players, winner)?;
        let Squares { orbs, owners, .. } = squares;
        Ok(PositionParts { board, players, orbs, owners, to_move, out, winner, places }.try_into()?)
    }
}

fn is_hex(word: &str) -> bool {
    word.eq_ignore_ascii_case("hex")
}

pub(crate) fn read_size(word: &str) -> Result<(u32, u32), NotationError> {
    let size = word.split_once(['x', 'X', '×']).and_then(|(rows, cols)| Some((rows.parse().ok()?, cols.parse().ok()?)));
    let preset = || Preset::named(word).map(Preset::board).map(|board| (board.rows(), board.cols()));
    size.or_else(preset).ok_or_else(|| {
        syntax(format!("start with rows x cols, such as 9x6, or a preset ({}), not {}", Preset::names(), quote(word)))
    })
}

fn read_player(field: &str, name: &str) -> Result<u32, NotationError> {
    let player = Player::parse(name).map(Player::number);
    player.ok_or_else(|| syntax(format!("{field} takes a player, A to P or 1 to 16, not {}", quote(name))))
}

/// Reads `C,B+D` as the players who are out, and everyone's place.
fn read_out(text: Option<&str>, players: u32, winner: u32) -> Result<(Vec<u32>, Vec<u32>), NotationError> {
    let mut places: Vec<_> = (1..=players.min(Player::MAX)).map(|player| u32::from(player == winner)).collect();
    let mut out = Vec::new();
    for group in text.into_iter().flat_map(|text| text.split(',')) {
        let tied = group.split('+').map(|name| read_player("out", name)).collect::<Result<Vec<_>, _>>()?;
        out.extend(&tied);
        let shared_place = places.len().saturating_sub(out.len()) as u32 + 1;
        for player in tied {
            if let Some(place) = places.get_mut(player as usize - 1) {
                *place = shared_place;
            }
        }
    }
    Ok((out, places))
}

/// The words after the size, which may come in any order.
#[derive(Default)]
struct Fields<'a> {
    topology: Option<&'a str>,
    squares: Option<&'a str>,
    players: Option<&'a str>,
    turn: Option<&'a str>,
    winner: Option<&'a str>,
    out: Option<&'a str>,
}

impl<'a> Fields<'a> {
    fn read(words: impl Iterator<Item = &'a str>) -> Result<Self, NotationError> {
        let mut fields = Self::default();
        for word in words {
            let (key, value) = word.split_once('=').unwrap_or(("", word));
            let (name, field) = match key.to_ascii_lowercase().as_str() {
                "" if is_hex(word) || word.eq_ignore_ascii_case("grid") => ("the topology", &mut fields.topology),
                "" if word.contains('/') => ("the list of rows", &mut fields.squares),
                "players" => ("players", &mut fields.players),
                "turn" => ("turn", &mut fields.turn),
                "winner" => ("winner", &mut fields.winner),
                "out" => ("out", &mut fields.out),
                _ => {
                    return Err(syntax(format!(
                        "cannot read {}: expected hex, rows joined by / without spaces, players=, turn=, winner= or out=",
                        quote(word)
                    )));
                }
            };
            if field.replace(value).is_some() {
                return Err(syntax(format!("{name} is given twice, the second time as {}", quote(word))));
            }
        }
        Ok(fields)
    }
}

struct Squares {
    orbs: Vec<u32>,
    owners: Vec<u32>,
    holes: Vec<Cell>,
}

impl Squares {
    fn read(&mut self, text: &str, board: &Board) -> Result<(), NotationError> {
        let (rows, cols) = (text.split('/').count(), board.cols() as usize);
        if rows != board.rows() as usize {
            return Err(syntax(format!("the size says {} rows, and there are {rows}", board.rows())));
        }
        for (row, mut rest) in text.split('/').enumerate() {
            for index in row * cols..(row + 1) * cols {
                if rest.is_empty() {
                    return Err(syntax(format!("row {row} has {} cells and needs {cols}", index % cols)));
                }
                let cell = board.cell_at(index);
                rest = self.read_square(rest, index, cell).ok_or_else(|| {
                    syntax(format!(
                        "cannot read cell {cell} at {}: write . if empty, # for a hole, or orbs and a player A to P, \
                         such as 2B",
                        quote(rest)
                    ))
                })?;
            }
            if !rest.is_empty() {
                return Err(syntax(format!("row {row} has more than {cols} cells: {} is left over", quote(rest))));
            }
        }
        Ok(())
    }

    /// Reads the square at the start of `text`, and returns what follows it.
    fn read_square<'a>(&mut self, text: &'a str, index: usize, cell: Cell) -> Option<&'a str> {
        if text.starts_with('#') {
            self.holes.push(cell);
        }
        if let Some(rest) = text.strip_prefix(['.', '#']) {
            return Some(rest);
        }
        let (digits, rest) = text.split_at(text.find(|letter: char| !letter.is_ascii_digit())?);
        let mut rest = rest.chars();
        self.orbs[index] = digits.parse().ok()?;
        self.owners[index] = Player::from_letter(rest.next()?)?.number();
        Some(rest.as_str())
    }
}

impl Serialize for Position {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Position {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
