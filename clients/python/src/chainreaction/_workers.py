"""Running jobs side by side, a limited number at once: in threads, or under asyncio in tasks."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from typing import Any, Protocol

from chainreaction._flavours import finish

Job = Callable[[], Coroutine[Any, Any, None]]


class Workers(Protocol):
    def start(self, job: Job) -> None: ...

    def cancel(self) -> None:
        """Stops what can be stopped, and waits for nothing."""


class Threads:
    def __init__(self, limit: int) -> None:
        self._places = threading.Semaphore(limit)

    def start(self, job: Job) -> None:
        # Not a ThreadPoolExecutor, which would keep the program from exiting while a bot hangs.
        threading.Thread(target=self._run, args=(job,), daemon=True).start()

    def cancel(self) -> None:
        """A thread cannot be stopped, so a job has to notice that it is no longer wanted."""

    def _run(self, job: Job) -> None:
        with self._places:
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
