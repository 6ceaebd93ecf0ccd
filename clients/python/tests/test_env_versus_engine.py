"""Nothing here may depend on which move a level picks."""

import gymnasium
import pytest
from boards import as_lists, each_board, empty_position, expected_observation
from doubles import refuse
from grpc import StatusCode
from gymnasium.utils.env_checker import check_env

from chainreaction import errors
from chainreaction.env import VersusEngineEnv
from chainreaction.v1.game_service_pb2 import SuggestMoveRequest, SuggestMoveResponse


def episode(game, seed):
    observation, _ = game.reset(seed=seed)
    game.action_space.seed(1)
    seen, ended = [as_lists(observation)], False
    while not ended:
        observation, reward, ended, _, _ = game.step(game.action_space.sample())
        seen.append((as_lists(observation), reward))
    return seen


def script_the_engine(relay, *cells):
    replies = iter(cells)

    def reply(*_):
        row, col = next(replies)
        return SuggestMoveResponse(cell={"row": row, "col": col}).SerializeToString()

    relay.tamper["SuggestMove"] = reply


@each_board
def test_gymnasiums_own_checks(make, client, board):
    game = make(lambda address: gymnasium.make("chainreaction.env:ChainReaction-v0", address=address, **board))
    check_env(game.unwrapped)
    assert as_lists(game.reset()[0]) == expected_observation(client, empty_position(client, board), 1)


@each_board
def test_a_seed_repeats_an_episode_and_nothing_is_stored(make, relay, board):
    game = make(VersusEngineEnv, relay.address, level=2, player=2, **board)
    first = episode(game, 7)
    assert episode(game, 7) == first
    *rewards, last = (reward for _, reward in first[1:])
    assert (any(rewards), abs(last)) == (False, 1)
    assert set(relay.calls) == {"DescribePosition", "ApplyMove", "SuggestMove"}


def test_the_engine_gets_the_level_and_a_new_seed_for_each_move(make, relay):
    game = make(VersusEngineEnv, relay.address, level=3, player=3, players=3, rows=3, cols=3)
    for seed in (1, 2, None):
        game.reset(seed=seed)
    sent = zip(relay.calls, relay.requests, strict=True)
    asked = [SuggestMoveRequest.FromString(request) for method, request in sent if method == "SuggestMove"]
    assert ({request.level for request in asked}, len({request.seed for request in asked})) == ({3}, 6)


def test_a_win(make, relay):
    script_the_engine(relay, (0, 1))
    game = make(VersusEngineEnv, relay.address, rows=3, cols=3, render_mode="ansi")
    game.reset()
    assert game.step(0)[1:] == (0, False, False, {})
    assert game.action_masks().tolist() == [square != 1 for square in range(9)]
    assert game.step(0)[1:] == (1, True, False, {})
    assert game.render().endswith("A has won")


def test_the_episode_ends_when_the_agent_is_out_though_the_game_goes_on(make, relay):
    script_the_engine(relay, (0, 0), (2, 2), (0, 0))
    game = make(VersusEngineEnv, relay.address, rows=3, cols=3, players=3, player=2)
    game.reset()
    observation, reward, ended, _, _ = game.step(1)
    assert (reward, ended, observation["action_mask"].any()) == (-1, True, False)
    assert observation["observation"][:3].sum(axis=(1, 2)).tolist() == [0, 1, 3]
    with pytest.raises(errors.GameOverError):
        game.step(4)


def test_a_step_that_fails_changes_nothing(make, relay):
    game, undisturbed = (make(VersusEngineEnv, relay.address, player=2) for _ in range(2))
    mask = game.reset(seed=3)[0]["action_mask"]
    undisturbed.reset(seed=3)
    with pytest.raises(errors.OpponentsCellError):
        game.step(mask.argmin())
    relay.tamper["SuggestMove"] = refuse(StatusCode.INTERNAL, "INTERNAL_ERROR")
    with pytest.raises(errors.InternalError):
        game.step(mask.argmax())
    relay.tamper.clear()

    outcomes = []
    for each in (game, undisturbed):
        relay.requests.clear()
        outcomes.append((as_lists(each.step(mask.argmax())[0]), list(relay.requests)))
    assert outcomes[0] == outcomes[1]


@pytest.mark.parametrize("options", [{"level": 0}, {"level": 11}, {"player": 0}, {"player": 3}])
def test_bad_options(make, options):
    with pytest.raises(ValueError, match="must be 1 to"):
        make(VersusEngineEnv, **options)


def test_a_step_needs_a_reset(make):
    with pytest.raises(gymnasium.error.ResetNeeded):
        make(VersusEngineEnv).step(0)
