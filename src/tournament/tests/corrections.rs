use super::*;
use crate::engine::Forfeit;
use crate::game::{Caller, OutReason};

fn amend(tournament: &mut Tournament, amendment: Amendment) -> Result<(), Refusal> {
    take(tournament, tournament.decide_amendment(&amendment, "why", Status::Running)?);
    assert_eq!(tournament.decide_amendment(&amendment, "why", Status::Running).ok(), Some(Vec::new()), "a retry acts");
    Ok(())
}

fn numbers(games: impl IntoIterator<Item = u32>) -> Selection {
    Selection::Named(games.into_iter().map(|game| game.to_string()).collect())
}

fn play_until(plan: Plan, is_enough: impl Fn(&Tournament) -> bool) -> Tournament {
    let (mut tournament, mut random) = (started(plan), Rng::with_seed(7));
    while !is_enough(&tournament) {
        step(&mut tournament, &mut random, by_seed);
    }
    tournament
}

fn one_at_a_time(format: Format, bots: usize) -> Plan {
    Plan { concurrency: 1, ..plan(format, bots, "5x5", 2) }
}

fn upset(seats: &[BotIndex]) -> Outcome {
    by_seed(&[seats[1], seats[0]])
}

fn points(tournament: &Tournament) -> Vec<(BotIndex, f64)> {
    tournament.standings().iter().map(|row| (row.bot, row.points)).collect()
}

#[test]
fn a_withdrawal_keeps_finished_games_and_a_disqualification_strikes_them() {
    // Bot 0 has beaten bot 3 twice, and is in its third game.
    let mut tournament = play_until(one_at_a_time(Format::RoundRobin, 4), |it| it.games_of(0).len() == 3);

    amend(&mut tournament, Amendment::Remove(0, Departure::Withdrawn)).unwrap();
    assert_eq!(tournament.progress.total, 6 + 2 + 1);
    play_on(&mut tournament, by_seed);
    assert_eq!(points(&tournament), [(1, 4.0), (0, 2.0), (2, 2.0), (3, 0.0)]);

    amend(&mut tournament, Amendment::Remove(0, Departure::Disqualified)).unwrap();
    assert_eq!(points(&tournament), [(1, 4.0), (2, 2.0), (3, 0.0), (0, 0.0)]);
    assert_eq!((tournament.progress.status, tournament.progress.finished), (Status::Finished, 6));
}

#[test]
fn a_swiss_pairs_the_rest_and_gives_byes_if_they_are_odd() {
    let mut tournament = play_until(Plan { rounds: 4, ..one_at_a_time(Format::Swiss, 4) }, |it| it.games.len() == 1);

    amend(&mut tournament, Amendment::Remove(0, Departure::Withdrawn)).unwrap();
    play_on(&mut tournament, by_seed);

    assert_eq!(tournament.games_of(0).len(), 1);
    assert_eq!(tournament.scores.tallies.iter().map(|tally| tally.byes).collect::<Vec<_>>(), [0, 1, 1, 1]);
}

#[test]
fn a_knockout_match_goes_to_the_bot_that_stays_unless_it_was_lost_already() {
    let finalists = |finished: u32, departure| {
        let mut tournament = play_until(one_at_a_time(Format::Knockout, 4), |it| it.progress.finished == finished);
        amend(&mut tournament, Amendment::Remove(0, departure)).unwrap();
        play_on(&mut tournament, by_seed);
        assert_eq!(ranking(&tournament)[0], (1, 1));
        tournament.pairings.get(2).map(|pairing| BTreeSet::from_iter(pairing.bots.clone()))
    };

    assert_eq!(finalists(1, Departure::Withdrawn), Some([1, 3].into()));
    assert_eq!(finalists(2, Departure::Withdrawn), None);
    assert_eq!(finalists(2, Departure::Disqualified), Some([1, 3].into()));
}

#[test]
fn a_knockouts_earlier_rounds_stand_and_its_final_can_be_corrected() {
    let mut tournament = play(one_at_a_time(Format::Knockout, 4), by_seed);

    assert!(matches!(amend(&mut tournament, Amendment::Replay(numbers([1]))), Err(Refusal::RoundClosed(1))));
    amend(&mut tournament, Amendment::Abort(numbers([3, 4]))).unwrap();
    assert_eq!((tournament.progress.status, &ranking(&tournament)[..2]), (Status::Finished, &[(1, 0), (2, 1)][..]));

    amend(&mut tournament, Amendment::Replay(numbers([5, 6]))).unwrap();
    play_on(&mut tournament, upset);
    assert_eq!(ranking(&tournament)[..2], [(1, 1), (2, 0)]);

    amend(&mut tournament, Amendment::Remove(1, Departure::Disqualified)).unwrap();
    assert_eq!((ranking(&tournament)[0], ranking(&tournament)[3]), ((1, 0), (4, 1)));
}

