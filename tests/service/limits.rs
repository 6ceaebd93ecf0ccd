//! The limits that flags set, and how callers share what there is.

use futures_util::future::join_all;
use tokio::task::JoinSet;
use tonic::Status;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;
use tonic_types::StatusExt;

use crate::harness::*;

#[track_caller]
fn assert_past(result: Result<impl std::fmt::Debug, Status>, reason: Reason, flag: &str, limit: usize) {
    let metadata = result.as_ref().unwrap_err().get_details_error_info().unwrap().metadata;
    assert!(assert_refused(result, reason).contains(&format!("--{flag}")));
    assert_eq!((&*metadata["flag"], &metadata["limit"]), (flag, &limit.to_string()));
}

/// Two callers on one connection.
async fn two_callers(launch: Launch) -> (Server, Client, Client) {
    let (launch, keys) = launch.with_keys(["play"; 2]);
    let server = launch.start().await;
    let [one, other] = keys.map(|key| server.with_key(&key));
    (server, one, other)
}

/// Outlasts [`PATIENCE`].
fn endless() -> SuggestMoveRequest {
    suggest("20x20", 60_000)
}

fn review(record: &str) -> ReviewGameRequest {
    let subject = Some(review_game_request::Subject::Record(record.into()));
    ReviewGameRequest { subject, nodes: 50, ..default() }
}

/// Begins a call, and never sends its request.
async fn stall(client: Client, path: &'static str) -> Result<(), Status> {
    let (mut grpc, codec) = (tonic::client::Grpc::new(client.channel()), tonic_prost::ProstCodec::<(), ()>::default());
    grpc.ready().await.unwrap();
    let request = tonic::Request::new(futures_util::stream::pending());
    grpc.client_streaming(request, path.parse().unwrap(), codec).await.map(tonic::Response::into_inner)
}

async fn short_record(client: &Client) -> String {
    let table = client.create(game("2x2")).await;
    client.play(&table, &SHORTEST_GAME).await;
    client.export(&table).await
}

#[tokio::test]
async fn only_bulk_calls_take_large_requests() {
    let server = Launch::in_memory().flag("--max-bulk-request-bytes", "200000").start().await;
    let record = short_record(&server).await;
    let padded = |bytes| format!("{record}{}", "\n".repeat(bytes));

    let empty_seats = NewGameRequest { seats: vec![default(); 40_000], ..default() };
    assert_past(server.call(empty_seats).await, MESSAGE_TOO_LARGE, "max-request-bytes", 65_536);
    server.ok(import(&padded(100_000))).await;
    server.ok(review(&padded(100_000))).await;
    assert_past(server.call(import(&padded(200_000))).await, MESSAGE_TOO_LARGE, "max-bulk-request-bytes", 200_000);
}

#[tokio::test]
async fn the_largest_game_that_can_be_asked_for_fits_the_default() {
    let server = Server::in_memory().await;
    let wide = |first: u32, length| char::from_u32(0x1f600 + first).unwrap().to_string().repeat(length);

    server
        .create(NewGameRequest {
            start: server.ok(describe("64x64 players=16")).await.position,
            seats: (0..16).map(|at| host_seat(&wide(at, 64))).collect(),
            labels: (0..16).map(|at| (wide(at, 64), wide(at, 256))).collect(),
            ..default()
        })
        .await;
}

#[tokio::test]
async fn names_labels_batches_and_searches_can_be_held_shorter() {
    let launch =
        Launch::in_memory().flag("--max-name-chars", "3").flag("--max-labels", "1").flag("--max-label-chars", "2");
    let server = launch.flag("--max-batch-positions", "2").flag("--max-search-ms", "20").start().await;
    let labelled = |pairs| NewGameRequest { labels: labels(pairs), ..seated("3x3", [host_seat("Zoë"), open_seat()]) };
    let table = server.create(labelled(&[("abc", "éé")])).await;
    let long = "longer than 3";

    server.refuses_naming(seated("3x3", [host_seat("four"), open_seat()]), INVALID_FIELD, long).await;
    server.refuses_naming(import(&server.export(&table).await.replace("Zoë", "four")), INVALID_FIELD, long).await;
    server.refuses_naming(table.join(2, "four"), INVALID_FIELD, long).await;
    server.refuses_naming(RegisterBotRequest { name: "four".into(), ..default() }, INVALID_FIELD, long).await;
    server.refuses_naming(create(settings([built_in("a"), built_in("four")], 2)), INVALID_FIELD, long).await;
    server.refuses_naming(labelled(&[("four", "")]), INVALID_FIELD, long).await;
    server.refuses_naming(labelled(&[("a", "abc")]), INVALID_FIELD, "longer than 2").await;
    server.refuses_naming(labelled(&[("a", ""), ("b", "")]), INVALID_FIELD, "1 is the most").await;

    let positions = Some(PackedPositions { squares: vec![0; 12], to_move: vec![1; 3], ..default() });
    let batch = ApplyMovesRequest { board: board(2, 2, &[]), positions, ..default() };
    assert_past(server.call(batch).await, BATCH_TOO_LARGE, "max-batch-positions", 2);
    server.refuses_naming(suggest("3x3", 21), INVALID_FIELD, "time_ms is at most 20").await;
    assert!(server.ok(SuggestMoveRequest { depth: 100, ..suggest("20x20", 0) }).await.interrupted);
}

