import math
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from chainreaction import Clock, State, errors, match, rate
from chainreaction.tournaments import Sprt

POOL = ThreadPoolExecutor(1)


def first(turn):
    return turn.legal_moves[0]


def raises(turn):
    raise KeyError(turn.ply)


def crashes(_):
    os._exit(1)


def in_a_thread(turn):
    return POOL.submit(first, turn).result(timeout=10)


def interrupts_the_last_game(turn):
    if turn.player == 2:
        os.kill(os.getppid(), signal.SIGINT)
        signal.pause()
    return first(turn)


def test_the_stronger_side_wins():
    result = match(5, first, board="5x5", games=10, seed=1)
    assert (result.wins, result.lost_games, result.sprt) == ((10, 0), (), None)
    assert 0 < result.elo_interval[0] < result.elo < result.elo_interval[1] == math.inf
    assert str(result).startswith("won 10 and lost 0: +")
    assert match(first, 5, board="5x5", games=10, seed=1).elo == pytest.approx(-result.elo)


@pytest.mark.parametrize("players", [2, 3])
def test_each_opening_is_played_from_every_seat(players):
    result = match(first, first, board=f"4x4 players={players}", games=4 * players, opening_moves=3, seed=1)
    openings = [tuple(move.cell for move in game.moves if move.is_opening) for game in result.games]
    assert [game.player for game in result.games] == [*range(1, players + 1)] * 4
    assert openings == [opening for opening in openings[::players] for _ in range(players)]
    assert (len(set(openings)), set(map(len, openings))) == (4, {3})
    # The same bot in every seat plays the same game, and so wins it from just one.
    assert (result.wins[0], round(result.elo)) == (4, 0)


@pytest.fixture
def workers_end():
    yield
    assert multiprocessing.active_children() == []


def test_a_seed_gives_the_same_games_in_any_number_of_processes(workers_end):
    alone = match(first, 2, board="4x4", games=20)
    assert match(first, 2, board="4x4", games=20, seed=alone.seed, processes=2) == alone
    assert match(first, 2, board="4x4", games=20, seed=alone.seed + 1).games != alone.games


@pytest.mark.parametrize(("bot", "message"), [(raises, "raised KeyError"), (crashes, "a worker process died")])
def test_a_bot_that_fails_in_a_worker(workers_end, bot, message):
    with pytest.raises(errors.BotError, match=message):
        match(bot, 1, board="3x3", processes=2)


def test_a_bot_whose_threads_have_started_works_in_a_worker(workers_end):
    alone = match(in_a_thread, 1, board="3x3", games=2)
    assert match(in_a_thread, 1, board="3x3", games=2, seed=alone.seed, processes=2) == alone


def test_ctrl_c_in_the_last_game_ends_the_workers(workers_end):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits "ignore".
    with pytest.raises(KeyboardInterrupt):
        match(interrupts_the_last_game, 1, board="3x3", games=2, processes=2)
    signal.signal(signal.SIGINT, before)


def test_a_script_without_a_main_guard_is_told_so_however_large_its_bot(tmp_path):
    (tmp_path / "script.py").write_text(
        "import functools, chainreaction\n"
        "def bot(weights, turn): return turn.legal_moves[0]\n"
        "chainreaction.match(functools.partial(bot, bytes(1 << 20)), 1, processes=2)\n"
    )
    ran = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True, timeout=120)
    assert "BotError: a worker process died" in ran.stderr


@pytest.mark.parametrize(("mine", "theirs", "verdict"), [(3, 1, "h1"), (1, 3, "h0")])
def test_sprt_ends_a_match_early(mine, theirs, verdict):
    result = match(mine, theirs, board="5x5", sprt=Sprt(elo0=0, elo1=50), seed=1)
    assert result.sprt.verdict == verdict
    assert 2 * sum(result.sprt.pairs) == sum(result.wins) == len(result.games) < 200


def test_a_turn_is_like_a_servers(client):
    turns = []
    result = match(
        lambda turn: turns.append(turn) or first(turn), 1, board="3x3", games=2, clock=Clock(initial=60, increment=2)
    )
    game = result.games[0]
    for turn in (turn for turn in turns if turn.game_id == turns[0].game_id):
        move = game.moves[turn.ply]
        assert (turn.state, turn.position, turn.player) == (move.state, move.position, game.player)
        assert (turn.legal_moves, turn.last_move) == (move.state.legal_moves(), game.moves[turn.ply - 1].cell)
        assert turn.increment == 2
    assert turns[0].time_left == 60


def test_a_lost_game_can_be_stepped_through_reviewed_and_exported(client):
    game = match(first, 4, board="4x4", games=2, seed=1).lost_games[0]
    states = [move.state for move in game.moves]
    assert [move.state.after(move.cell) for move in game.moves] == [*states[1:], game.end]
    imported = client.import_game(game.export())
    assert (imported.position, [seat.name for seat in imported.state.seats]) == (
        game.end.position,
        ["first", "level 4"],
    )
    assert list(game.review(nodes=500)) == list(imported.review(nodes=500))[2:]
    assert [move.is_opening for move in imported.review(nodes=500)] == [move.is_opening for move in game.moves]


def test_a_late_answer_loses(client):
    def slow(turn):
        time.sleep(0.02)
        return first(turn)

    result = match(slow, 1, board="4x4", games=2, clock=Clock(per_move=0.001, lag=0.001))
    assert [(game.won, game.timed_out) for game in result.games] == [(False, (1,)), (False, (2,))]
    assert client.import_game(result.games[0].export()).winner == 2


@pytest.mark.parametrize("bot", [raises, lambda turn: None, lambda turn: (9, 9), lambda turn: turn.last_move])
def test_a_bots_fault_names_the_position(bot):
    with pytest.raises(errors.BotError) as raised:
        match(bot, 1, board="3x3")
    assert State(str(raised.value)).orb_count(1) == 1


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"theirs": 0}, errors.InvalidFieldError),
        ({"theirs": "6"}, TypeError),
        ({"games": 0}, errors.InvalidFieldError),
        ({"games": 4.0}, TypeError),
        ({"board": "1x1"}, errors.InvalidNotationError),
        ({"board": "2x2 .1A/1A. winner=A out=B"}, errors.GameOverError),
        ({"opening_moves": 55}, errors.InvalidFieldError),
        ({"processes": 0}, ValueError),
        ({"clock": 5}, TypeError),
        ({"sprt": True}, TypeError),
        ({"mine": lambda turn: (0, 0), "processes": 2}, TypeError),
        ({"sprt": Sprt(elo0=5, elo1=5)}, errors.InvalidArgumentError),
    ],
)
def test_bad_arguments(options, error):
    with pytest.raises(error):
        match(**{"mine": first, "theirs": 1} | options)


@pytest.mark.parametrize("progress", [True, False, None])
def test_the_progress_bar(capsys, progress):
    match(2, 1, board="3x3", games=4, progress=progress)
    printed = capsys.readouterr()
    assert (printed.out, "4/4" in printed.err) == ("", bool(progress))


@pytest.mark.parametrize(("bot", "level"), [(first, 1), (2, 2), (4, 4)])
def test_rate_finds_a_level(bot, level):
    strength = rate(bot, board="6x6", seed=1)
    assert strength.level == level
    assert str(strength).startswith(f"closest to level {level}\n  against level ")
