//! Values into messages.

use prost_types::Timestamp;

use super::admin::Actor;
pub(super) use crate::api::convert::render_cell as cell;
use crate::api::convert::render_clock as clock;
use crate::api::pb;
use crate::engine::{Board, Cascade, Cell, Forfeit, Player, Position, PositionParts, Topology};
use crate::game::{Controller, Event, EventKind, GameState, GameSummary, OutReason, Seat, SeatPlan, Status};

/// Leaves room for the position within a default client's 4 MiB. Bursts alone take 3 MB at the very most.
const MAX_WAVE_BYTES: usize = 3_500_000;

pub(super) fn board(board: &Board) -> pb::Board {
    let topology = match board.topology() {
        Topology::Hex => pb::Topology::Hex,
        _ => pb::Topology::Grid,
    };
    let holes = board.holes().iter().copied().map(cell).collect();
    pb::Board { rows: board.rows(), cols: board.cols(), topology: topology.into(), holes }
}

pub(super) fn position(position: &Position) -> pb::Position {
    let PositionParts { board: shape, players, orbs, owners, to_move, out, winner, places } = position.into();
    pb::Position { board: Some(board(&shape)), players, orbs, owners, to_move, out, winner, places }
}

pub(super) fn legal_moves(position: &Position) -> Vec<u32> {
    let mut moves = Vec::with_capacity(position.board().area());
    moves.extend(position.legal_indices().map(|index| index as u32));
    moves
}

/// Every recorded wave's bursts. With effects, also whom each eliminated, and the changes of as many waves as fit.
pub(super) fn waves(board: &Board, cascade: &Cascade, with_effects: bool) -> Vec<pb::Wave> {
    let index = |cell: &Cell| u32::from(cell.row) * board.cols() + u32::from(cell.col);
    let size = |wave: &pb::Wave| prost::encoding::message::encoded_len(1, wave);
    let bursts = cascade.waves.iter().map(|wave| wave.bursts.iter().map(index).collect());
    let mut waves: Vec<_> = bursts.map(|bursts| pb::Wave { bursts, ..pb::Wave::default() }).collect();
    if with_effects {
        for (plain, wave) in waves.iter_mut().zip(&cascade.waves) {
            plain.eliminated = wave.eliminated.iter().copied().map(Player::number).collect();
        }
        let mut bytes: usize = waves.iter().map(size).sum();
        for (plain, wave) in waves.iter_mut().zip(&cascade.waves) {
            let (changed, orbs) = wave.changes.iter().map(|(cell, orbs)| (index(cell), u32::from(*orbs))).unzip();
            let full = pb::Wave { changed, orbs, ..plain.clone() };
            bytes += size(&full) - size(plain);
            if bytes > MAX_WAVE_BYTES {
                break;
            }
            *plain = full;
        }
    }
    waves
}

pub(super) fn timestamp(ms: u64) -> Option<Timestamp> {
    Some(Timestamp { seconds: (ms / 1000) as i64, nanos: (ms % 1000 * 1_000_000) as i32 })
}

pub(super) fn status(status: Status) -> i32 {
    match status {
        Status::Waiting => pb::GameStatus::Waiting,
        Status::Running => pb::GameStatus::Running,
        Status::Finished => pb::GameStatus::Finished,
    }
    .into()
}

pub(super) fn out_reason(reason: OutReason) -> i32 {
    match reason {
        OutReason::Eliminated => pb::OutReason::Eliminated,
        OutReason::Resigned => pb::OutReason::Resigned,
        OutReason::Forfeited(Forfeit::Timeout) => pb::OutReason::Timeout,
        OutReason::Forfeited(Forfeit::Absent) => pb::OutReason::Absent,
        OutReason::Forfeited(Forfeit::Crashed) => pb::OutReason::Crashed,
        OutReason::Forfeited(Forfeit::IllegalMove) => pb::OutReason::IllegalMove,
        OutReason::Forfeited(_) => pb::OutReason::Unspecified,
    }
    .into()
}

fn seats(seats: &[Seat], planned: &[SeatPlan]) -> Vec<pb::Seat> {
    let seat = |(seat, planned): (&Seat, &SeatPlan)| {
        let (kind, level) = match seat.controller {
            Controller::Host => (pb::SeatKind::Host, 0),
            Controller::Open => (pb::SeatKind::Open, 0),
            Controller::Bot => (pb::SeatKind::Bot, 0),
            Controller::Engine(level) => (pb::SeatKind::Engine, level.number()),
        };
        let out_reason = seat.out.map_or(0, out_reason);
        pb::Seat {
            name: seat.name.clone(),
            kind: kind.into(),
            level,
            vacant: seat.vacant,
            out_reason,
            clock: planned.clock.map(clock),
            version: planned.version.clone(),
        }
    };
    seats.iter().zip(planned).map(seat).collect()
}

