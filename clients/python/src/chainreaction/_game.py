"""A game's methods, shared by the blocking and the asyncio `Game`."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import aclosing, suppress
from types import MappingProxyType
from typing import TYPE_CHECKING, TypeVar

from chainreaction import _decode, _encode, _search, errors
from chainreaction._analysis import ReviewedMove, Suggestion
from chainreaction._connection import Connection
from chainreaction._flavours import operation, streaming
from chainreaction._position import Cell, Position
from chainreaction._values import GameState, Turn
from chainreaction.events import Event
from chainreaction.v1 import game_pb2
from chainreaction.v1 import game_service_pb2 as pb

if TYPE_CHECKING:
    from typing_extensions import Unpack

G = TypeVar("G", bound="GameBase")
Bot = Callable[[Turn], tuple[int, int] | Awaitable[tuple[int, int]]]

# The game went on while the bot was thinking: somebody resigned, say.
OVERTAKEN = (errors.AbortedError, errors.GameOverError, errors.NotYourTurnError, errors.AlreadyOutError)


def turn_of(state: GameState, player: int) -> Turn:
    clock = state.seats[player - 1].clock or state.clock
    return Turn(
        game_id=state.id,
        ply=state.ply,
        player=player,
        position=state.position,
        legal_moves=state.legal_moves,
        time_left=state.time_left[player - 1] if state.time_left else None,
        increment=clock.increment if clock else 0,
        last_move=state.last_move,
    )


def legal_cell(choice: tuple[int, int], turn: Turn) -> Cell | None:
    """None for anything else that a bot may have returned."""
    with suppress(errors.InvalidCellError):
        cell = _encode.cell(choice)
        if (cell.row, cell.col) in turn.legal_moves:
            return Cell(cell.row, cell.col)
    return None


class GameBase:
    def __init__(
        self,
        connection: Connection,
        game: game_pb2.Game,
        host_token: str | None,
        seat_tokens: Mapping[int, str],
        join_codes: Mapping[int, str],
        read: pb.GetGameResponse | None = None,
    ) -> None:
        """Not for callers: a `Client` makes games."""
        self._connection = connection
        self._state = _decode.game_state(game)
        self._host_token = host_token
        self._seat_tokens = dict(seat_tokens)
        self._join_codes = dict(join_codes)
        self._read = read or pb.GetGameResponse()

    def __repr__(self) -> str:
        return f"<Game {self.id}: {self._state.status} at ply {self._state.ply}>"

    @property
    def state(self) -> GameState:
        """The game as last seen. `refresh` and `wait_for_turn` catch up with other players."""
        return self._state

    @property
    def id(self) -> str:
        """Whoever knows it can read and watch the game."""
        return self._state.id

    @property
    def position(self) -> Position:
        """The position as last seen."""
        return self._state.position

    @property
    def winner(self) -> int | None:
        """The last player left, as last seen; None until then, and for good if the game was aborted."""
        return self._state.winner

    @property
    def struck_reason(self) -> str | None:
        """The organiser's reason, which may be empty, if a correction had struck its result when it was last read."""
        return _decode.struck_reason(self._read)

    @property
    def creator_key(self) -> str | None:
        """For an admin, after `get_game` or `refresh`: the name of the API key that created it."""
        return self._read.creator_key or None

    @property
    def own_players(self) -> tuple[int, ...]:
        """The players for whom you can move."""
        return tuple(
            player
            for player, seat in enumerate(self._state.seats, start=1)
            if player in self._seat_tokens or (self._host_token and seat.kind == "host")
        )

    @property
    def host_token(self) -> str | None:
        """The creator's secret: it moves for their seats and aborts or deletes the game."""
        return self._host_token

    @property
    def seat_tokens(self) -> Mapping[int, str]:
        """Your seats' secrets, by player: each moves and resigns."""
        return MappingProxyType(self._seat_tokens)

    @property
    def join_codes(self) -> Mapping[int, str]:
        """The codes to hand to whoever should take the open seats, by player. Only `new_game` learns them."""
        return MappingProxyType(self._join_codes)

    def legal_moves(self) -> tuple[Cell, ...]:
        """Where the player to move may play, as last seen. It makes no call."""
        return self._state.legal_moves

    @operation
    async def move(self, cell: tuple[int, int]) -> GameState:
        """Drops an orb in the position as last seen. If the game has gone on since, it raises `AbortedError`."""
        return await self._move(cell, self._state.ply, self.position.to_move)

    @operation
    async def refresh(self) -> GameState:
        """Reads the game as it stands."""
        return await self._refresh()

    @operation
    async def wait_for_turn(self) -> Turn | None:
        """Waits until one of your players is to move. Returns None once they are all out, or the game is over."""
        return await self._wait_for_turn()

    @operation
    async def play(self, bot: Bot) -> GameState:
        """Calls `bot` on each of your turns and plays the cell that it returns, until you have no turns left.

        If it raises or returns anything but a legal move, your players resign, so that nobody waits for them, and
        this raises `BotError`. Under asyncio the bot may be an `async def`.
        """
        if not self.own_players:
            raise errors.TokenMissingError("no seat in this game is yours: create it, join it, or open it with tokens")
        while turn := await self._wait_for_turn():
            cell = await self._consult(bot, turn)
            try:
                await self._move(cell, turn.ply, turn.player)
            except OVERTAKEN:
                await self._refresh()
                if (now := self._turn()) and (now.ply, now.player) == (turn.ply, turn.player):
                    raise  # Nothing has changed, so asking the bot again would never end.
        return self._state

    @operation
    async def resign(self, player: int | None = None) -> GameState:
        """Takes one of your players out of the game, on or off turn. Name the player if you have several."""
        if player is None and len(self.own_players) > 1:
            raise ValueError(f"say which of your players resigns: {self.own_players}")
        if player is not None and player not in self.own_players:
            raise ValueError(f"player {player} is not one of yours: {self.own_players}")
        return await self._resign(player)

    @operation
    async def leave(self) -> GameState:
        """Gives up a seat that you joined, while the game waits for others. Its join code then works again."""
        request = pb.LeaveGameRequest(game_id=self.id, token=self._token_for(None))
        state = self._see((await self._connection.call(request, pb.LeaveGameResponse)).game)
        self._seat_tokens = {own: token for own, token in self._seat_tokens.items() if token != request.token}
        return state

    @operation
    async def suggest_move(self, **options: "Unpack[_search.SearchOptions]") -> Suggestion:
        """Like `Client.suggest_move`, for the game as it stands. It plays nothing."""
        return await _search.suggest_move(self._connection, _search.search_request({"game_id": self.id}, **options))

    @streaming
    async def review(self, *, nodes: int | None = None) -> AsyncGenerator[ReviewedMove, None]:
        """Like `Client.review`, for the moves so far."""
        async with aclosing(_search.review(self._connection, {"game_id": self.id}, nodes)) as moves:
            async for move in moves:
                yield move

    @streaming
    async def events(
        self, *, after: int = 0, positions: bool = True, wave_effects: bool = False
    ) -> AsyncGenerator[Event, None]:
        """Yields each event whose sequence is above `after`, stored ones and then live ones, until the game ends."""
        request = pb.StreamEventsRequest(
            game_id=self.id, after_sequence=after, omit_positions=not positions, wave_effects=wave_effects
        )
        async with aclosing(self._connection.follow(request)) as messages:
            async for message in messages:
                if event := _decode.event(message, self.position.board.cols):
                    yield event

    @operation
    async def export(self) -> str:
        """Returns the game as a text record, which holds no secrets."""
        return (await self._connection.call(pb.ExportGameRequest(game_id=self.id), pb.ExportGameResponse)).record

    @operation
    async def abort(self, reason: str = "") -> GameState:
        """Ends the game without a winner, and keeps it. Only its creator can, or an admin who holds no token for it."""
        request = pb.AbortGameRequest(game_id=self.id, token=self._host_token or self._token_for(None), reason=reason)
        return self._see((await self._connection.call(request, pb.AbortGameResponse)).game)

    @operation
    async def decline_rematch(self) -> None:
        """Declines or withdraws a rematch of this game that has not begun."""
        request = pb.DeclineRematchRequest(game_id=self.id, token=self._host_token or self._token_for(None))
        await self._connection.call(request, pb.DeclineRematchResponse)

    @operation
    async def delete(self) -> None:
        """Removes the game from the server for good. Only its creator can, or an admin who holds no token for it."""
        request = pb.DeleteGameRequest(game_id=self.id, token=self._host_token or self._token_for(None))
        await self._connection.call(request, pb.DeleteGameResponse, done_if_repeat_raises=errors.GameNotFoundError)

    async def _offer_rematch(self: "G") -> "G":
        # The host token speaks for all of the host's seats at once.
        guests = [token for own, token in self._seat_tokens.items() if self._state.seats[own - 1].kind == "open"]
        for token in [self._host_token, *guests] if self._host_token else [*self._seat_tokens.values()] or [""]:
            request = pb.OfferRematchRequest(game_id=self.id, token=token)
            offered = await self._connection.call(request, pb.OfferRematchResponse)
        tokens = {offered.players[own - 1]: token for own, token in self._seat_tokens.items()}
        return type(self)(self._connection, offered.game, self._host_token, tokens, {})

    async def _move(self, cell: tuple[int, int], ply: int, player: int | None) -> GameState:
        token = self._token_for(player)
        request = pb.MoveRequest(game_id=self.id, token=token, cell=_encode.cell(cell), ply=ply, player=player)
        return self._see((await self._connection.call(request, pb.MoveResponse)).game)

    async def _refresh(self) -> GameState:
        self._read = await self._connection.call(pb.GetGameRequest(game_id=self.id), pb.GetGameResponse)
        return self._see(self._read.game)

    async def _resign(self, player: int | None) -> GameState:
        request = pb.ResignRequest(game_id=self.id, token=self._token_for(player))
        return self._see((await self._connection.call(request, pb.ResignResponse)).game)

    async def _wait_for_turn(self) -> Turn | None:
        while self._own_players_in():
            if turn := self._turn():
                return turn
            request = pb.StreamEventsRequest(
                game_id=self.id, after_sequence=self._state.last_sequence, omit_positions=True
            )
            async with aclosing(self._connection.follow(request)) as messages:
                await anext(messages, None)
            await self._refresh()
        return None

    async def _consult(self, bot: Bot, turn: Turn) -> tuple[int, int]:
        try:
            choice = await self._connection.transport.resolve(bot(turn))
        except Exception as error:
            raise await self._forfeit(turn, f"raised {error!r}") from error
        if cell := legal_cell(choice, turn):
            return cell
        raise await self._forfeit(turn, f"returned {choice!r}, which is not one of turn.legal_moves,")

    async def _forfeit(self, turn: Turn, fault: str) -> errors.BotError:
        outcome = "It has resigned."
        for player in sorted(self._own_players_in(), key=lambda own: own != turn.player):
            try:
                with suppress(errors.GameOverError, errors.AlreadyOutError):
                    await self._resign(player)
            except errors.CallError as error:
                outcome = f"It could not resign: {error}"
        where = f"as player {turn.player} at ply {turn.ply} of game {self.id}"
        return errors.BotError(f"the bot {fault} {where}. {outcome}\n{turn.position}")

    def _turn(self) -> Turn | None:
        state, player = self._state, self.position.to_move
        if state.status != "running" or player is None or player not in self.own_players:
            return None
        return turn_of(state, player)

    def _own_players_in(self) -> list[int]:
        if self._state.status == "finished":
            return []
        return [player for player in self.own_players if player not in self.position.out]

    def _token_for(self, player: int | None) -> str:
        """Falls back on any token, so that the server can say what is wrong."""
        if player is not None and player in self.own_players:
            return self._seat_tokens.get(player, self._host_token or "")
        return next(iter(self._seat_tokens.values()), self._host_token or "")

    def _see(self, game: game_pb2.Game) -> GameState:
        state = _decode.game_state(game)
        # A repeated write gets its first answer, which may be older than what was seen since.
        if state.last_sequence >= self._state.last_sequence:
            self._state = state
        return state
