import os
from contextlib import ExitStack, closing

import pytest
from doubles import Relay, Restartable

from chainreaction import Client, local_server


@pytest.fixture(scope="session")
def binary():
    if "CHAIN_REACTION_BIN" not in os.environ:
        pytest.fail("run `tests/run python`, or set CHAIN_REACTION_BIN to the server", pytrace=False)
    return os.environ["CHAIN_REACTION_BIN"]


@pytest.fixture(scope="session")
def address(binary):
    with local_server(binary=binary) as address:
        yield address


@pytest.fixture
def client(address):
    with Client(address) as client:
        yield client


@pytest.fixture
def finished_game(client):
    game = client.new_game(rows=2, cols=2)
    for cell in [(0, 0), (0, 1), (1, 0), (0, 1)]:
        game.move(cell)
    return game


@pytest.fixture
def make(address):
    """Makes environments on the real server, and closes them afterwards."""
    with ExitStack() as cleanup:
        yield lambda kind, at=address, **options: cleanup.enter_context(closing(kind(at, **options)))


@pytest.fixture
def server(binary, tmp_path):
    with ExitStack() as cleanup:
        yield Restartable(binary, tmp_path / "games.db", cleanup)


@pytest.fixture
def relay(address):
    with ExitStack() as cleanup:
        yield Relay(address, cleanup)


@pytest.fixture
def relayed(relay):
    with Client(relay.address) as client:
        yield client
