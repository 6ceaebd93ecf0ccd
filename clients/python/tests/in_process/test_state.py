import copy
import os
import pickle
import random
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
from boards import as_lists, each_board, empty_position, expected_observation

from chainreaction import Board, Cell, State, errors

MIDDLE = "3x3 1A../.3B./... players=2 turn=A"
FINISHED = "2x2 .1A/1A. winner=A out=B"


def walk(state, seed=1):
    rng = random.Random(seed)
    while not state.winner:
        yield state
        state = state.after(rng.choice(state.legal_moves()))
    yield state


@each_board
def test_it_agrees_with_the_server_through_a_game(client, board):
    for state in walk(State(empty_position(client, board))):
        described = client.describe_position(state)
        position = described.position
        assert (state.position, state.notation) == (position, described.notation)
        assert (state.legal_moves(), state.critical_masses) == (described.legal_moves, described.critical_masses)
        for name in ("to_move", "winner", "out", "players", "board"):
            assert getattr(state, name) == getattr(position, name)
        assert {cell: child.position for cell, child in state.children().items()} == client.list_children(position)
        assert state.to_numpy().tolist() == position.to_numpy().tolist()
        for player in {1, state.players}:
            assert as_lists(state.observation(player)) == expected_observation(client, position, player)


@each_board
def test_what_an_evaluation_needs(client, board):
    for state in walk(State(empty_position(client, board))):
        position, masses = state.position, state.critical_masses
        squares = [Cell(row, col) for row in range(state.board.rows) for col in range(state.board.cols)]
        for row, col in squares:
            found = state.orbs((row, col)), state.owner((row, col)), state.critical_mass((row, col))
            assert found == (position.orbs[row][col], position.owners[row][col], masses[row][col])
            assert len(state.neighbours((row, col))) == masses[row][col]
            assert all((row, col) in state.neighbours(other) for other in state.neighbours((row, col)))
        for player in range(1, state.players + 1):
            owned = tuple(cell for cell in squares if state.owner(cell) == player)
            assert (state.cells(player), state.cell_count(player)) == (owned, len(owned))
            assert state.orb_count(player) == sum(map(state.orbs, owned))
            critical = tuple(cell for cell in owned if state.orbs(cell) + 1 >= state.critical_mass(cell))
            assert state.critical_cells(player) == critical


@each_board
def test_every_form_gives_the_same_value_back(client, board):
    for state in walk(State(empty_position(client, board))):
        forms = (state, state.position, state.notation, str(state), f"  {state.position}\r\n")
        copies = [*map(State, forms), pickle.loads(pickle.dumps(state)), copy.deepcopy(state), eval(repr(state))]
        assert {state, *copies} == {state}


def test_it_is_a_value():
    start = State("9x6")
    one, other = start, start
    for first, second in zip([(0, 0), (4, 4), (2, 2)], [(2, 2), (4, 4), (0, 0)], strict=True):
        one, other = one.after(first), other.after(second)
    assert (one, hash(one)) == (other, hash(other))
    assert start == State("9x6") != one != "9x6"
    assert len({start, State("9x6 hex"), State("9x6 players=3"), State("6x9")}) == 4
    assert State("contest").board == Board(rows=5, cols=5)
    with pytest.raises(AttributeError):
        start.to_move = 2


@pytest.mark.parametrize("cell", [(1, 2), Cell(1, 2), [1, 2], np.array([1, 2]), (np.int64(1), np.uint8(2))])
def test_a_cell_in_any_usual_form(cell):
    assert State("3x3").after(cell).cells(1) == ((1, 2),)


def outcome(action):
    with pytest.raises((errors.ChainReactionError, TypeError, ValueError)) as raised:
        action()
    return type(raised.value), str(raised.value), getattr(raised.value, "metadata", None)


@pytest.mark.parametrize(
    "cell", [(1, 1), (3, 0), (0, 300), (-1, 0), (2**70, 0), (0.0, 1), (1,), (1, 1, 1), "a1", None, 4]
)
def test_a_bad_move_raises_what_a_call_does(client, cell):
    assert outcome(lambda: State(MIDDLE).after(cell)) == outcome(lambda: client.apply_move(MIDDLE, cell))


