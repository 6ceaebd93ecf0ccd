"""A tournament's methods, shared by the blocking and the asyncio `Tournament`."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import aclosing
from datetime import datetime
from typing import Any, TypeVar

from chainreaction import _decode_tournaments as _decode
from chainreaction import _encode
from chainreaction._connection import Connection, is_transient
from chainreaction._flavours import operation, streaming
from chainreaction._selection import Games, select
from chainreaction.errors import CallError, DeadlineExceededError, InvalidFieldError, ResourceExhaustedError
from chainreaction.tournaments import Correction, Entrant, Pairing, Progress, Standings, TournamentEvent, TournamentGame
from chainreaction.v1 import tournament_pb2
from chainreaction.v1 import tournament_service_pb2 as pb

T = TypeVar("T")

LARGEST_PAGE = 500
_OUTAGE_PAUSE = 1.0
_ENDED = (tournament_pb2.TOURNAMENT_STATUS_FINISHED, tournament_pb2.TOURNAMENT_STATUS_CANCELLED)
_DEPARTURES = (tournament_pb2.CORRECTION_KIND_WITHDRAWAL, tournament_pb2.CORRECTION_KIND_DISQUALIFICATION)


class TournamentBase:
    def __init__(
        self, connection: Connection, tournament: tournament_pb2.Tournament, organiser_token: str | None
    ) -> None:
        """Not for callers: a `Client` makes tournaments."""
        self._connection = connection
        self._seen = tournament
        self._organiser_token = organiser_token

    def __repr__(self) -> str:
        return f"<Tournament {self.name!r}: {self.progress.status}>"

    @property
    def id(self) -> str:
        """Whoever knows it can read and watch the tournament."""
        return self._seen.id

    @property
    def name(self) -> str:
        """As it was created."""
        return self._seen.settings.name

    @property
    def organiser_token(self) -> str | None:
        """The creator's secret: it starts, pauses, resumes, corrects and cancels. An admin needs none."""
        return self._organiser_token

    @property
    def progress(self) -> Progress:
        """As last seen."""
        return _decode.progress(self._seen.progress)

    @property
    def entrants(self) -> tuple[Entrant, ...]:
        """Highest seed first, with their names and versions as last seen."""
        return tuple(map(_decode.entrant, self._seen.settings.bots))

    @property
    def corrections(self) -> tuple[Correction, ...]:
        """Oldest first, as last seen."""
        return tuple(map(_decode.correction, self._seen.corrections))

    @property
    def creator_key(self) -> str | None:
        """For an admin: the name of the API key that created it."""
        return self._seen.creator_key or None

    @operation
    async def refresh(self) -> Progress:
        """Reads the tournament as it stands."""
        return await self._refresh()

    @operation
    async def start(self) -> Progress:
        """Begins play."""
        return await self._command(pb.StartTournamentRequest, pb.StartTournamentResponse)

    @operation
    async def pause(self) -> Progress:
        """Lets running games finish, and starts no more."""
        return await self._command(pb.PauseTournamentRequest, pb.PauseTournamentResponse)

    @operation
    async def resume(self) -> Progress:
        """Carries on after a pause."""
        return await self._command(pb.ResumeTournamentRequest, pb.ResumeTournamentResponse)

    @operation
    async def cancel(self, *, abort_running_games: bool = False, reason: str = "") -> Progress:
        """Like `pause`, but for good. The results so far stay. `reason` is for the games that are aborted."""
        if reason and not abort_running_games:
            raise InvalidFieldError("a reason is kept only with abort_running_games", {"field": "reason"})
        fields = {"abort_running_games": abort_running_games, "reason": reason}
        return await self._command(pb.CancelTournamentRequest, pb.CancelTournamentResponse, **fields)

    @operation
    async def withdraw(self, bot: str, *, disqualify: bool = False, reason: str = "") -> Progress:
        """Takes a bot out. Its running and unplayed games count for nobody, and with `disqualify` its finished ones."""
        fields = {"bot": bot, "disqualify": disqualify, "reason": reason}
        return await self._command(pb.WithdrawBotRequest, pb.WithdrawBotResponse, **fields)

    @operation
    async def abort_games(
        self,
        games: Games | None = None,
        *,
        start_time: datetime | None = None,
        end_time: datetime | None = None,
        reason: str = "",
        reopen_paused: bool = False,
    ) -> Progress:
        """Makes running or finished games count for nobody.

        Give `games`, as numbers, ids or what `games()` yields. Or choose those that have begun from `start_time` on,
        before `end_time`, or both. If a finished tournament then has more to play, it opens again: paused, with
        `reopen_paused`.
        """
        selection = await select(games, start_time, end_time, self._games())
        fields = {"selection": selection, "reason": reason, "reopen_paused": reopen_paused}
        return await self._command(pb.AbortGamesRequest, pb.AbortGamesResponse, **fields)

    @operation
    async def replay_games(
        self,
        games: Games | None = None,
        *,
        start_time: datetime | None = None,
        end_time: datetime | None = None,
        reason: str = "",
        reopen_paused: bool = False,
    ) -> Progress:
        """Like `abort_games`, and each is played again with the same seats and opening."""
        selection = await select(games, start_time, end_time, self._games())
        fields = {"selection": selection, "reason": reason, "reopen_paused": reopen_paused}
        return await self._command(pb.ReplayGamesRequest, pb.ReplayGamesResponse, **fields)

    @operation
    async def update(
        self,
        *,
        concurrency: int | None = None,
        bot_concurrency: int | None = None,
        versions: Mapping[str, str] | None = None,
        reason: str = "",
    ) -> Progress:
        """Changes how many games run at once, or, by bot's name, the version that games have from now on."""
        return await self._command(
            pb.UpdateTournamentRequest,
            pb.UpdateTournamentResponse,
            concurrency=_encode.count("concurrency", concurrency),
            bot_concurrency=_encode.count("bot_concurrency", bot_concurrency),
            versions=versions,
            reason=reason,
        )

    @operation
    async def standings(self) -> Standings:
        """The table, the cross-table and the ratings, from the games that have been counted."""
        return await self._standings()

    @operation
    async def wait(self) -> Standings:
        """Waits until the tournament is over, and returns its standings."""
        async for _ in self._follow(self._seen.last_sequence):
            pass
        await self._refresh()
        return await self._standings()

    @streaming
    async def pairings(self) -> AsyncGenerator[Pairing, None]:
        """Yields the pairings that have been made so far."""
        request = pb.ListPairingsRequest(tournament_id=self.id, page_size=LARGEST_PAGE)
        async for page in self._connection.pages(request, pb.ListPairingsResponse):
            for pairing in page.pairings:
                yield _decode.pairing(pairing)

    @streaming
    async def games(self, *, bot: str | None = None) -> AsyncGenerator[TournamentGame, None]:
        """Yields the games that have begun so far, or only those of `bot`."""
        async for game in self._games(bot):
            yield game

    @streaming
    async def events(self, *, after: int = 0) -> AsyncGenerator[TournamentEvent, None]:
        """Yields each event whose sequence is above `after`, stored ones and then live ones, until it is over."""
        async with aclosing(self._follow(after)) as messages:
            async for message in messages:
                if event := _decode.event(message):
                    yield event

    def _follow(self, after: int) -> AsyncGenerator[tournament_pb2.TournamentEvent, None]:
        request = pb.StreamTournamentRequest(tournament_id=self.id, after_sequence=after)
        return self._connection.resume(request, pb.StreamTournamentResponse, self._refresh)

    async def _games(self, bot: str | None = None) -> AsyncGenerator[TournamentGame, None]:
        request = pb.ListTournamentGamesRequest(tournament_id=self.id, page_size=LARGEST_PAGE, bot=bot)
        async for page in self._connection.pages(request, pb.ListTournamentGamesResponse):
            for game in page.games:
                yield _decode.game(game)

    async def _standings(self) -> Standings:
        request = pb.GetStandingsRequest(tournament_id=self.id)
        return _decode.standings(await self._connection.call(request, pb.GetStandingsResponse))

    async def _refresh(self) -> Progress:
        self._seen = await fetch(self._connection, self.id)
        return self.progress

    async def _command(self, request_type: Any, response_type: Any, **fields: Any) -> Progress:
        request = request_type(tournament_id=self.id, token=self._organiser_token, **fields)
        self._seen = (await self._connection.call(request, response_type)).tournament
        return self.progress


