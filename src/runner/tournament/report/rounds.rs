//! Who met whom in each round, and a knockout's bracket.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::super::Organiser;
use super::results::Results;
use crate::api::pb::stream_tournament_response::Item;
use crate::api::pb::tournament_event::Kind;
use crate::api::{Backoff, call, pb};
use crate::runner::pages::all;
use crate::tournament::{Format, Plan};

#[derive(Default)]
pub(super) struct Round {
    pub number: u32,
    pub pairings: Vec<pb::Pairing>,
    pub byes: Vec<String>,
}

pub(super) async fn read(organiser: &Organiser<'_>, plan: &Plan, last_sequence: u32) -> Result<Vec<Round>> {
    let (connection, tournament_id) = (&organiser.server.connection, organiser.id.clone());
    let mut rounds = BTreeMap::<u32, Round>::new();
    let request = pb::ListPairingsRequest { tournament_id: tournament_id.clone(), ..Default::default() };
    for pairing in all!(connection.tournaments().list_pairings(request).pairings).await? {
        rounds.entry(pairing.round).or_default().pairings.push(pairing);
    }
    // Only the events name the byes.
    let has_byes = matches!(plan.format, Format::Swiss | Format::Knockout);
    let (mut request, mut backoff) =
        (pb::StreamTournamentRequest { tournament_id, after_sequence: 0 }, Backoff::default());
    while has_byes && request.after_sequence < last_sequence {
        let mut stream = call!(connection.tournaments().stream_tournament(request)).await?;
        while request.after_sequence < last_sequence {
            let Ok(Some(message)) = stream.message().await else {
                backoff.wait().await;
                break;
            };
            let Some(Item::Event(event)) = message.item else { continue };
            request.after_sequence = event.sequence;
            if let Some(Kind::RoundPaired(paired)) = event.kind {
                rounds.entry(paired.round).or_default().byes.extend(paired.byes);
            }
        }
    }
    Ok(rounds.into_iter().map(|(number, round)| Round { number, ..round }).collect())
}

/// Such as "ada 1.5, bob 0.5".
pub(super) fn score(bots: &[String], points: &[f64]) -> String {
    bots.iter().zip(points).map(|(bot, points)| format!("{bot} {points}")).collect::<Vec<_>>().join(", ")
}

/// A round of a knockout. Its keys are promised, and so are a match's.
#[derive(Serialize)]
pub(super) struct Stage {
    round: u32,
    pub name: String,
    /// From the top of the bracket.
    pub matches: Vec<Match>,
}

/// With its tie-breaks. A bye has one bot and no points.
#[derive(Serialize)]
pub(super) struct Match {
    pub bots: Vec<String>,
    pub points: Vec<f64>,
    /// Once the match is decided, unless nobody went on.
    pub winner: Option<String>,
}

/// The rounds that have been paired. `None` for any other format.
pub(super) fn bracket(results: &Results) -> Option<Vec<Stage>> {
    let last_round = results.bracket.last()?.round;
    let stage = |places: &[pb::KnockoutMatch]| {
        let round = places[0].round;
        let name = match last_round - round {
            0 => "final".into(),
            1 => "semi-finals".into(),
            2 => "quarter-finals".into(),
            _ => format!("round {round}"),
        };
        let matches = places.iter().map(|place| Match {
            bots: place.bots.iter().filter(|bot| !bot.is_empty()).cloned().collect(),
            points: place.points.clone(),
            winner: Some(place.winner.clone()).filter(|bot| !bot.is_empty()),
        });
        Stage { round, name, matches: matches.filter(|it| !it.bots.is_empty()).collect() }
    };
    let paired = results.bracket.iter().rfind(|place| !place.points.is_empty()).map_or(0, |place| place.round);
    let stages = results.bracket.chunk_by(|a, b| a.round == b.round).map(stage);
    Some(stages.take_while(|stage| stage.round <= paired).collect())
}
