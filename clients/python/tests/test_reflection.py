"""Callers that have no .proto files: grpcurl, and Python by reflection."""

import itertools
import json
import re
import subprocess
from pathlib import Path

import grpc
import pytest
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

PLAY = Path(__file__).parents[2] / "grpcurl" / "play.sh"


def grpcurl(*arguments):
    return subprocess.run(["grpcurl", "-plaintext", *arguments], capture_output=True, text=True, check=False)


def test_the_grpcurl_script_plays_a_whole_game(address, client):
    printed = subprocess.check_output([PLAY, address], text=True)
    game = client.get_game(re.match(r"Game (\S+)", printed)[1])
    assert f"Player {game.winner} wins after {game.state.ply} moves" in printed
    assert printed.count(" plays cell ") == (game.state.ply + 1) // 2
    assert "1A" in printed
    assert printed.count('"movePlayed"') == printed.count('"gameEnded"') == 1


def brief(address, method, **request):
    """The answer in the brief view, which grpcurl must print in 30 lines."""
    request = json.dumps({**request, "view": "GAME_VIEW_BRIEF"})
    printed = grpcurl("-d", request, address, f"chainreaction.v1.GameService/{method}")
    assert printed.returncode == 0, printed.stderr
    assert len(printed.stdout.splitlines()) <= 30, printed.stdout
    answer = json.loads(printed.stdout)
    assert answer["game"]["notation"].startswith("9x6")
    assert len(answer["game"]["diagram"]) >= 9
    return answer


SEATS = {"host": {"name": "Ada"}, "open": {"kind": "SEAT_KIND_OPEN"}, "engine": {"level": 1}}
CLOCKS = pytest.mark.parametrize("clock", [None, {"initial_ms": 600_000, "increment_ms": 1000}], ids=["free", "timed"])


@CLOCKS
@pytest.mark.parametrize("kinds", list(itertools.product(SEATS, repeat=2)), ids="-".join)
def test_a_brief_new_game_fits_in_30_lines(address, kinds, clock):
    brief(address, "NewGame", seats=[SEATS[kind] for kind in kinds], clock=clock)


@CLOCKS
def test_every_brief_answer_of_a_game_fits_in_30_lines(address, client, clock):
    created = brief(address, "NewGame", seats=[SEATS["host"], SEATS["open"]], clock=clock)
    game_id = created["game"]["id"]
    brief(address, "GetGame", game_id=game_id)
    guest = brief(address, "JoinGame", join_code=created["joinCodes"][1], name="Bo")
    brief(address, "Move", game_id=game_id, token=created["hostToken"], index=0)
    brief(address, "GetGame", game_id=game_id, token=guest["seatToken"], wait_for_turn=True)

    record = client.get_game(game_id).export()
    for kinds in itertools.product(["host", "engine"], repeat=2):
        brief(address, "ImportGame", record=record, seats=[SEATS[kind] for kind in kinds])
    brief(address, "Resign", game_id=game_id, token=guest["seatToken"])
    brief(address, "ImportGame", record=client.get_game(game_id).export())

    other = brief(address, "NewGame", clock=clock)
    brief(address, "AbortGame", game_id=other["game"]["id"], token=other["hostToken"], reason="rain")


@pytest.mark.parametrize(
    ("symbol", "comment"),
    [("GameService", "// Drops an orb for the player to move."), ("Cell", "// From 0 at the top.")],
)
def test_grpcurl_describes_with_comments(address, symbol, comment):
    assert comment in grpcurl(address, "describe", f"chainreaction.v1.{symbol}").stdout


def test_grpcurl_prints_the_reason_readably(address):
    refused = grpcurl("-d", '{"players": 17}', address, "chainreaction.v1.GameService/NewGame")
    assert "Code: InvalidArgument" in refused.stderr
    assert '"reason": "INVALID_PLAYERS"' in refused.stderr


def test_python_can_call_through_v1alpha_reflection(address):
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        database = ProtoReflectionDescriptorDatabase(channel)
        services = set(database.get_services())
        method = DescriptorPool(database).FindServiceByName("chainreaction.v1.GameService").methods_by_name["NewGame"]
        request = GetMessageClass(method.input_type)(preset="gazette")
        answer = channel.unary_unary("/chainreaction.v1.GameService/NewGame")(request.SerializeToString())

    assert services >= {"chainreaction.v1.GameService", "chainreaction.v1.EngineService", "grpc.health.v1.Health"}
    assert GetMessageClass(method.output_type).FromString(answer).game.position.board.rows == 5
