//! Playing a program's turns on a server, through outages and restarts.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Context;
use tokio::task::{AbortHandle, JoinSet};
use tonic::Streaming;

use super::Pool;
use super::protocol::Turn;
use crate::cli::client::{Connection, RETRY_PAUSE, Refused, call};
use crate::grpc::pb;
use crate::grpc::pb::stream_turns_response::Item;

pub(in crate::cli) struct Session {
    pub name: String,
    bot: Arc<Bot>,
    stream: Streaming<pb::StreamTurnsResponse>,
    tasks: JoinSet<()>,
    /// By game: the ply of the latest turn, and the task that answers it.
    turns: HashMap<String, (u32, AbortHandle)>,
}

struct Bot {
    connection: Connection,
    token: String,
    pool: Arc<Pool>,
}

impl Session {
    /// Returns once the server counts the bot as connected.
    pub async fn open(connection: Connection, token: String, pool: Arc<Pool>) -> anyhow::Result<Self> {
        let bot = Arc::new(Bot { connection, token, pool });
        let mut stream = bot.dial().await?;
        let Some(Item::Connected(connected)) =
            stream.message().await.map_err(Refused)?.and_then(|message| message.item)
        else {
            anyhow::bail!("the server did not greet the bot");
        };
        Ok(Self { name: connected.name, bot, stream, tasks: JoinSet::new(), turns: HashMap::new() })
    }

    /// Plays in the tournament with this id, or in all. Returns only if the server refuses the bot for good.
    pub async fn play(mut self, tournament: Option<String>) -> anyhow::Result<()> {
        let is_ours = |game: &pb::Game| tournament.is_none() || game.labels.get("tournament") == tournament.as_ref();
        loop {
            while let Ok(Some(message)) = self.stream.message().await {
                while self.tasks.try_join_next().is_some() {}
                match message.item {
                    Some(Item::Connected(connected)) => self.drop_games(|id| !connected.game_ids.contains(id)),
                    Some(Item::Turn(turn)) if turn.game.as_ref().is_some_and(is_ours) => {
                        self.take_turn(turn).context("the server sent a turn that cannot be read")?
                    }
                    Some(Item::GameOver(over)) => {
                        self.drop_games(|id| over.game.as_ref().is_some_and(|game| game.id == *id))
                    }
                    _ => {}
                }
            }
            tokio::time::sleep(RETRY_PAUSE).await;
            self.stream = self.bot.dial().await?;
        }
    }

    fn drop_games(&mut self, is_over: impl Fn(&String) -> bool) {
        self.turns.extract_if(|id, _| is_over(id)).for_each(|(_, (_, task))| task.abort());
    }

    fn take_turn(&mut self, pb::BotGame { game, player }: pb::BotGame) -> Option<()> {
        let game = game?;
        let turn = Turn {
            ply: game.ply(),
            position: game.notation.parse().ok()?,
            time_left_ms: *game.time_left_ms.get((player as usize).checked_sub(1)?)?,
            increment_ms: game.clock?.increment_ms,
            game_id: game.id,
        };
        // A new stream tells again of a turn that is being thought about.
        if self.turns.get(&turn.game_id).is_none_or(|(ply, task)| *ply != turn.ply || task.is_finished()) {
            let (id, ply) = (turn.game_id.clone(), turn.ply);
            self.turns.insert(id, (ply, self.tasks.spawn(self.bot.clone().answer(turn, player))));
        }
        Some(())
    }
}

impl Bot {
    async fn dial(&self) -> Result<Streaming<pb::StreamTurnsResponse>, Refused> {
        let (connection, request) = (&self.connection, pb::StreamTurnsRequest { token: self.token.clone() });
        call!(connection.tournaments().stream_turns(request)).await
    }

    async fn answer(self: Arc<Self>, turn: Turn, player: u32) {
        let (connection, token, game_id) = (&self.connection, self.token.clone(), turn.game_id.clone());
        let note = |text: String| self.pool.log.note(format_args!("game {}, ply {}: {text}", turn.game_id, turn.ply));
        let sent = match self.pool.choose(&turn).await {
            Ok(cell) => {
                let cell = Some(pb::Cell { row: Some(cell.row.into()), col: Some(cell.col.into()) });
                let request = pb::MoveRequest { game_id, token, cell, ply: Some(turn.ply), player: Some(player) };
                call!(connection.games().r#move(request)).await.map(drop)
            }
            Err(fault) => {
                note(format!("the bot {fault}, and forfeits. The position was {}", turn.position));
                let reason = if fault.is_bad_answer() { pb::OutReason::IllegalMove } else { pb::OutReason::Crashed };
                let request = pb::ResignRequest { game_id, token, reason: reason.into() };
                call!(connection.games().resign(request)).await.map(drop)
            }
        };
        if let Err(refused) = sent {
            note(format!("the server refused the answer: {refused}"));
        }
    }
}
