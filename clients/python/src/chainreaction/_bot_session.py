"""Playing a bot function in every game that the server gives it."""

import asyncio
import logging
import sys
import threading
import time
from concurrent.futures import Future
from contextlib import aclosing, suppress
from dataclasses import replace
from functools import partial

from google.protobuf.message import Message

from chainreaction import _decode, _encode, _tournament, errors
from chainreaction._connection import Connection
from chainreaction._game import OVERTAKEN, Bot, legal_cell, turn_of
from chainreaction._processes import BotProcesses
from chainreaction._values import Turn
from chainreaction._workers import Job, settle
from chainreaction.v1 import game_pb2
from chainreaction.v1 import game_service_pb2 as game_pb
from chainreaction.v1 import tournament_service_pb2 as pb

_log = logging.getLogger("chainreaction")
_LATE = {game_pb2.OUT_REASON_TIMEOUT: "on time", game_pb2.OUT_REASON_ABSENT: "by not being connected"}


class BotSession:
    def __init__(
        self,
        connection: Connection,
        request: pb.StreamTurnsRequest,
        bot: Bot,
        *,
        concurrency: int,
        processes: int | None,
        games: int | None,
    ) -> None:
        self._connection, self._bot, self._games = connection, bot, games
        self._request, self._token = request, request.token
        self._processes = BotProcesses(bot, processes, self._fail) if processes else None
        self._shares_bot = concurrency > 1 and not processes
        self._workers = connection.transport.workers(max(concurrency, processes or 0))
        # These read the streams: the bot's own, and one for each tournament whose end matters.
        self._readers = connection.transport.workers(sys.maxsize)
        self._ended: Future[None] = Future()
        # The readers share what follows.
        self._lock = threading.Lock()
        # By running game: the ply of the latest turn, if there has been one.
        self._plies: dict[str, int | None] = {}
        self._games_over = 0
        # By tournament: whether it ended early, or None while it is unfinished.
        self._early: dict[str, bool | None] = {}
        # Those of the tournament that ends the session, until the server has said which bot this is.
        self._entrants: list[str] = []

    async def play(self, until: str | None) -> None:
        if until is not None:
            tournament = await _tournament.fetch(self._connection, until)
            if _tournament.is_over(tournament):
                return
            self._entrants = [entrant.name for entrant in tournament.settings.bots]
        try:
            if self._processes:
                self._processes.start()
                for ready in self._processes.ready:
                    await self._connection.transport.wait(ready)
            with self._lock:
                self._check_end()
                if until is not None:
                    self._follow(until, is_last=True)
            self._read(self._listen)
            await self._connection.transport.wait(self._ended)
        finally:
            with self._lock:
                self._ended.cancel()
                self._plies = {}
            self._readers.cancel()
            self._workers.cancel()
            if self._processes:
                self._processes.close()

    def _fail(self, error: BaseException) -> None:
        settle(self._ended, error=error)

    def _read(self, job: Job) -> None:
        async def reporting() -> None:
            try:
                await job()
            except (Exception, asyncio.CancelledError) as error:
                self._fail(error)

        self._readers.start(reporting)

    async def _listen(self) -> None:
        async with aclosing(self._connection.listen(self._request, pb.StreamTurnsResponse, self._probe)) as messages:
            async for message in messages:
                with self._lock:
                    if self._ended.done():
                        return
                    self._hear(message)
                    self._check_end()
        settle(self._ended)

    async def _probe(self) -> None:
        await self._connection.call(pb.ListBotsRequest(page_size=1), pb.ListBotsResponse)

    def _hear(self, message: pb.StreamTurnsResponse) -> None:
        match message.WhichOneof("item"):
            case "connected":
                if self._entrants and message.connected.name not in self._entrants:
                    _log.warning("the token is for %r, which is not in the tournament `until`", message.connected.name)
                self._entrants = []
                if self._request.ladder and not message.connected.HasField("ladder"):
                    _log.warning("the bot asks for ladder games, but the server was started without --ladder")
                before = self._plies
                self._plies = {game_id: before.get(game_id) for game_id in message.connected.game_ids}
                self._games_over += len(before.keys() - self._plies.keys())
            case "turn":
                self._note_tournament(message.turn.game)
                turn = turn_of(_decode.game_state(message.turn.game), message.turn.player)
                # A new stream tells again of a turn that is being thought about.
                if self._plies.get(turn.game_id) != turn.ply:
                    self._plies[turn.game_id] = turn.ply
                    self._workers.start(partial(self._answer, turn, time.monotonic()))
            case "game_over":
                game = message.game_over.game
                self._note_tournament(game)
                self._plies.pop(game.id, None)
                if not game.aborted:
                    self._games_over += 1
                if how := _LATE.get(game.seats[message.game_over.player - 1].out_reason):
                    _log.warning("the bot lost game %s %s", game.id, how)

    def _note_tournament(self, game: game_pb2.Game) -> None:
        # The ladder and challenges go on bringing games, however a tournament ends.
        if self._games is None or self._request.ladder or self._request.HasField("challenges"):
            return
        tournament_id = game.labels.get("tournament")
        if tournament_id and tournament_id not in self._early:
            self._follow(tournament_id, is_last=False)

    def _follow(self, tournament_id: str, *, is_last: bool) -> None:
        async def await_end() -> None:
            try:
                tournament = await _tournament.await_end(self._connection, tournament_id)
                early = not is_last and await _tournament.ended_early(self._connection, tournament)
            except Exception:
                if self._connection.closed:
                    return  # `_listen` ends the session.
                raise
            with self._lock:
                self._early[tournament_id] = early
                if is_last:
                    settle(self._ended)
                self._check_end()

        self._early[tournament_id] = None
        self._read(await_end)

    def _check_end(self) -> None:
        if self._games is None:
            return
        # A game that has had no turn yet may belong to a tournament that has not been seen.
        all_over = None not in self._early.values() and None not in self._plies.values()
        if self._games_over >= self._games or (all_over and any(self._early.values())):
            settle(self._ended)

    def _is_due(self, turn: Turn) -> bool:
        return self._plies.get(turn.game_id) == turn.ply and not self._connection.closed

    def _current(self, turn: Turn, heard: float) -> Turn | None:
        """The turn with the time that is left after waiting, if it is still due."""
        if not self._is_due(turn):
            return None
        if turn.time_left is None:
            return turn
        return replace(turn, time_left=max(0, turn.time_left - (time.monotonic() - heard)))

    async def _think(self, turn: Turn, heard: float) -> tuple[int, int]:
        transport = self._connection.transport
        if self._processes:
            return await transport.wait(self._processes.submit(partial(self._current, turn, heard)))
        return await transport.resolve(self._bot(self._current(turn, heard) or turn))

    async def _answer(self, turn: Turn, heard: float) -> None:
        if not self._is_due(turn):
            return
        request, response = await self._consult(turn, heard)
        while self._is_due(turn):
            try:
                with suppress(*OVERTAKEN):
                    await self._connection.call(request, response)
                return
            except (errors.UnavailableError, errors.DeadlineExceededError):
                continue  # The clock stands still while the server is away.
            except errors.GameNotFoundError:
                with self._lock:
                    self._plies.pop(turn.game_id, None)  # The stream says nothing of a deleted game.
                return
            except (errors.TokenInvalidError, errors.BotBannedError) as error:
                self._fail(error)
                return
            except Exception:
                if self._is_due(turn):
                    _log.exception("could not answer ply %d of game %s", turn.ply, turn.game_id)
                return

    async def _consult(self, turn: Turn, heard: float) -> tuple[Message, type[Message]]:
        where = f"at ply {turn.ply} of game {turn.game_id}, and forfeits it\n{turn.position}"
        try:
            choice = await self._think(turn, heard)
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
        if self._shares_bot and len(self._plies) > 1:
            _log.warning("the bot is called for several games at once: pass concurrency=1 if it is not thread-safe")
        return game_pb.ResignRequest(game_id=turn.game_id, token=self._token, reason=reason), game_pb.ResignResponse
