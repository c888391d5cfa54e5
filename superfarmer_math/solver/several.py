"""A herd's choices where a turn may have several exchanges: a breadth-first search of the herds.

A choice is a *node*: a herd that the turn can roll from, reached by the fewest exchanges. Nodes are
numbered as they are found, so among equals the first has the fewest and the simplest steps.

There can be 50,000 for one herd, so the search for the best is a branch and bound. No herd that a
node leads to is better than the node's own solved value, which has a whole turn's exchanges ahead.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from superfarmer_math.game import turn
from superfarmer_math.game.exchange import Exchange, Net, net_of
from superfarmer_math.model.exchange_table import ExchangeTable
from superfarmer_math.model.grid import Grid, axes_of
from superfarmer_math.model.herds import Herds, as_herds
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support.arrays import Floats, Integers, Mask
from superfarmer_math.support.errors import check_limit
from superfarmer_math.support.threads import run_one

MAX_NODES = 10_000_000
MOST_BESIDE_A_WIN = 5_000
"""Once a win is found, a list of all choices does not go on from more herds than this."""

_HERDS_AT_ONCE, _UNBOUNDED_AT_ONCE = 256, 16
_FEWER = "Use a smaller exchanges_per_turn, or a smaller stock."


class Bound(NamedTuple):
    """The values at the start of the turn that is being chosen for, and how they follow from W."""

    table: ValueTable
    before: Callable[[Floats], Floats]


def own_bound(table: ValueTable) -> Bound | None:
    """A steady table has the values at the start of a turn as well as those after it."""
    return Bound(table, table.objective.before) if table.steady else None


class Trees(Sequence[Any]):
    """The nodes of n herds. Node i < n is herd i itself. Indexing gives a node's net exchange.

    owner, code, parent, choice : (nodes,) its herd's place; its code in the grid; the node before
                                  it, and the number of the single exchange between them
    newest                      : the nodes of the last level
    """

    def __init__(self, grid: Grid, exchanges: ExchangeTable, herds: Herds, boxes: Herds) -> None:
        self._grid, self._exchanges = grid, exchanges
        self._boxes = np.array(np.broadcast_to(boxes, herds.shape), np.int64, order="C")
        self.owner, self.code = np.arange(len(herds)), np.asarray(herds @ grid.radix, np.int64)
        self.parent, self.choice = np.full(len(herds), -1), np.zeros(len(herds), np.int64)
        self.newest = np.arange(len(herds))

    def herds(self, nodes: Integers) -> Herds:
        return self._grid.herds_of(self.code[nodes])

    def wins(self, nodes: Integers) -> Mask:
        rows, rabbits = np.divmod(self.code[nodes], self._grid.sizes[0])
        return np.asarray(rabbits >= self._grid.wins_from[rows])

    def grow(
        self,
        nodes: Integers,
        stop_at_win: bool = False,
        keeps: Callable[[Integers, Herds], Mask] | None = None,
    ) -> None:
        """Adds a level: the new herds one exchange from `nodes`, if `keeps(owners, herds)`."""
        found = self._further(nodes, stop_at_win)
        if keeps:
            found = found[keeps(self.owner[found[:, 1]], self._grid.herds_of(found[:, 0]))]
        self.newest = len(self) + np.arange(len(found))
        old = self.code, self.parent, self.choice
        self.code, self.parent, self.choice = map(np.append, old, found.T)
        self.owner = np.append(self.owner, self.owner[found[:, 1]])

    def __len__(self) -> int:
        return len(self.code)

    def __getitem__(self, node: Any) -> Any:
        steps, last = [], node
        while self.parent[node] >= 0:
            steps.append(self._exchanges.choices[self.choice[node]])
            node = self.parent[node]
        net = net_of(*as_herds(self.herds(np.array([node, last]))))
        if net is None or steps == [net]:
            return net
        return Net(net.give, net.get, tuple(filter(None, reversed(steps))))

    def _further(self, nodes: Integers, stop_at_win: bool) -> Integers:
        """(m, 3): the code, parent and choice of each new herd."""
        from superfarmer_math.solver.exchange_kernels import grow  # It loads numba.

        grid, table = self._grid, self._exchanges
        is_open = np.zeros(len(self), bool)
        is_open[nodes] = True
        order = np.argsort(self.owner, kind="stable")
        starts = self.owner[order].searchsorted(np.arange(len(self._boxes) + 1))
        codes, is_open = self.code[order], is_open[order]
        game = stop_at_win, axes_of(grid), grid.radix, (table.give, table.line, table.arrivals)

        def search() -> Integers:
            parts, first, room = [], 0, 1 << 17
            while first < len(self._boxes):
                seen = np.zeros(grid.herds // 8 + 1, np.uint8)
                herd, supply = np.empty((2, 8), np.int64)
                scratch = seen, herd, supply, np.empty(len(table.choices), bool)
                out = np.empty((room, 3), np.int64)
                trees = starts[first:], codes, is_open, self._boxes[first:]
                done, count = grow(*trees, *game, scratch, out)
                parts.append(out[:count])
                first, room = first + done, room if done else 4 * room
                check_limit(room, MAX_NODES, "A turn's exchanges need room for {} herds", _FEWER)
            return np.concatenate(parts)

        # Ctrl-C can leave a compile, or a long search, only if it is in another thread.
        is_quick = len(nodes) < 10_000 and getattr(grow, "signatures", True)
        found = search() if is_quick else run_one(search)
        found[:, 1] = order[found[:, 1]]
        return found


def every_choice(table: ValueTable, herd: Herds, box: Herds, made: int = 0) -> Trees:
    """All the choices of one herd, (1, 8), that has `made` some of the turn's exchanges."""
    trees, has_win = Trees(table.grid, table.exchanges, herd, box), False
    while made < turn.most_exchanges(table.rules):
        wins = trees.wins(trees.newest)
        has_win, going_on = has_win or bool(wins.any()), trees.newest[~wins]
        if not len(going_on) or (has_win and len(going_on) > MOST_BESIDE_A_WIN):
            break
        trees.grow(going_on)
        made += 1
    return trees


