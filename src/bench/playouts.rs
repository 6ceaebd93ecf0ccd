use std::io::{Write, stdout};
use std::time::Instant;

use super::baseline::Baseline;
use crate::engine::cpu::InstructionSet;
use crate::engine::{Position, playouts_on};

pub(crate) struct Options {
    pub start: Position,
    pub games: u64,
    pub seed: u64,
    pub baseline: bool,
    pub wins: bool,
    pub instructions: InstructionSet,
}

/// What `play` gives, and the seconds that it takes.
fn timed<T>(play: impl FnOnce() -> T) -> (T, f64) {
    let began = Instant::now();
    (play(), began.elapsed().as_secs_f64())
}

pub(crate) fn run(options: &Options) -> anyhow::Result<()> {
    let Options { ref start, games, seed, instructions, .. } = *options;
    let baseline = options.baseline.then(|| Baseline::new(start)).transpose()?;
    let (played, seconds) = timed(|| playouts_on(instructions, start, games, seed));
    let rate = played.moves() as f64 / seconds;
    writeln!(stdout(), "{} moves\n{rate:.0} moves/s", played.moves())?;
    if let Some(mut baseline) = baseline {
        let (moves, seconds) = timed(|| baseline.playouts(games, seed));
        let baseline_rate = moves as f64 / seconds;
        let lead = rate / baseline_rate;
        writeln!(stdout(), "baseline: {baseline_rate:.0} moves/s over {moves}; the engine is {lead:.2} times as fast")?;
    }
    for player in start.players().filter(|_| options.wins) {
        writeln!(stdout(), "{player} won {}", played.wins(player))?;
    }
    Ok(())
}
