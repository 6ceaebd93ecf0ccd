"""Running jobs side by side, a limited number at once: in threads, or under asyncio in tasks."""

import asyncio
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import contextmanager, suppress
from typing import Any, Protocol

from chainreaction._flavours import finish

Job = Callable[[], Coroutine[Any, Any, None]]

_this_thread = threading.local()


class Workers(Protocol):
    def start(self, job: Job) -> None: ...

    def cancel(self) -> None:
        """Stops what can be stopped, and waits for nothing."""


class Threads:
    def __init__(self, limit: int) -> None:
        self._places = threading.Semaphore(limit)
        self._cancelled = False
        self._interrupts: set[Callable[[], object]] = set()

    def start(self, job: Job) -> None:
        # Not a ThreadPoolExecutor, which would keep the program from exiting while a bot hangs.
        threading.Thread(target=self._run, args=(job,), daemon=True).start()

    def cancel(self) -> None:
        """A thread cannot be stopped, so a job ends only where it is `cancellable`."""
        self._cancelled = True
        for interrupt in self._interrupts.copy():
            interrupt()

    @staticmethod
    @contextmanager
    def cancellable(interrupt: Callable[[], object]) -> Iterator[None]:
        """In a job's thread, `cancel` calls `interrupt` to end the block, which raises CancelledError as in a task."""
        owner: Threads = getattr(_this_thread, "owner", None) or Threads(0)
        owner._interrupts.add(interrupt)
        try:
            if not owner._cancelled:
                yield
        except Exception:
            if not owner._cancelled:
                raise
        finally:
            owner._interrupts.discard(interrupt)
        if owner._cancelled:
            raise asyncio.CancelledError

    def _run(self, job: Job) -> None:
        _this_thread.owner = self
        with self._places, suppress(asyncio.CancelledError):
            finish(job())


class Tasks:
    def __init__(self, limit: int) -> None:
        self._places = asyncio.Semaphore(limit)
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, job: Job) -> None:
        task = asyncio.create_task(self._run(job))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def _run(self, job: Job) -> None:
        async with self._places:
            await job()


def settle(future: Future[Any], result: object = None, *, error: BaseException | None = None) -> None:
    """The first outcome stands, and so does a cancellation."""
    with suppress(InvalidStateError):
        if error is None:
            future.set_result(result)
        else:
            future.set_exception(error)
