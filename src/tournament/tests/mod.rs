//! Whole tournaments, with made-up results.

mod corrections;

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::log::Finish;
use super::*;
use crate::engine::Cell;
use crate::game::{Digest, Labels};

/// Places drawn so that any two bots finish in the order that their Elo predicts.
pub(super) fn outcome_by_strength(strengths: &[f64], random: &mut Rng) -> Outcome {
    let lives: Vec<_> = strengths.iter().map(|elo| -random.f64().ln() / 10f64.powf(elo / 400.0)).collect();
    outcome(lives.iter().map(|own| 1 + lives.iter().filter(|&other| other < own).count() as u8))
}

fn outcome(places: impl IntoIterator<Item = u8>) -> Outcome {
    Outcome { finishes: places.into_iter().map(|place| Finish { place, out: None }).collect(), plies: 9 }
}

fn plan(format: Format, bots: usize, board: &str, games: u32) -> Plan {
    let entrants = (0..bots).map(|bot| Entrant::new(bot.to_string(), None));
    Plan { format, games, ..Plan::new("test".into(), board.parse().unwrap(), entrants.collect()) }
}

fn started(plan: Plan) -> Tournament {
    let (bot_tokens, plan) = (vec![None; plan.entrants.len()], plan.completed().unwrap());
    let mut tournament = Tournament::new(Setup {
        plan,
        created_ms: 0,
        salt: 0,
        organiser_token: Digest::of(""),
        bot_tokens,
        creator: Default::default(),
    });
    tournament.apply(Entry { at_ms: 0, action: Action::Status(Status::Running) }).unwrap();
    tournament
}

/// Takes the next actions, or else ends a random game. It checks the limits and the progress throughout.
fn step(tournament: &mut Tournament, random: &mut Rng, mut result: impl FnMut(&[BotIndex]) -> Outcome) {
    let mut actions = tournament.next_actions();
    if actions.is_empty() {
        let game = *random.choice(&tournament.running).expect("it waits only for running games");
        actions.push(tournament.ending(game, Some(result(&tournament.seats(game)))));
    }
    take(tournament, actions);
    let busy = count(tournament.running.iter().flat_map(|&game| tournament.seats(game)));
    assert!(tournament.progress.running <= tournament.plan().concurrency);
    assert!(busy.values().all(|&games| games <= tournament.plan().bot_concurrency));
}

/// The time of an entry is its place in the log.
fn take(tournament: &mut Tournament, actions: Vec<Action>) {
    let foreseen = tournament.progress_after(&actions);
    for action in actions {
        tournament.apply(Entry { at_ms: tournament.log.len() as u64, action }).unwrap();
    }
    assert_eq!(tournament.progress, foreseen);
}

fn play_on(tournament: &mut Tournament, mut result: impl FnMut(&[BotIndex]) -> Outcome) {
    let mut random = Rng::with_seed(7);
    while !tournament.progress.is_over() {
        step(tournament, &mut random, &mut result);
    }
}

fn play(plan: Plan, result: impl FnMut(&[BotIndex]) -> Outcome) -> Tournament {
    let mut tournament = started(plan);
    play_on(&mut tournament, result);
    assert_eq!(
        (tournament.progress.finished, tournament.progress.total),
        (tournament.games.len() as u32, tournament.games.len() as u32)
    );
    tournament
}

