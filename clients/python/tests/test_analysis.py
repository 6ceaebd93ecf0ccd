import asyncio

import pytest

from chainreaction import aio, errors

MIDDLEGAME = "4x4 1A2B../.3A1B./2B..1A/..1B1A"
THROWN_AWAY = "chain-reaction record 1\nstart 2x5\n0,1 0,0\nresign A"


def test_a_search_gives_its_best_lines(client):
    suggestion = client.suggest_move(MIDDLEGAME, depth=3, lines=3, seed=1)
    assert (suggestion.player, suggestion.depth, len(suggestion.lines)) == (1, 3, 3)
    assert suggestion.cell == suggestion.lines[0].cell == suggestion.lines[0].moves[0]
    assert 1 > suggestion.lines[0].win_probability >= suggestion.lines[2].win_probability


def test_a_proof_says_how_many_moves_are_left(client):
    (line,) = client.suggest_move("2x2", time_left=600, increment=0.1).lines
    assert (line.wins_in, line.loses_in, line.win_probability) == (None, 4, 0)


def test_analysis_yields_each_depth_and_then_the_answer(client):
    results = list(client.analyze(MIDDLEGAME, depth=3, seed=1))
    assert [result.depth for result in results] == [1, 2, 3, 3]
    assert results[-1] == client.suggest_move(MIDDLEGAME, depth=3, seed=1)


def test_a_review_finds_the_blunder_in_a_record_or_a_game(client, address):
    async def review_under_asyncio():
        async with aio.Client(address) as other:
            return [move async for move in other.review(THROWN_AWAY, nodes=200_000)]

    moves = list(client.import_game(THROWN_AWAY).review(nodes=200_000))
    assert [(move.ply, move.player) for move in moves] == [(1, 1), (2, 2)]
    assert moves[0].blunder
    assert moves[0].better.wins_in
    assert asyncio.run(review_under_asyncio()) == moves


def test_bad_options_are_named(client):
    with pytest.raises(TypeError, match="'dept'"):
        client.suggest_move("3x3", dept=3)
    with pytest.raises(ValueError, match="nodes"):
        client.suggest_move("3x3", nodes=0)
    with pytest.raises(errors.InvalidFieldError, match="depth"):
        next(client.analyze("3x3", depth=101))
    with pytest.raises(errors.InvalidRecordError):
        next(client.review("0,0"))
