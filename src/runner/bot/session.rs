//! Playing a program's turns on a server, through outages and restarts.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::timeout;
use tonic::Streaming;

use super::fault::Fault;
use super::protocol::Turn;
use super::{FailedStart, Pool};
use crate::api::Backoff;
use crate::api::Connection;
use crate::api::Refused;
use crate::api::call;
use crate::api::pb;
use crate::api::pb::stream_turns_response::Item;
use crate::engine::Cell;
use crate::system::printable;

/// A shutdown of the machine or a service signals the bots and us together, and may reach them first.
const TIME_FOR_OWN_SIGNAL: Duration = Duration::from_secs(1);

/// In a game without a clock: how late an answer is still taken.
const LAG_WITHOUT_CLOCK_MS: u32 = 1000;

/// The games that a bot asks for, beyond those of tournaments.
#[derive(Default)]
pub(crate) struct Offer {
    pub ladder: bool,
    pub challenges: Option<pb::ChallengeTerms>,
    /// For each move of a game without a clock.
    pub move_ms: u32,
}

pub(crate) struct Session {
    pub name: String,
    /// Whether the server has a standing ladder.
    pub has_ladder: bool,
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
    offer: Offer,
}

/// What a program is not told about a turn.
struct Table {
    player: u32,
    names: Vec<String>,
    has_clock: bool,
}

impl Session {
    /// Returns once the server counts the bot as connected.
    pub async fn open(connection: Connection, token: String, pool: Arc<Pool>) -> anyhow::Result<Self> {
        Self::open_with(connection, token, pool, Offer::default()).await
    }

    pub async fn open_with(
        connection: Connection,
        token: String,
        pool: Arc<Pool>,
        offer: Offer,
    ) -> anyhow::Result<Self> {
        let bot = Arc::new(Bot { connection, token, pool, offer });
        let mut stream = bot.dial().await?;
        let Some(Item::Connected(connected)) =
            stream.message().await.map_err(Refused)?.and_then(|message| message.item)
        else {
            anyhow::bail!("the server did not greet the bot");
        };
        let has_ladder = connected.ladder.is_some();
        Ok(Self { name: connected.name, has_ladder, bot, stream, tasks: JoinSet::new(), turns: HashMap::new() })
    }

    /// Plays in the tournament with this id, or in all. Returns only if the server refuses the bot for good.
    pub async fn play(mut self, tournament: Option<String>) -> anyhow::Result<()> {
        let is_ours = |game: &pb::Game| tournament.is_none() || game.labels.get("tournament") == tournament.as_ref();
        let mut backoff = Backoff::default();
        loop {
            while let Some(message) = self.next_message().await? {
                match message.item {
                    Some(Item::Connected(connected)) => {
                        self.name = connected.name;
                        self.drop_missed_games(&connected.game_ids)
                    }
                    Some(Item::Turn(turn)) if turn.game.as_ref().is_some_and(is_ours) => {
                        self.take_turn(turn).context("the server sent a turn that cannot be read")?
                    }
                    Some(Item::GameOver(pb::BotGame { game: Some(game), player })) if is_ours(&game) => {
                        self.end_game(&game, player)
                    }
                    _ => {}
                }
            }
            backoff.wait().await;
            self.stream = self.bot.dial().await.map_err(|refused| self.explain(refused))?;
        }
    }

    /// For a bot that the server has let in before.
    fn explain(&self, refused: Refused) -> anyhow::Error {
        let name = printable(&self.name);
        match &*refused.reason() {
            "TOKEN_INVALID" => anyhow!("{name}'s token has been reset, so it needs the new one to play on: {refused}"),
            "BOT_BANNED" => anyhow!("an admin of the server has banned {name}, so it cannot play on"),
            _ => refused.into(),
        }
    }

    fn end_game(&mut self, game: &pb::Game, player: u32) {
        // A challenger may have given the bot several seats, of which another plays on.
        let is_over = |turn: &Turn| turn.player() == Some(player) || game.status() == pb::GameStatus::Finished;
        let ended = self.turns.get(&game.id).is_some_and(|(turn, _)| is_over(turn));
        let unanswered = ended.then(|| self.turns.remove(&game.id)).flatten().filter(|(_, task)| !task.is_finished());
        self.bot.note_out(game, player, unanswered.inspect(|(_, task)| task.abort()).map(|(turn, _)| turn));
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
        for (game_id, (turn, task)) in self.turns.extract_if(|id, _| !running.contains(id)) {
            task.abort();
            let (bot, request) = (self.bot.clone(), pb::GetGameRequest { game_id, ..Default::default() });
            self.tasks.spawn(async move {
                let connection = &bot.connection;
                if let Ok(pb::GetGameResponse { game: Some(game), .. }) =
                    call!(connection.games().get_game(request)).await
                {
                    bot.note_out(&game, turn.player().unwrap_or(0), None);
                }
            });
        }
    }

