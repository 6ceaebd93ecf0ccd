//! What can be checked of `deploy/` without a Docker engine.

use std::path::Path;
use std::process::Command;

const DOCKERFILE: &str = include_str!("../../deploy/Dockerfile");

/// What the Dockerfile copies from the repository.
fn copied() -> Vec<&'static str> {
    let copies =
        DOCKERFILE.lines().filter_map(|line| line.strip_prefix("COPY ")).filter(|line| !line.starts_with("--"));
    copies.flat_map(|line| line.rsplit_once(' ').unwrap().0.split(' ')).collect()
}

#[test]
fn every_variable_that_it_sets_is_one_that_the_server_reads() {
    let help = Command::new(env!("CARGO_BIN_EXE_chain-reaction")).args(["serve", "--help"]).env_clear().output();
    let help = String::from_utf8(help.unwrap().stdout).unwrap();
    fn variables(text: &str) -> Vec<&str> {
        let words = text.split(|letter: char| !letter.is_ascii_uppercase() && letter != '_');
        words.filter(|word| word.starts_with("CHAIN_REACTION_")).collect()
    }

    for file in [DOCKERFILE, include_str!("../../deploy/compose.yaml")] {
        assert!(!variables(file).is_empty());
        for name in variables(file) {
            assert!(variables(&help).contains(&name), "{name}");
        }
    }
}

#[test]
fn what_the_image_is_built_from_exists_and_is_sent_to_the_engine() {
    let sent: Vec<_> = include_str!("../../deploy/Dockerfile.dockerignore")
        .lines()
        .filter_map(|line| line.strip_prefix('!'))
        .collect();

    let sources = copied();

    assert_eq!(sources, sent);
    assert!(sources.iter().all(|source| Path::new(env!("CARGO_MANIFEST_DIR")).join(source).exists()));
}

/// Cargo refuses a manifest whose workspace members or unlocated targets are missing, even if it would not build them.
#[cfg(unix)]
#[test]
fn cargo_can_read_the_workspace_from_what_the_image_is_built_from() {
    let folder = tempfile::tempdir().unwrap();
    for source in copied() {
        let copy = folder.path().join(source);
        std::fs::create_dir_all(copy.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(Path::new(env!("CARGO_MANIFEST_DIR")).join(source), copy).unwrap();
    }

    let mut cargo = Command::new(env!("CARGO"));
    let output = cargo.args(["metadata", "--no-deps", "--offline"]).current_dir(folder.path()).output().unwrap();

    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
