use std::cmp::Reverse;
use std::fmt;

use super::cascade::Observer;
use super::state::{General, Planes, State, Task, Word};
use super::waves::Recorder;
use super::{Board, Cascade, Cell, Player, PositionError, WaveDetail, ones};

/// Why a move or a resignation was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum IllegalMove {
    #[error("the game is over: {winner} won")]
    GameOver { winner: Player },
    #[error("cell {cell} is off the board: rows are 0 to {} and cols 0 to {}", rows - 1, cols - 1)]
    OffBoard { cell: Cell, rows: u32, cols: u32 },
    #[error("cell {cell} is a hole")]
    Hole { cell: Cell },
    #[error("cell {cell} belongs to {owner}: play an empty cell or one of your own")]
    OwnedByOpponent { cell: Cell, owner: Player },
    #[error("{player} is not in the game")]
    NotPlaying { player: Player },
}

/// Everything that the rules need: the board, the orbs, the turn and who is out. One that exists is valid.
///
/// It prints as, and parses from, one line of notation.
///
/// ```
/// use chain_reaction::{Cell, Position};
///
/// let mut position: Position = "2x2".parse()?;
/// for (row, col) in [(0, 0), (0, 1), (1, 0), (0, 1)] {
///     position.play(Cell::new(row, col))?;
/// }
/// assert_eq!(position.winner().unwrap().number(), 2);
/// assert_eq!(position.to_string(), "2x2 .1B/2B1B players=2 winner=B out=A");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Position {
    pub(super) board: Board,
    pub(super) state: State<General>,
    pub(super) players: u8,
    /// By player index; 0 for those who are not out.
    pub(super) places: [u8; Player::MAX as usize],
}

impl Position {
    /// An empty board with player 1 to move.
    pub fn new(board: Board, players: u32) -> Result<Self, PositionError> {
        if !(2..=Player::MAX).contains(&players) {
            return Err(PositionError::PlayerCount { players });
        }
        let cells = board.area() - board.holes().len();
        if cells < players as usize {
            return Err(PositionError::MorePlayersThanCells { players, cells });
        }
        let state = State::empty(board.geometry(), players as usize);
        Ok(Self { board, state, players: players as u8, places: Default::default() })
    }

    /// The board that it is on.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// Everyone who started the game, in order, whether still in or not.
    pub fn players(&self) -> impl ExactSizeIterator<Item = Player> + use<> {
        (0..self.players.into()).map(Player::from_index)
    }

    /// Whose turn it is; `None` once the game is over.
    pub fn to_move(&self) -> Option<Player> {
        (!self.state.is_over()).then(|| Player::from_index(self.state.mover))
    }

    /// The last player left, once there is only one.
    pub fn winner(&self) -> Option<Player> {
        self.state.is_over().then(|| Player::from_index(self.state.mover))
    }

    /// The players who have left, earliest first. Those who went out in one wave are listed by number.
    pub fn out(&self) -> Vec<Player> {
        let mut out: Vec<_> = self.players().filter(|&player| !self.is_in(player)).collect();
        out.sort_by_key(|player| Reverse(self.places[player.index()]));
        out
    }

    /// A player's final place, once it is known. Players who went out in one wave share a place: 1, 2, 2, 4.
    pub fn place(&self, player: Player) -> Option<u32> {
        let place = if self.winner() == Some(player) { 1 } else { self.places[player.index()] };
        (place != 0).then_some(place.into())
    }

    /// How many orbs a cell holds; 0 for a hole or off the board.
    pub fn orbs(&self, cell: Cell) -> u8 {
        self.board.index(cell).map_or(0, |index| self.square(index).0)
    }

    /// Whose orbs a cell holds, if any.
    pub fn owner(&self, cell: Cell) -> Option<Player> {
        self.square(self.board.index(cell)?).1
    }

    /// Where the player to move may play, in row-major order. Nothing once the game is over.
    pub fn legal_moves(&self) -> impl Iterator<Item = Cell> {
        self.legal_indices().map(|index| self.board.cell_at(index))
    }

    /// Drops an orb for the player to move and runs the cascade. An illegal move changes nothing.
    pub fn play(&mut self, cell: Cell) -> Result<(), IllegalMove> {
        self.play_observed(cell, &mut ())
    }

