//! The command line: one file for each subcommand.

mod analyze;
mod bench;
mod bot;
mod client;
mod db;
mod input;
mod keys;
mod perft;
mod serve;
mod solve;
mod storage;
mod tournament;
mod train;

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
}

/// Runs the `chain-reaction` command.
pub fn run() -> ExitCode {
    let result = match Arguments::parse().command {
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
            let _ = writeln!(io::stderr(), "error: {error:#}");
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
    fn position(&self) -> anyhow::Result<crate::Position> {
        let players = self.players.map(|players| format!(" players={players}")).unwrap_or_default();
        Ok(format!("{}{players}", self.board).parse()?)
    }
}
