//! The heavy things that one caller can ask of a server.

use std::convert::Infallible;
use std::future::pending;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use futures_util::future::{join_all, try_join_all};
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio_util::sync::CancellationToken;
use tonic::Request;

use crate::api::convert::render_cell;
use crate::api::{Connection, Refused, Target, pb};
use crate::bench::brief_move;
use crate::bench::latency::Calls;
use crate::engine::{Cell, Position};
use crate::game::{Labels, MAX_LABEL_VALUE_CHARS, MAX_LABELS, MAX_NAME_CHARS};

/// It sets off the whole hall of [`corridor`].
const SPARK: Cell = Cell::new(5, 10);
const NEW_GAME: &str = "/chainreaction.v1.GameService/NewGame";

#[derive(Clone, Copy)]
pub(crate) enum Load {
    Alone,
    EngineGames,
    Batches,
    Standings,
    UnreadStreams,
    Listing,
    IdleStreams,
    LongLabels,
    Quotas,
    Suggestions,
}

impl Load {
    pub const ALL: [Self; 10] = [
        Self::Alone,
        Self::EngineGames,
        Self::Batches,
        Self::Standings,
        Self::UnreadStreams,
        Self::Listing,
        Self::IdleStreams,
        Self::LongLabels,
        Self::Quotas,
        Self::Suggestions,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Alone => "alone",
            Self::EngineGames => "engine-games",
            Self::Batches => "batches",
            Self::Standings => "standings",
            Self::UnreadStreams => "unread-streams",
            Self::Listing => "listing",
            Self::IdleStreams => "idle-streams",
            Self::LongLabels => "long-labels",
            Self::Quotas => "quotas",
            Self::Suggestions => "suggestions",
        }
    }

    pub(super) fn server_flags(self) -> &'static [&'static str] {
        if matches!(self, Self::Quotas) { &["--max-live-games", "1000"] } else { &[] }
    }
}

/// A full hall, and a winding corridor that leads to the other player. It makes about the longest cascade there is.
fn corridor() -> String {
    let hall = |first: &str, inside: &str, last: &str| format!("{first}{}{last}/", inside.repeat(18));
    let rows = hall("1A", "2A", "1A") + &hall("2A", "3A", "2A").repeat(9) + &hall("1A", "2A", "2A");
    let (wall, open) = ("#".repeat(19), ".".repeat(20));
    format!("20x20 {rows}{}{}.1B", format!("{wall}./{open}/.{wall}/{open}/").repeat(2), "#".repeat(18))
}

/// Of level-1 bots.
pub(super) fn round_robin(bots: usize) -> pb::TournamentSettings {
    let bot = |number| pb::Entrant { name: format!("bot {number}"), level: 1, ..Default::default() };
    pb::TournamentSettings { name: "bench".into(), bots: (0..bots).map(bot).collect(), ..Default::default() }
}

/// Returns its id and its organiser's token.
async fn create_tournament(
    connection: &Connection,
    settings: pb::TournamentSettings,
) -> Result<(String, String), Refused> {
    let request = pb::CreateTournamentRequest { settings: Some(settings), request_id: String::new() };
    let created = connection.tournaments().create_tournament(request).await.map_err(Refused)?.into_inner();
    Ok((created.tournament.unwrap_or_default().id, created.organiser_token))
}

pub(super) async fn start_tournament(
    connection: &Connection,
    settings: pb::TournamentSettings,
) -> Result<(String, String), Refused> {
    let (id, token) = create_tournament(connection, settings).await?;
    let request = pb::StartTournamentRequest { tournament_id: id.clone(), token: token.clone() };
    connection.tournaments().start_tournament(request).await.map_err(Refused).map(|_| (id, token))
}

pub(super) struct Neighbour {
    server: Target,
    percent: u32,
    /// Cancelled once the load has been set up, and begins.
    pub is_ready: CancellationToken,
    /// The calls that were answered, and how many were refused or ran out of time.
    calls: Mutex<(Calls, usize)>,
}

impl Neighbour {
    pub fn new(server: Target, percent: u32) -> Self {
        Self { server, percent, is_ready: CancellationToken::new(), calls: Mutex::default() }
    }

