//! The report that is printed.

use super::games::describe;
use super::results::Results;
use super::rounds::{Match, Stage, bracket, score};
use super::standings;
use crate::runner::table::{Table, or_blank};
use crate::system::printable;

/// A wider cross-table would wrap. The page and the JSON always have it.
const MAX_BOTS_IN_CROSS_TABLE: usize = 16;

pub(super) fn heading(results: &Results) -> String {
    format!("{}: {}\n{}\n", printable(&results.plan.name), results.headline(), results.description())
}

pub(super) fn report(results: &Results) -> String {
    let rows = &results.standings;
    let parts = [
        Some(heading(results)),
        Some(standings::table(results, rows).to_string()),
        (3..=MAX_BOTS_IN_CROSS_TABLE).contains(&rows.len()).then(|| standings::cross(rows).to_string()),
        bracket(results).filter(|stages| !stages.is_empty()).map(|stages| bracket_table(&stages)),
        standings::sprt_line(results).map(|line| printable(&line) + "\n"),
        Some(results.corrections.iter().map(|correction| describe(correction) + "\n").collect()),
    ];
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

fn bracket_table(stages: &[Stage]) -> String {
    let rows: Vec<_> = stages.iter().flat_map(|stage| stage.matches.iter().map(|it| (&stage.name, it))).collect();
    let line =
        |Match { bots, points, .. }: &Match| if points.is_empty() { "a bye".into() } else { score(bots, points) };
    Table::of(&rows)
        .text("round", |(name, _)| name)
        .text("match", |(_, it)| line(it))
        .text("winner", |(_, it)| or_blank(it.winner.as_ref()))
        .to_string()
}
