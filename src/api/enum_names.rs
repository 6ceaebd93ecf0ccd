//! The API's enum values, as the commands print them.

use crate::api::pb;

pub(crate) fn reason_name(reason: pb::OutReason) -> String {
    word(reason.as_str_name(), "OUT_REASON_")
}

/// `illegal-move` for `OUT_REASON_ILLEGAL_MOVE`.
pub(crate) fn word(name: &str, prefix: &str) -> String {
    name.trim_start_matches(prefix).to_lowercase().replace('_', "-")
}
