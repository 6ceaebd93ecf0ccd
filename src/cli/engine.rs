//! `engine`.

use std::path::PathBuf;

use anyhow::Context;
use clap::value_parser;

use super::flags::Credentials;
use crate::api::Target;
use crate::engine::Level;
use crate::offline::engine_bot;
use crate::offline::thinker::Setup;
use crate::search::Limits;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// How long to think for each move [default: a share of the clock, unless another limit is given]
    #[arg(long, value_name = "MS", value_parser = value_parser!(u32).range(1..))]
    time_ms: Option<u32>,
    /// How many moves to look ahead
    #[arg(long, value_parser = value_parser!(u32).range(1..=i64::from(Limits::MAX_DEPTH)))]
    depth: Option<u32>,
    /// How many positions to visit for each move
    #[arg(long, value_parser = value_parser!(u64).range(1..))]
    nodes: Option<u64>,
    /// Play as this level does, from 1 to 10
    #[arg(long, conflicts_with_all = ["time_ms", "depth", "nodes", "threads"])]
    level: Option<u32>,
    /// How many threads to search with [default: 1]
    #[arg(long, value_parser = value_parser!(u32).range(1..=64))]
    threads: Option<u32>,
    /// Seed the random choices. On one thread, with --level, --depth or --nodes, a position then always gets the same move
    #[arg(long)]
    seed: Option<u64>,
    /// A file from `train`, in place of the built-in network of its kind; repeat it for other kinds
    #[arg(long, value_name = "FILE")]
    weights: Vec<PathBuf>,
    /// Change a margin of the search; repeat it, or use commas. A name that is not known lists them all
    #[arg(long, value_name = "NAME=VALUE", value_delimiter = ',')]
    tuning: Vec<String>,
    /// Ask this server for each move instead, so that a release without this command can play too
    #[arg(long, value_name = "HOST:PORT")]
    server: Option<String>,
    #[command(flatten)]
    credentials: Credentials,
}

pub(super) fn run(arguments: Arguments) -> anyhow::Result<()> {
    let Arguments { time_ms, depth, nodes, level, threads, seed, weights, tuning, server, credentials } = arguments;
    let level = level.map(Level::try_from).transpose().context("--level")?;
    let server = server.map(|address| Target { address, credentials: credentials.into() });
    let mut setup = Setup { time_ms, depth, nodes, level, threads, server, ..Setup::default() };
    weights.iter().try_for_each(|path| setup.add_weights(path))?;
    for setting in &tuning {
        let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
        setup.tune(name.trim(), value.trim()).context("--tuning")?;
    }
    engine_bot::run(setup, seed)
}
