//! The page and gRPC-Web, as they look on the wire. `clients/web` tests them in a browser.

use crate::harness::*;

const NEW_GAME: &str = "POST /chainreaction.v1.GameService/NewGame";
const FRIEND: &str = "https://friend.test";

/// The whole answer, in lower case. A POST sends an empty gRPC-Web message.
async fn fetch(server: &Server, line: &str, headers: &[(&str, &str)]) -> String {
    let mut request = format!("{line} HTTP/1.1\r\nconnection: close\r\n");
    let own_host = headers.iter().all(|(name, _)| *name != "host").then_some(("host", &*server.address));
    request.extend(headers.iter().chain(&own_host).map(|(name, value)| format!("{name}: {value}\r\n")));
    let message = "content-type: application/grpc-web+proto\r\ncontent-length: 5\r\n\r\n\0\0\0\0\0";
    request += if line.starts_with("POST") { message } else { "\r\n" };
    server.http(request.as_bytes()).await.to_lowercase()
}

fn header<'a>(answer: &'a str, name: &str) -> Option<&'a str> {
    answer.lines().take_while(|line| !line.is_empty()).find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
}

fn status(answer: &str) -> &str {
    answer.split(' ').nth(1).unwrap()
}

async fn starts_a_game(server: &Server, headers: &[(&str, &str)]) -> bool {
    let answer = fetch(server, NEW_GAME, headers).await;
    let is_served = status(&answer) == "200" && answer.contains("9x6 players=2") && answer.contains("grpc-status:0");
    assert!(is_served || status(&answer) == "403" && answer.contains("--allow-origin"), "{answer}");
    is_served
}

#[tokio::test]
async fn the_page_needs_no_key_and_is_sent_again_only_when_it_has_changed() {
    let (launch, _) = Launch::in_memory().with_keys(["play"]);
    let server = launch.start().await;

    let page = fetch(&server, "GET /?from=link", &[]).await;

    assert!(page.ends_with(&include_str!("../../clients/web/dist/index.html").to_lowercase()));
    assert!(header(&page, "content-security-policy").unwrap().starts_with("default-src 'self';"));
    let version = header(&page, "etag").unwrap();
    for known in [version, &format!("\"old\", W/{version}")] {
        assert_eq!(status(&fetch(&server, "GET /app.js", &[("if-none-match", known)]).await), "304");
    }
    assert_eq!(status(&fetch(&server, "GET /app.js", &[("if-none-match", "\"old\"")]).await), "200");
    assert_eq!(status(&fetch(&server, "GET /../Cargo.toml", &[]).await), "404");
    assert_eq!(header(&fetch(&server, NEW_GAME, &[]).await, "grpc-status"), Some("16"));
}

#[tokio::test]
async fn empty_variables_change_nothing_and_head_gets_no_body_over_http2() {
    let launch = Launch::in_memory().variable("CHAIN_REACTION_NO_WEB", "").variable("CHAIN_REACTION_ALLOW_ORIGIN", "");
    let server = launch.start().await;

    for (path, status) in [("/", 200), ("/nothing", 404)] {
        let request = http::Request::head(path).body(tonic::body::Body::empty()).unwrap();
        let answer = patiently(tower::ServiceExt::oneshot(server.channel(), request)).await.unwrap();
        assert_eq!(answer.status(), status);
        assert_eq!(axum::body::to_bytes(axum::body::Body::new(answer.into_body()), 1).await.unwrap(), "");
    }
}

#[tokio::test]
async fn without_the_page_listed_origins_can_still_call() {
    let launch = Launch::in_memory().variable("CHAIN_REACTION_NO_WEB", "1");
    let server = launch.flag("--allow-origin", "http://localhost:1, https://Friend.test/").start().await;
    let asking = [("origin", FRIEND), ("access-control-request-method", "POST")];
    let asking = [&asking[..], &[("access-control-request-headers", "authorization,x-grpc-web")]].concat();

    let preflight = fetch(&server, &NEW_GAME.replace("POST", "OPTIONS"), &asking).await;
    let answer = fetch(&server, NEW_GAME, &[("origin", FRIEND)]).await;

    assert_eq!(status(&fetch(&server, "GET /", &[]).await), "404");
    assert_eq!(header(&preflight, "access-control-allow-headers"), Some("authorization,x-grpc-web"));
    assert_eq!([&preflight, &answer].map(|it| header(it, "access-control-allow-origin")), [Some(FRIEND); 2]);
    let exposed = header(&answer, "access-control-expose-headers");
    assert_eq!(exposed, Some("chainreaction-reason,grpc-status,grpc-message,grpc-status-details-bin"));
    assert!(starts_a_game(&server, &[("origin", FRIEND)]).await);
}

#[tokio::test]
async fn other_origins_are_refused_and_change_nothing() {
    let server = Launch::in_memory().flag("--allow-origin", FRIEND).start().await;
    let own = format!("http://{}", server.address);

    for origin in ["https://stranger.test", "https://friend.test.stranger.test", "http://127.0.0.1:1", "null", ""] {
        assert!(!starts_a_game(&server, &[("origin", origin)]).await, "{origin}");
    }
    assert!(!starts_a_game(&server, &[("origin", &own), ("sec-fetch-site", "cross-site")]).await);
    let mut over_http2 = tonic::Request::new(NewGameRequest::default());
    over_http2.metadata_mut().insert("origin", "https://stranger.test".parse().unwrap());
    let refused = game_service_client::GameServiceClient::new(server.channel()).new_game(over_http2).await;
    assert_refused(refused, ORIGIN_NOT_ALLOWED);

    assert_eq!(server.ok(ListGamesRequest::default()).await.games, []);
    assert!(starts_a_game(&server, &[("origin", &own)]).await);
}

#[tokio::test]
async fn a_name_that_only_points_at_loopback_is_the_servers_own_once_it_is_meant_to_be_public() {
    let (private, public) = (Server::in_memory(), Launch::in_memory().flag("--anonymous-role", "play").start());
    let (private, public) = (private.await, public.await);
    let by_name = [("host", "games.test:8080"), ("origin", "http://games.test:8080")];
    let by_proxy = [("origin", "https://games.test"), ("sec-fetch-site", "same-origin")];

    for headers in [by_name, by_proxy] {
        assert_eq!((starts_a_game(&private, &headers).await, starts_a_game(&public, &headers).await), (false, true));
    }
    assert!(starts_a_game(&private, &[("host", "localhost:8080"), ("origin", "http://localhost:8080")]).await);
}
