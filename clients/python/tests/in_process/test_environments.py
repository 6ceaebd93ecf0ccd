"""The environments with no address. The tests one folder up check the same ones on a server."""

import copy
import pickle
from contextlib import closing
from functools import partial

import gymnasium
import numpy as np
import pytest
from boards import each_board
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test

from chainreaction import State, _native, errors
from chainreaction.env import SelfPlayVectorEnv, VersusEngineEnv, VersusEngineVectorEnv, env
from chainreaction.env._action_spaces import choose_legal

START = "3x3 1A../.3B./... players=2 turn=A"
ANYWHERE = [env, partial(VersusEngineEnv, level=2), partial(SelfPlayVectorEnv, num_envs=3)]
anywhere = pytest.mark.parametrize("kind", ANYWHERE, ids=["aec", "versus", "vector"])
each_kind = pytest.mark.parametrize(
    "kind", [*ANYWHERE, partial(VersusEngineVectorEnv, num_envs=3)], ids=["aec", "versus", "vector", "versus-vector"]
)


def plain(value):
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, tuple):
        return list(map(plain, value))
    return (value.dtype.name, value.tolist()) if isinstance(value, np.ndarray) else value


def begin(game, **options):
    game.reset(seed=5, **options)
    for space in map(game.action_space, game.possible_agents) if hasattr(game, "last") else [game.action_space]:
        space.seed(1)
    return game


def play(game, steps):
    seen = []
    for _ in range(steps):
        if hasattr(game, "last"):
            seen.append(plain(game.last()))
            game.step(None if game.last()[2] else game.action_space(game.agent_selection).sample())
            has_ended = not game.agents
        else:
            seen.append(plain(game.step(game.action_space.sample())))
            has_ended = seen[-1][2] is True
        if has_ended:
            game.reset()
    return seen


def states(game):
    return set(game.current_states) if hasattr(game, "num_envs") else {game.unwrapped.current_state}


@anywhere
@each_board
def test_the_results_are_those_of_a_server(make, kind, board):
    here, there = begin(kind(**board)), begin(make(kind, **board))
    assert play(here, 80) == play(there, 80)
    assert states(here) == states(there)


COPIES = pytest.mark.parametrize("copied", [copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))])


@each_kind
@COPIES
def test_a_copy_goes_on_alike_and_apart(kind, copied):
    game = begin(kind(rows=4, cols=4))
    play(game, 4)
    twin = copied(game)
    assert play(game, 60) == play(twin, 60)


@anywhere
@COPIES
def test_a_copy_of_one_on_a_server_has_its_own_connection(make, kind, copied):
    game = begin(make(kind, rows=4, cols=4))
    with closing(copied(game)) as twin:
        expected = play(game, 10)
        game.close()
        assert play(twin, 10) == expected


@each_kind
def test_a_start_for_every_episode_or_for_one(kind):
    assert states(begin(kind(start=START))) == {State(START)}
    game = begin(kind(rows=3, cols=3), options={"start": State(START)})
    assert states(game) == {State(START)}
    assert states(begin(game)) == {State("3x3")}
    with pytest.raises(ValueError, match="this environment's board"):
        game.reset(options={"start": "4x4"})
    with pytest.raises(ValueError, match="give `start` alone"):
        kind(start=START, rows=4)
    with pytest.raises(errors.GameOverError):
        kind(start="2x2 .1A/1A. winner=A out=B")


@each_kind
def test_an_unknown_reset_option_is_an_error(kind):
    with pytest.raises(ValueError, match="unknown reset option 'position'"):
        kind().reset(options={"position": "9x6"})


@each_kind
def test_a_picture_shows_each_players_orbs(kind):
    frames = begin(kind(start=START, render_mode="rgb_array")).render()
    frame = frames[0] if isinstance(frames, tuple) else frames
    assert (frame.shape, frame.dtype) == ((96, 96, 3), np.uint8)
    colours = [set(map(tuple, frame[at : at + 32, at : at + 32].reshape(-1, 3))) for at in (0, 32, 64)]
    assert colours[0] & colours[1] == colours[2] < colours[0]


