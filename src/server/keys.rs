//! The keys file: a line for each API key, with its name, its role and its hash.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::engine::text::numbered_lines;
use crate::game::Digest;
use crate::server::grpc::Key;
use crate::server::grpc::Role;
use crate::system::AtomicFile;
use crate::system::input::read_file;

const KEY_PREFIX: &str = "crk_";
const HASH_PREFIX: &str = "sha256:";
const MAX_KEYS: usize = 10_000;
const MAX_NAME_CHARS: usize = 64;
const HEADING: &str = "# API keys for chain-reaction, as NAME ROLE HASH. See `chain-reaction keys --help`.\n";

pub(crate) struct KeysFile {
    /// Kept as it is, so that an edit leaves people's comments alone.
    text: String,
    /// Each with the number of its line.
    keys: Vec<(usize, Key)>,
}

impl KeysFile {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(read_file(path)?, path)
    }

    pub fn parse(text: String, path: &Path) -> Result<Self> {
        let (mut keys, mut names, mut digests) = (Vec::new(), HashSet::new(), HashSet::new());
        for (number, line) in numbered_lines(&text) {
            let place = || format!("{}, line {number}", path.display());
            let key = parse_line(line).with_context(place)?;
            ensure!(names.insert(key.name.clone()), "{}: an earlier key has the same name", place());
            ensure!(digests.insert(key.digest.0), "{}: an earlier line has the same hash", place());
            ensure!(keys.len() < MAX_KEYS, "{}: a file holds at most {MAX_KEYS} keys", place());
            keys.push((number, key));
        }
        Ok(Self { text, keys })
    }

    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.keys.iter().map(|(_, key)| key)
    }

    /// Creates the file if need be.
    pub fn add(path: &Path, Key { name, role, digest }: Key) -> Result<()> {
        check_name(&name)?;
        edit(path, |file| {
            ensure!(file.keys().all(|key| key.name != name), "there is a key named {name} already");
            Ok(format!("{}\n{name} {role} {HASH_PREFIX}{}\n", file.text.trim_end(), String::from(digest)))
        })
    }

    pub fn revoke(path: &Path, name: &str) -> Result<()> {
        ensure!(path.exists(), "there is no file {}", path.display());
        edit(path, |file| {
            let Some(&(revoked, _)) = file.keys.iter().find(|(_, key)| key.name == name) else {
                bail!("no key has this name: `chain-reaction keys list` shows the names");
            };
            let lines = (1..).zip(file.text.split_inclusive('\n'));
            Ok(lines.filter(|&(number, _)| number != revoked).map(|(_, line)| line).collect())
        })
    }
}

/// No error repeats the line, in case somebody has pasted a key into it.
fn parse_line(line: &str) -> Result<Key> {
    let words: Vec<_> = line.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
    let [name, role, hash] = words[..] else {
        bail!("expected NAME ROLE {HASH_PREFIX}HASH, with spaces between them, or a # comment");
    };
    check_name(name)?;
    let role = Role::named(role).context("the role must be watch, play, organise or admin")?;
    let digest =
        hash.to_ascii_lowercase().strip_prefix(HASH_PREFIX).and_then(|hex| Digest::try_from(hex.to_owned()).ok());
    let digest =
        digest.with_context(|| format!("the hash must be {HASH_PREFIX} and 64 hex digits, never the key itself"))?;
    Ok(Key { name: name.into(), role, digest })
}

fn check_name(name: &str) -> Result<()> {
    let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || "._-@+".contains(letter));
    ensure!(
        is_plain && (1..=MAX_NAME_CHARS).contains(&name.chars().count()),
        "a key's name is 1 to {MAX_NAME_CHARS} letters, digits and any of . _ - @ +"
    );
    // Names are logged.
    ensure!(!name.starts_with(KEY_PREFIX), "a key's name cannot begin with {KEY_PREFIX}, as keys do");
    Ok(())
}

/// One edit at a time, and a server never sees half of one.
fn edit(path: &Path, change: impl FnOnce(KeysFile) -> Result<String>) -> Result<()> {
    let cannot_write = || format!("cannot write {}", path.display());
    // Through a link, to the file itself.
    let target = path.canonicalize().or_else(|_| std::path::absolute(path)).with_context(cannot_write)?;
    ensure!(!target.is_dir(), "{} is a folder: give a file in it", path.display());
    let _lock = lock(&target).with_context(cannot_write)?;
    let file = if target.exists() { KeysFile::read(path)? } else { KeysFile::parse(HEADING.into(), path)? };
    let changed = KeysFile::parse(change(file)?, path)?;
    // Not private: it holds no secret, and the server may run as another user.
    AtomicFile::beside(&target).and_then(|file| file.with(changed.text)?.replace(&target)).with_context(cannot_write)
}

/// On a file of its own, because the keys file is replaced.
fn lock(path: &Path) -> std::io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut name = path.as_os_str().to_owned();
    name.push("-lock");
    let file = File::create(name)?;
    file.lock().map(|()| file)
}

/// The key itself, and what a server keeps of it. It has 244 random bits, so a fast hash is enough.
pub(crate) fn new_key(name: String, role: Role) -> (String, Key) {
    let random = [(); 2].map(|()| uuid::Uuid::new_v4().into_bytes());
    let secret = KEY_PREFIX.to_owned() + &data_encoding::BASE32_DNSSEC.encode(random.as_flattened());
    let digest = Digest::of(&secret);
    (secret, Key { name, role, digest })
}
