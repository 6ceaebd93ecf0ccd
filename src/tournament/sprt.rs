//! The generalised sequential probability ratio test, on pairs of games with the seats swapped.

use serde::{Deserialize, Serialize};

use crate::game::InvalidField;

const MAX_ELO: f64 = 1000.0;
/// Stands in for a result that has not been seen, so that both hypotheses can always be fitted.
const UNSEEN: f64 = 1e-3;

/// Is the first bot `elo0` stronger than the second (H0), or `elo1` (H1)?
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sprt {
    pub elo0: f64,
    pub elo1: f64,
    /// The chance of accepting H1 when H0 is true.
    pub alpha: f64,
    /// The chance of accepting H0 when H1 is true.
    pub beta: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    H0,
    H1,
}

impl Sprt {
    pub const DEFAULT_ERROR_RATE: f64 = 0.05;

    pub fn check(&self) -> Result<(), InvalidField> {
        let (field, problem) = match *self {
            Self { elo0, .. } if !(-MAX_ELO..=MAX_ELO).contains(&elo0) => ("elo0", "must be -1000 to 1000"),
            Self { elo0, elo1, .. } if !(elo0 < elo1 && elo1 <= MAX_ELO) => {
                ("elo1", "must be above elo0, and at most 1000")
            }
            Self { alpha, .. } if !(1e-9..0.5).contains(&alpha) => ("alpha", "must be above 0 and below 0.5"),
            Self { beta, .. } if !(1e-9..0.5).contains(&beta) => ("beta", "must be above 0 and below 0.5"),
            _ => return Ok(()),
        };
        Err(InvalidField::new(format!("sprt.{field}"), problem))
    }

    /// The log-likelihood ratios at which H0 and H1 are accepted.
    pub fn bounds(&self) -> (f64, f64) {
        ((self.beta / (1.0 - self.alpha)).ln(), ((1.0 - self.beta) / self.alpha).ln())
    }

    pub fn verdict(&self, llr: f64) -> Option<Verdict> {
        let (lower, upper) = self.bounds();
        (llr <= lower).then_some(Verdict::H0).or((llr >= upper).then_some(Verdict::H1))
    }

    /// `counts` are of evenly spaced scores from 0 to 1.
    pub(super) fn llr(&self, counts: &[u32]) -> f64 {
        if counts.iter().all(|&count| count == 0) {
            return 0.0;
        }
        best_log_likelihood(counts, self.elo1) - best_log_likelihood(counts, self.elo0)
    }
}

/// The log-likelihood, but for a constant, of the likeliest distribution whose mean is the score at `elo`.
///
/// That distribution divides each observed frequency by 1 + tilt * (score - mean), for the one tilt that gives it this
/// mean.
pub(super) fn best_log_likelihood(counts: &[u32], elo: f64) -> f64 {
    let mean = 1.0 / (1.0 + 10f64.powf(-elo / 400.0));
    let offset = |at: usize| at as f64 / (counts.len() - 1) as f64 - mean;
    let terms = || counts.iter().enumerate().map(|(at, &count)| (f64::from(count).max(UNSEEN), offset(at)));
    let (mut low, mut high) = (-1.0 / (1.0 - mean), 1.0 / mean);
    for _ in 0..60 {
        let tilt = f64::midpoint(low, high);
        let excess: f64 = terms().map(|(count, offset)| count * offset / (1.0 + tilt * offset)).sum();
        *(if excess > 0.0 { &mut low } else { &mut high }) = tilt;
    }
    -terms().map(|(count, offset)| count * (f64::midpoint(low, high) * offset).ln_1p()).sum::<f64>()
}

#[derive(Clone, Debug)]
pub(crate) struct SprtState {
    pub test: Sprt,
    /// How many pairs the first bot has won 0, 1 and 2 games of. They stop counting at the verdict.
    pub pairs: [u32; 3],
    pub verdict: Option<Verdict>,
    /// Pairs that are left out because one of their games was aborted.
    pub(super) void_pairs: u32,
}

impl SprtState {
    pub(super) fn new(test: Sprt) -> Self {
        Self { test, pairs: [0; 3], verdict: None, void_pairs: 0 }
    }

    pub fn llr(&self) -> f64 {
        self.test.llr(&self.pairs)
    }

    pub(super) fn next_pair(&self) -> u32 {
        self.pairs.iter().sum::<u32>() + self.void_pairs
    }

    pub(super) fn new_verdict(&self) -> Option<Verdict> {
        self.test.verdict(self.llr()).filter(|_| self.verdict.is_none())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn test(elo0: f64, elo1: f64) -> Sprt {
        Sprt { elo0, elo1, alpha: 0.05, beta: 0.05 }
    }

    /// The logistic cases in the tests of fastchess (app/tests/sprt_test.cpp), to the 1% that it allows itself.
    #[test]
    fn it_agrees_with_published_ratios() {
        for (counts, elo0, elo1, published) in [
            (&[21184, 40708, 21404][..], 0.5, 2.5, -1.57),
            (&[57030, 106593, 57433], 0.0, 2.0, -2.59),
            (&[223, 9863, 21279, 10037, 246], 0.5, 2.5, -3.07),
            (&[871, 26175, 55983, 26678, 821], 0.0, 2.0, -4.98),
        ] {
            let llr = test(elo0, elo1).llr(counts);
            assert!((llr / published - 1.0).abs() < 0.01, "{llr} is not {published}");
        }
        assert!((test(0.0, 5.0).bounds().1 - 2.944).abs() < 0.001);
    }

    #[test]
    fn one_sided_results_reach_a_verdict_but_not_at_once() {
        for (result, verdict) in [(0, Verdict::H0), (1, Verdict::H0), (2, Verdict::H1)] {
            let mut state = SprtState::new(test(0.0, 20.0));
            assert_eq!(state.llr(), 0.0);
            state.pairs[result] = 10;
            assert_eq!(state.new_verdict(), None);
            state.pairs[result] = 100;
            assert_eq!(state.new_verdict(), Some(verdict));
        }
    }

    #[test]
    fn it_errs_about_as_often_as_it_is_allowed_to() {
        let mut random = fastrand::Rng::with_seed(1);
        for (elo, wrong) in [(0.0, Verdict::H1), (60.0, Verdict::H0)] {
            let chance = 1.0 / (1.0 + 10f64.powf(-elo / 400.0));
            let mut run = || {
                let mut state = SprtState::new(test(0.0, 60.0));
                loop {
                    // Moving first is worth a lot, which is what pairs are for.
                    let wins = [chance + 0.2, chance - 0.2].into_iter().filter(|&chance| random.f64() < chance).count();
                    state.pairs[wins] += 1;
                    if let Some(verdict) = state.new_verdict() {
                        return verdict;
                    }
                }
            };
            let errors = (0..1000).filter(|_| run() == wrong).count();
            assert!((25..=70).contains(&errors), "{errors} errors in 1000 at {elo} Elo");
        }
    }
}
