"""Runs a private server as a child process."""

import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from chainreaction.errors import LocalServerError

_READY = "listening on "
_START_SECONDS = 30
_STOP_SECONDS = 10
# These may be set for a public server on the same machine, and would shut our caller out or delete their games.
_NOT_INHERITED = {
    f"CHAIN_REACTION_{name}"
    for name in ("KEYS", "ANONYMOUS_ROLE", "TLS_CERT", "TLS_KEY", "METRICS_LISTEN", "KEEP_FINISHED", "KEEP_ABANDONED")
}


@contextmanager
def local_server(
    *, db: str | os.PathLike[str] = "memory", binary: str | os.PathLike[str] = "chain-reaction"
) -> Iterator[str]:
    """Starts a server on a free loopback port, gives its address, and stops it at the end of the `with` block.

    Games last only that long, unless `db` names a file. `binary` is a path, or a name to find on PATH.
    """
    program = shutil.which(binary)
    if program is None:
        raise LocalServerError(
            f"cannot find the program {os.fspath(binary)!r}. Install it with `cargo install --locked --path .` "
            "in the chain-reaction repository, or give its path as `binary`."
        )
    with running([program, "serve", "--listen=127.0.0.1:0", f"--db={os.fspath(db)}"]) as (_, address):
        yield address


@contextmanager
def running(command: Sequence[str]) -> Iterator[tuple[subprocess.Popen[str], str]]:
    """Gives the server's process and address once it is ready."""
    env = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
    # The log goes to a file, because a pipe that nobody reads would fill and stall the server.
    with (
        tempfile.TemporaryFile("a+", errors="replace") as log,
        subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log, text=True, env=env
        ) as process,
    ):
        try:
            line = _first_line(process)
            if not line.startswith(_READY):
                log.seek(0)
                raise LocalServerError(f"the server did not start: {(log.read() + line).strip() or 'it said nothing'}")
            yield process, line.removeprefix(_READY).strip()
        finally:
            process.terminate()
            try:
                process.wait(_STOP_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()


def _first_line(process: subprocess.Popen[str]) -> str:
    assert process.stdout
    watchdog = threading.Timer(_START_SECONDS, process.kill)
    watchdog.start()
    try:
        return str(process.stdout.readline())
    finally:
        watchdog.cancel()
