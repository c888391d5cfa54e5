"""Merges the nodes of a chain that have the same future, whatever the symbols stand for.

Sheep that never matter to the goal, say, multiply the herds but not the equations. Blocks are split
until all nodes of a block have the same chance of each block (ordinary lumpability).

The condition is that of `linalg.lumping`, which hashes 64-bit weights. Here chances may be
polynomials, so rows are compared whole, and the search stops once there are too many blocks.
"""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csgraph

from superfarmer_math.chain.moves import weighted_sum
from superfarmer_math.chain.nodes import WON
from superfarmer_math.support.arrays import Integers, distinct

Row = dict[int, Any]
"""A block's chance of each block, and of `WON`."""


def lumped(next_nodes: Integers, chances: Sequence[Any], start: int, most: int) -> list[Row] | None:
    """The blocks that `start` reaches, its own first, or None as soon as they exceed `most`.

    next_nodes : (nodes, outcomes) the node after each outcome of the dice, or `WON`
    chances    : (outcomes,) of any type that can be added and hashed
    """
    links = weighted_sum(next_nodes, np.ones(len(chances), np.int64), len(next_nodes))
    reached = csgraph.breadth_first_order(links, start, return_predecessors=False)
    block_of = np.zeros(len(next_nodes) + 1, np.int64)
    block_of[WON] = WON

    @functools.cache
    def total(outcomes: tuple[int, ...]) -> Any:
        return sum(chances[outcome] for outcome in outcomes)

    def row_of(targets: Integers) -> frozenset[tuple[int, Any]]:
        outcomes: dict[int, tuple[int, ...]] = {}
        for outcome, target in enumerate(targets.tolist()):
            outcomes[target] = (*outcomes.get(target, ()), outcome)
        return frozenset((target, total(group)) for target, group in outcomes.items())

    count = 1
    while True:
        kinds, places = distinct(block_of[next_nodes[reached]] - WON)
        rows = {row_of(kinds[places[0]] + WON): 0}
        blocks = []
        for kind in kinds:
            blocks.append(rows.setdefault(row_of(kind + WON), len(rows)))
            if len(rows) > most:
                return None
        if len(rows) == count:
            # The blocks are the same as before, but may be numbered otherwise.
            new = np.array(blocks)[places].tolist()
            renamed = dict(zip(block_of[reached].tolist(), new, strict=True)) | {WON: WON}
            return [{renamed[target]: chance for target, chance in row} for row in rows]
        block_of[reached], count = np.array(blocks)[places], len(rows)
