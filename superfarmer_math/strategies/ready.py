"""What the ready strategies share: a name, a summary at the prompt, and the classic rules."""

import functools
from collections.abc import Callable

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Herd, HerdLike, as_herd, from_counts
from superfarmer_math.game.rules import Rules

RULES = Rules()
DEAREST_FIRST = ("big_dog", "cow", "pig", "sheep", "small_dog", "rabbit")


class Ready:
    """Decorates a module's function from a herd to an exchange under the classic rules."""

    __name__: str

    def __init__(self, choose: Callable[[Herd], Exchange | None]) -> None:
        functools.update_wrapper(self, choose)
        self._choose = choose

    def __call__(self, herd: HerdLike) -> Exchange | None:
        herd = as_herd(herd)
        if not RULES.stock.holds(herd):
            # So that it can be tried in other editions: it overlooks the badger and a larger box.
            herd = from_counts(tuple(map(min, herd.counts, RULES.stock.counts)))
        return self._choose(herd)

    def __reduce__(self) -> str:
        return self.__name__

    def __repr__(self) -> str:
        summary = (self.__doc__ or "").partition("\n")[0]
        return f"<strategy {self.__name__}: {summary}>"


def swap(give: str, get: str) -> Exchange:
    """An exchange from the words for its two sides."""
    return Exchange(Herd.parse(give), Herd.parse(get))
