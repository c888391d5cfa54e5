"""A slow solver to test the fast one against. It uses only the public methods of `Rules`."""

import functools
import itertools
import math

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from superfarmer_math import Herd

SPECIES = ("rabbit", "sheep", "pig", "cow", "horse")
WON = "won"


def all_herds(rules):
    """Every herd of the rules, with and without the badger."""
    limits = (*rules.box.counts[:7], int(rules.badger))
    return [Herd(*counts) for counts in itertools.product(*(range(n + 1) for n in limits))]


def reachable(rules, herd, others=Herd(), never_get=(), never_give=()):  # noqa: B008
    """Each herd that a turn's exchanges can leave, with the fewest that it takes."""
    fewest, waiting = {herd: 0}, [herd]
    for held in waiting:
        won = rules.has_won(held) or rules.wins_with_joker(held)
        if not won and fewest[held] != rules.exchanges_per_turn:
            for after in _one_exchange_on(rules, held, others, never_get, never_give):
                if after not in fewest:
                    fewest[after] = fewest[held] + 1
                    waiting.append(after)
    return fewest


@functools.lru_cache(maxsize=4096)
def _one_exchange_on(rules, herd, others, never_get, never_give):
    return [
        rules.after_exchange(herd, exchange, others=others)
        for exchange in rules.legal_exchanges(herd, others=others)
        if not any(exchange.get[name] for name in never_get)
        and not any(exchange.give[name] for name in never_give)
    ]


def naive_values(rules, never_get=(), never_give=()):
    """The least expected turns of every herd, or `math.inf` where a win is not certain."""
    return dict(_least_turns(rules, tuple(never_get), tuple(never_give)))


@functools.lru_cache(maxsize=4)
def _least_turns(rules, never_get, never_give):
    exchanges, rolls = _game(rules, never_get, never_give)
    exchange_of, results_of = _sure_policy(exchanges, rolls)
    while True:
        values = dict.fromkeys(exchanges, math.inf) | _evaluated(exchange_of, results_of, rolls)
        rolling = {
            herd: sum(ways * min(map(values.get, results)) for ways, results in outcomes)
            / _total(outcomes)
            for herd, outcomes in rolls.items()
        }
        before = dict(exchange_of), dict(results_of)
        for herd, chosen in exchange_of.items():
            exchange_of[herd] = _improved(chosen, exchanges[herd], rolling)
        for herd, chosen in results_of.items():
            results_of[herd] = [
                _improved(result, results, values)
                for result, (_, results) in zip(chosen, rolls[herd], strict=True)
            ]
        if (exchange_of, results_of) == before:
            return {herd: values.get(herd.counts, 0.0) for herd in all_herds(rules)}


def naive_chances(rules, turns):
    """For n from 0 to `turns`, every herd's best chance of winning within n turns."""
    exchanges, rolls = _game(rules, (), ())
    chances = [dict.fromkeys(exchanges, 0.0) | {WON: 1.0}]
    for _ in range(turns):
        rolling = {
            herd: sum(ways * max(map(chances[-1].get, results)) for ways, results in outcomes)
            / _total(outcomes)
            for herd, outcomes in rolls.items()
        }
        best = {herd: max(map(rolling.get, options)) for herd, options in exchanges.items()}
        chances.append(best | {WON: 1.0})
    herds = all_herds(rules)
    return [{herd: chance.get(herd.counts, 1.0) for herd in herds} for chance in chances]


def naive_lengths(rules, costs, never_get=(), never_give=()):
    """Every herd's least mean of `costs[turns]`, which go on rising by their last step."""
    exchanges, rolls = _game(rules, tuple(never_get), tuple(never_give))
    last, turns = costs[-1] - costs[-2], naive_values(rules, never_get, never_give)
    values = {herd.counts: costs[-1] + (last and last * turns[herd]) for herd in turns}
    for cost in reversed(costs[1:]):
        values[WON] = cost
        rolling = {
            herd: sum(ways * min(map(values.get, results)) for ways, results in outcomes)
            / _total(outcomes)
            for herd, outcomes in rolls.items()
        }
        values = {herd: min(map(rolling.get, options)) for herd, options in exchanges.items()}
    return {herd: values.get(herd.counts, costs[0]) for herd in turns}


