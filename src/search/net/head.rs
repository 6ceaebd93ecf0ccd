//! The layers after the sum over the board. They are rows of one list of vectors.

use super::{Vector, WIDTH, add_scaled, dot};

/// More players than this, or a longer wait for one's turn, look the same.
pub(crate) const MOST_PLAYERS: usize = 6;
/// The share of a side's cells that an attack captures is rounded down to eighths.
pub(crate) const SHARES: usize = 9;

/// One for each lane of the sum.
pub(crate) const FIRST: usize = 0;
/// One for each hidden unit, as for the next.
pub(crate) const SECOND: usize = FIRST + WIDTH;
pub(crate) const POLICY: usize = SECOND + WIDTH;
pub(crate) const POLICY_BIAS: usize = POLICY + WIDTH;
pub(crate) const SIZE: usize = POLICY_BIAS + 1;
pub(crate) const VALUE: usize = SIZE + 1;
/// The first layer's bias, for each number of players and wait.
pub(crate) const TURN: usize = VALUE + 1;
/// More of it, for each side and share.
pub(crate) const STAKES: usize = TURN + MOST_PLAYERS * MOST_PLAYERS;
pub(crate) const SECOND_BIAS: usize = STAKES + 2 * SHARES;
pub(crate) const SPREAD: usize = SECOND_BIAS + 1;
pub(crate) const ROWS: usize = SPREAD + 1;

/// The logarithm of the spread when the hidden units add nothing to it.
const USUAL_LOG_SPREAD: f32 = -2.0;

#[derive(Clone)]
#[repr(align(64))]
pub(crate) struct Head(pub [Vector; ROWS]);

impl Head {
    #[inline(always)]
    pub fn first_layer(&self, input: &Vector, size: f32, biases: [u8; 3]) -> Vector {
        let mut hidden = self.weigh(input, FIRST);
        add_scaled(&mut hidden, size, &self.0[SIZE]);
        for row in biases {
            add_scaled(&mut hidden, 1.0, &self.0[usize::from(row)]);
        }
        positive_part(hidden)
    }

    /// It adds to the first layer's units, as in a residual network.
    #[inline(always)]
    pub fn second_layer(&self, first: &Vector) -> Vector {
        let mut hidden = self.weigh(first, SECOND);
        add_scaled(&mut hidden, 1.0, &self.0[SECOND_BIAS]);
        hidden = positive_part(hidden);
        add_scaled(&mut hidden, 1.0, first);
        hidden
    }

    /// The viewer's log-odds of winning.
    #[inline(always)]
    pub fn value(&self, hidden: &Vector) -> f32 {
        dot(hidden, &self.0[VALUE])
    }

    /// The logarithm of how far a search usually moves the value, on the scale of [`squash`](crate::score::squash).
    #[inline(always)]
    pub fn log_spread(&self, hidden: &Vector) -> f32 {
        dot(hidden, &self.0[SPREAD]) + USUAL_LOG_SPREAD
    }

    /// What to weigh a cell's activation by, for the log-odds of a move there.
    #[inline(always)]
    pub fn policy(&self, hidden: &Vector) -> Vector {
        let mut policy = self.weigh(hidden, POLICY);
        add_scaled(&mut policy, 1.0, &self.0[POLICY_BIAS]);
        policy
    }

    /// Two sums go on side by side, so that one addition need not wait for the last.
    #[inline(always)]
    fn weigh(&self, input: &Vector, first_row: usize) -> Vector {
        let (mut even, mut odd) = ([0.0; WIDTH], [0.0; WIDTH]);
        for (scales, rows) in input.as_chunks::<2>().0.iter().zip(self.0[first_row..].as_chunks::<2>().0) {
            add_scaled(&mut even, scales[0], &rows[0]);
            add_scaled(&mut odd, scales[1], &rows[1]);
        }
        add_scaled(&mut even, 1.0, &odd);
        even
    }
}

#[inline(always)]
fn positive_part(mut vector: Vector) -> Vector {
    for lane in &mut vector {
        *lane = if *lane > 0.0 { *lane } else { 0.0 };
    }
    vector
}
