//! Moves and resignations that are accepted.

use futures_util::future::join_all;

use crate::harness::*;

#[tokio::test]
async fn the_cascade_stops_when_player_2_wins_on_2x2() {
    let server = Server::in_memory().await;
    let table = server.create(game("2x2")).await;

    let game = server.play(&table, &SHORTEST_GAME).await;

    assert_eq!(game.notation, "2x2 .1B/2B1B players=2 winner=B out=A");
    assert_eq!((game.position().winner, game.position().to_move, &game.position().places), (2, 0, &vec![2, 1]));
    assert_eq!((game.status(), game.ply, game.legal_moves.len()), (GameStatus::Finished, Some(4), 0));
    assert_eq!(server.get(&table).await, game);
    assert_eq!(outline(&server.events(&table).await)[4..], ["2 plays (0, 1)", "1 eliminated, place 2", "2 wins"]);
}

#[tokio::test]
async fn player_3_keeps_number_and_token_when_player_2_goes_out() {
    let server = Server::in_memory().await;
    let table = server.create(game("4x4 players=3")).await;

    let game = server.play(&table, &FIRST_KNOCKOUT).await;

    assert_eq!((&game.position().out, game.position().to_move), (&vec![2], 3));
    assert_eq!(game.seats[1].out_reason(), OutReason::Eliminated);
    server.refuses(table.seat_move(2, (3, 3)), NOT_YOUR_TURN).await;
    let game = server.ok(table.seat_move(3, (3, 3))).await.game.unwrap();
    assert_eq!((game.position().owners[15], game.position().to_move), (3, 1));
}

#[tokio::test]
async fn eight_players_all_survive_the_first_round() {
    let server = Server::in_memory().await;
    let table = server.create(game("2x4 players=8")).await;

    for player in 1..=8 {
        server.ok(table.seat_move(player, table.created.cell_at(player as u32 - 1))).await;
    }

    assert_eq!(server.get(&table).await.notation, "2x4 1A1B1C1D/1E1F1G1H players=8 turn=A");
}

#[tokio::test]
async fn legal_moves_are_all_that_a_client_needs_to_finish_a_game() {
    let server = Server::in_memory().await;

    for start in ["gazette", "4x4 hex players=4", "3x3 .../.#./...", "4x5 players=16"] {
        let table = server.create(game(start)).await;

        let game = server.play_out(&table, 1).await;

        assert_eq!(game.status(), GameStatus::Finished, "{start}");
        assert_eq!(game.position().orbs.iter().sum::<u32>(), game.ply(), "{start}");
    }
}

#[tokio::test]
async fn the_board_can_be_read_as_text() {
    let server = Server::in_memory().await;
    let table = server.create(game("3x3")).await;

    let game = server.play(&table, &[(0, 0), (2, 1)]).await;

    let line_of = |square| game.diagram.iter().position(|line| line.contains(square)).unwrap();
    assert_eq!(line_of("1B"), line_of("1A") + 2, "{:#?}", game.diagram);
}

#[tokio::test]
async fn resigning_on_turn_passes_the_turn_and_leaves_the_orbs() {
    let server = Server::in_memory().await;
    let table = server.create(game("3x3 1A../.2B./..1C players=3")).await;

    let game = server.ok(table.resign(1)).await.game.unwrap();

    assert_eq!((&*game.notation, game.ply), ("3x3 1A../.2B./..1C players=3 turn=B out=A", Some(0)));
    assert_eq!(game.seats[0].out_reason(), OutReason::Resigned);
}

#[tokio::test]
async fn the_last_player_left_wins_without_a_move() {
    let server = Server::in_memory().await;
    let table = server.create(game("3x3 players=3")).await;

    server.ok(table.resign(3)).await;
    server.ok(table.resign(1)).await;

    let events = server.events(&table).await;
    assert_eq!(outline(&events), ["started", "3 resigned, place 3", "1 resigned, place 2", "2 wins"]);
}

#[tokio::test]
async fn one_of_many_racing_moves_wins() {
    let server = Server::on_disk().await;
    let table = server.create(game("12x12")).await;

    let at_one_ply = join_all((0..12).map(|col| server.call(table.host_move((0, col)).at_ply(0)))).await;
    let by_one_seat = join_all((0..12).map(|col| server.call(table.seat_move(2, (1, col))))).await;

    assert_one_wins(at_one_ply, PLY_PASSED);
    let game = assert_one_wins(by_one_seat, NOT_YOUR_TURN).game.unwrap();
    assert_eq!(game.ply, Some(2));
    assert_eq!(server.get(&table).await, game);
}
