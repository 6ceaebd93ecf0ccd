use std::sync::Arc;
use std::time::Instant;

use futures_util::stream::{self, BoxStream};
use tonic::{Request, Status};

use super::admin::Actor;
use super::calls::{answer_by, caller};
use super::encoded::{LargeAnswer, with_frames};
use super::render::EventOptions;
use super::status::invalid_field;
use super::{Limits, Reply, event_stream, parse, pb, render, reply, searching};
use crate::api::pb::game_service_server::GameService;
use crate::game::{JoinCode, Move, Plan, check_name, check_reason};
use crate::server::service::{Error, Lane, ResultsWatcher, SearchRequest, Service, Update};

pub(super) struct GameApi(pub Arc<Service>, pub Limits);

#[tonic::async_trait]
impl GameService for GameApi {
    async fn new_game(&self, request: Request<pb::NewGameRequest>) -> Reply<pb::NewGameResponse> {
        let (caller, request) = (caller(&request), request.into_inner());
        let request_id = parse::request_id(&request.request_id)?;
        let plan = parse::plan(request)?;
        self.1.check_game(&plan)?;
        self.0.check_tournament_label(&plan.labels).await?;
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
        let (caller, request) = (caller(&request), request.into_inner());
        let arrived = Instant::now();
        let (token, cell) = (self.0.seat_token(&request.token).await?, parse::cell(request.cell));
        if let (Err(_), Ok(id)) = (&cell, parse::game_id(&request.game_id)) {
            // The malformed request is the error to report, whatever else is wrong.
            let _ = Box::pin(self.0.note_illegal_move(&caller, &id, token)).await;
        }
        let command = Move {
            token,
            cell: cell?,
            ply: request.ply,
            player: request.player.map(|number| parse::player("player", number)).transpose()?,
        };
        let state = self.0.play(&caller, &parse::game_id(&request.game_id)?, command, arrived).await?;
        reply(pb::MoveResponse { game: render::game(&state) })
    }

    type StreamEventsStream = stream::Empty<Result<pb::StreamEventsResponse, Status>>;

    async fn stream_events(&self, request: Request<pb::StreamEventsRequest>) -> Reply<Self::StreamEventsStream> {
        let (caller, request) = (caller(&request), request.into_inner());
        let options = EventOptions { positions: !request.omit_positions, wave_effects: request.wave_effects };
        let watcher = self.0.watch(&caller, &parse::game_id(&request.game_id)?, request.after_sequence).await?;
        Ok(with_frames(stream::empty(), event_stream::frames(watcher, caller, options)))
    }

    async fn suggest_move(&self, request: Request<pb::SuggestMoveRequest>) -> Reply<pb::SuggestMoveResponse> {
        let (caller, answer_by) = (caller(&request), answer_by(&request));
        let (position, limits, about) = searching::read(&self.0, &caller, request.into_inner()).await?;
        let suggestion = self.0.suggest(caller, SearchRequest { position, limits, answer_by, progress: None }).await?;
        reply(searching::answer(&suggestion, about))
    }

    async fn get_game(&self, request: Request<pb::GetGameRequest>) -> Reply<pb::GetGameResponse> {
        let state = self.0.game(&caller(&request), &parse::game_id(&request.get_ref().game_id)?).await?;
        let (struck_reason, creator_key) =
            (self.0.struck_reason(&state).await?, Actor::of(&request).key_of(&state.setup.creator));
        reply(pb::GetGameResponse { game: render::game(&state), struck_reason, creator_key })
    }

    async fn resign(&self, request: Request<pb::ResignRequest>) -> Reply<pb::ResignResponse> {
        let (caller, request) = (caller(&request), request.into_inner());
        let (fault, token) = (parse::fault(request.reason)?, self.0.seat_token(&request.token).await?);
        let state = self.0.resign(&caller, &parse::game_id(&request.game_id)?, token, fault).await?;
        reply(pb::ResignResponse { game: render::game(&state) })
    }

    async fn join_game(&self, request: Request<pb::JoinGameRequest>) -> Reply<pb::JoinGameResponse> {
        let (caller, request) = (caller(&request), request.into_inner());
        let request_id = parse::request_id(&request.request_id)?;
        check_name(&request.name).map_err(|problem| invalid_field("name", problem))?;
        self.1.check_name("name", &request.name)?;
        let code = JoinCode::parse(&request.join_code).ok_or(Error::JoinCodeNotFound)?;
        let joined = self.0.join(&caller, &code, request.name, request_id).await?;
        let game = render::game(&joined.state);
        reply(pb::JoinGameResponse { game, player: joined.player.number(), seat_token: joined.seat_token })
    }

