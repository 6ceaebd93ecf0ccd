//! The command line: one file for each subcommand.

mod analyze;
mod bench;
mod bot;
mod client;
mod completions;
mod db;
mod enum_names;
mod games;
mod input;
mod kept_seats;
mod keys;
mod link;
mod passwords;
mod perft;
mod play;
mod printable;
mod record_file;
mod route;
mod serve;
mod solve;
mod storage;
mod terminal;
mod tournament;
mod train;
mod watch;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// A Chain Reaction engine, served over gRPC
#[derive(Parser)]
#[command(name = "chain-reaction", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Play in this terminal: against the engine, with others at this keyboard, or on a server
    Play(play::Arguments),
    /// Follow a game on a server as it is played, or replay it
    Watch(watch::Arguments),
    /// List, export and import the games of a server
    #[command(subcommand)]
    Games(games::Command),
    /// Run the gRPC server
    Serve(serve::Arguments),
    /// Add, list and revoke the API keys of a server
    #[command(subcommand)]
    Keys(keys::Command),
    /// Back up a database, or move it to PostgreSQL
    #[command(subcommand)]
    Db(db::Command),
    /// Run a tournament of bots from a file
    #[command(subcommand)]
    Tournament(tournament::Command),
    /// Play in a server's tournaments with any program that reads stdin and writes stdout
    Bot(bot::Arguments),
    /// Find the best moves in a position, or the blunders in a game
    Analyze(analyze::Arguments),
    /// Prove who wins a small board with perfect play
    Solve(solve::Arguments),
    /// Train the evaluation from nothing, by self-play
    Train(train::Arguments),
    /// Count the move sequences of a given length, to check or time the rules
    Perft(perft::Arguments),
    /// Measure speed and strength
    #[command(subcommand)]
    Bench(bench::Command),
    /// Print the script that makes a shell complete these commands
    Completions(completions::Arguments),
}

/// Runs the `chain-reaction` command.
pub fn run() -> ExitCode {
    let arguments = Arguments::try_parse().unwrap_or_else(|error| passwords::hide_in_usage(error).exit());
    let result = match arguments.command {
        Command::Play(arguments) => play::run(&arguments),
        Command::Watch(arguments) => watch::run(&arguments),
        Command::Games(command) => games::run(command),
        Command::Serve(arguments) => serve::run(arguments),
        Command::Keys(command) => keys::run(command),
        Command::Db(command) => db::run(command),
        Command::Tournament(command) => tournament::run(command),
        Command::Bot(arguments) => bot::run(arguments),
        Command::Analyze(arguments) => analyze::run(&arguments),
        Command::Solve(arguments) => solve::run(&arguments),
        Command::Train(arguments) => train::run(&arguments),
        Command::Perft(arguments) => perft::run(&arguments),
        Command::Bench(command) => bench::run(command),
        Command::Completions(arguments) => completions::run(&arguments),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has all that it wants, as with `| head`.
        Err(error)
            if error.downcast_ref().is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {}", passwords::hide_in_failure(&error));
            ExitCode::FAILURE
        }
    }
}

/// The position that a command starts from.
#[derive(clap::Args)]
struct Start {
    /// Rows x columns, a preset, or any position in notation, such as "5x5 hex"
    #[arg(long, default_value = "9x6")]
    board: String,
    /// How many players there are [default: 2]
    #[arg(long)]
    players: Option<u32>,
}

impl Start {
    fn notation(&self) -> String {
        let players = self.players.map(|players| format!(" players={players}")).unwrap_or_default();
        format!("{}{players}", self.board)
    }

    fn position(&self) -> anyhow::Result<crate::Position> {
        Ok(self.notation().parse()?)
    }
}
