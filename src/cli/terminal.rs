//! `play`, `watch` and `games`.

use std::path::PathBuf;

use anyhow::Result;

use super::flags::{Credentials, Game, Server, Start};
use crate::api::link::{self, Reference};
use crate::api::pb;
use crate::game::{TimeControl, clock_text};
use crate::system::block_on;
use crate::terminal::play::Seat;
use crate::terminal::{self, games, play, watch};

const EXAMPLES: &str = "\
Examples:
  chain-reaction play                                        against the engine
  chain-reaction play --seat human:Ada --seat human:Bob      two at one keyboard
  chain-reaction play --board '7x7 hex' --players 4          against three engines
  chain-reaction play --server HOST:PORT --seat human --seat open
  chain-reaction play --server HOST:PORT --seat human --seat bot:ada";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("server", describe_server))]
pub(super) struct Play {
    #[command(flatten)]
    new_game: NewGame,
    /// Your name, as the others see it
    #[arg(long, conflicts_with = "resume")]
    name: Option<String>,
    /// Take an open seat, by its join code or invitation link
    #[arg(long, value_name = "CODE|LINK", value_parser = link::invitation, conflicts_with_all = NewGame::FLAGS)]
    join: Option<Reference>,
    /// Return to your seats in a game on a server [default: the game where you last took one]
    #[arg(long, value_name = "GAME", value_parser = link::game)]
    #[arg(conflicts_with = "join", conflicts_with_all = NewGame::FLAGS)]
    resume: Option<Option<Reference>>,
    /// Play on from a record, without a server
    #[arg(long, value_name = "FILE", conflicts_with_all = ["join", "resume", "server", "board", "players", "clock"])]
    load: Option<PathBuf>,
    /// Save the game as a record when you leave, finished or not
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long, requires = "save")]
    force: bool,
    #[command(flatten)]
    remote: Remote,
    #[command(flatten)]
    appearance: Appearance,
}

fn describe_server(flag: clap::Arg) -> clap::Arg {
    flag.help("Play on this server; https://HOST:PORT for TLS [default for a new game: one inside this process]")
}

pub(super) fn play(arguments: Play) -> Result<()> {
    play::run(&play::Options {
        new_game: arguments.new_game.into(),
        name: arguments.name,
        join: arguments.join,
        resume: arguments.resume,
        load: arguments.load,
        save: arguments.save,
        force: arguments.force,
        remote: arguments.remote.into(),
        appearance: arguments.appearance.into(),
    })
}

#[derive(clap::Args)]
pub(super) struct NewGame {
    #[command(flatten)]
    start: Start,
    /// Who plays, once for each player in turn: human[:NAME] at this keyboard, engine[:LEVEL[:NAME]], open[:NAME]
    /// for somebody to join, or bot:NAME for a bot that takes challenges. The engine takes any seats that are left [default: human]
    #[arg(long = "seat", value_name = "WHO")]
    seats: Vec<Seat>,
    /// The engine's strength, 1 to 10, where a seat does not say
    #[arg(long, default_value_t = 3, value_parser = play::level)]
    level: u32,
    /// Each player's time, such as 5m, 3m+2s or 10s/move [default: as long as they like]
    #[arg(long, value_name = "TIME", value_parser = clock_text::clock)]
    clock: Option<TimeControl>,
    /// Tag the game, for `games list`; may be repeated
    #[arg(long = "label", value_name = "KEY=VALUE", value_parser = label, conflicts_with = "load")]
    labels: Vec<(String, String)>,
    /// Leave the game out of the server's list
    #[arg(long, requires = "server")]
    unlisted: bool,
}

impl NewGame {
    const FLAGS: [&str; 7] = ["board", "players", "seats", "level", "clock", "labels", "unlisted"];
}

impl From<NewGame> for play::NewGame {
    fn from(NewGame { start, seats, level, clock, labels, unlisted }: NewGame) -> Self {
        Self { notation: start.notation(), seats, level, clock, labels, unlisted }
    }
}

#[derive(clap::Args)]
pub(super) struct Watch {
    #[command(flatten)]
    game: Game,
    /// Show it move by move from its start, instead of as it stands
    #[arg(long)]
    replay: bool,
    #[command(flatten)]
    remote: Remote,
    #[command(flatten)]
    appearance: Appearance,
}

pub(super) fn watch(arguments: Watch) -> Result<()> {
    watch::run(&watch::Options {
        game: arguments.game.game,
        tournament: arguments.game.tournament,
        replay: arguments.replay,
        remote: arguments.remote.into(),
        appearance: arguments.appearance.into(),
    })
}

