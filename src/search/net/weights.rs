//! The weights, and the ones that are built in.

use std::sync::OnceLock;

use chain_reaction_engine::{Position, Topology};

use super::WIDTH;
use super::features::plane;
use super::head::{self, Head};
use super::shapes::{STATES, Shapes};

/// What 1.0 is in a pattern's vectors.
pub(crate) const PATTERN_UNIT: f32 = 32.0;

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
    pub(crate) const ALL: [Self; 3] = [Self::Duel, Self::Melee, Self::Hex];

    /// The weights that are built in.
    pub fn built_in_file(self) -> &'static [u8] {
        match self {
            Self::Duel => include_bytes!("duel.weights"),
            Self::Melee => include_bytes!("melee.weights"),
            Self::Hex => include_bytes!("hex.weights"),
        }
    }

    /// As the command line has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Duel => "duel",
            Self::Melee => "melee",
            Self::Hex => "hex",
        }
    }

    /// The kind that evaluates this position.
    pub fn of(position: &Position) -> Self {
        match (position.board().topology(), position.players_left()) {
            (Topology::Hex, _) => Self::Hex,
            (_, 2) => Self::Duel,
            _ => Self::Melee,
        }
    }

    /// How many codes a cell can have.
    pub(crate) fn codes(self) -> usize {
        1 << if self == Self::Duel { plane::LEADER } else { plane::COUNT }
    }
}

/// A vector of the integer layers. Each half is one factor of an activation.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Bytes(pub [i8; 2 * WIDTH]);

impl Bytes {
    pub const ZERO: Self = Self([0; 2 * WIDTH]);

    /// The sum, which saturates.
    #[inline(always)]
    pub fn plus(&self, other: &Self) -> Self {
        let (mut sum, other) = (self.0, other.0);
        for lane in 0..2 * WIDTH {
            sum[lane] = sum[lane].saturating_add(other[lane]);
        }
        Self(sum)
    }
}

/// A pattern's vectors are its code's plus its shape's.
#[derive(Clone, Copy)]
pub(crate) struct PatternVectors {
    pub kept: Bytes,
    pub passed: Bytes,
}

/// One set of weights.
#[derive(Clone)]
pub struct Network {
    pub(crate) kind: NetworkKind,
    pub(crate) shapes: &'static Shapes,
    /// A row for each shape around a cell in each state, and then one for each code.
    pub(crate) patterns: Vec<PatternVectors>,
    pub(crate) head: Box<Head>,
    /// As those of the first format did, it expects a cascade to be traced only through chains of critical cells.
    pub(crate) follows_only_chains: bool,
}

impl Network {
    pub(crate) fn zero(kind: NetworkKind) -> Self {
        let shapes = Shapes::of(kind == NetworkKind::Hex);
        let zero = PatternVectors { kept: Bytes::ZERO, passed: Bytes::ZERO };
        let patterns = vec![zero; shapes.examples.len() * STATES + kind.codes()];
        Self { kind, shapes, patterns, head: Box::new(Head([[0.0; WIDTH]; head::ROWS])), follows_only_chains: false }
    }

    pub(crate) fn built_in(kind: NetworkKind) -> &'static Self {
        static NETWORKS: [OnceLock<Network>; 3] = [const { OnceLock::new() }; 3];
        let decode = || Self::decode(kind.built_in_file(), kind).expect("the built-in weights are valid");
        NETWORKS[kind as usize].get_or_init(decode)
    }

    /// What levels 1 to 9 play with. These are never trained again, so that those levels keep their strength.
    pub(crate) fn anchor(kind: NetworkKind) -> &'static Self {
        static NETWORKS: [OnceLock<Network>; 3] = [const { OnceLock::new() }; 3];
        let file: &[u8] = match kind {
            NetworkKind::Duel => include_bytes!("anchors/duel.weights"),
            NetworkKind::Melee => include_bytes!("anchors/melee.weights"),
            NetworkKind::Hex => include_bytes!("anchors/hex.weights"),
        };
        NETWORKS[kind as usize].get_or_init(|| Self::decode(file, kind).expect("the built-in weights are valid"))
    }

    /// The games that it is for.
    pub fn kind(&self) -> NetworkKind {
        self.kind
    }

    #[inline(always)]
    pub(crate) fn shape_row(shape: usize, code: usize) -> usize {
        shape * STATES + code % STATES
    }

    #[inline(always)]
    pub(crate) fn code_row(&self, code: usize) -> usize {
        Self::shape_row(self.shapes.examples.len(), 0) + code
    }

    /// The same weights as another kind. Codes that it did not have start as the nearest that it did. `None` if one is
    /// for grids and the other is not.
    pub(crate) fn converted(&self, kind: NetworkKind) -> Option<Self> {
        let mut patterns = self.patterns[..self.code_row(0)].to_vec();
        patterns.extend((0..kind.codes()).map(|code| self.patterns[self.code_row(code % self.kind.codes())]));
        let is_alike = (kind == NetworkKind::Hex) == (self.kind == NetworkKind::Hex);
        is_alike.then(|| Self {
            kind,
            patterns,
            shapes: self.shapes,
            head: self.head.clone(),
            follows_only_chains: false,
        })
    }
}
