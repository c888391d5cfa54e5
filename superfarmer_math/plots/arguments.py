"""What the plots are given: chains and animals' names."""

from __future__ import annotations

from typing import Any

import superfarmer_math as sf
from superfarmer_math.support.display import short_repr


def chain_of(play: Any) -> sf.MarkovChain:
    chain = play.chain() if callable(getattr(play, "chain", None)) else play
    if not isinstance(chain, sf.MarkovChain):
        raise sf.BadInput(
            f"Expected a Solution, an Evaluation or a MarkovChain, not {short_repr(play)}. "
            "For a strategy, pass evaluate(strategy, rules)."
        )
    return chain


def animal_named(name: object) -> str:
    """The library's name for an animal, however it is typed."""
    kinds = sf.Herd.parse(f"1 {name}").held() if isinstance(name, str) else {}
    if len(kinds) != 1 or "badger" in kinds:
        raise sf.BadInput(
            f'Expected the name of one animal, such as "pig", not {short_repr(name)}.'
        )
    return next(iter(kinds))
