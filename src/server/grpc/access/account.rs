//! One caller's role, and what they have used of their limits.

use std::sync::{Arc, PoisonError, RwLock};

use governor::clock::Clock;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tonic::Status;

use super::{Role, unknown_key};
use crate::game::Caller;
use crate::server::grpc::Limits;
use crate::server::grpc::status::Reason;

pub(in crate::server::grpc) struct Account {
    pub(super) caller: Caller,
    pub(super) key_name: Option<String>,
    role: RwLock<Option<Role>>,
    rate: DefaultDirectRateLimiter,
    calls_per_second: usize,
    pub(super) calls: ConcurrencyLimit,
    pub(super) bulk_calls: ConcurrencyLimit,
    pub(super) streams: ConcurrencyLimit,
}

impl Account {
    /// It has no role yet.
    pub(super) fn new(caller: Caller, key_name: Option<String>, limits: &Limits) -> Arc<Self> {
        Arc::new(Self {
            caller,
            key_name,
            role: RwLock::new(None),
            rate: RateLimiter::direct(Quota::per_second(limits.max_calls_per_second)),
            calls_per_second: limits.max_calls_per_second.get() as usize,
            calls: ConcurrencyLimit::for_calls("max-calls-per-caller", limits.max_calls_per_caller),
            bulk_calls: ConcurrencyLimit::for_calls("max-bulk-calls-per-caller", limits.max_bulk_calls_per_caller),
            streams: ConcurrencyLimit::for_streams("max-streams-per-caller", limits.max_streams_per_caller),
        })
    }

    pub(super) fn set_role(&self, role: Option<Role>) {
        *self.role.write().unwrap_or_else(PoisonError::into_inner) = role;
    }

    pub(super) fn is_admin(&self) -> bool {
        *self.role.read().unwrap_or_else(PoisonError::into_inner) == Some(Role::Admin)
    }

    pub(super) fn check_role(&self, needed: Role) -> Result<(), Status> {
        let role = *self.role.read().unwrap_or_else(PoisonError::into_inner);
        let metadata = || [("role".into(), needed.to_string())];
        match (role, &self.key_name) {
            _ if role >= Some(needed) => Ok(()),
            (_, None) => {
                let message = format!("this needs an API key with the role {needed}, as `authorization: Bearer KEY`");
                Err(Reason::API_KEY_MISSING.status_with(message, metadata()))
            }
            (Some(role), Some(_)) => {
                let message = format!("this needs the role {needed}, and the API key has the role {role}");
                Err(Reason::ROLE_REQUIRED.status_with(message, metadata()))
            }
            (None, Some(_)) => Err(unknown_key()),
        }
    }

    pub(super) fn check_rate(&self) -> Result<(), Status> {
        self.rate.check().map_err(|refusal| {
            let wait_ms = refusal.wait_time_from(self.rate.clock().now()).as_millis() + 1;
            let message = format!("more than {} calls a second: try again in {wait_ms} ms", self.calls_per_second);
            let wait = ("retry_after_ms".into(), wait_ms.to_string());
            Reason::RATE_LIMITED.past_limit("max-calls-per-second", self.calls_per_second, message, Some(wait))
        })
    }
}

/// A limit on how many of something may be open at once.
pub(super) struct ConcurrencyLimit {
    free: Arc<Semaphore>,
    flag: &'static str,
    limit: usize,
    of_streams: bool,
}

impl ConcurrencyLimit {
    fn for_calls(flag: &'static str, limit: usize) -> Self {
        Self { free: Arc::new(Semaphore::new(limit)), flag, limit, of_streams: false }
    }

    pub fn for_streams(flag: &'static str, limit: usize) -> Self {
        Self { of_streams: true, ..Self::for_calls(flag, limit) }
    }

    pub fn take(&self) -> Result<OwnedSemaphorePermit, Status> {
        self.free.clone().try_acquire_owned().map_err(|_| {
            let (reason, what) = if self.of_streams {
                (Reason::TOO_MANY_STREAMS, "streams are open")
            } else {
                (Reason::TOO_MANY_CALLS, "such calls await their answers")
            };
            reason.past_limit(self.flag, self.limit, format!("{} {what}, which is the most", self.limit), None)
        })
    }
}
