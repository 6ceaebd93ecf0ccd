import random

import numpy as np
import pytest
from boards import as_lists

from chainreaction import State, errors
from chainreaction.data import self_play, symmetries


def test_each_row_describes_its_state():
    samples = self_play(150, board="3x4 players=3", nodes=100, seed=1)
    assert (len(samples), samples.observations.shape, samples.action_masks.shape) == (150, (150, 4, 3, 4), (150, 12))
    for at, state in enumerate(samples.states):
        assert as_lists(state.observation()) == {
            "observation": samples.observations[at].tolist(),
            "action_mask": samples.action_masks[at].tolist(),
        }
        best = state.after(divmod(samples.actions[at], 4))
        if any(child.winner for child in state.children().values()):
            assert (best.winner, samples.values[at]) == (state.to_move, 1)
    won = samples.outcomes == 1
    assert samples.values[won].mean() > samples.values[~won].mean()
    assert len({samples.states[at].to_move for at in np.flatnonzero(won & (samples.games == 0))}) == 1


def test_a_seed_gives_the_same_rows_with_any_number_of_threads():
    one, two = (self_play(200, board="4x4", nodes=50, threads=threads, seed=3) for threads in (1, 2))
    assert (one.states, one.values.tolist()) == (two.states, two.values.tolist())
    assert one.states != self_play(200, board="4x4", nodes=50, seed=4).states


@pytest.mark.parametrize(
    "options", [{"positions": 0}, {"exploration": 2}, {"threads": 0}, {"nodes": 0}, {"board": "x"}]
)
def test_bad_arguments(options):
    with pytest.raises((ValueError, errors.InvalidNotationError)):
        self_play(**{"positions": 5} | options)


@pytest.mark.parametrize(
    ("board", "count"),
    [
        ("4x4", 8),
        ("4x3 players=3", 4),
        ("3x3 hex", 2),
        ("4x4 hex", 2),
        ("3x3 .../.#./...", 8),
        ("3x4 #.../..../....", 1),
    ],
)
def test_a_mirrored_game_is_the_same_game(board, count):
    found = symmetries(board)
    assert (len(found), found[0].name) == (count, "identity")
    for symmetry in found:
        state = mirrored = State(board)
        rng, cols = random.Random(1), state.board.cols
        while not state.winner:
            seen, image = state.observation(), mirrored.observation()
            assert symmetry.observations([seen["observation"]]).tolist() == [image["observation"].tolist()]
            assert symmetry.action_masks(seen["action_mask"]).tolist() == image["action_mask"].tolist()
            assert symmetry.state(state) == mirrored
            row, col = rng.choice(state.legal_moves())
            state, mirrored = state.after((row, col)), mirrored.after(divmod(symmetry.actions(row * cols + col), cols))
        assert mirrored.winner == state.winner


def test_arrays_of_another_board_are_refused():
    symmetry = symmetries("3x4")[1]
    for action in (lambda: symmetry.observations(np.zeros((3, 4, 3))), lambda: symmetry.action_masks(np.zeros(9))):
        with pytest.raises(ValueError, match="the last"):
            action()
    with pytest.raises(ValueError, match="0 to 11"):
        symmetry.actions([-1])
