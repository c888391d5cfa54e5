from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

import superfarmer_math as sf
from analysis.findings.bounded import Bounded
from analysis.findings.study import TOLERANCE, Study
from analysis.findings.writing import claim, table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

QUESTION = "How much is luck when two play?"

PLAYERS = {"rabbit_farm": "`rabbit_farm`", "card": "the card"}


def chances(study: Study, name: str) -> list[Bounded]:
    """Against the best solo play: in the first seat, in the second, and if a coin decides."""
    first = Bounded.of(study.duel(name, "best").chances[0])
    second = Bounded.of(study.duel("best", name).chances[1])
    return [first, second, (first + second) / 2]


def answer(study: Study) -> list[str]:
    rows = {words: chances(study, name) for name, words in PLAYERS.items()}
    farm, card = (row[-1] for row in rows.values())
    claim(Fraction(1, 3) < farm < card < Fraction(1, 2), "the weaker strategies often win")

    def draw(figure: Figure) -> None:
        names = "the best solo play", "rabbit_farm"
        sf.plots.won_by(study.duel("best", "rabbit_farm"), names, ax=figure.add_subplot())

    return [
        """**A good deal is luck: even `rabbit_farm` beats the best solo play in more than a third
        of games.** The players share one stock, and the first *seat* begins. The best solo play
        makes the exchange that would be best alone, of those that the stock allows. The card and
        `rabbit_farm` just roll when the stock cannot serve them.""",
        table(
            ["chance against the best solo play", "first seat", "second seat", "average"],
            ([words, *(f"{each:.1%}" for each in row)] for words, row in rows.items()),
        ),
        study.picture("duel", "Each seat's chance to have won by each turn", (8, 4.4), draw),
        f"""*All figures are bounded. [`evaluate_duel`](two-players.md) follows the chance of every
        likely pair of herds, until at most {TOLERANCE:.2%} of games are undecided.*""",
    ]
