"""The client's methods for tournaments and their bots, shared by the blocking and the asyncio `Client`."""

from collections.abc import AsyncGenerator, Iterable
from typing import Generic, TypeVar
from uuid import uuid4

from chainreaction import _decode_tournaments as _decode
from chainreaction import _encode
from chainreaction._bot_session import BotSession
from chainreaction._connection import Connection
from chainreaction._flavours import operation, streaming
from chainreaction._game import Bot
from chainreaction._tournament import LARGEST_PAGE, TournamentBase, fetch
from chainreaction._values import Clock
from chainreaction.tournaments import BotInfo, Entrant, Format, Sprt, TournamentSummary
from chainreaction.v1 import tournament_pb2
from chainreaction.v1 import tournament_service_pb2 as pb

T = TypeVar("T", bound=TournamentBase)


class TournamentClientBase(Generic[T]):
    _connection: Connection
    _tournament_type: type[T]

    @operation
    async def register_bot(self, name: str) -> str:
        """Claims a name, and returns the token that plays under it. Keep it: the server cannot give it again."""
        request = pb.RegisterBotRequest(name=name, request_id=str(uuid4()))
        return (await self._connection.call(request, pb.RegisterBotResponse)).token

    @operation
    async def run_bot(
        self,
        token: str,
        bot: Bot,
        *,
        concurrency: int = 16,
        games: int | None = None,
        until: TournamentBase | str | None = None,
        processes: int | None = None,
    ) -> None:
        """Calls `bot` on every turn that the token's bot has in any tournament, and plays the cell that it returns.

        It thinks about up to `concurrency` games at once, in threads or, under asyncio, tasks: give 1 if `bot` is not
        thread-safe. If it raises or returns anything but a legal move, that is logged, it loses that game, and the
        others go on.

        This waits out any outage. It returns once the tournament `until` (or the one with that id) is over, `games`
        games are over, or the blocking client is closed. With `games` it also returns once every tournament that it
        has played in is over, if a cancel or a sequential test ended one of them early.

        With `processes`, `bot` runs in that many worker processes instead, each with its own copy and one turn at a
        time. They must be able to import it, or this raises `BotError`. The bot connects when they have, or after five
        seconds.
        """
        if not callable(bot):
            raise TypeError(f"a bot is a function from a Turn to a cell, not {bot!r}")
        for name, count in (("concurrency", concurrency), ("processes", processes)):
            if count is not None and count < 1:
                raise ValueError(f"{name} must be at least 1, not {count!r}")
        if not isinstance(until, TournamentBase | str | None):
            raise TypeError(f"until must be a tournament or its id, not {until!r}")
        session = BotSession(self._connection, token, bot, concurrency=concurrency, processes=processes, games=games)
        await session.play(until.id if isinstance(until, TournamentBase) else until)

    @operation
    async def get_bot(self, name: str) -> BotInfo:
        """A bot's lasting rating, and whether it is connected."""
        return _decode.bot((await self._connection.call(pb.GetBotRequest(name=name), pb.GetBotResponse)).bot)

    @streaming
    async def list_bots(self) -> AsyncGenerator[BotInfo, None]:
        """Yields the ladder, best first."""
        async for page in self._connection.pages(pb.ListBotsRequest(page_size=LARGEST_PAGE), pb.ListBotsResponse):
            for bot in page.bots:
                yield _decode.bot(bot)

    @operation
    async def create_tournament(
        self,
        name: str,
        bots: Iterable[Entrant | str],
        *,
        format: Format | None = None,
        board: str | None = None,
        games: int | None = None,
        rounds: int | None = None,
        clock: Clock | None = None,
        openings: Iterable[Iterable[tuple[int, int]]] = (),
        opening_moves: int | None = None,
        seed: int | None = None,
        concurrency: int | None = None,
        bot_concurrency: int | None = None,
        absence: float | None = None,
        sprt: Sprt | None = None,
        forbid_analysis: bool = False,
    ) -> T:
        """Creates a tournament, which waits for `start`. A string in `bots` is a registered bot's name.

        The settings are those of a tournament file. `board` is notation, such as "7x7 hex players=3".
        """
        entrants = (Entrant(bot) if isinstance(bot, str) else bot for bot in bots)
        settings = tournament_pb2.TournamentSettings(
            name=name,
            format=_encode.tournament_format(format),
            board=board,
            bots=map(_encode.entrant, entrants),
            games=games,
            rounds=rounds,
            clock=_encode.clock(clock),
            openings=(tournament_pb2.Opening(moves=map(_encode.cell, moves)) for moves in openings),
            opening_moves=opening_moves,
            seed=seed,
            concurrency=concurrency,
            bot_concurrency=bot_concurrency,
            absence_ms=None if absence is None else _encode.milliseconds("absence", absence),
            sprt=None if sprt is None else _encode.sprt(sprt),
            forbid_analysis=forbid_analysis,
        )
        request = pb.CreateTournamentRequest(settings=settings, request_id=str(uuid4()))
        created = await self._connection.call(request, pb.CreateTournamentResponse)
        return self._tournament_type(self._connection, created.tournament, created.organiser_token)

    @operation
    async def get_tournament(self, tournament_id: str, *, organiser_token: str | None = None) -> T:
        """Opens an existing tournament: to watch it, or with its token, to run it."""
        return self._tournament_type(self._connection, await fetch(self._connection, tournament_id), organiser_token)

    @streaming
    async def list_tournaments(self) -> AsyncGenerator[TournamentSummary, None]:
        """Yields the server's tournaments, newest first."""
        request = pb.ListTournamentsRequest(page_size=LARGEST_PAGE)
        async for page in self._connection.pages(request, pb.ListTournamentsResponse):
            for tournament in page.tournaments:
                yield _decode.summary(tournament)
