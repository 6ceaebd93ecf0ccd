//! The report as one page, with no script and nothing to fetch.

use super::games;
use super::results::Results;
use super::rounds::{self, Match, Stage};
use super::standings::{self, LABEL_COLUMNS};
use crate::api::pb;
use crate::runner::ladder::whole;
use crate::runner::table::{Table, or_blank};
use crate::runner::time;
use crate::system::printable;

const STYLE: &str = include_str!("page.css");
/// Of pairings, and of games. A browser struggles with more.
const MAX_ROWS: usize = 5000;

fn escape(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
}

pub(super) fn page(results: &Results) -> String {
    let (name, rows) = (escape(&results.plan.name), &results.standings);
    let summary = format!("{}: {}.", results.headline(), results.description());
    let sprt = standings::sprt_line(results).map(|line| format!("<p>{}</p>", escape(&line))).unwrap_or_default();
    let standings = table(&standings::table_for_page(results), |_, _| None);
    let cross = table(&standings::cross(rows), |row, column| {
        let (row, opponent) = (&rows[row], column.checked_sub(LABEL_COLUMNS)?);
        let games = row.games_against[opponent];
        (games > 0).then(|| row.points_against[opponent] / f64::from(games))
    });
    let (plot, bracket) = (plot(rows), or_blank(rounds::bracket(results).map(|stages| bracket(results, &stages))));
    let (corrections, rounds) = (corrections(&results.corrections), rounds(results));
    let games = games::list(&results.games[..results.games.len().min(MAX_ROWS)]);
    let games = table(&games::table(&games), |_, _| None) + &left_out(results.games.len());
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
{standings}{corrections}{bracket}
<h2>Ratings</h2>
<p>Elo above the average bot, with 95% intervals.</p>
{plot}
<h2>Cross-table</h2>
<p>What the bot of each row scored against the bot of each column.</p>
{cross}
<h2>Rounds</h2>
{rounds}
<h2>Games</h2>
{games}
</html>
"#
    )
}

/// `share` tints a cell by how much of the points it stands for.
fn table<T>(table: &Table<T>, share: impl Fn(usize, usize) -> Option<f64>) -> String {
    let cell = |row: usize, at: usize| {
        let tint = row.checked_sub(1).and_then(|row| share(row, at)).map(|share| {
            format!(
                r#" style="background: hsl({} 80% 50% / {:.2})""#,
                if share < 0.5 { 25 } else { 210 },
                (share - 0.5).abs()
            )
        });
        let (column, tag) = (&table.columns[at], if row == 0 { "th" } else { "td" });
        let class = if column.is_text { r#" class="text""# } else { "" };
        format!("<{tag}{class}{}>{}</{tag}>", tint.unwrap_or_default(), escape(&column.cells[row]))
    };
    let line = |row| format!("<tr>{}</tr>\n", (0..table.columns.len()).map(|at| cell(row, at)).collect::<String>());
    format!("<div><table>\n{}</table></div>", (0..table.height()).map(line).collect::<String>())
}

fn left_out(rows: usize) -> String {
    or_blank((rows > MAX_ROWS).then(|| format!("\n<p>These are the first {MAX_ROWS} of {rows}.</p>")))
}

fn corrections(corrections: &[pb::Correction]) -> String {
    let item = |it: &pb::Correction| {
        format!("<li>{} ({})</li>\n", escape(&games::describe(it)), or_blank(time::spell(it.time)))
    };
    let items: String = corrections.iter().map(item).collect();
    or_blank((!items.is_empty()).then(|| format!("\n<h2>Corrections</h2>\n<ul>\n{items}</ul>")))
}

fn rounds(results: &Results) -> String {
    let mut rows = Vec::new();
    for round in &results.rounds {
        for it in &round.pairings {
            let note = if it.tie_break { "tie-break" } else { "" };
            rows.push((round.number, rounds::score(&it.bots, &it.points), it.games_finished(), note));
        }
        rows.extend(round.byes.iter().map(|bot| (round.number, bot.clone(), 0, "bye")));
    }
    let shown = Table::of(&rows[..rows.len().min(MAX_ROWS)])
        .number("round", |(round, ..)| round)
        .text("points", |(_, score, ..)| score)
        .number("games", |(.., games, _)| games)
        .note("note", |(.., note)| note);
    table(&shown, |_, _| None) + &left_out(rows.len())
}

/// A column for each round, in which a match stands between the two that lead to it.
fn bracket(results: &Results, stages: &[Stage]) -> String {
    let item = |Match { bots, points, winner }: &Match| {
        let line = |(at, bot): (usize, &String)| {
            let tag = if Some(bot) == winner.as_ref() { "b" } else { "span" };
            let points = points.get(at).map_or("bye".into(), f64::to_string);
            let mark = or_blank(results.departure(bot).map(|mark| format!(" <small>{mark}</small>")));
            format!("<{tag}><bdi>{}</bdi>{mark} <i>{points}</i></{tag}>", escape(bot))
        };
        format!("<li>{}</li>\n", bots.iter().enumerate().map(line).collect::<String>())
    };
    let column = |Stage { name, matches, .. }: &Stage| {
        format!("<section><h3>{name}</h3><ol>\n{}</ol></section>\n", matches.iter().map(item).collect::<String>())
    };
    format!("\n<h2>Bracket</h2>\n<div class=\"bracket\">\n{}</div>", stages.iter().map(column).collect::<String>())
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