fn count<T: Ord>(items: impl IntoIterator<Item = T>) -> BTreeMap<T, u32> {
    let mut counts = BTreeMap::new();
    items.into_iter().for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

fn by_seed(seats: &[BotIndex]) -> Outcome {
    outcome(seats.iter().map(|own| 1 + seats.iter().filter(|&other| other < own).count() as u8))
}

fn first_seat_wins(seats: &[BotIndex]) -> Outcome {
    outcome(1..=seats.len() as u8)
}

fn seatings(tournament: &Tournament) -> Vec<Vec<BotIndex>> {
    (0..tournament.games.len() as u32).map(|game| tournament.seats(game)).collect()
}

fn ranking(tournament: &Tournament) -> Vec<(u32, BotIndex)> {
    tournament.standings().iter().map(|row| (row.rank, row.bot)).collect()
}

#[test]
fn a_round_robin_plays_every_pair_from_both_sides() {
    for bots in 2..12 {
        let tournament = play(Plan { bot_concurrency: 1, ..plan(Format::RoundRobin, bots, "5x5", 4) }, by_seed);
        assert_eq!(count(seatings(&tournament)).into_values().collect::<Vec<_>>(), vec![2; bots * (bots - 1)]);
        assert_eq!(ranking(&tournament), (1..).zip(0..bots).collect::<Vec<_>>());
    }
}

#[test]
fn single_games_share_out_the_first_move() {
    for bots in 2..12 {
        let firsts =
            count(seatings(&play(plan(Format::RoundRobin, bots, "5x5", 1), by_seed)).iter().map(|seats| seats[0]));
        assert!(firsts.values().all(|&firsts| (2 * firsts).abs_diff(bots as u32 - 1) <= 1), "{firsts:?}");
    }
}

#[test]
fn larger_tables_give_every_bot_every_seat() {
    let tournament = play(plan(Format::RoundRobin, 5, "5x5 players=3", 0), first_seat_wins);
    let seats = count(seatings(&tournament).into_iter().flat_map(|seats| seats.into_iter().enumerate()));
    assert_eq!(seats.into_values().collect::<Vec<_>>(), [6; 15]);
    assert!(tournament.standings().iter().all(|row| (row.rank, row.points, row.tally.wins) == (1, 18.0, 6)));
}

#[test]
fn a_gauntlet_ranks_by_share_of_the_points() {
    // The first bot loses to the last, and beats the rest.
    let result = |seats: &[BotIndex]| by_seed(&seats.iter().map(|bot| (bot + 1) % 4).collect::<Vec<_>>());
    let tournament = play(plan(Format::Gauntlet, 4, "5x5", 2), result);
    assert!(seatings(&tournament).iter().all(|seats| seats.contains(&0)));
    assert_eq!(ranking(&tournament), [(1, 3), (2, 0), (3, 1), (3, 2)]);
}

#[test]
fn level_bots_are_parted_by_their_games_against_each_other() {
    // 1 and 0 have two wins each, and 1 beat 0; 3 and 2 have one each, and 3 beat 2.
    let beats = [(1, 0), (0, 2), (0, 3), (2, 1), (1, 3), (3, 2)];
    let result = |seats: &[BotIndex]| outcome(if beats.contains(&(seats[0], seats[1])) { [1, 2] } else { [2, 1] });
    assert_eq!(ranking(&play(plan(Format::RoundRobin, 4, "5x5", 1), result)), [(1, 1), (2, 0), (3, 3), (4, 2)]);
}

/// By trying every way.
fn fewest_repeats(bots: &[BotIndex], met: &BTreeSet<(BotIndex, BotIndex)>) -> usize {
    let Some((&first, rest)) = bots.split_first() else { return 0 };
    let with = |&other: &BotIndex| {
        let others: Vec<_> = rest.iter().copied().filter(|&bot| bot != other).collect();
        usize::from(met.contains(&(first, other))) + fewest_repeats(&others, met)
    };
    rest.iter().map(with).min().unwrap()
}

#[test]
fn swiss_repeats_only_what_it_must_and_shares_out_byes() {
    let mut random = Rng::with_seed(3);
    for bots in (2..=9).cycle().take(40) {
        let rounds = bots as u32 + 2;
        let result = |_: &[BotIndex]| outcome_by_strength(&[0.0; 2], &mut random);
        let tournament = play(Plan { rounds, ..plan(Format::Swiss, bots, "5x5", 1) }, result);
        let (mut met, mut byes) = (BTreeSet::new(), vec![0; bots]);
        for (entry, _) in &tournament.log {
            let Action::Paired(round) = &entry.action else { continue };
            let playing = round.tables.concat();
            assert_eq!(count(playing.iter().chain(&round.byes)).into_values().collect::<Vec<_>>(), vec![1; bots]);
            let repeats = round.tables.iter().filter(|table| met.contains(&(table[0], table[1]))).count();
            assert_eq!(repeats, fewest_repeats(&playing, &met));
            met.extend(round.tables.iter().flat_map(|table| [(table[0], table[1]), (table[1], table[0])]));
            round.byes.iter().for_each(|&bot| byes[bot] += 1);
            assert!(byes.iter().max().unwrap() - byes.iter().min().unwrap() <= 1);
        }
        assert_eq!(tournament.round, rounds);
    }
}

#[test]
fn swiss_leaves_the_best_of_sixty_four_alone_at_the_top() {
    let standings = play(plan(Format::Swiss, 64, "5x5", 2), by_seed).standings();
    assert_eq!((standings[0].bot, standings[0].points, standings[1].points), (0, 12.0, 10.0));
}

#[test]
fn a_knockout_gives_byes_to_the_top_seeds_and_keeps_them_apart() {
    let tournament = play(plan(Format::Knockout, 6, "5x5", 2), by_seed);
    let matches: Vec<_> = tournament.pairings.iter().map(|pairing| (pairing.round, pairing.bots.clone())).collect();
    assert_eq!(matches, [(1, vec![3, 4]), (1, vec![2, 5]), (2, vec![0, 3]), (2, vec![1, 2]), (3, vec![0, 1])]);
    assert_eq!(ranking(&tournament)[..2], [(1, 0), (2, 1)]);
}

#[test]
fn a_bracket_fills_in_as_matches_are_decided() {
    let outline = |tournament: &Tournament| {
        let name = |bot: Option<BotIndex>| bot.map_or("-".into(), |bot| bot.to_string());
        let place = |it: &Match| {
            let winner = if it.is_decided { name(it.winner) } else { "?".into() };
            format!("{}{}>{winner}", name(it.bots[0]), name(it.bots[1]))
        };
        tournament.bracket().iter().map(place).collect::<Vec<_>>().join(" ")
    };
    let mut tournament = started(plan(Format::Knockout, 5, "5x5", 2));
    assert_eq!(outline(&tournament), "0->0 34>? 1->1 2->2 0->? 12>? -->?");

    play_on(&mut tournament, by_seed);

    assert_eq!(outline(&tournament), "0->0 34>3 1->1 2->2 03>0 12>1 01>0");
    assert_eq!(tournament.bracket()[6].half_points, Some([4, 0]));
}

#[test]
fn a_level_knockout_match_gets_three_more_pairs_and_then_goes_to_the_higher_seed() {
    let tournament = play(plan(Format::Knockout, 2, "5x5", 4), first_seat_wins);
    assert_eq!((tournament.games.len(), ranking(&tournament)), (10, vec![(1, 0), (2, 1)]));

    let mut played = 0;
    let upset = |seats: &[BotIndex]| {
        played += 1;
        if played <= 4 { first_seat_wins(seats) } else { by_seed(&[seats[1], seats[0]]) }
    };
    let tournament = play(plan(Format::Knockout, 2, "5x5", 4), upset);
    assert_eq!((tournament.games.len(), ranking(&tournament)), (6, vec![(1, 1), (2, 0)]));
}

#[test]
fn sprt_stops_a_match_early_on_a_whole_pair() {
    let sprt = Some(Sprt { elo0: 0.0, elo1: 50.0, alpha: 0.05, beta: 0.05 });
    let tournament = play(Plan { sprt, concurrency: 5, ..plan(Format::RoundRobin, 2, "5x5", 10_000) }, by_seed);
    assert_eq!(tournament.sprt.unwrap().verdict, Some(Verdict::H1));
    assert!(tournament.games.len() < 100 && tournament.games.len().is_multiple_of(2));
}

#[test]
fn each_opening_is_played_from_both_sides_and_follows_from_the_seed() {
    let openings = |plan: Plan| {
        let tournament = play(plan, by_seed);
        (0..4).map(|leg| tournament.game_plan(0, leg, Labels::new()).opening).collect::<Vec<_>>()
    };
    let random = |seed| openings(Plan { opening_moves: 3, seed, ..plan(Format::RoundRobin, 2, "5x5", 4) });
    let dealt = random(1);
    assert!(dealt[0].len() == 3 && dealt[0] == dealt[1] && dealt[1] != dealt[2] && dealt[2] == dealt[3]);
    assert!(dealt == random(1) && dealt != random(2));

    let list = vec![vec![Cell::new(0, 0)], vec![]];
    let listed = openings(Plan { openings: list, ..plan(Format::RoundRobin, 2, "5x5", 4) });
    assert_eq!(listed.iter().map(Vec::len).collect::<Vec<_>>(), [1, 1, 0, 0]);
}

#[test]
fn a_game_cannot_count_twice() {
    let mut tournament = play(plan(Format::RoundRobin, 2, "5x5", 1), by_seed);
    let again = Action::GameFinished { game: 0, outcome: outcome([1, 2]) };
    assert!(tournament.apply(Entry { at_ms: 0, action: again }).is_err());
    assert_eq!(tournament.standings()[0].tally.games, 1);
}

#[test]
fn too_large_a_field_is_refused_before_it_is_paired() {
    let error = plan(Format::RoundRobin, 256, "9x6 players=16", 1).completed().unwrap_err();
    assert_eq!(error.field, "bots");
}
