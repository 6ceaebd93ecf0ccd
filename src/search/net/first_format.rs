//! Reading the weights files of the first format, which had no first line.
//!
//! Their network had one hidden layer, five bits in a code, no order among a cell's neighbours, and no second factor in
//! an activation. Today's can do all that it did, apart from rounding.

use super::file::HEAD_UNIT;
use super::shapes::STATES;
use super::weights::{Bytes, Network, NetworkKind, PATTERN_UNIT, PatternVectors};
use super::{WIDTH, head, nearest};

const CODES: usize = 32;
const UNIT: f32 = 128.0;
const HEAD_ROWS: usize = head::STAKES - WIDTH;

/// `None` if the file has the size of no such network.
pub(super) fn decode(file: &[u8], guess: NetworkKind) -> Option<Network> {
    let size = |shapes: usize| (HEAD_ROWS + 2 * CODES + 2 * STATES * shapes) * WIDTH * 2;
    let grid = if guess == NetworkKind::Hex { NetworkKind::Duel } else { guess };
    let (kind, _) =
        [(grid, 330), (NetworkKind::Hex, 462)].into_iter().find(|&(_, shapes)| file.len() == size(shapes))?;
    let numbers: Vec<_> = file.as_chunks().0.iter().map(|&bytes| f32::from(i16::from_le_bytes(bytes))).collect();
    let (head_rows, pairs) = numbers.as_chunks::<WIDTH>().0.split_at(HEAD_ROWS);

    let mut network = Network { follows_only_chains: true, ..Network::zero(kind) };
    for (row, vector) in (head::FIRST..head::SECOND).chain(head::POLICY..).zip(head_rows) {
        network.head.0[row] = vector.map(|weight| weight / HEAD_UNIT);
    }
    // A layer that gives nothing but zeros could never learn.
    network.head.0[head::SECOND_BIAS] = [8.0 / HEAD_UNIT; WIDTH];

    let vector = |row: usize, second_factor: f32| {
        let weight = |lane: usize| pairs[row].get(lane).map_or(second_factor, |weight| weight / UNIT);
        Bytes(std::array::from_fn(|lane| nearest(weight(lane) * PATTERN_UNIT).clamp(-127, 127) as i8))
    };
    let pair =
        |at: usize, factor: f32| PatternVectors { kept: vector(2 * at, factor), passed: vector(2 * at + 1, 0.0) };
    for code in 0..kind.codes() {
        let row = network.code_row(code);
        network.patterns[row] = pair(code % CODES, 1.0);
    }
    for (shape, states) in network.shapes.examples.iter().enumerate() {
        for state in 0..STATES {
            network.patterns[Network::shape_row(shape, state)] = pair(CODES + rank(states) * STATES + state, 0.0);
        }
    }
    Some(network)
}

/// A shape's number was the rank of its sorted states among all such lists. Hex boards left out states 1 and 5.
fn rank(states: &[u8]) -> usize {
    let class = |&state: &u8| if states.len() == 6 { state - u8::from(state > 1) - u8::from(state > 5) } else { state };
    let mut classes: Vec<_> = states.iter().map(class).map(usize::from).collect();
    classes.sort_unstable();
    let choose =
        |(place, &class): (usize, &usize)| (1..=place).fold(class, |so_far, step| so_far * (class + step) / (step + 1));
    classes.iter().enumerate().map(choose).sum()
}
