"""A slow solver for the aims. It shares no method with the fast one: each is a linear program.

The optimum is the largest v with v <= cost + growth * W(after the choice) for every choice.
"""

import math

import numpy as np
from scipy import optimize, sparse

from superfarmer_math.game import roll, turn
from tests.naive import SPECIES, all_herds, naive_values, reachable


def naive_costs(rules, turn=1, fox=0, wolf=0, lost=0, **never):
    def toll(taken):
        worth = rules.worth_of(taken.to_fox + taken.to_wolf)
        return fox * _raids(taken.to_fox) + wolf * _raids(taken.to_wolf) + lost * worth, True

    return _largest(rules, _sure(rules, never), turn, 1, toll, None, never)


def naive_risks(rules, aversion, among=None, **never):
    """None if a herd `among` these, by default those sure to win, has an infinite value."""
    growth, herds = math.exp(aversion), _sure(rules, never) if aversion > 0 else all_herds(rules)
    values = _largest(rules, among or herds, (growth - 1) / aversion, growth, None, None, never)
    if values is None:
        return None
    means = {herd: 1 + aversion * value for herd, value in values.items()}
    return {h: math.log(mean) / aversion if mean > 1e-9 else math.inf for h, mean in means.items()}


def naive_unraided(rules, predator=None, **never):
    def toll(taken):
        raided = {"fox": _raids(taken.to_fox), "wolf": _raids(taken.to_wolf)}
        ends = raided.get(predator, any(raided.values()))
        return ends, not ends

    failing = _largest(rules, all_herds(rules), 0, 1, toll, 1, never)
    return {herd: 1 - chance for herd, chance in failing.items()}


def _raids(taken):
    return any(taken[name] for name in SPECIES)


def _sure(rules, never):
    return [herd for herd, turns in naive_values(rules, **never).items() if turns < math.inf]


def _largest(rules, herds, cost, growth, toll, most, never):
    """`toll` gives a roll's cost and whether the game goes on. Herds left out are worth inf."""
    herds, outcomes = {h for h in herds if not rules.has_won(h)}, roll.outcomes(rules)
    columns, entries, limits = {}, [], []

    def at_most(name, limit, terms):
        for each, weight in [(name, -1), *terms]:
            entries.append((len(limits), columns.setdefault(each, len(columns)), -weight))
        limits.append(limit)

    def landings(herd, dice):
        for joker in roll.joker_choices(dice) if herd.badger else [None]:
            step = turn.after_roll(rules, herd, dice, joker, rules.box.counts)
            taken = roll.rolled(rules, herd, dice, joker, rules.box.counts)
            paid, goes_on = toll(taken) if toll else (0, True)
            if step.won or not goes_on:
                yield paid, []
            elif step.herd in herds:
                yield paid, [(step.herd, 1)]

    safe = set()
    for herd in all_herds(rules):
        options = {dice: list(landings(herd, dice)) for dice in outcomes}
        if all(options.values()) and not turn.begin(rules, herd).won:
            safe.add(herd)
            for dice, each in options.items():
                for paid, terms in each:
                    at_most((herd, dice), paid, terms)
            total = sum(outcomes.values())
            at_most((herd,), 0, [((herd, dice), ways / total) for dice, ways in outcomes.items()])
    for herd in sorted(herds):
        for left in reachable(rules, herd, **never):
            if turn.begin(rules, left).won:
                at_most(herd, cost, [])
            elif left in safe:
                at_most(herd, cost, [((left,), growth)])
    values = {herd: 0.0 if rules.has_won(herd) else math.inf for herd in all_herds(rules)}
    if not herds:
        return values
    rows, places, weights = zip(*entries, strict=True)
    found = optimize.linprog(
        -np.array([name in herds for name in columns], float),
        sparse.csr_array((np.array(weights, float), (rows, places))),
        np.array(limits, float),
        bounds=(0, most),
        options={"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10},
    )
    return values | {herd: found.x[columns[herd]] for herd in herds} if found.success else None
