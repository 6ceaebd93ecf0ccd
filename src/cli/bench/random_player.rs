//! A client that plays random games against itself, one call at a time.

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};

use crate::cli::client::{Connection, Refused};
use crate::engine::Position;
use crate::grpc::pb;

pub(super) struct RandomPlayer {
    pub connection: Connection,
    start: String,
    rng: fastrand::Rng,
    /// The game in progress, and its host token.
    playing: Option<(pb::Game, String)>,
    pub finished_games: u64,
}

/// Creates a game that says where it came from, and returns it with its host token.
pub(super) async fn new_game(connection: &Connection, notation: String) -> anyhow::Result<(pb::Game, String)> {
    let labels = [("source".into(), "bench".into())].into();
    let request = pb::NewGameRequest { notation, labels, ..Default::default() };
    let created = connection.games().new_game(request).await.map_err(Refused)?.into_inner();
    Ok((created.game.context("NewGame answered without a game")?, created.host_token))
}

impl RandomPlayer {
    pub fn new(connection: Connection, start: &Position, seed: u64) -> Self {
        let rng = fastrand::Rng::with_seed(seed);
        Self { connection, start: start.to_string(), rng, playing: None, finished_games: 0 }
    }

    async fn take_game(&mut self) -> anyhow::Result<(pb::Game, String)> {
        match self.playing.take() {
            Some(playing) => Ok(playing),
            None => new_game(&self.connection, self.start.clone()).await,
        }
    }

    /// The game that the next move will be in.
    pub async fn game(&mut self) -> anyhow::Result<&pb::Game> {
        let playing = self.take_game().await?;
        Ok(&self.playing.insert(playing).0)
    }

    /// Makes one move, in a new game if need be, and returns how long the move took.
    pub async fn play(&mut self) -> anyhow::Result<Duration> {
        let (game, token) = self.take_game().await?;
        let cols = game.position.as_ref().and_then(|position| position.board.as_ref()).context("no board")?.cols;
        let index = *self.rng.choice(&game.legal_moves).context("a running game has no legal move")?;
        let (cell, ply) = (pb::Cell { row: Some(index / cols), col: Some(index % cols) }, game.ply());
        let request =
            pb::MoveRequest { game_id: game.id, token: token.clone(), cell: Some(cell), ply: Some(ply), player: None };

        let began = Instant::now();
        let answer = self.connection.games().r#move(request).await.map_err(Refused)?;
        let latency = began.elapsed();

        let game = answer.into_inner().game.context("Move answered without a game")?;
        ensure!(game.ply() == ply + 1, "the move at ply {ply} led to ply {}", game.ply());
        match game.status() {
            pb::GameStatus::Finished => self.finished_games += 1,
            _ => self.playing = Some((game, token)),
        }
        Ok(latency)
    }

    /// Deletes the game in progress, which would otherwise count as live for ever.
    pub async fn leave(&mut self) -> anyhow::Result<()> {
        if let Some((game, token)) = self.playing.take() {
            self.connection
                .games()
                .delete_game(pb::DeleteGameRequest { game_id: game.id, token })
                .await
                .map_err(Refused)?;
        }
        Ok(())
    }
}
