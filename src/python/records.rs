//! The record of a game that was played in this process, and its review.

use chain_reaction::{Forfeit, Record, Step, in_process};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::convert::{raise, refuse};
use crate::searching::with_searcher;
use crate::state::State;

/// A step is a cell, or None where the player to move ran out of time.
#[pyfunction]
pub(crate) fn record(
    start: &State,
    steps: Vec<Option<(u8, u8)>>,
    names: Vec<String>,
    opening_moves: u32,
) -> PyResult<String> {
    let write = || {
        let mut record = Record::new(start.0.clone())?;
        start.0.players().zip(names).try_for_each(|(player, name)| record.set_name(player, name))?;
        record.set_opening_moves(opening_moves);
        for cell in steps {
            let timeout = Step::Forfeit(record.position().running()?, Forfeit::Timeout);
            record.push(cell.map_or(timeout, |cell| Step::Move(cell.into())))?;
        }
        Ok(record.to_string())
    };
    write().map_err(refuse)
}

/// Yields a `ReviewGameResponse` for each move after the opening.
#[pyclass]
pub(crate) struct Review {
    turns: chain_reaction_search::Review,
    nodes: u64,
}

#[pymethods]
impl Review {
    /// Takes a record's text and a `ReviewGameRequest`.
    #[new]
    fn new(record: &str, request: &[u8]) -> PyResult<Self> {
        let record = record.parse::<Record>().map_err(|error| PyValueError::new_err(error.to_string()))?;
        let nodes = in_process::read_review_nodes(request).map_err(raise)?;
        Ok(Self { turns: chain_reaction_search::Review::new(record), nodes })
    }

    fn __iter__(slf: Py<Self>) -> Py<Self> {
        slf
    }

    fn __next__(&mut self, py: Python<'_>) -> PyResult<Option<Vec<u8>>> {
        let Some(turn) = self.turns.find(|turn| !turn.is_opening) else { return Ok(None) };
        let found = with_searcher(py, &turn.position, self.nodes, |searcher, stop| {
            searcher.review_move(&turn.position, turn.cell, self.nodes, stop)
        });
        Ok(Some(in_process::reviewed_move(self.turns.conclude(&turn, found?.map_err(refuse)?))))
    }
}
