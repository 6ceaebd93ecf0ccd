//! ListGames: summaries, pages and filters.

use futures_util::future::join_all;

use crate::harness::*;

/// Follows the page tokens to the end, and returns the ids on each page.
async fn pages(server: &Server, mut request: ListGamesRequest) -> Vec<Vec<String>> {
    let mut pages = Vec::new();
    loop {
        let page = server.ok(request.clone()).await;
        pages.push(page.games.into_iter().map(|game| game.id).collect());
        if page.next_page_token.is_empty() {
            return pages;
        }
        request.page_token = page.next_page_token;
    }
}

async fn create_games(server: &Server, count: usize) -> Vec<Table> {
    let mut tables = Vec::new();
    for _ in 0..count {
        tables.push(server.create(game("2x2")).await);
    }
    tables
}

#[tokio::test]
async fn a_summary_follows_its_game() {
    let server = Server::in_memory().await;
    let request = NewGameRequest { labels: labels(&[("a", "b")]), ..seated("2x2", [host_seat("Ada"), host_seat("")]) };
    let table = server.create(request).await;
    let game = server.play(&table, &SHORTEST_GAME).await;

    let listed = server.ok(ListGamesRequest::default()).await.games;

    let expected = GameSummary {
        update_time: server.events(&table).await.pop().unwrap().time,
        id: game.id,
        status: GameStatus::Finished.into(),
        board: board(2, 2, &[]),
        seats: game.seats,
        labels: game.labels,
        ply: Some(4),
        winner: 2,
        create_time: game.create_time,
        ..default()
    };
    assert_eq!(listed, [expected]);
}

#[tokio::test]
async fn pages_run_newest_first_and_the_last_has_no_token() {
    let server = Server::in_memory().await;
    let ids: Vec<_> = create_games(&server, 4).await.into_iter().rev().map(|table| table.id).collect();

    for page_size in 1..=5 {
        let pages = pages(&server, ListGamesRequest { page_size, ..default() }).await;

        assert_eq!(pages, Vec::from_iter(ids.chunks(page_size as usize)));
    }
}

#[tokio::test]
async fn games_that_come_and_go_do_not_shift_the_next_page() {
    let server = Server::in_memory().await;
    let tables = create_games(&server, 3).await;
    let page_token = server.ok(ListGamesRequest { page_size: 2, ..default() }).await.next_page_token;

    server.ok(tables[1].delete()).await;
    create_games(&server, 3).await;

    assert_eq!(pages(&server, ListGamesRequest { page_token, ..default() }).await, [[&*tables[0].id]]);
}

#[tokio::test]
async fn a_page_holds_50_by_default_and_100_at_most() {
    let server = Server::in_memory().await;
    join_all((0..101).map(|_| server.create(game("2x2")))).await;

    for (page_size, expected) in [(0, 50), (u32::MAX, 100)] {
        assert_eq!(server.ok(ListGamesRequest { page_size, ..default() }).await.games.len(), expected);
    }
}

#[tokio::test]
async fn filters_by_status_and_labels_combine_and_hold_across_pages() {
    use GameStatus::{Finished, Running, Unspecified, Waiting};
    let server = Server::in_memory().await;
    let (cup, league, first) = (("event", "cup"), ("event", "league"), ("round", "1"));
    let request = |pairs: &[_], seat| NewGameRequest { labels: labels(pairs), ..seated("2x2", [host_seat(""), seat]) };
    let waiting = server.create(request(&[cup], open_seat())).await;
    let joined = server.create(request(&[cup, first], open_seat())).await;
    let finished = server.create(request(&[league, first], host_seat(""))).await;
    server.ok(joined.join(2, "")).await;
    server.ok(finished.resign(1)).await;
    let cases = [
        (Waiting, vec![], vec![&waiting]),
        (Running, vec![], vec![&joined]),
        (Finished, vec![], vec![&finished]),
        (Unspecified, vec![cup], vec![&joined, &waiting]),
        (Unspecified, vec![cup, first], vec![&joined]),
        (Unspecified, vec![("event", "%")], vec![]),
        (Running, vec![cup, first], vec![&joined]),
        (Running, vec![league], vec![]),
        (Finished, vec![first], vec![&finished]),
        (Finished, vec![cup], vec![]),
    ];

    for (status, pairs, expected) in cases {
        let request = ListGamesRequest { status: status.into(), labels: labels(&pairs), page_size: 1, ..default() };

        let found = pages(&server, request).await.concat();

        assert_eq!(found, Vec::from_iter(expected.iter().map(|table| &*table.id)), "{status:?} {pairs:?}");
    }
}

#[tokio::test]
async fn an_unlisted_game_is_found_only_by_its_id_or_join_code() {
    let server = Server::on_disk().await;
    let tag = labels(&[("a", "b")]);
    let request = NewGameRequest { unlisted: true, labels: tag.clone(), ..seated("3x3", [host_seat(""), open_seat()]) };
    let table = server.create(request).await;
    let copy = server.ok(ImportGameRequest { unlisted: true, ..import(&server.export(&table).await) }).await;

    let server = server.kill_and_restart().await;

    for status in [GameStatus::Unspecified, GameStatus::Waiting, GameStatus::Running] {
        for labels in [tag.clone(), default()] {
            assert_eq!(server.ok(ListGamesRequest { status: status.into(), labels, ..default() }).await.games, []);
        }
    }
    assert!(server.get(&table).await.unlisted && copy.game.unwrap().unlisted);
    server.ok(table.join(2, "Bo")).await;
}
