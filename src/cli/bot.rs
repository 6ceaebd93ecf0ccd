//! `bot`.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::flags::{Server, Start};
use crate::api::pb;
use crate::game::{ChallengeTerms, clock_text};
use crate::runner::bot::{self, Access, Hidden, Log, Memory, Offer, Program, TOKEN_VARIABLE, run_until_signal};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub(super) struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    server: Server,
    /// The bot's token, from `bot register` or the organiser. Other users cannot see the variable, as they can a flag
    #[arg(long, env = TOKEN_VARIABLE, hide_env_values = true)]
    token: Option<String>,
    /// How many copies of the program may run at once. One of them is kept spare, to take over after a crash
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = clap::value_parser!(u16).range(1..=256))]
    processes: u16,
    /// Keep the end of what the program writes to stderr in this file, instead of passing it on
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    #[command(flatten)]
    program: ProgramArguments,
    #[command(flatten)]
    offer: OfferArguments,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Games beyond tournaments")]
struct OfferArguments {
    /// Play rated games on the server's standing ladder
    #[arg(long)]
    ladder: bool,
    /// Let anybody seat the bot in an unrated game
    #[arg(long)]
    challenges: bool,
    /// Take challenges only on this board, such as 5x5 or "7x7 hex players=3". It can be given several times
    #[arg(long, value_name = "BOARD", requires = "challenges")]
    challenge_board: Vec<String>,
    /// Take them only with at least this for a move: the time for each move, or the increment and 1/40 of the rest
    #[arg(long, value_name = "TIME", requires = "challenges", value_parser = some_time)]
    challenge_min_time: Option<u32>,
    /// Take them only if no seat has more than this for a move, and so never without a clock
    #[arg(long, value_name = "TIME", requires = "challenges", value_parser = some_time)]
    challenge_max_time: Option<u32>,
    /// How many challenges to play at once [default: 4]
    #[arg(long, value_name = "N", requires = "challenges", value_parser = clap::value_parser!(u32).range(1..=256))]
    challenge_games: Option<u32>,
    /// What the program has for each move of a game without a clock
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = some_time)]
    move_time: u32,
}

fn some_time(text: &str) -> Result<u32, String> {
    clock_text::milliseconds(text).and_then(|ms| if ms > 0 { Ok(ms) } else { Err("must be at least 1ms".into()) })
}

impl OfferArguments {
    fn checked(self) -> anyhow::Result<Offer> {
        let (boards, most) = (self.challenge_board, ChallengeTerms::MAX_BOARDS);
        ensure!(boards.len() <= most, "--challenge-board can be given {most} times at most");
        for board in &boards {
            board.parse::<crate::Position>().with_context(|| format!("--challenge-board {board:?} cannot be used"))?;
        }
        let [min_move_ms, max_move_ms, max_games] =
            [self.challenge_min_time, self.challenge_max_time, self.challenge_games].map(Option::unwrap_or_default);
        ensure!(max_move_ms == 0 || min_move_ms <= max_move_ms, "--challenge-min-time is above --challenge-max-time");
        let challenges = self.challenges.then_some(pb::ChallengeTerms { boards, min_move_ms, max_move_ms, max_games });
        Ok(Offer { ladder: self.ladder, challenges, move_ms: self.move_time })
    }
}

#[derive(clap::Subcommand)]
enum Command {
    /// Claim a name on a server, and print the token that plays under it
    Register {
        name: String,
        #[command(flatten)]
        server: Server,
    },
    /// Try a program out, and say what it gets wrong. It needs no server
    Check(Check),
}

#[derive(clap::Args)]
struct ProgramArguments {
    /// What the program speaks
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    protocol: Protocol,
    /// The folder that the program runs in, and that its command's paths start from [default: this one]
    #[arg(long, value_name = "FOLDER")]
    dir: Option<PathBuf>,
    /// Kill the program if it and its children use more than this, such as 512MB [default: 1GB with --sandbox]
    #[arg(long, value_name = "SIZE")]
    memory: Option<Memory>,
    /// Run it under bubblewrap, with no network. It can read --dir, or without that the files that its command names
    #[arg(long)]
    sandbox: bool,
    /// The program and its arguments
    #[arg(last = true, required = true, value_name = "COMMAND")]
    words: Vec<String>,
}

impl ProgramArguments {
    /// A sandbox does not show the `log`.
    fn find(self, log: Option<PathBuf>) -> anyhow::Result<Program> {
        let access = if self.dir.is_some() { Access::Read } else { Access::NamedFiles };
        let hidden = Hidden { secrets: log.into_iter().collect(), neighbours: Vec::new() };
        Program::find(self.words, self.protocol.into(), self.dir.as_deref().unwrap_or(Path::new(".")))
            .and_then(|program| program.with_memory(self.memory))
            .and_then(|program| if self.sandbox { program.sandboxed(access, &hidden) } else { Ok(program) })
            .map_err(anyhow::Error::msg)
    }
}

#[derive(clap::Args)]
#[command(mut_arg("board", |board| board.default_value("5x5")))]
pub(super) struct Check {
    #[command(flatten)]
    start: Start,
    /// How long the bot has for each move
    #[arg(long, value_name = "MS", default_value_t = 5000, value_parser = clap::value_parser!(u32).range(1..))]
    move_ms: u32,
    #[command(flatten)]
    program: ProgramArguments,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(super) enum Protocol {
    /// A long-lived process that is sent each turn as a few lines
    #[default]
    Lines,
    /// A new process for each move, as in two-player bot contests
    Contest,
}

impl From<Protocol> for bot::Protocol {
    fn from(protocol: Protocol) -> Self {
        match protocol {
            Protocol::Lines => Self::Lines,
            Protocol::Contest => Self::Contest,
        }
    }
}

pub(super) fn run(arguments: Arguments) -> anyhow::Result<()> {
    match arguments.command {
        Some(Command::Register { name, server }) => run_until_signal(bot::register(name, &server.into()), false),
        Some(Command::Check(Check { start, move_ms, program })) => {
            let start = start.position()?;
            run_until_signal(bot::check(program.find(None)?, &start, move_ms), false)
        }
        None => {
            let missing =
                || format!("give --token or set {TOKEN_VARIABLE}; `chain-reaction bot register NAME` makes a token");
            let token = arguments.token.with_context(missing)?.trim().to_owned();
            let offer = arguments.offer.checked()?;
            let log = arguments.log.clone().map_or_else(|| Ok(Log::stderr()), Log::open)?;
            let (server, program) = (arguments.server.into(), arguments.program.find(arguments.log)?);
            run_until_signal(bot::play(&server, token, program, log, arguments.processes.into(), offer), true)
        }
    }
}
