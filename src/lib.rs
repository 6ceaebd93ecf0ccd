//! Chain Reaction: players drop orbs on a grid, a full cell bursts into its neighbours and captures them, and the last
//! player left wins.
//!
//! This library is the rules. The `chain-reaction` binary serves them over gRPC; turn default features off to leave
//! the server and its dependencies out.
//!
//! ```
//! use chain_reaction::{Position, Preset};
//!
//! let mut position = Position::new(Preset::CLASSIC.board(), 2)?;
//! while position.winner().is_none() {
//!     let cell = position.legal_moves().next().unwrap();
//!     position.play(cell)?;
//! }
//! assert_eq!(position.out().len(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Some pure code has the server as its only user.
#![cfg_attr(not(feature = "server"), allow(dead_code, unused_imports))]

mod engine;
#[cfg(fuzzing)]
pub mod fuzzing;
#[cfg(all(test, not(fuzzing)))]
mod fuzzing;
mod game;
mod search;
mod tournament;

#[cfg(feature = "server")]
mod cli;
#[cfg(feature = "server")]
mod grpc;
#[cfg(feature = "server")]
mod metrics;
#[cfg(feature = "server")]
mod service;
#[cfg(feature = "server")]
mod store;

/// For this package's binary only.
#[cfg(feature = "server")]
#[doc(hidden)]
pub use cli::run as run_command_line;
pub use engine::{
    Board, BoardError, Cascade, Cell, Forfeit, IllegalMove, NotationError, Player, Position, PositionError,
    PositionParts, Preset, Record, RecordError, Step, Topology, Wave, WaveDetail, perft, random_playouts,
};
