//! The limits that an operator can set, each of which is a flag.

use std::num::NonZeroU32;

use clap::builder::RangedU64ValueParser;

use crate::engine::text::quote;
use crate::game::{InvalidField, Labels, MAX_LABEL_VALUE_CHARS, MAX_LABELS, MAX_NAME_CHARS, Plan};

fn between(least: usize, most: usize) -> RangedU64ValueParser<usize> {
    (least as u64..=most as u64).into()
}

fn count() -> RangedU64ValueParser<usize> {
    between(1, 100_000_000)
}

/// A caller is an API key or, without one, an IP address.
#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Limits")]
pub(crate) struct Limits {
    /// Calls by each caller, which is an API key or else an IP address. A second's worth may come at once
    #[arg(long, env = "CHAIN_REACTION_MAX_CALLS_PER_SECOND", value_name = "N", default_value = "200000")]
    pub max_calls_per_second: NonZeroU32,
    /// Calls by each caller that have not been answered yet
    #[arg(long, env = "CHAIN_REACTION_MAX_CALLS_PER_CALLER", value_name = "N", default_value_t = 4096)]
    #[arg(value_parser = count())]
    pub max_calls_per_caller: usize,
    /// The same for bulk calls: ApplyMoves, ImportGame, ReviewGame and CreateTournament
    #[arg(long, env = "CHAIN_REACTION_MAX_BULK_CALLS_PER_CALLER", value_name = "N", default_value_t = 32)]
    #[arg(value_parser = count())]
    pub max_bulk_calls_per_caller: usize,
    /// Streams that each caller has open
    #[arg(long, env = "CHAIN_REACTION_MAX_STREAMS_PER_CALLER", value_name = "N", default_value_t = 20_000)]
    #[arg(value_parser = count())]
    pub max_streams_per_caller: usize,
    /// Open streams in all
    #[arg(long, env = "CHAIN_REACTION_MAX_STREAMS", value_name = "N", default_value_t = 100_000)]
    #[arg(value_parser = count())]
    pub max_streams: usize,
    /// Open connections in all
    #[arg(long, env = "CHAIN_REACTION_MAX_CONNECTIONS", value_name = "N", default_value_t = 10_000)]
    #[arg(value_parser = count())]
    pub max_connections: usize,
    /// The size of a request
    #[arg(long, env = "CHAIN_REACTION_MAX_REQUEST_BYTES", value_name = "N", default_value_t = 64 << 10)]
    #[arg(value_parser = between(1024, 1 << 30))]
    pub max_request_bytes: usize,
    /// The size of a bulk call's request
    #[arg(long, env = "CHAIN_REACTION_MAX_BULK_REQUEST_BYTES", value_name = "N", default_value_t = 4 << 20)]
    #[arg(value_parser = between(1024, 1 << 30))]
    pub max_bulk_request_bytes: usize,
    /// Positions in one ApplyMoves
    #[arg(long, env = "CHAIN_REACTION_MAX_BATCH_POSITIONS", value_name = "N", default_value_t = 16_384)]
    #[arg(value_parser = count())]
    pub max_batch_positions: usize,
    // These three can only be lowered: a full page of ListGames has to fit a default client.
    /// Characters in the name of a player, a bot or a tournament, and in a label's key
    #[arg(long, env = "CHAIN_REACTION_MAX_NAME_CHARS", value_name = "N", default_value_t = MAX_NAME_CHARS)]
    #[arg(value_parser = between(1, MAX_NAME_CHARS))]
    pub max_name_chars: usize,
    /// Labels on a game
    #[arg(long, env = "CHAIN_REACTION_MAX_LABELS", value_name = "N", default_value_t = MAX_LABELS)]
    #[arg(value_parser = between(0, MAX_LABELS))]
    pub max_labels: usize,
    /// Characters in a label's value
    #[arg(long, env = "CHAIN_REACTION_MAX_LABEL_CHARS", value_name = "N", default_value_t = MAX_LABEL_VALUE_CHARS)]
    #[arg(value_parser = between(0, MAX_LABEL_VALUE_CHARS))]
    pub max_label_chars: usize,
}

fn check_length(text: &str, most: usize) -> Result<(), String> {
    text.chars().nth(most).map_or(Ok(()), |_| Err(format!("is longer than {most} characters")))
}

impl Limits {
    pub(super) fn check_name(&self, field: &str, name: &str) -> Result<(), InvalidField> {
        check_length(name, self.max_name_chars).map_err(|problem| InvalidField::new(field, problem))
    }

    pub(super) fn check_game(&self, plan: &Plan) -> Result<(), InvalidField> {
        for (at, seat) in plan.seats.iter().enumerate() {
            self.check_name(&format!("seats[{at}].name"), &seat.name)?;
        }
        self.check_labels(&plan.labels).map_err(|problem| InvalidField::new("labels", problem))
    }

    pub(super) fn check_tournament(&self, plan: &crate::tournament::Plan) -> Result<(), InvalidField> {
        self.check_name("name", &plan.name)?;
        plan.entrants
            .iter()
            .enumerate()
            .try_for_each(|(at, bot)| self.check_name(&format!("bots[{at}].name"), &bot.name))
    }

    fn check_labels(&self, labels: &Labels) -> Result<(), String> {
        if labels.len() > self.max_labels {
            return Err(format!("has {} entries, and {} is the most", labels.len(), self.max_labels));
        }
        labels.iter().try_for_each(|(key, value)| {
            check_length(key, self.max_name_chars).map_err(|problem| format!("key {} {problem}", quote(key)))?;
            check_length(value, self.max_label_chars).map_err(|problem| format!("value for {} {problem}", quote(key)))
        })
    }
}
