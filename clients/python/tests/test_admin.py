"""What an admin can do without tokens, and others cannot."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace
from uuid import uuid4

import pytest
from doubles import eventually, every_other, first_legal_move, refuse, serving
from grpc import StatusCode

from chainreaction import Client, errors
from chainreaction.tournaments import Entrant

LEVELS = [Entrant("ann", 1), Entrant("ben", 1)]


@pytest.fixture
def name():
    return f"bot {uuid4()}"


@pytest.fixture(scope="module")
def clients(binary, tmp_path_factory):
    """Of a server with keys, by their keys' names."""
    keys = f"--keys={tmp_path_factory.mktemp('admin') / 'keys.txt'}"
    secrets = {
        name: subprocess.check_output([binary, "keys", "add", name, f"--role={role}", keys], text=True).strip()
        for name, role in {"dean": "admin", "tutor": "organise"}.items()
    }
    with serving(binary, keys) as address, ExitStack() as cleanup:
        yield SimpleNamespace(
            **{name: cleanup.enter_context(Client(address, api_key=secret)) for name, secret in secrets.items()}
        )


def test_an_admin_ends_and_deletes_any_game(clients):
    game_id = clients.tutor.new_game().id
    stranger, admin = clients.tutor.get_game(game_id), clients.dean.get_game(game_id)
    assert (stranger.creator_key, admin.creator_key) == (None, "tutor")
    assert next(clients.dean.list_games()).creator_key == "tutor"
    for act in (stranger.abort, stranger.delete):
        with pytest.raises(errors.TokenMissingError):
            act()
    assert admin.abort("rude name").abort_reason == "rude name"
    admin.delete()
    with pytest.raises(errors.GameNotFoundError):
        stranger.refresh()


def test_an_admin_runs_any_tournament(clients):
    cup_id = clients.tutor.create_tournament("cup", LEVELS, board="3x3").id
    with pytest.raises(errors.TokenMissingError):
        clients.tutor.get_tournament(cup_id).start()
    cup = clients.dean.get_tournament(cup_id)
    cup.start()
    cup.wait()
    assert cup.abort_games(1).games_finished == 1
    assert cup.creator_key == next(clients.dean.list_tournaments()).creator_key == "tutor"


def test_an_admin_renames_and_hides_a_bot(clients):
    dean, tutor = clients.dean, clients.tutor
    tutor.register_bot("rude")
    for act in (lambda: tutor.update_bot("rude", hidden=True), lambda: list(tutor.list_bots(show_hidden=True))):
        with pytest.raises(errors.RoleRequiredError):
            act()
    assert dean.update_bot("rude", hidden=True).creator_key == "tutor"
    bot = dean.update_bot("rude", new_name="polite")
    assert (bot.name, bot.hidden, bot.banned) == ("polite", True, False)
    assert bot not in dean.list_bots()
    assert bot in dean.list_bots(show_hidden=True)
    assert not dean.update_bot("polite", hidden=False).hidden
    with pytest.raises(errors.InvalidFieldError, match="new_name"):
        dean.update_bot("polite", new_name="")


def test_a_rename_and_a_reset_survive_a_lost_answer(relay, relayed, name):
    relayed.register_bot(name)
    for method in ("UpdateBot", "ResetBotToken"):
        relay.tamper[method] = every_other(refuse(StatusCode.UNAVAILABLE))
    assert relayed.update_bot(name, new_name=f"new {name}").name == f"new {name}"
    with pytest.raises(errors.BotNotFoundError):
        relayed.update_bot(name, new_name=f"new {name}")

    token = relayed.reset_bot_token(f"new {name}")
    first, second = relay.requests[-2:]
    assert first == second
    cup = relayed.create_tournament("cup", [f"new {name}", LEVELS[0]], board="3x3")
    cup.start()
    relayed.run_bot(token, first_legal_move, until=cup)
    assert [row.forfeits for row in cup.standings().rows] == [0, 0]


def test_a_ban_stops_an_idle_bot(address, client, name):
    with ThreadPoolExecutor() as pool, Client(address) as other:
        playing = pool.submit(other.run_bot, client.register_bot(name), first_legal_move)
        eventually(lambda: client.get_bot(name).connected)
        assert client.update_bot(name, banned=True).banned
        assert isinstance(playing.exception(60), errors.BotBannedError)


def test_a_new_token_takes_over_in_mid_game(client, name, caplog):
    tokens = [client.register_bot(name)]

    def bot(turn):
        tokens.append(client.reset_bot_token(name))
        return first_legal_move(turn)

    cup = client.create_tournament("cup", [name, LEVELS[0]], board="3x3", concurrency=1, absence=3600)
    cup.start()
    with pytest.raises(errors.TokenInvalidError):
        client.run_bot(tokens[0], bot, until=cup)
    client.run_bot(eventually(lambda: tokens[1:])[0], first_legal_move, until=cup)
    assert [(row.games, row.forfeits) for row in cup.standings().rows] == [(2, 0)] * 2
    assert not caplog.text
