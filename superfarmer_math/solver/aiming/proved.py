"""What the search for an aim finds, and how that is pickled."""

import math
from typing import Any, NamedTuple

from superfarmer_math.game.rules import Rules
from superfarmer_math.model.exchange_table import Restriction
from superfarmer_math.solver import proof, stored
from superfarmer_math.solver.aiming import aims
from superfarmer_math.solver.values import ValueTable

FORMAT_VERSION = 1

_AIMS = {"Cost": aims.cost, "Risk": aims.risk, "Unraided": aims.unraided}


class Proved(NamedTuple):
    """A plan's tables, and the error of its figures, in the aim's unit."""

    play: ValueTable  # The plan is greedy for this one.
    figures: ValueTable  # The same, or its values without the margin.
    relative: float
    absolute: float = 0.0
    fastest: ValueTable | None = (
        None  # It takes over where `play` has no chance, or no finite risk.
    )

    def around(self, figure: float) -> tuple[float, float]:
        """A pair that holds the optimum of a herd with this finite figure."""
        low, high = proof.bounds(figure, self.relative)
        low, high = low - self.absolute, high + self.absolute
        return max(math.nextafter(low, -math.inf), 0.0), math.nextafter(high, math.inf)


def state_of(aim: aims.Aim, proved: Proved) -> dict[str, Any]:
    """Plain data. Each table is kept as for a `Solution`, with the terms of its objective."""
    tables = {"play": proved.play, "figures": proved.figures, "fastest": proved.fastest}
    if proved.figures is proved.play:
        del tables["figures"]
    state = {
        "version": FORMAT_VERSION,
        "aim": [type(aim).__name__, vars(aim)],
        "error": [proved.relative, proved.absolute],
        "tables": {
            name: [stored.state_of(each), *each.objective[:2], each.won, each.relative_tolerance]
            for name, each in tables.items()
            if each
        },
    }
    return state | {"checksum": stored.checksum(state)}


def question_in(state: dict[str, Any]) -> tuple[Rules, Restriction, aims.Aim]:
    """What a pickled plan is the answer to."""
    stored.check(state, "plan", FORMAT_VERSION)
    kind, given = state["aim"]
    aim: aims.Aim = _AIMS[kind](**given)  # type: ignore[operator]
    play = stored.table_from(state["tables"]["play"][0])
    return play.rules, play.restriction, aim
