//! Seating a bot in an unrated game.

use futures_util::future::join_all;

use crate::harness::*;

on_both_stores! {
    anybody_plays_a_bot_that_asks_and_nothing_is_rated,
    a_bot_that_is_away_or_unwilling_or_busy_says_so,
    a_deserted_challenge_frees_its_place,
}

fn challenge(notation: &str, name: &str) -> NewGameRequest {
    seated(notation, [Seat { kind: SeatKind::Bot.into(), name: name.into(), ..default() }, host_seat("me")])
}

async fn offer(server: &Client, token: &str, terms: ChallengeTerms) -> Line {
    server.dial_with(StreamTurnsRequest { token: token.into(), challenges: Some(terms), ..default() }).await
}

async fn anybody_plays_a_bot_that_asks_and_nothing_is_rated(store: Store) {
    let site = store.start().await;
    let token = site.register("ada").await;
    let mut line = offer(site.other(), &token, default()).await;
    let (deleted, request) = (site.create(challenge("2x2", "ada")).await, challenge("2x2", "ada"));
    line.turn().await;
    site.ok(deleted.delete()).await;

    let request = NewGameRequest { request_id: request_id(), ..request };
    let table = site.create(request.clone()).await;
    assert_eq!(line.turn().await.game.unwrap().id, table.id);

    assert_eq!(table.seat_tokens[0], "");
    site.refuses(table.host_move((0, 0)), NOT_YOUR_TURN).await;
    let site = site.kill_and_restart().await;
    assert_eq!(site.create(request).await, table);
    assert_eq!(site.dial(&token).await.running, [""; 0]);
    let mut line = offer(site.other(), &token, default()).await;
    for moves in SHORTEST_GAME.chunks(2) {
        line.turn().await;
        site.ok(table.move_with(&token, moves[0])).await;
        site.ok(table.host_move(moves[1])).await;
    }
    line.play_until_games_over(&site, 1).await;
    assert_eq!((site.bot("ada").await.games, offer(&site, &token, default()).await.running), (0, vec![]));
}

async fn a_bot_that_is_away_or_unwilling_or_busy_says_so(store: Store) {
    let site = store.start().await;
    let token = site.register("ada").await;
    let timed = |notation, move_ms| NewGameRequest {
        clock: Some(Clock { move_ms, ..default() }),
        ..challenge(notation, "ada")
    };
    site.refuses(challenge("3x3", "nobody"), BOT_NOT_FOUND).await;
    site.refuses(challenge("3x3", "ada"), BOT_AWAY).await;
    let _old = site.other().dial(&token).await;
    site.refuses(challenge("3x3", "ada"), BOT_TAKES_NO_CHALLENGES).await;

    let terms = ChallengeTerms { boards: vec!["3x3".into()], min_move_ms: 60_000, max_move_ms: 600_000, max_games: 2 };
    let _line = offer(site.other(), &token, terms).await;

    assert_eq!(site.bot("ada").await.challenges.unwrap().max_games, 2);
    site.refuses_naming(timed("3x3 hex", 60_000), CHALLENGE_DECLINED, "board").await;
    site.refuses_naming(timed("3x3", 59_999), CHALLENGE_DECLINED, "at least 60000").await;
    for slow in [timed("3x3", 600_001), challenge("3x3", "ada")] {
        site.refuses_naming(slow, CHALLENGE_DECLINED, "at most 600000").await;
    }
    let twice = vec![challenge("3x3", "ada").seats.remove(0); 2];
    site.refuses_naming(seated("3x3", twice), INVALID_FIELD, "seats[1].name").await;
    let racers = [&*site, site.other(), &*site, site.other()].map(|server| server.call(timed("3x3", 600_000)));
    let (seated, refused): (Vec<_>, Vec<_>) = join_all(racers).await.into_iter().partition(Result::is_ok);
    assert_eq!(seated.len(), 2);
    refused.into_iter().for_each(|answer| drop(assert_refused(answer, BOT_BUSY)));
    let table = Table::from(seated[0].clone().unwrap());
    site.ok(AbortGameRequest { game_id: table.id, token: table.host_token, ..default() }).await;
    site.other().create(timed("3x3", 600_000)).await;
}

async fn a_deserted_challenge_frees_its_place(store: Store) {
    let site = store.start_with(|launch| launch.flag("--challenge-timeout", "1s")).await;
    let mut line = offer(&site, &site.register("ada").await, ChallengeTerms { max_games: 1, ..default() }).await;
    let table = site.create(challenge("3x3", "ada")).await;

    while !matches!(line.item().await, stream_turns_response::Item::GameOver(_)) {}

    assert_eq!(site.get(&table).await.abort_reason, "nobody moved for too long");
    site.other().create(challenge("3x3", "ada")).await;
}
