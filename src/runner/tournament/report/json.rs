//! What `--json` prints. Its keys are promised.

use serde::Serialize;
use serde_json::{Value, json};

use super::games::{self, Game};
use super::results::Results;
use super::rounds::{Round, bracket};
use crate::api::enum_names::word;
use crate::api::pb;
use crate::game::clock_text::spell_clock;
use crate::runner::ladder::given;
use crate::runner::time;

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    summary: Value,
    /// As values, half a million games would take a gigabyte.
    game_list: Vec<Game<'a>>,
}

pub(super) fn report(results: &Results) -> serde_json::Result<String> {
    let (plan, board) = (&results.plan, results.plan.start.board());
    let holes: Vec<_> = board.holes().iter().map(|hole| [hole.row, hole.col]).collect();
    let summary = json!({
        "id": results.id,
        "name": plan.name,
        "status": results.status(),
        "format": results.format(),
        "board": { "rows": board.rows(), "cols": board.cols(), "topology": results.topology(), "holes": holes },
        "players": plan.players(),
        "clock": spell_clock(plan.clock),
        "games": results.progress.games_finished(),
        "standings": results.standings.iter().map(|it| row(results, it)).collect::<Vec<_>>(),
        "sprt": results.sprt.as_ref().map(sprt),
        "rounds": results.rounds.iter().map(round).collect::<Vec<_>>(),
        "bracket": bracket(results),
        "corrections": results.corrections.iter().map(correction).collect::<Vec<_>>(),
    });
    Ok(serde_json::to_string_pretty(&Report { summary, game_list: games::list(&results.games) })? + "\n")
}

fn round(round: &Round) -> Value {
    let pairing = |pairing: &pb::Pairing| {
        json!({
            "number": pairing.number,
            "bots": pairing.bots,
            "points": pairing.points,
            "games": pairing.games_finished(),
            "tie_break": pairing.tie_break,
        })
    };
    let pairings: Vec<_> = round.pairings.iter().map(pairing).collect();
    json!({ "round": round.number, "pairings": pairings, "byes": round.byes })
}

fn correction(correction: &pb::Correction) -> Value {
    json!({
        "number": correction.number,
        "kind": word(correction.kind().as_str_name(), "CORRECTION_KIND_"),
        "bot": given(&correction.bot),
        "version": given(&correction.version),
        "games": correction.games,
        "reason": given(&correction.reason),
        "time": time::spell(correction.time),
    })
}

fn row(results: &Results, row: &pb::Standing) -> Value {
    json!({
        "rank": row.rank,
        "name": row.name,
        "games": row.games(),
        "wins": row.wins(),
        "points": row.points(),
        "forfeits": row.forfeits,
        "byes": row.byes,
        "buchholz": row.buchholz,
        "sonneborn_berger": row.sonneborn_berger,
        "elo": row.rating.map(|rating| rating.elo()),
        "elo_margin": row.rating.map(|rating| rating.margin),
        "points_against": row.points_against,
        "games_against": row.games_against,
        "withdrawn": row.withdrawn,
        "disqualified": row.disqualified,
        "version": given(results.version(&row.name)),
        "clock": results.own_clock(&row.name),
    })
}

fn sprt(sprt: &pb::SprtResult) -> Value {
    let verdict = Some(sprt.verdict()).filter(|&verdict| verdict != pb::SprtVerdict::Unspecified);
    json!({
        "pairs": sprt.pairs,
        "llr": sprt.llr(),
        "lower_bound": sprt.lower_bound,
        "upper_bound": sprt.upper_bound,
        "verdict": verdict.map(|verdict| word(verdict.as_str_name(), "SPRT_VERDICT_")),
    })
}
