use tonic::Request;

use super::pb::engine_service_server::EngineService;
use super::pb::{apply_move_request, describe_position_request, list_children_request};
use super::{Limits, Reply, batch, parse, pb, render, reply};
use crate::Preset;
use crate::service::{Error, offload, offload_batch};

pub(super) struct EngineApi(pub Limits);

#[tonic::async_trait]
impl EngineService for EngineApi {
    async fn apply_move(&self, request: Request<pb::ApplyMoveRequest>) -> Reply<pb::ApplyMoveResponse> {
        let pb::ApplyMoveRequest { subject, cell, wave_effects } = request.into_inner();
        let mut position = match subject {
            Some(apply_move_request::Subject::Position(position)) => parse::position(position)?,
            Some(apply_move_request::Subject::Notation(text)) => parse::notation(&text)?,
            None => return Err(parse::missing_subject("position or notation")),
        };
        let (cell, board) = (parse::cell(cell)?, position.board().clone());
        let response = offload(&board, move || {
            let cascade = position.play_recorded(cell, parse::wave_detail(wave_effects))?;
            Ok::<_, Error>(pb::ApplyMoveResponse {
                position: Some(render::position(&position)),
                waves: render::waves(position.board(), &cascade, wave_effects),
                wave_count: cascade.wave_count,
                waves_truncated: cascade.is_truncated(),
                notation: position.to_string(),
                legal_moves: render::legal_moves(&position),
            })
        });
        reply(response.await??)
    }

    async fn describe_position(
        &self,
        request: Request<pb::DescribePositionRequest>,
    ) -> Reply<pb::DescribePositionResponse> {
        let position = match request.into_inner().subject {
            Some(describe_position_request::Subject::Position(position)) => parse::position(position)?,
            Some(describe_position_request::Subject::Notation(text)) => parse::notation(&text)?,
            None => return Err(parse::missing_subject("position or notation")),
        };
        reply(pb::DescribePositionResponse {
            position: Some(render::position(&position)),
            notation: position.to_string(),
            legal_moves: render::legal_moves(&position),
            critical_masses: position.board().masses().iter().copied().map(u32::from).collect(),
            diagram: position.diagram(),
        })
    }

    async fn list_children(&self, request: Request<pb::ListChildrenRequest>) -> Reply<pb::ListChildrenResponse> {
        let pb::ListChildrenRequest { subject, page_token } = request.into_inner();
        let position = match subject {
            Some(list_children_request::Subject::Position(position)) => parse::position(position)?,
            Some(list_children_request::Subject::Notation(text)) => parse::notation(&text)?,
            None => return Err(parse::missing_subject("position or notation")),
        };
        reply(offload_batch(move || batch::list_children(&position, &page_token)).await??)
    }

    async fn apply_moves(&self, request: Request<pb::ApplyMovesRequest>) -> Reply<pb::ApplyMovesResponse> {
        let max_positions = self.0.max_batch_positions;
        reply(offload_batch(move || batch::apply_moves(request.into_inner(), max_positions)).await??)
    }

    async fn list_presets(&self, _: Request<pb::ListPresetsRequest>) -> Reply<pb::ListPresetsResponse> {
        let preset = |it: &Preset| pb::Preset { name: it.name().into(), board: Some(render::board(&it.board())) };
        reply(pb::ListPresetsResponse { presets: Preset::ALL.iter().map(preset).collect() })
    }
}
