//! Single elimination. A level match gets further pairs of games, and if it is still level the higher seed goes on.

use std::cmp::Reverse;

use super::scores::Scores;
use super::{BotIndex, Round};

const TIE_BREAK_PAIRS: u32 = 3;

pub(super) enum Stage {
    Play(Round),
    Won(BotIndex),
}

/// What comes next once every game so far has finished. Two bots meet in one match at most, so the scores say it all.
pub(super) fn stage(scores: &Scores, games: u32) -> Stage {
    let (mut lines, mut number) = (first_lines(scores.tallies.len()), 1);
    loop {
        if let [Some(champion)] = lines[..] {
            return Stage::Won(champion);
        }
        let matches: Vec<Vec<_>> = lines.chunks(2).map(|pair| pair.iter().flatten().copied().collect()).collect();
        let pairs = || matches.iter().filter_map(|bots| Some((bots[0], *bots.get(1)?)));
        let seated = |(one, other)| scores.seat_fairly(one, other);
        if pairs().any(|(one, other)| scores.games_ended(one, other) == 0) {
            let byes = matches.iter().filter(|bots| bots.len() == 1).map(|bots| bots[0]).collect();
            return Stage::Play(Round {
                number,
                tables: pairs().map(seated).collect(),
                games,
                byes,
                is_tie_break: false,
            });
        }
        let is_open = |&(one, other): &(BotIndex, BotIndex)| {
            let so_far = scores.against[one][other];
            so_far.half_points == so_far.games && scores.games_ended(one, other) < games + 2 * TIE_BREAK_PAIRS
        };
        let tables: Vec<_> = pairs().filter(is_open).map(seated).collect();
        if !tables.is_empty() {
            return Stage::Play(Round { number, tables, games: 2, byes: Vec::new(), is_tie_break: true });
        }
        let scored = |bot: BotIndex, bots: &[BotIndex]| {
            bots.iter().map(|&other| scores.against[bot][other].half_points).sum::<u32>()
        };
        lines = matches
            .iter()
            .map(|bots| bots.iter().copied().min_by_key(|&bot| (Reverse(scored(bot, bots)), bot)))
            .collect();
        number += 1;
    }
}

/// The bracket from top to bottom. The highest seeds meet last, and have the empty lines next to them.
fn first_lines(bots: usize) -> Vec<Option<BotIndex>> {
    let mut seeds = vec![0];
    while seeds.len() < bots {
        let last = 2 * seeds.len() - 1;
        seeds = seeds.into_iter().flat_map(|seed| [seed, last - seed]).collect();
    }
    seeds.into_iter().map(|seed| (seed < bots).then_some(seed)).collect()
}
