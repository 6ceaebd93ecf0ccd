"""Running a bot function in worker processes, each looked after by a thread of this one."""

import asyncio
import ctypes
import inspect
import multiprocessing
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

from chainreaction._game import Bot, legal_cell
from chainreaction._values import Turn
from chainreaction._workers import settle
from chainreaction.errors import BotError

# The turn as it stands, with the time that is left; None once no answer is wanted.
CurrentTurn = Callable[[], Turn | None]

_POLL_SECONDS = 0.02
# Half of a tournament's default `absence`. A bot that loads for longer does better to connect, and spend its clock.
_LOADING_SECONDS = 5.0
_PR_SET_PDEATHSIG = 1
_ADVICE = (
    "With `processes`, define the bot at the top level of a file, not in a notebook, a function or a lambda, "
    'and put what the program does under `if __name__ == "__main__":`.'
)


class BotProcesses:
    def __init__(self, bot: Bot, count: int, on_failure: Callable[[Exception], None]) -> None:
        """`on_failure` is told of a worker that cannot be started, at first or as a replacement."""
        try:
            self._bot = pickle.dumps(bot)
        except Exception as error:
            raise BotError(f"the bot cannot be sent to a worker process: {error}. {_ADVICE}") from error
        self._on_failure = on_failure
        self._jobs: queue.SimpleQueue[tuple[CurrentTurn, Future[Any]] | None] = queue.SimpleQueue()
        self._closed = False
        self.ready: list[Future[None]] = [Future() for _ in range(count)]
        self._threads = [threading.Thread(target=self._supervise, args=(each,), daemon=True) for each in self.ready]
        self._patience = threading.Timer(_LOADING_SECONDS, self._stop_waiting)

    def start(self) -> None:
        """Each of `ready` is settled when its worker has loaded the bot, or has taken too long to wait for."""
        for thread in (*self._threads, self._patience):
            thread.start()

    def _stop_waiting(self) -> None:
        for ready in self.ready:
            settle(ready)

    def submit(self, current: CurrentTurn) -> Future[tuple[int, int]]:
        """The bot's choice, or a BotError. It is cancelled once the turn is no longer wanted."""
        choice: Future[Any] = Future()
        self._jobs.put((current, choice))
        if self._closed:
            choice.cancel()
        return choice

    def close(self) -> None:
        """Returns once every worker is gone."""
        self._closed = True
        self._patience.cancel()
        for _ in self._threads:
            self._jobs.put(None)
        for thread in self._threads:
            if thread.is_alive():
                thread.join()
        while not self._jobs.empty():
            if job := self._jobs.get():
                job[1].cancel()

    def _supervise(self, ready: Future[None]) -> None:
        try:
            while not self._closed:
                with closing(_Worker()) as worker, suppress(_Unwanted):
                    self._load(worker)
                    settle(ready)
                    self._serve(worker)
        except Exception as error:
            settle(ready, error=error)
            self._on_failure(error)

    def _load(self, worker: "_Worker") -> None:
        try:
            # Sending before it listens could block, where `close` would not be noticed.
            worker.receive(lambda: not self._closed)
            worker.send(self._bot)
            worker.receive(lambda: not self._closed)
        except BotError as error:
            raise BotError(f"a worker process could not load the bot. {_ADVICE}\n{error}") from None

    def _serve(self, worker: "_Worker") -> None:
        """Returns or raises when the worker is of no more use."""
        while worker.is_alive() and (job := self._jobs.get()):
            if worker.is_alive():
                self._consult(worker, *job)
            else:
                self._jobs.put(job)  # It died while idle, which is no fault of this turn.

    def _consult(self, worker: "_Worker", current: CurrentTurn, choice: Future[Any]) -> None:
        try:
            if turn := current():
                worker.send(turn)
                settle(choice, worker.receive(lambda: not self._closed and current() is not None))
        except BotError as error:
            settle(choice, error=error)
        finally:
            choice.cancel()


class _Unwanted(Exception):
    """The worker is busy with something that nobody waits for."""


class _Worker:
    def __init__(self) -> None:
        # gRPC does not survive a fork.
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        with far_end:
            self._process = context.Process(target=_work, args=(far_end,), daemon=True)
            self._process.start()

    def is_alive(self) -> bool:
        return not self._pipe.closed and self._process.is_alive()

    def send(self, value: object) -> None:
        with suppress(OSError):  # `receive` reports a worker that has died.
            self._pipe.send(value)

    def receive(self, is_wanted: Callable[[], bool]) -> Any:
        with suppress(EOFError, OSError):
            while self.is_alive():
                if self._pipe.poll(_POLL_SECONDS):
                    if isinstance(answer := self._pipe.recv(), BotError):
                        raise answer
                    return answer
                if not is_wanted():
                    raise _Unwanted
        self._process.join(1)  # Its pipe closes a moment before it has an exit code.
        self.close()
        raise BotError(f"the worker process ended with exit code {self._process.exitcode}")

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()


@dataclass(frozen=True)
class _Illegal:
    """Stands for what a bot returned, which may not pickle."""

    shown: str

    def __repr__(self) -> str:
        return self.shown


def _work(pipe: Any) -> None:
    """A worker's whole life."""
    # Ctrl-C reaches every process of the terminal, and it is the parent's to act on.
    signal.signal(signal.SIGINT, lambda *_: None)
    _die_with_parent()
    with suppress(EOFError, OSError):
        pipe.send(None)
        try:
            bot = pickle.loads(pipe.recv())
        except Exception:
            pipe.send(_traceback())
        else:
            pipe.send(None)
        loop = asyncio.new_event_loop()
        while turn := pipe.recv():
            pipe.send(_choose(bot, turn, loop))


def _choose(bot: Bot, turn: Turn, loop: asyncio.AbstractEventLoop) -> object:
    try:
        choice: Any = bot(turn)
        if inspect.isawaitable(choice):
            choice = loop.run_until_complete(choice)
        return legal_cell(choice, turn) or _Illegal(repr(choice))
    except Exception:
        return _traceback()
    finally:
        print(end="", flush=True)  # A worker is killed in the end, and would lose what the bot has printed.


def _traceback() -> BotError:
    return BotError(f"in a worker process:\n{traceback.format_exc().rstrip()}")


def _die_with_parent() -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    if sys.platform == "linux":
        # That thread cannot run while native code holds the interpreter's lock.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
