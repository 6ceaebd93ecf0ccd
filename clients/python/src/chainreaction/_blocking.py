"""The blocking client."""

from chainreaction._client import ClientBase
from chainreaction._flavours import Blocking
from chainreaction._game import GameBase
from chainreaction._tournament import TournamentBase
from chainreaction._tournament_client import TournamentClientBase
from chainreaction._transport import BlockingTransport


class Game(GameBase, Blocking):
    """A game on the server, with the tokens that you hold for it and its state as last seen."""


class Tournament(TournamentBase, Blocking):
    """A tournament on the server, with its token if you hold that, and its progress as last seen."""


class Client(ClientBase[Game], TournamentClientBase[Tournament], Blocking):
    """A connection to a server, which threads may share. Close it, or use it in a `with` statement."""

    _transport_type = BlockingTransport
    _game_type = Game
    _tournament_type = Tournament

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
