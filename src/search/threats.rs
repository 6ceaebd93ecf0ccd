//! Threats: the cascades that are waiting to happen, as one player (the viewer) sees them.

use chain_reaction_engine::layout::Layout;
use chain_reaction_engine::state::State;
use chain_reaction_engine::{Geometry, ones};

/// Sets of cells. A cell is critical when one more orb would burst it, and a chain is a connected group of those.
pub(crate) struct Threats<L: Layout> {
    pub critical: L::Cells,
    pub mine: L::Cells,
    pub theirs: L::Cells,
    pub viewer: usize,
    words: usize,
}

#[inline(always)]
fn collect<L: Layout>(words: usize, word: impl Fn(usize) -> u64) -> L::Cells {
    let mut cells = L::NO_CELLS;
    for (index, bits) in cells.as_mut()[..words].iter_mut().enumerate() {
        *bits = word(index);
    }
    cells
}

impl<L: Layout> Threats<L> {
    #[inline(always)]
    pub fn new(state: &State<L>, viewer: usize) -> Self {
        let words = state.words();
        Self {
            critical: collect::<L>(words.len(), |at| words[at].count[0] & words[at].count[1] & words[at].count[2]),
            mine: collect::<L>(words.len(), |at| words[at].owned_by(viewer)),
            theirs: collect::<L>(words.len(), |at| words[at].foreign(viewer)),
            viewer,
            words: words.len(),
        }
    }

    /// What the viewer's chains would hit if set off, and what the other players' would. It leaves out cells that
    /// burst only because two orbs land on them.
    #[inline(always)]
    pub fn reaches(&self, geometry: &Geometry, state: &State<L>) -> [L::Cells; 2] {
        // Nobody can set off the cells of a player who has resigned.
        let rivals = |at: usize| {
            ones(state.alive ^ (1 << self.viewer)).fold(0, |all, rival| all | state.words()[at].owned_by(rival))
        };
        let rivals = if L::DUEL { self.theirs } else { collect::<L>(self.words(), rivals) };
        [self.reach(geometry, self.mine), self.reach(geometry, rivals)]
    }

    #[inline(always)]
    fn words(&self) -> usize {
        if L::SMALL { L::NO_CELLS.as_ref().len() } else { self.words }
    }

    /// The chains that have a cell in `from`, and their neighbours.
    #[inline(always)]
    fn reach(&self, geometry: &Geometry, from: L::Cells) -> L::Cells {
        let (critical, words) = (self.critical.as_ref(), self.words());
        let mut reach = collect::<L>(words, |at| from.as_ref()[at] & critical[at]);
        loop {
            let mut grown = 0;
            for at in 0..words {
                let lit = |at: usize| if at < words { reach.as_ref()[at] & critical[at] } else { 0 };
                let hit = geometry.neighbours(at, [lit(at.wrapping_sub(1)), lit(at), lit(at + 1)]);
                grown |= hit & critical[at] & !reach.as_ref()[at];
                reach.as_mut()[at] |= hit;
            }
            if grown == 0 {
                return reach;
            }
        }
    }

    /// The attacks, which are this game's captures: one of the viewer's cells from each chain that they can set off and
    /// that touches another player.
    #[inline(always)]
    pub fn attacks(&self, geometry: &Geometry) -> impl Iterator<Item = usize> {
        let (theirs, words) = (self.theirs.as_ref(), self.words());
        let around = move |at: usize| if at < words { theirs[at] } else { 0 };
        let mut left = collect::<L>(words, |at| {
            let touching = geometry.neighbours(at, [around(at.wrapping_sub(1)), around(at), around(at + 1)]);
            self.critical.as_ref()[at] & self.mine.as_ref()[at] & touching
        });
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let word = left.as_ref()[..words].iter().position(|&bits| bits != 0)?;
                let at = left.as_ref()[word].trailing_zeros() as usize;
                let chain = self.reach(geometry, collect::<L>(words, |index| u64::from(index == word) << at));
                left = collect::<L>(words, |index| left.as_ref()[index] & !chain.as_ref()[index]);
                Some(word * 64 + at)
            },
        )
    }

    /// Whether a legal move bursts.
    #[inline(always)]
    pub fn bursts(&self, index: usize) -> bool {
        self.critical.as_ref()[index / 64] >> (index % 64) & 1 != 0
    }
}
