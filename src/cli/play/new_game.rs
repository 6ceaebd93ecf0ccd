//! The flags that describe a new game, and creating it.

use anyhow::{Context, Result, ensure};
use uuid::Uuid;

use super::seat::{self, Occupant, Seat};
use crate::cli::client::{Connection, call};
use crate::cli::{Start, games, tournament};
use crate::grpc::pb;
use crate::grpc::pb::describe_position_request::Subject;

#[derive(clap::Args)]
pub(super) struct NewGame {
    #[command(flatten)]
    start: Start,
    /// Who plays, once for each player in turn: human[:NAME] at this keyboard, engine[:LEVEL[:NAME]], or open[:NAME]
    /// for somebody to join. The engine takes any seats that are left [default: human]
    #[arg(long = "seat", value_name = "WHO")]
    seats: Vec<Seat>,
    /// The engine's strength, 1 to 10, where a seat does not say
    #[arg(long, default_value_t = 3, value_parser = seat::level)]
    level: u32,
    /// Each player's time, such as 5m, 3m+2s or 10s/move [default: as long as they like]
    #[arg(long, value_name = "TIME", value_parser = clock)]
    clock: Option<pb::Clock>,
    /// Tag the game, for `games list`; may be repeated
    #[arg(long = "label", value_name = "KEY=VALUE", value_parser = games::label, conflicts_with = "load")]
    labels: Vec<(String, String)>,
    /// Leave the game out of the server's list
    #[arg(long, requires = "server")]
    unlisted: bool,
}

fn clock(text: &str) -> Result<pb::Clock, String> {
    let control = tournament::clock(text)?;
    let (initial_ms, increment_ms, move_ms) = (control.initial_ms, control.increment_ms, control.move_ms);
    Ok(pb::Clock { initial_ms, increment_ms, move_ms, lag_ms: None })
}

impl NewGame {
    pub const FLAGS: [&str; 7] = ["board", "players", "seats", "level", "clock", "labels", "unlisted"];

    pub fn has_open_seat(&self) -> bool {
        self.seats.iter().any(|seat| seat.occupant == Occupant::Open)
    }

    /// One for each player. `name` goes to the first person here who has none.
    pub fn seats(&self, players: usize, name: Option<&str>) -> Result<Vec<pb::Seat>> {
        let mut seats = if self.seats.is_empty() { vec![Seat::unnamed(Occupant::Human)] } else { self.seats.clone() };
        ensure!(seats.len() <= players, "--seat is given {} times, but the game has {players} players", seats.len());
        seats.resize(players, Seat::unnamed(Occupant::Engine(None)));
        if let Some(name) = name {
            let own = seats.iter_mut().find(|seat| **seat == Seat::unnamed(Occupant::Human));
            own.context("--name needs a --seat human that has no name of its own")?.name = name.into();
        }
        Ok(seats.into_iter().map(|seat| seat.message(self.level)).collect())
    }

    pub async fn create(&self, connection: &Connection, name: Option<&str>) -> Result<pb::NewGameResponse> {
        let mut notation = self.start.notation();
        if self.seats.len() > 2 && !notation.to_lowercase().contains("players=") {
            notation += &format!(" players={}", self.seats.len());
        }
        let request = pb::DescribePositionRequest { subject: Some(Subject::Notation(notation)) };
        let start = call!(connection.engine().describe_position(request)).await?.position.unwrap_or_default();
        let request = pb::NewGameRequest {
            seats: self.seats(start.places.len(), name)?,
            start: Some(start),
            clock: self.clock,
            labels: self.labels.iter().cloned().collect(),
            unlisted: self.unlisted,
            request_id: Uuid::new_v4().to_string(),
            ..Default::default()
        };
        Ok(call!(connection.games().new_game(request)).await?)
    }
}
