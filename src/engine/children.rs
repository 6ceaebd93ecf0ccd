//! Every move of a small two-player grid at once, with a move in each lane of a vector.
//!
//! One cascade after another spends most of its time on branches that cannot be predicted. Here every lane takes the same
//! steps until the last has come to rest. Lanes have 32 bits, so that one vector usually holds all the moves.

use crate::bits::full_add;
use crate::cpu::InstructionSet;
use crate::layout::Layout;
use crate::state::State;
use crate::{Geometry, ones, with_cpu};

const LANES: usize = 16;

type Lanes = [u32; LANES];

/// A board as its mover sees it: the two low planes of `Word::count`, and the other player's cells.
pub type Planes = [u32; 3];

/// Whether the mover can win at once. If not, `safe` is told of every move after which the other player cannot, and
/// rarely of one after which they can. It gets a row-major index, and the board that the move leaves.
///
/// The game is between two players, on a grid of up to 32 squares, and is not over.
#[inline(always)]
pub fn wins_or_safe_moves<L: Layout>(
    instructions: InstructionSet,
    geometry: &Geometry,
    state: &State<L>,
    mut safe: impl FnMut(usize, Planes),
) -> bool {
    let word = &state.words()[0];
    let start = Board {
        count: [word.count[0] as u32, word.count[1] as u32],
        theirs: word.foreign(state.mover) as u32,
        bursting: 0,
    };
    let (mut legal, mut moves) = (state.legal(geometry, 0) as u32, Moves::default());
    while legal != 0 {
        let used = (1 << legal.count_ones().min(LANES as u32)) - 1;
        for orb in &mut moves.orbs {
            *orb = lowest(legal);
            legal ^= *orb;
        }
        let Some(losing) = moves.play(instructions, geometry, &start) else { return true };
        for lane in ones(used & !losing) {
            let Board { count: [ones, twos], theirs, .. } = moves.after.get(lane);
            safe(moves.orbs[lane].trailing_zeros() as usize, [ones, twos, theirs]);
        }
    }
    false
}

/// `Masks`, for a grid of up to 32 squares.
#[derive(Clone, Copy)]
struct Grid {
    cols: u32,
    has_neighbour: [u32; 4],
    bias: [u32; 2],
}

/// A board as the player to move sees it. They have the rest of the cells that hold orbs.
#[derive(Clone, Copy)]
struct Board {
    count: [u32; 2],
    theirs: u32,
    bursting: u32,
}

impl Board {
    #[inline(always)]
    fn place(&mut self, orb: u32) {
        let [ones, twos] = self.count;
        self.count = [ones ^ orb, twos ^ (ones & orb)];
        self.bursting |= ones & twos & orb;
    }

    /// What `add_orbs` does to a word.
    #[inline(always)]
    fn wave(&mut self, Grid { cols, has_neighbour, .. }: Grid) {
        let burst = self.bursting;
        let around = [burst << 1, burst >> 1, burst.wrapping_shl(cols), burst.wrapping_shr(cols)];
        let from = |side: usize| (around[side] & has_neighbour[side]) | (burst & !has_neighbour[side]);
        let (first_sum, first_carry) = full_add(from(0), from(1), self.count[0]);
        let (ones, second_carry) = full_add(from(2), from(3), first_sum);
        let (twos, bursting) = full_add(first_carry, self.count[1], second_carry);
        *self = Self { count: [ones, twos], theirs: self.theirs & !(from(0) | from(1) | from(2) | from(3)), bursting };
    }

    #[inline(always)]
    fn own_cells(&self, grid: Grid) -> u32 {
        ((self.count[0] ^ grid.bias[0]) | (self.count[1] ^ grid.bias[1])) & !self.theirs
    }
}

/// The fields of [`Board`], for every lane.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Boards([Lanes; 4]);

