use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, BoxStream, StreamExt};
use tokio::sync::mpsc;
use tonic::{Request, Status};

use super::calls::{answer_by, caller};
use super::{Reply, parse, pb, reply, searching};
use crate::api::pb::analysis_service_server::AnalysisService;
use crate::api::pb::review_game_request::Subject;
use crate::search::Limits;
use crate::search::Review;
use crate::search::Stop;
use crate::server::service::{Lane, SearchRequest, Service, replay_on};

pub(super) struct AnalysisApi(pub Arc<Service>);

type Messages<T> = BoxStream<'static, Result<T, Status>>;

/// Sends `heartbeat` whenever there has been no message for the interval, if there is one.
fn kept_alive<T: Clone + Send + 'static>(
    messages: Messages<T>,
    interval: Option<Duration>,
    heartbeat: T,
) -> Messages<T> {
    let Some(interval) = interval else { return messages };
    let next = move |(mut messages, heartbeat): (Messages<T>, T)| async move {
        let message = tokio::time::timeout(interval, messages.next()).await.unwrap_or(Some(Ok(heartbeat.clone())))?;
        Some((message, (messages, heartbeat)))
    };
    stream::unfold((messages, heartbeat), next).boxed()
}

#[tonic::async_trait]
impl AnalysisService for AnalysisApi {
    type StreamAnalysisStream = BoxStream<'static, Result<pb::StreamAnalysisResponse, Status>>;

    async fn stream_analysis(&self, request: Request<pb::StreamAnalysisRequest>) -> Reply<Self::StreamAnalysisStream> {
        let (service, caller, answer_by) = (self.0.clone(), caller(&request), answer_by(&request));
        let interval = request.get_ref().heartbeats.then(|| service.heartbeat());
        let (position, limits, about) =
            searching::read(&service, &caller, request.into_inner().search.unwrap_or_default()).await?;
        // There is room for every depth, so the search never waits for the reader.
        let (progress, mut depths) = mpsc::channel(Limits::MAX_DEPTH as usize);
        let search = SearchRequest { position, limits, answer_by, progress: Some(progress) };
        // A task of its own gives up its place even if the reader stalls, and is aborted if the reader leaves.
        let search =
            tokio_util::task::AbortOnDropHandle::new(tokio::spawn(
                async move { service.suggest(caller, search).await },
            ));
        let message = move |suggestion, done| pb::StreamAnalysisResponse {
            result: Some(searching::answer(&suggestion, about)),
            done,
            heartbeat: None,
        };
        let so_far =
            stream::poll_fn(move |context| depths.poll_recv(context)).map(move |depth| Ok(message(depth, false)));
        let answer = async move { Ok(message(search.await.map_err(crate::server::service::Error::from)??, true)) };
        let heartbeat = pb::StreamAnalysisResponse { heartbeat: Some(pb::Heartbeat {}), ..Default::default() };
        reply(kept_alive(so_far.chain(stream::once(answer)).boxed(), interval, heartbeat))
    }

    type ReviewGameStream = BoxStream<'static, Result<pb::ReviewGameResponse, Status>>;

    async fn review_game(&self, request: Request<pb::ReviewGameRequest>) -> Reply<Self::ReviewGameStream> {
        let (caller, request) = (caller(&request), request.into_inner());
        let nodes = searching::review_nodes(request.nodes)?;
        let (after_ply, interval) = (request.after_ply, request.heartbeats.then(|| self.0.heartbeat()));
        self.0.check_analysis_allowed().await?;
        let record = match request.subject {
            Some(Subject::GameId(id)) => self.0.game_record(&caller, &parse::game_id(&id)?).await?,
            Some(Subject::Record(text)) => Lane::Batches.run(&caller, move |stop| parse::record(&text, stop)).await??,
            None => return Err(parse::missing_subject("game_id or record")),
        };
        self.0.admit_review(&caller)?;
        let (board, mut review) = (record.start().board().clone(), Review::new(record));
        searching::recall(&mut review, request.earlier, after_ply);
        let start = (self.0.clone(), caller, board, review);
        let verdicts = stream::try_unfold(start, move |(service, caller, board, mut review)| async move {
            let next_turn = move |stop: Stop<'_>| (review.find(|turn| turn.ply > after_ply || stop()), review);
            let (next, mut review) = replay_on(&board, &caller, next_turn).await?;
            let Some(turn) = next else { return Ok(None) };
            let found = service.judge(caller.clone(), turn.position.clone(), turn.cell, nodes).await?;
            let message = searching::reviewed_move(review.conclude(&turn, found));
            Ok(Some((message, (service, caller, board, review))))
        });
        let heartbeat = pb::ReviewGameResponse { heartbeat: Some(pb::Heartbeat {}), ..Default::default() };
        reply(kept_alive(verdicts.boxed(), interval, heartbeat))
    }
}
