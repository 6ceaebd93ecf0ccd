"""A game of a match, kept for review."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from chainreaction import _decode, _search
from chainreaction._analysis import ReviewedMove
from chainreaction._in_process import State, native
from chainreaction._position import Cell, Position
from chainreaction.v1.analysis_service_pb2 import ReviewGameResponse


@dataclass(frozen=True, kw_only=True, slots=True)
class PlayedMove:
    """A move, and the state in which it was chosen."""

    ply: int
    """1 for the first move."""
    player: int
    cell: Cell
    state: State
    is_opening: bool
    """Whether the match dealt it, so that it was not the player's choice."""

    @property
    def position(self) -> Position:
        """The position before the move."""
        return self.state.position


@dataclass(frozen=True, kw_only=True, slots=True)
class PlayedGame:
    """One game of a `match`."""

    number: int
    """1 for the first game."""
    player: int
    """The player that your side was."""
    end: State
    """The state in which your side had won or was out."""
    timed_out: tuple[int, ...]
    """The players who ran out of time."""
    start: State = field(repr=False)
    _steps: tuple[Cell | None, ...] = field(repr=False)
    """None where the player to move ran out of time."""
    _opening_moves: int = field(repr=False)
    _names: tuple[str, ...] = field(repr=False)

    @property
    def won(self) -> bool:
        """Whether your side won."""
        return self.end.winner == self.player

    @property
    def moves(self) -> tuple[PlayedMove, ...]:
        """Every move, by every player."""
        moves: list[PlayedMove] = []
        state = self.start
        for cell in self._steps:
            player, ply = state.to_move or 0, len(moves) + 1
            if cell is None:
                state = state.after_resignation(player)
            else:
                is_opening = ply <= self._opening_moves
                moves.append(PlayedMove(ply=ply, player=player, cell=cell, state=state, is_opening=is_opening))
                state = state.after(cell)
        return tuple(moves)

    def review(self, *, nodes: int | None = None) -> Iterator[ReviewedMove]:
        """Judges each move after the opening, searching `nodes` positions for each (50,000 by default)."""
        request = _search.review_request({}, nodes).SerializeToString()
        for verdict in native.Review(self.export(), request):
            yield _decode.reviewed_move(ReviewGameResponse.FromString(verdict))

    def export(self) -> str:
        """Returns the game as a text record, for `Client.import_game` or `chain-reaction analyze`."""
        return native.record(self.start, self._steps, self._names, self._opening_moves)
