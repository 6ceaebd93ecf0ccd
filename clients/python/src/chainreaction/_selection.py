"""Says which of a tournament's games a correction is for, in a form that is safe to send twice."""

import operator
from collections.abc import AsyncIterable, Iterable
from datetime import datetime, timedelta, timezone
from typing import SupportsIndex

from chainreaction.errors import InvalidFieldError
from chainreaction.tournaments import TournamentGame
from chainreaction.v1.tournament_pb2 import GameSelection

OneGame = TournamentGame | int | str
Games = OneGame | Iterable[OneGame]

_EPOCH = datetime.fromtimestamp(0, timezone.utc)
# The server's times are this fine.
_TICK = timedelta(milliseconds=1)


async def select(
    games: Games | None, start: datetime | None, end: datetime | None, begun: AsyncIterable[TournamentGame]
) -> GameSelection:
    """Reads `begun`, the tournament's games, only for a span of time."""
    if (games is None) == (start is None and end is None):
        raise InvalidFieldError("give either games, or a start_time, an end_time or both", {"field": "selection"})
    if games is not None:
        several = games if isinstance(games, Iterable) and not isinstance(games, str | bytes) else [games]
        return GameSelection(games=map(_name, several))

    for field, time in (("start_time", start), ("end_time", end)):
        if not isinstance(time, datetime | None):
            raise TypeError(f"{field} is a datetime, not {time!r}")
        if time and time.utcoffset() is None:
            raise InvalidFieldError(f"{field} needs a time zone: `.astimezone()` adds the local one", {"field": field})
    # A retry must not take in games that have begun since, such as the replays. So the span stops just after the
    # newest game, which goes by the server's clock and not by this machine's.
    newest = start or _EPOCH
    async for game in begun:
        newest = max(newest, game.start_time or newest)
    selection = GameSelection()
    selection.start_time.FromDatetime(start or _EPOCH)
    selection.end_time.FromDatetime(min(newest + _TICK, end or newest + _TICK))
    return selection


def _name(game: object) -> str:
    if isinstance(game, TournamentGame):
        return game.game_id
    if isinstance(game, str):
        return game
    if isinstance(game, SupportsIndex) and not isinstance(game, bool):
        return str(operator.index(game))
    raise TypeError(f"a game is a number, an id or a TournamentGame, not {game!r}")
