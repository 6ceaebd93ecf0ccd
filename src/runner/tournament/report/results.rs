//! All that the reports say, as the server had it at one moment.

use anyhow::Result;

use super::super::Organiser;
use super::super::file::FORMATS;
use super::rounds::{self, Round};
use crate::api::enum_names::word;
use crate::api::{Refused, call, pb, settings};
use crate::engine::Topology;
use crate::game::clock_text::spell_clock;
use crate::tournament::{Entrant, Plan};

/// Games may end while an unfinished tournament's are listed. This many tries are made to get the standings of just
/// those games.
const TRIES: usize = 4;

pub(super) struct Results {
    pub id: String,
    /// With the names and the versions that the bots have now.
    pub plan: Plan,
    pub progress: pb::TournamentProgress,
    pub standings: Vec<pb::Standing>,
    pub sprt: Option<pb::SprtResult>,
    pub bracket: Vec<pb::KnockoutMatch>,
    pub corrections: Vec<pb::Correction>,
    pub games: Vec<pb::TournamentGame>,
    pub rounds: Vec<Round>,
}

pub(super) fn counted(count: u32, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Results {
    /// The long lists are left empty unless they are wanted.
    pub async fn read(organiser: &Organiser<'_>, wants_lists: bool) -> Result<Self> {
        let (connection, tournament_id) = (&organiser.server.connection, organiser.id.clone());
        let request = pb::GetStandingsRequest { tournament_id };
        let (mut games, mut standings) = (Vec::new(), pb::GetStandingsResponse::default());
        for _ in 0..TRIES {
            if wants_lists {
                games = organiser.games("").await?;
            }
            standings = call!(connection.tournaments().get_standings(request)).await?;
            let listed = games.iter().filter(|game| !game.places.is_empty()).count();
            if !wants_lists || listed == standings.progress.unwrap_or_default().games_finished() as usize {
                break;
            }
        }
        let pb::GetStandingsResponse { standings, progress, sprt, bracket } = standings;
        let pb::Tournament { id, settings, corrections, last_sequence, .. } = organiser.get().await?;
        let plan = settings::parse(settings.unwrap_or_default()).map_err(Refused)?;
        let rounds = if wants_lists { rounds::read(organiser, &plan, last_sequence).await? } else { Vec::new() };
        Ok(Self {
            id,
            plan,
            progress: progress.unwrap_or_default(),
            standings,
            sprt,
            bracket,
            corrections,
            games,
            rounds,
        })
    }

    pub fn entrant(&self, name: &str) -> Option<&Entrant> {
        self.plan.entrants.iter().find(|entrant| entrant.name == name)
    }

    pub fn version(&self, name: &str) -> &str {
        self.entrant(name).map_or("", |entrant| &entrant.version)
    }

    /// Only for a bot that has time odds.
    pub fn own_clock(&self, name: &str) -> Option<String> {
        self.entrant(name)?.clock.map(spell_clock)
    }

    /// "withdrawn" or "disqualified", for a bot that is.
    pub fn departure(&self, name: &str) -> Option<&'static str> {
        match self.standings.iter().find(|row| row.name == name)? {
            pb::Standing { disqualified: true, .. } => Some("disqualified"),
            pb::Standing { withdrawn: true, .. } => Some("withdrawn"),
            _ => None,
        }
    }

    pub fn status(&self) -> String {
        word(self.progress.status().as_str_name(), "TOURNAMENT_STATUS_")
    }

    pub fn format(&self) -> &'static str {
        FORMATS.iter().find(|(_, format)| *format == self.plan.format).map_or("", |(name, _)| name)
    }

    pub fn topology(&self) -> &'static str {
        if self.plan.start.board().topology() == Topology::Hex { "hex" } else { "grid" }
    }

    /// Such as "5x5 hex".
    pub fn board(&self) -> String {
        let board = self.plan.start.board();
        format!("{}x{} {}", board.rows(), board.cols(), self.topology())
    }

    pub fn headline(&self) -> String {
        let ending = match self.progress.status() {
            pb::TournamentStatus::Finished => "",
            pb::TournamentStatus::Cancelled => ", and then cancelled",
            _ => " so far",
        };
        counted(self.progress.games_finished(), "game") + ending
    }

    /// What kind of event it is.
    pub fn description(&self) -> String {
        let holes = self.plan.start.board().holes().len() as u32;
        let holes = if holes > 0 { format!(" with {}", counted(holes, "hole")) } else { String::new() };
        let (format, board, players) = (self.format(), self.board(), self.plan.players());
        format!("{format} on {board}{holes}, {players} players at a table, at {}", spell_clock(self.plan.clock))
    }
}
