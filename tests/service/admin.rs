//! What the role admin adds.

use crate::harness::*;

on_both_stores! {
    a_new_token_takes_over_running_games_and_the_old_one_is_dead,
    a_new_name_shows_everywhere_and_the_old_one_nowhere,
    a_hidden_bot_plays_on_and_a_banned_one_does_not,
}

fn reset(name: &str) -> ResetBotTokenRequest {
    ResetBotTokenRequest { name: name.into(), ..default() }
}

fn update(name: &str) -> UpdateBotRequest {
    UpdateBotRequest { name: name.into(), ..default() }
}

async fn a_new_token_takes_over_running_games_and_the_old_one_is_dead(store: Store) {
    let site = store.start().await;
    let registration = RegisterBotRequest { name: "ada".into(), request_id: request_id() };
    let mut old = site.other().dial(&site.ok(registration.clone()).await.token).await;
    let cup =
        site.launch(TournamentSettings { concurrency: 1, ..settings([registered("ada"), built_in("house")], 3) }).await;
    old.play_until_games_over(site.other(), 1).await;
    let turn = old.turn().await;

    let earlier = ResetBotTokenRequest { request_id: request_id(), ..reset("ada") };
    site.ok(earlier.clone()).await;
    let request = ResetBotTokenRequest { request_id: request_id(), ..reset("ada") };
    let answer = site.ok(request.clone()).await;

    assert_eq!((answer.bot.unwrap().games, &site.ok(request).await.token), (1, &answer.token));
    assert_refused(site.other().call(old.first_legal_move(&turn)).await, TOKEN_INVALID);
    assert_refused(old.end().await, TOKEN_INVALID);
    site.refuses(earlier, REQUEST_ID_REUSED).await;
    site.refuses(RegisterBotRequest { name: "thief".into(), ..registration }, REQUEST_ID_REUSED).await;
    let site = site.kill_and_restart().await;
    site.refuses(StreamTurnsRequest { token: old.token.clone(), ..default() }, TOKEN_INVALID).await;
    site.dial(&answer.token).await.play_until_games_over(site.other(), 2).await;
    assert_eq!(site.finished_games(&cup).await.len(), 3);
}

async fn a_new_name_shows_everywhere_and_the_old_one_nowhere(store: Store) {
    let site = store.start().await;
    let (token, _) = (site.register("rude").await, site.register("bo").await);
    let cup = site.launch(settings([registered("rude"), built_in("house")], 2)).await;
    site.dial(&token).await.play_until_games_over(&site, 2).await;
    let game_id = site.finished_games(&cup).await.remove(0).game_id;
    site.ok(WithdrawBotRequest { disqualify: true, ..cup.withdraw("rude") }).await;

    for taken in ["B0", "level 2"] {
        site.refuses(UpdateBotRequest { new_name: taken.into(), ..update("rude") }, BOT_NAME_TAKEN).await;
    }
    site.refuses(UpdateBotRequest { new_name: "fish".into(), ..update("level 1") }, INVALID_FIELD).await;
    site.ok(UpdateBotRequest { new_name: "polite".into(), ..update("rude") }).await;

    let everything = async |server: &Server| {
        let tournament_id = cup.id.clone();
        let events = server.ok(StreamEventsRequest { game_id: game_id.clone(), ..default() }).await;
        [
            format!("{:?}", server.ok(ListBotsRequest::default()).await),
            format!("{:?}", server.ok(GetTournamentRequest { tournament_id: tournament_id.clone() }).await),
            format!("{:?}", server.ok(ListPairingsRequest { tournament_id, ..default() }).await),
            format!("{:?}", server.standings(&cup).await),
            format!("{:?}", server.games_of(&cup).await),
            format!("{:?}", server.tournament_events(cup.watch(0)).await),
            format!("{:?}", server.ok(ListGamesRequest { player: "polite".into(), ..default() }).await),
            format!("{:?}", server.ok(GetGameRequest { game_id: game_id.clone(), ..default() }).await),
            format!("{:?}", server.ok(ExportGameRequest { game_id: game_id.clone() }).await),
            format!("{:?}", events.rest().await),
        ]
    };
    let is_renamed = |text: &String| text.contains("polite") && !text.contains("rude");
    eventually(async || everything(site.other()).await.iter().all(is_renamed).then_some(())).await;
    let site = site.kill_and_restart().await;
    everything(&site).await.iter().for_each(|text| assert!(is_renamed(text), "{text}"));
    site.create(seated("2x2", ["polite", "bo"].map(host_seat))).await;
    assert_eq!(site.ok(ListGamesRequest { player: "polite".into(), ..default() }).await.games.len(), 3);
    site.refuses(GetBotRequest { name: "rude".into() }, BOT_NOT_FOUND).await;
    assert_eq!(site.ok(ListGamesRequest { player: "rude".into(), ..default() }).await.games, []);
    for name in ["rude", "Rude", "polite"] {
        let message = site.refuses(RegisterBotRequest { name: name.into(), ..default() }, BOT_NAME_TAKEN).await;
        assert!(name == "rude" || !message.contains("rude"), "{message}");
    }
    let next = site.launch(settings([registered("polite"), built_in("house")], 1)).await;
    site.other().dial(&token).await.play_until_games_over(&site, 1).await;
    assert_eq!((site.finished_games(&next).await.len(), site.bot("polite").await.games), (1, 1));
}

