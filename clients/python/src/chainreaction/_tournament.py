"""A tournament's methods, shared by the blocking and the asyncio `Tournament`."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from chainreaction import _decode_tournaments as _decode
from chainreaction._connection import Connection, is_transient
from chainreaction._flavours import operation, streaming
from chainreaction.errors import CallError, DeadlineExceededError, ResourceExhaustedError
from chainreaction.tournaments import Pairing, Progress, Standings, TournamentEvent, TournamentGame
from chainreaction.v1 import tournament_pb2
from chainreaction.v1 import tournament_service_pb2 as pb

LARGEST_PAGE = 500
_OUTAGE_PAUSE = 1.0
_ENDED = (tournament_pb2.TOURNAMENT_STATUS_FINISHED, tournament_pb2.TOURNAMENT_STATUS_CANCELLED)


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
        """The creator's secret: it starts, pauses, resumes and cancels."""
        return self._organiser_token

    @property
    def progress(self) -> Progress:
        """As last seen."""
        return _decode.progress(self._seen.progress)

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
    async def cancel(self) -> Progress:
        """Like `pause`, but for good. The results so far stay."""
        return await self._command(pb.CancelTournamentRequest, pb.CancelTournamentResponse)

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
    async def games(self) -> AsyncGenerator[TournamentGame, None]:
        """Yields the games that have begun so far."""
        request = pb.ListTournamentGamesRequest(tournament_id=self.id, page_size=LARGEST_PAGE)
        async for page in self._connection.pages(request, pb.ListTournamentGamesResponse):
            for game in page.games:
                yield _decode.game(game)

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

    async def _standings(self) -> Standings:
        request = pb.GetStandingsRequest(tournament_id=self.id)
        return _decode.standings(await self._connection.call(request, pb.GetStandingsResponse))

    async def _refresh(self) -> Progress:
        self._seen = await fetch(self._connection, self.id)
        return self.progress

    async def _command(self, request_type: Any, response_type: Any) -> Progress:
        request = request_type(tournament_id=self.id, token=self._organiser_token)
        self._seen = (await self._connection.call(request, response_type)).tournament
        return self.progress


async def fetch(connection: Connection, tournament_id: str) -> tournament_pb2.Tournament:
    request = pb.GetTournamentRequest(tournament_id=tournament_id)
    return (await connection.call(request, pb.GetTournamentResponse)).tournament


def is_over(tournament: tournament_pb2.Tournament) -> bool:
    return tournament.progress.status in _ENDED and not tournament.progress.games_running


def ended_early(tournament: tournament_pb2.Tournament) -> bool:
    """Of one that is over: whether a cancel or a verdict left games unplayed."""
    settings, progress = tournament.settings, tournament.progress
    concluded = settings.HasField("sprt") and progress.games_finished < settings.games
    return concluded or progress.status == tournament_pb2.TOURNAMENT_STATUS_CANCELLED


async def await_end(connection: Connection, tournament_id: str) -> tournament_pb2.Tournament:
    """Returns a tournament once it is over. Unlike `wait`, it outlasts any outage or limit."""
    while True:
        try:
            while not is_over(tournament := await fetch(connection, tournament_id)):
                async for _ in TournamentBase(connection, tournament, None)._follow(tournament.last_sequence):
                    pass
            return tournament
        except CallError as error:
            if not is_transient(error) and not isinstance(error, DeadlineExceededError | ResourceExhaustedError):
                raise
        await connection.transport.sleep(_OUTAGE_PAUSE)
