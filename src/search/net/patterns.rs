//! Numbering the patterns: a cell's code, and the shape that its neighbours make.
//!
//! A code has five bits. The low two say how full the cell is: 0 empty, 3 critical, 2 one short of that, else 1. Then
//! come "not the viewer's", "within the viewer's reach" and "within another player's reach".

pub(crate) const CODES: usize = 32;
/// The low three bits of a code, which are all that its neighbours' patterns see.
pub(crate) const STATES: usize = 8;
/// Empty and yet not the viewer's: a hole, or off the board.
pub(crate) const WALL: u8 = 4;

pub(super) const LANES: usize = 16;
type Lanes = [u16; LANES];

/// Numbers the shapes of many cells at once, from their neighbours' codes. The order of neighbours does not matter.
#[inline(always)]
pub(super) fn shapes<const NEIGHBOURS: usize>(codes: [&[u8; LANES]; NEIGHBOURS]) -> Lanes {
    let mut shapes = [0; LANES];
    for lane in 0..LANES {
        let state = |side: usize| u16::from(codes[side % NEIGHBOURS][lane]) % STATES as u16;
        shapes[lane] = if NEIGHBOURS == 4 {
            rank_of_four([state(0), state(1), state(2), state(3)])
        } else {
            // Six neighbours have too many shapes unless those that are far from bursting count as empty.
            let class = |side| {
                let state = state(side);
                if state & 3 == 1 { 0 } else { state - u16::from(state > 1) - u16::from(state > 5) }
            };
            rank_of_six([class(0), class(1), class(2), class(3), class(4), class(5)])
        };
    }
    shapes
}

// A sorted list's rank among all such lists is the sum of (value + place) choose (place + 1). The sorting and the
// sums are written out without loops, so that they turn into SIMD.

#[inline(always)]
fn order(a: u16, b: u16) -> (u16, u16) {
    (a.min(b), a.max(b))
}

#[inline(always)]
fn choose<const PLACE: u16>(value: u16) -> u16 {
    let step =
        |so_far: u16, step: u16| if step <= PLACE { so_far.wrapping_mul(value + step) / (step + 1) } else { so_far };
    step(step(step(step(step(value, 1), 2), 3), 4), 5)
}

#[inline(always)]
fn rank_of_four([a, b, c, d]: [u16; 4]) -> u16 {
    let ((a, b), (c, d)) = (order(a, b), order(c, d));
    let ((a, c), (b, d)) = (order(a, c), order(b, d));
    let (b, c) = order(b, c);
    a + choose::<1>(b) + choose::<2>(c) + choose::<3>(d)
}

#[inline(always)]
fn rank_of_six([a, b, c, d, e, f]: [u16; 6]) -> u16 {
    let ((a, f), (b, d), (c, e)) = (order(a, f), order(b, d), order(c, e));
    let ((b, c), (d, e)) = (order(b, c), order(d, e));
    let ((a, d), (c, f)) = (order(a, d), order(c, f));
    let ((a, b), (c, d), (e, f)) = (order(a, b), order(c, d), order(e, f));
    let ((b, c), (d, e)) = (order(b, c), order(d, e));
    a + choose::<1>(b) + choose::<2>(c) + choose::<3>(d) + choose::<4>(e) + choose::<5>(f)
}

pub(crate) fn shape_count(hex: bool) -> usize {
    // 6 neighbours from 6 classes, or 4 from 8.
    if hex { 462 } else { 330 }
}

/// For each shape, states that its neighbours may be in.
pub(crate) fn examples(hex: bool) -> Vec<Vec<usize>> {
    fn list<const NEIGHBOURS: usize>(count: usize) -> Vec<Vec<usize>> {
        let mut examples = vec![Vec::new(); count];
        for number in (0..STATES.pow(NEIGHBOURS as u32)).rev() {
            let states: [usize; NEIGHBOURS] = std::array::from_fn(|side| number >> (3 * side) & 7);
            examples[usize::from(shapes(states.map(|state| [state as u8; LANES]).each_ref())[0])] = states.to_vec();
        }
        examples
    }
    if hex { list::<6>(shape_count(hex)) } else { list::<4>(shape_count(hex)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shape_has_a_number_of_its_own_whatever_the_order() {
        assert!([false, true].into_iter().flat_map(examples).all(|example| !example.is_empty()));
        let rng = &mut fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut codes = [[0; LANES]; 6].map(|lanes| lanes.map(|_| rng.u8(..CODES as u8)));
            let numbers =
                |codes: &[[u8; LANES]; 6]| (shapes(codes.each_ref()), shapes([0, 1, 2, 3].map(|at| &codes[at])));
            let before = numbers(&codes);
            rng.shuffle(&mut codes[..4]);
            assert_eq!(numbers(&codes), before);
            rng.shuffle(&mut codes);
            assert_eq!(numbers(&codes).0, before.0);
        }
    }
}
