//! The flags that several commands share.

use std::path::PathBuf;

use crate::api::link::{self, Reference};
use crate::api::{self, API_KEY_VARIABLE, DEFAULT_SERVER, SERVER_VARIABLE, Target};
use crate::game::TournamentId;
use crate::server::grpc;

/// The position that a command starts from.
#[derive(clap::Args)]
pub(super) struct Start {
    /// Rows x columns, a preset, or any position in notation, such as "5x5 hex"
    #[arg(long, default_value = "9x6")]
    board: String,
    /// How many players there are [default: 2]
    #[arg(long)]
    players: Option<u32>,
}

impl Start {
    pub fn notation(&self) -> String {
        let players = self.players.map(|players| format!(" players={players}")).unwrap_or_default();
        format!("{}{players}", self.board)
    }

    pub fn position(&self) -> anyhow::Result<crate::Position> {
        Ok(self.notation().parse()?)
    }
}

/// The flags of a command that needs a server.
#[derive(clap::Args)]
pub(super) struct Server {
    /// The server's address; https://HOST:PORT for TLS
    #[arg(long, env = SERVER_VARIABLE, value_name = "HOST:PORT", default_value = DEFAULT_SERVER)]
    server: String,
    #[command(flatten)]
    credentials: Credentials,
}

impl From<Server> for Target {
    fn from(flags: Server) -> Self {
        Self { address: flags.server, credentials: flags.credentials.into() }
    }
}

#[derive(clap::Args)]
pub(super) struct Credentials {
    /// The API key, if the server asks for one. Other users cannot see the variable, as they can a flag
    #[arg(long, env = API_KEY_VARIABLE, value_name = "KEY", hide_env_values = true)]
    api_key: Option<String>,
    /// For an https:// address: trust the certificates in this PEM file, instead of the system's
    #[arg(long, env = "CHAIN_REACTION_TLS_CA", value_name = "FILE")]
    tls_ca: Option<PathBuf>,
}

impl From<Credentials> for api::Credentials {
    fn from(Credentials { api_key, tls_ca }: Credentials) -> Self {
        Self { api_key, tls_ca }
    }
}

/// A game as the commands take it.
#[derive(clap::Args)]
pub(super) struct Game {
    /// The game's id, its link, or its number in --tournament
    #[arg(value_parser = link::game)]
    pub game: Reference,
    /// The id of the tournament in which the game has that number
    #[arg(long, value_name = "ID", value_parser = tournament_id)]
    pub tournament: Option<String>,
}

fn tournament_id(text: &str) -> Result<String, &'static str> {
    let id = TournamentId::parse(&text.trim().to_lowercase());
    id.map(|id| id.as_str().into()).ok_or("a tournament's id is 24 letters and digits, as `tournament list` shows")
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Role {
    /// Read and watch games and tournaments
    Watch,
    /// Also play, search and register bots
    Play,
    /// Also create and run tournaments
    #[value(alias = "organize")]
    Organise,
    /// Also end or delete any game, run any tournament, and rename, hide or ban bots
    Admin,
}

impl From<Role> for grpc::Role {
    fn from(role: Role) -> Self {
        match role {
            Role::Watch => Self::Watch,
            Role::Play => Self::Play,
            Role::Organise => Self::Organise,
            Role::Admin => Self::Admin,
        }
    }
}
