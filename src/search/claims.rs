//! Keeping threads apart, as ABDADA does: a thread claims a move while it searches it, and the others leave that move
//! until last. A claim that is lost or mistaken costs only time.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

const SLOTS: usize = 1 << 10;

pub(crate) struct Claims(Box<[AtomicU64; SLOTS]>);

/// Dropping it gives the move up.
pub(crate) struct Claim<'a>(&'a AtomicU64);

impl Claims {
    pub fn new() -> Self {
        Self(Box::new([const { AtomicU64::new(0) }; SLOTS]))
    }

    #[inline(always)]
    fn slot(&self, key: u64) -> &AtomicU64 {
        &self.0[(key >> (64 - SLOTS.ilog2())) as usize]
    }

    #[inline(always)]
    pub fn is_taken(&self, key: u64) -> bool {
        self.slot(key).load(Relaxed) == key
    }

    #[inline(always)]
    pub fn take(&self, key: u64) -> Claim<'_> {
        self.slot(key).store(key, Relaxed);
        Claim(self.slot(key))
    }
}

impl Drop for Claim<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.store(0, Relaxed);
    }
}
