//! Deciding what a request does to a game. The order of the checks is part of the API: token, retry, ply, game over,
//! turn, cell.

use std::cmp::Ordering;

use super::log::Join;
use super::{Action, Authority, Controller, Digest, Game, Status};
use crate::engine::{Board, Cell, Forfeit, IllegalMove, Player};

/// So that a guest who keeps changing their mind cannot grow a log without end.
const MAX_LEAVES: usize = 64;

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("token is missing: send the host token or a seat token from NewGame or JoinGame")]
    TokenMissing,
    #[error("the token is not one of this game's")]
    TokenInvalid,
    #[error("the host token does not say which player resigns: send that seat's token")]
    SeatTokenRequired,
    #[error("only the host token can do this, not a seat's")]
    HostTokenRequired,
    #[error("ply {ply} is ahead of the game, which is at ply {current}")]
    PlyAhead { ply: u32, current: u32 },
    #[error("another move was played at ply {ply}, and the game is now at ply {current}: read it again")]
    PlyPassed { ply: u32, current: u32 },
    #[error("the move is meant for {meant}, but it is the turn of {to_move}: read the game again")]
    PlayerMismatch { meant: Player, to_move: Player },
    #[error("the game has not started: the seat of {vacant} is waiting for somebody to join")]
    NotStarted { vacant: Player },
    #[error("it is the turn of {to_move}, and this token does not move for them")]
    NotYourTurn { to_move: Player },
    #[error("somebody has already taken the seat of {player}")]
    SeatTaken { player: Player },
    #[error("index {index} is off the board, whose squares are 0 to {}", squares - 1)]
    IndexOffBoard { index: u32, squares: usize },
    #[error("the game is over: it was aborted")]
    Aborted,
    #[error("the game has gone on to sequence {last}: read it again")]
    Changed { last: u32 },
    #[error("play has begun: resign instead")]
    Started,
    #[error("only a guest can leave, with the token from JoinGame: the host can delete the game")]
    NotAGuest,
    #[error("this game's seats have been left {MAX_LEAVES} times, which is the most: resign instead")]
    LeftTooOften,
    #[error("this game can have no rematch: {0}")]
    NoRematch(&'static str),
    #[error(transparent)]
    Illegal(#[from] IllegalMove),
}

pub(crate) enum Decision {
    Append(Action),
    /// It was done before. The answer is the state after this many entries.
    Done {
        length: usize,
    },
}

/// Where a move goes, as a caller has put it.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    Cell(Cell),
    /// Row-major.
    Index(u32),
}

impl Target {
    pub fn on(self, board: &Board) -> Result<Cell, Refusal> {
        match self {
            Self::Cell(cell) => Ok(cell),
            Self::Index(index) if index as usize >= board.area() => {
                Err(Refusal::IndexOffBoard { index, squares: board.area() })
            }
            Self::Index(index) => Ok(Cell::new((index / board.cols()) as u8, (index % board.cols()) as u8)),
        }
    }
}

pub(crate) struct Move {
    pub token: Option<Digest>,
    pub target: Target,
    pub ply: Option<u32>,
    pub player: Option<Player>,
}

#[derive(Clone, Copy)]
pub(super) enum Caller {
    Host,
    Seat(Player),
}

impl Game {
    pub fn decide_move(&self, request: &Move) -> Result<Decision, Refusal> {
        let (caller, state) = (self.identify(request.token)?, self.state());
        let (ply, current) = (request.ply.unwrap_or(state.ply), state.ply);
        match ply.cmp(&current) {
            Ordering::Less => return self.find_retry(caller, request, ply).ok_or(Refusal::PlyPassed { ply, current }),
            Ordering::Greater => return Err(Refusal::PlyAhead { ply, current }),
            Ordering::Equal => {}
        }
        let to_move = self.running()?;
        if let Some(meant) = request.player.filter(|&meant| meant != to_move) {
            return Err(Refusal::PlayerMismatch { meant, to_move });
        }
        if let Some(vacant) = state.vacant_seat() {
            return Err(Refusal::NotStarted { vacant });
        }
        if !self.moves_for(caller, to_move) {
            return Err(Refusal::NotYourTurn { to_move });
        }
        let cell = request.target.on(state.position.board())?;
        state.position.check_move(cell)?;
        Ok(Decision::Append(Action::Move(to_move, cell)))
    }

    /// Plays a move that was searched at `sequence`, unless the game has changed since. The salt tells it from a game
    /// that took its id after a deletion.
    pub fn decide_engine_move(&self, salt: u64, sequence: u32, cell: Cell) -> Result<Decision, Refusal> {
        if (self.state().setup.salt, self.state().last_sequence) != (salt, sequence) {
            return Ok(self.no_change());
        }
        Ok(Decision::Append(Action::Move(self.state().position.running()?, cell)))
    }

