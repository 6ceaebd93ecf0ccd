//! Random games on a board of one word, with a game in each lane of a vector.
//!
//! A step is the same for every lane, whatever it is doing: try to place an orb, run one wave, and pass the turn if the
//! board is at rest. It is plain integer code that the compiler vectorises, so every instruction set plays the same games.

use crate::cascade::add_orbs;
use crate::cpu::InstructionSet;
use crate::geometry::Masks;
use crate::layout::{DuelWord, Word};
use crate::playout::Playouts;
use crate::{Position, ones, with_cpu};

/// Several vectors, so that one can work while another waits for a result.
const LANES: usize = 32;
/// How many random squares a step tries. One that finds none legal just tries again in the next.
const TRIES: u32 = 3;

type Lanes = [u64; LANES];

/// One game. Seats go round in a queue whose length is a power of two; those that nobody is in pass their turns.
#[derive(Clone, Copy)]
struct Game<const RIVALS: usize> {
    count: [u64; 3],
    /// A game that is over goes on bursting, which keeps the turn with its winner.
    bursting: u64,
    /// The cells of the seats after the mover's, in order. The mover has the rest of those that hold orbs.
    rivals: [u64; RIVALS],
    /// The cells of players who have resigned.
    abandoned: u64,
    /// A bit for each of the coming turns that is a player's first.
    first_turns: u64,
    turns: u64,
    passes: u64,
}

/// The fields of [`Game`], for every lane.
#[repr(align(64))]
struct Games<const RIVALS: usize> {
    count: [Lanes; 3],
    bursting: Lanes,
    rivals: [Lanes; RIVALS],
    abandoned: Lanes,
    first_turns: Lanes,
    turns: Lanes,
    passes: Lanes,
    random: Lanes,
}

/// What is the same in every lane.
#[derive(Clone, Copy)]
struct Rules {
    masks: Masks,
    cols: u32,
    /// Random bits under this mask are a square, or a little past the last.
    squares: u64,
}

/// Plays from a running game on a board of up to 64 squares.
pub(crate) fn play(instructions: InstructionSet, start: &Position, games: u64, seed: u64) -> Playouts {
    let (state, word) = (start.state(), start.state().words[0]);
    let has_abandoned = word.occupied != ones(state.alive).fold(0, |cells, player| cells | word.owned_by(player));
    match state.alive.count_ones() {
        2 if !has_abandoned => play_seats::<1>(instructions, start, games, seed),
        ..=4 => play_seats::<3>(instructions, start, games, seed),
        5..=8 => play_seats::<7>(instructions, start, games, seed),
        _ => play_seats::<15>(instructions, start, games, seed),
    }
}

fn play_seats<const RIVALS: usize>(instructions: InstructionSet, start: &Position, games: u64, seed: u64) -> Playouts {
    let (state, board, geometry) = (start.state(), start.board(), start.board().geometry());
    let mut seats: Vec<_> = ones(state.alive).collect();
    seats.sort_by_key(|&player| player < state.mover);
    let first = Game::<RIVALS>::new(start, &seats);
    let rules =
        Rules { masks: geometry.masks[0], cols: geometry.cols, squares: board.area().next_power_of_two() as u64 - 1 };
    // Looking for games that have ended takes about as long as a step, and leaving one idle wastes its lane.
    let steps = (board.area() / 3).clamp(2, 16);

    let (mut lanes, mut found) = (Games::new(seed), Playouts::default());
    let (mut running, mut waiting) = (0u64, games);
    for lane in 0..games.min(LANES as u64) as usize {
        lanes.set(lane, &first);
        (running, waiting) = (running | 1 << lane, waiting - 1);
    }
    while running != 0 {
        let ended = match geometry.hex {
            true => lanes.run::<true>(instructions, &rules, steps),
            false => lanes.run::<false>(instructions, &rules, steps),
        };
        for lane in ones(ended & running) {
            found.add(seats[lanes.turns[lane] as usize % (RIVALS + 1)], lanes.turns[lane] - lanes.passes[lane] + 1);
            // Every game that starts is played out. Stopping at a total instead would favour short ones.
            if waiting == 0 {
                running ^= 1 << lane;
            } else {
                lanes.set(lane, &first);
                waiting -= 1;
            }
        }
    }
    found
}

impl<const RIVALS: usize> Games<RIVALS> {
    fn new(seed: u64) -> Self {
        let (mut rng, zero) = (fastrand::Rng::with_seed(seed), [0; LANES]);
        let (count, rivals, random) = ([zero; 3], [zero; RIVALS], zero.map(|_| rng.u64(1..=u64::MAX)));
        Self { count, bursting: zero, rivals, abandoned: zero, first_turns: zero, turns: zero, passes: zero, random }
    }

