"""The aims: what each means, how its best play is found, and what its figures are.

A new aim is a subclass of `Aim` in this file, with a function of the same name in lower case that
checks its arguments. Its fields are what a pickled plan stores, so they are plain data.
"""

from __future__ import annotations

import abc
import dataclasses
import decimal
import itertools
import math
import numbers
from collections.abc import Callable
from typing import ClassVar, SupportsFloat

import numpy as np

from superfarmer_math.game.pieces import PREDATORS
from superfarmer_math.game.vocabulary import read_name
from superfarmer_math.solver.aiming.lengths import Timed, least_cost_of_length, least_tail
from superfarmer_math.solver.aiming.search import Proved, Search
from superfarmer_math.solver.finite_horizon import MAX_TURNS
from superfarmer_math.solver.objective import RAIDS, Objective, RollCosts, loss_table
from superfarmer_math.support.arrays import Floats
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, TooLarge, check_function, whole_number

MAX_WEIGHT = 1e100
LEAST_SHARE = 1e-9


@dataclasses.dataclass(frozen=True, repr=False)
class Aim(abc.ABC):
    """What to play for, made by a function of `aims`. `print` says it in words.

    Its `unit` says what a plan's value is: a "chance" is made large, and "cost" or "turns" small.
    """

    unit: ClassVar[str]

    @abc.abstractmethod
    def _best(self, search: Search) -> Proved | Timed:
        """Finds and proves the best play. A method that loads numba is imported here."""

    def _figures(self, values: Floats, objective: Objective) -> Floats:
        """Values of the solver, which had this objective, in the aim's own unit."""
        return values

    def __repr__(self) -> str:
        given = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"aims.{type(self).__name__.lower()}({given})"


@dataclasses.dataclass(frozen=True, repr=False)
class Cost(Aim):
    turn: float
    fox: float
    wolf: float
    lost: float
    unit: ClassVar[str] = "cost"

    @property
    def _scale(self) -> float:
        """The solver's unit of cost: a power of 2, so that dividing by it rounds nothing."""
        return math.ldexp(0.5, math.frexp(max(self.turn, self.fox, self.wolf, self.lost))[1])

    def _figures(self, values: Floats, objective: Objective) -> Floats:
        return values * self._scale

    def _best(self, search: Search) -> Proved:
        from superfarmer_math.solver.aiming.costs import least_cost

        turn, fox, wolf, lost = (each / self._scale for each in vars(self).values())
        roll_costs = None
        if lost or fox or wolf:
            roll_costs = RollCosts(loss_table(search.rules), lost, fox, wolf)
        return search.by(least_cost, Objective(turn, roll_costs=roll_costs), self._scale)

    def _prices(self) -> str:
        things = "a turn", "a raid by the fox", "a raid by the wolf", "a rabbit's worth lost"
        prices = zip(vars(self).values(), things, strict=True)
        return "mean cost, at " + ", ".join(f"{x:g} for {what}" for x, what in prices if x)

    def __str__(self) -> str:
        return f"the least {self._prices()}"


@dataclasses.dataclass(frozen=True, repr=False)
class Risk(Aim):
    aversion: float
    unit: ClassVar[str] = "turns"

    def _figures(self, values: Floats, objective: Objective) -> Floats:
        if objective.discount == 1:
            return values
        with np.errstate(divide="ignore"):
            logs = np.log(-values) if objective.won else np.log1p(self.aversion * values)
        return np.asarray(logs / self.aversion + 0.0)  # The sum turns -0.0 into 0.0.

    def _best(self, search: Search) -> Proved:
        from superfarmer_math.solver.aiming.risks import least_risk

        return search.by(least_risk, self.aversion)

    def __str__(self) -> str:
        return f"the fewest turns, at an aversion of {self.aversion:g} to long games"


@dataclasses.dataclass(frozen=True, repr=False)
class Unraided(Aim):
    predator: str | None
    unit: ClassVar[str] = "chance"

    def _figures(self, values: Floats, objective: Objective) -> Floats:
        return 1 - np.minimum(values, 1)

    def _best(self, search: Search) -> Proved:
        from superfarmer_math.solver.aiming.costs import least_raided

        ending = RAIDS[self.predator] if self.predator else sum(RAIDS.values())
        return search.by(least_raided, RollCosts(loss_table(search.rules), ending=ending))

    def __str__(self) -> str:
        by = f" by the {self.predator}" if self.predator else ""
        return f"the best chance to win before a raid{by}"


@dataclasses.dataclass(frozen=True, repr=False)
class Length(Aim):
    costs: tuple[float, ...]  # of 0 turns, 1 turn, and so on
    unit: ClassVar[str] = "cost"

    def _best(self, search: Search) -> Timed:
        return least_cost_of_length(search, self.costs)

    def __str__(self) -> str:
        return "the least mean cost of a game's length"

    def __repr__(self) -> str:
        first, *_, last = self.costs
        return f"aims.length(<costs from {first:g} to {last:g}>, up_to={len(self.costs) - 1})"


@dataclasses.dataclass(frozen=True, repr=False)
class Tail(Aim):
    share: float
    unit: ClassVar[str] = "turns"

    def _best(self, search: Search) -> Timed:
        return least_tail(search, self.share)

    def __str__(self) -> str:
        return f"the least mean length of the longest {100 * self.share:g}% of games"


