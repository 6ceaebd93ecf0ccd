import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from doubles import first_legal_move

from chainreaction import Seat, errors


def test_two_bots_play_each_other(client):
    host = client.new_game(rows=3, cols=3, seats=[Seat(), Seat(kind="open")])
    asked = []

    def bot(turn):
        asked.append((turn.ply, turn.player))
        return first_legal_move(turn)

    with ThreadPoolExecutor() as pool:
        hosts_end = pool.submit(host.play, bot)
        end = client.join_game(host.join_codes[2]).play(bot)
    assert end.winner
    assert hosts_end.result() == end
    assert asked == [(ply, ply % 2 + 1) for ply in range(end.ply)]


def test_a_turn_says_all_that_a_bot_needs(client):
    game = client.new_game(rows=2, cols=2)
    game.move((0, 0))
    turn = game.wait_for_turn()
    assert (turn.game_id, turn.ply, turn.player, turn.position) == (game.id, 1, 2, game.position)
    assert (turn.legal_moves, turn.time_left) == (((0, 1), (1, 0), (1, 1)), None)


def test_a_bot_can_look_ahead_through_the_client(client):
    def greedy(turn):
        return max(turn.legal_moves, key=lambda cell: client.apply_move(turn.position, cell).wave_count)

    end = client.new_game(start="2x3 1A1B./... players=2 turn=A").play(greedy)
    assert (end.winner, end.ply) == (1, 1)


def test_a_bot_that_raises_resigns(client):
    game = client.new_game(seats=[Seat(), Seat(level=1)])
    with pytest.raises(errors.BotError, match=f"ZeroDivisionError.* player 1 at ply 0 of game {game.id}") as raised:
        game.play(lambda turn: 1 / 0)
    assert isinstance(raised.value.__cause__, ZeroDivisionError)
    assert client.get_game(game.id).state.seats[0].out_reason == "resigned"


@pytest.mark.parametrize("choice", [(0, 0), (99, 0), (-1, 0), None, 3])
def test_a_bot_that_chooses_an_illegal_cell_resigns_all_its_seats(client, choice):
    game = client.new_game(players=3)
    game.move((0, 0))
    with pytest.raises(errors.BotError, match=re.escape(f"returned {choice!r}")):
        game.play(lambda turn: choice)
    assert client.get_game(game.id).position.out == (2, 1)


def test_a_failed_bot_says_when_it_could_not_resign(client):
    game = client.new_game()
    with pytest.raises(errors.BotError, match="could not resign"):
        client.get_game(game.id, host_token=game.host_token).play(lambda turn: None)


@pytest.mark.parametrize(("players", "resigning", "winner"), [(2, 2, 1), (3, 1, None)])
def test_a_resignation_while_the_bot_thinks(client, players, resigning, winner):
    host = client.new_game(players=players)

    def bot(turn):
        host.resign(resigning)
        return first_legal_move(turn)

    end = client.get_game(host.id, seat_tokens={1: host.seat_tokens[1]}).play(bot)
    assert (end.ply, end.position.out, end.winner) == (0, (resigning,), winner)


def test_a_bot_with_another_seats_token_stops(client):
    host = client.new_game()
    with pytest.raises((errors.NotYourTurnError, errors.PlayerMismatchError)):
        client.get_game(host.id, seat_tokens={1: host.seat_tokens[2]}).play(first_legal_move)


def test_a_watcher_cannot_play(client):
    with pytest.raises(errors.TokenMissingError):
        client.get_game(client.new_game().id).play(first_legal_move)
