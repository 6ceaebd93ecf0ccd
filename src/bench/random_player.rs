//! A client that plays random games against itself, one call at a time.

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};

use super::brief_move::{self, BriefGame};
use crate::api::Connection;
use crate::api::Refused;
use crate::api::pb;
use crate::engine::Position;

pub(super) struct RandomPlayer {
    pub connection: Connection,
    start: String,
    pub clock: Option<pb::Clock>,
    pub view: pb::GameView,
    rng: fastrand::Rng,
    playing: Option<Playing>,
    pub finished_games: u64,
}

struct Playing {
    game_id: String,
    token: String,
    game: BriefGame,
}

/// Creates a game that says where it came from, and returns it with its host token.
pub(super) async fn new_game(
    connection: &Connection,
    notation: String,
    clock: Option<pb::Clock>,
) -> anyhow::Result<(pb::Game, String)> {
    let labels = [("source".into(), "bench".into())].into();
    let request = pb::NewGameRequest { notation, labels, clock, ..Default::default() };
    let created = connection.games().new_game(request).await.map_err(Refused)?.into_inner();
    Ok((created.game.context("NewGame answered without a game")?, created.host_token))
}

impl RandomPlayer {
    pub fn new(connection: Connection, start: &Position, seed: u64) -> Self {
        let rng = fastrand::Rng::with_seed(seed);
        Self {
            connection,
            start: start.to_string(),
            clock: None,
            view: pb::GameView::Unspecified,
            rng,
            playing: None,
            finished_games: 0,
        }
    }

    async fn take_game(&mut self) -> anyhow::Result<Playing> {
        if let Some(playing) = self.playing.take() {
            return Ok(playing);
        }
        let (game, token) = Box::pin(new_game(&self.connection, self.start.clone(), self.clock)).await?;
        let brief = BriefGame { ply: game.ply(), last_sequence: game.last_sequence, legal_moves: game.legal_moves };
        Ok(Playing { game_id: game.id, token, game: brief })
    }

    /// The game that the next move will be in, and its id.
    pub async fn game(&mut self) -> anyhow::Result<(&BriefGame, &str)> {
        let playing = self.take_game().await?;
        let playing = self.playing.insert(playing);
        Ok((&playing.game, &playing.game_id))
    }

    /// Makes one move, in a new game if need be, and returns how long the move took.
    pub async fn play(&mut self) -> anyhow::Result<Duration> {
        let Playing { game_id, token, game } = self.take_game().await?;
        let index = *self.rng.choice(&game.legal_moves).context("a running game has no legal move")?;
        let (index, ply) = (Some(index), game.ply);
        let request = pb::MoveRequest {
            game_id: game_id.clone(),
            token: token.clone(),
            index,
            ply: Some(ply),
            view: self.view.into(),
            ..Default::default()
        };

        let began = Instant::now();
        let game = brief_move::play(&self.connection, request).await.map_err(Refused)?;
        let latency = began.elapsed();

        ensure!(game.ply == ply + 1, "the move at ply {ply} led to ply {}", game.ply);
        if game.legal_moves.is_empty() {
            self.finished_games += 1;
        } else {
            self.playing = Some(Playing { game_id, token, game });
        }
        Ok(latency)
    }

    /// Deletes the game in progress, which would otherwise count as live for ever.
    pub async fn leave(&mut self) -> anyhow::Result<()> {
        if let Some(Playing { game_id, token, .. }) = self.playing.take() {
            self.connection
                .games()
                .delete_game(pb::DeleteGameRequest { game_id, token, last_sequence: None })
                .await
                .map_err(Refused)?;
        }
        Ok(())
    }
}