    /// With a `fault`, the caller reports that the program which plays for them has failed.
    pub fn decide_resign(&self, token: Option<Digest>, fault: Option<Forfeit>) -> Result<Decision, Refusal> {
        let Caller::Seat(player) = self.identify(token)? else { return Err(Refusal::SeatTokenRequired) };
        let action = fault.map_or(Action::Resign(player), |why| Action::Forfeit(player, why));
        if self.state().seats[player.index()].out == Some(action.out_reason()) {
            return Ok(self.no_change());
        }
        self.running()?;
        // Nobody wins a game that they have not agreed to play.
        if let Some(vacant) = self.state().awaited_in_rematch() {
            return Err(Refusal::NotStarted { vacant });
        }
        self.state().position.clone().resign(player)?;
        Ok(Decision::Append(action))
    }

    /// For an action that the server chose at `sequence`, unless the game has changed since.
    pub fn decide_if_unchanged(&self, sequence: u32, action: Action) -> Decision {
        if self.state().last_sequence == sequence { Decision::Append(action) } else { self.no_change() }
    }

    pub fn decide_abort(&self, authority: Authority, reason: &str) -> Result<Decision, Refusal> {
        self.require_host(authority)?;
        if self.state().aborted.is_some() {
            return Ok(self.no_change());
        }
        self.running()?;
        Ok(Decision::Append(Action::Abort(reason.into())))
    }

    /// `token` is the one that the caller gets if the seat becomes theirs. An empty name keeps the host's choice.
    pub fn decide_join(&self, player: Player, name: &str, token: Digest) -> Result<Decision, Refusal> {
        let seat = &self.state().seats[player.index()];
        if self.seat_tokens.contains(&(player, token)) {
            return Ok(self.no_change());
        } else if !seat.vacant {
            return Err(Refusal::SeatTaken { player });
        }
        self.running()?;
        let name = if name.is_empty() { &seat.name } else { name };
        Ok(Decision::Append(Action::Join(Box::new(Join { player, name: name.into(), token }))))
    }

    pub fn decide_leave(&self, token: Option<Digest>) -> Result<Decision, Refusal> {
        let actions = || self.log().iter().map(|entry| &entry.action);
        let was_given = || actions().any(|action| matches!(action, Action::Join(join) if Some(join.token) == token));
        let player = match self.identify(token) {
            Err(Refusal::TokenInvalid) if was_given() => return Ok(self.no_change()),
            Ok(Caller::Seat(player)) if self.state().seats[player.index()].controller == Controller::Open => player,
            other => return other.and(Err(Refusal::NotAGuest)),
        };
        self.running()?;
        if self.state().status() == Status::Running {
            Err(Refusal::Started)
        } else if !self.state().position.is_in(player) {
            Err(IllegalMove::NotPlaying { player }.into())
        } else if actions().filter(|action| matches!(action, Action::Leave(_))).count() >= MAX_LEAVES {
            Err(Refusal::LeftTooOften)
        } else {
            Ok(Decision::Append(Action::Leave(player)))
        }
    }

    pub fn require_host(&self, authority: Authority) -> Result<(), Refusal> {
        let Authority::Token(token) = authority else { return Ok(()) };
        match self.identify(token)? {
            Caller::Host => Ok(()),
            Caller::Seat(_) => Err(Refusal::HostTokenRequired),
        }
    }

    /// Whether the token can move now, or the game is over.
    pub fn needs_no_wait(&self, token: Option<Digest>) -> Result<bool, Refusal> {
        let caller = self.identify(token)?;
        Ok(self.state().is_over() || self.state().on_turn().is_some_and(|player| self.moves_for(caller, player)))
    }

    pub fn seat_of(&self, token: Digest) -> Option<Player> {
        self.seat_tokens.iter().find(|(_, digest)| *digest == token).map(|&(player, _)| player)
    }

    pub fn bot_on_turn_with(&self, token: Option<Digest>) -> Option<Player> {
        let (player, _) = self.state().bot_on_turn()?;
        self.seat_of(token?).filter(|&seat| seat == player)
    }

    pub fn no_change(&self) -> Decision {
        Decision::Done { length: self.log().len() }
    }

    /// The player to move, unless the game is over.
    fn running(&self) -> Result<Player, Refusal> {
        if self.state().aborted.is_some() { Err(Refusal::Aborted) } else { Ok(self.state().position.running()?) }
    }

    pub(super) fn identify(&self, token: Option<Digest>) -> Result<Caller, Refusal> {
        let token = token.ok_or(Refusal::TokenMissing)?;
        if token == self.state().setup.host_token {
            return Ok(Caller::Host);
        }
        self.seat_of(token).map(Caller::Seat).ok_or(Refusal::TokenInvalid)
    }

    pub(super) fn moves_for(&self, caller: Caller, player: Player) -> bool {
        match caller {
            Caller::Host => self.state().seats[player.index()].controller == Controller::Host,
            Caller::Seat(seat) => seat == player,
        }
    }

    fn find_retry(&self, caller: Caller, request: &Move, ply: u32) -> Option<Decision> {
        let at = self.log().partition_point(|entry| entry.ply <= ply);
        let Action::Move(player, cell) = self.log().get(at)?.action else { return None };
        let same_seat = self.moves_for(caller, player) && request.player.is_none_or(|meant| meant == player);
        (same_seat && request.target.on(self.state().position.board()).is_ok_and(|meant| meant == cell))
            .then_some(Decision::Done { length: at + 1 })
    }
}
