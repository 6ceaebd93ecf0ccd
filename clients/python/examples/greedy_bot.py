"""Plays the move that leaves it the most orbs, against the server's weakest engine: greedy_bot.py [ADDRESS]"""

import sys

from chainreaction import Cell, Client, Seat, Turn


def greedy(turn: Turn) -> Cell:
    return max(turn.legal_moves, key=lambda cell: turn.state.after(cell).orb_count(turn.player))


if __name__ == "__main__":
    with Client(*sys.argv[1:2]) as client:
        game = client.new_game(preset="contest", seats=[Seat(name="greedy"), Seat(level=1)])
        game.play(greedy)
        print(game.position)
