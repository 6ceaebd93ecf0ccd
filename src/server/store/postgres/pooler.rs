//! Recognising a pooler that shares backends between its clients, which would lose our settings and our `LISTEN`.

use anyhow::{Result, ensure};
use tokio_postgres::Client;

/// A busy pooler may pass one round by chance.
const ROUNDS: usize = 4;

/// Fails unless each of two connections has a backend to itself. It only reads, so nothing is left on a shared backend.
///
/// A pooler that takes its backends in turn shows when one client asks twice. An idle one that always hands out the
/// same backend shows when the other client asks.
pub(super) async fn check_session_mode(one: &Client, other: &Client) -> Result<()> {
    let backends = [backend(one).await?, backend(other).await?];
    let mut are_private = backends[0] != backends[1];
    for at in [1, 0, 0, 1].repeat(ROUNDS) {
        are_private = are_private && backend([one, other][at]).await? == backends[at];
    }
    ensure!(
        are_private,
        "it is behind a pooler in transaction mode or statement mode: set pool_mode = session, or connect to \
         PostgreSQL directly"
    );
    Ok(())
}

pub(super) async fn backend(client: &Client) -> Result<i32> {
    Ok(client.query_typed_one("SELECT pg_backend_pid()", &[]).await?.get(0))
}
