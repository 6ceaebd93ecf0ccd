"""How games end, and finding them afterwards."""

import asyncio
import signal
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest
from doubles import first_legal_move

from chainreaction import Client, Seat, aio, errors
from chainreaction.tournaments import Entrant


def test_an_abort_while_the_bot_thinks_ends_play(client):
    game = client.new_game()

    def bot(turn):
        client.get_game(game.id, host_token=game.host_token).abort("wrong board")
        return first_legal_move(turn)

    end = game.play(bot)
    assert (end.status, end.winner, end.aborted, end.abort_reason) == ("finished", None, True, "wrong board")
    *_, last = game.events()
    assert (last.winner, last.aborted, last.abort_reason) == (None, True, "wrong board")


def test_an_abort_ends_the_wait_for_a_guest(client):
    game = client.new_game(seats=[Seat(), Seat(kind="open")])
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(game.wait_for_turn)
        client.get_game(game.id, host_token=game.host_token).abort()
        assert waiting.result(60) is None


def test_a_game_that_is_won_cannot_be_aborted(finished_game):
    with pytest.raises(errors.GameOverError):
        finished_game.abort()


def test_games_are_listed_by_player_and_by_their_end(client):
    name = str(uuid4())
    first, second, running = (client.new_game(seats=[Seat(), Seat(name=name)]) for _ in range(3))
    client.new_game().abort()
    second.resign(1)
    first.abort()
    assert [game.id for game in client.list_games(player=name)] == [running.id, second.id, first.id]
    ended = client.list_games(player=name, order="ended")
    assert [(game.id, game.winner, game.aborted) for game in ended] == [(first.id, None, True), (second.id, 2, False)]
    with pytest.raises(ValueError, match="'created', 'ended'"):
        next(client.list_games(order="oldest"))


def test_results_come_once_each_through_a_restart_and_again_when_struck(server):
    with ThreadPoolExecutor() as pool, Client(server.address) as client:
        cup = client.create_tournament("cup", [Entrant("ann", 1), Entrant("ben", 1)], board="3x3", games=1)
        cup.start()
        cup.wait()
        results = client.results()
        first = next(results)
        assert (first.game.tournament_id, first.game.struck_reason) == (cup.id, None)

        server.stop(signal.SIGKILL)
        coming = pool.submit(next, results)
        server.start()
        game = client.new_game()
        game.resign(1)
        assert coming.result(60).game.id == game.id
        cup.abort_games(1)
        struck = next(results)
        assert (struck.game.id, struck.game.struck_reason) == (first.game.id, "")
        assert next(client.results(after=coming.result().sequence)) == struck
        with pytest.raises(errors.SequenceAheadError):
            next(client.results(after=2**40))
        rest = pool.submit(list, results)
    assert rest.result() == []


def test_results_under_asyncio(address, finished_game):
    async def main():
        async with aio.Client(address) as client:
            async for result in client.results():
                if result.game.id == finished_game.id:
                    return result.game.winner

    assert asyncio.run(asyncio.wait_for(main(), 60)) == finished_game.winner
