//! The report as one page, with no script and nothing to fetch.

use std::cmp::Reverse;

use unicode_width::UnicodeWidthStr;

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
/// A wider cell wraps, so that what stands beside it stays in view.
const UNBROKEN_WIDTH: usize = 12;

fn escape(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
}

/// The bots' names that may run from right to left, longest first. Left as they are, they would swap places with the
/// numbers and names beside them.
struct Names<'a>(Vec<&'a str>);

impl<'a> Names<'a> {
    fn of(results: &'a Results) -> Self {
        let mut names: Vec<_> =
            results.standings.iter().map(|row| &*row.name).filter(|name| !name.is_ascii()).collect();
        names.sort_by_key(|name| Reverse(name.len()));
        Self(names)
    }

    /// Escapes a text, and isolates these names in it.
    fn markup(&self, mut text: &str) -> String {
        let mut markup = String::new();
        while !text.is_ascii()
            && let Some((at, name)) =
                self.0.iter().filter_map(|name| Some((text.find(name)?, name))).min_by_key(|it| it.0)
        {
            markup += &format!("{}<bdi>{}</bdi>", escape(&text[..at]), escape(name));
            text = &text[at + name.len()..];
        }
        markup + &escape(text)
    }
}

pub(super) fn page(results: &Results) -> String {
    let (name, rows, names) = (escape(&results.plan.name), &results.standings, &Names::of(results));
    let summary = format!("{}: {}.", results.headline(), results.description());
    let sprt = standings::sprt_line(results).map(|line| format!("<p>{}</p>", names.markup(&line))).unwrap_or_default();
    let standings = table(&standings::table_for_page(results), names, |_, _| None);
    let cross = table(&standings::cross(rows), names, |row, column| {
        let (row, opponent) = (&rows[row], column.checked_sub(LABEL_COLUMNS)?);
        let games = row.games_against[opponent];
        (games > 0).then(|| row.points_against[opponent] / f64::from(games))
    });
    let (plot, bracket) = (plot(rows), or_blank(rounds::bracket(results).map(|stages| bracket(results, &stages))));
    let (corrections, rounds) = (corrections(&results.corrections, names), rounds(results, names));
    let games = games::list(&results.games[..results.games.len().min(MAX_ROWS)]);
    let games = table(&games::table(&games), names, |_, _| None) + &left_out(results.games.len());
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{name}</title>
<style>
{STYLE}</style>
<h1><bdi>{name}</bdi></h1>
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
fn table<T>(table: &Table<T>, names: &Names, share: impl Fn(usize, usize) -> Option<f64>) -> String {
    let cell = |row: usize, at: usize| {
        let tint = row.checked_sub(1).and_then(|row| share(row, at)).map(|share| {
            format!(
                r#" style="background: hsl({} 80% 50% / {:.2})""#,
                if share < 0.5 { 25 } else { 210 },
                (share - 0.5).abs()
            )
        });
        let (column, tag) = (&table.columns[at], if row == 0 { "th" } else { "td" });
        let wraps = column.cells[row].width() > UNBROKEN_WIDTH && !matches!(&*column.cells[0], "id" | "began");
        let class = match column.is_text {
            true if wraps => r#" class="text long""#,
            true => r#" class="text""#,
            false => "",
        };
        format!("<{tag}{class}{}>{}</{tag}>", tint.unwrap_or_default(), names.markup(&column.cells[row]))
    };
    let line = |row| format!("<tr>{}</tr>\n", (0..table.columns.len()).map(|at| cell(row, at)).collect::<String>());
    format!("<div><table>\n{}</table></div>", (0..table.height()).map(line).collect::<String>())
}

fn left_out(rows: usize) -> String {
    or_blank((rows > MAX_ROWS).then(|| format!("\n<p>These are the first {MAX_ROWS} of {rows}.</p>")))
}

fn corrections(corrections: &[pb::Correction], names: &Names) -> String {
    let item = |it: &pb::Correction| {
        format!("<li><bdi>{}</bdi> ({})</li>\n", names.markup(&games::describe(it)), or_blank(time::spell(it.time)))
    };
    let items: String = corrections.iter().map(item).collect();
    or_blank((!items.is_empty()).then(|| format!("\n<h2>Corrections</h2>\n<ul>\n{items}</ul>")))
}

fn rounds(results: &Results, names: &Names) -> String {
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
    table(&shown, names, |_, _| None) + &left_out(rows.len())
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

/// A dot and a bar for each bot that has played. It is laid out as text, so that names wrap and nothing shrinks.
fn plot(rows: &[pb::Standing]) -> String {
    let rated: Vec<_> = rows.iter().filter_map(|row| Some((&row.name, row.rating?))).collect();
    let Some(reach) = rated.iter().map(|(_, rating)| rating.elo().abs() + rating.margin).reduce(f64::max) else {
        return "<p>No games have been played.</p>".into();
    };
    // Five labels are as many as fit a phone.
    let step =
        [5, 10, 25, 50, 100, 150, 200, 250, 300, 400].into_iter().map(f64::from).find(|step| 2.0 * step >= reach);
    let step = step.unwrap_or((reach / 500.0).ceil() * 250.0);
    let percent = |elo: f64| 25.0 * elo / step;
    let row = |(name, rating): (&String, pb::Rating)| {
        let (elo, margin) = (rating.elo(), rating.margin);
        let label = format!("<bdi>{}</bdi><b>{} ± {}</b>", escape(name), whole(elo), whole(margin));
        let (left, width) = (50.0 + percent(elo - margin), percent(2.0 * margin));
        format!("<li>{label}<span class=\"track\"><i style=\"left: {left:.1}%; width: {width:.1}%\"></i></span></li>\n")
    };
    let rows: String = rated.into_iter().map(row).collect();
    let ticks: String = (-2..=2).map(|at| format!("<small>{}</small>", whole(f64::from(at) * step))).collect();
    format!("<ol class=\"plot\">\n{rows}<li aria-hidden=\"true\"><span class=\"axis\">{ticks}</span></li>\n</ol>")
}
