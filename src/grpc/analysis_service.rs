use std::sync::Arc;

use futures_util::stream::{self, BoxStream, StreamExt};
use tokio::sync::mpsc;
use tonic::{Request, Status};

use super::calls::{answer_by, caller};
use super::pb::analysis_service_server::AnalysisService;
use super::pb::review_game_request::Subject;
use super::{Reply, parse, pb, reply, searching};
use crate::search::{Limits, Review};
use crate::service::{Question, Service, offload, offload_text};

const MAX_REVIEW_NODES: u64 = 2_000_000;

pub(super) struct AnalysisApi(pub Arc<Service>);

#[tonic::async_trait]
impl AnalysisService for AnalysisApi {
    type StreamAnalysisStream = BoxStream<'static, Result<pb::StreamAnalysisResponse, Status>>;

    async fn stream_analysis(&self, request: Request<pb::StreamAnalysisRequest>) -> Reply<Self::StreamAnalysisStream> {
        let (service, caller, answer_by) = (self.0.clone(), caller(&request), answer_by(&request));
        let (position, effort, about) =
            searching::read(&service, request.into_inner().search.unwrap_or_default()).await?;
        // There is room for every depth, so the search never waits for the reader.
        let (progress, mut depths) = mpsc::channel(Limits::MAX_DEPTH as usize);
        let question = Question { position, effort, answer_by, progress: Some(progress) };
        // A task of its own gives up its place even if the reader stalls, and is aborted if the reader leaves.
        let search =
            tokio_util::task::AbortOnDropHandle::new(tokio::spawn(
                async move { service.suggest(caller, question).await },
            ));
        let message = move |suggestion, done| pb::StreamAnalysisResponse {
            result: Some(searching::answer(&suggestion, about)),
            done,
        };
        let so_far =
            stream::poll_fn(move |context| depths.poll_recv(context)).map(move |depth| Ok(message(depth, false)));
        let answer = async move { Ok(message(search.await.map_err(crate::service::Error::from)??, true)) };
        reply(so_far.chain(stream::once(answer)).boxed())
    }

    type ReviewGameStream = BoxStream<'static, Result<pb::ReviewGameResponse, Status>>;

    async fn review_game(&self, request: Request<pb::ReviewGameRequest>) -> Reply<Self::ReviewGameStream> {
        let (caller, request) = (caller(&request), request.into_inner());
        let nodes = searching::at_most("nodes", request.nodes, MAX_REVIEW_NODES)?.unwrap_or(Review::DEFAULT_NODES);
        self.0.check_analysis_allowed().await?;
        let record = match request.subject {
            Some(Subject::GameId(id)) => self.0.game_record(&parse::game_id(&id)?).await?,
            Some(Subject::Record(text)) => offload_text(text, parse::record).await??,
            None => return Err(parse::missing_subject("game_id or record")),
        };
        self.0.admit_review(caller)?;
        let start =
            (self.0.clone(), record.start().board().clone(), Review::new(record).skip(request.after_ply as usize));
        let verdicts = stream::try_unfold(start, move |(service, board, mut review)| async move {
            let (next, review) = offload(&board, move || (review.next(), review)).await?;
            let Some(turn) = next else { return Ok(None) };
            let verdict = service.judge(caller, turn.position, turn.cell, nodes).await?;
            let message = pb::ReviewGameResponse {
                ply: turn.ply,
                player: turn.player.number(),
                played: Some(searching::line(&verdict.played)),
                better: verdict.better.as_ref().map(searching::line),
                blunder: verdict.is_blunder(),
            };
            Ok(Some((message, (service, board, review))))
        });
        reply(verdicts.boxed())
    }
}
