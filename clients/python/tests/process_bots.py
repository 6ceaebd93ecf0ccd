"""Bots that a worker process can import. They leave notes in a folder, as they share no memory with a test."""

import os
import threading
import time
from collections import namedtuple

Note = namedtuple("Note", "pid game_id time_left")


def record(folder, turn):
    """Returns whether this is the first turn of all."""
    with (folder / "turns").open("a") as turns:
        print(os.getpid(), turn.game_id, turn.time_left, file=turns)
    try:
        (folder / "begun").touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def notes(folder):
    lines = (folder / "turns").read_text().splitlines() if (folder / "turns").exists() else []
    return [Note(int(pid), game_id, float(time_left)) for pid, game_id, time_left in map(str.split, lines)]


def in_pairs(folder, turn):
    record(folder, turn)
    while len({note.pid for note in notes(folder)}) < 2:
        time.sleep(0.01)
    return turn.legal_moves[0]


async def awaited(folder, turn):
    return in_pairs(folder, turn)


def slow_once(folder, turn):
    if record(folder, turn):
        while not (folder / "go").exists():
            time.sleep(0.01)
    return turn.legal_moves[0]


class SlowToLoad:
    def __init__(self, folder):
        self.folder = folder

    def __setstate__(self, state):
        while not (state["folder"] / "go").exists():
            time.sleep(0.01)

    def __call__(self, turn):
        return turn.legal_moves[0]


def crash_once(folder, turn):
    if record(folder, turn):
        os._exit(7)
    return turn.legal_moves[0]


def divide(_):
    return 1 / 0


def return_a_lock(_):
    return threading.Lock()
