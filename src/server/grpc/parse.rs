//! Messages into checked values. Everything that is malformed is refused here, before any game is looked up.

use tonic::Status;
use uuid::{Uuid, Variant, Version};

use super::status::{Reason, invalid_field, invalid_position};
use crate::api::convert::{coordinates, parse_clock as clock, parse_clock_of};
pub(super) use crate::api::convert::{parse_cell as cell, parse_notation as notation};
use crate::api::pb;
use crate::engine::Level;
use crate::engine::text::quote;
use crate::engine::{Board, Forfeit, Player, Position, PositionParts, Preset, Record, Step, Topology, WaveDetail};
use crate::game::{
    self, Controller, Digest, GameFilter, GameId, Plan, SeatPlan, Secret, Target, check_labels, check_name,
};
use crate::search::Stop;
use crate::server::paging::PageRequest;
use crate::server::service::Error;

const DEFAULT_PAGE_SIZE: u32 = 50;
const MAX_PAGE_SIZE: u32 = 100;

type Result<T> = std::result::Result<T, Status>;

/// Parse it after the other fields: an id that cannot exist is an unknown game, not a malformed request.
pub(super) fn game_id(text: &str) -> Result<GameId> {
    Ok(GameId::parse(text).ok_or(Error::GameNotFound)?)
}

pub(super) fn token(text: &str) -> Option<Digest> {
    (!text.is_empty()).then(|| Digest::of(text))
}

pub(super) fn request_id(text: &str) -> Result<Option<Secret>> {
    match Uuid::try_parse(text) {
        _ if text.is_empty() => Ok(None),
        Ok(id) if id.get_version() == Some(Version::Random) && id.get_variant() == Variant::RFC4122 => {
            Ok(Some(Secret(id.into_bytes())))
        }
        _ => Err(invalid_field("request_id", "must be a random (version 4) UUID, because tokens derive from it")),
    }
}

pub(super) fn target(given: Option<pb::Cell>, index: Option<u32>) -> Result<Target> {
    match (given, index) {
        (Some(_), None) => cell(given).map(Target::Cell),
        (None, Some(index)) => Ok(Target::Index(index)),
        (None, None) => {
            Err(Reason::INVALID_CELL.status("cell is missing: give its row and col, from 0, or give index"))
        }
        (Some(_), Some(_)) => Err(Reason::INVALID_CELL.status("give cell or index, not both")),
    }
}

pub(super) fn player(field: &str, number: u32) -> Result<Player> {
    Player::new(number).ok_or_else(|| invalid_field(field, format!("must be 1 to 16, not {number}")))
}

pub(super) fn board(board: pb::Board) -> Result<Board> {
    let invalid = |message: String| Reason::INVALID_BOARD.status(message);
    let topology = match pb::Topology::try_from(board.topology) {
        Ok(pb::Topology::Unspecified | pb::Topology::Grid) => Topology::Grid,
        Ok(pb::Topology::Hex) => Topology::Hex,
        Err(_) => return Err(invalid(format!("topology {} is unknown", board.topology))),
    };
    let holes = board.holes.iter().enumerate();
    let holes = holes.map(|(at, &hole)| coordinates(hole).map_err(|problem| invalid(format!("holes[{at}] {problem}"))));
    Board::new(board.rows, board.cols, topology, &holes.collect::<Result<Vec<_>>>()?)
        .map_err(|error| invalid(error.to_string()))
}

pub(super) fn position(position: pb::Position) -> Result<Position> {
    let pb::Position { board: shape, players, orbs, owners, to_move, out, winner, places } = position;
    let board = board(shape.ok_or_else(|| Reason::INVALID_POSITION.status("the position has no board"))?)?;
    PositionParts { board, players, orbs, owners, to_move, out, winner, places }.try_into().map_err(invalid_position)
}

pub(super) fn described_position(request: pb::DescribePositionRequest) -> Result<Position> {
    match request.subject {
        Some(pb::describe_position_request::Subject::Position(message)) => position(message),
        Some(pb::describe_position_request::Subject::Notation(text)) => notation(&text),
        None => Err(missing_subject("position or notation")),
    }
}

