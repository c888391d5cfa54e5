"""A strategy's games as a Markov chain with labelled events, in the DRN format of Storm.

Storm labels states, and an event is true of a turn. So a state here is a state of the chain,
with the events of the turn that led to it.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Mapping
from fractions import Fraction

import numpy as np

from superfarmer_math.chain import amounts
from superfarmer_math.chain.combining import Event
from superfarmer_math.chain.markov import MarkovChain, explicit_of
from superfarmer_math.game.herd import from_counts
from superfarmer_math.support import progress
from superfarmer_math.support.arrays import distinct
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, check_limit

MAX_TRANSITIONS = 5_000_000
MAX_LABELS = 50

_TAKEN = ("init", "won", "deadlock", "turns")


def read_labels(labels: object) -> dict[str, object]:
    """Only names that Storm reads as names, so that no text can add to the file."""
    if not isinstance(labels, Mapping):
        example = '{"raid": events.raid()}'
        raise BadInput(
            f"labels must map names to events, as in {example}, not {short_repr(labels)}."
        )
    check_limit(len(labels), MAX_LABELS, "There are {} labels")
    for name in labels:
        if not isinstance(name, str) or not re.fullmatch("[A-Za-z_][A-Za-z0-9_]*", name):
            raise BadInput(
                f"Storm cannot read the label {short_repr(name)}. Use the letters a to z, "
                'digits and _, beginning with a letter, as in "wolf_raid".'
            )
        if name in _TAKEN:
            raise BadInput(f"The file uses {', '.join(_TAKEN)} itself. Rename the label {name!r}.")
    return dict(labels)


def chain_text(games: MarkovChain, labels: Mapping[str, object]) -> Iterator[str]:
    """The whole file, in pieces."""
    explicit = explicit_of(games)
    space, condition, played = explicit.space, explicit.condition, explicit.ways()
    what = "The DRN file would have {} transitions"
    check_limit(len(played), MAX_TRANSITIONS, what, "Use a smaller stock.")
    chain, after = condition.chain, explicit.targets(played)
    choices, outcomes = np.divmod(played, len(chain.weights))
    # A ready event can happen twice in a turn. Its reward counts both.
    tables = (
        (amounts.amounts if isinstance(each, Event) else amounts.truths)(space, each)
        for each in labels.values()
    )
    earned = [condition.repeated(table)[choices, outcomes] for table in tables]
    arrivals = np.column_stack([after, *(each != 0 for each in earned)])
    # The start is the least of these rows, and so stays state 0.
    states, targets = distinct(np.vstack([np.zeros((1, 1 + len(labels)), np.int64), arrivals]))
    shown = ["init", "won", *labels]
    won = ~chain.playing[states[:, 0]]
    marks = np.column_stack([np.arange(len(states)) == 0, won, states[:, 1:] > 0])
    # Storm knows only the labels that some state has. A state that is never reached has the rest.
    unused = list(itertools.compress(shown, np.asarray(~marks.any(axis=0))))

    size = len(states) + bool(unused)
    yield (
        f"// Superfarmer, one strategy: {space.rules!r}\n@type: DTMC\n@parameters\n\n"
        f"@reward_models\n{' '.join(['turns', *labels])}\n"
        f"@nr_states\n{size}\n@nr_choices\n{size}\n@model\n"
    )
    nothing = ", ".join("0" * (1 + len(labels)))
    firsts = chain.owner[choices].searchsorted(np.arange(chain.size + 1)).tolist()
    chances = explicit.chances(played)
    numbered = enumerate(zip(states[:, 0].tolist(), marks.tolist(), strict=True))
    for state, copies in itertools.groupby(numbered, lambda each: each[1][0]):
        progress.report(f"{state / chain.size:.0%}")
        own, herd = slice(*firsts[state : state + 2]), space.herds[state % (len(space.herds) + 1)]
        steps: dict[int, Fraction | float] = {}
        for target, chance in zip(targets[1:][own].tolist(), chances[own], strict=True):
            steps[target] = steps[target] + chance if target in steps else chance
        counts = [
            sum(p * n for p, n in zip(chances[own], each[own].tolist(), strict=True) if n)
            for each in earned
        ]
        rewards = ", ".join(map(str, [1, *counts])) if steps else nothing
        lines = "".join(f"\t\t{target} : {steps[target]}\n" for target in sorted(steps))
        for number, (_, marked) in copies:
            names = "".join(f" {name}" for name in itertools.compress(shown, marked))
            yield f"state {number} [{rewards}]{names}\n// {from_counts(tuple(herd.tolist()))}\n"
            yield f"\taction turn\n{lines}" if steps else _staying(number)
    if unused:
        yield f"state {len(states)} [{nothing}] {' '.join(unused)}\n{_staying(len(states))}"


def _staying(state: int) -> str:
    return f"\taction stay\n\t\t{state} : 1\n"
