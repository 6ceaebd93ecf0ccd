"""Playing a bot function in every game that the server gives it."""

import logging
import time
from contextlib import aclosing, suppress
from dataclasses import replace
from functools import partial

from google.protobuf.message import Message

from chainreaction import _decode, _encode, errors
from chainreaction._connection import Connection
from chainreaction._game import OVERTAKEN, Bot, legal_cell, turn_of
from chainreaction._values import Turn
from chainreaction.v1 import game_pb2
from chainreaction.v1 import game_service_pb2 as game_pb
from chainreaction.v1 import tournament_service_pb2 as pb

_log = logging.getLogger("chainreaction")


class BotSession:
    def __init__(self, connection: Connection, token: str, bot: Bot, concurrency: int) -> None:
        self._connection, self._token, self._bot = connection, token, bot
        self._workers = connection.transport.workers(concurrency)
        # By running game: the ply of the latest turn, if there has been one.
        self._plies: dict[str, int | None] = {}

    async def play(self, games: int | None) -> None:
        over = 0
        request = pb.StreamTurnsRequest(token=self._token)
        try:
            async with aclosing(self._connection.listen(request, pb.StreamTurnsResponse, self._probe)) as messages:
                while (games is None or over < games) and (message := await anext(messages, None)) is not None:
                    over += self._hear(message)
        finally:
            self._plies = {}
            self._workers.cancel()

    async def _probe(self) -> None:
        await self._connection.call(pb.ListBotsRequest(page_size=1), pb.ListBotsResponse)

    def _hear(self, message: pb.StreamTurnsResponse) -> int:
        """Returns how many games it says are over."""
        match message.WhichOneof("item"):
            case "connected":
                before = self._plies
                self._plies = {game_id: before.get(game_id) for game_id in message.connected.game_ids}
                return len(before.keys() - self._plies.keys())
            case "turn":
                turn = turn_of(_decode.game_state(message.turn.game), message.turn.player)
                # A new stream tells again of a turn that is being thought about.
                if self._plies.get(turn.game_id) != turn.ply:
                    self._plies[turn.game_id] = turn.ply
                    self._workers.start(partial(self._answer, turn, time.monotonic()))
            case "game_over":
                self._plies.pop(message.game_over.game.id, None)
                return 1
        return 0

    def _is_due(self, turn: Turn) -> bool:
        return self._plies.get(turn.game_id) == turn.ply and not self._connection.closed

    async def _answer(self, turn: Turn, heard: float) -> None:
        if not self._is_due(turn):
            return
        if turn.time_left is not None:
            turn = replace(turn, time_left=max(0, turn.time_left - (time.monotonic() - heard)))
        request, response = await self._consult(turn)
        while self._is_due(turn):
            try:
                with suppress(*OVERTAKEN):
                    await self._connection.call(request, response)
                return
            except (errors.UnavailableError, errors.DeadlineExceededError):
                continue  # The clock stands still while the server is away.
            except Exception:
                if self._is_due(turn):
                    _log.exception("could not answer ply %d of game %s", turn.ply, turn.game_id)
                return

    async def _consult(self, turn: Turn) -> tuple[Message, type[Message]]:
        where = f"at ply {turn.ply} of game {turn.game_id}, and forfeits it\n{turn.position}"
        try:
            choice = await self._connection.transport.resolve(self._bot(turn))
        except Exception:
            _log.exception("the bot raised %s", where)
            reason = game_pb2.OUT_REASON_CRASHED
        else:
            if cell := legal_cell(choice, turn):
                move = game_pb.MoveRequest(
                    game_id=turn.game_id, token=self._token, cell=_encode.cell(cell), ply=turn.ply, player=turn.player
                )
                return move, game_pb.MoveResponse
            _log.error("the bot returned %r, which is not one of turn.legal_moves, %s", choice, where)
            reason = game_pb2.OUT_REASON_ILLEGAL_MOVE
        return game_pb.ResignRequest(game_id=turn.game_id, token=self._token, reason=reason), game_pb.ResignResponse
