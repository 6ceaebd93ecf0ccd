"""The client's methods, shared by the blocking and the asyncio `Client`."""

import math
from collections.abc import AsyncGenerator, Iterable, Mapping
from contextlib import aclosing
from functools import partial
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar
from uuid import uuid4

from chainreaction import _decode, _encode, _search
from chainreaction._analysis import ReviewedMove, Suggestion
from chainreaction._connection import Connection
from chainreaction._flavours import operation, streaming
from chainreaction._game import GameBase
from chainreaction._in_process import State
from chainreaction._position import Cell, Position, Topology
from chainreaction._target import FilePath, Target
from chainreaction._transport import Transport
from chainreaction._values import Clock, Description, GameOrder, GameResult, GameSummary, MoveResult, Seat, Status
from chainreaction.v1 import engine_service_pb2 as engine_pb
from chainreaction.v1 import game_service_pb2 as pb

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack

    from chainreaction.batch import BatchResult, PositionBatch

DEFAULT_ADDRESS = "127.0.0.1:50051"

G = TypeVar("G", bound=GameBase)


class ClientBase(Generic[G]):
    _transport_type: ClassVar[type[Transport]]
    _game_type: type[G]

    def __init__(
        self,
        address: str = DEFAULT_ADDRESS,
        *,
        timeout: float = 30,
        api_key: str | None = None,
        tls_ca: FilePath | None = None,
    ) -> None:
        """Connects on first use. `timeout` is the seconds that each call may take, retries included.

        An address of the form `https://HOST:PORT` means TLS; `tls_ca` is then a PEM file of the authorities to trust,
        if they are not the usual ones. It and `api_key` default to CHAIN_REACTION_TLS_CA and CHAIN_REACTION_API_KEY.
        """
        if not 0 < timeout < math.inf:
            raise ValueError(f"timeout must be a positive number of seconds, not {timeout!r}")
        self._connection = Connection(self._transport_type(Target(address, api_key, tls_ca)), address, timeout)

    @operation
    async def new_game(
        self,
        *,
        rows: int | None = None,
        cols: int | None = None,
        topology: Topology | None = None,
        holes: Iterable[tuple[int, int]] = (),
        preset: str | None = None,
        start: State | Position | str | None = None,
        players: int | None = None,
        seats: Iterable[Seat] = (),
        labels: Mapping[str, str] | None = None,
        clock: Clock | None = None,
        unlisted: bool = False,
    ) -> G:
        """Creates a game on a board, a preset, or a `start` position or notation: by default 9x6, for two.

        `topology` and `holes` need `rows` and `cols`. Without `seats`, every seat is yours. An `unlisted` game is left
        out of `list_games`.
        """
        board = _encode.board(rows, cols, topology, holes)
        has_board = rows is not None or cols is not None or board.ByteSize() > 0
        given = {} if start is None else _encode.subject(start)
        request = pb.NewGameRequest(
            board=board if has_board else None,
            preset=preset,
            start=given.get("position"),
            notation=given.get("notation"),
            players=players,
            seats=map(_encode.seat, seats),
            labels=labels,
            clock=_encode.clock(clock),
            unlisted=unlisted,
            request_id=str(uuid4()),
        )
        created = await self._connection.call(request, pb.NewGameResponse)
        return self._hosted(created, created.join_codes)

    @operation
    async def join_game(self, join_code: str, *, name: str = "") -> G:
        """Takes the open seat that the code names."""
        request = pb.JoinGameRequest(join_code=join_code, name=name, request_id=str(uuid4()))
        joined = await self._connection.call(request, pb.JoinGameResponse)
        return self._game_type(self._connection, joined.game, None, {joined.player: joined.seat_token}, {})

    @operation
    async def get_game(
        self, game_id: str, *, host_token: str | None = None, seat_tokens: Mapping[int, str] | None = None
    ) -> G:
        """Opens an existing game: to watch it, or with tokens kept from earlier, to play on."""
        found = await self._connection.call(pb.GetGameRequest(game_id=game_id), pb.GetGameResponse)
        return self._game_type(self._connection, found.game, host_token, seat_tokens or {}, {}, found)

    @operation
    async def rematch(self, game: G) -> G:
        """Offers a rematch of a finished game, or accepts the one on offer. Whoever moved first now moves last.

        The new game waits until every person has accepted, and is deleted if one declines.
        """
        return await game._offer_rematch()

    @operation
    async def import_game(self, record: str, *, seats: Iterable[Seat] = (), unlisted: bool = False) -> G:
        """Creates a game from the text that `Game.export` gives. Each seat is yours, unless it is the engine's."""
        request = pb.ImportGameRequest(
            record=record, seats=map(_encode.seat, seats), unlisted=unlisted, request_id=str(uuid4())
        )
        return self._hosted(await self._connection.call(request, pb.ImportGameResponse), ())

    @streaming
    async def list_games(
        self,
        *,
        status: Status | None = None,
        labels: Mapping[str, str] | None = None,
        player: str | None = None,
        order: GameOrder = "created",
    ) -> AsyncGenerator[GameSummary, None]:
        """Yields the games that have this status, all of these labels and a seat named `player`, newest first.

        With `order="ended"` it yields only finished games, from the one that ended last.
        """
        request = pb.ListGamesRequest(
            page_size=100, status=_encode.status(status), labels=labels, player=player, order=_encode.game_order(order)
        )
        async for page in self._connection.pages(request, pb.ListGamesResponse):
            for game in page.games:
                yield _decode.game_summary(game)

    @streaming
    async def results(self, *, after: int = 0) -> AsyncGenerator[GameResult, None]:
        """Yields each listed game's result whose sequence is above `after`, stored ones and then live ones.

        A game comes once more if a correction strikes it. This waits out any outage, and ends only when the client is
        closed.
        """
        request = pb.StreamResultsRequest(after_sequence=after)
        probe = partial(self._connection.call, pb.ListGamesRequest(page_size=1), pb.ListGamesResponse)
        async with aclosing(self._connection.listen(request, pb.StreamResultsResponse, probe)) as messages:
            async for message in messages:
                if message.HasField("result"):
                    request.after_sequence = message.result.sequence
                    yield _decode.game_result(message.result)

    @operation
    async def describe_position(self, position: State | Position | str) -> Description:
        """Checks a position or a notation, and returns both with the legal moves and the critical masses."""
        request = engine_pb.DescribePositionRequest(**_encode.subject(position))
        return _decode.description(await self._connection.call(request, engine_pb.DescribePositionResponse))

    @operation
    async def apply_move(
        self, position: State | Position | str, cell: tuple[int, int], *, wave_effects: bool = False
    ) -> MoveResult:
        """Plays a move in a position or a notation. Nothing is stored."""
        subject = _encode.subject(position)
        request = engine_pb.ApplyMoveRequest(**subject, cell=_encode.cell(cell), wave_effects=wave_effects)
        return _decode.move_result(await self._connection.call(request, engine_pb.ApplyMoveResponse))

    @operation
    async def list_children(self, position: State | Position | str) -> dict[Cell, Position]:
        """Maps each legal move, in row-major order, to the position that it leads to. Nothing is stored."""
        request = engine_pb.ListChildrenRequest(**_encode.subject(position))
        children: dict[Cell, Position] = {}
        while True:
            page = await self._connection.call(request, engine_pb.ListChildrenResponse)
            children.update(_decode.children(page))
            if not page.next_page_token:
                return children
            request.page_token = page.next_page_token

    @operation
    async def apply_moves(self, positions: "PositionBatch", moves: "ArrayLike | None" = None) -> "BatchResult":
        """Plays one move in each position, however many there are. Nothing is stored.

        A move is `row * cols + col`, or `chainreaction.batch.NO_MOVE`. Without `moves`, every position stays as it is.
        One bad item refuses them all, and the error's `metadata["index"]` says which.
        """
        from chainreaction._batch_calls import apply_moves  # Only this call needs NumPy.

        return await apply_moves(self._connection, positions, moves)

    @operation
    async def suggest_move(
        self, position: State | Position | str, **options: "Unpack[_search.SearchOptions]"
    ) -> Suggestion:
        """Searches until the first of `think_time`, `depth` and `nodes` is reached, or for 0.5 s without any.

        Instead of `think_time`, give the mover's `time_left` and `increment`; instead of all limits, a `level` from 1
        to 10. `lines` asks for that many of the best moves, and `threads` for more threads. With a `seed`, one thread
        and no time limit, the answer is always the same.
        """
        return await _search.suggest_move(
            self._connection, _search.search_request(_encode.subject(position), **options)
        )

    @streaming
    async def analyze(
        self, position: State | Position | str, **options: "Unpack[_search.SearchOptions]"
    ) -> AsyncGenerator[Suggestion, None]:
        """Like `suggest_move`, but yields each depth as it is finished, and last the answer."""
        request = _search.search_request(_encode.subject(position), **options)
        async with aclosing(_search.analyze(self._connection, request)) as results:
            async for result in results:
                yield result

    @streaming
    async def review(self, record: str, *, nodes: int | None = None) -> AsyncGenerator[ReviewedMove, None]:
        """Judges each move of a text record, searching `nodes` positions for each (50,000 by default)."""
        async with aclosing(_search.review(self._connection, {"record": record}, nodes)) as moves:
            async for move in moves:
                yield move

    @operation
    async def close(self) -> None:
        """Ends the connection, and the calls and streams on it. The games stay on the server."""
        await self._connection.close()

    def _hosted(self, created: pb.NewGameResponse | pb.ImportGameResponse, join_codes: Iterable[str]) -> G:
        seat_tokens, codes = _decode.by_player(created.seat_tokens), _decode.by_player(join_codes)
        return self._game_type(self._connection, created.game, created.host_token, seat_tokens, codes)