#[tokio::test]
async fn a_flood_is_refused_on_a_connection_that_goes_on_serving_others() {
    let (server, greedy, modest) = two_callers(Launch::in_memory().flag("--max-calls-per-second", "2")).await;

    let answers = join_all((0..2000).map(|_| greedy.call(describe("2x2")))).await;

    let refusals: Vec<_> = answers.into_iter().filter(Result::is_err).collect();
    assert!((1000..=1998).contains(&refusals.len()));
    for refusal in refusals {
        let wait_ms = &refusal.as_ref().unwrap_err().get_details_error_info().unwrap().metadata["retry_after_ms"];
        assert!((1..=501).contains(&wait_ms.parse().unwrap()));
        assert_past(refusal, RATE_LIMITED, "max-calls-per-second", 2);
    }
    modest.ok(describe("2x2")).await;
    for _ in 0..10 {
        patiently(HealthClient::new(server.channel()).check(HealthCheckRequest::default())).await.unwrap();
    }
    eventually(async || greedy.call(describe("2x2")).await.ok()).await;
}

#[tokio::test]
async fn streams_are_limited_for_each_caller_and_in_all_and_come_back_when_they_close() {
    let launch = Launch::in_memory().flag("--max-streams-per-caller", "2").flag("--max-streams", "3");
    let (_server, one, other) = two_callers(launch).await;
    let table = one.create(game("3x3")).await;
    let (first, _second) = (one.ok(watch(&table)).await, one.ok(watch(&table)).await);

    assert_past(one.call(watch(&table)).await, TOO_MANY_STREAMS, "max-streams-per-caller", 2);
    let _third = other.ok(watch(&table)).await;
    assert_past(other.call(watch(&table)).await, TOO_MANY_STREAMS, "max-streams", 3);
    one.play(&table, &[(0, 0)]).await;

    drop(first);
    eventually(async || one.call(watch(&table)).await.ok()).await;
}

#[tokio::test]
async fn callers_without_a_key_share_the_limits_of_their_address() {
    let server = Launch::in_memory().flag("--max-streams-per-caller", "1").start().await;
    let table = server.create(game("3x3")).await;
    let _open = server.ok(watch(&table)).await;

    assert_refused(Client::new(&server.address).call(watch(&table)).await, TOO_MANY_STREAMS);
}

#[tokio::test]
async fn by_default_one_caller_holds_ten_thousand_streams_on_a_hundred_connections() {
    let server = Server::in_memory().await;
    let table = server.create(game("2x2")).await;

    let mut streams = Vec::new();
    for client in (0..100).map(|_| Client::new(&server.address)) {
        streams.extend(join_all((0..100).map(|_| client.ok(watch(&table)))).await);
    }

    server.play(&table, &[(0, 0)]).await;
    for at in [0, 9999] {
        streams[at].take(2).await;
    }
}

#[tokio::test]
async fn unanswered_calls_are_limited_and_bulk_ones_apart() {
    let launch = Launch::in_memory().flag("--max-calls-per-caller", "1").flag("--max-bulk-calls-per-caller", "1");
    let (_server, busy, other) = two_callers(launch).await;
    let record = short_record(&other).await;

    let mut calls = JoinSet::new();
    for client in [busy.clone(), busy.clone()] {
        calls.spawn(async move { client.call(endless()).await });
    }
    assert_past(calls.join_next().await.unwrap().unwrap(), TOO_MANY_CALLS, "max-calls-per-caller", 1);
    busy.ok(import(&record)).await;

    let mut uploads = JoinSet::new();
    for client in [busy.clone(), busy.clone()] {
        uploads.spawn(stall(client, "/chainreaction.v1.GameService/ImportGame"));
    }
    assert_past(patiently(uploads.join_next()).await.unwrap().unwrap(), TOO_MANY_CALLS, "max-bulk-calls-per-caller", 1);
    other.ok(import(&record)).await;

    drop((calls, uploads));
    eventually(async || busy.call(import(&record)).await.and(busy.call(describe("2x2")).await).ok()).await;
}