async def fetch(connection: Connection, tournament_id: str) -> tournament_pb2.Tournament:
    request = pb.GetTournamentRequest(tournament_id=tournament_id)
    return (await connection.call(request, pb.GetTournamentResponse)).tournament


def is_over(tournament: tournament_pb2.Tournament) -> bool:
    return tournament.progress.status in _ENDED and not tournament.progress.games_running


async def ended_early(connection: Connection, tournament: tournament_pb2.Tournament) -> bool:
    """Of one that is over: whether a cancel, a verdict, a withdrawal or an abort left it short of games."""
    settings, progress = tournament.settings, tournament.progress

    async def has_lost_games() -> bool:
        games = TournamentBase(connection, tournament, None)._games()
        return any([game.aborted and not game.replayed_as async for game in games])

    return (
        progress.status == tournament_pb2.TOURNAMENT_STATUS_CANCELLED
        or (settings.HasField("sprt") and progress.games_finished < settings.games)
        or any(correction.kind in _DEPARTURES for correction in tournament.corrections)
        or await _persist(connection, has_lost_games)
    )


async def await_end(connection: Connection, tournament_id: str) -> tournament_pb2.Tournament:
    """Returns a tournament once it is over. Unlike `wait`, it outlasts any outage or limit."""

    async def follow() -> tournament_pb2.Tournament:
        while not is_over(tournament := await fetch(connection, tournament_id)):
            async for _ in TournamentBase(connection, tournament, None)._follow(tournament.last_sequence):
                pass
        return tournament

    return await _persist(connection, follow)


async def _persist(connection: Connection, attempt: Callable[[], Awaitable[T]]) -> T:
    while True:
        try:
            return await attempt()
        except CallError as error:
            if not is_transient(error) and not isinstance(error, DeadlineExceededError | ResourceExhaustedError):
                raise
        await connection.transport.sleep(_OUTAGE_PAUSE)
