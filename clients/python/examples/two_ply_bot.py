"""Plays the move that keeps the most orbs after the worst reply, against an engine: two_ply_bot.py [ADDRESS]"""

import math
import sys

from greedy_bot import orbs_of

from chainreaction import Cell, Client, Position, Seat, Turn


def two_ply(client: Client, turn: Turn) -> Cell:
    def after_worst_reply(position: Position) -> float:
        replies = client.list_children(position).values()
        # There is no reply to a winning move.
        return min((orbs_of(turn.player, reply) for reply in replies), default=math.inf)

    children = client.list_children(turn.position)
    return max(children, key=lambda cell: after_worst_reply(children[cell]))


if __name__ == "__main__":
    with Client(*sys.argv[1:2]) as client:
        game = client.new_game(preset="contest", seats=[Seat(name="two-ply"), Seat(level=1)])
        game.play(lambda turn: two_ply(client, turn))
        print(game.position)
