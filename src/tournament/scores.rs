//! The totals that pairings and standings are worked out from.
//!
//! A game gives a bot a point for each opponent whom it outlasts, and half for one who goes out in the same wave. With
//! two players that is a point for a win. Points are kept doubled, as whole numbers.

use super::{BotIndex, Outcome, Round};
use crate::game::OutReason;

/// How a bot has left a tournament.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Departure {
    Withdrawn,
    Disqualified,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    pub games: u32,
    pub wins: u32,
    pub forfeits: u32,
    pub byes: u32,
    /// From games: a bye's points are not in here.
    pub half_points: u32,
    pub first_moves: u32,
    /// The latest round that the bot was paired in or given a bye in.
    pub last_round: u32,
    pub departure: Option<Departure>,
}

/// How one bot has done against another.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Encounter {
    pub games: u32,
    pub half_points: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Scores {
    pub tallies: Vec<Tally>,
    /// By bot, and then by opponent.
    pub against: Vec<Vec<Encounter>>,
}

impl Scores {
    pub fn new(bots: usize) -> Self {
        Self { tallies: vec![Tally::default(); bots], against: vec![vec![Encounter::default(); bots]; bots] }
    }

    pub fn is_playing(&self, bot: BotIndex) -> bool {
        self.tallies[bot].departure.is_none()
    }

    pub fn playing(&self) -> impl Iterator<Item = BotIndex> {
        (0..self.tallies.len()).filter(|&bot| self.is_playing(bot))
    }

    pub fn add_round(&mut self, round: &Round) {
        for &bot in round.tables.iter().flatten().chain(&round.byes) {
            self.tallies[bot].last_round = round.number;
        }
        round.byes.iter().for_each(|&bot| self.tallies[bot].byes += 1);
    }

    /// A `sign` of -1 takes the game out again. Returns what each seat scored in it.
    pub fn add_game(&mut self, seats: &[BotIndex], outcome: &Outcome, sign: i32) -> Vec<u32> {
        let add = |total: &mut u32, count: u32| *total = total.saturating_add_signed(sign * count.cast_signed());
        let table = || seats.iter().copied().zip(&outcome.finishes);
        add(&mut self.tallies[seats[0]].first_moves, 1);
        let mut scored = Vec::new();
        for (bot, finish) in table() {
            let mut total = 0;
            for (opponent, theirs) in table().filter(|&(other, _)| other != bot) {
                let half_points = u32::from(finish.place <= theirs.place) + u32::from(finish.place < theirs.place);
                add(&mut self.against[bot][opponent].games, 1);
                add(&mut self.against[bot][opponent].half_points, half_points);
                total += half_points;
            }
            let tally = &mut self.tallies[bot];
            add(&mut tally.games, 1);
            add(&mut tally.wins, u32::from(finish.place == 1));
            add(&mut tally.forfeits, u32::from(matches!(finish.out, Some(OutReason::Forfeited(_)))));
            add(&mut tally.half_points, total);
            scored.push(total);
        }
        scored
    }

    /// A Swiss bye is worth as much as winning every game of a pairing.
    pub fn swiss_half_points(&self, bot: BotIndex, games: u32) -> u32 {
        self.tallies[bot].half_points + 2 * games * self.tallies[bot].byes
    }

    /// The two, with the one that has moved first less often in the first seat.
    pub fn seat_fairly(&self, one: BotIndex, other: BotIndex) -> Vec<BotIndex> {
        let mut table = vec![one, other];
        table.sort_by_key(|&bot| 2 * i64::from(self.tallies[bot].first_moves) - i64::from(self.tallies[bot].games));
        table
    }
}
