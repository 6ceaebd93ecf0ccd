//! The calls that an organiser makes for one tournament.

use std::time::Duration;

use anyhow::{Result, bail};
use futures_util::{Stream, TryStreamExt, stream};

use super::TournamentServer;
use super::progress::Display;
use super::report::games::describe;
use crate::api::Backoff;
use crate::api::Refused;
use crate::api::call;
use crate::api::pb;
use crate::api::pb::stream_tournament_response::Item;
use crate::api::pb::tournament_event::Kind;
use crate::api::retry_if;
use crate::api::settings;
use crate::game::TournamentId;
use crate::runner::bot::Holds;
use crate::runner::pages::all;
use crate::tournament::Plan;

/// For a server that is asked on the way out.
const TIME_TO_ANSWER: Duration = Duration::from_secs(2);

pub(crate) struct Organiser<'a> {
    pub(super) server: &'a TournamentServer,
    request_id: uuid::Uuid,
    pub(super) id: String,
    pub(super) token: String,
}

impl<'a> Organiser<'a> {
    /// A tournament is known by its name and the organiser's key.
    pub fn new(server: &'a TournamentServer, name: &str) -> Self {
        let request_id = server.key.request_id("tournament", name);
        let secret = server.key.tournament_secret(name);
        Self { server, request_id, id: secret.tournament_id().as_str().into(), token: secret.organiser_token() }
    }

    /// Any tournament, without its token.
    pub(super) fn admin(server: &'a TournamentServer, id: &TournamentId) -> Self {
        Self { server, request_id: uuid::Uuid::nil(), id: id.as_str().into(), token: String::new() }
    }

    pub(super) async fn get(&self) -> Result<pb::Tournament, Refused> {
        let (connection, request) =
            (&self.server.connection, pb::GetTournamentRequest { tournament_id: self.id.clone() });
        Ok(call!(connection.tournaments().get_tournament(request)).await?.tournament.unwrap_or_default())
    }

    /// The tournament, if it has been created.
    pub(super) async fn find(&self) -> Result<Option<pb::Tournament>> {
        match self.get().await {
            Err(refused) if refused.reason() == "TOURNAMENT_NOT_FOUND" => Ok(None),
            found => Ok(Some(found?)),
        }
    }

