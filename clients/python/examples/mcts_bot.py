"""Monte Carlo tree search (UCT), for any number of players. Run it for a match against level 1 on 5x5."""

import math
import random
from collections import Counter

from chainreaction import Cell, State, Turn, match

ITERATIONS = 600
PLAYOUTS = 8
EXPLORATION = 0.5


class Node:
    def __init__(self, state: State) -> None:
        self.state = state
        self.untried = random.sample(state.legal_moves(), len(state.legal_moves()))
        self.children: dict[Cell, Node] = {}
        self.games = 0
        self.wins: Counter[int | None] = Counter()

    def upper_bound(self, child: "Node") -> float:
        bonus = math.sqrt(PLAYOUTS * math.log(self.games) / child.games)
        return child.wins[self.state.to_move] / child.games + EXPLORATION * bonus

    def explore(self) -> dict[int, int]:
        """Goes down to a new node, plays random games from there, and counts their wins on the way back up."""
        if self.games == 0 or self.state.winner:
            wins = self.state.playouts(PLAYOUTS)
        elif self.untried:
            cell = self.untried.pop()
            self.children[cell] = Node(self.state.after(cell))
            wins = self.children[cell].explore()
        else:
            wins = max(self.children.values(), key=self.upper_bound).explore()
        self.games += PLAYOUTS
        for player, count in wins.items():
            self.wins[player] += count
        return wins


def mcts(turn: Turn) -> Cell:
    root = Node(turn.state)
    for _ in range(ITERATIONS):
        root.explore()
    return max(root.children, key=lambda cell: root.children[cell].games)


if __name__ == "__main__":
    print(match(mcts, 1, board="5x5", games=10))
