"""A proof is about a function, so a strategy under judgement must answer consistently."""

from __future__ import annotations

from collections import Counter

import numpy as np

from superfarmer_math.chain.state_space import NONE, StateSpace
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Counts, Herd, from_counts
from superfarmer_math.model.answers import Chance, Lottery, as_objects, describe
from superfarmer_math.model.herds import Herds, as_array, wins
from superfarmer_math.model.policy import Choices, PlayerFailed, Policy, Positions
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.support.arrays import Integers
from superfarmer_math.support.errors import StrategyError

_Answer = list[tuple[Exchange | None, Chance, int]]
"""One herd's choices: the exchange, the chance and the part of each."""

_Roll = tuple[int, int, Counts, int]
"""A question about the joker: the turn, the part, the herd and the outcome."""

_ASKED_AGAIN, _MOST_REPEATS = 1_000, 20
_GAMES, _MOST_TURNS = 500, 100
_ASKED_IN_GAMES, _MOST_IN_GAMES = 3_000, 200


class Remembered(Policy):
    """A solo policy that is put each question only once, until `ask_again` checks a sample.

    Most answers are in the first chain, which is not copied. Exchanges are given as objects.
    """

    def __init__(self, policy: Policy) -> None:
        self._policy, self.rules = policy, policy.rules
        self.steady_from, self.parts = policy.steady_from, policy.parts
        self._first: StateSpace | None = None
        self._later: dict[tuple[Counts, int], _Answer] = {}
        self._jokers: dict[_Roll, int] = {}
        self._checked_jokers = 0

    def exchanges(self, at: Positions) -> Choices:
        if (first := self._first) is None:
            return self._ask(at)
        keys = list(zip(zip(*at.herds.T.tolist(), strict=True), at.turns.tolist(), strict=True))
        states = np.array([first.place_of.get(key, NONE) for key in keys])
        known, later = np.flatnonzero(states != NONE), np.flatnonzero(states == NONE).tolist()
        if new := [row for row in later if keys[row] not in self._later]:
            answers = _by_position(self._ask(at.take(np.array(new))))
            self._later.update(zip((keys[row] for row in new), answers, strict=True))
        choices = _choices_in(first, states[known])
        choices = choices._replace(owner=known[choices.owner])
        if not later:
            return choices
        rows = [(row, *choice) for row in later for choice in self._later[keys[row]]]
        owner, exchanges, chances, parts = zip(*rows, strict=True)
        rest = Choices(np.array(owner), as_objects(exchanges), as_objects(chances), np.array(parts))
        return Choices.joined([choices, rest])

    def lottery(self, herd: Herd, turn: int) -> Lottery:
        """The chance of each exchange of one herd that has not won."""
        if self._first and (state := self._first.place_of.get((herd.counts, turn))) is not None:
            return self._first.choices.lottery(self._first.choices_of(state))
        return self.exchanges(Positions.alone(self.rules.box, as_array(herd), turn)).lottery()

    def jokers(self, at: Positions, outcomes: Integers) -> Integers:
        if not self._policy.own_joker:
            return self._policy.jokers(at, outcomes)
        rolls = _rolls(at.turns, at.parts, at.herds, outcomes)
        new = [roll for roll in dict.fromkeys(rolls) if roll not in self._jokers]
        self._jokers.update(zip(new, self._cases(new), strict=True))
        return np.array([self._jokers[roll] for roll in rolls])

    def ask_again(self, space: StateSpace) -> None:
        """Raises `PlayerFailed` unless a sample of this chain's answers comes out the same."""
        choices, outcomes = _sampled_turns(space)
        self._exchanges_again(space, space.choices.owner[choices])
        if new := list(self._jokers)[self._checked_jokers :]:
            rolling = space.afterstate_of[choices] != NONE
            choices, made = choices[rolling], space.choices
            course = space.turns[made.owner[choices]], made.part[choices]
            herds = space.afterstates[space.afterstate_of[choices]]
            met = _rolls(*course, herds, outcomes[rolling])
            number_of = {roll: number for number, roll in enumerate(new)}
            numbers = np.array([number_of[roll] for roll in met if roll in number_of], np.int64)
            self._jokers_again([new[number] for number in _sample(np.arange(len(new)), numbers)])
        self._first, self._checked_jokers = self._first or space, len(self._jokers)

    def _exchanges_again(self, space: StateSpace, met: Integers) -> None:
        was_asked = ~space.won & ~wins(self.rules, space.herds)
        if not len(states := _sample(np.flatnonzero(was_asked), met[was_asked[met]])):
            return
        at = Positions.alone(self.rules.box, space.herds[states], space.turns[states])
        firsts, agains = _choices_in(space, states), self._ask(at)
        if all(old.tolist() == new.tolist() for old, new in zip(firsts, agains, strict=True)):
            return
        for row, pair in enumerate(zip(_by_position(firsts), _by_position(agains), strict=True)):
            if Counter(pair[0]) != Counter(pair[1]):  # The order of a mapping does not matter.
                raise at.failure(row, _changed(*(describe(y[:2] for y in x) for x in pair)))

    def _jokers_again(self, rolls: list[_Roll]) -> None:
        cases = roll_table(self.rules).cases
        for roll, case in zip(rolls, self._cases(rolls), strict=True):
            if (first := cases[self._jokers[roll]]) != cases[case]:
                fault = _changed(first.joker, cases[case].joker)
                raise PlayerFailed(0, roll[0], 0, from_counts(roll[2]), fault, dice=first.dice)

    def _ask(self, at: Positions) -> Choices:
        choices = self._policy.exchanges(at)
        return choices._replace(exchange=choices.objects(self.rules))

    def _cases(self, rolls: list[_Roll]) -> list[int]:
        if not rolls:
            return []
        turns, parts, herds, outcomes = map(np.array, zip(*rolls, strict=True))
        at = Positions.alone(self.rules.box, herds, turns)._replace(parts=parts)
        cases: list[int] = self._policy.jokers(at, outcomes).tolist()
        return cases


