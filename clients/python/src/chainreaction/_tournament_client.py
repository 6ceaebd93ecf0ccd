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
from chainreaction.errors import BotNotFoundError, InvalidFieldError
from chainreaction.tournaments import BotInfo, ChallengeTerms, Entrant, Format, RatingChange, Sprt, TournamentSummary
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
        ladder: bool = False,
        challenges: ChallengeTerms | bool = False,
    ) -> None:
        """Calls `bot` on every turn that the token's bot has in any tournament, and plays the cell that it returns.

        With `ladder` it also gets rated games of the server's standing ladder. With `challenges` anybody can seat it
        in an unrated game, which may have no clock; `ChallengeTerms` narrows that.

        It thinks about up to `concurrency` games at once, in threads or, under asyncio, tasks: give 1 if `bot` is not
        thread-safe. If it raises or returns anything but a legal move, that is logged, it loses that game, and the
        others go on.

        This waits out any outage. It returns once the tournament `until` (or the one with that id) is over, `games`
        games are over, not counting aborted ones, or the blocking client is closed. With `games`, and neither `ladder`
        nor `challenges`, it also returns once every tournament that it has played in is over, if one was cut short.
        It raises `TokenInvalidError` once the token is reset, and `BotBannedError` once the bot is banned.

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
        request = pb.StreamTurnsRequest(token=token, ladder=ladder, challenges=_encode.challenge_terms(challenges))
        session = BotSession(self._connection, request, bot, concurrency=concurrency, processes=processes, games=games)
        await session.play(until.id if isinstance(until, TournamentBase) else until)

    @operation
    async def get_bot(self, name: str) -> BotInfo:
        """A bot's lasting rating, and whether it is connected."""
        return await self._get_bot(name)

    @streaming
    async def list_bots(self, *, show_hidden: bool = False) -> AsyncGenerator[BotInfo, None]:
        """Yields the ladder, best first. An admin may ask for hidden and banned bots too."""
        request = pb.ListBotsRequest(page_size=LARGEST_PAGE, show_hidden=show_hidden)
        async for page in self._connection.pages(request, pb.ListBotsResponse):
            for bot in page.bots:
                yield _decode.bot(bot)

    @streaming
    async def rating_history(self, name: str) -> AsyncGenerator[RatingChange, None]:
        """Yields a bot's lasting rating after each of its rated games, newest first."""
        request = pb.ListRatingHistoryRequest(name=name, page_size=LARGEST_PAGE)
        async for page in self._connection.pages(request, pb.ListRatingHistoryResponse):
            for change in page.changes:
                yield _decode.rating_change(change)

    @operation
    async def reset_bot_token(self, name: str) -> str:
        """Returns a bot's new token, and ends the old one. For an admin, or the API key that registered the bot."""
        request = pb.ResetBotTokenRequest(name=name, request_id=str(uuid4()))
        return (await self._connection.call(request, pb.ResetBotTokenResponse)).token

    @operation
    async def update_bot(
        self, name: str, *, new_name: str | None = None, hidden: bool | None = None, banned: bool | None = None
    ) -> BotInfo:
        """Renames, hides or bans a bot, or undoes that. Whatever is left out stays as it is. For an admin."""
        if new_name == "":
            raise InvalidFieldError("new_name cannot be empty", {"field": "new_name"})
        if new_name:
            # A repeated rename no longer finds the old name, which shows that it is done only if that was there.
            await self._get_bot(name)
        request = pb.UpdateBotRequest(name=name, new_name=new_name)
        if hidden is not None:
            request.hidden = hidden
        if banned is not None:
            request.banned = banned
        updated = await self._connection.call(request, pb.UpdateBotResponse, done_if_repeat_raises=BotNotFoundError)
        return _decode.bot(updated.bot) if updated.HasField("bot") else await self._get_bot(new_name or name)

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
        """Opens an existing tournament: to watch it, or with its token or as an admin, to run it."""
        return self._tournament_type(self._connection, await fetch(self._connection, tournament_id), organiser_token)

    @streaming
    async def list_tournaments(self) -> AsyncGenerator[TournamentSummary, None]:
        """Yields the server's tournaments, newest first."""
        request = pb.ListTournamentsRequest(page_size=LARGEST_PAGE)
        async for page in self._connection.pages(request, pb.ListTournamentsResponse):
            for tournament in page.tournaments:
                yield _decode.summary(tournament)

    async def _get_bot(self, name: str) -> BotInfo:
        return _decode.bot((await self._connection.call(pb.GetBotRequest(name=name), pb.GetBotResponse)).bot)
