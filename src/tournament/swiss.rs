//! Swiss pairing: neighbours in the standings meet, with as few repeats as any pairing of the round could have.

use std::cmp::Reverse;

use petgraph::algo::maximum_matching;
use petgraph::graph::UnGraph;

use super::scores::Scores;
use super::{BotIndex, Round};

pub(super) fn pair(scores: &Scores, number: u32, games: u32) -> Round {
    let mut waiting: Vec<_> = scores.playing().collect();
    waiting.sort_by_key(|&bot| Reverse(scores.swiss_half_points(bot, games)));
    let bye = choose_bye(scores, &waiting);
    waiting.retain(|&bot| Some(bot) != bye);

    let (mut tables, mut fresh) = (Vec::new(), most_fresh_pairs(scores, &waiting));
    while !waiting.is_empty() {
        let leader = waiting.remove(0);
        let mut choices = waiting.clone();
        choices.sort_by_key(|&bot| scores.against[leader][bot].games);
        let is_fresh = |bot: BotIndex| usize::from(scores.against[leader][bot].games == 0);
        let spoils_nothing =
            |&bot: &BotIndex| is_fresh(bot) + most_fresh_pairs(scores, &without(&waiting, bot)) == fresh;
        let opponent = choices.into_iter().find(spoils_nothing).expect("a best pairing has an opponent for the leader");
        fresh -= is_fresh(opponent);
        waiting = without(&waiting, opponent);
        tables.push(scores.seat_fairly(leader, opponent));
    }
    Round { number, tables, games, byes: bye.into_iter().collect(), is_tie_break: false }
}

/// The lowest of those who have had fewest, unless sparing a higher one of them avoids a repeat.
fn choose_bye(scores: &Scores, ranked: &[BotIndex]) -> Option<BotIndex> {
    let fewest = ranked.iter().map(|&bot| scores.tallies[bot].byes).min().filter(|_| ranked.len() % 2 == 1)?;
    let mut best: Option<(BotIndex, usize)> = None;
    for &bot in ranked.iter().rev().filter(|&&bot| scores.tallies[bot].byes == fewest) {
        let fresh = most_fresh_pairs(scores, &without(ranked, bot));
        if fresh == ranked.len() / 2 {
            return Some(bot);
        }
        best = best.filter(|&(_, most)| most >= fresh).or(Some((bot, fresh)));
    }
    best.map(|(bot, _)| bot)
}

fn without(bots: &[BotIndex], left_out: BotIndex) -> Vec<BotIndex> {
    bots.iter().copied().filter(|&bot| bot != left_out).collect()
}

/// How many pairs that have not met can be made of these bots at once.
fn most_fresh_pairs(scores: &Scores, bots: &[BotIndex]) -> usize {
    let pairs = (0..bots.len()).flat_map(|one| (0..one).map(move |other| (one, other)));
    let fresh = pairs.filter(|&(one, other)| scores.against[bots[one]][bots[other]].games == 0);
    maximum_matching(&UnGraph::<(), ()>::from_edges(fresh.map(|(one, other)| (one as u32, other as u32)))).len()
}
