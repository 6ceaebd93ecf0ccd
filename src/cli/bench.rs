//! `bench`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::value_parser;

use super::flags::{Credentials, Server, Start};
use crate::bench::{Style, history, load, matches, neighbours, playouts, relay, search, streams, tournament};
use crate::engine::cpu::InstructionSet;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Play uniformly random whole games on one thread
    Playouts(Playouts),
    /// Search fixed positions to fixed depths. The node count changes only if the search or the weights do
    Search(Search),
    /// Play a round robin of built-in bots, with every move synced to disk
    Tournament(Tournament),
    /// Time a move on one replica until a watcher on another sees it. The games stay, labelled source=bench
    Relay(Relay),
    /// Play one player against another in every other seat
    Match(Box<Match>),
    /// Play random games on a running server, and compare moves with calls that do nothing. They stay, labelled source=bench
    Load(Load),
    /// Measure a server's memory for each idle event stream
    Streams(Streams),
    /// Measure a server's memory, start-up and listing as finished games pile up
    History(History),
    /// Measure an ordinary game and a tournament beside each heavy load that another caller can put on a server
    Neighbours(Neighbours),
}

#[derive(clap::Args)]
pub(super) struct Playouts {
    #[command(flatten)]
    start: Start,
    /// How many games to play
    #[arg(long, default_value_t = 100_000, value_parser = clap::value_parser!(u64).range(1..))]
    games: u64,
    /// The same seed plays the same games
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Also time an engine made of arrays and a queue (two players, from an empty board)
    #[arg(long)]
    baseline: bool,
    /// Also print how many games each player won
    #[arg(long)]
    wins: bool,
    #[command(flatten)]
    instructions: Instructions,
}

#[derive(clap::Args)]
pub(super) struct Search {
    /// Fail unless the searches visit exactly this many positions
    #[arg(long, value_name = "NODES")]
    expect: Option<u64>,
    #[command(flatten)]
    instructions: Instructions,
}

#[derive(clap::Args)]
struct Instructions {
    /// avx512, avx2 or portable. It changes only the speed [default: the fastest that this processor has]
    #[arg(long, value_name = "SET", value_parser = instruction_set)]
    instructions: Option<InstructionSet>,
}

impl Instructions {
    fn chosen(&self) -> InstructionSet {
        self.instructions.unwrap_or_else(InstructionSet::best)
    }
}

fn instruction_set(name: &str) -> Result<InstructionSet, String> {
    InstructionSet::available().find(|set| set.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
        let names: Vec<_> = InstructionSet::available().map(InstructionSet::name).collect();
        format!("this processor has {}", names.join(", "))
    })
}

#[derive(clap::Args)]
pub(super) struct Tournament {
    #[command(flatten)]
    start: Start,
    /// How many built-in bots play
    #[arg(long, default_value_t = 32)]
    bots: u16,
    /// Their level
    #[arg(long, default_value_t = 1)]
    level: u32,
    /// How many games each pairing plays
    #[arg(long, default_value_t = 20)]
    games: u32,
    /// How many games run at once
    #[arg(long, default_value_t = 64)]
    concurrency: u32,
    /// Where to put the database, which is removed afterwards. It should be on a real disk
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    folder: PathBuf,
}

#[derive(clap::Args)]
pub(super) struct Relay {
    #[command(flatten)]
    server: Server,
    /// The replica to watch on; the moves are played on --server
    #[arg(long, value_name = "HOST:PORT")]
    watch_server: String,
    #[command(flatten)]
    start: Start,
    /// How many moves to time, one after another
    #[arg(long, default_value_t = 2000, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    moves: u32,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub(super) struct Match {
    /// The player to measure: random, orbs (two moves ahead, counting orbs), level=N, or any of
    /// ms=N,nodes=N,depth=N,threads=N,rivals=selfish|paranoid|one-strays|natural. Add weights=FILE for a file from `train`,
    /// NAME=VALUE for a tuning value, or server=HOST:PORT to ask a server, such as an earlier release's
    player: Style,
    /// Likewise, for every other seat
    rivals: Style,
    #[command(flatten)]
    start: Start,
    /// How many games to play. Each opening of one random move a player is played from every seat, so give a
    /// multiple of the players
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..))]
    games: u32,
    /// Chooses the openings and the players' seeds
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Also compare the player's win probabilities with what happened
    #[arg(long)]
    calibration: bool,
    #[command(flatten)]
    credentials: Credentials,
}

