//! The transposition table. Threads share it without locks: a slot holds its key xor its data, so a torn write misses.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::score::{PROVEN, Score};

/// 32 MiB.
const MAX_BUCKETS: u64 = 1 << 19;
const SLOTS: usize = 4;
const GENERATIONS: u64 = 1 << 14;
/// An entry gives way to a newer one for the same position, unless it is deeper by more than this.
const DEPTH_SLACK: i32 = 150;

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub score: Score,
    pub best: usize,
    /// From 0, and below 2^14.
    pub depth: i32,
    pub is_lower_bound: bool,
    pub is_upper_bound: bool,
}

impl Entry {
    #[inline(always)]
    pub fn is_proof(&self) -> bool {
        (self.is_lower_bound && self.score >= PROVEN) || (self.is_upper_bound && self.score <= -PROVEN)
    }

    /// Proven scores, like mate scores in chess, are stored by their distance from the position, not from the root.
    #[inline(always)]
    fn shifted(self, plies: i32) -> Self {
        let shift = if self.score.abs() >= PROVEN { plies * self.score.signum() } else { 0 };
        Self { score: self.score + shift, ..self }
    }

    /// The low bits are left for the generation.
    #[inline(always)]
    fn pack(self) -> u64 {
        (i64::from(self.score) << 42).cast_unsigned()
            | (self.best as u64) << 30
            | (self.depth as u64) << 16
            | u64::from(self.is_lower_bound) << 15
            | u64::from(self.is_upper_bound) << 14
    }

    #[inline(always)]
    fn unpack(data: u64) -> Self {
        Self {
            score: (data.cast_signed() >> 42) as Score,
            best: (data >> 30) as usize & 0xfff,
            depth: (data >> 16) as i32 & 0x3fff,
            is_lower_bound: data >> 15 & 1 != 0,
            is_upper_bound: data >> 14 & 1 != 0,
        }
    }
}

/// One cache line.
#[derive(Default)]
#[repr(align(64))]
struct Bucket([[AtomicU64; 2]; SLOTS]);

#[derive(Default)]
pub(crate) struct TranspositionTable {
    buckets: Vec<Bucket>,
    mask: usize,
    generation: u64,
    keeps_old_entries: bool,
}

impl TranspositionTable {
    /// Gets ready for a search of about `nodes`. Unless it `keeps_old_entries`, it then acts exactly as a new table would.
    pub fn prepare(&mut self, nodes: u64, keeps_old_entries: bool) {
        let size = ((nodes / 8).clamp(64, MAX_BUCKETS) as usize).next_power_of_two();
        self.generation += 1;
        if self.generation == GENERATIONS {
            self.buckets.clear();
            self.generation = 1;
        }
        self.buckets.resize_with(size.max(self.buckets.len()), Default::default);
        (self.mask, self.keeps_old_entries) = (size - 1, keeps_old_entries);
    }

    /// The slot that holds a position, and its data.
    #[inline(always)]
    fn find(&self, key: u64) -> Option<(&[AtomicU64; 2], u64)> {
        self.buckets[key as usize & self.mask].0.iter().map(|slot| (slot, slot[1].load(Relaxed))).find(
            |&(slot, data)| {
                slot[0].load(Relaxed) ^ data == key && (self.keeps_old_entries || data % GENERATIONS == self.generation)
            },
        )
    }

    #[inline(always)]
    pub fn get(&self, key: u64, ply: i32) -> Option<Entry> {
        self.find(key).map(|(_, data)| Entry::unpack(data).shifted(-ply))
    }

    #[inline(always)]
    pub fn put(&self, key: u64, ply: i32, entry: Entry) {
        let mut entry = entry.shifted(ply);
        let slot = match self.find(key) {
            Some((slot, data)) => {
                let old = Entry::unpack(data);
                if !entry.is_proof() && (old.is_proof() || old.depth > entry.depth + DEPTH_SLACK) {
                    entry = old;
                } else if !entry.is_lower_bound && !entry.is_proof() {
                    // When every move fails low, nothing says that one is better than the last that was best.
                    entry.best = old.best;
                }
                slot
            }
            None => self.least_useful(key),
        };
        let data = entry.pack() | self.generation;
        slot[0].store(key ^ data, Relaxed);
        slot[1].store(data, Relaxed);
    }

    /// The first slot from an earlier search, or else the shallowest.
    #[inline(always)]
    fn least_useful(&self, key: u64) -> &[AtomicU64; 2] {
        let worth = |slot: &&[AtomicU64; 2]| {
            let data = slot[1].load(Relaxed);
            let (depth, age) = (Entry::unpack(data).depth, self.generation.wrapping_sub(data % GENERATIONS));
            match age {
                0 => depth,
                1..=2 if self.keeps_old_entries => depth - 2 * DEPTH_SLACK,
                _ => i32::MIN,
            }
        };
        let slots = &self.buckets[key as usize & self.mask].0;
        slots.iter().min_by_key(worth).unwrap_or(&slots[0])
    }
}

/// Folds two words into one in which every bit depends on all of theirs.
#[inline(always)]
pub(crate) fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x243f_6a88_85a3_08d3) * u128::from(b ^ 0x1319_8a2e_0370_7344);
    product as u64 ^ (product >> 64) as u64
}
