"""`run_bot(processes=)`."""

import asyncio
import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from types import SimpleNamespace
from uuid import uuid4

import process_bots
import pytest
from doubles import eventually
from process_bots import notes

from chainreaction import Client, Clock, _bot_session, _processes, aio, errors
from chainreaction._processes import BotProcesses
from chainreaction.tournaments import Entrant

PROGRAM = """
import sys
from chainreaction import Client

def bot(turn):
    print("thinking", flush=True)
    sum(range(10**12))  # This never lets go of the interpreter's lock.

{guard}
    Client(sys.argv[1]).run_bot(sys.argv[2], bot, processes=1)
"""
GUARDED = PROGRAM.format(guard='if __name__ == "__main__":')


@pytest.fixture
def name():
    return f"bot {uuid4()}"


@pytest.fixture
def token(client, name):
    return client.register_bot(name)


@pytest.fixture
def cup(client, name, token):
    bots = [name, Entrant("house", level=1)]
    cup = client.create_tournament("cup", bots, board="3x3", games=2, clock=Clock(initial=3600), absence=3600)
    cup.start()
    yield cup
    assert multiprocessing.active_children() == []


@pytest.fixture
def in_background(address, token, cup):
    with ThreadPoolExecutor() as pool, Client(address) as client:
        yield lambda bot: pool.submit(client.run_bot, token, bot, until=cup, processes=1)


def forfeits(cup):
    return sum(row.forfeits for row in cup.standings().rows)


def test_workers_think_side_by_side(client, token, cup, tmp_path):
    client.run_bot(token, partial(process_bots.in_pairs, tmp_path), until=cup, processes=2, concurrency=1)
    assert len({note.pid for note in notes(tmp_path)} - {os.getpid()}) == 2
    assert forfeits(cup) == 0


def test_so_they_do_under_asyncio(address, token, cup, tmp_path):
    async def main():
        async with aio.Client(address) as client:
            await client.run_bot(token, partial(process_bots.awaited, tmp_path), until=cup.id, processes=2)

    asyncio.run(main())
    assert (cup.refresh().games_finished, forfeits(cup)) == (2, 0)


@pytest.mark.parametrize(
    ("bot", "logged"), [(process_bots.divide, "return 1 / 0"), (process_bots.return_a_lock, "returned <unlocked")]
)
def test_a_failing_bot_is_logged(client, token, cup, caplog, bot, logged):
    client.run_bot(token, bot, until=cup, processes=1)
    assert caplog.text.count(logged) == forfeits(cup) == 2


def test_a_crash_costs_one_game(client, token, cup, tmp_path, caplog):
    client.run_bot(token, partial(process_bots.crash_once, tmp_path), until=cup, processes=1)
    assert forfeits(cup) == 1
    assert "exit code 7" in caplog.text


def test_a_worker_that_dies_while_idle_costs_nothing(address, client, name, token, tmp_path, monkeypatch):
    monkeypatch.setattr(_processes, "_LOADING_SECONDS", 3600)
    cup = client.create_tournament("cup", [name, Entrant("house", level=1)], board="3x3")
    (tmp_path / "go").touch()
    with ThreadPoolExecutor() as pool, Client(address) as other:
        playing = pool.submit(other.run_bot, token, partial(process_bots.slow_once, tmp_path), until=cup, processes=1)
        eventually(lambda: client.get_bot(name).connected)
        (worker,) = multiprocessing.active_children()
        worker.kill()
        worker.join()
        cup.start()
        playing.result()
    assert forfeits(cup) == 0


def test_a_bot_that_is_slow_to_load_is_not_absent(client, name, cup, in_background, tmp_path, monkeypatch):
    monkeypatch.setattr(_processes, "_LOADING_SECONDS", 0.1)
    playing = in_background(process_bots.SlowToLoad(tmp_path))
    eventually(lambda: client.get_bot(name).connected)
    (tmp_path / "go").touch()
    playing.result()
    assert forfeits(cup) == 0


def test_a_worker_that_outlasts_its_game_is_replaced(client, name, token, cup, in_background, tmp_path):
    playing = in_background(partial(process_bots.slow_once, tmp_path))
    (stuck,) = eventually(lambda: notes(tmp_path))
    game = next(game for game in cup.games() if game.game_id == stuck.game_id)
    client.get_game(game.game_id, seat_tokens={game.bots.index(name) + 1: token}).resign()
    playing.result()
    assert len({note.pid for note in notes(tmp_path)}) == 2
    assert forfeits(cup) == 0


def test_waiting_for_a_worker_is_taken_off_the_time_left(in_background, tmp_path, monkeypatch):
    submitted, submit = [], BotProcesses.submit
    monkeypatch.setattr(BotProcesses, "submit", lambda *args: submitted.append(args) or submit(*args))
    monkeypatch.setattr(_bot_session, "time", SimpleNamespace(monotonic=lambda: 0))
    playing = in_background(partial(process_bots.slow_once, tmp_path))
    eventually(lambda: notes(tmp_path) and len(submitted) == 2)
    _bot_session.time.monotonic = lambda: 1800
    (tmp_path / "go").touch()
    playing.result()
    first, second, *_ = notes(tmp_path)
    assert first.time_left > 1800 >= second.time_left


def test_cancellation_ends_the_workers(address, token, cup, tmp_path):
    async def main():
        async with aio.Client(address) as client:
            playing = asyncio.create_task(client.run_bot(token, partial(process_bots.slow_once, tmp_path), processes=1))
            await asyncio.to_thread(eventually, lambda: notes(tmp_path))
            playing.cancel()
            await asyncio.wait([playing])
            assert playing.cancelled()
            assert multiprocessing.active_children() == []

    asyncio.run(main())
    assert forfeits(cup) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a worker needs the interpreter's lock to end itself")
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=lambda how: how.name)
def test_no_worker_outlives_the_program(address, token, cup, tmp_path, how):
    (tmp_path / "bot.py").write_text("import signal; signal.signal(2, signal.default_int_handler)" + GUARDED)
    command = [sys.executable, tmp_path / "bot.py", address, token]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True) as program:
        assert program.stdout.readline() == b"thinking\n"
        (os.killpg if how == signal.SIGINT else os.kill)(program.pid, how)
        # The pipes stay open as long as any worker lives.
        _, said = program.communicate(timeout=60)
    assert said.count(b"KeyboardInterrupt") == (how == signal.SIGINT)
    assert forfeits(cup) == 0


@pytest.mark.parametrize("fault", ["no guard", "no file"])
def test_a_bot_that_a_worker_cannot_import_is_refused(address, token, cup, tmp_path, fault):
    (tmp_path / "bot.py").write_text(PROGRAM.format(guard="if True:"))
    program = [tmp_path / "bot.py"] if fault == "no guard" else ["-c", GUARDED]
    ran = subprocess.run([sys.executable, *program, address, token], capture_output=True, text=True, timeout=60)
    assert "BotError: a worker process could not load the bot" in ran.stderr
    assert (ran.returncode, cup.refresh().games_finished) == (1, 0)


def test_bad_arguments_are_refused_before_any_play(client, token):
    with pytest.raises(errors.BotError, match="top level of a file"):
        client.run_bot(token, lambda turn: turn.legal_moves[0], processes=1)
    with pytest.raises(ValueError, match="processes"):
        client.run_bot(token, process_bots.divide, processes=0)
    with pytest.raises(TypeError, match="a bot is a function"):
        client.run_bot(token, 3)
    with pytest.raises(errors.TokenInvalidError):
        client.run_bot("bot_wrong", process_bots.divide, processes=1)
    assert multiprocessing.active_children() == []
