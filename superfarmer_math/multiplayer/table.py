"""`Table`: a game of several players at one moment, and the checked way to step it by hand."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from superfarmer_math.game.exchange import Exchange, all_exchanges
from superfarmer_math.game.herd import Herd, HerdLike, from_counts
from superfarmer_math.game.pieces import BADGER
from superfarmer_math.game.rules import Rules, as_rules
from superfarmer_math.multiplayer import checked, saved_game
from superfarmer_math.multiplayer.live_game import LiveGame, opening_herds
from superfarmer_math.multiplayer.record import Move, MoveStep, Offer, corrections_in, record_of
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, switch, whole_number
from superfarmer_math.support.listing import Listing, ShortList


class _Row(NamedTuple):
    seat: int | str
    place: int | None
    herd: Herd


class Table:
    """One moment of a game, immutable, whose players share a stock and have seats from 0 up.

    Each step gives a new table. A step that breaks a rule, or comes after the game is over, raises
    `BadInput`, which for an exchange or an offer that the rules forbid is an `IllegalExchange`.

    Parameters
    ----------
    players : int
        From 2 to 6, or 1 for the solo game.
    rules : Rules, optional
        Left out, the classic ones.
    herds : list of herds, optional
        One for each seat. Left out, everyone has `rules.start`.
    play_on : bool
        Whether the others play on for the places once someone has won. A finished herd then goes
        back to the stock.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> table = sf.Table(2, herds=["6 rabbits", "53 rabbits"]).roll("rabbit", "sheep")
    >>> table.herds[0], table.seat
    (Herd(rabbit=7), 1)
    """

    __slots__ = ("_game",)

    def __init__(
        self,
        players: int,
        rules: Rules | None = None,
        *,
        herds: Sequence[HerdLike] | None = None,
        play_on: bool = True,
    ) -> None:
        rules, seats = as_rules(rules), whole_number(players, "The number of players")
        self._game = LiveGame(rules, opening_herds(rules, seats, herds), switch(play_on, "play_on"))

    @property
    def rules(self) -> Rules:
        """The rules of this game."""
        return self._game.rules

    @property
    def herds(self) -> tuple[Herd, ...]:
        """What each seat holds, the badger included."""
        return tuple(self._game.herds)

    @property
    def stock(self) -> Herd:
        """The animals that nobody holds."""
        return from_counts((*self._game.supply[:BADGER], 0))

    @property
    def turn(self) -> int:
        """The round, from 1: every seat has its own turn 1."""
        return self._game.turn

    @property
    def seat(self) -> int:
        """Whose turn it is, or was when the game ended."""
        return self._game.seat

    @property
    def herd(self) -> Herd:
        """The herd of the seat whose turn it is."""
        return self._game.herds[self.seat]

    @property
    def others(self) -> Herd:
        """All that the other seats hold, as the `others=` of `Rules` and `Solution` takes it."""
        return self._game.others(self.seat)

    @property
    def has_exchanged(self) -> bool:
        """Whether an exchange or a trade has been made in this turn."""
        return self._game.exchanges_made > 0

    @property
    def exchanges_left(self) -> float:
        """How many more this turn may have: a whole number, or `inf` where the rules allow any."""
        return self._game.exchanges_left

    @property
    def steps(self) -> tuple[MoveStep, ...]:
        """The turn so far, as `Move.steps` will tell it."""
        return self._game.steps

    @property
    def refused(self) -> tuple[Offer, ...]:
        """The offers that have been refused in this turn."""
        return self._game.refused

    @property
    def places(self) -> tuple[int, ...]:
        """The seats that have a place, the winner first. The last one left takes the last."""
        return self._game.places

    @property
    def winner(self) -> int | None:
        """The seat that finished first, if any has."""
        return self.places[0] if self.places else None

    @property
    def is_over(self) -> bool:
        """Whether no turn is left to play."""
        return self._game.is_over

    @property
    def opening(self) -> Table:
        """This game before its first turn."""
        return frozen(checked.opening_of(self._game, self._game.play_on))

    @property
    def notes(self) -> Mapping[str, str]:
        """The notes in the file that this game was read from, such as the players' names."""
        return MappingProxyType(self._game.notes)

    @property
    def record(self) -> Listing[Move]:
        """Every completed turn. `str` of one tells it in words."""
        return record_of(self._game.log, self._game.turns_played)

    def story(self) -> str:
        """The record in words: a line for each turn, and for each correction between turns."""
        return "\n".join(map(str, [*corrections_in(self._game.prelude), *self.record]))

    def history(self) -> list[tuple[str, Table]]:
        """Every earlier moment of this game, the oldest first, to take a step back to.

        Each is the kind of a step and the table before it. The kinds are "exchange", "offer",
        "correction", "roll", and "joker" for a win by the badger alone.
        """
        again = LiveGame(self.rules, self._game.opening, self._game.play_on)
        again.notes = self._game.notes
        return [(kind, frozen(again.copy())) for kind in checked.retracing(self._game, again)]

    def legal_exchanges(self) -> list[Exchange]:
        """The single exchanges that the seat may still make with the stock, the simplest first."""
        if not self.exchanges_left:
            return []
        return self.rules.legal_exchanges(self.herd, others=self.others)

    def legal_offers(self) -> list[Offer]:
        """The offers that the seat to play may still make, less those refused in this turn."""
        if not self.exchanges_left:
            return []
        mine = self.herd
        affordable = [each for each in all_exchanges(self.rules) if mine.holds(each.give)]
        offers = (
            Offer(exchange, seat)
            for seat, theirs in enumerate(self.herds)
            for exchange in affordable
            if theirs.holds(exchange.get)
        )
        refused = set(self.refused)
        fresh = (offer for offer in offers if offer not in refused)
        return ShortList(offer for offer in fresh if not self._game.objection_to(offer))

    def exchange(self, exchange: Exchange | None) -> Table:
        """The table after an exchange with the stock, or after none. A win ends the turn.

        Where the rules allow several a turn, it may be a net, and counts as its fewest steps. It
        is illegal once the turn has had its exchanges.
        """
        return self._after(checked.exchange, exchange)

    def offer(self, offer: Offer, *, accepted: bool) -> Table:
        """The table after an offer, which the partner has `accepted` or not.

        A trade counts as an exchange, and a refusal does not. An offer is illegal if either side
        could not make the exchange in full, or may not hold what it gets.
        """
        return self._after(checked.offer, offer, accepted)

    def roll(self, blue: str, orange: str, *, joker: str | None = None) -> Table:
        """The table after the dice show these two faces, in either order, which ends the turn.

        `joker` is the species shown that the badger counts as in the pairs. A holder whose badger
        already completes the herd wins at their first step, whichever it is.
        """
        return self._after(checked.roll, blue, orange, joker)

    def correct(self, seat: int, herd: HerdLike) -> Table:
        """The table with one herd set to what lies on the real table, at any moment of a turn.

        `herd` is all that the seat holds, and must fit beside the others. The stock makes up the
        difference, the badger is taken from any other holder, and a full set wins at once. A seat
        that has finished cannot be corrected. The record keeps a correction, and a review counts
        it neither as luck nor as a mistake.
        """
        return self._after(checked.correct, seat, herd)

    def replay(self, record: Iterable[Move]) -> Table:
        """The table after playing recorded turns from here. Each must go as it was recorded."""
        if not isinstance(record, Iterable):
            raise BadInput(f"Expected a table's record, not {short_repr(record)}.")
        game = self._game.copy()
        for _ in checked.replaying(game, record):
            pass
        return frozen(game)

    def to_file(
        self, path: str | os.PathLike[str], *, notes: Mapping[str, str] | None = None
    ) -> None:
        """Save the game as plain text: its rules, its turns, and a turn half played.

        `notes` are texts to keep with the game, each under a name of one word. Left out, they are
        the table's own. A file that is there already is replaced only once the new one is complete.
        If it cannot be written, that raises `BadInput`.
        """
        saved_game.write(self._game, path, self.notes if notes is None else notes)

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> Table:
        """The game in a file that `to_file` wrote or a person typed, checked turn by turn.

        It stands after the last line, with its `record` and `notes`. If a line cannot be read or
        breaks a rule, `BadInput` names the line and the rule.
        """
        return frozen(saved_game.read(path))

    def _after(self, step: Callable[..., None], *arguments: object) -> Table:
        game = self._game.copy()
        step(game, *arguments)
        return frozen(game)

    def _state(self) -> tuple[object, ...]:
        game = self._game
        moment = self.turn, self.seat, self.has_exchanged, self.exchanges_left, self.refused
        return self.rules, game.play_on, self.herds, self.places, moment

    def __eq__(self, other: object) -> bool:
        """Tables are equal when the same game lies ahead, however they came about."""
        return self._state() == other._state() if isinstance(other, Table) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._state())

    def __repr__(self) -> str:
        places = {seat: place for place, seat in enumerate(self.places, 1)}
        rows = [_Row(seat, places.get(seat), herd) for seat, herd in enumerate(self.herds)]
        step = "play" if self.exchanges_left else "roll"
        won = f"seat {self.winner} won in turn {self._game.length}"
        now = f"over; {won}" if self.is_over else f"seat {self.seat} to {step}"
        return repr(Listing([*rows, _Row("stock", None, self.stock)], f"Turn {self.turn}: {now}"))


def frozen(game: LiveGame) -> Table:
    """The table of a game that nothing will change again."""
    table = object.__new__(Table)
    table._game = game
    return table
