//! Playing one of the caller's own seats as an engine seat would.

use tokio_util::task::AbortOnDropHandle;

use crate::cli::client::{Connection, RETRY_PAUSE, Refused, call};
use crate::grpc::pb;
use crate::grpc::pb::suggest_move_request::Subject;

/// It plays until it is dropped.
pub(super) struct StandIn {
    _task: AbortOnDropHandle<()>,
}

impl StandIn {
    pub fn start(connection: Connection, game_id: String, player: u32, token: String, level: u32) -> Self {
        let seat = pb::MoveRequest { game_id, token, player: Some(player), ..Default::default() };
        let task = tokio::spawn(async move {
            // A refusal means that the game changed during the search, as when somebody resigns.
            while play_out(&connection, &seat, level).await.is_err() {
                tokio::time::sleep(RETRY_PAUSE).await;
            }
        });
        Self { _task: AbortOnDropHandle::new(task) }
    }
}

async fn play_out(connection: &Connection, seat: &pb::MoveRequest, level: u32) -> Result<(), Refused> {
    let game_id = || seat.game_id.clone();
    loop {
        let request = pb::GetGameRequest { game_id: game_id() };
        let game = call!(connection.games().get_game(request)).await?.game.unwrap_or_default();
        let position = game.position.unwrap_or_default();
        if position.winner != 0 {
            return Ok(());
        } else if position.to_move == seat.player() {
            let subject = Some(Subject::Position(position));
            let request = pb::SuggestMoveRequest { subject, level, ..Default::default() };
            let cell = call!(connection.games().suggest_move(request)).await?.cell;
            let request = pb::MoveRequest { cell, ply: game.ply, ..seat.clone() };
            call!(connection.games().r#move(request)).await?;
        } else {
            let after_sequence = game.last_sequence;
            let request = pb::StreamEventsRequest { game_id: game_id(), after_sequence, ..Default::default() };
            call!(connection.games().stream_events(request)).await?.message().await.map_err(Refused)?;
        }
    }
}
