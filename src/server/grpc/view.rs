//! How much of a game an answer has.

use std::fmt::Write;

use tonic::Status;

use super::render;
use super::status::invalid_field;
use crate::api::pb;
use crate::engine::{Player, PositionParts};
use crate::game::GameState;
use crate::server::service::Rematch;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum View {
    Full,
    Brief,
    Minimal,
}

impl View {
    pub fn parse(view: i32) -> Result<Self, Status> {
        match view.try_into().map_err(|_| invalid_field("view", "is unknown"))? {
            pb::GameView::Unspecified | pb::GameView::Full => Ok(Self::Full),
            pb::GameView::Brief => Ok(Self::Brief),
            pb::GameView::Minimal => Ok(Self::Minimal),
        }
    }

    pub fn game(self, state: &GameState) -> Option<pb::Game> {
        if self == Self::Full {
            return render::game(state);
        }
        let (position, on_turn) = (&state.position, state.on_turn());
        let legal_moves = if on_turn.is_some() { render::legal_moves(position) } else { Vec::new() };
        let mut game = pb::Game {
            id: state.id.as_str().into(),
            ply: Some(state.ply),
            status: render::status(state.status()),
            to_move: on_turn.map_or(0, Player::number),
            winner: position.winner().map_or(0, Player::number),
            time_left_ms: state.time_left_ms(),
            aborted: state.aborted.is_some(),
            ..Default::default()
        };
        if self == Self::Minimal {
            let PositionParts { orbs, owners, .. } = position.into();
            (game.position, game.legal_moves) =
                (Some(pb::Position { orbs, owners, ..Default::default() }), legal_moves);
        } else {
            (game.notation, game.diagram) = (position.to_string(), position.diagram());
            game.abort_reason = state.aborted.as_deref().unwrap_or_default().into();
            legal_moves.iter().for_each(|index| _ = write!(game.legal, "{index} "));
            game.legal.pop();
        }
        Some(game)
    }

    /// A game as it is created. Its clocks would only repeat the request.
    pub fn new_game(self, state: &GameState) -> Option<pb::Game> {
        self.game(state)
            .map(|game| if self == Self::Brief { pb::Game { time_left_ms: Vec::new(), ..game } } else { game })
    }

    /// The new game, and each old player's number in it.
    pub fn rematch(self, rematch: Rematch) -> (Option<pb::Game>, Vec<u32>) {
        (self.game(&rematch.state), rematch.players.into_iter().map(Player::number).collect())
    }

    /// Tokens or join codes, by player.
    pub fn secrets(self, secrets: impl IntoIterator<Item = Option<String>>) -> Vec<String> {
        let mut secrets: Vec<_> = secrets.into_iter().map(Option::unwrap_or_default).collect();
        while self == Self::Brief && secrets.pop_if(|secret| secret.is_empty()).is_some() {}
        secrets
    }
}
