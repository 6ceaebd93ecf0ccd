//! The rules: boards, positions, cascades and their text forms. Nothing here does I/O or keeps state.
//!
//! The `chain-reaction` crate re-exports the part that is promised to users. Hidden items are for the other crates of
//! this workspace, and may change.

mod bits;
mod board;
mod cascade;
mod cell;
#[doc(hidden)]
pub mod children;
#[doc(hidden)]
pub mod cpu;
mod diagram;
mod forfeit;
#[cfg(fuzzing)]
pub mod fuzzing;
#[cfg(all(test, not(fuzzing)))]
mod fuzzing;
mod geometry;
mod lanes;
#[doc(hidden)]
pub mod layout;
mod level;
mod long_cascade;
mod notation;
mod observation;
mod packed;
mod parts;
mod perft;
mod player;
mod playout;
mod position;
mod preset;
mod record;
#[doc(hidden)]
pub mod reply;
#[doc(hidden)]
pub mod specialise;
#[doc(hidden)]
pub mod state;
#[doc(hidden)]
pub mod text;
#[doc(hidden)]
pub mod typed_board;
mod waves;

pub use board::{Board, BoardError, Topology};
pub use cell::Cell;
pub use forfeit::Forfeit;
pub use level::{Level, UnknownLevel};
pub use notation::NotationError;
pub use parts::{PositionError, PositionParts};
pub use perft::perft;
pub use player::Player;
pub use playout::{Playouts, playouts, random_playouts};
pub use position::{IllegalMove, Position};
pub use preset::Preset;
pub use record::{Record, RecordError, Step};
pub use waves::{Cascade, Wave, WaveDetail};
#[doc(hidden)]
pub use {
    bits::ones,
    cascade::Observer,
    geometry::{Geometry, Masks},
    observation::observe,
    packed::Packed,
    playout::playouts_on,
};
