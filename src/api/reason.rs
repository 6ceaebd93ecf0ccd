//! Every error has an `ErrorInfo`, whose reason is promised for good.

use std::collections::HashMap;

use tonic::metadata::{MetadataMap, MetadataValue};
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::game::InvalidField;

const DOMAIN: &str = "chainreaction";
/// It repeats the reason, for clients that cannot decode the details.
pub(crate) const REASON_TRAILER: &str = "chainreaction-reason";

#[derive(Clone, Copy)]
pub(crate) struct Reason(Code, &'static str);

macro_rules! reasons {
    ($($code:ident: $($name:ident),+;)+) => {
        impl Reason {
            $($(pub const $name: Self = Self(Code::$code, stringify!($name));)+)+
            #[cfg(test)]
            const ALL: &[Self] = &[$($(Self::$name,)+)+];
        }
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
        TOURNAMENT_NOT_STARTED, TOURNAMENT_OVER, CANNOT_REPLAY, TOO_MANY_CORRECTIONS, BOT_AWAY, BOT_BUSY,
        BOT_TAKES_NO_CHALLENGES, CHALLENGE_DECLINED, GAME_STARTED, CANNOT_LEAVE, CANNOT_REMATCH;
    Aborted: PLY_AHEAD, PLY_PASSED, PLAYER_MISMATCH, GAME_CHANGED;
    AlreadyExists: REQUEST_ID_REUSED, BOT_NAME_TAKEN;
    OutOfRange: SEQUENCE_AHEAD;
    ResourceExhausted: RATE_LIMITED, TOO_MANY_CALLS,
        SEARCH_QUEUE_FULL, MESSAGE_TOO_LARGE, TOO_MANY_STREAMS, TOO_MANY_TOURNAMENTS, TOO_MANY_GAMES, TOO_MANY_BOTS,
        ENGINE_BUSY;
    Unavailable: STORE_UNAVAILABLE, SHUTTING_DOWN;
    Unimplemented: NOT_SUPPORTED;
    Internal: INTERNAL_ERROR;
    DeadlineExceeded: DEADLINE_EXCEEDED;
}

impl Reason {
    pub fn status(self, message: impl ToString) -> Status {
        self.status_with(message, [])
    }

    pub fn status_with(self, message: impl ToString, metadata: impl IntoIterator<Item = (String, String)>) -> Status {
        let details = ErrorDetails::with_error_info(self.1, DOMAIN, HashMap::from_iter(metadata));
        let mut trailers = MetadataMap::new();
        trailers.insert(REASON_TRAILER, MetadataValue::from_static(self.1));
        Status::with_error_details_and_metadata(self.0, message.to_string(), details, trailers)
    }
}

impl From<InvalidField> for Status {
    fn from(error: InvalidField) -> Self {
        Reason::INVALID_FIELD.status_with(&error, [("field".into(), error.field.clone())])
    }
}

pub(crate) fn invalid_field(field: impl Into<String>, problem: impl ToString) -> Status {
    InvalidField::new(field, problem).into()
}

/// The same error, about one item of a batch.
pub(crate) fn name_item(status: &Status, index: usize) -> Status {
    let reason = status.get_details_error_info().map(|info| info.reason).unwrap_or_default();
    let details = ErrorDetails::with_error_info(reason, DOMAIN, [("index".into(), index.to_string())]);
    let message = format!("item {index}: {}", status.message());
    Status::with_error_details_and_metadata(status.code(), message, details, status.metadata().clone())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_contract_lists_exactly_these_reasons() {
        let listed = (1..).map_while(|number| crate::api::pb::ErrorReason::try_from(number).ok());
        let listed: BTreeSet<_> = listed.map(|reason| reason.as_str_name()).collect();

        assert_eq!(listed, Reason::ALL.iter().map(|Reason(_, name)| *name).collect());
    }

    #[test]
    fn the_manual_lists_every_reason() {
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/api.md")).unwrap();
        for Reason(_, name) in Reason::ALL {
            assert!(manual.contains(&format!("`{name}`")), "{name} is missing from docs/api.md");
        }
    }
}
