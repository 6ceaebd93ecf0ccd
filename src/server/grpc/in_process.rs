//! The API's messages without the network, for the Python module. By reading and writing what the server does, it takes
//! the same input as a call would and fails with the same errors. None of this is promised to other programs.
#![allow(missing_docs, reason = "each reads or writes the message that it is named for")]

use std::time::Duration;

use prost::Message;
pub use tonic::Status;

use super::searching::{self, About};
use super::status::{Reason, invalid_field, name_item};
use super::{parse, pb, render, tournaments};
use crate::api::settings;
use crate::engine::{Cell, IllegalMove, Player, Position};
use crate::search::{Analysis, Limits, Verdict};
use crate::server::service::{Error, Suggestion};
use crate::tournament::Rounds;

type Result<T> = std::result::Result<T, Status>;

fn decode<M: Message + Default>(message: &[u8]) -> Result<M> {
    M::decode(message).map_err(|error| Reason::MALFORMED_REQUEST.status(error))
}

pub fn read_cell(message: &[u8]) -> Result<Cell> {
    parse::cell(Some(decode(message)?))
}

/// From a `DescribePositionRequest`.
pub fn read_position(message: &[u8]) -> Result<Position> {
    parse::described_position(decode(message)?)
}

pub fn read_player(position: &Position, number: i64) -> Result<Player> {
    let player = position.players().find(|player| i64::from(player.number()) == number);
    player.ok_or_else(|| invalid_field("player", format!("must be 1 to {}, not {number}", position.players().len())))
}

/// From a `SuggestMoveRequest`. The time is the caller's own, so it has no limit.
pub fn read_limits(message: &[u8]) -> Result<Limits> {
    searching::limits(&decode(message)?, Duration::from_millis(u32::MAX.into()))
}

/// From a `ReviewGameRequest`.
pub fn read_review_nodes(message: &[u8]) -> Result<u64> {
    searching::review_nodes(decode::<pb::ReviewGameRequest>(message)?.nodes)
}

pub fn position(position: &Position) -> Vec<u8> {
    render::position(position).encode_to_vec()
}

pub fn suggestion(position: &Position, analysis: Analysis, time: Duration) -> Vec<u8> {
    let about = About { player: position.to_move(), ply: None };
    searching::answer(&Suggestion { analysis, time, interrupted: false }, about).encode_to_vec()
}

pub fn reviewed_move(verdict: Verdict) -> Vec<u8> {
    searching::reviewed_move(verdict).encode_to_vec()
}

/// The Elo and its interval. `rounds` counts those in which a side has won 0, 1, 2... games, and is not all zeros.
pub fn elo(rounds: &[u32]) -> (f64, (f64, f64)) {
    (Rounds(rounds).elo(), Rounds(rounds).elo_interval())
}

pub fn sprt_result(test: &[u8], rounds: &[u32]) -> Result<Vec<u8>> {
    let test = settings::parse_sprt(decode(test)?);
    test.check()?;
    let llr = Rounds(rounds).llr(test);
    Ok(tournaments::sprt_result(test, rounds, llr, test.verdict(llr)).encode_to_vec())
}

pub fn refusal(illegal: IllegalMove) -> Status {
    Error::from(illegal).into()
}

pub fn refusal_in_batch(illegal: IllegalMove, index: usize) -> Status {
    name_item(&refusal(illegal), index)
}
