//! The commands that correct, pause or end a tournament.

use std::io::{Write, stdout};
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::report::games;
use super::selection::{Selection, entrant};
use super::server::shell_word;
use super::stored::{self, Stored, has_ended};
use super::{Organiser, ServerChoice, Subject, TournamentFile};
use crate::api::{call, in_time, pb};
use crate::system::{printable, say};

/// Of the games that a correction strikes. `tournament games` lists them all.
const GAMES_SHOWN: usize = 20;
/// The correction is made by then, and may have ended the run whose server would list them.
const TIME_TO_LIST: Duration = Duration::from_secs(2);

pub(crate) enum Correction {
    Withdraw {
        bot: String,
        disqualify: bool,
    },
    Replay(Selection),
    Abort(Selection),
    Cancel {
        abort_running_games: bool,
    },
    /// A limit of 0 stays as it is.
    Update {
        concurrency: u32,
        bot_concurrency: u32,
        versions: Vec<(String, String)>,
    },
}

pub(crate) async fn correct(subject: &Subject, correction: Correction, reason: String) -> Result<()> {
    if let Correction::Replay(selection) | Correction::Abort(selection) = &correction {
        selection.check()?;
    }
    let work = async |organiser: &Organiser, before: pb::Tournament| {
        let passed_over = match &correction {
            Correction::Replay(selection) => selection.passed_over(organiser, &before).await?,
            _ => Vec::new(),
        };
        let after = send(organiser, &before, &correction, reason).await?.unwrap_or_else(|| before.clone());
        let made = after.corrections.get(before.corrections.len()..).unwrap_or_default();
        print(organiser, made).await?;
        offer_abort(subject, &passed_over);
        let [was, now] = [&before, &after].map(|tournament| tournament.progress.unwrap_or_default());
        match correction {
            Correction::Cancel { .. } => say!("It is cancelled, and its results so far stay."),
            Correction::Update { .. } => {
                let settings = after.settings.unwrap_or_default();
                say!("concurrency is {}, and bot_concurrency {}", settings.concurrency, settings.bot_concurrency);
            }
            Correction::Withdraw { .. } if made.is_empty() => say!("Nothing has changed: it is out already."),
            _ if made.is_empty() && !passed_over.is_empty() => say!("Nothing has changed."),
            _ if made.is_empty() => say!("Nothing has changed: no game is chosen, or that has been done already."),
            _ if !has_ended(&now) && (has_ended(&was) || organiser.server.is_embedded()) => {
                let verb = if subject.file().is_some() || organiser.server.is_embedded() { "run" } else { "resume" };
                let file = subject.file().unwrap_or(if verb == "run" { "FILE".as_ref() } else { &subject.given });
                say!("The tournament waits for {}.", subject.server.command(verb, file, None));
            }
            _ => {}
        }
        Ok(())
    };
    subject.with(work).await
}

/// A finished tournament is always opened paused, because its bots have gone.
async fn send(
    organiser: &Organiser<'_>,
    before: &pb::Tournament,
    correction: &Correction,
    reason: String,
) -> Result<Option<pb::Tournament>> {
    let (connection, tournament_id, token) =
        (&organiser.server.connection, organiser.id.clone(), organiser.token.clone());
    Ok(match *correction {
        Correction::Withdraw { ref bot, disqualify } => {
            let progress = before.progress.unwrap_or_default();
            let bot = entrant(before, bot)?.to_owned();
            let has_left =
                before.corrections.iter().any(|it| it.bot == bot && it.kind() == pb::CorrectionKind::Withdrawal);
            ensure!(
                disqualify || has_left || !stored::is_over(&progress),
                "the tournament is over, so there is nothing to withdraw from; `tournament disqualify` strikes a bot's games"
            );
            let request = pb::WithdrawBotRequest { tournament_id, token, bot, disqualify, reason };
            in_time(call!(connection.tournaments().withdraw_bot(request))).await?.tournament
        }
        Correction::Replay(ref selection) => {
            let selection @ Some(_) = selection.message(organiser, before, true).await? else { return Ok(None) };
            let request = pb::ReplayGamesRequest { tournament_id, token, selection, reason, reopen_paused: true };
            in_time(call!(connection.tournaments().replay_games(request))).await?.tournament
        }
        Correction::Abort(ref selection) => {
            let selection @ Some(_) = selection.message(organiser, before, false).await? else { return Ok(None) };
            let request = pb::AbortGamesRequest { tournament_id, token, selection, reason, reopen_paused: true };
            in_time(call!(connection.tournaments().abort_games(request))).await?.tournament
        }
        Correction::Cancel { abort_running_games } => {
            let request = pb::CancelTournamentRequest { tournament_id, token, abort_running_games, reason };
            in_time(call!(connection.tournaments().cancel_tournament(request))).await?.tournament
        }
        Correction::Update { concurrency, bot_concurrency, ref versions } => {
            let version = |(bot, version): &(String, String)| Ok((entrant(before, bot)?.into(), version.clone()));
            let versions = versions.iter().map(version).collect::<Result<_>>()?;
            let request =
                pb::UpdateTournamentRequest { tournament_id, token, concurrency, bot_concurrency, versions, reason };
            in_time(call!(connection.tournaments().update_tournament(request))).await?.tournament
        }
    })
}

