"""Players that go by a solution's values: the seated solution, the trader and the monopolist."""

from __future__ import annotations

import math
import numbers
from typing import TYPE_CHECKING

import numpy as np

from superfarmer_math.game.exchange import Exchange, all_exchanges
from superfarmer_math.game.herd import Herd, from_counts
from superfarmer_math.game.pieces import ANIMALS
from superfarmer_math.game.rules import Rules, read_dice, supply_from
from superfarmer_math.game.text.names import read_name
from superfarmer_math.model.exchange_table import exchange_table
from superfarmer_math.model.herds import as_array, as_herds
from superfarmer_math.solver.solution import Solution, values_of
from superfarmer_math.support.arrays import Integers
from superfarmer_math.support.checks import quoted
from superfarmer_math.support.errors import BadInput
from superfarmer_math.table.arrays.question import Chooser, Question
from superfarmer_math.table.moves import Offer
from superfarmer_math.table.players.base import Player, box_of
from superfarmer_math.table.players.several import Nets, nets_of
from superfarmer_math.table.state import Table

if TYPE_CHECKING:
    from superfarmer_math.solver.bellman.greedy import Greedy


class Solved(Player):
    """A `Solution` in a seat: the best of the exchanges that the shared stock allows.

    Best means by solo value, which does not foresee shortages. It makes and takes no offers.

    Parameters
    ----------
    solution : Solution
    """

    def __init__(self, solution: Solution) -> None:
        if not isinstance(solution, Solution):
            raise BadInput(f"Expected a Solution, as solve() gives, not {quoted(solution)}.")
        self.solution = solution

    @property
    def rules(self) -> Rules:
        """The rules that it was solved for, and the only ones that it can play by."""
        return self.solution.rules

    def choose_exchange(self, table: Table) -> Exchange | Offer | None:
        if table.rules.exchanges_per_turn != 1:
            return self._nets_at(table).best(table)
        greedy, herd, stock = self._greedy_at(table), table.herd, _supply(table)
        if (choice := greedy.usual_choice(herd, stock)) is None:
            choice = int(greedy.best_choices(as_array(herd), as_array(stock))[0])
        return greedy.choices[choice]

    def choose_joker(self, table: Table, blue: str, orange: str) -> str | None:
        check_rules(self.rules, table.rules)
        dice = read_dice(table.rules, blue, orange)
        return values_of(self.solution).best_joker(table.herd, dice, box_of(table))

    def _check_seat(self, rules: Rules, seats: int) -> None:
        check_rules(self.rules, rules)

    def _chooser(self, rules: Rules, seats: int) -> Chooser:
        return SolvedChooser(self.solution)

    def _greedy_at(self, table: Table) -> Greedy:
        check_rules(self.rules, table.rules)
        return _greedy(self.solution)

    def _nets_at(self, table: Table) -> Nets:
        check_rules(self.rules, table.rules)
        return nets_of(values_of(self.solution))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.solution!r})"


class Trader(Solved):
    """A solved player who also trades with the others, where both sides gain by solo value.

    It offers the trade that is best for itself, if that beats the stock's best and also lowers
    the partner's expected turns. It accepts what lowers its own. It never lets the other side win
    by the trade itself, unless that comes after its own win. The more exchanges a turn has, the
    less a trade is worth to the partner, and so the fewer there are.

    Parameters
    ----------
    solution : Solution
    """

    def choose_exchange(self, table: Table) -> Exchange | Offer | None:
        if table.rules.exchanges_per_turn != 1:
            return self._choose_among_several(table)
        greedy, herd, tie = self._greedy_at(table), table.herd, values_of(self.solution).tie
        if (usual := greedy.usual_choice(herd, supply := _supply(table))) is not None:
            return greedy.choices[usual]
        with_stock = greedy.values(herd, supply)
        best = with_stock.min()
        unlimited = greedy.values(herd, self.rules.box.replace(badger=herd.badger) - herd)
        better = np.flatnonzero(unlimited < best - tie)
        for choice in better[unlimited[better].argsort(kind="stable")].tolist():
            exchange = greedy.choices[choice]
            assert exchange is not None  # No exchange is worth the same with any stock.
            if offer := self._offer_of(table, exchange, wins=unlimited[choice] == 0):
                return offer
        return greedy.choices[int(np.argmax(with_stock <= best + tie))]

    def accepts(self, table: Table, offer: Offer) -> bool:
        check_rules(self.rules, table.rules)
        give, get = offer.exchange.give, offer.exchange.get
        theirs, mine = table.herd - give + get, table.herds[offer.to]
        if self.rules.has_won(theirs) or self.rules.wins_with_joker(theirs):
            return False
        allowed = values_of(self.solution).restriction.allows(Exchange(get, give))
        return allowed and self._gains(mine, mine - get + give)

    def _choose_among_several(self, table: Table) -> Exchange | Offer | None:
        """A trade is worth the best that the turn's other exchanges can then make of it."""
        nets, rules, herd = self._nets_at(table), self.rules, table.herd
        if nets.is_as_alone(table):
            return nets.best(table)
        offers: list[Offer] = []
        for exchange in all_exchanges(rules):
            if herd.holds(exchange.give):
                after = herd - exchange.give + exchange.get
                wins = rules.has_won(after) or rules.wins_with_joker(after)
                offers += filter(None, [self._offer_of(table, exchange, wins)])
        best = nets.best_trade(table, [offer.exchange for offer in offers])
        return nets.best(table) if best is None else offers[best]

    def _offer_of(self, table: Table, exchange: Exchange, wins: bool) -> Offer | None:
        """The exchange as an offer to the first seat that has not refused, and gains by it."""
        unasked = {table.seat, *table.places, *(offer.to for offer in table.refused)}
        for seat, held in enumerate(table.herds):
            if seat not in unasked and held.holds(exchange.get):
                after, offer = held - exchange.get + exchange.give, Offer(exchange, seat)
                if (
                    not table._game.objection_to(offer)
                    and values_of(self.solution).restriction.allows(exchange)
                    and (wins or not self.rules.has_won(after))
                    and self._gains(held, after)
                ):
                    return offer
        return None

    def _gains(self, before: Herd, after: Herd) -> bool:
        values = values_of(self.solution)
        return values.of_herd(after) < values.of_herd(before) - values.tie


