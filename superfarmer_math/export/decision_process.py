"""The solo game as a Markov decision process, in the DRN format of the Storm model checker."""

from __future__ import annotations

import math
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from superfarmer_math.chain.markov import MarkovChain
from superfarmer_math.chain.transition import Transition
from superfarmer_math.export.markov_chain import chain_text, read_labels
from superfarmer_math.game.checks import refuse_several_exchanges
from superfarmer_math.game.exchange import all_exchanges, may_ask, received
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.pieces import ANIMALS, BADGER, PIECES
from superfarmer_math.game.rules import Rules, as_rules
from superfarmer_math.model.herds import Herds, wins
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.solver.solved_play import SolvedPlay
from superfarmer_math.strategies.evaluation import Evaluation
from superfarmer_math.support import progress
from superfarmer_math.support.errors import BadInput, check_limit
from superfarmer_math.support.files import replacing

_MAX_DRN_HERDS = 2_000_000
_MAX_DRN_TRIALS = 5_000_000_000
_MAX_DRN_COUNT = 500
_CHUNK = 256
_WON = 0

_Numbers = NDArray[np.int64]


def drn(
    rules: Rules | MarkovChain | SolvedPlay | Evaluation,
    path: str | os.PathLike[str],
    *,
    labels: Mapping[str, Callable[[Transition], object]] | None = None,
) -> None:
    """Write a game, or one strategy's chain, in the DRN format of the Storm model checker.

    `Rules` give a decision process, in which `R{"turns"}min=? [F "won"]` is the best expected
    turns. It does not use the solver. An unwon herd has a state labelled `exchange`, which costs a
    turn, and one labelled `roll`; a state labelled `joker` chooses among the badger's uses. Each
    choice is named by its simplest exchange. A herd that can win at once has only that choice.

    A chain gives a Markov chain, in which `R{"turns"}=? [F "won"]` is its expected turns.

    Probabilities are exact fractions, unless the strategy's are floats or something is `given`.

    Parameters
    ----------
    rules : Rules, MarkovChain, solved play or Evaluation
        The game, or the chain. A `Solution` and its like stand for their `chain()`.
    path : str or path
        The file to write. An old one is replaced only once the new one is whole.
    labels : mapping from name to event, optional
        For a chain. With `{"raid": event}`, `P=? [F "raid"]` is `chance(event)`, and
        `R{"raid"}=? [F "won"]` is `mean(event)` if a win is sure.

    Raises
    ------
    TooLarge
        For rules, past 2 million herds, 5 billion pairs of a herd and an exchange, or 500 of one
        animal. For a chain, past 5 million transitions or 50 labels.
    BadInput
        If the file cannot be written, or the rules allow several exchanges a turn.
    """
    rules = rules.chain() if isinstance(rules, SolvedPlay | Evaluation) else rules
    if isinstance(rules, MarkovChain):
        events = read_labels({} if labels is None else labels)
        with replacing(path) as file, progress.working("Writing the chain"):
            file.writelines(chain_text(rules, events))
        return
    if labels is not None:
        raise BadInput("To label events, give a chain in place of the rules: solve(rules).chain().")
    rules = as_rules(rules)
    refuse_several_exchanges(rules, "The DRN export of rules")
    _refuse_large(rules)
    with replacing(path) as file, progress.working("Writing the decision process"):
        process = _Process(rules)
        file.write(_header(rules, 0, 0))
        for text in process.states():
            file.write(text)
        file.seek(0)  # The sizes are known only now.
        file.write(_header(rules, process.state_count, process.choice_count))


def _refuse_large(rules: Rules) -> None:
    herds, remedy = math.prod(_shape(rules)), "Use a smaller stock for a DRN file."
    check_limit(herds, _MAX_DRN_HERDS, "These rules have {} herds", remedy)
    check_limit(max(rules.box.counts), _MAX_DRN_COUNT, "These rules have {} of one animal", remedy)
    pairs = herds * len(all_exchanges(rules))
    check_limit(pairs, _MAX_DRN_TRIALS, "There are {} pairs of a herd and an exchange", remedy)


def _shape(rules: Rules) -> tuple[int, ...]:
    return (*(rules.box[animal] + 1 for animal in ANIMALS), 1 + rules.badger)


def _header(rules: Rules, states: int, choices: int) -> str:
    """Always of the same length, so that it can be written over."""
    sizes = f"@nr_states\n{states}\n@nr_choices\n{choices}\n"
    return (
        f"// Superfarmer, one player: {rules!r}{' ' * (50 - len(sizes))}\n"
        "@type: MDP\n@parameters\n\n@reward_models\nturns\n"
        f"{sizes}@model\n"
    )