pub(super) fn game(state: &GameState) -> Option<pb::Game> {
    Some(pb::Game {
        id: state.id.as_str().into(),
        position: Some(position(&state.position)),
        ply: Some(state.ply),
        last_move: state.last_move.map(cell),
        last_sequence: state.last_sequence,
        notation: state.position.to_string(),
        status: status(state.status()),
        seats: seats(&state.seats, &state.setup.plan.seats),
        labels: state.setup.plan.labels.clone(),
        legal_moves: if state.aborted.is_some() { Vec::new() } else { legal_moves(&state.position) },
        create_time: timestamp(state.setup.created_ms),
        clock: state.setup.plan.clock.map(clock),
        time_left_ms: state.time_left_ms(),
        unlisted: state.setup.plan.unlisted,
        diagram: state.position.diagram(),
        tournament_id: state.setup.creator.tournament_id().unwrap_or_default().into(),
        aborted: state.aborted.is_some(),
        abort_reason: state.aborted.as_deref().unwrap_or_default().into(),
        ladder: state.setup.is_ladder,
        opening_moves: state.setup.opening_moves(),
        clock_pause_ms: state.clock_pause_ms,
        rematch_of: state.setup.rematch_of.clone().unwrap_or_default(),
        ..Default::default()
    })
}

pub(super) fn summary(summary: GameSummary, reader: &Actor) -> pb::GameSummary {
    pb::GameSummary {
        id: summary.id.as_str().into(),
        status: status(summary.standing.status),
        board: Some(board(summary.setup.plan.start.board())),
        seats: seats(&summary.standing.seats, &summary.setup.plan.seats),
        labels: summary.setup.plan.labels,
        ply: Some(summary.ply),
        winner: summary.standing.winner.map_or(0, Player::number),
        create_time: timestamp(summary.setup.created_ms),
        update_time: timestamp(summary.updated_ms),
        aborted: summary.standing.aborted.is_some(),
        abort_reason: summary.standing.aborted.as_deref().unwrap_or_default().into(),
        tournament_id: summary.setup.creator.tournament_id().unwrap_or_default().into(),
        ladder: summary.setup.is_ladder,
        struck_reason: summary.struck,
        creator_key: reader.key_of(&summary.setup.creator),
    }
}

pub(super) fn page_token(key: i64) -> String {
    data_encoding::BASE64URL_NOPAD.encode(&key.to_be_bytes())
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct EventOptions {
    pub positions: bool,
    pub wave_effects: bool,
}

pub(super) fn event(event: Event, options: EventOptions) -> pb::Event {
    use pb::event::Kind;
    let kind = match event.kind {
        EventKind::GameStarted { setup, seats: taken } => Kind::GameStarted(pb::GameStarted {
            position: Some(position(&setup.plan.start)),
            seats: seats(&taken, &setup.plan.seats),
        }),
        EventKind::SeatTaken { player, name } => Kind::SeatTaken(pb::SeatTaken { player: player.number(), name }),
        EventKind::SeatFreed { player, name } => Kind::SeatFreed(pb::SeatFreed { player: player.number(), name }),
        EventKind::MovePlayed { player, cell: played, ply, is_opening, cascade, position: after } => {
            Kind::MovePlayed(pb::MovePlayed {
                player: player.number(),
                cell: Some(cell(played)),
                waves: waves(after.board(), &cascade, options.wave_effects),
                position: options.positions.then(|| position(&after)),
                ply,
                wave_count: cascade.wave_count,
                waves_truncated: cascade.is_truncated(),
                opening: is_opening,
            })
        }
        EventKind::PlayerOut { player, place, reason, position: after } => Kind::PlayerOut(pb::PlayerOut {
            player: player.number(),
            place,
            reason: out_reason(reason),
            position: after.as_ref().filter(|_| options.positions).map(position),
        }),
        EventKind::GameEnded { winner } => {
            Kind::GameEnded(pb::GameEnded { winner: winner.number(), ..Default::default() })
        }
        EventKind::GameAborted { reason } => {
            Kind::GameEnded(pb::GameEnded { winner: 0, aborted: true, abort_reason: (*reason).into() })
        }
    };
    pb::Event {
        sequence: event.sequence,
        time: timestamp(event.at_ms),
        time_left_ms: event.time_left_ms,
        kind: Some(kind),
    }
}

#[cfg(test)]
mod tests {
    use prost::Message;

    use super::*;
    use crate::engine::Wave;

    #[test]
    fn the_largest_list_of_waves_keeps_all_its_bursts_and_fits_a_default_client() {
        let board = Board::new(64, 64, Topology::Hex, &[]).unwrap();
        let corner = Cell::new(63, 63);
        let (mut wave, mut cascade) = (Wave::default(), Cascade::default());
        (wave.bursts, wave.changes) = (vec![corner], vec![(corner, 1); 7]);
        cascade.waves = vec![wave; Cascade::MAX_RECORDED_BURSTS];
        cascade.waves.last_mut().unwrap().eliminated.push(Player::from_index(1));

        let waves = waves(&board, &cascade, true);

        assert_eq!(waves.iter().filter(|wave| wave.bursts == [4095]).count(), Cascade::MAX_RECORDED_BURSTS);
        assert_eq!((waves[0].changed.len(), waves[waves.len() - 1].changed.len()), (7, 0));
        assert_eq!(waves[waves.len() - 1].eliminated, [2]);
        assert!(pb::MovePlayed { waves, ..Default::default() }.encoded_len() <= MAX_WAVE_BYTES);
    }
}
