//! The organiser's one secret. Every request id derives from it, so a later run gets the same tournament and the same
//! tokens back, although the server keeps only their hashes.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::Context;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use crate::game::Secret;
use crate::system::AtomicFile;

pub(super) struct Key(Uuid);

impl Key {
    pub fn random() -> Self {
        Self(Uuid::new_v4())
    }

    pub fn read_or_create(path: &Path) -> anyhow::Result<Self> {
        if !path.exists() {
            create(path).with_context(|| format!("cannot write {}", path.display()))?;
        }
        let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        Uuid::try_parse(text.trim())
            .ok()
            .map(Self)
            .with_context(|| format!("{} is not an organiser's key", path.display()))
    }

    /// What the id and the organiser token of the tournament of this name derive from.
    pub fn tournament_secret(&self, name: &str) -> Secret {
        Secret(self.request_id("tournament", name).into_bytes())
    }

    pub fn request_id(&self, kind: &str, name: &str) -> Uuid {
        let digest = Sha256::digest(format!("{} {kind} {name}", self.0));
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
