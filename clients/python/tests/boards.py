"""The variants that every environment is tested on, and a plain statement of what it should observe."""

import pytest

each_board = pytest.mark.parametrize(
    "board",
    [
        {"rows": 2, "cols": 2},
        {"rows": 3, "cols": 4, "players": 3},
        {"rows": 3, "cols": 3, "holes": [(1, 1)]},
        {"rows": 4, "cols": 4, "topology": "hex", "holes": [(0, 0)], "players": 4},
        {"rows": 4, "cols": 5, "players": 16},
    ],
    ids=["smallest", "three", "ring", "hex", "sixteen"],
)


def empty_position(client, board):
    return client.new_game(**board).position


def expected_observation(client, position, observer):
    described = client.describe_position(position)
    rows, cols = range(position.board.rows), range(position.board.cols)
    order = [*range(observer, position.players + 1), *range(1, observer)]
    planes = [[[position.orbs[r][c] * (position.owners[r][c] == p) for c in cols] for r in rows] for p in order]
    return {
        "observation": [*planes, [list(row) for row in described.critical_masses]],
        "action_mask": [position.to_move == observer and (r, c) in described.legal_moves for r in rows for c in cols],
    }


def as_lists(observation, game=...):
    return {key: array[game].tolist() for key, array in observation.items()}
