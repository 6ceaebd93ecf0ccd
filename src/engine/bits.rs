//! Helpers for words that hold one bit for each cell.

use std::ops::{BitAnd, BitOr, BitXor};

/// The lowest bit of each byte.
pub(crate) const LOW_BITS: u64 = u64::from_ne_bytes([1; 8]);

/// The positions of the set bits, ascending.
#[inline(always)]
pub fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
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
pub(crate) fn select(mask: u64, chosen: u64, otherwise: u64) -> u64 {
    (chosen & mask) | (otherwise & !mask)
}

/// Adds three one-bit numbers in every lane: (sum, carry).
#[inline(always)]
pub(crate) fn full_add<T>(a: T, b: T, c: T) -> (T, T)
where
    T: Copy + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T>,
{
    (a ^ b ^ c, (a & b) | (c & (a ^ b)))
}

/// Bit `place` of each of 64 bytes.
#[inline(always)]
pub(crate) fn byte_bits(bytes: &[u8; 64], place: usize) -> u64 {
    let gather =
        |eight: [u8; 8]| (u64::from_le_bytes(eight) >> place & LOW_BITS).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    bytes.as_chunks().0.iter().enumerate().fold(0, |plane, (chunk, &eight)| plane | gather(eight) << (8 * chunk))
}
