use std::io::{Write, stderr, stdout};
use std::time::Instant;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    start: super::Start,
    /// How many moves each sequence has
    #[arg(long)]
    depth: u8,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let (start, began) = (arguments.start.position()?, Instant::now());
    writeln!(stdout(), "{}", crate::perft(&start, arguments.depth))?;
    Ok(writeln!(stderr(), "{:.3} s", began.elapsed().as_secs_f64())?)
}
