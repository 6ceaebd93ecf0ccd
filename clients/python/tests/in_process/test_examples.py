import importlib
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from test_readmes import blocks

from chainreaction import State, match

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(name, *arguments):
    seeded = f"import random, runpy; random.seed(1); runpy.run_module({name!r}, run_name='__main__')"
    return subprocess.check_output(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", seeded, *arguments], text=True, cwd=EXAMPLES
    )


@pytest.fixture
def bot(request, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    random.seed(1)
    return getattr(importlib.import_module(f"{request.param}_bot"), request.param)


@pytest.mark.parametrize("name", ["random_bot", "greedy_bot"])
def test_a_bot_plays_a_whole_game(address, name):
    assert re.search(r"\n[AB] has won\n$", run(name, address))


@pytest.mark.parametrize(
    ("name", "ending"), [("alpha_beta_bot", "closest to level [2-9]"), ("mcts_bot", "won [5-9]|won 10")]
)
def test_a_searching_bot_reports_its_strength(name, ending):
    assert re.match(ending, run(name))


@pytest.mark.parametrize("bot", ["greedy", "alpha_beta", "mcts"], indirect=True)
def test_looking_ahead_beats_chance(bot):
    assert match(bot, lambda turn: random.choice(turn.legal_moves), board="4x4", games=10).wins[0] >= 8


@pytest.mark.parametrize("bot", ["greedy", "alpha_beta", "mcts"], indirect=True)
def test_a_bot_takes_a_win(bot, client):
    turn = client.new_game(start="3x3 .../.../.1B1A turn=A").wait_for_turn()
    assert State(turn.position).after(bot(turn)).winner == 1


@pytest.mark.parametrize("has_address", [False, True])
def test_the_learner_comes_to_beat_the_random_bot_and_enters_a_tournament(address, has_address):
    printed = run("learner", *[address] * has_address)
    shares = [int(share) for share in re.findall(r"won (\d+)%", printed)]
    assert shares[0] < 60
    assert min(shares[-5:]) > 80
    wins = dict(re.findall(r"^\d\. (learner|level-\d)\S* won (\d+)$", printed, re.MULTILINE))
    assert (len(wins), sum(map(int, wins.values()))) == (3, 30)
    assert int(wins["learner"]) > 0


@pytest.mark.parametrize("page", ["README.md", "clients/python/README.md", "docs/python-training.md"])
def test_the_manuals_examples_run_as_they_are_written(address, page):
    """A page's examples follow on from one another."""
    examples = blocks(page, "python", address)
    assert subprocess.check_output([sys.executable, "-c", "\n".join(examples)], text=True)
