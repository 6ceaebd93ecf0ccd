import signal

import gymnasium
import numpy as np
import pytest
from boards import as_lists, each_board, empty_position, expected_observation
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics

from chainreaction import errors
from chainreaction.env import SelfPlayVectorEnv


def orbs_on_each_board(observations):
    return observations["observation"][:, :-1].sum(axis=(1, 2, 3)).tolist()


@each_board
def test_each_game_follows_the_rules_and_starts_again(make, client, board):
    envs, start = make(SelfPlayVectorEnv, num_envs=3, **board), empty_position(client, board)
    envs.action_space.seed(1)
    positions, endings = [start] * 3, np.zeros(3, int)
    observations, _ = envs.reset()
    assert as_lists(observations, 0) == expected_observation(client, start, 1)
    while endings.min() < 2:
        actions = envs.action_space.sample()
        observations, rewards, ended, truncated, infos = envs.step(actions)
        assert observations in envs.observation_space
        assert actions in envs.action_space
        endings += ended
        for game, before in enumerate(positions):
            cell = divmod(actions[game], board["cols"])
            after = positions[game] = start if before.winner else client.apply_move(before, cell).position
            observer = after.to_move or after.winner
            assert as_lists(observations, game) == expected_observation(client, after, observer)
            assert (rewards[game], ended[game], truncated[game]) == (bool(after.winner), bool(after.winner), False)
            assert infos["player"][game] == observer
            assert set(np.flatnonzero(infos["out"][game]) + 1) == set(after.out)


@pytest.mark.parametrize(
    ("action", "error"),
    [(1, errors.OpponentsCellError), *((action, errors.InvalidCellError) for action in (4, -1, 65_535, 65_537))],
)
def test_an_illegal_action_changes_no_game(make, action, error):
    envs = make(SelfPlayVectorEnv, num_envs=2, rows=2, cols=2)
    envs.reset()
    for actions in ([0, 0], [1, 3], [0, 0]):
        _, _, ended, _, _ = envs.step(actions)
    assert ended.tolist() == [True, False]
    with pytest.raises(error) as raised:
        envs.step([0, action])
    assert raised.value.metadata["index"] == "1"
    # The game that has ended is still due to start again, whatever its action.
    assert orbs_on_each_board(envs.step([-7, 3])[0]) == [0, 4]


@pytest.mark.parametrize("actions", [[0], [0.0, 1.0], 0])
def test_actions_are_one_whole_number_each(make, actions):
    envs = make(SelfPlayVectorEnv, num_envs=2)
    envs.reset()
    with pytest.raises(ValueError, match="2 whole numbers"):
        envs.step(actions)


def test_resets(make):
    envs = make(SelfPlayVectorEnv, num_envs=2)
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step([0, 0])
    envs.reset()
    envs.step([0, 0])
    assert orbs_on_each_board(envs.reset(options={"reset_mask": np.array([False, True])})[0]) == [1, 0]
    with pytest.raises(ValueError, match="2 booleans"):
        envs.reset(options={"reset_mask": np.array([0, 1])})
    assert orbs_on_each_board(envs.reset()[0]) == [0, 0]


def test_sampling_is_uniform_over_legal_actions_in_more_games_than_one_call_holds(make):
    envs = make(SelfPlayVectorEnv, num_envs=18_000, rows=2, cols=2)
    envs.reset()
    envs.step(np.full(envs.num_envs, 2))
    envs.action_space.seed(1)
    assert np.bincount(envs.action_space.sample()).tolist() == pytest.approx([6000, 6000, 0, 6000], rel=0.05)


def test_what_it_returns_is_the_callers_own(make):
    envs = make(SelfPlayVectorEnv, num_envs=2, rows=2, cols=2)
    envs.reset()
    observations, *arrays, infos = envs.step([0, 0])
    for array in (*observations.values(), *arrays, *infos.values()):
        array.fill(0)
    assert orbs_on_each_board(envs.step(envs.action_space.sample())[0]) == [2, 2]
    assert not observations["observation"].any()


def test_gymnasiums_wrappers_work_on_it(make):
    envs = make(SelfPlayVectorEnv, num_envs=1, rows=2, cols=2)
    listed, recorded = DictInfoToList(envs), RecordEpisodeStatistics(envs)
    (info,) = listed.reset()[1]
    assert (info["player"], info["out"].tolist()) == (1, [False, False])

    recorded.reset()
    for action in (0, 1, 0, 0, 0, 1, 0):
        recorded.step(np.array([action]))
    assert (list(recorded.return_queue), list(recorded.length_queue)) == ([1, 1], [3, 3])


def test_training_goes_on_through_a_restart(make, server):
    envs = make(SelfPlayVectorEnv, server.address, num_envs=2)
    envs.reset()
    envs.step([0, 0])
    server.stop(signal.SIGKILL)
    server.start()
    assert orbs_on_each_board(envs.step([1, 1])[0]) == [2, 2]
