import pytest

from chainreaction import Clock, Seat, errors, events
from chainreaction.tournaments import Entrant


def test_a_bot_is_told_its_time(client):
    game = client.new_game(rows=3, cols=3, seats=[Seat(), Seat(level=1)], clock=Clock(per_move=3600))
    times = []

    def bot(turn):
        times.append(turn.time_left)
        return turn.legal_moves[0]

    assert game.play(bot).clock == Clock(per_move=3600, lag=0.1)
    assert times
    assert all(1800 < seconds <= 3600 for seconds in times)


def test_a_bot_that_overruns_loses_on_time(client):
    game = client.new_game(rows=3, cols=3, clock=Clock(initial=0.02, lag=0))

    def dawdle(turn):
        list(game.events())
        return turn.legal_moves[0]

    assert game.play(dawdle).seats[0].out_reason == "timeout"
    (out,) = (event for event in game.events() if isinstance(event, events.PlayerOut))
    assert (out.reason, out.time_left) == ("timeout", (0, 0.02))


@pytest.mark.parametrize(
    "clock", [Clock(), Clock(initial=-1), Clock(initial=float("nan")), Clock(initial=1, per_move=1)]
)
def test_a_bad_clock_is_refused(client, clock):
    with pytest.raises(errors.InvalidFieldError, match="clock"):
        client.new_game(clock=clock)


def test_a_turn_has_the_increment_and_the_last_move(client):
    game = client.new_game(players=3, clock=Clock(initial=60, increment=1.5))
    assert (game.wait_for_turn().increment, game.wait_for_turn().last_move) == (1.5, None)
    game.move((2, 3))
    game.resign(2)
    assert game.wait_for_turn().last_move == client.get_game(game.id).state.last_move == (2, 3)


def test_a_seat_or_an_entrant_may_have_a_clock_of_its_own(client):
    usual, odds = Clock(initial=600, increment=1, lag=0.1), Clock(initial=3600, increment=7, lag=0.1)
    game = client.new_game(clock=usual, seats=[Seat(clock=odds), Seat()])
    assert [seat.clock for seat in game.state.seats] == [odds, None]
    assert game.wait_for_turn().increment == 7
    game.move((0, 0))
    assert game.wait_for_turn().increment == 1

    bots = (Entrant("ann", 1, clock=odds), Entrant("ben", 1))
    assert client.create_tournament("cup", bots, clock=usual).entrants == bots
