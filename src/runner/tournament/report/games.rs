//! The list of games, and the corrections that changed it.

use std::borrow::Borrow;

use serde::Serialize;

use super::results::{Results, counted};
use super::standings::with_event;
use crate::api::enum_names::reason_name;
use crate::api::pb;
use crate::runner::ladder::given;
use crate::runner::table::{Table, or_blank};
use crate::runner::time;
use crate::system::printable;

/// Its keys are promised, and so are a seat's.
#[derive(Serialize)]
pub(in crate::runner::tournament) struct Game<'a> {
    number: u32,
    id: &'a str,
    round: u32,
    pairing: u32,
    start_time: Option<String>,
    status: &'static str,
    winner: Option<&'a str>,
    plies: Option<u32>,
    seats: Vec<Seat<'a>>,
    correction: Option<u32>,
    reason: Option<&'a str>,
    replay_of: Option<u32>,
    replayed_as: Option<u32>,
}

#[derive(Serialize)]
struct Seat<'a> {
    name: &'a str,
    version: Option<&'a str>,
    place: Option<u32>,
    out_reason: Option<String>,
}

pub(in crate::runner::tournament) fn list<G: Borrow<pb::TournamentGame>>(games: &[G]) -> Vec<Game<'_>> {
    games.iter().map(|game| Game::of(game.borrow())).collect()
}

impl<'a> Game<'a> {
    fn of(game: &'a pb::TournamentGame) -> Self {
        let seat = |(at, name): (usize, &'a String)| Seat {
            name,
            version: game.versions.get(at).and_then(|version| given(version)),
            place: game.places.get(at).copied(),
            out_reason: game.out_reasons().nth(at).filter(|&why| why != pb::OutReason::Unspecified).map(reason_name),
        };
        let seats: Vec<_> = game.bots.iter().enumerate().map(seat).collect();
        let (is_counted, unless_0) = (!game.places.is_empty(), |number: u32| (number > 0).then_some(number));
        Self {
            number: game.number,
            id: &game.game_id,
            round: game.round,
            pairing: game.pairing,
            start_time: time::spell(game.start_time),
            status: match game.aborted {
                true => "aborted",
                false if is_counted => "finished",
                false => "running",
            },
            winner: seats.iter().find(|seat| seat.place == Some(1)).map(|seat| seat.name),
            plies: is_counted.then_some(game.plies),
            seats,
            correction: unless_0(game.correction),
            reason: given(&game.correction_reason),
            replay_of: unless_0(game.replay_of),
            replayed_as: unless_0(game.replayed_as),
        }
    }

    fn players(&self) -> String {
        let player = |seat: &Seat| match seat.out_reason.as_deref() {
            Some(why) if why != "eliminated" => format!("{} ({why})", seat.name),
            _ => seat.name.into(),
        };
        self.seats.iter().map(player).collect::<Vec<_>>().join(", ")
    }

    fn note(&self) -> String {
        let notes = [
            (self.status != "finished").then(|| with_reason(self.status.into(), self.reason.unwrap_or_default())),
            self.replayed_as.map(|number| format!("replayed as game {number}")),
            self.replay_of.map(|number| format!("replay of game {number}")),
        ];
        notes.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }

    pub(super) fn version_of(&self, bot: &str) -> &'a str {
        self.seats.iter().find(|seat| seat.name == bot).and_then(|seat| seat.version).unwrap_or_default()
    }
}

pub(in crate::runner::tournament) fn table<'a>(games: &'a [Game<'a>]) -> Table<'a, Game<'a>> {
    Table::of(games)
        .number("game", |game| game.number)
        .text("id", |game| game.id)
        .number("round", |game| game.round)
        .text("began", |game| or_blank(game.start_time.as_ref()))
        .text("players", Game::players)
        .note("winner", |game| or_blank(game.winner))
        .note("note", Game::note)
}

pub(super) fn csv(results: &Results, games: &[Game]) -> anyhow::Result<Vec<u8>> {
    let mut table = Table::of(games)
        .number("number", |game| game.number)
        .text("id", |game| game.id)
        .number("round", |game| game.round)
        .number("pairing", |game| game.pairing)
        .text("start_time", |game| or_blank(game.start_time.as_ref()))
        .text("status", |game| game.status)
        .text("winner", |game| or_blank(game.winner))
        .number("plies", |game| or_blank(game.plies));
    for at in 0..results.plan.players() {
        let heading = |name: &str| format!("{name}_{}", at + 1);
        table = table
            .text(&heading("name"), |game| or_blank(game.seats.get(at).map(|seat| seat.name)))
            .text(&heading("version"), |game| or_blank(game.seats.get(at).and_then(|seat| seat.version)))
            .number(&heading("place"), |game| or_blank(game.seats.get(at).and_then(|seat| seat.place)))
            .text(&heading("out_reason"), |game| or_blank(game.seats.get(at).and_then(|it| it.out_reason.as_ref())));
    }
    let table = table
        .number("correction", |game| or_blank(game.correction))
        .text("reason", |game| or_blank(game.reason))
        .number("replay_of", |game| or_blank(game.replay_of))
        .number("replayed_as", |game| or_blank(game.replayed_as));
    with_event(table, results).csv()
}

fn with_reason(what: String, reason: &str) -> String {
    if reason.is_empty() { what } else { format!("{what}: {reason}") }
}

/// In one line that is safe to print.
pub(in crate::runner::tournament) fn describe(correction: &pb::Correction) -> String {
    let (pb::Correction { number, bot, version, reason, .. }, games) = (correction, counted(correction.games, "game"));
    let struck = if correction.games > 0 { format!(", {games} struck") } else { String::new() };
    let what = match correction.kind() {
        pb::CorrectionKind::Withdrawal => format!("{bot} withdrawn{struck}"),
        pb::CorrectionKind::Disqualification => format!("{bot} disqualified{struck}"),
        pb::CorrectionKind::Replay => format!("{games} replayed"),
        pb::CorrectionKind::Replacement if version.is_empty() => format!("{bot} replaced"),
        pb::CorrectionKind::Replacement => format!("{bot} replaced by version {version}"),
        pb::CorrectionKind::Abort | pb::CorrectionKind::Unspecified => format!("{games} aborted"),
    };
    printable(&with_reason(format!("correction {number}, {what}"), reason))
}
