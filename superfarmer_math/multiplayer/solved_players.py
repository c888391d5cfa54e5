"""Solved plays at a shared stock: seated as they are, as a trader, or as a monopolist.

They rank the exchanges that the stock allows by solo value, which does not foresee shortages.
"""

from __future__ import annotations

import functools
import math
import numbers
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from superfarmer_math.game.exchange import Exchange, Net, all_exchanges
from superfarmer_math.game.herd import Herd, from_counts, supply_in
from superfarmer_math.game.pieces import ANIMALS
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.rules import Rules
from superfarmer_math.game.turn import after_exchange, begin
from superfarmer_math.game.vocabulary import read_name
from superfarmer_math.model.exchange_table import exchange_table
from superfarmer_math.model.herds import as_array, as_herds
from superfarmer_math.model.policy import Choices, Drawn, Policy, Positions
from superfarmer_math.multiplayer.player import PolicyPlayer, box_in, check_rules
from superfarmer_math.multiplayer.record import Offer
from superfarmer_math.multiplayer.table import Table
from superfarmer_math.solver import several
from superfarmer_math.solver.solution import Solution, values_of
from superfarmer_math.solver.solved_play import SolvedPlay
from superfarmer_math.solver.values import ValueTable, per_table
from superfarmer_math.support.arrays import Integers
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput

if TYPE_CHECKING:
    from superfarmer_math.solver.greedy import Greedy

_MOST_REMEMBERED = 50_000
_SOLVE_AGAIN = "Solve the table's rules, and seat that solution."


def seated(play: SolvedPlay, rules: Rules) -> Policy:
    """A solved play in a seat. As a mere strategy, it would go on asking an empty stock."""
    check_rules(play.rules, rules, _SOLVE_AGAIN)
    return Solved(play) if isinstance(play, Solution) else Seated(play)


class Seated(Policy):
    """Makes a solved play's own exchange if the stock can serve it, and else the best it can."""

    sees, own_joker = "stock", True

    def __init__(self, play: SolvedPlay) -> None:
        self._play, self.rules, self.steady_from = play, play.rules, play.steady_from
        self._best = functools.lru_cache(_MOST_REMEMBERED)(self._best_anew)
        # With the badger, a cut exchange can beat the usual one. A solution looks for that.
        self._keeps_own = not isinstance(play, Solution) or several.more_is_better(values_of(play))

    def exchanges(self, at: Positions) -> Choices:
        return _one_by_one(self, at)

    def exchange_for(self, herd: Herd, box: Herd, turn: int, draw: float) -> Drawn:
        own, needs = self._best(herd, self.rules.box, turn := min(turn, self.steady_from))
        return own if self._keeps_own and box.holds(needs) else self._best(herd, box, turn)[0], 0

    def joker_for(self, herd: Herd, dice: Dice, box: Herd, turn: int, part: int) -> str | None:
        return self._play._joker(herd, dice, box, turn)

    def _best_anew(self, herd: Herd, box: Herd, turn: int) -> tuple[Exchange | None, Herd]:
        (best,) = self._play._exchanges(as_array(herd), turn, self.rules.stock - box)
        return best, _most_on_the_way(self.rules, herd, best)

    def __reduce__(self) -> tuple[type[Seated], tuple[SolvedPlay]]:
        return Seated, (self._play,)


class Solved(PolicyPlayer):
    """A `Solution` in a seat. With one exchange a turn, a kernel weighs what the stock allows."""

    sees, own_joker, is_compiled = "stock", True, True

    def __init__(self, solution: Solution) -> None:
        if not isinstance(solution, Solution):
            raise BadInput(f"Expected a Solution, as solve() gives, not {short_repr(solution)}.")
        self.solution, self.rules = solution, solution.rules

    def exchanges(self, at: Positions) -> Choices:
        if self.rules.exchanges_per_turn != 1:
            return _one_by_one(self, at)
        return Choices.certain(self._greedy.best_choices(at.herds, at.supply))

    def jokers(self, at: Positions, outcomes: Integers) -> Integers:
        return self._values.best_cases(at.herds, at.supply, outcomes)

    def exchange_for(self, herd: Herd, box: Herd, turn: int, draw: float) -> Drawn:
        return self._best(herd, box, 0), 0

    def joker_for(self, herd: Herd, dice: Dice, box: Herd, turn: int, part: int) -> str | None:
        return self._values.best_joker(herd, dice, box)

    def choose_exchange(self, table: Table) -> Exchange | Offer | None:
        """Its exchange with the stock, or None."""
        game = self._game_at(table)
        return self._best(table.herd, box_in(game), game.exchanges_made)

    def _best(self, herd: Herd, box: Herd, made: int) -> Exchange | None:
        if self.rules.exchanges_per_turn != 1:
            return _nets_of(self._values).best(herd, box, made)
        greedy, supply = self._greedy, _supply(herd, box)
        if (choice := greedy.usual_choice(herd, supply)) is None:
            choice = int(greedy.best_choices(as_array(herd), as_array(supply))[0])
        return greedy.choices[choice]

    def _check_seat(self, rules: Rules, seats: int) -> None:
        check_rules(self.rules, rules, _SOLVE_AGAIN)

    @property
    def _values(self) -> ValueTable:
        return values_of(self.solution)

    @property
    def _greedy(self) -> Greedy:
        from superfarmer_math.solver.greedy import greedy_of  # It loads numba.

        return greedy_of(self._values)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.solution!r})"