@functools.lru_cache(maxsize=4)
def _game(rules, never_get, never_give):
    """What each unwon herd can exchange to, and what each can be left with by each roll.

    Herds are held as their counts from here on, which are quicker to look up.
    """

    def before_roll(herd):
        return WON if rules.has_won(herd) or rules.wins_with_joker(herd) else herd.counts

    def after_roll(herd, blue, orange, joker):
        after = rules.after_roll(herd, blue, orange, joker=joker)
        unused = herd.badger and joker is None
        joker_wins = unused and rules.wins_with_joker(after.replace(badger=1))
        return WON if rules.has_won(after) or joker_wins else after.counts

    def results(herd, blue, orange):
        jokers = [name for name in SPECIES if herd.badger and name in (blue, orange)]
        return [after_roll(herd, blue, orange, joker) for joker in [None, *jokers]]

    exchanges, rolls = {}, {WON: [(1, [WON])]}
    for herd in all_herds(rules):
        if rules.has_won(herd):
            continue
        left = reachable(rules, herd, never_get=never_get, never_give=never_give)
        exchanges[herd.counts] = list(dict.fromkeys(map(before_roll, left)))
        rolls[herd.counts] = [
            (blue_sides * orange_sides, results(herd, blue, orange))
            for blue, blue_sides in rules.blue_die.items()
            for orange, orange_sides in rules.orange_die.items()
        ]
    return exchanges, rolls


def _sure_policy(exchanges, rolls):
    """A policy that is sure to win, on all the herds that have one.

    From the win outwards, it takes the rolls that can come nearer and cannot leave the
    candidates. The herds that this reaches are the next candidates, until none drops out.
    """
    candidates = {WON, *exchanges}
    while True:
        safe = [
            herd
            for herd, outcomes in rolls.items()
            if all(candidates.intersection(results) for _, results in outcomes)
        ]
        reached, exchange_of, results_of = {WON}, {}, {}
        while True:
            for herd in safe:
                if herd not in results_of and any(reached.intersection(r) for _, r in rolls[herd]):
                    results_of[herd] = [
                        max(results, key=lambda result: (result in reached, result in candidates))
                        for _, results in rolls[herd]
                    ]
            nearer = {
                herd: option
                for herd, options in exchanges.items()
                if herd not in reached
                for option in options
                if option in results_of
            }
            if not nearer:
                break
            exchange_of |= nearer
            reached |= set(nearer)
        if reached == candidates:
            return exchange_of, results_of
        candidates = reached


def _evaluated(exchange_of, results_of, rolls):
    """The policy's expected turns, refined on whole weights so that slow games stay accurate."""
    number = {herd: index for index, herd in enumerate([WON, *exchange_of])}
    entries, totals = [(0, 0, 1)], [0]
    for herd, left in exchange_of.items():
        totals.append(_total(rolls[left]))
        entries.append((number[herd], number[herd], totals[-1]))
        for (ways, _), result in zip(rolls[left], results_of[left], strict=True):
            entries.append((number[herd], number[result], -ways))
    rows, columns, weights = zip(*entries, strict=True)
    system = sparse.csc_matrix((np.array(weights, float), (rows, columns)))
    factors, precise = splu(system), system.astype(np.longdouble)
    values = np.zeros(len(number), np.longdouble)
    for _ in range(4):
        values += factors.solve((totals - precise @ values).astype(float))
    return dict(zip(number, values.astype(float).tolist(), strict=True)) | {WON: 0.0}


def _improved(chosen, options, values):
    """The best option, but the chosen one on a tie, so that rounding cannot make a cycle."""
    best = min(options, key=values.get)
    return best if values[best] < values[chosen] * (1 - 1e-14) else chosen


def _total(outcomes):
    return sum(ways for ways, _ in outcomes)
