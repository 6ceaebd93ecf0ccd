"""Sharing a match's games among processes."""

import multiprocessing
import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing.connection import Connection, wait
from pathlib import Path
from tempfile import TemporaryDirectory

from chainreaction._played_game import PlayedGame
from chainreaction._referee import Referee
from chainreaction.errors import BotError

# For each process, so that one long game does not leave the others idle.
_GAMES_AHEAD = 4

_referee: Referee


def play_in_processes(referee: Referee, games: int, processes: int) -> Generator[PlayedGame, None, None]:
    """Yields the games in order. However it ends, the processes do too, even in the middle of a move."""
    # A fork has none of the threads that gRPC or PyTorch have started, and would wait for them for ever.
    context = multiprocessing.get_context("spawn")
    stopped, stop = context.Pipe(duplex=False)
    with (
        stopped,
        stop,
        _saved(referee) as path,
        ProcessPoolExecutor(min(processes, games), context, _start, (path, stopped)) as pool,
    ):
        pending: deque[Future[PlayedGame]] = deque()
        try:
            for number in range(1, games + 1):
                pending.append(pool.submit(_play, number))
                if len(pending) >= _GAMES_AHEAD * processes:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except BrokenProcessPool as error:
            raise BotError(
                "a worker process died. Either a bot crashed it, or it could not import the bots: define them at the "
                'top of a module, and call `match` under `if __name__ == "__main__":`'
            ) from error
        except BaseException:
            stop.send(None)
            raise


@contextmanager
def _saved(referee: Referee) -> Iterator[Path]:
    """In a file, because sending a large bot down a pipe blocks for ever if the worker dies as it starts."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "referee")
        try:
            path.write_bytes(pickle.dumps(referee))
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise TypeError(f"with `processes`, define each bot at the top of a module: {error}") from None
        yield path


def _start(path: Path, stopped: Connection) -> None:
    global _referee
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears it too, and stops us.
    threading.Thread(target=_exit_when_stopped, args=(stopped,), daemon=True).start()
    _referee = pickle.loads(path.read_bytes())


def _exit_when_stopped(stopped: Connection) -> None:
    parent = multiprocessing.parent_process()
    assert parent
    wait([stopped, parent.sentinel])
    os._exit(0)


def _play(number: int) -> PlayedGame:
    return _referee.play(number)
