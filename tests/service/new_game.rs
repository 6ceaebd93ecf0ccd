//! The ways to start a game.

use crate::harness::*;

#[tokio::test]
async fn an_empty_request_starts_two_players_on_9x6() {
    let server = Server::in_memory().await;

    let table = server.create(default()).await;

    let game = &table.created;
    assert_eq!(game.notation, "9x6 players=2 turn=A");
    assert_eq!((game.status(), game.ply, game.last_sequence), (GameStatus::Running, Some(0), 1));
    assert_eq!((&game.position().orbs, game.position().to_move), (&vec![0; 54], 1));
    assert_eq!(game.legal_moves, Vec::from_iter(0..54));
    assert_eq!(game.seats, [host_seat(""), host_seat("")]);
    assert_eq!(table.seat_tokens.len(), 2);
    assert_eq!(server.get(&table).await, *game);
}

#[tokio::test]
async fn presets_name_their_boards() {
    let server = Server::in_memory().await;
    let presets = [("classic", 9, 6), ("gazette", 5, 6), ("console", 10, 10), ("gnucleon", 10, 12), ("contest", 5, 5)];

    for (preset, rows, cols) in presets {
        let table = server.create(NewGameRequest { preset: preset.into(), players: 3, ..default() }).await;

        assert_eq!(table.created.notation, format!("{rows}x{cols} players=3 turn=A"));
    }
}

#[tokio::test]
async fn a_board_may_be_hex_and_have_holes() {
    let server = Server::in_memory().await;
    let board = Board { topology: Topology::Hex.into(), ..board(4, 4, &[(0, 0)]).unwrap() };

    let table = server.create(NewGameRequest { board: Some(board.clone()), ..default() }).await;

    assert_eq!(table.created.position().board, Some(board));
    assert_eq!(table.created.legal_moves, Vec::from_iter(1..16));
}

#[tokio::test]
async fn a_game_starts_from_a_position_in_either_form() {
    let server = Server::in_memory().await;
    let notation = "3x3 1A../.2B./..1C players=3 turn=B";

    let from_text = server.create(game(notation)).await;
    let from_message = server.create(NewGameRequest { start: from_text.created.position, ..default() }).await;

    assert_eq!(from_message.created.notation, notation);
    assert_eq!(from_message.created.ply, Some(0));
    server.ok(from_message.seat_move(2, (1, 1))).await;
}

#[tokio::test]
async fn seats_give_the_number_of_players_and_are_kept_with_the_labels() {
    let server = Server::in_memory().await;
    let seats = vec![host_seat("Ada"), host_seat("Zoë"), host_seat("")];
    let labels = labels(&[("event", "club night"), ("round", "")]);

    let table = server.create(NewGameRequest { seats: seats.clone(), labels: labels.clone(), ..default() }).await;

    let game = server.get(&table).await;
    assert_eq!((game.position().players, game.seats, game.labels), (3, seats, labels));
}
