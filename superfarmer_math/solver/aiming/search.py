"""Takes each aim to its method."""

from superfarmer_math.game.rules import Rules
from superfarmer_math.model.exchange_table import Restriction
from superfarmer_math.model.grid import grid_of
from superfarmer_math.solver.aiming import costs, risks
from superfarmer_math.solver.aiming.aims import Aim, Cost, Risk, Unraided
from superfarmer_math.solver.aiming.game import Game
from superfarmer_math.solver.aiming.proved import Proved
from superfarmer_math.solver.values import ValueTable, without_a_win


class Search:
    """One game, laid out once for any number of aims."""

    def __init__(self, rules: Rules, restriction: Restriction, threads: int) -> None:
        self._game: Game | ValueTable
        if grid_of(rules).winning_sets:
            self._game = Game(rules, restriction, threads)
        else:
            self._game = without_a_win(rules, restriction)

    def best_for(self, aim: Aim) -> Proved:
        if isinstance(game := self._game, ValueTable):
            return Proved(game, game, 0.0)
        if isinstance(aim, Cost):
            return costs.least_cost(game, aim)
        if isinstance(aim, Risk):
            return risks.least_risk(game, aim.aversion)
        assert isinstance(aim, Unraided)
        return costs.least_raided(game, aim)._replace(fastest=game.fastest)
