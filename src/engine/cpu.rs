//! Instruction sets, chosen at run time so that an ordinary build is fast everywhere.
#![allow(unsafe_code, reason = "SIMD and bit instructions that only some processors have")]

use crate::bits::LOW_BITS;

/// Proof that this processor has a set of instructions. Every implementation gives the same results.
pub trait Cpu: 'static + Copy + Send + Sync {
    /// Calls `work`, compiled with those instructions as far as it is inlined.
    fn run<R>(self, work: impl FnOnce() -> R) -> R;

    /// The set bit that has `n` set bits below it.
    fn nth_one(self, bits: u64, n: u32) -> u64;

    /// Bit `n` of each of 64 bytes comes from plane `n`.
    fn planes_to_bytes<const PLANES: usize>(self, planes: [u64; PLANES]) -> [u8; 64];

    /// Of twelve words in a row, the four that start one before the middle four, and the four that start one after.
    fn adjacent_words(self, words: [[u64; 4]; 3]) -> [[u64; 4]; 2];

    /// The sum of the products, which must fit in an `i32`.
    fn dot_product(self, a: &[i16; 32], b: &[i16; 32]) -> i32;

    /// Starts to fetch something into the cache.
    #[inline(always)]
    fn prefetch<T>(self, _item: &T) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has SSE, and a prefetch changes nothing that a program can see.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(_item).cast());
        }
    }
}

/// Whatever the build's target guarantees.
#[derive(Clone, Copy)]
pub struct Portable;

impl Cpu for Portable {
    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn nth_one(self, bits: u64, n: u32) -> u64 {
        let mut at = 0;
        for step in [32, 16, 8, 4, 2, 1] {
            let below = (bits & ((1 << (at + step)) - 1)).count_ones();
            at += if below <= n { step } else { 0 };
        }
        1 << at
    }

    #[inline(always)]
    fn planes_to_bytes<const PLANES: usize>(self, planes: [u64; PLANES]) -> [u8; 64] {
        let spread = |bits: u8| (u64::from(bits).wrapping_mul(0x8040_2010_0804_0201) >> 7 & LOW_BITS).swap_bytes();
        let mut bytes = [0; 64];
        for (chunk, eight) in bytes.as_chunks_mut().0.iter_mut().enumerate() {
            let bits = planes.iter().enumerate().map(|(place, plane)| spread((plane >> (8 * chunk)) as u8) << place);
            *eight = bits.fold(0, |all, bits| all | bits).to_le_bytes();
        }
        bytes
    }

    #[inline(always)]
    fn adjacent_words(self, [[.., before], [a, b, c, d], [after, ..]]: [[u64; 4]; 3]) -> [[u64; 4]; 2] {
        [[before, a, b, c], [b, c, d, after]]
    }

    #[inline(always)]
    fn dot_product(self, a: &[i16; 32], b: &[i16; 32]) -> i32 {
        a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
    }
}

/// AVX2 with BMI1, BMI2, LZCNT and POPCNT: x86-64 processors since about 2013.
#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy)]
pub struct Avx2(());

#[cfg(target_arch = "x86_64")]
impl Avx2 {
    /// `None` unless this processor has all of them.
    pub fn detect() -> Option<Self> {
        use std::arch::is_x86_feature_detected as has;
        (has!("avx2") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt")).then_some(Self(()))
    }
}

#[cfg(target_arch = "x86_64")]
impl Cpu for Avx2 {
    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn with_features<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: an `Avx2` exists only once `detect` has seen these features.
        unsafe { with_features(work) }
    }

    #[inline(always)]
    fn nth_one(self, bits: u64, n: u32) -> u64 {
        // SAFETY: an `Avx2` exists only once `detect` has seen BMI2.
        unsafe { std::arch::x86_64::_pdep_u64(1 << n, bits) }
    }

    #[inline(always)]
    fn planes_to_bytes<const PLANES: usize>(self, planes: [u64; PLANES]) -> [u8; 64] {
        use std::arch::x86_64::*;
        // SAFETY: an `Avx2` exists only once `detect` has seen AVX2, and any two vectors are 64 valid bytes.
        unsafe {
            let source_byte = _mm256_setr_epi64x(0, LOW_BITS as i64, 2 * LOW_BITS as i64, 3 * LOW_BITS as i64);
            let source_bit = _mm256_set1_epi64x(0x8040_2010_0804_0201_u64.cast_signed());
            let mut halves = [_mm256_setzero_si256(); 2];
            for (half, bytes) in halves.iter_mut().enumerate() {
                for plane in planes.iter().rev() {
                    let copies = _mm256_shuffle_epi8(_mm256_set1_epi32((plane >> (32 * half)) as i32), source_byte);
                    let minus_bit = _mm256_cmpeq_epi8(_mm256_and_si256(copies, source_bit), source_bit);
                    *bytes = _mm256_sub_epi8(_mm256_add_epi8(*bytes, *bytes), minus_bit);
                }
            }
            std::mem::transmute(halves)
        }
    }

