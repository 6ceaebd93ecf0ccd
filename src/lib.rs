//! Chain Reaction: players drop orbs on a grid, a full cell bursts into its neighbours and captures them, and the last
//! player left wins.
//!
//! This library is the rules and the engine. The `chain-reaction` binary serves them over gRPC; turn default features
//! off to leave the server and its dependencies out.
//!
//! Here the engine plays a bot that takes the most orbs:
//!
//! ```
//! use chain_reaction::{Limits, Position, Searcher};
//!
//! let (mut position, mut searcher) = ("5x5".parse::<Position>()?, Searcher::new());
//! while let Some(mover) = position.to_move() {
//!     let cell = if mover.number() == 1 {
//!         searcher.search(&position, &Limits::nodes(1000))?.best_move()
//!     } else {
//!         let orbs_after = |&cell: &_| position.after(cell).map_or(0, |child| child.orb_count(mover));
//!         position.legal_moves().max_by_key(orbs_after).unwrap()
//!     };
//!     position.play(cell)?;
//! }
//! assert_eq!(position.winner().unwrap().number(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use {chain_reaction_engine as engine, chain_reaction_search as search};

#[cfg(feature = "server")]
mod api;
#[cfg(feature = "server")]
mod bench;
#[cfg(feature = "server")]
mod cli;
#[cfg(feature = "server")]
mod game;
#[cfg(feature = "server")]
mod offline;
#[cfg(feature = "server")]
mod runner;
#[cfg(feature = "server")]
mod server;
#[cfg(feature = "server")]
mod system;
#[cfg(feature = "server")]
mod terminal;
#[cfg(feature = "server")]
mod tournament;

/// For this package's binary only.
#[cfg(feature = "server")]
#[doc(hidden)]
pub use cli::run as run_command_line;
#[doc(inline)]
pub use engine::{
    Board, BoardError, Cascade, Cell, Forfeit, IllegalMove, Level, NotationError, Player, Playouts, Position,
    PositionError, PositionParts, Preset, Record, RecordError, Step, Topology, UnknownLevel, Wave, WaveDetail, perft,
    playouts, random_playouts,
};
#[doc(inline)]
pub use search::{Analysis, Limits, Line, Searcher};
/// For the Python module only.
#[cfg(feature = "server")]
#[doc(hidden)]
pub use {cli::run_as as run_command_line_as, server::grpc::in_process};