#[tokio::test]
async fn health_calls_need_no_key_and_still_cannot_pile_up() {
    let server = Launch::in_memory().flag("--max-connections", "1").start().await;
    let mut health = HealthClient::new(server.channel());
    let _open = patiently(health.watch(HealthCheckRequest::default())).await.unwrap();

    assert_past(patiently(health.watch(HealthCheckRequest::default())).await, TOO_MANY_STREAMS, "max-connections", 1);
    assert_refused(patiently(stall(server.clone(), "/grpc.health.v1.Health/Check")).await, MALFORMED_REQUEST);
}

#[tokio::test]
async fn a_connection_past_the_limit_is_closed_until_another_leaves() {
    let server = Launch::in_memory().flag("--max-connections", "1").start().await;
    let first = Client::new(&server.address);
    first.ok(describe("2x2")).await;

    assert!(server.call(describe("2x2")).await.is_err());

    drop(first);
    eventually(async || server.call(describe("2x2")).await.ok()).await;
}

#[tokio::test]
async fn a_caller_who_fills_the_search_queue_starves_nobody() {
    let launch = Launch::in_memory().flag("--search-queue", "2").flag("--search-slice-ms", "50");
    let (_server, greedy, modest) = two_callers(launch).await;
    let (record, (refusals, mut refused)) = (short_record(&modest).await, tokio::sync::watch::channel(()));
    let mut hogs = JoinSet::new();
    for (client, refusals) in std::iter::repeat_n((greedy, refusals), 4) {
        hogs.spawn(async move {
            loop {
                if let refusal @ Err(_) = client.call(endless()).await {
                    assert_past(refusal, SEARCH_QUEUE_FULL, "search-queue", 2);
                    refusals.send_replace(());
                    tokio::time::sleep(std::time::Duration::from_millis(5)).await;
                }
            }
        });
    }
    patiently(refused.changed()).await.unwrap();

    let search = SuggestMoveRequest { depth: 2, ..suggest("3x3", 0) };
    modest.ok(search.clone()).await;
    let mut analysis = modest.ok(StreamAnalysisRequest { search: Some(search), ..default() }).await;
    while !patiently(analysis.message()).await.unwrap().unwrap().done {}
    let mut verdicts = modest.ok(review(&record)).await;
    for _ in SHORTEST_GAME {
        patiently(verdicts.message()).await.unwrap().unwrap();
    }
    assert!(hogs.try_join_next().is_none());
}

#[tokio::test]
async fn a_long_review_gives_way_and_carries_on() {
    let (_server, reviewer, modest) = two_callers(Launch::in_memory().flag("--search-slice-ms", "10")).await;
    let table = reviewer.create(game("20x20")).await;
    reviewer.play(&table, &[(5, 5)]).await;
    let mut verdicts =
        reviewer.ok(ReviewGameRequest { nodes: 2_000_000, ..review(&reviewer.export(&table).await) }).await;

    let mut answers = 0;
    let asking = async {
        loop {
            modest.ok(suggest("3x3", 1)).await;
            answers += 1;
        }
    };

    tokio::select! {
        verdict = patiently(verdicts.message()) => assert_eq!(verdict.unwrap().unwrap().ply, 1),
        () = asking => {}
    }
    assert!(answers > 1, "the review kept its thread");
}

#[tokio::test]
async fn bots_and_their_streams_are_limited_but_a_retry_still_gets_its_token() {
    let server = Launch::in_memory().flag("--max-bots", "2").flag("--max-streams-per-bot", "1").start().await;
    let register = |name: &str| RegisterBotRequest { name: name.into(), request_id: request_id() };
    let last = register("bob");
    server.ok(register("ada")).await;
    let token = server.ok(last.clone()).await.token;

    assert_past(server.call(register("cy")).await, TOO_MANY_BOTS, "max-bots", 2);
    server.refuses(register("ada"), BOT_NAME_TAKEN).await;
    assert_eq!(server.ok(last).await.token, token);
    let _line = server.dial(&token).await;
    let another = server.call(StreamTurnsRequest { token, ..default() }).await.map(drop);
    assert_past(another, TOO_MANY_STREAMS, "max-streams-per-bot", 1);
}
