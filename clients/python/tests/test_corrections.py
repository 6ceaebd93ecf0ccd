"""Correcting a tournament, and what that does to a bot that plays in it."""

import asyncio
from datetime import datetime, timedelta, timezone
from uuid import uuid4

import pytest
from doubles import eventually, every_other, first_legal_move, refuse
from grpc import StatusCode

from chainreaction import Clock, aio, errors, tournaments
from chainreaction.tournaments import Entrant

ANN, BEN = Entrant("ann", 1, "v1"), Entrant("ben", 1)
LONG_AGO = datetime(2000, 1, 1, tzinfo=timezone.utc)


@pytest.fixture
def name():
    return f"bot {uuid4()}"


def started(client, *bots, **settings):
    cup = client.create_tournament("cup", bots, board="3x3", clock=Clock(initial=3600), absence=3600, **settings)
    cup.start()
    return cup


def played(client, **settings):
    cup = started(client, ANN, BEN, **settings)
    cup.wait()
    return cup


def test_a_withdrawal_ends_the_running_games_and_a_disqualification_strikes_the_rest(client, name):
    client.register_bot(name)
    cup = started(client, ANN, BEN, name, concurrency=6)
    eventually(lambda: cup.refresh().games_finished == 2)
    cup.withdraw(name, reason="left the course")
    assert [(row.name, row.games) for row in cup.wait().rows if row.withdrawn] == [(name, 0)]
    ends = [client.get_game(game.game_id).state for game in cup.games(bot=name)]
    assert [(end.aborted, end.abort_reason, end.tournament_id) for end in ends] == [
        (True, "left the course", cup.id)
    ] * 4

    assert cup.withdraw("ann", disqualify=True, reason="copied").games_finished == 0
    assert [row.name for row in cup.standings().rows if row.disqualified] == ["ann"]
    assert [(it.number, it.kind, it.bot, it.games, it.reason) for it in cup.corrections] == [
        (1, "withdrawal", name, 4, "left the course"),
        (2, "disqualification", "ann", 2, "copied"),
    ]
    assert tuple(it.correction for it in cup.events() if isinstance(it, tournaments.Corrected)) == cup.corrections
    struck = next(game for game in cup.games() if game.correction == 2)
    assert (struck.correction_reason, client.get_game(struck.game_id).struck_reason) == ("copied", "copied")
    with pytest.raises(errors.CannotReplayError):
        cup.replay_games(struck)


def test_games_are_chosen_by_number_by_id_or_as_listed(client):
    cup = played(client, games=12)
    games = list(cup.games())
    cup.abort_games("12")
    cup.abort_games([3, games[3].game_id, games[4]])
    assert [game.number for game in cup.games() if game.aborted] == [3, 4, 5, 12]


def test_a_replay_can_wait_for_a_new_version(client):
    cup = played(client)
    assert cup.replay_games(1, reason="power cut", reopen_paused=True).status == "paused"
    cup.update(concurrency=3, bot_concurrency=2, versions={"ann": "v2"}, reason="resubmitted")
    cup.resume()
    cup.wait()
    old, _, new = cup.games()
    assert (old.aborted, old.replayed_as, old.versions) == (True, 3, ("v1", ""))
    assert (new.aborted, new.replay_of, new.versions) == (False, 1, ("v2", ""))
    assert client.get_game(new.game_id).state.seats[0].version == cup.entrants[0].version == "v2"
    assert [(it.kind, it.version) for it in cup.corrections] == [("replay", ""), ("replacement", "v2")]
    (limits,) = (event for event in cup.events() if isinstance(event, tournaments.ConcurrencyChanged))
    assert (limits.concurrency, limits.bot_concurrency) == (3, 2)


def test_a_span_takes_in_its_start_and_not_its_end(client):
    cup = played(client, games=6, concurrency=1)
    games = list(cup.games())
    start, end = games[1].start_time, games[4].start_time
    assert cup.abort_games(start_time=datetime.max.replace(year=3000, tzinfo=timezone.utc)).games_finished == 6
    cup.abort_games(start_time=start.astimezone(timezone(timedelta(hours=5))), end_time=end)
    assert [game.aborted for game in cup.games()] == [start <= game.start_time < end for game in games]
    assert cup.abort_games(end_time=games[5].start_time + timedelta(days=1)).games_finished == 0


@pytest.mark.parametrize("end_time", [None, datetime(3000, 1, 1, tzinfo=timezone.utc)])
def test_a_retry_does_not_replay_the_replays(client, relay, relayed, end_time):
    def lose_the_answer(answer, context):
        client.get_tournament(cup.id).wait()
        refuse(StatusCode.UNAVAILABLE)(answer, context)

    cup = played(relayed)
    relay.tamper["ReplayGames"] = every_other(lose_the_answer)
    cup.replay_games(start_time=LONG_AGO, end_time=end_time)
    assert relay.calls.count("ReplayGames") == 2
    assert [game.replayed_as for game in cup.games()] == [3, 4, None, None]


def test_bad_corrections_are_refused(client):
    cup = played(client)
    for arguments, complaint in [
        ({}, "either games"),
        ({"games": [], "start_time": LONG_AGO}, "either games"),
        ({"games": []}, "selection"),
        ({"games": 3}, "not the number or the id"),
        ({"start_time": datetime(2000, 1, 1)}, "time zone"),
        ({"start_time": LONG_AGO, "end_time": LONG_AGO}, "must be after"),
    ]:
        with pytest.raises(errors.InvalidFieldError, match=complaint):
            cup.replay_games(**arguments)
    for arguments in [{"games": True}, {"games": [1.0]}, {"games": b"1"}, {"end_time": "friday"}]:
        with pytest.raises(TypeError, match=" is a "):
            cup.abort_games(**arguments)
    with pytest.raises(errors.InvalidFieldError, match="concurrency cannot be 0"):
        cup.update(concurrency=0)
    with pytest.raises(errors.InvalidFieldError, match="abort_running_games"):
        cup.cancel(reason="rain")


def test_a_cancel_can_end_the_running_games_under_asyncio(address, name):
    async def main():
        async with aio.Client(address) as client:

            async def bot(turn):
                await cup.cancel(abort_running_games=True, reason="rain")
                return first_legal_move(turn)

            token = await client.register_bot(name)
            cup = await client.create_tournament("cup", [name, BEN], board="3x3", concurrency=1)
            await cup.start()
            await client.run_bot(token, bot, games=2)
            return [(game.aborted, game.correction_reason) async for game in cup.games()]

    assert asyncio.run(asyncio.wait_for(main(), 60)) == [(True, "rain")]


@pytest.mark.parametrize(
    ("correct", "counted"),
    [
        (lambda client, cup, turn: cup.replay_games(turn.game_id), 2),
        (lambda client, cup, turn: cup.abort_games(turn.game_id), 1),
        (lambda client, cup, turn: client.get_game(turn.game_id).delete(), 1),
        (lambda client, cup, turn: cup.withdraw("ben"), 0),
    ],
    ids=["replay", "abort", "delete", "withdrawal"],
)
def test_a_bot_that_counts_games_stays_for_all_that_are_left(client, name, caplog, correct, counted):
    token, pending = client.register_bot(name), [correct]

    def bot(turn):
        if pending:
            pending.pop()(client, cup, turn)
        return first_legal_move(turn)

    cup = started(client, name, BEN, concurrency=1)
    client.run_bot(token, bot, games=2)
    assert cup.wait().progress.games_finished == counted
    assert not caplog.text
