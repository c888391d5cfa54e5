"""The programs that can be seated by a name, in `superfarmer play` and in the environments."""

from superfarmer_math.game.rules import Rules
from superfarmer_math.game.vocabulary import match_name
from superfarmer_math.strategies import READY
from superfarmer_math.support.errors import BadInput

PROGRAMS = ("expert", "solo", "best", *READY)
"""The expert, two names of the best solo play, and the ready strategies."""

_ALSO_EXPERT = ("computer", "komputer", "computeren", "ekspert", "eksperten", "bot", "cpu")


def program_in(word: str) -> str | None:
    """The one of `PROGRAMS` that a word stands for, or None."""
    return "expert" if match_name(word, _ALSO_EXPERT) else match_name(word, PROGRAMS)


def check_program(program: str | None, rules: Rules) -> None:
    """The ready strategies know only the rulebook's exchanges, at its prices."""
    if program in READY and (rules.exchanges != "rulebook" or rules.worth != Rules().worth):
        raise BadInput(
            f"{program} trades as the rulebook says, and these rules do not. Seat solo instead."
        )
