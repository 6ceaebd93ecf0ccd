//! TLS on the listener.

use std::fs;

use crate::harness::*;

#[tokio::test]
async fn it_serves_only_clients_that_speak_tls_and_trust_it() {
    let (launch, certificate) = Launch::in_memory().with_tls();
    let server = launch.start().await;
    let (client, stranger) = (server.trusting(&certificate), make_certificate(tempfile::tempdir().unwrap().path()));
    let _silent = std::net::TcpStream::connect(&server.address).unwrap();

    assert!(server.call(describe("2x2")).await.is_err());
    assert!(server.trusting(&stranger).call(describe("2x2")).await.is_err());

    let table = client.create(game("2x2")).await;
    let last = client.play(&table, &SHORTEST_GAME).await.last_sequence;
    assert_eq!(client.events(&table).await.len(), last as usize);
}

#[tokio::test]
async fn a_renewed_certificate_needs_no_restart_and_half_a_renewal_does_no_harm() {
    let (launch, old) = Launch::in_memory().with_tls();
    let server = launch.start().await;
    let (connected, renewal) = (server.trusting(&old), tempfile::tempdir().unwrap());
    connected.ok(describe("2x2")).await;
    let new = make_certificate(renewal.path());
    let install = |name| fs::copy(renewal.path().join(name), server.launch.folder().join(name)).unwrap();

    install("cert.pem");
    server.logs("cannot reload").await;
    server.trusting(&old).ok(describe("2x2")).await;
    install("key.pem");
    server.logs("reloaded").await;

    server.trusting(&new).ok(describe("2x2")).await;
    connected.ok(describe("2x2")).await;
}

#[tokio::test]
async fn files_that_cannot_be_used_are_named() {
    let (mut launch, _) = Launch::in_memory().with_tls();
    fs::rename(launch.folder().join("key.pem"), launch.folder().join("other.pem")).unwrap();
    make_certificate(launch.folder());

    for (cert, key, complaint) in [
        ("absent.pem", "key.pem", "cannot read absent.pem"),
        ("key.pem", "cert.pem", "key.pem holds no PEM certificate"),
        ("cert.pem", "cert.pem", "cert.pem holds no PEM private key"),
        ("cert.pem", "other.pem", "cannot use other.pem as the key"),
    ] {
        launch = launch.flag("--tls-cert", cert).flag("--tls-key", key);

        let line = launch.fails().await;
        assert!(line.contains(complaint), "{line}");
    }
}
