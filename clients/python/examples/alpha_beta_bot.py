"""A two-player alpha-beta search, four moves deep. Run it to see which level it plays at on 5x5."""

import math

from chainreaction import Cell, State, Turn, rate

DEPTH = 4
WIN = 10_000


def evaluate(state: State, player: int) -> int:
    rival = 3 - player
    orbs = state.orb_count(player) - state.orb_count(rival)
    return orbs + state.cell_count(player) - state.cell_count(rival)


def best_first(state: State, player: int) -> list[tuple[Cell, State]]:
    return sorted(state.children().items(), key=lambda child: -child[1].orb_count(player))


def negamax(state: State, player: int, depth: int, alpha: float, beta: float) -> float:
    """The score for `player`, whose turn it is unless they have just lost."""
    if state.winner:
        return -WIN - depth  # A sooner loss is a worse one.
    if depth == 0:
        return evaluate(state, player)
    # Sorting makes every child, which pays only where a cutoff saves a whole subtree.
    children = (child for _, child in best_first(state, player)) if depth > 1 else map(state.after, state.legal_moves())
    for child in children:
        alpha = max(alpha, -negamax(child, 3 - player, depth - 1, -beta, -alpha))
        if alpha >= beta:
            break
    return alpha


def alpha_beta(turn: Turn) -> Cell:
    best, alpha = turn.legal_moves[0], -math.inf
    for cell, child in best_first(turn.state, turn.player):
        score = -negamax(child, 3 - turn.player, DEPTH - 1, -math.inf, -alpha)
        if score > alpha:
            best, alpha = cell, score
    return best


if __name__ == "__main__":
    print(rate(alpha_beta, board="5x5", games=10))
