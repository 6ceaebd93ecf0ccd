//! The calls that play many moves at once.

use tonic::Status;

use super::status::{Reason, invalid_field, invalid_position, name_item};
use super::{parse, pb, render};
use crate::engine::{Packed, Player, Position};
use crate::search::Stop;
use crate::server::service::Error;

const MAX_SQUARES: usize = 2 << 20;
const NO_MOVE: u16 = u16::MAX;
/// A page of children has at most this many squares in all, which is about 1 MB with the most holes.
const MAX_SQUARES_A_PAGE: usize = 512 * 512;

pub(super) fn list_children(
    position: &Position,
    page_token: &str,
    stop: Stop<'_>,
) -> Result<pb::ListChildrenResponse, Status> {
    let skipped = parse::page_token(page_token)?.unwrap_or(0) as usize;
    let page_size = MAX_SQUARES_A_PAGE / position.board().area();
    let mut moves = position.legal_moves().skip(skipped);
    let children = moves.by_ref().take(page_size).take_while(|_| !stop()).map(|cell| {
        let child = position.after(cell)?;
        Ok(pb::Child { cell: Some(render::cell(cell)), position: Some(render::position(&child)) })
    });
    let children = children.collect::<Result<_, Error>>()?;
    let next_page_token = moves.next().map(|_| render::page_token((skipped + page_size) as i64)).unwrap_or_default();
    Ok(pb::ListChildrenResponse { children, next_page_token })
}

pub(super) fn apply_moves(
    request: pb::ApplyMovesRequest,
    max_positions: usize,
    stop: Stop<'_>,
) -> Result<pb::ApplyMovesResponse, Status> {
    let board = parse::board(request.board.ok_or_else(|| Reason::INVALID_BOARD.status("board is missing"))?)?;
    let players = if request.players == 0 { 2 } else { request.players };
    let mut position = Position::new(board.clone(), players).map_err(invalid_position)?;
    let pb::PackedPositions { mut squares, mut to_move, mut out } = request.positions.unwrap_or_default();
    let (count, area, mut moves) = (to_move.len(), board.area(), request.moves);
    let most = max_positions.min(MAX_SQUARES / area);
    if count > most {
        let message = format!("a batch on this board has at most {most} positions, not {count}: split it");
        return Err(if most == max_positions {
            Reason::BATCH_TOO_LARGE.past_limit("max-batch-positions", most, message, None)
        } else {
            Reason::BATCH_TOO_LARGE.status_with(message, [("limit".into(), most.to_string())])
        });
    }
    if out.is_empty() {
        out = vec![0; 2 * count];
    }
    if moves.is_empty() {
        moves = NO_MOVE.to_le_bytes().repeat(count);
    }
    for (field, bytes, each) in
        [("positions.squares", &squares, area), ("positions.out", &out, 2), ("moves", &moves, 2)]
    {
        if bytes.len() != count * each {
            let problem = format!("has {} bytes and needs {each} for each of the {count} in to_move", bytes.len());
            return Err(invalid_field(field, problem));
        }
    }

    let (mut winners, mut legal_moves) = (vec![0; count], vec![0; count * area.div_ceil(8)]);
    let rows = squares.chunks_mut(area).zip(legal_moves.chunks_mut(area.div_ceil(8))).zip(out.as_chunks_mut().0);
    for (at, (((squares, legal), out), &played)) in rows.zip(moves.as_chunks().0).enumerate().take_while(|_| !stop()) {
        let before = Packed { squares, to_move: to_move[at], out: u16::from_le_bytes(*out) };
        step(&mut position, before, u16::from_le_bytes(played)).map_err(|status| name_item(&status, at))?;
        let after = position.pack(squares);
        (to_move[at], *out) = (after.to_move, after.out.to_le_bytes());
        winners[at] = position.winner().map_or(0, Player::number) as u8;
        position.pack_legal_moves(legal);
    }
    Ok(pb::ApplyMovesResponse { positions: Some(pb::PackedPositions { squares, to_move, out }), winners, legal_moves })
}

fn step(position: &mut Position, before: Packed<'_>, played: u16) -> Result<(), Status> {
    position.unpack(before).map_err(invalid_position)?;
    let (index, area) = (usize::from(played), position.board().area());
    match played {
        NO_MOVE => Ok(()),
        _ if index < area => Ok(position.play(position.board().cell_at(index)).map_err(Error::from)?),
        _ => {
            Err(Reason::INVALID_CELL.status(format!("move {index} is off the board, whose last index is {}", area - 1)))
        }
    }
}
