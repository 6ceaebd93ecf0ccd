//! The one validator that every position from outside goes through.

use crate::packed::orbs_and_owners;
use crate::{Board, Cell, Player, Position};

/// A position as plain numbers, not yet checked. Players count from 1, and 0 is nobody.
///
/// ```
/// # use chain_reaction_engine as chain_reaction;
/// use chain_reaction::{Position, PositionParts, Preset};
///
/// let mut parts = PositionParts::from(&Position::new(Preset::CLASSIC.board(), 2)?);
/// parts.orbs[7] = 3;
/// let error = Position::try_from(parts).unwrap_err();
/// assert_eq!(error.to_string(), "cell (1,1) has 3 orbs and owner 0: a cell has an owner exactly when it has orbs");
/// # Ok::<(), chain_reaction::PositionError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PositionParts {
    /// The board.
    pub board: Board,
    /// How many players started the game.
    pub players: u32,
    /// The orbs on each square, in row-major order, holes included.
    pub orbs: Vec<u32>,
    /// The owner of each square, in the same order.
    pub owners: Vec<u32>,
    /// Whose turn it is; 0 once the game is over.
    pub to_move: u32,
    /// Players who have left, earliest first.
    pub out: Vec<u32>,
    /// Who has won; 0 while the game runs.
    pub winner: u32,
    /// Each player's final place; 0 while they still play. If it is empty, the places follow `out`, with no ties.
    pub places: Vec<u32>,
}

/// Why a position is not valid.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum PositionError {
    #[error("players must be 2 to 16, not {players}")]
    PlayerCount { players: u32 },
    #[error("{players} players need at least as many cells, and the board has {cells}")]
    MorePlayersThanCells { players: u32, cells: usize },
    #[error("{field} has {found} entries and needs {expected}")]
    Length { field: &'static str, found: usize, expected: usize },
    #[error("{field} names player {number}, but players are 1 to {players}")]
    UnknownPlayer { field: &'static str, number: u32, players: u32 },
    #[error("cell {cell} has owner {owner}, but players are 1 to {players}")]
    UnknownOwner { cell: Cell, owner: u32, players: u32 },
    #[error("cell {cell} has {orbs} orbs and owner {owner}: a cell has an owner exactly when it has orbs")]
    OwnerMismatch { cell: Cell, orbs: u32, owner: u32 },
    #[error("cell {cell} is a hole, so it holds no orbs and has no owner")]
    FilledHole { cell: Cell },
    #[error("cell {cell} has {orbs} orbs and can hold at most {most}")]
    Overfull { cell: Cell, orbs: u32, most: u32 },
    #[error("out lists {player} twice")]
    OutTwice { player: Player },
    #[error("out lists every player, but one must be left")]
    EveryoneOut,
    #[error("only {player} is left, so the game is over: that player is the winner, and to_move is 0")]
    WinnerExpected { player: Player },
    #[error("there is a winner, but {left} players are still in: list the others in out")]
    WinnerTooSoon { left: u32 },
    #[error("to_move is {player}, who is out")]
    MoverOut { player: Player },
    #[error("places gives {player} place {found}, but the order of out makes it {expected}")]
    Place { player: Player, found: u32, expected: u32 },
    #[error(
        "{player} owns no cell: list them in out, unless it is the first round, in which the player to move and all \
         later ones own none"
    )]
    NoCells { player: Player },
    #[error("{player} already owns a cell, but {mover}, who moves before them, has not placed an orb yet")]
    PlacedEarly { player: Player, mover: Player },
    #[error("{waiting} players have yet to place an orb, and only {empty} cells are empty")]
    NoRoom { waiting: usize, empty: usize },
}

impl From<&Position> for PositionParts {
    fn from(position: &Position) -> Self {
        let number = |player: Option<Player>| player.map_or(0, Player::number);
        let (orbs, owners) = orbs_and_owners(&position.packed_squares());
        Self {
            board: position.board.clone(),
            players: position.players.into(),
            orbs,
            owners,
            to_move: number(position.to_move()),
            out: position.out().into_iter().map(Player::number).collect(),
            winner: number(position.winner()),
            places: position.players().map(|player| position.place(player).unwrap_or(0)).collect(),
        }
    }
}

impl TryFrom<PositionParts> for Position {
    type Error = PositionError;

