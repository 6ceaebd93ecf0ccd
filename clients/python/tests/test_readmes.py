"""Runs the examples in the READMEs as they are written, but for the server's address."""

import json
import re
import subprocess
import sys
from pathlib import Path

from chainreaction import errors

ROOT = Path(__file__).parents[3]


def blocks(readme, language, address):
    text = (ROOT / readme).read_text(encoding="utf-8").replace("127.0.0.1:50051", address)
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def test_the_clients_python_examples(address):
    examples = blocks("docs/python-client.md", "python", address)
    printed = [subprocess.check_output([sys.executable, "-c", example], text=True) for example in examples]
    assert all(printed)
    assert re.search(r"^[AB] has won$", printed[0], re.MULTILINE)


def test_the_grpcurl_example(address, client):
    (example,) = (block for block in blocks("README.md", "sh", address) if "grpcurl -plaintext" in block)
    definition, new_game, move, stream = example.splitlines()

    def shell(line):
        return ["bash", "-c", f"{definition}\n{line}"]

    created = json.loads(subprocess.check_output(shell(new_game)))
    game_id = created["game"]["id"]
    move, stream = (
        line.replace('"ID"', f'"{game_id}"').replace('"HOST_TOKEN"', f'"{created["hostToken"]}"')
        for line in (move, stream)
    )
    assert json.loads(subprocess.check_output(shell(move)))["game"]["ply"] == 1

    # The stream lasts as long as the game does.
    client.get_game(game_id, seat_tokens={1: created["seatTokens"][0]}).resign()
    events = subprocess.check_output(shell(stream), text=True)
    assert re.search('"gameStarted".*"movePlayed".*"gameEnded"', events, re.DOTALL)


def test_every_documented_reason_has_an_exception():
    documented = set(re.findall(r"^\|[ A-Z_]+\| `([A-Z_]+)` \|", (ROOT / "docs/api.md").read_text("utf-8"), re.M))
    named = {kind.reason for family in errors.CallError.__subclasses__() for kind in family.__subclasses__()}
    # That one is InternalError, which is its status's class too.
    assert documented - named == {"INTERNAL_ERROR"}
