//! Playing a program's turns on a server, through outages and restarts.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tokio::task::{AbortHandle, JoinSet};
use tonic::Streaming;

use super::Pool;
use super::fault::Fault;
use super::protocol::Turn;
use crate::api::Backoff;
use crate::api::Connection;
use crate::api::Refused;
use crate::api::call;
use crate::api::pb;
use crate::api::pb::stream_turns_response::Item;

/// A shutdown of the machine or a service signals the bots and us together, and may reach them first.
const TIME_FOR_OWN_SIGNAL: Duration = Duration::from_secs(1);

pub(crate) struct Session {
    pub name: String,
    bot: Arc<Bot>,
    stream: Streaming<pb::StreamTurnsResponse>,
    tasks: JoinSet<()>,
    /// By game: the latest turn, and the task that answers it.
    turns: HashMap<String, (Turn, AbortHandle)>,
}

impl Drop for Session {
    /// Or the processes that are killed with the tasks would be replaced.
    fn drop(&mut self) {
        self.bot.pool.close();
    }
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
        let mut backoff = Backoff::default();
        loop {
            while let Some(message) = self.next_message().await? {
                match message.item {
                    Some(Item::Connected(connected)) => self.drop_missed_games(&connected.game_ids),
                    Some(Item::Turn(turn)) if turn.game.as_ref().is_some_and(is_ours) => {
                        self.take_turn(turn).context("the server sent a turn that cannot be read")?
                    }
                    Some(Item::GameOver(pb::BotGame { game: Some(game), .. })) if is_ours(&game) => {
                        let unanswered = self.turns.remove(&game.id).filter(|(_, task)| !task.is_finished());
                        let turn = unanswered.inspect(|(_, task)| task.abort()).map(|(turn, _)| turn);
                        self.bot.note_out(&game, &self.name, turn);
                    }
                    _ => {}
                }
            }
            backoff.wait().await;
            self.stream = self.bot.dial().await?;
        }
    }

    /// `None` if the stream has broken. A panic in one of our tasks is an error, or it would pass for the bot's silence.
    async fn next_message(&mut self) -> anyhow::Result<Option<pb::StreamTurnsResponse>> {
        loop {
            tokio::select! {
                message = self.stream.message() => return Ok(message.ok().flatten()),
                Some(ended) = self.tasks.join_next() => match ended {
                    Err(error) if error.is_panic() => return Err(error.into()),
                    _ => {}
                },
            }
        }
    }

    /// Those that ended while the stream was broken.
    fn drop_missed_games(&mut self, running: &[String]) {
        for (game_id, (_, task)) in self.turns.extract_if(|id, _| !running.contains(id)) {
            task.abort();
            let (bot, name, request) = (self.bot.clone(), self.name.clone(), pb::GetGameRequest { game_id });
            self.tasks.spawn(async move {
                let connection = &bot.connection;
                if let Ok(pb::GetGameResponse { game: Some(game), .. }) =
                    call!(connection.games().get_game(request)).await
                {
                    bot.note_out(&game, &name, None);
                }
            });
        }
    }

    fn take_turn(&mut self, pb::BotGame { game, player }: pb::BotGame) -> Option<()> {
        let game = game?;
        let turn = Turn {
            ply: game.ply(),
            position: game.notation.parse().ok()?,
            time_left_ms: *game.time_left_ms.get((player as usize).checked_sub(1)?)?,
            increment_ms: game.clock?.increment_ms,
            lag_ms: game.clock?.lag_ms(),
            game_id: game.id,
        };
        // A new stream tells again of a turn that is being thought about.
        if self.turns.get(&turn.game_id).is_none_or(|(last, task)| last.ply != turn.ply || task.is_finished()) {
            let task = self.tasks.spawn(self.bot.clone().answer(turn.clone(), player));
            self.turns.insert(turn.game_id.clone(), (turn, task));
        }
        Some(())
    }
}

impl Bot {
    async fn dial(&self) -> Result<Streaming<pb::StreamTurnsResponse>, Refused> {
        let (connection, request) =
            (&self.connection, pb::StreamTurnsRequest { token: self.token.clone(), ..Default::default() });
        call!(connection.tournaments().stream_turns(request)).await
    }

    fn note_out(&self, game: &pb::Game, name: &str, unanswered: Option<Turn>) {
        if let Some(seat) = game.seats.iter().find(|seat| seat.name == name) {
            self.pool.log.note_out(
                &game.id,
                seat.out_reason(),
                unanswered.as_ref().map(|turn| (turn.ply, &turn.position)),
            );
        }
    }

    /// Notes the forfeit once it is time to tell the server, and returns its reason.
    async fn forfeit(&self, turn: &Turn, fault: Fault) -> pb::OutReason {
        if fault.was_stopped() {
            tokio::time::sleep(TIME_FOR_OWN_SIGNAL.min(Duration::from_millis(turn.time_left_ms.into()) / 4)).await;
        }
        let reason = if fault.is_bad_answer() { pb::OutReason::IllegalMove } else { pb::OutReason::Crashed };
        self.pool.log.note_forfeit(&turn.game_id, reason, fault, Some((turn.ply, &turn.position)));
        self.pool.prepare_to_forfeit().await;
        reason
    }

    async fn answer(self: Arc<Self>, turn: Turn, player: u32) {
        let (connection, token, game_id) = (&self.connection, self.token.clone(), turn.game_id.clone());
        let sent = match self.pool.choose(&turn).await {
            Ok(cell) => {
                let cell = Some(pb::Cell { row: Some(cell.row.into()), col: Some(cell.col.into()) });
                let request = pb::MoveRequest { game_id, token, cell, ply: Some(turn.ply), player: Some(player) };
                call!(connection.games().r#move(request)).await.map(drop)
            }
            Err(fault) => {
                let reason = self.forfeit(&turn, fault).await;
                let request = pb::ResignRequest { game_id, token, reason: reason.into() };
                call!(connection.games().resign(request)).await.map(drop)
            }
        };
        if let Err(refused) = sent {
            let Turn { game_id, ply, .. } = turn;
            self.pool.log.note(format_args!("game {game_id}, ply {ply}: the server refused the answer: {refused}"));
        }
    }
}
