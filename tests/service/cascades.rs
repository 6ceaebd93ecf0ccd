//! Waves: their effects, and the largest ones.

use crate::harness::*;

/// Does what a client with no rules of its own does, and returns the players who went out.
fn animate(position: &mut Position, played: &MovePlayed) -> Vec<u32> {
    let (row, col) = played.cell.unwrap().pair();
    let dropped = row * position.board.as_ref().unwrap().cols + col;
    let drop = (dropped, position.orbs[dropped as usize] + 1);
    let changes = played.waves.iter().flat_map(|wave| wave.changed.iter().copied().zip(wave.orbs.iter().copied()));
    for (index, orbs) in [drop].into_iter().chain(changes) {
        position.orbs[index as usize] = orbs;
        position.owners[index as usize] = if orbs == 0 { 0 } else { played.player };
    }
    played.waves.iter().flat_map(|wave| wave.eliminated.clone()).collect()
}

/// 64x64 with every cell one orb short of bursting. Player 2 has only the last corner.
async fn full_board(server: &Server) -> Position {
    let empty = server.ok(describe("64x64")).await;
    let orbs = empty.critical_masses.iter().map(|mass| mass - 1).collect();
    Position { orbs, owners: [vec![1; 4095], vec![2]].concat(), ..empty.position.unwrap() }
}

#[tokio::test]
async fn wave_effects_rebuild_every_position() {
    let server = Server::in_memory().await;

    for start in ["gazette", "4x4 hex players=4", "4x4 #.../..../..../...# players=3"] {
        let table = server.create(game(start)).await;
        server.play_out(&table, 2).await;

        let events = server.ok(StreamEventsRequest { wave_effects: true, ..watch(&table) }).await.rest().await;

        let (mut shown, mut out) = (table.created.position().clone(), Vec::new());
        for played in events.iter().filter_map(Event::as_move) {
            out.extend(animate(&mut shown, played));
            let exact = played.position.as_ref().unwrap();
            assert_eq!((&shown.orbs, &shown.owners, &out), (&exact.orbs, &exact.owners, &exact.out), "{start}");
        }
    }
}

#[tokio::test]
async fn a_cascade_across_a_full_64x64_board_finishes_and_fits_a_default_client() {
    let server = Server::in_memory().await;
    let start = full_board(&server).await;
    let table = server.create(NewGameRequest { start: Some(start.clone()), ..default() }).await;

    let game = server.play(&table, &[(0, 0)]).await;

    assert_eq!(game.position().winner, 1);
    for wave_effects in [false, true] {
        let events = server.ok(StreamEventsRequest { wave_effects, ..watch(&table) }).await.rest().await;
        let played = events[1].as_move().unwrap();
        assert_eq!((played.waves.len(), played.waves_truncated), (played.wave_count as usize, false));
        assert!(played.wave_count >= 126 && played.position == game.position);
        assert!(played.waves.iter().all(|wave| wave.changed.is_empty() != wave_effects));
        if wave_effects {
            let mut shown = start.clone();
            assert_eq!(animate(&mut shown, played), [2]);
            assert!(shown.orbs == game.position().orbs);
        }
    }
}

#[tokio::test]
async fn apply_move_fits_a_default_client_wherever_a_full_board_is_set_off() {
    let server = Server::in_memory().await;
    let subject = Some(apply_move_request::Subject::Position(full_board(&server).await));

    for (at, wave_effects) in [((0, 0), false), ((0, 0), true), ((31, 31), true)] {
        let applied = server.ok(ApplyMoveRequest { subject: subject.clone(), wave_effects, ..apply("", at) }).await;

        assert_eq!((applied.position.unwrap().winner, applied.waves.len()), (1, applied.wave_count as usize));
    }
}
