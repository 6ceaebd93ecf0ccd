//! The commands that run the engine in this process, with no server.

pub(crate) mod analyze;
pub(crate) mod engine_bot;
pub(crate) mod solve;
pub(crate) mod thinker;
pub(crate) mod train;
