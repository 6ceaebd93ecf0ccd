//! Running the same command again.

use super::*;

async fn moves_reach(folder: &Folder, moves: usize) {
    eventually(async || (folder.read("moves").len() >= moves).then_some(())).await;
}

#[tokio::test]
async fn a_run_that_is_killed_again_and_again_plays_each_game_once() {
    let bots = [("lines", COUNTED), ("contest", "command = ['sh', 'contest.sh']\nprotocol = 'contest'")];
    let folder = Folder::with(file("games = 20\nclock = '1h'\nopening_moves = 2", &bots));
    for moves in [1, 20, 50, 80] {
        let running = folder.start_tournament(&[]);
        moves_reach(&folder, moves).await;
        drop(running);
    }

    let results = folder.results(&["--records", "records"]).await;

    assert_eq!(["house", "lines", "contest"].map(|name| tally(&results, name)), [(40, 0); 3]);
    assert_eq!(fs::read_dir(folder.path("records")).unwrap().count(), 60);
    let moves = folder.read("moves");
    assert_eq!((folder.results(&[]).await, folder.read("moves")), (results, moves));
}

#[tokio::test]
async fn a_changed_file_is_explained_and_a_new_name_plays_afresh() {
    let folder = Folder::with(file("games = 2", &[("a", "command = ['sh', 'lines.sh']"), ("b", "level = 1")]));
    let results = folder.results(&[]).await;
    folder.write(
        "t.toml",
        file(
            "# the same\ngames = 2\nformat = 'Round-Robin'",
            &[("a", "command = ['sh', 'lines.sh']"), ("b", "level = 1")],
        ),
    );
    assert_eq!(folder.results(&[]).await, results);

    let bots = [("a", "command = ['sh', 'lines.sh', ':']"), ("c", "level = 1")];
    folder.write("t.toml", file("games = 4", &bots));
    let explained = folder.start_tournament(&[]).fails_with("games was 2, and is now 4").await;
    for change in ["bot \"a\" was the command", "bot \"b\" was removed", "bot \"c\" was added"] {
        assert!(explained.contains(change), "{explained}");
    }

    folder.write("t.toml", file("games = 4\nname = 'again'", &bots));
    assert_eq!(folder.results(&[]).await["games"], 12);
    fs::remove_file(folder.path("t.db-key")).unwrap();
    folder.start_tournament(&[]).fails_with("created with another key").await;
}

#[tokio::test]
async fn on_a_server_it_outlasts_a_restart_and_ctrl_c_pauses_without_losing_a_game() {
    let server = Server::on_disk().await;
    let address = server.address.clone();
    let folder = Folder::with(file("games = 12\nclock = '1h'", &[("mine", COUNTED)]));
    folder.write("hold", "");
    let running = folder.start_tournament(&["--server", &address]);
    moves_reach(&folder, 4).await;
    let server = server.kill().flag("--listen", &address).start().await;
    running.says("lost the server").await;
    let status = async || server.ok(ListTournamentsRequest::default()).await.tournaments[0].progress.unwrap();

    running.interrupt();
    eventually(async || (status().await.status() == TournamentStatus::Paused).then_some(())).await;
    fs::remove_file(folder.path("hold")).unwrap();

    running.fails_with("interrupted").await;
    assert_eq!((status().await.games_running(), status().await.games_finished()), (0, 4));
    assert_eq!(tally(&folder.results(&["--server", &address]).await, "mine"), (12, 0));
    assert!(server.launch.files().iter().all(|(_, bytes)| !String::from_utf8_lossy(bytes).contains("lines.sh")));
}

#[tokio::test]
async fn a_name_that_somebody_else_registered_cannot_be_played_here() {
    let server = Server::in_memory().await;
    let folder = Folder::with(file("", &[("mine", COUNTED)]));
    let token = folder.succeeds(&["bot", "register", "mine", "--server", &server.address]).await;
    server.dial(token.trim()).await;

    folder.start_tournament(&["--server", &server.address]).fails_with("\"mine\" is taken on this server").await;
}

#[tokio::test]
async fn a_name_that_is_refused_without_being_registered_stops_the_run_with_the_servers_reason() {
    let server = Server::in_memory().await;
    let refusal = server.call(RegisterBotRequest { name: "level 6".into(), ..default() }).await.unwrap_err();
    for keys in ["remote = true", COUNTED] {
        let folder = Folder::with(file("", &[("level 6", keys)]));

        let told = folder.start_tournament(&["--server", &server.address]).fails_with(refusal.message()).await;

        assert!(!told.contains("whoever did that plays it"), "{told}");
    }
}

#[tokio::test]
async fn an_unfinished_tournament_is_not_played_without_its_bots_by_running_another() {
    let folder = Folder::with(file("name = 'first'\nclock = '1h'", &[("mine", COUNTED)]));
    folder.write("hold", "");
    let running = folder.start_tournament(&[]);
    moves_reach(&folder, 1).await;
    drop(running);
    fs::remove_file(folder.path("hold")).unwrap();
    folder.write("t.toml", file("name = 'second'", &[("mine", COUNTED)]));

    folder.start_tournament(&[]).fails_with("\"first\", that is unfinished").await;

    folder.succeeds(&["tournament", "cancel", "t.toml", "--name", "first"]).await;
    assert_eq!(tally(&folder.results(&[]).await, "mine"), (2, 0));
}
