//! The organiser's one secret. Every request id derives from it, so a later run gets the same tournament and the same
//! tokens back, although the server keeps only their hashes.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use crate::game::Secret;
use crate::system::{AtomicFile, input};

/// Of a bot's resets. A newer one has failed, or was on another server, if an older one gives the token.
const RESETS_TRIED: usize = 32;

pub(super) struct Key {
    secret: Uuid,
    /// The file with a line for each time that a bot's token was reset: a salt, and the bot's name.
    resets: Option<PathBuf>,
}

impl Key {
    pub fn random() -> Self {
        Self { secret: Uuid::new_v4(), resets: None }
    }

    pub fn read_or_create(path: &Path) -> anyhow::Result<Self> {
        if !path.exists() {
            create(path).with_context(|| format!("cannot write {}", path.display()))?;
        }
        let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        let mut resets = path.as_os_str().to_owned();
        resets.push("-resets");
        Uuid::try_parse(text.trim())
            .ok()
            .map(|secret| Self { secret, resets: Some(resets.into()) })
            .with_context(|| format!("{} is not an organiser's key", path.display()))
    }

    /// What the id and the organiser token of the tournament of this name derive from.
    pub fn tournament_secret(&self, name: &str) -> Secret {
        Secret(self.request_id("tournament", name).into_bytes())
    }

    /// Those that may give the token of the bot of this name, newest first.
    pub fn bot_request_ids(&self, name: &str) -> anyhow::Result<Vec<Uuid>> {
        let resets = self.resets.as_deref().filter(|path| path.exists()).map(input::read_file).transpose()?;
        let resets = resets.iter().flat_map(|text| text.lines().rev()).filter_map(|line| line.split_once(' '));
        let salts = resets.filter(|(_, bot)| *bot == name).take(RESETS_TRIED);
        Ok(salts.map(|(salt, _)| self.request_id(salt, name)).chain([self.request_id("bot", name)]).collect())
    }

    /// It is noted before it is used, so that a crash loses no token.
    pub fn new_bot_request_id(&self, name: &str) -> anyhow::Result<Uuid> {
        let salt = Uuid::new_v4().to_string();
        if let Some(path) = &self.resets {
            let append = || {
                let mut file = File::options().create(true).append(true).open(path)?;
                // The line before may have been cut short.
                file.write_all(format!("\n{salt} {name}").as_bytes()).and_then(|()| file.sync_all())
            };
            append().with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(self.request_id(&salt, name))
    }

    pub fn request_id(&self, kind: &str, name: &str) -> Uuid {
        let digest = Sha256::digest(format!("{} {kind} {name}", self.secret));
        uuid::Builder::from_random_bytes(std::array::from_fn(|at| digest[at])).into_uuid()
    }
}

/// Whole or not at all, and readable only by its owner.
fn create(path: &Path) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    match AtomicFile::private_in(folder)?.with(format!("{}\n", Uuid::new_v4()))?.create(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        created => created,
    }
}
