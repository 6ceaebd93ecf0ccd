//! Where the server keeps its games, and what it refuses to start on.

use std::fs;

use rusqlite::Connection;
use rusqlite::config::DbConfig;

use crate::harness::*;

/// SQLite's shared-memory index is scratch space, which any reader rewrites.
fn lasting_files(launch: &Launch) -> Vec<(String, Vec<u8>)> {
    launch.files().into_iter().filter(|(name, _)| !name.ends_with("-shm")).collect()
}

async fn assert_refused_untouched(launch: &Launch, complaint: &str) {
    let before = lasting_files(launch);
    let line = launch.fails().await;
    assert!(line.contains(complaint), "{line}");
    assert!(lasting_files(launch) == before, "the files changed");
}

#[tokio::test]
async fn it_says_where_it_keeps_games_and_makes_the_folders() {
    let server = Launch::bare().flag("--db", "new/folder/mine.db").start().await;

    let path = server.banner[1].strip_prefix("keeping games in ").unwrap();
    let expected = server.launch.folder().join("new/folder/mine.db");
    assert_eq!(fs::canonicalize(path).unwrap(), fs::canonicalize(expected).unwrap());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn by_default_games_are_kept_in_the_data_folder() {
    let with_xdg = Launch::bare();
    let data = with_xdg.folder().join("data");

    for (launch, folder) in [(Launch::bare(), ".local/share"), (with_xdg.variable("XDG_DATA_HOME", data), "data")] {
        let path = launch.folder().join(folder).join("chain-reaction/games.db");

        let server = launch.start().await;

        assert_eq!(server.banner[1], format!("keeping games in {}", path.display()));
        assert!(path.is_file());
    }
}

#[tokio::test]
async fn in_memory_it_writes_no_file_and_says_so() {
    let server = Server::in_memory().await;

    server.create(default()).await;

    assert!(server.banner[1].contains("lost when the server stops"));
    assert_eq!(server.launch.files(), []);
}

#[tokio::test]
async fn an_empty_file_becomes_a_database() {
    let launch = Launch::on_disk();
    fs::write(launch.database(), "").unwrap();

    launch.start().await.create(default()).await;
}

#[tokio::test]
async fn a_taken_port_leaves_no_database_behind() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();

    let launch = Launch::on_disk().flag("--listen", &address);

    assert_refused_untouched(&launch, &format!("cannot listen on {address}")).await;
}

#[tokio::test]
async fn a_file_that_is_no_database() {
    let launch = Launch::on_disk();
    fs::write(launch.database(), "Dear diary").unwrap();

    assert_refused_untouched(&launch, "not a chain-reaction database").await;
}

#[tokio::test]
async fn another_programs_database() {
    let launch = Launch::on_disk();
    Connection::open(launch.database()).unwrap().execute_batch("CREATE TABLE games (title TEXT)").unwrap();

    assert_refused_untouched(&launch, "not a chain-reaction database").await;
}

#[tokio::test]
async fn a_newer_database_whether_or_not_it_was_closed_cleanly() {
    for crashed in [false, true] {
        let launch = Server::on_disk().await.kill();
        let newer = Connection::open(launch.database()).unwrap();
        // After a crash the new version is in the write-ahead log only.
        newer.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, crashed).unwrap();
        newer.pragma_update(None, "user_version", 1000).unwrap();
        drop(newer);

        assert_refused_untouched(&launch, "newer release").await;
    }
}

#[tokio::test]
async fn a_second_server_on_one_file_leaves_the_first_alone() {
    let first = Server::on_disk().await;
    let table = first.create(game("3x3")).await;
    let before = lasting_files(&first.launch);

    let line = Launch::bare().flag("--db", first.launch.database()).fails().await;

    assert!(line.contains("another chain-reaction process"), "{line}");
    assert!(lasting_files(&first.launch) == before, "the files changed");
    first.play(&table, &[(0, 0)]).await;
}
