//! Listing games, in short steps. Others get their turn at the store in between, and the work ends if the caller leaves.

use futures_util::future::try_join_all;

use super::{Error, Result, Service};
use crate::game::{GameFilter, GameSummary};
use crate::server::paging::{Cursor, Page, PageRequest};
use crate::server::store::{GameIndex, Listed};

/// How many steps are with the store at once, for all callers. This leaves it connections for everything else.
pub(super) const STEPS_AT_ONCE: usize = 2;
/// In each index. The first step takes only what a page needs.
const MAX_KEYS_A_STEP: u32 = 2048;

impl Service {
    /// Newest first, without unlisted and damaged games. It takes as long as the rarest part of the filter needs.
    pub async fn list(&self, filter: GameFilter, page: PageRequest) -> Result<Page<GameSummary>> {
        let labels = filter.labels.iter().map(|(name, value)| GameIndex::Label(name.clone(), value.clone()));
        let mut indexes: Vec<_> = labels.chain(filter.status.map(GameIndex::Status)).collect();
        if indexes.is_empty() {
            indexes.push(GameIndex::Listed);
        }
        let (mut rows, mut before, mut count) = (Vec::new(), Some(page.end()), page.rows());
        while let Some(end) = before.filter(|_| rows.len() < page.rows() as usize) {
            let _step = self.listing_steps.acquire().await.map_err(|_| Error::ShuttingDown)?;
            let lists =
                try_join_all(indexes.iter().map(|index| self.store.game_keys(index.clone(), end, count))).await?;
            let candidates;
            (candidates, before) = intersect(&lists, count as usize);
            count = (4 * count).min(MAX_KEYS_A_STEP);
            if candidates.is_empty() {
                continue;
            }
            let found = self.store.summaries(candidates, filter.clone(), page.rows() - rows.len() as u32).await?;
            for Listed { key, id, summary } in found {
                let summary = summary.map_err(Error::from);
                if let (Some(id), Err(error)) = (&id, &summary) {
                    self.damaged.note(id, error);
                }
                rows.push((key, summary.ok()));
            }
        }
        Ok(page.page_of(rows))
    }
}

/// Given up to `count` descending keys from each index: those of the list that reaches furthest which no other list rules
/// out, and where the next step begins.
fn intersect(lists: &[Vec<Cursor>], count: usize) -> (Vec<Cursor>, Option<Cursor>) {
    // `None` for a list that is all that its index has left, which is the furthest reach of all.
    let reach = |list: &Vec<Cursor>| list.last().copied().filter(|_| list.len() == count);
    let Some(rarest) = lists.iter().min_by_key(|list| reach(list)) else { return (Vec::new(), None) };
    let allows = |list: &Vec<Cursor>, key: Cursor| {
        Some(key) < reach(list) || list.binary_search_by(|other| key.cmp(other)).is_ok()
    };
    (rarest.iter().copied().filter(|&key| lists.iter().all(|list| allows(list, key))).collect(), reach(rarest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_goes_as_far_as_the_rarest_index_reaches() {
        let (common, rare, exhausted) = (vec![99, 97, 96], vec![98, 97, 10], vec![96, 5]);

        assert_eq!(intersect(&[common.clone(), rare.clone()], 3), (vec![97, 10], Some(10)));
        assert_eq!(intersect(&[common.clone(), rare, exhausted], 3), (vec![5], None));
        assert_eq!(intersect(&[common, Vec::new()], 3), (Vec::new(), None));
    }
}
