//! `admin`. Each command names its server or database, so that a variable never decides whose bot is banned.

use anyhow::Result;
use clap::builder::NonEmptyStringValueParser;

use super::corrections::reason;
use super::flags::Game;
use super::tournament::{Listing, ServerChoice, somewhere};
use crate::api::link::{self, Reference};
use crate::api::{Connection, pb};
use crate::runner::{admin, tournament};
use crate::system::block_on;
use crate::terminal::games::game_id;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Give a bot another name, in its past games and tournaments too
    Rename {
        #[command(flatten)]
        bot: Bot,
        /// Its name from now on
        #[arg(value_parser = NonEmptyStringValueParser::new())]
        new_name: String,
    },
    /// Leave a bot out of the ladder's table. It still plays
    Hide(Bot),
    /// Show a hidden bot again
    Unhide(Bot),
    /// Refuse a bot's token, and leave it out of the ladder's table
    Ban(Bot),
    /// Let a banned bot play again
    Unban(Bot),
    /// Print a new token for a bot, and end the old one. The API key that registered the bot may do this too
    ResetToken(Bot),
    /// End a running game without a winner
    AbortGame {
        #[command(flatten)]
        game: Game,
        /// Why, for everybody to read
        #[arg(long, value_name = "TEXT", value_parser = reason)]
        reason: Option<String>,
        #[command(flatten)]
        place: Place,
    },
    /// Remove a game for good
    DeleteGame {
        #[command(flatten)]
        game: Game,
        #[command(flatten)]
        place: Place,
    },
    /// Show which API key made each bot, and each of the latest tournaments and games
    Creators {
        /// Only what the key of this name made
        #[arg(long, value_name = "NAME")]
        key: Option<String>,
        /// Only the game with this id or link, listed or not
        #[arg(long, value_name = "ID", value_parser = link::game)]
        game: Option<Reference>,
        #[command(flatten)]
        listing: Listing,
        #[command(flatten)]
        place: Place,
    },
}

#[derive(clap::Args)]
pub(super) struct Bot {
    /// The bot's name
    name: String,
    #[command(flatten)]
    place: Place,
}

#[derive(clap::Args)]
#[command(group = somewhere(), mut_arg("db", |db| db.help("A tournament's database, instead of a server")))]
#[command(mut_arg("server", |server| server.help("The server's address; https://HOST:PORT for TLS")))]
pub(super) struct Place {
    #[command(flatten)]
    choice: ServerChoice,
}

impl Place {
    fn run(self, work: impl AsyncFnOnce(&Connection) -> Result<()>) -> Result<()> {
        self.run_with_choice(async |connection, _| work(connection).await)
    }

    /// For work that suggests a command for the same place.
    fn run_with_choice(
        self,
        work: impl AsyncFnOnce(&Connection, &tournament::ServerChoice) -> Result<()>,
    ) -> Result<()> {
        let choice = tournament::ServerChoice::from(self.choice);
        block_on(choice.with_connection(async |connection| work(connection, &choice).await))
    }
}

pub(super) fn run(command: Command) -> Result<()> {
    let update = |Bot { name, place }, new_name: &str, hidden, banned| {
        let request = pb::UpdateBotRequest { name, new_name: new_name.into(), hidden, banned };
        place.run(async |connection| admin::update_bot(connection, request).await)
    };
    let find = async |connection: &Connection, Game { game, tournament }| {
        game_id(connection, &game.name, tournament.as_deref()).await
    };
    match command {
        Command::Rename { bot, new_name } => update(bot, &new_name, None, None),
        Command::Hide(bot) => update(bot, "", Some(true), None),
        Command::Unhide(bot) => update(bot, "", Some(false), None),
        Command::Ban(bot) => update(bot, "", None, Some(true)),
        Command::Unban(bot) => update(bot, "", None, Some(false)),
        Command::ResetToken(Bot { name, place }) => place.run(async |server| admin::reset_token(server, name).await),
        Command::AbortGame { game, reason, place } => place.run_with_choice(async |server, choice| {
            admin::abort_game(server, choice, find(server, game).await?, reason.unwrap_or_default()).await
        }),
        Command::DeleteGame { game, place } => place.run_with_choice(async |server, choice| {
            admin::delete_game(server, choice, find(server, game).await?).await
        }),
        Command::Creators { key, game, listing: Listing { limit, json }, place } => {
            let options = admin::Creators { key, game_id: game.map(|game| game.name), limit, json };
            place.run(async |server| admin::print_creators(server, options).await)
        }
    }
}
