//! TournamentService.

mod organising;
mod render;
mod requests;

pub(super) use render::sprt_result;

use std::sync::Arc;

use futures_util::stream::{self, BoxStream};
use tonic::{Request, Status};

use super::admin::Actor;
use super::calls::caller;
use super::encoded::LargeAnswer;
use super::render::page_token;
use super::view::View;
use super::{Limits, Reply, parse, pb, reply};
use crate::api::pb::tournament_service_server::TournamentService;
use crate::api::settings;
use crate::game::Authority;
use crate::search::Stop;
use crate::server::service::BotChange;
use crate::server::service::{Lane, Service, TournamentWatcher, TurnStream};
use crate::tournament::{Amendment, Command, Departure};
use organising::Call;
use requests::{Page, check_new_name, page_request, tournament_id};

pub(super) struct TournamentApi(pub Arc<Service>, pub Limits);

/// Splits a request that has a `tournament_id` and a `token` into its [`Call`] and its message.
macro_rules! call {
    ($act:literal, $request:expr) => {{
        let (actor, message) = (Actor::of(&$request), $request.into_inner());
        (Call { actor, act: $act, tournament_id: message.tournament_id.clone(), token: message.token.clone() }, message)
    }};
}

#[tonic::async_trait]
impl TournamentService for TournamentApi {
    async fn register_bot(&self, request: Request<pb::RegisterBotRequest>) -> Reply<pb::RegisterBotResponse> {
        let (actor, pb::RegisterBotRequest { name, request_id }) = (Actor::of(&request), request.into_inner());
        check_new_name("name", &name, &self.1)?;
        // One caller's registrations take turns, so that they cannot pass their share together.
        let _turn = Lane::Registrations.admit(&actor.caller).await?;
        let (bot, token) = self.0.register_bot(actor.caller.clone(), name, parse::request_id(&request_id)?).await?;
        reply(pb::RegisterBotResponse { bot: Some(render::bot(&bot, &actor)), token })
    }

    async fn reset_bot_token(&self, request: Request<pb::ResetBotTokenRequest>) -> Reply<pb::ResetBotTokenResponse> {
        let (actor, pb::ResetBotTokenRequest { name, request_id }) = (Actor::of(&request), request.into_inner());
        let (request_id, owner) = (parse::request_id(&request_id)?, (!actor.is_admin).then(|| actor.caller.clone()));
        let (_turn, service, subject) = (Lane::Registrations.admit(&actor.caller).await?, self.0.clone(), name.clone());
        let reset = async move { Ok(service.reset_bot_token(owner.as_ref(), &name, request_id).await?) };
        let (bot, token) = actor.act(actor.authority(""), "ResetBotToken", subject, reset).await?;
        reply(pb::ResetBotTokenResponse { bot: Some(render::bot(&bot, &actor)), token })
    }

    async fn update_bot(&self, request: Request<pb::UpdateBotRequest>) -> Reply<pb::UpdateBotResponse> {
        let (actor, pb::UpdateBotRequest { name, new_name, hidden, banned }) =
            (Actor::of(&request), request.into_inner());
        let new_name = Some(new_name).filter(|name| !name.is_empty());
        new_name.iter().try_for_each(|name| check_new_name("new_name", name, &self.1))?;
        let flags = [("hidden", hidden), ("banned", banned)].map(|(flag, value)| Some(format!(" {flag}={}", value?)));
        let changes = new_name.iter().map(|name| format!(" new_name={name}")).chain(flags.into_iter().flatten());
        let (service, subject) = (self.0.clone(), name.clone() + &changes.collect::<String>());
        let change = BotChange { new_name, token: None, is_hidden: hidden, is_banned: banned };
        let update = async move { Ok(service.update_bot(&name, change).await?) };
        let bot = actor.act(Authority::Admin, "UpdateBot", subject, update).await?;
        reply(pb::UpdateBotResponse { bot: Some(render::bot(&bot, &actor)) })
    }

    async fn get_bot(&self, request: Request<pb::GetBotRequest>) -> Reply<pb::GetBotResponse> {
        let bot = self.0.bot(&request.get_ref().name).await?;
        reply(pb::GetBotResponse { bot: Some(render::bot(&bot, &Actor::of(&request))) })
    }