pub(super) fn missing_subject(choices: &str) -> Status {
    invalid_field("subject", format!("is missing: give {choices}"))
}

fn invalid_record(error: impl std::error::Error) -> Status {
    Reason::INVALID_RECORD.status(format!("record: {error}"))
}

pub(super) fn record(text: &str, stop: Stop<'_>) -> Result<Record> {
    Record::parse_until(text, stop).map_err(invalid_record)
}

pub(super) fn imported_game(text: &str, stop: Stop<'_>) -> Result<(Plan, Vec<Step>)> {
    let record = record(text, stop)?;
    Ok((Plan::from_record(&record).map_err(invalid_record)?, record.steps().to_vec()))
}

pub(super) fn wave_detail(effects: bool) -> WaveDetail {
    if effects { WaveDetail::Effects } else { WaveDetail::Bursts }
}

pub(super) fn plan(mut request: pb::NewGameRequest) -> Result<Plan> {
    let start = starting_position(&mut request)?;
    let seats = request.seats.into_iter().enumerate().map(|(at, seat)| seat_plan(at, seat));
    let (clock, unlisted) = (clock(request.clock)?, request.unlisted);
    checked_seats(Plan { clock, unlisted, ..Plan::new(start, seats.collect::<Result<_>>()?, request.labels)? })
}

fn checked_seats(plan: Plan) -> Result<Plan> {
    for (at, seat) in plan.seats.iter().enumerate() {
        let is_bot = seat.controller == Controller::Bot;
        let (field, problem) = match seat {
            SeatPlan { clock: Some(_), .. } if plan.clock.is_none() => ("clock", "needs a game that has a clock too"),
            _ if is_bot && seat.name.is_empty() => ("name", "is missing: give that of a registered bot"),
            _ if is_bot && plan.bots().any(|(other, name)| other.index() < at && name == seat.name) => {
                ("name", "is that of a bot that has a seat already")
            }
            _ => continue,
        };
        return Err(invalid_field(format!("seats[{at}].{field}"), problem));
    }
    Ok(plan)
}

/// An imported game's plan, with the seats that the request has for it, if any.
pub(super) fn reseated(plan: Plan, seats: Vec<pb::Seat>) -> Result<Plan> {
    if seats.is_empty() {
        return Ok(plan);
    }
    let seat = |(at, seat)| match (seat_plan(at, seat)?, plan.seats.get(at)) {
        (SeatPlan { controller: Controller::Open | Controller::Bot, .. }, _) => {
            Err(invalid_field(format!("seats[{at}].kind"), "cannot be open or a bot in an imported game"))
        }
        (seat, Some(recorded)) if seat.name.is_empty() => Ok(SeatPlan { name: recorded.name.clone(), ..seat }),
        (seat, _) => Ok(seat),
    };
    let seats = seats.into_iter().enumerate().map(seat).collect::<Result<_>>()?;
    checked_seats(Plan::new(plan.start, seats, plan.labels)?)
}

pub(super) fn fault(reason: i32) -> Result<Option<Forfeit>> {
    match pb::OutReason::try_from(reason) {
        Ok(pb::OutReason::Unspecified | pb::OutReason::Resigned) => Ok(None),
        Ok(pb::OutReason::Crashed) => Ok(Some(Forfeit::Crashed)),
        Ok(pb::OutReason::IllegalMove) => Ok(Some(Forfeit::IllegalMove)),
        _ => Err(invalid_field("reason", "must be RESIGNED, CRASHED or ILLEGAL_MOVE: the server gives the others")),
    }
}

