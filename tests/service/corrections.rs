//! An organiser corrects a tournament, and the standings and the ladder follow.

use crate::harness::*;

on_both_stores! {
    a_withdrawal_aborts_running_games_and_the_rest_go_on,
    a_disqualification_leaves_the_ladder_as_if_its_games_had_not_been_played,
    a_replay_opens_a_finished_tournament_and_marks_the_old_game,
    a_span_is_aborted_and_a_cancel_ends_running_games,
    a_replaced_bot_has_its_version_on_each_game,
}

fn level(name: &str, level: u32) -> Entrant {
    Entrant { level, ..built_in(name) }
}

async fn game_of(server: &Client, game: &TournamentGame) -> GetGameResponse {
    server.ok(GetGameRequest { game_id: game.game_id.clone(), ..default() }).await
}

async fn a_withdrawal_aborts_running_games_and_the_rest_go_on(store: Store) {
    let site = store.start().await;
    let mut ada = site.other().dial(&site.register("ada").await).await;
    let bots = [registered("ada"), built_in("one"), built_in("two")];
    let cup = site.launch(TournamentSettings { concurrency: 1, ..settings(bots, 2) }).await;
    let turn = ada.turn().await;

    site.refuses(WithdrawBotRequest { token: "organiser_wrong".into(), ..cup.withdraw("ada") }, TOKEN_INVALID).await;
    site.refuses(cup.withdraw("nobody"), BOT_NOT_FOUND).await;
    site.refuses_naming(WithdrawBotRequest { reason: "a\nb".into(), ..cup.withdraw("ada") }, INVALID_FIELD, "reason")
        .await;
    for _ in 0..2 {
        let corrections = site.ok(cup.withdraw("ada")).await.tournament.unwrap().corrections;
        let [correction] = &corrections[..] else { panic!("{corrections:?}") };
        assert_eq!((correction.kind(), &*correction.bot, correction.games), (CorrectionKind::Withdrawal, "ada", 1));
    }

    let stream_turns_response::Item::GameOver(over) = ada.item().await else { panic!("the bot is not told") };
    let over = over.game.unwrap();
    assert_eq!((over.status(), over.aborted, &*over.abort_reason), (GameStatus::Finished, true, "why"));
    assert!(over.legal_moves.is_empty() && over.position().winner == 0);
    assert_refused(site.call(ada.first_legal_move(&turn)).await, GAME_OVER);
    let site = site.kill_and_restart().await;
    assert_eq!(site.other().finished_games(&cup).await.len(), 2);
    let standings = site.standings(&cup).await.standings;
    let rows: Vec<_> = standings.iter().map(|row| (row.name == "ada", row.withdrawn, row.games())).collect();
    assert!(rows.contains(&(true, true, 0)) && rows.iter().filter(|row| **row == (false, false, 2)).count() == 2);
    assert_eq!(site.bot("ada").await.games, 0);
}

async fn a_disqualification_leaves_the_ladder_as_if_its_games_had_not_been_played(store: Store) {
    let (site, untouched) = (store.start().await, Server::in_memory().await);
    let seeded = |bots: [Entrant; 2], games| TournamentSettings { concurrency: 1, seed: 5, ..settings(bots, games) };
    let cheats = site.launch(seeded([level("one", 1), level("cheat", 3)], 4)).await;
    site.finished_games(&cheats).await;
    // More games than are rated again in one step.
    let later = TournamentSettings { board: "2x2".into(), ..seeded([level("one", 1), level("two", 2)], 270) };
    for server in [&*site, &untouched] {
        server.finished_games(&server.launch(later.clone()).await).await;
    }
    assert_ne!(site.bot("level 1").await.rating, untouched.bot("level 1").await.rating);

    site.refuses(cheats.withdraw("cheat"), TOURNAMENT_OVER).await;
    site.other().ok(WithdrawBotRequest { disqualify: true, ..cheats.withdraw("cheat") }).await;

    let history = async |server: &Client| {
        let changes = server.history("level 1").await.into_iter();
        changes.map(|change| (change.rating, change.games, change.place)).collect::<Vec<_>>()
    };
    assert_eq!(history(&site).await, history(&untouched).await);
    for name in ["level 1", "level 2"] {
        assert_eq!(site.bot(name).await, untouched.bot(name).await);
    }
    let cheat = site.bot("level 3").await;
    assert_eq!((cheat.games, cheat.rating.unwrap().elo), (0, Some(1500.0)));
    let last = site.standings(&cheats).await.standings.pop().unwrap();
    assert_eq!((&*last.name, last.disqualified, last.points()), ("cheat", true, 0.0));
}

