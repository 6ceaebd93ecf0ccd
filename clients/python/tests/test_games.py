import pickle
import random
import uuid

import pytest

from chainreaction import Board, Cell, Client, Seat, errors, events


def test_a_whole_game(client):
    rng = random.Random(1)
    game = client.new_game(rows=5, cols=6)
    played = []
    while game.winner is None:
        played.append(rng.choice(game.legal_moves()))
        game.move(played[-1])

    history = list(game.events())
    assert [event.sequence for event in history] == list(range(1, game.state.last_sequence + 1))
    moves = [event for event in history if isinstance(event, events.MovePlayed)]
    assert [move.cell for move in moves] == played
    assert moves[-1].position == game.position
    assert history[-1].winner == game.winner
    assert (game.state.status, game.legal_moves()) == ("finished", ())


@pytest.mark.parametrize(
    ("options", "board", "players"),
    [
        ({}, Board(rows=9, cols=6), 2),
        ({"preset": "gnucleon", "players": 4}, Board(rows=10, cols=12), 4),
        ({"rows": 3, "cols": 4, "topology": "hex"}, Board(rows=3, cols=4, topology="hex"), 2),
        ({"rows": 3, "cols": 3, "holes": [(1, 1)]}, Board(rows=3, cols=3, holes=(Cell(1, 1),)), 2),
        ({"start": "5x5 hex players=3"}, Board(rows=5, cols=5, topology="hex"), 3),
        ({"seats": [Seat()] * 3}, Board(rows=9, cols=6), 3),
    ],
)
def test_ways_to_start(client, options, board, players):
    position = client.new_game(**options).position
    assert (position.board, position.players) == (board, players)


def test_a_game_starts_from_another_games_position(client):
    position = client.new_game().move((2, 3)).position
    assert client.new_game(start=position).position == position


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"rows": 1, "cols": 5}, errors.InvalidBoardError),
        ({"rows": 0, "cols": 0}, errors.InvalidBoardError),
        ({"players": 17}, errors.InvalidPlayersError),
        ({"start": "nonsense"}, errors.InvalidNotationError),
        ({"labels": {"": "no key"}}, errors.InvalidFieldError),
        ({"seats": [Seat(), Seat(level=0)]}, errors.InvalidFieldError),
        ({"topology": "torus"}, ValueError),
    ],
)
def test_bad_starts(client, options, error):
    with pytest.raises(error):
        client.new_game(**options)


@pytest.mark.parametrize("cell", [(9, 0), (-1, 0), (2**32, 0), (0.5, 1), (1, 2, 3), 7, None, "a1"])
def test_a_bad_cell_changes_nothing(client, cell):
    game = client.new_game()
    before = game.state
    with pytest.raises(errors.InvalidCellError):
        game.move(cell)
    assert game.refresh() == before


def test_refused_moves_are_named_for_their_reason(client, finished_game):
    game = client.new_game()
    stale = client.get_game(game.id, host_token=game.host_token)
    game.move((0, 0))

    with pytest.raises(errors.OpponentsCellError):
        game.move((0, 0))
    with pytest.raises(errors.PlyPassedError):
        stale.move((1, 1))
    with pytest.raises(errors.NotYourTurnError):
        client.get_game(game.id, seat_tokens={1: game.seat_tokens[1]}).move((1, 1))
    with pytest.raises(errors.TokenMissingError):
        client.get_game(game.id).move((1, 1))
    with pytest.raises(errors.TokenInvalidError):
        client.get_game(game.id, host_token=finished_game.host_token).move((1, 1))
    with pytest.raises(errors.GameOverError):
        finished_game.move((0, 0))


def test_a_move_is_never_played_for_the_wrong_player(client):
    game = client.new_game(players=3)
    stale = client.get_game(game.id, host_token=game.host_token)
    game.resign(1)
    with pytest.raises(errors.PlayerMismatchError):
        stale.move((0, 0))


def test_an_open_seat(client):
    host = client.new_game(seats=[Seat(name="Ada"), Seat(kind="open")])
    assert (host.state.status, host.own_players, list(host.join_codes)) == ("waiting", (1,), [2])
    with pytest.raises(errors.GameNotStartedError):
        host.move((0, 0))

    guest = client.join_game(host.join_codes[2], name="Bob")
    assert (guest.own_players, guest.host_token) == ((2,), None)
    assert guest.state.seats == (Seat(name="Ada", kind="host"), Seat(name="Bob", kind="open"))
    with pytest.raises(errors.SeatTakenError):
        client.join_game(host.join_codes[2])
    with pytest.raises(errors.HostTokenRequiredError):
        guest.delete()

    assert host.wait_for_turn().player == 1
    assert guest.resign().winner == 1
    _, taken, out, _ = host.events()
    assert (taken.player, taken.name) == (2, "Bob")
    assert (out.player, out.place, out.reason, out.position) == (2, 2, "resigned", guest.position)


