//! Single elimination. A level match gets further pairs of games, and if it is still level the higher seed goes on.

use std::cmp::Ordering;

use super::state::Pairing;
use super::{BotIndex, Departure, Format, Round, Tournament};

const TIE_BREAK_PAIRS: u32 = 3;

pub(super) enum Stage {
    Play(Round),
    /// By nobody, if the last bots have all withdrawn or failed to play.
    Won(Option<BotIndex>),
}

/// What comes next once every game so far has ended. A round stands once the next is paired, whatever is corrected later.
pub(super) fn stage(tournament: &Tournament) -> Stage {
    let scores = &tournament.scores;
    let last_round = |bot: BotIndex| scores.tallies[bot].last_round;
    let (mut lines, mut number) = (first_lines(scores.tallies.len()), 1);
    while lines.len() > 1 {
        let is_in = |&bot: &BotIndex| scores.is_playing(bot) || last_round(bot) >= number;
        let matches: Vec<Vec<_>> =
            lines.chunks(2).map(|pair| pair.iter().flatten().copied().filter(is_in).collect()).collect();
        let pairs = || matches.iter().filter(|bots| bots.len() == 2);
        let seated = |bots: &Vec<BotIndex>| scores.seat_fairly(bots[0], bots[1]);
        if number > tournament.round {
            let byes: Vec<_> = matches.iter().filter(|bots| bots.len() == 1).map(|bots| bots[0]).collect();
            let (tables, games) = (pairs().map(seated).collect::<Vec<_>>(), tournament.plan().games);
            return match tables.is_empty() && byes.len() <= 1 {
                true => Stage::Won(byes.first().copied()),
                false => Stage::Play(Round { number, tables, games, byes, is_tie_break: false }),
            };
        } else if number < tournament.round {
            lines = matches.iter().map(|bots| bots.iter().copied().find(|&bot| last_round(bot) > number)).collect();
        } else {
            let tables: Vec<_> = pairs().filter(|bots| needs_tie_break(tournament, bots)).map(seated).collect();
            if !tables.is_empty() {
                return Stage::Play(Round { number, tables, games: 2, byes: Vec::new(), is_tie_break: true });
            }
            lines = matches.iter().map(|bots| winner(tournament, bots)).collect();
        }
        number += 1;
    }
    Stage::Won(lines[0])
}

/// A place in the bracket.
pub(crate) struct Match {
    pub round: u32,
    /// The upper and the lower line.
    pub bots: [Option<BotIndex>; 2],
    /// By line, once the two are paired.
    pub half_points: Option<[u32; 2]>,
    pub tie_breaks: u32,
    pub is_decided: bool,
    pub winner: Option<BotIndex>,
}

impl Tournament {
    /// Round by round from the top, with the matches that are still to come. Empty for any other format.
    pub fn bracket(&self) -> Vec<Match> {
        let mut bracket = Vec::new();
        // Each line has its bot, if any, and whether that is final.
        let mut lines: Vec<_> = first_lines(self.scores.tallies.len()).into_iter().map(|bot| (bot, true)).collect();
        for round in (1..=lines.len().ilog2()).filter(|_| self.plan().format == Format::Knockout) {
            let first = bracket.len();
            bracket.extend(
                lines.chunks(2).map(|pair| self.match_of(round, [pair[0].0, pair[1].0], pair[0].1 && pair[1].1)),
            );
            lines = bracket[first..].iter().map(|it| (it.winner, it.is_decided)).collect();
        }
        bracket
    }

