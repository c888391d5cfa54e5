"""Puts questions to a strategy under judgement: each only once, and then a sample again."""

from __future__ import annotations

import functools
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np

from superfarmer_math.chain.reachable import JokerOf
from superfarmer_math.chain.state_space import NONE, StateSpace
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Counts, Herd, from_counts
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.rules import read_joker
from superfarmer_math.model.answers import Chance, Choices, as_objects, told
from superfarmer_math.model.herds import Herds, as_herds, wins
from superfarmer_math.strategies.policy import Joker, Policy, Unplayable
from superfarmer_math.support.arrays import Integers
from superfarmer_math.support.checks import quoted
from superfarmer_math.support.errors import BadInput, StrategyError

_Question = TypeVar("_Question")
_Answer = list[tuple[Exchange | None, Chance, int]]
"""One herd's choices: the exchange, the chance and the part of each."""

_ASKED_AGAIN, _MOST_REPEATS = 1_000, 20
_GAMES, _MOST_TURNS = 500, 100
_ASKED_IN_GAMES, _MOST_IN_GAMES = 3_000, 200


class Questions:
    """A `Play` that remembers. Most answers are in the first chain, which is not copied."""

    def __init__(self, policy: Policy) -> None:
        self._policy, self.steady_from, self.parts = policy, policy.steady_from, len(policy.parts)
        self._first: StateSpace | None = None
        self._later: dict[tuple[Counts, int], _Answer] = {}
        self._jokers: dict[tuple[int, int, Herd, Dice], str | None] = {}
        self._checked_later = self._checked_jokers = 0

    def choices(self, herds: Herds, turn: int) -> Choices:
        """The choices of (n, 8) different herds, of which there is at least one."""
        if (first := self._first) is None:
            return self._ask(herds, turn)
        keys = [(counts, turn) for counts in zip(*herds.T.tolist(), strict=True)]
        new = [n for n, key in enumerate(keys) if not (key in self._later or key in first.place_of)]
        if new:
            answers = _by_herd(self._ask(herds[new], turn))
            self._later.update(zip((keys[n] for n in new), answers, strict=True))
        answers = [self._later.get(key) or _answer_in(first, first.place_of[key]) for key in keys]
        exchanges, chances, parts = zip(*(each for own in answers for each in own), strict=True)
        owner = np.repeat(np.arange(len(keys)), list(map(len, answers)))
        return Choices(owner, as_objects(exchanges), as_objects(chances), np.array(parts))

    def joker_in(self, part: int, turn: int) -> JokerOf | None:
        """A part's own use of the joker in this turn, or None if it has the default."""
        own = self._policy.joker_function(part, turn)
        return functools.partial(self._joker, own, part, turn) if own else None

    def ask_again(self, space: StateSpace) -> None:
        """A proof is about a function, so a sample of the new answers must come out the same.

        One part of the sample is spread over them all. The other is where games spend their turns.
        """
        new_jokers = list(self._jokers)[self._checked_jokers :]
        choices, outcomes = _sampled_turns(space)
        met = space.choices.owner[choices]
        if self._first is None:
            states: list[int] = _sample(np.flatnonzero(~wins(space.rules, space.herds)))
            states += _thinned(met[~wins(space.rules, space.herds[met])].tolist())
            known = {
                s: (space.herds[s], int(space.turns[s]), _answer_in(space, s)) for s in {*states}
            }
            asked = [known[state] for state in states]
        else:
            new = list(self._later)[self._checked_later :]
            keys = zip(
                map(tuple, space.herds[met].tolist()), space.turns[met].tolist(), strict=True
            )
            chosen = _sample(new) + _thinned(filter(set(new).__contains__, keys))
            asked = [(np.array(key[0]), key[1], self._later[key]) for key in chosen]
        # Turn by turn, because a plan may have to compute a turn's table anew.
        for turn in sorted({turn for _, turn, _ in asked}):
            herds = np.array([herd for herd, own, _ in asked if own == turn])
            firsts = [first for _, own, first in asked if own == turn]
            answers = _by_herd(self._ask(herds, turn))
            for place, (first, again) in enumerate(zip(firsts, answers, strict=True)):
                if first != again and Counter(first) != Counter(again):
                    who = f"{self._where(as_herds(herds)[place], turn)} the strategy"
                    raise _changed(who, *(told(each[:2] for each in x) for x in (first, again)))
        rolls = _rolls_of(space, choices, outcomes) if new_jokers else []
        jokers = _sample(new_jokers) + _thinned(filter(set(new_jokers).__contains__, rolls))
        for key in sorted(jokers, key=lambda key: key[1]):
            part, turn, herd, dice = key
            joker = self._ask_joker(self._policy.joker_function(part, turn), turn, herd, dice)
            if joker != self._jokers[key]:
                raise _changed(self._rolling(herd, dice, turn), self._jokers[key], joker)
        self._first = self._first or space
        self._checked_later, self._checked_jokers = len(self._later), len(self._jokers)

    def _ask(self, herds: Herds, turn: int) -> Choices:
        try:
            return self._policy.choices(herds, turn)
        except Unplayable as fault:
            where = self._where(from_counts(tuple(herds[fault.place].tolist())), turn)
            if fault.raised:
                message = f"{where} the strategy raised {_named(fault.cause)}"
                raise StrategyError(message) from fault.cause
            raise StrategyError(f"{where} the answer cannot be played. {fault.cause}") from None

    def _joker(self, own: Joker, part: int, turn: int, herd: Herd, dice: Dice) -> str | None:
        if (key := (part, turn, herd, dice)) not in self._jokers:
            self._jokers[key] = self._ask_joker(own, turn, herd, dice)
        return self._jokers[key]

    def _ask_joker(self, own: Joker | None, turn: int, herd: Herd, dice: Dice) -> str | None:
        assert own is not None
        try:
            answer = own(herd, *dice)
        except Exception as error:
            who = self._rolling(herd, dice, turn)
            raise StrategyError(f"{who} raised {_named(error)}") from error
        try:
            return read_joker(herd, dice, answer)
        except BadInput as error:
            who = self._rolling(herd, dice, turn)
            raise StrategyError(f"{who} returned {quoted(answer)}. {error}") from None

    def _where(self, herd: Herd, turn: int) -> str:
        return f"For the herd {herd!r}{f' in turn {turn}' * (self.steady_from > 1)}"

    def _rolling(self, herd: Herd, dice: Dice, turn: int) -> str:
        return (
            f"{self._where(herd, turn)} and a roll of {dice[0]} and {dice[1]}, the joker function"
        )


