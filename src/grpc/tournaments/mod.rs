//! TournamentService.

mod render;
pub(crate) mod settings;

use std::sync::Arc;

use futures_util::stream::{self, BoxStream};
use tonic::{Request, Status};

use super::pb::tournament_service_server::TournamentService;
use super::render::page_token;
use super::status::invalid_field;
use super::{Limits, Reply, parse, pb, reply};
use crate::game::TournamentId;
use crate::service::{Error, Service, TournamentWatcher, TurnStream, offload_batch};
use crate::store::TournamentKey;
use crate::tournament::{Command, check_bot_name};

const DEFAULT_PAGE_SIZE: u32 = 100;
/// Small enough for a page of games among 16 bots with the longest names to fit a default client.
const MAX_PAGE_SIZE: u32 = 500;

pub(super) struct TournamentApi(pub Arc<Service>, pub Limits);

fn tournament_id(text: &str) -> Result<TournamentId, Status> {
    Ok(TournamentId::parse(text).ok_or(Error::TournamentNotFound)?)
}

fn page_size(asked: u32) -> u32 {
    if asked == 0 { DEFAULT_PAGE_SIZE } else { asked.min(MAX_PAGE_SIZE) }
}

/// A page of a list that is counted through from 0.
struct Page {
    skip: u32,
    size: u32,
}

impl Page {
    fn parse(size: u32, token: &str) -> Result<Self, Status> {
        let skip = parse::page_token(token)?.unwrap_or(0).min(i32::MAX.into()) as u32;
        Ok(Self { skip, size: page_size(size) })
    }

    /// Its items out of `count`, and the token of the next page.
    fn of<T>(&self, count: usize, item: impl FnMut(u32) -> T) -> (Vec<T>, String) {
        let (end, count) = (self.skip + self.size, count as u32);
        (
            (self.skip..end.min(count)).map(item).collect(),
            if end < count { page_token(end.into()) } else { String::new() },
        )
    }
}

impl TournamentApi {
    async fn command(&self, command: Command, id: &str, token: &str) -> Result<Option<pb::Tournament>, Status> {
        let desk = self.0.command_tournament(&tournament_id(id)?, command, parse::token(token)).await?;
        Ok(render::tournament(&desk))
    }
}

#[tonic::async_trait]
impl TournamentService for TournamentApi {
    async fn register_bot(&self, request: Request<pb::RegisterBotRequest>) -> Reply<pb::RegisterBotResponse> {
        let pb::RegisterBotRequest { name, request_id } = request.into_inner();
        check_bot_name(&name).map_err(|problem| invalid_field("name", problem))?;
        self.1.check_name("name", &name)?;
        let (bot, token) = self.0.register_bot(name, parse::request_id(&request_id)?).await?;
        reply(pb::RegisterBotResponse { bot: Some(render::bot(&bot)), token })
    }

    async fn get_bot(&self, request: Request<pb::GetBotRequest>) -> Reply<pb::GetBotResponse> {
        reply(pb::GetBotResponse { bot: Some(render::bot(&self.0.bot(&request.get_ref().name).await?)) })
    }

    async fn list_bots(&self, request: Request<pb::ListBotsRequest>) -> Reply<pb::ListBotsResponse> {
        let page = Page::parse(request.get_ref().page_size, &request.get_ref().page_token)?;
        let found = self.0.ladder(page.skip, page.size + 1).await?;
        let (bots, next_page_token) =
            page.of(page.skip as usize + found.len(), |at| render::bot(&found[(at - page.skip) as usize]));
        reply(pb::ListBotsResponse { bots, next_page_token })
    }

    type StreamTurnsStream = BoxStream<'static, Result<pb::StreamTurnsResponse, Status>>;

    async fn stream_turns(&self, request: Request<pb::StreamTurnsRequest>) -> Reply<Self::StreamTurnsStream> {
        let turns = self.0.turns(parse::token(&request.get_ref().token)).await?;
        reply(Box::pin(stream::try_unfold(turns, |mut turns: TurnStream| async move {
            Ok(Some((render::bot_update(turns.next().await?), turns)))
        })))
    }

    async fn create_tournament(
        &self,
        request: Request<pb::CreateTournamentRequest>,
    ) -> Reply<pb::CreateTournamentResponse> {
        let pb::CreateTournamentRequest { settings, request_id } = request.into_inner();
        let plan = offload_batch(move || settings::parse(settings.unwrap_or_default())).await??;
        self.1.check_tournament(&plan)?;
        let (desk, organiser_token) = self.0.create_tournament(plan, parse::request_id(&request_id)?).await?;
        reply(pb::CreateTournamentResponse { tournament: render::tournament(&desk), organiser_token })
    }