#[derive(clap::Subcommand)]
pub(super) enum Games {
    /// List games, newest first
    List(List),
    /// Print the result of every game, the stored ones first and then each as it ends
    Results(Results),
    /// Print a game as a text record
    Export(Export),
    /// Store a record as a new game, and print its id. Its seats are yours, to play on with
    Import(Import),
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Status {
    Waiting,
    Running,
    Finished,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Order {
    /// The game that was created last comes first
    Created,
    /// Only finished games, and the one that ended last comes first
    Ended,
}

#[derive(clap::Args)]
pub(super) struct Results {
    /// Begin after the result with this sequence number [default: 0]
    #[arg(long, value_name = "SEQUENCE")]
    after: Option<u64>,
    /// Keep the sequence number in this file. If the file exists, go on from there instead
    #[arg(long, value_name = "FILE")]
    cursor: Option<PathBuf>,
    /// Stop after this many results [default: never]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    limit: Option<u64>,
    /// Print a JSON object on each line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    server: Server,
}

#[derive(clap::Args)]
pub(super) struct List {
    /// Only games with this status
    #[arg(long, ignore_case = true)]
    status: Option<Status>,
    /// Only games with this label; may be repeated
    #[arg(long = "label", value_name = "KEY=VALUE", value_parser = label)]
    labels: Vec<(String, String)>,
    /// Only games with a seat of exactly this name
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    player: Option<String>,
    /// Which game comes first
    #[arg(long, ignore_case = true, default_value = "created")]
    order: Order,
    /// How many games to list, 10000 at most
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    limit: u32,
    /// Go on from where the list that printed this token stopped
    #[arg(long, value_name = "TOKEN", allow_hyphen_values = true)]
    page_token: Option<String>,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    server: Server,
}

#[derive(clap::Args)]
pub(super) struct Export {
    #[command(flatten)]
    game: Game,
    /// Write it to this file instead
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long, requires = "out")]
    force: bool,
    #[command(flatten)]
    remote: Remote,
}

#[derive(clap::Args)]
pub(super) struct Import {
    /// The record, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Leave the game out of the server's list
    #[arg(long)]
    unlisted: bool,
    #[command(flatten)]
    remote: Remote,
}

pub(super) fn games(command: Games) -> Result<()> {
    match command {
        Games::List(arguments) => {
            let status = match arguments.status {
                None => pb::GameStatus::Unspecified,
                Some(Status::Waiting) => pb::GameStatus::Waiting,
                Some(Status::Running) => pb::GameStatus::Running,
                Some(Status::Finished) => pb::GameStatus::Finished,
            };
            block_on(games::list::run(games::list::Options {
                status,
                labels: arguments.labels,
                player: arguments.player,
                order: match arguments.order {
                    Order::Created => pb::GameOrder::Created,
                    Order::Ended => pb::GameOrder::Ended,
                },
                limit: arguments.limit,
                page_token: arguments.page_token,
                json: arguments.json,
                server: arguments.server.into(),
            }))
        }
        Games::Results(Results { after, cursor, limit, json, server }) => {
            block_on(games::results::run(games::results::Options { after, cursor, limit, json, server: server.into() }))
        }
        Games::Export(Export { game: Game { game, tournament }, out, force, remote }) => {
            block_on(games::export(&game, tournament.as_deref(), out, force, &remote.into()))
        }
        Games::Import(Import { file, unlisted, remote }) => block_on(games::import(&file, unlisted, &remote.into())),
    }
}

/// `KEY=VALUE`
fn label(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.into(), value.into())).ok_or("write KEY=VALUE, such as event=friday")
}

#[derive(clap::Args)]
pub(super) struct Remote {
    /// The server's address; https://HOST:PORT for TLS [default: the link's, CHAIN_REACTION_SERVER or 127.0.0.1:50051]
    #[arg(long, value_name = "HOST:PORT")]
    server: Option<String>,
    #[command(flatten)]
    credentials: Credentials,
}

impl From<Remote> for terminal::Remote {
    fn from(Remote { server, credentials }: Remote) -> Self {
        Self { server, credentials: credentials.into() }
    }
}

#[derive(clap::Args)]
pub(super) struct Appearance {
    /// Print lines of plain text instead of using the whole screen, as with a pipe, NO_COLOR or TERM=dumb
    #[arg(long)]
    plain: bool,
    /// How long each wave of a cascade is shown; 0 for no animation
    #[arg(long, value_name = "MS", default_value_t = 180, value_parser = clap::value_parser!(u64).range(..=60_000))]
    wave_ms: u64,
}

impl From<Appearance> for terminal::Appearance {
    fn from(Appearance { plain, wave_ms }: Appearance) -> Self {
        Self { plain, wave_ms }
    }
}
