"""What a `Solution` and a `Plan` share: the play that is greedy for a solved table."""

from __future__ import annotations

import abc
from typing import TYPE_CHECKING

from superfarmer_math.game import turn
from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import NOTHING, Herd, HerdLike, as_herd
from superfarmer_math.game.pieces import spoken
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.rules import Others, Rules, box_for, herd_among, herd_or_start, read_dice
from superfarmer_math.model.herds import Herds, as_array
from superfarmer_math.solver.values import ValueTable
from superfarmer_math.support import progress
from superfarmer_math.support.checks import whole_number
from superfarmer_math.support.errors import BadInput

if TYPE_CHECKING:
    from superfarmer_math.chain.length.distribution import TurnDistribution
    from superfarmer_math.chain.markov import MarkovChain


class BestPlay(abc.ABC):
    """A strategy for every herd. Where the value is infinite, it makes no exchange."""

    def __init__(self, table: ValueTable) -> None:
        self._table = table
        self._last_chain: tuple[Herd, MarkovChain] | None = None

    @property
    def rules(self) -> Rules:
        """The rules that were solved."""
        return self._table.rules

    @property
    def never_get(self) -> tuple[str, ...]:
        """The animals that this play may not ask for."""
        return self._table.restriction.never_get

    @property
    def never_give(self) -> tuple[str, ...]:
        """The animals that this play may not hand over."""
        return self._table.restriction.never_give

    def best_exchange(
        self, herd: HerdLike | None = None, *, others: Others = NOTHING, made: int = 0
    ) -> Exchange | None:
        """The best exchange. Ties, up to rounding, go to no exchange and then to the simplest.

        Parameters
        ----------
        herd : Herd, str or mapping, optional
            `rules.start` by default.
        others : Herd or list of Herd, optional
            What the other players hold, and the stock therefore lacks. The exchanges that this
            stock allows are still ranked by their solo value.
        made : int
            How many of this turn's exchanges are made already.

        Returns
        -------
        Exchange or None
            None if it is best to make none. Of several exchanges in a turn, their net.

        Raises
        ------
        NoAnswer
            If the herd's value is infinite, as it is where no play is sure to win.
        """
        herd, others, made = self._position(herd, others, made)
        return self._exchanges(as_array(herd), others, made)[0]

    def best_joker(
        self, herd: HerdLike, blue: str, orange: str, *, others: Herd = NOTHING
    ) -> str | None:
        """The species that the badger should count as in the pairs.

        Parameters
        ----------
        herd : Herd, str or mapping
            The herd that rolled, after its exchange.
        blue, orange : str
            The faces shown.
        others : Herd, optional
            All that the other players hold.

        Returns
        -------
        str or None
            None leaves it out: it gains nothing there, or it completes the winning set.
        """
        herd = as_herd(herd)
        box = box_for(self.rules, herd, others)
        return self._joker(herd, read_dice(self.rules, blue, orange), box)

    def turns(self, herd: HerdLike | None = None) -> TurnDistribution:
        """The distribution of the game's length under this play.

        Parameters
        ----------
        herd : Herd, str or mapping, optional
            `rules.start` by default.

        Returns
        -------
        TurnDistribution
        """
        return self.chain(herd).turns()

    def chain(self, herd: HerdLike | None = None) -> MarkovChain:
        """The Markov chain of this play, on the herds that it can reach.

        Parameters
        ----------
        herd : Herd, str or mapping, optional
            `rules.start` by default.

        Returns
        -------
        MarkovChain
        """
        from superfarmer_math.chain.reachable import explore

        herd, last = herd_or_start(self.rules, herd), self._last_chain
        if last is None or last[0] != herd:
            with progress.working("Following the best play"):
                chain = explore(
                    self.rules,
                    herd,
                    lambda herds: self._exchanges(as_array(*herds)),
                    lambda holder, dice: self._joker(holder, dice, self.rules.box),
                )
            last = self._last_chain = herd, chain
        return last[1]

    def __call__(self, herd: HerdLike) -> Exchange | None:
        return self._exchanges(as_array(herd_or_start(self.rules, herd)))[0]

    def _exchanges(
        self, herds: Herds, others: Herd = NOTHING, made: int = 0
    ) -> list[Exchange | None]:
        """The choice of each of (n, 8) herds."""
        return self._table.best_exchanges(herds, others, made)

    def _joker(self, herd: Herd, dice: Dice, box: Herd) -> str | None:
        return self._table.best_joker(herd, dice, box)

    def _position(self, herd: HerdLike | None, others: Others, made: int) -> tuple[Herd, Herd, int]:
        """The arguments of a question about the best choice, checked."""
        made = whole_number(made, "The number of exchanges made")
        if made > (most := turn.most_exchanges(self.rules)):
            raise BadInput(f"The rules allow at most {most} in a turn, so made= cannot be {made}.")
        self._check_answer(herd := herd_or_start(self.rules, herd))
        return *herd_among(self.rules, herd, others), made

    @abc.abstractmethod
    def _check_answer(self, herd: Herd) -> None:
        """Raises `NoAnswer` if no choice of this herd is better than another."""

    def _game_in_words(self) -> str:
        limits = [f"never getting a {spoken(animal)}" for animal in self.never_get]
        limits += [f"never giving a {spoken(animal)}" for animal in self.never_give]
        return ", ".join([repr(self.rules), *limits])
