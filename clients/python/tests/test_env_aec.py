import pytest
from boards import as_lists, each_board, empty_position, expected_observation
from pettingzoo.test import api_test, seed_test

from chainreaction import errors
from chainreaction.env import env


@each_board
@pytest.mark.filterwarnings("ignore:Action mask numpy array is all zeros")  # As it should be for a player who is out.
# Older PettingZoo excuses only its own games for having a dict with a mask.
@pytest.mark.filterwarnings("ignore:Observation is not a NumPy array", "ignore:Observation space for each agent prob")
def test_pettingzoos_own_checks(make, board, capsys):
    api_test(make(env, **board))
    seed_test(lambda: make(env, **board))
    assert "Passed API test" in capsys.readouterr().out


@each_board
def test_an_episode_follows_the_game(make, client, board):
    game, position = make(env, **board), empty_position(client, board)
    game.reset()
    for seed, agent in enumerate(game.possible_agents):
        game.action_space(agent).seed(seed)
    returns = {}
    for agent in game.agent_iter():
        player = int(agent.removeprefix("player_"))
        observation, reward, terminated, truncated, _ = game.last()
        assert as_lists(observation) == expected_observation(client, position, player)
        assert (terminated, truncated) == (player in (*position.out, position.winner), False)
        if terminated:
            returns[player] = reward
            game.step(None)
        else:
            assert (reward, player) == (0, position.to_move)
            action = game.action_space(agent).sample()
            game.step(action)
            position = client.apply_move(position, divmod(action, board["cols"])).position
    assert returns == {position.winner: 1} | dict.fromkeys(position.out, -1)


def test_a_player_who_goes_out_early_leaves_and_the_rest_play_on(make):
    game = make(env, rows=3, cols=3, players=3, render_mode="ansi")
    game.reset()
    for action in (0, 1, 8, 0):
        game.step(action)
    assert (game.agent_selection, game.last()[1:3]) == ("player_2", (-1, True))
    game.step(None)
    assert (game.agents, game.agent_selection, game.last()[1:3]) == (["player_1", "player_3"], "player_3", (0, False))
    assert game.render().endswith("C to move")


@pytest.mark.parametrize(
    ("action", "error"),
    [(0, errors.OpponentsCellError), *((action, errors.InvalidCellError) for action in (4, 9, -1, 1.0, None, (0, 1)))],
)
def test_an_illegal_action_changes_nothing(make, action, error):
    game = make(env, rows=3, cols=3, holes=[(1, 1)])
    game.reset()
    game.step(0)
    before, *rest = game.last()
    with pytest.raises(error):
        game.step(action)
    after, *same = game.last()
    assert (game.agent_selection, as_lists(after), same) == ("player_2", as_lists(before), rest)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"rows": 10**6, "cols": 10**6}, errors.InvalidBoardError),
        ({"rows": 1}, errors.InvalidBoardError),
        ({"holes": [(0, 1)]}, errors.InvalidBoardError),
        ({"players": 17}, errors.InvalidPlayersError),
        ({"players": 0}, errors.InvalidPlayersError),
        ({"render_mode": "film"}, ValueError),
    ],
)
def test_bad_options(make, options, error):
    with pytest.raises(error):
        make(env, **options)
