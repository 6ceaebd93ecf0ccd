//! Tournaments and bots into messages. Games and pairings count from 1 here.

use super::settings;
use crate::grpc::{pb, render};
use crate::service::{BotStatus, BotUpdate, Desk, Update};
use crate::store::TournamentSummary;
use crate::tournament::{
    Action, BotIndex, Outcome, Progress, Rating, Row, SprtState, Status, Tournament, Verdict, rate,
};

pub(super) fn bot(bot: &BotStatus) -> pb::Bot {
    let rating = Some(pb::Rating { elo: Some(bot.skill.elo()), margin: bot.skill.margin() });
    pb::Bot { name: bot.name.clone(), rating, games: bot.games, connected: bot.is_connected }
}

pub(super) fn bot_update(update: BotUpdate) -> pb::StreamTurnsResponse {
    use pb::stream_turns_response::Item;
    let item = match update {
        BotUpdate::Connected { name, games } => {
            Item::Connected(pb::BotConnected { name, game_ids: games.iter().map(ToString::to_string).collect() })
        }
        BotUpdate::Turn(state, player) => {
            Item::Turn(pb::BotGame { game: render::game(&state), player: player.number() })
        }
        BotUpdate::GameOver(state, player) => {
            Item::GameOver(pb::BotGame { game: render::game(&state), player: player.number() })
        }
        BotUpdate::Heartbeat => Item::Heartbeat(pb::Heartbeat {}),
    };
    pb::StreamTurnsResponse { item: Some(item) }
}

fn status(status: Status) -> i32 {
    match status {
        Status::Created => pb::TournamentStatus::Created,
        Status::Running => pb::TournamentStatus::Running,
        Status::Paused => pb::TournamentStatus::Paused,
        Status::Finished => pb::TournamentStatus::Finished,
        Status::Cancelled => pb::TournamentStatus::Cancelled,
    }
    .into()
}

fn verdict(verdict: Verdict) -> i32 {
    match verdict {
        Verdict::H0 => pb::SprtVerdict::H0,
        Verdict::H1 => pb::SprtVerdict::H1,
    }
    .into()
}

fn progress(progress: Progress) -> Option<pb::TournamentProgress> {
    Some(pb::TournamentProgress {
        status: status(progress.status),
        games_running: Some(progress.running),
        games_finished: Some(progress.finished),
        games_total: Some(progress.total),
    })
}

pub(super) fn tournament(desk: &Desk) -> Option<pb::Tournament> {
    let tournament = desk.read();
    Some(pb::Tournament {
        id: desk.id.as_str().into(),
        settings: Some(settings::render(tournament.plan())),
        progress: progress(tournament.progress),
        last_sequence: tournament.log.len() as u32,
        create_time: render::timestamp(tournament.setup.created_ms),
    })
}

pub(super) fn summary(summary: TournamentSummary) -> pb::TournamentSummary {
    pb::TournamentSummary {
        id: summary.id.as_str().into(),
        name: summary.name,
        progress: progress(summary.progress),
        create_time: render::timestamp(summary.created_ms),
    }
}

fn names(tournament: &Tournament, bots: &[BotIndex]) -> Vec<String> {
    bots.iter().map(|&bot| tournament.plan().entrants[bot].name.clone()).collect()
}

fn points(half_points: u32) -> f64 {
    f64::from(half_points) / 2.0
}

pub(super) fn pairing(tournament: &Tournament, at: u32) -> pb::Pairing {
    let pairing = &tournament.pairings[at as usize];
    pb::Pairing {
        number: at + 1,
        round: pairing.round,
        bots: names(tournament, &pairing.bots),
        points: pairing.half_points.iter().copied().map(points).collect(),
        games: pairing.games,
        games_finished: Some(pairing.finished),
        tie_break: pairing.is_tie_break,
    }
}

pub(super) fn game(tournament: &Tournament, at: u32, outcome: Option<&Outcome>) -> pb::TournamentGame {
    let pairing = tournament.games[at as usize].pairing;
    let finishes = || outcome.into_iter().flat_map(|outcome| &outcome.finishes);
    pb::TournamentGame {
        number: at + 1,
        game_id: tournament.game_id(at).to_string(),
        round: tournament.pairings[pairing as usize].round,
        pairing: pairing + 1,
        bots: names(tournament, &tournament.seats(at)),
        places: finishes().map(|finish| finish.place.into()).collect(),
        out_reasons: finishes().map(|finish| finish.out.map_or(0, render::out_reason)).collect(),
        plies: outcome.map_or(0, |outcome| outcome.plies),
    }
}

pub(super) fn standings(desk: &Desk) -> pb::GetStandingsResponse {
    let tournament = desk.read();
    let (rows, plan) = (tournament.standings(), tournament.plan());
    let (entrants, players) = (plan.entrants.clone(), plan.players());
    let (progress, sprt) = (progress(tournament.progress), tournament.sprt.as_ref().map(sprt));
    // So that no game waits to be counted while the ratings are fitted.
    drop(tournament);
    let row = |(row, rating): (&Row, Option<Rating>)| pb::Standing {
        rank: row.rank,
        name: entrants[row.bot].name.clone(),
        games: Some(row.tally.games),
        wins: Some(row.tally.wins),
        points: Some(row.points),
        forfeits: row.tally.forfeits,
        byes: row.tally.byes,
        buchholz: row.buchholz,
        sonneborn_berger: row.sonneborn_berger,
        rating: rating.map(|rating| pb::Rating { elo: Some(rating.elo), margin: rating.margin }),
        points_against: row.against.iter().map(|met| points(met.half_points)).collect(),
        games_against: row.against.iter().map(|met| met.games).collect(),
    };
    pb::GetStandingsResponse { standings: rows.iter().zip(rate(&rows, players)).map(row).collect(), progress, sprt }
}

fn sprt(state: &SprtState) -> pb::SprtResult {
    let (lower_bound, upper_bound) = state.test.bounds();
    let verdict = state.verdict.map_or(0, verdict);
    pb::SprtResult { pairs: state.pairs.into(), llr: Some(state.llr()), lower_bound, upper_bound, verdict }
}

pub(super) fn update(tournament: &Tournament, update: Update<u32>) -> pb::StreamTournamentResponse {
    use pb::stream_tournament_response::Item;
    let item = match update {
        Update::Event(sequence) => Item::Event(event(tournament, sequence)),
        Update::Heartbeat => Item::Heartbeat(pb::Heartbeat {}),
    };
    pb::StreamTournamentResponse { item: Some(item) }
}

fn event(tournament: &Tournament, sequence: u32) -> pb::TournamentEvent {
    use pb::tournament_event::Kind;
    let (entry, after) = &tournament.log[sequence as usize - 1];
    let kind = match &entry.action {
        Action::Status(changed) => Kind::StatusChanged(status(*changed)),
        Action::Paired(round) => {
            let (pairings, byes) = (round.tables.len() as u32, names(tournament, &round.byes));
            Kind::RoundPaired(pb::RoundPaired { round: round.number, pairings, byes })
        }
        Action::GameStarted { game: at, .. } => Kind::GameStarted(game(tournament, *at, None)),
        Action::GameFinished { game: at, outcome } => Kind::GameFinished(game(tournament, *at, Some(outcome))),
        Action::Concluded(found) => Kind::SprtConcluded(verdict(*found)),
    };
    pb::TournamentEvent { sequence, kind: Some(kind), progress: progress(*after), time: render::timestamp(entry.at_ms) }
}
