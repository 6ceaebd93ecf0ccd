"""`tests/run` installs the wheel that `pip install .` would build, but for its optimisation."""

import json
import signal
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

from chainreaction import Client, local_server
from chainreaction._local_server import running

COMMAND = Path(sys.executable).with_name("chain-reaction")


def test_what_it_holds():
    wheel = metadata.distribution("chain-reaction-engine")
    assert {"LICENSE", "py.typed", "_native.pyi", "game_pb2.pyi"} <= {file.name for file in wheel.files}
    assert "-abi3-" in wheel.read_text("WHEEL")
    assert sorted(wheel.metadata.get_all("Provides-Extra")) == ["env", "numpy"]
    assert subprocess.check_output([COMMAND, "--version"], text=True) == f"chain-reaction {wheel.version}\n"


def test_the_stubs_match_the_native_module(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "mypy.ini").write_text("[mypy]\nignore_missing_imports = True\n")
    command = [sys.executable, "-m", "mypy.stubtest", "--mypy-config-file=mypy.ini", "chainreaction._native"]
    assert subprocess.run(command, cwd=tmp_path, check=False).returncode == 0


def test_a_local_server_needs_nothing_on_path(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with local_server() as address, Client(address) as client:
        assert client.new_game().move((0, 0)).ply == 1


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_the_command_serves_and_stops_cleanly(stop, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with running([str(COMMAND), "serve", "--listen=127.0.0.1:0", "--db=memory"]) as (process, address):
        with Client(address) as client:
            assert client.suggest_move("2x2 1A1B/..", nodes=100).cell == (0, 0)
        process.send_signal(stop)
        assert process.wait(60) == 0


@pytest.mark.parametrize("arguments", [["perft", "--depth=0x"], ["analyze", "absent.txt"], ["completions", "bash"]])
def test_the_command_answers_as_the_binary_does(binary, arguments):
    ours, theirs = (subprocess.run([it, *arguments], capture_output=True, check=False) for it in (COMMAND, binary))
    assert (ours.returncode, ours.stdout, ours.stderr) == (theirs.returncode, theirs.stdout, theirs.stderr)


def test_a_command_that_starts_itself_again(tmp_path):
    command = [COMMAND, "bench", "neighbours", "--load=alone", "--seconds=1", "--json"]
    assert json.loads(subprocess.check_output(command, cwd=tmp_path, env={"PATH": ""}))["moves"] > 0


def test_looking_ahead_needs_no_numpy():
    script = "import sys; sys.modules['numpy'] = None; import chainreaction as c; print(sum(c.match(1, 1).wins))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "100\n"
