//! Many games on one board, stepped together for the vector environments. Arrays cross as bytes.

use chain_reaction::{Level, Limits, Player, Position, Searcher, in_process};
use chain_reaction_engine::observe;
use chain_reaction_search::{Control, Stop, max_nodes};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::convert::raise;
use crate::searching::{is_small, with_searcher};
use crate::state::{State, mover_or_winner, read_level};

/// Less than this is over before another thread could have taken the GIL.
const LONG_STEP_SQUARES: usize = 50_000;

/// The agent has one seat, and the engine the rest.
#[derive(Clone, Copy)]
struct Versus {
    agent: Player,
    level: Level,
}

#[pyclass(module = "chainreaction._native")]
pub(crate) struct Games {
    /// Where a game that has ended starts again.
    start: Position,
    positions: Vec<Position>,
    versus: Option<Versus>,
}

impl Games {
    fn has_ended(&self, position: &Position) -> bool {
        position.winner().is_some() || self.versus.is_some_and(|versus| !position.is_in(versus.agent))
    }

    fn observer(&self, position: &Position) -> Player {
        self.versus.map_or_else(|| mover_or_winner(position), |versus| versus.agent)
    }

    fn detach_if_long<T: Send>(&self, py: Python<'_>, games: usize, work: impl FnOnce() -> T + Send) -> T {
        let is_brief = is_small(&self.start) && games * self.start.board().area() < LONG_STEP_SQUARES;
        if is_brief { work() } else { py.detach(work) }
    }

    /// Plays the engine's moves, if it has any seats. It changes nothing if it is interrupted.
    fn with_replies(&self, py: Python<'_>, mut positions: Vec<Position>, seed: u64) -> PyResult<Vec<Position>> {
        let Some(Versus { agent, level }) = self.versus else { return Ok(positions) };
        let nodes = max_nodes(level) * (positions.len() * (self.start.players().len() - 1)) as u64;
        with_searcher(py, &self.start, nodes, |searcher: &mut Searcher, stop: Stop<'_>| {
            let mut seeds = fastrand::Rng::with_seed(seed);
            for position in &mut positions {
                while position.to_move() != Some(agent) && !self.has_ended(position) && !stop() {
                    let limits = Limits::level(level).with_seed(seeds.u64(..));
                    let reply = searcher.search_under(position, &limits, Control::until(stop));
                    reply.and_then(|reply| position.play(reply.best_move())).expect("the game is running");
                }
            }
            positions
        })
    }
}

type Bytes<'py> = Bound<'py, PyByteArray>;

#[pymethods]
impl Games {
    /// The states are on the board of `start`, with as many players. `versus` is the agent and the engine's level.
    #[new]
    #[pyo3(signature = (start, states, versus=None, seed=0))]
    fn new(
        py: Python<'_>,
        start: &State,
        states: Vec<PyRef<'_, State>>,
        versus: Option<(i64, u32)>,
        seed: u64,
    ) -> PyResult<Self> {
        let read_versus = |(agent, level)| {
            PyResult::Ok(Versus {
                agent: in_process::read_player(&start.0, agent).map_err(raise)?,
                level: read_level(level)?,
            })
        };
        let games =
            Self { start: start.0.clone(), positions: Vec::new(), versus: versus.map(read_versus).transpose()? };
        let positions = games.with_replies(py, states.iter().map(|state| state.0.clone()).collect(), seed)?;
        Ok(Self { positions, ..games })
    }

    fn __getnewargs__(&self) -> (State, Vec<State>, Option<(u32, u32)>) {
        let versus = self.versus.map(|versus| (versus.agent.number(), versus.level.number()));
        (State(self.start.clone()), self.states(), versus)
    }

    fn states(&self) -> Vec<State> {
        self.positions.iter().cloned().map(State).collect()
    }

