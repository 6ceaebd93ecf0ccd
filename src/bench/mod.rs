//! Benchmarks. docs/measurements.md has their results.

mod baseline;
mod brief_move;
mod child_server;
mod contestant;
pub(crate) mod history;
mod ladder_bot;
mod latency;
pub(crate) mod load;
pub(crate) mod matches;
mod memory;
pub(crate) mod neighbours;
pub(crate) mod playouts;
mod random_player;
pub(crate) mod relay;
mod score;
pub(crate) mod search;
pub(crate) mod streams;
pub(crate) mod tournament;

pub(crate) use contestant::Style;
