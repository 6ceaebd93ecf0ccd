//! One player against another in every other seat.

use std::io::{Write, stdout};

use super::contestant::{Contestant, Style};
use super::score::Score;
use crate::api::Credentials;
use crate::engine::Position;

const BINS: usize = 10;
const MAX_DEALS: usize = 1000;

pub(crate) struct Options {
    pub player: Style,
    pub rivals: Style,
    pub start: Position,
    pub games: u32,
    pub seed: u64,
    pub calibration: bool,
    pub credentials: Credentials,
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
    start.running()?;
    let contestant = |style: &Style| Contestant::new(style.clone(), &start, &options.credentials);
    let (mut player, mut rivals) = (contestant(&options.player)?, contestant(&options.rivals)?);
    let seats: Vec<_> = start.players().filter(|&seat| start.is_in(seat)).collect();
    let (mut opening, mut score, mut bins) = (start.clone(), Score::new(seats.len() as u32), [Bin::default(); BINS]);
    for &seat in seats.iter().cycle().take(options.games as usize) {
        if seat == seats[0] {
            opening = deal(&start, seats.len(), &mut rng)?;
        }
        let (mut position, mut forecasts) = (opening.clone(), Vec::new());
        while let Some(mover) = position.to_move().filter(|_| position.is_in(seat)) {
            let (cell, forecast) = if mover == seat { &mut player } else { &mut rivals }.choose(&position, &mut rng)?;
            forecasts.extend(forecast.filter(|_| mover == seat));
            position.play(cell)?;
        }
        let won = u32::from(position.winner() == Some(seat));
        score.add(won == 1);
        for forecast in forecasts {
            let bin = &mut bins[((forecast * BINS as f32) as usize).min(BINS - 1)];
            *bin = Bin { moves: bin.moves + 1, predicted: bin.predicted + f64::from(forecast), won: bin.won + won };
        }
    }

    let mut out = stdout().lock();
    let times = format!("{:.3} ms a move against {:.3}", player.milliseconds_a_move(), rivals.milliseconds_a_move());
    writeln!(out, "{score}; {times}")?;
    for bin in bins.iter().filter(|bin| options.calibration && bin.moves > 0) {
        let [predicted, won] = [bin.predicted, bin.won.into()].map(|sum| 100.0 * sum / f64::from(bin.moves));
        writeln!(out, "predicted {predicted:4.1}%, won {won:5.1}%, over {} moves", bin.moves)?;
    }
    Ok(writeln!(out, "{}", score.details())?)
}

/// Plays random moves, and starts again if they end the game.
fn deal(start: &Position, moves: usize, rng: &mut fastrand::Rng) -> anyhow::Result<Position> {
    let mut opener = Contestant::new(Style::Random, start, &Credentials::default())?;
    for _ in 0..MAX_DEALS {
        let mut opening = start.clone();
        for _ in 0..moves {
            if opening.winner().is_none() {
                opening.play(opener.choose(&opening, rng)?.0)?;
            }
        }
        if opening.winner().is_none() {
            return Ok(opening);
        }
    }
    anyhow::bail!("one random move a player keeps ending this game; start from an earlier position")
}
