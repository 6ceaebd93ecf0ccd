//! Ranking the bots.

use std::cmp::Reverse;

use super::knockout::{self, Stage};
use super::ratings::{self, Rating};
use super::scores::{Encounter, Scores, Tally};
use super::{BotIndex, Departure, Format, Status, Tournament};

pub(crate) struct Row {
    pub bot: BotIndex,
    /// From 1. Bots that no tie-break parts share one.
    pub rank: u32,
    pub tally: Tally,
    pub points: f64,
    pub buchholz: f64,
    pub sonneborn_berger: f64,
    /// In the order of the rows.
    pub against: Vec<Encounter>,
}

/// By row; none for a bot without games. Apart from the standings, because in a large field it takes a while.
pub(crate) fn rate(rows: &[Row], players: usize) -> Vec<Option<Rating>> {
    ratings::fit(&rows.iter().map(|row| row.against.clone()).collect::<Vec<_>>(), players)
}

impl Tournament {
    /// Best first.
    pub fn standings(&self) -> Vec<Row> {
        let (plan, scores) = (self.plan(), &self.scores);
        let bots = 0..plan.entrants.len();
        let half_points = |bot| match plan.format {
            Format::Swiss => u64::from(scores.swiss_half_points(bot, plan.games)),
            _ => u64::from(scores.tallies[bot].half_points),
        };
        // Both are sums of opponents' points: one for each game against them, the other for each point taken off them.
        let weighed = |bot: BotIndex, weight: fn(&Encounter) -> u32| -> u64 {
            bots.clone().map(|other| u64::from(weight(&scores.against[bot][other])) * half_points(other)).sum()
        };
        let buchholz = |bot| weighed(bot, |encounter| encounter.games);
        let sonneborn_berger = |bot| weighed(bot, |encounter| encounter.half_points);

        let champion = self.champion();
        let merit = |bot: BotIndex| match plan.format {
            Format::RoundRobin => (half_points(bot), 0),
            // The first bot plays more games than the others, so points would not be fair.
            Format::Gauntlet => ((half_points(bot) << 40) / u64::from(scores.tallies[bot].games.max(1)), 0),
            Format::Swiss => (half_points(bot), buchholz(bot)),
            Format::Knockout => {
                (u64::from(scores.tallies[bot].last_round) + u64::from(champion == Some(bot)), half_points(bot))
            }
        };
        let merits: Vec<_> = bots.clone().map(merit).collect();
        let key = |bot: BotIndex| {
            let is_ranked = scores.tallies[bot].departure != Some(Departure::Disqualified);
            (
                is_ranked,
                merits[bot],
                among_equals(scores, &merits, bot),
                sonneborn_berger(bot),
                scores.tallies[bot].wins,
            )
        };
        let keys: Vec<_> = bots.clone().map(key).collect();
        let mut order: Vec<_> = bots.clone().collect();
        order.sort_by_key(|&bot| Reverse(keys[bot]));

        let row = |&bot: &BotIndex| Row {
            bot,
            rank: 1 + keys.iter().filter(|&&key| key > keys[bot]).count() as u32,
            tally: scores.tallies[bot].clone(),
            points: half_points(bot) as f64 / 2.0,
            buchholz: buchholz(bot) as f64 / f64::from(2 * plan.games),
            sonneborn_berger: sonneborn_berger(bot) as f64 / 4.0,
            against: order.iter().map(|&other| scores.against[bot][other]).collect(),
        };
        order.iter().map(row).collect()
    }

    fn champion(&self) -> Option<BotIndex> {
        let is_decided = self.plan().format == Format::Knockout && self.progress.status == Status::Finished;
        match is_decided.then(|| knockout::stage(self))? {
            Stage::Won(bot) => bot,
            Stage::Play(_) => None,
        }
    }
}

/// Half points against the bots that are level with this one.
fn among_equals(scores: &Scores, merits: &[(u64, u64)], bot: BotIndex) -> u32 {
    let equals = scores.against[bot].iter().zip(merits).filter(|(_, merit)| **merit == merits[bot]);
    equals.map(|(encounter, _)| encounter.half_points).sum()
}
