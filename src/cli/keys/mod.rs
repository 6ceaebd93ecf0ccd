//! Adding, listing and revoking API keys.

mod file;

use std::io::{Write, stdout};
use std::path::PathBuf;

use super::client::{API_KEY_VARIABLE, say};
use crate::game::Digest;
use crate::grpc::{Key, Role};
pub(super) use file::KeysFile;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Make a key and print it. The file gets only its hash
    Add {
        /// Whose it is, for `list`, `revoke` and the server's log
        name: String,
        /// What it may do
        #[arg(long, value_enum, ignore_case = true)]
        role: Role,
        #[command(flatten)]
        file: File,
    },
    /// Print each key's name and role
    List(File),
    /// Remove a key. Running servers refuse it within a few seconds, and end its streams
    Revoke {
        /// The key's name
        name: String,
        #[command(flatten)]
        file: File,
    },
}

#[derive(clap::Args)]
pub(super) struct File {
    /// The keys file, as given to `serve`
    #[arg(long, env = "CHAIN_REACTION_KEYS", value_name = "FILE")]
    keys: PathBuf,
}

pub(super) fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Add { name, role, file } => {
            let (secret, key) = new_key(name, role);
            KeysFile::add(&file.keys, key)?;
            say!("Keep this key: it cannot be looked up. Clients read it from {API_KEY_VARIABLE}.");
            Ok(writeln!(stdout(), "{secret}")?)
        }
        Command::List(file) => {
            KeysFile::read(&file.keys)?.keys().try_for_each(|key| Ok(writeln!(stdout(), "{} {}", key.name, key.role)?))
        }
        Command::Revoke { name, file } => KeysFile::revoke(&file.keys, &name),
    }
}

/// The key itself, and what a server keeps of it. It has 244 random bits, so a fast hash is enough.
pub(super) fn new_key(name: String, role: Role) -> (String, Key) {
    let random = [(); 2].map(|()| uuid::Uuid::new_v4().into_bytes());
    let secret = file::KEY_PREFIX.to_owned() + &data_encoding::BASE32_DNSSEC.encode(random.as_flattened());
    let digest = Digest::of(&secret);
    (secret, Key { name, role, digest })
}
