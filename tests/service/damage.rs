//! Damage to the database stays with the games that it has hit.

use std::collections::BTreeSet;
use std::io::{Seek, SeekFrom, Write};

use futures_util::future::join_all;
use rusqlite::Connection;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::harness::*;

fn edit(launch: &Launch, sql: &str) {
    Connection::open(launch.database()).unwrap().execute_batch(sql).unwrap();
}

/// Zeroes the leaf a third of the way through a table. No server may be running.
fn zero_a_page(launch: &Launch, table: &str) {
    let db = Connection::open(launch.database()).unwrap();
    let mut leaves =
        db.prepare("SELECT pageno, pgsize FROM dbstat WHERE name = ? AND pagetype = 'leaf' ORDER BY path").unwrap();
    let leaves: Vec<(u32, u32)> =
        leaves.query_map([table], |row| row.try_into()).unwrap().map(Result::unwrap).collect();
    let (page, size) = leaves[leaves.len() / 3];
    db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
    let mut file = std::fs::File::options().write(true).open(launch.database()).unwrap();
    file.seek(SeekFrom::Start(((page - 1) * size).into())).unwrap();
    file.write_all(&vec![0; size as usize]).unwrap();
}

/// The ids that `db check` lists, which it must also fail for.
async fn checked_as_damaged(launch: &Launch, db: &str) -> BTreeSet<String> {
    let mut check = tokio::process::Command::new(env!("CARGO_BIN_EXE_chain-reaction"));
    let output = check.args(["db", "check", "--db", db]).current_dir(launch.folder()).output().await.unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(printed.lines().last().is_some_and(|line| line.starts_with("checked ")), "{printed}");
    assert_eq!(output.status.success(), printed.lines().count() == 1, "{printed}");
    let faults = printed.lines().filter_map(|line| line.strip_prefix("game ").or(line.strip_prefix("tournament ")));
    faults.map(|fault| fault.split(':').next().unwrap().into()).collect()
}

async fn a_zeroed_page_spoils_only_its_own_games(table: &str) {
    let server = Server::on_disk().await;
    let moves: String = (0..30).map(|at| format!(" {},{}", 1 + at / 6, 1 + at % 6)).collect();
    let mut tables = Vec::new();
    for _ in 0..40 {
        tables.push(Table::from(server.ok(import(&format!("chain-reaction record 1\nstart 8x8\n{moves}"))).await));
    }
    // Now each has a move in the tail.
    join_all(tables.iter().map(|table| server.ok(table.host_move((7, 7))))).await;
    let launch = server.kill();
    assert!(checked_as_damaged(&launch, "games.db").await.is_empty());
    zero_a_page(&launch, table);
    let server = launch.start().await;

    // Enough moves to fill the tail twice.
    let fresh = join_all((0..24).map(|_| server.create(game("9x6")))).await;
    let played = join_all(fresh.iter().zip(0..).map(|(table, seed)| server.play_out(table, seed))).await;

    assert!(played.iter().map(Game::ply).sum::<u32>() > 2048);
    let mut refused = BTreeSet::new();
    for table in &tables {
        if let refusal @ Err(_) = server.call(table.host_move((0, 7))).await {
            assert_refused(refusal, INTERNAL_ERROR);
            server.logs(&table.id).await;
            refused.insert(table.id.clone());
        }
    }
    assert!((1..=8).contains(&refused.len()), "{refused:?}");
    assert_eq!(checked_as_damaged(&server.launch, "games.db").await, refused);
    assert!((64 - refused.len()..=64).contains(&server.count_listed().await));
    let in_tail = || {
        Connection::open(server.launch.database()).unwrap().query_one("SELECT count(*) FROM tail", [], |row| row.get(0))
    };
    eventually(async || in_tail().ok().filter(|rows: &u32| *rows < 1100)).await;
}

#[tokio::test]
async fn a_zeroed_page_of_entries_spoils_only_its_own_games() {
    a_zeroed_page_spoils_only_its_own_games("entries").await;
}

#[tokio::test]
async fn a_zeroed_page_of_games_spoils_only_its_own_games() {
    a_zeroed_page_spoils_only_its_own_games("games").await;
}