#[derive(clap::Args)]
pub(super) struct Load {
    #[command(flatten)]
    server: Server,
    #[command(flatten)]
    start: Start,
    /// How long to measure each kind of call
    #[arg(long, default_value_t = 5, value_parser = value_parser!(u16).range(1..=600))]
    seconds: u16,
    /// How many calls are in flight
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = value_parser!(u16).range(1..=10_000))]
    in_flight: u16,
    /// How many connections they share
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=1000))]
    connections: u16,
    /// Also measure moves while this many suggestions are being searched
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    searches: Option<u16>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub(super) struct Streams {
    /// How many connections to open
    #[arg(long, default_value_t = 100, value_parser = value_parser!(u16).range(1..))]
    connections: u16,
    /// How many streams to open on each. Every stream watches a game of its own
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = value_parser!(u16).range(1..))]
    streams_each: u16,
}

#[derive(clap::Args)]
pub(super) struct History {
    #[command(flatten)]
    start: Start,
    /// How many games to play; rounded up to a multiple of 200
    #[arg(long, default_value_t = 100_000, value_parser = value_parser!(u64).range(1..))]
    games: u64,
    /// Have 100 bots play them on the standing ladder
    #[arg(long)]
    ladder: bool,
    /// Where to put the database, which is removed afterwards
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    folder: PathBuf,
}

#[derive(clap::Args)]
pub(super) struct Neighbours {
    /// Only these loads; repeat it, or use commas [default: all]
    #[arg(long = "load", value_name = "LOAD", value_delimiter = ',', value_parser = load_parser())]
    loads: Vec<neighbours::Load>,
    /// How long to measure the game, and then the tournament
    #[arg(long, default_value_t = 5, value_parser = value_parser!(u16).range(1..=600))]
    seconds: u16,
    /// The size of each load, as a percentage of its full size
    #[arg(long, default_value_t = 100, value_parser = value_parser!(u32).range(1..=100))]
    percent: u32,
    /// Measure the server of this build instead, such as an earlier release
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// Where to put the database, which is removed afterwards. It should be on a real disk
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    folder: PathBuf,
    /// Print a JSON object for each load, one a line
    #[arg(long)]
    json: bool,
}

fn load_parser() -> impl TypedValueParser<Value = neighbours::Load> {
    let loads = neighbours::Load::ALL;
    PossibleValuesParser::new(loads.map(neighbours::Load::name))
        .try_map(move |name| loads.into_iter().find(|load| load.name() == name).ok_or("there is no such load"))
}

pub(super) fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Neighbours(Neighbours { loads, seconds, percent, binary, folder, json }) => {
            let loads = if loads.is_empty() { neighbours::Load::ALL.into() } else { loads };
            neighbours::run(&neighbours::Options { loads, seconds, percent, binary, folder, json })
        }
        Command::Playouts(arguments) => playouts::run(&playouts::Options {
            start: arguments.start.position()?,
            games: arguments.games,
            seed: arguments.seed,
            baseline: arguments.baseline,
            wins: arguments.wins,
            instructions: arguments.instructions.chosen(),
        }),
        Command::Search(arguments) => search::run(arguments.instructions.chosen(), arguments.expect),
        Command::Tournament(arguments) => tournament::run(&tournament::Options {
            start: arguments.start.position()?,
            bots: arguments.bots,
            level: arguments.level,
            games: arguments.games,
            concurrency: arguments.concurrency,
            folder: arguments.folder,
        }),
        Command::Relay(arguments) => relay::run(&relay::Options {
            server: arguments.server.into(),
            watch_server: arguments.watch_server,
            start: arguments.start.position()?,
            moves: arguments.moves,
            json: arguments.json,
        }),
        Command::Match(arguments) => matches::run(&matches::Options {
            player: arguments.player,
            rivals: arguments.rivals,
            start: arguments.start.position()?,
            games: arguments.games,
            seed: arguments.seed,
            calibration: arguments.calibration,
            credentials: arguments.credentials.into(),
        }),
        Command::Load(arguments) => load::run(&load::Options {
            server: arguments.server.into(),
            start: arguments.start.position()?,
            seconds: arguments.seconds,
            in_flight: arguments.in_flight,
            connections: arguments.connections,
            searches: arguments.searches,
            json: arguments.json,
        }),
        Command::Streams(arguments) => {
            streams::run(&streams::Options { connections: arguments.connections, streams_each: arguments.streams_each })
        }
        Command::History(arguments) => history::run(&history::Options {
            start: arguments.start.position()?,
            on_ladder: arguments.ladder,
            games: arguments.games,
            folder: arguments.folder,
        }),
    }
}
