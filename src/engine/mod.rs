//! The rules: boards, positions, cascades and their text forms. Nothing here does I/O or keeps state.

mod bits;
mod board;
mod cascade;
mod cell;
pub(crate) mod cpu;
mod diagram;
mod forfeit;
mod geometry;
mod notation;
mod packed;
mod parts;
mod perft;
mod player;
mod playout;
mod position;
mod preset;
mod record;
pub(crate) mod state;
pub(crate) mod text;
pub(crate) mod typed_board;
mod waves;

pub(crate) use bits::ones;
pub use board::{Board, BoardError, Topology};
pub use cell::Cell;
pub use forfeit::Forfeit;
pub(crate) use geometry::Geometry;
pub use notation::NotationError;
pub(crate) use packed::Packed;
pub use parts::{PositionError, PositionParts};
pub use perft::perft;
pub use player::Player;
pub use playout::random_playouts;
pub use position::{IllegalMove, Position};
pub use preset::Preset;
pub use record::{Record, RecordError, Step};
pub use waves::{Cascade, Wave, WaveDetail};
