import asyncio
from contextlib import ExitStack

import pytest
from doubles import Relay, after, eventually, refuse, serving
from grpc import StatusCode

from chainreaction import Client, aio, errors
from chainreaction.v1.analysis_service_pb2 import ReviewGameResponse, StreamAnalysisResponse

MIDDLEGAME = "4x4 1A2B../.3A1B./2B..1A/..1B1A"
THROWN_AWAY = "chain-reaction record 1\nstart 2x5\n0,1 0,0\nresign A"
CUT = refuse(StatusCode.UNAVAILABLE)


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
    assert (moves[0].blunder, moves[0].grade, moves[0].loss, moves[1].turning_points) == (True, "blunder", 1, (1,))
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


def test_analysis_gives_up_when_restarts_get_no_deeper(relay):
    relay.tamper["StreamAnalysis"] = after(2, CUT)
    with Client(relay.address, timeout=1) as client:
        results = client.analyze(MIDDLEGAME, depth=4)
        assert [next(results).depth, next(results).depth] == [1, 2]
        with pytest.raises(errors.UnavailableError, match=r"was cut.*nothing new.*proxy"):
            next(results)


def test_a_review_that_is_cut_carries_on_from_its_last_move(relay, relayed, finished_game):
    relay.tamper["ReviewGame"] = after(1, CUT)
    assert list(relayed.review(finished_game.export(), nodes=100)) == list(finished_game.review(nodes=100))


def test_a_review_gives_up_when_restarts_only_repeat_moves(relay, finished_game):
    def first_move_again(answer, context):
        return cut(answer, context) and ReviewGameResponse(ply=1).SerializeToString()

    async def main():
        async with aio.Client(relay.address, timeout=1) as client:
            async for move in client.review(finished_game.export(), nodes=100):
                plies.append(move.ply)

    cut, plies = after(1, CUT), []
    relay.tamper["ReviewGame"] = first_move_again
    with pytest.raises(errors.UnavailableError, match="nothing new"):
        asyncio.run(main())
    assert plies == [1]


def test_heartbeats_are_asked_for_and_skipped(binary):
    with ExitStack() as cleanup:
        relay = Relay(cleanup.enter_context(serving(binary, "--heartbeat-ms=10")), cleanup)
        client = cleanup.enter_context(Client(relay.address))
        beats = set()

        def note_heartbeats(response):
            def tamper(answer, _):
                if response.FromString(answer).HasField("heartbeat"):
                    beats.add(response)
                return answer

            return tamper

        relay.tamper["StreamAnalysis"] = note_heartbeats(StreamAnalysisResponse)
        relay.tamper["ReviewGame"] = note_heartbeats(ReviewGameResponse)
        game = client.new_game()
        game.move((0, 0))
        game.move((8, 5))

        def both_have_had_heartbeats():
            assert all(result.lines for result in client.analyze("9x6", think_time=0.2))
            assert [move.ply for move in game.review(nodes=20_000)] == [1, 2]
            return len(beats) == 2

        eventually(both_have_had_heartbeats)
