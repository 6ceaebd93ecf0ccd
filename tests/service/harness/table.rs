//! What a game's creator holds, and the requests that they can make with it.

use super::*;

/// Plain data, so it outlives a restart of its server.
#[derive(Debug, PartialEq)]
pub struct Table {
    pub id: String,
    /// The game as it was created.
    pub created: Game,
    pub host_token: String,
    pub seat_tokens: Vec<String>,
    pub join_codes: Vec<String>,
}

impl From<NewGameResponse> for Table {
    fn from(NewGameResponse { game, host_token, seat_tokens, join_codes }: NewGameResponse) -> Self {
        let created = game.unwrap();
        Self { id: created.id.clone(), created, host_token, seat_tokens, join_codes }
    }
}

impl From<ImportGameResponse> for Table {
    fn from(ImportGameResponse { game, host_token, seat_tokens }: ImportGameResponse) -> Self {
        NewGameResponse { game, host_token, seat_tokens, join_codes: Vec::new() }.into()
    }
}

impl Table {
    pub fn token(&self, player: usize) -> &str {
        &self.seat_tokens[player - 1]
    }

    pub fn move_with(&self, token: &str, at: (u32, u32)) -> MoveRequest {
        MoveRequest { game_id: self.id.clone(), token: token.into(), cell: cell(at), ..default() }
    }

    pub fn host_move(&self, at: (u32, u32)) -> MoveRequest {
        self.move_with(&self.host_token, at)
    }

    pub fn seat_move(&self, player: usize, at: (u32, u32)) -> MoveRequest {
        self.move_with(self.token(player), at)
    }

    pub fn resign_with(&self, token: &str) -> ResignRequest {
        ResignRequest { game_id: self.id.clone(), token: token.into(), ..default() }
    }

    pub fn resign(&self, player: usize) -> ResignRequest {
        self.resign_with(self.token(player))
    }

    pub fn join(&self, player: usize, name: &str) -> JoinGameRequest {
        JoinGameRequest { join_code: self.join_codes[player - 1].clone(), name: name.into(), ..default() }
    }

    pub fn delete(&self) -> DeleteGameRequest {
        DeleteGameRequest { game_id: self.id.clone(), token: self.host_token.clone(), last_sequence: None }
    }

    pub fn leave(&self, token: &str) -> LeaveGameRequest {
        LeaveGameRequest { game_id: self.id.clone(), token: token.into(), ..default() }
    }

    pub fn offer_rematch(&self, token: &str) -> OfferRematchRequest {
        OfferRematchRequest { game_id: self.id.clone(), token: token.into(), ..default() }
    }

    pub fn decline_rematch(&self, token: &str) -> DeclineRematchRequest {
        DeclineRematchRequest { game_id: self.id.clone(), token: token.into() }
    }

    pub fn rematch(&self) -> GetRematchRequest {
        GetRematchRequest { game_id: self.id.clone(), ..default() }
    }

    pub fn suggest(&self, time_ms: u32) -> SuggestMoveRequest {
        SuggestMoveRequest {
            subject: Some(suggest_move_request::Subject::GameId(self.id.clone())),
            time_ms,
            ..default()
        }
    }
}