class _Process:
    """State 0 is the win. Then come each unwon herd's exchange, its roll, and the jokers."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.shape = rules, _shape(rules)
        self.strides = np.cumprod((1, *self.shape[:-1]), dtype=np.int64)
        everyone = np.arange(math.prod(self.shape))[:, None] // self.strides % self.shape
        won = wins(rules, everyone, has_joker=False)
        self.herds: Herds = everyone[~won]
        self.joker_wins = wins(rules, everyone, has_joker=True)

        # The state that a herd's index leads to, before its exchange and before its roll. A state
        # times the number of exchanges can pass 32 bits.
        self.exchanging = np.where(won, _WON, np.cumsum(~won, dtype=np.int64))
        self.rolling = np.where(wins(rules, everyone), _WON, self.exchanging + len(self.herds))
        self.start = int(self.exchanging[self.strides @ rules.start.counts])
        self.jokers: dict[frozenset[int], int] = {}
        self.choice_count = 0

    @property
    def state_count(self) -> int:
        return 1 + 2 * len(self.herds) + len(self.jokers)

    def states(self) -> Iterator[str]:
        """The text of all the states, in order."""
        yield self._state(_WON, "won", "", [_sure("stay", _WON)])
        chunks = [self.herds[at : at + _CHUNK] for at in range(0, len(self.herds), _CHUNK)]
        yield from self._exchange_states(chunks)
        yield from self._roll_states(chunks)
        for results, state in self.jokers.items():
            yield self._state(state, "joker", "", [_sure("use", to) for to in sorted(results)])

    def _state(self, state: int, label: str, note: str, choices: list[str]) -> str:
        self.choice_count += len(choices)
        initial = " init" if state == self.start else ""
        turns = int(label == "exchange")
        return f"state {state} [{turns}] {label}{initial}\n{note}{''.join(choices)}"

    def _exchange_states(self, chunks: list[Herds]) -> Iterator[str]:
        exchanges = all_exchanges(self.rules)
        gives = np.array([each.give.counts for each in exchanges], int).reshape(-1, len(PIECES))
        gets = np.array([each.get.counts for each in exchanges], int).reshape(-1, len(PIECES))
        tables = [self._exchange_table(kind, gives, gets) for kind in range(len(ANIMALS))]
        names = ("no_exchange", *(re.sub(r"\W+", "_", str(each)) for each in exchanges))
        heads = np.array([f"\taction {name}\n" for name in names], object)
        tails = np.array([f"\t\t{state} : 1\n" for state in range(self.state_count)], object)
        for done, herds in enumerate(chunks):
            progress.report(f"exchanges, {done / len(chunks):.0%}")
            indices = (herds @ self.strides)[:, None]
            tried = np.flatnonzero((gives <= herds.max(axis=0)).all(axis=1))
            steps = np.zeros((len(herds), len(tried)), np.int32)
            flags = np.zeros(steps.shape, np.int8)
            for kind, (step, flag) in enumerate(tables):
                steps += step[:, tried][herds[:, kind]]
                flags |= flag[:, tried][herds[:, kind]]
            left = np.hstack([indices, indices + steps * (flags == 1)])
            # Sorted by the state that they lead to, and then the simplest first.
            keys = np.sort(self.rolling[left] * len(names) + np.append(0, tried + 1), axis=1)
            targets = keys // len(names)
            distinct = np.diff(targets, axis=1, prepend=-1) != 0
            distinct[targets[:, 0] == _WON, 1:] = False  # Nothing beats winning at once.
            for herd, row, keep in zip(herds, keys, distinct, strict=True):
                state = int(self.exchanging[herd @ self.strides])
                note = f"// {Herd(*herd.tolist())}\n"
                to, named = np.divmod(row[keep], len(names))
                yield self._state(state, "exchange", note, (heads[named] + tails[to]).tolist())

    def _exchange_table(
        self, kind: int, gives: _Numbers, gets: _Numbers
    ) -> tuple[NDArray[np.int32], NDArray[np.int8]]:
        """By count and exchange: the step in index, and flags, 1 to receive and 2 to forbid."""
        held = np.arange(self.shape[kind])[:, None]
        asked, which = np.unique(np.minimum(gets[:, kind], len(held)), return_inverse=True)
        asks = [[(count, in_stock) for count in asked] for in_stock in held[::-1, 0]]
        got = np.array([[received(*ask) for ask in row] for row in asks], int)[:, which]
        allowed = np.array([[may_ask(self.rules, *ask) for ask in row] for row in asks], bool)
        forbidden = ~allowed[:, which] | (held < gives[:, kind])
        step = (got - gives[:, kind]) * self.strides[kind]
        return step.astype(np.int32), ((got > 0) + 2 * forbidden).astype(np.int8)

    def _roll_states(self, chunks: list[Herds]) -> Iterator[str]:
        table = roll_table(self.rules)
        firsts, weights = table.first_case.tolist(), table.weights.tolist()
        spans = list(zip(firsts, firsts[1:], weights, strict=False))
        state = len(self.herds)
        for done, herds in enumerate(chunks):
            progress.report(f"rolls, {done / len(chunks):.0%}")
            after = table.after_every_case(herds) @ self.strides
            holders = herds[:, BADGER] > 0
            filled = table.jokers_left(herds) & self.joker_wins[after]
            targets = np.where(filled, _WON, self.exchanging[after]).tolist()
            for holder, row in zip(holders.tolist(), targets, strict=True):
                ways: Counter[int] = Counter()
                for first, end, weight in spans:
                    ways[self._choosing(row[first:end]) if holder else row[first]] += weight
                lines = (f"\t\t{to} : {ways[to]}/{table.denominator}\n" for to in sorted(ways))
                state += 1
                yield self._state(state, "roll", "", [f"\taction roll\n{''.join(lines)}"])

    def _choosing(self, results: list[int]) -> int:
        """The state in which the joker decides between these results."""
        if len(distinct := frozenset(results)) == 1:
            return results[0]
        return self.jokers.setdefault(distinct, self.state_count)


def _sure(action: str, state: int) -> str:
    return f"\taction {action}\n\t\t{state} : 1\n"
