//! The messages of SuggestMove, which the analysis calls share.

use std::sync::Arc;
use std::time::Duration;

use tonic::Status;

use super::status::invalid_field;
use super::{parse, pb, render};
use crate::api::pb::suggest_move_request::Subject;
use crate::engine::Level;
use crate::engine::{Player, Position};
use crate::game::{Caller, Refusal};
use crate::search::{Cost, Grade, Limits, Line, Review, Verdict};
use crate::server::service::{Error, Service, Suggestion};

const DEFAULT_TIME: Duration = Duration::from_millis(500);
const MAX_NODES: u64 = 50_000_000;
const MAX_REVIEW_NODES: u64 = 2_000_000;
const MAX_LINES: u32 = 64;
const MAX_THREADS: u32 = 64;

/// `None` for 0, which means that the field was left out.
fn at_most<T: Copy + Default + Ord + std::fmt::Display>(field: &str, value: T, most: T) -> Result<Option<T>, Status> {
    if value > most {
        return Err(invalid_field(field, format!("is at most {most}, not {value}")));
    }
    Ok(Some(value).filter(|&value| value != T::default()))
}

/// Whom and what an answer is about.
#[derive(Clone, Copy)]
pub(super) struct About {
    pub player: Option<Player>,
    pub ply: Option<u32>,
}

pub(super) async fn read(
    service: &Arc<Service>,
    caller: &Caller,
    request: pb::SuggestMoveRequest,
) -> Result<(Position, Limits, About), Status> {
    let limits = limits(&request, service.max_search_time())?;
    service.check_analysis_allowed().await?;
    let (position, ply) = match request.subject {
        Some(Subject::GameId(id)) => {
            let state = service.game(caller, &parse::game_id(&id)?).await?;
            if state.aborted.is_some() {
                return Err(Error::from(Refusal::Aborted).into());
            }
            (state.position, Some(state.ply))
        }
        Some(Subject::Position(position)) => (parse::position(position)?, None),
        Some(Subject::Notation(text)) => (parse::notation(&text)?, None),
        None => return Err(parse::missing_subject("game_id, position or notation")),
    };
    let about = About { player: position.to_move(), ply };
    Ok((position, limits, about))
}

pub(super) fn limits(request: &pb::SuggestMoveRequest, max_time: Duration) -> Result<Limits, Status> {
    let time = at_most("time_ms", request.time_ms, max_time.as_millis() as u32)?;
    let depth = at_most("depth", request.depth, Limits::MAX_DEPTH)?;
    let nodes = at_most("nodes", request.nodes, MAX_NODES)?;
    let lines = at_most("lines", request.lines, MAX_LINES)?.unwrap_or(1) as usize;
    let threads = at_most("threads", request.threads, MAX_THREADS)?.unwrap_or(1) as usize;
    let seed = request.seed.unwrap_or_else(|| uuid::Uuid::new_v4().as_u64_pair().1);
    if request.level != 0 {
        let level = Level::try_from(request.level).map_err(|error| invalid_field("level", error))?;
        let others = [
            ("time_ms", time.is_some()),
            ("clock", request.clock.is_some()),
            ("depth", depth.is_some()),
            ("nodes", nodes.is_some()),
            ("lines", lines > 1),
            ("threads", threads > 1),
        ];
        return match others.into_iter().find(|&(_, given)| given) {
            Some((field, _)) => Err(invalid_field(field, "cannot be given together with level")),
            None => Ok(Limits::level(level).with_seed(seed)),
        };
    } else if time.is_some() && request.clock.is_some() {
        return Err(invalid_field("clock", "cannot be given together with time_ms"));
    }
    let unbounded = depth.is_none() && nodes.is_none();
    let time = time.map(milliseconds).or(unbounded.then_some(DEFAULT_TIME.min(max_time)));
    let limits = Limits::depth(depth.unwrap_or(Limits::MAX_DEPTH)).with_nodes(nodes.unwrap_or(u64::MAX));
    let limits = limits.with_lines(lines).with_threads(threads).with_seed(seed);
    Ok(match (request.clock, time) {
        (Some(clock), _) => limits.with_clock(milliseconds(clock.left_ms), milliseconds(clock.increment_ms)),
        (None, Some(time)) => limits.with_time(time),
        (None, None) => limits,
    })
}

fn milliseconds(ms: u32) -> Duration {
    Duration::from_millis(ms.into())
}

fn line(line: &Line) -> pb::Line {
    let forced = |sign: i32| line.forced_end().map_or(0, |moves| (moves * sign).max(0).cast_unsigned());
    pb::Line {
        cell: Some(render::cell(line.cell())),
        win_probability: Some(line.win_probability()),
        moves: line.moves().iter().copied().map(render::cell).collect(),
        wins_in: forced(1),
        loses_in: forced(-1),
    }
}

pub(super) fn answer(suggestion: &Suggestion, about: About) -> pb::SuggestMoveResponse {
    let analysis = &suggestion.analysis;
    pb::SuggestMoveResponse {
        cell: Some(render::cell(analysis.best_move())),
        ply: about.ply,
        player: about.player.map_or(0, Player::number),
        lines: analysis.lines().iter().map(line).collect(),
        depth: analysis.depth(),
        nodes: analysis.nodes(),
        time_ms: suggestion.time.as_millis() as u32,
        interrupted: suggestion.interrupted,
    }
}

pub(super) fn review_nodes(nodes: u64) -> Result<u64, Status> {
    Ok(at_most("nodes", nodes, MAX_REVIEW_NODES)?.unwrap_or(Review::DEFAULT_NODES))
}

/// Tells a review that is resumed what the caller knows of the moves that it skips.
pub(super) fn recall(review: &mut Review, earlier: Vec<pb::ReviewGameResponse>, after_ply: u32) {
    for verdict in earlier.into_iter().filter(|verdict| verdict.ply <= after_ply && !verdict.opening) {
        let (ply, loss, is_graded) = (verdict.ply, verdict.loss, verdict.grade != 0);
        if let (Some(player), Some(played)) = (Player::new(verdict.player), verdict.played) {
            review.note(player, Cost { ply, loss, is_graded, win_probability: played.win_probability() });
        }
    }
}

pub(super) fn reviewed_move(verdict: Verdict) -> pb::ReviewGameResponse {
    let grade = match verdict.found.grade() {
        None => pb::Grade::Unspecified,
        Some(Grade::Inaccuracy) => pb::Grade::Inaccuracy,
        Some(Grade::Mistake) => pb::Grade::Mistake,
        Some(Grade::Blunder) => pb::Grade::Blunder,
    };
    pb::ReviewGameResponse {
        ply: verdict.ply,
        player: verdict.player.number(),
        played: Some(line(&verdict.found.played)),
        better: verdict.found.better.as_ref().map(line),
        blunder: grade == pb::Grade::Blunder,
        heartbeat: None,
        grade: grade.into(),
        loss: verdict.found.loss(),
        opening: verdict.is_opening,
        turning_points: verdict.turning_points,
    }
}