    pub fn take_calls(&self) -> (Calls, usize) {
        std::mem::take(&mut self.calls.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn scaled(&self, count: usize) -> usize {
        (count * self.percent as usize).div_ceil(100)
    }

    /// Ends only by failing.
    pub async fn apply(&self, load: Load) -> Result<Infallible> {
        let connection = &self.server.connect().await?;
        match load {
            Load::Alone => {}
            Load::EngineGames => self.start_engine_games(connection).await,
            Load::Batches => self.apply_batches(connection).await?,
            Load::Standings => self.get_standings(connection).await?,
            Load::UnreadStreams => return self.leave_streams_unread(connection).await,
            Load::Listing => self.list_by_two_labels(connection).await?,
            Load::IdleStreams => return self.watch_idle_tournament(connection).await,
            Load::LongLabels => self.create_games_with_long_labels(connection).await?,
            Load::Quotas => self.use_up_quotas(connection).await,
            Load::Suggestions => {
                let subject = Some(pb::suggest_move_request::Subject::Notation(corridor()));
                let request = pb::SuggestMoveRequest { subject, time_ms: 1, ..Default::default() };
                self.keep_calling(1, connection, "/chainreaction.v1.GameService/SuggestMove", request, None).await;
            }
        }
        self.hold(()).await
    }

    async fn hold(&self, _held: impl Sized) -> Result<Infallible> {
        self.is_ready.cancel();
        pending().await
    }

    async fn call(&self, connection: &Connection, path: &'static str, request: Request<impl prost::Message + 'static>) {
        let began = Instant::now();
        let answer = brief_move::call::<()>(connection, path, request).await;
        let mut calls = self.calls.lock().unwrap_or_else(PoisonError::into_inner);
        match answer {
            Ok(()) => calls.0.latencies.push(began.elapsed()),
            Err(_) => calls.1 += 1,
        }
    }

    /// Keeps `count` such calls in flight for ever.
    async fn keep_calling(
        &self,
        count: usize,
        connection: &Connection,
        path: &'static str,
        message: impl prost::Message + Clone + 'static,
        deadline: Option<Duration>,
    ) {
        let keep_calling = async |_| loop {
            let mut request = Request::new(message.clone());
            deadline.into_iter().for_each(|deadline| request.set_timeout(deadline));
            self.call(connection, path, request).await;
        };
        self.is_ready.cancel();
        join_all((0..self.scaled(count)).map(keep_calling)).await;
    }

    async fn start_engine_games(&self, connection: &Connection) {
        let request = pb::NewGameRequest {
            seats: vec![pb::Seat { level: 10, ..Default::default() }; 2],
            clock: Some(pb::Clock { initial_ms: 10_000, increment_ms: 100, ..Default::default() }),
            ..Default::default()
        };
        self.is_ready.cancel();
        join_all((0..self.scaled(2000)).map(|_| self.call(connection, NEW_GAME, Request::new(request.clone())))).await;
    }

    async fn apply_batches(&self, connection: &Connection) -> Result<()> {
        let position: Position = corridor().parse()?;
        let (board, mut squares) = (position.board(), vec![0; position.board().area()]);
        let (count, spark) = ((2 << 20) / board.area(), board.index(SPARK).unwrap_or_default() as u16);
        let squares = position.pack(&mut squares).squares.repeat(count);
        let holes = board.holes().iter().copied().map(render_cell).collect();
        let request = pb::ApplyMovesRequest {
            board: Some(pb::Board { rows: board.rows(), cols: board.cols(), holes, ..Default::default() }),
            positions: Some(pb::PackedPositions { squares, to_move: vec![1; count], out: Vec::new() }),
            moves: spark.to_le_bytes().repeat(count),
            ..Default::default()
        };
        let deadline = Some(Duration::from_secs(2));
        self.keep_calling(8, connection, "/chainreaction.v1.EngineService/ApplyMoves", request, deadline).await;
        Ok(())
    }

    async fn get_standings(&self, connection: &Connection) -> Result<()> {
        let settings = pb::TournamentSettings {
            board: "2x2".into(),
            games: 1,
            concurrency: 256,
            ..round_robin(self.scaled(256).max(2))
        };
        let (tournament_id, _) = start_tournament(connection, settings).await?;
        let request = pb::StreamTournamentRequest { tournament_id: tournament_id.clone(), after_sequence: 0 };
        let mut events = connection.tournaments().stream_tournament(request).await.map_err(Refused)?.into_inner();
        while events.message().await.map_err(Refused)?.is_some() {}
        let request = pb::GetStandingsRequest { tournament_id };
        self.keep_calling(300, connection, "/chainreaction.v1.TournamentService/GetStandings", request, None).await;
        Ok(())
    }

    async fn leave_streams_unread(&self, connection: &Connection) -> Result<Infallible> {
        let request = pb::NewGameRequest { notation: corridor(), ..Default::default() };
        let created = connection.games().new_game(request).await.map_err(Refused)?.into_inner();
        let (game_id, token, cell) =
            (created.game.unwrap_or_default().id, created.host_token, Some(render_cell(SPARK)));
        let request =
            pb::MoveRequest { game_id: game_id.clone(), token, cell, ply: None, player: None, ..Default::default() };
        connection.games().r#move(request).await.map_err(Refused)?;
        // A connection each, so that none waits for another's flow control.
        let open = async |_| {
            let request =
                pb::StreamEventsRequest { game_id: game_id.clone(), wave_effects: true, ..Default::default() };
            anyhow::Ok(self.server.connect().await?.games().stream_events(request).await.map_err(Refused)?)
        };
        self.is_ready.cancel();
        self.hold(try_join_all((0..self.scaled(200)).map(open)).await?).await
    }

    async fn create_games(
        &self,
        connection: &Connection,
        count: usize,
        labels: impl Fn(usize) -> Labels,
    ) -> Result<()> {
        let request = |number| {
            Request::new(pb::NewGameRequest { notation: "2x2".into(), labels: labels(number), ..Default::default() })
        };
        let created = stream::iter(0..self.scaled(count))
            .map(|number| brief_move::call::<()>(connection, NEW_GAME, request(number)));
        Ok(created.buffer_unordered(64).try_collect::<()>().await.map_err(Refused)?)
    }

    async fn list_by_two_labels(&self, connection: &Connection) -> Result<()> {
        // The common label comes first in the order of their keys, and the rare one is on the oldest games.
        let labels = |count| {
            [("common", "yes"), ("rare", "yes")]
                .into_iter()
                .take(count)
                .map(|(key, value)| (key.into(), value.into()))
                .collect()
        };
        self.create_games(connection, 500_000, |number| labels(if number < 5 { 2 } else { 1 })).await?;
        let request = pb::ListGamesRequest { labels: labels(2), ..Default::default() };
        self.keep_calling(12, connection, "/chainreaction.v1.GameService/ListGames", request, None).await;
        Ok(())
    }

    async fn watch_idle_tournament(&self, connection: &Connection) -> Result<Infallible> {
        let (tournament_id, _) = create_tournament(connection, round_robin(2)).await?;
        let open = async |_| {
            let request = pb::StreamTournamentRequest { tournament_id: tournament_id.clone(), after_sequence: 0 };
            connection.tournaments().stream_tournament(request).await.map_err(Refused)
        };
        self.hold(stream::iter(0..self.scaled(9000)).map(open).buffer_unordered(64).try_collect::<Vec<_>>().await?)
            .await
    }

    async fn create_games_with_long_labels(&self, connection: &Connection) -> Result<()> {
        let label = |number| (format!("{number:0MAX_NAME_CHARS$}"), "v".repeat(MAX_LABEL_VALUE_CHARS));
        self.create_games(connection, 50_000, |_| (0..MAX_LABELS).map(label).collect()).await
    }

    async fn use_up_quotas(&self, connection: &Connection) {
        join_all((0..1000).map(|_| self.call(connection, NEW_GAME, Request::new(pb::NewGameRequest::default())))).await;
        // A bot that never comes keeps a tournament running, and costs the server nothing.
        let absent = pb::RegisterBotRequest { name: "bot 0".into(), request_id: String::new() };
        self.call(connection, "/chainreaction.v1.TournamentService/RegisterBot", Request::new(absent)).await;
        let clock = Some(pb::Clock { initial_ms: 3_600_000, ..Default::default() });
        let mut settings = pb::TournamentSettings { clock, absence_ms: 3_600_000, concurrency: 1, ..round_robin(2) };
        settings.bots[0].level = 0;
        while start_tournament(connection, settings.clone()).await.is_ok() {}
    }
}
