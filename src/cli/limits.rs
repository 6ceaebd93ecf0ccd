//! The flags of `serve` that limit what callers may ask.

use std::num::NonZeroU32;

use clap::builder::RangedU64ValueParser;

use crate::game::{MAX_LABEL_VALUE_CHARS, MAX_LABELS, MAX_NAME_CHARS};
use crate::server::grpc;

const DEFAULT: grpc::Limits = grpc::Limits::DEFAULT;

fn between(least: usize, most: usize) -> RangedU64ValueParser<usize> {
    (least as u64..=most as u64).into()
}

fn count() -> RangedU64ValueParser<usize> {
    between(1, 100_000_000)
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
pub(super) struct Limits {
    /// Calls by each caller, which is an API key or else an IP address. A second's worth may come at once
    #[arg(long, env = "CHAIN_REACTION_MAX_CALLS_PER_SECOND", value_name = "N", default_value_t = DEFAULT.max_calls_per_second)]
    max_calls_per_second: NonZeroU32,
    /// Calls by each caller that have not been answered yet
    #[arg(long, env = "CHAIN_REACTION_MAX_CALLS_PER_CALLER", value_name = "N", default_value_t = DEFAULT.max_calls_per_caller)]
    #[arg(value_parser = count())]
    max_calls_per_caller: usize,
    /// The same for bulk calls: ApplyMoves, ImportGame, ReviewGame and CreateTournament
    #[arg(long, env = "CHAIN_REACTION_MAX_BULK_CALLS_PER_CALLER", value_name = "N", default_value_t = DEFAULT.max_bulk_calls_per_caller)]
    #[arg(value_parser = count())]
    max_bulk_calls_per_caller: usize,
    /// Streams that each caller has open
    #[arg(long, env = "CHAIN_REACTION_MAX_STREAMS_PER_CALLER", value_name = "N", default_value_t = DEFAULT.max_streams_per_caller)]
    #[arg(value_parser = count())]
    max_streams_per_caller: usize,
    /// Open streams in all
    #[arg(long, env = "CHAIN_REACTION_MAX_STREAMS", value_name = "N", default_value_t = DEFAULT.max_streams)]
    #[arg(value_parser = count())]
    max_streams: usize,
    /// Open connections in all
    #[arg(long, env = "CHAIN_REACTION_MAX_CONNECTIONS", value_name = "N", default_value_t = DEFAULT.max_connections)]
    #[arg(value_parser = count())]
    max_connections: usize,
    /// The size of a request
    #[arg(long, env = "CHAIN_REACTION_MAX_REQUEST_BYTES", value_name = "N", default_value_t = DEFAULT.max_request_bytes)]
    #[arg(value_parser = between(1024, 1 << 30))]
    max_request_bytes: usize,
    /// The size of a bulk call's request
    #[arg(long, env = "CHAIN_REACTION_MAX_BULK_REQUEST_BYTES", value_name = "N", default_value_t = DEFAULT.max_bulk_request_bytes)]
    #[arg(value_parser = between(1024, 1 << 30))]
    max_bulk_request_bytes: usize,
    /// Positions in one ApplyMoves
    #[arg(long, env = "CHAIN_REACTION_MAX_BATCH_POSITIONS", value_name = "N", default_value_t = DEFAULT.max_batch_positions)]
    #[arg(value_parser = count())]
    max_batch_positions: usize,
    // These three can only be lowered: a full page of ListGames has to fit a default client.
    /// Characters in the name of a player, a bot or a tournament, and in a label's key
    #[arg(long, env = "CHAIN_REACTION_MAX_NAME_CHARS", value_name = "N", default_value_t = DEFAULT.max_name_chars)]
    #[arg(value_parser = between(1, MAX_NAME_CHARS))]
    max_name_chars: usize,
    /// Labels on a game
    #[arg(long, env = "CHAIN_REACTION_MAX_LABELS", value_name = "N", default_value_t = DEFAULT.max_labels)]
    #[arg(value_parser = between(0, MAX_LABELS))]
    max_labels: usize,
    /// Characters in a label's value
    #[arg(long, env = "CHAIN_REACTION_MAX_LABEL_CHARS", value_name = "N", default_value_t = DEFAULT.max_label_chars)]
    #[arg(value_parser = between(0, MAX_LABEL_VALUE_CHARS))]
    max_label_chars: usize,
}

impl From<Limits> for grpc::Limits {
    fn from(arguments: Limits) -> Self {
        Self {
            max_calls_per_second: arguments.max_calls_per_second,
            max_calls_per_caller: arguments.max_calls_per_caller,
            max_bulk_calls_per_caller: arguments.max_bulk_calls_per_caller,
            max_streams_per_caller: arguments.max_streams_per_caller,
            max_streams: arguments.max_streams,
            max_connections: arguments.max_connections,
            max_request_bytes: arguments.max_request_bytes,
            max_bulk_request_bytes: arguments.max_bulk_request_bytes,
            max_batch_positions: arguments.max_batch_positions,
            max_name_chars: arguments.max_name_chars,
            max_labels: arguments.max_labels,
            max_label_chars: arguments.max_label_chars,
        }
    }
}
