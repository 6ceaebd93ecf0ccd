//! Organising tournaments over the API.

use crate::harness::*;

fn field(bots: usize) -> Vec<Entrant> {
    (1..=bots).map(|number| built_in(&format!("bot {number}"))).collect()
}

#[tokio::test]
async fn every_format_plays_to_its_end_and_its_lists_agree() {
    let server = Server::in_memory().await;
    for (format, board, least_games) in [
        (TournamentFormat::RoundRobin, "3x3", 20),
        (TournamentFormat::RoundRobin, "4x4 hex players=3", 30),
        (TournamentFormat::Gauntlet, "3x3 .../.#./...", 8),
        (TournamentFormat::Swiss, "3x3", 12),
        (TournamentFormat::Knockout, "3x3", 8),
    ] {
        let asked = TournamentSettings {
            format: format.into(),
            board: board.into(),
            opening_moves: 2,
            ..settings(field(5), 0)
        };
        let cup = server.launch(asked).await;
        let games = server.finished_games(&cup).await;
        assert!(games.len() == least_games || format == TournamentFormat::Knockout && games.len() > least_games);

        for (bot, page_size) in [("", 7), (&*games[0].bots[0], 1), ("nobody", 1)] {
            let (tournament_id, mut listed) = (cup.id.clone(), Vec::new());
            let mut request = ListTournamentGamesRequest { tournament_id, page_size, bot: bot.into(), ..default() };
            loop {
                let page = server.ok(request.clone()).await;
                listed.extend(page.games);
                request.page_token = page.next_page_token;
                if request.page_token.is_empty() {
                    break;
                }
            }
            let is_wanted = |game: &&TournamentGame| bot.is_empty() || game.bots.iter().any(|name| name == bot);
            assert_eq!(listed, games.iter().filter(is_wanted).cloned().collect::<Vec<_>>());
        }
        let pairings = server.ok(ListPairingsRequest { tournament_id: cup.id.clone(), ..default() }).await.pairings;
        assert_eq!(pairings.iter().map(Pairing::games_finished).sum::<u32>() as usize, games.len());
        for row in server.standings(&cup).await.standings {
            let won = |game: &&TournamentGame| game.bots.iter().zip(&game.places).any(|seat| seat == (&row.name, &1));
            assert_eq!(row.wins() as usize, games.iter().filter(won).count());
            let scored = pairings.iter().flat_map(|pairing| pairing.bots.iter().zip(&pairing.points));
            let scored: f64 = scored.filter(|(bot, _)| **bot == row.name).map(|(_, points)| points).sum();
            assert_eq!(scored, row.points_against.iter().sum::<f64>());
        }
        let game = server.ok(GetGameRequest { game_id: games[0].game_id.clone(), ..default() }).await.game.unwrap();
        assert_eq!((&game.position().places, &game.labels["tournament"]), (&games[0].places, &cup.id));
    }
    let first = server.ok(ListTournamentsRequest { page_size: 3, ..default() }).await;
    let rest = server.ok(ListTournamentsRequest { page_size: 3, page_token: first.next_page_token }).await;
    assert_eq!((first.tournaments.len(), rest.tournaments.len(), &*rest.next_page_token), (3, 2, ""));
}

#[tokio::test]
async fn after_any_number_of_kills_each_game_counts_once() {
    let mut server = Server::on_disk().await;
    let bots = [built_in("weak"), Entrant { level: 2, ..built_in("strong") }];
    let cup = server.launch(TournamentSettings { board: "5x5".into(), concurrency: 8, ..settings(bots, 120) }).await;
    for games in [0, 5, 20, 40, 41, 70] {
        eventually(async || (server.progress(&cup).await.games_finished() >= games).then_some(())).await;
        server = server.kill_and_restart().await;
    }

    let games = server.finished_games(&cup).await;

    assert_eq!(games.iter().map(|game| game.number).collect::<Vec<_>>(), (1..=120).collect::<Vec<_>>());
    assert!(server.standings(&cup).await.standings.iter().all(|row| (row.games(), row.forfeits) == (120, 0)));
    let first = server.ok(ListGamesRequest { page_size: 100, ..default() }).await;
    let rest = server.ok(ListGamesRequest { page_size: 100, page_token: first.next_page_token, ..default() }).await;
    assert_eq!(rest.games.len(), 20);
    let mut ladder: Vec<_> =
        server.ok(ListBotsRequest::default()).await.bots.into_iter().map(|bot| (bot.name, bot.games)).collect();
    ladder.sort();
    assert_eq!(ladder, [("level 1".into(), 120), ("level 2".into(), 120)]);
}