impl Boards {
    #[inline(always)]
    fn get(&self, lane: usize) -> Board {
        let [ones, twos, theirs, bursting] = &self.0;
        Board { count: [ones[lane], twos[lane]], theirs: theirs[lane], bursting: bursting[lane] }
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, board: Board) {
        let [ones, twos, theirs, bursting] = &mut self.0;
        ([ones[lane], twos[lane]], theirs[lane], bursting[lane]) = (board.count, board.theirs, board.bursting);
    }
}

#[derive(Default)]
struct Moves {
    /// A bit for each lane's move, or none.
    orbs: Lanes,
    /// As the other player sees them.
    after: Boards,
}

impl Moves {
    /// Returns a bit for each lane in which the other player can then win at once, or `None` if a move wins.
    #[inline(never)]
    fn play(&mut self, instructions: InstructionSet, geometry: &Geometry, start: &Board) -> Option<u64> {
        let masks = &geometry.masks[0];
        let grid = Grid {
            cols: geometry.cols,
            has_neighbour: std::array::from_fn(|side| masks.has_neighbour[side] as u32),
            bias: std::array::from_fn(|place| masks.bias[place] as u32),
        };
        with_cpu!(instructions, |_cpu| {
            self.after = settle(grid, start, &self.orbs)?;
            Some(winning_replies(grid, &self.after, &self.orbs))
        })
    }
}

/// Plays a move in each lane, and passes the turn. `None` if one of them wins.
#[inline(always)]
fn settle(grid: Grid, start: &Board, orbs: &Lanes) -> Option<Boards> {
    let (mut boards, mut busy) = (Boards::default(), 0);
    for (lane, &orb) in orbs.iter().enumerate() {
        let mut board = *start;
        board.place(orb);
        boards.set(lane, board);
        busy |= board.bursting;
    }
    while busy != 0 {
        let mut won = 0;
        busy = 0;
        for lane in 0..LANES {
            let (mut board, burst) = (boards.get(lane), boards.get(lane).bursting);
            board.wave(grid);
            boards.set(lane, board);
            (won, busy) = (won | (burst & all_if(board.theirs == 0)), busy | board.bursting);
        }
        if won != 0 {
            return None;
        }
    }
    for lane in 0..LANES {
        let board = boards.get(lane);
        boards.set(lane, Board { theirs: board.own_cells(grid), ..board });
    }
    Some(boards)
}

/// A bit for each lane with a move in which the mover can win at once. A lane tries its critical cells one after another.
/// It skips those that have burst in an earlier try, because their cascades are nearly always part of that one.
#[inline(always)]
fn winning_replies(grid: Grid, starts: &Boards, orbs: &Lanes) -> u64 {
    let (mut boards, mut untried, mut wins, mut busy) = (*starts, [0; LANES], [0; LANES], 0);
    for lane in 0..LANES {
        let board = starts.get(lane);
        untried[lane] = board.own_cells(grid) & board.count[0] & board.count[1] & all_if(orbs[lane] != 0);
        busy |= untried[lane];
    }
    while busy != 0 {
        busy = 0;
        for lane in 0..LANES {
            let (start, mut board) = (starts.get(lane), boards.get(lane));
            let is_at_rest = all_if(board.bursting == 0);
            let restart = |fresh: u32, now: u32| (fresh & is_at_rest) | (now & !is_at_rest);
            board.count = [restart(start.count[0], board.count[0]), restart(start.count[1], board.count[1])];
            board.theirs = restart(start.theirs, board.theirs);
            board.place(lowest(untried[lane]) & is_at_rest);
            untried[lane] &= !board.bursting;
            board.wave(grid);
            let has_won = all_if(board.theirs == 0);
            (wins[lane], untried[lane]) = (wins[lane] | has_won, untried[lane] & !has_won);
            board.bursting &= !has_won;
            boards.set(lane, board);
            busy |= board.bursting | untried[lane];
        }
    }
    u64::from((0..LANES).fold(0, |lanes, lane| lanes | (wins[lane] & 1 << lane)))
}

#[inline(always)]
fn lowest(bits: u32) -> u32 {
    bits & bits.wrapping_neg()
}

#[inline(always)]
fn all_if(condition: bool) -> u32 {
    u32::from(condition).wrapping_neg()
}
