//! A match's score. The games from one opening are not independent, so they count as one observation: a round.

use std::fmt;

/// Half a 95% interval, in standard errors.
const Z: f64 = 1.96;

pub(super) struct Score {
    seats: u32,
    /// The games and the wins of each. Only the last can be short of a game from every seat.
    rounds: Vec<(u32, u32)>,
}

impl Score {
    pub fn new(seats: u32) -> Self {
        Self { seats, rounds: Vec::new() }
    }

    pub fn add(&mut self, won: bool) {
        match self.rounds.last_mut() {
            Some((games, wins)) if *games < self.seats => (*games, *wins) = (*games + 1, *wins + u32::from(won)),
            _ => self.rounds.push((1, won.into())),
        }
    }

    fn totals(&self) -> (u32, u32) {
        self.rounds.iter().fold((0, 0), |(all, won), (games, wins)| (all + games, won + wins))
    }

    /// The share of games won, and half its interval. As Agresti and Coull do, the spread counts one round that is all
    /// won and one that is all lost besides the real ones, so that a clean sweep does not claim to be certain.
    fn share(&self) -> (f64, f64) {
        let (games, wins) = self.totals();
        let share = f64::from(wins) / f64::from(games);
        let rounds =
            self.rounds.iter().chain([&(self.seats, 0), &(self.seats, self.seats)]).copied().collect::<Vec<_>>();
        let squares: f64 =
            rounds.iter().map(|&(games, wins)| (f64::from(wins) - share * f64::from(games)).powi(2)).sum();
        (share, Z * squares.sqrt() / f64::from(games + 2 * self.seats))
    }

    /// How many whole rounds had each number of wins and, between two players, the difference in Elo.
    pub fn details(&self) -> String {
        let count = |wins: u32| self.rounds.iter().filter(|&&round| round == (self.seats, wins)).count();
        if self.seats > 2 {
            let counts: Vec<_> = (0..=self.seats).map(|wins| count(wins).to_string()).collect();
            return format!("openings with 0 to {} wins: {}", self.seats, counts.join(", "));
        }
        let (share, margin) = self.share();
        let elo = |share: f64| format!("{:+.0}", 400.0 * (share.max(0.0) / (1.0 - share.min(1.0))).log10());
        let [low, middle, high] = [share - margin, share, share + margin].map(elo);
        format!("pairs: {} won, {} split, {} lost; Elo {middle} ({low} to {high})", count(2), count(1), count(0))
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ((games, wins), (share, margin)) = (self.totals(), self.share());
        write!(f, "won {wins} of {games}: {:.1}% ± {:.1}", 100.0 * share, 100.0 * margin)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(seats: u32, results: impl IntoIterator<Item = bool>) -> Score {
        let mut score = Score::new(seats);
        results.into_iter().for_each(|won| score.add(won));
        score
    }

    #[test]
    fn the_same_total_is_surer_when_pairs_are_split_than_when_they_are_swept() {
        let (split, swept) = (score(2, [true, false].repeat(100)), score(2, [true, true, false, false].repeat(50)));
        assert_eq!(split.to_string(), "won 100 of 200: 50.0% ± 1.4");
        assert_eq!(swept.to_string(), "won 100 of 200: 50.0% ± 9.7");
        assert_eq!(swept.details(), "pairs: 50 won, 0 split, 50 lost; Elo +0 (-68 to +68)");
    }

    #[test]
    fn a_clean_sweep_is_not_certain() {
        assert_eq!(score(2, [true; 20]).to_string(), "won 20 of 20: 100.0% ± 16.3");
        assert_eq!(score(2, [true; 20]).details(), "pairs: 10 won, 0 split, 0 lost; Elo +inf (+284 to +inf)");
        assert_eq!(score(3, [false; 7]).details(), "openings with 0 to 3 wins: 2, 0, 0, 0");
    }

    #[test]
    fn the_interval_holds_the_true_share_when_an_opening_decides_both_games() {
        let rng = &mut fastrand::Rng::with_seed(1);
        for truth in [0.5, 0.75, 0.97] {
            let mut holds = |_: &u32| {
                let (share, margin) = score(2, (0..60).flat_map(|_| [rng.f64() < truth; 2])).share();
                (share - truth).abs() <= margin
            };
            let held = (0..1000).filter(&mut holds).count();
            assert!(held >= 930, "{truth}: {held}");
        }
    }
}
