//! Every later release must open a database of each format, and carry on with what is in it.
//!
//! A fixture holds what a server had written when it stopped. Never make one again: add another beside it.

use crate::harness::*;

const FORMAT_1: &[u8] = include_bytes!("../data/database-v1.sqlite");
/// One game, with its first move in `entries` and two more in `tail`.
const FORMAT_2: &[u8] = include_bytes!("../data/database-v2.sqlite");

fn with_id(number: u8) -> String {
    format!("00000000-0000-4000-8000-00000000000{number}")
}

fn fixture(bytes: &[u8]) -> Launch {
    let launch = Launch::on_disk();
    std::fs::write(launch.database(), bytes).unwrap();
    launch
}

#[tokio::test]
async fn format_1_opens() {
    let server = fixture(FORMAT_1).start().await;

    its_games_read_as_they_did_and_their_tokens_work(&server).await;
    its_tournament_plays_on(&server).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn format_1_moves_to_postgres() {
    let database = Database::new().await;

    fixture(FORMAT_1).run(&["db", "import", "games.db", "--db", &database.url]).await.unwrap();

    let [server] = database.replicas().await;
    its_games_read_as_they_did_and_their_tokens_work(&server).await;
    its_tournament_plays_on(&server).await;
    server.organise(settings([built_in("one"), built_in("two")], 2)).await;
}

#[tokio::test]
async fn a_damaged_page_of_moves_does_not_stop_an_upgrade() {
    let launch = fixture(FORMAT_1);
    let find = "SELECT (rootpage - 1) * page_size FROM sqlite_schema, pragma_page_size WHERE name = 'entries'";
    let page: u32 =
        rusqlite::Connection::open(launch.database()).unwrap().query_one(find, [], |row| row.get(0)).unwrap();
    let mut bytes = FORMAT_1.to_vec();
    bytes[page as usize..][..64].fill(0xff);
    std::fs::write(launch.database(), bytes).unwrap();

    assert_eq!(launch.start().await.bot("ada").await.games, 2);
}

#[tokio::test]
async fn format_2_opens() {
    its_game_has_every_move(&fixture(FORMAT_2).start().await).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn format_2_moves_to_postgres() {
    let database = Database::new().await;

    fixture(FORMAT_2).run(&["db", "import", "games.db", "--db", &database.url]).await.unwrap();

    let [server] = database.replicas().await;
    its_game_has_every_move(&server).await;
}

async fn its_game_has_every_move(server: &Server) {
    let request = ImportGameRequest { request_id: with_id(5), ..import("chain-reaction record 1\nstart 3x3\n0,0") };
    let table = Table::from(server.ok(request).await);
    assert_eq!(server.get(&table).await.notation, "3x3 .1A./1A../..1B players=2 turn=B");
    assert_eq!(server.ok(ListGamesRequest::default()).await.games[0].ply, Some(3));
    server.ok(table.host_move((1, 1)).at_ply(3)).await;
}

async fn its_games_read_as_they_did_and_their_tokens_work(server: &Server) {
    let finished = Table::from(
        server.ok(ImportGameRequest { request_id: with_id(1), ..import(include_str!("../data/record-v1.txt")) }).await,
    );
    assert_eq!(outline(&server.events(&finished).await).last().unwrap(), "1 wins");

    let clock = Some(Clock { initial_ms: 3_600_000, increment_ms: 1000, ..default() });
    let seats = [host_seat("Ada"), open_seat(), engine_seat(1)];
    let request = NewGameRequest {
        clock,
        request_id: with_id(2),
        labels: labels(&[("kind", "timed")]),
        ..seated("4x4 hex players=3", seats)
    };
    let running = server.create(request).await;
    let token = server.ok(JoinGameRequest { request_id: with_id(3), ..running.join(2, "Bo") }).await.seat_token;
    let game = server.ok(running.move_with(&token, (3, 3)).at_ply(1)).await.game.unwrap();
    assert!(game.time_left_ms[0] > 3_600_000 && game.seats[1].name == "Bo", "{game:?}");
    let listed = server.ok(ListGamesRequest { labels: labels(&[("kind", "timed")]), ..default() }).await.games;
    assert_eq!(listed[0].id, running.id);
    assert_eq!(server.ok(ListGamesRequest { player: "Bo".into(), ..default() }).await.games[0].id, running.id);
    let ended = server.ok(ListGamesRequest { order: GameOrder::Ended.into(), ..default() }).await.games;
    assert!(ended.len() == 3 && ended.iter().any(|game| game.id == finished.id));
    let request = ListGamesRequest {
        order: GameOrder::Ended.into(),
        player: "ada".into(),
        labels: labels(&[("game", "1")]),
        ..default()
    };
    assert_eq!(server.ok(request).await.games.len(), 1);
    assert!(ended.is_sorted_by_key(|game| std::cmp::Reverse(game.update_time.map(|time| (time.seconds, time.nanos)))));
}

async fn its_tournament_plays_on(server: &Server) {
    let token = server.ok(RegisterBotRequest { name: "ada".into(), request_id: with_id(4) }).await.token;
    let id = server.ok(ListTournamentsRequest::default()).await.tournaments[0].id.clone();
    let cup = Cup { id, token: String::new() };
    assert_eq!(server.progress(&cup).await.games_finished(), 2);

    server.dial(&token).await.play_until_games_over(server, 2).await;

    let games = server.finished_games(&cup).await;
    let oldest = server.ok(GetGameRequest { game_id: games[0].game_id.clone(), ..default() }).await.game.unwrap();
    assert_eq!(oldest.tournament_id, cup.id);
    assert_eq!((games.len(), games[0].out_reasons().next()), (4, Some(OutReason::Crashed)));
    assert_eq!(server.standings(&cup).await.sprt.unwrap().pairs.iter().sum::<u32>(), 2);
    assert_eq!(server.ok(GetBotRequest { name: "ada".into() }).await.bot.unwrap().games, 4);

    // The games from before the upgrade have no history, so they stay in the rating.
    let before = server.history("ada").await.pop().unwrap();
    server.ok(WithdrawBotRequest { disqualify: true, ..cup.withdraw("ada") }).await;
    let bot = server.bot("ada").await;
    assert_eq!((bot.games, bot.rating, &*before.game_id), (2, before.rating, ""));
}
