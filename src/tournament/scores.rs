//! The totals that pairings and standings are worked out from.
//!
//! A game gives a bot a point for each opponent whom it outlasts, and half for one who goes out in the same wave. With
//! two players that is a point for a win. Points are kept doubled, as whole numbers.

use std::collections::HashMap;

use super::{BotIndex, Outcome, Round};
use crate::game::OutReason;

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
    /// By the two bots, lower first: how many of their games were aborted.
    aborted: HashMap<(BotIndex, BotIndex), u32>,
}

impl Scores {
    pub fn new(bots: usize) -> Self {
        Self {
            tallies: vec![Tally::default(); bots],
            against: vec![vec![Encounter::default(); bots]; bots],
            aborted: HashMap::new(),
        }
    }

    pub fn add_round(&mut self, round: &Round) {
        for &bot in round.tables.iter().flatten().chain(&round.byes) {
            self.tallies[bot].last_round = round.number;
        }
        round.byes.iter().for_each(|&bot| self.tallies[bot].byes += 1);
    }

    /// Returns what each seat scored.
    pub fn add_game(&mut self, seats: &[BotIndex], outcome: &Outcome) -> Vec<u32> {
        let table = || seats.iter().copied().zip(&outcome.finishes);
        self.tallies[seats[0]].first_moves += 1;
        let mut scored = Vec::new();
        for (bot, finish) in table() {
            let mut total = 0;
            for (opponent, theirs) in table().filter(|&(other, _)| other != bot) {
                let half_points = u32::from(finish.place <= theirs.place) + u32::from(finish.place < theirs.place);
                self.against[bot][opponent].games += 1;
                self.against[bot][opponent].half_points += half_points;
                total += half_points;
            }
            let tally = &mut self.tallies[bot];
            tally.games += 1;
            tally.wins += u32::from(finish.place == 1);
            tally.forfeits += u32::from(matches!(finish.out, Some(OutReason::Forfeited(_))));
            tally.half_points += total;
            scored.push(total);
        }
        scored
    }

    pub fn add_aborted_game(&mut self, seats: &[BotIndex]) {
        *self.aborted.entry((seats[0].min(seats[1]), seats[0].max(seats[1]))).or_default() += 1;
    }

    /// How many two-player games of theirs have ended, counted or aborted.
    pub fn games_ended(&self, one: BotIndex, other: BotIndex) -> u32 {
        self.against[one][other].games + self.aborted.get(&(one.min(other), one.max(other))).unwrap_or(&0)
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
