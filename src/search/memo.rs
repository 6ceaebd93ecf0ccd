//! What the network has said of recent positions. Each deeper pass, and each other order of the same quiet moves,
//! meets them again. Unlike the transposition table it never changes a result, only the time that it takes.

use super::score::Score;

/// 1 MiB, and twice that for moves.
const MAX_SLOTS: usize = 1 << 16;
const MOVES_A_SLOT: usize = 8;

/// A position in which the mover has no winning attack.
#[derive(Clone, Copy, Default)]
pub(super) struct Note {
    key: u64,
    pub estimate: Score,
    /// Where its moves' promises start, or 0.
    promises: u32,
}

#[derive(Default)]
pub(super) struct Memo {
    notes: Vec<Note>,
    /// A count, and then that many promises.
    promises: Vec<Score>,
}

impl Memo {
    /// Gets ready for a search of about `nodes`.
    pub fn prepare(&mut self, nodes: u64) {
        let size = (nodes.saturating_mul(2).clamp(256, MAX_SLOTS as u64) as usize).next_power_of_two();
        if size > self.notes.len() {
            (self.notes, self.promises) = (vec![Note::default(); size], vec![0]);
        }
    }

    #[inline(always)]
    fn slot(&self, key: u64) -> usize {
        key as usize & (self.notes.len() - 1)
    }

    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<Note> {
        Some(self.notes[self.slot(key)]).filter(|note| note.key == key)
    }

    #[inline(always)]
    pub fn put(&mut self, key: u64, estimate: Score) {
        let slot = self.slot(key);
        self.notes[slot] = Note { key, estimate, promises: 0 };
    }

    /// One for each legal move, in order.
    #[inline(always)]
    pub fn promises(&self, note: Note) -> Option<&[Score]> {
        let (&count, rest) = self.promises[note.promises as usize..].split_first()?;
        (count > 0).then(|| &rest[..count as usize])
    }

    /// Notes a position with the promises that `list` adds.
    #[inline(always)]
    pub fn put_with_promises(&mut self, key: u64, estimate: Score, list: impl FnOnce(&mut Vec<Score>)) -> Note {
        if self.promises.len() > MOVES_A_SLOT * self.notes.len() {
            self.promises.truncate(1);
            self.notes.iter_mut().for_each(|note| note.promises = 0);
        }
        let (slot, start) = (self.slot(key), self.promises.len());
        self.promises.push(0);
        list(&mut self.promises);
        self.promises[start] = (self.promises.len() - start - 1) as Score;
        self.notes[slot] = Note { key, estimate, promises: start as u32 };
        self.notes[slot]
    }
}