    /// Starts each game that has ended again, and plays a move in each other. `moves` is an index on the board for each
    /// game, as a uint16. If one is illegal, no game changes.
    fn step(&mut self, py: Python<'_>, moves: &[u8], seed: u64) -> PyResult<()> {
        let board = self.start.board();
        // A game that has ended may be given any number.
        let cell = |index: &[u8; 2]| board.cell_at(usize::from(u16::from_ne_bytes(*index)).min(board.area() - 1));
        let cells = || moves.as_chunks().0.iter().map(cell);
        for (index, (position, cell)) in self.positions.iter().zip(cells()).enumerate() {
            if !self.has_ended(position) {
                position.check_move(cell).map_err(|illegal| raise(in_process::refusal_in_batch(illegal, index)))?;
            }
        }
        // The engine's replies can be interrupted, so they are played on a copy.
        let mut positions =
            if self.versus.is_some() { self.positions.clone() } else { std::mem::take(&mut self.positions) };
        self.detach_if_long(py, positions.len(), || {
            for (position, cell) in positions.iter_mut().zip(cells()) {
                if self.has_ended(position) {
                    position.clone_from(&self.start);
                } else {
                    position.play(cell).expect("it was checked");
                }
            }
        });
        self.positions = self.with_replies(py, positions, seed)?;
        Ok(())
    }

    /// The observations' planes and masks; and a byte each for the observers, for whether each player is out, and for
    /// the rewards: 1 if the observer has won, and -1 if they are out.
    fn observe<'py>(&self, py: Python<'py>) -> PyResult<[Bytes<'py>; 5]> {
        let (games, area, players) = (self.positions.len(), self.start.board().area(), self.start.players().len());
        let (mut observers, mut out, mut rewards) = (vec![0; games], vec![0; games * players], vec![0; games]);
        let mut masks = None;
        let planes = PyByteArray::new_with(py, games * (players + 1) * area, |planes| {
            let fill = |masks: &mut [u8]| {
                let mut seen = self.positions.iter().map(|position| (position, self.observer(position)));
                self.detach_if_long(py, games, || observe(&mut seen, planes, masks));
                Ok(())
            };
            PyByteArray::new_with(py, games * area, fill).map(|made| masks = Some(made))
        })?;
        for (game, (position, out)) in self.positions.iter().zip(out.chunks_mut(players)).enumerate() {
            let observer = self.observer(position);
            observers[game] = observer.number() as u8;
            out.iter_mut().zip(position.players()).for_each(|(out, player)| *out = u8::from(!position.is_in(player)));
            rewards[game] = u8::from(position.winner() == Some(observer)).wrapping_sub(out[observer.index()]);
        }
        let [observers, out, rewards] = [observers, out, rewards].map(|bytes| PyByteArray::new(py, &bytes));
        Ok([planes, masks.expect("they were made with the planes"), observers, out, rewards])
    }
}

/// For each row of `masks`, the index of the 1 that a float64 in `randoms` falls on, or 0 if it has none: as int64.
#[pyfunction]
pub(crate) fn choose_legal<'py>(py: Python<'py>, masks: &[u8], randoms: &[u8]) -> PyResult<Bytes<'py>> {
    let randoms = randoms.as_chunks().0;
    let area = masks.len().checked_div(randoms.len()).filter(|&area| area > 0);
    let area = area.ok_or_else(|| PyValueError::new_err("there is nothing to choose from"))?;
    PyByteArray::new_with(py, 8 * randoms.len(), |chosen| {
        for ((mask, &random), chosen) in masks.chunks_exact(area).zip(randoms).zip(chosen.as_chunks_mut().0) {
            *chosen = pick_one(mask, f64::from_ne_bytes(random)).to_ne_bytes();
        }
        Ok(())
    })
}

/// No branch on a square can be predicted, so this has none, and takes eight squares at a time.
fn pick_one(mask: &[u8], random: f64) -> i64 {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    // In the product, each byte is the sum of those up to it.
    let running_sums = |bytes: u64| bytes.wrapping_mul(EACH_BYTE);
    let total = |bytes: u64| (running_sums(bytes) >> 56) as i64;
    let (whole, rest) = mask.as_chunks();
    let last = rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
    let words = || whole.iter().map(|&bytes| u64::from_le_bytes(bytes)).chain([last]);
    let count: i64 = words().map(total).sum();
    // The index is the number of squares at which the running sum is still short of the wanted one's rank.
    let (mut rank, mut index) = ((random * count as f64) as i64 + 1, 0);
    words().for_each(|word| {
        let is_short = ((0x7f + rank.clamp(0, 9) as u64) * EACH_BYTE).wrapping_sub(running_sums(word)) >> 7 & EACH_BYTE;
        (rank, index) = (rank - total(word), index + total(is_short));
    });
    if count == 0 { 0 } else { index }
}