@pytest.mark.parametrize(
    "text", ["", "9", "1x1", "99x99", "3x3 players=40", "2x2 9A./..", "nine by six", None, 5, b"9x6"]
)
def test_a_bad_position_raises_what_a_call_does(client, text):
    assert outcome(lambda: State(text)) == outcome(lambda: client.describe_position(text))


@pytest.mark.parametrize(
    "options", [{"level": 11}, {"level": 1, "nodes": 5}, {"depth": 0}, {"think_time": -1}, {"x": 1}]
)
def test_a_bad_search_raises_what_a_call_does(client, options):
    assert outcome(lambda: State("3x3").search(**options)) == outcome(lambda: client.suggest_move("3x3", **options))


def test_other_refusals():
    state, over = State("3x3 .../.#./..."), State(FINISHED)
    for error, action in [
        (errors.InvalidCellError, lambda: state.after((1, 1))),
        (errors.InvalidCellError, lambda: state.neighbours((3, 3))),
        (errors.InvalidFieldError, lambda: state.orb_count(0)),
        (errors.InvalidFieldError, lambda: state.observation(3)),
        (errors.GameOverError, lambda: over.after((0, 0))),
        (errors.GameOverError, lambda: over.search(nodes=5)),
        (ValueError, lambda: state.playouts(-1)),
    ]:
        with pytest.raises(error):
            action()


@pytest.mark.parametrize("options", [{"level": 3, "seed": 5}, {"nodes": 9000, "lines": 3, "seed": 1}])
def test_the_search_is_the_servers(client, options):
    for state in list(walk(State("5x5")))[:-1:6]:
        assert state.search(**options) == client.suggest_move(state, **options)


def test_playouts_count_wins_by_player():
    wins = State("3x3 players=3").playouts(5000, seed=1)
    assert (list(wins), sum(wins.values())) == ([1, 2, 3], 5000)
    assert min(wins.values()) > 500
    assert State("3x3 players=3").playouts(5000, seed=1) == wins != State("3x3 players=3").playouts(5000, seed=2)
    assert State(FINISHED).playouts(7) == {1: 7, 2: 0}


def test_playouts_win_as_often_as_random_play_does():
    def chance(state):
        children = state.children().values()
        return sum(map(chance, children)) / len(children) if children else state.winner == 1

    assert State("2x2").playouts(40_000, seed=1)[1] / 40_000 == pytest.approx(chance(State("2x2")), abs=0.01)


def test_a_turn_has_its_state(client):
    turn = client.new_game(start=MIDDLE).wait_for_turn()
    assert turn.state == State(MIDDLE) == pickle.loads(pickle.dumps(turn)).state


class InterruptError(Exception):
    pass


@pytest.mark.parametrize("work", [lambda state: state.search(think_time=3600), lambda state: state.playouts(10**15)])
def test_a_long_call_lets_other_threads_run_and_hears_a_signal(work):
    def interrupt(*_):
        raise InterruptError

    # The timer's thread needs the GIL to send the signal, so this would hang if the call held it.
    timer, before = (
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGUSR1)),
        signal.signal(signal.SIGUSR1, interrupt),
    )
    timer.start()
    try:
        with pytest.raises(InterruptError):
            work(State("9x6"))
    finally:
        timer.join()
        signal.signal(signal.SIGUSR1, before)
    assert State("2x2 1A1B/..").search(nodes=100).cell == (0, 0)


def test_python_exits_while_a_daemon_thread_searches():
    script = """
import threading, time
from chainreaction import State
for nodes in (50_000_000, 500):
    def search(nodes=nodes):
        while True:
            State("9x6").search(nodes=nodes)
    threading.Thread(target=search, daemon=True).start()
time.sleep(0.2)
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120, check=False)
    assert (ran.returncode, ran.stderr) == (0, b"")


def test_the_children_on_a_large_board():
    state = State("12x12").after((0, 0)).after((0, 1))
    assert list(state.children().items()) == [(cell, state.after(cell)) for cell in state.legal_moves()]
