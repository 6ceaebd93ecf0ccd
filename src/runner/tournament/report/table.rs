//! Results as rows of text, for the terminal, a spreadsheet or a page.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use crate::api::pb;
use crate::tournament::{Format, Plan, Sprt};

/// A wider cross-table would wrap. The page and the JSON always have it.
const MAX_BOTS_IN_PRINTED_CROSS_TABLE: usize = 16;
/// The one column that holds users' text. All the others hold numbers.
pub(super) const NAME_COLUMN: usize = 1;

/// The first row is the heading.
pub(super) struct Table(pub Vec<Vec<String>>);

type Column<T> = (&'static str, fn(&T) -> String);

/// Whole Elo, and never "-0".
pub(super) fn whole(elo: f64) -> i64 {
    elo.round() as i64
}

fn elo(rating: Option<pb::Rating>) -> String {
    rating.map(|rating| whole(rating.elo()).to_string()).unwrap_or_default()
}

fn margin(rating: Option<pb::Rating>) -> String {
    rating.map(|rating| whole(rating.margin).to_string()).unwrap_or_default()
}

impl Table {
    fn of<T>(columns: &[Column<T>], items: &[T]) -> Self {
        let heading = columns.iter().map(|(heading, _)| heading.to_string()).collect();
        let rows = items.iter().map(|item| columns.iter().map(|(_, cell)| cell(item)).collect());
        Self([heading].into_iter().chain(rows).collect())
    }

    pub fn standings(plan: &Plan, results: &pb::GetStandingsResponse) -> Self {
        let mut columns: Vec<Column<pb::Standing>> = vec![
            ("rank", |row| row.rank.to_string()),
            ("name", |row| row.name.clone()),
            ("games", |row| row.games().to_string()),
            ("wins", |row| row.wins().to_string()),
            ("points", |row| row.points().to_string()),
            ("forfeits", |row| row.forfeits.to_string()),
            ("elo", |row| elo(row.rating)),
            ("±95%", |row| margin(row.rating)),
        ];
        if plan.format == Format::Swiss {
            columns.push(("byes", |row| row.byes.to_string()));
            columns.push(("buchholz", |row| row.buchholz.to_string()));
        }
        Self::of(&columns, &results.standings)
    }

    /// What the bot of each row scored against the bot of each column. Columns are numbered as the rows are.
    pub fn cross(rows: &[pb::Standing]) -> Self {
        let heading = ["#".into(), "name".into()].into_iter().chain((1..=rows.len()).map(|number| number.to_string()));
        let row = |(number, row): (usize, &pb::Standing)| {
            let scores = row.points_against.iter().zip(&row.games_against);
            let scores = scores.map(|(points, &games)| if games == 0 { "·".into() } else { points.to_string() });
            [number.to_string(), row.name.clone()].into_iter().chain(scores).collect()
        };
        Self([heading.collect()].into_iter().chain((1..).zip(rows).map(row)).collect())
    }

    pub fn for_spreadsheet(plan: &Plan, results: &pb::GetStandingsResponse) -> Self {
        let mut table = Self::standings(plan, results);
        table.0[0].iter_mut().filter(|heading| *heading == "±95%").for_each(|heading| *heading = "elo_margin".into());
        // A spreadsheet would run these as formulas. Some skip spaces first, and take the full-width signs too.
        let is_formula = |name: &str| name.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        table.0.iter_mut().filter(|row| is_formula(&row[NAME_COLUMN])).for_each(|row| row[NAME_COLUMN].insert(0, '\''));
        table
    }

    /// Names are always quoted, so that a semicolon in one cannot start a cell where that is the separator.
    pub fn csv(&self) -> anyhow::Result<Vec<u8>> {
        let is_ascii = self.0.iter().flatten().all(|cell| cell.is_ascii());
        // Excel takes a file for UTF-8 only if it has a byte order mark.
        let start = if is_ascii { Vec::new() } else { "\u{feff}".into() };
        let mut writer = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(start);
        self.0.iter().try_for_each(|row| writer.write_record(row))?;
        Ok(writer.into_inner()?)
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| self.0.iter().map(|row| row[column].width()).max().unwrap_or(0);
        let widths: Vec<_> = (0..self.0[0].len()).map(width).collect();
        for row in &self.0 {
            let padded = row.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
                let padding = " ".repeat(width - cell.width());
                if column == NAME_COLUMN { format!("{cell}{padding}") } else { format!("{padding}{cell}") }
            });
            writeln!(f, "{}", padded.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}

pub(super) fn headline(results: &pb::GetStandingsResponse) -> String {
    let progress = results.progress.unwrap_or_default();
    let ending = match progress.status() {
        pb::TournamentStatus::Finished => "",
        pb::TournamentStatus::Cancelled => ", and then cancelled",
        _ => " so far",
    };
    format!("{} game{}{ending}", progress.games_finished(), if progress.games_finished() == 1 { "" } else { "s" })
}

pub(super) fn sprt_line(plan: &Plan, results: &pb::GetStandingsResponse) -> Option<String> {
    let (Sprt { elo0, elo1, .. }, result) = (plan.sprt?, results.sprt.as_ref()?);
    let (first, second) = (&plan.entrants[0].name, &plan.entrants[1].name);
    let verdict = match result.verdict() {
        pb::SprtVerdict::H1 => format!("H1 accepted: {first} is more than {elo0} Elo stronger than {second}"),
        pb::SprtVerdict::H0 => format!("H0 accepted: {first} is less than {elo1} Elo stronger than {second}"),
        pb::SprtVerdict::Unspecified => "no verdict: it needs more games".into(),
    };
    let (llr, lower, upper, pairs) = (result.llr(), result.lower_bound, result.upper_bound, &result.pairs);
    Some(format!("SPRT: {verdict}. LLR {llr:.2} ({lower:.2}, {upper:.2}); pairs lost, split and won {pairs:?}"))
}

pub(super) fn text(plan: &Plan, results: &pb::GetStandingsResponse) -> String {
    let rows = &results.standings;
    let cross = (3..=MAX_BOTS_IN_PRINTED_CROSS_TABLE).contains(&rows.len()).then(|| Table::cross(rows).to_string());
    let parts = [format!("{}: {}\n", plan.name, headline(results)), Table::standings(plan, results).to_string()];
    parts
        .into_iter()
        .chain(cross)
        .chain(sprt_line(plan, results).map(|line| line + "\n"))
        .collect::<Vec<_>>()
        .join("\n")
}

pub(in crate::runner::tournament) fn ladder(bots: &[pb::Bot]) -> impl fmt::Display {
    let columns: [Column<(usize, &pb::Bot)>; 5] = [
        ("rank", |(rank, _)| rank.to_string()),
        ("name", |(_, bot)| bot.name.clone()),
        ("games", |(_, bot)| bot.games.to_string()),
        ("elo", |(_, bot)| elo(bot.rating)),
        ("±95%", |(_, bot)| margin(bot.rating)),
    ];
    Table::of(&columns, &(1..).zip(bots).collect::<Vec<_>>())
}