#[test]
fn a_replay_has_the_same_seats_and_opening_and_the_latest_version() {
    let mut tournament = play(Plan { opening_moves: 3, ..one_at_a_time(Format::RoundRobin, 2) }, by_seed);
    let (id, first) = (tournament.game_id(1).to_string(), tournament.game_plan(0, 1, Labels::new()));
    let same = Concurrency { in_all: 0, for_a_bot: None };

    amend(&mut tournament, Amendment::Update(same, vec![(1, "v2".into())])).unwrap();
    amend(&mut tournament, Amendment::Replay(Selection::Named(vec![id]))).unwrap();
    assert_eq!(tournament.progress, Progress { status: Status::Running, running: 0, finished: 1, total: 2 });
    play_on(&mut tournament, upset);

    let replay = &tournament.games[2];
    assert_eq!((replay.replay_of, tournament.games[1].replayed_as), (Some(1), Some(2)));
    assert_eq!(tournament.game_plan(replay.pairing, replay.leg, Labels::new()).opening, first.opening);
    assert_eq!(tournament.seats(2), tournament.seats(1));
    assert_eq!((tournament.version(1, 1), tournament.version(1, 2)), ("", "v2"));
    assert_eq!(points(&tournament), [(0, 1.0), (1, 1.0)]);
}

#[test]
fn sprt_takes_back_a_verdict_that_rested_on_struck_games() {
    let sprt = Some(Sprt { elo0: 0.0, elo1: 50.0, alpha: 0.05, beta: 0.05 });
    let mut tournament = play(Plan { sprt, ..plan(Format::RoundRobin, 2, "5x5", 10_000) }, by_seed);
    let so_far = Selection::BeganMs(0..tournament.log.len() as u64);

    amend(&mut tournament, Amendment::Replay(so_far)).unwrap();
    let sprt = tournament.sprt.as_ref().unwrap();
    assert_eq!((sprt.pairs, sprt.verdict), ([0; 3], None));
    play_on(&mut tournament, upset);

    let sprt = tournament.sprt.unwrap();
    assert_eq!((sprt.pairs[1..].to_vec(), sprt.verdict), (vec![0, 0], Some(Verdict::H0)));
}

#[test]
fn sprt_keeps_its_verdict_when_a_later_game_is_struck() {
    let sprt = Some(Sprt { elo0: 0.0, elo1: 100.0, alpha: 0.2, beta: 0.2 });
    let mut tried = 0;
    for mut random in (0..30).map(Rng::with_seed) {
        let plan = Plan { sprt, concurrency: 16, ..plan(Format::RoundRobin, 2, "5x5", 1000) };
        let mut tournament = play(plan, |_| outcome_by_strength(&[0.0; 2], &mut random));
        let (before, last) = (tournament.sprt.clone().unwrap(), tournament.games.len() as u32);
        if last > 2 * before.next_pair() {
            amend(&mut tournament, Amendment::Abort(numbers([last]))).unwrap();
            let after = tournament.sprt.unwrap();
            assert_eq!(
                (after.pairs, after.verdict, tournament.progress.status),
                (before.pairs, before.verdict, Status::Finished)
            );
            tried += 1;
        }
    }
    assert!(tried > 10);
}

#[test]
fn tie_breaks_do_not_count_once_the_match_before_them_is_decided() {
    let mut winners = [0, 1, 1, 1].into_iter();
    let result = |seats: &[BotIndex]| if winners.next() == Some(0) { by_seed(seats) } else { upset(seats) };
    let mut tournament = play(one_at_a_time(Format::Knockout, 2), result);
    assert_eq!(ranking(&tournament)[0], (1, 1));

    amend(&mut tournament, Amendment::Abort(numbers([2]))).unwrap();

    assert_eq!(ranking(&tournament)[0], (1, 0));
}

