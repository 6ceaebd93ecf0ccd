import os
from pathlib import Path

import pytest

from chainreaction import Client, errors, local_server


def test_it_finds_the_server_on_path_and_stops_it(binary, monkeypatch, tmp_path):
    (tmp_path / "chain-reaction").symlink_to(Path(binary).resolve())
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    with local_server(binary="chain-reaction") as address, Client(address) as client:
        assert list(client.list_games()) == []
    with Client(address) as client, pytest.raises(errors.NoServerError):
        client.new_game()


def test_games_in_a_file_outlive_it(binary, tmp_path):
    db = tmp_path / "my games; $HOME.db"
    with local_server(binary=binary, db=db) as address, Client(address) as client:
        state = client.new_game().move((1, 1))
    assert db.exists()
    with local_server(binary=binary, db=db) as address, Client(address) as client:
        assert client.get_game(state.id).state == state


def test_a_missing_server_says_how_to_install_one(tmp_path):
    with pytest.raises(errors.LocalServerError, match="cargo install"), local_server(binary=tmp_path / "absent"):
        pass


def test_a_failed_start_repeats_what_the_server_said(binary, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("These are not games.\n" * 50)
    with pytest.raises(errors.LocalServerError, match=r"notes\.txt"), local_server(binary=binary, db=notes):
        pass
