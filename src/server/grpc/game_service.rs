use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::stream::{self, BoxStream};
use tonic::{Request, Status};

use super::access::{Admitted, StreamPermit};
use super::admin::Actor;
use super::calls::{answer_by, caller};
use super::encoded::{LargeAnswer, answer_later, with_frames};
use super::render::EventOptions;
use super::status::invalid_field;
use super::view::View;
use super::{Limits, Reply, event_stream, parse, pb, render, reply, searching};
use crate::api::pb::game_service_server::GameService;
use crate::game::{GameState, JoinCode, Move, Plan, check_name, check_reason};
use crate::server::service::{Error, Lane, ResultsWatcher, SearchRequest, Service, Update};

const LEAST_HEARTBEAT_MS: u32 = 1000;

pub(super) struct GameApi(pub Arc<Service>, pub Limits);

/// A call that waits for a turn. It gives up its place among its caller's calls, and holds one among their streams.
struct Wait {
    permit: StreamPermit,
    until: Option<Instant>,
}

impl Wait {
    fn admit<T>(request: &Request<T>) -> Result<Self, Status> {
        let admitted: &Admitted = request.extensions().get().ok_or(Error::Crashed)?;
        Ok(Self { permit: admitted.open_stream()?, until: answer_by(request) })
    }

    fn answer<T: prost::Message + Default>(
        self,
        answer: impl Future<Output = Result<T, Status>> + Send + 'static,
    ) -> Reply<T> {
        let mut response = answer_later(answer);
        response.extensions_mut().insert(self.permit);
        Ok(response)
    }
}

#[tonic::async_trait]
impl GameService for GameApi {
    async fn new_game(&self, request: Request<pb::NewGameRequest>) -> Reply<pb::NewGameResponse> {
        let (caller, request) = (caller(&request), request.into_inner());
        let (request_id, view) = (parse::request_id(&request.request_id)?, View::parse(request.view)?);
        let plan = parse::plan(request)?;
        self.1.check_game(&plan)?;
        self.0.check_tournament_label(&plan.labels).await?;
        let (state, credentials) = self.0.create_game(caller, plan, Vec::new(), request_id).await?;
        let join_codes = credentials.join_codes.iter().map(|code| code.as_ref().map(JoinCode::spelled));
        reply(pb::NewGameResponse {
            game: view.new_game(&state),
            join_codes: view.secrets(join_codes),
            host_token: credentials.host_token,
            seat_tokens: view.secrets(credentials.seat_tokens),
        })
    }

