//! The weights: their layout, their file and the ones that are built in.

use std::sync::OnceLock;

use super::patterns::{CODES, STATES, WALL, shape_count};
use super::{Vector, WIDTH, add_scaled};
use chain_reaction_engine::{Position, Topology};

/// What 1.0 is in the integer layers.
pub(super) const PATTERN_UNIT: f32 = 128.0;
/// What 1.0 is in the file, for the other layers.
const HEAD_UNIT: f32 = 4096.0;
/// No weight is larger, so that no integer sum overflows.
pub(crate) const MAX_WEIGHT: f32 = 7.99;
/// More than there are patterns, and a power of two so that an index needs no bounds check.
const TABLE_ROWS: usize = 1 << 14;

/// More players than this, or a longer wait for one's turn, look the same.
const MOST_PLAYERS: usize = 6;
const CONTEXTS: usize = MOST_PLAYERS * MOST_PLAYERS;

/// Which bias the hidden layer gets: by how many are still in, and how many of them move before the viewer.
#[inline(always)]
pub(crate) fn context(alive: u64, mover: usize, viewer: usize) -> usize {
    let before = |player: usize| (alive & ((1 << player) - 1)).count_ones() as usize;
    let players = alive.count_ones() as usize;
    let wait = before(viewer) + if viewer < mover { players } else { 0 } - before(mover);
    (players.min(MOST_PLAYERS) - 1) * MOST_PLAYERS + wait.min(MOST_PLAYERS - 1)
}

/// The games that a network is trained for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NetworkKind {
    /// Two players on a grid.
    Duel,
    /// Three or more on a grid.
    Melee,
    /// Any number on a hex board.
    Hex,
}

impl NetworkKind {
    /// The weights that are built in.
    pub fn built_in_file(self) -> &'static [u8] {
        match self {
            Self::Duel => include_bytes!("duel.weights"),
            Self::Melee => include_bytes!("melee.weights"),
            Self::Hex => include_bytes!("hex.weights"),
        }
    }

    pub(crate) fn of(position: &Position) -> Self {
        match (position.board().topology(), position.players_left()) {
            (Topology::Hex, _) => Self::Hex,
            (_, 2) => Self::Duel,
            _ => Self::Melee,
        }
    }
}

/// The layers after the sum over the board, as rows of a list of vectors.
pub(crate) mod head {
    use super::{CONTEXTS, WIDTH};

    /// One for each lane of the sum.
    pub const HIDDEN: usize = 0;
    /// One for each hidden unit.
    pub const POLICY: usize = HIDDEN + WIDTH;
    pub const POLICY_BIAS: usize = POLICY + WIDTH;
    pub const SIZE: usize = POLICY_BIAS + 1;
    pub const VALUE: usize = SIZE + 1;
    /// One for each context.
    pub const BIAS: usize = VALUE + 1;
    pub const ROWS: usize = BIAS + CONTEXTS;
}

/// The first row of the pair (kept, passed) for a code. A pattern's vectors are its code's plus its shape's.
#[inline(always)]
pub(crate) fn code_row(code: usize) -> usize {
    head::ROWS + 2 * code
}

/// Likewise for a shape around a cell in some state.
#[inline(always)]
pub(crate) fn shape_row(shape: usize, code: usize) -> usize {
    head::ROWS + 2 * CODES + 2 * (shape * STATES + code % STATES)
}

pub(crate) fn row_count(kind: NetworkKind) -> usize {
    shape_row(shape_count(kind == NetworkKind::Hex), 0)
}

/// A weights file: every row in order, as little-endian 16-bit fixed point.
pub(crate) fn encode(rows: &[Vector]) -> Vec<u8> {
    let fixed = |row: usize, weight: f32| (weight.clamp(-MAX_WEIGHT, MAX_WEIGHT) * unit(row)).round() as i16;
    rows.iter()
        .enumerate()
        .flat_map(|(row, vector)| vector.map(|weight| fixed(row, weight)))
        .flat_map(i16::to_le_bytes)
        .collect()
}

