//! Threats: the cascades that are waiting to happen, as one player (the viewer) sees them.
//!
//! A cell is critical when one more orb would burst it. What a move there would do is worked out as if each cell burst
//! at most once. That is far quicker than playing the move, and short of `MAX_STEPS` it never claims a cell that the
//! move would not reach.

use chain_reaction_engine::layout::Layout;
use chain_reaction_engine::state::State;
use chain_reaction_engine::{Geometry, Masks, ones};

use crate::net::features::{Features, plane};

/// The most attacks that are listed for a position.
const MAX_ATTACKS: usize = 3;
/// After this many steps of one word each, a player's remaining cascades are followed all at once. Only a huge board
/// takes so many, and there the work would otherwise grow with the square of the area.
const MAX_STEPS: u32 = 4096;

/// A move that sets off a cascade that captures something. Comparing two compares what they capture.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Attack(u32);

impl Attack {
    #[inline(always)]
    fn new(index: usize, captures: u32) -> Self {
        Self(captures << 12 | index as u32)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize & 0xfff
    }

    /// How many of the other players' cells it takes, at least.
    #[inline(always)]
    pub fn captures(self) -> u32 {
        self.0 >> 12
    }
}

/// The viewer's biggest attacks, biggest first, and then any that capture nothing.
pub(crate) type Attacks = [Attack; MAX_ATTACKS];

/// What the search needs to know of a position's threats.
#[derive(Clone, Copy, Default)]
pub(crate) struct Threats {
    pub attacks: Attacks,
    /// Whether another player could take all of the viewer's cells with one move.
    pub is_in_danger: bool,
}

impl Threats {
    /// Also describes the position for the network, in `features`.
    #[inline(always)]
    pub fn find<L: Layout>(geometry: &Geometry, state: &State<L>, viewer: usize, features: &mut Features) -> Self {
        match geometry.hex {
            true => Self::find_on::<L, true>(geometry, state, viewer, features),
            false => Self::find_on::<L, false>(geometry, state, viewer, features),
        }
    }

