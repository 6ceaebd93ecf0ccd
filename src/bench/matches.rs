use std::io::{Write, stdout};

use super::contestant::{Contestant, Style};
use crate::engine::Position;

const BINS: usize = 10;

pub(crate) struct Options {
    pub player: Style,
    pub rivals: Style,
    pub start: Position,
    pub games: u32,
    pub seed: u64,
    pub calibration: bool,
}

/// The moves whose win probability fell in one range.
#[derive(Clone, Copy, Default)]
struct Bin {
    moves: u32,
    predicted: f64,
    won: u32,
}

pub(crate) fn run(options: &Options) -> anyhow::Result<()> {
    let (start, mut rng) = (options.start.clone(), fastrand::Rng::with_seed(options.seed));
    let [mut player, mut rivals, mut opener] =
        [options.player.clone(), options.rivals.clone(), Style::Random].map(Contestant::new);
    let seats: Vec<_> = start.players().filter(|&seat| start.is_in(seat)).collect();
    let (mut opening, mut wins, mut bins) = (start.clone(), 0, [Bin::default(); BINS]);
    for &seat in seats.iter().cycle().take(options.games as usize) {
        if seat == seats[0] {
            opening = start.clone();
            for _ in &seats {
                opening.running()?;
                opening.play(opener.choose(&opening, &mut rng)?.0)?;
            }
        }
        let (mut position, mut forecasts) = (opening.clone(), Vec::new());
        while let Some(mover) = position.to_move().filter(|_| position.is_in(seat)) {
            let (cell, forecast) = if mover == seat { &mut player } else { &mut rivals }.choose(&position, &mut rng)?;
            forecasts.extend(forecast.filter(|_| mover == seat));
            position.play(cell)?;
        }
        let won = u32::from(position.winner() == Some(seat));
        wins += won;
        for forecast in forecasts {
            let bin = &mut bins[((forecast * BINS as f32) as usize).min(BINS - 1)];
            *bin = Bin { moves: bin.moves + 1, predicted: bin.predicted + f64::from(forecast), won: bin.won + won };
        }
    }

    let (games, mut out) = (f64::from(options.games), stdout().lock());
    let share = f64::from(wins) / games;
    let (percent, margin) = (100.0 * share, 196.0 * (share * (1.0 - share) / games).sqrt());
    let times = format!("{:.3} ms a move against {:.3}", player.milliseconds_a_move(), rivals.milliseconds_a_move());
    writeln!(out, "won {wins} of {games}: {percent:.1}% ± {margin:.1}; {times}")?;
    for bin in bins.iter().filter(|bin| options.calibration && bin.moves > 0) {
        let [predicted, won] = [bin.predicted, bin.won.into()].map(|sum| 100.0 * sum / f64::from(bin.moves));
        writeln!(out, "predicted {predicted:4.1}%, won {won:5.1}%, over {} moves", bin.moves)?;
    }
    Ok(())
}
