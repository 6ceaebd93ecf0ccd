//! A tournament's settings, both ways.

use tonic::Status;

use super::convert::{parse_cell, parse_clock, parse_clock_of, parse_notation, render_cell, render_clock};
use super::{invalid_field, pb};
use crate::engine::Level;
use crate::tournament::{Entrant, Format, Plan, Sprt};

pub(crate) fn parse(settings: pb::TournamentSettings) -> Result<Plan, Status> {
    parse_until(settings, &|| false)
}

pub(crate) fn parse_until(settings: pb::TournamentSettings, stop: &dyn Fn() -> bool) -> Result<Plan, Status> {
    let format = match pb::TournamentFormat::try_from(settings.format) {
        Ok(pb::TournamentFormat::Unspecified | pb::TournamentFormat::RoundRobin) => Format::RoundRobin,
        Ok(pb::TournamentFormat::Gauntlet) => Format::Gauntlet,
        Ok(pb::TournamentFormat::Swiss) => Format::Swiss,
        Ok(pb::TournamentFormat::Knockout) => Format::Knockout,
        Err(_) => return Err(invalid_field("format", "is unknown")),
    };
    let opening = |opening: pb::Opening| opening.moves.into_iter().map(|cell| parse_cell(Some(cell))).collect();
    let plan = Plan {
        name: settings.name,
        format,
        start: parse_notation(if settings.board.is_empty() { Plan::DEFAULT_BOARD } else { &settings.board })?,
        entrants: settings.bots.into_iter().enumerate().map(entrant).collect::<Result<_, _>>()?,
        games: settings.games,
        rounds: settings.rounds,
        clock: parse_clock(settings.clock)?.unwrap_or(Plan::DEFAULT_CLOCK),
        openings: settings.openings.into_iter().map(opening).collect::<Result<_, _>>()?,
        opening_moves: settings.opening_moves,
        seed: settings.seed,
        concurrency: settings.concurrency,
        bot_concurrency: settings.bot_concurrency,
        absence_ms: settings.absence_ms,
        sprt: settings.sprt.map(parse_sprt),
        forbid_analysis: settings.forbid_analysis,
    };
    Ok(plan.completed_until(stop)?)
}

pub(crate) fn parse_sprt(pb::Sprt { elo0, elo1, alpha, beta }: pb::Sprt) -> Sprt {
    let [alpha, beta] = [alpha, beta].map(|rate| rate.unwrap_or(Sprt::DEFAULT_ERROR_RATE));
    Sprt { elo0, elo1, alpha, beta }
}

fn entrant((at, pb::Entrant { name, level, version, clock }): (usize, pb::Entrant)) -> Result<Entrant, Status> {
    let level = (level != 0).then(|| Level::try_from(level)).transpose();
    let level = level.map_err(|error| invalid_field(format!("bots[{at}].level"), error))?;
    Ok(Entrant { name, level, version, clock: parse_clock_of(&format!("bots[{at}]."), clock)? })
}

pub(crate) fn render(plan: &Plan) -> pb::TournamentSettings {
    let format = match plan.format {
        Format::RoundRobin => pb::TournamentFormat::RoundRobin,
        Format::Gauntlet => pb::TournamentFormat::Gauntlet,
        Format::Swiss => pb::TournamentFormat::Swiss,
        Format::Knockout => pb::TournamentFormat::Knockout,
    };
    let entrant = |Entrant { name, level, version, clock }| pb::Entrant {
        name,
        level: level.map_or(0, Level::number),
        version,
        clock: clock.map(render_clock),
    };
    let opening = |moves: &Vec<_>| pb::Opening { moves: moves.iter().copied().map(render_cell).collect() };
    let sprt = |Sprt { elo0, elo1, alpha, beta }| pb::Sprt { elo0, elo1, alpha: Some(alpha), beta: Some(beta) };
    pb::TournamentSettings {
        name: plan.name.clone(),
        format: format.into(),
        board: plan.start.to_string(),
        bots: plan.entrants.iter().cloned().map(entrant).collect(),
        games: plan.games,
        rounds: plan.rounds,
        clock: Some(render_clock(plan.clock)),
        openings: plan.openings.iter().map(opening).collect(),
        opening_moves: plan.opening_moves,
        seed: plan.seed,
        concurrency: plan.concurrency,
        bot_concurrency: plan.bot_concurrency,
        absence_ms: plan.absence_ms,
        sprt: plan.sprt.map(sprt),
        forbid_analysis: plan.forbid_analysis,
    }
}
