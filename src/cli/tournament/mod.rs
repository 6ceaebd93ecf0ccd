//! Running a tournament from a file.

mod changes;
mod file;
mod key;
mod openings;
mod organiser;
mod progress;
mod report;
mod run;
mod text;
mod venue;

use std::io::{Write, stdout};
use std::path::PathBuf;

use super::client::{block_on, call};
use crate::grpc::pb;
use file::TournamentFile;
pub(super) use organiser::Organiser;
pub(super) use text::clock;
use venue::Whereabouts;
pub(super) use venue::{ANY_PORT, Venue};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Play the tournament in a file and print its table. The same command again resumes it
    Run(Box<run::Arguments>),
    /// Read a file as `run` would, and say what it would play
    Check {
        /// The tournament, in TOML
        file: PathBuf,
    },
    /// End the tournament in a file for good. Its results so far stay
    Cancel {
        /// The tournament, in TOML
        file: PathBuf,
        /// The tournament's name, if the file has another by now
        #[arg(long)]
        name: Option<String>,
        #[command(flatten)]
        whereabouts: Whereabouts,
    },
    /// Print every bot's lasting rating across the tournaments of a database or a server
    #[command(group = clap::ArgGroup::new("where").args(["db", "server"]).required(true))]
    Ladder(Whereabouts),
}

pub(super) fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Run(arguments) => block_on(run::run(*arguments)),
        Command::Check { file } => {
            let plan = TournamentFile::read(&file)?.plan;
            changes::describe(&plan).iter().try_for_each(|(key, value)| writeln!(stdout(), "{key}: {value}"))?;
            Ok(writeln!(stdout(), "{} games in all", plan.pairing_count() * u64::from(plan.games))?)
        }
        Command::Cancel { file, name, whereabouts } => block_on(async {
            let name = name.map_or_else(|| file::read_name(&file), Ok)?;
            let venue = whereabouts.open_existing(&file).await?;
            let cancelled = Organiser::new(&venue, &name).cancel().await;
            venue.close().await?;
            cancelled
        }),
        Command::Ladder(whereabouts) => block_on(async {
            let venue = whereabouts.open_existing("".as_ref()).await?;
            let bots = ladder(&venue).await;
            venue.close().await?;
            Ok(write!(stdout(), "{}", report::ladder(&bots?))?)
        }),
    }
}

async fn ladder(Venue { connection, .. }: &Venue) -> anyhow::Result<Vec<pb::Bot>> {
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
