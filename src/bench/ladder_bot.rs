//! A bot that plays random moves on the standing ladder.

use anyhow::{Context, bail};
use tokio::sync::watch;

use crate::api::pb::stream_turns_response::Item;
use crate::api::{Connection, Refused, pb};

/// Plays until something fails. It adds the games that it wins to `wins`, so that a game between two of these counts once.
pub(super) async fn play(connection: &Connection, number: u64, wins: &watch::Sender<u64>) -> anyhow::Result<()> {
    let request = pb::RegisterBotRequest { name: format!("bot {number}"), ..Default::default() };
    let token = connection.tournaments().register_bot(request).await.map_err(Refused)?.into_inner().token;
    let request = pb::StreamTurnsRequest { token: token.clone(), ladder: true, challenges: None, ..Default::default() };
    let mut turns = connection.tournaments().stream_turns(request).await.map_err(Refused)?.into_inner();
    let mut random = fastrand::Rng::with_seed(number);
    while let Some(message) = turns.message().await.map_err(Refused)? {
        match message.item {
            Some(Item::Turn(pb::BotGame { game: Some(game), .. })) => {
                let cols = game.position.and_then(|position| position.board).context("a game has no board")?.cols;
                let index = random.choice(game.legal_moves).context("a turn has no moves")?;
                let cell = Some(pb::Cell { row: Some(index / cols), col: Some(index % cols) });
                let request = pb::MoveRequest {
                    game_id: game.id,
                    token: token.clone(),
                    cell,
                    ply: game.ply,
                    player: None,
                    ..Default::default()
                };
                connection.games().r#move(request).await.map_err(Refused)?;
            }
            Some(Item::GameOver(pb::BotGame { game: Some(game), player })) => {
                wins.send_modify(|wins| *wins += u64::from(game.position.is_some_and(|end| end.winner == player)));
            }
            _ => {}
        }
    }
    bail!("the server has ended a bot's stream")
}
