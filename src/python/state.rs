//! `chainreaction.State`. Its comments are what `help` shows.

use std::time::Instant;

use chain_reaction::{Cell, IllegalMove, Level, Limits, Player, Position, in_process};
use chain_reaction_engine::observe;
use chain_reaction_search::Stop;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyDict, PyTuple, PyType};

use crate::convert::{Object, call, cell_object, cell_tuple, helper, raise, read_cell, refuse};
use crate::searching::{is_small, playouts, search};
use crate::waiting::wait_for;

/// A position with the rules and the engine, in this process. It is immutable, hashable and picklable.
///
/// It is made from notation such as "9x6", a preset's name, a `Position`, or the text that either of them prints as.
#[pyclass(module = "chainreaction", frozen, eq, hash)]
#[derive(PartialEq, Hash)]
pub(crate) struct State(pub Position);

impl State {
    fn player(&self, number: i64) -> PyResult<Player> {
        in_process::read_player(&self.0, number).map_err(raise)
    }

    /// A cell or a hole.
    fn square(&self, value: &Object<'_>) -> PyResult<Cell> {
        let (cell, board) = (read_cell(value)?, self.0.board());
        let off_board = || refuse(IllegalMove::OffBoard { cell, rows: board.rows(), cols: board.cols() });
        board.index(cell).map(|_| cell).ok_or_else(off_board)
    }

    fn owned_squares(&self, player: Player) -> impl Iterator<Item = (usize, u8)> {
        let squares = self.0.squares().enumerate();
        squares.filter_map(move |(index, (orbs, owner))| (owner == Some(player)).then_some((index, orbs)))
    }

    fn planes_and_mask(&self, player: Option<i64>) -> PyResult<(Vec<u8>, Vec<u8>)> {
        let observer = player.map_or_else(|| Ok(mover_or_winner(&self.0)), |number| self.player(number))?;
        let area = self.0.board().area();
        let (mut planes, mut mask) = (vec![0; (self.0.players().len() + 1) * area], vec![0; area]);
        observe(&mut [(&self.0, observer)].into_iter(), &mut planes, &mut mask);
        Ok((planes, mask))
    }

    /// An int8 array of this many planes.
    fn array<'py>(&self, py: Python<'py>, bytes: &[u8]) -> PyResult<Object<'py>> {
        let board = self.0.board();
        call(py, "array", (PyByteArray::new(py, bytes), (bytes.len() / board.area(), board.rows(), board.cols())))
    }
}

pub(crate) fn mover_or_winner(position: &Position) -> Player {
    Player::from_index(position.state().mover)
}

pub(crate) fn read_level(number: u32) -> PyResult<Level> {
    Level::try_from(number).map_err(|error| PyValueError::new_err(format!("level {error}")))
}

#[pymethods]
impl State {
    #[new]
    fn new(position: &Object<'_>) -> PyResult<Self> {
        if let Ok(state) = position.cast::<Self>() {
            return Ok(Self(state.get().0.clone()));
        }
        let message = call(position.py(), "position_message", (position,))?;
        in_process::read_position(message.extract()?).map(Self).map_err(raise)
    }

