"""A proof is about a function, so a strategy under judgement must answer consistently."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np

from superfarmer_math.chain.state_space import NONE, StateSpace
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Counts, from_counts
from superfarmer_math.model.answers import Chance, as_objects, describe
from superfarmer_math.model.herds import Herds, wins
from superfarmer_math.model.policy import Choices, PlayerFailed, Policy, Positions
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.support.arrays import Integers
from superfarmer_math.support.errors import StrategyError

_Question = TypeVar("_Question")
_Answer = list[tuple[Exchange | None, Chance, int]]
"""One herd's choices: the exchange, the chance and the part of each."""

_Roll = tuple[int, int, Counts, int]
"""A question about the joker: the turn, the part, the herd and the outcome."""

_ASKED_AGAIN, _MOST_REPEATS = 1_000, 20
_GAMES, _MOST_TURNS = 500, 100
_ASKED_IN_GAMES, _MOST_IN_GAMES = 3_000, 200


class Remembered(Policy):
    """A solo policy that is put each question only once, until `ask_again` checks a sample.

    Most answers are in the first chain, which is not copied.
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
            return self._policy.exchanges(at)
        keys = list(zip(zip(*at.herds.T.tolist(), strict=True), at.turns.tolist(), strict=True))
        new = [n for n, key in enumerate(keys) if not (key in self._later or key in first.place_of)]
        if new:
            answers = self._answers(at.take(np.array(new)))
            self._later.update(zip((keys[n] for n in new), answers, strict=True))
        answers = [self._later.get(key) or _answer_in(first, first.place_of[key]) for key in keys]
        exchanges, chances, parts = zip(*(each for own in answers for each in own), strict=True)
        owner = np.repeat(np.arange(len(keys)), list(map(len, answers)))
        return Choices(owner, as_objects(exchanges), as_objects(chances), np.array(parts))

    def jokers(self, at: Positions, outcomes: Integers) -> Integers:
        if not self._policy.own_joker:
            return self._policy.jokers(at, outcomes)
        rolls = _rolls(at.turns, at.parts, at.herds, outcomes)
        new = [roll for roll in dict.fromkeys(rolls) if roll not in self._jokers]
        self._jokers.update(zip(new, self._cases(new), strict=True))
        return np.array([self._jokers[roll] for roll in rolls])

    def ask_again(self, space: StateSpace) -> None:
        """Raises `PlayerFailed` unless a sample of this chain's answers comes out the same.

        One part of the sample is spread over them all. The other is where games spend their turns.
        """
        choices, outcomes = _sampled_turns(space)
        self._exchanges_again(space, space.choices.owner[choices])
        if new := list(self._jokers)[self._checked_jokers :]:
            rolling = space.afterstate_of[choices] != NONE
            choices, made = choices[rolling], space.choices
            course = space.turns[made.owner[choices]], made.part[choices]
            met = _rolls(
                *course, space.afterstates[space.afterstate_of[choices]], outcomes[rolling]
            )
            self._jokers_again(_sample(new) + _thinned(filter(set(new).__contains__, met)))
        self._first, self._checked_jokers = self._first or space, len(self._jokers)

    def _exchanges_again(self, space: StateSpace, met: Integers) -> None:
        was_asked = ~wins(self.rules, space.herds)
        states: list[int] = _sample(np.flatnonzero(was_asked))
        if not (states := states + _thinned(met[was_asked[met]].tolist())):
            return
        firsts = {state: _answer_in(space, state) for state in set(states)}
        at = Positions.alone(self.rules.box, space.herds[states], space.turns[states])
        for row, (state, again) in enumerate(zip(states, self._answers(at), strict=True)):
            if (first := firsts[state]) != again and Counter(first) != Counter(again):
                raise at.failure(
                    row, _changed(*(describe(y[:2] for y in x) for x in (first, again)))
                )

    def _jokers_again(self, rolls: list[_Roll]) -> None:
        cases = roll_table(self.rules).cases
        for roll, case in zip(rolls, self._cases(rolls), strict=True):
            if (first := cases[self._jokers[roll]]) != cases[case]:
                fault = _changed(first.joker, cases[case].joker)
                raise PlayerFailed(0, roll[0], 0, from_counts(roll[2]), fault, dice=first.dice)

    def _answers(self, at: Positions) -> list[_Answer]:
        choices = self._policy.exchanges(at)
        columns = choices._replace(exchange=choices.objects(self.rules))
        answers: list[_Answer] = [[] for _ in at.games]
        for owner, *choice in zip(*(column.tolist() for column in columns), strict=True):
            answers[owner].append(tuple(choice))
        return answers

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


def _answer_in(space: StateSpace, state: int) -> _Answer:
    own = space.choices_of(state)
    return list(zip(*(column[own].tolist() for column in space.choices[1:]), strict=True))


def _sample(questions: Sequence[_Question] | Herds) -> list[_Question]:
    """Few questions are each put many times. Of many, the earliest matter most and are all put."""
    chance, early, count = random.Random(0), _ASKED_AGAIN // 4, len(questions)
    if count > _ASKED_AGAIN:
        places = [*range(early), *chance.sample(range(early, count), _ASKED_AGAIN - early)]
    else:
        places = (list(range(count)) * _MOST_REPEATS)[:_ASKED_AGAIN]
        chance.shuffle(places)  # Or a strategy that counts its calls could keep in step.
    return [questions[place] for place in places]


def _sampled_turns(space: StateSpace) -> tuple[Integers, Integers]:
    """The choice and the outcome of each turn of some games on the chain."""
    chance, owner, weights = np.random.default_rng(0), space.choices.owner, space.table.weights
    begins = np.append(0, space.chances.cumsum())
    outcomes = chance.choice(len(weights), (_MOST_TURNS, _GAMES), p=weights / weights.sum())
    states, turns = np.zeros(_GAMES, owner.dtype), []
    for rolled in outcomes:
        states = states[~space.won[states]]
        first, end = owner.searchsorted([states, states + 1])
        drawn = begins.searchsorted(begins[first] + chance.random(len(states)), "right") - 1
        choices = np.minimum(drawn, end - 1)
        turns.append(np.stack([choices, rolled[: len(choices)]]))
        afterstates, rolled = space.afterstate_of[choices], rolled[: len(choices)]
        if not len(states := space.rows[afterstates, rolled][afterstates != NONE]):
            break
    choices, outcomes = np.hstack(turns)
    return choices, outcomes


def _thinned(met: Iterable[_Question]) -> list[_Question]:
    """A fair sample of the questions that games met, in which no single one takes all the room."""
    capped = Counter({each: min(times, _MOST_IN_GAMES) for each, times in Counter(met).items()})
    return random.Random(0).sample(list(capped.elements()), min(capped.total(), _ASKED_IN_GAMES))


def _changed(first: object, again: object) -> StrategyError:
    return StrategyError(
        f"It returned {first}, and {again} when asked again. It must give the same answer "
        "each time. To choose at random, return a mapping of chances or use strategies.mix; to "
        "count turns, use strategies.by_turn. Or sample the strategy with simulate()."
    )