def test_a_guest_can_leave_a_waiting_game(client):
    host = client.new_game(seats=[Seat(), Seat(name="Guest", kind="open"), Seat(kind="open")])
    guest = client.join_game(host.join_codes[2], name="Bob")

    assert (guest.leave().seats, guest.own_players) == (host.state.seats, ())
    freed = next(host.events(after=2))
    assert (type(freed).__name__, freed.player, freed.name) == ("SeatFreed", 2, "Guest")


def test_a_rematch_swaps_the_seats(client):
    host = client.new_game(seats=[Seat(), Seat(kind="open")])
    guest = client.join_game(host.join_codes[2])
    guest.resign()
    declined = client.rematch(host)
    guest.decline_rematch()
    with pytest.raises(errors.GameNotFoundError):
        declined.refresh()

    second, first = client.rematch(host), client.rematch(guest)

    assert (first.own_players, second.own_players, first.state.rematch_of) == ((1,), (2,), host.id)
    first.move((0, 0))
    assert second.wait_for_turn().ply == 1
    assert second.resign().winner == 1


@pytest.mark.parametrize("player", [None, 3])
def test_resigning_never_guesses_the_player(client, player):
    game = client.new_game(seats=[Seat(), Seat(), Seat(level=1)])
    with pytest.raises(ValueError, match=r"\(1, 2\)"):
        game.resign(player)
    assert game.refresh().position.out == ()


def test_event_options(finished_game):
    move, out, ended = finished_game.events(after=4, positions=False, wave_effects=True)
    assert (move.ply, move.player, move.position) == (4, 2, None)
    assert move.waves[0].bursts == ((0, 1),)
    assert move.waves[-1].eliminated == (1,)
    assert (out.reason, ended.winner) == ("eliminated", 2)
    assert list(finished_game.events(after=ended.sequence)) == []
    with pytest.raises(errors.SequenceAheadError):
        list(finished_game.events(after=ended.sequence + 1))


def test_listing_crosses_pages(client):
    labels = {"run": str(uuid.uuid4())}
    games = [client.new_game(rows=2, cols=2, labels=labels) for _ in range(101)]
    games[7].resign(1)

    assert [game.id for game in client.list_games(labels=labels)] == [game.id for game in reversed(games)]
    (finished,) = client.list_games(status="finished", labels=labels)
    assert (finished.id, finished.winner, finished.labels) == (games[7].id, 2, labels)


def test_an_unlisted_game_is_left_out(client):
    labels = {"run": str(uuid.uuid4())}
    listed, unlisted = client.new_game(labels=labels), client.new_game(labels=labels, unlisted=True)
    client.import_game(unlisted.export(), unlisted=True)

    assert [game.id for game in client.list_games(labels=labels)] == [listed.id]
    assert client.get_game(unlisted.id).state.unlisted


def test_the_engine_takes_a_seat_in_an_imported_game(client):
    game = client.import_game("chain-reaction record 1\nstart 3x3\n0,0", seats=[Seat(), Seat(level=1)])
    assert game.wait_for_turn().ply == 2


def test_export_import_delete(client, finished_game):
    copy = client.import_game(finished_game.export())
    assert (copy.position, copy.own_players) == (finished_game.position, (1, 2))
    copy.delete()
    with pytest.raises(errors.GameNotFoundError):
        copy.delete()
    with pytest.raises(errors.InvalidRecordError):
        client.import_game("not a record")


def test_a_suggestion_is_legal_and_not_played(client):
    game = client.new_game(rows=3, cols=3)
    assert game.suggest_move(think_time=0.02).cell in game.legal_moves()
    assert game.suggest_move(level=1, seed=5) == client.suggest_move(game.position, level=1, seed=5)
    assert game.refresh().ply == 0


def test_a_state_can_be_hashed_and_pickled_and_shows_no_secret(client):
    game = client.new_game(labels={"a": "b"})
    assert {pickle.loads(pickle.dumps(game.state))} == {game.state}
    assert game.host_token not in repr(game) + repr(game.state)


def test_a_closed_client_says_so(address):
    with Client(address) as client:
        game = client.new_game()
        watching = game.events()
        next(watching)
    with pytest.raises(ValueError, match="closed"):
        game.refresh()
    with pytest.raises(ValueError, match="closed"):
        next(watching)