    async fn list_games(&self, request: Request<pb::ListGamesRequest>) -> Reply<pb::ListGamesResponse> {
        let (actor, (filter, order, page)) = (Actor::of(&request), parse::game_query(request.into_inner())?);
        let answer = LargeAnswer::admit(Lane::Lists, &actor.caller).await?;
        let page = match order {
            pb::GameOrder::Unspecified | pb::GameOrder::Created => self.0.list(filter, page).await?,
            pb::GameOrder::Ended => self.0.list_by_end(filter, page).await?,
        };
        let next_page_token = page.next.map(render::page_token).unwrap_or_default();
        let games = page.items.into_iter().map(move |game| render::summary(game, &actor));
        answer.reply(|_| Ok(pb::ListGamesResponse { games: games.collect(), next_page_token })).await
    }

    async fn delete_game(&self, request: Request<pb::DeleteGameRequest>) -> Reply<pb::DeleteGameResponse> {
        let (actor, request, service) = (Actor::of(&request), request.into_inner(), self.0.clone());
        let (id, authority, caller) =
            (parse::game_id(&request.game_id)?, actor.authority(&request.token), actor.caller.clone());
        let delete = async move { Ok(service.delete(&caller, &id, authority).await?) };
        actor.act(authority, "DeleteGame", request.game_id, delete).await?;
        reply(pb::DeleteGameResponse {})
    }

    async fn abort_game(&self, request: Request<pb::AbortGameRequest>) -> Reply<pb::AbortGameResponse> {
        let (actor, request, service) = (Actor::of(&request), request.into_inner(), self.0.clone());
        check_reason(&request.reason)?;
        let (id, authority, caller) =
            (parse::game_id(&request.game_id)?, actor.authority(&request.token), actor.caller.clone());
        let abort = async move { Ok(service.abort(&caller, &id, authority, request.reason).await?) };
        reply(pb::AbortGameResponse {
            game: render::game(&actor.act(authority, "AbortGame", request.game_id, abort).await?),
        })
    }

    type StreamResultsStream = BoxStream<'static, Result<pb::StreamResultsResponse, Status>>;

    async fn stream_results(&self, request: Request<pb::StreamResultsRequest>) -> Reply<Self::StreamResultsStream> {
        use pb::stream_results_response::Item;
        let start = (self.0.watch_results(request.get_ref().after_sequence).await?, Actor::of(&request));
        reply(Box::pin(stream::try_unfold(start, |(mut watcher, actor): (ResultsWatcher, Actor)| async move {
            let item = match watcher.next().await? {
                Update::Event((sequence, game)) => Item::Result(pb::GameResult {
                    sequence: sequence.cast_unsigned(),
                    game: Some(render::summary(*game, &actor)),
                }),
                Update::Heartbeat => Item::Heartbeat(pb::Heartbeat {}),
            };
            Ok(Some((pb::StreamResultsResponse { item: Some(item) }, (watcher, actor))))
        })))
    }

    async fn export_game(&self, request: Request<pb::ExportGameRequest>) -> Reply<pb::ExportGameResponse> {
        let (caller, id) = (caller(&request), parse::game_id(&request.get_ref().game_id)?);
        let answer = LargeAnswer::admit(Lane::Exports, &caller).await?;
        let record = self.0.game_record(&caller, &id).await?;
        answer.reply(move |_| Ok(pb::ExportGameResponse { record: record.to_string() })).await
    }

    async fn import_game(&self, request: Request<pb::ImportGameRequest>) -> Reply<pb::ImportGameResponse> {
        let (caller, request) = (caller(&request), request.into_inner());
        let request_id = parse::request_id(&request.request_id)?;
        let (plan, steps) =
            Lane::Batches.run(&caller, move |stop| parse::imported_game(&request.record, stop)).await??;
        let mut plan = Plan { unlisted: request.unlisted, ..parse::reseated(plan, request.seats)? };
        self.1.check_game(&plan)?;
        self.0.relabel_copy(&mut plan.labels).await?;
        let (state, credentials) = self.0.create_game(caller, plan, steps, request_id).await?;
        reply(pb::ImportGameResponse {
            game: render::game(&state),
            host_token: credentials.host_token,
            seat_tokens: credentials.seat_tokens.into_iter().map(Option::unwrap_or_default).collect(),
        })
    }
}
