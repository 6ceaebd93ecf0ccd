//! TournamentService.

mod render;

pub(super) use render::sprt_result;

use std::sync::Arc;

use futures_util::stream::{self, BoxStream};
use tonic::{Request, Status};

use super::calls::caller;
use super::encoded::LargeAnswer;
use super::render::page_token;
use super::status::invalid_field;
use super::{Limits, Reply, parse, pb, reply};
use crate::api::pb::tournament_service_server::TournamentService;
use crate::api::settings;
use crate::game::{Caller, TournamentId};
use crate::search::Stop;
use crate::server::paging::PageRequest;
use crate::server::service::{Error, Lane, Service, TournamentWatcher, TurnStream};
use crate::tournament::{Command, check_bot_name, lookalike};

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
    async fn command(
        &self,
        caller: &Caller,
        command: Command,
        id: &str,
        token: &str,
    ) -> Result<Option<pb::Tournament>, Status> {
        let cached = self.0.command_tournament(caller, &tournament_id(id)?, command, parse::token(token)).await?;
        Ok(render::tournament(&cached))
    }
}

#[tonic::async_trait]
impl TournamentService for TournamentApi {
    async fn register_bot(&self, request: Request<pb::RegisterBotRequest>) -> Reply<pb::RegisterBotResponse> {
        let caller = caller(&request);
        let pb::RegisterBotRequest { name, request_id } = request.into_inner();
        check_bot_name(&name).map_err(|problem| invalid_field("name", problem))?;
        self.1.check_name("name", &name)?;
        if lookalike::is_blank(&name) {
            return Err(invalid_field("name", "has no visible character"));
        }
        // One caller's registrations take turns, so that they cannot pass their share together.
        let _turn = Lane::Registrations.admit(&caller).await?;
        let (bot, token) = self.0.register_bot(caller, name, parse::request_id(&request_id)?).await?;
        reply(pb::RegisterBotResponse { bot: Some(render::bot(&bot)), token })
    }

    async fn get_bot(&self, request: Request<pb::GetBotRequest>) -> Reply<pb::GetBotResponse> {
        reply(pb::GetBotResponse { bot: Some(render::bot(&self.0.bot(&request.get_ref().name).await?)) })
    }

    async fn list_bots(&self, request: Request<pb::ListBotsRequest>) -> Reply<pb::ListBotsResponse> {
        let page = Page::parse(request.get_ref().page_size, &request.get_ref().page_token)?;
        let _turn = Lane::Lists.admit(&caller(&request)).await?;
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
        let caller = caller(&request);
        let pb::CreateTournamentRequest { settings, request_id } = request.into_inner();
        let plan =
            Lane::Batches.run(&caller, |stop| settings::parse_until(settings.unwrap_or_default(), stop)).await??;
        self.1.check_tournament(&plan)?;
        let (cached, organiser_token) = self.0.create_tournament(caller, plan, parse::request_id(&request_id)?).await?;
        reply(pb::CreateTournamentResponse { tournament: render::tournament(&cached), organiser_token })
    }

    async fn start_tournament(
        &self,
        request: Request<pb::StartTournamentRequest>,
    ) -> Reply<pb::StartTournamentResponse> {
        let (caller, request) = (caller(&request), request.into_inner());
        reply(pb::StartTournamentResponse {
            tournament: self.command(&caller, Command::Start, &request.tournament_id, &request.token).await?,
        })
    }

    async fn pause_tournament(
        &self,
        request: Request<pb::PauseTournamentRequest>,
    ) -> Reply<pb::PauseTournamentResponse> {
        let (caller, request) = (caller(&request), request.into_inner());
        reply(pb::PauseTournamentResponse {
            tournament: self.command(&caller, Command::Pause, &request.tournament_id, &request.token).await?,
        })
    }

    async fn resume_tournament(
        &self,
        request: Request<pb::ResumeTournamentRequest>,
    ) -> Reply<pb::ResumeTournamentResponse> {
        let (caller, request) = (caller(&request), request.into_inner());
        reply(pb::ResumeTournamentResponse {
            tournament: self.command(&caller, Command::Resume, &request.tournament_id, &request.token).await?,
        })
    }

