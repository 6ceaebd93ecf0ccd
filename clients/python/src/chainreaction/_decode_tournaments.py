"""Protobuf messages about tournaments to Python values."""

from collections.abc import Mapping
from typing import Any

from chainreaction import _decode
from chainreaction import tournaments as values
from chainreaction.v1 import tournament_pb2 as pb
from chainreaction.v1.tournament_service_pb2 import GetStandingsResponse, KnockoutMatch

_STATUSES: Mapping[int, values.Status] = {
    pb.TOURNAMENT_STATUS_CREATED: "created",
    pb.TOURNAMENT_STATUS_RUNNING: "running",
    pb.TOURNAMENT_STATUS_PAUSED: "paused",
    pb.TOURNAMENT_STATUS_FINISHED: "finished",
    pb.TOURNAMENT_STATUS_CANCELLED: "cancelled",
}
_VERDICTS: Mapping[int, values.Verdict] = {pb.SPRT_VERDICT_H0: "h0", pb.SPRT_VERDICT_H1: "h1"}
_CORRECTION_KINDS: Mapping[int, values.CorrectionKind] = {
    pb.CORRECTION_KIND_WITHDRAWAL: "withdrawal",
    pb.CORRECTION_KIND_DISQUALIFICATION: "disqualification",
    pb.CORRECTION_KIND_REPLAY: "replay",
    pb.CORRECTION_KIND_ABORT: "abort",
    pb.CORRECTION_KIND_REPLACEMENT: "replacement",
}


def bot(message: pb.Bot) -> values.BotInfo:
    return values.BotInfo(
        **_fields(message, "name", "games", "connected", "ladder", "hidden", "banned"),
        **_optional_fields(message, "creator_key"),
        rating=_rating(message.rating),
        challenges=_challenge_terms(message.challenges) if message.HasField("challenges") else None,
        rest_end_time=_decode.timestamp(message.rest_end_time) if message.HasField("rest_end_time") else None,
    )


def rating_change(message: pb.RatingChange) -> values.RatingChange:
    return values.RatingChange(
        **_optional_fields(message, "game_id", "place"),
        rating=_rating(message.rating),
        games=message.games,
        time=_decode.timestamp(message.time),
    )


def entrant(message: pb.Entrant) -> values.Entrant:
    return values.Entrant(message.name, message.level or None, message.version, _decode.optional_clock(message))


def correction(message: pb.Correction) -> values.Correction:
    return values.Correction(
        **_fields(message, "number", "version", "games", "reason"),
        **_optional_fields(message, "bot"),
        kind=_CORRECTION_KINDS.get(message.kind, "unknown"),
        time=_decode.timestamp(message.time),
    )


def progress(message: pb.TournamentProgress) -> values.Progress:
    counts = _fields(message, "games_running", "games_finished", "games_total")
    return values.Progress(**counts, status=_STATUSES.get(message.status, "unknown"))


def summary(message: pb.TournamentSummary) -> values.TournamentSummary:
    return values.TournamentSummary(
        **_fields(message, "id", "name"),
        **_optional_fields(message, "creator_key"),
        progress=progress(message.progress),
        create_time=_decode.timestamp(message.create_time),
    )


def pairing(message: pb.Pairing) -> values.Pairing:
    return values.Pairing(
        **_fields(message, "number", "round", "games", "games_finished", "tie_break"),
        bots=tuple(message.bots),
        points=tuple(message.points),
    )


def game(message: pb.TournamentGame) -> values.TournamentGame:
    return values.TournamentGame(
        **_fields(message, "number", "game_id", "round", "pairing", "plies", "aborted", "correction_reason"),
        **_optional_fields(message, "correction", "replay_of", "replayed_as"),
        bots=tuple(message.bots),
        places=tuple(message.places),
        out_reasons=tuple(map(_decode.out_reason, message.out_reasons)),
        versions=tuple(message.versions),
        start_time=_decode.timestamp(message.start_time) if message.HasField("start_time") else None,
    )


def standings(message: GetStandingsResponse) -> values.Standings:
    return values.Standings(
        rows=tuple(map(_standing, message.standings)),
        progress=progress(message.progress),
        sprt=sprt_result(message.sprt) if message.HasField("sprt") else None,
        bracket=tuple(map(_knockout_match, message.bracket)),
    )


def _knockout_match(message: KnockoutMatch) -> values.KnockoutMatch:
    return values.KnockoutMatch(
        round=message.round,
        bots=tuple(bot or None for bot in message.bots),
        points=tuple(message.points),
        tie_breaks=message.tie_breaks,
        decided=message.decided,
        winner=message.winner or None,
    )


def event(message: pb.TournamentEvent) -> values.TournamentEvent | None:
    """Returns None for a kind that a newer server has added."""
    stamp: dict[str, Any] = {
        "sequence": message.sequence,
        "time": _decode.timestamp(message.time),
        "progress": progress(message.progress),
    }
    match message.WhichOneof("kind"):
        case "status_changed":
            return values.StatusChanged(**stamp)
        case "round_paired":
            paired = message.round_paired
            return values.RoundPaired(**stamp, round=paired.round, pairings=paired.pairings, byes=tuple(paired.byes))
        case "game_started":
            return values.GameStarted(**stamp, game=game(message.game_started))
        case "game_finished":
            return values.GameFinished(**stamp, game=game(message.game_finished))
        case "game_aborted":
            return values.GameAborted(**stamp, game=game(message.game_aborted))
        case "sprt_concluded":
            return values.SprtConcluded(**stamp, verdict=_VERDICTS.get(message.sprt_concluded, "unknown"))
        case "corrected":
            return values.Corrected(**stamp, correction=correction(message.corrected))
        case "concurrency_changed":
            limits = _fields(message.concurrency_changed, "concurrency", "bot_concurrency")
            return values.ConcurrencyChanged(**stamp, **limits)
        case _:
            return None


def _standing(message: pb.Standing) -> values.Standing:
    return values.Standing(
        **_fields(message, "rank", "name", "games", "wins", "points", "forfeits", "byes"),
        **_fields(message, "buchholz", "sonneborn_berger", "withdrawn", "disqualified"),
        rating=_rating(message.rating) if message.HasField("rating") else None,
        points_against=tuple(message.points_against),
        games_against=tuple(message.games_against),
    )


def sprt_result(message: pb.SprtResult) -> values.SprtResult:
    return values.SprtResult(
        **_fields(message, "llr", "lower_bound", "upper_bound"),
        pairs=tuple(message.pairs),
        verdict=_VERDICTS.get(message.verdict, "unknown") if message.verdict else None,
    )


def _challenge_terms(message: pb.ChallengeTerms) -> values.ChallengeTerms:
    return values.ChallengeTerms(
        boards=tuple(message.boards),
        min_move=message.min_move_ms / 1000,
        max_move=message.max_move_ms / 1000 or None,
        max_games=message.max_games or None,
    )


def _rating(message: pb.Rating) -> values.Rating:
    return values.Rating(elo=message.elo, margin=message.margin)


def _fields(message: object, *names: str) -> dict[str, Any]:
    return {name: getattr(message, name) for name in names}


def _optional_fields(message: object, *names: str) -> dict[str, Any]:
    """For fields in which 0 or "" means none."""
    return {name: getattr(message, name) or None for name in names}
