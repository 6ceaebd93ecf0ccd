//! The promised errors, written out apart from the server's own list so that a change there fails here.

use std::fmt::Debug;

use tonic::{Code, Status};
use tonic_types::StatusExt;

#[derive(Clone, Copy)]
pub struct Reason(Code, &'static str);

macro_rules! reasons {
    ($($code:ident: $($name:ident),+;)+) => {
        $($(pub const $name: Reason = Reason(Code::$code, stringify!($name));)+)+
    };
}

reasons! {
    InvalidArgument: INVALID_BOARD, INVALID_PLAYERS, INVALID_POSITION, INVALID_NOTATION, INVALID_RECORD, INVALID_CELL,
        INVALID_FIELD, BATCH_TOO_LARGE, MALFORMED_REQUEST;
    NotFound: GAME_NOT_FOUND, JOIN_CODE_NOT_FOUND, TOURNAMENT_NOT_FOUND, BOT_NOT_FOUND;
    Unauthenticated: TOKEN_MISSING, API_KEY_MISSING, API_KEY_INVALID;
    PermissionDenied: TOKEN_INVALID, SEAT_TOKEN_REQUIRED, HOST_TOKEN_REQUIRED, ANALYSIS_FORBIDDEN, ROLE_REQUIRED,
        ORIGIN_NOT_ALLOWED, BOT_BANNED;
    FailedPrecondition: NOT_YOUR_TURN, OPPONENTS_CELL, GAME_OVER, GAME_NOT_STARTED, ALREADY_OUT, SEAT_TAKEN,
        TOURNAMENT_NOT_STARTED, TOURNAMENT_OVER, CANNOT_REPLAY, BOT_AWAY, BOT_BUSY, BOT_TAKES_NO_CHALLENGES,
        CHALLENGE_DECLINED, GAME_STARTED, CANNOT_LEAVE, CANNOT_REMATCH;
    Aborted: PLY_AHEAD, PLY_PASSED, PLAYER_MISMATCH, GAME_CHANGED;
    AlreadyExists: REQUEST_ID_REUSED, BOT_NAME_TAKEN;
    OutOfRange: SEQUENCE_AHEAD;
    ResourceExhausted: RATE_LIMITED, TOO_MANY_CALLS,
        SEARCH_QUEUE_FULL, MESSAGE_TOO_LARGE, TOO_MANY_STREAMS, TOO_MANY_TOURNAMENTS, TOO_MANY_GAMES, TOO_MANY_BOTS,
        ENGINE_BUSY;
    Unavailable: STORE_UNAVAILABLE, SHUTTING_DOWN;
    Unimplemented: NOT_SUPPORTED;
    Internal: INTERNAL_ERROR;
}

/// Returns the message.
#[track_caller]
pub fn assert_refused(result: Result<impl Debug, Status>, Reason(code, reason): Reason) -> String {
    let status = result.expect_err(reason);
    let info = status.get_details_error_info().unwrap_or_else(|| panic!("no ErrorInfo on {status:?}"));
    assert_eq!((status.code(), &*info.reason, &*info.domain), (code, reason, "chainreaction"), "{}", status.message());
    assert_ne!(status.message(), "");
    assert_eq!(status.metadata().get("chainreaction-reason").unwrap(), reason);
    status.message().into()
}

/// Expects exactly one of some racing calls to succeed, and returns its reply.
#[track_caller]
pub fn assert_one_wins<T: Debug>(results: Vec<Result<T, Status>>, others: Reason) -> T {
    let (mut won, lost): (Vec<_>, Vec<_>) = results.into_iter().partition(Result::is_ok);
    assert_eq!(won.len(), 1, "{won:?}");
    for result in lost {
        assert_refused(result, others);
    }
    won.remove(0).unwrap()
}
