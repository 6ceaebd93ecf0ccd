import asyncio
import json
import queue
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from uuid import uuid4

import pytest

from chainreaction import Client, Clock, aio, errors, tournaments
from chainreaction.tournaments import Entrant, Sprt

DOCS = Path(__file__).parents[3] / "docs"
HOUSE = Entrant("house", level=1)
PATIENCE = 60


def first_move(turn):
    return turn.legal_moves[0]


def example(page, language):
    return re.search(rf"^```{language}\n(.*?)^```$", (DOCS / page).read_text("utf-8"), re.M | re.S)[1]


@pytest.fixture
def name():
    return f"bot {uuid4()}"


def test_a_bot_thinks_about_all_its_games_at_once(client, name):
    token = client.register_bot(name)
    cup = client.create_tournament("cup", [name, HOUSE], board="3x3", games=4, clock=Clock(initial=3600))
    all_four, times = threading.Barrier(4, timeout=PATIENCE), []

    def bot(turn):
        if turn.ply < 2:
            all_four.wait()
        times.append(turn.time_left)
        return first_move(turn)

    assert cup.start().status == "running"
    client.run_bot(token, bot, games=4)
    standings = cup.wait()

    assert [(row.games, row.forfeits) for row in standings.rows] == [(4, 0), (4, 0)]
    assert 1800 < min(times) < max(times) <= 3600
    finished = {event.game for event in cup.events() if isinstance(event, tournaments.GameFinished)}
    assert finished == set(cup.games())
    assert [(pairing.bots, sum(pairing.points)) for pairing in cup.pairings()] == [((name, "house"), 4)]
    assert client.get_game(finished.pop().game_id).state.seats[0].kind in ("bot", "engine")
    assert client.get_bot(name).games == 4
    assert name in [bot.name for bot in client.list_bots()]
    assert next(client.list_tournaments()).progress == cup.progress == standings.progress


@pytest.mark.parametrize(("bot", "reason"), [(lambda _: 1 / 0, "crashed"), (lambda _: (9, 9), "illegal_move")])
def test_a_failing_bot_loses_its_games_and_says_why(client, name, caplog, bot, reason):
    token = client.register_bot(name)
    cup = client.create_tournament("cup", [name, HOUSE], board="3x3")
    cup.start()
    client.run_bot(token, bot, games=2)
    cup.wait()
    assert [game.out_reasons for game in cup.games()] == [(reason, None), (None, reason)]
    assert caplog.text.count("forfeits it") == 2


def test_under_asyncio(address, name):
    async def main():
        async with aio.Client(address) as client:
            token = await client.register_bot(name)
            bots = [name, HOUSE, Entrant("guest", level=2)]
            cup = await client.create_tournament("cup", bots, board="4x4 players=3", openings=[[(1, 1)]])
            thinking, all_three = set(), asyncio.Event()

            async def bot(turn):
                thinking.add(turn.game_id)
                if len(thinking) == 3:
                    all_three.set()
                await all_three.wait()
                return first_move(turn)

            playing = asyncio.create_task(client.run_bot(token, bot))
            await cup.start()
            standings = await cup.wait()
            playing.cancel()
            return standings, [game async for game in cup.games()]

    standings, games = asyncio.run(asyncio.wait_for(main(), PATIENCE))
    assert [(row.games, row.forfeits) for row in standings.rows] == [(3, 0)] * 3
    assert sorted(game.bots.index(name) for game in games) == [0, 1, 2]


def test_organising(address, client, name):
    token = client.register_bot(name)
    cup = client.create_tournament("cup", [HOUSE, name], board="3x3", games=1000, sprt=Sprt(elo0=0, elo1=200))
    with pytest.raises(errors.TournamentNotStartedError):
        cup.pause()
    with pytest.raises(errors.TokenInvalidError):
        client.get_tournament(cup.id, organiser_token=token).start()
    with pytest.raises(errors.BotNameTakenError):
        client.register_bot(name)
    with pytest.raises(errors.TokenInvalidError):
        client.run_bot("bot_wrong", first_move)
    assert [step().status for step in (cup.start, cup.pause, cup.resume)] == ["running", "paused", "running"]

    with ThreadPoolExecutor() as pool, Client(address) as other:
        playing = pool.submit(other.run_bot, token, lambda _: None)
        assert cup.wait().sprt.verdict == "h1"
    assert playing.result() is None
    with pytest.raises(errors.TournamentOverError):
        cup.cancel()


def test_the_manuals_example(binary, tmp_path):
    (tmp_path / "friday.toml").write_text(example("tournaments.md", "toml"))
    (tmp_path / "bot.py").write_text(example("bots.md", "python"))
    subprocess.run([binary, "bot", "check", "--", sys.executable, "bot.py"], cwd=tmp_path, check=True)
    printed = subprocess.check_output([binary, "tournament", "run", tmp_path / "friday.toml", "--json"])
    assert [(row["games"], row["forfeits"]) for row in json.loads(printed)["standings"]] == [(6, 0)] * 2


def test_python_stdio_and_built_in_bots_get_every_game_once_through_kills(binary, tmp_path):
    (tmp_path / "bot.py").write_text(example("bots.md", "python"))
    (tmp_path / "t.toml").write_text(
        f"""board = "3x3"
        games = 16
        clock = "1h"
        absence = "1h"
        bot = [
            {{ name = "python", remote = true }},
            {{ name = "stdio", command = [{json.dumps(sys.executable)}, "bot.py"] }},
            {{ name = "house", level = 1 }},
        ]"""
    )
    allowed, moved = threading.Semaphore(0), queue.Queue()

    def rationed(turn):
        allowed.acquire()
        moved.put(turn)
        return first_move(turn)

    def run(address):
        command = [binary, "tournament", "run", "t.toml", "--json", "--records=records", f"--listen={address}"]
        return subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    process = run("127.0.0.1:0")
    try:
        address, token = re.search(r"dials in at (\S+); its token is (\S+)", process.stderr.readline()).groups()
        with ThreadPoolExecutor() as pool, Client(address) as client:
            playing = pool.submit(client.run_bot, token, rationed)
            for moves in (1, 7, 12, 3, 20):
                allowed.release(moves)
                for _ in range(moves):
                    moved.get(timeout=PATIENCE)
                process.kill()
                process.communicate()
                process = run(address)
            allowed.release(10_000)
            results = json.loads(process.communicate(timeout=PATIENCE)[0])
        playing.result()
    finally:
        process.kill()
        process.wait()

    assert [(row["games"], row["forfeits"]) for row in results["standings"]] == [(32, 0)] * 3
    records = [path.read_text() for path in (tmp_path / "records").iterdir()]
    winners = [re.search(rf'name {record[-2]} "(.*)"', record)[1] for record in records]
    assert len(records) == 48
    assert all(row["wins"] == winners.count(row["name"]) for row in results["standings"])
