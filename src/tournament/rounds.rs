//! The statistics of a match in which one side plays each opening once from every seat, and the other has the rest.
//!
//! The games of a round share an opening, so it is the rounds that are independent. With two players a round is a pair.

use super::Sprt;
use super::sprt::best_log_likelihood;

/// Half the 95th percentile of chi-squared with one degree of freedom.
const LIKELIHOOD_DROP: f64 = 1.920_73;
const FARTHEST_ELO: f64 = 4000.0;

/// How many rounds the side has won 0, 1, 2... games of. There is one count more than there are seats.
#[derive(Clone, Copy)]
pub(crate) struct Rounds<'a>(pub &'a [u32]);

impl Rounds<'_> {
    /// How much stronger the side is than each of its rivals. A clean sweep is counted as half a game short of one.
    pub fn elo(self) -> f64 {
        let (wins, games) = self.wins_and_games();
        let wins = wins.clamp(0.5, games - 0.5);
        400.0 * (wins / (games - wins)).log10() + self.handicap()
    }

    /// The 95% profile likelihood interval. After a clean sweep it is open at one end.
    pub fn elo_interval(self) -> (f64, f64) {
        let (wins, games) = self.wins_and_games();
        let likeliest = (400.0 * (wins / (games - wins)).log10()).clamp(-FARTHEST_ELO, FARTHEST_ELO);
        let least = best_log_likelihood(self.0, likeliest) - LIKELIHOOD_DROP;
        let edge = |mut outside: f64| {
            let mut inside = likeliest;
            for _ in 0..40 {
                let middle = f64::midpoint(inside, outside);
                *(if best_log_likelihood(self.0, middle) >= least { &mut inside } else { &mut outside }) = middle;
            }
            inside + self.handicap()
        };
        let low = if wins > 0.0 { edge(-FARTHEST_ELO) } else { f64::NEG_INFINITY };
        (low, if wins < games { edge(FARTHEST_ELO) } else { f64::INFINITY })
    }

    pub fn llr(self, test: Sprt) -> f64 {
        Sprt { elo0: test.elo0 - self.handicap(), elo1: test.elo1 - self.handicap(), ..test }.llr(self.0)
    }

    /// What being outnumbered costs: among equals, the odds of a win are one to the number of rivals.
    fn handicap(self) -> f64 {
        400.0 * ((self.0.len() - 2) as f64).log10()
    }

    fn wins_and_games(self) -> (f64, f64) {
        let wins = (0..).zip(self.0).map(|(wins, &rounds)| f64::from(wins) * f64::from(rounds)).sum();
        (wins, f64::from(self.0.iter().sum::<u32>()) * (self.0.len() - 1) as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fair_share_is_no_difference_at_any_table() {
        for counts in [&[10, 20, 10][..], &[0, 40, 0], &[10, 20, 10, 0, 0]] {
            let (elo, (low, high)) = (Rounds(counts).elo(), Rounds(counts).elo_interval());
            assert!(elo.abs() < 1e-9 && low < -5.0 && high > 5.0, "{counts:?}: {elo} in {low} to {high}");
        }
        assert_eq!(Rounds(&[0, 50, 50]).elo().round(), 191.0);
    }

    #[test]
    fn a_clean_sweep_has_a_lower_bound_alone() {
        let (elo, (low, high)) = (Rounds(&[0, 0, 10]).elo(), Rounds(&[0, 0, 10]).elo_interval());
        assert!(0.0 < low && low < elo && elo < 1000.0 && high == f64::INFINITY, "{elo} in {low} to {high}");
    }

    #[test]
    fn the_interval_holds_the_truth_about_19_times_in_20() {
        let (mut random, chance) = (fastrand::Rng::with_seed(1), 0.64);
        let truth = 400.0 * f64::log10(chance / (1.0 - chance));
        let mut holds_it = || {
            let mut counts = [0; 3];
            for _ in 0..50 {
                counts[[chance + 0.2, chance - 0.2].into_iter().filter(|&chance| random.f64() < chance).count()] += 1;
            }
            let (low, high) = Rounds(&counts).elo_interval();
            (low..high).contains(&truth)
        };
        let held = (0..400).filter(|_| holds_it()).count();
        assert!((368..=392).contains(&held), "{held} of 400");
    }
}
