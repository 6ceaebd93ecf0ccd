//! Who asked for something, so that limits can be shared out. It is stored with what they create.

use std::net::IpAddr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Digest, TournamentId};

const LADDER: &str = "ladder";

/// What entitles a caller to run a game or a tournament.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Authority {
    Token(Option<Digest>),
    Admin,
}

/// The default stands for whoever made a game before creators were stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Caller(Arc<str>);

impl Caller {
    pub fn with_key(name: &str) -> Self {
        format!("key:{name}").into()
    }

    /// Hashed, so that the database is not a readable list of addresses.
    pub fn at_address(address: IpAddr) -> Self {
        format!("address:{:.16}", String::from(Digest::of(&address.to_string()))).into()
    }

    /// A tournament creates its own games.
    pub fn tournament(id: &TournamentId) -> Self {
        format!("tournament:{}", id.as_str()).into()
    }

    /// The standing ladder creates a tournament for each pair of games.
    pub fn ladder() -> Self {
        Self(LADDER.into())
    }

    pub fn is_ladder(&self) -> bool {
        &*self.0 == LADDER
    }

    pub fn key_name(&self) -> Option<&str> {
        self.0.strip_prefix("key:")
    }

    pub fn tournament_id(&self) -> Option<&str> {
        self.0.strip_prefix("tournament:")
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<String> for Caller {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}
