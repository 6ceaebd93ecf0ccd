//! `chainreaction._native`: the rules, the search and the command line inside a Python process.
//!
//! What is called for every node or step is here. What builds the package's own values and errors is in its
//! `_from_native.py`, and `_native.pyi` has the types and the documentation.

mod convert;
mod games;
mod records;
mod searching;
mod state;
mod waiting;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use chain_reaction::in_process;
    use pyo3::prelude::*;

    use crate::convert::raise;
    #[pymodule_export]
    use crate::games::{Games, choose_legal};
    #[pymodule_export]
    use crate::records::{Review, record};
    #[pymodule_export]
    use crate::state::State;

    #[pyfunction]
    fn run_command_line(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| chain_reaction::run_command_line_as(arguments))
    }

    #[pyfunction]
    fn elo(rounds: Vec<u32>) -> (f64, (f64, f64)) {
        in_process::elo(&rounds)
    }

    #[pyfunction]
    fn sprt_result(test: &[u8], rounds: Vec<u32>) -> PyResult<Vec<u8>> {
        in_process::sprt_result(test, &rounds).map_err(raise)
    }
}
