//! A tournament's organiser, bots and watchers may each talk to a different replica.

use crate::harness::*;

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn bots_play_through_other_replicas_after_the_one_that_started_it_has_died() {
    let [doomed, one, other] = Database::new().await.replicas().await;
    let mut ada = one.dial(&doomed.register("ada").await).await;
    let mut bo = other.dial(&doomed.register("bo").await).await;
    assert!(doomed.ok(GetBotRequest { name: "bo".into() }).await.bot.unwrap().connected);
    let cup = doomed.launch(settings([registered("ada"), registered("bo"), built_in("house")], 2)).await;
    doomed.kill();

    // Each sends its moves to the replica that does not hold its stream.
    let (games, seen_elsewhere, (), ()) = tokio::join!(
        one.finished_games(&cup),
        other.finished_games(&cup),
        ada.play_until_games_over(&other, 4),
        bo.play_until_games_over(&one, 4),
    );

    assert_eq!((games.len(), &games), (6, &seen_elsewhere));
    assert!(games.iter().all(|game| game.out_reasons().any(|reason| reason == OutReason::Eliminated)));
    let ladder = other.ok(ListBotsRequest::default()).await.bots;
    assert_eq!(ladder.iter().map(|bot| bot.games).collect::<Vec<_>>(), [4; 3]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn illegal_moves_add_up_across_replicas() {
    let replicas: [_; 3] = Database::new().await.replicas().await;
    let mut line = replicas[0].dial(&replicas[0].register("ada").await).await;
    let cup = replicas[1].launch(settings([registered("ada"), built_in("house")], 1)).await;
    let turn = line.turn().await;

    for replica in &replicas {
        let illegal = MoveRequest { cell: cell((3, 3)), ..line.first_legal_move(&turn) };
        assert_refused(replica.call(illegal).await, INVALID_CELL);
    }

    assert!(replicas[2].finished_games(&cup).await[0].out_reasons().any(|reason| reason == OutReason::IllegalMove));
}
