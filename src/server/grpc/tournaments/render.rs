//! Tournaments and bots into messages. Games and pairings count from 1 here.

use crate::api::convert::render_clock;
use crate::api::pb;
use crate::api::settings;
use crate::game::ChallengeTerms;
use crate::server::grpc::admin::Actor;
use crate::server::grpc::render;
use crate::server::grpc::view::View;
use crate::server::service::RatingChange;
use crate::server::service::{BotStatus, BotUpdate, CachedTournament, Names, Standings, Update};
use crate::tournament::TournamentSummary;
use crate::tournament::ladder::Skill;
use crate::tournament::{
    Action, BotIndex, Change, Departure, Match, Progress, Rating, Row, Sprt, Status, Tournament, Verdict,
};

fn rating(skill: Skill) -> Option<pb::Rating> {
    Some(pb::Rating { elo: Some(skill.elo()), margin: skill.margin() })
}

pub(super) fn bot(bot: &BotStatus, reader: &Actor) -> pb::Bot {
    let terms = |ChallengeTerms { boards, min_move_ms, max_move_ms, max_games }| pb::ChallengeTerms {
        boards: boards.iter().map(ToString::to_string).collect(),
        min_move_ms,
        max_move_ms,
        max_games,
    };
    let offer = bot.offer.clone().unwrap_or_default();
    pb::Bot {
        name: bot.name.clone(),
        rating: rating(bot.skill),
        games: bot.games,
        connected: bot.offer.is_some(),
        ladder: offer.ladder,
        challenges: offer.challenges.map(terms),
        rest_end_time: bot.rest_end_ms.and_then(render::timestamp),
        hidden: bot.is_hidden,
        banned: bot.is_banned,
        creator_key: reader.key_of(&bot.creator),
    }
}

pub(super) fn rating_change(change: RatingChange) -> pb::RatingChange {
    pb::RatingChange {
        time: render::timestamp(change.at_ms).filter(|_| change.game.is_some()),
        game_id: change.game.map(|id| id.to_string()).unwrap_or_default(),
        rating: rating(change.rated.skill),
        games: change.rated.games,
        place: change.place.into(),
    }
}

