//! What is fixed when a game is created.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Caller, Credentials, Digest, Secret, TimeControl};
use crate::engine::Level;
use crate::engine::text::quote;
use crate::engine::{Player, Position, Record};

/// The version of the rules that new games are played under. A log replays only under its own.
pub(super) const RULES_VERSION: u32 = 1;

pub(crate) const MAX_NAME_CHARS: usize = 64;
pub(crate) const MAX_LABELS: usize = 16;
pub(crate) const MAX_LABEL_VALUE_CHARS: usize = 256;

/// Its value is the id of the tournament that the game belongs to.
pub(crate) const TOURNAMENT_LABEL: &str = "tournament";

pub(crate) type Labels = BTreeMap<String, String>;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{field} {problem}")]
pub(crate) struct InvalidField {
    pub field: String,
    pub problem: String,
}

impl InvalidField {
    pub fn new(field: impl Into<String>, problem: impl ToString) -> Self {
        Self { field: field.into(), problem: problem.to_string() }
    }
}

/// Who moves for a seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Controller {
    Host,
    Open,
    Engine(Level),
    /// The bot that was registered under the seat's name. The seat's token is the bot's first.
    Bot,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SeatPlan {
    pub name: String,
    pub controller: Controller,
    /// In place of the game's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clock: Option<TimeControl>,
    /// Of a tournament's bot.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub version: String,
}

impl SeatPlan {
    pub fn new(name: String, controller: Controller) -> Self {
        Self { name, controller, clock: None, version: String::new() }
    }
}

/// The game that a caller asks for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub start: Position,
    pub seats: Vec<SeatPlan>,
    pub labels: Labels,
    pub clock: Option<TimeControl>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unlisted: bool,
}

impl Plan {
    /// No seats means that all are the host's.
    pub fn new(start: Position, mut seats: Vec<SeatPlan>, labels: Labels) -> Result<Self, InvalidField> {
        let players = start.players().len();
        if seats.is_empty() {
            seats.resize(players, SeatPlan::new(String::new(), Controller::Host));
        } else if seats.len() != players {
            let problem = format!("has {} entries and needs none, or one for each of {players} players", seats.len());
            return Err(InvalidField::new("seats", problem));
        }
        for (player, seat) in start.players().zip(&seats) {
            let field = |name| format!("seats[{}].{name}", player.index());
            check_name(&seat.name).map_err(|problem| InvalidField::new(field("name"), problem))?;
            if seat.controller == Controller::Open && !start.is_in(player) {
                return Err(InvalidField::new(field("kind"), format!("cannot be open: {player} is already out")));
            }
        }
        check_labels(&labels)?;
        Ok(Self { start, seats, labels, clock: None, unlisted: false })
    }

    /// The game that a record tells of, with every seat the host's.
    pub fn from_record(record: &Record) -> Result<Self, InvalidField> {
        let seats = record.start().players().map(|player| {
            let name = record.name(player).unwrap_or_default();
            check_name(name).map_err(|problem| InvalidField::new(format!("name {}", player.letter()), problem))?;
            Ok(SeatPlan::new(name.into(), Controller::Host))
        });
        Self::new(record.start().clone(), seats.collect::<Result<_, _>>()?, record.labels().clone())
    }

    /// By player.
    pub fn clocks(&self) -> Option<impl Iterator<Item = TimeControl>> {
        self.clock.map(|usual| self.seats.iter().map(move |seat| seat.clock.unwrap_or(usual)))
    }

    /// The seats of registered bots, with the names that they were registered under.
    pub fn bots(&self) -> impl Iterator<Item = (Player, &str)> {
        let seats = self.start.players().zip(&self.seats);
        seats.filter(|(_, seat)| seat.controller == Controller::Bot).map(|(player, seat)| (player, &*seat.name))
    }

    pub fn credentials(&self, secret: Secret, salt: u64) -> Credentials {
        let seats = |wanted| {
            let seats = self.start.players().zip(&self.seats);
            seats.map(move |(player, seat)| (seat.controller == wanted).then_some(player))
        };
        Credentials {
            host_token: secret.host_token(salt),
            seat_tokens: seats(Controller::Host).map(|player| Some(secret.seat_token(salt, player?))).collect(),
            join_codes: seats(Controller::Open).map(|player| Some(secret.join_code(salt, player?))).collect(),
        }
    }
}

fn check_text(text: &str, max_chars: usize) -> Result<(), String> {
    if text.chars().nth(max_chars).is_some() {
        return Err(format!("is longer than {max_chars} characters"));
    }
    match text.chars().find(|&letter| letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}')) {
        Some(letter) => Err(format!("may not hold the control character {letter:?}")),
        None => Ok(()),
    }
}

pub(crate) fn check_name(name: &str) -> Result<(), String> {
    check_text(name, MAX_NAME_CHARS)
}

/// Why a game was aborted or a tournament corrected.
pub(crate) fn check_reason(reason: &str) -> Result<(), InvalidField> {
    check_text(reason, MAX_LABEL_VALUE_CHARS).map_err(|problem| InvalidField::new("reason", problem))
}

pub(crate) fn check_labels(labels: &Labels) -> Result<(), InvalidField> {
    let invalid = |problem: String| InvalidField::new("labels", problem);
    if labels.len() > MAX_LABELS {
        return Err(invalid(format!("has {} entries, and {MAX_LABELS} is the most", labels.len())));
    }
    for (key, value) in labels {
        if key.is_empty() {
            return Err(invalid("has an empty key".into()));
        }
        check_name(key).map_err(|problem| invalid(format!("key {} {problem}", quote(key))))?;
        check_text(value, MAX_LABEL_VALUE_CHARS)
            .map_err(|problem| invalid(format!("value for {} {problem}", quote(key))))?;
    }
    Ok(())
}

/// The head of a game's log.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Setup {
    pub rules: u32,
    pub plan: Plan,
    pub created_ms: u64,
    /// The play clock when the game was created; 0 for a game without a clock.
    pub clock_ms: u64,
    pub salt: u64,
    pub host_token: Digest,
    pub seat_tokens: Vec<(Player, Digest)>,
    /// How many entries of the log came with an imported record.
    pub imported: usize,
    #[serde(default)]
    pub creator: Caller,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_ladder: bool,
    /// The id of the game before. The host's seats are then vacant too, until they are accepted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rematch_of: Option<String>,
}

impl Setup {
    pub fn new(plan: Plan, credentials: &Credentials, salt: u64, imported: usize, now_ms: u64) -> Self {
        let tokens = plan.start.players().zip(&credentials.seat_tokens);
        let seat_tokens = tokens.filter_map(|(player, token)| Some((player, Digest::of(token.as_ref()?)))).collect();
        let host_token = Digest::of(&credentials.host_token);
        let creator = Caller::default();
        Self {
            rules: RULES_VERSION,
            plan,
            created_ms: now_ms,
            clock_ms: 0,
            salt,
            host_token,
            seat_tokens,
            imported,
            creator,
            is_ladder: false,
            rematch_of: None,
        }
    }

    /// How many of the first moves were dealt. Outside a tournament, a label may say so.
    pub fn opening_moves(&self) -> u32 {
        match self.creator.tournament_id() {
            Some(_) => self.imported as u32,
            None => Record::opening_moves_in(&self.plan.labels),
        }
    }

    /// Whether a caller has seated a registered bot in it.
    pub fn is_challenge(&self) -> bool {
        self.creator.tournament_id().is_none() && self.plan.bots().next().is_some()
    }
}
