//! API keys, their roles and their file.

use std::fs;

use tonic::{Code, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use crate::harness::*;

const MAY_WATCH: &str = "StreamResults ListRatingHistory GetRematch \
    GetGame ListGames ExportGame StreamEvents ApplyMove DescribePosition ListPresets GetBot \
    ListBots GetTournament ListTournaments ListPairings ListTournamentGames GetStandings StreamTournament";
const MUST_ORGANISE: &str = "CreateTournament StartTournament PauseTournament ResumeTournament CancelTournament \
    WithdrawBot ReplayGames AbortGames UpdateTournament UpdateBot";

/// The path and the name of every RPC of the contract.
fn every_method() -> Vec<(String, String)> {
    let set: prost_types::FileDescriptorSet =
        prost::Message::decode(&tonic::include_file_descriptor_set!("descriptors")[..]).unwrap();
    let services = set.file.iter().flat_map(|file| &file.service);
    let methods = services.flat_map(|service| service.method.iter().map(|method| (service.name(), method.name())));
    methods.map(|(service, method)| (format!("/chainreaction.v1.{service}/{method}"), method.into())).collect()
}

async fn call_empty(client: &Client, path: &str) -> Result<(), Status> {
    let mut grpc = tonic::client::Grpc::new(client.channel());
    grpc.ready().await.unwrap();
    let codec = tonic_prost::ProstCodec::<(), ()>::default();
    patiently(grpc.server_streaming(tonic::Request::new(()), path.parse().unwrap(), codec)).await.map(drop)
}

#[tokio::test]
async fn every_method_needs_a_key_with_its_role() {
    let (launch, keys) = Launch::in_memory().with_keys(["watch", "play", "organise", "admin"]);
    let server = launch.start().await;

    for (path, name) in every_method() {
        let is_in = |names: &str| names.split(' ').any(|listed| listed == name);
        let needed =
            usize::from(!is_in(MAY_WATCH)) + usize::from(is_in(MUST_ORGANISE)) + usize::from(name == "UpdateBot");

        assert_refused(call_empty(&server, &path).await, API_KEY_MISSING);
        assert_refused(call_empty(&server.with_key("crk_guess"), &path).await, API_KEY_INVALID);
        for key in &keys[..needed] {
            assert_refused(call_empty(&server.with_key(key), &path).await, ROLE_REQUIRED);
        }
        for key in &keys[needed..] {
            let answer = call_empty(&server.with_key(key), &path).await;
            assert!(!answer.is_err_and(|status| status.message().contains("API key")), "{path}");
        }
    }
}

#[tokio::test]
async fn health_needs_no_key_but_reflection_does() {
    let (launch, _) = Launch::in_memory().with_keys(["watch"]);
    let server = launch.start().await;

    for client in [server.clone(), server.with_key("crk_guess")] {
        let mut health = HealthClient::new(client.channel());
        patiently(health.check(HealthCheckRequest::default())).await.unwrap();
        patiently(health.watch(HealthCheckRequest::default())).await.unwrap();
    }
    for version in ["v1", "v1alpha"] {
        let path = format!("/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo");
        assert_refused(call_empty(&server, &path).await, API_KEY_MISSING);
    }
}

#[tokio::test]
async fn the_public_can_be_let_in_to_watch_while_keys_play() {
    let (launch, [key]) = Launch::in_memory().flag("--anonymous-role", "watch").with_keys(["play"]);
    let server = launch.start().await;

    let table = server.with_key(&key).create(game("3x3")).await;

    server.get(&table).await;
    server.refuses_naming(table.host_move((0, 0)), API_KEY_MISSING, "role play").await;
    assert_refused(server.with_key("crk_guess").call(watch(&table)).await, API_KEY_INVALID);
}

#[tokio::test]
async fn the_scheme_must_be_bearer_in_any_case() {
    let (launch, [key]) = Launch::in_memory().with_keys(["watch"]);
    let server = launch.start().await;

    server.with_authorization(&format!("bEARER  {key}")).ok(describe("2x2")).await;
    for header in [key.clone(), format!("Basic {key}"), "Bearer".into()] {
        let message = assert_refused(server.with_authorization(&header).call(describe("2x2")).await, API_KEY_INVALID);
        assert!(message.contains("Bearer KEY"), "{message}");
    }
}

#[tokio::test]
async fn a_server_without_keys_ignores_one() {
    Server::in_memory().await.with_key("crk_for_another_server").create(default()).await;
}

#[tokio::test]
async fn a_running_server_takes_a_new_key_and_ends_the_streams_of_a_revoked_one() {
    let (launch, [old, kept]) = Launch::in_memory().flag("--heartbeat-ms", "20").with_keys(["play", "play"]);
    let server = launch.start().await;
    let (old, kept) = (server.with_key(&old), server.with_key(&kept));
    let table = old.create(game("3x3")).await;
    let (mut ending, mut lasting) = (old.ok(watch(&table)).await, kept.ok(watch(&table)).await);
    ending.take(1).await;

    let new = server.with_key(&add_key(server.launch.folder(), "new", "play"));
    assert!(keys_command(server.launch.folder(), &["revoke", "key-1"]).status.success());

    assert_refused(ending.next().await, API_KEY_INVALID);
    assert_refused(old.call(describe("2x2")).await, API_KEY_INVALID);
    new.play(&table, &[(0, 0)]).await;
    lasting.take(2).await;
}

#[tokio::test]
async fn a_file_that_breaks_stops_a_start_but_not_a_running_server() {
    let (launch, [key]) = Launch::in_memory().with_keys(["play"]);
    let server = launch.start().await;
    let path = server.launch.folder().join("keys.txt");

    fs::write(&path, format!("\nada play {key}\n")).unwrap();

    assert!(!server.logs("keys.txt, line 2").await.contains(&key));
    server.with_key(&key).create(default()).await;
    assert_refused(server.call(describe("2x2")).await, API_KEY_MISSING);
    let launch = server.kill();
    assert!(launch.fails().await.contains("keys.txt, line 2: the hash must be"));
    fs::remove_file(path).unwrap();
    assert!(launch.fails().await.contains("cannot read keys.txt"));
}

#[tokio::test]
async fn no_key_reaches_a_file_the_log_or_an_error() {
    let (launch, [key]) = Launch::on_disk().variable("RUST_LOG", "trace").with_keys(["play"]);
    let server = launch.start().await;

    server.with_key(&key).create(default()).await;
    let mut said = String::new();
    for header in [key.clone(), format!("Bearer {key}x"), format!("Bearer {key}")] {
        let status = server.with_authorization(&header).call(CreateTournamentRequest::default()).await.unwrap_err();
        assert!(matches!(status.code(), Code::Unauthenticated | Code::PermissionDenied));
        said += &format!("{status:?}");
    }

    said += &server.logs("key=\"key-1\"").await;
    let launch = server.kill();
    said += &launch.log();
    said.extend(launch.files().iter().map(|(_, bytes)| String::from_utf8_lossy(bytes)));
    assert!(key.len() > 40 && !said.contains(&key[4..20]));
}

#[tokio::test]
async fn it_will_not_listen_beyond_loopback_unless_it_is_told_whom_to_let_in() {
    // With the port taken, even a broken check would not get to listen.
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let launch = Launch::on_disk().flag("--listen", format!("0.0.0.0:{}", taken.local_addr().unwrap().port()));

    let line = launch.fails().await;

    assert!(line.contains("--keys") && line.contains("--anonymous-role"), "{line}");
    assert_eq!(launch.files(), []);
}

fn listed(folder: &tempfile::TempDir) -> Result<String, String> {
    let output = keys_command(folder.path(), &["list"]);
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

#[test]
fn edits_keep_comments_and_refuse_bad_names() {
    let (folder, hash) = (tempfile::tempdir().unwrap(), "AB".repeat(32));
    let path = folder.path().join("keys.txt");
    fs::write(&path, format!("\u{feff}# the club\r\n\r\nada\tOrganize  SHA256:{hash} # chair")).unwrap();

    add_key(folder.path(), "bob", "watch");
    add_key(folder.path(), "zoë", "play");
    assert!(keys_command(folder.path(), &["revoke", "bob"]).status.success());

    let before = fs::read_to_string(&path).unwrap();
    assert!(before.starts_with("# the club\n") && before.contains("# chair\n"), "{before}");
    for name in ["ada", "", "two words", "#x", "new\nline", "crk_pasted", &"x".repeat(65)] {
        assert!(!keys_command(folder.path(), &["add", name, "--role", "play"]).status.success(), "{name}");
    }
    assert!(!keys_command(folder.path(), &["revoke", "bob"]).status.success());
    assert_eq!(fs::read_to_string(path).unwrap(), before);
    assert_eq!(listed(&folder).unwrap(), "ada organise\nzoë play\n");
}

#[test]
fn a_line_that_could_be_misread_is_refused_by_number() {
    let folder = tempfile::tempdir().unwrap();
    let [one, two] = ["1", "2"].map(|digit| format!("sha256:{}", digit.repeat(64)));

    for (line, complaint) in [
        (format!("ada play {two}"), "same name"),
        (format!("bob organise {one}"), "same hash"),
        (format!("bob root {two}"), "the role must be"),
        (format!("bob play {two}2"), "64 hex digits"),
        (format!("bob,play,{two}"), "expected NAME ROLE"),
    ] {
        fs::write(folder.path().join("keys.txt"), format!("ada watch {one}\n{line}\n")).unwrap();

        let error = listed(&folder).unwrap_err();
        assert!(error.contains("keys.txt, line 2") && error.contains(complaint), "{error}");
    }
}

#[test]
fn keys_that_are_added_at_the_same_time_all_stay() {
    let folder = tempfile::tempdir().unwrap();

    std::thread::scope(|scope| {
        for number in 0..12 {
            let folder = folder.path();
            scope.spawn(move || add_key(folder, &format!("key-{number}"), "play"));
        }
    });

    assert_eq!(listed(&folder).unwrap().lines().count(), 12);
}

#[tokio::test]
async fn one_callers_engine_seats_cannot_keep_out_anothers() {
    let launch = Launch::in_memory().flag("--search-threads", "1").flag("--search-slice-ms", "10");
    let (launch, [greedy, modest]) = launch.with_keys(["play", "play"]);
    let server = launch.start().await;
    let (greedy, modest) = (server.with_key(&greedy), server.with_key(&modest));
    let engines = |board, level| NewGameRequest { seats: vec![Seat { level, ..default() }; 2], ..game(board) };
    // More than there are places for, and each move takes seconds.
    for _ in 0..260 {
        greedy.create(engines("64x64", 10)).await;
    }

    let table = modest.create(engines("2x3", 3)).await;

    assert!(matches!(modest.events(&table).await.pop().unwrap().kind, Some(event::Kind::GameEnded(_))));
}
