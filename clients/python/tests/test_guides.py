"""Runs the examples in docs/ as they are written, but for addresses, which are always on loopback."""

import os
import re
import shutil
import subprocess
import sys
import textwrap
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from chainreaction import Client, errors

ROOT = Path(__file__).parents[3]
PAGES = [ROOT / "README.md", ROOT / "clients/python/README.md", *sorted((ROOT / "docs").glob("*.md"))]


def example(page, holding):
    """The one code block of a page that holds this text."""
    text = (ROOT / "docs" / page).read_text("utf-8")
    found = re.findall(r"^```\w*\n(.*?)^```$|((?:^    [^\n]*\n)+)", text, re.MULTILINE | re.DOTALL)
    (block,) = (
        block for block in (fenced or textwrap.dedent(indented) for fenced, indented in found) if holding in block
    )
    return block


class Shell:
    def __init__(self, folder, binary):
        (folder / "bin").mkdir()
        (folder / "bin/chain-reaction").symlink_to(Path(shutil.which(binary)).resolve())
        path = os.pathsep.join([str(folder / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]])
        self.folder, self.options = folder, {"cwd": folder, "env": {"PATH": path, "HOME": folder}, "text": True}

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def run(self, script):
        return subprocess.check_output(["bash", "-ec", script], timeout=300, **self.options)

    @contextmanager
    def running(self, last, *, after=""):
        script = f"{after}\nexec {last}"
        with subprocess.Popen(["bash", "-ec", script], stdout=subprocess.PIPE, **self.options) as process:
            try:
                yield process
            finally:
                process.terminate()


@pytest.fixture
def shell(tmp_path, binary):
    shell = Shell(tmp_path, binary)
    shell.write("bot.py", example("bots.md", "import random"))
    return shell


def test_the_rules(client):
    position = client.describe_position(example("rules.md", "out=C+D").strip())
    assert position.notation == example("rules.md", "out=C+D").strip()
    record = example("rules.md", "chain-reaction record 1")
    assert client.import_game(record).export() == record


def test_the_api(shell, address):
    (command,) = re.findall(r"`(grpcurl [^`]*)`", (ROOT / "docs/api.md").read_text("utf-8"))
    assert "// The game." in shell.run(command.replace("127.0.0.1:50051", address))


def test_writing_a_bot(shell, address, client):
    check, register, play = example("bots.md", "bot register").replace("HOST:PORT", address).splitlines()
    shell.run(check)

    def is_connected():
        try:
            return client.get_bot("ada").connected
        except errors.BotNotFoundError:
            return False

    with shell.running(play, after=register) as bot:
        for _ in range(600):
            if is_connected() or bot.poll() is not None:
                break
            time.sleep(0.1)
        assert is_connected()


def test_a_tournament(shell):
    file = example("tournaments.md", "[[bot]]")
    shell.write("friday.toml", file)
    table = shell.run(example("tournaments.md", "tournament run").strip() + " 2>&1")
    assert re.search(r"watch it at http://127.0.0.1:\d+/#/tournaments/\w{24}$", table, re.MULTILINE)
    assert re.search(r"^ *1 +house +6 .*^ *2 +mine +6 ", table, re.MULTILINE | re.DOTALL)

    shell.write("match.toml", example("tournaments.md", "sprt =") + re.sub(r"games = .*", "", file))
    assert "20000" in shell.run("chain-reaction tournament check match.toml").replace(",", "")


def test_the_engine(shell):
    shell.write("board.txt", example("engine.md", "AI Move:"))
    shell.write("game.txt", example("rules.md", "chain-reaction record 1"))
    for command in example("engine.md", "chain-reaction analyze").splitlines():
        assert re.search(r"\d,\d", shell.run(command))


def test_keys_and_tls(shell):
    add, listing, revoke, serve = example("operating.md", "keys add").splitlines()
    shell.run(example("operating.md", "openssl req"))
    key = shell.run(add).strip()
    assert re.search(r"ada +play", shell.run(listing))

    with shell.running(serve.replace("0.0.0.0:50051", "127.0.0.1:0")) as server:
        address, trusted = f"https://{server.stdout.readline().split()[-1]}", shell.folder / "cert.pem"
        assert server.stdout.readline().startswith("keeping games in ")
        assert server.stdout.readline() == f"play at {address}/\n"
        with Client(address, tls_ca=trusted, api_key=key) as client:
            assert client.new_game().winner is None
    shell.run(revoke)
    assert "ada" not in shell.run(listing)


def test_a_backup(shell):
    with shell.running("chain-reaction serve --listen 127.0.0.1:0 --db games.db") as server:
        with Client(server.stdout.readline().split()[-1]) as client:
            game_id = client.new_game().id
        shell.run(example("storage.md", "db backup"))
    with (
        shell.running("chain-reaction serve --listen 127.0.0.1:0 --db monday.db") as server,
        Client(server.stdout.readline().split()[-1]) as client,
    ):
        assert client.get_game(game_id).id == game_id


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_commands_and_links_exist(shell, page):
    """Also those that take too long to run, or need another machine."""
    text = page.read_text("utf-8")
    for words, rest in re.findall(r"(?:^|[` (])chain-reaction((?: [a-z]+(?![a-z=]))+)([^`#|)\n]*)", text, re.MULTILINE):
        if words not in (" record", " process", " server"):
            manual = shell.run(f"chain-reaction{words} --help")
            assert [flag for flag in re.findall(r"--[a-z-]+", rest.split(" -- ")[0]) if flag not in manual] == []

    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
