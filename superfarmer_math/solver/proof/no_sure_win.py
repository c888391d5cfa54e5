"""Says in words why no play is sure to win from a herd."""

import math

from superfarmer_math.game.herd import NOTHING, Herd
from superfarmer_math.game.pieces import ANIMALS, display_name
from superfarmer_math.solver.values import ValueTable


def why_no_sure_win(table: ValueTable, herd: Herd) -> str:
    """The plainest cause that holds, as the end of a sentence."""
    rules = table.rules
    if not table.grid.winning_sets:
        short = next(animal for animal in ANIMALS if rules.goal[animal] > rules.box[animal])
        needed = f"{rules.goal[short]} {display_name(short, rules.goal[short])}"
        cause = "the stock has" if rules.box[short] == rules.stock[short] else "hold_at_most allows"
        return f"the goal needs {needed}, and {cause} {rules.box[short]}"
    if list(rules.roll_outcomes(NOTHING)) == [NOTHING]:
        if not herd:
            return "these dice never start a herd, which takes a double"
        if _can_lose_all(table, herd):
            return "a predator can take everything, and these dice never start a new herd"
    if any(table.restriction):
        return "the goal may be out of reach for a play that keeps to never_get and never_give"
    if not isinstance(rules.exchanges, str):
        return "the goal may be out of reach with only the listed exchanges"
    if not (table.values < math.inf).any():
        return "only herds that are one exchange from the goal can count on reaching it"
    return "every play can be left with a herd that no rolls and exchanges bring to the goal"


def _can_lose_all(table: ValueTable, herd: Herd) -> bool:
    return NOTHING in table.rules.roll_outcomes(herd.replace(badger=0))
