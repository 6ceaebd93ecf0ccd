//! A folder of submissions: a folder or a single file for each student.

mod builds;
mod contents;
mod recipe;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::engine::text::quote;
use crate::system::printable;
use crate::tournament::check_bot_name;
use crate::tournament::lookalike::skeletons;
pub(super) use builds::{Build, Builds};

/// Of entries in the folder. Only 256 bots can play, but a later stage may take a few of many.
const MAX_SUBMISSIONS: usize = 1000;
const ARCHIVE_ENDINGS: [&str; 8] = ["zip", "tar", "gz", "tgz", "bz2", "xz", "7z", "rar"];

pub(super) struct Submission {
    pub name: String,
    /// Or why it cannot be entered, whatever is in it.
    pub path: Result<PathBuf, String>,
}

/// What archives, editors and file managers leave about.
fn is_litter(name: &str) -> bool {
    let is_known = ["__macosx", "__pycache__", "thumbs.db", "desktop.ini"].contains(&&*name.to_lowercase());
    is_known || name.starts_with('.') || name.ends_with('~')
}

fn ending_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn is_archive(path: &Path) -> bool {
    !path.is_dir() && ARCHIVE_ENDINGS.contains(&&*ending_of(path))
}

fn student_of(path: &Path) -> String {
    let name = if path.is_dir() { path.file_name() } else { path.file_stem() }.unwrap_or_default().to_string_lossy();
    let name = name.strip_suffix(".tar").unwrap_or(&name);
    // Moodle's downloads are named like "Ada Lovelace_1234_assignsubmission_file".
    let moodle = name.split_once("_assignsubmission_").and_then(|(start, _)| start.rsplit_once('_'));
    // macOS keeps accents apart from their letters.
    printable(moodle.map_or(name, |(student, _)| student).trim()).nfc().collect()
}

/// By name.
pub(super) fn list(folder: &Path) -> io::Result<Vec<Submission>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if !is_litter(&entry.file_name().to_string_lossy()) {
            found.push((student_of(&entry.path()), entry.path()));
        }
        if found.len() > MAX_SUBMISSIONS {
            return Err(io::Error::other(format!("it has more than {MAX_SUBMISSIONS} entries")));
        }
    }
    let unpacked: Vec<_> = found.iter().filter(|(_, path)| !is_archive(path)).map(|(name, _)| name.clone()).collect();
    found.retain(|(name, path)| !is_archive(path) || !unpacked.contains(name));
    found.sort_by_cached_key(|(name, path)| (name.to_lowercase(), path.clone()));
    let looks: Vec<_> = found.iter().map(|(name, _)| skeletons(name)).collect();
    let checked = |at: usize| {
        let (name, path) = &found[at];
        check_bot_name(name).map_err(|problem| format!("its name {problem}"))?;
        let is_twin = |other: &usize| *other != at && looks[*other].iter().any(|look| looks[at].contains(look));
        if let Some(twin) = (0..found.len()).find(is_twin) {
            let twin = found[twin].1.file_name().unwrap_or_default().to_string_lossy();
            Err(format!("its name is too like that of {}: remove or rename one", quote(&twin)))
        } else if !name.chars().any(char::is_alphanumeric) || is_level(name) {
            Err("a bot cannot have its name: rename it".into())
        } else if is_archive(path) {
            Err("it is an archive: unpack it into a folder of the same name".into())
        } else if path.is_symlink() {
            Err("it is a symbolic link".into())
        } else {
            Ok(path.clone())
        }
    };
    let mut submissions: Vec<_> =
        (0..found.len()).map(|at| Submission { name: found[at].0.clone(), path: checked(at) }).collect();
    submissions.dedup_by(|one, other| one.name == other.name);
    Ok(submissions)
}

/// The ladder has the built-in bots under such names.
fn is_level(name: &str) -> bool {
    name.to_lowercase().strip_prefix("level ").is_some_and(|number| number.parse::<u8>().is_ok())
}
