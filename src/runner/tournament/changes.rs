//! A plan in the words of its file, and how two plans differ.

use super::file::FORMATS;
use crate::game::Digest;
use crate::game::clock_text::{spell_clock, spell_milliseconds};
use crate::tournament::{Entrant, Plan, Sprt};

fn kind_of(entrant: &Entrant) -> String {
    let kind = match entrant.level {
        Some(level) => format!("level {}", level.number()),
        None if entrant.version.is_empty() => "remote".into(),
        None => format!("the command and protocol with checksum {}", entrant.version),
    };
    entrant.clock.map_or(kind.clone(), |clock| format!("{kind}, at {}", spell_clock(clock)))
}

/// Everything in the plan, so that plans with the same description are the same.
pub(super) fn describe(plan: &Plan) -> Vec<(String, String)> {
    let checksum = String::from(Digest::of(&serde_json::json!(plan.openings).to_string()));
    let sprt = |Sprt { elo0, elo1, alpha, beta }| format!("elo0 {elo0}, elo1 {elo1}, alpha {alpha}, beta {beta}");
    let format = FORMATS.iter().find(|(_, format)| *format == plan.format);
    let settings = [
        ("name", Some(plan.name.clone())),
        ("format", format.map(|(name, _)| name.to_string())),
        ("board", Some(plan.start.to_string())),
        ("games", Some(plan.games.to_string())),
        ("rounds", (plan.rounds > 0).then(|| plan.rounds.to_string())),
        ("clock", Some(spell_clock(plan.clock))),
        ("lag", Some(spell_milliseconds(plan.clock.lag_ms))),
        ("absence", Some(spell_milliseconds(plan.absence_ms))),
        (
            "openings",
            (!plan.openings.is_empty()).then(|| format!("{} with checksum {}", plan.openings.len(), &checksum[..12])),
        ),
        ("opening_moves", (plan.opening_moves > 0).then(|| plan.opening_moves.to_string())),
        ("seed", Some(plan.seed.to_string())),
        ("concurrency", Some(plan.concurrency.to_string())),
        ("bot_concurrency", Some(plan.bot_concurrency.to_string())),
        ("forbid_analysis", Some(plan.forbid_analysis.to_string())),
        ("sprt", plan.sprt.map(sprt)),
    ];
    let bots = plan.entrants.iter().map(|entrant| (format!("bot \"{}\"", entrant.name), kind_of(entrant)));
    settings.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).chain(bots).collect()
}

/// A line for each change. There is at least one if the plans differ.
pub(super) fn between(old: &Plan, new: &Plan) -> Vec<String> {
    let (before, after) = (describe(old), describe(new));
    let value = |described: &[(String, String)], key: &str| {
        described.iter().find(|(other, _)| other == key).map(|(_, value)| value.clone())
    };
    let mut changes = Vec::new();
    for (key, was) in &before {
        match value(&after, key) {
            None => changes.push(format!("{key} was removed")),
            Some(now) if now != *was => changes.push(format!("{key} was {was}, and is now {now}")),
            Some(_) => {}
        }
    }
    changes.extend(
        after.iter().filter(|(key, _)| value(&before, key).is_none()).map(|(key, _)| format!("{key} was added")),
    );
    if changes.is_empty() && old != new {
        changes.push("the bots are in another order".into());
    }
    changes
}
