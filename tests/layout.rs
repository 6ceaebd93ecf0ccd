//! The rules of docs/architecture.md about which folder may import which.

use std::fs;
use std::path::{Path, PathBuf};

/// Each may import only those before it.
const FOLDERS: [&str; 12] = [
    "engine",
    "search",
    "game",
    "tournament",
    "system",
    "api",
    "server",
    "terminal",
    "runner",
    "offline",
    "bench",
    "cli",
];

/// A folder, and something else that it may not mention.
const FORBIDDEN: [(&str, &str); 6] = [
    ("game", "crate::search"),
    ("tournament", "crate::search"),
    ("runner", "crate::terminal"),
    ("server/grpc", "server::store"),
    ("server/service", "crate::api::pb"),
    ("server/store", "crate::api::pb"),
];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let sources = paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    sources.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

fn files_that_mention(folder: &str, text: &str) -> Vec<PathBuf> {
    let mut files = sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(folder));
    files.retain(|file| fs::read_to_string(file).unwrap().contains(text));
    files
}

#[test]
fn imports_point_one_way() {
    assert!(!files_that_mention("cli", "crate::server").is_empty());
    for (at, folder) in FOLDERS.iter().enumerate() {
        for later in &FOLDERS[at + 1..] {
            let files = files_that_mention(folder, &format!("crate::{later}::"));
            assert!(files.is_empty(), "{files:?} import {later}");
        }
    }
    for (folder, text) in FORBIDDEN {
        let files = files_that_mention(folder, text);
        assert!(files.is_empty(), "{files:?} mention {text}");
    }
}

#[test]
fn only_the_command_line_knows_its_parser() {
    let knowing: Vec<_> =
        FOLDERS.into_iter().filter(|folder| !files_that_mention(folder, "clap::").is_empty()).collect();
    assert_eq!(knowing, ["cli"]);
}
