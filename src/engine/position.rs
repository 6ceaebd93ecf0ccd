use std::cmp::Reverse;
use std::fmt;
use std::hash::{Hash, Hasher};

use crate::cascade::{CostCounter, Observer};
use crate::layout::{AnyLayout, Planes, Word};
use crate::specialise::Task;
use crate::state::State;
use crate::waves::Recorder;
use crate::{Board, Cascade, Cell, Player, PositionError, WaveDetail, ones};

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
/// It prints as, and parses from, one line of notation. On a board of up to 128 cells, copying one and playing a move
/// allocate nothing.
///
/// ```
/// # use chain_reaction_engine as chain_reaction;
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
    pub(crate) board: Board,
    pub(crate) state: State<AnyLayout>,
    pub(crate) players: u8,
    /// By player index; 0 for those who are not out.
    pub(crate) places: [u8; Player::MAX as usize],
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
    #[inline]
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// Everyone who started the game, in order, whether still in or not.
    pub fn players(&self) -> impl ExactSizeIterator<Item = Player> + use<> {
        (0..self.players.into()).map(Player::from_index)
    }

    /// Whose turn it is; `None` once the game is over.
    #[inline]
    pub fn to_move(&self) -> Option<Player> {
        (!self.state.is_over()).then(|| Player::from_index(self.state.mover))
    }

    /// The last player left, once there is only one.
    #[inline]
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
    #[inline]
    pub fn orbs(&self, cell: Cell) -> u8 {
        self.board.index(cell).map_or(0, |index| self.square(index).0)
    }

    /// Whose orbs a cell holds, if any.
    #[inline]
    pub fn owner(&self, cell: Cell) -> Option<Player> {
        self.square(self.board.index(cell)?).1
    }

    /// How many orbs a player has on the board.
    #[inline]
    pub fn orb_count(&self, player: Player) -> u32 {
        let geometry = self.board.geometry();
        let words = self.state.words.iter().zip(&geometry.masks);
        words.map(|(word, masks)| word.orbs_on(masks, geometry.hex, word.owned_by(player.index()))).sum()
    }

    /// How many cells a player owns.
    #[inline]
    pub fn cell_count(&self, player: Player) -> u32 {
        self.state.cell_count(player.index())
    }

    /// Where the player to move may play, in row-major order. Nothing once the game is over.
    #[inline]
    pub fn legal_moves(&self) -> impl Iterator<Item = Cell> {
        self.legal_indices().map(|index| self.board.cell_at(index))
    }

    /// Drops an orb for the player to move and runs the cascade. An illegal move changes nothing.
    pub fn play(&mut self, cell: Cell) -> Result<(), IllegalMove> {
        let index = self.check_move(cell)?;
        let mut placings = Placings { places: &mut self.places, alive: self.state.alive, inner: &mut () };
        self.state.play_specialised(self.board.geometry(), self.players == 2, index, &mut placings);
        Ok(())
    }

    /// The position that a move leads to.
    ///
    /// ```
    /// # use chain_reaction_engine as chain_reaction;
    /// let position: chain_reaction::Position = "2x3 1A1B./...".parse()?;
    /// let me = position.to_move().unwrap();
    /// let orbs_after = |&cell: &_| position.after(cell).map_or(0, |child| child.orb_count(me));
    /// assert_eq!(position.legal_moves().max_by_key(orbs_after), Some((0, 0).into()));
    /// # Ok::<(), chain_reaction::NotationError>(())
    /// ```
    #[inline]
    pub fn after(&self, cell: Cell) -> Result<Self, IllegalMove> {
        let mut child = self.clone();
        child.play(cell).map(|()| child)
    }

    /// Like [`play`](Self::play), and returns the waves.
    pub fn play_recorded(&mut self, cell: Cell, detail: WaveDetail) -> Result<Cascade, IllegalMove> {
        let board = self.board.clone();
        let mut recorder = Recorder::new(&board, detail, Cascade::MAX_RECORDED_BURSTS);
        self.play_observed(cell, &mut recorder)?;
        Ok(recorder.cascade)
    }

    /// Whether a move, or its refusal, takes only microseconds and its waves only kilobytes. Asking is as quick.
    #[doc(hidden)]
    pub fn is_quick_move(&self, cell: Cell) -> bool {
        let mut counter = CostCounter::up_to(2048);
        if let Ok(index) = self.check_move(cell) {
            self.state.clone().play(self.board.geometry(), index, &mut counter);
        }
        !counter.gives_up()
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
    #[doc(hidden)]
    #[inline]
    pub fn running(&self) -> Result<Player, IllegalMove> {
        let player = Player::from_index(self.state.mover);
        if self.state.is_over() { Err(IllegalMove::GameOver { winner: player }) } else { Ok(player) }
    }

    /// How many players are still in.
    #[doc(hidden)]
    #[inline]
    pub fn players_left(&self) -> u32 {
        self.state.alive.count_ones()
    }

    /// Whether a player is one of this game's and has not gone out.
    #[inline]
    pub fn is_in(&self, player: Player) -> bool {
        self.state.alive >> player.index() & 1 != 0
    }

    /// The orbs and owner of every square, holes included, in row-major order.
    #[doc(hidden)]
    #[inline]
    pub fn squares(&self) -> impl ExactSizeIterator<Item = (u8, Option<Player>)> {
        (0..self.board.area()).map(|index| self.square(index))
    }

    /// The legal moves as row-major indices.
    #[doc(hidden)]
    #[inline]
    pub fn legal_indices(&self) -> impl Iterator<Item = usize> {
        self.state.legal_moves(self.board.geometry()).take_while(|_| !self.state.is_over())
    }

    /// Runs a task on the fastest layout that holds this position.
    #[doc(hidden)]
    pub fn specialise<T: Task>(&self, task: T) -> T::Output {
        self.state.specialise(self.board.geometry(), task)
    }

    /// The bit planes and the turn.
    #[doc(hidden)]
    #[inline]
    pub fn state(&self) -> &State<AnyLayout> {
        &self.state
    }

    #[inline]
    fn square(&self, index: usize) -> (u8, Option<Player>) {
        let (geometry, word) = (self.board.geometry(), &self.state.words[index / 64]);
        let orbs = word.orbs(&geometry.masks[index / 64], geometry.hex, index % 64);
        (orbs, word.owner(index % 64).map(Player::from_index))
    }

    /// The index of the cell, if it is a legal move.
    #[doc(hidden)]
    #[inline]
    pub fn check_move(&self, cell: Cell) -> Result<usize, IllegalMove> {
        self.running()?;
        let Some(index) = self.board.index(cell) else {
            return Err(IllegalMove::OffBoard { cell, rows: self.board.rows(), cols: self.board.cols() });
        };
        if self.state.legal(self.board.geometry(), index / 64) >> (index % 64) & 1 != 0 {
            return Ok(index);
        }
        Err(self
            .square(index)
            .1
            .map_or(IllegalMove::Hole { cell }, |owner| IllegalMove::OwnedByOpponent { cell, owner }))
    }

    pub(crate) fn play_observed(&mut self, cell: Cell, observer: &mut impl Observer) -> Result<(), IllegalMove> {
        let index = self.check_move(cell)?;
        let mut placings = Placings { places: &mut self.places, alive: self.state.alive, inner: observer };
        self.state.play(self.board.geometry(), index, &mut placings);
        Ok(())
    }
}

/// It leaves out the board and the order of those who are out, which seldom tell two positions in one table apart.
impl Hash for Position {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.state.alive << 8 | self.state.mover as u64);
        let owner_planes = (self.players - 1).ilog2() as usize + 1;
        for word in self.state.words.iter() {
            word.count.iter().chain(&word.owner[..owner_planes]).for_each(|&plane| hasher.write_u64(plane));
        }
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
