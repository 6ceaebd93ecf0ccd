//! The rules without a game.

use crate::harness::*;

#[tokio::test]
async fn apply_move_plays_from_either_form_and_stores_nothing() {
    let server = Server::in_memory().await;
    let before = "3x3 1A1B./.../..1B";
    let subject = server.ok(describe(before)).await.position.map(apply_move_request::Subject::Position);

    let applied = server.ok(apply(before, (0, 0))).await;

    assert_eq!(applied.notation, "3x3 .2A./1A../..1B players=2 turn=B");
    assert_eq!((&applied.waves, applied.wave_count), (&vec![Wave { bursts: vec![0], ..default() }], 1));
    assert_eq!(applied.legal_moves, [0, 2, 4, 5, 6, 7, 8]);
    assert_eq!(server.ok(ApplyMoveRequest { subject, ..apply("", (0, 0)) }).await, applied);
    assert_eq!(server.ok(ListGamesRequest::default()).await.games, []);
}

#[tokio::test]
async fn apply_move_tells_each_waves_effects_when_asked() {
    let server = Server::in_memory().await;

    let applied = server.ok(ApplyMoveRequest { wave_effects: true, ..apply("3x3 1A1B./.../...", (0, 0)) }).await;

    let expected = Wave { bursts: vec![0], changed: vec![0, 1, 3], orbs: vec![0, 2, 1], eliminated: vec![2] };
    assert_eq!(applied.waves, [expected]);
}

#[tokio::test]
async fn apply_move_refuses_what_a_game_would() {
    let server = Server::in_memory().await;

    server.refuses(apply("3x3 1A../.#./..1B", (2, 2)), OPPONENTS_CELL).await;
    server.refuses(apply("3x3 1A../.#./..1B", (1, 1)), INVALID_CELL).await;
    server.refuses(apply("3x3 1A../.#./..1B", (0, 3)), INVALID_CELL).await;
    server.refuses(apply("2x2 .1B/2B1B winner=B out=A", (0, 0)), GAME_OVER).await;
}

#[tokio::test]
async fn a_position_is_described_the_same_from_either_form() {
    let server = Server::in_memory().await;

    let described = server.ok(describe("3x3 turn=2 1a../.#./..1b")).await;

    assert_eq!(described.notation, "3x3 1A../.#./..1B players=2 turn=B");
    assert_eq!(described.legal_moves, [1, 2, 3, 5, 6, 7, 8]);
    assert_eq!(described.critical_masses, [2, 2, 2, 2, 0, 2, 2, 2, 2]);
    assert!(described.diagram.concat().contains("1B"));
    let subject = described.position.clone().map(describe_position_request::Subject::Position);
    assert_eq!(server.ok(DescribePositionRequest { subject }).await, described);
}

#[tokio::test]
async fn children_are_what_each_legal_move_leads_to() {
    let server = Server::in_memory().await;
    let parent = "2x2 1A1B/..";
    let subject = Some(list_children_request::Subject::Notation(parent.into()));

    let children = server.ok(ListChildrenRequest { subject, ..default() }).await.children;

    let mut expected = Vec::new();
    for at in [(0, 0), (1, 0), (1, 1)] {
        expected.push(Child { cell: cell(at), position: server.ok(apply(parent, at)).await.position });
    }
    assert_eq!(children, expected);
}

#[tokio::test]
async fn a_batch_plays_one_move_in_each_position() {
    let server = Server::in_memory().await;
    let squares = [[0, 0, 0, 0], [0x01, 0, 0, 0x11]].concat();
    let positions = Some(PackedPositions { squares, to_move: vec![1, 1], ..default() });
    let moves = [3, 0].map(u16::to_le_bytes).concat();

    let applied = server.ok(ApplyMovesRequest { board: board(2, 2, &[]), positions, moves, ..default() }).await;

    let after = applied.positions.unwrap();
    assert_eq!((after.squares, after.to_move), ([[0, 0, 0, 0x01], [0, 0x01, 0x01, 0x11]].concat(), vec![2, 2]));
    assert_eq!((applied.winners, applied.legal_moves), (vec![0, 0], vec![0b0111, 0b1001]));
}

#[tokio::test]
async fn each_listed_preset_starts_its_board_and_the_first_is_the_default() {
    let server = Server::in_memory().await;
    let board_of = async |request: NewGameRequest| server.ok(request).await.game.unwrap().position.unwrap().board;

    let presets = server.ok(ListPresetsRequest {}).await.presets;

    assert_eq!((presets.len(), &presets[0].board), (5, &board_of(default()).await));
    for Preset { name, board } in presets {
        assert_eq!(board_of(NewGameRequest { preset: name, ..default() }).await, board);
    }
}
