//! A tournament that has been created, and what its file may change about it.

use anyhow::{Result, bail};

use super::lineup::{Entry, Lineup};
use super::{Organiser, ServerChoice, TournamentFile, changes, submissions};
use crate::api::{Refused, call, pb, settings};
use crate::runner::pages::all;
use crate::system::{printable, say};
use crate::tournament::{Entrant, Format, Plan};

pub(super) struct Stored {
    pub tournament: pb::Tournament,
    /// As it is now, but with the names that the file has for its bots.
    plan: Plan,
}

/// Whether it is withdrawn or disqualified, by entrant.
pub(super) fn has_left(tournament: &pb::Tournament, at: usize) -> bool {
    use pb::CorrectionKind::{Disqualification, Withdrawal};
    let mut departures = tournament.corrections.iter().filter(|it| matches!(it.kind(), Withdrawal | Disqualification));
    departures.any(|departure| departure.bot == name_of(tournament, at))
}

/// The names of those that are withdrawn or disqualified.
pub(super) fn departed(tournament: &pb::Tournament) -> Vec<&str> {
    let bots = 0..tournament.settings.as_ref().map_or(0, |settings| settings.bots.len());
    bots.filter(|&at| has_left(tournament, at)).map(|at| name_of(tournament, at)).collect()
}

/// The one that an entrant has now.
pub(super) fn name_of(tournament: &pb::Tournament, at: usize) -> &str {
    tournament.settings.as_ref().and_then(|settings| settings.bots.get(at)).map_or("", |bot| &bot.name)
}

/// No more games start, unless a correction calls for them.
pub(super) fn has_ended(progress: &pb::TournamentProgress) -> bool {
    matches!(progress.status(), pb::TournamentStatus::Finished | pb::TournamentStatus::Cancelled)
}

pub(super) fn is_over(progress: &pb::TournamentProgress) -> bool {
    has_ended(progress) && progress.games_running() == 0
}

/// Of its `[[bot]]` entries and its submissions.
pub(super) fn names_in(file: &TournamentFile) -> Vec<String> {
    let submitted = file.submissions.iter().flat_map(|source| submissions::list(&source.folder).unwrap_or_default());
    file.bots.iter().map(|bot| bot.entrant.name.clone()).chain(submitted.map(|it| it.name)).collect()
}

impl Stored {
    /// `None` if there is no such tournament yet.
    pub async fn read(organiser: &Organiser<'_>, file: &TournamentFile) -> Result<Option<Self>> {
        let Some(tournament) = organiser.find().await? else { return Ok(None) };
        let mut plan = settings::parse(tournament.settings.clone().unwrap_or_default()).map_err(Refused)?;
        let mut strangers = names_in(file);
        let is_missing = |bot: &&Entrant| bot.level.is_none() && !strangers.contains(&bot.name);
        let missing: Vec<_> = plan.entrants.iter().filter(is_missing).map(|bot| bot.name.clone()).collect();
        strangers.retain(|name| !missing.is_empty() && plan.entrants.iter().all(|bot| bot.name != *name));
        // Only an accepted name can be a registered one, and a folder of submissions may hold any.
        strangers.retain(|name| crate::tournament::check_bot_name(name).is_ok());
        for name in strangers {
            let current = organiser.server.current_name(&name, &missing[0]).await?.filter(|it| missing.contains(it));
            if let Some(renamed) = plan.entrants.iter_mut().find(|bot| Some(&bot.name) == current.as_ref()) {
                renamed.name = name;
            }
        }
        Ok(Some(Self { tournament, plan }))
    }

    pub fn progress(&self) -> pb::TournamentProgress {
        self.tournament.progress.unwrap_or_default()
    }

    /// Those that have not left, by their names in the file.
    pub fn playing(&self) -> Vec<Entrant> {
        let entrants = self.plan.entrants.iter().enumerate();
        entrants.filter(|(at, _)| !has_left(&self.tournament, *at)).map(|(_, bot)| bot.clone()).collect()
    }

    /// By the name that the bot has now. While there are rounds to pair, any bot may have.
    pub async fn may_have_games_for(&self, organiser: &Organiser<'_>, bot: &str) -> Result<bool> {
        if has_ended(&self.progress()) {
            return Ok(false);
        }
        let (connection, left) = (&organiser.server.connection, departed(&self.tournament));
        let request = pb::ListPairingsRequest { tournament_id: organiser.id.clone(), ..Default::default() };
        let pairings = all!(connection.tournaments().list_pairings(request).pairings).await?;
        let is_open = |it: &pb::Pairing| {
            it.games_finished() < it.games
                && it.bots.iter().any(|name| name == bot)
                && it.bots.iter().all(|name| !left.contains(&name.as_str()))
        };
        let is_all_paired = self.plan.format != Format::Knockout && pairings.len() as u64 >= self.plan.pairing_count();
        Ok(!is_all_paired || pairings.iter().any(is_open))
    }

