"""Finds games that nobody can win any more, whatever the dice and the players do.

It asks only which *kinds* of animal a player could ever get, and grants all there is of those. So
a game that it calls hopeless is so, but it misses one that fails by the counts alone. The turn
limit ends those.
"""

import functools
import operator

import numpy as np

from superfarmer_math.game import roll, turn
from superfarmer_math.game.exchange import all_exchanges
from superfarmer_math.game.herd import Counts, from_counts
from superfarmer_math.game.pieces import BADGER, PIECES, SPECIES
from superfarmer_math.game.rules import Rules
from superfarmer_math.model.herds import Herds
from superfarmer_math.model.turn import array_turn
from superfarmer_math.support.arrays import Mask

ROUNDS_BETWEEN_LOOKS = 20
"""A hopeless game stays so, and looking takes longer than a round."""


def is_hopeless(rules: Rules, tables: Herds) -> Mask:
    """(n,) from (n, players, 8) tables that nobody has won."""
    kept, box = _kept_for_good(rules), rules.box.replace(badger=int(rules.badger)).counts
    if not kept.any() and _could_win(rules, (False,) * len(PIECES), box):
        return np.zeros(len(tables), bool)  # As in every edition: an empty farm can win.
    lost_to_others = (tables.sum(axis=1, keepdims=True) - tables) * kept
    boxes = np.minimum(np.subtract(rules.stock.counts, lost_to_others), box)
    boxes[..., BADGER] = rules.badger
    can_win = (
        any(_could_win(rules, tuple(held), tuple(box)) for held, box in zip(*table, strict=True))
        for table in zip((tables > 0).tolist(), boxes.tolist(), strict=True)
    )
    return ~np.fromiter(can_win, bool, len(tables))


@functools.lru_cache(maxsize=16)
def _kept_for_good(rules: Rules) -> Mask:
    """(8,): the animals that no exchange and no predator brings back to the stock."""
    steps = array_turn(rules)
    taken = (steps.rolls.unlimited.to_fox + steps.rolls.unlimited.to_wolf).any(axis=(0, 1, 3))
    return np.asarray(~(np.append(taken, True) | steps.exchanges.give.any(axis=1)))


@functools.lru_cache(maxsize=4096)
def _could_win(rules: Rules, held: tuple[bool, ...], box: Counts) -> bool:
    """From the kinds that are `held`, with at most `box` of each."""
    most = from_counts(tuple(map(operator.mul, held, box)))
    if turn.begin(rules, most).won:
        return True
    kinds = set(most.held())
    if kinds.intersection(SPECIES):
        kinds.add("badger")
    for blue, orange in roll.outcomes(rules):
        if blue == orange or most.badger:  # A first animal takes a double, or the joker.
            kinds |= {blue, orange}
    for exchange in all_exchanges(rules):
        if most.holds(exchange.give):
            kinds |= exchange.get.held().keys()
    more = tuple(piece in kinds and room > 0 for piece, room in zip(PIECES, box, strict=True))
    return more != held and _could_win(rules, more, box)
