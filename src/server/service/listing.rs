//! Listing games, in short steps. Others get their turn at the store in between, and the work ends if the caller leaves.

use std::collections::HashMap;

use futures_util::future::try_join_all;

use super::{Error, Result, Service};
use crate::game::{GameFilter, GameSummary, Status};
use crate::server::paging::{Cursor, Page, PageRequest};
use crate::server::store::{GameIndex, Listed, ResultKey};

/// How many steps are with the store at once, for all callers. This leaves it connections for everything else.
pub(super) const STEPS_AT_ONCE: usize = 2;
/// In each index. The first step takes only what a page needs.
const MAX_KEYS_A_STEP: u32 = 2048;
/// Fewer, because all that pass the filter are read.
const MAX_ENDS_A_STEP: u32 = 512;

impl Service {
    /// Newest first, without unlisted and damaged games. It takes as long as the rarest part of the filter needs.
    pub async fn list(&self, filter: GameFilter, page: PageRequest) -> Result<Page<GameSummary>> {
        let (filter, indexes) = self.indexes_for(filter).await?;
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
            rows.extend(self.summaries(candidates, filter.clone(), page.rows() - rows.len() as u32).await?);
        }
        Ok(page.page_of(rows))
    }

    /// Like [`Self::list`] for finished games, with the one that ended last first.
    pub async fn list_by_end(&self, filter: GameFilter, page: PageRequest) -> Result<Page<GameSummary>> {
        let (filter, indexes) = self.indexes_for(filter).await?;
        let can_have_ended = filter.status.is_none_or(|status| status == Status::Finished);
        let end = page.end().min(self.store.last_result().await? + 1);
        let (mut rows, mut before, mut count) = (Vec::new(), Some(end).filter(|_| can_have_ended), page.rows());
        while let Some(end) = before.filter(|_| rows.len() < page.rows() as usize) {
            let _step = self.listing_steps.acquire().await.map_err(|_| Error::ShuttingDown)?;
            let lists =
                try_join_all(indexes.iter().map(|index| self.store.ends_before(index.clone(), end, count))).await?;
            let sequences: Vec<Vec<_>> =
                lists.iter().map(|ends| ends.iter().map(|end| end.sequence).collect()).collect();
            let games: HashMap<_, _> = lists.iter().flatten().map(|end| (end.sequence, end.game)).collect();
            let candidates;
            (candidates, before) = intersect(&sequences, count as usize);
            let ends: Vec<_> =
                candidates.into_iter().map(|sequence| ResultKey { sequence, game: games[&sequence] }).collect();
            count = (4 * count).min(MAX_ENDS_A_STEP);
            rows.extend(self.summaries_of_results(&ends, filter.clone()).await?);
        }
        Ok(page.page_of(rows))
    }

    /// The filter as the store knows it, and the indexes that can serve it. There is at least one.
    async fn indexes_for(&self, mut filter: GameFilter) -> Result<(GameFilter, Vec<GameIndex>)> {
        if let Some([name, registered]) = &mut filter.player {
            *registered = self.latest_names().await?.registered(name).unwrap_or(name).into();
        }
        let labels = filter.labels.iter().map(|(name, value)| GameIndex::Label(name.clone(), value.clone()));
        let players = filter.player.iter().cloned().map(GameIndex::Player);
        let indexes: Vec<_> = players.chain(labels).chain(filter.status.map(GameIndex::Status)).collect();
        Ok((filter, if indexes.is_empty() { vec![GameIndex::Listed] } else { indexes }))
    }

    /// A damaged game has its key alone, and so has one that was found by a name that its bot no longer has.
    async fn summaries(
        &self,
        keys: Vec<Cursor>,
        filter: GameFilter,
        limit: u32,
    ) -> Result<Vec<(Cursor, Option<GameSummary>)>> {
        let player = filter.player.clone();
        let names = if player.is_some() { self.latest_names().await? } else { self.names().await };
        let found = self.store.summaries(keys, filter, limit).await?;
        let has_player = |game: &GameSummary| {
            player.as_ref().is_none_or(|[name, _]| game.standing.seats.iter().any(|seat| seat.name == *name))
        };
        let row = |Listed { key, id, summary }| {
            let mut summary = summary.map_err(Error::from);
            match (&id, &mut summary) {
                (Some(id), Err(error)) => self.damaged.note(id, error),
                (_, Ok(GameSummary { setup, standing, .. })) => names.show_in(&setup.plan, &mut standing.seats),
                (None, Err(_)) => {}
            }
            (key, summary.ok().filter(has_player))
        };
        Ok(found.into_iter().map(row).collect())
    }

    /// Those that pass the filter, in the same order, each with its sequence. No game may be given twice.
    pub(super) async fn summaries_of_results(
        &self,
        results: &[ResultKey],
        filter: GameFilter,
    ) -> Result<Vec<(Cursor, Option<GameSummary>)>> {
        let keys = results.iter().map(|result| result.game).collect();
        let mut games = HashMap::<_, _>::from_iter(self.summaries(keys, filter, results.len() as u32).await?);
        Ok(results.iter().filter_map(|result| Some((result.sequence, games.remove(&result.game)?))).collect())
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
