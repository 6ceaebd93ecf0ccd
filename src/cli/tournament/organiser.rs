//! The calls that an organiser makes for one tournament.

use anyhow::{Result, anyhow, bail};

use super::progress::Display;
use super::{Venue, changes};
use crate::cli::client::{RETRY_PAUSE, Refused, call};
use crate::game::Secret;
use crate::grpc::pb::stream_tournament_response::Item;
use crate::grpc::pb::tournament_event::Kind;
use crate::grpc::{pb, settings};
use crate::tournament::Plan;

pub(in crate::cli) struct Organiser<'a> {
    pub(super) venue: &'a Venue,
    request_id: uuid::Uuid,
    pub(super) id: String,
    token: String,
}

impl<'a> Organiser<'a> {
    /// A tournament is known by its name and the organiser's key.
    pub fn new(venue: &'a Venue, name: &str) -> Self {
        let request_id = venue.key.request_id("tournament", name);
        let secret = Secret(request_id.into_bytes());
        Self { venue, request_id, id: secret.tournament_id().as_str().into(), token: secret.organiser_token() }
    }

    /// The tournament, if it has been created. One that was created from another plan is an error that says how.
    pub(super) async fn find(&self, plan: &Plan) -> Result<Option<pb::Tournament>> {
        let (connection, request) =
            (&self.venue.connection, pb::GetTournamentRequest { tournament_id: self.id.clone() });
        let tournament = match call!(connection.tournaments().get_tournament(request)).await {
            Err(refused) if refused.reason() == "TOURNAMENT_NOT_FOUND" => {
                return Ok(None);
            }
            found => found?.tournament.unwrap_or_default(),
        };
        let changes =
            changes::between(&settings::parse(tournament.settings.clone().unwrap_or_default()).map_err(Refused)?, plan);
        if !changes.is_empty() {
            bail!(
                "the file has changed since {:?} was created:\n  {}\nUndo that to resume it, or change its name to play a new tournament.",
                plan.name,
                changes.join("\n  ")
            );
        }
        Ok(Some(tournament))
    }

    /// An embedded server carries on with every tournament in its database, so another one that is unfinished would
    /// be played without its bots. And a database that was moved without its key must not quietly start this one again.
    pub(super) async fn check_database(&self, plan: &Plan) -> Result<()> {
        let connection = &self.venue.connection;
        let request = pb::ListTournamentsRequest { page_size: u32::MAX, ..Default::default() };
        let latest = call!(connection.tournaments().list_tournaments(request)).await?.tournaments;
        let is_new = latest.iter().all(|other| other.id != self.id);
        for pb::TournamentSummary { name, progress, .. } in latest.into_iter().filter(|other| other.id != self.id) {
            let progress = progress.unwrap_or_default();
            let is_unfinished = progress.status() == pb::TournamentStatus::Running
                || progress.status() == pb::TournamentStatus::Paused && progress.games_running() > 0;
            if is_new && name == plan.name {
                bail!(
                    "the database has a tournament {name:?} that was created with another key: put back the -key file \
                     that was beside it, or use another --db"
                );
            } else if is_unfinished {
                bail!(
                    "the database has another tournament, {name:?}, that is unfinished: finish it under that name, give \
                     it up with `tournament cancel FILE --name NAME`, or use another --db"
                );
            }
        }
        Ok(())
    }

    /// The bot's token, or `None` if somebody else has registered the name.
    pub(super) async fn register(&self, name: &str) -> Result<Option<String>> {
        let (connection, request_id) = (&self.venue.connection, self.venue.key.request_id("bot", name).to_string());
        let request = pb::RegisterBotRequest { name: name.into(), request_id };
        match call!(connection.tournaments().register_bot(request)).await {
            Err(refused) if refused.reason() == "BOT_NAME_TAKEN" => Ok(None),
            registered => Ok(Some(registered?.token)),
        }
    }

    pub async fn create(&self, plan: &Plan) -> Result<pb::Tournament> {
        let (connection, request_id) = (&self.venue.connection, self.request_id.to_string());
        let request = pb::CreateTournamentRequest { settings: Some(settings::render(plan)), request_id };
        Ok(call!(connection.tournaments().create_tournament(request)).await?.tournament.unwrap_or_default())
    }

    /// Starts or resumes it, if it waits for either.
    pub async fn set_going(&self, tournament: &pb::Tournament) -> Result<()> {
        let (connection, tournament_id, token) = (&self.venue.connection, self.id.clone(), self.token.clone());
        match tournament.progress.unwrap_or_default().status() {
            pb::TournamentStatus::Created => {
                let request = pb::StartTournamentRequest { tournament_id, token };
                call!(connection.tournaments().start_tournament(request)).await?;
            }
            pb::TournamentStatus::Paused => {
                let request = pb::ResumeTournamentRequest { tournament_id, token };
                call!(connection.tournaments().resume_tournament(request)).await?;
            }
            _ => {}
        }
        Ok(())
    }

    /// `None` if it is not being played.
    pub(super) async fn pause(&self) -> Option<pb::Tournament> {
        let request = pb::PauseTournamentRequest { tournament_id: self.id.clone(), token: self.token.clone() };
        self.venue.connection.tournaments().pause_tournament(request).await.ok()?.into_inner().tournament
    }

    pub(super) async fn cancel(&self) -> Result<()> {
        let connection = &self.venue.connection;
        let request = pb::CancelTournamentRequest { tournament_id: self.id.clone(), token: self.token.clone() };
        call!(connection.tournaments().cancel_tournament(request)).await.map(drop).map_err(|refused| {
            match &*refused.reason() {
                "TOURNAMENT_NOT_FOUND" => anyhow!("no tournament of this name has been run there with your key"),
                _ => refused.into(),
            }
        })
    }

    /// Shows its progress from `tournament` on, until it is over or `is_enough`.
    pub async fn follow(
        &self,
        tournament: &pb::Tournament,
        is_enough: fn(&pb::TournamentProgress) -> bool,
    ) -> Result<()> {
        let mut progress = tournament.progress.unwrap_or_default();
        let (connection, mut display) = (&self.venue.connection, Display::new(&progress));
        let mut request =
            pb::StreamTournamentRequest { tournament_id: self.id.clone(), after_sequence: tournament.last_sequence };
        let mut stream = call!(connection.tournaments().stream_tournament(request)).await?;
        while !is_enough(&progress) {
            match stream.message().await {
                Ok(None) => break,
                Ok(Some(pb::StreamTournamentResponse { item: Some(Item::Event(event)) })) => {
                    (request.after_sequence, progress) = (event.sequence, event.progress.unwrap_or_default());
                    if let Some(Kind::GameFinished(game)) = &event.kind {
                        display.note_forfeits(game);
                    }
                    display.update(&progress);
                }
                Ok(Some(_)) => display.update(&progress),
                Err(_) => {
                    display.note("lost the server; waiting for it to come back");
                    tokio::time::sleep(RETRY_PAUSE).await;
                    stream = call!(connection.tournaments().stream_tournament(request)).await?;
                }
            }
        }
        Ok(())
    }
}
