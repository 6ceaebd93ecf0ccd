//! Telling an author what their bot gets wrong, by playing it against a greedy opponent.

use std::io::{Write, stdout};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::bail;

use super::protocol::{Fault, Turn};
use super::{Log, Pool, ProgramArguments, Protocol};
use crate::cli::Start;
use crate::engine::{Cell, IllegalMove, Player, Position};

#[derive(clap::Args)]
#[command(mut_arg("board", |board| board.default_value("5x5")))]
pub(super) struct Arguments {
    #[command(flatten)]
    start: Start,
    /// How long the bot has for each move
    #[arg(long, value_name = "MS", default_value_t = 5000, value_parser = clap::value_parser!(u32).range(1..))]
    move_ms: u32,
    #[command(flatten)]
    program: ProgramArguments,
}

const FLUSH: &str = "Flush stdout after each line: most languages hold it back when it is a pipe.";

fn advice(fault: &Fault, protocol: Protocol) -> String {
    match (fault, protocol) {
        (Fault::NotReady, _) => format!("{FLUSH} If the bot reads a board and prints one move, give --protocol contest."),
        (Fault::Exited(_) | Fault::ClosedOutput, Protocol::Lines) => {
            "It should keep reading until its input ends. If it is meant to run once for each move, give --protocol contest.".into()
        }
        (Fault::Flood | Fault::Unreadable(_), _) => "Write anything but the answer to stderr.".into(),
        (Fault::Illegal(IllegalMove::OffBoard { .. }), _) => "The row comes first, and both count from 0.".into(),
        (Fault::Illegal(_), Protocol::Contest) => "A cell's first digit is its owner, and the last line is the bot's own number.".into(),
        (Fault::Illegal(_), Protocol::Lines) => "The \"legal\" line lists every move that it may play.".into(),
        _ => "Whatever it wrote to stderr is above.".into(),
    }
}

pub(super) async fn run(arguments: Arguments) -> anyhow::Result<()> {
    let (start, program) = (arguments.start.position()?, arguments.program.find()?);
    let protocol = program.protocol;
    let pool = Pool::new(program, Log::stderr(), 1);
    if let Err(fault) = pool.warm_up(1).await {
        let_stderr_through().await;
        bail!("the bot {fault}\n{}", advice(&fault, protocol));
    }
    let mut trial = Trial { pool: &pool, protocol, move_ms: arguments.move_ms, slowest: Duration::ZERO };
    for seat in start.players() {
        let end = trial.play(start.clone(), seat).await?;
        writeln!(
            stdout(),
            "as {seat}: every move was legal, and it {}",
            if end.winner() == Some(seat) { "won" } else { "lost" }
        )?;
    }
    if !pool.dismiss().await {
        writeln!(stdout(), "note: it did not exit at the end of its input, and was killed")?;
    }
    Ok(writeln!(stdout(), "the bot is fit to play; its slowest move took {} ms", trial.slowest.as_millis())?)
}

/// So that a traceback is printed before our verdict on it.
async fn let_stderr_through() {
    tokio::time::sleep(Duration::from_millis(50)).await;
}

/// Captures when it can, because a cell that has changed hands is what bots most often misread.
fn greedy_move(position: &Position, random: &mut fastrand::Rng) -> Cell {
    let mut moves: Vec<_> = position.legal_moves().collect();
    random.shuffle(&mut moves);
    let orbs_after = |&cell: &Cell| {
        let mut after = position.clone();
        let own = after.play(cell).map(|()| after.squares().filter(|&(_, owner)| owner == position.to_move()));
        own.map_or(0, |own| own.map(|(orbs, _)| u32::from(orbs)).sum())
    };
    moves.into_iter().max_by_key(orbs_after).expect("the player to move has a move")
}

struct Trial<'a> {
    pool: &'a Arc<Pool>,
    protocol: Protocol,
    move_ms: u32,
    slowest: Duration,
}

impl Trial<'_> {
    async fn play(&mut self, position: Position, seat: Player) -> anyhow::Result<Position> {
        let mut random = fastrand::Rng::with_seed(seat.number().into());
        let game_id = format!("check{}", seat.number());
        let mut turn = Turn { game_id, ply: 0, position, time_left_ms: self.move_ms, increment_ms: 0 };
        while let Some(mover) = turn.position.to_move().filter(|_| turn.position.is_in(seat)) {
            let cell = if mover == seat { self.ask(&turn).await? } else { greedy_move(&turn.position, &mut random) };
            turn.position.play(cell)?;
            turn.ply += 1;
        }
        Ok(turn.position)
    }

    async fn ask(&mut self, turn: &Turn) -> anyhow::Result<Cell> {
        let began = Instant::now();
        let answer = tokio::time::timeout(Duration::from_millis(self.move_ms.into()), self.pool.choose(turn)).await;
        self.slowest = self.slowest.max(began.elapsed());
        let problem = match answer {
            Ok(Ok(cell)) => return Ok(cell),
            Ok(Err(fault)) => format!("{fault}\n{}", advice(&fault, self.protocol)),
            Err(_) => {
                let form = if self.protocol == Protocol::Lines { "move ROW COL" } else { "ROW COL" };
                format!("did not answer within {} ms\nThe answer is a line \"{form}\". {FLUSH}", self.move_ms)
            }
        };
        let_stderr_through().await;
        let (question, diagram) = (self.protocol.question(turn), turn.position.diagram().join("\n"));
        bail!("the bot {problem}\n\nIt was sent:\n{question}\n{diagram}")
    }
}