def cost(turn: float = 1, fox: float = 0, wolf: float = 0, lost: float = 0) -> Aim:
    """The least mean cost of a game. Only play that is sure to win counts.

    A *raid* is a roll in which a predator takes a rabbit, sheep, pig, cow or horse. No cost may be
    negative or past 1e100, and not all may be 0.

    Parameters
    ----------
    turn : float
        The cost of each turn.
    fox, wolf : float
        The cost of each raid by that predator.
    lost : float
        The cost of each rabbit's worth that the predators take, dogs included.
    """
    given = {"turn": turn, "fox": fox, "wolf": wolf, "lost": lost}
    weights = {name: real_number(value, f"The cost {name}=") for name, value in given.items()}
    for name, weight in weights.items():
        if weight < 0:
            raise BadInput(
                f"The cost {name}= cannot be negative, but is {weight:g}: "
                "a play that earned by it might never want to win."
            )
    if not any(weights.values()):
        raise BadInput("Every cost is 0, so no play is better than another. Set one above 0.")
    return Cost(**weights)


def risk(aversion: float) -> Aim:
    """The least `log(mean of exp(aversion * turns)) / aversion`, which is in turns.

    Parameters
    ----------
    aversion : float
        Above 0 the play fears long games, below 0 it gambles on short ones, and 0 is the mean.
        In the real game 0.1 is already so large that the value is infinite.
    """
    return Risk(real_number(aversion, "The aversion"))


def unraided(predator: str | None = None) -> Aim:
    """The best chance to win before a raid. A turn with both is too late.

    The play goes on after a raid. Among equally safe choices it takes the quickest, and where
    it cannot win unraided, it is the best solo play. So it wins in the end, unless the rules have
    herds from which no strategy is sure to: the best chance comes first, and may risk those.

    Parameters
    ----------
    predator : {"fox", "wolf"}, optional
        By default a raid by either counts.
    """
    if predator is None:
        return Unraided(None)
    return Unraided(read_name(predator, PREDATORS, "predator"))


def length(cost: Callable[[int], SupportsFloat], up_to: int) -> Aim:
    """The least mean of `cost(turns)`, where `turns` is the length of the game.

    The plan counts turns. Among equally good choices it takes the quickest, and after `up_to` it
    is the best solo play. A game that never ends costs infinity, unless the last step is 0.

    Parameters
    ----------
    cost : callable
        From a number of turns to a finite number of at most 1e100, which never falls. It is called
        here, once for each number from 0 to `up_to`, and its answers are kept as floats.
    up_to : int
        From 1 to 10,000. Past it the cost goes on rising by its last step, which is
        `cost(up_to) - cost(up_to - 1)`.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> rules = sf.Rules(stock="1 rabbit", goal="1 rabbit")
    >>> late = sf.aims.length(lambda turns: max(turns - 2, 0), up_to=3)
    >>> round(sf.optimize(rules, late).value(), 6)
    2.25
    """
    check_function(cost, "The cost must be a function of the turns, such as lambda turns: turns**2")
    turns = range(whole_number(up_to, "up_to", 1, MAX_TURNS) + 1)
    costs = tuple(_cost_at(cost, turn) for turn in turns)
    for turn, (before, after) in enumerate(itertools.pairwise(costs), 1):
        if after < before:
            raise BadInput(
                f"The cost must never fall, but at turn {turn:,} it falls from {before!r} to "
                f"{after!r}: a play that gained by waiting might never want to win."
            )
    return Length(costs)


def _cost_at(cost: Callable[[int], object], turn: int) -> float:
    what = f"The cost at turn {turn:,}"
    try:
        value = cost(turn)
    except Exception as cause:
        raise BadInput(f"{what} must be a number, but it raised {short_repr(cause)}.") from cause
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:  # As from `np.where`.
        value = value.item()
    return real_number(int(value) if isinstance(value, bool) else value, what)


def tail(share: float) -> Aim:
    """The least mean length of the longest `share` of games: their conditional value at risk.

    The plan counts turns, and is timed for a game from `rules.start`. Its `value(herd)` is the
    least tail of a game that starts with that herd: the value of the plan for those rules with
    `start=herd`.

    Parameters
    ----------
    share : float
        From 1e-9 to 1. With 0.1 it is the worst tenth of games, and 1 is the best solo play.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> rules = sf.Rules(stock="1 rabbit", goal="1 rabbit")
    >>> round(sf.optimize(rules, sf.aims.tail(0.75)).value(), 6)
    5.0
    """
    if not LEAST_SHARE <= (share := real_number(share, "The share")) <= 1:
        raise BadInput(
            f"The share must be from {LEAST_SHARE:g} to 1, but is {share!r}. "
            "For the longest tenth of games it is 0.1."
        )
    return Tail(share)


def real_number(value: object, what: str) -> float:
    """`value` as a plain float, refusing booleans, NaN and what is too large to compute with."""
    is_number = isinstance(value, numbers.Real | decimal.Decimal) and not isinstance(value, bool)
    try:
        number = float(value) if is_number else math.nan  # type: ignore[arg-type]
    except OverflowError:
        number = math.inf
    except ValueError:  # A Decimal's signalling NaN.
        number = math.nan
    if math.isnan(number):
        raise BadInput(f"{what} must be a number, not {short_repr(value)}.")
    if abs(number) > MAX_WEIGHT:
        raise TooLarge(
            f"{what} must be finite and at most {MAX_WEIGHT:g}, not {short_repr(value)}."
        )
    return number + 0.0
