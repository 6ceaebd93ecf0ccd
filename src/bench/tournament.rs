use std::io::{Write, stdout};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, ensure};

use super::memory;
use crate::api::call;
use crate::api::pb;
use crate::engine::Level;
use crate::engine::Position;
use crate::runner::tournament::Organiser;
use crate::runner::tournament::TournamentServer;
use crate::server::{ANY_PORT, ListenOptions};
use crate::system::block_on;
use crate::system::shutdown_signal;
use crate::tournament::{Entrant, Plan};

pub(crate) struct Options {
    pub start: Position,
    pub bots: u16,
    pub level: u32,
    pub games: u32,
    pub concurrency: u32,
    pub folder: PathBuf,
}

pub(crate) fn run(options: &Options) -> anyhow::Result<()> {
    let level = Some(Level::try_from(options.level).context("--level")?);
    let entrants = (1..=options.bots).map(|number| Entrant::new(format!("bot {number}"), level));
    let plan = Plan::new("bench".into(), options.start.clone(), entrants.collect());
    let plan = Plan { games: options.games, concurrency: options.concurrency, ..plan }.completed()?;
    let folder = tempfile::tempdir_in(&options.folder)?;
    let db = folder.path().join("bench.db");

    let began = Instant::now();
    let rows = block_on(async {
        let (interrupt, server) =
            (shutdown_signal()?, TournamentServer::embedded(&db, ANY_PORT, &ListenOptions::default()).await?);
        let rows = tokio::select! {
            rows = play(&server, &plan) => rows,
            () = interrupt => Err(anyhow::anyhow!("interrupted")),
        };
        server.close().await.and(rows)
    })?;
    let seconds = began.elapsed().as_secs_f64();

    let games: u64 = rows.iter().map(|row| u64::from(row.wins())).sum();
    ensure!(games == plan.pairing_count() * u64::from(plan.games), "the standings count {games} games");
    writeln!(stdout(), "{games} games\n{seconds:.1} s\n{:.0} games/s", games as f64 / seconds)?;
    writeln!(stdout(), "{} forfeits", rows.iter().map(|row| row.forfeits).sum::<u32>())?;
    writeln!(stdout(), "{} MB on disk", db.metadata()?.len() / 1_000_000)?;
    Ok(memory::peak_bytes(std::process::id())
        .map_or(Ok(()), |bytes| writeln!(stdout(), "{} MB of memory at the peak", bytes / 1_000_000))?)
}

async fn play(server: &TournamentServer, plan: &Plan) -> anyhow::Result<Vec<pb::Standing>> {
    let organiser = Organiser::new(server, &plan.name);
    let tournament = organiser.create(plan).await?;
    organiser.start_or_resume(&tournament).await?;
    organiser.follow(&tournament, |_| false).await?;
    let (connection, request) = (&server.connection, pb::GetStandingsRequest { tournament_id: tournament.id });
    Ok(call!(connection.tournaments().get_standings(request)).await?.standings)
}