#[tokio::test]
async fn unreadable_games_stop_no_list_no_timer_and_no_retention() {
    let server = Server::on_disk().await;
    let timed = |initial_ms| NewGameRequest { clock: Some(Clock { initial_ms, ..default() }), ..game("3x3") };
    // More than the timer reads at once.
    let damaged = join_all((0..300).map(|_| server.create(timed(3_600_000)))).await;
    let launch = server.kill();
    edit(&launch, "UPDATE games SET setup = 'x', flag_ms = 0");
    let server = launch.start().await;

    let sound = server.create(timed(1)).await;

    assert_eq!(outline(&server.events(&sound).await)[1], "1 timeout, place 2");
    assert_eq!(server.count_listed().await, 1);
    let log = server.launch.log();
    assert!(damaged.iter().all(|table| log.contains(&table.id)) && log.lines().count() < 400, "{log}");
    let server = server.kill().flag("--keep-finished", "1s").start().await;
    eventually(async || (server.count_listed().await == 0).then_some(())).await;
}

/// Starts a match of six games, two at a time, and returns it with its bot's token and one of the running games.
async fn a_match_under_way(server: &Server, format: TournamentFormat) -> (Cup, String, String) {
    let token = server.register("ada").await;
    let sprt = (format == TournamentFormat::RoundRobin).then_some(Sprt { elo0: 0.0, elo1: 1.0, ..default() });
    let settings = settings([registered("ada"), built_in("one")], 6);
    let cup = server.launch(TournamentSettings { concurrency: 2, format: format.into(), sprt, ..settings }).await;
    let game = eventually(async || server.dial(&token).await.running.into_iter().next()).await;
    (cup, token, game)
}

async fn it_ends_without_the_damaged_game(server: &Server, cup: &Cup, token: &str, damaged: &str) {
    server.dial(token).await.play_until_games_over(server, 5).await;

    let events = server.tournament_events(cup.watch(0)).await;
    let aborted = events.iter().filter_map(|event| match &event.kind {
        Some(tournament_event::Kind::GameAborted(game)) => {
            Some((game.game_id.as_str(), game.aborted, game.places.len()))
        }
        _ => None,
    });
    assert_eq!(aborted.collect::<Vec<_>>(), [(damaged, true, 0)]);
    let standings = server.standings(cup).await;
    let progress = standings.progress.unwrap();
    assert_eq!(
        (progress.status(), progress.games_finished(), progress.games_total()),
        (TournamentStatus::Finished, 5, 5)
    );
    assert!(standings.standings.iter().all(|row| (row.games(), row.forfeits) == (5, 0)));
    assert!(standings.sprt.is_none_or(|sprt| sprt.pairs.iter().sum::<u32>() == 2));
    assert_eq!(server.ok(GetBotRequest { name: "ada".into() }).await.bot.unwrap().games, 5);
    server.logs(damaged).await;
}

#[tokio::test]
async fn a_tournament_aborts_a_damaged_game_and_goes_on() {
    for format in [TournamentFormat::RoundRobin, TournamentFormat::Knockout] {
        let server = Server::on_disk().await;
        let (cup, token, damaged) = a_match_under_way(&server, format).await;
        let launch = server.kill();
        edit(&launch, &format!("UPDATE games SET setup = '{{' WHERE id = '{damaged}'"));

        it_ends_without_the_damaged_game(&launch.start().await, &cup, &token, &damaged).await;
    }
}

#[tokio::test]
async fn a_damaged_tournament_spoils_no_other() {
    let server = Server::on_disk().await;
    let (damaged, ..) = a_match_under_way(&server, TournamentFormat::Swiss).await;
    let launch = server.kill();
    edit(&launch, "UPDATE tournaments SET progress = ''; UPDATE tournament_entries SET action = '' WHERE sequence = 2");
    let server = launch.start().await;

    let sound = server.launch(settings([built_in("one"), built_in("two")], 2)).await;

    assert_eq!(server.finished_games(&sound).await.len(), 2);
    assert_eq!(server.ok(ListTournamentsRequest::default()).await.tournaments.len(), 1);
    assert_eq!(checked_as_damaged(&server.launch, "games.db").await, [damaged.id].into());
}

#[tokio::test]
async fn a_damaged_tournament_forbids_no_analysis_and_takes_no_place() {
    let server = Launch::on_disk().flag("--max-tournaments", "1").start().await;
    server.register("away").await;
    let waiting = || settings([registered("away"), built_in("one")], 2);
    server.launch(TournamentSettings { forbid_analysis: true, ..waiting() }).await;
    let launch = server.kill();
    edit(&launch, "UPDATE tournament_setups SET setup = '{'");

    let server = launch.start().await;

    eventually(async || server.call(suggest("3x3", 1)).await.ok()).await;
    server.launch(waiting()).await;
}

async fn health(server: &Server) -> ServingStatus {
    HealthClient::new(server.channel()).check(HealthCheckRequest::default()).await.unwrap().get_ref().status()
}

