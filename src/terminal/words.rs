//! What players, boards and outcomes are called.

use crate::api::pb;
use crate::system::printable;

/// None is a digit, or one of the marks that cells get.
const SYMBOLS: &[u8; 16] = b"*#$&@%+=~^?ovxzw";

pub(super) const RULES: &str = "Drop orbs. A full cell bursts and captures its neighbours. Last one left wins.";
pub(super) const HOW_TO_JOIN: &str = "Open a link in a browser, or run: chain-reaction play --join LINK";
pub(super) const CONNECTION_LOST: &str = "The connection is lost. Trying again...";

pub(super) fn symbol(player: u32) -> char {
    SYMBOLS[player.saturating_sub(1) as usize % SYMBOLS.len()].into()
}

pub(super) fn seat_name(player: u32, seat: &pb::Seat) -> String {
    match seat.kind() {
        _ if !seat.name.trim().is_empty() => printable(&seat.name),
        pb::SeatKind::Engine => format!("Engine level {}", seat.level),
        _ => format!("Player {player}"),
    }
}

pub(super) fn board_name(board: &pb::Board) -> String {
    format!("{}x{}{}", board.rows, board.cols, if board.topology() == pb::Topology::Hex { " hex" } else { "" })
}

pub(super) fn why_out(reason: pb::OutReason) -> &'static str {
    match reason {
        pb::OutReason::Eliminated => "eliminated",
        pb::OutReason::Resigned => "resigned",
        pb::OutReason::Timeout => "out of time",
        pb::OutReason::Absent => "absent",
        pb::OutReason::Crashed => "crashed",
        pb::OutReason::IllegalMove => "illegal move",
        pb::OutReason::Unspecified => "out",
    }
}

/// A reason is somebody else's text, and may be empty.
pub(super) fn with_reason(what: &str, reason: &str) -> String {
    if reason.is_empty() { what.into() } else { format!("{what}: {}", printable(reason)) }
}

pub(super) fn counted(count: u32, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
