use std::sync::Arc;

use futures_util::stream::{self, BoxStream};
use tonic::{Request, Status};

use super::calls::{answer_by, caller};
use super::pb::game_service_server::GameService;
use super::pb::stream_events_response::Item;
use super::render::EventOptions;
use super::status::invalid_field;
use super::{Limits, Reply, parse, pb, render, reply, searching};
use crate::game::{JoinCode, Move, Plan, check_name};
use crate::service::{Error, Question, Service, Update, Watcher, offload_text};

pub(super) struct GameApi(pub Arc<Service>, pub Limits);

#[tonic::async_trait]
impl GameService for GameApi {
    async fn new_game(&self, request: Request<pb::NewGameRequest>) -> Reply<pb::NewGameResponse> {
        let (caller, request) = (caller(&request), request.into_inner());
        let request_id = parse::request_id(&request.request_id)?;
        let plan = parse::plan(request)?;
        self.1.check_game(&plan)?;
        let (state, credentials) = self.0.create_game(caller, plan, Vec::new(), request_id).await?;
        let join_codes = credentials.join_codes.iter().map(|code| code.as_ref().map(JoinCode::spelled));
        reply(pb::NewGameResponse {
            game: render::game(&state),
            join_codes: join_codes.map(Option::unwrap_or_default).collect(),
            host_token: credentials.host_token,
            seat_tokens: credentials.seat_tokens.into_iter().map(Option::unwrap_or_default).collect(),
        })
    }

    async fn r#move(&self, request: Request<pb::MoveRequest>) -> Reply<pb::MoveResponse> {
        let request = request.into_inner();
        let (token, cell) = (parse::token(&request.token), parse::cell(request.cell));
        if let (Err(_), Ok(id)) = (&cell, parse::game_id(&request.game_id)) {
            // The malformed request is the error to report, whatever else is wrong.
            let _ = Box::pin(self.0.note_illegal_move(&id, token)).await;
        }
        let command = Move {
            token,
            cell: cell?,
            ply: request.ply,
            player: request.player.map(|number| parse::player("player", number)).transpose()?,
        };
        let state = self.0.play(&parse::game_id(&request.game_id)?, command).await?;
        reply(pb::MoveResponse { game: render::game(&state) })
    }

    type StreamEventsStream = BoxStream<'static, Result<pb::StreamEventsResponse, Status>>;

    async fn stream_events(&self, request: Request<pb::StreamEventsRequest>) -> Reply<Self::StreamEventsStream> {
        let request = request.into_inner();
        let (id, detail) = (parse::game_id(&request.game_id)?, parse::wave_detail(request.wave_effects));
        let options = EventOptions { positions: !request.omit_positions, wave_effects: request.wave_effects };
        let watcher = Box::new(self.0.watch(&id, request.after_sequence, detail).await?);
        reply(Box::pin(stream::try_unfold(watcher, move |mut watcher: Box<Watcher>| async move {
            let item = watcher.next().await?.map(|update| match update {
                Update::Event(event) => Item::Event(render::event(*event, options)),
                Update::Heartbeat => Item::Heartbeat(pb::Heartbeat {}),
            });
            Ok(item.map(|item| (pb::StreamEventsResponse { item: Some(item) }, watcher)))
        })))
    }

    async fn suggest_move(&self, request: Request<pb::SuggestMoveRequest>) -> Reply<pb::SuggestMoveResponse> {
        let (caller, answer_by) = (caller(&request), answer_by(&request));
        let (position, effort, about) = searching::read(&self.0, request.into_inner()).await?;
        let suggestion = self.0.suggest(caller, Question { position, effort, answer_by, progress: None }).await?;
        reply(searching::answer(&suggestion, about))
    }

    async fn get_game(&self, request: Request<pb::GetGameRequest>) -> Reply<pb::GetGameResponse> {
        let state = self.0.game(&parse::game_id(&request.get_ref().game_id)?).await?;
        reply(pb::GetGameResponse { game: render::game(&state) })
    }

    async fn resign(&self, request: Request<pb::ResignRequest>) -> Reply<pb::ResignResponse> {
        let request = request.into_inner();
        let fault = parse::fault(request.reason)?;
        let state = self.0.resign(&parse::game_id(&request.game_id)?, parse::token(&request.token), fault).await?;
        reply(pb::ResignResponse { game: render::game(&state) })
    }

    async fn join_game(&self, request: Request<pb::JoinGameRequest>) -> Reply<pb::JoinGameResponse> {
        let request = request.into_inner();
        let request_id = parse::request_id(&request.request_id)?;
        check_name(&request.name).map_err(|problem| invalid_field("name", problem))?;
        self.1.check_name("name", &request.name)?;
        let code = JoinCode::parse(&request.join_code).ok_or(Error::JoinCodeNotFound)?;
        let joined = self.0.join(&code, request.name, request_id).await?;
        let game = render::game(&joined.state);
        reply(pb::JoinGameResponse { game, player: joined.player.number(), seat_token: joined.seat_token })
    }

    async fn list_games(&self, request: Request<pb::ListGamesRequest>) -> Reply<pb::ListGamesResponse> {
        let (games, next) = self.0.list(parse::game_query(request.into_inner())?).await?;
        reply(pb::ListGamesResponse {
            games: games.into_iter().map(render::summary).collect(),
            next_page_token: next.map(|key| render::page_token(key.0)).unwrap_or_default(),
        })
    }

    async fn delete_game(&self, request: Request<pb::DeleteGameRequest>) -> Reply<pb::DeleteGameResponse> {
        let request = request.into_inner();
        self.0.delete(&parse::game_id(&request.game_id)?, parse::token(&request.token)).await?;
        reply(pb::DeleteGameResponse {})
    }

    async fn export_game(&self, request: Request<pb::ExportGameRequest>) -> Reply<pb::ExportGameResponse> {
        let record = self.0.game_record(&parse::game_id(&request.get_ref().game_id)?).await?;
        reply(pb::ExportGameResponse { record: record.to_string() })
    }

    async fn import_game(&self, request: Request<pb::ImportGameRequest>) -> Reply<pb::ImportGameResponse> {
        let (caller, request) = (caller(&request), request.into_inner());
        let request_id = parse::request_id(&request.request_id)?;
        let (plan, steps) = offload_text(request.record, parse::imported_game).await??;
        let plan = Plan { unlisted: request.unlisted, ..parse::reseated(plan, request.seats)? };
        self.1.check_game(&plan)?;
        let (state, credentials) = self.0.create_game(caller, plan, steps, request_id).await?;
        reply(pb::ImportGameResponse {
            game: render::game(&state),
            host_token: credentials.host_token,
            seat_tokens: credentials.seat_tokens.into_iter().map(Option::unwrap_or_default).collect(),
        })
    }
}
