//! The command line: its arguments, and for each command a call into the module that does the work.

mod admin;
mod bench;
mod bot;
mod completions;
mod corrections;
mod db;
mod engine;
mod flags;
mod keys;
mod ladder;
mod limits;
mod listen;
mod offline;
mod passwords;
mod serve;
mod terminal;
mod tournament;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::system::set_own_program;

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
    Play(terminal::Play),
    /// Follow a game on a server as it is played, or replay it
    Watch(terminal::Watch),
    /// List, follow, export and import the games of a server
    #[command(subcommand)]
    Games(terminal::Games),
    /// Run the gRPC server
    Serve(serve::Arguments),
    /// Add, list and revoke the API keys of a server
    #[command(subcommand)]
    Keys(keys::Command),
    /// Rename, hide or ban a bot, end or delete any game, and see which API key made what
    #[command(subcommand)]
    Admin(admin::Command),
    /// Back up or check a database, or move it to PostgreSQL
    #[command(subcommand)]
    Db(db::Command),
    /// Run a tournament of bots from a file, correct it, and report on it
    #[command(subcommand)]
    Tournament(tournament::Command),
    /// Play in a server's tournaments with any program that reads stdin and writes stdout
    Bot(bot::Arguments),
    /// Be a bot on the lines protocol, so that this build can play in a tournament
    Engine(engine::Arguments),
    /// Find the best moves in a position, or the mistakes in a game
    Analyze(offline::Analyze),
    /// Prove who wins a small board with perfect play
    Solve(offline::Solve),
    /// Train the evaluation from nothing, by self-play
    Train(offline::Train),
    /// Count the move sequences of a given length, to check or time the rules
    Perft(offline::Perft),
    /// Measure speed and strength
    #[command(subcommand)]
    Bench(bench::Command),
    /// Print the script that makes a shell complete these commands
    Completions(completions::Arguments),
}

/// Runs the `chain-reaction` command.
pub fn run() -> ExitCode {
    run_with(std::env::args_os().collect()).into()
}

/// Runs it inside another executable, such as Python. The first argument is the script that does so.
pub fn run_as(arguments: Vec<OsString>) -> u8 {
    arguments.first().inspect(|script| set_own_program(script.as_ref()));
    run_with(arguments)
}

/// Returns the exit status.
fn run_with(arguments: Vec<OsString>) -> u8 {
    let arguments = Arguments::try_parse_from(arguments).unwrap_or_else(|error| passwords::hide_in_usage(error).exit());
    let result = match arguments.command {
        Command::Play(arguments) => terminal::play(arguments),
        Command::Watch(arguments) => terminal::watch(arguments),
        Command::Games(command) => terminal::games(command),
        Command::Serve(arguments) => serve::run(arguments),
        Command::Keys(command) => keys::run(command),
        Command::Admin(command) => admin::run(command),
        Command::Db(command) => db::run(command),
        Command::Tournament(command) => tournament::run(command),
        Command::Bot(arguments) => bot::run(arguments),
        Command::Engine(arguments) => engine::run(arguments),
        Command::Analyze(arguments) => offline::analyze(arguments),
        Command::Solve(arguments) => offline::solve(&arguments),
        Command::Train(arguments) => offline::train(arguments),
        Command::Perft(arguments) => offline::perft(&arguments),
        Command::Bench(command) => bench::run(command),
        Command::Completions(arguments) => completions::run(&arguments),
    };
    match result {
        Ok(()) => 0,
        // The reader has all that it wants, as with `| head`.
        Err(error)
            if error.downcast_ref().is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            0
        }
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {}", passwords::hide_in_failure(&error));
            1
        }
    }
}
