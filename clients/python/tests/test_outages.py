"""The real server, killed or out of disk."""

import random
import resource
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from grpc import StatusCode

from chainreaction import Client, Seat, errors, events


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM], ids=lambda how: how.name)
def test_bots_and_a_watcher_play_through_restarts(server, how):
    rng = random.Random(7)
    chosen = []
    restart_due = {ply: threading.Event() for ply in (5, 20, 35)}
    restarted = {ply + 5: threading.Event() for ply in restart_due}

    # The bots go on moving as the signal is sent, so it lands in mid-play, but cannot outrun it.
    def bot(turn):
        if turn.ply in restart_due:
            restart_due[turn.ply].set()
        if turn.ply in restarted:
            assert restarted[turn.ply].wait(60)
        chosen.append((turn.ply + 1, rng.choice(turn.legal_moves)))
        return chosen[-1][1]

    with ThreadPoolExecutor() as pool, Client(server.address) as client:
        host = client.new_game(seats=[Seat(), Seat(kind="open")])
        guest = client.join_game(host.join_codes[2])
        watched = pool.submit(list, host.events())
        ends = [pool.submit(game.play, bot) for game in (host, guest)]
        for due, done in zip(restart_due.values(), restarted.values(), strict=True):
            assert due.wait(60)
            server.stop(how)
            server.start()
            done.set()
        assert ends[0].result() == ends[1].result()
        history = watched.result()

        server.stop(how)
        server.start()
        assert list(host.events()) == history
    # Each bot was asked once a ply, so no move that it saw acknowledged was undone.
    assert [(event.ply, event.cell) for event in history if isinstance(event, events.MovePlayed)] == chosen
    assert history[-1].winner == host.winner


def test_a_server_that_stays_down_ends_calls_and_streams(server):
    with Client(server.address, timeout=2) as client:
        watching = client.new_game().events()
        next(watching)
        server.stop(signal.SIGKILL)
        with pytest.raises(errors.UnavailableError) as raised:
            next(watching)
    assert not isinstance(raised.value, errors.NoServerError)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit the file sizes of a running process")
def test_a_full_disk_refuses_writes_and_then_recovers(server):
    with Client(server.address) as client, Client(server.address, timeout=2) as impatient:
        game = client.new_game()
        before = game.move((0, 0))
        _, ceiling = usual = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, ceiling))

        same_game = impatient.get_game(game.id, host_token=game.host_token)
        for write in (lambda: same_game.move((1, 1)), impatient.new_game, same_game.delete):
            with pytest.raises(errors.StoreUnavailableError) as raised:
                write()
            assert raised.value.code is StatusCode.UNAVAILABLE
        assert game.refresh() == before

        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, usual)
        after = game.move((2, 2))
        assert (after.ply, after.position.orbs[1][1]) == (2, 0)

        server.stop(signal.SIGKILL)
        server.start()
        assert client.get_game(game.id).state == after
        assert [listed.id for listed in client.list_games()] == [game.id]
