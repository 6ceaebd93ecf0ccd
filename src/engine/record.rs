//! A whole game as text.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use crate::text::{numbered_lines, quote};
use crate::{Cell, Forfeit, IllegalMove, Player, Position};

const HEADER: &str = "chain-reaction record";
const VERSION: &str = "1";

/// One thing that a player did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// The player to move dropped an orb.
    Move(Cell),
    /// A player resigned.
    Resign(Player),
    /// A player was taken out of the game.
    Forfeit(Player, Forfeit),
}

impl Step {
    /// Makes the move, or takes the player out.
    #[doc(hidden)]
    pub fn apply_to(self, position: &mut Position) -> Result<(), IllegalMove> {
        match self {
            Self::Move(cell) => position.play(cell),
            Self::Resign(player) | Self::Forfeit(player, _) => position.resign(player),
        }
    }
}

/// Why a text is not a record.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
#[non_exhaustive]
pub struct RecordError {
    /// The line at fault, from 1.
    pub line: usize,
    /// What is wrong with it.
    pub message: String,
}

/// A game, finished or not: where it started, who played, and its steps, all of them legal.
///
/// It prints as, and parses from, a text record.
///
/// ```
/// # use chain_reaction_engine as chain_reaction;
/// let record: chain_reaction::Record = "chain-reaction record 1
///     start 2x2
///     name A Ada
///     0,0  0,1  1,0  0,1".parse()?;
/// assert_eq!(record.position().winner().unwrap().letter(), 'B');
/// assert!(record.to_string().ends_with("4. 0,1\nwinner B\n"));
/// # Ok::<(), chain_reaction::RecordError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    start: Position,
    steps: Vec<Step>,
    position: Position,
    names: BTreeMap<Player, String>,
    labels: BTreeMap<String, String>,
}

impl Record {
    /// A game that has no steps yet. It cannot start from a finished position.
    pub fn new(start: Position) -> Result<Self, IllegalMove> {
        start.running()?;
        Ok(Self { position: start.clone(), start, steps: Vec::new(), names: BTreeMap::new(), labels: BTreeMap::new() })
    }

    /// Adds a step, if it is legal.
    pub fn push(&mut self, step: Step) -> Result<(), IllegalMove> {
        step.apply_to(&mut self.position)?;
        self.steps.push(step);
        Ok(())
    }

    /// Names one of the game's players.
    pub fn set_name(&mut self, player: Player, name: impl Into<String>) -> Result<(), IllegalMove> {
        if player.index() >= self.start.players().len() {
            return Err(IllegalMove::NotPlaying { player });
        }
        self.names.insert(player, name.into());
        Ok(())
    }

    /// Sets a label.
    pub fn set_label(&mut self, key: impl Into<String>, value: impl Into<String>) {
        self.labels.insert(key.into(), value.into());
    }

    /// The label that says how many of the first moves were dealt, and not chosen by the players.
    #[doc(hidden)]
    pub const OPENING_LABEL: &str = "opening_moves";

    /// Labels are free text, so anything but a number means none.
    #[doc(hidden)]
    pub fn opening_moves_in(labels: &BTreeMap<String, String>) -> u32 {
        labels.get(Self::OPENING_LABEL).and_then(|moves| moves.trim().parse().ok()).unwrap_or(0)
    }

    /// Marks the first moves as dealt, if there are any.
    #[doc(hidden)]
    pub fn set_opening_moves(&mut self, moves: u32) {
        if moves != Self::opening_moves_in(&self.labels) {
            self.set_label(Self::OPENING_LABEL, moves.to_string());
        }
    }

    /// The position before the first step.
    pub fn start(&self) -> &Position {
        &self.start
    }

    /// The position after the last step.
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// Every step, in order.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// A player's name, if they have one.
    pub fn name(&self, player: Player) -> Option<&str> {
        self.names.get(&player).map(String::as_str)
    }

    /// The game's labels.
    pub fn labels(&self) -> &BTreeMap<String, String> {
        &self.labels
    }
}

/// As a JSON string, so that no name or label can pass for another line.
fn quoted(text: &str) -> serde_json::Value {
    text.into()
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{HEADER} {VERSION}\nstart {}", self.start)?;
        for (player, name) in &self.names {
            writeln!(f, "name {} {}", player.letter(), quoted(name))?;
        }
        for (key, value) in &self.labels {
            writeln!(f, "label {} {}", quoted(key), quoted(value))?;
        }
        let mut number = 0;
        for step in &self.steps {
            match step {
                Step::Move(cell) => {
                    number += 1;
                    writeln!(f, "{number}. {},{}", cell.row, cell.col)?;
                }
                Step::Resign(player) => writeln!(f, "resign {}", player.letter())?,
                Step::Forfeit(player, why) => writeln!(f, "forfeit {} {why}", player.letter())?,
            }
        }
        self.position.winner().map_or(Ok(()), |winner| writeln!(f, "winner {}", winner.letter()))
    }
}

impl FromStr for Record {
    type Err = RecordError;

    fn from_str(text: &str) -> Result<Self, RecordError> {
        Self::parse_until(text, &|| false)
    }
}

