//! Bots that dial in.

use crate::harness::stream_turns_response::Item;
use crate::harness::*;

fn against_the_house(name: &str, games: u32) -> TournamentSettings {
    settings([registered(name), built_in("house")], games)
}

fn reasons(games: &[TournamentGame], bot: &str) -> Vec<OutReason> {
    let seats = games.iter().flat_map(|game| game.bots.iter().zip(game.out_reasons()));
    seats.filter(|(name, _)| *name == bot).map(|(_, reason)| reason).collect()
}

#[tokio::test]
async fn a_name_is_registered_once_and_a_retry_gets_the_same_token() {
    let server = Server::on_disk().await;
    let request = RegisterBotRequest { name: "Zoë 猫".into(), request_id: request_id() };
    let token = server.ok(request.clone()).await.token;
    assert_eq!(server.ok(request.clone()).await.token, token);

    server.refuses(RegisterBotRequest { name: "other".into(), ..request.clone() }, REQUEST_ID_REUSED).await;
    for (name, reason) in
        [("Zoë 猫", BOT_NAME_TAKEN), ("Level 6", BOT_NAME_TAKEN), ("", INVALID_FIELD), ("a\nb", INVALID_FIELD)]
    {
        server.refuses(RegisterBotRequest { name: name.into(), ..default() }, reason).await;
    }
    server.refuses(StreamTurnsRequest::default(), TOKEN_MISSING).await;
    server.refuses(StreamTurnsRequest { token: "bot_wrong".into(), ..default() }, TOKEN_INVALID).await;
    server.refuses(GetBotRequest { name: "other".into() }, BOT_NOT_FOUND).await;
    let cup = server.organise(against_the_house("Zoë 猫", 1)).await;
    for (file, bytes) in server.kill().files() {
        let text = String::from_utf8_lossy(&bytes);
        assert!([&token, &cup.token, &request.request_id].iter().all(|secret| !text.contains(*secret)), "{file}");
    }
}

#[tokio::test]
async fn one_stream_serves_every_tournament_and_the_ladder_lasts() {
    let server = Server::in_memory().await;
    let mut line = server.dial(&server.register("ada").await).await;
    let cups = [server.launch(against_the_house("ada", 4)).await, server.launch(against_the_house("ada", 2)).await];

    line.play_until_games_over(&server, 6).await;

    assert_eq!((server.finished_games(&cups[0]).await.len(), server.finished_games(&cups[1]).await.len()), (4, 2));
    let bot = server.ok(GetBotRequest { name: "ada".into() }).await.bot.unwrap();
    assert_eq!((bot.games, bot.connected), (6, true));
    let first = server.ok(ListBotsRequest { page_size: 1, ..default() }).await;
    let second = server.ok(ListBotsRequest { page_size: 1, page_token: first.next_page_token, ..default() }).await;
    let [best, worst] = [&first.bots[0], &second.bots[0]].map(|bot| bot.rating.unwrap().elo());
    assert!(best >= worst && (best + worst - 3000.0).abs() < 0.01 && second.next_page_token.is_empty());
}

#[tokio::test]
async fn a_new_stream_lists_the_running_games_and_tells_the_turn_again() {
    let server = Server::on_disk().await;
    let token = server.register("ada").await;
    server.launch(against_the_house("ada", 1)).await;
    let before = server.dial(&token).await.turn().await.game.unwrap();

    let server = server.kill_and_restart().await;

    let mut line = server.dial(&token).await;
    let after = line.turn().await.game.unwrap();
    assert_eq!(line.running, [before.id.as_str()]);
    assert_eq!(Game { time_left_ms: before.time_left_ms.clone(), clock_pause_ms: 0, ..after }, before);
}

