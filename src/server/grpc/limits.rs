//! The limits that an operator can set, each of which is a flag.

use std::num::NonZeroU32;

use crate::engine::text::quote;
use crate::game::{InvalidField, Labels, MAX_LABEL_VALUE_CHARS, MAX_LABELS, MAX_NAME_CHARS, Plan};

/// `serve --help` says what each is. A caller is an API key or, without one, an IP address.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub max_calls_per_second: NonZeroU32,
    pub max_calls_per_caller: usize,
    pub max_bulk_calls_per_caller: usize,
    pub max_streams_per_caller: usize,
    pub max_streams: usize,
    pub max_connections: usize,
    pub max_request_bytes: usize,
    pub max_bulk_request_bytes: usize,
    pub max_batch_positions: usize,
    pub max_name_chars: usize,
    pub max_labels: usize,
    pub max_label_chars: usize,
}

impl Limits {
    pub const DEFAULT: Self = Self {
        max_calls_per_second: NonZeroU32::new(200_000).unwrap(),
        max_calls_per_caller: 4096,
        max_bulk_calls_per_caller: 32,
        max_streams_per_caller: 20_000,
        max_streams: 100_000,
        max_connections: 10_000,
        max_request_bytes: 64 << 10,
        max_bulk_request_bytes: 4 << 20,
        max_batch_positions: 16_384,
        max_name_chars: MAX_NAME_CHARS,
        max_labels: MAX_LABELS,
        max_label_chars: MAX_LABEL_VALUE_CHARS,
    };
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
