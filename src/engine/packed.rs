//! Positions as one byte a square, converted to and from bit planes eight squares at a time.

use crate::bits::{byte_bits, full_add};
use crate::cpu::{Cpu, Portable};
use crate::geometry::Masks;
use crate::layout::WideWord;
use crate::{Player, Position, PositionError, PositionParts, ones};

/// A position without the order in which players went out.
#[derive(Clone, Copy)]
pub struct Packed<'a> {
    /// One for each square: 0 if empty, else orbs + 16 * (owner - 1).
    pub squares: &'a [u8],
    /// The mover's number; 0 once the game is over.
    pub to_move: u8,
    /// A bit for each player who is out.
    pub out: u16,
}

pub(crate) fn orbs_and_owners(squares: &[u8]) -> (Vec<u32>, Vec<u32>) {
    let owner = |&byte: &u8| if byte == 0 { 0 } else { u32::from(byte >> 4) + 1 };
    (squares.iter().map(|byte| u32::from(byte & 15)).collect(), squares.iter().map(owner).collect())
}

/// Plane `n` gets bit `n` of each of up to 64 bytes.
fn to_planes(bytes: &[u8]) -> [u64; 8] {
    let mut padded = [0; 64];
    padded[..bytes.len()].copy_from_slice(bytes);
    std::array::from_fn(|place| byte_bits(&padded, place))
}

/// The orbs on each cell in binary, least significant plane first.
#[inline(always)]
pub(crate) fn orb_planes(word: &WideWord, masks: &Masks, hex: bool) -> [u64; 4] {
    let [one, two, four] = word.count;
    let overflow = if hex { [0, 0, 0, word.bursting] } else { [0, 0, word.bursting, 0] };
    let minus_bias = [!masks.bias[0], !masks.bias[1], !masks.bias[2], !0];
    add(add([one, two, four, 0], overflow, 0), minus_bias, !0)
}

/// Adds in every lane, modulo 16.
#[inline(always)]
fn add(a: [u64; 4], b: [u64; 4], mut carry: u64) -> [u64; 4] {
    std::array::from_fn(|place| {
        let sum;
        (sum, carry) = full_add(a[place], b[place], carry);
        sum
    })
}

impl Position {
    /// Becomes another position on the same board, with as many players. After an error it holds junk.
    #[doc(hidden)]
    pub fn unpack(&mut self, packed: Packed<'_>) -> Result<(), PositionError> {
        if !self.unpack_running_game(packed) {
            *self = self.parts_of(packed).try_into()?;
        }
        Ok(())
    }

    /// The common case, quickly. The validator has the last word on whatever this declines.
    fn unpack_running_game(&mut self, packed: Packed<'_>) -> bool {
        let (masks, state) = (&self.board.geometry().masks, &mut self.state);
        let mut faults = 0;
        for ((word, masks), bytes) in state.words.iter_mut().zip(masks).zip(packed.squares.chunks(64)) {
            let [one, two, four, eight, owner @ ..] = to_planes(bytes);
            let [count @ .., overfull] = add([one, two, four, 0], [masks.bias[0], masks.bias[1], masks.bias[2], 0], 0);
            (word.count, word.bursting, word.occupied, word.owner) = (count, 0, one | two | four, owner);
            let stray_owners = owner.iter().fold(0, |any, plane| any | plane) & !word.occupied;
            let strangers = (0..self.players.into()).fold(word.occupied, |left, player| left & word.foreign(player));
            faults |= eight | overfull | (word.occupied & !masks.cells) | stray_owners | strangers;
        }
        let everyone = (1 << self.players) - 1;
        let (out, mover) = (u64::from(packed.out), usize::from(packed.to_move).wrapping_sub(1));
        (state.alive, state.mover) = (everyone & !out, mover);
        self.places = Default::default();
        for (earlier, player) in ones(out & everyone).enumerate() {
            self.places[player] = self.players - earlier as u8;
        }
        faults == 0
            && out <= everyone
            && state.alive.count_ones() > 1
            && ones(state.alive).any(|player| player == mover)
            && ones(state.alive).all(|player| state.words.iter().any(|word| word.owned_by(player) != 0))
    }

    fn parts_of(&self, packed: Packed<'_>) -> PositionParts {
        let (orbs, owners) = orbs_and_owners(packed.squares);
        let first_in = (!u32::from(packed.out)).trailing_zeros() + 1;
        let over = packed.out.count_ones() + 1 == u32::from(self.players);
        PositionParts {
            board: self.board.clone(),
            players: self.players.into(),
            orbs,
            owners,
            to_move: packed.to_move.into(),
            out: ones(packed.out.into()).map(|player| player as u32 + 1).collect(),
            winner: if over { first_in } else { 0 },
            places: Vec::new(),
        }
    }

    /// Writes the squares into `squares`, which has one byte for each.
    #[doc(hidden)]
    pub fn pack<'a>(&self, squares: &'a mut [u8]) -> Packed<'a> {
        let geometry = self.board.geometry();
        for ((word, masks), bytes) in self.state.words.iter().zip(&geometry.masks).zip(squares.chunks_mut(64)) {
            let [one, two, four, eight] = orb_planes(word, masks, geometry.hex);
            let [a, b, c, d] = word.owner;
            bytes.copy_from_slice(&Portable.planes_to_bytes([one, two, four, eight, a, b, c, d])[..bytes.len()]);
        }
        let out = (((1 << self.players) - 1) ^ self.state.alive) as u16;
        Packed { squares, to_move: self.to_move().map_or(0, Player::number) as u8, out }
    }

    /// Every reply to a move spells the board three times, and reading the planes square by square is too slow for that.
    pub(crate) fn packed_squares(&self) -> Vec<u8> {
        let mut squares = vec![0; self.board.area()];
        self.pack(&mut squares);
        squares
    }

    /// Writes one bit for each square into `mask`, which has just enough bytes.
    #[doc(hidden)]
    pub fn pack_legal_moves(&self, mask: &mut [u8]) {
        for (word, bytes) in mask.chunks_mut(8).enumerate() {
            let legal = if self.state.is_over() { 0 } else { self.state.legal(self.board.geometry(), word) };
            bytes.copy_from_slice(&legal.to_le_bytes()[..bytes.len()]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packing_agrees_with_the_validator_on_played_and_on_damaged_positions() {
        let mut rng = fastrand::Rng::with_seed(1);
        for notation in ["3x3", "9x6 players=3", "9x9 hex", "5x5 hex players=16", "3x4 ..../.#../.... players=4"] {
            let mut played: Position = notation.parse().unwrap();
            let (mut read, mut squares) = (played.clone(), vec![0; played.board.area()]);
            while let Some(cell) = rng.choice(played.legal_moves().collect::<Vec<_>>()) {
                played.play(cell).unwrap();
                let Packed { to_move, out, .. } = played.pack(&mut squares);
                read.unpack(Packed { squares: &squares, to_move, out }).unwrap();
                assert!(read.state == played.state, "{played} was read as {read}");

                for _ in 0..20 {
                    let (mut squares, mut to_move, mut out) = (squares.clone(), to_move, out);
                    match rng.u8(..4) {
                        0 => to_move = rng.u8(..19),
                        1 => out ^= 1 << rng.u8(..16),
                        _ => squares[rng.usize(..played.board.area())] ^= 1 << rng.u8(..8),
                    }
                    let damaged = Packed { squares: &squares, to_move, out };
                    let expected = Position::try_from(played.parts_of(damaged));
                    assert_eq!(read.unpack(damaged).map(|()| read.clone()), expected);
                }
            }
        }
    }
}
