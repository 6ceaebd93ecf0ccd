//! Making a bot of any program that reads stdin and writes stdout.

mod check;
mod log;
mod pool;
mod process;
mod program;
mod protocol;
mod session;

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::client::{Server, block_on, call, say};
use super::serve::shutdown_signal;
use crate::grpc::pb;
pub(super) use log::Log;
pub(super) use pool::Pool;
pub(super) use program::Program;
pub(super) use protocol::Protocol;
pub(super) use session::Session;

const TOKEN_VARIABLE: &str = "CHAIN_REACTION_BOT_TOKEN";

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
    /// How many copies of the program may run at once
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = clap::value_parser!(u16).range(1..=256))]
    processes: u16,
    /// Keep the end of what the program writes to stderr in this file, instead of passing it on
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    #[command(flatten)]
    program: ProgramArguments,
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
    Check(check::Arguments),
}

#[derive(clap::Args)]
struct ProgramArguments {
    /// What the program speaks
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    protocol: Protocol,
    /// The program and its arguments
    #[arg(last = true, required = true, value_name = "COMMAND")]
    words: Vec<String>,
}

impl ProgramArguments {
    fn find(self) -> anyhow::Result<Program> {
        Program::find(self.words, self.protocol, Path::new(".")).map_err(anyhow::Error::msg)
    }
}

pub(super) fn run(mut arguments: Arguments) -> anyhow::Result<()> {
    block_on(async {
        let stop = shutdown_signal()?;
        let has_no_end = arguments.command.is_none();
        let command = async {
            match arguments.command.take() {
                Some(Command::Register { name, server }) => register(name, &server).await,
                Some(Command::Check(arguments)) => check::run(arguments).await,
                None => play(arguments).await,
            }
        };
        tokio::select! {
            result = command => result,
            () = stop => if has_no_end { Ok(()) } else { Err(anyhow::anyhow!("interrupted")) },
        }
    })
}

async fn register(name: String, server: &Server) -> anyhow::Result<()> {
    let connection = server.connect().await?;
    let request = pb::RegisterBotRequest { name, request_id: uuid::Uuid::new_v4().to_string() };
    let token = call!(connection.tournaments().register_bot(request)).await?.token;
    say!("Keep this token: it cannot be looked up. `chain-reaction bot` reads it from {TOKEN_VARIABLE}.");
    Ok(writeln!(stdout(), "{token}")?)
}

async fn play(arguments: Arguments) -> anyhow::Result<()> {
    let missing = || format!("give --token or set {TOKEN_VARIABLE}; `chain-reaction bot register NAME` makes a token");
    let token = arguments.token.with_context(missing)?.trim().to_owned();
    let log = arguments.log.map_or_else(|| Ok(Log::stderr()), Log::open)?;
    let pool = Pool::new(arguments.program.find()?, log, arguments.processes.into());
    pool.warm_up(1).await.map_err(|fault| anyhow::anyhow!("the bot {fault}; `chain-reaction bot check` says more"))?;
    let session = Session::open(arguments.server.connect().await?, token, pool).await?;
    say!("{} is connected, and plays until you press Ctrl-C", session.name);
    session.play(None).await
}
