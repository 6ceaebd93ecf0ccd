import random
from dataclasses import replace

import numpy as np
import pytest
from boards import each_board, empty_position
from doubles import refuse
from grpc import StatusCode

from chainreaction import errors
from chainreaction.batch import NO_MOVE, PositionBatch


def copies(client, notation, count):
    return PositionBatch.from_positions([client.describe_position(notation).position])[np.zeros(count, int)]


@each_board
def test_a_batch_agrees_with_single_moves(client, board):
    rng, cols = random.Random(1), board["cols"]
    states, moves = [client.describe_position(empty_position(client, board))], []
    while states[-1].legal_moves:
        row, col = rng.choice(states[-1].legal_moves)
        moves.append(row * cols + col)
        states.append(client.apply_move(states[-1].position, (row, col)))

    result = client.apply_moves(PositionBatch.from_positions(state.position for state in states), [*moves, NO_MOVE])
    assert len(result.positions) == len(states)
    for at, state in enumerate([*states[1:], states[-1]]):
        after, position = result.positions, state.position
        assert np.array_equal([after.orbs[at], after.owners[at]], position.to_numpy())
        assert (after.to_move[at], result.winners[at]) == (position.to_move or 0, position.winner or 0)
        assert after.out[at] == sum(2 ** (player - 1) for player in position.out)
        assert tuple(divmod(move, cols) for move in np.flatnonzero(result.legal_moves[at])) == state.legal_moves


@pytest.mark.parametrize("count", [0, 3])
def test_without_moves_it_only_describes(client, count):
    batch = copies(client, "2x2 1A./.. turn=B", count)
    result = client.apply_moves(batch)
    assert np.array_equal(result.positions.squares, batch.squares)
    assert result.legal_moves.tolist() == [[False, True, True, True]] * count


@pytest.mark.parametrize(("notation", "count"), [("2x2", 2 * 16_384 + 1), ("64x64", 2 * 512 + 1)])
def test_a_large_batch_is_split(client, relay, relayed, notation, count):
    batch = copies(client, notation, count)
    moves = np.random.default_rng(1).integers(batch.squares[0].size, size=count)
    result = relayed.apply_moves(batch, moves)
    assert np.array_equal(result.positions.orbs.reshape(count, -1).argmax(1), moves)
    assert np.array_equal(result.legal_moves.argmin(1), moves)
    assert relay.calls == ["ApplyMoves"] * 3


def test_a_servers_lower_limit_is_followed(client, relay, relayed):
    too_large = refuse(StatusCode.INVALID_ARGUMENT, "BATCH_TOO_LARGE", limit="3")
    relay.tamper["ApplyMoves"] = lambda answer, context: answer if relay.calls[1:] else too_large(answer, context)
    batch = copies(client, "2x2", 4)
    assert relayed.apply_moves(batch, [3, 2, 1, 0]).legal_moves.argmin(1).tolist() == [3, 2, 1, 0]
    assert len(relay.calls) == 3

    relay.tamper["ApplyMoves"] = too_large
    with pytest.raises(errors.BatchTooLargeError):
        relayed.apply_moves(batch)


@pytest.mark.parametrize("index", [5, 16_384 + 5])
@pytest.mark.parametrize(
    ("move", "error"),
    [(0, errors.OpponentsCellError), *((move, errors.InvalidCellError) for move in (4, -1, 2**16 + 1))],
)
def test_a_bad_item_is_named_by_its_place_in_the_whole_batch(client, index, move, error):
    moves = np.ones(17_000, int)
    moves[index] = move
    with pytest.raises(error, match=f"^item {index}: (?!item)") as raised:
        client.apply_moves(copies(client, "2x2 1A./.. turn=B", len(moves)), moves)
    assert raised.value.metadata["index"] == str(index)


@pytest.mark.parametrize("moves", [[0], [0.0, 1.0], [True, False], [(0, 0), (0, 1)], 0])
def test_moves_are_one_whole_number_each(client, moves):
    with pytest.raises(ValueError, match="2 whole numbers"):
        client.apply_moves(copies(client, "2x2", 2), moves)


def test_arrays_that_would_be_misread_are_refused(client):
    batch = copies(client, "2x3", 2)
    for squares in (batch.squares.swapaxes(1, 2), batch.squares.astype(int)):
        with pytest.raises(ValueError, match="squares must be uint8 of shape"):
            client.apply_moves(replace(batch, squares=squares))
    with pytest.raises(TypeError, match="slice"):
        batch[0]


def test_positions_that_cannot_be_packed(client):
    grid, bricks = (client.describe_position(notation).position for notation in ("2x2", "2x2 hex"))
    for positions in ([], [grid, bricks]):
        with pytest.raises(ValueError, match="same board"):
            PositionBatch.from_positions(positions)
    with pytest.raises(ValueError, match="1 to 15 orbs"):
        PositionBatch.from_positions([replace(grid, orbs=((17, 0), (0, 0)), owners=((1, 0), (0, 0)))])


@each_board
def test_batches_join_and_unpack(client, board):
    game, rng = client.new_game(**board), random.Random(2)
    positions = [game.position]
    while not game.winner:
        positions.append(game.move(rng.choice(game.legal_moves())).position)
    halves = PositionBatch.from_positions(positions[:2]), PositionBatch.from_positions(positions[2:])
    unpacked = PositionBatch.concatenate(halves).to_positions()

    def essentials(position):
        return replace(position, out=set(position.out), places=())

    assert list(map(essentials, unpacked)) == list(map(essentials, positions))
    assert [client.describe_position(position).position for position in unpacked] == unpacked
    with pytest.raises(ValueError, match="same board"):
        PositionBatch.concatenate([halves[0], PositionBatch.from_positions([client.new_game().position])])