    async fn list_bots(&self, request: Request<pb::ListBotsRequest>) -> Reply<pb::ListBotsResponse> {
        let (actor, request) = (Actor::of(&request), request.into_inner());
        let page = Page::parse(request.page_size, &request.page_token)?;
        if request.show_hidden {
            actor.require_admin("show_hidden")?;
        }
        let _turn = Lane::Lists.admit(&actor.caller).await?;
        let found = self.0.ladder(page.skip, page.size + 1, request.show_hidden).await?;
        let (bots, next_page_token) =
            page.of(page.skip as usize + found.len(), |at| render::bot(&found[(at - page.skip) as usize], &actor));
        reply(pb::ListBotsResponse { bots, next_page_token })
    }

    async fn list_rating_history(
        &self,
        request: Request<pb::ListRatingHistoryRequest>,
    ) -> Reply<pb::ListRatingHistoryResponse> {
        let (caller, request) = (caller(&request), request.into_inner());
        let page = page_request(request.page_size, &request.page_token)?;
        let _turn = Lane::Lists.admit(&caller).await?;
        let page = self.0.rating_history(&request.name, page).await?;
        reply(pb::ListRatingHistoryResponse {
            changes: page.items.into_iter().map(render::rating_change).collect(),
            next_page_token: page.next.map(page_token).unwrap_or_default(),
        })
    }

    type StreamTurnsStream = BoxStream<'static, Result<pb::StreamTurnsResponse, Status>>;

    async fn stream_turns(&self, request: Request<pb::StreamTurnsRequest>) -> Reply<Self::StreamTurnsStream> {
        let view = View::parse(request.get_ref().view)?;
        let turns =
            self.0.turns(parse::token(&request.get_ref().token), requests::offer(request.into_inner())?).await?;
        reply(Box::pin(stream::try_unfold(turns, move |mut turns: TurnStream| async move {
            Ok(Some((render::bot_update(turns.next().await?, view), turns)))
        })))
    }

    async fn create_tournament(
        &self,
        request: Request<pb::CreateTournamentRequest>,
    ) -> Reply<pb::CreateTournamentResponse> {
        let (actor, caller) = (Actor::of(&request), caller(&request));
        let pb::CreateTournamentRequest { settings, request_id } = request.into_inner();
        let plan =
            Lane::Batches.run(&caller, |stop| settings::parse_until(settings.unwrap_or_default(), stop)).await??;
        self.1.check_tournament(&plan)?;
        let (cached, organiser_token) = self.0.create_tournament(caller, plan, parse::request_id(&request_id)?).await?;
        reply(pb::CreateTournamentResponse { tournament: self.render(&cached, &actor).await, organiser_token })
    }

    async fn start_tournament(
        &self,
        request: Request<pb::StartTournamentRequest>,
    ) -> Reply<pb::StartTournamentResponse> {
        let (call, _) = call!("StartTournament", request);
        reply(pb::StartTournamentResponse { tournament: self.command(call, Command::Start).await? })
    }

    async fn pause_tournament(
        &self,
        request: Request<pb::PauseTournamentRequest>,
    ) -> Reply<pb::PauseTournamentResponse> {
        let (call, _) = call!("PauseTournament", request);
        reply(pb::PauseTournamentResponse { tournament: self.command(call, Command::Pause).await? })
    }

    async fn resume_tournament(
        &self,
        request: Request<pb::ResumeTournamentRequest>,
    ) -> Reply<pb::ResumeTournamentResponse> {
        let (call, _) = call!("ResumeTournament", request);
        reply(pb::ResumeTournamentResponse { tournament: self.command(call, Command::Resume).await? })
    }

    async fn cancel_tournament(
        &self,
        request: Request<pb::CancelTournamentRequest>,
    ) -> Reply<pb::CancelTournamentResponse> {
        let (call, request) = call!("CancelTournament", request);
        let tournament = match request.abort_running_games {
            true => self.amend(call, request.reason, false, |_, _| Ok(Amendment::CancelNow)).await?,
            false => self.command(call, Command::Cancel).await?,
        };
        reply(pb::CancelTournamentResponse { tournament })
    }

    async fn withdraw_bot(&self, request: Request<pb::WithdrawBotRequest>) -> Reply<pb::WithdrawBotResponse> {
        let (call, request) = call!("WithdrawBot", request);
        let departure = if request.disqualify { Departure::Disqualified } else { Departure::Withdrawn };
        let amend = self.amend(call, request.reason, false, |names, tournament| {
            Ok(Amendment::Remove(organising::entrant(names, tournament, &request.bot)?, departure))
        });
        reply(pb::WithdrawBotResponse { tournament: amend.await? })
    }

