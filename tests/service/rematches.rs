//! The same players again.

use futures_util::future::join_all;

use crate::harness::*;

/// Ada, the host, has lost to Bob, whose token comes with the table.
async fn finished(server: &Client, request: NewGameRequest) -> (Table, String) {
    let table = server.create(NewGameRequest { seats: vec![host_seat("Ada"), open_seat()], ..request }).await;
    let bob = server.ok(table.join(2, "Bob")).await.seat_token;
    server.ok(table.resign(1)).await;
    (table, bob)
}

fn table_of(rematch: OfferRematchResponse, old: &Table) -> Table {
    let (host_token, seat_tokens) = (old.host_token.clone(), old.seat_tokens.clone());
    NewGameResponse { game: rematch.game, host_token, seat_tokens, join_codes: Vec::new() }.into()
}

fn seats(game: &Game) -> Vec<(&str, bool)> {
    game.seats.iter().map(|seat| (&*seat.name, seat.vacant)).collect()
}

#[tokio::test]
async fn a_rematch_begins_once_both_have_asked_and_takes_the_old_tokens() {
    let server = Server::on_disk().await;
    let (clock, labels) = (Some(Clock { move_ms: 3_600_000, ..default() }), labels(&[("club", "tuesday")]));
    let (old, bob) = finished(&server, NewGameRequest { clock, labels, unlisted: true, ..game("3x4") }).await;
    assert_eq!(server.ok(old.rematch()).await, default());

    let offer = server.ok(old.offer_rematch(&bob)).await;

    assert_eq!(server.ok(old.offer_rematch(&bob)).await, offer);
    let server = server.kill_and_restart().await;
    let seen = server.ok(old.rematch()).await;
    assert_eq!((&seen.game, seen.players), (&offer.game, vec![2, 1]));
    let new = table_of(offer, &old);
    assert_eq!(seats(&new.created), [("Bob", false), ("Ada", true)]);
    let terms = |game: &Game| (game.notation.clone(), game.clock, game.labels.clone(), game.unlisted);
    assert_eq!((terms(&new.created), &new.created.rematch_of), (terms(&old.created), &old.id));
    server.refuses(new.move_with(&bob, (0, 0)), GAME_NOT_STARTED).await;

    let accepted = server.ok(old.offer_rematch(&old.host_token)).await.game.unwrap();

    assert_eq!((&accepted.id, accepted.status()), (&new.id, GameStatus::Running));
    server.refuses(new.host_move((0, 0)), NOT_YOUR_TURN).await;
    server.ok(new.move_with(&bob, (0, 0))).await;
    server.ok(new.host_move((1, 1))).await;
    server.refuses(old.decline_rematch(&bob), GAME_STARTED).await;
    assert_eq!(server.ok(new.resign_with(old.token(1))).await.game.unwrap().position().winner, 1);
    let third = server.ok(new.offer_rematch(old.token(1))).await.game.unwrap();
    assert_eq!(seats(&third), [("Ada", false), ("Bob", true)]);
}

#[tokio::test]
async fn offers_that_cross_make_one_game() {
    let server = Server::on_disk().await;
    let (old, bob) = finished(&server, game("3x3")).await;

    join_all([&bob, &old.host_token, &bob, old.token(1)].map(|token| server.ok(old.offer_rematch(token)))).await;

    assert_eq!(server.ok(old.rematch()).await.game.unwrap().status(), GameStatus::Running);
    assert_eq!(server.count_listed().await, 2);
}

#[tokio::test]
async fn either_side_can_take_an_offer_off_the_table_and_make_another() {
    let server = Server::in_memory().await;
    let (old, bob) = finished(&server, game("3x3")).await;
    for token in [&bob, &old.host_token] {
        server.ok(old.offer_rematch(&bob)).await;
        server.refuses(old.decline_rematch("seat_nobodys"), TOKEN_INVALID).await;

        server.ok(old.decline_rematch(token)).await;

        assert_eq!((server.ok(old.rematch()).await, server.count_listed().await), (default(), 1));
        server.ok(old.decline_rematch(token)).await;
    }
}

#[tokio::test]
async fn an_offer_cannot_be_resigned_and_can_be_withdrawn_after_its_game_has_gone() {
    let server = Server::in_memory().await;
    let (old, bob) = finished(&server, game("3x3")).await;
    let new = table_of(server.ok(old.offer_rematch(&bob)).await, &old);
    server.refuses(new.resign_with(&bob), GAME_NOT_STARTED).await;
    server.ok(old.delete()).await;

    server.ok(new.decline_rematch(&bob)).await;

    assert_eq!(server.count_listed().await, 0);
}

#[tokio::test]
async fn the_engine_needs_no_asking_and_the_first_mover_goes_last() {
    let server = Server::in_memory().await;
    let old = server.create(seated("4x4 players=3", [host_seat("Ada"), engine_seat(1), host_seat("Cy")])).await;
    server.ok(old.resign(3)).await;
    server.ok(old.resign(1)).await;

    let rematch = server.ok(old.offer_rematch(&old.host_token)).await;

    assert_eq!(rematch.players, [3, 1, 2]);
    let new = table_of(rematch, &old);
    assert_eq!(seats(&new.created)[1..], [("Cy", false), ("Ada", false)]);
    eventually(async || (server.get(&new).await.ply == Some(1)).then_some(())).await;
    server.refuses(new.move_with(old.token(1), (0, 0)), NOT_YOUR_TURN).await;
}

#[tokio::test]
async fn only_a_player_of_a_game_that_was_played_gets_a_rematch() {
    let server = Server::in_memory().await;
    let (old, _) = finished(&server, game("3x3")).await;
    server.refuses(old.offer_rematch(""), TOKEN_MISSING).await;
    server.refuses(old.offer_rematch("seat_nobodys"), TOKEN_INVALID).await;
    let table = server.create(seated("3x3", [host_seat(""), open_seat()])).await;
    server.refuses_naming(table.offer_rematch(&table.host_token), CANNOT_REMATCH, "not over").await;
    server.ok(table.resign(1)).await;
    server.refuses_naming(table.offer_rematch(&table.host_token), CANNOT_REMATCH, "all of its players").await;
}
