//! What an admin may do and see beyond other callers.

use tonic::{Request, Status};

use super::access::Admitted;
use super::calls::caller;
use super::parse;
use super::status::Reason;
use crate::game::{Authority, Caller};
use crate::server::service::RunToCompletion;

/// Whoever has made a call.
#[derive(Clone)]
pub(super) struct Actor {
    pub caller: Caller,
    pub is_admin: bool,
}

impl Actor {
    /// The admission layer has put both there.
    pub fn of<T>(request: &Request<T>) -> Self {
        Self { caller: caller(request), is_admin: request.extensions().get().is_some_and(Admitted::is_admin) }
    }

    /// A token that is given is checked, even an admin's, so that a script's mix-up stays an error.
    pub fn authority(&self, token: &str) -> Authority {
        if self.is_admin && token.is_empty() { Authority::Admin } else { Authority::Token(parse::token(token)) }
    }

    pub fn require_admin(&self, field: &str) -> Result<(), Status> {
        let refusal = || {
            Reason::ROLE_REQUIRED
                .status_with(format!("{field} needs the role admin"), [("role".into(), "admin".into())])
        };
        if self.is_admin { Ok(()) } else { Err(refusal()) }
    }

    /// Empty for anybody but an admin.
    pub fn key_of(&self, creator: &Caller) -> String {
        creator.key_name().filter(|_| self.is_admin).unwrap_or_default().into()
    }

    /// Does some work, and logs it if it took an admin and has succeeded. Hanging up does not escape the log.
    pub async fn act<T: Send + 'static>(
        &self,
        authority: Authority,
        act: &'static str,
        subject: String,
        work: impl Future<Output = Result<T, Status>> + Send + 'static,
    ) -> Result<T, Status> {
        if authority != Authority::Admin {
            return work.await;
        }
        let caller = self.caller.clone();
        RunToCompletion::new(async move {
            work.await.inspect(|_| tracing::info!(by = caller.as_str(), act, subject, "an admin has acted"))
        })
        .await
    }
}