    async fn replay_games(&self, request: Request<pb::ReplayGamesRequest>) -> Reply<pb::ReplayGamesResponse> {
        let (call, request) = call!("ReplayGames", request);
        let amendment = Amendment::Replay(requests::selection(request.selection)?);
        let tournament = self.amend(call, request.reason, request.reopen_paused, |_, _| Ok(amendment)).await?;
        reply(pb::ReplayGamesResponse { tournament })
    }

    async fn abort_games(&self, request: Request<pb::AbortGamesRequest>) -> Reply<pb::AbortGamesResponse> {
        let (call, request) = call!("AbortGames", request);
        let amendment = Amendment::Abort(requests::selection(request.selection)?);
        let tournament = self.amend(call, request.reason, request.reopen_paused, |_, _| Ok(amendment)).await?;
        reply(pb::AbortGamesResponse { tournament })
    }

    async fn update_tournament(
        &self,
        request: Request<pb::UpdateTournamentRequest>,
    ) -> Reply<pb::UpdateTournamentResponse> {
        let (call, request) = call!("UpdateTournament", request);
        let amend =
            self.amend(call, request.reason.clone(), false, |names, it| organising::update(&request, names, it));
        reply(pb::UpdateTournamentResponse { tournament: amend.await? })
    }

    async fn get_tournament(&self, request: Request<pb::GetTournamentRequest>) -> Reply<pb::GetTournamentResponse> {
        let cached =
            self.0.open_tournament(&caller(&request), &tournament_id(&request.get_ref().tournament_id)?).await?;
        let answer = LargeAnswer::admit(Lane::Lists, &caller(&request)).await?;
        let (names, actor) = (self.0.latest_names().await?, Actor::of(&request));
        answer
            .reply(move |_| Ok(pb::GetTournamentResponse { tournament: render::tournament(&cached, &names, &actor) }))
            .await
    }

    async fn list_tournaments(
        &self,
        request: Request<pb::ListTournamentsRequest>,
    ) -> Reply<pb::ListTournamentsResponse> {
        let (actor, page) =
            (Actor::of(&request), page_request(request.get_ref().page_size, &request.get_ref().page_token)?);
        let _turn = Lane::Lists.admit(&caller(&request)).await?;
        let page = self.0.list_tournaments(page).await?;
        reply(pb::ListTournamentsResponse {
            tournaments: page.items.into_iter().map(|it| render::summary(it, &actor)).collect(),
            next_page_token: page.next.map(page_token).unwrap_or_default(),
        })
    }

    async fn list_pairings(&self, request: Request<pb::ListPairingsRequest>) -> Reply<pb::ListPairingsResponse> {
        let (caller, request) = (caller(&request), request.into_inner());
        let page = Page::parse(request.page_size, &request.page_token)?;
        let cached = self.0.open_tournament(&caller, &tournament_id(&request.tournament_id)?).await?;
        let names = self.0.latest_names().await?;
        let list = move |_: Stop<'_>| {
            let count = cached.read().pairings.len();
            let (pairings, next_page_token) = page.of(count, |at| render::pairing(&cached.read(), &names, at));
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
        let names = self.0.latest_names().await?;
        // The tournament is locked for one game at a time, because its director waits for that lock.
        let list = move |_: Stop<'_>| {
            let game = |at| render::game(&cached.read(), &names, at, render::Stage::Now);
            let numbers = (!request.bot.is_empty()).then(|| {
                let tournament = cached.read();
                names
                    .find_entrant(&tournament, &request.bot)
                    .map_or(Vec::new(), |bot| tournament.games_of(bot).to_vec())
            });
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
        let (standings, names) = (cached.standings().await?, self.0.latest_names().await?);
        let answer = LargeAnswer::admit(Lane::Standings, &caller(&request)).await?;
        answer.reply(move |_| Ok(render::standings(&standings, &names))).await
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
            let (update, names) = (watcher.next().await?, watcher.service.names().await);
            let message = update.map(|update| render::update(&watcher.cached.read(), &names, update));
            Ok(message.map(|message| (message, watcher)))
        })))
    }
}