    #[inline(always)]
    fn find_on<L: Layout, const HEX: bool>(
        geometry: &Geometry,
        state: &State<L>,
        viewer: usize,
        features: &mut Features,
    ) -> Self {
        let words = state.words();
        let planes = &mut features.planes[..words.len()];
        let (mut my_cells, mut their_cells) = (0, 0);
        for (planes, word) in planes.iter_mut().zip(words) {
            let nearly_full = word.occupied & word.count[1] & word.count[2];
            *planes = Default::default();
            planes[plane::ODD] = (nearly_full & word.count[0]) | (word.occupied ^ nearly_full);
            planes[plane::NEARLY_FULL] = nearly_full;
            planes[plane::THEIRS] = word.foreign(viewer);
            my_cells += word.owned_by(viewer).count_ones();
            their_cells += word.foreign(viewer).count_ones();
        }

        let (mut attacks, mut biggest) = (Attacks::default(), [0; 2]);
        let is_melee = !L::DUEL && state.alive.count_ones() > 2;
        let next_rival = if is_melee { next_rival(state, viewer) } else { usize::MAX };
        let mut cascade = Outline::<L>::new(features.follows_only_chains);
        // Nobody can set off the cells of a player who has resigned.
        for player in ones(if L::DUEL { 0b11 } else { state.alive }) {
            let side = usize::from(player != viewer);
            let victims = |at: usize| if side == 0 { words[at].foreign(viewer) } else { words[at].owned_by(viewer) };
            let (mut left, mut reach, mut bursts) = (L::NO_CELLS, L::NO_CELLS, L::NO_CELLS);
            for (at, word) in words.iter().enumerate() {
                left.as_mut()[at] = word.owned_by(player) & word.critical();
            }
            cascade.steps = 0;
            while let Some(index) = cascade.start(&left.as_ref()[..words.len()]) {
                cascade.spread::<HEX>(geometry, state);
                let mut captures = 0;
                for at in cascade.words() {
                    left.as_mut()[at] &= !cascade.bursts.as_ref()[at];
                    bursts.as_mut()[at] |= cascade.bursts.as_ref()[at];
                    reach.as_mut()[at] |= cascade.reach.as_ref()[at];
                    captures += (cascade.reach.as_ref()[at] & victims(at)).count_ones();
                }
                // Equal attacks are all marked, so that mirroring the board changes nothing.
                let (is_bigger, is_biggest) = (captures > biggest[side], captures >= biggest[side].max(1));
                if L::SMALL || is_biggest {
                    for (planes, &reach) in planes.iter_mut().zip(cascade.reach.as_ref()) {
                        let marks = &mut planes[plane::BIGGEST + side];
                        *marks = (if is_bigger { 0 } else { *marks }) | if is_biggest { reach } else { 0 };
                    }
                }
                biggest[side] = biggest[side].max(captures);
                if side == 0 {
                    let mut attack = Attack::new(index, captures);
                    for listed in &mut attacks {
                        (*listed, attack) = (attack.max(*listed), attack.min(*listed));
                    }
                }
            }
            for (at, planes) in planes.iter_mut().enumerate() {
                let reach = reach.as_ref()[at];
                planes[plane::REACH + side] |= reach;
                planes[plane::BURSTS + side] |= bursts.as_ref()[at];
                if is_melee && side == 1 {
                    planes[plane::CROSSFIRE] |= reach & words[at].foreign(player) & words[at].foreign(viewer);
                    planes[plane::NEXT_REACH] |= if player == next_rival { reach } else { 0 };
                }
            }
        }
        if is_melee {
            let cells = |&player: &usize| state.cell_count(player);
            let leader = ones(state.alive ^ (1 << viewer)).max_by_key(cells).unwrap_or(viewer);
            planes.iter_mut().zip(words).for_each(|(planes, word)| planes[plane::LEADER] = word.owned_by(leader));
        }
        features.set_turn(if L::DUEL { 0b11 } else { state.alive }, state.mover, viewer);
        features.set_stakes([(biggest[0], their_cells), (biggest[1], my_cells)]);
        Self { attacks, is_in_danger: biggest[1] >= my_cells.max(1) }
    }
}

/// The first few moves, in the order of the board, that burst into another player's cell, and only one for each chain.
/// They are worse to try than the biggest attacks, and levels 1 to 9 owe some of their weakness to them.
#[inline(never)]
pub(crate) fn nearest_attacks<L: Layout>(geometry: &Geometry, state: &State<L>) -> [Option<u16>; 8] {
    let (words, mut left) = (state.words(), L::NO_CELLS);
    let theirs = |at: usize| words.get(at).map_or(0, |word| word.foreign(state.mover));
    for (at, word) in words.iter().enumerate() {
        let touching = geometry.neighbours(at, [theirs(at.wrapping_sub(1)), theirs(at), theirs(at + 1)]);
        left.as_mut()[at] = word.owned_by(state.mover) & word.critical() & touching;
    }
    let mut cascade = Outline::<L>::new(true);
    std::array::from_fn(|_| {
        let index = cascade.start(&left.as_ref()[..words.len()])?;
        match geometry.hex {
            true => cascade.spread::<true>(geometry, state),
            false => cascade.spread::<false>(geometry, state),
        }
        cascade.words().for_each(|at| left.as_mut()[at] &= !cascade.bursts.as_ref()[at]);
        Some(index as u16)
    })
}

/// The first of the viewer's rivals to have a turn.
#[inline(always)]
fn next_rival<L: Layout>(state: &State<L>, viewer: usize) -> usize {
    let rivals = state.alive ^ (1 << viewer);
    let later = rivals & (!0 << state.mover);
    (if later != 0 { later } else { rivals }).trailing_zeros() as usize
}

