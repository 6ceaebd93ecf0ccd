import random
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from boards import each_board

from chainreaction import errors
from chainreaction.v1.game_service_pb2 import SuggestMoveRequest

NOTATION = "2x3 1A../.2B. players=2 turn=A"


def test_both_forms_describe_alike(client):
    described = client.describe_position(NOTATION)
    assert described.position.orbs == ((1, 0, 0), (0, 2, 0))
    assert described.critical_masses == ((2, 3, 2), (2, 3, 2))
    assert described.legal_moves == ((0, 0), (0, 1), (0, 2), (1, 0), (1, 2))
    assert client.describe_position(described.position) == described
    assert client.describe_position(described.notation) == described


def test_applying_a_move(client):
    result = client.apply_move(NOTATION, (0, 0), wave_effects=True)
    assert result.position.owners == ((0, 1, 0), (1, 2, 0))
    (wave,) = result.waves
    assert (wave.bursts, dict(wave.changes)) == (((0, 0),), {(0, 0): 0, (0, 1): 1, (1, 0): 1})


def test_the_search_finds_a_win(client):
    position = client.describe_position("2x3 1A1B./... players=2 turn=A").position
    cell = client.suggest_move(position, think_time=0.2).cell
    assert client.apply_move(position, cell).position.winner == 1


def test_a_level_and_a_seed_reach_the_server(relay, relayed):
    for seed in (0, 2**64 - 1, None):
        relayed.suggest_move("3x3", level=2, seed=seed)
    sent = [SuggestMoveRequest.FromString(request) for request in relay.requests]
    assert sent == [SuggestMoveRequest(notation="3x3", level=2, seed=seed) for seed in (0, 2**64 - 1, None)]


@pytest.mark.parametrize("options", [{"level": 0}, {"level": 11}, {"level": 1, "think_time": 1}])
def test_bad_searches(client, options):
    with pytest.raises(errors.InvalidFieldError):
        client.suggest_move("3x3", **options)


def test_children_are_what_each_move_leads_to(client, finished_game):
    moves = client.describe_position(NOTATION).legal_moves
    expected = [(cell, client.apply_move(NOTATION, cell).position) for cell in moves]
    assert list(client.list_children(NOTATION).items()) == expected
    assert client.list_children(finished_game.position) == {}


def test_children_cross_pages(relay, relayed):
    children = relayed.list_children("25x25")
    assert list(children) == [(row, col) for row in range(25) for col in range(25)]
    assert all(child.orbs[row][col] == 1 for (row, col), child in children.items())
    assert relay.calls.count("ListChildren") > 1


@pytest.mark.parametrize("orbs", [((9, 0, 0), (0, 2, 0)), ((1, 0), (0, 0, 2, 0))], ids=["overfull", "ragged"])
def test_an_impossible_position(client, orbs):
    position = client.describe_position(NOTATION).position
    with pytest.raises(errors.InvalidPositionError):
        client.describe_position(replace(position, orbs=orbs))


def test_a_position_prints_as_a_board(client):
    game = client.new_game(rows=4, cols=4, topology="hex", holes=[(0, 0)])
    game.move((1, 2))
    assert str(game.position).splitlines() == [
        "4x4 hex #.../..1A./..../.... players=2 turn=B",
        "     0   1   2   3",
        " 0   #   .   .   .",
        " 1     .   .  1A   .",
        " 2   .   .   .   .",
        " 3     .   .   .   .",
        "B to move",
    ]


@each_board
def test_what_a_position_prints_can_be_pasted_back(client, board):
    game, rng = client.new_game(**board), random.Random(1)
    while True:
        position = game.position
        assert position.notation == client.describe_position(position).notation
        logged = f"INFO:root:on 9x6 I saw {position}\nTraceback".replace("\n", "\r\n  ")
        for text in (f"\n{position}\r\n", logged, repr(position.notation), f"State({position.notation!r})"):
            assert client.describe_position(text).position == position
        if game.winner:
            break
        game.move(rng.choice(game.legal_moves()))


def test_a_position_draws_itself_in_a_notebook(client):
    svg = ElementTree.fromstring(client.describe_position(NOTATION).position._repr_svg_())
    assert len(svg.findall("{*}rect")) == 6
    assert [text.text for text in svg.findall("{*}text")] == ["1A", "2B", "A to move"]


def test_numpy_in_and_out(client):
    position = client.describe_position(NOTATION).position
    orbs, owners = position.to_numpy()
    assert (orbs.tolist(), owners.tolist()) == ([[1, 0, 0], [0, 2, 0]], [[1, 0, 0], [0, 2, 0]])
    first_empty = np.argwhere(orbs == 0)[0]
    assert client.apply_move(position, first_empty).position.orbs[0] == (1, 1, 0)