    /// An entrant's name in the file and its name now, given either.
    pub fn names_of(&self, name: &str) -> Option<(&str, &str)> {
        let names = self.plan.entrants.iter().enumerate().map(|(at, bot)| (&*bot.name, name_of(&self.tournament, at)));
        names.into_iter().find(|&(in_file, current)| name == in_file || name == current)
    }

    /// The file's plan, if it can be played as this tournament. Bots that have left get an entry without a program.
    pub fn reconcile(&self, file: &TournamentFile, lineup: &mut Lineup, choice: &ServerChoice) -> Result<Plan> {
        let mut removed = Vec::new();
        for (at, entrant) in self.plan.entrants.iter().enumerate() {
            let found = lineup.entries.iter().position(|entry| entry.entrant.name == entrant.name);
            let stand_in = Entry { entrant: entrant.clone(), program: None, listed_at: None };
            match (found, has_left(&self.tournament, at)) {
                (Some(_), false) => continue,
                (Some(found), true) => drop(lineup.entries.remove(found)),
                (None, false) => removed.push(at),
                (None, true) => {}
            }
            lineup.entries.insert(at.min(lineup.entries.len()), stand_in);
        }
        let plan = lineup.plan(file)?;
        let Plan { concurrency, bot_concurrency, name, .. } = &self.plan;
        let mut fixed = Plan { concurrency: *concurrency, bot_concurrency: *bot_concurrency, ..plan.clone() };
        fixed.entrants.iter_mut().zip(&self.plan.entrants).for_each(|(new, old)| new.version.clone_from(&old.version));
        if fixed != self.plan {
            let mut as_written = plan;
            as_written.entrants.retain(|bot| removed.iter().all(|&at| self.plan.entrants[at].name != bot.name));
            let renamed = if removed.is_empty() { "" } else { "\nA bot that an admin has renamed needs its new name." };
            bail!(
                "the file has changed since {name:?} was created:\n  {}\nOnly concurrency, bot_concurrency and the \
                 bots' programs may change. Undo the rest to resume it, or change its name to play a new \
                 tournament.{renamed}",
                changes::between(&self.plan, &as_written).join("\n  ")
            );
        } else if !removed.is_empty() && !has_ended(&self.progress()) {
            let offer = |&at: &usize| {
                let (in_file, current) = (printable(&self.plan.entrants[at].name), name_of(&self.tournament, at));
                let withdraw = choice.command("withdraw", &file.source.path, Some(current));
                format!(
                    "{in_file} is no longer in the file or its folder: put it back, or go on without it after {withdraw}"
                )
            };
            bail!("{}", removed.iter().map(offer).collect::<Vec<_>>().join("\n"));
        }
        Ok(plan)
    }

    /// By entrant: the bots of a reconciled plan that have another version than the tournament has for them.
    fn replaced<'a>(&'a self, plan: &'a Plan) -> impl Iterator<Item = (usize, &'a Entrant, &'a Entrant)> {
        let pairs = self.plan.entrants.iter().zip(&plan.entrants).enumerate();
        pairs.map(|(at, (old, new))| (at, old, new)).filter(|(_, old, new)| old.version != new.version)
    }

    pub fn note_unused_versions(&self, plan: &Plan) {
        for (.., bot) in self.replaced(plan) {
            say!("warning: {} has changed since, and these are the results of what it was", printable(&bot.name));
        }
    }

    /// Tells the server what a reconciled plan changes.
    pub async fn update(&self, organiser: &Organiser<'_>, plan: &Plan, reason: &str) -> Result<()> {
        let new_version = |(at, _, new): (_, _, &Entrant)| (name_of(&self.tournament, at).into(), new.version.clone());
        let versions: Vec<(String, String)> = self.replaced(plan).map(new_version).collect();
        let Plan { concurrency, bot_concurrency, .. } = *plan;
        let has_new_limits = (concurrency, bot_concurrency) != (self.plan.concurrency, self.plan.bot_concurrency);
        if versions.is_empty() && !has_new_limits {
            return Ok(());
        }
        let request = pb::UpdateTournamentRequest {
            tournament_id: organiser.id.clone(),
            token: organiser.token.clone(),
            concurrency,
            bot_concurrency,
            versions: versions.into_iter().collect(),
            reason: reason.into(),
        };
        let connection = &organiser.server.connection;
        call!(connection.tournaments().update_tournament(request)).await?;
        if has_new_limits {
            say!("concurrency is now {concurrency}, and bot_concurrency {bot_concurrency}");
        }
        for (_, old, new) in self.replaced(plan) {
            let [was, now] = [old, new].map(|bot| if bot.version.is_empty() { "none" } else { &bot.version });
            let change = printable(&format!("{} is replaced: its version was {was}, and is now {now}", new.name));
            say!("{change}. Its earlier games stand, and it takes over any that are running");
        }
        Ok(())
    }
}
