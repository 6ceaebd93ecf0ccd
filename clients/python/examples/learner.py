"""Learns from wins and losses alone to beat the random bot on 5x5, and enters a tournament: learner.py [ADDRESS]

The policy is a table with a weight for each pair of what a square holds and what a neighbour holds. A move's score is
the sum over its four neighbours, and REINFORCE trains the table. It needs the `env` extra. With no address,
the tournament is on a server of its own.
"""

import secrets
import sys
from contextlib import closing, nullcontext
from functools import partial

import numpy as np
from numpy.typing import NDArray

from chainreaction import Client, Turn, local_server
from chainreaction.env import SelfPlayVectorEnv
from chainreaction.tournaments import Entrant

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


def train() -> Floats:
    rng = np.random.default_rng(1)
    weights, squared_gradients = np.zeros(KINDS**2), np.full(KINDS**2, 1e-6)
    with closing(SelfPlayVectorEnv(num_envs=GAMES, rows=5, cols=5)) as envs:
        envs.action_space.seed(2)
        for number in range(1, ROUNDS + 1):
            share, gradient = play_round(envs, weights, rng)
            squared_gradients += gradient**2
            weights += LEARNING_RATE * gradient / np.sqrt(squared_gradients)  # AdaGrad, as most pairs are rare.
            print(f"round {number}: won {share:.0%} of {GAMES} games against the random bot")
    return weights


def policy(weights: Floats, turn: Turn) -> tuple[int, int]:
    seen = turn.state.observation()
    scores = weights[features(seen["observation"][None])[0]].sum(-1)
    return divmod(int(np.where(seen["action_mask"], scores, -np.inf).argmax()), turn.position.board.cols)


def enter_tournament(client: Client, weights: Floats) -> None:
    name = f"learner-{secrets.token_hex(2)}"  # A name can be registered only once.
    token = client.register_bot(name)
    rivals = [Entrant(f"level-{level}", level=level) for level in (1, 2)]
    cup = client.create_tournament("first outing", [name, *rivals], board="5x5", games=10)
    cup.start()
    client.run_bot(token, partial(policy, weights), until=cup)
    for row in cup.wait().rows:
        print(f"{row.rank}. {row.name} won {row.wins}")


if __name__ == "__main__":
    trained = train()
    with nullcontext(sys.argv[1]) if sys.argv[1:] else local_server() as address, Client(address) as client:
        enter_tournament(client, trained)
