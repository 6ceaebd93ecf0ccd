//! What `--json` prints. Its keys are promised.

use serde_json::{Value, json};

use crate::api::enum_names::word;
use crate::api::pb;
use crate::tournament::Plan;

pub(super) fn object(id: &str, plan: &Plan, results: &pb::GetStandingsResponse) -> Value {
    let progress = results.progress.unwrap_or_default();
    json!({
        "id": id,
        "name": plan.name,
        "status": word(progress.status().as_str_name(), "TOURNAMENT_STATUS_"),
        "games": progress.games_finished(),
        "standings": results.standings.iter().map(row).collect::<Vec<_>>(),
        "sprt": results.sprt.as_ref().map(sprt),
    })
}

fn row(row: &pb::Standing) -> Value {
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
