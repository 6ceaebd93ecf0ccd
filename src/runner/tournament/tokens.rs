//! The registered bots behind a file's names, which an admin may have renamed, banned or given other tokens.

use anyhow::{Result, anyhow, bail};
use uuid::Uuid;

use super::TournamentServer;
use crate::api::{Refused, call, in_time, pb};

pub(super) struct Registration {
    /// The one that it has now.
    pub name: String,
    /// `None` if somebody else has registered the name, or has reset its token.
    pub token: Option<String>,
    pub is_banned: bool,
}

impl Registration {
    fn new(bot: Option<pb::Bot>, token: Option<String>) -> Self {
        let bot = bot.unwrap_or_default();
        Self { name: bot.name, token, is_banned: bot.banned }
    }
}

impl TournamentServer {
    /// For a bot that is registered already, this succeeds only if the request id gives the token that works now.
    async fn register_with(&self, name: &str, request_id: Uuid) -> Result<Registration, Refused> {
        let (connection, request) =
            (&self.connection, pb::RegisterBotRequest { name: name.into(), request_id: request_id.to_string() });
        let pb::RegisterBotResponse { bot, token } = call!(connection.tournaments().register_bot(request)).await?;
        Ok(Registration::new(bot, Some(token)))
    }

    /// Registers the name, unless that has been done.
    pub(super) async fn register(&self, name: &str) -> Result<Registration> {
        let mut refusal = anyhow!("{name:?} cannot be registered");
        for request_id in self.key.bot_request_ids(name)? {
            match self.register_with(name, request_id).await {
                Err(refused) if matches!(&*refused.reason(), "BOT_NAME_TAKEN" | "REQUEST_ID_REUSED") => {
                    refusal = refused.into();
                }
                registered => return Ok(registered?),
            }
        }
        let (connection, request) = (&self.connection, pb::GetBotRequest { name: name.into() });
        match call!(connection.tournaments().get_bot(request)).await {
            // A name that only looks like a registered one is nobody's to play, and the server says why.
            Err(missing) if missing.reason() == "BOT_NOT_FOUND" => {
                bail!("{refusal}. If an admin has renamed this bot, give it its new name in the file")
            }
            found => Ok(Registration::new(found?.bot, None)),
        }
    }

    /// What the bot that was registered under `name` is called now, without registering it if there is none. `taken` is
    /// any registered name: asking for that registers nothing, and the refusal says whether the token is somebody's.
    pub(super) async fn current_name(&self, name: &str, taken: &str) -> Result<Option<String>> {
        for request_id in self.key.bot_request_ids(name)? {
            let registered = match self.register_with(taken, request_id).await {
                Err(refused) if refused.reason() == "BOT_NAME_TAKEN" => continue,
                Err(refused) if refused.reason() == "REQUEST_ID_REUSED" => self.register_with(name, request_id).await,
                registered => registered,
            };
            match registered {
                // It was reset under a name that the bot has lost since.
                Err(refused) if refused.reason() == "REQUEST_ID_REUSED" => {}
                registered => return Ok(Some(registered?.name)),
            }
        }
        Ok(None)
    }

    /// `name` is the bot's in the file. Later runs find the new token as they did the first.
    pub(super) async fn reset_token(&self, name: &str, current_name: &str) -> Result<String> {
        let (connection, request_id) = (&self.connection, self.key.new_bot_request_id(name)?.to_string());
        let request = pb::ResetBotTokenRequest { name: current_name.into(), request_id };
        Ok(in_time(call!(connection.tournaments().reset_bot_token(request))).await?.token)
    }
}