    fn take_turn(&mut self, pb::BotGame { game, player }: pb::BotGame) -> Option<()> {
        let game = game?;
        let seat = (player as usize).checked_sub(1)?;
        let clock = game.seats.get(seat)?.clock.or(game.clock);
        let (time_left_ms, increment_ms, lag_ms) = match clock {
            Some(clock) => (*game.time_left_ms.get(seat)?, clock.increment_ms, clock.lag_ms()),
            None => (self.bot.offer.move_ms, 0, LAG_WITHOUT_CLOCK_MS),
        };
        let (ply, position) = (game.ply(), game.notation.parse().ok()?);
        let turn = Turn { game_id: game.id, ply, position, time_left_ms, increment_ms, lag_ms };
        let table =
            Table { player, names: game.seats.into_iter().map(|seat| seat.name).collect(), has_clock: clock.is_some() };
        // A new stream tells again of a turn that is being thought about.
        if self.turns.get(&turn.game_id).is_none_or(|(last, task)| last.ply != turn.ply || task.is_finished()) {
            let task = self.tasks.spawn(self.bot.clone().answer(turn.clone(), table));
            self.turns.insert(turn.game_id.clone(), (turn, task));
        }
        Some(())
    }
}

impl Bot {
    async fn dial(&self) -> Result<Streaming<pb::StreamTurnsResponse>, Refused> {
        let (connection, Offer { ladder, challenges, .. }) = (&self.connection, &self.offer);
        let request = pb::StreamTurnsRequest {
            token: self.token.clone(),
            ladder: *ladder,
            challenges: challenges.clone(),
            ..Default::default()
        };
        call!(connection.tournaments().stream_turns(request)).await
    }

    fn note_out(&self, game: &pb::Game, player: u32, unanswered: Option<Turn>) {
        if let Some(seat) = game.seats.get((player as usize).wrapping_sub(1)).filter(|_| !game.aborted) {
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
        let reason = match fault {
            Fault::TooSlow(_) => pb::OutReason::Resigned,
            _ if fault.is_bad_answer() => pb::OutReason::IllegalMove,
            _ => pb::OutReason::Crashed,
        };
        self.pool.log.note_forfeit(&turn.game_id, reason, fault, Some((turn.ply, &turn.position)));
        self.pool.prepare_to_forfeit().await;
        reason
    }

    /// `None` if the organiser has aborted the game, because no bot of it can start.
    async fn choose(&self, turn: &Turn, table: &Table) -> Option<Result<Cell, Fault>> {
        let is_aborted = || FailedStart::report(&self.pool, turn, &table.names);
        if self.pool.hangs_on_starting() && is_aborted().await {
            return None;
        }
        // Without a clock, the server would wait for ever on a program that hangs.
        let time = Duration::from_millis(u64::from(turn.time_left_ms) + u64::from(turn.lag_ms));
        let chosen = timeout(if table.has_clock { Duration::MAX } else { time }, self.pool.choose(turn)).await;
        match chosen.unwrap_or(Err(Fault::TooSlow(turn.time_left_ms))) {
            Err(_) if self.pool.cannot_start() && is_aborted().await => None,
            chosen => Some(chosen),
        }
    }

    async fn answer(self: Arc<Self>, turn: Turn, table: Table) {
        let Some(chosen) = self.choose(&turn, &table).await else { return };
        let (connection, token, game_id) = (&self.connection, self.token.clone(), turn.game_id.clone());
        let sent = match chosen {
            Ok(cell) => {
                let cell = Some(pb::Cell { row: Some(cell.row.into()), col: Some(cell.col.into()) });
                let request = pb::MoveRequest {
                    game_id,
                    token,
                    cell,
                    ply: Some(turn.ply),
                    player: Some(table.player),
                    ..Default::default()
                };
                call!(connection.games().r#move(request)).await.map(drop)
            }
            Err(fault) => {
                let reason = self.forfeit(&turn, fault).await;
                let request = pb::ResignRequest { game_id, token, reason: reason.into(), ..Default::default() };
                call!(connection.games().resign(request)).await.map(drop)
            }
        };
        if let Err(refused) = sent {
            let Turn { game_id, ply, .. } = turn;
            self.pool.log.note(format_args!("game {game_id}, ply {ply}: the server refused the answer: {refused}"));
        }
    }
}
