//! Settling who plays: the `[[bot]]` entries and the submissions that pass their check, as far as they are seeded.

use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::bot_keys::Listed;
use super::file::TournamentFile;
use super::screening::{Screening, Verdict};
use super::submissions::{self, Submission};
use super::{seeding, server};
use crate::engine::text::quote;
use crate::runner::bot::{Access, Hidden, Program, check_sandbox};
use crate::system::say;
use crate::tournament::lookalike::skeletons;
use crate::tournament::{Entrant, Plan};

/// A bot that plays.
pub(super) struct Entry {
    pub entrant: Entrant,
    /// For a bot that runs here: its program, or why that cannot be run. Reports need none of them.
    pub program: Option<Result<Program>>,
    /// Which `[[bot]]` it is.
    pub listed_at: Option<usize>,
}

pub(super) struct Lineup {
    /// In the order of seeding.
    pub entries: Vec<Entry>,
    /// On each submission that was checked. One that failed is left out, unless the tournament has begun with it.
    pub verdicts: Vec<Verdict>,
}

impl Lineup {
    /// `original` is who the tournament was created with, if it has been: then no submission joins, and none is left
    /// out for failing. No sandboxed bot sees the `secrets`.
    pub async fn choose(file: &TournamentFile, original: Option<&[Entrant]>, secrets: Vec<PathBuf>) -> Result<Self> {
        let hidden = file.sandbox.then(|| hidden(file, secrets));
        let listed = file.bots.iter().enumerate().map(|(at, bot)| entry(file, at, bot, original, hidden.as_ref()));
        let mut entries: Vec<_> = listed.collect();
        let (mut submissions, mut verdicts) = (unlisted_submissions(file, original)?, Vec::new());

        let names = match (original, &file.seeding) {
            (Some(original), _) => Some(original.iter().map(|entrant| entrant.name.clone()).collect()),
            (None, Some(keys)) => Some(seeds(file, keys, &submissions)?),
            (None, None) => None,
        };
        let place = |name: &str| names.as_ref().map_or(Some(0), |names: &Vec<_>| names.iter().position(|n| n == name));
        submissions.retain(|submission| place(&submission.name).is_some());
        if file.seeding.is_some() {
            entries.retain(|entry| place(&entry.entrant.name).is_some());
        }

        if let Some(source) = file.submissions.as_ref().filter(|_| !submissions.is_empty()) {
            if file.sandbox && original.is_none() {
                check_sandbox()
                    .map_err(|problem| file.source.refuse("sandbox", format!("cannot be had: {problem}")))?;
            } else if !file.sandbox {
                say!("warning: the submissions run as you, and can read your files; sandbox = true prevents that");
            }
            let screening = Screening::new(file, source, hidden.as_ref()).await?;
            for (entry, verdict) in screening.run(&submissions, original).await? {
                entries.extend(entry);
                verdicts.extend(verdict);
            }
        }
        // A change in the order of the [[bot]] entries is the organiser's own, and has to show.
        let is_placed = |entry: &Entry| file.seeding.is_some() || entry.listed_at.is_none();
        entries.sort_by_key(|entry| is_placed(entry).then(|| place(&entry.entrant.name)));
        Ok(Self { entries, verdicts })
    }

    pub fn plan(&self, file: &TournamentFile) -> Result<Plan> {
        file.plan(self.entries.iter().map(|entry| (entry.entrant.clone(), entry.listed_at)).collect())
    }

    /// The name of each submission that failed its check, and why.
    pub fn failures(&self) -> impl Iterator<Item = (&String, &String)> {
        self.verdicts.iter().filter_map(|verdict| Some((&verdict.name, verdict.reason.as_ref()?)))
    }

    /// By entrant.
    pub fn into_programs(self) -> Vec<Option<Result<Program>>> {
        self.entries.into_iter().map(|entry| entry.program).collect()
    }
}

