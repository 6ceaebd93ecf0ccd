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
    /// Known once the next round is paired, unless nobody went on.
    pub winner: Option<String>,
}

/// `None` for any other format.
pub(super) fn bracket(results: &Results) -> Option<Vec<Stage>> {
    let entrants = &results.plan.entrants;
    let depth = entrants.len().next_power_of_two().ilog2();
    let seed = |bot: &String| entrants.iter().position(|entrant| entrant.name == *bot).unwrap_or(0);
    let stage = |(at, round): (usize, &Round)| {
        let mut matches = matches(round);
        matches.sort_by_cached_key(|it| line_of(seed(&it.bots[0]), depth));
        let through: Vec<_> = match results.rounds.get(at + 1) {
            Some(next) => next.pairings.iter().flat_map(|pairing| &pairing.bots).chain(&next.byes).collect(),
            None => champion(results).into_iter().collect(),
        };
        for it in &mut matches {
            it.winner = it.bots.iter().find(|bot| it.points.is_empty() || through.contains(bot)).cloned();
            // The standings have a leader even if the last match has sent nobody on.
            let is_unplayed = !it.points.is_empty() && it.points.iter().all(|&points| points == 0.0);
            let is_walkover = it.bots.iter().filter(|bot| results.departure(bot).is_none()).count() == 1;
            if at + 1 == results.rounds.len() && is_unplayed && !is_walkover {
                it.winner = None;
            }
        }
        let name = match depth.checked_sub(round.number) {
            Some(0) => "final".into(),
            Some(1) => "semi-finals".into(),
            Some(2) => "quarter-finals".into(),
            _ => format!("round {}", round.number),
        };
        Stage { round: round.number, name, matches }
    };
    (results.plan.format == Format::Knockout).then(|| results.rounds.iter().enumerate().map(stage).collect())
}

fn champion(results: &Results) -> Option<&String> {
    let mut first = results.standings.iter().filter(|row| row.rank == 1 && !row.disqualified);
    let is_finished = results.progress.status() == pb::TournamentStatus::Finished;
    first.next().filter(|_| is_finished && first.next().is_none()).map(|row| &row.name)
}

fn matches(round: &Round) -> Vec<Match> {
    let mut matches = Vec::<Match>::new();
    for pb::Pairing { bots, points, .. } in round.pairings.iter().filter(|pairing| !pairing.bots.is_empty()) {
        let Some(earlier) = matches.iter_mut().find(|it| it.bots.contains(&bots[0])) else {
            matches.push(Match { bots: bots.clone(), points: points.clone(), winner: None });
            continue;
        };
        for (bot, total) in earlier.bots.iter().zip(&mut earlier.points) {
            *total += bots.iter().zip(points).find(|(other, _)| *other == bot).map_or(0.0, |(_, points)| *points);
        }
    }
    matches.extend(round.byes.iter().map(|bot| Match { bots: vec![bot.clone()], points: Vec::new(), winner: None }));
    matches
}

/// Where a seed, from 0, stands in a bracket of this many rounds: each is just above its mirror image.
fn line_of(seed: usize, depth: u32) -> usize {
    match depth.checked_sub(1) {
        None => 0,
        Some(above) if seed < 1 << above => 2 * line_of(seed, above),
        Some(above) => 2 * line_of((1 << depth) - 1 - seed, above) + 1,
    }
}
