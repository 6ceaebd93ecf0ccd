"""Chain Reaction for bot authors.

`State` has the rules and the engine in this process, and `match` tries a bot against them. `Client` plays on a server,
as does `chainreaction.aio.Client` under asyncio.
"""

from chainreaction import errors, events, tournaments
from chainreaction._analysis import Line, ReviewedMove, Suggestion
from chainreaction._blocking import Client, Game, Tournament
from chainreaction._in_process import State
from chainreaction._local_server import local_server
from chainreaction._match import MatchResult, match
from chainreaction._played_game import PlayedGame, PlayedMove
from chainreaction._position import Board, Cell, Position
from chainreaction._rate import Strength, rate
from chainreaction._values import Clock, Description, GameResult, GameState, GameSummary, MoveResult, Seat, Turn, Wave

__all__ = [
    "Board",
    "Cell",
    "Client",
    "Clock",
    "Description",
    "Game",
    "GameResult",
    "GameState",
    "GameSummary",
    "Line",
    "MatchResult",
    "MoveResult",
    "PlayedGame",
    "PlayedMove",
    "Position",
    "ReviewedMove",
    "Seat",
    "State",
    "Strength",
    "Suggestion",
    "Tournament",
    "Turn",
    "Wave",
    "errors",
    "events",
    "local_server",
    "match",
    "rate",
    "tournaments",
]
