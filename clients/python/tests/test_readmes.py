"""Runs the examples in the READMEs as they are written, but for the server's address."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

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


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_the_grpcurl_example(address, client, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    (example,) = (block for block in blocks("README.md", "sh", address) if "grpcurl -plaintext" in block)
    printed = subprocess.check_output([shell], input=example, text=True)

    games = [json.loads(answer)["game"] for answer in re.findall(r"^{$.*?^}$", printed, re.MULTILINE | re.DOTALL)]
    game = client.get_game(games[0]["id"])
    assert game.winner == games[-1]["winner"]
    # Each answer but the last has the engine's reply in it.
    assert [seen["ply"] for seen in games] == [*range(0, game.state.ply, 2), game.state.ply]


def test_every_documented_reason_has_an_exception():
    documented = set(re.findall(r"^\|[ A-Z_]+\| `([A-Z_]+)` \|", (ROOT / "docs/api.md").read_text("utf-8"), re.M))
    named = {kind.reason for family in errors.CallError.__subclasses__() for kind in family.__subclasses__()}
    # That one is InternalError, which is its status's class too.
    assert documented - named == {"INTERNAL_ERROR"}
