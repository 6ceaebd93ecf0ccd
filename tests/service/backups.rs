//! The `db` command.

use std::cell::Cell;
#[cfg(unix)]
use std::path::Path;

use crate::harness::*;

/// A socket in a folder that is not there.
const NO_SERVER: &str = "postgres://%2Fnonexistent/games";

#[tokio::test]
async fn a_backup_of_a_busy_server_holds_what_was_acknowledged_before_it() {
    let (server, restored) = (Server::on_disk().await, Launch::on_disk());
    let table = server.create(game("3x3")).await;
    let (game_before, is_done) = (server.play(&table, &[(0, 0), (1, 1)]).await, Cell::new(false));
    let copy = restored.database();
    let back_up = async || server.launch.run(&["db", "backup", "--db", "games.db", copy.to_str().unwrap()]).await;

    let keep_busy = async {
        while !is_done.get() {
            server.create(game("3x3")).await;
        }
    };
    tokio::join!(keep_busy, async { is_done.set(!back_up().await.unwrap().is_empty()) });

    assert!(back_up().await.unwrap_err().contains("exists already"));
    assert_eq!(restored.files().len(), 1);
    let restored = restored.start().await;
    assert_eq!(restored.get(&table).await, game_before);
    restored.play(&table, &[(2, 2)]).await;
}

#[tokio::test]
async fn a_source_that_is_missing_or_not_ours_is_refused_and_nothing_is_made() {
    let launch = Launch::on_postgres(NO_SERVER);
    std::fs::write(launch.folder().join("diary"), "Dear diary").unwrap();
    for (source, complaint) in [("missing.db", "missing.db"), ("diary", "not a chain-reaction database")] {
        for arguments in [["db", "backup", "copy.db", "--db", source], ["db", "import", source, "--db", NO_SERVER]] {
            let said = launch.run(&arguments).await.unwrap_err();

            assert!(said.contains(complaint), "{said}");
        }
    }
    assert_eq!(launch.files().len(), 1);
}

#[cfg(unix)]
async fn back_up_without_writing_to(folder: &Path, database: &Path, copy: &Path) -> Result<(), String> {
    run_without_writing_to(folder, "backup", &[database, copy]).await
}

/// Runs a `db` command with no right to write to `folder`.
#[cfg(unix)]
async fn run_without_writing_to(folder: &Path, subcommand: &str, files: &[&Path]) -> Result<(), String> {
    let set_mode = |mode| std::fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(mode)).unwrap();
    let is_root = rustix::process::geteuid().is_root();
    let mut command = tokio::process::Command::new(if is_root { "setpriv" } else { "env" });
    command.args(if is_root { &["--bounding-set=-dac_override", "--inh-caps=-all"][..] } else { &[] });
    command.args([env!("CARGO_BIN_EXE_chain-reaction"), "db", subcommand, "--db"]).args(files);
    set_mode(0o500);
    let output = patiently(command.output()).await.unwrap();
    set_mode(0o700);
    if output.status.success() { Ok(()) } else { Err(String::from_utf8(output.stderr).unwrap()) }
}

#[cfg(unix)]
#[tokio::test]
async fn a_database_in_a_read_only_folder_is_backed_up_and_checked_however_its_server_stopped() {
    for ending in ["running", "stopped", "killed", "killed, and copied without its -shm"] {
        let (server, restored) = (Server::on_disk().await, Launch::on_disk());
        let table = server.create(game("3x3")).await;
        let played = server.play(&table, &[(0, 0), (1, 1)]).await;
        let launch = match ending {
            "running" => &server.launch,
            "stopped" => &server.terminate().await,
            _ => &server.kill(),
        };
        if ending.ends_with("-shm") {
            std::fs::remove_file(launch.folder().join("games.db-shm")).unwrap();
        }

        back_up_without_writing_to(launch.folder(), &launch.database(), &restored.database()).await.expect(ending);
        run_without_writing_to(launch.folder(), "check", &[&launch.database()]).await.expect(ending);

        assert_eq!(std::fs::read_dir(restored.folder()).unwrap().count(), 1, "{ending}");
        assert_eq!(restored.start().await.get(&table).await, played, "{ending}");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_failed_backup_blames_the_file_that_is_at_fault() {
    let (launch, target) = (Server::on_disk().await.terminate().await, Launch::on_disk());
    let (database, copy) = (launch.database(), target.database());
    let said = back_up_without_writing_to(target.folder(), &database, &copy).await.unwrap_err();
    assert!(said.contains(&format!("cannot write {}", copy.display())), "{said}");

    let mut bytes = std::fs::read(&database).unwrap();
    bytes[4096..].fill(0xff);
    std::fs::write(&database, bytes).unwrap();

    let said = back_up_without_writing_to(launch.folder(), &database, &copy).await.unwrap_err();
    assert!(said.contains(&format!("cannot read {}", database.display())), "{said}");
    assert_eq!(std::fs::read_dir(target.folder()).unwrap().count(), 0);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn an_import_takes_a_stopped_server_into_an_empty_database_only() {
    let (server, database) = tokio::join!(Server::on_disk(), Database::new());
    let (table, unlisted) = (server.create(game("3x3")).await, NewGameRequest { unlisted: true, ..game("3x3") });
    let unlisted = server.create(unlisted).await;
    let (played, listing) = (server.play_out(&table, 1).await, server.ok(ListGamesRequest::default()).await);
    let import = ["db", "import", "games.db", "--db", &database.url];
    assert!(server.launch.run(&import).await.unwrap_err().contains("another chain-reaction process"));
    let launch = server.kill();

    let said = launch.run(&import).await.unwrap();

    assert!(said.contains("games: 2") && !said.contains(database.password()), "{said}");
    assert!(launch.run(&import).await.unwrap_err().contains("empty database"));
    let [replica] = database.replicas().await;
    assert_eq!((replica.get(&table).await, replica.get(&unlisted).await), (played, unlisted.created));
    assert_eq!(replica.ok(ListGamesRequest::default()).await, listing);
    let newest = replica.create(game("3x3")).await;
    assert_eq!(replica.ok(ListGamesRequest::default()).await.games[0].id, newest.id);
}
