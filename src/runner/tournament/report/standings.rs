//! The standings as tables.

use super::results::Results;
use crate::api::pb;
use crate::runner::ladder::{elo, margin};
use crate::runner::table::{Table, or_blank};
use crate::tournament::{Format, Sprt};

/// Before the scores, in the standings and in a cross-table.
pub(super) const LABEL_COLUMNS: usize = 2;

fn scores<'a>(results: &Results, rows: &'a [pb::Standing], margin_heading: &str) -> Table<'a, pb::Standing> {
    let table = Table::of(rows)
        .number("rank", |row| row.rank)
        .text("name", |row| &row.name)
        .number("games", |row| row.games())
        .number("wins", |row| row.wins())
        .number("points", |row| row.points())
        .number("forfeits", |row| row.forfeits)
        .number("elo", |row| elo(row.rating))
        .number(margin_heading, |row| margin(row.rating));
    match results.plan.format {
        Format::Swiss => table.number("byes", |row| row.byes).number("buchholz", |row| row.buchholz),
        _ => table,
    }
}

pub(super) fn table<'a>(results: &Results, rows: &'a [pb::Standing]) -> Table<'a, pb::Standing> {
    scores(results, rows, "±95%")
        .note("own clock", |row| or_blank(results.own_clock(&row.name)))
        .note("version", |row| results.version(&row.name))
        .note("note", |row| or_blank(results.departure(&row.name)))
}

/// With the points and the note beside the name, because a page scrolls the last columns out of sight.
pub(super) fn table_for_page(results: &Results) -> Table<'_, pb::Standing> {
    let mut table = table(results, &results.standings);
    table.columns[LABEL_COLUMNS..].sort_by_key(|column| !matches!(&*column.cells[0], "points" | "note"));
    table
}

/// New columns go at the end, for whoever counts them.
pub(super) fn csv(results: &Results) -> anyhow::Result<Vec<u8>> {
    let table = scores(results, &results.standings, "elo_margin")
        .text("withdrawn", |row| row.withdrawn)
        .text("disqualified", |row| row.disqualified)
        .text("version", |row| results.version(&row.name));
    with_event(table, results).csv()
}

/// A spreadsheet has nowhere else to say what kind of event it was.
pub(super) fn with_event<'a, T>(table: Table<'a, T>, results: &Results) -> Table<'a, T> {
    let (format, board, players) = (results.format(), results.board(), results.plan.players());
    table.text("format", |_| format).text("board", |_| &board).number("players", |_| players)
}

/// What the bot of each row scored against the bot of each column. Columns are numbered as the rows are.
pub(super) fn cross(rows: &[pb::Standing]) -> Table<'_, pb::Standing> {
    let number = |row: &pb::Standing| 1 + rows.iter().take_while(|other| other.name != row.name).count();
    (0..rows.len()).fold(Table::of(rows).number("#", number).text("name", |row| &row.name), |table, at| {
        table.number(&(at + 1).to_string(), |row| match row.games_against[at] {
            0 => "·".into(),
            _ => row.points_against[at].to_string(),
        })
    })
}

pub(super) fn sprt_line(Results { plan, sprt, standings, .. }: &Results) -> Option<String> {
    let (Sprt { elo0, elo1, .. }, result) = (plan.sprt?, sprt.as_ref()?);
    let (first, second) = (&plan.entrants[0].name, &plan.entrants[1].name);
    let verdict = match result.verdict() {
        pb::SprtVerdict::H1 => format!("H1 accepted: {first} is more than {elo0} Elo stronger than {second}"),
        pb::SprtVerdict::H0 => format!("H0 accepted: {first} is less than {elo1} Elo stronger than {second}"),
        pb::SprtVerdict::Unspecified => "no verdict: it needs more games".into(),
    };
    let (llr, lower, upper, pairs) = (result.llr(), result.lower_bound, result.upper_bound, &result.pairs);
    let mut line =
        format!("SPRT: {verdict}. LLR {llr:.2} ({lower:.2}, {upper:.2}); pairs lost, split and won {pairs:?}");
    // A bot that cannot start would otherwise just look weak.
    for row in standings.iter().filter(|row| row.forfeits > 0) {
        line += &format!(". Forfeits count as losses, and {} forfeited {} of {}", row.name, row.forfeits, row.games());
    }
    Some(line)
}
