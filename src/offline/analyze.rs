//! The best moves in a position, or the mistakes in a game.

use std::io::{Write, stdout};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{anyhow, bail};

use crate::engine::text::numbered_lines;
use crate::engine::typed_board::{TypedBoard, read_position};
use crate::engine::{Cell, Player, Position, Record, Step};
use crate::search::{Grade, Limits, Line, MoveReview, Review, Searcher};
use crate::system::{input, say};

pub(crate) struct Options {
    pub input: String,
    pub turn: Option<Player>,
    pub review: bool,
    pub time_ms: Option<u32>,
    pub depth: Option<u32>,
    pub nodes: Option<u64>,
    pub lines: u16,
    pub threads: u8,
    pub seed: u64,
}

pub(crate) fn run(options: &Options) -> anyhow::Result<()> {
    let text = read_input(&options.input)?;
    let is_record =
        numbered_lines(&text).next().is_some_and(|(_, line)| line.to_lowercase().starts_with("chain-reaction"));
    if !is_record {
        anyhow::ensure!(!options.review, "--review needs a record, and this is a single position");
        let typed = read_position(&text, options.turn).map_err(|message| anyhow!(message))?;
        if typed.is_turn_guessed {
            let (mover, other) = if typed.position.to_move() == Player::new(1) { ('R', 'b') } else { ('B', 'r') };
            say!("note: the turn is a guess: {mover} to move, if R opened. If B did, give --turn {other}");
        }
        return analyze(&typed.position, &draw(&typed), options);
    }
    anyhow::ensure!(options.turn.is_none(), "a record says whose turn it is itself: leave --turn out");
    let record: Record = text.parse()?;
    if options.review || record.position().winner().is_some() {
        review(record, options)
    } else {
        analyze(record.position(), &record.position().diagram().join("\n"), options)
    }
}

fn read_input(argument: &str) -> anyhow::Result<String> {
    let is_text = argument.contains('\n')
        || argument.split_whitespace().next().is_some_and(|size| size.parse::<Position>().is_ok());
    match argument {
        "-" => input::read_text(std::io::stdin().lock(), "standard input"),
        _ if is_text && !Path::new(argument).is_file() => Ok(argument.into()),
        _ => input::read_file(Path::new(argument)).or_else(|error| match argument.parse::<Position>() {
            Err(fault)
                if argument.starts_with(|letter: char| letter.is_ascii_digit()) && !Path::new(argument).exists() =>
            {
                bail!("there is no such file, and as notation: {fault}")
            }
            _ => Err(error),
        }),
    }
}

fn cell_text(cell: Cell) -> String {
    format!("{},{}", cell.row, cell.col)
}

fn prospects(line: &Line) -> String {
    match line.forced_end() {
        Some(moves) if moves > 0 => format!("wins in {moves}"),
        Some(moves) => format!("loses in {}", -moves),
        None => format!("{:.1}%", 100.0 * line.win_probability()),
    }
}

/// In the colours that it was typed in.
fn draw(typed: &TypedBoard) -> String {
    let diagram = typed.position.diagram().join("\n");
    if typed.is_swapped {
        diagram.replace('B', "R").replace('A', "B") + "\nB opened, so B is player 1, and A in the notation"
    } else if typed.is_coloured {
        diagram.replace('A', "R") + "\nR is player 1, and A in the notation"
    } else {
        diagram
    }
}

fn analyze(position: &Position, diagram: &str, options: &Options) -> anyhow::Result<()> {
    let mut out = stdout().lock();
    writeln!(out, "{position}\n\n{diagram}")?;
    let Some(mover) = position.to_move() else { return Ok(()) };
    let limits =
        Limits::depth(options.depth.unwrap_or(Limits::MAX_DEPTH)).with_nodes(options.nodes.unwrap_or(u64::MAX));
    let limits = limits.with_lines(options.lines.into()).with_threads(options.threads.into()).with_seed(options.seed);
    let time = options.time_ms.or((options.depth.is_none() && options.nodes.is_none()).then_some(1000));
    let limits = time.map_or(limits, |ms| limits.with_time(Duration::from_millis(ms.into())));
    let began = Instant::now();
    let analysis = Searcher::new().search(position, &limits)?;

    writeln!(out, "\nrow,col  {:<13} expected line", format!("for {mover}"))?;
    for line in analysis.lines() {
        let moves: Vec<_> = line.moves().iter().copied().map(cell_text).collect();
        writeln!(out, "{:<8} {:<13} {}", moves[0], prospects(line), moves.join(" "))?;
    }
    writeln!(out, "\ndepth {}, {} nodes", analysis.depth(), analysis.nodes())?;
    Ok(writeln!(std::io::stderr(), "{:.3} s", began.elapsed().as_secs_f64())?)
}

/// What is wrong with a move, if anything is.
fn criticism(found: &MoveReview) -> Option<String> {
    let grade = match found.grade() {
        None => "",
        Some(Grade::Inaccuracy) => "inaccuracy: ",
        Some(Grade::Mistake) => "mistake: ",
        Some(Grade::Blunder) => "blunder: ",
    };
    let better = found.better.as_ref()?;
    Some(format!("{grade}{} was better ({})", cell_text(better.cell()), prospects(better)))
}

fn departure(step: &Step) -> Option<String> {
    match step {
        Step::Resign(player) => Some(format!("{} resigned", player.letter())),
        Step::Forfeit(player, why) => Some(format!("{} forfeited: {why}", player.letter())),
        _ => None,
    }
}

fn review(record: Record, options: &Options) -> anyhow::Result<()> {
    anyhow::ensure!(options.time_ms.is_none() && options.depth.is_none(), "a review is limited by --nodes alone");
    let (mut out, mut searcher, end) = (stdout().lock(), Searcher::new(), record.position().clone());
    let departures: Vec<_> = record.steps().iter().filter_map(departure).collect();
    let (mut review, mut rows, mut turning_points) = (Review::new(record), Vec::new(), Vec::new());
    writeln!(out, "move  by  row,col  mover's chance")?;
    while let Some(turn) = review.next() {
        let nodes = options.nodes.unwrap_or(Review::DEFAULT_NODES);
        let verdict = review.conclude(&turn, searcher.review_move(&turn.position, turn.cell, nodes, &|| false)?);
        let (by, cell, chance) = (turn.player.letter(), cell_text(turn.cell), prospects(&verdict.found.played));
        let row = format!("{:>4}  {by}   {cell:<8} {chance}", turn.ply);
        let noted = |note: Option<String>| note.map_or(row.clone(), |note| format!("{row:<33} {note}"));
        let dealt = verdict.is_opening.then(|| "dealt as an opening".into());
        writeln!(out, "{}", noted(verdict.found.grade().and(criticism(&verdict.found)).or(dealt)))?;
        rows.push(noted(criticism(&verdict.found)));
        turning_points = verdict.turning_points;
    }
    departures.iter().try_for_each(|line| writeln!(out, "{line}"))?;
    if !turning_points.is_empty() {
        writeln!(out, "\nturning points")?;
    }
    turning_points.iter().try_for_each(|&ply| writeln!(out, "{}", rows[ply as usize - 1]))?;
    Ok(writeln!(out, "\n{}", end.diagram().join("\n"))?)
}
