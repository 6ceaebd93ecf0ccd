//! The report as one page, with no script and nothing to fetch.

use super::table::{NAME_COLUMN, Table, headline, sprt_line, whole};
use crate::api::pb;
use crate::game::clock_text::spell_clock;
use crate::tournament::Plan;

const STYLE: &str = include_str!("page.css");

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\'', "&#39;")
}

pub(super) fn page(plan: &Plan, results: &pb::GetStandingsResponse) -> String {
    let (name, rows, board) = (escape(&plan.name), &results.standings, plan.start.board());
    let summary =
        format!("{} on {}x{}, at {}.", headline(results), board.rows(), board.cols(), spell_clock(plan.clock));
    let sprt = sprt_line(plan, results).map(|line| format!("<p>{}</p>", escape(&line))).unwrap_or_default();
    let standings = table(&Table::standings(plan, results), |_, _| None);
    let cross = table(&Table::cross(rows), |row, column| {
        let (row, opponent) = (&rows[row], column.checked_sub(NAME_COLUMN + 1)?);
        let games = row.games_against[opponent];
        (games > 0).then(|| row.points_against[opponent] / f64::from(games))
    });
    let plot = plot(rows);
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{name}</title>
<style>
{STYLE}</style>
<h1>{name}</h1>
<p>{summary}</p>{sprt}
<h2>Standings</h2>
{standings}
<h2>Ratings</h2>
<p>Elo above the average bot, with 95% intervals.</p>
{plot}
<h2>Cross-table</h2>
<p>What the bot of each row scored against the bot of each column.</p>
{cross}
</html>
"#
    )
}

/// `share` tints a cell by how much of the points it stands for.
fn table(Table(rows): &Table, share: impl Fn(usize, usize) -> Option<f64>) -> String {
    let heading: String = rows[0].iter().map(|cell| format!("<th>{}</th>", escape(cell))).collect();
    let cell = |row, column, text: &str| {
        let tint = share(row, column).map(|share| {
            format!(
                r#" style="background: hsl({} 80% 50% / {:.2})""#,
                if share < 0.5 { 25 } else { 210 },
                (share - 0.5).abs()
            )
        });
        format!("<td{}>{}</td>", tint.unwrap_or_default(), escape(text))
    };
    let line = |(row, cells): (usize, &Vec<String>)| {
        format!(
            "<tr>{}</tr>\n",
            cells.iter().enumerate().map(|(column, text)| cell(row, column, text)).collect::<String>()
        )
    };
    format!(
        "<div><table>\n<tr>{heading}</tr>\n{}</table></div>",
        rows[1..].iter().enumerate().map(line).collect::<String>()
    )
}

/// A dot and a bar for each bot that has played.
fn plot(rows: &[pb::Standing]) -> String {
    const MIDDLE: f64 = 470.0;
    const HALF_WIDTH: f64 = 250.0;
    const ROW_HEIGHT: usize = 24;
    const LABEL_CHARS: usize = 22;
    let rated: Vec<_> = rows.iter().filter_map(|row| Some((&row.name, row.rating?))).collect();
    let Some(reach) = rated.iter().map(|(_, rating)| rating.elo().abs() + rating.margin).reduce(f64::max) else {
        return "<p>No games have been played.</p>".into();
    };
    let step =
        [5, 10, 25, 50, 100, 200, 500].into_iter().map(f64::from).find(|step| 4.0 * step >= reach).unwrap_or(1000.0);
    let (steps, bottom) = ((reach / step).ceil().max(1.0), ROW_HEIGHT * rated.len());
    let x = |elo: f64| whole(MIDDLE + HALF_WIDTH * elo / (steps * step));
    let mut svg = format!(r#"<svg viewBox="0 0 750 {}" role="img" aria-label="Ratings">"#, bottom + ROW_HEIGHT);
    for tick in (-whole(steps)..=whole(steps)).map(|tick| tick as f64 * step) {
        let (x, y) = (x(tick), bottom + 16);
        svg += &format!(
            r#"<path class="grid" d="M{x} 0V{bottom}"/><text class="tick" x="{x}" y="{y}">{}</text>"#,
            whole(tick)
        );
    }
    for (at, (name, rating)) in rated.into_iter().enumerate() {
        let (y, elo, margin) = (ROW_HEIGHT * at + ROW_HEIGHT / 2, rating.elo(), rating.margin);
        let label: String = name.chars().take(LABEL_CHARS).chain(name.chars().nth(LABEL_CHARS).map(|_| '…')).collect();
        svg += &format!("\n<g><title>{}: {} ± {}</title>", escape(name), whole(elo), whole(margin));
        svg += &format!(r#"<text class="name" x="205" y="{y}">{}</text>"#, escape(&label));
        svg += &format!(r#"<path class="bar" d="M{} {y}H{}"/>"#, x(elo - margin), x(elo + margin));
        svg += &format!(r#"<circle cx="{}" cy="{y}" r="4.5"/></g>"#, x(elo));
    }
    svg + "</svg>"
}
