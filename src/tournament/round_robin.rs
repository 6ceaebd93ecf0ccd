//! The formats whose pairings are all known at the start.

use super::BotIndex;

type Tables = Vec<Vec<BotIndex>>;

/// Every group of `players` bots once, in rounds.
pub(super) fn round_robin(bots: usize, players: usize) -> Vec<Tables> {
    if players > 2 {
        return vec![rotated(groups(0, bots, players))];
    }
    // The circle method. The centre is a bot if their number is even, and otherwise a rest.
    let rim = bots - 1 + bots % 2;
    let round = |round: usize| {
        let centre = (rim < bots).then(|| if round.is_multiple_of(2) { vec![round, rim] } else { vec![rim, round] });
        let chords = (1..=rim / 2).map(|step| {
            let (ahead, behind) = ((round + step) % rim, (round + rim - step) % rim);
            if step.is_multiple_of(2) { vec![ahead, behind] } else { vec![behind, ahead] }
        });
        centre.into_iter().chain(chords).collect()
    };
    (0..rim).map(round).collect()
}

/// The first bot with every group of the others.
pub(super) fn gauntlet(bots: usize, players: usize) -> Vec<Tables> {
    vec![rotated(groups(1, bots, players - 1).into_iter().map(|others| [vec![0], others].concat()).collect())]
}

fn groups(from: BotIndex, bots: usize, size: usize) -> Tables {
    if size == 0 {
        return vec![Vec::new()];
    }
    let led_by = |first| groups(first + 1, bots, size - 1).into_iter().map(move |rest| [vec![first], rest].concat());
    (from..=bots - size).flat_map(led_by).collect()
}

/// So that no bot always moves first when a pairing has too few games for every seat.
fn rotated(mut tables: Tables) -> Tables {
    for (at, table) in tables.iter_mut().enumerate() {
        let seats = at % table.len();
        table.rotate_left(seats);
    }
    tables
}