@pytest.mark.filterwarnings("ignore:Action mask numpy", "ignore:Observation is not a", "ignore:Observation space for")
def test_the_libraries_own_checks(capsys):
    check_env(gymnasium.make("chainreaction.env:ChainReaction-v0").unwrapped)
    api_test(env(rows=4, cols=4))
    assert "Passed API test" in capsys.readouterr().out


@pytest.mark.parametrize("mode", [None, "sync"])
def test_plain_sampling_is_legal_under_make_vec(mode):
    with closing(gymnasium.make_vec("chainreaction.env:ChainReaction-v0", 3, mode, rows=3, cols=3)) as envs:
        envs.reset(seed=1)
        envs.action_space.seed(1)
        assert sum(envs.step(envs.action_space.sample())[2].sum() for _ in range(200)) > 20


@pytest.mark.parametrize("area", [4, 8, 54, 4096])
def test_a_batch_samples_what_the_thin_client_does(area):
    rng = np.random.default_rng(1)
    masks = (rng.random((300, area)) < np.linspace(0, 1, 300)[:, None]).tobytes()
    for randoms in (rng.random(300), np.zeros(300), np.full(300, np.nextafter(1, 0))):
        chosen = np.frombuffer(_native.choose_legal(masks, randoms.tobytes()), np.int64)
        assert chosen.tolist() == choose_legal(masks, randoms).tolist()


def test_any_agents_space_samples_the_movers_moves():
    """Tianshou's wrapper offers the first agent's space for all."""
    game = begin(env(start="2x2 1A1A/1B. turn=B"))
    assert {game.action_space("player_1").sample() for _ in range(50)} == {2, 3}


@each_board
def test_many_games_against_a_level(board):
    envs = begin(VersusEngineVectorEnv(num_envs=4, level=2, player=2, **board))
    endings, was_over = 0, np.zeros(4, bool)
    while endings < 12:
        observations, rewards, ended, _, infos = envs.step(envs.action_space.sample())
        assert observations in envs.observation_space
        for game, state in enumerate(envs.current_states):
            assert observations["observation"][game].tolist() == state.observation(2)["observation"].tolist()
            assert rewards[game] == (state.winner == 2) - (2 in state.out)
            assert ended[game] == (rewards[game] != 0) == (state.to_move != 2)
            assert not was_over[game] or state.to_numpy()[0].sum() == 1
        endings, was_over = endings + ended.sum(), ended
    assert infos["player"].tolist() == [2] * 4


def test_a_higher_level_wins_more():
    def mean_reward(level):
        envs = begin(VersusEngineVectorEnv(num_envs=32, level=level, rows=3, cols=3))
        rewards = np.array([envs.step(envs.action_space.sample())[1] for _ in range(50)])
        return rewards[rewards != 0].mean()

    assert -1 <= mean_reward(4) < mean_reward(1) < 1


@pytest.mark.parametrize("kind", [SelfPlayVectorEnv, VersusEngineVectorEnv])
@pytest.mark.parametrize(("action", "error"), [(4, errors.OpponentsCellError), (9, errors.InvalidCellError)])
def test_an_illegal_action_changes_no_game(kind, action, error):
    envs = begin(kind(num_envs=2, start=START))
    with pytest.raises(error) as raised:
        envs.step([0, action])
    assert (raised.value.metadata["index"], states(envs)) == ("1", {State(START)})


@pytest.mark.parametrize("kind", [VersusEngineEnv, partial(VersusEngineVectorEnv, num_envs=2)])
@pytest.mark.parametrize(
    ("start", "player"), [("3x3 1A../.1B./... players=3 turn=A out=C", 3), ("2x2 1A1B/.. turn=A", 2)]
)
def test_a_start_from_which_the_agent_never_moves_is_refused(kind, start, player):
    with pytest.raises(errors.GameOverError, match=f"before player {player} has moved"):
        begin(kind(start=start, player=player, level=5))


def test_a_game_that_has_ended_ignores_any_action():
    start = f"2x32 1A1B{'.' * 30}/{'.' * 32} turn=A"
    envs = begin(SelfPlayVectorEnv(num_envs=1, start=start))
    assert envs.step([0])[2].all()
    envs.step([-1])
    assert states(envs) == {State(start)}
