//! The parts of TournamentService's requests, into checked values.

use prost_types::Timestamp;
use tonic::Status;

use crate::api::pb;
use crate::game::{ChallengeTerms, TournamentId};
use crate::server::grpc::render::page_token;
use crate::server::grpc::status::invalid_field;
use crate::server::grpc::{Limits, parse};
use crate::server::paging::PageRequest;
use crate::server::service::Error;
use crate::server::service::Offer;
use crate::tournament::{Selection, check_bot_name, lookalike};

const DEFAULT_PAGE_SIZE: u32 = 100;
/// Small enough for a page of games among 16 bots with the longest names and versions to fit a default client.
const MAX_PAGE_SIZE: u32 = 500;
const MAX_NAMED_GAMES: usize = 10_000;

pub(super) fn tournament_id(text: &str) -> Result<TournamentId, Status> {
    Ok(TournamentId::parse(text).ok_or(Error::TournamentNotFound)?)
}

/// A page of a list that comes newest first.
pub(super) fn page_request(size: u32, token: &str) -> Result<PageRequest, Status> {
    let size = if size == 0 { DEFAULT_PAGE_SIZE } else { size.min(MAX_PAGE_SIZE) };
    Ok(PageRequest { before: parse::page_token(token)?, size })
}

/// A page of a list that is counted through from 0.
pub(super) struct Page {
    pub skip: u32,
    pub size: u32,
}

impl Page {
    pub fn parse(size: u32, token: &str) -> Result<Self, Status> {
        let PageRequest { before, size } = page_request(size, token)?;
        Ok(Self { skip: before.unwrap_or(0).min(i32::MAX.into()) as u32, size })
    }

    /// Its items out of `count`, and the token of the next page.
    pub fn of<T>(&self, count: usize, item: impl FnMut(u32) -> T) -> (Vec<T>, String) {
        let (end, count) = (self.skip + self.size, count as u32);
        (
            (self.skip..end.min(count)).map(item).collect(),
            if end < count { page_token(end.into()) } else { String::new() },
        )
    }
}

pub(super) fn check_new_name(field: &str, name: &str, limits: &Limits) -> Result<(), Status> {
    check_bot_name(name).map_err(|problem| invalid_field(field, problem))?;
    limits.check_name(field, name)?;
    if lookalike::is_blank(name) { Err(invalid_field(field, "has no visible character")) } else { Ok(()) }
}

pub(super) fn offer(request: pb::StreamTurnsRequest) -> Result<Offer, Status> {
    let terms = |pb::ChallengeTerms { boards, min_move_ms, max_move_ms, max_games }| {
        let boards = boards.iter().take(ChallengeTerms::MAX_BOARDS + 1).map(|board| parse::notation(board));
        let boards = boards.collect::<Result<_, _>>()?;
        Ok::<_, Status>(ChallengeTerms { boards, min_move_ms, max_move_ms, max_games }.completed()?)
    };
    Ok(Offer { ladder: request.ladder, challenges: request.challenges.map(terms).transpose()? })
}

pub(super) fn selection(selection: Option<pb::GameSelection>) -> Result<Selection, Status> {
    let pb::GameSelection { games, start_time, end_time } = selection.unwrap_or_default();
    let ms = |time: Timestamp| {
        let seconds = u64::try_from(time.seconds).unwrap_or(0);
        seconds.saturating_mul(1000).saturating_add(u64::try_from(time.nanos).unwrap_or(0).div_ceil(1_000_000))
    };
    let span = start_time.map_or(0, ms)..end_time.map_or(u64::MAX, ms);
    match (games.len(), start_time.or(end_time)) {
        (0, None) => Err(invalid_field("selection", "is missing: give games, or a start_time or an end_time")),
        (0, Some(_)) if span.is_empty() => Err(invalid_field("selection.end_time", "must be after start_time")),
        (0, Some(_)) => Ok(Selection::BeganMs(span)),
        (..=MAX_NAMED_GAMES, None) => Ok(Selection::Named(games)),
        (_, None) => Err(invalid_field("selection.games", format!("are at most {MAX_NAMED_GAMES}"))),
        (_, Some(_)) => Err(invalid_field("selection.games", "cannot be given together with a span of time")),
    }
}
