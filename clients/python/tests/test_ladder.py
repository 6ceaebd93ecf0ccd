"""Games outside tournaments: the standing ladder, and challenges."""

from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest
from doubles import eventually, first_legal_move, serving

from chainreaction import Client, Clock, Seat, errors
from chainreaction.tournaments import ChallengeTerms


@pytest.fixture
def name():
    return f"bot {uuid4()}"


@pytest.fixture
def connect(address, client, name):
    """Runs the bot in the background."""

    def connect(bot=first_legal_move, **options):
        playing = pool.submit(other.run_bot, token, bot, **options)
        eventually(lambda: client.get_bot(name).connected)
        return playing

    token = client.register_bot(name)
    with ThreadPoolExecutor() as pool, Client(address) as other:
        yield connect


@pytest.fixture
def challenge(client, name):
    def challenge(board="3x3", bots_clock=None, **options):
        return client.new_game(start=board, seats=[Seat(), Seat(kind="bot", name=name, clock=bots_clock)], **options)

    return challenge


def test_the_ladder_rates_a_bot_that_asks(binary):
    with serving(binary, "--ladder=3x3", "--ladder-pause=10ms") as address, Client(address) as client:
        asks = set()

        def bot(turn):
            asks.add(client.get_bot("ada").ladder)
            return first_legal_move(turn)

        client.run_bot(client.register_bot("ada"), bot, ladder=True, games=2)
        eventually(lambda: client.get_bot("ada").games == 2)
        history = list(client.rating_history("ada"))
        assert [change.games for change in history] == [2, 1]
        assert history[0].rating == client.get_bot("ada").rating
        for change in history:
            game = client.get_game(change.game_id).state
            assert game.ladder
            assert (game.seats[game.winner - 1].name == "ada") == (change.place == 1)
        assert asks == {True}


def test_asking_a_server_without_a_ladder_is_logged(connect, caplog):
    connect(ladder=True)
    eventually(lambda: "without --ladder" in caplog.text)


def test_challenges_without_a_clock_and_with_odds(connect, challenge):
    turns = []

    def bot(turn):
        turns.append(turn)
        return first_legal_move(turn)

    playing = connect(bot, challenges=True, games=2)
    challenge().abort()
    # A challenger's label must not be taken for a tournament.
    untimed = challenge(labels={"tournament": "friday"}).play(first_legal_move)
    timed = challenge(clock=Clock(initial=600, increment=1), bots_clock=Clock(initial=3600, increment=7))
    assert untimed.winner
    assert timed.play(first_legal_move).winner
    playing.result(60)
    assert {(turn.time_left, turn.increment) for turn in turns if turn.game_id == untimed.id} == {(None, 0)}
    assert {(turn.time_left > 1800, turn.increment) for turn in turns if turn.game_id == timed.id} == {(True, 7)}


def test_a_refused_challenge_says_why(client, name, connect, challenge):
    with pytest.raises(errors.BotAwayError):
        challenge()
    connect()
    with pytest.raises(errors.BotTakesNoChallengesError):
        challenge()
    terms = ChallengeTerms(boards=("3x3",), min_move=60, max_move=600, max_games=1)
    connect(challenges=terms)
    shown = eventually(lambda: client.get_bot(name).challenges)
    assert (len(shown.boards), shown.min_move, shown.max_move, shown.max_games) == (1, 60, 600, 1)
    for board, clock in [("4x4", Clock(per_move=100)), ("3x3", Clock(per_move=59)), ("3x3", None)]:
        with pytest.raises(errors.ChallengeDeclinedError):
            challenge(board, clock=clock)
    challenge(clock=Clock(per_move=100))
    with pytest.raises(errors.BotBusyError):
        challenge(clock=Clock(per_move=100))


@pytest.mark.parametrize(
    ("terms", "error"),
    [
        ("5x5", TypeError),
        (ChallengeTerms(boards="5x5"), TypeError),
        (ChallengeTerms(boards=("five",)), errors.InvalidNotationError),
        (ChallengeTerms(max_move=0), errors.InvalidFieldError),
        (ChallengeTerms(max_games=0), errors.InvalidFieldError),
    ],
)
def test_bad_terms_are_refused(client, name, terms, error):
    with pytest.raises(error):
        client.run_bot(client.register_bot(name), first_legal_move, challenges=terms)
