//! `serve`.

use std::path::PathBuf;
use std::time::Duration;

use super::ladder::Ladder;
use super::limits::Limits;
use super::listen::Listen;
use crate::game::clock_text::milliseconds;
use crate::server::service::{Config, GameLimits};
use crate::server::store::PostgresStore;
use crate::server::{self, standalone};

const DEFAULT: Config = Config::DEFAULT;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The address to listen on; port 0 takes any free one
    #[arg(long, env = "CHAIN_REACTION_LISTEN", value_name = "HOST:PORT", default_value = "127.0.0.1:50051")]
    listen: String,
    #[command(flatten)]
    storage: Storage,
    #[command(flatten)]
    access: Listen,
    /// Offer Prometheus metrics at /metrics on this address, without TLS or a key
    #[arg(long, env = "CHAIN_REACTION_METRICS_LISTEN", value_name = "HOST:PORT")]
    metrics_listen: Option<String>,
    /// How the log on stderr is written
    #[arg(long, env = "CHAIN_REACTION_LOG_FORMAT", value_name = "FORMAT", default_value_t)]
    #[arg(value_enum, ignore_case = true)]
    log_format: LogFormat,
    /// How long an event stream stays silent before a heartbeat
    #[arg(long, env = "CHAIN_REACTION_HEARTBEAT_MS", value_name = "MS", default_value_t = DEFAULT.heartbeat.as_millis() as u32)]
    #[arg(value_parser = clap::value_parser!(u32).range(10..))]
    heartbeat_ms: u32,
    /// The longest that clocks stand still after an outage, so that players can reconnect
    #[arg(long, env = "CHAIN_REACTION_OUTAGE_GRACE", value_name = "TIME", default_value = "10s", value_parser = milliseconds)]
    outage_grace: u32,
    /// How many suggestions are searched at once; engine seats get as many threads again [default: one a core]
    #[arg(long, env = "CHAIN_REACTION_SEARCH_THREADS", value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    search_threads: Option<u16>,
    /// How many suggestions may wait for a thread
    #[arg(long, env = "CHAIN_REACTION_SEARCH_QUEUE", value_name = "N", default_value_t = DEFAULT.search_queue as u16)]
    search_queue: u16,
    /// How long a search may keep its threads while another caller has none
    #[arg(long, env = "CHAIN_REACTION_SEARCH_SLICE_MS", value_name = "MS", default_value_t = DEFAULT.search_slice.as_millis() as u32)]
    #[arg(value_parser = clap::value_parser!(u32).range(10..))]
    search_slice_ms: u32,
    #[command(flatten)]
    limits: Limits,
    /// The time of one search
    #[arg(long, env = "CHAIN_REACTION_MAX_SEARCH_MS", value_name = "MS", default_value_t = DEFAULT.max_search_time.as_millis() as u32)]
    #[arg(help_heading = "Limits", value_parser = clap::value_parser!(u32).range(10..))]
    max_search_ms: u32,
    /// How far behind one caller's engine seats may be, before that caller's new engine games on a clock are refused
    #[arg(long, env = "CHAIN_REACTION_MAX_ENGINE_WAIT_MS", value_name = "MS", help_heading = "Limits")]
    #[arg(default_value_t = DEFAULT.max_engine_wait.as_millis() as u32)]
    max_engine_wait_ms: u32,
    /// Tournaments that are being played
    #[arg(long, env = "CHAIN_REACTION_MAX_TOURNAMENTS", value_name = "N", default_value_t = DEFAULT.max_tournaments)]
    #[arg(help_heading = "Limits", value_parser = clap::value_parser!(u32).range(1..))]
    max_tournaments: u32,
    /// Registered bots
    #[arg(long, env = "CHAIN_REACTION_MAX_BOTS", value_name = "N", default_value_t = DEFAULT.max_bots)]
    #[arg(help_heading = "Limits", value_parser = clap::value_parser!(u32).range(1..))]
    max_bots: u32,
    /// StreamTurns calls open for one bot. It needs one; the rest is room for connections that have died unnoticed
    #[arg(long, env = "CHAIN_REACTION_MAX_STREAMS_PER_BOT", value_name = "N", default_value_t = DEFAULT.max_streams_per_bot as u16)]
    #[arg(help_heading = "Limits", value_parser = clap::value_parser!(u16).range(1..))]
    max_streams_per_bot: u16,
    /// How long a challenge to a bot may go without a move while no clock runs
    #[arg(long, env = "CHAIN_REACTION_CHALLENGE_TIMEOUT", value_name = "TIME", default_value = "30min")]
    #[arg(help_heading = "Limits", value_parser = timeout)]
    challenge_timeout: Duration,
    #[command(flatten)]
    ladder: Ladder,
}

