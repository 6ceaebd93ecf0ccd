//! Who plays whom on the standing ladder.

use std::time::Duration;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::ladder::{self, Skill};
use super::{Entrant, Plan};
use crate::engine::{Level, Position};
use crate::game::{InvalidField, TimeControl};

const REMEMBERED_OPPONENTS: usize = 4;
/// Ratings this close, beyond what is unsure about them, make a good pair.
const CLOSE_ELO: f64 = 200.0;
const JITTER_ELO: f64 = 100.0;
/// A guess for a level that has no games yet, which only picks the first to try.
const ELO_FOR_A_LEVEL: f64 = 150.0;
const FAILURES_BEFORE_A_REST: u32 = 3;
const LONGEST_REST_DOUBLINGS: u32 = 5;

#[derive(Clone, Debug)]
pub(crate) struct LadderSettings {
    pub start: Position,
    pub clock: TimeControl,
    pub opening_moves: u32,
    /// How long a bot is free before its next pair.
    pub pause: Duration,
    /// How many pairs are played at once.
    pub concurrency: u32,
    /// The first rest of a bot that keeps failing.
    pub rest: Duration,
}

impl LadderSettings {
    /// A pair of games is a tournament: one opening from both sides, one game after the other.
    pub fn plan(&self, entrants: [Entrant; 2], seed: u64) -> Result<Plan, InvalidField> {
        if self.start.players().len() != 2 {
            return Err(InvalidField::new("board", "must be for two players"));
        }
        let plan = Plan::new("ladder".into(), self.start.clone(), entrants.into());
        Plan { clock: self.clock, opening_moves: self.opening_moves, seed, concurrency: 1, ..plan }.completed()
    }

    /// When a bot may play again. Each further pair that it fails doubles its rest.
    pub fn rest_end_ms(&self, failures: Failures) -> u64 {
        let Some(more) = failures.in_a_row.checked_sub(FAILURES_BEFORE_A_REST) else { return 0 };
        failures.last_ms + ((self.rest.as_millis() as u64) << (more / 2).min(LONGEST_REST_DOUBLINGS))
    }
}

/// The ladder games that a bot has forfeited since the last that it played out.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Failures {
    pub in_a_row: u32,
    pub last_ms: u64,
}

/// By name, the latest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RecentOpponents(Vec<String>);

impl RecentOpponents {
    pub fn with(&self, latest: String) -> Self {
        Self([latest].into_iter().chain(self.0.iter().cloned()).take(REMEMBERED_OPPONENTS).collect())
    }

    /// How much speaks against meeting one of them again. It rises steeply with a streak, or two bots whose pairs end
    /// while all others are playing would keep to themselves.
    fn drawbacks(&self, name: &str) -> u32 {
        let streak = self.0.iter().take_while(|recent| *recent == name).count() as u32;
        self.0.iter().filter(|recent| *recent == name).count() as u32 + if streak > 1 { 4_u32.pow(streak) } else { 0 }
    }
}

