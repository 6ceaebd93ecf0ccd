//! What surrounds the calls: health, reflection, spans, and requests that reach no handler.

use prost::Message;
use prost_types::FileDescriptorProto;
use tonic::Status;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tonic_reflection::pb::v1::ServerReflectionRequest;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;

use crate::harness::*;

const SERVICES: [&str; 2] = ["chainreaction.v1.GameService", "chainreaction.v1.EngineService"];

async fn reflect(server: &Server, question: MessageRequest) -> MessageResponse {
    let request = ServerReflectionRequest { host: String::new(), message_request: Some(question) };
    let mut client = ServerReflectionClient::new(server.channel());
    let mut answers = patiently(client.server_reflection_info(futures_util::stream::iter([request]))).await.unwrap();
    patiently(answers.get_mut().message()).await.unwrap().unwrap().message_response.unwrap()
}

async fn file_with(server: &Server, symbol: &str) -> FileDescriptorProto {
    match reflect(server, MessageRequest::FileContainingSymbol(symbol.into())).await {
        MessageResponse::FileDescriptorResponse(files) => Message::decode(&*files.file_descriptor_proto[0]).unwrap(),
        other => panic!("{other:?}"),
    }
}

/// Sends a message whose first field holds these bytes.
async fn call_raw(server: &Server, path: &'static str, bytes: Vec<u8>) -> Result<(), Status> {
    let mut client = tonic::client::Grpc::new(server.channel());
    client.ready().await.unwrap();
    let call = client.unary(tonic::Request::new(bytes), path.parse().unwrap(), tonic_prost::ProstCodec::default());
    patiently(call).await.map(tonic::Response::into_inner)
}

#[tokio::test]
async fn the_server_and_each_service_report_their_health() {
    let server = Server::in_memory().await;
    let mut health = HealthClient::new(server.channel());

    for service in SERVICES.into_iter().chain([""]) {
        let answer = patiently(health.check(HealthCheckRequest { service: service.into() })).await.unwrap();

        assert_eq!(answer.get_ref().status(), ServingStatus::Serving);
    }
}

#[tokio::test]
async fn reflection_lists_the_services() {
    let server = Server::in_memory().await;

    let answer = reflect(&server, MessageRequest::ListServices(String::new())).await;

    let MessageResponse::ListServicesResponse(list) = answer else { panic!("{answer:?}") };
    for name in SERVICES.into_iter().chain(["grpc.health.v1.Health"]) {
        assert!(list.service.iter().any(|service| service.name == name), "{name}");
    }
}

#[tokio::test]
async fn reflection_has_comments_and_the_type_of_error_details() {
    let server = Server::in_memory().await;

    let locations = file_with(&server, SERVICES[0]).await.source_code_info.unwrap().location;

    assert!(locations.iter().any(|location| location.leading_comments().contains("Drops an orb")));
    assert_eq!(file_with(&server, "google.rpc.ErrorInfo").await.package(), "google.rpc");
}

#[tokio::test]
async fn each_call_is_logged_once_in_a_span_that_names_its_method() {
    let server = Launch::in_memory().variable("RUST_LOG", "chain_reaction=debug").start().await;

    server.ok(describe("3x3")).await;

    let log = server.launch.log();
    assert_eq!(log.matches("call{method=\"/chainreaction.v1.EngineService/DescribePosition\"}").count(), 1, "{log}");
}

#[tokio::test]
async fn an_oversized_request_is_refused_and_the_connection_lives_on() {
    let server = Server::in_memory().await;
    let huge = "x".repeat(4 << 20);

    server.refuses(import(&huge), MESSAGE_TOO_LARGE).await;
    server.refuses(describe(&huge), MESSAGE_TOO_LARGE).await;
}

#[tokio::test]
async fn an_undecodable_request_is_the_callers_fault() {
    let server = Server::in_memory().await;

    let not_utf8 = call_raw(&server, "/chainreaction.v1.GameService/GetGame", vec![0xff]).await;
    let not_a_board = call_raw(&server, "/chainreaction.v1.GameService/NewGame", vec![0xff]).await;

    assert!(assert_refused(not_utf8, MALFORMED_REQUEST).contains("game_id"));
    assert!(assert_refused(not_a_board, MALFORMED_REQUEST).contains("board"));
}

#[tokio::test]
async fn an_unknown_method_has_a_reason_too() {
    let server = Server::in_memory().await;

    for path in ["/chainreaction.v1.GameService/Castle", "/chess.v1.GameService/Move"] {
        assert_refused(call_raw(&server, path, Vec::new()).await, NOT_SUPPORTED);
    }
}