#[derive(clap::Args)]
struct Storage {
    /// A SQLite file, a postgres:// URL, or "memory" to keep nothing [default: chain-reaction/games.db in your data
    /// folder]
    #[arg(long, env = "CHAIN_REACTION_DB", hide_env_values = true, value_name = "PATH|URL|memory")]
    db: Option<PathBuf>,
    /// The most connections to PostgreSQL
    #[arg(long, env = "CHAIN_REACTION_DB_CONNECTIONS", value_name = "N", default_value_t = 12)]
    #[arg(value_parser = clap::value_parser!(u16).range(i64::from(PostgresStore::OWN_CONNECTIONS) + 1..=1024))]
    db_connections: u16,
    /// How many games may be unfinished at once
    #[arg(long, env = "CHAIN_REACTION_MAX_LIVE_GAMES", value_name = "N")]
    #[arg(default_value_t = DEFAULT.games.max_live, value_parser = clap::value_parser!(u32).range(1..))]
    max_live_games: u32,
    /// Delete a finished game this long after its end, such as 90d [default: never]
    #[arg(long, env = "CHAIN_REACTION_KEEP_FINISHED", value_name = "TIME", value_parser = period)]
    keep_finished: Option<Duration>,
    /// Delete an unfinished game once nothing has happened in it for this long, such as 7d [default: never]
    #[arg(long, env = "CHAIN_REACTION_KEEP_ABANDONED", value_name = "TIME", value_parser = period)]
    keep_abandoned: Option<Duration>,
}

/// Somebody may well write 0 and mean "never", or 6m and mean months, so those are refused.
fn period(text: &str) -> Result<Duration, &'static str> {
    if text.split(|letter: char| !letter.is_alphabetic()).any(|unit| unit.eq_ignore_ascii_case("m")) {
        return Err("m could be minutes or months: write 30min or 90d");
    }
    let period = humantime::parse_duration(text).ok().filter(|period| *period >= Duration::from_secs(1));
    period.ok_or("give a second or more, such as 12h or 90d, or leave the flag out to keep games for ever")
}

fn timeout(text: &str) -> Result<Duration, String> {
    let time = Some(Duration::from_millis(milliseconds(text)?.into())).filter(|time| time.as_secs() > 0);
    time.ok_or_else(|| "give a second or more".into())
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum LogFormat {
    #[default]
    Text,
    Json,
}

pub(super) fn run(arguments: Arguments) -> anyhow::Result<()> {
    let Storage { db, db_connections, max_live_games: max_live, keep_finished, keep_abandoned } = arguments.storage;
    let access = server::ListenOptions::from(arguments.access);
    let config = Config {
        games: GameLimits { max_live, keep_finished, keep_abandoned },
        heartbeat: Duration::from_millis(arguments.heartbeat_ms.into()),
        outage_grace: Duration::from_millis(arguments.outage_grace.into()),
        search_threads: arguments.search_threads.map(usize::from),
        search_queue: arguments.search_queue.into(),
        search_slice: Duration::from_millis(arguments.search_slice_ms.into()),
        max_search_time: Duration::from_millis(arguments.max_search_ms.into()),
        max_engine_wait: Duration::from_millis(arguments.max_engine_wait_ms.into()),
        max_bots: arguments.max_bots,
        max_tournaments: arguments.max_tournaments,
        max_streams_per_bot: arguments.max_streams_per_bot.into(),
        ladder: arguments.ladder.settings()?,
        challenge_timeout: arguments.challenge_timeout,
        is_shared: access.is_shared(),
        is_frozen: false,
    };
    standalone::run(standalone::Options {
        address: arguments.listen,
        listen: access,
        metrics_address: arguments.metrics_listen,
        db,
        db_connections,
        log_format: match arguments.log_format {
            LogFormat::Text => server::LogFormat::Text,
            LogFormat::Json => server::LogFormat::Json,
        },
        limits: arguments.limits.into(),
        config,
    })
}

#[cfg(test)]
mod tests {
    use clap::Args;

    use super::*;

    #[test]
    fn every_flag_is_also_a_variable_and_is_in_the_manual() {
        let manual = [
            include_str!("../../docs/operating.md"),
            include_str!("../../docs/ladder.md"),
            include_str!("../../docs/storage.md"),
        ]
        .concat();
        for flag in Arguments::augment_args(clap::Command::new("serve")).get_arguments() {
            let name = flag.get_long().unwrap();
            let variable = format!("CHAIN_REACTION_{}", name.to_uppercase().replace('-', "_"));
            assert_eq!(flag.get_env(), Some(variable.as_ref()), "--{name}");
            assert!(manual.contains(&format!("`--{name}`")), "--{name} is missing from the manual");
        }
    }
}