class Trader(Solved):
    """A player who goes by a `Solution`, and trades if that lowers both sides' expected turns.

    It offers the trade that is best for itself, if that beats the stock's best and also lowers
    the partner's expected turns. It accepts what lowers its own. It never lets the other side win
    by the trade itself, unless that comes after its own win. The more exchanges a turn has, the
    less a trade is worth to the partner, and so the fewer there are.
    """

    def choose_exchange(self, table: Table) -> Exchange | Offer | None:
        """Its offer, or else its exchange with the stock."""
        herd, box = table.herd, box_in(self._game_at(table))
        if self.rules.exchanges_per_turn != 1:
            return self._choose_among_several(table, box)
        greedy, supply, tie = self._greedy, _supply(herd, box), self._values.tolerance
        if (usual := greedy.usual_choice(herd, supply)) is not None:
            return greedy.choices[usual]
        with_stock = greedy.values(herd, supply)
        best = with_stock.min()
        unlimited = greedy.values(herd, _supply(herd, self.rules.box))
        better = np.flatnonzero(unlimited < best - tie)
        for choice in better[unlimited[better].argsort(kind="stable")].tolist():
            exchange = greedy.choices[choice]
            assert exchange is not None  # No exchange is worth the same with any stock.
            if offer := self._offer_of(table, exchange, wins=unlimited[choice] == 0):
                return offer
        return greedy.choices[int(np.argmax(with_stock <= best + tie))]

    def accepts(self, table: Table, offer: Offer) -> bool:
        """Whether the trade lowers its expected turns, without making the other side win."""
        check_rules(self.rules, table.rules, _SOLVE_AGAIN)
        give, get = offer.exchange.give, offer.exchange.get
        theirs, mine = table.herd - give + get, table.herds[offer.to]
        if begin(self.rules, theirs).won:
            return False
        allowed = self._values.restriction.allows(Exchange(get, give))
        return allowed and self._gains(mine, mine - get + give)

    def _choose_among_several(self, table: Table, box: Herd) -> Exchange | Offer | None:
        """A trade is worth the best that the turn's other exchanges can then make of it."""
        nets, rules, herd = _nets_of(self._values), self.rules, table.herd
        if nets.is_as_alone(herd, box, made := table._game.exchanges_made):
            return nets.best(herd, box, made)
        offers: list[Offer] = []
        for exchange in all_exchanges(rules):
            if herd.holds(exchange.give):
                after = herd - exchange.give + exchange.get
                wins = begin(rules, after).won
                offers += filter(None, [self._offer_of(table, exchange, wins)])
        best = nets.best_trade(herd, box, made, table.stock, [each.exchange for each in offers])
        return nets.best(herd, box, made) if best is None else offers[best]

    def _offer_of(self, table: Table, exchange: Exchange, wins: bool) -> Offer | None:
        """The exchange as an offer to the first seat that has not refused, and gains by it."""
        unasked = {table.seat, *table.places, *(offer.to for offer in table.refused)}
        for seat, held in enumerate(table.herds):
            if seat not in unasked and held.holds(exchange.get):
                after, offer = held - exchange.get + exchange.give, Offer(exchange, seat)
                if (
                    not table._game.objection_to(offer)
                    and self._values.restriction.allows(exchange)
                    and (wins or not self.rules.has_won(after))
                    and self._gains(held, after)
                ):
                    return offer
        return None

    def _gains(self, before: Herd, after: Herd) -> bool:
        values = self._values
        return values.of_herd(after) < values.of_herd(before) - values.tolerance