fn entry(
    file: &TournamentFile,
    at: usize,
    bot: &Listed,
    original: Option<&[Entrant]>,
    hidden: Option<&Hidden>,
) -> Entry {
    let mut entrant = bot.entrant.clone();
    let Some(command) = &bot.command else { return Entry { entrant, program: None, listed_at: Some(at) } };
    let began_as = original.and_then(|original| original.iter().find(|other| other.name == entrant.name));
    if let Some(began_as) = began_as.filter(|other| command.former_version.as_ref() == Some(&other.version)) {
        entrant.version.clone_from(&began_as.version);
    }
    let refuse = |key, problem| {
        let problem =
            format!("of {} cannot be {}: {problem}", quote(&entrant.name), if key == "dir" { "used" } else { "run" });
        file.source.refuse(&format!("bot[{at}].{key}"), problem)
    };
    let find = || {
        let folder = command.dir.as_deref().unwrap_or(file.source.folder());
        let key = if folder.is_dir() { "command" } else { "dir" };
        let program = command.hosting.program(&command.words, folder).map_err(|problem| refuse(key, problem))?;
        let Some(hidden) = hidden else { return Ok(program) };
        check_sandbox().map_err(|problem| file.source.refuse("sandbox", format!("cannot be had: {problem}")))?;
        let access = if command.dir.is_some() { Access::Read } else { Access::NamedFiles };
        program.sandboxed(access, hidden).map_err(|problem| refuse("command", problem))
    };
    Entry { program: Some(find()), entrant, listed_at: Some(at) }
}

fn hidden(file: &TournamentFile, mut secrets: Vec<PathBuf>) -> Hidden {
    let (path, folder) = (&file.source.path, file.source.folder());
    let db = path.with_extension("db");
    secrets.extend([path.clone(), server::key_path(&db), server::address_path(&db), db, path.with_extension("logs")]);
    let mut neighbours = vec![folder.into(), file.builds_folder()];
    neighbours.extend(file.submissions.as_ref().map(|source| source.folder.clone()));
    for command in file.bots.iter().filter_map(|bot| bot.command.as_ref()) {
        match &command.dir {
            Some(dir) => neighbours.push(dir.clone()),
            None => {
                neighbours.extend(command.hosting.program(&command.words, folder).iter().flat_map(Program::own_paths))
            }
        }
    }
    Hidden { secrets, neighbours }
}

/// A `[[bot]]` takes the place of the submission of its name.
fn unlisted_submissions(file: &TournamentFile, original: Option<&[Entrant]>) -> Result<Vec<Submission>> {
    let Some(source) = &file.submissions else { return Ok(Vec::new()) };
    let mut found = match (submissions::list(&source.folder), original) {
        (Ok(found), _) => found,
        // A tournament that has begun has its own copies.
        (Err(error), Some(original)) => {
            let local = original.iter().filter(|entrant| entrant.level.is_none());
            let gone = || Err(format!("{} cannot be read: {error}", source.folder.display()));
            local.map(|entrant| Submission { name: entrant.name.clone(), path: gone() }).collect()
        }
        (Err(error), None) => {
            return Err(file
                .source
                .refuse("submissions", format!("cannot be read: {}: {error}", source.folder.display())));
        }
    };
    let listed: Vec<_> = file.bots.iter().map(|bot| (&bot.entrant.name, skeletons(&bot.entrant.name))).collect();
    found.retain(|submission| listed.iter().all(|(name, _)| **name != submission.name));
    for submission in &mut found {
        let own = skeletons(&submission.name);
        if let Some((name, _)) = listed.iter().find(|(_, looks)| looks.iter().any(|look| own.contains(look))) {
            submission.path = Err(format!("its name is too like that of the [[bot]] {}", quote(name)));
        }
    }
    Ok(found)
}

fn seeds(file: &TournamentFile, keys: &seeding::SeedingKeys, submissions: &[Submission]) -> Result<Vec<String>> {
    let is_known = |name: &String| {
        file.bots.iter().map(|bot| &bot.entrant.name).chain(submissions.iter().map(|one| &one.name)).any(|n| n == name)
    };
    let seeds = seeding::read(&file.source.folder().join(&keys.from), keys.top).and_then(|seeds| {
        match seeds.iter().find(|name| !is_known(name)) {
            Some(name) => Err(anyhow!(
                "{} is seeded, but is neither a [[bot]] nor a submission. If an admin has renamed it, give its \
                 submission or its [[bot]] this new name",
                quote(name)
            )),
            None => Ok(seeds),
        }
    });
    seeds.map_err(|error| file.source.refuse("seeding", format!("cannot be used: {error:#}")))
}
