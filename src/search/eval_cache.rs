//! The evaluation cache: the static evaluation and the policy of recent positions. Each iteration meets them again, and
//! so does each transposition. Unlike the transposition table it never changes a result, only the time that it takes.

use chain_reaction_engine::cpu::Cpu;

use crate::net::Estimate;
use crate::score::Score;
use crate::threats::Threats;

/// 2.5 MiB of entries, and 2 MiB of policy scores.
const MAX_SLOTS: usize = 1 << 16;
const MOVES_PER_SLOT: usize = 8;

/// Only a position in which the mover has no winning attack is cached, so a hit also saves looking for one.
#[derive(Clone, Copy, Default)]
pub(crate) struct CachedEval {
    key: u64,
    pub estimate: Estimate,
    pub threats: Threats,
    /// Where its policy starts in the cache's list, or 0 if it has none yet.
    policy: u32,
}

#[derive(Default)]
pub(crate) struct EvalCache {
    entries: Vec<CachedEval>,
    /// For each position a count, and then a score for each of that many moves.
    policy: Vec<Score>,
}

impl EvalCache {
    /// Gets ready for a search of about `nodes`.
    pub fn prepare(&mut self, nodes: u64) {
        let size = (nodes.saturating_mul(2).clamp(256, MAX_SLOTS as u64) as usize).next_power_of_two();
        if size > self.entries.len() {
            (self.entries, self.policy) = (vec![CachedEval::default(); size], vec![0]);
        }
    }

    #[inline(always)]
    fn slot(&self, key: u64) -> usize {
        key as usize & (self.entries.len() - 1)
    }

    #[inline(always)]
    pub fn prefetch(&self, cpu: impl Cpu, key: u64) {
        cpu.prefetch(&self.entries[self.slot(key)]);
    }

    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<CachedEval> {
        Some(self.entries[self.slot(key)]).filter(|cached| cached.key == key)
    }

    #[inline(always)]
    pub fn put(&mut self, key: u64, estimate: Estimate, threats: Threats) -> CachedEval {
        let slot = self.slot(key);
        self.entries[slot] = CachedEval { key, estimate, threats, policy: 0 };
        self.entries[slot]
    }

    /// The position's policy, if it is cached: a score for each legal move, in order.
    #[inline(always)]
    pub fn policy(&self, cached: CachedEval) -> Option<&[Score]> {
        let (&count, rest) = self.policy[cached.policy as usize..].split_first()?;
        (count > 0).then(|| &rest[..count as usize])
    }

    /// Stores a position with the policy that `list` adds.
    #[inline(always)]
    pub fn put_with_policy(&mut self, cached: CachedEval, list: impl FnOnce(&mut Vec<Score>)) -> CachedEval {
        if self.policy.len() > MOVES_PER_SLOT * self.entries.len() {
            self.policy.truncate(1);
            self.entries.iter_mut().for_each(|cached| cached.policy = 0);
        }
        let (slot, start) = (self.slot(cached.key), self.policy.len());
        self.policy.push(0);
        list(&mut self.policy);
        self.policy[start] = (self.policy.len() - start - 1) as Score;
        self.entries[slot] = CachedEval { policy: start as u32, ..cached };
        self.entries[slot]
    }
}
