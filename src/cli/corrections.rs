//! The commands of `tournament` that change one from outside its run.

use std::path::PathBuf;
use std::time::SystemTime;

use super::tournament::{ServerChoice, Subject};
use crate::game::check_reason;
use crate::runner::time::moment;
use crate::runner::tournament::{self, Correction, Named};
use crate::system::block_on;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Take a bot out. Its finished games stay, and the rest count for nobody
    Withdraw(Removal),
    /// Take a bot out, strike its finished games too, and rank it last
    Disqualify(Removal),
    /// Strike games and have them played again, with the same seats and openings
    #[command(override_usage = usage("replay"))]
    Replay(Strike),
    /// Strike running or finished games, so that they count for nobody
    #[command(override_usage = usage("abort"))]
    Abort(Strike),
    /// End a tournament for good. Its results so far stay
    Cancel {
        #[command(flatten)]
        subject: Subject,
        /// End the running games at once, instead of letting them finish and count
        #[arg(long)]
        abort_games: bool,
        /// Why those games are aborted, for everybody to read
        #[arg(long, value_name = "TEXT", value_parser = reason, requires = "abort_games")]
        reason: Option<String>,
    },
    /// Change how many games run at once, or record a bot's new version. The next `run` goes by its file again
    #[command(group = clap::ArgGroup::new("change").required(true).multiple(true))]
    Update {
        #[command(flatten)]
        subject: Subject,
        /// Games at once
        #[arg(long, value_name = "N", group = "change", value_parser = clap::value_parser!(u32).range(1..))]
        concurrency: Option<u32>,
        /// Games at once for one bot
        #[arg(long, value_name = "N", group = "change", value_parser = clap::value_parser!(u32).range(1..))]
        bot_concurrency: Option<u32>,
        /// The version that a bot's games have from now on; may be repeated
        #[arg(long, value_name = "BOT=VERSION", group = "change", value_parser = replacement)]
        replace: Vec<(String, String)>,
        /// Why those bots are replaced, for everybody to read
        #[arg(long, value_name = "TEXT", value_parser = reason, requires = "replace")]
        reason: Option<String>,
    },
    /// Let a tournament's running games finish, and start no more
    Pause(Subject),
    /// Play on after a pause, or after a correction has opened a tournament again. It starts no bot
    Resume(Subject),
    /// Give a bot of a file a new token, and print it if the bot is remote
    ResetToken {
        /// The tournament, in TOML
        file: PathBuf,
        /// The bot's name
        bot: String,
        #[command(flatten)]
        server: ServerChoice,
    },
}

/// clap would put the games before the file.
fn usage(command: &str) -> String {
    format!("chain-reaction tournament {command} [OPTIONS] <FILE|ID> <GAMES...|--since TIME|--until TIME|--bot NAME>")
}

#[derive(clap::Args)]
pub(super) struct Removal {
    #[command(flatten)]
    subject: Subject,
    /// Its name
    bot: String,
    /// Why, for everybody to read
    #[arg(long, value_name = "TEXT", value_parser = reason)]
    reason: Option<String>,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("which").args(["games", "since", "until", "bot"]).required(true).multiple(true))]
pub(super) struct Strike {
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    selection: Selection,
    /// Why, for everybody to read
    #[arg(long, value_name = "TEXT", value_parser = reason)]
    reason: Option<String>,
}

#[derive(clap::Args)]
pub(super) struct Selection {
    /// Numbers, ranges such as 12-20, or ids
    #[arg(value_delimiter = ',', value_parser = tournament::named, conflicts_with_all = ["since", "until", "bot"])]
    games: Vec<Named>,
    /// The games that began at this time or later: 14:30, "yesterday 2pm", "2026-03-01 14:30" or "20m ago"
    #[arg(long, value_name = "TIME", value_parser = moment)]
    since: Option<SystemTime>,
    /// The games that began before this time
    #[arg(long, value_name = "TIME", value_parser = moment)]
    until: Option<SystemTime>,
    /// The games of this bot
    #[arg(long, value_name = "NAME")]
    bot: Option<String>,
}

impl From<Selection> for tournament::Selection {
    fn from(Selection { games, since, until, bot }: Selection) -> Self {
        Self { games, since, until, bot }
    }
}

pub(super) fn reason(text: &str) -> Result<String, String> {
    check_reason(text.trim()).map(|()| text.trim().into()).map_err(|error| error.to_string())
}

fn replacement(text: &str) -> Result<(String, String), &'static str> {
    let (bot, version) = text.rsplit_once('=').ok_or("write BOT=VERSION, such as ada=2")?;
    Ok((bot.into(), version.trim().into()))
}

pub(super) fn run(command: Command) -> anyhow::Result<()> {
    let (subject, correction, reason) = match command {
        Command::Withdraw(it) => (it.subject, Correction::Withdraw { bot: it.bot, disqualify: false }, it.reason),
        Command::Disqualify(it) => (it.subject, Correction::Withdraw { bot: it.bot, disqualify: true }, it.reason),
        Command::Replay(it) => (it.subject, Correction::Replay(it.selection.into()), it.reason),
        Command::Abort(it) => (it.subject, Correction::Abort(it.selection.into()), it.reason),
        Command::Cancel { subject, abort_games, reason } => {
            (subject, Correction::Cancel { abort_running_games: abort_games }, reason)
        }
        Command::Update { subject, concurrency, bot_concurrency, replace, reason } => {
            let [concurrency, bot_concurrency] = [concurrency, bot_concurrency].map(Option::unwrap_or_default);
            (subject, Correction::Update { concurrency, bot_concurrency, versions: replace }, reason)
        }
        Command::Pause(subject) => return block_on(tournament::set_paused(&subject.into(), true)),
        Command::Resume(subject) => return block_on(tournament::set_paused(&subject.into(), false)),
        Command::ResetToken { file, bot, server } => {
            return block_on(tournament::reset_token(&file, &bot, &server.into()));
        }
    };
    block_on(tournament::correct(&subject.into(), correction, reason.unwrap_or_default()))
}
