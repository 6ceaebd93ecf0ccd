//! `tournament`.

use std::path::PathBuf;
use std::time::Duration;

use super::corrections::{self, Selection, reason};
use super::flags::Credentials;
use super::listen::Listen;
use crate::game::clock_text;
use crate::runner::bot::{run_until_signal, run_with_bots};
use crate::runner::{ladder, tournament};
use crate::system::block_on;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Play the tournament in a file and print its table. The same command again resumes it
    Run(Box<Run>),
    /// Read a file as `run` would, try out its submissions, and say what it would play
    Check {
        /// The tournament, in TOML
        file: PathBuf,
        /// Print one JSON object, with each bot and why any is left out
        #[arg(long)]
        json: bool,
        /// Also try out each bot that has a command
        #[arg(long)]
        all: bool,
    },
    /// Print a tournament's table and write its reports, as it stands and without playing
    Report {
        #[command(flatten)]
        subject: Subject,
        /// The folder of the bots' stderr, for --handouts [default: the tournament file's name with .logs]
        #[arg(long, value_name = "FOLDER")]
        logs: Option<PathBuf>,
        #[command(flatten)]
        outputs: Outputs,
    },
    /// List a tournament's games, each with its number and its id
    Games {
        #[command(flatten)]
        subject: Subject,
        #[command(flatten)]
        selection: Selection,
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
    },
    /// Print one of a tournament's games as a text record
    Export {
        #[command(flatten)]
        subject: Subject,
        /// Its number or its id
        #[arg(value_parser = tournament::named)]
        game: tournament::Named,
    },
    #[command(flatten)]
    Correct(corrections::Command),
    /// List the tournaments of a database or a server, newest first
    #[command(group = somewhere())]
    List {
        #[command(flatten)]
        listing: Listing,
        #[command(flatten)]
        server: ServerChoice,
    },
    /// Print every bot's lasting rating across the tournaments of a database or a server
    #[command(group = somewhere())]
    Ladder {
        /// For an admin: show hidden and banned bots too
        #[arg(long)]
        hidden: bool,
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        server: ServerChoice,
    },
    /// Print a bot's lasting rating after each of its games, newest first
    #[command(group = somewhere())]
    History {
        /// Its name
        bot: String,
        #[command(flatten)]
        listing: Listing,
        #[command(flatten)]
        server: ServerChoice,
    },
}

/// For a command that has no tournament file to find a database by.
pub(super) fn somewhere() -> clap::ArgGroup {
    clap::ArgGroup::new("where").args(["db", "server"]).required(true)
}

#[derive(clap::Args)]
pub(super) struct Listing {
    /// How many of the latest to list, 100000 at most
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub limit: u32,
    /// Print JSON instead of a table
    #[arg(long)]
    pub json: bool,
}

#[derive(clap::Args)]
pub(super) struct Subject {
    /// The tournament's file or, with --server or --db, its id
    #[arg(value_name = "FILE|ID")]
    file: PathBuf,
    /// The tournament's name, if the file has another by now
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    server: ServerChoice,
}

impl From<Subject> for tournament::Subject {
    fn from(Subject { file, name, server }: Subject) -> Self {
        Self { given: file, name, server: server.into() }
    }
}

#[derive(clap::Args)]
#[command(mut_args = for_the_embedded_server)]
pub(super) struct Run {
    /// The tournament, in TOML
    file: PathBuf,
    #[command(flatten)]
    server: ServerChoice,
    /// Where the embedded server listens [default: 127.0.0.1:50051 if there are remote bots, else a free port]
    #[arg(long, value_name = "HOST:PORT", conflicts_with = "server")]
    listen: Option<String>,
    #[command(flatten)]
    access: Listen,
    /// How long to wait for remote bots to connect before going ahead without them
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = clock_text::milliseconds)]
    wait: u32,
    /// The folder for what local bots write to stderr [default: the tournament file's name with .logs]
    #[arg(long, value_name = "FOLDER")]
    logs: Option<PathBuf>,
    /// Why any bot whose version has changed is replaced, for everybody to read
    #[arg(long, value_name = "TEXT", value_parser = reason)]
    reason: Option<String>,
    #[command(flatten)]
    outputs: Outputs,
}

/// Variables that are set for `serve` are not meant for it.
fn for_the_embedded_server(flag: clap::Arg) -> clap::Arg {
    if Listen::FLAGS.contains(&flag.get_id().as_str()) { flag.env(None).conflicts_with("server") } else { flag }
}

#[derive(clap::Args)]
pub(super) struct Outputs {
    /// Print one JSON object instead of the table
    #[arg(long)]
    json: bool,
    /// Write the standings as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write the list of games as CSV
    #[arg(long, value_name = "FILE")]
    games_csv: Option<PathBuf>,
    /// Write a page with the standings, the cross-table, a plot of the ratings, the rounds and the games
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write each game's record into this folder
    #[arg(long, value_name = "FOLDER")]
    records: Option<PathBuf>,
    /// Write a folder for each bot into this one, with its results, its games' records and its own stderr
    #[arg(long, value_name = "FOLDER")]
    handouts: Option<PathBuf>,
}

impl From<Outputs> for tournament::Outputs {
    fn from(Outputs { json, csv, games_csv, html, records, handouts }: Outputs) -> Self {
        Self { json, csv, games_csv, html, records, handouts }
    }
}

#[derive(clap::Args)]
pub(super) struct ServerChoice {
    /// The embedded server's SQLite file, or "memory" to keep nothing [default: the tournament file's name with .db]
    #[arg(long, value_name = "PATH|memory", conflicts_with = "server")]
    db: Option<PathBuf>,
    /// Use this server instead of an embedded one; https://HOST:PORT for TLS
    #[arg(long, value_name = "HOST:PORT")]
    server: Option<String>,
    #[command(flatten)]
    credentials: Credentials,
}

impl From<ServerChoice> for tournament::ServerChoice {
    fn from(ServerChoice { db, server, credentials }: ServerChoice) -> Self {
        Self { db, server, credentials: credentials.into() }
    }
}

pub(super) fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Run(arguments) => {
            let Run { file, server, listen, access, wait, logs, reason, outputs } = *arguments;
            run_with_bots(tournament::run(tournament::Options {
                file,
                server: server.into(),
                listen,
                access: access.into(),
                wait: Duration::from_millis(wait.into()),
                logs,
                reason: reason.unwrap_or_default(),
                outputs: outputs.into(),
            }))
        }
        Command::Check { file, json, all } => run_until_signal(tournament::check(&file, json, all), false),
        Command::Report { subject, logs, outputs } => {
            block_on(tournament::report(&subject.into(), &outputs.into(), logs))
        }
        Command::Games { subject, selection, json } => {
            block_on(tournament::print_games(&subject.into(), &selection.into(), json))
        }
        Command::Export { subject, game } => block_on(tournament::print_record(&subject.into(), game)),
        Command::Correct(command) => corrections::run(command),
        Command::List { listing, server } => {
            block_on(tournament::print_list(&server.into(), listing.limit, listing.json))
        }
        Command::Ladder { hidden, json, server } => block_on(ladder::print(&server.into(), hidden, json)),
        Command::History { bot, listing, server } => {
            block_on(ladder::print_history(&server.into(), &bot, listing.limit, listing.json))
        }
    }
}
