"""What every environment needs: a client, a starting position, and moves and rewards in one game."""

import operator
from collections.abc import Iterable
from dataclasses import replace
from typing import SupportsIndex

from chainreaction._blocking import Client
from chainreaction._position import Board, Cell, Position, Topology
from chainreaction._values import Description, MoveResult
from chainreaction.env._observations import Encoder
from chainreaction.errors import InvalidBoardError, InvalidCellError, InvalidNotationError


class Table:
    def __init__(
        self, client: Client, rows: int, cols: int, topology: Topology, holes: Iterable[tuple[int, int]], players: int
    ) -> None:
        """Closes the client if it fails."""
        self.client = client
        try:
            board = Board(rows=rows, cols=cols, topology=topology, holes=tuple(Cell(*hole) for hole in holes))
            self.start = _empty_board(self.client, board, players)
        except BaseException:
            self.client.close()
            raise
        self.area = rows * cols
        self.encoder = Encoder(self.start)

    def play(self, position: Position, action: SupportsIndex | None) -> MoveResult:
        try:
            index = -1 if action is None else operator.index(action)
        except TypeError:
            index = -1
        if not 0 <= index < self.area:
            raise InvalidCellError(f"an action is a whole number from 0 to {self.area - 1}, not {action!r}")
        return self.client.apply_move(position, divmod(index, position.board.cols))


def _empty_board(client: Client, board: Board, players: int) -> Description:
    try:
        # The size goes first and alone, so that an absurd one is refused before a grid is built for it.
        empty = client.describe_position(f"{board.rows}x{board.cols}").position
    except InvalidNotationError as error:
        raise InvalidBoardError(str(error).removeprefix("notation: ")) from None
    return client.describe_position(replace(empty, board=board, players=players, places=()))


def reward(position: Position, player: int) -> float:
    """1 for the winner, -1 for a player who is out, else 0."""
    return float(position.winner == player) - float(player in position.out)
