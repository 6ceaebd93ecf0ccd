import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1]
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
def test_an_installed_copy_is_typed_and_needs_no_extras(source, tmp_path, address):
    site = tmp_path / "site"
    pip("install", source(tmp_path / "source"), "--target", site)
    assert (site / "chainreaction/py.typed").exists()
    assert (site / "chainreaction/v1/game_pb2.pyi").exists()

    script = f"""
import sys
sys.modules.update(numpy=None, gymnasium=None, pettingzoo=None)
import chainreaction.aio
with chainreaction.Client({address!r}) as client:
    print(chainreaction.__file__, len(client.list_children("2x2")))
import chainreaction.env
"""
    ran = subprocess.run([sys.executable, "-c", script], cwd=site, capture_output=True, text=True, check=False)
    assert ran.stdout == f"{site / 'chainreaction/__init__.py'} 4\n"
    assert ran.stderr.endswith("install chainreaction[env]\n")