/// `None` if the file is not the size of this kind of network.
fn fixed_point_rows(kind: NetworkKind, file: &[u8]) -> Option<Vec<[i16; WIDTH]>> {
    let numbers: Vec<_> = file.as_chunks().0.iter().map(|&bytes| i16::from_le_bytes(bytes)).collect();
    (file.len() == row_count(kind) * WIDTH * 2).then(|| numbers.as_chunks().0.to_vec())
}

/// The reverse of [`encode`].
pub(crate) fn decode(kind: NetworkKind, file: &[u8]) -> Option<Vec<Vector>> {
    let rows = fixed_point_rows(kind, file)?.into_iter().enumerate();
    Some(rows.map(|(row, vector)| vector.map(|weight| f32::from(weight) / unit(row))).collect())
}

fn unit(row: usize) -> f32 {
    if row < head::ROWS { HEAD_UNIT } else { PATTERN_UNIT }
}

#[inline(always)]
pub(crate) fn hidden_layer(head: &[Vector], input: &Vector, size: f32, context: usize) -> Vector {
    let mut hidden = head[head::BIAS + context];
    add_scaled(&mut hidden, size, &head[head::SIZE]);
    weigh(&mut hidden, input, &head[head::HIDDEN..]);
    for unit in &mut hidden {
        *unit = if *unit > 0.0 { *unit } else { 0.0 };
    }
    hidden
}

/// What to weigh a cell's activation by, for the log-odds of a move there.
#[inline(always)]
pub(crate) fn policy_layer(head: &[Vector], hidden: &Vector) -> Vector {
    let mut policy = head[head::POLICY_BIAS];
    weigh(&mut policy, hidden, &head[head::POLICY..]);
    policy
}

#[inline(always)]
fn weigh(sum: &mut Vector, input: &Vector, rows: &[Vector]) {
    for (&scale, row) in input.iter().zip(rows) {
        add_scaled(sum, scale, row);
    }
}

#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct PatternVectors {
    pub kept: [i16; WIDTH],
    pub passed: [i16; WIDTH],
}

#[repr(align(64))]
pub(super) struct Head(pub [Vector; head::ROWS]);

/// A weights file, laid out for evaluating.
pub(crate) struct Network {
    pub(super) table: Box<[PatternVectors; TABLE_ROWS]>,
    pub(super) head: Box<Head>,
}

impl Network {
    pub fn built_in(kind: NetworkKind) -> &'static Self {
        static NETWORKS: [OnceLock<Network>; 3] = [const { OnceLock::new() }; 3];
        let decode = || Self::decode(kind, kind.built_in_file()).expect("the built-in weights have the right size");
        NETWORKS[kind as usize].get_or_init(decode)
    }

    /// `None` if the file is not the size of this kind of network.
    pub fn decode(kind: NetworkKind, file: &[u8]) -> Option<Self> {
        let rows = fixed_point_rows(kind, file)?;
        // A wall passes nothing on, and no neighbour can make it active.
        let mut table = vec![PatternVectors { kept: [i16::MIN / 2; WIDTH], passed: [0; WIDTH] }; TABLE_ROWS];
        for shape in 0..shape_count(kind == NetworkKind::Hex) {
            for code in (0..CODES).filter(|code| code % STATES != usize::from(WALL)) {
                let sum = |half: usize| {
                    let (own, around) = (rows[code_row(code) + half], rows[shape_row(shape, code) + half]);
                    std::array::from_fn(|lane| own[lane].wrapping_add(around[lane]))
                };
                table[shape * CODES + code] = PatternVectors { kept: sum(0), passed: sum(1) };
            }
        }
        let head = Head(std::array::from_fn(|row| rows[row].map(|weight| f32::from(weight) / HEAD_UNIT)));
        Some(Self { table: table.try_into().ok()?, head: Box::new(head) })
    }

    #[inline(always)]
    pub(super) fn vectors(&self, pattern: u16) -> &PatternVectors {
        &self.table[usize::from(pattern) % TABLE_ROWS]
    }
}
