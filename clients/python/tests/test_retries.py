"""What the client does when answers are lost, late or refused."""

import asyncio
import socket
import threading
import uuid
from contextlib import suppress

import pytest
from doubles import every_other, refuse
from grpc import StatusCode

from chainreaction import Client, Seat, _connection, aio, errors
from chainreaction.tournaments import Entrant

LOST = refuse(StatusCode.UNAVAILABLE)


def test_each_write_happens_once_when_its_first_answer_is_lost(relay, relayed):
    relayed.describe_position("2x2")
    writes = ["NewGame", "JoinGame", "Move", "Resign", "ImportGame", "DeleteGame"]
    relay.tamper = {method: every_other(LOST) for method in writes}
    labels = {"run": str(uuid.uuid4())}

    host = relayed.new_game(seats=[Seat(), Seat(), Seat(kind="open")], labels=labels)
    guest = relayed.join_game(host.join_codes[3])
    host.move((0, 0))
    state = guest.resign()
    copy = relayed.import_game(host.export())
    host.delete()

    assert (state.ply, state.position.out) == (1, (3,))
    assert [game.id for game in relayed.list_games(labels=labels)] == [copy.id]
    assert [relay.calls.count(method) for method in writes] == [2] * len(writes)


def test_a_stream_that_keeps_breaking_has_no_gap_or_repeat(relay, relayed, finished_game):
    relay.tamper["StreamEvents"] = every_other(LOST)
    assert list(relayed.get_game(finished_game.id).events()) == list(finished_game.events())
    assert relay.calls.count("StreamEvents") > finished_game.state.last_sequence


def test_a_full_search_queue_is_retried(relay, relayed):
    relay.tamper["SuggestMove"] = every_other(refuse(StatusCode.RESOURCE_EXHAUSTED, "SEARCH_QUEUE_FULL"))
    assert relayed.suggest_move("2x2", think_time=0.01).cell.row in (0, 1)
    assert relay.calls == ["SuggestMove"] * 2


LATE = refuse(StatusCode.DEADLINE_EXCEEDED, "DEADLINE_EXCEEDED")


def in_turn(*tampers):
    """Tampers with each answer in the next way, and lets the rest through."""
    left = list(tampers)
    return lambda answer, context: left.pop(0)(answer, context) if left else answer


def test_a_deadline_that_runs_out_early_on_the_server_is_retried(relay, relayed):
    game = relayed.new_game()
    relay.tamper = {"Move": in_turn(LATE, LOST, LATE), "DeleteGame": in_turn(LATE)}
    assert game.move((0, 0)).ply == 1
    game.delete()
    assert relay.calls == ["NewGame", *["Move"] * 4, *["DeleteGame"] * 2]


@pytest.mark.parametrize(
    ("first", "raised"),
    [
        (LATE, errors.ServerDeadlineExceededError),
        (refuse(StatusCode.UNAVAILABLE, "STORE_UNAVAILABLE"), errors.StoreUnavailableError),
    ],
)
def test_a_deadline_on_the_server_is_raised_unless_something_explains_it(relay, relayed, monkeypatch, first, raised):
    monkeypatch.setattr(_connection, "_pauses", lambda: iter([0, 3600]))
    relay.tamper["NewGame"] = in_turn(first, LATE)
    with pytest.raises(raised):
        relayed.new_game()
    assert relay.calls == ["NewGame"] * 2


def frame(kind, stream, payload):
    return len(payload).to_bytes(3, "big") + bytes([kind, 0]) + stream.to_bytes(4, "big") + payload


def await_a_call(peer):
    peer.sendall(frame(4, 0, b""))  # An empty SETTINGS frame completes the HTTP/2 handshake.
    heard = b""
    while b"chainreaction" not in heard and (more := peer.recv(4096)):
        heard += more


ENHANCE_YOUR_CALM = (11).to_bytes(4, "big")
GOAWAY = frame(7, 0, (1).to_bytes(4, "big") + ENHANCE_YOUR_CALM + b"too_many_resets")
RST_STREAM = frame(3, 1, ENHANCE_YOUR_CALM)


