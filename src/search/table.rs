//! The transposition table. Threads share it without locks: a slot holds its key xor its data, so a torn write misses.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::score::{PROVEN, Score};

/// 32 MiB.
const MAX_SLOTS: usize = 1 << 21;

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub score: Score,
    pub best: usize,
    pub depth: i32,
    pub is_lower_bound: bool,
    pub is_upper_bound: bool,
}

#[derive(Default)]
pub(crate) struct TranspositionTable {
    slots: Vec<[AtomicU64; 2]>,
    mask: usize,
    generation: u16,
    keeps_old_entries: bool,
}

/// Proven scores, like mate scores in chess, are stored by their distance from the position, not from the root.
fn shift_proof(score: Score, by: i32) -> Score {
    if score.abs() >= PROVEN { score + by * score.signum() } else { score }
}

impl TranspositionTable {
    /// Gets ready for a search of about `nodes`. Unless it `keeps_old_entries`, it then acts exactly as a new table would.
    pub fn prepare(&mut self, nodes: u64, keeps_old_entries: bool) {
        let size = ((nodes / 2).clamp(256, MAX_SLOTS as u64) as usize).next_power_of_two();
        self.generation = self.generation.wrapping_add(1);
        if self.generation == 0 {
            self.slots.clear();
            self.generation = 1;
        }
        self.slots.resize_with(size.max(self.slots.len()), Default::default);
        (self.mask, self.keeps_old_entries) = (size - 1, keeps_old_entries);
    }

    #[inline(always)]
    pub fn get(&self, key: u64, ply: i32) -> Option<Entry> {
        let [check, data] = &self.slots[key as usize & self.mask];
        let data = data.load(Relaxed);
        let visible = self.keeps_old_entries || data as u16 == self.generation;
        (check.load(Relaxed) ^ data == key && visible).then(|| Entry {
            score: shift_proof((data.cast_signed() >> 40) as Score, -ply),
            best: (data >> 28) as usize & 0xfff,
            depth: i32::from((data >> 20) as u8),
            is_lower_bound: data >> 17 & 1 != 0,
            is_upper_bound: data >> 16 & 1 != 0,
        })
    }

    #[inline(always)]
    pub fn put(&self, key: u64, ply: i32, entry: Entry) {
        let [check, slot] = &self.slots[key as usize & self.mask];
        let old = slot.load(Relaxed);
        let other_position = check.load(Relaxed) ^ old != key;
        if other_position && old as u16 == self.generation && i32::from((old >> 20) as u8) > entry.depth + 2 {
            return;
        }
        let data = (i64::from(shift_proof(entry.score, ply)) << 40).cast_unsigned()
            | (entry.best as u64) << 28
            | (entry.depth as u64) << 20
            | u64::from(entry.is_lower_bound) << 17
            | u64::from(entry.is_upper_bound) << 16
            | u64::from(self.generation);
        check.store(key ^ data, Relaxed);
        slot.store(data, Relaxed);
    }
}

/// Folds two words into one in which every bit depends on all of theirs.
#[inline(always)]
pub(crate) fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x243f_6a88_85a3_08d3) * u128::from(b ^ 0x1319_8a2e_0370_7344);
    product as u64 ^ (product >> 64) as u64
}