async fn a_hidden_bot_plays_on_and_a_banned_one_does_not(store: Store) {
    let site = store.start().await;
    let mut line = site.other().dial(&site.register("ada").await).await;
    let listed = async |show_hidden| site.other().ok(ListBotsRequest { show_hidden, ..default() }).await.bots.len();
    let entry = || settings([registered("ada"), built_in("house")], 1);

    site.ok(UpdateBotRequest { hidden: Some(true), ..update("ada") }).await;
    assert_eq!((listed(false).await, listed(true).await), (0, 1));
    site.launch(entry()).await;
    let turn = line.turn().await;

    site.ok(UpdateBotRequest { hidden: Some(false), banned: Some(true), ..update("ada") }).await;
    assert_refused(site.other().call(line.first_legal_move(&turn)).await, BOT_BANNED);
    assert_refused(line.end().await, BOT_BANNED);
    site.refuses(create(entry()), BOT_BANNED).await;
    assert_eq!(listed(false).await, 0);

    site.ok(UpdateBotRequest { banned: Some(false), ..update("ada") }).await;
    site.other().ok(line.first_legal_move(&turn)).await;
}

#[tokio::test]
async fn only_an_admin_acts_without_a_token_and_each_act_is_logged() {
    let (launch, keys) = Launch::in_memory().flag("--anonymous-role", "play").with_keys(["admin", "organise", "play"]);
    let server = launch.start().await;
    let [admin, organiser, player] = keys.map(|key| server.with_key(&key));
    let table = player.create(game("3x3")).await;
    player.register("ada").await;
    server.register("keyless").await;
    let cup = organiser.organise(settings([registered("ada"), built_in("house")], 1)).await;
    let cup = Cup { token: String::new(), ..cup };
    let abort = AbortGameRequest { game_id: table.id.clone(), reason: "spam".into(), ..default() };
    let delete = DeleteGameRequest { token: String::new(), ..table.delete() };

    organiser.refuses(abort.clone(), TOKEN_MISSING).await;
    organiser.refuses(delete.clone(), TOKEN_MISSING).await;
    organiser.refuses(cup.start(), TOKEN_MISSING).await;
    organiser.refuses(cup.withdraw("ada"), TOKEN_MISSING).await;
    organiser.refuses(update("ada"), ROLE_REQUIRED).await;
    organiser.refuses(reset("ada"), ROLE_REQUIRED).await;
    organiser.refuses(ListBotsRequest { show_hidden: true, ..default() }, ROLE_REQUIRED).await;
    server.refuses(reset("keyless"), ROLE_REQUIRED).await;
    admin.refuses(table.move_with("", (0, 0)), TOKEN_MISSING).await;
    admin.refuses(DeleteGameRequest { token: "host_wrong".into(), ..table.delete() }, TOKEN_INVALID).await;
    player.ok(reset("ada")).await;
    assert!(!server.launch.log().contains("an admin has acted"));

    for (reader, keys) in [(&admin, ["key-3", "key-3", "key-3", "key-2", "key-2"]), (&organiser, [""; 5])] {
        let seen = [
            reader.ok(GetGameRequest { game_id: table.id.clone(), ..default() }).await.creator_key,
            reader.ok(ListGamesRequest::default()).await.games.remove(0).creator_key,
            reader.bot("ada").await.creator_key,
            reader.ok(GetTournamentRequest { tournament_id: cup.id.clone() }).await.tournament.unwrap().creator_key,
            reader.ok(ListTournamentsRequest::default()).await.tournaments.remove(0).creator_key,
        ];
        assert_eq!(seen, keys);
    }

    admin.ok(abort).await;
    let ended = admin.events(&table).await.pop().unwrap().kind;
    assert_eq!(
        ended,
        Some(event::Kind::GameEnded(GameEnded { winner: 0, aborted: true, abort_reason: "spam".into() }))
    );
    assert!(admin.export(&table).await.contains("spam"));
    admin.refuses(table.resign(1), GAME_OVER).await;
    admin.refuses(table.suggest(1), GAME_OVER).await;
    admin.ok(delete).await;
    admin.ok(cup.start()).await;
    let game_id = eventually(async || admin.games_of(&cup).await.pop()).await.game_id;
    admin.ok(DeleteGameRequest { game_id, ..default() }).await;
    assert_eq!(admin.finished_games(&cup).await, []);
    admin.ok(UpdateBotRequest { banned: Some(true), ..update("keyless") }).await;
    admin.ok(reset("keyless")).await;
    let subjects = [&*table.id, &table.id, &cup.id, "keyless banned=true", "keyless"];
    for (act, subject) in
        ["AbortGame", "DeleteGame", "StartTournament", "UpdateBot", "ResetBotToken"].iter().zip(subjects)
    {
        let line = server.logs(&format!("act={act:?}")).await;
        assert!(line.contains("key-1") && line.contains(subject), "{line}");
    }
}
