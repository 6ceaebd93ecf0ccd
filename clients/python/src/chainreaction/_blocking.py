"""The blocking client."""

from chainreaction._client import ClientBase
from chainreaction._flavours import Blocking
from chainreaction._game import GameBase
from chainreaction._transport import BlockingTransport


class Game(GameBase, Blocking):
    """A game on the server, with the tokens that you hold for it and its state as last seen."""


class Client(ClientBase[Game], Blocking):
    """A connection to a server, which threads may share. Close it, or use it in a `with` statement."""

    _transport_type = BlockingTransport
    _game_type = Game

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
