//! Searches of fixed positions, as a measure of speed and a signature of the search.

use std::io::{Write, stdout};
use std::time::Instant;

use anyhow::ensure;

use crate::engine::Position;
use crate::engine::cpu::InstructionSet;
use crate::search::{Limits, Searcher};

/// A start, how many moves the engine plays from it, and the depth to search there. Between them they take every layout
/// and every network.
const CASES: [(&str, usize, u32); 10] = [
    ("9x6", 10, 10),
    ("9x6", 60, 13),
    ("9x6", 80, 13),
    ("5x6", 24, 14),
    ("10x12", 170, 10),
    ("16x16", 380, 8),
    ("6x6 hex", 70, 9),
    ("9x6 players=4", 60, 7),
    ("9x9 hex players=3", 150, 5),
    ("12x12 players=6", 200, 4),
];
const OPENING_NODES: u64 = 50;

fn position(start: &str, moves: usize, searcher: &mut Searcher) -> anyhow::Result<Position> {
    let mut position: Position = start.parse()?;
    for _ in 0..moves {
        let next = position.after(searcher.search(&position, &Limits::nodes(OPENING_NODES))?.best_move())?;
        if next.winner().is_some() {
            break;
        }
        position = next;
    }
    Ok(position)
}

pub(crate) fn run(instructions: InstructionSet, expected: Option<u64>) -> anyhow::Result<()> {
    let (mut searcher, mut nodes, mut seconds) = (Searcher::new().on(instructions), 0, 0.0);
    for (start, moves, depth) in CASES {
        let position = position(start, moves, &mut searcher)?;
        let began = Instant::now();
        let found = searcher.search(&position, &Limits::depth(depth))?;
        (nodes, seconds) = (nodes + found.nodes(), seconds + began.elapsed().as_secs_f64());
        writeln!(
            stdout(),
            "{start} after {moves} moves, depth {depth}: {} in {} nodes",
            found.best_move(),
            found.nodes()
        )?;
    }
    writeln!(stdout(), "{nodes} nodes\n{:.0} nodes/s", nodes as f64 / seconds)?;
    let expected = expected.unwrap_or(nodes);
    ensure!(
        nodes == expected,
        "the searches took {nodes} nodes, not {expected}: the search or the weights have changed"
    );
    Ok(())
}