class Monopolist(Solved):
    """A solved player who tries to corner one species.

    It wins when it can. Otherwise it counts the whole stock of `species` as worth `greed` turns,
    and takes the exchange with the fewest expected turns less the worth of what it then holds.

    Parameters
    ----------
    solution : Solution
    species : str
    greed : float
        In turns, from 0 up.
    """

    def __init__(self, solution: Solution, species: str = "rabbit", *, greed: float = 10.0) -> None:
        super().__init__(solution)
        self.species = read_name(species, ANIMALS, "animal")
        if not isinstance(greed, numbers.Real) or not 0 <= greed < math.inf:
            raise BadInput(f"greed must be a number of turns from 0 up, not {quoted(greed)}.")
        self.greed: float = float(greed)

    def choose_exchange(self, table: Table) -> Exchange | Offer | None:
        if table.rules.exchanges_per_turn != 1:
            return self._nets_at(table).hoarding(table, ANIMALS.index(self.species), self._each)
        return self._greedy_at(table).choices[self._choice(table.herd, _supply(table))]

    @property
    def _each(self) -> float:
        """What it counts one animal of its species as, in turns."""
        return self.greed / max(self.rules.stock[self.species], 1)

    def _chooser(self, rules: Rules, seats: int) -> Chooser:
        return MonopolistChooser(self)

    def _choice(self, herd: Herd, stock: Herd) -> int:
        values = _greedy(self.solution).values(herd, stock)
        if values.min() > 0:
            exchanges, animal = exchange_table(self.rules), ANIMALS.index(self.species)
            got = exchanges.arrivals[exchanges.line[animal] + stock[self.species]]
            values -= self._each * (got - exchanges.give[animal])
        best = values.min() + values_of(self.solution).tie
        return int(np.argmax(values <= best))

    def __repr__(self) -> str:
        return f"Monopolist({self.solution!r}, {self.species!r}, greed={self.greed})"


class SolvedChooser:
    """A seated solution in lockstep."""

    def __init__(self, solution: Solution) -> None:
        self._table, self._greedy = values_of(solution), _greedy(solution)

    def exchanges(self, question: Question) -> Integers:
        return self._greedy.best_choices(question.herds, question.supply)

    def jokers(self, question: Question, outcomes: Integers) -> Integers:
        return self._table.best_cases(question.herds, question.supply, outcomes)


class MonopolistChooser(SolvedChooser):
    """A monopolist in lockstep. It answers game by game, but lets the other seats use arrays."""

    def __init__(self, player: Monopolist) -> None:
        super().__init__(player.solution)
        self._player = player

    def exchanges(self, question: Question) -> Integers:
        asked = as_herds(question.herds), as_herds(question.supply)
        return np.fromiter(map(self._player._choice, *asked), np.int64)


def check_rules(solved: Rules, rules: Rules) -> None:
    if solved is not rules and solved != rules:
        raise BadInput(
            f"This player was solved for {solved!r}, but the table plays {rules!r}. "
            "Solve the table's rules, and seat that solution."
        )


def _supply(table: Table) -> Herd:
    """What the seat to play could still get from the stock."""
    return from_counts(supply_from(table.rules, table.herd, table.stock.counts))


def _greedy(solution: Solution) -> Greedy:
    from superfarmer_math.solver.bellman.greedy import greedy_of  # It loads numba.

    return greedy_of(values_of(solution))