async fn a_replay_opens_a_finished_tournament_and_marks_the_old_game(store: Store) {
    let site = store.start().await;
    let cup = site.launch(settings([level("one", 1), level("two", 2)], 2)).await;
    let (events, old) = (site.tournament_events(cup.watch(0)).await, site.games_of(&cup).await.remove(0));

    site.refuses_naming(cup.replay(&["3"]), INVALID_FIELD, "selection.games[0]").await;
    site.refuses_naming(cup.replay(&[]), INVALID_FIELD, "selection").await;
    let reopened = site.ok(ReplayGamesRequest { reopen_paused: true, ..cup.replay(&[&old.game_id]) }).await;
    let progress = reopened.tournament.unwrap().progress.unwrap();
    assert_eq!(
        (progress.status(), progress.games_finished(), progress.games_total()),
        (TournamentStatus::Paused, 1, 2)
    );
    assert_eq!(site.bot("level 1").await.games, 1);
    let site = site.kill_and_restart().await;
    site.other().ok(cup.replay(&["1"])).await;
    site.ok(cup.resume()).await;

    assert_eq!(site.tournament_events(cup.watch(0)).await[..events.len()], events);
    let [marked, _, replay] = &site.games_of(&cup).await[..] else { panic!("not three games") };
    assert_eq!((marked.aborted, marked.replayed_as, &*marked.correction_reason), (true, 3, "why"));
    assert_eq!((replay.replay_of, &replay.bots, replay.places.len(), marked.places.len()), (1, &old.bots, 2, 0));
    let kept = game_of(&site, &old).await;
    assert_eq!((kept.struck_reason.as_deref(), kept.game.unwrap().ply()), (Some("why"), old.plies));
    assert_eq!(game_of(&site, replay).await.struck_reason, None);
    assert_eq!((site.bot("level 1").await.games, site.standings(&cup).await.standings[0].games()), (2, 2));
}

async fn a_span_is_aborted_and_a_cancel_ends_running_games(store: Store) {
    let site = store.start().await;
    let mut ada = site.dial(&site.register("ada").await).await;
    let bots = [registered("ada"), built_in("house")];
    let cup = site.launch(TournamentSettings { concurrency: 1, ..settings(bots, 6) }).await;
    ada.play_until_games_over(&site, 2).await;
    ada.turn().await;
    let began: Vec<_> = site.games_of(&cup).await.iter().map(|game| game.start_time).collect();

    let selection = Some(GameSelection { start_time: began[1], end_time: began[2], ..default() });
    site.other()
        .ok(AbortGamesRequest { tournament_id: cup.id.clone(), token: cup.token.clone(), selection, ..default() })
        .await;
    let cancel = CancelTournamentRequest { abort_running_games: true, reason: "fire drill".into(), ..cup.cancel() };
    let progress = site.other().ok(cancel).await.tournament.unwrap().progress.unwrap();

    assert_eq!((progress.games_running(), progress.games_finished(), progress.games_total()), (0, 1, 1));
    let games = site.games_of(&cup).await;
    assert_eq!(games.iter().map(|game| game.correction).collect::<Vec<_>>(), [0, 1, 2]);
    assert_eq!(game_of(&site, &games[2]).await.game.unwrap().abort_reason, "fire drill");
    assert_eq!(site.bot("ada").await.games, 1);
    site.refuses(cup.replay(&["2"]), TOURNAMENT_OVER).await;
}

async fn a_replaced_bot_has_its_version_on_each_game(store: Store) {
    let site = store.start().await;
    let mut ada = site.dial(&site.register("ada").await).await;
    let odds = Clock { initial_ms: 7_200_000, lag_ms: Some(100), ..default() };
    let bots = [Entrant { version: "v1".into(), clock: Some(odds), ..registered("ada") }, built_in("house")];
    let cup = site.launch(TournamentSettings { concurrency: 1, ..settings(bots, 3) }).await;
    let first = ada.turn().await;

    let (tournament_id, token, versions) = (cup.id.clone(), cup.token.clone(), labels(&[("ada", "v2")]));
    let update = UpdateTournamentRequest { tournament_id, token, concurrency: 3, versions, ..default() };
    let settings = site.other().ok(update).await.tournament.unwrap().settings.unwrap();

    assert_eq!((settings.concurrency, settings.bot_concurrency, &*settings.bots[0].version), (3, 3, "v2"));
    let seat = |turn: BotGame| {
        let (game, at) = (turn.game.unwrap(), turn.player as usize - 1);
        assert!(game.time_left_ms[at] > 3_600_000 && game.time_left_ms[1 - at] <= 3_600_000);
        (game.seats[at].version.clone(), game.seats[at].clock)
    };
    let seats = [seat(first), seat(ada.turn().await), seat(ada.turn().await)];
    assert_eq!(seats, ["v1", "v2", "v2"].map(|version| (version.into(), Some(odds))));
    let versions: Vec<_> = site.games_of(&cup).await.iter().map(|game| game.versions.concat()).collect();
    assert_eq!(versions, ["v1", "v2", "v2"]);
}

#[tokio::test]
async fn nobody_wins_a_game_that_no_bot_came_to() {
    let server = Server::in_memory().await;
    for name in ["ada", "bo"] {
        server.register(name).await;
    }
    let bots = [registered("ada"), registered("bo")];
    let by_absence = TournamentSettings { absence_ms: 1, ..settings(bots.clone(), 2) };
    let by_the_clock = TournamentSettings { clock: Some(Clock { move_ms: 10, ..default() }), ..settings(bots, 2) };

    for settings in [by_absence, by_the_clock] {
        let cup = server.launch(settings).await;
        assert_eq!(server.finished_games(&cup).await, []);
        assert!(server.games_of(&cup).await.iter().map(|game| game.aborted).eq([true; 2]));
    }
}

#[tokio::test]
async fn a_knockouts_earlier_round_cannot_be_replayed() {
    let server = Server::in_memory().await;
    let bots = ["a", "b", "c"].map(built_in);
    let cup =
        server.launch(TournamentSettings { format: TournamentFormat::Knockout.into(), ..settings(bots, 1) }).await;
    server.finished_games(&cup).await;

    server.refuses_naming(cup.replay(&["1"]), CANNOT_REPLAY, "later round").await;
}