    fn try_from(parts: PositionParts) -> Result<Self, PositionError> {
        let mut position = Self::new(parts.board.clone(), parts.players)?;
        check_length("orbs", &parts.orbs, parts.board.area())?;
        check_length("owners", &parts.owners, parts.board.area())?;
        let out = parts.read_turn(&mut position)?;
        parts.read_places(&mut position, &out)?;
        parts.read_cells(&mut position)?;
        parts.check_first_round(&position)?;
        Ok(position)
    }
}

fn check_length(field: &'static str, list: &[u32], expected: usize) -> Result<(), PositionError> {
    if list.len() == expected { Ok(()) } else { Err(PositionError::Length { field, found: list.len(), expected }) }
}

impl PositionParts {
    fn player(&self, field: &'static str, number: u32) -> Result<Player, PositionError> {
        let players = self.players;
        Player::new(number).filter(|_| number <= players).ok_or(PositionError::UnknownPlayer { field, number, players })
    }

    /// Sets who is in and who moves, and returns those who are out.
    fn read_turn(&self, position: &mut Position) -> Result<Vec<Player>, PositionError> {
        let mut out = Vec::new();
        for &number in &self.out {
            let player = self.player("out", number)?;
            if !position.is_in(player) {
                return Err(PositionError::OutTwice { player });
            }
            position.state.alive ^= 1 << player.index();
            out.push(player);
        }
        let mover = match position.state.alive.count_ones() {
            0 => return Err(PositionError::EveryoneOut),
            1 => {
                let player = Player::from_index(position.state.alive.trailing_zeros() as usize);
                if self.winner != player.number() || self.to_move != 0 {
                    return Err(PositionError::WinnerExpected { player });
                }
                player
            }
            left if self.winner != 0 => return Err(PositionError::WinnerTooSoon { left }),
            _ => self.player("to_move", self.to_move)?,
        };
        if !position.is_in(mover) {
            return Err(PositionError::MoverOut { player: mover });
        }
        position.state.mover = mover.index();
        Ok(out)
    }

    fn read_places(&self, position: &mut Position, out: &[Player]) -> Result<(), PositionError> {
        if !self.places.is_empty() {
            check_length("places", &self.places, self.players as usize)?;
        }
        let given = |player: Player| self.places.get(player.index()).copied();
        let mut left = position.players;
        for tied in out.chunk_by(|&a, &b| given(a).is_some() && given(a) == given(b)) {
            left -= tied.len() as u8;
            tied.iter().for_each(|player| position.places[player.index()] = left + 1);
        }
        for (player, &found) in position.players().zip(&self.places) {
            let expected = position.place(player).unwrap_or(0);
            if found != expected {
                return Err(PositionError::Place { player, found, expected });
            }
        }
        Ok(())
    }

    fn read_cells(&self, position: &mut Position) -> Result<(), PositionError> {
        let masses_allowed = if position.state.is_over() { 2 } else { 1 };
        for (index, (&orbs, &owner)) in self.orbs.iter().zip(&self.owners).enumerate() {
            if orbs == 0 && owner == 0 {
                continue;
            }
            let (cell, mass) = (self.board.cell_at(index), u32::from(self.board.masses()[index]));
            if mass == 0 {
                return Err(PositionError::FilledHole { cell });
            } else if orbs == 0 || owner == 0 {
                return Err(PositionError::OwnerMismatch { cell, orbs, owner });
            } else if owner > self.players {
                return Err(PositionError::UnknownOwner { cell, owner, players: self.players });
            } else if orbs >= masses_allowed * mass {
                return Err(PositionError::Overfull { cell, orbs, most: masses_allowed * mass - 1 });
            }
            position.state.put(self.board.geometry(), index, orbs as u8, owner as usize - 1);
        }
        Ok(())
    }

    /// Nothing may burst before everyone has placed, so that nobody is captured out before their first move.
    fn check_first_round(&self, position: &Position) -> Result<(), PositionError> {
        let Some(mover) = position.to_move() else { return Ok(()) };
        let has_placed = |player: Player| self.owners.contains(&player.number());
        let first_round = !has_placed(mover);
        let mut waiting = 0;
        for player in position.players().filter(|&player| position.is_in(player)) {
            match (has_placed(player), first_round && player >= mover) {
                (false, false) => return Err(PositionError::NoCells { player }),
                (true, true) => return Err(PositionError::PlacedEarly { player, mover }),
                (false, true) => waiting += 1,
                (true, false) => {}
            }
        }
        let empty = self.orbs.iter().filter(|&&orbs| orbs == 0).count() - self.board.holes().len();
        if empty < waiting { Err(PositionError::NoRoom { waiting, empty }) } else { Ok(()) }
    }
}
