//! Making calls. A request's type chooses its RPC.

use std::fmt::Debug;

use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::Endpoint;
use tonic::{Status, Streaming};

use super::analysis_service_client::AnalysisServiceClient;
use super::engine_service_client::EngineServiceClient;
use super::events::Watcher;
use super::game_service_client::GameServiceClient;
use super::tournament_service_client::TournamentServiceClient;
use super::*;

pub type Channel = InterceptedService<tonic::transport::Channel, Authorization>;

#[derive(Clone)]
pub struct Authorization(Option<AsciiMetadataValue>);

impl Interceptor for Authorization {
    fn call(&mut self, mut request: tonic::Request<()>) -> Result<tonic::Request<()>, Status> {
        self.0.clone().map(|header| request.metadata_mut().insert("authorization", header));
        Ok(request)
    }
}

pub trait Call: Debug {
    type Reply: Debug;

    async fn send(self, channel: Channel) -> Result<Self::Reply, Status>;
}

macro_rules! calls {
    ($($client:ident.$method:ident($request:ty) -> $reply:ty;)+) => {$(
        impl Call for $request {
            type Reply = $reply;

            async fn send(self, channel: Channel) -> Result<$reply, Status> {
                $client::new(channel).$method(self).await.map(|response| response.into_inner().into())
            }
        }
    )+};
}

calls! {
    TournamentServiceClient.register_bot(RegisterBotRequest) -> RegisterBotResponse;
    TournamentServiceClient.get_bot(GetBotRequest) -> GetBotResponse;
    TournamentServiceClient.list_bots(ListBotsRequest) -> ListBotsResponse;
    TournamentServiceClient.stream_turns(StreamTurnsRequest) -> Streaming<StreamTurnsResponse>;
    TournamentServiceClient.create_tournament(CreateTournamentRequest) -> CreateTournamentResponse;
    TournamentServiceClient.start_tournament(StartTournamentRequest) -> StartTournamentResponse;
    TournamentServiceClient.pause_tournament(PauseTournamentRequest) -> PauseTournamentResponse;
    TournamentServiceClient.resume_tournament(ResumeTournamentRequest) -> ResumeTournamentResponse;
    TournamentServiceClient.cancel_tournament(CancelTournamentRequest) -> CancelTournamentResponse;
    TournamentServiceClient.get_tournament(GetTournamentRequest) -> GetTournamentResponse;
    TournamentServiceClient.list_tournaments(ListTournamentsRequest) -> ListTournamentsResponse;
    TournamentServiceClient.list_pairings(ListPairingsRequest) -> ListPairingsResponse;
    TournamentServiceClient.list_tournament_games(ListTournamentGamesRequest) -> ListTournamentGamesResponse;
    TournamentServiceClient.get_standings(GetStandingsRequest) -> GetStandingsResponse;
    TournamentServiceClient.stream_tournament(StreamTournamentRequest) -> Streaming<StreamTournamentResponse>;
    TournamentServiceClient.withdraw_bot(WithdrawBotRequest) -> WithdrawBotResponse;
    TournamentServiceClient.replay_games(ReplayGamesRequest) -> ReplayGamesResponse;
    TournamentServiceClient.abort_games(AbortGamesRequest) -> AbortGamesResponse;
    TournamentServiceClient.update_tournament(UpdateTournamentRequest) -> UpdateTournamentResponse;
    TournamentServiceClient.reset_bot_token(ResetBotTokenRequest) -> ResetBotTokenResponse;
    TournamentServiceClient.update_bot(UpdateBotRequest) -> UpdateBotResponse;
    TournamentServiceClient.list_rating_history(ListRatingHistoryRequest) -> ListRatingHistoryResponse;
    GameServiceClient.new_game(NewGameRequest) -> NewGameResponse;
    GameServiceClient.r#move(MoveRequest) -> MoveResponse;
    GameServiceClient.r#move(tonic::Request<MoveRequest>) -> MoveResponse;
    GameServiceClient.stream_events(StreamEventsRequest) -> Watcher;
    GameServiceClient.suggest_move(SuggestMoveRequest) -> SuggestMoveResponse;
    GameServiceClient.suggest_move(tonic::Request<SuggestMoveRequest>) -> SuggestMoveResponse;
    GameServiceClient.get_game(GetGameRequest) -> GetGameResponse;
    GameServiceClient.resign(ResignRequest) -> ResignResponse;
    GameServiceClient.join_game(JoinGameRequest) -> JoinGameResponse;
    GameServiceClient.leave_game(LeaveGameRequest) -> LeaveGameResponse;
    GameServiceClient.offer_rematch(OfferRematchRequest) -> OfferRematchResponse;
    GameServiceClient.get_rematch(GetRematchRequest) -> GetRematchResponse;
    GameServiceClient.decline_rematch(DeclineRematchRequest) -> DeclineRematchResponse;
    GameServiceClient.list_games(ListGamesRequest) -> ListGamesResponse;
    GameServiceClient.delete_game(DeleteGameRequest) -> DeleteGameResponse;
    GameServiceClient.export_game(ExportGameRequest) -> ExportGameResponse;
    GameServiceClient.import_game(ImportGameRequest) -> ImportGameResponse;
    GameServiceClient.abort_game(AbortGameRequest) -> AbortGameResponse;
    GameServiceClient.stream_results(StreamResultsRequest) -> Streaming<StreamResultsResponse>;
    EngineServiceClient.apply_move(ApplyMoveRequest) -> ApplyMoveResponse;
    EngineServiceClient.describe_position(DescribePositionRequest) -> DescribePositionResponse;
    EngineServiceClient.list_children(ListChildrenRequest) -> ListChildrenResponse;
    EngineServiceClient.list_presets(ListPresetsRequest) -> ListPresetsResponse;
    EngineServiceClient.apply_moves(ApplyMovesRequest) -> ApplyMovesResponse;
    AnalysisServiceClient.stream_analysis(StreamAnalysisRequest) -> tonic::Streaming<StreamAnalysisResponse>;
    AnalysisServiceClient.review_game(ReviewGameRequest) -> tonic::Streaming<ReviewGameResponse>;
}

