//! The search and the playouts, as a Python thread runs them.

use std::cell::Cell;

use chain_reaction::{Analysis, Limits, Position, Searcher};
use chain_reaction_search::{Control, Stop};
use pyo3::prelude::*;

use crate::convert::refuse;
use crate::waiting::wait_for;

/// About two milliseconds on a small board.
const BRIEF_NODES: u64 = 3000;
const BRIEF_PLAYOUT_MOVES: u64 = 200_000;

/// Beyond this a node costs more, a search needs more stack, and a cascade among holes can take milliseconds.
pub(crate) fn is_small(position: &Position) -> bool {
    position.board().area() <= 128
}

/// Lends `work` this Python thread's searcher, which keeps its memory from one search to the next.
pub(crate) fn with_searcher<T: Send>(
    py: Python<'_>,
    position: &Position,
    nodes: u64,
    work: impl FnOnce(&mut Searcher, Stop<'_>) -> T + Send,
) -> PyResult<T> {
    thread_local!(static SEARCHER: Cell<Searcher> = Cell::default());
    // Taken and not borrowed, because a signal handler may search too.
    let mut searcher = SEARCHER.take();
    let result = wait_for(py, nodes <= BRIEF_NODES && is_small(position), |stop| work(&mut searcher, stop));
    SEARCHER.set(searcher);
    result
}

pub(crate) fn search(py: Python<'_>, position: &Position, limits: &Limits) -> PyResult<Analysis> {
    let work = |searcher: &mut Searcher, stop: Stop<'_>| searcher.search_under(position, limits, Control::until(stop));
    with_searcher(py, position, limits.most_nodes(), work)?.map_err(refuse)
}

/// The wins by player index.
pub(crate) fn playouts(py: Python<'_>, position: &Position, games: u64, seed: u64) -> PyResult<[u64; 16]> {
    // A game takes about two moves for each cell.
    let chunk = if is_small(position) { BRIEF_PLAYOUT_MOVES / (2 * position.board().area() as u64) } else { 1 };
    let (mut seeds, mut wins) = (fastrand::Rng::with_seed(seed), [0; 16]);
    let mut play = |games: u64| {
        let played = chain_reaction::playouts(position, games, seeds.u64(..));
        position.players().for_each(|player| wins[player.index()] += played.wins(player));
    };
    // Taking the GIL back from a busy thread would cost thousands of times what a few games do.
    if games <= chunk / 50 {
        play(games);
    } else {
        wait_for(py, games <= chunk, |stop| {
            (0..games)
                .step_by(chunk as usize)
                .take_while(|_| !stop())
                .for_each(|played| play(chunk.min(games - played)))
        })?;
    }
    Ok(wins)
}
