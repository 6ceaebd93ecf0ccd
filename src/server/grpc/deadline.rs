//! A call's deadline. Tonic enforces it too, but answers CANCELLED, leaves streams running, and does not share what it read.

use std::time::{Duration, Instant};

use http::HeaderMap;
use tonic::Status;

use super::status::Reason;

/// Ours has to run out before tonic's.
const LEAD: Duration = Duration::from_millis(1);

#[derive(Clone, Copy)]
pub(super) struct Deadline {
    pub at: Instant,
    timeout: Duration,
}

impl Deadline {
    pub fn of(headers: &HeaderMap) -> Option<Self> {
        let text = headers.get("grpc-timeout")?.to_str().ok()?;
        let (count, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
        let unit = match unit {
            "H" => Duration::from_secs(3600),
            "M" => Duration::from_secs(60),
            "S" => Duration::from_secs(1),
            "m" => Duration::from_millis(1),
            "u" => Duration::from_micros(1),
            "n" => Duration::from_nanos(1),
            _ => return None,
        };
        let timeout = unit.checked_mul(count.parse().ok()?)?.saturating_sub(LEAD);
        Some(Self { at: Instant::now().checked_add(timeout)?, timeout })
    }

    /// When a search or a wait has to stop, for its answer to reach the caller in time.
    pub fn answer_by(self) -> Instant {
        self.at - (self.timeout / 10).clamp(Duration::from_millis(25), Duration::from_millis(250)).min(self.timeout / 2)
    }

    pub fn exceeded() -> Status {
        Reason::DEADLINE_EXCEEDED.status("the call's deadline has run out; a write may have landed all the same")
    }
}