#[tokio::test]
async fn a_stream_resumes_from_every_sequence_and_reads_the_same_after_a_restart() {
    let server = Server::on_disk().await;
    let cup = server.launch(settings(field(3), 2)).await;
    let events = server.tournament_events(cup.watch(0)).await;

    let server = server.kill_and_restart().await;

    for after in 0..=events.len() {
        assert_eq!(server.tournament_events(cup.watch(after as u32)).await, events[after..]);
    }
    assert_refused(server.call(cup.watch(events.len() as u32 + 1)).await, SEQUENCE_AHEAD);
}

#[tokio::test]
async fn pausing_and_cancelling_let_running_games_finish_and_start_no_more() {
    let server = Server::on_disk().await;
    let token = server.register("ada").await;
    let cup = server
        .organise(TournamentSettings { concurrency: 2, ..settings([registered("ada"), built_in("house")], 10) })
        .await;
    server.refuses(cup.pause(), TOURNAMENT_NOT_STARTED).await;
    let two_are_running = async |server: &Server| {
        eventually(async || (server.progress(&cup).await.games_running() == 2).then_some(())).await
    };
    server.ok(cup.start()).await;
    two_are_running(&server).await;

    server.ok(cup.pause()).await;
    server.ok(cup.pause()).await;
    server.dial(&token).await.play_until_games_over(&server, 2).await;
    eventually(async || (server.progress(&cup).await.games_finished() == 2).then_some(())).await;
    let server = server.kill_and_restart().await;
    let paused = server.progress(&cup).await;
    assert_eq!((paused.status(), paused.games_running()), (TournamentStatus::Paused, 0));

    server.ok(cup.resume()).await;
    two_are_running(&server).await;
    server.ok(cup.cancel()).await;
    server.dial(&token).await.play_until_games_over(&server, 2).await;
    assert_eq!(server.finished_games(&cup).await.len(), 4);
    assert_eq!(server.progress(&cup).await.games_total(), 4);
    server.refuses(cup.resume(), TOURNAMENT_OVER).await;
}

#[tokio::test]
async fn only_the_organiser_commands_and_a_retry_gets_the_same_token() {
    let server = Launch::in_memory().flag("--anonymous-role", "organise").start().await;
    let request = CreateTournamentRequest { request_id: request_id(), ..create(settings(field(2), 2)) };
    let created = server.ok(request.clone()).await;
    assert_eq!(server.ok(request.clone()).await, created);
    server
        .refuses(CreateTournamentRequest { settings: Some(settings(field(3), 2)), ..request }, REQUEST_ID_REUSED)
        .await;

    let id = created.tournament.unwrap().id;
    server.refuses(Cup { id: id.clone(), token: String::new() }.start(), TOKEN_MISSING).await;
    server.refuses(Cup { id: id.clone(), token: server.register("ada").await }.cancel(), TOKEN_INVALID).await;
    server.refuses(Cup { id: "x".into(), token: created.organiser_token.clone() }.start(), TOURNAMENT_NOT_FOUND).await;
    let untouched = server.standings(&Cup { id, token: created.organiser_token }).await.standings;
    assert!(untouched.iter().all(|row| (row.rank, row.games(), row.rating) == (1, 0, None)));
}

#[tokio::test]
async fn bad_settings_are_refused_by_name() {
    let server = Server::in_memory().await;
    let good = || settings(field(3), 2);
    let twice = Opening { moves: [cell((0, 0)), cell((0, 0))].into_iter().flatten().collect() };
    for (bad, culprit) in [
        (TournamentSettings { name: " ".into(), ..good() }, "name"),
        (settings(field(1), 2), "bots"),
        (settings(field(257), 1), "bots"),
        (settings([built_in("Ada"), built_in("ada")], 2), "bots[1].name"),
        (settings([built_in("a"), Entrant { level: 11, ..built_in("b") }], 2), "bots[1].level"),
        (settings(field(3), u32::MAX), "games"),
        (TournamentSettings { rounds: 3, ..good() }, "rounds"),
        (TournamentSettings { concurrency: 257, ..good() }, "concurrency"),
        (TournamentSettings { opening_moves: 10, ..good() }, "opening_moves"),
        (TournamentSettings { openings: vec![twice], ..good() }, "openings[0]"),
        (
            TournamentSettings { board: "3x3 players=3".into(), format: TournamentFormat::Swiss.into(), ..good() },
            "format",
        ),
        (TournamentSettings { sprt: Some(Sprt { elo1: 5.0, ..default() }), ..good() }, "sprt"),
        (TournamentSettings { sprt: Some(Sprt { elo1: f64::NAN, ..default() }), ..settings(field(2), 2) }, "sprt.elo1"),
    ] {
        server.refuses_naming(create(bad), INVALID_FIELD, culprit).await;
    }
    server.refuses_naming(create(settings([built_in("a"), registered("ghost")], 2)), BOT_NOT_FOUND, "ghost").await;
    assert_eq!(server.ok(ListTournamentsRequest::default()).await.tournaments, []);
}

