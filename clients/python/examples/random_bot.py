"""Plays a whole game at random against the server's weakest engine: random_bot.py [ADDRESS]"""

import random
import sys

from chainreaction import Client, Seat

with Client(*sys.argv[1:2]) as client:
    game = client.new_game(preset="contest", seats=[Seat(name="random"), Seat(level=1)])
    game.play(lambda turn: random.choice(turn.legal_moves))
    print(game.position)
