//! The API's enum values, as the commands print them.

use crate::grpc::pb;

pub(super) fn reason_name(reason: pb::OutReason) -> String {
    word(reason.as_str_name(), "OUT_REASON_")
}

/// `illegal-move` for `OUT_REASON_ILLEGAL_MOVE`.
pub(super) fn word(name: &str, prefix: &str) -> String {
    name.trim_start_matches(prefix).to_lowercase().replace('_', "-")
}
