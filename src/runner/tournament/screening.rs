//! Building submissions and trying them out, several at once.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use futures_util::{StreamExt, stream};

use super::bot_keys::Submissions;
use super::file::TournamentFile;
use super::lineup::Entry;
use super::submissions::{Build, Builds, Submission};
use crate::runner::bot::{Access, Hidden, Host, Log, Program, Trial, check_sandbox};
use crate::system::{printable, say};
use crate::tournament::{Entrant, Plan};

/// A bot is told the tournament's own time for a move, up to this.
const LONGEST_MOVE_MS: u32 = 5000;
/// Far more than it is told, because the others' builds slow it down. A bot that is just slow loses on time later.
const TIME_TO_ANSWER: Duration = Duration::from_secs(10);
const TIME_FOR_GAME: Duration = Duration::from_secs(3);
/// The lock, and what copying and removing a build open.
const OTHER_FILES: usize = 16;

/// How a bot's check went.
pub(super) struct Verdict {
    pub name: String,
    pub version: Option<String>,
    pub command: Option<Vec<String>>,
    /// Why it failed, in one line.
    pub reason: Option<String>,
    /// For its author: advice, and the start of what the build or the bot wrote to stderr.
    pub details: String,
}

impl Verdict {
    pub fn new(name: &str, checked: &Result<()>, log: &Log) -> Self {
        let problem = checked.as_ref().err().map(|error| format!("{error:#}"));
        let (reason, advice) = problem.as_ref().map(|text| text.split_once('\n').unwrap_or((text, ""))).unzip();
        let details = advice.map(|advice| format!("{}\n{advice}", log.text().trim_end()).trim().into());
        let (reason, details) = (reason.map(printable), details.unwrap_or_default());
        Self { name: name.into(), version: None, command: None, reason, details }
    }
}

/// How many are checked at once.
pub(super) fn at_once() -> usize {
    2 * std::thread::available_parallelism().map_or(1, usize::from)
}

pub(super) fn host() -> Result<Arc<Host>> {
    Host::new(2 * at_once(), OTHER_FILES)
}

/// Plays the program in each seat of the plan's board.
pub(super) async fn try_out(program: Program, plan: &Plan, host: &Arc<Host>, log: &Log) -> Result<()> {
    let move_ms = plan.clock.initial_ms.max(plan.clock.move_ms).min(LONGEST_MOVE_MS);
    let trial =
        Trial { start: &plan.start, move_ms, time_to_answer: TIME_TO_ANSWER, time_for_game: Some(TIME_FOR_GAME) };
    trial.run(program, host, log.clone(), |_| Ok(())).await
}

pub(super) struct Screening<'a> {
    file: &'a TournamentFile,
    source: &'a Submissions,
    hidden: Option<&'a Hidden>,
    builds: Builds<'a>,
    host: Arc<Host>,
}

impl<'a> Screening<'a> {
    pub async fn new(file: &'a TournamentFile, source: &'a Submissions, hidden: Option<&'a Hidden>) -> Result<Self> {
        let builds = Builds::open(file.builds_folder(), &source.keys, hidden).await?;
        Ok(Self { file, source, hidden, builds, host: host()? })
    }

    /// For each submission: its entry if it plays, and a verdict if it was checked.
    pub async fn run(
        &self,
        submissions: &[Submission],
        original: Option<&[Entrant]>,
    ) -> Result<Vec<(Option<Entry>, Option<Verdict>)>> {
        if original.is_none() {
            say!("checking {} submissions", submissions.len());
        }
        let screen = async |(at, submission): (usize, &Submission)| {
            let began_as = original.and_then(|all| all.iter().find(|entrant| entrant.name == submission.name));
            (at, self.screen(submission, began_as).await)
        };
        let all = stream::iter(submissions.iter().enumerate()).map(screen).buffer_unordered(at_once());
        let mut screened = tokio::select! {
            screened = all.collect::<Vec<_>>() => screened,
            shortage = self.host.shortage() => return Err(shortage.into()),
        };
        screened.sort_by_key(|(at, _)| *at);
        Ok(screened.into_iter().map(|(_, screened)| screened).collect())
    }

    async fn screen(&self, submission: &Submission, began_as: Option<&Entrant>) -> (Option<Entry>, Option<Verdict>) {
        let name = &submission.name;
        let entry = |version: &str, program| {
            let entrant = Entrant { version: version.into(), ..Entrant::new(name.clone(), None) };
            Entry { entrant, program: Some(program), listed_at: None }
        };
        if let Some((began_as, Err(problem))) = began_as.zip(self.hidden.map(|_| check_sandbox())) {
            let version = self.builds.last_that_passed(name).map_or(began_as.version.clone(), |build| build.version);
            let refusal = self.file.source.refuse("sandbox", format!("cannot be had: {problem}"));
            return (Some(entry(&version, Err(refusal))), None);
        }
        let log = Log::in_memory();
        let built = match &submission.path {
            Ok(path) => self.builds.make(name, path, &self.host, &log).await,
            Err(problem) => Err(anyhow!("{problem}")),
        };
        let (verdict, passed) = match built {
            Ok(build) if build.has_passed && began_as.is_some() => {
                return (Some(entry(&build.version, self.program(&build))), None);
            }
            Ok(mut build) => {
                let log = Log::in_memory();
                let verdict = Verdict::new(name, &self.check(&mut build, &log).await, &log);
                let (version, command) = (Some(build.version.clone()), Some(build.command.clone()));
                let passed = verdict.reason.is_none().then_some(build);
                (Verdict { version, command, ..verdict }, passed)
            }
            Err(error) => (Verdict::new(name, &Err(error), &log), None),
        };
        let entry = match (passed.or_else(|| began_as.and_then(|_| self.builds.last_that_passed(name))), began_as) {
            (Some(build), _) => Some(entry(&build.version, self.program(&build))),
            (None, Some(began_as)) => {
                Some(entry(&began_as.version, Ok(Program::defective(verdict.reason.clone().unwrap_or_default()))))
            }
            (None, None) => None,
        };
        (entry, Some(verdict))
    }

    /// A build that has once passed stays marked, so that a bot that seldom fails is not lost to its tournament.
    async fn check(&self, build: &mut Build, log: &Log) -> Result<()> {
        try_out(self.program(build)?, &self.file.settings, &self.host, log).await?;
        build.has_passed = true;
        build.save()
    }

    fn program(&self, build: &Build) -> Result<Program> {
        let program = self.source.hosting.program(&build.command, &build.folder);
        let program = match self.hidden {
            Some(hidden) => program.and_then(|program| program.sandboxed(Access::Read, hidden)),
            None => program,
        };
        program.map_err(|problem| anyhow!("it cannot be run: {problem}"))
    }
}
