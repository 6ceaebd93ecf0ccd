//! Tokens, join codes and request ids go to their owners and nowhere else.

use std::collections::HashSet;

use crate::harness::*;

/// The forms in which a secret might be written down.
fn spellings(secret: &str) -> Vec<Vec<u8>> {
    let bare = secret.rsplit('_').next().unwrap().replace('-', "");
    let raw = uuid::Uuid::try_parse(secret).map(|id| id.as_bytes().to_vec());
    [secret.into(), bare.to_lowercase().into(), bare.into()].into_iter().chain(raw).collect()
}

#[tokio::test]
async fn no_secret_reaches_the_database_the_log_or_a_reader() {
    let server = Launch::on_disk().variable("RUST_LOG", "trace").start().await;
    let (create_id, join_id) = (request_id(), request_id());
    let request = NewGameRequest { request_id: create_id.clone(), ..seated("3x3", [host_seat(""), open_seat()]) };
    let table = server.create(request).await;
    let guest = server.ok(JoinGameRequest { request_id: join_id.clone(), ..table.join(2, "Bob") }).await;
    let secrets = [&create_id, &join_id, &table.host_token, table.token(1), &table.join_codes[1], &guest.seat_token];
    server.play(&table, &[(0, 0)]).await;
    server.ok(table.move_with(&guest.seat_token, (2, 2))).await;
    server.ok(table.resign(1)).await;
    let mut errors = String::new();
    for misplaced in secrets {
        errors += &server.refuses(GetGameRequest { game_id: misplaced.into(), ..default() }, GAME_NOT_FOUND).await;
        errors += &server.refuses(table.resign_with(&format!("{misplaced} ")), TOKEN_INVALID).await;
    }

    let texts = [
        ("errors", errors),
        ("the game", format!("{:?}", server.get(&table).await)),
        ("events", format!("{:?}", server.events(&table).await)),
        ("the listing", format!("{:?}", server.ok(ListGamesRequest::default()).await)),
        ("the record", server.export(&table).await),
        ("the log", server.launch.log()),
    ];
    let mut places = server.kill().files();
    assert!(places.iter().any(|(_, bytes)| contains(bytes, table.id.as_bytes())), "the files can be searched");
    places.extend(texts.map(|(place, text)| (place.into(), text.into())));

    for (place, bytes) in places {
        for secret in secrets {
            assert!(!spellings(secret).iter().any(|spelling| contains(&bytes, spelling)), "{secret} is in {place}");
        }
    }
}

fn contains(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window[0] == part[0] && window == part)
}

#[tokio::test]
async fn identical_requests_get_long_ids_and_tokens_that_never_repeat() {
    let mut seen = HashSet::new();

    for server in [Server::in_memory().await, Server::in_memory().await] {
        for _ in 0..10 {
            let table = server.create(default()).await;
            for secret in [table.id, table.host_token].into_iter().chain(table.seat_tokens) {
                assert!(secret.len() >= 24 && seen.insert(secret));
            }
        }
    }
}
