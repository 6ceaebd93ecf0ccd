use std::io::{Write, stdout};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{anyhow, bail};
use clap::value_parser;

use super::input;
use crate::engine::text::numbered_lines;
use crate::engine::typed_board::read_position;
use crate::engine::{Cell, Player, Position, Record};
use crate::search::{Effort, Limits, Line, Review, Searcher, Surroundings, TimeLimit};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Colour {
    R,
    B,
}

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A file, - for standard input, or the text itself: notation, a record, or rows such as "0 2R 1B"
    #[arg(default_value = "-", value_name = "FILE|TEXT")]
    input: String,
    /// For rows: who is to move [default: R if the number of orbs is even]
    #[arg(long, ignore_case = true)]
    turn: Option<Colour>,
    /// Judge every move of a record instead of its last position; a finished game always gets this
    #[arg(long)]
    review: bool,
    /// How long to think [default: 1000, unless --depth or --nodes is given]
    #[arg(long, value_name = "MS", value_parser = value_parser!(u32).range(1..))]
    time_ms: Option<u32>,
    /// How many moves to look ahead
    #[arg(long, value_parser = value_parser!(u32).range(1..=i64::from(Limits::MAX_DEPTH)))]
    depth: Option<u32>,
    /// How many positions to visit; in a review, for each move [default there: 50000]
    #[arg(long, value_parser = value_parser!(u64).range(1..))]
    nodes: Option<u64>,
    /// How many of the best moves to show
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u16).range(1..))]
    lines: u16,
    /// How many threads to search with
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u8).range(1..))]
    threads: u8,
    /// Chooses among moves that look alike
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let text = read_input(&arguments.input)?;
    let is_record =
        numbered_lines(&text).next().is_some_and(|(_, line)| line.to_lowercase().starts_with("chain-reaction"));
    if !is_record {
        anyhow::ensure!(!arguments.review, "--review needs a record, and this is a single position");
        let turn = arguments.turn.map(|colour| Player::from_index(colour as usize));
        return analyze(&read_position(&text, turn).map_err(|message| anyhow!(message))?, arguments);
    }
    anyhow::ensure!(arguments.turn.is_none(), "a record says whose turn it is itself: leave --turn out");
    let record: Record = text.parse()?;
    if arguments.review || record.position().winner().is_some() {
        review(record, arguments)
    } else {
        analyze(record.position(), arguments)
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

fn analyze(position: &Position, arguments: &Arguments) -> anyhow::Result<()> {
    let mut out = stdout().lock();
    writeln!(out, "{position}\n\n{}", position.diagram().join("\n"))?;
    let Some(mover) = position.to_move() else { return Ok(()) };
    let limits = Limits {
        depth: arguments.depth.unwrap_or(Limits::MAX_DEPTH),
        nodes: arguments.nodes.unwrap_or(u64::MAX),
        lines: arguments.lines.into(),
        threads: arguments.threads.into(),
        seed: arguments.seed,
        ..Limits::NONE
    };
    let time = arguments.time_ms.or((arguments.depth.is_none() && arguments.nodes.is_none()).then_some(1000));
    let (began, time) = (Instant::now(), time.map(|ms| TimeLimit::fixed(Duration::from_millis(ms.into()))));
    let surroundings = Surroundings { elapsed: &|| began.elapsed(), interrupted: &|| false, progress: None };
    let analysis = Searcher::default().think(position, Effort::Search { limits, time }, surroundings)?;

    writeln!(out, "\nrow,col  {:<13} expected line", format!("for {mover}"))?;
    for line in &analysis.lines {
        let moves: Vec<_> = line.moves.iter().copied().map(cell_text).collect();
        writeln!(out, "{:<8} {:<13} {}", moves[0], prospects(line), moves.join(" "))?;
    }
    writeln!(out, "\ndepth {}, {} nodes", analysis.depth, analysis.nodes)?;
    Ok(writeln!(std::io::stderr(), "{:.3} s", began.elapsed().as_secs_f64())?)
}

fn review(record: Record, arguments: &Arguments) -> anyhow::Result<()> {
    anyhow::ensure!(arguments.time_ms.is_none() && arguments.depth.is_none(), "a review is limited by --nodes alone");
    let (mut out, mut searcher, end) = (stdout().lock(), Searcher::default(), record.position().clone());
    writeln!(out, "move  by  row,col  mover's chance")?;
    for turn in Review::new(record) {
        let verdict =
            searcher.judge(&turn.position, turn.cell, arguments.nodes.unwrap_or(Review::DEFAULT_NODES), &|| false)?;
        let row = format!(
            "{:>4}  {}   {:<8} {}",
            turn.ply,
            turn.player.letter(),
            cell_text(turn.cell),
            prospects(&verdict.played)
        );
        match verdict.better.as_ref().filter(|_| verdict.is_blunder()) {
            Some(better) => {
                writeln!(out, "{row:<33} blunder: {} was better ({})", cell_text(better.cell()), prospects(better))?
            }
            None => writeln!(out, "{row}")?,
        }
    }
    Ok(writeln!(out, "\n{}", end.diagram().join("\n"))?)
}
