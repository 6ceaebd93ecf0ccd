//! Aborting a game none of whose bots can start, so that moving second does not win it.

use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::future::join_all;
use futures_util::stream::FuturesUnordered;
use tokio::sync::mpsc;

use super::Organiser;
use crate::api::{call, pb};
use crate::runner::bot::{FailedStart, Pool};
use crate::system::say;

const REASON: &str = "none of its bots could be started";

/// Answers each bot that is about to forfeit because it cannot start. It does not end while there are bots.
pub(super) async fn settle(
    reports: &mut mpsc::Receiver<FailedStart>,
    organiser: &Organiser<'_>,
    pools: &[(String, Arc<Pool>)],
) {
    let mut settling = FuturesUnordered::new();
    loop {
        tokio::select! {
            Some(report) = reports.recv() => settling.push(async move {
                let is_aborted = abort_if_all_fail(&report, organiser, pools).await;
                report.answer(is_aborted);
            }),
            Some(()) = settling.next() => {}
            else => std::future::pending().await,
        }
    }
}

async fn abort_if_all_fail(report: &FailedStart, organiser: &Organiser<'_>, pools: &[(String, Arc<Pool>)]) -> bool {
    let pool_of = |name: &String| pools.iter().find(|(other, _)| other == name).map(|(_, pool)| pool);
    // A built-in or a remote bot has not failed, and wins.
    let Some(seated) = report.bots.iter().map(pool_of).collect::<Option<Vec<_>>>() else { return false };
    if join_all(seated.iter().map(|pool| report.is_shared_by(pool))).await.contains(&false) {
        return false;
    }
    let (connection, game_id) = (&organiser.server.connection, report.game_id());
    let request = pb::AbortGamesRequest {
        tournament_id: organiser.id.clone(),
        token: organiser.token.clone(),
        selection: Some(pb::GameSelection { games: vec![game_id.into()], ..Default::default() }),
        reason: REASON.into(),
        ..Default::default()
    };
    // Noted first, because the abort may end the run.
    seated.iter().for_each(|pool| pool.log.note_in(Some(game_id), format_args!("game {game_id} is aborted: {REASON}")));
    let aborted = call!(connection.tournaments().abort_games(request)).await;
    aborted.inspect_err(|refused| say!("warning: game {game_id} stands, although {REASON}: {refused}")).is_ok()
}