#[tokio::test]
async fn no_bot_and_no_organiser_can_move_for_a_bot() {
    let server = Server::in_memory().await;
    let [ada, bo, outsider] = [server.register("ada").await, server.register("bo").await, server.register("cy").await];
    let cup = server.launch(settings([registered("ada"), registered("bo")], 1)).await;
    let mut line = server.dial(&ada).await;
    let turn = line.turn().await;
    let own = line.first_legal_move(&turn);

    for _ in 0..4 {
        for (token, reason) in [(&bo, NOT_YOUR_TURN), (&outsider, TOKEN_INVALID), (&cup.token, TOKEN_INVALID)] {
            assert_refused(server.call(MoveRequest { token: token.clone(), ..own.clone() }).await, reason);
            // Nor can they spend its illegal moves.
            assert_refused(
                server.call(MoveRequest { token: token.clone(), cell: None, ..own.clone() }).await,
                INVALID_CELL,
            );
        }
    }
    assert_refused(
        server.call(DeleteGameRequest { game_id: own.game_id.clone(), token: ada, ..default() }).await,
        HOST_TOKEN_REQUIRED,
    );
    assert_eq!(server.ok(own).await.game.unwrap().seats[0].kind(), SeatKind::Bot);
}

#[tokio::test]
async fn the_third_illegal_move_in_a_turn_loses_the_game() {
    let server = Server::in_memory().await;
    let mut line = server.dial(&server.register("ada").await).await;
    let cup = server.launch(against_the_house("ada", 1)).await;
    for forgiven in [true, false] {
        let turn = line.turn().await;
        let legal = line.first_legal_move(&turn);
        assert_refused(server.call(MoveRequest { cell: cell((3, 3)), ..legal.clone() }).await, INVALID_CELL);
        assert_refused(server.call(MoveRequest { cell: cell((99, 0)), ..legal.clone() }).await, INVALID_CELL);
        let third = if forgiven { legal } else { MoveRequest { cell: cell((3, 3)), ..legal } };
        assert_eq!(server.call(third).await.is_ok(), forgiven);
    }

    assert!(matches!(line.item().await, Item::GameOver(_)));
    assert_eq!(reasons(&server.finished_games(&cup).await, "ada"), [OutReason::IllegalMove]);
}

#[tokio::test]
async fn an_absent_bot_loses_without_its_clock_being_waited_out() {
    let server = Server::in_memory().await;
    server.register("ada").await;
    let cup = server.launch(TournamentSettings { absence_ms: 1, ..against_the_house("ada", 2) }).await;

    assert_eq!(reasons(&server.finished_games(&cup).await, "ada"), [OutReason::Absent; 2]);
    let rows = server.standings(&cup).await.standings;
    assert_eq!((&*rows[1].name, rows[1].forfeits, rows[1].wins()), ("ada", 2, 0));
    assert!(rows.iter().all(|row| row.rating.is_some_and(|rating| rating.elo().is_finite() && rating.margin > 0.0)));
}

#[tokio::test]
async fn a_flag_says_whether_the_bot_was_there() {
    let server = Server::in_memory().await;
    let _silent = server.dial(&server.register("stalls").await).await;
    server.register("away").await;
    let clock = Some(Clock { move_ms: 10, ..default() });
    let cup =
        server.launch(TournamentSettings { clock, ..settings([registered("stalls"), registered("away")], 2) }).await;

    let games = server.finished_games(&cup).await;

    assert_eq!(reasons(&games, "stalls"), [OutReason::Timeout, OutReason::Unspecified]);
    assert_eq!(reasons(&games, "away"), [OutReason::Unspecified, OutReason::Absent]);
}

#[tokio::test]
async fn a_bot_whose_stream_has_just_gone_loses_as_absent() {
    let server = Server::in_memory().await;
    let line = server.dial(&server.register("ada").await).await;
    // Long enough for the server to have stored that it saw the bot.
    tokio::time::sleep(std::time::Duration::from_millis(1500)).await;
    let clock = Some(Clock { move_ms: 1000, ..default() });
    drop(line);

    let cup = server.launch(TournamentSettings { clock, ..against_the_house("ada", 1) }).await;

    assert_eq!(reasons(&server.finished_games(&cup).await, "ada"), [OutReason::Absent]);
}

#[tokio::test]
async fn a_bot_has_only_so_many_streams() {
    let server = Server::in_memory().await;
    let token = server.register("ada").await;
    let _lines = futures_util::future::join_all((0..16).map(|_| server.dial(&token))).await;
    server.refuses(StreamTurnsRequest { token, ..default() }, TOO_MANY_STREAMS).await;
}
