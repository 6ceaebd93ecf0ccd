//! Creating the game that the flags describe.

use anyhow::{Context, Result, ensure};
use uuid::Uuid;

use super::seat::{Occupant, Seat};
use crate::api::Connection;
use crate::api::call;
use crate::api::convert::render_clock;
use crate::api::pb;
use crate::api::pb::describe_position_request::Subject;
use crate::game::TimeControl;

pub(crate) struct NewGame {
    /// The starting position.
    pub notation: String,
    pub seats: Vec<Seat>,
    /// For the engine seats that have none of their own.
    pub level: u32,
    pub clock: Option<TimeControl>,
    pub labels: Vec<(String, String)>,
    pub unlisted: bool,
}

impl NewGame {
    pub fn has(&self, occupant: Occupant) -> bool {
        self.seats.iter().any(|seat| seat.occupant == occupant)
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
        let mut notation = self.notation.clone();
        if self.seats.len() > 2 && !notation.to_lowercase().contains("players=") {
            notation += &format!(" players={}", self.seats.len());
        }
        let request = pb::DescribePositionRequest { subject: Some(Subject::Notation(notation)) };
        let start = call!(connection.engine().describe_position(request)).await?.position.unwrap_or_default();
        let request = pb::NewGameRequest {
            seats: self.seats(start.places.len(), name)?,
            start: Some(start),
            clock: self.clock.map(render_clock),
            labels: self.labels.iter().cloned().collect(),
            unlisted: self.unlisted,
            request_id: Uuid::new_v4().to_string(),
            ..Default::default()
        };
        Ok(call!(connection.games().new_game(request)).await?)
    }
}
