//! Tournaments and bots into messages. Games and pairings count from 1 here.

use crate::api::pb;
use crate::api::settings;
use crate::server::grpc::render;
use crate::server::service::{BotStatus, BotUpdate, CachedTournament, Standings, Update};
use crate::tournament::TournamentSummary;
use crate::tournament::{Action, BotIndex, Progress, Rating, Row, Sprt, Status, Tournament, Verdict};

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

pub(super) fn tournament(cached: &CachedTournament) -> Option<pb::Tournament> {
    let tournament = cached.read();
    Some(pb::Tournament {
        id: cached.id.as_str().into(),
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

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    AtItsStart,
    Now,
}

pub(super) fn game(tournament: &Tournament, at: u32, stage: Stage) -> pb::TournamentGame {
    let fixture = &tournament.games[at as usize];
    let (pairing, outcome) = (fixture.pairing, fixture.outcome.as_ref().filter(|_| stage == Stage::Now));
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
        aborted: fixture.is_aborted && stage == Stage::Now,
    }
}

pub(super) fn standings(standings: &Standings) -> pb::GetStandingsResponse {
    let row = |(row, rating): (&Row, &Option<Rating>)| pb::Standing {
        rank: row.rank,
        name: standings.names[row.bot].clone(),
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
    pb::GetStandingsResponse {
        standings: standings.rows.iter().zip(&standings.ratings).map(row).collect(),
        progress: progress(standings.progress),
        sprt: standings.sprt.as_ref().map(|it| sprt_result(it.test, &it.pairs, it.llr(), it.verdict)),
    }
}

pub(in crate::server::grpc) fn sprt_result(
    test: Sprt,
    pairs: &[u32],
    llr: f64,
    end: Option<Verdict>,
) -> pb::SprtResult {
    let (lower_bound, upper_bound) = test.bounds();
    pb::SprtResult { pairs: pairs.into(), llr: Some(llr), lower_bound, upper_bound, verdict: end.map_or(0, verdict) }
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
        Action::GameStarted { game: at, .. } => Kind::GameStarted(game(tournament, *at, Stage::AtItsStart)),
        Action::GameFinished { game: at, .. } => Kind::GameFinished(game(tournament, *at, Stage::Now)),
        Action::GameAborted { game: at } => Kind::GameAborted(game(tournament, *at, Stage::Now)),
        Action::Concluded(found) => Kind::SprtConcluded(verdict(*found)),
    };
    pb::TournamentEvent { sequence, kind: Some(kind), progress: progress(*after), time: render::timestamp(entry.at_ms) }
}
