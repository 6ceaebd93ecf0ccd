//! Finding games by a seat's name and by their ends, and following all results.

use futures_util::future::join_all;

use crate::harness::*;

on_both_stores! {
    games_are_listed_by_a_seats_name_and_in_the_order_of_their_ends,
    the_stream_has_each_listed_result_once_wherever_it_resumes,
}

/// One game to a page.
async fn ids(server: &Client, mut request: ListGamesRequest) -> Vec<String> {
    let mut ids = Vec::new();
    loop {
        let page = server.ok(ListGamesRequest { page_size: 1, ..request.clone() }).await;
        ids.extend(page.games.into_iter().map(|game| game.id));
        if page.next_page_token.is_empty() {
            return ids;
        }
        request.page_token = page.next_page_token;
    }
}

async fn games_are_listed_by_a_seats_name_and_in_the_order_of_their_ends(store: Store) {
    let (site, mut tables) = (store.start().await, Vec::new());
    for (names, label) in [(["ada", "ada"], "x"), (["bo", "ada"], "y"), (["bo", "cy"], "x"), (["ada", ""], "x")] {
        let request = NewGameRequest { labels: labels(&[("kind", label)]), ..seated("2x2", names.map(host_seat)) };
        tables.push(site.create(request).await);
    }
    tables.push(site.create(seated("2x2", [host_seat("cy"), Seat { name: "guest".into(), ..open_seat() }])).await);
    site.other().ok(tables[4].join(2, "ada")).await;
    let unlisted = site.create(NewGameRequest { unlisted: true, ..seated("2x2", ["ada", "bo"].map(host_seat)) }).await;
    for table in [&tables[1], &tables[2], &unlisted, &tables[0]] {
        site.ok(table.resign(1)).await;
    }

    let find = async |player: &str, label: Option<&str>, order: GameOrder| {
        let labels = label.map(|label| labels(&[("kind", label)])).unwrap_or_default();
        let ids =
            ids(site.other(), ListGamesRequest { player: player.into(), labels, order: order.into(), ..default() })
                .await;
        ids.iter().map(|id| tables.iter().position(|table| table.id == *id).unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(find("ada", None, GameOrder::Created).await, [4, 3, 1, 0]);
    assert_eq!(find("ada", Some("x"), GameOrder::Created).await, [3, 0]);
    assert_eq!(find("guest", None, GameOrder::Created).await, [0; 0]);
    assert_eq!(find("", None, GameOrder::Ended).await, [0, 2, 1]);
    assert_eq!(find("ada", None, GameOrder::Ended).await, [0, 1]);
    assert_eq!(find("", Some("x"), GameOrder::Ended).await, [0, 2]);
    assert_eq!(find("bo", Some("y"), GameOrder::Ended).await, [1]);
    site.refuses_naming(ListGamesRequest { player: "a\0".into(), ..default() }, INVALID_FIELD, "player").await;
}

async fn the_stream_has_each_listed_result_once_wherever_it_resumes(store: Store) {
    let site = store.start().await;
    let finish = async |server: &Server, unlisted| {
        let table = server.create(NewGameRequest { unlisted, ..game("2x2") }).await;
        server.ok(table.resign(1)).await;
        table.id
    };
    finish(&site, true).await;
    let racers = [&*site, site.other()].into_iter().cycle().take(60).map(|server| finish(server, false));

    let (live, mut finished) = tokio::join!(site.results(0, 60), join_all(racers));

    let mut seen: Vec<_> = live.iter().map(|result| result.game.clone().unwrap().id).collect();
    assert_eq!(
        seen,
        Vec::from_iter(
            ids(&site, ListGamesRequest { order: GameOrder::Ended.into(), ..default() }).await.into_iter().rev()
        )
    );
    seen.sort();
    finished.sort();
    assert_eq!(seen, finished);

    let last = live[59].clone();
    site.ok(DeleteGameRequest { game_id: last.game.unwrap().id, ..default() }).await;
    let site = site.kill_and_restart().await;
    assert_eq!(site.other().results(live[19].sequence, 39).await, live[20..59]);
    site.ok(StreamResultsRequest { after_sequence: last.sequence }).await;
    site.refuses(StreamResultsRequest { after_sequence: last.sequence + 1000 }, SEQUENCE_AHEAD).await;

    let cup = site.launch(settings([built_in("one"), built_in("two")], 1)).await;
    site.finished_games(&cup).await;
    site.ok(WithdrawBotRequest { disqualify: true, ..cup.withdraw("one") }).await;
    let [ended, struck] = &site.other().results(last.sequence, 2).await[..] else { panic!() };
    let game = struck.game.as_ref().unwrap();
    assert_eq!((&ended.game, &game.tournament_id, game.struck_reason.as_deref()), (&struck.game, &cup.id, Some("why")));
}