/// One connection, with tonic's default limits.
#[derive(Clone)]
pub struct Client(tonic::transport::Channel, Authorization);

impl From<Endpoint> for Client {
    fn from(endpoint: Endpoint) -> Self {
        Self(endpoint.connect_lazy(), Authorization(None))
    }
}

fn endpoint(address: &str) -> Endpoint {
    Endpoint::from_shared(format!("http://{address}")).unwrap()
}

impl Client {
    pub fn new(address: &str) -> Self {
        endpoint(address).into()
    }

    /// Takes in little that it has not been asked to read, so that the server soon finds it slow.
    pub fn with_small_window(address: &str) -> Self {
        endpoint(address).initial_stream_window_size(16 << 10).into()
    }

    /// On the same connection.
    pub fn with_key(&self, key: &str) -> Self {
        self.with_authorization(&format!("Bearer {key}"))
    }

    pub fn with_authorization(&self, header: &str) -> Self {
        Self(self.0.clone(), Authorization(Some(header.parse().unwrap())))
    }

    pub fn channel(&self) -> Channel {
        InterceptedService::new(self.0.clone(), self.1.clone())
    }

    pub async fn call<C: Call>(&self, request: C) -> Result<C::Reply, Status> {
        patiently(request.send(self.channel())).await
    }

    pub async fn ok<C: Call>(&self, request: C) -> C::Reply {
        self.call(request).await.unwrap()
    }

    /// Expects a refusal that changes no game, and returns its message.
    pub async fn refuses(&self, request: impl Call, reason: Reason) -> String {
        let before = self.all_games().await;
        let message = assert_refused(self.call(request).await, reason);
        assert_eq!(self.all_games().await, before, "a refused call changed something");
        message
    }

    /// Like [`Client::refuses`], with a message that says what to mend.
    pub async fn refuses_naming(&self, request: impl Call, reason: Reason, culprit: &str) {
        let message = self.refuses(request, reason).await;
        assert!(message.contains(culprit), "{message:?} does not name {culprit:?}");
    }

    pub async fn create(&self, request: NewGameRequest) -> Table {
        self.ok(request).await.into()
    }

    pub async fn get(&self, table: &Table) -> Game {
        self.ok(GetGameRequest { game_id: table.id.clone(), ..default() }).await.game.unwrap()
    }

    /// Plays with the host token, and returns the game after the last move.
    pub async fn play(&self, table: &Table, cells: &[(u32, u32)]) -> Game {
        let mut game = None;
        for &cell in cells {
            game = self.ok(table.host_move(cell)).await.game;
        }
        game.expect("at least one move")
    }

    /// Plays random moves with the host token until somebody wins.
    pub async fn play_out(&self, table: &Table, seed: u64) -> Game {
        let (mut game, mut random) = (self.get(table).await, fastrand::Rng::with_seed(seed));
        while let Some(&index) = random.choice(&game.legal_moves) {
            game = self.play(table, &[game.cell_at(index)]).await;
        }
        game
    }

    /// Every event of a game, once it has ended.
    pub async fn events(&self, table: &Table) -> Vec<Event> {
        self.ok(watch(table)).await.rest().await
    }

    pub async fn export(&self, table: &Table) -> String {
        self.ok(ExportGameRequest { game_id: table.id.clone() }).await.record
    }

    pub async fn count_listed(&self) -> usize {
        let (mut count, mut page_token) = (0, String::new());
        loop {
            let page = self.ok(ListGamesRequest { page_token, ..default() }).await;
            (count, page_token) = (count + page.games.len(), page.next_page_token);
            if page_token.is_empty() {
                return count;
            }
        }
    }

    /// The newest games, as the store lists them and as they are read.
    async fn all_games(&self) -> Vec<(GameSummary, GetGameResponse)> {
        let mut games = Vec::new();
        for summary in self.ok(ListGamesRequest::default()).await.games {
            let mut game = self.ok(GetGameRequest { game_id: summary.id.clone(), ..default() }).await;
            // A clock runs whatever is called.
            game.game = game.game.map(|game| Game { time_left_ms: Vec::new(), clock_pause_ms: 0, ..game });
            games.push((summary, game));
        }
        games
    }
}
