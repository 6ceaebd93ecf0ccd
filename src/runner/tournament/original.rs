//! Who a tournament was created with, read without setting any of its clocks going.

use std::path::Path;

use anyhow::Result;

use super::key::Key;
use super::server::key_path;
use super::{Organiser, ServerChoice};
use crate::api::{Refused, call, pb, settings};
use crate::server::Location;
use crate::tournament::Entrant;

/// `None` if there is no such tournament yet.
pub(super) async fn entrants(choice: &ServerChoice, file: &Path, name: &str) -> Result<Option<Vec<Entrant>>> {
    if choice.server.is_some() {
        let server = choice.open_existing(file).await?;
        let request = pb::GetTournamentRequest { tournament_id: Organiser::new(&server, name).id };
        let connection = &server.connection;
        let found = match call!(connection.tournaments().get_tournament(request)).await {
            Err(refused) if refused.reason() == "TOURNAMENT_NOT_FOUND" => return Ok(None),
            found => found?.tournament.and_then(|tournament| tournament.settings).unwrap_or_default(),
        };
        return Ok(Some(settings::parse(found).map_err(Refused)?.entrants));
    }
    let Location::File(db) = Location::parse(Some(&choice.db(file)))? else { return Ok(None) };
    let Some(key) = db.canonicalize().ok().map(|db| key_path(&db)).filter(|key| key.exists()) else { return Ok(None) };
    let id = Key::read_or_create(&key)?.tournament_secret(name).tournament_id();
    let (store, _) = Location::File(db).open_unshared()?;
    let found = store.load_tournament(id).await;
    store.close().await;
    Ok(found?.map(|(_, setup)| setup.plan.entrants))
}
