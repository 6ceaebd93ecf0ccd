//! Where a player lost the game.

const MAX_TURNING_POINTS: usize = 3;
/// A smaller fall is the evaluation's own noise.
const LEAST_FALL: f32 = 0.005;

/// What one move did to its player's chance of winning.
pub struct Cost {
    /// How many moves have been played, this one included.
    pub ply: u32,
    /// After the move.
    pub win_probability: f32,
    /// How much more the best move would have kept.
    pub loss: f32,
    /// Whether that is enough for a grade.
    pub is_graded: bool,
}

/// Takes one player's moves in order, and returns the plies of the graded ones that lost the most for good.
///
/// A game can slip away without any such move. It then turned where the player's chances fell furthest for good, unless
/// they left it with a fair share of them, by resigning or running out of time.
pub(crate) fn turning_points(costs: &[Cost], fair_share: f32) -> Vec<u32> {
    let (mut lasting, mut best_later) = (Vec::new(), None::<f32>);
    for cost in costs.iter().rev() {
        let best = cost.win_probability + cost.loss;
        lasting.push((cost, best - best_later.unwrap_or(cost.win_probability)));
        best_later = Some(best_later.map_or(best, |later| later.max(best)));
    }
    lasting.retain(|&(_, fall)| fall >= LEAST_FALL);
    let mut named: Vec<_> =
        lasting.iter().filter(|it| it.0.is_graded).map(|&(it, fall)| (it, fall.min(it.loss))).collect();
    let mut count = MAX_TURNING_POINTS;
    if named.is_empty() && costs.last().is_some_and(|last| last.win_probability < fair_share) {
        (named, count) = (lasting, 1);
    }
    named.sort_by(|a, b| b.1.total_cmp(&a.1));
    named.iter().take(count).map(|(cost, _)| cost.ply).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each move is the chance that the best one keeps and that the played one does, in percent.
    fn of(moves: &[(u8, u8)]) -> Vec<u32> {
        let cost = |(ply, &(best, played)): (u32, &(u8, u8))| {
            let (win_probability, loss) = (f32::from(played) / 100.0, f32::from(best - played) / 100.0);
            Cost { ply, win_probability, loss, is_graded: best - played >= 3 }
        };
        turning_points(&(1..).zip(moves).map(cost).collect::<Vec<_>>(), 0.5)
    }

    #[test]
    fn a_blunder_that_went_unpunished_is_no_turning_point() {
        assert_eq!(of(&[(50, 10), (55, 45), (44, 40), (40, 15), (12, 5), (0, 0)]), [4, 2, 5]);
    }

    #[test]
    fn a_game_that_slips_away_turns_at_its_steepest_fall() {
        assert_eq!(of(&[(50, 49), (48, 48), (20, 18), (5, 5), (0, 0)]), [2]);
    }

    #[test]
    fn no_move_is_blamed_for_leaving_a_game_that_was_going_well() {
        assert_eq!(of(&[(50, 40), (70, 69), (92, 91)]), [0; 0]);
    }
}
