//! The positions that are solved. Threads share it without locks, because an entry is one word.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

const SLOTS: usize = 4;
/// Even the smallest table has enough buckets to tell apart keys that differ only in their top four bits.
const FEWEST_SLOTS: usize = 1024;

/// Each slot is a key's low 56 bits, 7 bits of how much work it took, and whether the mover wins; or 0.
#[derive(Default)]
#[repr(align(32))]
pub(super) struct Bucket([AtomicU64; SLOTS]);

/// A key's top 60 bits say which position it is.
pub(super) struct Table(Vec<Bucket>);

impl Table {
    /// `None` if there is not enough memory.
    pub fn new(slots: usize) -> Option<Self> {
        let (mut buckets, count) = (Vec::new(), slots.max(FEWEST_SLOTS) / SLOTS);
        buckets.try_reserve_exact(count).ok()?;
        #[cfg(target_os = "linux")]
        ask_for_huge_pages(buckets.spare_capacity_mut());
        buckets.resize_with(count, Bucket::default);
        Some(Self(buckets))
    }

    #[inline(always)]
    pub fn bucket(&self, key: u64) -> &Bucket {
        &self.0[((u128::from(key) * self.0.len() as u128) >> 64) as usize]
    }

    /// Whether the mover wins, if that is known.
    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<bool> {
        let mut slots = self.bucket(key).0.iter().map(|slot| slot.load(Relaxed));
        slots.find(|&slot| slot != 0 && slot >> 8 == key << 4 >> 8).map(|slot| slot & 1 != 0)
    }

    /// Replaces whatever in the bucket took least work.
    #[inline(always)]
    pub fn put(&self, key: u64, wins: bool, work: u64) {
        let slots = &self.bucket(key).0;
        let least = slots.iter().min_by_key(|slot| slot.load(Relaxed) as u8 >> 1).unwrap_or(&slots[0]);
        least.store(key << 4 | u64::from(work.ilog2() + 1) << 1 | u64::from(wins), Relaxed);
    }
}

/// With small pages, finding a bucket's page takes a third of the solver's time.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "a system call")]
fn ask_for_huge_pages<T>(memory: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let (start, bytes) = (memory.as_mut_ptr().cast::<u8>(), size_of_val(memory));
    let skipped = start.align_offset(HUGE_PAGE).min(bytes);
    let (first_page, whole_pages) = (start.wrapping_add(skipped), (bytes - skipped) / HUGE_PAGE);
    // SAFETY: the pages are within `memory`, and this advice changes nothing that a program can see.
    unsafe { libc::madvise(first_page.cast(), whole_pages * HUGE_PAGE, libc::MADV_HUGEPAGE) };
}
