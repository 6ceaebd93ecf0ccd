"""The rules over gRPC, in the shape that the native module gives them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from chainreaction._blocking import Client
from chainreaction._in_process import State
from chainreaction._position import Cell, Position
from chainreaction._target import FilePath
from chainreaction._values import Description, MoveResult
from chainreaction.batch import NO_MOVE, PositionBatch
from chainreaction.env._observations import Encoder, Observation


class Server:
    """A copy, or an unpickled one, has a connection of its own."""

    def __init__(self, address: str, api_key: str | None, tls_ca: FilePath | None) -> None:
        self._arguments = (address, api_key, tls_ca)
        self.client = Client(address, api_key=api_key, tls_ca=tls_ca)

    def __reduce__(self) -> tuple[Any, ...]:
        return Server, self._arguments

    def state(self, position: State | Position | str) -> RemoteState:
        described = self.client.describe_position(position)
        return RemoteState(self, Encoder(described.critical_masses, described.position.players), described)


class RemoteState:
    """As much of a `State` as the environments use."""

    def __init__(self, server: Server, encoder: Encoder, answer: Description | MoveResult) -> None:
        self.server, self.encoder, self._legal_moves = server, encoder, answer.legal_moves
        self.position = position = answer.position
        self.board, self.players = position.board, position.players
        self.to_move, self.winner, self.out = position.to_move, position.winner, position.out

    def after(self, cell: tuple[int, int]) -> RemoteState:
        return RemoteState(self.server, self.encoder, self.server.client.apply_move(self.position, cell))

    def observation(self, player: int) -> Observation:
        mask = np.zeros(self.board.rows * self.board.cols, np.int8)
        if self.to_move == player:
            mask[[row * self.board.cols + col for row, col in self._legal_moves]] = 1
        planes = self.encoder.planes(PositionBatch.from_positions([self.position]), np.array([player], np.uint8))
        return {"observation": planes[0], "action_mask": mask}

    def _move_at_level(self, level: int, seed: int) -> Cell:
        return self.server.client.suggest_move(self.position, level=level, seed=seed).cell


class RemoteGames:
    """The native `Games`, for self-play: one batch call a step."""

    def __init__(self, start: RemoteState, positions: PositionBatch) -> None:
        self._server, self._encoder = start.server, start.encoder
        self._start = PositionBatch.from_positions([start.position])
        self._games = self._server.client.apply_moves(positions)

    @property
    def positions(self) -> PositionBatch:
        return self._games.positions

    def states(self) -> list[State]:
        return [State(position) for position in self.positions]

    def step(self, moves: bytes, seed: int) -> None:
        ended, old, start = self._games.winners != 0, self.positions, self._start
        # A copy, so that a refused step leaves the games as they were.
        new = replace(old, squares=old.squares.copy(), to_move=old.to_move.copy(), out=old.out.copy())
        new.squares[ended], new.to_move[ended], new.out[ended] = start.squares, start.to_move, start.out
        self._games = self._server.client.apply_moves(new, np.where(ended, NO_MOVE, np.frombuffer(moves, np.uint16)))

    def observe(self) -> Sequence[bytearray]:
        games, positions = self._games, self.positions
        observers = np.maximum(positions.to_move, games.winners)
        player_bits = 1 << np.arange(positions.players, dtype=np.uint16)
        out = (positions.out & player_bits[:, None] != 0).T  # NumPy is quicker with the long axis last.
        arrays = (self._encoder.planes(positions, observers), games.legal_moves, observers, out, games.winners != 0)
        return [bytearray(np.ascontiguousarray(array).data) for array in arrays]
