//! The standing ladder.

use std::collections::BTreeSet;

use futures_util::future::join_all;

use crate::harness::*;

on_both_stores! {
    bots_that_ask_get_pairs_against_varied_opponents_and_others_get_nothing,
    a_lone_bot_meets_a_level_and_is_not_rated_for_a_game_that_it_never_began,
    a_bot_that_keeps_failing_is_rested,
}

fn with_ladder(launch: Launch) -> Launch {
    // On so small a board, an opening can decide a game before one of its bots has had a turn.
    let launch = launch.flag("--ladder", "3x3").flag("--ladder-opening-moves", "0");
    launch.flag("--ladder-pause", "20ms").flag("--ladder-clock", "1h")
}

async fn join(server: &Client, name: &str) -> Line {
    server.dial_with(StreamTurnsRequest { token: server.register(name).await, ladder: true, ..default() }).await
}

async fn games_of(server: &Client, name: &str) -> Vec<GameSummary> {
    server.ok(ListGamesRequest { player: name.into(), page_size: 100, ..default() }).await.games
}

async fn bots_that_ask_get_pairs_against_varied_opponents_and_others_get_nothing(store: Store) {
    let site = store.start_with(|launch| with_ladder(launch).flag("--max-tournaments", "1")).await;
    let _old = site.dial(&site.register("old").await).await;
    let (names, mut lines) = (["a", "b", "c", "d"], Vec::new());
    for (name, server) in names.into_iter().zip([&*site, site.other()].into_iter().cycle()) {
        lines.push(join(server, name).await);
    }

    let has_met_others = async |name: &str| {
        let games = games_of(&site, name).await;
        let met: BTreeSet<_> = games.iter().flat_map(|game| &game.seats).map(|seat| &*seat.name).collect();
        names.iter().filter(|name| met.contains(**name)).count() >= 3 && site.bot(name).await.games >= 6
    };
    tokio::select! {
        _ = join_all(lines.iter_mut().map(|line| line.play_until_games_over(&site, u32::MAX))) => {}
        () = eventually(async || join_all(names.map(has_met_others)).await.iter().all(|it| *it).then_some(())) => {}
    }

    let games = games_of(&site, "a").await;
    assert!(games.iter().all(|game| game.ladder));
    assert!(games.iter().filter(|game| game.status() == GameStatus::Running).count() <= 1);
    let [.., second, first] = &games[..] else { panic!() };
    let seats = |game: &GameSummary| game.seats.iter().map(|seat| seat.name.clone()).collect::<Vec<_>>();
    assert_eq!((&first.tournament_id, &seats(first)[0]), (&second.tournament_id, &seats(second)[1]));
    let history = site.history("a").await;
    assert!(history.iter().rev().map(|change| change.games).eq(1..=history.len() as u32));
    assert_eq!(history.last().unwrap().game_id, first.id);
    assert_eq!((site.bot("a").await.ladder, site.bot("old").await.ladder), (true, false));
    assert_eq!(games_of(&site, "old").await, []);
    assert_eq!(site.ok(ListTournamentsRequest::default()).await.tournaments, []);
    site.launch(settings([built_in("one"), built_in("two")], 1)).await;
}

async fn a_lone_bot_meets_a_level_and_is_not_rated_for_a_game_that_it_never_began(store: Store) {
    let site = store.start_with(|launch| with_ladder(launch).flag("--ladder-clock", "4s/move")).await;
    let mut line = join(site.other(), "ada").await;
    line.play_until_games_over(&site, 2).await;
    let left = line.turn().await.game.unwrap();
    assert!(left.ladder && left.seats.iter().any(|seat| seat.kind() == SeatKind::Engine));

    // It comes back without asking for the ladder.
    let (token, cup) = (line.token.clone(), Cup { id: left.tournament_id, token: String::new() });
    drop(line);
    let line = site.dial(&token).await;

    assert_eq!((site.finished_games(&cup).await, &line.running), (vec![], &vec![]));
    assert_eq!((site.games_of(&cup).await.len(), site.bot("ada").await.games), (1, 2));
}

async fn a_bot_that_keeps_failing_is_rested(store: Store) {
    let site = store.start_with(|launch| with_ladder(launch).flag("--ladder-rest", "1h")).await;
    let mut line = join(&site, "ada").await;

    for _ in 0..4 {
        let (game_id, token) = (line.turn().await.game.unwrap().id, line.token.clone());
        site.ok(ResignRequest { game_id, token, reason: OutReason::Crashed.into(), ..default() }).await;
    }

    eventually(async || (site.bot("ada").await.games == 4).then_some(())).await;
    let site = site.kill_and_restart().await;
    let _line = site.dial_with(StreamTurnsRequest { token: line.token.clone(), ladder: true, ..default() }).await;
    join(site.other(), "bo").await.play_until_games_over(&site, 4).await;
    assert!(site.bot("ada").await.rest_end_time.is_some() && site.bot("bo").await.rest_end_time.is_none());
    assert_eq!(games_of(&site, "ada").await.len(), 4);
}

#[tokio::test]
async fn old_ladder_games_expire_and_their_ratings_stay() {
    let server = with_ladder(Launch::on_disk()).flag("--keep-finished", "1s").start().await;
    let mut line = join(&server, "ada").await;
    line.play_until_games_over(&server, 2).await;
    let running = line.turn().await.game.unwrap().id;

    eventually(async || games_of(&server, "ada").await.iter().map(|game| &game.id).eq([&running]).then_some(())).await;

    assert_eq!(server.history("ada").await.len(), 2);
}

#[tokio::test]
async fn a_ladder_that_cannot_be_played_is_refused_at_start() {
    for (flag, value) in [("--ladder", "5x5 players=3"), ("--ladder", "5y5"), ("--ladder-opening-moves", "10")] {
        let complaint = with_ladder(Launch::in_memory()).flag(flag, value).fails().await;
        assert!(complaint.contains(flag), "{complaint}");
    }
}
