"""Later servers add reasons, kinds of event and enum values."""

import pickle

import pytest
from doubles import refuse
from grpc import StatusCode

from chainreaction import errors
from chainreaction.v1.game_service_pb2 import GetGameResponse, StreamEventsResponse


@pytest.mark.parametrize(
    ("code", "kind"),
    [(StatusCode.FAILED_PRECONDITION, errors.FailedPreconditionError), (StatusCode.DATA_LOSS, errors.CallError)],
)
def test_an_unknown_reason_raises_the_class_of_its_status(relay, relayed, code, kind):
    relay.tamper["NewGame"] = refuse(code, "SOMETHING_NEW", player="2")
    with pytest.raises(kind) as raised:
        relayed.new_game()
    error = pickle.loads(pickle.dumps(raised.value))
    assert (type(error), error.code, error.reason, error.metadata) == (kind, code, "SOMETHING_NEW", {"player": "2"})


def test_unknown_kinds_of_event_are_skipped(relay, relayed, finished_game):
    def hide_moves(answer, _):
        response = StreamEventsResponse.FromString(answer)
        response.event.ClearField("move_played")
        return response.SerializeToString()

    relay.tamper["StreamEvents"] = hide_moves
    assert [event.sequence for event in relayed.get_game(finished_game.id).events()] == [1, 6, 7]


def test_unknown_enum_values_read_as_unknown(relay, relayed, finished_game):
    def add_values(answer, _):
        game = GetGameResponse.FromString(answer).game
        game.status = game.position.board.topology = game.seats[0].kind = game.seats[0].out_reason = 99
        return GetGameResponse(game=game).SerializeToString()

    relay.tamper["GetGame"] = add_values
    state = relayed.get_game(finished_game.id).state
    assert {state.status, state.position.board.topology, state.seats[0].kind, state.seats[0].out_reason} == {"unknown"}
    with pytest.raises(ValueError, match="'unknown' is not one of"):
        relayed.describe_position(state.position)
