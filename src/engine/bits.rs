//! Helpers for words that hold one bit for each cell.

/// The positions of the set bits, ascending.
#[inline(always)]
pub(crate) fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        (bits != 0).then(|| {
            let lowest = bits.trailing_zeros() as usize;
            bits &= bits - 1;
            lowest
        })
    })
}

/// Takes bits from `chosen` where `mask` is set, and from `otherwise` elsewhere.
#[inline(always)]
pub(super) fn select(mask: u64, chosen: u64, otherwise: u64) -> u64 {
    (chosen & mask) | (otherwise & !mask)
}

/// Adds three one-bit numbers in every lane: (sum, carry).
#[inline(always)]
pub(super) fn full_add(a: u64, b: u64, c: u64) -> (u64, u64) {
    (a ^ b ^ c, (a & b) | (c & (a ^ b)))
}
