"""Plays the move that leaves it the most orbs, against the server's weakest engine: greedy_bot.py [ADDRESS]"""

import sys

from chainreaction import Cell, Client, Position, Seat, Turn


def orbs_of(player: int, position: Position) -> int:
    rows = zip(position.orbs, position.owners, strict=True)
    return sum(orbs for row in rows for orbs, owner in zip(*row, strict=True) if owner == player)


def greedy(client: Client, turn: Turn) -> Cell:
    children = client.list_children(turn.position)
    return max(children, key=lambda cell: orbs_of(turn.player, children[cell]))


if __name__ == "__main__":
    with Client(*sys.argv[1:2]) as client:
        game = client.new_game(preset="contest", seats=[Seat(name="greedy"), Seat(level=1)])
        game.play(lambda turn: greedy(client, turn))
        print(game.position)
