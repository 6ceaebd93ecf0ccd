import importlib
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


def run(name, address):
    seeded = f"import random, runpy; random.seed(1); runpy.run_module({name!r}, run_name='__main__')"
    return subprocess.check_output(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", seeded, address], text=True, cwd=EXAMPLES
    )


@pytest.fixture
def bots(client, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    greedy, two_ply = (getattr(importlib.import_module(f"{name}_bot"), name) for name in ("greedy", "two_ply"))
    rng = random.Random(1)
    return {
        "random": lambda turn: rng.choice(turn.legal_moves),
        "greedy": lambda turn: greedy(client, turn),
        "two_ply": lambda turn: two_ply(client, turn),
    }


@pytest.mark.parametrize("name", ["random_bot", "greedy_bot", "two_ply_bot"])
def test_a_bot_plays_a_whole_game(address, name):
    assert re.search(r"\n[AB] has won\n$", run(name, address))


@pytest.mark.parametrize("name", ["greedy", "two_ply"])
def test_looking_ahead_beats_chance(client, bots, name):
    def wins(seat):
        game = client.new_game(rows=4, cols=4)
        return game.play(lambda turn: bots[name if turn.player == seat else "random"](turn)).winner == seat

    assert sum(map(wins, [1, 2] * 5)) >= 8


def test_the_second_ply_keeps_clear_of_a_cell_about_to_burst(client, bots):
    turn = client.new_game(start="3x3 1B../.../..1A turn=A").wait_for_turn()
    assert (bots["greedy"](turn), bots["two_ply"](turn)) == ((0, 1), (0, 2))


def test_the_learner_comes_to_beat_the_random_bot(address):
    shares = [int(share) for share in re.findall(r"won (\d+)%", run("learner", address))]
    assert shares[0] < 60
    assert min(shares[-5:]) > 80
