//! Ratings for one event: a Bradley-Terry fit to all its games at once, so their order does not matter.

use std::f64::consts::LN_10;

use super::scores::Encounter;

const ELO_PER_LOGIT: f64 = 400.0 / LN_10;
/// A normal prior this wide keeps the rating of a bot that wins every game finite, and hardly moves any other.
const PRIOR_ELO: f64 = 1000.0;
const Z_95: f64 = 1.959_964;
const MAX_STEPS: usize = 100;

/// In Elo, above the average of the bots that have played.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rating {
    pub elo: f64,
    /// Half the width of the 95% interval.
    pub margin: f64,
}

/// By bot; none for one without games.
pub(super) fn fit(against: &[Vec<Encounter>], players: usize) -> Vec<Option<Rating>> {
    let rated: Vec<_> = (0..against.len()).filter(|&bot| against[bot].iter().any(|met| met.games > 0)).collect();
    // One game's results against several opponents go together. Among equals that makes a score vary
    // (players + 1) / 3 times as much as separate games would.
    let weight = 3.0 / (players + 1) as f64;
    let precision = (ELO_PER_LOGIT / PRIOR_ELO).powi(2);
    let (mut logits, mut covariance) = (vec![0.0; rated.len()], Vec::new());
    // Newton's method.
    for _ in 0..MAX_STEPS {
        let mut slope: Vec<_> = logits.iter().map(|logit| -precision * logit).collect();
        let mut curvature = vec![vec![0.0; rated.len()]; rated.len()];
        for (one, &bot) in rated.iter().enumerate() {
            curvature[one][one] = precision;
            for (other, &opponent) in rated.iter().enumerate() {
                let Encounter { games, half_points } = against[bot][opponent];
                let chance = 1.0 / (1.0 + f64::exp(logits[other] - logits[one]));
                let information = weight * f64::from(games) * chance * (1.0 - chance);
                slope[one] += weight * (f64::from(half_points) / 2.0 - f64::from(games) * chance);
                curvature[one][one] += information;
                curvature[one][other] -= information;
            }
        }
        covariance = invert(curvature);
        let steps: Vec<f64> = covariance.iter().map(|row| row.iter().zip(&slope).map(|(a, b)| a * b).sum()).collect();
        let longest = steps.iter().fold(0.0, |longest, step| step.abs().max(longest));
        // Far from the answer a full step can overshoot.
        logits.iter_mut().zip(steps).for_each(|(logit, step)| *logit += step / longest.max(1.0));
        if longest < 1e-7 {
            break;
        }
    }
    // Games say nothing about the average, so its variance is the prior's, and is no part of a difference from it.
    let variance_of_average = 1.0 / (precision * rated.len() as f64);
    let mut ratings = vec![None; against.len()];
    for (at, &bot) in rated.iter().enumerate() {
        let deviation = (covariance[at][at] - variance_of_average).max(0.0).sqrt();
        ratings[bot] = Some(Rating { elo: logits[at] * ELO_PER_LOGIT, margin: Z_95 * deviation * ELO_PER_LOGIT });
    }
    ratings
}

/// Gauss-Jordan in place. The matrix is diagonally dominant, so it needs no pivoting.
fn invert(mut matrix: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    for at in 0..matrix.len() {
        let mut pivot_row = std::mem::take(&mut matrix[at]);
        let pivot = std::mem::replace(&mut pivot_row[at], 1.0);
        pivot_row.iter_mut().for_each(|value| *value /= pivot);
        for row in matrix.iter_mut().filter(|row| !row.is_empty()) {
            let factor = std::mem::take(&mut row[at]);
            row.iter_mut().zip(&pivot_row).for_each(|(value, pivot_value)| *value -= factor * pivot_value);
        }
        matrix[at] = pivot_row;
    }
    matrix
}

#[cfg(test)]
mod tests {
    use super::super::scores::Scores;
    use super::super::tests::outcome_by_strength;
    use super::*;

    fn fit_wins<const N: usize>(wins: [[u32; N]; N]) -> Vec<Option<Rating>> {
        let met = |one: usize, other: usize| Encounter {
            games: wins[one][other] + wins[other][one],
            half_points: 2 * wins[one][other],
        };
        fit(&(0..N).map(|one| (0..N).map(|other| met(one, other)).collect()).collect::<Vec<_>>(), 2)
    }

    /// The `citations` example of the R package BradleyTerry2 (Turner and Firth, 2012), whose coefficients are logits
    /// above the first journal.
    #[test]
    fn it_agrees_with_a_published_fit() {
        let ratings = fit_wins([[0, 730, 498, 221], [33, 0, 68, 17], [320, 813, 0, 142], [284, 276, 325, 0]]);
        for (rating, published) in ratings.iter().zip([0.0, -2.9491, -0.4796, 0.2690]) {
            let logit = (rating.unwrap().elo - ratings[0].unwrap().elo) / ELO_PER_LOGIT;
            assert!((logit - published).abs() < 0.001, "{logit} is not {published}");
        }
    }

    #[test]
    fn a_match_has_the_interval_of_a_log_odds() {
        let Rating { elo, margin } = fit_wins([[0, 300], [100, 0]])[0].unwrap();
        assert!((2.0 * elo - 400.0 * 3f64.log10()).abs() < 0.1, "{elo}");
        assert!((2.0 * margin - Z_95 * ELO_PER_LOGIT * (1.0 / 300.0 + 1.0 / 100.0f64).sqrt()).abs() < 0.1, "{margin}");
    }

    #[test]
    fn all_wins_are_finite_and_no_games_are_unrated() {
        for games in [1, 6, 500_000] {
            let [Some(winner), Some(loser), None] = fit_wins([[0, games, 0], [0; 3], [0; 3]])[..] else { panic!() };
            assert!((100.0..2000.0).contains(&winner.elo) && (100.0..1500.0).contains(&winner.margin), "{winner:?}");
            assert!((winner.elo + loser.elo).abs() < 0.001);
        }
        assert!(fit_wins([[0; 2]; 2]).iter().all(Option::is_none));
    }

    #[test]
    fn the_intervals_hold_the_truth_nineteen_times_in_twenty() {
        let (truth, mut random) = ([-150.0, -100.0, 0.0, 20.0, 80.0, 150.0], fastrand::Rng::with_seed(1));
        for players in [2, 4] {
            let mut held = 0;
            for _ in 0..400 {
                let mut scores = Scores::new(truth.len());
                for table in super::super::round_robin::round_robin(truth.len(), players).concat() {
                    let strengths: Vec<_> = table.iter().map(|&bot| truth[bot]).collect();
                    (0..12)
                        .for_each(|_| drop(scores.add_game(&table, &outcome_by_strength(&strengths, &mut random), 1)));
                }
                let ratings = fit(&scores.against, players).into_iter().flatten();
                held +=
                    ratings.zip(truth).filter(|(rating, truth)| (rating.elo - truth).abs() <= rating.margin).count();
            }
            assert!((0.93..0.97).contains(&(held as f64 / 2400.0)), "{held} of 2400 with {players} players");
        }
    }
}