#[tokio::test]
async fn dealt_moves_are_marked_in_a_game_its_record_and_its_review() {
    let server = Server::in_memory().await;
    let cup = server.launch(TournamentSettings { opening_moves: 3, ..settings(field(2), 2) }).await;
    let game_id = server.finished_games(&cup).await.remove(0).game_id;
    let game = server.ok(GetGameRequest { game_id: game_id.clone(), ..default() }).await.game;
    let table = Table::from(NewGameResponse { game, ..default() });
    let subject = Some(review_game_request::Subject::GameId(game_id));

    let mut review = server.ok(ReviewGameRequest { subject, nodes: 100, ..default() }).await;

    for (ply, event) in (1..=4).zip(&server.events(&table).await[1..]) {
        let verdict = patiently(review.message()).await.unwrap().unwrap();
        assert!(matches!(&event.kind, Some(event::Kind::MovePlayed(played)) if played.opening == (ply <= 3)));
        assert!(verdict.opening == (ply <= 3) && (verdict.better.is_none() || ply > 3), "{verdict:?}");
    }
    let copy = Table::from(server.ok(import(&server.export(&table).await)).await);
    assert_eq!((table.created.opening_moves, copy.created.opening_moves), (3, 3));
    assert_eq!(server.ok(copy.offer_rematch(&copy.host_token)).await.game.unwrap().opening_moves, 0);
}

#[tokio::test]
async fn sprt_stops_a_one_sided_match() {
    let server = Server::in_memory().await;
    server.register("nobody").await;
    let (sprt, clock) =
        (Some(Sprt { elo1: 200.0, ..default() }), Some(Clock { move_ms: 1, lag_ms: Some(0), ..default() }));
    // Whoever has to move first loses on time, or else the absent bot does.
    let cup = server
        .launch(TournamentSettings {
            sprt,
            clock,
            concurrency: 16,
            ..settings([registered("nobody"), built_in("house")], 10_000)
        })
        .await;

    let games = server.finished_games(&cup).await.len();

    assert!(games < 200 && games.is_multiple_of(2), "{games}");
    let result = server.standings(&cup).await.sprt.unwrap();
    assert!(result.verdict() == SprtVerdict::H0 && result.llr() <= result.lower_bound, "{result:?}");
}

#[tokio::test]
async fn analysis_can_be_forbidden_while_a_tournament_is_played() {
    let server = Server::in_memory().await;
    let token = server.register("ada").await;
    let cup = server
        .organise(TournamentSettings { forbid_analysis: true, ..settings([registered("ada"), built_in("house")], 1) })
        .await;
    server.ok(suggest("3x3", 1)).await;

    server.ok(cup.start()).await;
    assert_refused(server.call(suggest("3x3", 1)).await, ANALYSIS_FORBIDDEN);
    assert_refused(
        server.call(StreamAnalysisRequest { search: Some(suggest("3x3", 1)), ..default() }).await,
        ANALYSIS_FORBIDDEN,
    );
    assert_refused(server.call(ReviewGameRequest::default()).await, ANALYSIS_FORBIDDEN);
    assert_refused(server.call(seated("3x3", [engine_seat(10), host_seat("")])).await, ANALYSIS_FORBIDDEN);
    server.ok(game("3x3")).await;

    server.dial(&token).await.play_until_games_over(&server, 1).await;
    server.finished_games(&cup).await;
    server.ok(suggest("3x3", 1)).await;
}

#[tokio::test]
async fn only_so_many_tournaments_are_played_at_once() {
    let server = Server::in_memory().await;
    server.register("ada").await;
    let waiting = || settings([registered("ada"), built_in("house")], 1);
    for _ in 0..16 {
        server.launch(waiting()).await;
    }
    assert_refused(server.call(server.organise(waiting()).await.start()).await, TOO_MANY_TOURNAMENTS);
}