fn starting_position(request: &mut pb::NewGameRequest) -> Result<Position> {
    let sources = [
        ("board", request.board.is_some()),
        ("preset", !request.preset.is_empty()),
        ("start", request.start.is_some()),
        ("notation", !request.notation.is_empty()),
    ];
    let mut given = sources.into_iter().filter_map(|(field, given)| given.then_some(field));
    if let (Some(first), Some(second)) = (given.next(), given.next()) {
        return Err(invalid_field(second, format!("cannot be given together with {first}")));
    }
    let start = match request.start.take() {
        Some(start) => position(start)?,
        None if !request.notation.is_empty() => notation(&request.notation)?,
        None => {
            let players = [request.players, request.seats.len() as u32].into_iter().find(|&count| count != 0);
            let board = request.board.take().map_or_else(|| preset(&request.preset), board)?;
            Position::new(board, players.unwrap_or(2)).map_err(invalid_position)?
        }
    };
    let players = start.players().len() as u32;
    if ![0, players].contains(&request.players) {
        let message = format!("players is {}, but the starting position has {players}", request.players);
        return Err(Reason::INVALID_PLAYERS.status(message));
    }
    if start.winner().is_some() {
        return Err(Reason::INVALID_POSITION.status("a game cannot start from a finished position"));
    }
    Ok(start)
}

fn preset(name: &str) -> Result<Board> {
    let preset = if name.is_empty() { Some(Preset::CLASSIC) } else { Preset::named(name) };
    let unknown = || format!("preset {} is unknown: choose from {}", quote(name), Preset::names());
    preset.map(Preset::board).ok_or_else(|| Reason::INVALID_BOARD.status(unknown()))
}

fn seat_plan(at: usize, seat: pb::Seat) -> Result<SeatPlan> {
    let invalid =
        |field: &str, problem: &dyn ToString| invalid_field(format!("seats[{at}].{field}"), problem.to_string());
    let controller = match (pb::SeatKind::try_from(seat.kind), seat.level) {
        (Ok(pb::SeatKind::Unspecified | pb::SeatKind::Host), 0) => Controller::Host,
        (Ok(pb::SeatKind::Open), 0) => Controller::Open,
        (Ok(pb::SeatKind::Engine), 0) => Controller::Engine(Level::DEFAULT),
        (Ok(pb::SeatKind::Unspecified | pb::SeatKind::Engine), level) => {
            Controller::Engine(level.try_into().map_err(|error| invalid("level", &error))?)
        }
        (Ok(pb::SeatKind::Bot), 0) => Controller::Bot,
        (Ok(_), _) => return Err(invalid("level", &"is only for engine seats")),
        (Err(_), _) => return Err(invalid("kind", &"is unknown")),
    };
    Ok(SeatPlan {
        clock: parse_clock_of(&format!("seats[{at}]."), seat.clock)?,
        ..SeatPlan::new(seat.name, controller)
    })
}

pub(super) fn game_query(request: pb::ListGamesRequest) -> Result<(GameFilter, pb::GameOrder, PageRequest)> {
    let status = match pb::GameStatus::try_from(request.status) {
        Ok(pb::GameStatus::Unspecified) => None,
        Ok(pb::GameStatus::Waiting) => Some(game::Status::Waiting),
        Ok(pb::GameStatus::Running) => Some(game::Status::Running),
        Ok(pb::GameStatus::Finished) => Some(game::Status::Finished),
        Err(_) => return Err(invalid_field("status", "is unknown")),
    };
    check_labels(&request.labels)?;
    let size = if request.page_size == 0 { DEFAULT_PAGE_SIZE } else { request.page_size.min(MAX_PAGE_SIZE) };
    check_name(&request.player).map_err(|problem| invalid_field("player", problem))?;
    let order = request.order.try_into().map_err(|_| invalid_field("order", "is unknown"))?;
    let player = Some(request.player).filter(|name| !name.is_empty()).map(|name| [name.clone(), name]);
    Ok((
        GameFilter { status, labels: request.labels, player },
        order,
        PageRequest { before: page_token(&request.page_token)?, size },
    ))
}

/// The reverse of [`super::render::page_token`].
pub(super) fn page_token(text: &str) -> Result<Option<i64>> {
    if text.is_empty() {
        return Ok(None);
    }
    let bytes = data_encoding::BASE64URL_NOPAD.decode(text.as_bytes()).ok().and_then(|bytes| bytes.try_into().ok());
    let key = bytes.map(i64::from_be_bytes).filter(|key| (0..1 << 48).contains(key));
    key.map(Some).ok_or_else(|| invalid_field("page_token", "is not the next_page_token of an earlier page"))
}