class Monopolist(Solved):
    """A player who goes by a `Solution`, but tries to buy up all of one species.

    It wins when it can. Otherwise it counts the whole stock of `species` as worth `greed` turns,
    and takes the exchange with the fewest expected turns less the worth of what it then holds.
    """

    is_compiled = False

    def __init__(self, solution: Solution, species: str = "rabbit", *, greed: float = 10.0) -> None:
        super().__init__(solution)
        self.species = read_name(species, ANIMALS, "animal")
        if not isinstance(greed, numbers.Real) or not 0 <= greed < math.inf:
            raise BadInput(f"greed must be a number of turns from 0 up, not {short_repr(greed)}.")
        self.greed: float = float(greed)

    def exchanges(self, at: Positions) -> Choices:
        return _one_by_one(self, at)

    def _best(self, herd: Herd, box: Herd, made: int) -> Exchange | None:
        animal = ANIMALS.index(self.species)
        each = self.greed / max(self.rules.stock[self.species], 1)
        if self.rules.exchanges_per_turn != 1:
            return _nets_of(self._values).hoarding(herd, box, made, animal, each)
        values = self._greedy.values(herd, supply := _supply(herd, box))
        exchanges = exchange_table(self.rules)
        if values.min() > 0:
            got = exchanges.arrivals[exchanges.line[animal] + supply[self.species]]
            values -= each * (got - exchanges.give[animal])
        return exchanges.choices[int(np.argmax(values <= values.min() + self._values.tolerance))]

    def __repr__(self) -> str:
        return f"Monopolist({self.solution!r}, {self.species!r}, greed={self.greed})"


class _Nets:
    """A table's searches among several exchanges. Each takes milliseconds, so they are kept.

    The player could hold `box`, and has `made` some of the turn's exchanges.
    """

    def __init__(self, values: ValueTable) -> None:
        self._values, self._rules = weakref.proxy(values), values.rules
        self._search = functools.lru_cache(_MOST_REMEMBERED)(self._search_anew)
        self._needs = functools.lru_cache(_MOST_REMEMBERED)(self._needs_anew)

    def is_as_alone(self, herd: Herd, box: Herd, made: int) -> bool:
        """Whether the best that it could do with a stock to itself is open, and so is the best."""
        return not made and several.more_is_better(self._values) and box.holds(self._needs(herd))

    def best(self, herd: Herd, box: Herd, made: int) -> Exchange | None:
        """The best net with the stock."""
        box = self._rules.box if self.is_as_alone(herd, box, made) else box
        return self._search(herd, box, made).exchanges[0]

    def best_trade(
        self, herd: Herd, box: Herd, made: int, stock: Herd, trades: Sequence[Exchange]
    ) -> int | None:
        """The place of the trade that leads to the best herd, if that beats the stock alone."""
        if not trades:
            return None
        values = self._values
        herds = as_array(*(herd - each.give + each.get for each in trades))
        boxes = np.minimum(herds + stock.counts, self._rules.box.counts)
        after = several.best(values, herds, boxes, made + 1).values
        without = self._search(herd, box, made).values[0]
        return int(after.argmin()) if values.tied_up_to(after.min()) < without else None

    def hoarding(
        self, herd: Herd, box: Herd, made: int, animal: int, worth: float
    ) -> Exchange | None:
        """A win, or else the net with the least value, less `worth` for each such animal held."""
        values, best = self._values, self._search(herd, box, made)
        if values.grid.wins(best.leaves)[0]:
            return best.exchanges[0]
        nets = several.every_choice(values, as_array(herd), as_array(box), made)
        leaves = nets.herds(np.arange(len(nets)))
        costs = values.of_rolls(leaves) - worth * leaves[:, animal]
        net: Exchange | None = nets[int(np.argmax(costs <= costs.min() + values.tolerance))]
        return net

    def _search_anew(self, herd: Herd, box: Herd, made: int) -> several.Best:
        return several.best(self._values, as_array(herd), as_array(box), made)

    def _needs_anew(self, herd: Herd) -> Herd:
        alone = self._search(herd, self._rules.box, 0)
        return _most_on_the_way(self._rules, herd, alone.exchanges[0])


_nets_of = per_table(_Nets)


def _one_by_one(policy: Policy, at: Positions) -> Choices:
    asked = zip(as_herds(at.herds), as_herds(at.boxes()), at.turns.tolist(), strict=True)
    return Choices.certain([policy.exchange_for(*each, 0.0)[0] for each in asked])


def _most_on_the_way(rules: Rules, herd: Herd, net: Exchange | None) -> Herd:
    """The most of each animal that a lone player holds in making it. Any box of so many will do."""
    most = herd.replace(badger=0).counts
    for step in net.steps if isinstance(net, Net) else [net]:
        herd = after_exchange(rules, herd, step, rules.box.counts).herd
        most = (*map(max, most[:-1], herd.counts), 0)
    return from_counts(most)


def _supply(herd: Herd, box: Herd) -> Herd:
    return from_counts(supply_in(box.counts, herd))
