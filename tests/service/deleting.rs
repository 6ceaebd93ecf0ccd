//! DeleteGame.

use crate::harness::*;

#[tokio::test]
async fn a_deleted_game_is_gone_for_good_and_others_stay() {
    let mut server = Server::on_disk().await;
    let kept = server.create(game("3x3")).await;
    let table = server.create(seated("3x3", [host_seat(""), open_seat()])).await;

    server.ok(table.delete()).await;

    for _ in ["before a restart", "after it"] {
        server.refuses(GetGameRequest { game_id: table.id.clone(), ..default() }, GAME_NOT_FOUND).await;
        server.refuses(table.delete(), GAME_NOT_FOUND).await;
        server.refuses(table.join(2, ""), JOIN_CODE_NOT_FOUND).await;
        let listed = server.ok(ListGamesRequest::default()).await.games;
        assert_eq!(Vec::from_iter(listed.iter().map(|game| &game.id)), [&kept.id]);
        server = server.kill_and_restart().await;
    }
}

#[tokio::test]
async fn deleting_a_game_ends_its_streams_with_not_found() {
    let server = Server::in_memory().await;
    let table = server.create(game("3x3")).await;
    let from_now = StreamEventsRequest { after_sequence: 1, ..watch(&table) };
    let watchers = [server.ok(from_now.clone()).await, server.ok(from_now).await];

    server.ok(table.delete()).await;

    for mut watcher in watchers {
        assert_refused(watcher.next().await, GAME_NOT_FOUND);
    }
}

#[tokio::test]
async fn a_game_made_again_from_the_same_request_id_inherits_nothing() {
    let server = Server::in_memory().await;
    let request = NewGameRequest { request_id: request_id(), ..game("3x3") };
    let old = server.create(request.clone()).await;
    server.play(&old, &[(0, 0)]).await;
    server.ok(old.delete()).await;

    let new = server.create(request).await;

    assert_eq!(server.get(&new).await.ply, Some(0));
    server.refuses(new.move_with(&old.host_token, (0, 0)), TOKEN_INVALID).await;
}

#[tokio::test]
async fn a_game_is_not_called_off_behind_a_guests_back() {
    let server = Server::in_memory().await;
    let table = server.create(seated("3x3", [host_seat(""), open_seat()])).await;
    let call_off = |game: &Game| DeleteGameRequest { last_sequence: Some(game.last_sequence), ..table.delete() };
    let joined = server.ok(table.join(2, "Bob")).await.game.unwrap();

    server.refuses(call_off(&table.created), GAME_CHANGED).await;

    server.ok(call_off(&joined)).await;
    server.refuses(call_off(&joined), GAME_NOT_FOUND).await;
}
