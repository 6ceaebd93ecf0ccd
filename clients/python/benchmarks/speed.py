"""Measures the package on 9x6 against the connect_four of OpenSpiel and of PettingZoo, in one run.

A step is one uniformly random legal move, with the observation and the legal moves after it. Resets take time but are
not steps. It needs a release build with the `env` extra, and `pip install open_spiel "pettingzoo[classic]"`.
"""

import argparse
import random
import statistics
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from functools import partial
from typing import Any

import numpy as np
import pyspiel
from pettingzoo.classic.connect_four import connect_four

from chainreaction import State, local_server
from chainreaction.env import SelfPlayVectorEnv, VersusEngineVectorEnv, env

# Enough for the games to drift out of step, so that a run holds openings and endings in their true proportion.
WARM_UP_STEPS = 1000

Work = Callable[[], int]
"""Does a little, and returns how many nodes or steps that was."""


def walk_ours(state: State, depth: int) -> int:
    nodes = 0
    for cell in state.legal_moves():
        child = state.after(cell)
        nodes += 1 + (walk_ours(child, depth - 1) if depth > 1 else 0)
    return nodes


def walk_theirs(state: Any, depth: int) -> int:
    nodes = 0
    for action in state.legal_actions():
        child = state.child(action)
        nodes += 1 + (walk_theirs(child, depth - 1) if depth > 1 else 0)
    return nodes


def our_tree_walk() -> Work:
    """From every tenth position of a random game, so that it meets cascades of every size."""
    rng, game = random.Random(1), [State("9x6")]
    while not game[-1].winner:
        game.append(game[-1].after(rng.choice(game[-1].legal_moves())))
    return lambda: sum(walk_ours(state, 3) for state in game[::10])


def open_spiel_episode(game: Any, choose: Callable[[list[int]], int]) -> int:
    state = game.new_initial_state()
    while legal := state.legal_actions():
        state.observation_tensor()
        state.apply_action(choose(legal))
    return int(state.move_number())


def vector_steps(envs: SelfPlayVectorEnv | VersusEngineVectorEnv, warm_up: int = WARM_UP_STEPS) -> Work:
    def step() -> int:
        _, _, ended, _, _ = envs.step(envs.action_space.sample())
        # Each ending is followed by one step that only resets.
        return envs.num_envs - int(np.count_nonzero(ended))

    envs.reset(seed=1)
    envs.action_space.seed(1)
    for _ in range(warm_up):
        step()
    return step


def aec_episode(game: Any) -> int:
    game.reset()
    steps = 0
    for agent in game.agent_iter():
        observation, _, has_ended, _, _ = game.last()
        game.step(None if has_ended else game.action_space(agent).sample(observation["action_mask"]))
        steps += not has_ended
    return steps


def rate(work: Work, seconds: float) -> float:
    done, started = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - started) < seconds:
        done += work()
    return done / elapsed


def compare(title: str, contenders: dict[str, Work], rounds: int, seconds: float) -> None:
    """Takes turns, so that a change in the machine's load falls on all alike. The first is the baseline."""
    rates: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, work in contenders.items():
            rates[name].append(rate(work, seconds))
    baseline = statistics.median(next(iter(rates.values())))
    print(f"\n{title:<32}{'median':>12}{'lowest':>12}{'highest':>12}{'ratio':>8}")
    for name, seen in rates.items():
        median = statistics.median(seen)
        print(f"{name:<32}{median:>12,.0f}{min(seen):>12,.0f}{max(seen):>12,.0f}{median / baseline:>8.2f}")


def vector_contenders(sizes: Iterable[int], cleanup: ExitStack) -> dict[str, Work]:
    address = cleanup.enter_context(local_server())
    contenders = {f"{size} games": vector_steps(SelfPlayVectorEnv(num_envs=size)) for size in sizes}
    for size in (64, 4096):
        remote = cleanup.enter_context(closing(SelfPlayVectorEnv(address, num_envs=size)))
        contenders[f"{size} games over gRPC"] = vector_steps(remote)
    return contenders | {"64 games against level 1": vector_steps(VersusEngineVectorEnv(num_envs=64), 200)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--num-envs", type=int, nargs="+", default=[1, 8, 64, 1024, 4096, 16384], help="batch sizes")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.5, help="for each contender in each round")
    args = parser.parse_args()
    show, game = partial(compare, rounds=args.rounds, seconds=args.seconds), pyspiel.load_game("connect_four")

    show("nodes/s", {"OpenSpiel": partial(walk_theirs, game.new_initial_state(), 6), "State": our_tree_walk()})
    with ExitStack() as cleanup:
        theirs = partial(open_spiel_episode, game, random.Random(1).choice)
        show("vector steps/s", {"OpenSpiel": theirs, **vector_contenders(args.num_envs, cleanup)})
    their_aec = connect_four.env()  # type: ignore[no-untyped-call]
    show("AEC steps/s", {"PettingZoo": partial(aec_episode, their_aec), "env()": partial(aec_episode, env())})


if __name__ == "__main__":
    main()
