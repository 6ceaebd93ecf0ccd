//! The tournament that a command is about: a file's or, for an admin, any by its id.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

use super::{Organiser, ServerChoice, file};
use crate::api::{Refused, in_time, pb};
use crate::game::TournamentId;

pub(crate) struct Subject {
    /// A file, or an id.
    pub given: PathBuf,
    /// In place of the file's.
    pub name: Option<String>,
    pub server: ServerChoice,
}

impl Subject {
    fn id(&self) -> Option<TournamentId> {
        TournamentId::parse(self.given.to_str()?).filter(|_| !self.given.exists())
    }

    pub(super) fn file(&self) -> Option<&Path> {
        self.id().is_none().then_some(&self.given)
    }

    /// The work is given the tournament as it stands.
    pub(super) async fn with<T>(&self, work: impl AsyncFnOnce(&Organiser, pb::Tournament) -> Result<T>) -> Result<T> {
        let (id, ServerChoice { db, server, .. }) = (self.id(), &self.server);
        ensure!(id.is_none() || db.is_some() || server.is_some(), "a tournament's id needs --server or --db");
        let name = match &id {
            Some(_) => String::new(),
            None => self.name.clone().map_or_else(|| file::read_name(&self.given), Ok)?,
        };
        let result = self.server.with_server(&self.given, async |server| {
            let organiser =
                id.as_ref().map_or_else(|| Organiser::new(server, &name), |id| Organiser::admin(server, id));
            work(&organiser, in_time(organiser.get()).await?).await
        });
        result.await.map_err(|error| match error.downcast_ref().map(Refused::reason).as_deref() {
            Some("TOURNAMENT_NOT_FOUND") if id.is_none() => {
                anyhow!("no tournament of this name has been run there with your key")
            }
            Some("TOKEN_MISSING") => anyhow!("only an admin can do that by a tournament's id: give its file instead"),
            _ => error,
        })
    }
}
