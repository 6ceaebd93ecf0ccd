import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1]
ROOT = PACKAGE.parents[1]
OFFLINE = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", *arguments, *OFFLINE], check=True)


def wheel(folder):
    pip("wheel", PACKAGE, "--wheel-dir", folder)
    (built,) = folder.glob("*-py3-none-any.whl")
    return built


def git_url(folder):
    """A repository of its own, so that uncommitted work is tested too."""
    shutil.copytree(PACKAGE, folder / "clients/python", ignore=shutil.ignore_patterns(".*", "__pycache__"))
    # Inside a git hook, GIT_DIR and its like would point these commands at the real repository.
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    for command in ("init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm test"):
        subprocess.run(["git", *command.split()], cwd=folder, env=env, check=True)
    return f"git+{folder.as_uri()}#subdirectory=clients/python"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_thin_client_is_typed_needs_no_extras_and_says_what_it_lacks(source, tmp_path, address, binary):
    site = tmp_path / "site"
    pip("install", source(tmp_path / "source"), "--target", site)
    assert (site / "chainreaction/py.typed").exists()
    assert (site / "chainreaction/v1/game_pb2.pyi").exists()

    script = f"""
import sys
sys.modules.update(numpy=None, gymnasium=None, pettingzoo=None, tqdm=None)
import chainreaction.aio
from chainreaction import State, match, rate
with chainreaction.Client({address!r}) as client:
    print(chainreaction.__file__, len(client.list_children("2x2")))
    turn = client.new_game().wait_for_turn()
with chainreaction.local_server() as address:
    print(address.partition(":")[0])
for needs_native in (lambda: State("9x6"), lambda: match(1, 2), lambda: rate(1), lambda: turn.state):
    try:
        needs_native()
    except chainreaction.errors.NativeModuleError as error:
        print("install chain-reaction-engine" in str(error))
import chainreaction.env
"""
    env = os.environ | {"PATH": str(Path(binary).parent)}
    ran = subprocess.run([sys.executable, "-c", script], cwd=site, env=env, capture_output=True, text=True, check=False)
    assert ran.stdout == f"{site / 'chainreaction/__init__.py'} 4\n127.0.0.1\n" + "True\n" * 4
    assert "add the `env` extra" in ran.stderr


def test_the_two_distributions_need_the_same_libraries():
    tomllib = pytest.importorskip("tomllib")
    thin, whole = (tomllib.loads((at / "pyproject.toml").read_text("utf-8"))["project"] for at in (PACKAGE, ROOT))
    assert [need for need in whole["dependencies"] if not need.startswith("tqdm")] == thin["dependencies"]
    assert all(whole[key] == thin[key] for key in ("optional-dependencies", "requires-python"))


def test_nothing_tells_users_to_install_the_strangers_package_of_our_name():
    files = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *PACKAGE.glob("*.md"), *PACKAGE.glob("[seb]*/**/*.py")]
    assert len(files) > 50
    named = re.compile(r"install\W+chainreaction\b|chainreaction\[")
    assert [file for file in files if named.search(file.read_text("utf-8"))] == []