#[test]
fn nobody_goes_on_from_a_knockout_match_whose_games_are_all_aborted() {
    let (mut tournament, mut random) = (started(one_at_a_time(Format::Knockout, 4)), Rng::with_seed(1));

    while !tournament.progress.is_over() {
        match tournament.running.first().filter(|&&game| tournament.seats(game).contains(&3)) {
            Some(&game) => {
                take(&mut tournament, vec![Action::GameAborted { game, correction: None, has_winner: false }])
            }
            None => step(&mut tournament, &mut random, by_seed),
        }
    }

    assert_eq!((tournament.round, ranking(&tournament)[0]), (1, (1, 1)));
}

#[test]
fn a_bots_own_limit_outlasts_changes_to_the_other() {
    let mut tournament = started(Plan { bot_concurrency: 1, ..plan(Format::RoundRobin, 2, "5x5", 2) });

    for in_all in [1, 8] {
        amend(&mut tournament, Amendment::Update(Concurrency { in_all, for_a_bot: None }, Vec::new())).unwrap();
    }

    assert_eq!((tournament.current_plan().concurrency, tournament.current_plan().bot_concurrency), (8, 1));
}

#[test]
fn a_ladder_game_that_was_lost_by_absence_can_be_replayed() {
    let mut tournament = play_until(one_at_a_time(Format::RoundRobin, 2), |it| it.progress.finished == 1);
    tournament.setup.creator = Caller::ladder();
    let out = Some(OutReason::Forfeited(Forfeit::Absent));
    play_on(&mut tournament, |_| Outcome {
        finishes: [Finish { place: 1, out: None }, Finish { place: 2, out }].into(),
        plies: 3,
    });

    amend(&mut tournament, Amendment::Replay(numbers([2]))).unwrap();
    play_on(&mut tournament, by_seed);

    assert_eq!((tournament.progress.status, tournament.progress.finished), (Status::Finished, 2));
}

#[test]
fn after_any_corrections_a_tournament_ends_with_each_leg_counted_once_at_most() {
    let formats = [Format::RoundRobin, Format::Gauntlet, Format::Swiss, Format::Knockout];
    for (seed, format) in (0..600).zip(formats.into_iter().cycle()) {
        let mut random = Rng::with_seed(seed);
        let bots = random.usize(2..8);
        let is_match = bots == 2 && format == Format::RoundRobin;
        let sprt = is_match.then_some(Sprt { elo0: 0.0, elo1: 300.0, alpha: 0.2, beta: 0.2 });
        let mut tournament = started(Plan { sprt, ..plan(format, bots, "5x5", if is_match { 40 } else { 2 }) });
        let mut luck = random.fork();
        let mut result = |_: &[BotIndex]| outcome_by_strength(&[0.0; 2], &mut luck);
        for _ in 0..8 {
            for _ in 0..random.usize(..12) {
                if !tournament.progress.is_over() {
                    step(&mut tournament, &mut random, &mut result);
                }
            }
            let began = random.u64(..=tournament.log.len() as u64);
            let span = Selection::BeganMs(began..(began + 4).min(tournament.log.len() as u64));
            let amendment = match random.u8(..8) {
                0 => Amendment::Remove(random.usize(..bots), Departure::Withdrawn),
                1 => Amendment::Remove(random.usize(..bots), Departure::Disqualified),
                2..5 => Amendment::Abort(span),
                _ => Amendment::Replay(span),
            };
            let done = amend(&mut tournament, amendment);
            assert!(matches!(done, Ok(()) | Err(Refusal::Over | Refusal::RoundClosed(_))), "seed {seed}: {done:?}");
        }
        play_on(&mut tournament, &mut result);

        let counted = || (0..).zip(&tournament.games).filter(|(_, game)| !game.is_aborted);
        assert!(count(counted().map(|(_, game)| (game.pairing, game.leg))).values().all(|&times| times == 1));
        assert_eq!(tournament.progress.finished as usize, counted().count());
        assert!(!tournament.has_games_to_start(), "seed {seed}");
        if let Some(last) = tournament.bracket().last() {
            let is_champion = matches!(knockout::stage(&tournament), knockout::Stage::Won(bot) if bot == last.winner);
            assert!(last.is_decided && is_champion, "seed {seed}");
        }
        let mut wins = vec![0; bots];
        for (at, game) in counted() {
            let seat = game.outcome.as_ref().unwrap().finishes.iter().position(|finish| finish.place == 1).unwrap();
            wins[tournament.seats(at)[seat]] += 1;
        }
        for row in tournament.standings() {
            assert_eq!(row.tally.wins, wins[row.bot], "seed {seed}");
            assert!(row.tally.departure != Some(Departure::Disqualified) || row.tally.games == 0);
        }
    }
}
