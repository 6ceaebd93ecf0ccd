//! Making a bot of any program that reads stdin and writes stdout.

mod build;
mod check;
mod failed_start;
mod fault;
mod game_logs;
mod headroom;
mod hold;
mod host;
mod log;
mod memory;
mod pool;
mod process;
mod program;
mod protocol;
mod sandbox;
mod session;
mod stderr;
mod strays;
mod watchdog;

use std::io::{Write, stdout};

use crate::api::Target;
use crate::api::call;
use crate::api::pb;
use crate::system::block_on;
use crate::system::exit_signal;
use crate::system::say;
pub(crate) use build::build;
pub(crate) use check::{Trial, check};
pub(crate) use failed_start::FailedStart;
pub(crate) use fault::Fault;
pub(crate) use game_logs::game_log_beside;
pub(crate) use hold::Holds;
pub(crate) use host::{Host, Shortage};
pub(crate) use log::Log;
pub(crate) use memory::Memory;
pub(crate) use pool::{Pool, Restart};
pub(crate) use program::{Program, Variables, check_variables};
pub(crate) use protocol::Protocol;
pub(crate) use sandbox::{Access, Hidden, check_available as check_sandbox};
pub(crate) use session::{Offer, Session};

pub(crate) const TOKEN_VARIABLE: &str = "CHAIN_REACTION_BOT_TOKEN";

/// A connection, a log, and what looking up a host or reading certificates opens for a moment.
const FILES_FOR_PLAYING: usize = 4;

/// Runs a command that starts bots. However it ends, none of their processes is left.
pub(crate) fn run_with_bots(command: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    let _strays = strays::KillStrays;
    block_on(command).map_err(host::advise_on_shortage)
}

/// Runs `command` until it ends or a signal comes, which is a failure unless the command `has_no_end`.
pub(crate) fn run_until_signal(
    command: impl Future<Output = anyhow::Result<()>>,
    has_no_end: bool,
) -> anyhow::Result<()> {
    run_with_bots(async {
        let stop = exit_signal()?;
        tokio::select! {
            result = command => result,
            () = stop => if has_no_end { Ok(()) } else { Err(anyhow::anyhow!("interrupted")) },
        }
    })
}

pub(crate) async fn register(name: String, server: &Target) -> anyhow::Result<()> {
    let connection = server.connect().await?;
    let request = pb::RegisterBotRequest { name, request_id: uuid::Uuid::new_v4().to_string() };
    let token = call!(connection.tournaments().register_bot(request)).await?.token;
    say!("Keep this token: it cannot be looked up. `chain-reaction bot` reads it from {TOKEN_VARIABLE}.");
    Ok(writeln!(stdout(), "{token}")?)
}

/// Plays a program's turns in all of a server's tournaments, and in the other games that it offers to play.
pub(crate) async fn play(
    server: &Target,
    token: String,
    program: Program,
    log: Log,
    processes: usize,
    offer: Offer,
) -> anyhow::Result<()> {
    let host = Host::new(processes, FILES_FOR_PLAYING)?;
    let pool = Pool::new(program, log, host.clone(), processes, Restart::WithSpare);
    tokio::select! {
        warm = pool.start_first("the bot") => {
            warm.map_err(|fault| anyhow::anyhow!("the bot {fault}; `chain-reaction bot check` says more"))?
        }
        shortage = host.shortage() => return Err(shortage.into()),
    }
    if let Some(spare) = pool.keep_spare() {
        tokio::select! {
            _ = tokio::time::timeout(pool::USUAL_TIME_TO_START, spare) => {}
            _ = host.shortage() => {}
        }
    }
    let wants_ladder = offer.ladder;
    let session = Session::open_with(server.connect().await?, token, pool, offer).await?;
    if wants_ladder && !session.has_ladder {
        say!("warning: this server has no standing ladder, so --ladder brings no games; `serve --ladder` has one");
    }
    say!("{} is connected, and plays until you press Ctrl-C", session.name);
    // The server's clocks cannot be stopped from here, so leaving would lose more games than waiting does.
    tokio::spawn(async move { say!("warning: {}. Turns wait for a process until then", host.shortage().await) });
    session.play(None).await
}
