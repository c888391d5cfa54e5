"""Measurements of the environments. Choosing the actions is left out of the time."""

import functools
import statistics
from typing import Any

import numpy as np

from analysis.benchmark.run import FULL_STOCK, Run, Work, show
from analysis.benchmark.timing import WARM_UP_STOCK, Figures, game, timed

_GAMES_AT_ONCE, _REPEATS = 1_000, 5


def table_environment(stock: str, steps: int) -> Figures:
    """Against "solo", with masks. The agent trades at random, which spreads the tables widest."""
    import gymnasium

    for box, rounds in (WARM_UP_STOCK, 10), (stock, steps // _GAMES_AT_ONCE):
        name, random = "superfarmer_math.gym:SuperfarmerTable-v0", np.random.default_rng(0)
        envs, making = timed(
            functools.partial(gymnasium.make_vec, name, _GAMES_AT_ONCE, rules=game(box))
        )
        masks, parts = envs.reset(seed=0)[1]["action_mask"], [making]
        for _ in range(rounds):
            actions = (masks * random.random(masks.shape, np.float32)).argmax(axis=1)
            step, figures = timed(functools.partial(envs.step, actions))
            masks = step[-1]["action_mask"]
            parts.append(figures)
    return {key: sum(part[key] for part in parts) for key in making}


def step_beside_taxi(stock: str, steps: int) -> Figures:
    """The median CPU seconds of a step of each, in runs that take turns and meet new games."""
    import gymnasium

    taxi = next(name for name in sorted(gymnasium.registry, reverse=True) if "Taxi-" in name)
    ours = gymnasium.make("superfarmer_math.gym:Superfarmer-v0", rules=game(stock))
    times: dict[str, list[float]] = {"ours": [], "taxi": []}
    for seed in range(_REPEATS):
        for key, env in ("ours", ours), ("taxi", gymnasium.make(taxi)):
            twin = gymnasium.make(env.spec or "")
            actions = _legal_actions(twin, seed, steps)
            times[key].append(timed(functools.partial(_replay, env, seed, actions))[1]["cpu"])
    return {key: statistics.median(each) / steps for key, each in times.items()}


def _legal_actions(env: Any, seed: int, steps: int) -> list[int]:
    """Those of a seeded run of random play."""
    env.action_space.seed(seed)
    info, actions = env.reset(seed=seed)[1], []
    for _ in range(steps):
        actions.append(int(env.action_space.sample(info["action_mask"])))
        *_, terminated, truncated, info = env.step(actions[-1])
        if terminated or truncated:
            info = env.reset()[1]
    return actions


def _replay(env: Any, seed: int, actions: list[int]) -> None:
    env.reset(seed=seed)
    for action in actions:
        if any(env.step(action)[2:4]):
            env.reset()


def section(run: Run) -> None:
    stock, steps = run.stock(FULL_STOCK), 10_000 if run.quick else 1_000_000
    what = f'{steps:,} steps of the table\'s vector environment against "solo"'
    work: list[Work] = [(what, ["table_environment", stock, steps], 2, None)]
    run.show_work("The table's environment", work, "The time includes the opponent's solve.")
    step = run.measure("step_beside_taxi", stock, 200 if run.quick else 10_000)
    ratio = step["ours"] / step["taxi"]
    row = step["ours"] * 1e6, step["taxi"] * 1e6, ratio
    show("One step of one game", "solo game, µs|Gymnasium's Taxi, µs|ratio", [row])
    run.at_most("a step of the single solo environment", ratio, 5, "times Taxi's")