    #[inline(always)]
    fn get(&self, lane: usize) -> Game<RIVALS> {
        let mut rivals = [0; RIVALS];
        for (cells, lanes) in rivals.iter_mut().zip(&self.rivals) {
            *cells = lanes[lane];
        }
        Game {
            count: [self.count[0][lane], self.count[1][lane], self.count[2][lane]],
            bursting: self.bursting[lane],
            rivals,
            abandoned: self.abandoned[lane],
            first_turns: self.first_turns[lane],
            turns: self.turns[lane],
            passes: self.passes[lane],
        }
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, game: &Game<RIVALS>) {
        [self.count[0][lane], self.count[1][lane], self.count[2][lane]] = game.count;
        for (lanes, &cells) in self.rivals.iter_mut().zip(&game.rivals) {
            lanes[lane] = cells;
        }
        (self.bursting[lane], self.abandoned[lane]) = (game.bursting, game.abandoned);
        (self.first_turns[lane], self.turns[lane], self.passes[lane]) = (game.first_turns, game.turns, game.passes);
    }

    /// Takes some steps, and returns a bit for each lane whose game is over.
    fn run<const HEX: bool>(&mut self, instructions: InstructionSet, rules: &Rules, steps: usize) -> u64 {
        with_cpu!(instructions, |_cpu| self.step::<HEX>(*rules, steps))
    }

    #[inline(always)]
    fn step<const HEX: bool>(&mut self, rules: Rules, steps: usize) -> u64 {
        for _ in 0..steps {
            for lane in 0..LANES {
                let mut game = self.get(lane);
                self.random[lane] = xorshift(self.random[lane]);
                game.step::<HEX>(&rules, self.random[lane]);
                self.set(lane, &game);
            }
        }
        let mut ended = 0;
        for lane in 0..LANES {
            let game = self.get(lane);
            ended |= u64::from((game.bursting != 0) & (game.rivals_cells() == 0)) << lane;
        }
        ended
    }
}

/// Marsaglia's generator. Better ones need a 64-bit multiplication, which AVX2 does not have.
#[inline(always)]
fn xorshift(state: u64) -> u64 {
    let state = state ^ state << 13;
    let state = state ^ state >> 7;
    state ^ state << 17
}

#[inline(always)]
fn only_if(condition: bool, bits: u64) -> u64 {
    if condition { bits } else { 0 }
}

impl<const RIVALS: usize> Game<RIVALS> {
    /// `seats` are the players who are in, from the mover on.
    fn new(start: &Position, seats: &[usize]) -> Self {
        let word = start.state().words[0];
        let cells = |seat: usize| seats.get(seat).map_or(0, |&player| word.owned_by(player));
        Self {
            count: word.count,
            bursting: 0,
            rivals: std::array::from_fn(|rival| cells(rival + 1)),
            abandoned: (0..seats.len()).fold(word.occupied, |left, seat| left ^ cells(seat)),
            first_turns: (0..seats.len()).map(|seat| u64::from(cells(seat) == 0) << seat).sum(),
            turns: 0,
            passes: 0,
        }
    }

    #[inline(always)]
    fn rivals_cells(&self) -> u64 {
        let mut all = 0;
        for cells in self.rivals {
            all |= cells;
        }
        all
    }

    /// Between two players nobody passes and nothing is abandoned, and saying so saves the work.
    const IS_DUEL: bool = RIVALS == 1;

    #[inline(always)]
    fn theirs(&self) -> u64 {
        self.rivals_cells() | only_if(!Self::IS_DUEL, self.abandoned)
    }

    #[inline(always)]
    fn step<const HEX: bool>(&mut self, rules: &Rules, random: u64) {
        let Rules { masks, cols, squares } = rules;
        let mut word = DuelWord { count: self.count, bursting: self.bursting, ..Word::default() };
        let is_out = (word.holding_orbs::<HEX>(masks) & !self.theirs() == 0) & (self.first_turns & 1 == 0);
        let passes = !Self::IS_DUEL & is_out & (word.bursting == 0);
        let legal = only_if((word.bursting == 0) & !passes, masks.cells & !self.theirs());
        let mut orb = 0;
        for attempt in 0..TRIES {
            let square = legal & 1 << (random >> (58 - 19 * attempt) & squares & 63);
            orb = if square != 0 { square } else { orb };
        }
        let mut carry = orb;
        for plane in &mut word.count[..if HEX { 3 } else { 2 }] {
            (*plane, carry) = (*plane ^ carry, *plane & carry);
        }

        let burst = word.bursting | carry;
        let changed = add_orbs::<HEX>(masks, &mut word, burst, masks.look_within::<HEX>(*cols, burst));
        for cells in &mut self.rivals {
            *cells &= !changed;
        }
        self.abandoned &= !only_if(!Self::IS_DUEL, changed);
        (self.count, self.bursting) = (word.count, word.bursting | only_if(self.rivals_cells() == 0, burst));

        let ends_turn = ((orb | burst != 0) | passes) & (self.bursting == 0);
        let mut last = word.holding_orbs::<HEX>(masks) & !self.theirs();
        for cells in self.rivals.iter_mut().rev() {
            (*cells, last) = (if ends_turn { last } else { *cells }, *cells);
        }
        self.first_turns >>= u64::from(!Self::IS_DUEL & ends_turn);
        self.turns += u64::from(ends_turn);
        self.passes += u64::from(passes);
    }
}