    fn match_of(&self, round: u32, lines: [Option<BotIndex>; 2], is_filled: bool) -> Match {
        let last_round = |bot: BotIndex| self.scores.tallies[bot].last_round;
        let lines = lines.map(|line| line.filter(|&bot| self.scores.is_playing(bot) || last_round(bot) >= round));
        let bots: Vec<_> = lines.into_iter().flatten().collect();
        let is_theirs = |it: &&Pairing| it.round == round && bots.len() == 2 && it.bots.contains(&bots[0]);
        let pairings: Vec<_> = self.pairings.iter().filter(is_theirs).collect();
        let is_busy = |&game: &u32| bots.contains(&self.pairings[self.games[game as usize].pairing as usize].bots[0]);
        let is_played = || {
            pairings.iter().all(|it| it.started() >= it.games)
                && !self.running.iter().chain(&self.to_replay).any(is_busy)
        };
        let (is_decided, winner) = match round.cmp(&self.round) {
            Ordering::Less => (true, bots.iter().copied().find(|&bot| last_round(bot) > round)),
            Ordering::Equal if bots.len() < 2 || is_played() && !needs_tie_break(self, &bots) => {
                (true, winner(self, &bots))
            }
            Ordering::Greater if is_filled && bots.len() < 2 => (true, bots.first().copied()),
            _ => (false, None),
        };
        let scored = |bot: BotIndex| pairings.iter().map(|it| it.half_points[usize::from(it.bots[1] == bot)]).sum();
        Match {
            round,
            bots: lines,
            half_points: (!pairings.is_empty()).then(|| [scored(bots[0]), scored(bots[1])]),
            tie_breaks: pairings.iter().filter(|it| it.is_tie_break).count() as u32,
            is_decided,
            winner,
        }
    }
}

/// Those of the latest round's match that this bot is in.
fn pairings_of(tournament: &Tournament, bot: BotIndex) -> impl Iterator<Item = &Pairing> {
    tournament.pairings.iter().filter(move |pairing| pairing.round == tournament.round && pairing.bots.contains(&bot))
}

/// Who has won the match of this bot: its regular games decide, or else the first tie-break that is not level.
fn leader(tournament: &Tournament, bot: BotIndex) -> Option<BotIndex> {
    let decisive = pairings_of(tournament, bot).find(|pairing| pairing.half_points[0] != pairing.half_points[1])?;
    Some(decisive.bots[usize::from(decisive.half_points[1] > decisive.half_points[0])])
}

fn needs_tie_break(tournament: &Tournament, bots: &[BotIndex]) -> bool {
    let tie_breaks = pairings_of(tournament, bots[0]).filter(|pairing| pairing.is_tie_break).count() as u32;
    let are_playing = bots.iter().all(|&bot| tournament.scores.is_playing(bot));
    are_playing && leader(tournament, bots[0]).is_none() && tie_breaks < TIE_BREAK_PAIRS
}

/// A bot that withdraws gives its match away, unless it had won it already. Nobody goes on from a match of two
/// that has not produced a single game.
fn winner(tournament: &Tournament, bots: &[BotIndex]) -> Option<BotIndex> {
    let (scores, first) = (&tournament.scores, *bots.first()?);
    let is_complete = !pairings_of(tournament, first).any(|pairing| pairing.is_cut_short);
    let keeps_it =
        |&bot: &BotIndex| scores.tallies[bot].departure.is_none_or(|it| is_complete && it == Departure::Withdrawn);
    let playing = || bots.iter().copied().filter(|&bot| scores.is_playing(bot));
    let is_empty = playing().count() == 2 && pairings_of(tournament, first).all(|pairing| pairing.finished == 0);
    leader(tournament, first).filter(keeps_it).or_else(|| playing().min().filter(|_| !is_empty))
}

/// The bracket from top to bottom. The highest seeds meet last, and have the empty lines next to them.
fn first_lines(bots: usize) -> Vec<Option<BotIndex>> {
    let mut seeds = vec![0];
    while seeds.len() < bots {
        let last = 2 * seeds.len() - 1;
        seeds = seeds.into_iter().flat_map(|seed| [seed, last - seed]).collect();
    }
    seeds.into_iter().map(|seed| (seed < bots).then_some(seed)).collect()
}