def good_choices(
    table: ValueTable,
    herds: Herds,
    boxes: Herds,
    bound: Bound | None,
    made: int = 0,
    every_tie: bool = False,
) -> tuple[Trees, Floats]:
    """Nodes among which is each herd's best, and their W. A herd's search ends at its first win.

    It also ends once the herd's solved value is attained, unless `every_tie` is wanted.
    """
    trees = Trees(table.grid, table.exchanges, herds, boxes)
    values = table.of_rolls(herds)
    least, done = values.copy(), np.zeros(len(herds), bool)
    bound = bound if _holds(table, boxes) else None
    attains = _alone(table, boxes) & (made == 0)  # The solved value is known to be within reach.

    def keeps(owners: Integers, reached: Herds) -> Mask:
        assert bound
        known = np.where(attains, bound.table.of_herds(herds), bound.before(least))
        return np.asarray(bound.table.of_herds(reached) <= _at_most(bound.table, known)[owners])

    while made < turn.most_exchanges(table.rules):
        done[trees.owner[trees.newest[trees.wins(trees.newest)]]] = True
        if bound and not every_tie:
            attained = bound.before(least) <= bound.table.tied_up_to(bound.table.of_herds(herds))
            done |= attained & (bound.table.in_core(herds) | (not table.grid.winning_sets))
        if not len(going_on := trees.newest[~done[trees.owner[trees.newest]]]):
            break
        trees.grow(going_on, True, keeps if bound else None)
        # Herds of one worth can mostly be exchanged for the same herds, so weigh each only once.
        codes, which = np.unique(trees.code[trees.newest], return_inverse=True)
        values = np.append(values, table.of_rolls(table.grid.herds_of(codes))[which])
        np.minimum.at(least, trees.owner[trees.newest], values[trees.newest])
        made += 1
    return trees, values


class Best(NamedTuple):
    """The best choice of each of n herds."""

    exchanges: list[Exchange | None]  # A net of several, or of one that is cut, has its `steps`.
    leaves: Herds  # (n, 8)
    values: Floats  # (n,) W


def best(
    table: ValueTable, herds: Herds, boxes: Herds, made: int = 0, bound: Bound | None = None
) -> Best:
    """For (n, 8) herds and boxes, or one box: the first choice that the table prefers."""
    herds, boxes = np.asarray(herds, np.int64), np.broadcast_to(boxes, herds.shape)
    bound, rest = bound or own_bound(table), np.arange(len(herds))
    found = Best([None] * len(herds), np.empty_like(herds), np.empty(len(herds)))
    if (second := table.second()) and bound and _holds(table, boxes):
        # Thousands of choices may tie. None need be found if the tie-breaker's own is among them.
        found = best(second, herds, boxes, made)
        may_win_sooner = (found.values <= second.tolerance) & ~table.grid.wins(found.leaves)
        found.values[:] = table.of_rolls(found.leaves)
        is_worse = bound.before(found.values) > table.tied_up_to(bound.table.of_herds(herds))
        rest = rest[is_worse | may_win_sooner]
    for part in map(rest.__getitem__, _parts(table, len(rest), bound)):
        trees, values = good_choices(table, herds[part], boxes[part], bound, made, bool(second))
        least = values[: len(part)].copy()
        np.minimum.at(least, trees.owner, values)
        tied = np.flatnonzero(values <= table.tied_up_to(least)[trees.owner])
        tied = tied[table.preferred(trees.owner[tied], trees.herds(tied), np.ones(len(tied), bool))]
        first = tied[np.unique(trees.owner[tied], return_index=True)[1]]
        for row, node in zip(part.tolist(), first.tolist(), strict=True):
            found.exchanges[row] = trees[node]
        found.leaves[part], found.values[part] = trees.herds(first), values[first]
    return found


def _alone(table: ValueTable, boxes: Herds) -> Mask:
    return np.asarray(np.all(boxes[..., :-1] == table.rules.box.counts[:-1], axis=-1))


def _holds(table: ValueTable, boxes: Herds) -> bool:
    """Whether a solved value is a bound on the choices that these boxes allow."""
    return more_is_better(table) or bool(_alone(table, boxes).all())


def _parts(table: ValueTable, count: int, bound: Bound | None) -> Iterator[slice]:
    size = _HERDS_AT_ONCE if bound and more_is_better(table) else _UNBOUNDED_AT_ONCE
    return (slice(first, first + size) for first in range(0, count, size))


def more_is_better(table: ValueTable) -> bool:
    """Whether a shared stock can only make a herd worse off than it is alone.

    A cut exchange leaves fewer animals. That may help where losses cost, or earn the badger.
    """
    rules = table.rules
    return not rules.short_exchanges or not (rules.badger or table.objective.roll_costs is not None)


def _at_most(table: ValueTable, values: Floats) -> Floats:
    """No herd on the way to a choice that may be best has a stored value above this."""
    margin = (1 + table.tolerance) / (1 - table.tolerance)
    raised = values * (1 + np.copysign(margin - 1 + 1e-9, values))
    return np.asarray(raised + 3 * table.tolerance * margin)
