"""`optimize`: from the rules and an aim to a `Plan`."""

from collections.abc import Iterable

from superfarmer_math.game.rules import Rules, as_rules
from superfarmer_math.model.exchange_table import Restriction
from superfarmer_math.solver.aiming.aims import Aim
from superfarmer_math.solver.aiming.plan import Plan
from superfarmer_math.support import progress
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput
from superfarmer_math.support.threads import thread_count


def optimize(
    rules: Rules | None,
    aim: Aim,
    *,
    never_get: Iterable[str] = (),
    never_give: Iterable[str] = (),
    threads: int | None = None,
) -> Plan:
    """The solo play that is best for an aim, for every herd.

    Parameters
    ----------
    rules : Rules or None
        Any game that `solve` takes. None is the classic one.
    aim : Aim
        From `aims.cost`, `aims.risk` or `aims.unraided`.
    never_get, never_give : iterable of str
        Animals that no exchange may ask for, or hand over.
    threads : int, optional
        By default every core is used. The answer is the same for any number.

    Returns
    -------
    Plan

    Raises
    ------
    NoAnswer
        If the aversion is so large that the start's value is infinite, though it is sure to win.
    NotConverged
        If no bound can be proved: near such an aversion, or where play can stall at no cost.
    TooLarge
        If the rules are past a limit of the solver.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> rules = sf.Rules(stock=sf.Herd(12, 4, 3, 2, 1, 1, 1))
    >>> round(sf.optimize(rules, sf.aims.unraided("wolf")).value(), 6)
    0.347191
    """
    if not isinstance(aim, Aim):
        raise BadInput(
            "The aim must be one such as aims.cost(lost=0.1), aims.risk(0.03) or "
            f'aims.unraided("wolf"), not {short_repr(aim)}.'
        )
    rules, threads = as_rules(rules), thread_count(threads)
    restriction = Restriction.of(never_get, never_give)
    with progress.working(f"Finding {aim}"):
        from superfarmer_math.solver.aiming.search import Search  # It loads numba.

        return Plan(aim, Search(rules, restriction, threads).best_for(aim))