    /// Like [`play`](Self::play), and returns the waves.
    pub fn play_recorded(&mut self, cell: Cell, detail: WaveDetail) -> Result<Cascade, IllegalMove> {
        let board = self.board.clone();
        let mut recorder = Recorder::new(&board, detail, Cascade::MAX_RECORDED_BURSTS);
        self.play_observed(cell, &mut recorder)?;
        Ok(recorder.cascade)
    }

    /// Takes a player out, on or off turn. Their orbs stay and can be captured.
    pub fn resign(&mut self, player: Player) -> Result<(), IllegalMove> {
        self.running()?;
        if !self.is_in(player) {
            return Err(IllegalMove::NotPlaying { player });
        }
        self.places[player.index()] = self.players_left() as u8;
        self.state.alive ^= 1 << player.index();
        if self.state.mover == player.index() {
            self.state.pass_turn();
        }
        Ok(())
    }

    /// The player to move, or the error that a finished game gives.
    pub(crate) fn running(&self) -> Result<Player, IllegalMove> {
        let player = Player::from_index(self.state.mover);
        if self.state.is_over() { Err(IllegalMove::GameOver { winner: player }) } else { Ok(player) }
    }

    pub(crate) fn players_left(&self) -> u32 {
        self.state.alive.count_ones()
    }

    pub(crate) fn is_in(&self, player: Player) -> bool {
        self.state.alive >> player.index() & 1 != 0
    }

    /// The orbs and owner of every square, holes included, in row-major order.
    pub(crate) fn squares(&self) -> impl ExactSizeIterator<Item = (u8, Option<Player>)> {
        (0..self.board.area()).map(|index| self.square(index))
    }

    pub(crate) fn legal_indices(&self) -> impl Iterator<Item = usize> {
        self.state.legal_moves(self.board.geometry()).take_while(|_| !self.state.is_over())
    }

    pub(crate) fn specialise<T: Task>(&self, task: T) -> T::Output {
        self.state.specialise(self.board.geometry(), task)
    }

    #[cfg(test)]
    pub(crate) fn specialise_on<T: Task>(&self, cpu: impl super::cpu::Cpu, task: T) -> T::Output {
        self.state.specialise_on(cpu, self.board.geometry(), task)
    }

    #[inline]
    fn square(&self, index: usize) -> (u8, Option<Player>) {
        let (geometry, word) = (self.board.geometry(), &self.state.words[index / 64]);
        let orbs = word.orbs(&geometry.masks[index / 64], geometry.hex, index % 64);
        (orbs, word.owner(index % 64).map(Player::from_index))
    }

    /// The index of the cell, if it is a legal move.
    pub(crate) fn check_move(&self, cell: Cell) -> Result<usize, IllegalMove> {
        let mover = self.running()?;
        let Some(index) = self.board.index(cell) else {
            return Err(IllegalMove::OffBoard { cell, rows: self.board.rows(), cols: self.board.cols() });
        };
        if self.board.masses()[index] == 0 {
            return Err(IllegalMove::Hole { cell });
        }
        match self.square(index).1 {
            Some(owner) if owner != mover => Err(IllegalMove::OwnedByOpponent { cell, owner }),
            _ => Ok(index),
        }
    }

    pub(super) fn play_observed(&mut self, cell: Cell, observer: &mut impl Observer) -> Result<(), IllegalMove> {
        let index = self.check_move(cell)?;
        let mut placings = Placings { places: &mut self.places, alive: self.state.alive, inner: observer };
        self.state.play(self.board.geometry(), index, &mut placings);
        Ok(())
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Position({self})")
    }
}

/// Gives eliminated players their places, and passes everything on.
struct Placings<'a, O> {
    places: &'a mut [u8],
    alive: u64,
    inner: &'a mut O,
}

impl<O: Observer> Observer for Placings<'_, O> {
    #[inline(always)]
    fn word_changed(&mut self, index: usize, burst: u64, changed: u64, after: &Word<impl Planes>) {
        self.inner.word_changed(index, burst, changed, after);
    }

    #[inline(always)]
    fn wave_ended(&mut self, eliminated: u64) {
        self.alive ^= eliminated;
        for player in ones(eliminated) {
            self.places[player] = self.alive.count_ones() as u8 + 1;
        }
        self.inner.wave_ended(eliminated);
    }
}
