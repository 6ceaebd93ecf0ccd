use tonic::Request;

use super::calls::caller;
use super::encoded::LargeAnswer;
use super::{Limits, Reply, batch, parse, pb, render, reply};
use crate::Preset;
use crate::api::pb::engine_service_server::EngineService;
use crate::api::pb::{apply_move_request, list_children_request};
use crate::server::service::{Error, Lane};

pub(super) struct EngineApi(pub Limits);

#[tonic::async_trait]
impl EngineService for EngineApi {
    async fn apply_move(&self, request: Request<pb::ApplyMoveRequest>) -> Reply<pb::ApplyMoveResponse> {
        let caller = caller(&request);
        let pb::ApplyMoveRequest { subject, cell, index, wave_effects } = request.into_inner();
        let mut position = match subject {
            Some(apply_move_request::Subject::Position(position)) => parse::position(position)?,
            Some(apply_move_request::Subject::Notation(text)) => parse::notation(&text)?,
            None => return Err(parse::missing_subject("position or notation")),
        };
        let cell = parse::target(cell, index)?.on(position.board()).map_err(Error::from)?;
        let is_quick = position.is_quick_move(cell);
        let mut apply = move || {
            let cascade = position.play_recorded(cell, parse::wave_detail(wave_effects)).map_err(Error::from)?;
            Ok(pb::ApplyMoveResponse {
                position: Some(render::position(&position)),
                waves: render::waves(position.board(), &cascade, wave_effects),
                wave_count: cascade.wave_count,
                waves_truncated: cascade.is_truncated(),
                notation: position.to_string(),
                legal_moves: render::legal_moves(&position),
            })
        };
        if is_quick {
            reply(apply()?)
        } else {
            LargeAnswer::admit(Lane::Positions, &caller).await?.reply(move |_| apply()).await
        }
    }

    async fn describe_position(
        &self,
        request: Request<pb::DescribePositionRequest>,
    ) -> Reply<pb::DescribePositionResponse> {
        let position = parse::described_position(request.into_inner())?;
        reply(pb::DescribePositionResponse {
            position: Some(render::position(&position)),
            notation: position.to_string(),
            legal_moves: render::legal_moves(&position),
            critical_masses: position.board().masses().iter().copied().map(u32::from).collect(),
            diagram: position.diagram(),
        })
    }

    async fn list_children(&self, request: Request<pb::ListChildrenRequest>) -> Reply<pb::ListChildrenResponse> {
        let caller = caller(&request);
        let pb::ListChildrenRequest { subject, page_token } = request.into_inner();
        let position = match subject {
            Some(list_children_request::Subject::Position(position)) => parse::position(position)?,
            Some(list_children_request::Subject::Notation(text)) => parse::notation(&text)?,
            None => return Err(parse::missing_subject("position or notation")),
        };
        let answer = LargeAnswer::admit(Lane::Positions, &caller).await?;
        answer.reply(move |stop| batch::list_children(&position, &page_token, stop)).await
    }

    async fn apply_moves(&self, request: Request<pb::ApplyMovesRequest>) -> Reply<pb::ApplyMovesResponse> {
        let (answer, max_positions) =
            (LargeAnswer::admit(Lane::Batches, &caller(&request)).await?, self.0.max_batch_positions);
        answer.reply(move |stop| batch::apply_moves(request.into_inner(), max_positions, stop)).await
    }

    async fn list_presets(&self, _: Request<pb::ListPresetsRequest>) -> Reply<pb::ListPresetsResponse> {
        let preset = |it: &Preset| pb::Preset { name: it.name().into(), board: Some(render::board(&it.board())) };
        reply(pb::ListPresetsResponse { presets: Preset::ALL.iter().map(preset).collect() })
    }
}
