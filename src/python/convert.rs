//! Between Rust's values and the Python package's.

use chain_reaction::in_process::{self, Status};
use chain_reaction::{Board, Cell, IllegalMove};
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyTuple;

pub(crate) type Object<'py> = Bound<'py, PyAny>;

/// The function of this name in `chainreaction._from_native`.
pub(crate) fn helper<'py>(py: Python<'py>, name: &str) -> PyResult<Object<'py>> {
    static MODULE: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    MODULE.get_or_try_init(py, || py.import("chainreaction._from_native").map(Bound::unbind))?.bind(py).getattr(name)
}

pub(crate) fn call<'py>(py: Python<'py>, name: &str, arguments: impl PyCallArgs<'py>) -> PyResult<Object<'py>> {
    helper(py, name)?.call1(arguments)
}

/// The exception that a call would raise.
#[cold]
pub(crate) fn raise(status: Status) -> PyErr {
    Python::attach(|py| {
        let made = call(py, "error", (status.code() as i32, status.message(), status.details()));
        made.map_or_else(|failure| failure, PyErr::from_value)
    })
}

pub(crate) fn refuse(illegal: IllegalMove) -> PyErr {
    raise(in_process::refusal(illegal))
}

#[inline]
pub(crate) fn read_cell(value: &Object<'_>) -> PyResult<Cell> {
    match value.extract::<(u8, u8)>() {
        Ok(pair) => Ok(pair.into()),
        Err(_) => in_process::read_cell(call(value.py(), "cell_message", (value,))?.extract()?).map_err(raise),
    }
}

/// Every `Cell` is made once, because making a named tuple costs more than playing a move.
pub(crate) fn cell_object(py: Python<'_>, cell: Cell) -> PyResult<&Object<'_>> {
    const SIDE: usize = Board::MAX_SIDE as usize;
    static CELLS: [PyOnceLock<Py<PyAny>>; SIDE * SIDE] = [const { PyOnceLock::new() }; SIDE * SIDE];
    let made = &CELLS[usize::from(cell.row) * SIDE + usize::from(cell.col)];
    Ok(made.get_or_try_init(py, || call(py, "Cell", (cell.row, cell.col)).map(Bound::unbind))?.bind(py))
}

pub(crate) fn cell_tuple(py: Python<'_>, cells: impl Iterator<Item = Cell>) -> PyResult<Bound<'_, PyTuple>> {
    let mut objects = Vec::with_capacity(128);
    for cell in cells {
        objects.push(cell_object(py, cell)?);
    }
    PyTuple::new(py, objects)
}