    async fn r#move(&self, request: Request<pb::MoveRequest>) -> Reply<pb::MoveResponse> {
        let (arrived, caller) = (Instant::now(), caller(&request));
        // Before the move, because a refused call changes nothing.
        let wait = request.get_ref().wait_for_turn.then(|| Wait::admit(&request)).transpose()?;
        let request = request.into_inner();
        let (token, target) = (self.0.seat_token(&request.token).await?, parse::target(request.cell, request.index));
        if let (Err(_), Ok(id)) = (&target, parse::game_id(&request.game_id)) {
            // The malformed request is the error to report, whatever else is wrong.
            let _ = Box::pin(self.0.note_illegal_move(&caller, &id, token)).await;
        }
        let command = Move {
            token,
            target: target?,
            ply: request.ply,
            player: request.player.map(|number| parse::player("player", number)).transpose()?,
        };
        let (view, id) = (View::parse(request.view)?, parse::game_id(&request.game_id)?);
        let state = self.0.play(&caller, &id, command, arrived).await?;
        let Some(wait) = wait else { return reply(pb::MoveResponse { game: view.game(&state) }) };
        let turn = Box::pin(self.0.wait_for_turn(&caller, &id, token, wait.until)).await?;
        wait.answer(async move { Ok(pb::MoveResponse { game: view.game(&turn.await?) }) })
    }

    type StreamEventsStream = stream::Empty<Result<pb::StreamEventsResponse, Status>>;

    async fn stream_events(&self, request: Request<pb::StreamEventsRequest>) -> Reply<Self::StreamEventsStream> {
        let (caller, request) = (caller(&request), request.into_inner());
        let options = EventOptions { positions: !request.omit_positions, wave_effects: request.wave_effects };
        let heartbeat = match request.heartbeat_ms {
            0 => Duration::MAX,
            ms @ ..LEAST_HEARTBEAT_MS => {
                return Err(invalid_field("heartbeat_ms", format!("is at least {LEAST_HEARTBEAT_MS}, not {ms}")));
            }
            ms => Duration::from_millis(ms.into()),
        };
        let watcher =
            self.0.watch(&caller, &parse::game_id(&request.game_id)?, request.after_sequence, heartbeat).await?;
        Ok(with_frames(stream::empty(), event_stream::frames(watcher, caller, options)))
    }

    async fn suggest_move(&self, request: Request<pb::SuggestMoveRequest>) -> Reply<pb::SuggestMoveResponse> {
        let (caller, answer_by) = (caller(&request), answer_by(&request));
        let (position, limits, about) = searching::read(&self.0, &caller, request.into_inner()).await?;
        let suggestion = self.0.suggest(caller, SearchRequest { position, limits, answer_by, progress: None }).await?;
        reply(searching::answer(&suggestion, about))
    }

    async fn get_game(&self, request: Request<pb::GetGameRequest>) -> Reply<pb::GetGameResponse> {
        let wait = request.get_ref().wait_for_turn.then(|| Wait::admit(&request)).transpose()?;
        let (service, actor, request) = (self.0.clone(), Actor::of(&request), request.into_inner());
        let (view, caller) = (View::parse(request.view)?, actor.caller.clone());
        let (id, player) = match (&*request.game_id, &*request.join_code) {
            (id, "") => (parse::game_id(id)?, 0),
            ("", code) => {
                let (id, player) = service.invitation(&JoinCode::parse(code).ok_or(Error::JoinCodeNotFound)?).await?;
                (id, player.number())
            }
            _ => return Err(invalid_field("join_code", "cannot be given together with game_id")),
        };
        let answer = async move |state: GameState| {
            let (struck_reason, creator_key) =
                (service.struck_reason(&state).await?, actor.key_of(&state.setup.creator));
            Ok(pb::GetGameResponse { game: view.game(&state), struck_reason, creator_key, player })
        };
        let Some(wait) = wait else { return reply(answer(self.0.game(&caller, &id).await?).await?) };
        let turn = self.0.wait_for_turn(&caller, &id, self.0.seat_token(&request.token).await?, wait.until).await?;
        wait.answer(async move { answer(turn.await?).await })
    }

    async fn resign(&self, request: Request<pb::ResignRequest>) -> Reply<pb::ResignResponse> {
        let (caller, request) = (caller(&request), request.into_inner());
        let (fault, token) = (parse::fault(request.reason)?, self.0.seat_token(&request.token).await?);
        let view = View::parse(request.view)?;
        let state = self.0.resign(&caller, &parse::game_id(&request.game_id)?, token, fault).await?;
        reply(pb::ResignResponse { game: view.game(&state) })
    }

    async fn join_game(&self, request: Request<pb::JoinGameRequest>) -> Reply<pb::JoinGameResponse> {
        let (caller, request) = (caller(&request), request.into_inner());
        let (request_id, view) = (parse::request_id(&request.request_id)?, View::parse(request.view)?);
        check_name(&request.name).map_err(|problem| invalid_field("name", problem))?;
        self.1.check_name("name", &request.name)?;
        let code = JoinCode::parse(&request.join_code).ok_or(Error::JoinCodeNotFound)?;
        let joined = self.0.join(&caller, &code, request.name, request_id).await?;
        let game = view.game(&joined.state);
        reply(pb::JoinGameResponse { game, player: joined.player.number(), seat_token: joined.seat_token })
    }

    async fn leave_game(&self, request: Request<pb::LeaveGameRequest>) -> Reply<pb::LeaveGameResponse> {
        let (caller, request) = (caller(&request), request.into_inner());
        let (view, id) = (View::parse(request.view)?, parse::game_id(&request.game_id)?);
        let state = self.0.leave(&caller, &id, self.0.seat_token(&request.token).await?).await?;
        reply(pb::LeaveGameResponse { game: view.game(&state) })
    }

    async fn offer_rematch(&self, request: Request<pb::OfferRematchRequest>) -> Reply<pb::OfferRematchResponse> {
        let (caller, request) = (caller(&request), request.into_inner());
        let (view, id) = (View::parse(request.view)?, parse::game_id(&request.game_id)?);
        let (game, players) =
            view.rematch(self.0.offer_rematch(&caller, &id, self.0.seat_token(&request.token).await?).await?);
        reply(pb::OfferRematchResponse { game, players })
    }

    async fn get_rematch(&self, request: Request<pb::GetRematchRequest>) -> Reply<pb::GetRematchResponse> {
        let (caller, request) = (caller(&request), request.into_inner());
        let (view, id) = (View::parse(request.view)?, parse::game_id(&request.game_id)?);
        let (game, players) =
            self.0.rematch(&caller, &id).await?.map(|rematch| view.rematch(rematch)).unwrap_or_default();
        reply(pb::GetRematchResponse { game, players })
    }

    async fn decline_rematch(&self, request: Request<pb::DeclineRematchRequest>) -> Reply<pb::DeclineRematchResponse> {
        let (caller, request) = (caller(&request), request.into_inner());
        let (id, token) = (parse::game_id(&request.game_id)?, self.0.seat_token(&request.token).await?);
        self.0.decline_rematch(&caller, &id, token).await?;
        reply(pb::DeclineRematchResponse {})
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
        let delete = async move { Ok(service.delete(&caller, &id, authority, request.last_sequence).await?) };
        actor.act(authority, "DeleteGame", request.game_id, delete).await?;
        reply(pb::DeleteGameResponse {})
    }

    async fn abort_game(&self, request: Request<pb::AbortGameRequest>) -> Reply<pb::AbortGameResponse> {
        let (actor, request, service) = (Actor::of(&request), request.into_inner(), self.0.clone());
        check_reason(&request.reason)?;
        let view = View::parse(request.view)?;
        let (id, authority, caller) =
            (parse::game_id(&request.game_id)?, actor.authority(&request.token), actor.caller.clone());
        let abort = async move { Ok(service.abort(&caller, &id, authority, request.reason).await?) };
        reply(pb::AbortGameResponse {
            game: view.game(&actor.act(authority, "AbortGame", request.game_id, abort).await?),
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
        let (request_id, view) = (parse::request_id(&request.request_id)?, View::parse(request.view)?);
        let (plan, steps) =
            Lane::Batches.run(&caller, move |stop| parse::imported_game(&request.record, stop)).await??;
        let mut plan = Plan { unlisted: request.unlisted, ..parse::reseated(plan, request.seats)? };
        self.1.check_game(&plan)?;
        self.0.relabel_copy(&mut plan.labels).await?;
        let (state, credentials) = self.0.create_game(caller, plan, steps, request_id).await?;
        reply(pb::ImportGameResponse {
            game: view.new_game(&state),
            host_token: credentials.host_token,
            seat_tokens: view.secrets(credentials.seat_tokens),
        })
    }
}
