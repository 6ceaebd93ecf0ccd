//! What `tournament run` settles before any bot starts or any clock runs: who plays, and under which names.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::lineup::Lineup;
use super::run::Options;
use super::server::address_path;
use super::stored::{Stored, has_ended, has_left, is_over, name_of};
use super::{Organiser, TournamentFile};
use crate::runner::bot::Program;
use crate::server::ListenOptions;
use crate::system::{printable, say};
use crate::tournament::Plan;

/// Each list is by entrant.
pub(super) struct Prepared {
    /// With the names that the bots have on the server.
    pub plan: Plan,
    /// What their tokens derive from.
    pub names_in_file: Vec<String>,
    pub programs: Vec<Option<Result<Program>>>,
    pub has_remote_bots: bool,
}

/// Says who does not play. A tournament that has begun keeps its entrants.
pub(super) async fn line_up(file: &TournamentFile, options: &Options, logs: &Path) -> Result<Lineup> {
    let mut original = None;
    if file.needs_original_entrants() && options.server.exists(&options.file)? {
        let read = options.server.without_playing(&options.file, async |server| {
            Stored::read(&Organiser::new(server, &file.settings.name), file).await
        });
        original = read.await?.map(|stored| stored.playing());
    }
    let (ListenOptions { keys, tls_key, .. }, db) = (&options.access, options.server.db(&options.file));
    let given = options.outputs.paths().chain(keys).chain(tls_key).cloned();
    let secrets = given.chain([address_path(&db), db, logs.into()]).collect();
    let lineup = Lineup::choose(file, original.as_deref(), secrets).await?;
    if original.is_none() {
        lineup.failures().for_each(|(name, reason)| say!("warning: {name} is left out: {reason}"));
    }
    Ok(lineup)
}

/// A bot's games are not used up by the program that a failing submission was meant to replace.
async fn refuse_failures(
    organiser: &Organiser<'_>,
    stored: &Stored,
    file: &TournamentFile,
    lineup: &Lineup,
    options: &Options,
) -> Result<()> {
    // Then nothing has been handed in again, and the tournament has its own copies.
    let is_folder_gone = file.submissions.as_ref().is_some_and(|source| source.folder.read_dir().is_err());
    let mut refusals = Vec::new();
    for (name, reason) in lineup.failures() {
        let Some((_, current)) = stored.names_of(name) else { continue };
        if is_folder_gone {
            say!("warning: {name} plays on as it last passed, because its submission now fails: {reason}");
        } else if stored.may_have_games_for(organiser, current).await? {
            let withdraw = options.server.command("withdraw", &options.file, Some(current));
            refusals.push(format!(
                "{name} has games left, and its submission now fails: {reason}\nFix it, put the old one back, or go \
                 on without it after {withdraw}"
            ));
        } else {
            say!("warning: {name} has no games left, and its submission now fails: {reason}");
        }
    }
    ensure!(refusals.is_empty(), "{}", refusals.join("\n"));
    Ok(())
}

impl Prepared {
    /// For a server that knows none of the bots.
    pub fn new(plan: Plan, lineup: Lineup) -> Self {
        let (names_in_file, programs) =
            (plan.entrants.iter().map(|bot| bot.name.clone()).collect(), lineup.into_programs());
        let has_remote_bots = plan.entrants.iter().zip(&programs).any(|(bot, it)| bot.level.is_none() && it.is_none());
        Self { plan, names_in_file, programs, has_remote_bots }
    }

    /// Brings the stored tournament, if there is one, into line with the file. `None` if no bot has a game left.
    pub async fn on(
        organiser: &Organiser<'_>,
        file: &TournamentFile,
        mut lineup: Lineup,
        options: &Options,
    ) -> Result<Option<Self>> {
        if organiser.server.is_embedded() {
            organiser.check_database(&file.settings.name).await?;
        }
        let stored = Stored::read(organiser, file).await?;
        let plan = match &stored {
            Some(stored) => stored.reconcile(file, &mut lineup, &options.server)?,
            None => lineup.plan(file)?,
        };
        if let Some(stored) = &stored {
            refuse_failures(organiser, stored, file, &lineup, options).await?;
        }
        let mut prepared = Self::new(plan, lineup);
        let broken = prepared.programs.iter().position(|program| matches!(program, Some(Err(_))));
        if let Some(stored) = stored.as_ref().filter(|stored| has_ended(&stored.progress())) {
            // Somebody else's server plays out the last games of a cancelled tournament, with its bots or without.
            if is_over(&stored.progress()) || organiser.server.is_embedded() || broken.is_some() {
                stored.note_unused_versions(&prepared.plan);
                return Ok(None);
            }
        }
        // Before the server hears of a bot that cannot be run.
        broken.and_then(|at| prepared.programs[at].take()).transpose()?;
        prepared.identify(organiser, stored.as_ref(), options).await?;
        if let Some(stored) = &stored {
            stored.update(organiser, &prepared.plan, &options.reason).await?;
        }
        Ok(Some(prepared))
    }

    async fn identify(&mut self, organiser: &Organiser<'_>, stored: Option<&Stored>, options: &Options) -> Result<()> {
        let command = |verb, bot: &str| options.server.command(verb, &options.file, Some(bot));
        self.has_remote_bots = false;
        for (at, bot) in self.plan.entrants.iter_mut().enumerate().filter(|(_, bot)| bot.level.is_none()) {
            if let Some(stored) = stored.filter(|stored| has_left(&stored.tournament, at)) {
                bot.name = name_of(&stored.tournament, at).into();
                continue;
            }
            let (registration, is_local) = (organiser.server.register(&bot.name).await?, self.programs[at].is_some());
            let (name, current) = (printable(&bot.name), registration.name);
            if registration.is_banned {
                let way_out = match stored {
                    Some(_) => format!("go on without it after {}", command("withdraw", &current)),
                    None => "take it out of the file or its folder".into(),
                };
                bail!("{name} is banned on this server: have an admin unban it, or {way_out}");
            } else if is_local && registration.token.is_none() && stored.is_some() {
                bail!(
                    "this run has no token for {name}: the bot was entered under another name, or its token was \
                     reset. Its results stay: take it back with {}, and run this command again",
                    command("reset-token", &bot.name)
                );
            } else if is_local && registration.token.is_none() {
                bail!(
                    "the name {:?} is taken on this server: choose another for your bot. If it is yours and was \
                     renamed or had its token reset, take it back with {}",
                    bot.name,
                    command("reset-token", &bot.name)
                );
            } else if current != bot.name {
                say!("{name} plays as {}, the name that an admin has given it", printable(&current));
            }
            bot.name = current;
            self.has_remote_bots |= !is_local;
        }
        Ok(())
    }
}