pub(super) fn bot_update(update: BotUpdate, view: View) -> pb::StreamTurnsResponse {
    use pb::stream_turns_response::Item;
    let item = match update {
        BotUpdate::Connected { name, games, ladder } => {
            let ladder =
                ladder.map(|it| pb::Ladder { board: it.start.to_string(), clock: Some(render_clock(it.clock)) });
            Item::Connected(pb::BotConnected {
                name,
                game_ids: games.iter().map(ToString::to_string).collect(),
                ladder,
            })
        }
        BotUpdate::Turn(state, player) => Item::Turn(pb::BotGame { game: view.game(&state), player: player.number() }),
        BotUpdate::GameOver(state, player) => {
            Item::GameOver(pb::BotGame { game: view.game(&state), player: player.number() })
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

pub(super) fn tournament(cached: &CachedTournament, names: &Names, reader: &Actor) -> Option<pb::Tournament> {
    let tournament = cached.read();
    let mut plan = tournament.current_plan();
    plan.entrants.iter_mut().for_each(|entrant| entrant.name = names.of_entrant(entrant).into());
    Some(pb::Tournament {
        id: cached.id.as_str().into(),
        settings: Some(settings::render(&plan)),
        progress: progress(tournament.progress),
        last_sequence: tournament.log.len() as u32,
        create_time: render::timestamp(tournament.setup.created_ms),
        corrections: (0..).map_while(|at| correction(&tournament, names, at)).collect(),
        creator_key: reader.key_of(&tournament.setup.creator),
    })
}

fn correction(tournament: &Tournament, names: &Names, at: u32) -> Option<pb::Correction> {
    let (correction, at_ms) = tournament.correction(at)?;
    let (kind, bot, version) = match correction.change {
        Change::Withdraw(bot) => (pb::CorrectionKind::Withdrawal, Some(bot), ""),
        Change::Disqualify(bot) => (pb::CorrectionKind::Disqualification, Some(bot), ""),
        Change::Replay => (pb::CorrectionKind::Replay, None, ""),
        Change::Abort => (pb::CorrectionKind::Abort, None, ""),
        Change::Replace(bot, ref version) => (pb::CorrectionKind::Replacement, Some(bot), version.as_str()),
    };
    Some(pb::Correction {
        number: at + 1,
        kind: kind.into(),
        bot: bot.map_or("", |bot| names.of_entrant(&tournament.plan().entrants[bot])).into(),
        version: version.into(),
        games: correction.games.len() as u32,
        reason: correction.reason.clone(),
        time: render::timestamp(at_ms),
    })
}

pub(super) fn summary(summary: TournamentSummary, reader: &Actor) -> pb::TournamentSummary {
    pb::TournamentSummary {
        id: summary.id.as_str().into(),
        name: summary.name,
        progress: progress(summary.progress),
        create_time: render::timestamp(summary.created_ms),
        creator_key: reader.key_of(&summary.creator),
    }
}

fn names_of(tournament: &Tournament, names: &Names, bots: &[BotIndex]) -> Vec<String> {
    bots.iter().map(|&bot| names.of_entrant(&tournament.plan().entrants[bot]).into()).collect()
}

fn points(half_points: u32) -> f64 {
    f64::from(half_points) / 2.0
}

pub(super) fn pairing(tournament: &Tournament, names: &Names, at: u32) -> pb::Pairing {
    let pairing = &tournament.pairings[at as usize];
    pb::Pairing {
        number: at + 1,
        round: pairing.round,
        bots: names_of(tournament, names, &pairing.bots),
        points: pairing.half_points.iter().copied().map(points).collect(),
        games: pairing.games,
        games_finished: Some(pairing.finished),
        tie_break: pairing.is_tie_break,
    }
}

/// An event reads the same whatever is corrected later.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Started,
    Counted,
    /// By this correction, if by any.
    Aborted(Option<u32>),
    Now,
}

pub(super) fn game(tournament: &Tournament, names: &Names, at: u32, stage: Stage) -> pb::TournamentGame {
    let (fixture, seats) = (&tournament.games[at as usize], tournament.seats(at));
    let (aborted, correction) = match stage {
        Stage::Started | Stage::Counted => (false, None),
        Stage::Aborted(correction) => (true, correction),
        Stage::Now => (fixture.is_aborted, fixture.correction),
    };
    let (pairing, outcome) =
        (fixture.pairing, fixture.outcome.as_ref().filter(|_| stage != Stage::Started && !aborted));
    let finishes = || outcome.into_iter().flat_map(|outcome| &outcome.finishes);
    pb::TournamentGame {
        number: at + 1,
        game_id: tournament.game_id(at).to_string(),
        round: tournament.pairings[pairing as usize].round,
        pairing: pairing + 1,
        bots: names_of(tournament, names, &seats),
        places: finishes().map(|finish| finish.place.into()).collect(),
        out_reasons: finishes().map(|finish| finish.out.map_or(0, render::out_reason)).collect(),
        plies: outcome.map_or(0, |outcome| outcome.plies),
        aborted,
        versions: seats.iter().map(|&bot| tournament.version(bot, at).into()).collect(),
        start_time: render::timestamp(fixture.started_ms),
        correction: correction.map_or(0, |at| at + 1),
        correction_reason: correction.and_then(|at| tournament.correction(at)).map_or("", |(it, _)| &it.reason).into(),
        replay_of: fixture.replay_of.map_or(0, |at| at + 1),
        replayed_as: fixture.replayed_as.filter(|_| stage == Stage::Now).map_or(0, |at| at + 1),
    }
}

pub(super) fn standings(standings: &Standings, names: &Names) -> pb::GetStandingsResponse {
    let row = |(row, rating): (&Row, &Option<Rating>)| pb::Standing {
        rank: row.rank,
        name: names.of_entrant(&standings.entrants[row.bot]).into(),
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
        withdrawn: row.tally.departure.is_some(),
        disqualified: row.tally.departure == Some(Departure::Disqualified),
    };
    let name = |bot: Option<usize>| bot.map_or("", |bot| names.of_entrant(&standings.entrants[bot])).into();
    let place = |it: &Match| pb::KnockoutMatch {
        round: it.round,
        bots: it.bots.map(name).into(),
        points: it.half_points.into_iter().flatten().map(points).collect(),
        decided: it.is_decided,
        winner: name(it.winner),
        tie_breaks: it.tie_breaks,
    };
    pb::GetStandingsResponse {
        bracket: standings.bracket.iter().map(place).collect(),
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

pub(super) fn update(tournament: &Tournament, names: &Names, update: Update<u32>) -> pb::StreamTournamentResponse {
    use pb::stream_tournament_response::Item;
    let item = match update {
        Update::Event(sequence) => Item::Event(event(tournament, names, sequence)),
        Update::Heartbeat => Item::Heartbeat(pb::Heartbeat {}),
    };
    pb::StreamTournamentResponse { item: Some(item) }
}

fn event(tournament: &Tournament, names: &Names, sequence: u32) -> pb::TournamentEvent {
    use pb::tournament_event::Kind;
    let (entry, after) = &tournament.log[sequence as usize - 1];
    let kind = match &entry.action {
        Action::Status(changed) => Kind::StatusChanged(status(*changed)),
        Action::Paired(round) => {
            let (pairings, byes) = (round.tables.len() as u32, names_of(tournament, names, &round.byes));
            Kind::RoundPaired(pb::RoundPaired { round: round.number, pairings, byes })
        }
        Action::GameStarted { game: at, .. } => Kind::GameStarted(game(tournament, names, *at, Stage::Started)),
        Action::GameFinished { game: at, .. } => Kind::GameFinished(game(tournament, names, *at, Stage::Counted)),
        Action::GameAborted { game: at, correction, .. } => {
            Kind::GameAborted(game(tournament, names, *at, Stage::Aborted(*correction)))
        }
        Action::Corrected(_) => Kind::Corrected(
            correction(tournament, names, tournament.corrections_within(sequence as usize - 1)).unwrap_or_default(),
        ),
        Action::Concurrency(limits) => Kind::ConcurrencyChanged(pb::ConcurrencyChanged {
            concurrency: limits.in_all,
            bot_concurrency: limits.of_a_bot(),
        }),
        Action::Concluded(found) => Kind::SprtConcluded(verdict(*found)),
    };
    pb::TournamentEvent { sequence, kind: Some(kind), progress: progress(*after), time: render::timestamp(entry.at_ms) }
}
