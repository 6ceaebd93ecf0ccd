//! A game's events, in order and without gaps, however often the connection breaks.

use tokio::sync::mpsc;
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use super::clocks::Clocks;
use crate::api::Connection;
use crate::api::Refused;
use crate::api::pb;
use crate::api::pb::event::Kind;
use crate::api::pb::stream_events_response::Item;
use crate::api::{Backoff, retry_if};

/// Further events stay with the server until these have been shown.
const MAX_QUEUED: usize = 32;
/// Of a longer cascade, only the start and the outcome are shown.
const MAX_WAVES: usize = 120;

pub(super) enum Update {
    /// With when it arrived.
    Event(Box<pb::Event>, Instant),
    /// Events say what the clocks read at the time, and this what they read now.
    Connected(Clocks),
    Lost,
}

pub(super) struct Feed {
    updates: mpsc::Receiver<Result<Update, Refused>>,
    _task: AbortOnDropHandle<()>,
}

impl Feed {
    pub fn start(connection: Connection, request: pb::StreamEventsRequest) -> Self {
        let (sender, updates) = mpsc::channel(MAX_QUEUED);
        let follower = Follower { connection, request, sender, is_lost: false };
        Self { updates, _task: AbortOnDropHandle::new(tokio::spawn(follower.run())) }
    }

    /// After the game's last event, it waits for ever.
    pub async fn next(&mut self) -> Result<Update, Refused> {
        match self.updates.recv().await {
            Some(update) => update,
            None => std::future::pending().await,
        }
    }

    pub fn backlog(&self) -> usize {
        self.updates.len()
    }

    pub fn is_far_behind(&self) -> bool {
        self.backlog() > MAX_QUEUED * 3 / 4
    }
}

struct Follower {
    connection: Connection,
    /// Its `after_sequence` moves on with each event.
    request: pb::StreamEventsRequest,
    sender: mpsc::Sender<Result<Update, Refused>>,
    is_lost: bool,
}

impl Follower {
    async fn run(mut self) {
        let mut backoff = Backoff::default();
        loop {
            match self.follow().await.map_err(Refused) {
                Ok(()) => return,
                Err(refused) if !refused.is_transient() => return self.send(Err(refused)).await,
                Err(_) if self.is_lost => {}
                Err(_) => {
                    self.is_lost = true;
                    self.send(Ok(Update::Lost)).await;
                }
            }
            backoff.wait().await;
        }
    }

    /// Until the game is over or the stream breaks.
    async fn follow(&mut self) -> Result<(), tonic::Status> {
        let mut stream = self.connection.games().stream_events(self.request.clone()).await?.into_inner();
        let game = self.read_game().await?;
        let mut is_over = game.status() == pb::GameStatus::Finished;
        self.is_lost = false;
        self.send(Ok(Update::Connected(Clocks::of(&game)))).await;
        while let Some(message) = stream.message().await? {
            let Some(Item::Event(mut event)) = message.item else { continue };
            match &mut event.kind {
                Some(Kind::MovePlayed(played)) => {
                    played.waves.truncate(MAX_WAVES);
                    played.waves.shrink_to_fit();
                }
                Some(Kind::GameEnded(_)) => is_over = true,
                _ => {}
            }
            self.request.after_sequence = event.sequence;
            self.send(Ok(Update::Event(Box::new(event), Instant::now()))).await;
        }
        // A proxy may end a stream as if it were complete.
        let is_complete = is_over && self.request.after_sequence >= game.last_sequence;
        if is_complete { Ok(()) } else { Err(tonic::Status::unavailable("the stream ended early")) }
    }

    /// Waits out a limit on calls, since opening the stream again would spend the allowance. It reports an outage.
    async fn read_game(&self) -> Result<pb::Game, tonic::Status> {
        let attempt = || {
            let (mut games, game_id) = (self.connection.games(), self.request.game_id.clone());
            async move { games.get_game(pb::GetGameRequest { game_id, ..Default::default() }).await }
        };
        let answer = retry_if(|refused| refused.0.code() == tonic::Code::ResourceExhausted, attempt).await;
        answer.map(|answer| answer.game.unwrap_or_default()).map_err(|Refused(status)| status)
    }

    async fn send(&self, update: Result<Update, Refused>) {
        // The receiver goes only together with this task.
        let _ = self.sender.send(update).await;
    }
}