fn line(game: &pb::TournamentGame) -> String {
    printable(&format!("  game {} ({}): {}", game.number, game.game_id, game.bots.join(", ")))
}

fn offer_abort(subject: &Subject, passed_over: &[pb::TournamentGame]) {
    if passed_over.is_empty() {
        return;
    }
    say!("warning: these games still count, and are not replayed, because one of their bots has left:");
    passed_over.iter().take(GAMES_SHOWN).for_each(|game| say!("{}", line(game)));
    if passed_over.len() > GAMES_SHOWN {
        say!("  and {} more", passed_over.len() - GAMES_SHOWN);
    }
    let numbers: Vec<_> = passed_over.iter().map(|game| game.number.to_string()).collect();
    let abort = subject.server.command("abort", &subject.given, None);
    let name = subject.name.as_ref().map(|name| format!(" --name={}", shell_word(name))).unwrap_or_default();
    say!("To strike them: {}{name} {}`", abort.trim_end_matches('`'), numbers.join(","));
}

async fn print(organiser: &Organiser<'_>, made: &[pb::Correction]) -> Result<()> {
    made.iter().try_for_each(|correction| writeln!(stdout(), "{}", games::describe(correction)))?;
    if made.iter().any(|correction| correction.games > 0)
        && let Ok(Ok(mut struck)) = tokio::time::timeout(TIME_TO_LIST, organiser.games("")).await
    {
        struck.retain(|game| made.iter().any(|correction| correction.number == game.correction));
        for game in struck.iter().take(GAMES_SHOWN) {
            writeln!(stdout(), "{}", line(game))?;
        }
        if struck.len() > GAMES_SHOWN {
            writeln!(stdout(), "  and {} more", struck.len() - GAMES_SHOWN)?;
        }
    }
    Ok(())
}

/// Pauses it, or starts or resumes it.
pub(crate) async fn set_paused(subject: &Subject, is_paused: bool) -> Result<()> {
    let work = async |organiser: &Organiser, tournament: pb::Tournament| {
        ensure!(
            !organiser.server.is_embedded(),
            "nothing is playing it: `tournament run` does, until you press Ctrl-C"
        );
        ensure!(!has_ended(&tournament.progress.unwrap_or_default()), "the tournament is over");
        if is_paused {
            let request = pb::PauseTournamentRequest { tournament_id: tournament.id, token: organiser.token.clone() };
            let connection = &organiser.server.connection;
            in_time(call!(connection.tournaments().pause_tournament(request))).await?;
            say!("It is paused, and its running games are played to their end.");
        } else {
            in_time(organiser.start_or_resume(&tournament)).await?;
            say!("It is being played.");
        }
        Ok(())
    };
    subject.with(work).await
}

/// Gives a bot of the file a new token. Only a remote bot's is printed.
pub(crate) async fn reset_token(path: &Path, bot: &str, choice: &ServerChoice) -> Result<()> {
    let (file, bot) = (TournamentFile::read(path)?, bot.trim());
    let reset = choice.with_server(path, async |server| {
        let organiser = Organiser::new(server, &file.settings.name);
        let stored = Stored::read(&organiser, &file).await?;
        let names = stored.as_ref().and_then(|stored| stored.names_of(bot));
        let name = names.map_or(bot, |(in_file, _)| in_file);
        ensure!(stored::names_in(&file).iter().any(|other| other == name), "the file has no bot named {bot:?}");
        let listed = file.bots.iter().find(|listed| listed.entrant.name == name);
        ensure!(listed.is_none_or(|listed| listed.entrant.level.is_none()), "{bot:?} is built in, and has no token");
        let current = match names {
            Some((_, current)) => current.into(),
            None => server.register(name).await?.name,
        };
        Ok((server.reset_token(name, &current).await?, listed.is_some_and(|listed| listed.command.is_none())))
    });
    let (token, is_remote) = reset.await?;
    say!("{} has a new token, which `tournament run` knows. The old one works no more.", printable(bot));
    if is_remote {
        writeln!(stdout(), "{}", printable(&token))?;
    }
    Ok(())
}
