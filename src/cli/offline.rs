//! `analyze`, `solve`, `train` and `perft`.

use std::io::{Write, stderr, stdout};
use std::path::PathBuf;
use std::time::Instant;

use clap::value_parser;

use super::flags::Start;
use crate::engine::Player;
use crate::offline::{analyze, solve, train};
use crate::search::{Limits, NetworkKind};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Colour {
    #[value(alias = "1")]
    R,
    #[value(alias = "2")]
    B,
}

#[derive(clap::Args)]
pub(super) struct Analyze {
    /// A file, - for standard input, or the text itself: notation, a record, rows such as "0 2R 1B", or what a contest bot is sent
    #[arg(default_value = "-", value_name = "FILE|TEXT")]
    input: String,
    /// For rows: who is to move [default: a guess, R if the number of orbs is even]
    #[arg(long, ignore_case = true)]
    turn: Option<Colour>,
    /// Judge every move of a record instead of its last position; a finished game always gets this
    #[arg(long)]
    review: bool,
    /// How long to think [default: 1000, unless --depth or --nodes is given]
    #[arg(long, value_name = "MS", value_parser = value_parser!(u32).range(1..))]
    time_ms: Option<u32>,
    /// How many moves to look ahead
    #[arg(long, value_parser = value_parser!(u32).range(1..=i64::from(Limits::MAX_DEPTH)))]
    depth: Option<u32>,
    /// How many positions to visit; in a review, for each move [default there: 50000]
    #[arg(long, value_parser = value_parser!(u64).range(1..))]
    nodes: Option<u64>,
    /// How many of the best moves to show
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u16).range(1..))]
    lines: u16,
    /// How many threads to search with
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u8).range(1..))]
    threads: u8,
    /// Chooses among moves that look alike
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

pub(super) fn analyze(arguments: Analyze) -> anyhow::Result<()> {
    analyze::run(&analyze::Options {
        input: arguments.input,
        turn: arguments.turn.map(|colour| Player::from_index(colour as usize)),
        review: arguments.review,
        time_ms: arguments.time_ms,
        depth: arguments.depth,
        nodes: arguments.nodes,
        lines: arguments.lines,
        threads: arguments.threads,
        seed: arguments.seed,
    })
}

#[derive(clap::Args)]
pub(super) struct Solve {
    /// Rows x columns, or a position in notation: two players on a grid of up to 20 squares
    #[arg(long)]
    board: String,
    /// The most memory to use. Less makes it slower, never wrong
    #[arg(long, value_name = "MIB", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..))]
    memory_mib: u32,
    /// How many threads to work with [default: one for each core]
    #[arg(long, value_parser = clap::value_parser!(u8).range(1..))]
    threads: Option<u8>,
}

pub(super) fn solve(arguments: &Solve) -> anyhow::Result<()> {
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let threads = arguments.threads.map_or_else(cores, usize::from);
    solve::run(&arguments.board.parse()?, arguments.memory_mib as usize, threads)
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Network {
    /// Two players on a grid
    Duel,
    /// Three or more on a grid
    Melee,
    /// Any number on a hex board
    Hex,
}

#[derive(clap::Args)]
pub(super) struct Train {
    /// Which network to train. With no other flags, the result is the built-in one
    network: Network,
    /// Where to write the weights
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Instead of the built-in recipe: play this many rounds of 100 games
    #[arg(long, value_parser = value_parser!(u32).range(1..))]
    rounds: Option<u32>,
    /// How many positions to search for each move
    #[arg(long, requires = "rounds", default_value_t = 200, value_parser = value_parser!(u64).range(1..))]
    nodes: u64,
    /// Another seed gives other weights
    #[arg(long, requires = "rounds", default_value_t = 1)]
    seed: u64,
    /// Start from these weights instead of from nothing
    #[arg(long, requires = "rounds", value_name = "FILE")]
    from: Option<PathBuf>,
    /// How many threads play games. It does not change the result
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u8).range(1..))]
    threads: u8,
}

pub(super) fn train(arguments: Train) -> anyhow::Result<()> {
    let kind = match arguments.network {
        Network::Duel => NetworkKind::Duel,
        Network::Melee => NetworkKind::Melee,
        Network::Hex => NetworkKind::Hex,
    };
    train::run(&train::Options {
        network: kind,
        out: arguments.out,
        rounds: arguments.rounds,
        nodes: arguments.nodes,
        seed: arguments.seed,
        from: arguments.from,
        threads: arguments.threads,
    })
}

#[derive(clap::Args)]
pub(super) struct Perft {
    #[command(flatten)]
    start: Start,
    /// How many moves each sequence has
    #[arg(long)]
    depth: u8,
}

pub(super) fn perft(arguments: &Perft) -> anyhow::Result<()> {
    let (start, began) = (arguments.start.position()?, Instant::now());
    writeln!(stdout(), "{}", crate::perft(&start, arguments.depth))?;
    Ok(writeln!(stderr(), "{:.3} s", began.elapsed().as_secs_f64())?)
}
