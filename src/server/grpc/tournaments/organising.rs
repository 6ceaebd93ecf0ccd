//! The calls that need a tournament's organiser token, or an admin.

use std::sync::Arc;

use tonic::Status;

use super::requests::tournament_id;
use super::{TournamentApi, render};
use crate::api::pb;
use crate::engine::text::quote;
use crate::game::{check_name, check_reason};
use crate::server::grpc::admin::Actor;
use crate::server::grpc::status::{Reason, invalid_field};
use crate::server::service::{CachedTournament, Error, Names};
use crate::tournament::{self, Amendment, BotIndex, Command, Concurrency, Tournament};

/// What these calls have in common.
pub(super) struct Call {
    pub actor: Actor,
    /// The RPC's name, for the log.
    pub act: &'static str,
    pub tournament_id: String,
    pub token: String,
}

pub(super) fn entrant(names: &Names, tournament: &Tournament, name: &str) -> Result<BotIndex, Status> {
    let missing = || Reason::BOT_NOT_FOUND.status(format!("the tournament has no bot named {}", quote(name)));
    names.find_entrant(tournament, name).ok_or_else(missing)
}

pub(super) fn update(
    request: &pb::UpdateTournamentRequest,
    names: &Names,
    tournament: &Tournament,
) -> Result<Amendment, Status> {
    let version = |(name, version): (&String, &String)| {
        check_name(version)
            .map_err(|problem| invalid_field("versions", format!("value for {} {problem}", quote(name))))?;
        Ok((entrant(names, tournament, name)?, version.clone()))
    };
    let limits = Concurrency {
        in_all: request.concurrency,
        for_a_bot: Some(request.bot_concurrency).filter(|&limit| limit > 0),
    };
    Ok(Amendment::Update(limits, request.versions.iter().map(version).collect::<Result<_, Status>>()?))
}

impl TournamentApi {
    pub(super) async fn render(&self, cached: &Arc<CachedTournament>, reader: &Actor) -> Option<pb::Tournament> {
        render::tournament(cached, &self.0.names().await, reader)
    }

    pub(super) async fn command(&self, call: Call, command: Command) -> Result<Option<pb::Tournament>, Status> {
        let (id, authority) = (tournament_id(&call.tournament_id)?, call.actor.authority(&call.token));
        let (service, caller) = (self.0.clone(), call.actor.caller.clone());
        let work = async move { Ok(service.command_tournament(&caller, &id, command, authority).await?) };
        let cached = call.actor.act(authority, call.act, call.tournament_id, work).await?;
        Ok(self.render(&cached, &call.actor).await)
    }

    pub(super) async fn amend(
        &self,
        call: Call,
        reason: String,
        reopen_paused: bool,
        read: impl FnOnce(&Names, &Tournament) -> Result<Amendment, Status>,
    ) -> Result<Option<pb::Tournament>, Status> {
        check_reason(&reason)?;
        let cached = self.0.open_tournament(&call.actor.caller, &tournament_id(&call.tournament_id)?).await?;
        let (authority, names) = (call.actor.authority(&call.token), self.0.latest_names().await?);
        cached.read().check_authority(authority).map_err(Error::from)?;
        let amendment = read(&names, &cached.read())?;
        let reopened = if reopen_paused { tournament::Status::Paused } else { tournament::Status::Running };
        let (service, amended) = (self.0.clone(), cached.clone());
        let work = async move { Ok(service.amend_tournament(amended, amendment, reason, reopened).await?) };
        call.actor.act(authority, call.act, call.tournament_id, work).await?;
        Ok(render::tournament(&cached, &names, &call.actor))
    }
}
