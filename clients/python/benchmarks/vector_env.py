"""Measures the vector environment on 9x6 against OpenSpiel's connect_four, in one run.

On both sides a step is one uniformly random legal move, with the observation and the legal moves after it. Resets
take time but are not steps. Needs `pip install open_spiel` and a release build of the server.
"""

import argparse
import os
import random
import statistics
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pyspiel

from chainreaction import local_server
from chainreaction.env import SelfPlayVectorEnv

# Enough for the games to drift out of step, so that a run holds openings and endings in their true proportion.
WARM_UP_STEPS = 1000


def open_spiel_rate(seconds: float) -> float:
    game, choose = pyspiel.load_game("connect_four"), random.Random(1).choice
    steps, started = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - started) < seconds:
        state = game.new_initial_state()
        while legal := state.legal_actions():
            state.observation_tensor()
            state.apply_action(choose(legal))
        steps += state.move_number()
    return steps / elapsed


def vector_env_rate(envs: SelfPlayVectorEnv, seconds: float) -> float:
    steps, started = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - started) < seconds:
        _, _, ended, _, _ = envs.step(envs.action_space.sample())
        # Each ending is followed by one step that only resets.
        steps += envs.num_envs - int(np.count_nonzero(ended))
    return steps / elapsed


def compare(contenders: dict[str, Callable[[float], float]], rounds: int, seconds: float) -> None:
    """Takes turns, so that a change in the machine's load falls on all alike. The first is the baseline."""
    rates: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, measure in contenders.items():
            rates[name].append(measure(seconds))
    baseline = statistics.median(next(iter(rates.values())))
    print(f"{'steps/s':<28}{'median':>12}{'lowest':>12}{'highest':>12}{'ratio':>8}")
    for name, seen in rates.items():
        median = statistics.median(seen)
        print(f"{name:<28}{median:>12,.0f}{min(seen):>12,.0f}{max(seen):>12,.0f}{median / baseline:>8.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default=os.environ.get("CHAIN_REACTION_BIN", "chain-reaction"), help="the server")
    parser.add_argument("--num-envs", type=int, nargs="+", default=[1024, 4096, 16384], help="the batch sizes to try")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=1, help="for each contender in each round")
    args = parser.parse_args()

    with local_server(binary=args.binary) as address:
        all_envs = [SelfPlayVectorEnv(address, num_envs=count, rows=9, cols=6) for count in args.num_envs]
        contenders: dict[str, Callable[[float], float]] = {"OpenSpiel connect_four": open_spiel_rate}
        for envs in all_envs:
            envs.reset()
            envs.action_space.seed(1)
            for _ in range(WARM_UP_STEPS):
                envs.step(envs.action_space.sample())
            contenders[f"9x6, {envs.num_envs} games"] = partial(vector_env_rate, envs)
        compare(contenders, args.rounds, args.seconds)
        for envs in all_envs:
            envs.close()


if __name__ == "__main__":
    main()