def _by_herd(choices: Choices) -> list[_Answer]:
    answers: list[_Answer] = [[] for _ in range(choices.owner[-1] + 1)]
    for owner, *choice in zip(*(column.tolist() for column in choices), strict=True):
        answers[owner].append(tuple(choice))
    return answers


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
        rollers, rolled = space.roller_of[choices], rolled[: len(choices)]
        if not len(states := space.rows[rollers, rolled][rollers != NONE]):
            break
    choices, outcomes = np.hstack(turns)
    return choices, outcomes


def _rolls_of(
    space: StateSpace, choices: Integers, outcomes: Integers
) -> Iterable[tuple[int, int, Herd, Dice]]:
    """What a joker function would be asked in these turns: the part, turn, herd and dice."""
    rolling = space.roller_of[choices] != NONE
    choices, cases = choices[rolling], space.table.first_case[outcomes[rolling]]
    return zip(
        space.choices.part[choices].tolist(),
        space.turns[space.choices.owner[choices]].tolist(),
        as_herds(space.rollers[space.roller_of[choices]]),
        (space.table.cases[case].dice for case in cases.tolist()),
        strict=True,
    )


def _thinned(met: Iterable[_Question]) -> list[_Question]:
    """A fair sample of the questions that games met, in which no single one takes all the room."""
    capped = Counter({each: min(times, _MOST_IN_GAMES) for each, times in Counter(met).items()})
    return random.Random(0).sample(list(capped.elements()), min(capped.total(), _ASKED_IN_GAMES))


def _changed(who: str, first: object, again: object) -> StrategyError:
    return StrategyError(
        f"{who} returned {first}, and {again} when asked again. It must give the same answer "
        "each time. To choose at random, return a mapping of chances or use strategies.mix; to "
        "count turns, use strategies.by_turn. Or sample the strategy with simulate()."
    )


def _named(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"
