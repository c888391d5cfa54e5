"""Measurements of the shared table."""

import functools
import statistics
from typing import Any

import superfarmer_math as sf
from analysis.benchmark.timing import WARM_UP_STOCK, Figures, game, timed


def solved_table(stock: str, games: int) -> Figures:
    """The players are solved beforehand."""
    small = game(WARM_UP_STOCK)
    sf.simulate([sf.solve(small)] * 2, small, games=games // 10, seed=0, turn_limit=10)
    players = [sf.solve(game(stock))] * 4
    return timed(lambda: sf.simulate(players, game(stock), games=games, seed=1))[1]


def plain_table(stock: str, games: int) -> Figures:
    players = [sf.strategies.rabbit_farm, sf.strategies.sheep_first]
    sf.simulate(players, game(stock), games=1, seed=0)
    return timed(lambda: sf.simulate(players, game(stock), games=games, seed=1))[1]


def duel(stock: str) -> Figures:
    sf.solve_duel(game("3/1/0/0/0/0/0").replace(goal="1 sheep"))
    solved, figures = timed(lambda: sf.solve_duel(game(stock)))
    low, high = solved.bounds(sf.Herd(), sf.Herd())
    return figures | {"answer": f"first seat {(low + high) / 2:.6f}"}


def two_players(stock: str, tolerance: float) -> Figures:
    """Two seated best solo plays, which are solved beforehand."""
    small, best = sf.solve(game(WARM_UP_STOCK)), sf.solve(game(stock))
    sf.evaluate_duel(small, small, tolerance=0.1)
    duel, figures = timed(lambda: sf.evaluate_duel(best, best, tolerance=tolerance))
    return figures | {"answer": f"first seat {duel.chances[0]:.7f}"}


def house_rule_at_a_table(stock: str, players: int) -> Figures:
    """One row of `compare_tables`, with its solve and its training."""
    sf.compare_tables([sf.Rules(stock="7 rabbits, 2 sheep", goal="1 sheep")], players, sample=200)
    house = game(stock).replace(fox_leaves=2)
    (row,), figures = timed(lambda: sf.compare_tables([house], players))
    return figures | {"answer": f"{float(row.turns):.1f} turns, {row.seated}"}


def expert_table(games: int) -> Figures:
    best = sf.solve()
    players: list[Any] = [sf.table.Expert(best.rules, 4, solution=best), best, best, best]
    sf.simulate(players, games=100, seed=0, play_on=False)
    return timed(lambda: sf.simulate(players, games=games, seed=1, play_on=False))[1]


def expert_advice() -> Figures:
    """The median seconds, over the positions of a game of four."""
    expert = sf.table.Expert(sf.Rules(), 4)
    played = sf.simulate([expert] * 4, games=1, seed=1, play_on=False).game(0)
    tables = [played.opening.replay(played.record[:turns]) for turns in range(len(played.record))]
    times = [
        timed(functools.partial(lambda at: list(expert.advise(at)), each))[1] for each in tables
    ]
    return {"seconds": statistics.median(each["seconds"] for each in times)}
