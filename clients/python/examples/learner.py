"""Learns from wins and losses alone to beat the random bot on 5x5: learner.py [ADDRESS]

The policy is a table with a weight for each pair of what a square holds and what a neighbour holds. A move's score is
the sum over its four neighbours, and REINFORCE trains the table. Needs `chainreaction[env]`.
"""

import sys
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from chainreaction.env import SelfPlayVectorEnv

GAMES = 256
ROUNDS = 80
LEARNING_RATE = 1.0
# Nobody's, mine or theirs; 0 to 4 orbs short of bursting; a critical mass of 0 to 4. Kind 0 is off the board.
KINDS = 3 * 5 * 5

Floats = NDArray[np.float64]


def features(observations: NDArray[np.int8]) -> NDArray[np.intp]:
    """Returns indices into the table, of shape (games, squares, 4)."""
    mine, theirs, mass = observations.astype(np.intp).swapaxes(0, 1)
    kinds = (((mine > 0) + 2 * (theirs > 0)) * 5 + (mass - mine - theirs)) * 5 + mass
    padded = np.pad(kinds, ((0, 0), (1, 1), (1, 1)))
    neighbours = np.stack([padded[:, :-2, 1:-1], padded[:, 2:, 1:-1], padded[:, 1:-1, :-2], padded[:, 1:-1, 2:]], -1)
    pairs: NDArray[np.intp] = kinds[..., None] * KINDS + neighbours
    return pairs.reshape(len(observations), mass.shape[1] * mass.shape[2], 4)


def play_round(envs: SelfPlayVectorEnv, weights: Floats, rng: np.random.Generator) -> tuple[float, Floats]:
    """Plays one game in each environment. Returns the share that the policy won, and the gradient of that share."""
    seats = np.arange(GAMES) % 2 + 1
    running, won = np.ones(GAMES, bool), np.zeros(GAMES, bool)
    decisions = []
    observations, infos = envs.reset()
    while running.any():
        actions = envs.action_space.sample()
        games = np.flatnonzero(running & (infos["player"] == seats))
        indices = features(observations["observation"][games])
        scores = np.where(observations["action_mask"][games], weights[indices].sum(-1), -np.inf)
        actions[games] = (scores + rng.gumbel(size=scores.shape)).argmax(1)  # Samples from the softmax.

        odds = np.exp(scores - scores.max(1, keepdims=True))
        slopes = -odds / odds.sum(1, keepdims=True)
        slopes[np.arange(len(games)), actions[games]] += 1
        decisions.append((games, indices, slopes))

        observations, _, ended, _, infos = envs.step(actions)
        won |= running & ended & (infos["player"] == seats)
        running &= ~ended

    advantages, gradient = won - won.mean(), np.zeros_like(weights)
    for games, indices, slopes in decisions:
        gradient += np.bincount(indices.ravel(), np.repeat(slopes * advantages[games, None], 4), len(weights))
    return float(won.mean()), gradient / GAMES


def main() -> None:
    rng = np.random.default_rng(1)
    weights, squared_gradients = np.zeros(KINDS**2), np.full(KINDS**2, 1e-6)
    with closing(SelfPlayVectorEnv(*sys.argv[1:2], num_envs=GAMES, rows=5, cols=5)) as envs:
        envs.action_space.seed(2)
        for number in range(1, ROUNDS + 1):
            share, gradient = play_round(envs, weights, rng)
            squared_gradients += gradient**2
            weights += LEARNING_RATE * gradient / np.sqrt(squared_gradients)  # AdaGrad, as most pairs are rare.
            print(f"round {number}: won {share:.0%} of {GAMES} games against the random bot")


if __name__ == "__main__":
    main()
