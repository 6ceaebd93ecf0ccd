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
    let bracket = tournament.bracket();
    let matches = |round| -> Vec<Vec<BotIndex>> {
        bracket.iter().filter(|it| it.round == round).map(|it| it.bots.into_iter().flatten().collect()).collect()
    };
    let seated = |bots: &Vec<BotIndex>| tournament.scores.seat_fairly(bots[0], bots[1]);
    let (latest, next) = (matches(tournament.round), matches(tournament.round + 1));
    let tables: Vec<_> =
        latest.iter().filter(|bots| bots.len() == 2 && needs_tie_break(tournament, bots)).map(seated).collect();
    if !tables.is_empty() {
        return Stage::Play(Round { number: tournament.round, tables, games: 2, byes: Vec::new(), is_tie_break: true });
    } else if next.is_empty() {
        return Stage::Won(bracket.last().and_then(|last| last.winner));
    }
    let tables: Vec<_> = next.iter().filter(|bots| bots.len() == 2).map(seated).collect();
    let byes: Vec<_> = next.iter().filter(|bots| bots.len() == 1).map(|bots| bots[0]).collect();
    if tables.is_empty() && byes.len() <= 1 {
        return Stage::Won(byes.first().copied());
    }
    Stage::Play(Round {
        number: tournament.round + 1,
        tables,
        games: tournament.plan().games,
        byes,
        is_tie_break: false,
    })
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
        if self.plan().format != Format::Knockout {
            return Vec::new();
        }
        let mut bracket = Vec::new();
        // Each line has its bot, if any, and whether that is final.
        let mut lines: Vec<_> = first_lines(self.scores.tallies.len()).into_iter().map(|bot| (bot, true)).collect();
        for round in 1..=lines.len().ilog2() {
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
