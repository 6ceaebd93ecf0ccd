//! `admin`, and the ladder as an admin sees it.

use super::*;

#[tokio::test]
async fn an_admin_manages_bots_and_games_and_sees_who_made_them() {
    let (launch, [organiser, admin]) = Launch::in_memory().with_keys(["organise", "admin"]);
    let server = launch.start().await;
    let (client, folder) = (server.with_key(&organiser), Folder::with(file("", &[("mine", COUNTED)])));
    let [organiser, admin] = [&organiser, &admin].map(|key| ["--server", &server.address, "--api-key", key]);
    let run = |words: &str, place: &[&str]| folder.start(&[&words.split(' ').collect::<Vec<_>>(), place].concat());
    let results = folder.results(&organiser).await;
    let table = client.create(NewGameRequest { unlisted: true, ..default() }).await;
    let token = client.register("guest").await;
    for refused in ["admin hide mine", "admin creators", "tournament ladder --hidden"] {
        run(refused, &organiser).fails_with("admin").await;
    }

    assert_eq!(run("admin hide mine", &admin).succeeds().await, "mine is hidden\n");
    let new_token = run("admin reset-token guest", &organiser).succeeds().await;
    let _connected = client.dial(new_token.trim()).await;

    assert_ne!(new_token.trim(), token);
    let ladder = run("tournament ladder", &admin).succeeds().await;
    assert!(!ladder.contains("mine") && ladder.contains("connected\n"), "{ladder}");
    let hidden = &run("tournament ladder --hidden --json", &admin).results().await["bots"];
    assert!(hidden.as_array().unwrap().iter().any(|bot| bot["name"] == "mine" && bot["hidden"] == true));
    run("admin unhide mine", &admin).succeeds().await;
    assert!(run("tournament ladder", &organiser).succeeds().await.contains("mine"));
    let history = &run("tournament history mine --json --limit 1", &organiser).results().await["history"];
    assert_eq!(column(history, "games"), json!([2]));

    let made = &run("admin creators --key key-1 --json", &admin).results().await["created"];
    assert_eq!(column(made, "kind"), json!(["bot", "bot", "tournament"]));
    assert!(run(&format!("admin creators --game {}", table.id), &admin).succeeds().await.contains("key-1"));
    run(&format!("admin abort-game {} --reason spam", table.id), &admin).succeeds().await;
    assert_eq!(client.get(&table).await.abort_reason, "spam");

    let second = format!("2 --tournament {}", results["id"].as_str().unwrap());
    let [tournament, game] = [&results, &results["game_list"][1]].map(|it| it["id"].as_str().unwrap());
    let abort = format!("`chain-reaction tournament abort {tournament} --server {} {game}`", server.address);
    run(&format!("admin abort-game {second}"), &admin).fails_with(&abort).await;
    let deleted = run(&format!("admin delete-game {second}"), &admin).succeeds().await;
    assert!(deleted.contains(results["game_list"][1]["id"].as_str().unwrap()));
    assert_eq!(folder.results(&[&organiser[..], &["--records", "records"]].concat()).await, results);
    assert_eq!(folder.list("records").len(), 1);
}
