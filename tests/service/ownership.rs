//! Nobody can pass a game off as a tournament's, or a bot off as another.

use futures_util::future::join_all;
use rusqlite::Connection;

use crate::harness::*;

fn labelled(id: &str) -> NewGameRequest {
    NewGameRequest { labels: labels(&[("tournament", id)]), ..game("3x3") }
}

async fn listed_as_its(server: &Server, id: &str) -> usize {
    server.ok(ListGamesRequest { labels: labels(&[("tournament", id)]), ..default() }).await.games.len()
}

#[tokio::test]
async fn only_a_tournaments_own_games_have_its_label() {
    let server = Server::on_disk().await;
    let cup = server.launch(settings([built_in("one"), built_in("two")], 2)).await;
    let game_id = server.finished_games(&cup).await.remove(0).game_id;
    let record = server.ok(ExportGameRequest { game_id }).await.record;

    server.refuses_naming(labelled(&cup.id), INVALID_FIELD, "tournament").await;
    let copy = server.ok(import(&record)).await.game.unwrap();

    assert_eq!(copy.labels, labels(&[("source_tournament", &cup.id), ("game", "1")]));
    assert_eq!(listed_as_its(&server, &cup.id).await, 2);
    // As an earlier release would have stored it.
    let forge = "UPDATE labels SET name = 'tournament' WHERE name = 'source_tournament'";
    assert_eq!(Connection::open(server.launch.database()).unwrap().execute(forge, []).unwrap(), 1);
    assert_eq!(listed_as_its(&server, &cup.id).await, 2);

    let elsewhere = Server::in_memory().await;
    assert_eq!(elsewhere.ok(import(&record)).await.game.unwrap().labels["tournament"], cup.id);
}

#[tokio::test]
async fn a_label_that_names_no_tournament_is_the_users() {
    let server = Server::in_memory().await;
    for value in ["friday", &"0".repeat(24)] {
        let game = server.create(labelled(value)).await.created;
        assert_eq!((game.labels["tournament"].as_str(), game.tournament_id.as_str()), (value, ""));
        assert_eq!(listed_as_its(&server, value).await, 1);
    }
}

fn register(name: &str) -> RegisterBotRequest {
    RegisterBotRequest { name: name.into(), ..default() }
}

#[tokio::test]
async fn a_name_that_looks_like_a_taken_one_is_refused_and_those_already_stored_keep_working() {
    let server = Server::on_disk().await;
    let request = RegisterBotRequest { request_id: request_id(), ..register("zed") };
    let token = server.ok(request.clone()).await.token;
    let launch = server.kill();
    let as_in_format_2 = "UPDATE bots SET creator = NULL; DELETE FROM bot_skeletons;
                          INSERT INTO bots (name, token, first_token, mean, deviation, games) VALUES ('Zed', x'00', x'00', 25, 8, 0);
                          UPDATE bots SET token = randomblob(32), first_token = randomblob(32) WHERE name = 'Zed'";
    Connection::open(launch.database()).unwrap().execute_batch(as_in_format_2).unwrap();
    let server = launch.start().await;
    server.register("ada").await;

    for name in ["Ada", "\u{430}da", "a\u{200b}da", "ａｄａ", "ZED"] {
        server.refuses_naming(register(name), BOT_NAME_TAKEN, "looks like").await;
    }

    assert_refused(server.call(register("Ievel 5")).await, BOT_NAME_TAKEN);
    assert_refused(server.call(register("\u{200b}")).await, INVALID_FIELD);
    let passing_off = create(settings([registered("ada"), built_in("\u{430}da")], 2));
    server.refuses_naming(passing_off, INVALID_FIELD, "looks like").await;
    assert_eq!(server.ok(request).await.token, token);
    server.dial(&token).await;
    server.organise(settings([registered("Zed"), registered("ada")], 2)).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn of_names_that_look_alike_and_race_on_replicas_one_is_registered() {
    let database = Database::new().await;
    let replicas: [Server; 2] = database.replicas().await;

    let racing = ["ada", "Ada", "ADA", "\u{430}da"].into_iter().zip(replicas.iter().cycle());

    assert_one_wins(join_all(racing.map(|(name, replica)| replica.call(register(name)))).await, BOT_NAME_TAKEN);
}

#[tokio::test]
async fn a_cancel_lifts_forbid_analysis_while_games_are_still_running() {
    let server = Server::in_memory().await;
    server.register("away").await;
    let settings = settings([registered("away"), built_in("one")], 2);
    let cup = server.launch(TournamentSettings { forbid_analysis: true, ..settings }).await;
    eventually(async || (server.progress(&cup).await.games_running() == 2).then_some(())).await;
    assert_refused(server.call(suggest("3x3", 1)).await, ANALYSIS_FORBIDDEN);

    server.ok(cup.cancel()).await;

    server.ok(suggest("3x3", 1)).await;
    server.create(seated("3x3", [host_seat(""), engine_seat(1)])).await;
    assert_eq!(server.progress(&cup).await.games_running(), 2);
}
