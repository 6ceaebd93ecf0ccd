"""Callers that have no .proto files: grpcurl, and Python by reflection."""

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
    assert printed.count(" plays row ") == game.state.ply
    assert "1A" in printed
    assert '"gameEnded"' in printed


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