    async fn start_tournament(
        &self,
        request: Request<pb::StartTournamentRequest>,
    ) -> Reply<pb::StartTournamentResponse> {
        let request = request.into_inner();
        reply(pb::StartTournamentResponse {
            tournament: self.command(Command::Start, &request.tournament_id, &request.token).await?,
        })
    }

    async fn pause_tournament(
        &self,
        request: Request<pb::PauseTournamentRequest>,
    ) -> Reply<pb::PauseTournamentResponse> {
        let request = request.into_inner();
        reply(pb::PauseTournamentResponse {
            tournament: self.command(Command::Pause, &request.tournament_id, &request.token).await?,
        })
    }

    async fn resume_tournament(
        &self,
        request: Request<pb::ResumeTournamentRequest>,
    ) -> Reply<pb::ResumeTournamentResponse> {
        let request = request.into_inner();
        reply(pb::ResumeTournamentResponse {
            tournament: self.command(Command::Resume, &request.tournament_id, &request.token).await?,
        })
    }

    async fn cancel_tournament(
        &self,
        request: Request<pb::CancelTournamentRequest>,
    ) -> Reply<pb::CancelTournamentResponse> {
        let request = request.into_inner();
        reply(pb::CancelTournamentResponse {
            tournament: self.command(Command::Cancel, &request.tournament_id, &request.token).await?,
        })
    }

    async fn get_tournament(&self, request: Request<pb::GetTournamentRequest>) -> Reply<pb::GetTournamentResponse> {
        let desk = self.0.tournament(&tournament_id(&request.get_ref().tournament_id)?).await?;
        reply(pb::GetTournamentResponse { tournament: render::tournament(&desk) })
    }

    async fn list_tournaments(
        &self,
        request: Request<pb::ListTournamentsRequest>,
    ) -> Reply<pb::ListTournamentsResponse> {
        let (before, size) =
            (parse::page_token(&request.get_ref().page_token)?, page_size(request.get_ref().page_size));
        let mut found = self.0.list_tournaments(before.map(TournamentKey), size + 1).await?;
        let has_more = found.len() > size as usize;
        found.truncate(size as usize);
        let next_page_token = found.last().filter(|_| has_more).map(|last| page_token(last.key.0)).unwrap_or_default();
        reply(pb::ListTournamentsResponse {
            tournaments: found.into_iter().map(render::summary).collect(),
            next_page_token,
        })
    }

    async fn list_pairings(&self, request: Request<pb::ListPairingsRequest>) -> Reply<pb::ListPairingsResponse> {
        let request = request.into_inner();
        let page = Page::parse(request.page_size, &request.page_token)?;
        let desk = self.0.tournament(&tournament_id(&request.tournament_id)?).await?;
        let tournament = desk.read();
        let (pairings, next_page_token) = page.of(tournament.pairings.len(), |at| render::pairing(&tournament, at));
        reply(pb::ListPairingsResponse { pairings, next_page_token })
    }

    async fn list_tournament_games(
        &self,
        request: Request<pb::ListTournamentGamesRequest>,
    ) -> Reply<pb::ListTournamentGamesResponse> {
        let request = request.into_inner();
        let page = Page::parse(request.page_size, &request.page_token)?;
        let desk = self.0.tournament(&tournament_id(&request.tournament_id)?).await?;
        let is_whole_list = request.bot.is_empty();
        let list = move || {
            let tournament = desk.read();
            let game = |at| render::game(&tournament, at, tournament.games[at as usize].outcome.as_ref());
            if is_whole_list {
                return page.of(tournament.games.len(), game);
            }
            let numbers = tournament.games_of(&request.bot);
            page.of(numbers.len(), |at| game(numbers[at as usize]))
        };
        let (games, next_page_token) = if is_whole_list { list() } else { offload_batch(list).await? };
        reply(pb::ListTournamentGamesResponse { games, next_page_token })
    }

    async fn get_standings(&self, request: Request<pb::GetStandingsRequest>) -> Reply<pb::GetStandingsResponse> {
        let desk = self.0.tournament(&tournament_id(&request.get_ref().tournament_id)?).await?;
        reply(offload_batch(move || render::standings(&desk)).await?)
    }

    type StreamTournamentStream = BoxStream<'static, Result<pb::StreamTournamentResponse, Status>>;

    async fn stream_tournament(
        &self,
        request: Request<pb::StreamTournamentRequest>,
    ) -> Reply<Self::StreamTournamentStream> {
        let request = request.into_inner();
        let watcher = self.0.watch_tournament(&tournament_id(&request.tournament_id)?, request.after_sequence).await?;
        reply(Box::pin(stream::try_unfold(watcher, |mut watcher: TournamentWatcher| async move {
            let message = watcher.next().await?.map(|update| render::update(&watcher.desk.read(), update));
            Ok(message.map(|message| (message, watcher)))
        })))
    }
}
