"""When `run_bot` returns."""

import asyncio
import signal
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from uuid import uuid4

import pytest
from doubles import eventually, first_legal_move, refuse
from grpc import StatusCode

from chainreaction import Client, Clock, aio, errors
from chainreaction.tournaments import Entrant, Sprt

HOUSE = Entrant("house", level=1)
PATIENCE = 60
SPRT = {"games": 1000, "sprt": Sprt(elo0=0, elo1=200)}


@pytest.fixture
def name():
    return f"bot {uuid4()}"


@pytest.fixture
def token(client, name):
    return client.register_bot(name)


@pytest.fixture
def in_background(address, token):
    with ThreadPoolExecutor() as pool, Client(address) as client:
        yield lambda bot, **options: pool.submit(client.run_bot, token, bot, **options)


def started(client, *bots, **settings):
    cup = client.create_tournament("cup", bots, board="3x3", clock=Clock(initial=3600), absence=3600, **settings)
    cup.start()
    return cup


def give_up(_):
    return None


@pytest.mark.parametrize("option", ["until", "games"])
def test_a_verdict_ends_it(client, name, token, option):
    cup = started(client, HOUSE, name, **SPRT)
    client.run_bot(token, give_up, **{option: cup if option == "until" else 1000})
    assert cup.refresh().status == "finished"
    eventually(lambda: not client.get_bot(name).connected)


@pytest.mark.parametrize("option", ["until", "games"])
def test_so_it_does_under_asyncio(address, client, name, token, option):
    async def main():
        async with aio.Client(address) as other:
            await other.run_bot(token, give_up, **{option: cup.id if option == "until" else 1000})
            await asyncio.to_thread(eventually, lambda: not client.get_bot(name).connected)

    cup = started(client, HOUSE, name, **SPRT)
    asyncio.run(main())
    assert cup.refresh().status == "finished"


@pytest.mark.parametrize("option", ["until", "games"])
def test_a_cancel_ends_it_once_the_running_games_are_played(client, name, token, option):
    def bot(turn):
        cup.cancel()
        return first_legal_move(turn)

    cup = started(client, HOUSE, name, games=1000)
    client.run_bot(token, bot, **{option: cup if option == "until" else 1000})
    standings = cup.standings()
    assert (standings.progress.games_running, [row.forfeits for row in standings.rows]) == (0, [0, 0])


def test_until_outlasts_being_knocked_out_and_knows_what_is_over(client, name, token):
    cup = started(client, HOUSE, Entrant("b", level=1), Entrant("c", level=1), name, format="knockout")
    client.run_bot(token, give_up, until=cup)
    assert cup.refresh().status == "finished"
    client.run_bot(token, give_up, until=cup)


def test_until_must_name_a_tournament(client, token, finished_game):
    for unknown in (finished_game.id, "friday", ""):
        with pytest.raises(errors.TournamentNotFoundError):
            client.run_bot(token, give_up, until=unknown)
    with pytest.raises(TypeError, match="until"):
        client.run_bot(token, give_up, until=finished_game)


def test_a_token_that_is_not_in_the_tournament_is_logged(client, name, in_background, caplog):
    cup = client.create_tournament("cup", [HOUSE, Entrant("b", level=1)], board="3x3")
    playing = in_background(give_up, until=cup)
    eventually(lambda: f"the token is for {name!r}, which is not in the tournament" in caplog.text)
    cup.start()
    playing.result(PATIENCE)


def test_a_loss_on_time_is_logged(client, name, in_background, caplog):
    go = threading.Event()
    in_background(lambda _: go.wait(PATIENCE))
    eventually(lambda: client.get_bot(name).connected)
    cup = client.create_tournament("cup", [HOUSE, name], board="3x3", clock=Clock(per_move=0.5))
    cup.start()
    eventually(lambda: "on time" in caplog.text)
    go.set()
    assert any(f"the bot lost game {game.game_id} on time" in caplog.text for game in cup.games())


def test_until_outlasts_an_outage_longer_than_the_timeout(server):
    with ThreadPoolExecutor() as pool, Client(server.address) as client, Client(server.address, timeout=1) as hasty:
        cup = client.create_tournament("cup", [HOUSE, Entrant("b", level=1)], board="3x3")
        playing = pool.submit(hasty.run_bot, client.register_bot("idle"), give_up, until=cup)
        eventually(lambda: client.get_bot("idle").connected)
        server.stop(signal.SIGKILL)
        assert not wait([playing], 1.5).done
        server.start()
        cup.start()
        playing.result(PATIENCE)
        assert cup.refresh().status == "finished"


def test_until_needs_no_stream_of_its_own(relay, relayed, name, token):
    relay.tamper["StreamTournament"] = refuse(StatusCode.RESOURCE_EXHAUSTED, "TOO_MANY_STREAMS")
    cup = started(relayed, HOUSE, name)
    relayed.run_bot(token, first_legal_move, until=cup)
    assert cup.refresh().status == "finished"


def test_closing_the_client_ends_it(address, client, name, token):
    cup = client.create_tournament("cup", [HOUSE, name])
    with ThreadPoolExecutor() as pool, Client(address) as other:
        playing = pool.submit(other.run_bot, token, give_up, until=cup)
        eventually(lambda: client.get_bot(name).connected)
    assert playing.result() is None


@pytest.mark.parametrize("settings", [{}, {"sprt": Sprt(elo0=0, elo1=1)}], ids=["plain", "no verdict"])
def test_games_are_counted_over_tournaments_of_full_length(client, name, in_background, settings):
    playing = in_background(first_legal_move, games=4)
    started(client, HOUSE, name, games=2, **settings).wait()
    second = started(client, HOUSE, name, games=2)
    playing.result(PATIENCE)
    eventually(lambda: second.refresh().games_finished == 2)


def test_an_early_end_leaves_no_other_tournament_unplayed(client, name, in_background):
    def bot(turn):
        if turn.game_id not in slow_games:
            return None
        assert go.wait(PATIENCE)
        return first_legal_move(turn)

    slow, go = started(client, HOUSE, name, games=2), threading.Event()
    eventually(lambda: slow.refresh().games_running == 2)
    slow_games = {game.game_id for game in slow.games()}
    playing = in_background(bot, games=1000)
    started(client, HOUSE, name, **SPRT).wait()
    go.set()
    playing.result(PATIENCE)
    assert slow.refresh().games_finished == 2
