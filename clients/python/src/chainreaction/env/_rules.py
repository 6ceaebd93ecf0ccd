"""What every environment needs: the rules, here or on a server, and where its games start."""

import operator
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any, SupportsIndex

from chainreaction._client import DEFAULT_ADDRESS
from chainreaction._in_process import HAS_NATIVE, State, require_native
from chainreaction._position import Board, Cell, Position, Topology
from chainreaction._target import FilePath
from chainreaction.env._remote import RemoteState, Server
from chainreaction.errors import GameOverError, InvalidBoardError, InvalidCellError, InvalidNotationError

AnyState = State | RemoteState
Start = State | Position | str

_DEFAULTS = {"rows": 9, "cols": 6, "topology": "grid", "holes": set(), "players": 2}


class Rules:
    def __init__(
        self,
        rows: int,
        cols: int,
        topology: Topology,
        holes: Iterable[tuple[int, int]],
        players: int,
        start: Start | None,
        address: str | None = None,
        api_key: str | None = None,
        tls_ca: FilePath | None = None,
    ) -> None:
        is_local = address is None and HAS_NATIVE
        self._server = None if is_local else Server(DEFAULT_ADDRESS if address is None else address, api_key, tls_ca)
        try:
            board = Board(rows=rows, cols=cols, topology=topology, holes=tuple(Cell(*hole) for hole in holes))
            self.start = self._running(self._empty(board, players) if start is None else start)
            _check_agreement(_settings(board, players), _settings(self.start.board, self.start.players))
        except BaseException:
            self.close()
            raise
        self._cols, self.area = self.start.board.cols, self.start.board.rows * self.start.board.cols

    def start_at(self, start: Start | None) -> AnyState:
        """The usual start, or one for a single episode."""
        if start is None:
            return self.start
        state = self._running(start)
        if (state.board, state.players) != (self.start.board, self.start.players):
            raise ValueError(
                f"a start must have this environment's board and players, unlike {state.position.notation}"
            )
        return state

    def play(self, state: AnyState, action: SupportsIndex | None) -> AnyState:
        try:
            index = -1 if action is None else operator.index(action)
        except TypeError:
            index = -1
        if not 0 <= index < self.area:
            raise InvalidCellError(f"an action is a whole number from 0 to {self.area - 1}, not {action!r}")
        return state.after(divmod(index, self._cols))

    def close(self) -> None:
        if self._server:
            self._server.client.close()

    def _state(self, position: Start) -> AnyState:
        return self._server.state(position) if self._server else State(position)

    def _running(self, position: Start) -> AnyState:
        state = self._state(position)
        if state.winner:
            raise GameOverError(f"an episode cannot start from a finished game: player {state.winner} has won")
        return state

    def _empty(self, board: Board, players: int) -> Position:
        try:
            # The size goes first and alone, so that an absurd one is refused before a grid is built for it.
            empty = self._state(f"{board.rows}x{board.cols}").position
        except InvalidNotationError as error:
            raise InvalidBoardError(str(error).removeprefix("notation: ")) from None
        return replace(empty, board=board, players=players, places=())


def _settings(board: Board, players: int) -> dict[str, object]:
    return dict(zip(_DEFAULTS, (board.rows, board.cols, board.topology, set(board.holes), players), strict=True))


def _check_agreement(given: dict[str, object], found: dict[str, object]) -> None:
    for name, value in given.items():
        if value not in (_DEFAULTS[name], found[name]):
            raise ValueError(f"{name} is {value!r}, and in `start` it is {found[name]!r}: give `start` alone")


def checked_options(options: dict[str, Any] | None, known: Collection[str]) -> dict[str, Any]:
    for name in options or ():
        if name not in known:
            raise ValueError(f"unknown reset option {name!r}: choose from {', '.join(map(repr, known))}")
    return options or {}


def check_opponent(level: int, player: int, players: int) -> None:
    if level not in range(1, 11):
        raise ValueError(f"level must be 1 to 10, not {level!r}")
    if player not in range(1, players + 1):
        raise ValueError(f"player must be 1 to {players}, not {player!r}")


def ends_too_soon(player: int) -> GameOverError:
    return GameOverError(f"from this start, the episode ends before player {player} has moved")


def as_state(state: AnyState) -> State:
    require_native("current_state")
    return state if isinstance(state, State) else State(state.position)


def reward(state: AnyState, player: int) -> float:
    """1 for the winner, -1 for a player who is out, else 0."""
    return float(state.winner == player) - float(player in state.out)
