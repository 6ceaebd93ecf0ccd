//! Ids, tokens and join codes.
//!
//! All of them derive from one random [`Secret`] that the server never keeps: the caller's `request_id`, or a fresh
//! one. So a retry can be given the same tokens, although only their hashes are stored.

use std::fmt;
use std::sync::Arc;

use data_encoding::HEXLOWER;
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use crate::engine::Player;

/// Crockford's base 32, which leaves out the letters that look like digits.
const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
/// Every move names its game, and searching the alphabet for each character would show in the profile.
const IS_IN_ALPHABET: [bool; 256] = {
    let (mut table, mut at) = ([false; 256], 0);
    while at < ALPHABET.len() {
        table[ALPHABET[at] as usize] = true;
        at += 1;
    }
    table
};
/// Characters of 5 bits each.
const ID_LENGTH: usize = 24;
const TOKEN_LENGTH: usize = 26;
const JOIN_CODE_LENGTH: usize = 16;
const BOT_TOKEN_PREFIX: &str = "bot_";

pub(crate) fn is_bot_token(text: &str) -> bool {
    text.starts_with(BOT_TOKEN_PREFIX)
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GameId(Arc<str>);

impl GameId {
    /// `None` for text that cannot be the id of any game.
    pub fn parse(text: &str) -> Option<Self> {
        (text.len() == ID_LENGTH && text.bytes().all(|byte| IS_IN_ALPHABET[usize::from(byte)]))
            .then(|| Self(text.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for GameId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Spelled like a game's.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TournamentId(GameId);

impl TournamentId {
    pub fn parse(text: &str) -> Option<Self> {
        GameId::parse(text).map(Self)
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }
}

/// The SHA-256 of a token or join code. They are random, so a fast hash is enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Digest(pub [u8; 32]);

impl Digest {
    pub fn of(token: &str) -> Self {
        Self(Sha256::digest(token).into())
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        HEXLOWER.encode(&digest.0)
    }
}

impl TryFrom<String> for Digest {
    type Error = &'static str;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        let bytes = HEXLOWER.decode(hex.as_bytes()).ok().and_then(|bytes| bytes.try_into().ok());
        bytes.map(Self).ok_or("a digest is 64 hex digits")
    }
}

/// A code that a person may read out or type: `7GQ2-M4XA-0B9T-KD3E`.
#[derive(Clone)]
pub(crate) struct JoinCode(String);

impl JoinCode {
    /// Forgives case, dashes, spaces and look-alike letters. `None` for text that cannot be a code.
    pub fn parse(text: &str) -> Option<Self> {
        let letters = text.chars().filter(|&letter| letter != '-' && !letter.is_whitespace());
        let code = letters.take(JOIN_CODE_LENGTH + 1).collect::<String>().to_ascii_lowercase();
        (code.len() == JOIN_CODE_LENGTH).then(|| Self(code.replace('o', "0").replace(['i', 'l'], "1")))
    }

    pub fn digest(&self) -> Digest {
        Digest::of(&self.0)
    }

    pub fn spelled(&self) -> String {
        let groups: Vec<_> = self.0.as_bytes().chunks(4).map(String::from_utf8_lossy).collect();
        groups.join("-").to_ascii_uppercase()
    }
}

/// What a game's creator is given.
pub(crate) struct Credentials {
    pub host_token: String,
    /// By player; only for the host's own seats.
    pub seat_tokens: Vec<Option<String>>,
    /// By player; only for open seats.
    pub join_codes: Vec<Option<JoinCode>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Secret(pub [u8; 16]);

impl Secret {
    /// What a game's rematch gets its id from. Nobody is told the salt, so no caller can take that id first.
    pub fn for_rematch_of(id: &GameId, salt: u64) -> Self {
        let Digest(bytes) = Digest::of(&format!("rematch {id} {salt}"));
        Self(std::array::from_fn(|at| bytes[at]))
    }

    /// Not salted, so that a retry finds its game without another index.
    pub fn game_id(self) -> GameId {
        GameId(self.derive("game", 0, ID_LENGTH).into())
    }

    pub fn host_token(self, salt: u64) -> String {
        format!("host_{}", self.derive("host", salt, TOKEN_LENGTH))
    }

    pub fn seat_token(self, salt: u64, player: Player) -> String {
        format!("seat_{}", self.derive(&format!("seat {}", player.number()), salt, TOKEN_LENGTH))
    }

    pub fn join_code(self, salt: u64, player: Player) -> JoinCode {
        JoinCode(self.derive(&format!("join {}", player.number()), salt, JOIN_CODE_LENGTH))
    }

    pub fn tournament_id(self) -> TournamentId {
        TournamentId(GameId(self.derive("tournament", 0, ID_LENGTH).into()))
    }

    pub fn organiser_token(self) -> String {
        format!("organiser_{}", self.derive("organiser", 0, TOKEN_LENGTH))
    }

    pub fn bot_token(self) -> String {
        format!("{BOT_TOKEN_PREFIX}{}", self.derive("bot", 0, TOKEN_LENGTH))
    }

    fn derive(self, purpose: &str, salt: u64, length: usize) -> String {
        let mac = Hmac::<Sha256>::new_from_slice(&self.0).expect("HMAC takes a key of any length");
        let bytes = mac.chain_update(salt.to_be_bytes()).chain_update(purpose).finalize().into_bytes();
        bytes[..length].iter().map(|byte| char::from(ALPHABET[usize::from(byte % 32)])).collect()
    }
}