    /// Where the player to move may play, in row-major order. Nothing once the game is over.
    fn legal_moves<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        cell_tuple(py, self.0.legal_moves())
    }

    /// The state that a move leads to.
    fn after(&self, cell: &Object<'_>) -> PyResult<Self> {
        self.0.after(read_cell(cell)?).map(Self).map_err(refuse)
    }

    /// Maps each legal move, in row-major order, to the state that it leads to.
    fn children<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let expand = |stop: Stop<'_>| {
            Vec::from_iter(self.0.legal_moves().take_while(|_| !stop()).map(|cell| (cell, self.0.after(cell))))
        };
        let children = PyDict::new(py);
        for (cell, child) in if is_small(&self.0) { expand(&|| false) } else { wait_for(py, false, expand)? } {
            children.set_item(cell_object(py, cell)?, Self(child.map_err(refuse)?))?;
        }
        Ok(children)
    }

    /// The state once a player has left, on or off turn. Their orbs stay.
    fn after_resignation(&self, player: i64) -> PyResult<Self> {
        let mut position = self.0.clone();
        position.resign(self.player(player)?).map_err(refuse)?;
        Ok(Self(position))
    }

    /// None once the game is over.
    #[getter]
    fn to_move(&self) -> Option<u32> {
        self.0.to_move().map(Player::number)
    }

    /// The last player left; None until then.
    #[getter]
    fn winner(&self) -> Option<u32> {
        self.0.winner().map(Player::number)
    }

    /// How many players started the game.
    #[getter]
    fn players(&self) -> usize {
        self.0.players().len()
    }

    /// Players who have left, earliest first.
    #[getter]
    fn out<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.0.out().into_iter().map(Player::number))
    }

    /// The board's shape.
    #[getter]
    fn board<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let board = self.0.board();
        let holes = cell_tuple(py, board.holes().iter().copied())?;
        call(py, "board", (board.rows(), board.cols(), board.geometry().hex, holes))
    }

    /// The same position as plain values. It is built anew each time, so keep it out of inner loops.
    #[getter]
    fn position<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        call(py, "position", (in_process::position(&self.0),))
    }

    /// The position as one line of text.
    #[getter]
    fn notation(&self) -> String {
        self.0.to_string()
    }

    /// How many orbs a cell holds.
    fn orbs(&self, cell: &Object<'_>) -> PyResult<u8> {
        Ok(self.0.orbs(self.square(cell)?))
    }

    /// The player who owns a cell, or 0.
    fn owner(&self, cell: &Object<'_>) -> PyResult<u32> {
        Ok(self.0.owner(self.square(cell)?).map_or(0, Player::number))
    }

    /// How many orbs make a cell burst; 0 for a hole.
    fn critical_mass(&self, cell: &Object<'_>) -> PyResult<u8> {
        Ok(self.0.board().critical_mass(self.square(cell)?).unwrap_or(0))
    }

    /// `critical_masses[row][col]` orbs make that square burst; 0 for a hole.
    #[getter]
    fn critical_masses<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let rows = self.0.board().masses().chunks(self.0.board().cols() as usize);
        PyTuple::new(py, rows.map(|row| PyTuple::new(py, row)).collect::<PyResult<Vec<_>>>()?)
    }

    /// The cells that get an orb when this one bursts.
    fn neighbours<'py>(&self, cell: &Object<'py>) -> PyResult<Bound<'py, PyTuple>> {
        cell_tuple(cell.py(), self.0.board().neighbours(self.square(cell)?))
    }

    /// How many orbs a player has on the board.
    fn orb_count(&self, player: i64) -> PyResult<u32> {
        Ok(self.0.orb_count(self.player(player)?))
    }

    /// How many cells a player owns.
    fn cell_count(&self, player: i64) -> PyResult<u32> {
        Ok(self.0.cell_count(self.player(player)?))
    }

    /// The cells that a player owns, in row-major order.
    fn cells<'py>(&self, py: Python<'py>, player: i64) -> PyResult<Bound<'py, PyTuple>> {
        cell_tuple(py, self.owned_squares(self.player(player)?).map(|(index, _)| self.0.board().cell_at(index)))
    }

    /// Those of a player's cells that one more orb would burst.
    fn critical_cells<'py>(&self, py: Python<'py>, player: i64) -> PyResult<Bound<'py, PyTuple>> {
        let board = self.0.board();
        let critical = self.owned_squares(self.player(player)?).filter(|&(at, orbs)| orbs + 1 >= board.masses()[at]);
        cell_tuple(py, critical.map(|(index, _)| board.cell_at(index)))
    }

    /// The orbs and the owners as one int8 array of shape (2, rows, cols). Needs NumPy.
    fn to_numpy<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let orbs = self.0.squares().map(|(orbs, _)| orbs);
        let owners = self.0.squares().map(|(_, owner)| owner.map_or(0, Player::number) as u8);
        self.array(py, &Vec::from_iter(orbs.chain(owners)))
    }

    /// What the environments show a player: by default the one to move, or the winner. Needs NumPy.
    #[pyo3(signature = (player=None))]
    fn observation<'py>(&self, py: Python<'py>, player: Option<i64>) -> PyResult<Bound<'py, PyDict>> {
        let ((planes, mask), observation) = (self.planes_and_mask(player)?, PyDict::new(py));
        observation.set_item("observation", self.array(py, &planes)?)?;
        observation.set_item("action_mask", call(py, "array", (PyByteArray::new(py, &mask), mask.len()))?)?;
        Ok(observation)
    }

    /// Plays games of uniformly random moves from here, and returns each player's wins.
    #[pyo3(signature = (games, *, seed=None))]
    fn playouts<'py>(&self, py: Python<'py>, games: i64, seed: Option<u64>) -> PyResult<Bound<'py, PyDict>> {
        let games =
            games.try_into().map_err(|_| PyValueError::new_err(format!("games must be 0 or more, not {games}")))?;
        // Python's generator is the one that knows when its process has been forked.
        let seed = seed.map_or_else(|| call(py, "new_seed", ())?.extract(), Ok)?;
        let (wins, by_player) = (playouts(py, &self.0, games, seed)?, PyDict::new(py));
        self.0.players().try_for_each(|player| by_player.set_item(player.number(), wins[player.index()]))?;
        Ok(by_player)
    }

    /// Runs the engine, with the options and the answer of `Client.suggest_move`.
    #[pyo3(signature = (**options))]
    fn search<'py>(&self, py: Python<'py>, options: Option<&Bound<'py, PyDict>>) -> PyResult<Object<'py>> {
        let request = helper(py, "search_message")?.call((), options)?;
        let (limits, began) = (in_process::read_limits(request.extract()?).map_err(raise)?, Instant::now());
        let analysis = search(py, &self.0, &limits)?;
        call(py, "suggestion", (in_process::suggestion(&self.0, analysis, began.elapsed()),))
    }

    /// The cell of `search(level=level, seed=seed)`, without the messages, which cost as much as a low level does.
    fn _move_at_level<'py>(&self, py: Python<'py>, level: u32, seed: u64) -> PyResult<Object<'py>> {
        let limits = Limits::level(read_level(level)?).with_seed(seed);
        cell_object(py, search(py, &self.0, &limits)?.best_move()).cloned()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String,)) {
        (py.get_type::<Self>(), (self.notation(),))
    }

    fn __copy__(slf: Py<Self>) -> Py<Self> {
        slf
    }

    fn __deepcopy__(slf: Py<Self>, _memo: &Object<'_>) -> Py<Self> {
        slf
    }

    fn __repr__(&self) -> String {
        format!("State('{}')", self.0)
    }

    fn __str__(&self, py: Python<'_>) -> PyResult<String> {
        self.position(py)?.str()?.extract()
    }

    fn _repr_svg_<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.position(py)?.call_method0("_repr_svg_")
    }
}
