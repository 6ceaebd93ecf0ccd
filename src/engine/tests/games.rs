//! Known games and counts.

use chain_reaction_engine::{Board, Cell, Position, PositionParts, Topology, WaveDetail, perft};
use serde::Deserialize;

use crate::position;

#[derive(Deserialize)]
struct KnownGame {
    rows: u32,
    cols: u32,
    topology: String,
    holes: Vec<Cell>,
    players: u32,
    moves: Vec<u32>,
    waves: Vec<u32>,
    out: Vec<u32>,
    winner: u32,
    orbs: Vec<u32>,
    owners: Vec<u32>,
}

#[test]
fn known_games_replay() {
    let lines: Vec<_> = include_str!("games.jsonl").lines().collect();
    assert_eq!(lines.len(), 54);
    for line in lines {
        let game: KnownGame = serde_json::from_str(line).unwrap();
        let topology = if game.topology == "hex" { Topology::Hex } else { Topology::Grid };
        let board = Board::new(game.rows, game.cols, topology, &game.holes).unwrap();
        let mut position = Position::new(board, game.players).unwrap();
        let cells = game.moves.iter().map(|index| Cell::new((index / game.cols) as u8, (index % game.cols) as u8));
        let waves = cells.map(|cell| position.play_recorded(cell, WaveDetail::Bursts).unwrap().wave_count);
        assert_eq!(waves.collect::<Vec<_>>(), game.waves);
        let end = PositionParts::from(&position);
        assert_eq!((end.out, end.winner, end.orbs, end.owners), (game.out, game.winner, game.orbs, game.owners));
    }
}

const PERFT: &[(&str, &[u64])] = &[
    ("2x2", &[4, 12, 36, 56, 56, 0]),
    ("3x3", &[9, 72, 576, 4016, 28312, 175900, 1097772, 6045216, 33232596, 161026892, 763759020]),
    ("3x3 players=3", &[9, 72, 504, 3528, 21496, 113840, 603920]),
    ("3x3 hex", &[9, 72, 576, 4060, 28808, 181600, 1155615]),
    ("5x6", &[30, 870, 25230, 706970, 19816570, 536843108]),
    ("9x6", &[54, 2862, 151686, 7889906, 410414722, 20952815044]),
    ("10x12", &[120, 14280, 1699320, 200532620]),
];

#[test]
fn perft_table() {
    for (notation, counts) in PERFT {
        for (depth, &count) in (1..).zip(*counts) {
            assert_eq!(perft(&position(notation), depth), count, "{notation} at depth {depth}");
        }
    }
}
