//! Telling an author what their bot gets wrong, by playing it against a greedy opponent.

use std::io::{Write, stdout};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::bail;

use super::fault::Fault;
use super::pool::USUAL_TIME_TO_START;
use super::protocol::Turn;
use super::{Host, Log, Pool, Program, Protocol, Restart};
use crate::engine::{Cell, IllegalMove, Player, Position};

const FLUSH: &str = "Flush stdout after each line: most languages hold it back when it is a pipe.";

fn advice(fault: &Fault, protocol: Protocol) -> String {
    match (fault, protocol) {
        (Fault::NotReady, _) => format!("{FLUSH} If the bot is only slow to load, raise --move-ms."),
        (Fault::Exited(status), Protocol::Lines) if status.success() => {
            "It should keep reading until its input ends. Whatever it wrote to stderr is above.".into()
        }
        (Fault::ClosedOutput, Protocol::Lines) => "It should keep stdout open until its input ends.".into(),
        (Fault::Flood | Fault::Unreadable(_), _) => "Write anything but the answer to stderr.".into(),
        (Fault::Illegal(IllegalMove::OffBoard { .. }), _) => "The row comes first, and both count from 0.".into(),
        (Fault::Illegal(_), Protocol::Contest) => {
            "A cell's first digit is its owner, and the last line is the bot's own number.".into()
        }
        (Fault::Illegal(_), Protocol::Lines) => "The \"legal\" line lists every move that it may play.".into(),
        _ => "Whatever it wrote to stderr is above.".into(),
    }
}

pub(crate) async fn check(program: Program, start: &Position, move_ms: u32) -> anyhow::Result<()> {
    let host = Host::new(1, 0)?;
    tokio::select! {
        checked = try_out(program, &host, start, move_ms) => checked,
        shortage = host.shortage() => Err(shortage.into()),
    }
}

/// A contest bot often crashes on the greeting, just as a broken bot does. Asking it for a move tells them apart.
async fn speaks_contest(program: Program, host: &Arc<Host>, start: &Position, move_ms: u32) -> bool {
    let program = Program { protocol: Protocol::Contest, ..program };
    let pool = Pool::new(program, Log::nowhere(), host.clone(), 1, Restart::OnDemand);
    let turn = first_turn(String::new(), start.clone(), move_ms);
    matches!(tokio::time::timeout(Duration::from_millis(move_ms.into()), pool.choose(&turn)).await, Ok(Ok(_)))
}

fn first_turn(game_id: String, position: Position, move_ms: u32) -> Turn {
    Turn { game_id, ply: 0, position, time_left_ms: move_ms, increment_ms: 0, lag_ms: 0 }
}

async fn try_out(program: Program, host: &Arc<Host>, start: &Position, move_ms: u32) -> anyhow::Result<()> {
    let protocol = program.protocol;
    let pool = Pool::new(program.clone(), Log::stderr(), host.clone(), 1, Restart::OnDemand);
    if let Err(fault) = pool.start_within(USUAL_TIME_TO_START.max(Duration::from_millis(move_ms.into()))).await {
        let_stderr_through().await;
        if speaks_contest(program, host, start, move_ms).await {
            bail!("the bot {fault}\nIt does answer a board in the contest protocol: give --protocol contest.");
        }
        bail!("the bot {fault}\n{}", advice(&fault, protocol));
    }
    let mut trial = Trial { pool: &pool, protocol, move_ms, slowest: Duration::ZERO };
    for seat in start.players() {
        let end = trial.play(start.clone(), seat).await?;
        writeln!(
            stdout(),
            "as {seat}: every move was legal, and it {}",
            if end.winner() == Some(seat) { "won" } else { "lost" }
        )?;
    }
    if !pool.shut_down().await {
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
    let orbs_after = |&cell: &Cell| Some(position.after(cell).ok()?.orb_count(position.to_move()?));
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
        let mut turn = first_turn(format!("check{}", seat.number()), position, self.move_ms);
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
