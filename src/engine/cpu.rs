//! Instruction sets, chosen at run time so that an ordinary build is fast everywhere.
#![allow(unsafe_code, reason = "SIMD and bit instructions that only some processors have")]

/// Proof that this processor has a set of instructions. Every implementation gives the same results.
pub(crate) trait Cpu: Copy + Send + Sync {
    /// Calls `work`, compiled with those instructions as far as it is inlined.
    fn run<R>(self, work: impl FnOnce() -> R) -> R;

    /// The set bit that has `n` set bits below it.
    fn nth_one(self, bits: u64, n: u32) -> u64;
}

/// Whatever the build's target guarantees.
#[derive(Clone, Copy)]
pub(crate) struct Portable;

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
}

/// AVX2 with BMI1, BMI2, LZCNT and POPCNT: x86-64 processors since about 2013.
#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy)]
pub(crate) struct Avx2(());

#[cfg(target_arch = "x86_64")]
impl Avx2 {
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
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::ones;

    #[test]
    fn every_instruction_set_finds_the_nth_one() {
        let mut rng = fastrand::Rng::with_seed(1);
        for bits in (0..200).map(|_| rng.u64(..) & rng.u64(..)).chain([1, 1 << 63, u64::MAX]) {
            for (n, at) in (0..).zip(ones(bits)) {
                assert_eq!(Portable.nth_one(bits, n), 1 << at);
                #[cfg(target_arch = "x86_64")]
                assert!(Avx2::detect().is_none_or(|cpu| cpu.nth_one(bits, n) == 1 << at));
            }
        }
    }
}