/// Its tables have one leaf each, which is also the one that new rows go to.
async fn a_small_database_without(page_of: &str) -> Server {
    let server = Server::on_disk().await;
    server.register("ada").await;
    server.play(&server.create(game("3x3")).await, &[(0, 0)]).await;
    let launch = server.kill();
    zero_a_page(&launch, page_of);
    launch.start().await
}

#[tokio::test]
async fn damage_that_stops_every_new_game_fails_health_and_holds_tournaments() {
    for table in ["games", "entries", "tail", "live_games_by_creator"] {
        let server = a_small_database_without(table).await;

        let cup = server
            .launch(TournamentSettings { concurrency: 2, ..settings([built_in("one"), built_in("two")], 20) })
            .await;

        eventually(async || (health(&server).await == ServingStatus::NotServing).then_some(())).await;
        server.logs("a page that every new game needs").await;
        let progress = server.progress(&cup).await;
        assert_eq!((progress.status(), progress.games_total()), (TournamentStatus::Running, 20), "{table}");
    }
}

#[tokio::test]
async fn a_damaged_ladder_stops_no_tournament() {
    let server = a_small_database_without("bots").await;

    let cup = server.launch(settings([built_in("one"), Entrant { level: 2, ..built_in("two") }], 2)).await;

    assert_eq!(server.finished_games(&cup).await.len(), 2);
    server.logs("the ladder is damaged").await;
    assert_eq!(health(&server).await, ServingStatus::Serving);
}

#[tokio::test]
async fn a_check_finds_a_lost_ending_and_goes_on_past_a_damaged_index() {
    let server = Server::on_disk().await;
    let table = server.create(game("3x3")).await;
    server.play_out(&table, 1).await;
    let launch = server.kill();

    edit(&launch, "DELETE FROM tail WHERE rowid = (SELECT max(rowid) FROM tail)");
    assert_eq!(checked_as_damaged(&launch, "games.db").await, [table.id].into());

    zero_a_page(&launch, "sqlite_autoindex_games_1");
    assert!(checked_as_damaged(&launch, "games.db").await.is_empty());
}

#[tokio::test]
async fn an_engine_seat_paces_its_retries_while_the_store_takes_no_writes() {
    let server = Server::on_disk().await;
    edit(&server.launch, "CREATE TRIGGER full BEFORE INSERT ON tail BEGIN SELECT abs(-9223372036854775808); END");
    let table = server.create(seated("3x3", [engine_seat(1), host_seat("")])).await;
    server.logs("an engine seat will try again").await;
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;

    edit(&server.launch, "DROP TRIGGER full");

    assert_eq!(server.ok(watch(&table)).await.take(2).await[1].as_move().unwrap().player, 1);
    assert!(server.launch.log().lines().count() < 20, "{}", server.launch.log());
}

#[tokio::test]
async fn a_check_reads_every_released_format_and_changes_nothing() {
    for bytes in [&include_bytes!("../data/database-v1.sqlite")[..], include_bytes!("../data/database-v2.sqlite")] {
        let launch = Launch::on_disk();
        std::fs::write(launch.database(), bytes).unwrap();

        let printed = launch.run(&["db", "check", "--db", "games.db"]).await.unwrap();

        assert!(printed.starts_with("checked ") && !printed.starts_with("checked 0"), "{printed}");
        assert!(std::fs::read(launch.database()).unwrap() == bytes);
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn on_postgres_an_unreadable_game_is_aborted_left_out_of_lists_and_found_by_a_check() {
    let database = Database::new().await;
    let [server] = database.replicas().await;
    let (cup, token, damaged) = a_match_under_way(&server, TournamentFormat::RoundRobin).await;
    let launch = server.kill();
    assert!(checked_as_damaged(&launch, &database.url).await.is_empty());
    database.run(&format!("UPDATE chain_reaction.games SET setup = '{{' WHERE id = '{damaged}'")).await;
    let server = launch.start().await;

    it_ends_without_the_damaged_game(&server, &cup, &token, &damaged).await;

    assert_eq!(server.count_listed().await, 5);
    assert_eq!(checked_as_damaged(&server.launch, &database.url).await, [damaged].into());
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn on_postgres_a_check_reads_format_1_without_migrating_it() {
    let database = Database::new().await;
    database.run(include_str!("../data/postgres-v1.sql")).await;

    let printed = Launch::bare().run(&["db", "check", "--db", &database.url]).await.unwrap();

    assert!(printed.starts_with("checked ") && printed.trim_end().ends_with("and 2 tournaments"), "{printed}");
    assert_eq!(database.column("SELECT version FROM chain_reaction.format").await, ["1"]);
}