impl Record {
    /// Reading plays every move, which can take seconds. This fails as soon as `stop` says so.
    #[doc(hidden)]
    pub fn parse_until(text: &str, stop: &dyn Fn() -> bool) -> Result<Self, RecordError> {
        let at = |line| move |message| RecordError { line, message };
        let mut lines = numbered_lines(text);
        let (line, header) = lines.next().unwrap_or((1, ""));
        check_header(header).map_err(at(line))?;
        let (line, start) = lines.next().unwrap_or((line + 1, ""));
        let mut reader = Reader { record: read_start(start).map_err(at(line))?, moves: 0, stop };
        for (line, text) in lines {
            reader.read_line(text).map_err(at(line))?;
        }
        Ok(reader.record)
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}

fn check_header(line: &str) -> Result<(), String> {
    let words = line.split_whitespace().collect::<Vec<_>>().join(" ").to_ascii_lowercase();
    match words.strip_prefix(HEADER).map(str::trim_start) {
        Some(VERSION) => Ok(()),
        Some(version) if !version.is_empty() => {
            Err(format!("this release reads records of version {VERSION}, not {}", quote(version)))
        }
        _ => Err(format!("a record begins with \"{HEADER} {VERSION}\", not {}", quote(line))),
    }
}

fn read_start(line: &str) -> Result<Record, String> {
    let (keyword, notation) = first_word(line);
    if !keyword.eq_ignore_ascii_case("start") {
        return Err(format!("expected the starting position, such as \"start 9x6\", not {}", quote(line)));
    }
    let start = notation.parse().map_err(|error| format!("start: {error}"))?;
    Record::new(start).map_err(|_| "start: a game cannot start from a finished position".into())
}

fn read_player(word: &str) -> Result<Player, String> {
    Player::parse(word).ok_or_else(|| format!("expected a player, A to P or 1 to 16, not {}", quote(word)))
}

fn read_forfeit(text: &str) -> Result<Step, String> {
    let (player, word) = first_word(text);
    let why = Forfeit::ALL.into_iter().find(|why| word.eq_ignore_ascii_case(&why.to_string()));
    let choices = Forfeit::ALL.map(|why| why.to_string()).join(", ");
    let player = read_player(player)?;
    Ok(Step::Forfeit(player, why.ok_or_else(|| format!("expected a reason ({choices}), not {}", quote(word)))?))
}

/// Reads a JSON string or a bare word, and returns what follows it.
fn read_word(text: &str) -> Result<(String, &str), String> {
    if !text.starts_with('"') {
        let (word, rest) = first_word(text);
        return Ok((word.into(), rest));
    }
    let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
    match strings.next() {
        Some(Ok(string)) => Ok((string, text[strings.byte_offset()..].trim_start())),
        _ => {
            Err(format!("{} needs a closing quote, and a backslash before each quote or backslash in it", quote(text)))
        }
    }
}

/// Reads the rest of a line, as a JSON string or as it stands.
fn read_text(text: &str) -> Result<String, String> {
    match read_word(text)? {
        _ if !text.starts_with('"') => Ok(text.into()),
        (string, "") => Ok(string),
        (_, rest) => Err(format!("{} is left over after the closing quote", quote(rest))),
    }
}

struct Reader<'a> {
    record: Record,
    moves: usize,
    stop: &'a dyn Fn() -> bool,
}

impl Reader<'_> {
    fn read_line(&mut self, line: &str) -> Result<(), String> {
        let (keyword, rest) = first_word(line);
        match keyword.to_ascii_lowercase().as_str() {
            "name" => {
                let (player, name) = first_word(rest);
                let player = read_player(player)?;
                if self.record.name(player).is_some() {
                    return Err(format!("{player} is named twice"));
                }
                self.record.set_name(player, read_text(name)?).map_err(|error| error.to_string())
            }
            "label" => {
                let (key, value) = read_word(rest)?;
                if self.record.labels.contains_key(&key) {
                    return Err(format!("label {} is given twice", quote(&key)));
                }
                self.record.set_label(key, read_text(value)?);
                Ok(())
            }
            "resign" => self.record.push(Step::Resign(read_player(rest)?)).map_err(|error| error.to_string()),
            "forfeit" => self.record.push(read_forfeit(rest)?).map_err(|error| error.to_string()),
            "winner" => self.check_winner(read_player(rest)?),
            _ => self.read_moves(line),
        }
    }

    fn check_winner(&self, claimed: Player) -> Result<(), String> {
        match self.record.position.winner() {
            Some(winner) if winner == claimed => Ok(()),
            Some(winner) => Err(format!("the moves make {winner} the winner, not {claimed}")),
            None => Err(format!("{claimed} has not won after move {}: some moves are missing", self.moves)),
        }
    }

    /// Reads any number of `12. row,col`. Move numbers may be left out, and brackets and spaces added.
    fn read_moves(&mut self, line: &str) -> Result<(), String> {
        let line = line.replace(['(', ')'], " ").replace('.', ". ");
        let line = line.split(',').map(str::trim).collect::<Vec<_>>().join(",");
        for word in line.split_whitespace() {
            let number = self.moves + 1;
            if (self.stop)() {
                return Err("reading was stopped".into());
            }
            if let Some(written) = word.strip_suffix('.').and_then(|digits| digits.parse::<usize>().ok()) {
                if written != number {
                    return Err(format!("move {number} is numbered {written}: a move is missing or repeated"));
                }
                continue;
            }
            let cell =
                word.split_once(',').and_then(|(row, col)| Some(Cell::new(row.parse().ok()?, col.parse().ok()?)));
            let cell =
                cell.ok_or_else(|| format!("move {number}: expected row,col such as 0,3, not {}", quote(word)))?;
            self.record.push(Step::Move(cell)).map_err(|error| format!("move {number}: {error}"))?;
            self.moves = number;
        }
        Ok(())
    }
}
