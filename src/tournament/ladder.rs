//! Ratings that last across tournaments: Weng and Lin's Bayesian approximation, which takes any number of players.

use std::collections::BTreeMap;

use skillratings::MultiTeamOutcome;
use skillratings::weng_lin::{WengLinConfig, WengLinRating, weng_lin_multi_team};

use super::Entrant;
use super::lookalike::look_alike;
use crate::engine::Level;

/// Weng-Lin's own scale has two known players' odds grow by a factor of e for each beta * sqrt(2) between them.
const ELO_PER_UNIT: f64 = 400.0 / std::f64::consts::LN_10 / (25.0 / 6.0 * std::f64::consts::SQRT_2);
const STARTING_ELO: f64 = 1500.0;
/// Added before each game, so that a bot that has been improved can still climb.
const DRIFT: f64 = 25.0 / 300.0;
const LEVEL_PREFIX: &str = "level ";

/// On Weng-Lin's scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Skill {
    pub mean: f64,
    pub deviation: f64,
}

impl Default for Skill {
    fn default() -> Self {
        let WengLinRating { rating, uncertainty } = WengLinRating::new();
        Self { mean: rating, deviation: uncertainty }
    }
}

impl Skill {
    pub fn elo(self) -> f64 {
        STARTING_ELO + (self.mean - Self::default().mean) * ELO_PER_UNIT
    }

    /// Half the width of the 95% interval.
    pub fn margin(self) -> f64 {
        1.96 * self.deviation * ELO_PER_UNIT
    }
}

/// A built-in bot is on the ladder as its level, whatever a tournament calls it.
pub(crate) fn name_of(entrant: &Entrant) -> String {
    entrant.level.map_or_else(|| entrant.name.clone(), name_of_level)
}

pub(crate) fn levels() -> impl Iterator<Item = Level> {
    (1..).map_while(|number: u32| number.try_into().ok())
}

pub(crate) fn name_of_level(level: Level) -> String {
    format!("{LEVEL_PREFIX}{}", level.number())
}

pub(crate) fn is_name_of_level(name: &str) -> bool {
    name.to_lowercase().strip_prefix(LEVEL_PREFIX).is_some_and(|number| number.parse::<u32>().is_ok())
        || levels().any(|level| look_alike(name, &name_of_level(level)))
}

/// Everyone's skill after a game, given their skill before it and their place in it.
pub(crate) fn rate(table: &[(Skill, u8)]) -> Vec<Skill> {
    let drifted = |skill: Skill| [WengLinRating { rating: skill.mean, uncertainty: skill.deviation.hypot(DRIFT) }];
    let teams: Vec<_> =
        table.iter().map(|&(skill, place)| (drifted(skill), MultiTeamOutcome::new(place.into()))).collect();
    let teams: Vec<_> = teams.iter().map(|(team, outcome)| (&team[..], *outcome)).collect();
    let rated = weng_lin_multi_team(&teams, &WengLinConfig::new()).into_iter().flatten();
    rated.map(|rating| Skill { mean: rating.rating, deviation: rating.uncertainty }).collect()
}

/// A bot's skill, and how many games it rests on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Rated {
    pub skill: Skill,
    pub games: u32,
}

/// Adds a game to the ratings of its bots, given their names and places. Returns each one's rating after it.
pub(crate) fn add_game(bots: &mut BTreeMap<String, Rated>, places: &[(String, u8)]) -> Vec<Rated> {
    let table: Vec<_> =
        places.iter().map(|(name, place)| (bots.get(name).copied().unwrap_or_default(), *place)).collect();
    let skills = rate(&table.iter().map(|(before, place)| (before.skill, *place)).collect::<Vec<_>>());
    let after: Vec<_> =
        table.iter().zip(skills).map(|((before, _), skill)| Rated { skill, games: before.games + 1 }).collect();
    bots.extend(places.iter().map(|(name, _)| name.clone()).zip(after.iter().copied()));
    after
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bot_that_wins_three_games_in_four_settles_about_190_elo_ahead() {
        let mut skills = vec![Skill::default(); 2];
        for game in 0..1000 {
            let place = if game % 4 == 1 { 2 } else { 1 };
            skills = rate(&[(skills[0], place), (skills[1], 3 - place)]);
        }
        let lead = skills[0].elo() - skills[1].elo();
        assert!((170.0..230.0).contains(&lead), "{lead}");
        assert!(skills[0].margin() < Skill::default().margin() / 3.0);
    }
}