    #[inline(always)]
    fn adjacent_words(self, words: [[u64; 4]; 3]) -> [[u64; 4]; 2] {
        use std::arch::x86_64::*;
        // SAFETY: an `Avx2` exists only once `detect` has seen AVX2, and any four words are a valid vector.
        unsafe {
            let [previous, here, next]: [__m256i; 3] = std::mem::transmute(words);
            let before = _mm256_alignr_epi8::<8>(here, _mm256_permute2x128_si256::<0x21>(previous, here));
            let after = _mm256_alignr_epi8::<8>(_mm256_permute2x128_si256::<0x21>(here, next), here);
            std::mem::transmute([before, after])
        }
    }

    #[inline(always)]
    fn dot_product(self, a: &[i16; 32], b: &[i16; 32]) -> i32 {
        use std::arch::x86_64::*;
        // SAFETY: an `Avx2` exists only once `detect` has seen AVX2, and any 64 bytes are two valid vectors.
        unsafe {
            let [a, b]: [[__m256i; 2]; 2] = std::mem::transmute([*a, *b]);
            let eight = _mm256_add_epi32(_mm256_madd_epi16(a[0], b[0]), _mm256_madd_epi16(a[1], b[1]));
            let four = _mm_add_epi32(_mm256_castsi256_si128(eight), _mm256_extracti128_si256::<1>(eight));
            let two = _mm_add_epi32(four, _mm_unpackhi_epi64(four, four));
            _mm_cvtsi128_si32(_mm_add_epi32(two, _mm_shuffle_epi32::<1>(two)))
        }
    }
}

/// AVX-512 F, BW, DQ and VL as well: Intel's servers since 2017, and AMD since Zen 4.
#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy)]
pub struct Avx512(Avx2);

#[cfg(target_arch = "x86_64")]
impl Avx512 {
    /// `None` unless this processor has all of them.
    pub fn detect() -> Option<Self> {
        use std::arch::is_x86_feature_detected as has;
        let has_all = has!("avx512f") && has!("avx512bw") && has!("avx512dq") && has!("avx512vl");
        Avx2::detect().filter(|_| has_all).map(Self)
    }

    pub(crate) fn narrowed(self) -> Avx2 {
        self.0
    }
}

#[cfg(target_arch = "x86_64")]
impl Cpu for Avx512 {
    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn with_features<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: an `Avx512` exists only once `detect` has seen these features.
        unsafe { with_features(work) }
    }

    #[inline(always)]
    fn nth_one(self, bits: u64, n: u32) -> u64 {
        self.0.nth_one(bits, n)
    }

    #[inline(always)]
    fn planes_to_bytes<const PLANES: usize>(self, planes: [u64; PLANES]) -> [u8; 64] {
        use std::arch::x86_64::*;
        // SAFETY: an `Avx512` exists only once `detect` has seen AVX-512 BW, and any vector is 64 valid bytes.
        unsafe {
            let mut bytes = _mm512_setzero_si512();
            for (place, plane) in planes.into_iter().enumerate() {
                bytes = _mm512_mask_add_epi8(bytes, plane, bytes, _mm512_set1_epi8(1 << place));
            }
            std::mem::transmute(bytes)
        }
    }

    #[inline(always)]
    fn adjacent_words(self, words: [[u64; 4]; 3]) -> [[u64; 4]; 2] {
        self.0.adjacent_words(words)
    }

    #[inline(always)]
    fn dot_product(self, a: &[i16; 32], b: &[i16; 32]) -> i32 {
        self.0.dot_product(a, b)
    }
}

/// One of the instruction sets, as a value.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "each is documented above")]
pub enum InstructionSet {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
}

impl InstructionSet {
    /// Those that this processor has, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        let wider = [Avx512::detect().map(Self::Avx512), Avx2::detect().map(Self::Avx2)];
        #[cfg(not(target_arch = "x86_64"))]
        let wider = [None; 0];
        wider.into_iter().flatten().chain([Self::Portable])
    }

    /// The fastest that this processor has.
    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self::Portable)
    }

    /// As the command line has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
        }
    }
}

/// `with_cpu!(set, |cpu| work)` compiles `work` for each [`InstructionSet`], and runs it with `set`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_cpu {
    ($set:expr, |$cpu:ident| $work:expr) => {
        match $set {
            $crate::cpu::InstructionSet::Portable => $crate::with_cpu!(@run $crate::cpu::Portable, $cpu, $work),
            #[cfg(target_arch = "x86_64")]
            $crate::cpu::InstructionSet::Avx2(proof) => $crate::with_cpu!(@run proof, $cpu, $work),
            #[cfg(target_arch = "x86_64")]
            $crate::cpu::InstructionSet::Avx512(proof) => $crate::with_cpu!(@run proof, $cpu, $work),
        }
    };
    (@run $proof:expr, $cpu:ident, $work:expr) => {{
        let $cpu = $proof;
        $crate::cpu::Cpu::run(
            $cpu,
            #[inline(always)]
            || $work,
        )
    }};
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ones;

    #[test]
    fn every_instruction_set_finds_the_nth_one() {
        let mut rng = fastrand::Rng::with_seed(1);
        for bits in (0..200).map(|_| rng.u64(..) & rng.u64(..)).chain([1, 1 << 63, u64::MAX]) {
            for (n, at) in (0..).zip(ones(bits)) {
                assert!(InstructionSet::available().all(|set| with_cpu!(set, |cpu| cpu.nth_one(bits, n)) == 1 << at));
            }
        }
    }
}
