//! A position as the network is told of it, from the side of one player: the viewer.

use super::head::{self, MOST_PLAYERS, SHARES};

/// What is known of each cell, as bit planes. A cell's bits, in this order, are its code.
pub(crate) mod plane {
    /// With the next: 0 for an empty cell, 3 for a critical one, 2 for one orb short of that, and otherwise 1.
    pub const ODD: usize = 0;
    pub const NEARLY_FULL: usize = 1;
    /// It belongs to another player. The bits up to here are the cell's state, which is all that its neighbours see.
    pub const THEIRS: usize = 2;
    /// One of the viewer's cascades would hit it. This and the next two are each followed by the same for the others'.
    pub const REACH: usize = 3;
    /// One would burst it.
    pub const BURSTS: usize = 5;
    /// The one that captures most would hit it.
    pub const BIGGEST: usize = 7;
    /// The planes from here on are empty unless three or more players are in. It belongs to the rival with most cells.
    pub const LEADER: usize = 9;
    /// It belongs to one rival, and another's cascade would hit it.
    pub const CROSSFIRE: usize = 10;
    /// A cascade of the rival who moves next would hit it.
    pub const NEXT_REACH: usize = 11;
    pub const COUNT: usize = 12;
}

/// Whether a cell can have this code. Most of a code's bits are set only within reach, or only on a rival's cell.
pub(crate) fn can_occur(code: usize) -> bool {
    use plane::*;
    let sides = [0, 1].map(|side| [(BURSTS + side, REACH + side), (BIGGEST + side, REACH + side)]);
    let others = [(LEADER, THEIRS), (CROSSFIRE, THEIRS), (CROSSFIRE, REACH + 1), (NEXT_REACH, REACH + 1)];
    sides.as_flattened().iter().chain(&others).all(|&(bit, needs)| code >> bit & 1 <= code >> needs & 1)
}

pub(crate) type Planes = [u64; plane::COUNT];

#[derive(Clone)]
pub(crate) struct Features {
    /// For each word of the board.
    pub planes: Box<[Planes]>,
    /// The rows of the head that describe the position as a whole.
    pub biases: [u8; 3],
    /// Set for a network that expects a cascade to be traced only through chains of critical cells.
    pub follows_only_chains: bool,
}

impl Features {
    pub fn new(words: usize) -> Self {
        Self { planes: vec![Planes::default(); words].into(), biases: [0; 3], follows_only_chains: false }
    }

    /// How many players are still in, and how many of them move before the viewer.
    #[inline(always)]
    pub fn set_turn(&mut self, alive: u64, mover: usize, viewer: usize) {
        let before = |player: usize| (alive & ((1 << player) - 1)).count_ones() as usize;
        let players = alive.count_ones() as usize;
        let wait = before(viewer) + if viewer < mover { players } else { 0 } - before(mover);
        let turn = (players.min(MOST_PLAYERS) - 1) * MOST_PLAYERS + wait.min(MOST_PLAYERS - 1);
        self.biases[0] = (head::TURN + turn) as u8;
    }

    /// For the viewer and then for the others: how many cells their biggest attack captures, and out of how many.
    #[inline(always)]
    pub fn set_stakes(&mut self, stakes: [(u32, u32); 2]) {
        for (side, (captures, cells)) in stakes.into_iter().enumerate() {
            let share = captures * (SHARES as u32 - 1) / cells.max(1);
            self.biases[1 + side] = (head::STAKES + side * SHARES + share as usize) as u8;
        }
    }
}
