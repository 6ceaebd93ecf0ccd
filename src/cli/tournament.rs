//! `tournament`.

use std::path::PathBuf;
use std::time::Duration;

use super::flags::Credentials;
use super::listen::Listen;
use crate::game::clock_text;
use crate::runner::bot::{run_until_signal, run_with_bots};
use crate::runner::tournament;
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
    /// End the tournament in a file for good. Its results so far stay
    Cancel {
        /// The tournament, in TOML
        file: PathBuf,
        /// The tournament's name, if the file has another by now
        #[arg(long)]
        name: Option<String>,
        #[command(flatten)]
        server: ServerChoice,
    },
    /// Print every bot's lasting rating across the tournaments of a database or a server
    #[command(group = clap::ArgGroup::new("where").args(["db", "server"]).required(true))]
    Ladder(ServerChoice),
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
    /// Write a page with the standings, the cross-table and a plot of the ratings
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write each game's record into this folder
    #[arg(long, value_name = "FOLDER")]
    records: Option<PathBuf>,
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
            let Run { file, server, listen, access, wait, logs, outputs: Outputs { json, csv, html, records } } =
                *arguments;
            run_with_bots(tournament::run(tournament::Options {
                file,
                server: server.into(),
                listen,
                access: access.into(),
                wait: Duration::from_millis(wait.into()),
                logs,
                outputs: tournament::Outputs { json, csv, html, records },
            }))
        }
        Command::Check { file, json, all } => run_until_signal(tournament::check(&file, json, all), false),
        Command::Cancel { file, name, server } => block_on(tournament::cancel(&file, name, &server.into())),
        Command::Ladder(server) => block_on(tournament::print_ladder(&server.into())),
    }
}
