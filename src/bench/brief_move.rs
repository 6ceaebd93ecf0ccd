//! `Move`, reading no more of its answer than a random player needs. The server sends all of it as usual, but a load
//! generator on the same machine should take as little from the server as it can.

use http::uri::PathAndQuery;
use tonic::{Request, Status};

use crate::api::Connection;
use crate::api::pb;

/// Some fields of [`pb::Game`].
#[derive(prost::Message)]
#[prost(prost_path = "crate::api::wire")]
pub(super) struct BriefGame {
    #[prost(uint32, tag = "3")]
    pub ply: u32,
    #[prost(uint32, tag = "4")]
    pub last_sequence: u32,
    /// Empty once the game is over.
    #[prost(uint32, repeated, tag = "9")]
    pub legal_moves: Vec<u32>,
}

#[derive(prost::Message)]
struct BriefResponse {
    #[prost(message, required, tag = "1")]
    game: BriefGame,
}

pub(super) async fn play(connection: &Connection, request: pb::MoveRequest) -> Result<BriefGame, Status> {
    let response: BriefResponse = call(connection, "/chainreaction.v1.GameService/Move", Request::new(request)).await?;
    Ok(response.game)
}

/// Makes any call, and decodes only the fields that `Answer` has: none, if it is `()`.
pub(super) async fn call<Answer: prost::Message + Default + 'static>(
    connection: &Connection,
    path: &'static str,
    request: Request<impl prost::Message + 'static>,
) -> Result<Answer, Status> {
    let mut client = tonic::client::Grpc::new(connection.channel());
    client.ready().await.map_err(|error| Status::unavailable(error.to_string()))?;
    let response = client.unary(request, PathAndQuery::from_static(path), tonic_prost::ProstCodec::default());
    Ok(response.await?.into_inner())
}
