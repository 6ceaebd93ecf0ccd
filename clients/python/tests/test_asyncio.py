import asyncio
import signal

import pytest
from doubles import first_legal_move

from chainreaction import Seat, aio, errors
from chainreaction.batch import PositionBatch


def run(address, scenario):
    client = aio.Client(address)

    async def main():
        async with client:
            return await scenario(client)

    return asyncio.run(main())


async def collect(stream):
    return [item async for item in stream]


def test_two_bots_and_a_watcher_share_a_loop(address, client):
    async def patient_bot(turn):
        await asyncio.sleep(0)
        return turn.legal_moves[-1]

    async def scenario(client):
        host = await client.new_game(rows=3, cols=3, seats=[Seat(), Seat(kind="open")])
        guest = await client.join_game(host.join_codes[2])
        return await asyncio.gather(collect(host.events()), host.play(first_legal_move), guest.play(patient_bot))

    watched, hosts_end, guests_end = run(address, scenario)
    assert hosts_end == guests_end
    assert hosts_end.winner
    assert watched == list(client.get_game(hosts_end.id).events())


def test_looking_ahead(address, client):
    async def scenario(client):
        children = await client.list_children("2x2")
        return children, await client.apply_moves(PositionBatch.from_positions(children.values()), [3, 2, 1, 0])

    children, result = run(address, scenario)
    assert children == client.list_children("2x2")
    assert result.positions.owners.reshape(4, 4).tolist() == [[1, 0, 0, 2], [0, 1, 2, 0], [0, 2, 1, 0], [2, 0, 0, 1]]


def test_errors_are_named_for_their_reason(address):
    with pytest.raises(errors.InvalidNotationError):
        run(address, lambda client: client.describe_position("nonsense"))


def test_a_cancelled_bot_leaves_its_game_to_be_resumed(address):
    async def scenario(client):
        game = await client.new_game(seats=[Seat(), Seat(kind="open")])
        playing = asyncio.create_task(game.play(first_legal_move))
        await game.refresh()
        playing.cancel()
        with pytest.raises(asyncio.CancelledError):
            await playing
        return await game.refresh()

    assert run(address, scenario).position.out == ()


def test_a_stream_resumes_after_a_restart(server):
    async def scenario(client):
        game = await client.new_game()
        watching = game.events()
        started = await anext(watching)
        server.stop(signal.SIGKILL)
        rest, _ = await asyncio.gather(collect(watching), resign_after_restart(game))
        return [started, *rest]

    async def resign_after_restart(game):
        await asyncio.gather(game.resign(1), asyncio.to_thread(server.start))

    assert [event.sequence for event in run(server.address, scenario)] == [1, 2, 3]


def test_the_blocking_client_works_inside_a_running_loop(finished_game):
    async def as_in_a_notebook():
        return next(finished_game.events()), list(finished_game.events())

    first, history = asyncio.run(as_in_a_notebook())
    assert (history[0], history[-1].winner) == (first, 2)