/// One cascade in which no cell bursts twice.
struct Outline<L: Layout> {
    bursts: L::Cells,
    /// The cells that burst or are hit.
    reach: L::Cells,
    /// A bit for each word that holds any of them.
    words: u64,
    steps: u32,
    /// The cells that may burst although they are not critical: all or none.
    may_fill: u64,
}

impl<L: Layout> Outline<L> {
    #[inline(always)]
    fn new(follows_only_chains: bool) -> Self {
        let may_fill = if follows_only_chains { 0 } else { u64::MAX };
        Self { bursts: L::NO_CELLS, reach: L::NO_CELLS, words: 0, steps: 0, may_fill }
    }

    /// Small layouts always take all their words, so that the loops unroll.
    #[inline(always)]
    fn all_or(words: u64) -> impl Iterator<Item = usize> {
        ones(if L::SMALL { (1 << L::NO_CELLS.as_ref().len()) - 1 } else { words })
    }

    #[inline(always)]
    fn words(&self) -> impl Iterator<Item = usize> + use<L> {
        Self::all_or(self.words)
    }

    /// Starts afresh from the first of these cells, and returns it.
    #[inline(always)]
    fn start(&mut self, cells: &[u64]) -> Option<usize> {
        let word = cells.iter().position(|&bits| bits != 0)?;
        let at = cells[word].trailing_zeros() as usize;
        for index in self.words() {
            (self.bursts.as_mut()[index], self.reach.as_mut()[index]) = (u64::from(index == word) << at, 0);
        }
        if !L::SMALL {
            (self.bursts.as_mut()[word], self.words) = (1 << at, 1 << word);
            if self.steps > MAX_STEPS {
                self.bursts.as_mut()[..cells.len()].copy_from_slice(cells);
                self.words = u64::MAX >> (64 - cells.len());
            }
        }
        Some(word * 64 + at)
    }

    /// Bursts every cell that is hit often enough, until there is none.
    #[inline(always)]
    fn spread<const HEX: bool>(&mut self, geometry: &Geometry, state: &State<L>) {
        let (words, mut growing) = (state.words(), self.words);
        let (masks, bursts) = (&geometry.masks[..words.len()], &mut self.bursts.as_mut()[..words.len()]);
        loop {
            let wave = (growing | growing << 1 | growing >> 1) & u64::MAX >> (64 - words.len());
            growing = 0;
            for at in Self::all_or(wave) {
                let burst = |at: usize| bursts.get(at).copied().unwrap_or(0);
                let around = [burst(at.wrapping_sub(1)), burst(at), burst(at + 1)];
                let [once, twice, thrice] = hits::<HEX>(geometry, &masks[at], around);
                let [ones, twos, fours] = words[at].count;
                let filled = ((twice & twos) | (thrice & ones)) & self.may_fill;
                let new = fours & ((once & twos & ones) | filled) & !bursts[at];
                bursts[at] |= new;
                self.reach.as_mut()[at] = once | bursts[at];
                growing |= if L::SMALL { new } else { u64::from(new != 0) << at };
            }
            if !L::SMALL {
                (self.words, self.steps) = (self.words | wave, self.steps + wave.count_ones());
            }
            if growing == 0 {
                return;
            }
        }
    }
}

/// The cells that have at least one, two and three neighbours in a set.
#[inline(always)]
fn hits<const HEX: bool>(geometry: &Geometry, masks: &Masks, set: [u64; 3]) -> [u64; 3] {
    let around = geometry.look_around::<HEX>(masks, set);
    let mut counts = [0; 3];
    for side in (0..if HEX { 6 } else { 4 }).step_by(2) {
        let (a, b) = (around[side] & masks.has_neighbour[side], around[side + 1] & masks.has_neighbour[side + 1]);
        let ([once, twice, thrice], either, both) = (counts, a | b, a & b);
        counts = [once | either, twice | both | (once & either), thrice | (twice & either) | (once & both)];
    }
    counts
}
