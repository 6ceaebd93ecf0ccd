//! The same people again, with the first mover moving last.
//!
//! A rematch is a game of its own. Each person accepts by joining it with the token that they had in the game before.

use super::log::Join;
use super::{Action, Controller, Digest, Game, GameId, GameState, Plan, Refusal, Secret, Setup};
use crate::engine::{IllegalMove, Player, Record};

impl GameState {
    pub fn rematch_id(&self) -> GameId {
        Secret::for_rematch_of(&self.id, self.setup.salt).game_id()
    }

    /// A seat whose player has yet to accept, if this is a rematch that is on offer.
    pub fn awaited_in_rematch(&self) -> Option<Player> {
        self.vacant_seat().filter(|_| self.setup.rematch_of.is_some() && !self.is_over())
    }

    /// By player: who they are in the rematch. Those who were out from the start stay where they are.
    pub fn rematch_players(&self) -> Vec<Player> {
        let start = &self.setup.plan.start;
        let playing = || start.players().filter(|&player| start.is_in(player));
        let before = |player: Player| playing().take_while(|&other| other != player).last().or(playing().last());
        start.players().map(|player| before(player).filter(|_| start.is_in(player)).unwrap_or(player)).collect()
    }
}

impl Game {
    /// The setup of its rematch, but for when and by whom that is created.
    pub fn rematch_setup(&self) -> Result<Setup, Refusal> {
        let (state, old) = (self.state(), &self.state().setup);
        if old.creator.tournament_id().is_some() {
            return Err(Refusal::NoRematch("it is a tournament's"));
        } else if !state.is_over() {
            return Err(Refusal::NoRematch("it is not over"));
        } else if state.vacant_seat().is_some() {
            return Err(Refusal::NoRematch("it never had all of its players"));
        }
        let mut plan: Plan = old.plan.clone();
        for ((planned, seat), player) in old.plan.seats.iter().zip(&*state.seats).zip(state.rematch_players()) {
            plan.seats[player.index()].clone_from(planned);
            plan.seats[player.index()].name.clone_from(&seat.name);
        }
        // An imported record's labels of these kinds tell of its moves, which the rematch does not have.
        plan.labels.retain(|key, _| ![Record::OPENING_LABEL, Self::ABORTED_LABEL].contains(&key.as_str()));
        Ok(Setup {
            plan,
            seat_tokens: Vec::new(),
            imported: 0,
            rematch_of: Some(state.id.as_str().into()),
            ..Setup::clone(old)
        })
    }

    /// How the seats that a token speaks for accept the rematch.
    pub fn rematch_joins(&self, token: Option<Digest>) -> Result<Vec<Join>, Refusal> {
        let (caller, state, players) = (self.identify(token)?, self.state(), self.state().rematch_players());
        let own = self.seat_tokens.iter().filter(|&&(player, _)| {
            let is_a_persons = state.seats[player.index()].controller != Controller::Bot;
            self.moves_for(caller, player) && is_a_persons && state.setup.plan.start.is_in(player)
        });
        let join = |&(player, token): &(Player, Digest)| Join {
            player: players[player.index()],
            name: state.seats[player.index()].name.clone(),
            token,
        };
        Ok(own.map(join).collect())
    }

    /// The rematch that this token may decline. One that is on offer can be named itself, since it may outlast its game.
    pub fn rematch_to_decline(&self, token: Option<Digest>) -> Result<GameId, Refusal> {
        let state = self.identify(token).map(|_| self.state())?;
        Ok(if state.awaited_in_rematch().is_some() { state.id.clone() } else { state.rematch_id() })
    }

    /// A rematch, which whoever offers it has accepted already.
    pub fn create_rematch(id: GameId, setup: Setup, joins: Vec<Join>) -> Result<Self, IllegalMove> {
        let mut game = Self::create(id, setup, &[])?;
        for join in joins {
            game.apply(game.state().next_entry(Action::Join(Box::new(join)), 0, None))?;
        }
        Ok(game)
    }
}
