//! What the gRPC specifications ask of a server, and HTTP/2 at our stated limits.

use std::time::Duration;

use futures_util::future::join_all;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tonic::codec::CompressionEncoding::{Deflate, Gzip};

use crate::harness::*;

const STREAMS: u32 = 10_000;

const DATA: u8 = 0;
const HEADERS: u8 = 1;
const RST_STREAM: u8 = 3;
const SETTINGS: u8 = 4;
const PING: u8 = 6;
const GOAWAY: u8 = 7;
const WINDOW_UPDATE: u8 = 8;
const END_STREAM: u8 = 1;

/// HTTP/2 by hand, for what no library lets a test send or see.
struct Frames {
    socket: TcpStream,
    unsent: Vec<u8>,
}

impl Frames {
    /// Returns once the server has given it all of its window.
    async fn connect(server: &Server) -> Self {
        let socket = TcpStream::connect(&server.address).await.unwrap();
        let mut frames = Self { socket, unsent: b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".into() };
        frames.add(SETTINGS, 0, 0, &[]);
        frames.add(WINDOW_UPDATE, 0, 0, &(1_u32 << 30).to_be_bytes());
        frames.send().await;
        while frames.read().await.0 != WINDOW_UPDATE {}
        frames
    }

    fn add(&mut self, kind: u8, flags: u8, stream: u32, payload: &[u8]) {
        let length = (payload.len() as u32).to_be_bytes();
        self.unsent.extend([&length[1..], &[kind, flags], &stream.to_be_bytes(), payload].concat());
    }

    fn open(&mut self, stream: u32, method: &str) {
        let path = format!("/chainreaction.v1.{method}");
        let headers =
            [(":method", "POST"), (":scheme", "http"), (":path", &path), ("content-type", "application/grpc")];
        let literal = |(name, value): (&str, &str)| {
            [&[0, name.len() as u8], name.as_bytes(), &[value.len() as u8], value.as_bytes()].concat()
        };
        self.add(HEADERS, 4, stream, &headers.map(literal).concat());
    }

    /// Sends its length and its bytes apart, and the end of the request apart again, as some clients do.
    fn finish(&mut self, stream: u32, message: &impl prost::Message) {
        self.add(DATA, 0, stream, &[&[0][..], &(message.encoded_len() as u32).to_be_bytes()].concat());
        self.add(DATA, 0, stream, &message.encode_to_vec());
        self.add(DATA, END_STREAM, stream, &[]);
    }

    async fn send(&mut self) {
        patiently(self.socket.write_all(&std::mem::take(&mut self.unsent))).await.unwrap();
    }

    /// The kind, the flags and the stream of the next frame, which must not be a GOAWAY.
    async fn read(&mut self) -> (u8, u8, u32) {
        let mut head = [0; 9];
        patiently(self.socket.read_exact(&mut head)).await.unwrap();
        let mut payload = vec![0; u32::from_be_bytes([0, head[0], head[1], head[2]]) as usize];
        patiently(self.socket.read_exact(&mut payload)).await.unwrap();
        assert_ne!(head[3], GOAWAY, "{}", String::from_utf8_lossy(&payload));
        (head[3], head[4], u32::from_be_bytes(*head[5..].first_chunk().unwrap()))
    }

    async fn expect_answers(&mut self, count: u32) {
        for _ in 0..count {
            while !matches!(self.read().await, (HEADERS, flags, _) if flags & END_STREAM != 0) {}
        }
    }
}

fn streams(count: u32) -> impl Iterator<Item = u32> {
    (0..count).map(|number| 2 * number + 1)
}

#[tokio::test]
async fn a_connection_takes_all_its_streams_at_once() {
    let server = Server::in_memory().await;
    let (table, mut frames) = (server.create(game("2x2")).await, Frames::connect(&server).await);

    streams(STREAMS).for_each(|stream| frames.open(stream, "GameService/StreamEvents"));
    streams(STREAMS).for_each(|stream| frames.finish(stream, &watch(&table)));
    frames.send().await;
    server.ok(table.resign(1)).await;

    frames.expect_answers(STREAMS).await;
}

#[tokio::test]
async fn a_connection_outlives_a_burst_of_cancelled_calls() {
    let server = Server::in_memory().await;
    let mut frames = Frames::connect(&server).await;

    for stream in streams(2000) {
        frames.open(stream, "EngineService/DescribePosition");
        frames.finish(stream, &describe("2x2"));
        frames.add(RST_STREAM, 0, stream, &8_u32.to_be_bytes());
    }
    frames.open(4001, "EngineService/DescribePosition");
    frames.finish(4001, &describe("2x2"));
    frames.send().await;

    while !matches!(frames.read().await, (DATA, _, 4001)) {}
}

#[tokio::test]
async fn a_connection_outlives_calls_that_are_refused_before_their_requests_arrive() {
    let server = Launch::in_memory().flag("--anonymous-role", "watch").start().await;
    let mut frames = Frames::connect(&server).await;

    streams(2000).for_each(|stream| frames.open(stream, "GameService/NewGame"));
    frames.send().await;
    frames.expect_answers(2000).await;
    streams(2000).for_each(|stream| frames.finish(stream, &game("2x2")));
    frames.open(4001, "EngineService/DescribePosition");
    frames.finish(4001, &describe("2x2"));
    frames.send().await;

    while !matches!(frames.read().await, (DATA, _, 4001)) {}
}

#[tokio::test]
async fn a_silent_connection_is_pinged_and_analysis_has_heartbeats_only_if_it_asks() {
    let server = Launch::in_memory().flag("--heartbeat-ms", "10").start().await;
    let mut frames = Frames::connect(&server).await;
    while frames.read().await.0 != PING {}
    let subject = Some(review_game_request::Subject::Record("chain-reaction record 1\nstart 9x6\n0,0".into()));

    for heartbeats in [false, true] {
        let analysis = StreamAnalysisRequest { search: Some(suggest("9x6", 400)), heartbeats };
        let review = ReviewGameRequest { subject: subject.clone(), nodes: 200_000, heartbeats, ..default() };
        let (mut analysis, mut review) = (server.ok(analysis).await, server.ok(review).await);
        let mut beats = [0; 2];
        while let Some(message) = patiently(analysis.message()).await.unwrap() {
            assert_ne!(message.heartbeat.is_some(), message.result.is_some());
            beats[0] += u32::from(message.heartbeat.is_some());
        }
        while let Some(message) = patiently(review.message()).await.unwrap() {
            assert_ne!(message.heartbeat.is_some(), message.played.is_some());
            beats[1] += u32::from(message.heartbeat.is_some());
        }
        assert_eq!(beats.map(|count| count > 0), [heartbeats; 2]);
    }
}

#[tokio::test]
async fn a_deadline_that_runs_out_on_the_server_says_so() {
    let server = Server::in_memory().await;
    let table = server.create(game("3x3")).await;
    // Over HTTP/1.1, where no client library enforces the deadline first.
    let call = async |method: &str, message: Vec<u8>, missing_bytes: usize| {
        let body = [&[0][..], &(message.len() as u32).to_be_bytes(), &message].concat();
        let head = format!(
            "POST /chainreaction.v1.GameService/{method} HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n\
             grpc-timeout: 200m\r\ncontent-type: application/grpc-web\r\ncontent-length: {}\r\n\r\n",
            body.len() + missing_bytes
        );
        server.http(&[head.as_bytes(), &body].concat()).await.replace(": ", ":")
    };

    let never_arrives = call("GetGame", Vec::new(), 1);
    let never_ends = call("StreamEvents", prost::Message::encode_to_vec(&watch(&table)), 0);

    for answer in join_all([never_arrives, never_ends]).await {
        assert!(
            answer.contains("grpc-status:4") && answer.contains("chainreaction-reason:DEADLINE_EXCEEDED"),
            "{answer}"
        );
    }
    let mut request = tonic::Request::new(suggest("9x6", 60_000));
    request.set_timeout(Duration::from_secs(3));
    assert!(server.ok(request).await.interrupted);
}

#[tokio::test]
async fn a_compressed_request_is_limited_by_its_inflated_size() {
    let server = Server::in_memory().await;

    for encoding in [Gzip, Deflate] {
        let mut client = engine_service_client::EngineServiceClient::new(server.channel()).send_compressed(encoding);

        let small = patiently(client.describe_position(describe("3x3"))).await.unwrap();
        let bomb = patiently(client.describe_position(describe(&" ".repeat(1 << 20)))).await;

        assert_eq!(small.into_inner(), server.ok(describe("3x3")).await);
        assert_refused(bomb, MESSAGE_TOO_LARGE);
    }
}

#[tokio::test]
async fn plain_http_gets_advice_and_probes_need_no_key() {
    let (launch, _) = Launch::in_memory().variable("CHAIN_REACTION_NO_WEB", "1").with_keys(["play"]);
    let server = launch.start().await;
    let path = "/chainreaction.v1.GameService/NewGame";

    for kind in ["application/json", "application/x-www-form-urlencoded", "application/grpc"] {
        let request = format!(
            "POST {path} HTTP/1.1\r\nconnection: close\r\ncontent-type: {kind}\r\ncontent-length: 2\r\n\r\n{{}}"
        );
        let answer = server.http(request.as_bytes()).await;
        assert!(answer.starts_with("HTTP/1.1 415") && answer.contains("grpcurl"), "{answer}");
    }
    assert!(server.http_get(path).await.contains("grpcurl"));
    for probe in ["/healthz", "/readyz"] {
        assert!(server.http_get(probe).await.starts_with("HTTP/1.1 200"));
    }
}
