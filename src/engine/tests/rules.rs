//! Single rules, each as board, move, board.

use chain_reaction_engine::{Cell, IllegalMove, Position, PositionParts, Preset, WaveDetail};

use crate::{after, player, position};

#[test]
fn a_cascade_stops_at_the_wave_that_wins() {
    let end = after("2x2", &[(0, 0), (0, 1), (1, 0), (0, 1)]);
    assert_eq!(end, position("2x2 .1B/2B1B players=2 winner=B out=A"));
}

#[test]
fn a_burst_takes_only_the_critical_mass() {
    let end = after("3x3 1A2A./2A3A./..1B", &[(0, 0)]);
    assert_eq!(end, position("3x3 .2A1A/2A1A1A/1A1A1B turn=B"));
}

#[test]
fn turns_skip_a_player_who_is_out_and_numbers_stay() {
    let end = after("4x4 players=3", &[(0, 0), (0, 1), (0, 2), (0, 0)]);
    assert_eq!(end, position("4x4 .2A1C./1A.../..../.... players=3 turn=C out=B"));
}

#[test]
fn eight_players_survive_the_first_round() {
    let cells: Vec<_> = (0..8).map(|index| (index / 3, index % 3)).collect();
    assert_eq!(after("3x3 players=8", &cells), position("3x3 1A1B1C/1D1E1F/1G1H. players=8 turn=A"));
}

#[test]
fn players_who_go_out_in_one_wave_share_a_place() {
    let mut end = position("3x3 1A1C./1B../..1D players=4");
    end.resign(player(4)).unwrap();
    end.play(Cell::new(0, 0)).unwrap();
    let parts = PositionParts::from(&end);
    assert_eq!((parts.out, parts.places), (vec![4, 2, 3], vec![1, 2, 2, 4]));
}

#[test]
fn the_orbs_of_a_player_who_resigned_stay_and_can_be_captured() {
    let mut game = position("3x3 1A1B./.../..1C players=3 turn=B");
    game.resign(player(2)).unwrap();
    assert_eq!(game, position("3x3 1A1B./.../..1C players=3 turn=C out=B"));
    assert_eq!(game.resign(player(2)), Err(IllegalMove::NotPlaying { player: player(2) }));
    assert_eq!(after(&game.to_string(), &[(2, 1), (0, 0)]), position("3x3 .2A./1A../.1C1C players=3 turn=C out=B"));
}

#[test]
fn an_illegal_move_says_why_and_changes_nothing() {
    let start = position("3x3 1A1B./.#./...");
    let refusal = |row, col| {
        let mut position = start.clone();
        let error = position.play(Cell::new(row, col)).unwrap_err();
        assert_eq!(position, start);
        error
    };
    assert_eq!(refusal(0, 1), IllegalMove::OwnedByOpponent { cell: Cell::new(0, 1), owner: player(2) });
    assert_eq!(refusal(1, 1), IllegalMove::Hole { cell: Cell::new(1, 1) });
    assert_eq!(refusal(0, 3), IllegalMove::OffBoard { cell: Cell::new(0, 3), rows: 3, cols: 3 });
    assert_eq!(position("2x2 winner=B out=A").play(Cell::new(0, 0)), Err(IllegalMove::GameOver { winner: player(2) }));
}

#[test]
fn a_cascade_crosses_a_full_board_of_the_largest_size() {
    let empty = position("64x64");
    let mut parts = PositionParts::from(&empty);
    parts.orbs = empty.board().cells().map(|cell| u32::from(empty.board().critical_mass(cell).unwrap()) - 1).collect();
    parts.owners.fill(1);
    parts.owners[4095] = 2;
    let mut full = Position::try_from(parts).unwrap();
    let cascade = full.play_recorded(Cell::new(0, 0), WaveDetail::Bursts).unwrap();
    assert_eq!((full.winner(), cascade.wave_count, cascade.is_truncated()), (Some(player(1)), 126, false));
}

#[test]
fn presets_give_rows_first() {
    let sizes = Preset::ALL.iter().map(|preset| (preset.name(), preset.board().rows(), preset.board().cols()));
    let expected = [("classic", 9, 6), ("gazette", 5, 6), ("console", 10, 10), ("gnucleon", 10, 12), ("contest", 5, 5)];
    assert_eq!(sizes.collect::<Vec<_>>(), expected);
}
