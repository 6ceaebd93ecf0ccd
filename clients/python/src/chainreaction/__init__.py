"""Play Chain Reaction over gRPC. Start with `Client`, or `chainreaction.aio.Client` under asyncio."""

from chainreaction import errors, events, tournaments
from chainreaction._analysis import Line, ReviewedMove, Suggestion
from chainreaction._blocking import Client, Game, Tournament
from chainreaction._local_server import local_server
from chainreaction._position import Board, Cell, Position
from chainreaction._values import Clock, Description, GameState, GameSummary, MoveResult, Seat, Turn, Wave

__all__ = [
    "Board",
    "Cell",
    "Client",
    "Clock",
    "Description",
    "Game",
    "GameState",
    "GameSummary",
    "Line",
    "MoveResult",
    "Position",
    "ReviewedMove",
    "Seat",
    "Suggestion",
    "Tournament",
    "Turn",
    "Wave",
    "errors",
    "events",
    "local_server",
    "tournaments",
]