def _rolls(turns: Integers, parts: Integers, herds: Herds, outcomes: Integers) -> list[_Roll]:
    counts = zip(*herds.T.tolist(), strict=True)
    return list(zip(turns.tolist(), parts.tolist(), counts, outcomes.tolist(), strict=True))


def _choices_in(space: StateSpace, states: Integers) -> Choices:
    """The choices of these states, as if each had been asked in turn."""
    owner = space.choices.owner
    first, end = owner.searchsorted(np.array([states, states + 1], owner.dtype))
    position = np.repeat(np.arange(len(states)), end - first)
    rows = end[position] - np.cumsum(end - first)[position] + np.arange(len(position))
    return Choices(position, *(column[rows] for column in space.choices[1:]))


def _by_position(choices: Choices) -> list[_Answer]:
    answers: list[_Answer] = [[] for _ in range(choices.owner[-1] + 1)]
    for owner, *choice in zip(*(column.tolist() for column in choices), strict=True):
        answers[owner].append(tuple(choice))
    return answers


def _sample(questions: Integers, met: Integers) -> Integers:
    """Some of the numbered questions, spread over them all, and then some that games `met`.

    Few questions are each put many times. Of many, the earliest matter most and are all put. Of
    those that were met, no single one takes all the room.
    """
    random, early = np.random.default_rng(0), _ASKED_AGAIN // 4
    if len(questions) > _ASKED_AGAIN:
        late = random.choice(questions[early:], _ASKED_AGAIN - early, replace=False)
        spread = np.append(questions[:early], late)
    else:  # Shuffled, or a strategy that counts its calls could keep in step.
        spread = random.permutation(np.tile(questions, _MOST_REPEATS)[:_ASKED_AGAIN])
    distinct, times = np.unique(met, return_counts=True)
    capped = distinct.repeat(np.minimum(times, _MOST_IN_GAMES))
    return np.append(spread, random.permutation(capped)[:_ASKED_IN_GAMES])


def _sampled_turns(space: StateSpace) -> tuple[Integers, Integers]:
    """The choice and the outcome of each turn of some games on the chain."""
    random, weights = np.random.default_rng(0), space.table.weights
    counts = np.bincount(space.choices.owner, minlength=len(space.herds))
    ends, begins = counts.cumsum(), np.append(0, space.chances.cumsum())
    draws = counts.max() > 1
    outcomes = random.choice(len(weights), (_MOST_TURNS, _GAMES), p=weights / weights.sum())
    states, made, rolled = np.zeros(_GAMES, np.intp), [], []
    for row in outcomes:
        states = states[~space.won[states]]
        choices = ends[states] - 1
        if draws:
            drawn = begins[choices + 1 - counts[states]] + random.random(len(states))
            choices = np.minimum(begins.searchsorted(drawn, "right") - 1, choices)
        made.append(choices)
        rolled.append(row[: len(choices)])
        afterstates = space.afterstate_of[choices]
        if not len(states := space.rows[afterstates, rolled[-1]][afterstates != NONE]):
            break
    return np.concatenate(made), np.concatenate(rolled)


def _changed(first: object, again: object) -> StrategyError:
    return StrategyError(
        f"It returned {first}, and {again} when asked again. It must give the same answer "
        "each time. To choose at random, return a mapping of chances or use strategies.mix; to "
        "count turns, use strategies.by_turn. Or sample the strategy with simulate()."
    )
