"""Runs a private server as a child process."""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from chainreaction._in_process import HAS_NATIVE
from chainreaction.errors import LocalServerError

_READY = "listening on "
_START_SECONDS = 30
_STOP_SECONDS = 10
# These may be set for a public server on the same machine. They hold secrets, decide who is let in, or delete games.
_PRIVATE_VARIABLES = {
    "CHAIN_REACTION_ANONYMOUS_ROLE",
    "CHAIN_REACTION_API_KEY",
    "CHAIN_REACTION_BOT_TOKEN",
    "CHAIN_REACTION_DB",
    "CHAIN_REACTION_KEEP_ABANDONED",
    "CHAIN_REACTION_KEEP_FINISHED",
    "CHAIN_REACTION_KEYS",
    "CHAIN_REACTION_METRICS_LISTEN",
    "CHAIN_REACTION_TLS_CERT",
    "CHAIN_REACTION_TLS_KEY",
}
# These hold or point to secrets too, but a server that is given a PostgreSQL URL needs them.
_POSTGRES_VARIABLES = {"PGPASSFILE", "PGPASSWORD", "PGSERVICE", "PGSERVICEFILE", "PGSSLKEY", "PGSYSCONFDIR"}


@contextmanager
def local_server(
    *, db: str | os.PathLike[str] = "memory", binary: str | os.PathLike[str] | None = None
) -> Iterator[str]:
    """Starts a server on a free loopback port, gives its address, and stops it at the end of the `with` block.

    Games last only that long, unless `db` names a file. `binary` is a path, or a name to find on PATH. Without it, the
    server is the one in this package or, for the thin client, the `chain-reaction` on PATH.
    """
    with running([*_command(binary), "serve", "--listen=127.0.0.1:0", f"--db={os.fspath(db)}"]) as (_, address):
        yield address


def _command(binary: str | os.PathLike[str] | None) -> list[str]:
    if binary is None and HAS_NATIVE:
        # Not the installed script, which is off PATH in an environment that has not been activated.
        path = [os.fspath(folder) for folder in sys.path]
        return [sys.executable, "-c", f"import sys; sys.path = {path!a}; import chainreaction._command as c; c.main()"]
    name = os.fspath(binary or "chain-reaction")
    if program := shutil.which(name):
        return [program]
    raise LocalServerError(
        f"cannot find the program {name!r}. Install chain-reaction-engine, which has it, or run "
        "`cargo install --locked --path .` in the chain-reaction repository, or give its path as `binary`."
    )


@contextmanager
def running(command: Sequence[str]) -> Iterator[tuple[subprocess.Popen[str], str]]:
    """Gives the server's process and address once it is ready."""
    is_on_postgres = any(word.removeprefix("--db=").startswith(("postgres://", "postgresql://")) for word in command)
    private = _PRIVATE_VARIABLES if is_on_postgres else _PRIVATE_VARIABLES | _POSTGRES_VARIABLES
    env = {name: value for name, value in os.environ.items() if name not in private}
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
