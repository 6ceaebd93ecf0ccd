//! Reading a stream of events.

use tonic::{Status, Streaming};

use super::event::Kind;
use super::stream_events_response::Item;
use super::*;

/// From the first event.
pub fn watch(table: &Table) -> StreamEventsRequest {
    StreamEventsRequest { game_id: table.id.clone(), ..default() }
}

#[derive(Debug)]
pub struct Watcher(Streaming<StreamEventsResponse>);

impl From<Streaming<StreamEventsResponse>> for Watcher {
    fn from(stream: Streaming<StreamEventsResponse>) -> Self {
        Self(stream)
    }
}

impl Watcher {
    /// The next event or heartbeat; `None` at the end.
    pub async fn item(&mut self) -> Result<Option<Item>, Status> {
        Ok(patiently(self.0.message()).await?.map(|message| message.item.unwrap()))
    }

    /// The next event; `None` at the end.
    pub async fn next(&mut self) -> Result<Option<Event>, Status> {
        patiently(async {
            loop {
                match self.item().await? {
                    Some(Item::Heartbeat(_)) => {}
                    Some(Item::Event(event)) => return Ok(Some(event)),
                    None => return Ok(None),
                }
            }
        })
        .await
    }

    pub async fn take(&mut self, count: usize) -> Vec<Event> {
        let mut events = Vec::new();
        while events.len() < count {
            events.push(self.next().await.unwrap().expect("the stream ended early"));
        }
        events
    }

    /// Reads on, and expects the stream to end well.
    pub async fn rest(mut self) -> Vec<Event> {
        let mut events = Vec::new();
        while let Some(event) = self.next().await.unwrap() {
            events.push(event);
        }
        events
    }
}

impl Event {
    pub fn as_move(&self) -> Option<&MovePlayed> {
        match &self.kind {
            Some(Kind::MovePlayed(played)) => Some(played),
            _ => None,
        }
    }
}

/// A few words for each event, to compare at a glance.
pub fn outline(events: &[Event]) -> Vec<String> {
    let words = |event: &Event| match event.kind.as_ref().unwrap() {
        Kind::GameStarted(_) => "started".into(),
        Kind::SeatTaken(seat) => format!("{} taken by {}", seat.player, seat.name),
        Kind::SeatFreed(seat) => format!("{} freed as {:?}", seat.player, seat.name),
        Kind::MovePlayed(played) => format!("{} plays {:?}", played.player, played.cell.unwrap().pair()),
        Kind::PlayerOut(out) => format!("{} {:?}, place {}", out.player, out.reason(), out.place).to_lowercase(),
        Kind::GameEnded(end) => format!("{} wins", end.winner),
    };
    events.iter().map(words).collect()
}