/// A bot that is ready for a pair.
pub(crate) struct Seeker {
    pub name: String,
    pub skill: Skill,
    pub recent: RecentOpponents,
    /// How many pauses it has waited since it became ready.
    pub pauses_waited: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Opponent {
    Bot(usize),
    Level(Level),
}

/// Makes at most `room` pairs. The bots whose ratings are least sure choose first. While others are busy, a bot waits a
/// pause or more for them rather than take a recent opponent, a distant one or a level.
pub(crate) fn pair(
    seekers: &[Seeker],
    are_others_busy: bool,
    level_skill: impl Fn(Level) -> Option<Skill>,
    room: usize,
    random: &mut Rng,
) -> Vec<(usize, Opponent)> {
    let mut waiting: Vec<_> = (0..seekers.len()).collect();
    waiting.sort_by(|&one, &other| seekers[other].skill.deviation.total_cmp(&seekers[one].skill.deviation));
    let mut pairs = Vec::new();
    for chooser in waiting.clone() {
        if pairs.len() == room {
            break;
        } else if !waiting.contains(&chooser) {
            continue;
        }
        let own = &seekers[chooser];
        let can_wait = are_others_busy || !pairs.is_empty();
        let bots = waiting.iter().filter(|&&bot| bot != chooser).map(|&bot| {
            let other = &seekers[bot];
            let gap = (own.skill.elo() - other.skill.elo()).abs();
            let is_distant = gap > CLOSE_ELO + own.skill.margin().max(other.skill.margin());
            (Opponent::Bot(bot), gap, own.recent.drawbacks(&other.name) + u32::from(is_distant))
        });
        let levels = ladder::levels().filter(|_| waiting.len() == 1);
        let levels = levels.map(|level| {
            let guess = Skill::default().elo() + ELO_FOR_A_LEVEL * (f64::from(level.number()) - 4.0);
            let gap = (own.skill.elo() - level_skill(level).map_or(guess, Skill::elo)).abs();
            (Opponent::Level(level), gap, 1 + own.recent.drawbacks(&ladder::name_of_level(level)))
        });
        let costs = bots.chain(levels).map(|(opponent, gap, drawbacks)| {
            (opponent, drawbacks, gap + CLOSE_ELO * f64::from(drawbacks) + JITTER_ELO * random.f64())
        });
        let best = costs.min_by(|one, other| one.2.total_cmp(&other.2));
        if let Some((opponent, ..)) = best.filter(|&(_, drawbacks, _)| !can_wait || drawbacks <= own.pauses_waited) {
            waiting.retain(|&bot| bot != chooser && Opponent::Bot(bot) != opponent);
            pairs.push((chooser, opponent));
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;
    use crate::tournament::ladder::Rated;
    use crate::tournament::tests::outcome_by_strength;

    fn seeker(name: &str, mean: f64, deviation: f64) -> Seeker {
        Seeker { name: name.into(), skill: Skill { mean, deviation }, recent: Default::default(), pauses_waited: 0 }
    }

    fn pairs(seekers: &[Seeker], are_others_busy: bool, room: usize) -> Vec<(usize, Opponent)> {
        pair(seekers, are_others_busy, |_| None, room, &mut Rng::with_seed(1))
    }

    #[test]
    fn the_least_sure_bot_is_paired_first_with_the_nearest() {
        let seekers = [seeker("a", 10.0, 1.0), seeker("b", 30.0, 1.0), seeker("c", 29.0, 5.0), seeker("d", 11.0, 1.0)];

        assert_eq!(pairs(&seekers, false, 1), [(2, Opponent::Bot(1))]);
        assert_eq!(pairs(&seekers, false, 9), [(2, Opponent::Bot(1)), (0, Opponent::Bot(3))]);
    }

    #[test]
    fn a_repeat_or_a_level_is_put_off_only_while_others_are_busy() {
        let mut seekers = [seeker("a", 25.0, 1.0), seeker("b", 25.0, 1.0)];
        seekers[0].recent = seekers[0].recent.with("b".into());
        seekers[1].recent = seekers[1].recent.with("a".into());
        let level = Opponent::Level(4.try_into().unwrap());

        assert_eq!((pairs(&seekers, true, 9), pairs(&seekers[..1], true, 9)), (vec![], vec![]));
        assert_eq!(pairs(&seekers, false, 9), [(0, Opponent::Bot(1))]);
        assert_eq!(pairs(&seekers[..1], false, 9), [(0, level)]);
        seekers[0].pauses_waited = 1;
        assert_eq!(pairs(&seekers, true, 9), [(0, Opponent::Bot(1))]);
        assert_eq!(pairs(&seekers[..1], true, 9), [(0, level)]);
        for (seeker, other) in seekers.iter_mut().zip(["b", "a"]) {
            (seeker.recent, seeker.pauses_waited) = (seeker.recent.with(other.into()), 16);
        }
        assert_eq!(pairs(&seekers, true, 9), []);
    }

    /// 30 bots, 40 Elo apart, play pairs that take 5 to 30 pauses until each has 40 games. Returns the rank correlation
    /// of their ratings after their 40th with the truth, and the fewest opponents that any met.
    fn simulate(seed: u64) -> (f64, usize) {
        const BOTS: usize = 30;
        let (mut random, mut ratings) = (Rng::with_seed(seed), BTreeMap::<String, Rated>::new());
        let mut strengths: Vec<_> = (0..BOTS).collect();
        random.shuffle(&mut strengths);
        let (mut ready_at, mut recent) = ([0; BOTS], vec![RecentOpponents::default(); BOTS]);
        let (mut after_40, mut met) = ([None; BOTS], vec![BTreeSet::new(); BOTS]);
        for now in 0u32.. {
            let ready: Vec<_> = (0..BOTS).filter(|&bot| ready_at[bot] <= now).collect();
            let seeker = |&bot: &usize| Seeker {
                name: bot.to_string(),
                skill: ratings.get(&bot.to_string()).copied().unwrap_or_default().skill,
                recent: recent[bot].clone(),
                pauses_waited: now - ready_at[bot],
            };
            let seekers: Vec<_> = ready.iter().map(seeker).collect();
            let level_skill = |level| ratings.get(&ladder::name_of_level(level)).map(|rated| rated.skill);
            for (one, other) in pair(&seekers, ready.len() < BOTS, level_skill, 64, &mut random) {
                let table = [Opponent::Bot(one), other].map(|side| match side {
                    Opponent::Bot(at) => (Some(ready[at]), ready[at].to_string(), 40.0 * strengths[ready[at]] as f64),
                    Opponent::Level(level) => (None, ladder::name_of_level(level), 150.0 * f64::from(level.number())),
                });
                for _ in 0..2 {
                    let finishes = outcome_by_strength(&[table[0].2, table[1].2], &mut random).finishes;
                    ladder::add_game(&mut ratings, &[0, 1].map(|seat| (table[seat].1.clone(), finishes[seat].place)));
                }
                let end = now + random.u32(5..=30);
                for ((bot, name, _), (_, opponent, _)) in [(&table[0], &table[1]), (&table[1], &table[0])] {
                    let Some(bot) = *bot else { continue };
                    (ready_at[bot], recent[bot]) = (end, recent[bot].with(opponent.clone()));
                    if after_40[bot].is_none() {
                        met[bot].insert(opponent.clone());
                        after_40[bot] = Some(ratings[name]).filter(|it| it.games == 40).map(|it| it.skill.elo());
                    }
                }
            }
            if after_40.iter().all(Option::is_some) {
                break;
            }
        }
        let rank = |bot: usize| after_40.iter().filter(|&&other| other < after_40[bot]).count();
        let squares: usize = (0..BOTS).map(|bot| rank(bot).abs_diff(strengths[bot]).pow(2)).sum();
        (1.0 - 6.0 * squares as f64 / (BOTS * (BOTS * BOTS - 1)) as f64, met.iter().map(BTreeSet::len).min().unwrap())
    }

    #[test]
    fn thirty_bots_are_ranked_well_after_forty_games_each_against_varied_opponents() {
        let (mut correlations, opponents): (Vec<_>, Vec<_>) = (0..100).map(simulate).unzip();
        correlations.sort_by(f64::total_cmp);
        let fewest = opponents.into_iter().min().unwrap();
        println!(
            "rank correlation: lowest {:.3}, median {:.3}; fewest opponents {fewest}",
            correlations[0], correlations[50]
        );

        assert!(correlations[0] >= 0.9 && fewest >= 6);
    }
}
