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
        (Fault::Overrun(_), _) => "Its children count too, and in a sandbox so do its files in /tmp.".into(),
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
    let trial = Trial { start, move_ms, time_to_answer: Duration::from_millis(move_ms.into()), time_for_game: None };
    let tell = |line: String| writeln!(stdout(), "{line}");
    tokio::select! {
        checked = trial.run(program, &host, Log::stderr(), tell) => checked,
        shortage = host.shortage() => Err(shortage.into()),
    }
}

/// A contest bot often crashes on the greeting, just as a broken bot does. Asking it for a move tells them apart.
async fn speaks_contest(mut program: Program, host: &Arc<Host>, start: &Position, move_ms: u32) -> bool {
    program.protocol = Protocol::Contest;
    let pool = Pool::new(program, Log::in_memory(), host.clone(), 1, Restart::OnDemand);
    let turn = first_turn(String::new(), start.clone(), move_ms);
    matches!(tokio::time::timeout(Duration::from_millis(move_ms.into()), pool.choose(&turn)).await, Ok(Ok(_)))
}

fn first_turn(game_id: String, position: Position, move_ms: u32) -> Turn {
    Turn { game_id, ply: 0, position, time_left_ms: move_ms, increment_ms: 0, lag_ms: 0 }
}

/// A game in each seat.
pub(crate) struct Trial<'a> {
    pub start: &'a Position,
    /// What the bot is told that it has for each move.
    pub move_ms: u32,
    pub time_to_answer: Duration,
    /// A game is broken off after this long, with no blame.
    pub time_for_game: Option<Duration>,
}

impl Trial<'_> {
    /// The first line of an error says what the bot did, and the rest is advice.
    pub async fn run(
        &self,
        program: Program,
        host: &Arc<Host>,
        log: Log,
        tell: impl Fn(String) -> std::io::Result<()>,
    ) -> anyhow::Result<()> {
        let protocol = program.protocol;
        let pool = Pool::new(program.clone(), log, host.clone(), 1, Restart::OnDemand);
        if let Err(fault) = pool.start_within(USUAL_TIME_TO_START.max(self.time_to_answer)).await {
            let_stderr_through().await;
            if speaks_contest(program, host, self.start, self.move_ms).await {
                bail!("the bot {fault}\nIt does answer a board in the contest protocol: give --protocol contest.");
            }
            bail!("the bot {fault}\n{}", advice(&fault, protocol));
        }
        let mut games = Games { trial: self, pool: &pool, protocol, slowest: Duration::ZERO };
        for seat in self.start.players() {
            let has_won = games.play(seat).await?.winner() == Some(seat);
            tell(format!("as {seat}: every move was legal, and it {}", if has_won { "won" } else { "lost" }))?;
        }
        if !pool.shut_down().await {
            tell("note: it did not exit at the end of its input, and was killed".into())?;
        }
        Ok(tell(format!("the bot is fit to play; its slowest move took {} ms", games.slowest.as_millis()))?)
    }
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

struct Games<'a> {
    trial: &'a Trial<'a>,
    pool: &'a Arc<Pool>,
    protocol: Protocol,
    slowest: Duration,
}

impl Games<'_> {
    async fn play(&mut self, seat: Player) -> anyhow::Result<Position> {
        let mut random = fastrand::Rng::with_seed(seat.number().into());
        let mut turn = first_turn(format!("check{}", seat.number()), self.trial.start.clone(), self.trial.move_ms);
        let deadline = self.trial.time_for_game.map(|time| Instant::now() + time);
        let has_time = || deadline.is_none_or(|deadline| Instant::now() < deadline);
        while let Some(mover) = turn.position.to_move().filter(|_| turn.position.is_in(seat) && has_time()) {
            let cell = if mover == seat { self.ask(&turn).await? } else { greedy_move(&turn.position, &mut random) };
            turn.position.play(cell)?;
            turn.ply += 1;
        }
        Ok(turn.position)
    }

    async fn ask(&mut self, turn: &Turn) -> anyhow::Result<Cell> {
        let began = Instant::now();
        let answer = tokio::time::timeout(self.trial.time_to_answer, self.pool.choose(turn)).await;
        self.slowest = self.slowest.max(began.elapsed());
        let problem = match answer {
            Ok(Ok(cell)) => return Ok(cell),
            Ok(Err(fault)) => format!("{fault}\n{}", advice(&fault, self.protocol)),
            Err(_) => {
                let form = if self.protocol == Protocol::Lines { "move ROW COL" } else { "ROW COL" };
                format!(
                    "did not answer within {} ms\nThe answer is a line \"{form}\". {FLUSH}",
                    self.trial.time_to_answer.as_millis()
                )
            }
        };
        let_stderr_through().await;
        let (question, diagram) = (self.protocol.question(turn), turn.position.diagram().join("\n"));
        bail!("the bot {problem}\n\nIt was sent:\n{question}\n{diagram}")
    }
}
