//! Running a tournament from a file.

mod bot_keys;
mod changes;
mod check;
mod failed_starts;
mod file;
mod key;
mod lineup;
mod local_bots;
mod openings;
mod organiser;
mod original;
mod outlook;
mod progress;
mod report;
mod run;
mod screening;
mod seeding;
mod server;
mod standby;
mod submissions;

use std::io::{Write, stdout};
use std::path::Path;

use crate::api::call;
use crate::api::pb;
pub(crate) use check::check;
use file::TournamentFile;
pub(crate) use organiser::Organiser;
pub(crate) use report::Outputs;
pub(crate) use run::{Options, run};
pub(crate) use server::{ServerChoice, TournamentServer};

/// Cancels the tournament of this name, or else of the name in the file.
pub(crate) async fn cancel(file: &Path, name: Option<String>, choice: &ServerChoice) -> anyhow::Result<()> {
    let name = name.map_or_else(|| file::read_name(file), Ok)?;
    let server = choice.open_existing(file).await?;
    let cancelled = Organiser::new(&server, &name).cancel().await;
    server.close().await?;
    cancelled
}

pub(crate) async fn print_ladder(choice: &ServerChoice) -> anyhow::Result<()> {
    let server = choice.open_existing("".as_ref()).await?;
    let bots = ladder(&server).await;
    server.close().await?;
    Ok(write!(stdout(), "{}", report::ladder(&bots?))?)
}

async fn ladder(TournamentServer { connection, .. }: &TournamentServer) -> anyhow::Result<Vec<pb::Bot>> {
    let (mut bots, mut request) = (Vec::new(), pb::ListBotsRequest::default());
    loop {
        let page = call!(connection.tournaments().list_bots(request)).await?;
        bots.extend(page.bots);
        if page.next_page_token.is_empty() {
            return Ok(bots);
        }
        request.page_token = page.next_page_token;
    }
}
