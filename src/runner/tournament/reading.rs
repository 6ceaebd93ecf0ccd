//! The commands that read tournaments without playing them.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use super::report::{self, Outputs, games};
use super::selection::{Named, Selection};
use super::{Organiser, ServerChoice, Subject};
use crate::api::enum_names::word;
use crate::api::{call, in_time, pb};
use crate::runner::ladder::given;
use crate::runner::pages::all;
use crate::runner::table::{Table, or_blank};
use crate::runner::time;
use crate::system::print_document;

pub(crate) async fn report(subject: &Subject, outputs: &Outputs, logs: Option<PathBuf>) -> Result<()> {
    outputs.check(&subject.given, &subject.server.db(&subject.given))?;
    let logs = logs.or(subject.file().map(|file| file.with_extension("logs")));
    subject.with(async |organiser, _| report::write(organiser, outputs, logs.as_deref(), Duration::MAX).await).await
}

pub(crate) async fn print_games(subject: &Subject, selection: &Selection, is_json: bool) -> Result<()> {
    selection.check()?;
    let chosen = subject.with(async |organiser, tournament| selection.read(organiser, &tournament).await).await?;
    let list = games::list(&chosen);
    let text = match is_json {
        true => serde_json::to_string_pretty(&std::collections::BTreeMap::from([("games", list)]))? + "\n",
        false => games::table(&list).to_string(),
    };
    Ok(print_document(&text)?)
}

pub(crate) async fn print_record(subject: &Subject, game: Named) -> Result<()> {
    let selection = Selection { games: vec![game], ..Selection::default() };
    let export = async |organiser: &Organiser, tournament: pb::Tournament| {
        let [game] = &selection.read(organiser, &tournament).await?[..] else { anyhow::bail!("give just one game") };
        let (connection, request) =
            (&organiser.server.connection, pb::ExportGameRequest { game_id: game.game_id.clone() });
        Ok(in_time(call!(connection.games().export_game(request))).await?.record)
    };
    Ok(print_document(&subject.with(export).await?)?)
}

/// Newest first.
pub(crate) async fn print_list(choice: &ServerChoice, limit: u32, is_json: bool) -> Result<()> {
    let list = choice.with_connection(async |connection| {
        let request = pb::ListTournamentsRequest::default();
        Ok(all!(connection.tournaments().list_tournaments(request).tournaments, limit as usize).await?)
    });
    let (list, progress) = (list.await?, |it: &pb::TournamentSummary| it.progress.unwrap_or_default());
    let status = |it: &pb::TournamentSummary| word(progress(it).status().as_str_name(), "TOURNAMENT_STATUS_");
    if is_json {
        let object = |it: &pb::TournamentSummary| {
            json!({
                "id": it.id,
                "name": it.name,
                "status": status(it),
                "games": progress(it).games_finished(),
                "games_total": progress(it).games_total(),
                "create_time": time::spell(it.create_time),
                "creator_key": given(&it.creator_key),
            })
        };
        return Ok(print_document(&format!(
            "{:#}\n",
            json!({ "tournaments": list.iter().map(object).collect::<Vec<_>>() })
        ))?);
    }
    let table = Table::of(&list)
        .text("id", |it| &it.id)
        .text("status", status)
        .number("games", |it| format!("{} of {}", progress(it).games_finished(), progress(it).games_total()))
        .text("created", |it| or_blank(time::spell(it.create_time)))
        .note("key", |it| &it.creator_key)
        .text("name", |it| &it.name);
    Ok(print_document(&table.to_string())?)
}
