import importlib
import subprocess
from pathlib import Path

import grpc
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet

import chainreaction.v1
from chainreaction.v1.game_service_pb2 import NewGameRequest
from chainreaction.v1.game_service_pb2_grpc import GameServiceStub

PROTO = Path(__file__).parents[3] / "proto"


def clear_json_names(messages):
    """buf spells out the default JSON names, which stubs leave out."""
    for message in messages:
        clear_json_names(message.nested_type)
        for field in message.field:
            field.ClearField("json_name")


def test_the_stubs_match_the_contract():
    build = ["buf", "build", PROTO, "--exclude-source-info", "--exclude-imports", "--as-file-descriptor-set", "-o", "-"]
    contract = {file.name: file for file in FileDescriptorSet.FromString(subprocess.check_output(build)).file}
    stubs = {}
    for path in Path(chainreaction.v1.__file__).parent.glob("*_pb2.py"):
        descriptor = importlib.import_module(f"chainreaction.v1.{path.stem}").DESCRIPTOR
        stubs[descriptor.name] = FileDescriptorProto.FromString(descriptor.serialized_pb)
    for file in (*contract.values(), *stubs.values()):
        clear_json_names(file.message_type)
    assert stubs == contract, "run clients/python/generate-stubs.sh"


def test_the_raw_stubs_work(address):
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        assert GameServiceStub(channel).NewGame(NewGameRequest()).game.position.board.rows == 9
