"""The asyncio client. It has the methods of the blocking one: `await` the calls, and use `async for` on streams."""

from chainreaction._client import ClientBase
from chainreaction._game import GameBase
from chainreaction._tournament import TournamentBase
from chainreaction._tournament_client import TournamentClientBase
from chainreaction._transport import AsyncioTransport

__all__ = ["Client", "Game", "Tournament"]


class Game(GameBase):
    """Like `chainreaction.Game`, for asyncio."""


class Tournament(TournamentBase):
    """Like `chainreaction.Tournament`, for asyncio."""


class Client(ClientBase[Game], TournamentClientBase[Tournament]):
    """Like `chainreaction.Client`, for one event loop. Close it, or use it in an `async with` statement."""

    _transport_type = AsyncioTransport
    _game_type = Game
    _tournament_type = Tournament

    async def __aenter__(self) -> "Client":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
