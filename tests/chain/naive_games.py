"""Games walked turn by turn through `game/turn.py`, and questions about them in plain fractions."""

import math
from fractions import Fraction

from hypothesis import strategies as st

from superfarmer_math import Herd, Transition, evaluate
from superfarmer_math.chain.transition import played
from superfarmer_math.game import roll, turn
from superfarmer_math.strategies import by_turn, mix
from tests.random_play import ArbitraryPlay
from tests.random_rules import SPECIES, small_rules


def ways_of(rules, play, herd):
    """Each transition from a herd, with its chance."""
    box = rules.box.counts
    exchange = None if turn.begin(rules, herd).won else played(rules, herd, play(herd))
    step = turn.after_exchange(rules, herd, exchange, box)
    if step.won:
        way = herd, exchange, step.herd, None, step.fills, Herd(), 0, (), step.herd, True
        yield Transition(*way), Fraction(1)
        return
    outcomes = roll.outcomes(rules)
    for dice, ways in outcomes.items():
        joker = play.best_joker(step.herd, *dice) if herd.badger else None
        end = turn.play_turn(rules, herd, exchange, dice, joker, box)
        if all(
            turn.play_turn(rules, herd, exchange, dice, other, box) == end
            for other in roll.joker_choices(dice)
        ):
            joker = None
        _, fox, wolf = roll.rolled(rules, step.herd, dice, joker, box)
        takers = {"fox": fox, "wolf": wolf}
        raiders = tuple(who for who, took in takers.items() if any(took[s] for s in SPECIES))
        losses = fox + wolf, rules.worth_of(fox + wolf), raiders
        way = herd, exchange, step.herd, dice, end.fills or joker, *losses, end.herd, end.won
        yield Transition(*way), Fraction(ways, sum(outcomes.values()))


class Play:
    """One arbitrary play, mixed by `share` with another that changes after the first turn."""

    def __init__(self, rules, seed, share):
        self.rules, self.seed, self.share = rules, seed, share
        self.steady, *self.changing = (ArbitraryPlay(rules, seed + more) for more in range(3))
        self.changing[1].best_joker = self.changing[0].best_joker

    def chain(self):
        def changing(herd, number):
            return self.changing[number - 1](herd)

        changing.best_joker = self.changing[0].best_joker
        shares = {self.steady: 1 - self.share, by_turn(changing, 2): self.share}
        return evaluate(mix(shares) if self.share else self.steady, self.rules).chain()

    def naive(self):
        def edges(state):
            herd, number, won = state
            shares = (self.steady, 1 - self.share), (self.changing[number - 1], self.share)
            return [
                (way, share * chance, (way.after, 2 if self.share else 1, way.won))
                for play, share in shares
                if share and not won
                for way, chance in ways_of(self.rules, play, herd)
            ]

        return Naive((self.rules.start, 1, self.rules.has_won(self.rules.start)), edges)

    def __repr__(self):
        return f"Play({self.rules!r}, {self.seed}, {self.share!r})"


def shaped_plays(max_herds, **options):
    rules = small_rules(max_herds=max_herds, holding=True, **options)
    return st.builds(Play, rules, st.integers(0, 99), st.sampled_from([0, Fraction(1, 3), 1]))


class Naive:
    """`edges(state)` lists (transition, chance, next state), and is empty where a game is over."""

    def __init__(self, start, edges):
        self.start, self.edges, waiting = start, {}, [start]
        while waiting:
            if (state := waiting.pop()) not in self.edges:
                self.edges[state] = edges(state)
                waiting += [to for _, _, to in self.edges[state]]

    def leading_to(self, targets):
        found = set(targets)
        while new := {
            state
            for state, edges in self.edges.items()
            if state not in found and any(to in found for _, _, to in edges)
        }:
            found |= new
        return found

    def totals(self, gain):
        """Each state's expected sum of gain(transition, next state), or None if it diverges."""
        gains = {s: [p * gain(way, to) for way, p, to in own] for s, own in self.edges.items()}
        live = self.leading_to(state for state, own in gains.items() if any(own))
        if not live <= self.leading_to(self.edges.keys() - live):
            return None
        rows = {state: {None: sum(gains[state])} for state in live}
        for state in live:
            for _, chance, to in self.edges[state]:
                if to in live:
                    rows[state][to] = rows[state].get(to, 0) + chance
        for state, row in rows.items():  # Gauss and Jordan's elimination.
            leaving = 1 - row.pop(state, 0)
            row.update({to: Fraction(weight) / leaving for to, weight in row.items()})
            for other in rows.values():
                if factor := other.pop(state, 0):
                    other.update({to: other.get(to, 0) + factor * w for to, w in row.items()})
        return {state: rows[state][None] if state in live else 0 for state in self.edges}

    def mean(self, amount):
        totals = self.totals(lambda way, to: amount(way))
        return totals[self.start] if totals else math.inf

    def covariance(self, first, second):
        """Each turn adds the product of its two surprises."""
        means = [self.totals(lambda way, to, each=each: each(way)) for each in (first, second)]

        def surprises(state):
            return [
                (
                    math.prod(
                        a(way) + m[to] - m[state]
                        for a, m in zip((first, second), means, strict=True)
                    ),
                    p,
                    to,
                )
                for way, p, to in self.edges[state]
            ]

        return Naive(self.start, surprises).mean(lambda product: product)

    def chances(self, event, before=lambda way: False):
        """The chance of the event from each state that a game can be in before it."""

        def edges(state):
            own = self.edges.get(state, [])
            return [(way, p, "over" if event(way) or before(way) else to) for way, p, to in own]

        return Naive(self.start, edges).totals(lambda way, to: bool(event(way)) > bool(before(way)))

    def chance(self, event, before=lambda way: False):
        return self.chances(event, before)[self.start]

    def within(self, event, turns):
        waiting, chance = {self.start: 1}, 0
        for _ in range(turns):
            before, waiting = waiting, {}
            for state, mass in before.items():
                for way, step, to in self.edges[state]:
                    if event(way):
                        chance += mass * step
                    else:
                        waiting[to] = waiting.get(to, 0) + mass * step
        return chance

    def at_most(self, amount, most):
        """The chance that the sum stays at or below `most`."""

        def edges(state):
            own, left = self.edges[state[0]] if state[1] >= 0 else [], state[1]
            return [(left < amount(way), p, (to, left - amount(way))) for way, p, to in own]

        return 1 - Naive((self.start, most), edges).mean(lambda passes: passes)

    def given(self, event, happens):
        """None if there are no such games."""
        chances = self.chances(event)

        def met(state, happened):
            chance = 1 if happened else chances[state]
            return chance if happens else 1 - chance

        def edges(state):
            own = [
                (way, p, (to, state[1] or bool(event(way)))) for way, p, to in self.edges[state[0]]
            ]
            return [(way, p * met(*to) / met(*state), to) for way, p, to in own if met(*to)]

        return Naive((self.start, False), edges) if met(self.start, False) else None
