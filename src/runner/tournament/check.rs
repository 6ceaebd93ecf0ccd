//! `tournament check`.

use std::io::{Write, stdout};
use std::path::Path;

use anyhow::{Result, ensure};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use super::changes;
use super::file::TournamentFile;
use super::lineup::{Entry, Lineup};
use super::screening::{self, Verdict};
use crate::runner::bot::Log;
use crate::system::printable;
use crate::tournament::Plan;

/// Of a failure's details. The JSON has them all.
const LINES_SHOWN: usize = 8;

/// Says what the file would play if it began now. Submissions are always tried out, and with `all` so are commands.
pub(crate) async fn check(path: &Path, is_json: bool, all: bool) -> Result<()> {
    let file = TournamentFile::read(path)?;
    let mut lineup = Lineup::choose(&file, None, Vec::new()).await?;
    let plan = lineup.plan(&file);
    let mut commands = Vec::new();
    for entry in lineup.entries.iter_mut().filter(|entry| entry.listed_at.is_some()) {
        commands.extend(entry.program.take().transpose()?.filter(|_| all).map(|program| (&entry.entrant, program)));
    }
    let host = screening::host()?;
    let tried = stream::iter(commands).map(async |(entrant, program)| {
        let log = Log::in_memory();
        let verdict =
            Verdict::new(&entrant.name, &screening::try_out(program, &file.settings, &host, &log).await, &log);
        Verdict { version: Some(entrant.version.clone()), ..verdict }
    });
    let tried: Vec<_> = tokio::select! {
        tried = tried.buffered(screening::at_once()).collect() => tried,
        shortage = host.shortage() => return Err(shortage.into()),
    };
    let has_failed = tried.iter().any(|verdict| verdict.reason.is_some());
    lineup.verdicts.splice(..0, tried);
    if is_json {
        writeln!(stdout(), "{:#}", object(&file, &lineup, &plan))?;
    } else {
        print(&lineup, &plan)?;
    }
    plan?;
    ensure!(!has_failed, "a [[bot]] failed its check; `tournament run` would enter it all the same");
    Ok(())
}

fn games(plan: &Plan) -> u64 {
    plan.pairing_count() * u64::from(plan.games)
}

fn is_entered(lineup: &Lineup, name: &str) -> bool {
    lineup.entries.iter().any(|entry| entry.entrant.name == name)
}

fn print(lineup: &Lineup, plan: &Result<Plan>) -> Result<()> {
    let mut out = stdout().lock();
    if let Ok(plan) = plan {
        changes::describe(plan).iter().try_for_each(|(key, value)| writeln!(out, "{key}: {value}"))?;
    }
    for Verdict { name, command, reason, details, .. } in &lineup.verdicts {
        match (reason, command) {
            (Some(reason), _) if is_entered(lineup, name) => writeln!(out, "{name} fails: {reason}")?,
            (Some(reason), _) => writeln!(out, "{name} is left out: {reason}")?,
            (None, Some(command)) => writeln!(out, "{name} passes, as {}", printable(&command.join(" ")))?,
            (None, None) => writeln!(out, "{name} passes")?,
        }
        let lines = details.lines().filter(|line| !line.trim().is_empty()).take(LINES_SHOWN);
        lines.into_iter().try_for_each(|line| writeln!(out, "    {}", printable(&line.replace('\t', "  "))))?;
    }
    Ok(plan.iter().try_for_each(|plan| writeln!(out, "{} games in all", games(plan)))?)
}

fn object(file: &TournamentFile, lineup: &Lineup, plan: &Result<Plan>) -> Value {
    let row = |name: &str, version: Option<&String>| {
        let verdict = lineup.verdicts.iter().find(|verdict| verdict.name == name);
        json!({
            "name": name,
            "entered": is_entered(lineup, name),
            "passed": verdict.map(|verdict| verdict.reason.is_none()),
            "version": version.filter(|version| !version.is_empty()),
            "command": verdict.and_then(|verdict| verdict.command.as_ref()),
            "reason": verdict.and_then(|verdict| verdict.reason.as_ref()),
            "details": verdict.map(|verdict| &verdict.details).filter(|details| !details.is_empty()),
        })
    };
    let entered = lineup.entries.iter().map(|Entry { entrant, .. }| row(&entrant.name, Some(&entrant.version)));
    let left_out = lineup.verdicts.iter().filter(|verdict| !is_entered(lineup, &verdict.name));
    json!({
        "name": file.settings.name,
        "games": plan.as_ref().ok().map(games),
        "bots": entered.chain(left_out.map(|verdict| row(&verdict.name, verdict.version.as_ref()))).collect::<Vec<_>>(),
    })
}