    /// An embedded server carries on with every tournament in its database, so another one that is unfinished would
    /// be played without its bots. And a database that was moved without its key must not quietly start this one again.
    pub(super) async fn check_database(&self, own_name: &str) -> Result<()> {
        let connection = &self.server.connection;
        let request = pb::ListTournamentsRequest { page_size: u32::MAX, ..Default::default() };
        let latest = call!(connection.tournaments().list_tournaments(request)).await?.tournaments;
        let is_new = latest.iter().all(|other| other.id != self.id);
        for pb::TournamentSummary { name, progress, .. } in latest.into_iter().filter(|other| other.id != self.id) {
            let progress = progress.unwrap_or_default();
            let is_unfinished = progress.status() == pb::TournamentStatus::Running
                || progress.status() == pb::TournamentStatus::Paused && progress.games_running() > 0;
            if is_new && name == own_name {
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

    pub async fn create(&self, plan: &Plan) -> Result<pb::Tournament> {
        let (connection, request_id) = (&self.server.connection, self.request_id.to_string());
        let request = pb::CreateTournamentRequest { settings: Some(settings::render(plan)), request_id };
        Ok(call!(connection.tournaments().create_tournament(request)).await?.tournament.unwrap_or_default())
    }

    /// Starts or resumes it, if it waits for either.
    pub async fn start_or_resume(&self, tournament: &pb::Tournament) -> Result<(), Refused> {
        let (connection, tournament_id, token) = (&self.server.connection, self.id.clone(), self.token.clone());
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
        self.server.connection.tournaments().pause_tournament(request).await.ok()?.into_inner().tournament
    }

    /// Keeps the tournament paused whenever a bot has a hold on it. Returns only if the server refuses that for good.
    pub(super) async fn pause_for(&self, holds: &Holds) -> Result<()> {
        let (connection, tournament_id, token) = (&self.server.connection, self.id.clone(), self.token.clone());
        let pause = pb::PauseTournamentRequest { tournament_id: tournament_id.clone(), token: token.clone() };
        let resume = pb::ResumeTournamentRequest { tournament_id, token };
        let unless_over = |refused: Refused| if refused.reason() == "TOURNAMENT_OVER" { Ok(()) } else { Err(refused) };
        loop {
            holds.taken().await;
            call!(connection.tournaments().pause_tournament(pause)).await.map(drop).or_else(unless_over)?;
            holds.confirm();
            holds.released().await;
            // Another tournament may have taken its place on the server meanwhile.
            let should_retry = |refused: &Refused| refused.is_transient() || refused.reason() == "TOO_MANY_TOURNAMENTS";
            let attempt = || async { connection.tournaments().resume_tournament(resume.clone()).await };
            retry_if(should_retry, attempt).await.map(drop).or_else(unless_over)?;
        }
    }

    /// Whether it has been created, and the server answers just now.
    pub(super) async fn is_there(&self) -> bool {
        let request = pb::GetTournamentRequest { tournament_id: self.id.clone() };
        let attempt = || async { self.server.connection.tournaments().get_tournament(request.clone()).await };
        matches!(tokio::time::timeout(TIME_TO_ANSWER, retry_if(Refused::is_transient, attempt)).await, Ok(Ok(_)))
    }

    /// The games that have been counted, a page at a time.
    pub(super) fn finished_games(&self) -> impl Stream<Item = Result<pb::TournamentGame>> {
        let first = pb::ListTournamentGamesRequest {
            tournament_id: self.id.clone(),
            page_size: u32::MAX,
            ..Default::default()
        };
        let connection = &self.server.connection;
        let pages = stream::try_unfold(Some(first), move |request| async move {
            let Some(request) = request else { return anyhow::Ok(None) };
            let page = call!(connection.tournaments().list_tournament_games(request)).await?;
            let next = pb::ListTournamentGamesRequest { page_token: page.next_page_token, ..request };
            let games = page.games.into_iter().filter(|game| !game.places.is_empty());
            Ok(Some((stream::iter(games.map(Ok)), Some(next).filter(|next| !next.page_token.is_empty()))))
        });
        pages.try_flatten()
    }

    /// All that have begun, or those of one bot.
    pub(super) async fn games(&self, bot: &str) -> Result<Vec<pb::TournamentGame>, Refused> {
        let (connection, tournament_id) = (&self.server.connection, self.id.clone());
        let request = pb::ListTournamentGamesRequest { tournament_id, bot: bot.into(), ..Default::default() };
        all!(connection.tournaments().list_tournament_games(request).games).await
    }

    /// Shows its progress from `tournament` on, until it is over or `is_enough`.
    pub async fn follow(
        &self,
        tournament: &pb::Tournament,
        is_enough: fn(&pb::TournamentProgress) -> bool,
    ) -> Result<()> {
        self.follow_games(tournament, is_enough, |_| {}).await.map(drop)
    }

    /// Like [`Self::follow`]. It also passes on each game that is counted, and returns how far the tournament came.
    pub(super) async fn follow_games(
        &self,
        tournament: &pb::Tournament,
        is_enough: fn(&pb::TournamentProgress) -> bool,
        on_finished: impl Fn(&pb::TournamentGame),
    ) -> Result<pb::TournamentProgress> {
        let mut progress = tournament.progress.unwrap_or_default();
        let (connection, mut display) = (&self.server.connection, Display::new(&progress));
        let mut request =
            pb::StreamTournamentRequest { tournament_id: self.id.clone(), after_sequence: tournament.last_sequence };
        let mut stream = call!(connection.tournaments().stream_tournament(request)).await?;
        let mut backoff = Backoff::default();
        while !is_enough(&progress) {
            match stream.message().await {
                Ok(None) => break,
                Ok(Some(pb::StreamTournamentResponse { item: Some(Item::Event(event)) })) => {
                    (request.after_sequence, progress) = (event.sequence, event.progress.unwrap_or_default());
                    match &event.kind {
                        Some(Kind::GameFinished(game)) => {
                            display.note_result(game);
                            on_finished(game);
                        }
                        Some(Kind::GameAborted(game)) => display.note_aborted(game),
                        Some(Kind::Corrected(correction)) => display.note(&describe(correction)),
                        _ => {}
                    }
                    display.update(&progress);
                }
                Ok(Some(_)) => display.update(&progress),
                Err(_) => {
                    display.note("lost the server; waiting for it to come back");
                    backoff.wait().await;
                    stream = call!(connection.tournaments().stream_tournament(request)).await?;
                }
            }
        }
        Ok(progress)
    }
}