    async fn cancel_tournament(
        &self,
        request: Request<pb::CancelTournamentRequest>,
    ) -> Reply<pb::CancelTournamentResponse> {
        let (caller, request) = (caller(&request), request.into_inner());
        reply(pb::CancelTournamentResponse {
            tournament: self.command(&caller, Command::Cancel, &request.tournament_id, &request.token).await?,
        })
    }

    async fn get_tournament(&self, request: Request<pb::GetTournamentRequest>) -> Reply<pb::GetTournamentResponse> {
        let cached =
            self.0.open_tournament(&caller(&request), &tournament_id(&request.get_ref().tournament_id)?).await?;
        let answer = LargeAnswer::admit(Lane::Lists, &caller(&request)).await?;
        answer.reply(move |_| Ok(pb::GetTournamentResponse { tournament: render::tournament(&cached) })).await
    }

    async fn list_tournaments(
        &self,
        request: Request<pb::ListTournamentsRequest>,
    ) -> Reply<pb::ListTournamentsResponse> {
        let (before, size) =
            (parse::page_token(&request.get_ref().page_token)?, page_size(request.get_ref().page_size));
        let _turn = Lane::Lists.admit(&caller(&request)).await?;
        let page = self.0.list_tournaments(PageRequest { before, size }).await?;
        reply(pb::ListTournamentsResponse {
            tournaments: page.items.into_iter().map(render::summary).collect(),
            next_page_token: page.next.map(page_token).unwrap_or_default(),
        })
    }

    async fn list_pairings(&self, request: Request<pb::ListPairingsRequest>) -> Reply<pb::ListPairingsResponse> {
        let (caller, request) = (caller(&request), request.into_inner());
        let page = Page::parse(request.page_size, &request.page_token)?;
        let cached = self.0.open_tournament(&caller, &tournament_id(&request.tournament_id)?).await?;
        let list = move |_: Stop<'_>| {
            let count = cached.read().pairings.len();
            let (pairings, next_page_token) = page.of(count, |at| render::pairing(&cached.read(), at));
            Ok(pb::ListPairingsResponse { pairings, next_page_token })
        };
        LargeAnswer::admit(Lane::Lists, &caller).await?.reply(list).await
    }

    async fn list_tournament_games(
        &self,
        request: Request<pb::ListTournamentGamesRequest>,
    ) -> Reply<pb::ListTournamentGamesResponse> {
        let (caller, request) = (caller(&request), request.into_inner());
        let page = Page::parse(request.page_size, &request.page_token)?;
        let cached = self.0.open_tournament(&caller, &tournament_id(&request.tournament_id)?).await?;
        // The tournament is locked for one game at a time, because its director waits for that lock.
        let list = move |_: Stop<'_>| {
            let game = |at| render::game(&cached.read(), at, render::Stage::Now);
            let numbers = (!request.bot.is_empty()).then(|| cached.read().games_of(&request.bot).to_vec());
            let count = cached.read().games.len();
            let (games, next_page_token) = match numbers {
                None => page.of(count, game),
                Some(numbers) => page.of(numbers.len(), |at| game(numbers[at as usize])),
            };
            Ok(pb::ListTournamentGamesResponse { games, next_page_token })
        };
        LargeAnswer::admit(Lane::Lists, &caller).await?.reply(list).await
    }

    async fn get_standings(&self, request: Request<pb::GetStandingsRequest>) -> Reply<pb::GetStandingsResponse> {
        let cached =
            self.0.open_tournament(&caller(&request), &tournament_id(&request.get_ref().tournament_id)?).await?;
        let standings = cached.standings().await?;
        let answer = LargeAnswer::admit(Lane::Standings, &caller(&request)).await?;
        answer.reply(move |_| Ok(render::standings(&standings))).await
    }

    type StreamTournamentStream = BoxStream<'static, Result<pb::StreamTournamentResponse, Status>>;

    async fn stream_tournament(
        &self,
        request: Request<pb::StreamTournamentRequest>,
    ) -> Reply<Self::StreamTournamentStream> {
        let (caller, request) = (caller(&request), request.into_inner());
        let watcher =
            self.0.watch_tournament(&caller, &tournament_id(&request.tournament_id)?, request.after_sequence).await?;
        reply(Box::pin(stream::try_unfold(watcher, |mut watcher: TournamentWatcher| async move {
            let message = watcher.next().await?.map(|update| render::update(&watcher.cached.read(), update));
            Ok(message.map(|message| (message, watcher)))
        })))
    }
}