@pytest.mark.parametrize("cut", [GOAWAY, RST_STREAM + GOAWAY], ids=["goaway", "reset"])
def test_a_call_that_a_flood_guard_cuts_is_retried(address, cut):
    def pipe(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def cut_and_then_pass_on(listener):
        with listener.accept()[0] as peer:
            await_a_call(peer)
            peer.sendall(cut)
            peer.shutdown(socket.SHUT_WR)
            while peer.recv(4096):
                pass
        host, _, port = address.rpartition(":")
        with listener.accept()[0] as peer, socket.create_connection((host, int(port))) as server:
            threading.Thread(target=pipe, args=(server, peer), daemon=True).start()
            pipe(peer, server)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=cut_and_then_pass_on, args=(listener,), daemon=True).start()
        with Client(f"127.0.0.1:{listener.getsockname()[1]}") as client:
            assert client.new_game().state.ply == 0


def test_an_answer_that_is_too_large_is_not_retried(relay, relayed):
    relay.tamper["NewGame"] = lambda *_: bytes(5 << 20)
    with pytest.raises(errors.ResourceExhaustedError):
        relayed.new_game()
    assert relay.calls == ["NewGame"]


def test_a_refusal_is_not_retried(relay, relayed):
    relay.tamper["NewGame"] = refuse(StatusCode.INTERNAL, "INTERNAL_ERROR")
    with pytest.raises(errors.InternalError):
        relayed.new_game()
    assert relay.calls == ["NewGame"]


def test_a_server_that_never_answers_meets_the_deadline(relay):
    released = threading.Event()
    relay.tamper["NewGame"] = lambda answer, _: released.wait() and answer
    try:
        with Client(relay.address, timeout=0.2) as client, pytest.raises(errors.DeadlineExceededError):
            client.new_game()
    finally:
        released.set()


def test_no_server_is_reported_without_waiting_for_the_timeout():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{not_listening.getsockname()[1]}"
        with Client(address, timeout=86_400) as client, pytest.raises(errors.NoServerError) as raised:
            client.new_game()
    assert address in str(raised.value)
    assert "chain-reaction serve" in str(raised.value)


@pytest.fixture
def no_grace(monkeypatch):
    """Any call counts as having outlasted the wait for a first contact."""
    monkeypatch.setattr(_connection, "_FIRST_CONTACT_SECONDS", 0)


@pytest.mark.usefixtures("no_grace")
def test_a_first_call_that_is_cut_is_retried(relay, relayed):
    relay.tamper["SuggestMove"] = every_other(LOST)
    assert relayed.suggest_move("2x2", depth=1).depth == 1


def test_a_first_call_that_is_always_cut_says_so(relay):
    async def main():
        async with aio.Client(relay.address, timeout=1) as client:
            await client.new_game()

    relay.tamper["NewGame"] = LOST
    with pytest.raises(errors.UnavailableError, match=r"was cut.*refused by the relay.*proxy") as raised:
        asyncio.run(main())
    assert not isinstance(raised.value, errors.NoServerError)


@pytest.mark.parametrize("call", [Client.new_game, lambda client: next(client.analyze("2x2"))], ids=["call", "stream"])
def test_a_server_that_dies_under_the_first_call_was_there(call):
    def die_in_mid_call(listener):
        with listener, listener.accept()[0] as peer:
            await_a_call(peer)

    listener = socket.create_server(("127.0.0.1", 0))
    address = f"127.0.0.1:{listener.getsockname()[1]}"
    threading.Thread(target=die_in_mid_call, args=(listener,), daemon=True).start()
    with Client(address, timeout=1) as client, pytest.raises(errors.UnavailableError) as raised:
        call(client)
    assert not isinstance(raised.value, errors.NoServerError)


def test_streams_that_are_always_cut_give_up_at_the_timeout(relay, client, finished_game):
    cup = client.create_tournament("cup", [Entrant("a", level=1), Entrant("b", level=1)], board="2x2")
    relay.tamper = {"StreamEvents": LOST, "StreamTournament": LOST}
    with Client(relay.address, timeout=1) as impatient:
        game, same_cup = impatient.get_game(finished_game.id), impatient.get_tournament(cup.id)
        cup.start()
        for follow in (lambda: next(game.events()), same_cup.wait):
            with pytest.raises(errors.UnavailableError, match=r"was cut.*proxy"):
                follow()
    assert max(relay.calls.count(method) for method in relay.tamper) < 10


def test_a_stream_begins_no_wait_that_would_outlast_the_timeout(relay, relayed, finished_game):
    limited = refuse(StatusCode.RESOURCE_EXHAUSTED, "RATE_LIMITED", retry_after_ms="3600000")
    relay.tamper = {"StreamEvents": limited, "StreamAnalysis": limited}
    for stream in (relayed.get_game(finished_game.id).events(), relayed.analyze("2x2", depth=1)):
        with pytest.raises(errors.RateLimitedError):
            next(stream)
