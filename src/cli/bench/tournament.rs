use std::io::{Write, stdout};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, ensure};

use super::memory;
use crate::cli::Start;
use crate::cli::client::{block_on, call};
use crate::cli::serve::shutdown_signal;
use crate::cli::tournament::{ANY_PORT, Organiser, Venue};
use crate::grpc::pb;
use crate::search::Level;
use crate::tournament::{Entrant, Plan};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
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

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let level = Some(Level::try_from(arguments.level).context("--level")?);
    let entrants =
        (1..=arguments.bots).map(|number| Entrant { name: format!("bot {number}"), level, version: String::new() });
    let plan = Plan::new("bench".into(), arguments.start.position()?, entrants.collect());
    let plan = Plan { games: arguments.games, concurrency: arguments.concurrency, ..plan }.completed()?;
    let folder = tempfile::tempdir_in(&arguments.folder)?;
    let db = folder.path().join("bench.db");

    let began = Instant::now();
    let rows = block_on(async {
        let (interrupt, venue) = (shutdown_signal()?, Venue::embedded(db.clone(), ANY_PORT).await?);
        let rows = tokio::select! {
            rows = play(&venue, &plan) => rows,
            () = interrupt => Err(anyhow::anyhow!("interrupted")),
        };
        venue.close().await.and(rows)
    })?;
    let seconds = began.elapsed().as_secs_f64();

    let games: u64 = rows.iter().map(|row| u64::from(row.wins())).sum();
    ensure!(games == plan.pairing_count() * u64::from(plan.games), "the standings count {games} games");
    writeln!(stdout(), "{games} games\n{seconds:.1} s\n{:.0} games/s", games as f64 / seconds)?;
    writeln!(stdout(), "{} forfeits", rows.iter().map(|row| row.forfeits).sum::<u32>())?;
    writeln!(stdout(), "{} MB on disk", db.metadata()?.len() / 1_000_000)?;
    Ok(memory::own_peak_bytes()
        .map_or(Ok(()), |bytes| writeln!(stdout(), "{} MB of memory at the peak", bytes / 1_000_000))?)
}

async fn play(venue: &Venue, plan: &Plan) -> anyhow::Result<Vec<pb::Standing>> {
    let organiser = Organiser::new(venue, &plan.name);
    let tournament = organiser.create(plan).await?;
    organiser.set_going(&tournament).await?;
    organiser.follow(&tournament, |_| false).await?;
    let (connection, request) = (&venue.connection, pb::GetStandingsRequest { tournament_id: tournament.id });
    Ok(call!(connection.tournaments().get_standings(request)).await?.standings)
}
