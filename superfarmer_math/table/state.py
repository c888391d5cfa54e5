"""`Table`: a game of several players at one moment, and the checked way to step it by hand."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from superfarmer_math.game.exchange import Exchange, all_exchanges
from superfarmer_math.game.herd import Herd, HerdLike, from_counts
from superfarmer_math.game.pieces import BADGER
from superfarmer_math.game.rules import Rules, as_rules, read_dice, read_joker
from superfarmer_math.support.checks import quoted, switch, whole_number
from superfarmer_math.support.errors import BadInput, IllegalExchange
from superfarmer_math.support.listing import Listing, ShortList
from superfarmer_math.table.game import Game, opening_herds
from superfarmer_math.table.moves import Move, Offer


class _Row(NamedTuple):
    seat: int | str
    place: int | None
    herd: Herd


class Table:
    """An immutable game state: `players` seats, numbered from 0, round one stock.

    Each step gives a new table.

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
        self._game = Game(rules, opening_herds(rules, seats, herds), switch(play_on, "play_on"))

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
        """Whether this turn's one exchange has been made."""
        return self._game.made is not None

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
        game = Game(self.rules, self._game.opening, self._game.play_on)
        game.notes = self._game.notes
        return frozen(game)

    @property
    def notes(self) -> Mapping[str, str]:
        """The notes in the file that this game was read from, such as the players' names."""
        return MappingProxyType(self._game.notes)

    @property
    def record(self) -> Listing[Move]:
        """Every completed turn. `str` of one tells it in words."""
        return Listing(map(Move._make, self._game.record), kind=Move)

    def story(self) -> str:
        """The record in words, one turn a line.

        Returns
        -------
        str

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> print(sf.Table(2).roll("rabbit", "rabbit").story())
        Turn 1, seat 0: rolls rabbit and rabbit. Now 1 rabbit.
        """
        return "\n".join(map(str, self.record))

    def legal_exchanges(self) -> list[Exchange]:
        """The exchanges that the seat to play may still make with the stock.

        Returns
        -------
        list of Exchange
            The simplest first.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> print(sf.Table(1, herds=["6 rabbits"]).legal_exchanges()[0])
        6 rabbits for 1 sheep
        """
        if self.is_over or self.has_exchanged:
            return []
        return self.rules.legal_exchanges(self.herd, others=self.others)

    def legal_offers(self) -> list[Offer]:
        """The offers that the seat to play may still make, less those refused in this turn.

        Returns
        -------
        list of Offer

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> print(*sf.Table(2, herds=["6 rabbits", "1 sheep"]).legal_offers())
        6 rabbits for 1 sheep to seat 1
        """
        if self.is_over or self.has_exchanged:
            return []
        mine = self.herd
        affordable = [each for each in all_exchanges(self.rules) if mine.holds(each.give)]
        offers = (
            Offer(exchange, seat)
            for seat, theirs in enumerate(self.herds)
            for exchange in affordable
            if theirs.holds(exchange.get)
        )
        fresh = (offer for offer in offers if offer not in self.refused)
        return ShortList(offer for offer in fresh if not self._game.objection_to(offer))

    def exchange(self, exchange: Exchange | None) -> Table:
        """The table after an exchange with the stock, or after none. A win ends the turn.

        Parameters
        ----------
        exchange : Exchange or None

        Returns
        -------
        Table

        Raises
        ------
        IllegalExchange
            If it breaks a rule, or is the turn's second.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> sf.Table(1, herds=["1 pig"]).exchange(sf.Exchange("1 pig", "2 sheep")).herd
        Herd(sheep=2)
        """
        with self._step() as game:
            if exchange is not None:
                if not isinstance(exchange, Exchange):
                    raise BadInput(
                        f"Expected an Exchange or None, not {quoted(exchange)}. "
                        "To trade with a player, use offer()."
                    )
                self._check_first_exchange()
            if not game.wins_by_joker() and exchange is not None:
                game.exchange(exchange)
        return frozen(game)

    def offer(self, offer: Offer, *, accepted: bool) -> Table:
        """The table after an offer and its answer. A refusal does not use up the exchange.

        Parameters
        ----------
        offer : Offer
        accepted : bool
            The partner's answer.

        Returns
        -------
        Table

        Raises
        ------
        IllegalExchange
            If either side could not make this exchange in full.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> table = sf.Table(2, herds=["6 rabbits", "1 sheep"])
        >>> table.offer(table.legal_offers()[0], accepted=True).herds
        (Herd(sheep=1), Herd(rabbit=6))
        """
        with self._step() as game:
            if not isinstance(offer, Offer):
                raise BadInput(f"Expected an Offer(exchange, to=seat), not {quoted(offer)}.")
            self._check_first_exchange()
            if broken_rule := game.objection_to(offer):
                raise IllegalExchange(broken_rule)
            if not game.wins_by_joker():
                game.settle(offer, switch(accepted, "accepted"))
        return frozen(game)

    def roll(self, blue: str, orange: str, *, joker: str | None = None) -> Table:
        """The table after these faces, which end the turn.

        A holder whose badger already completes the herd wins at their first step, whichever it is.

        Parameters
        ----------
        blue, orange : str
            The two faces, in either order.
        joker : str, optional
            The species shown that the badger counts as in the pairs.

        Returns
        -------
        Table

        Raises
        ------
        BadInput
            If the dice cannot show these faces, the joker cannot be used so, or the game is over.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> sf.Table(2).roll("sheep", "sheep").herds
        (Herd(sheep=1), Herd())
        """
        with self._step() as game:
            dice = read_dice(self.rules, blue, orange)
            joker = read_joker(self.herd, dice, joker)
            if not game.wins_by_joker():
                game.roll(dice, joker)
        return frozen(game)

    def replay(self, record: Iterable[Move]) -> Table:
        """The table after playing recorded turns from here, each checked against the rules.

        Parameters
        ----------
        record : iterable of Move

        Returns
        -------
        Table

        Raises
        ------
        BadInput
            If a turn does not go as it was recorded.

        Examples
        --------
        To take a turn back:

        >>> import superfarmer_math as sf
        >>> table = sf.Table(2).roll("sheep", "sheep").roll("pig", "pig")
        >>> table.opening.replay(table.record[:-1]).herds
        (Herd(sheep=1), Herd())
        """
        if not isinstance(record, Iterable):
            raise BadInput(f"Expected a table's record, not {quoted(record)}.")
        table = self
        for move in record:
            if not isinstance(move, Move):
                raise BadInput(f"A record holds Moves, not {quoted(move)}.")
            played = table._after(move)
            if played._game.record[len(table._game.record) :] != [move]:
                raise BadInput(
                    f"Seat {table.seat}, turn {table.turn}: with {table.herd}, this table does not "
                    f'play as recorded: "{move}" Replay a whole record from its table\'s opening.'
                )
            table = played
        return table

    def to_file(
        self, path: str | os.PathLike[str], *, notes: Mapping[str, str] | None = None
    ) -> None:
        """Save the game as plain text: its rules, its turns, and a turn half played.

        Parameters
        ----------
        path : str or path
            A file that is there already is replaced only once the new one is complete.
        notes : mapping of str to str, optional
            Texts to keep with the game, each under a name of one word. Left out, `notes`.

        Raises
        ------
        BadInput
            If the file cannot be written.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "game.txt")
        ...     sf.Table(2).roll("pig", "pig").to_file(path)
        ...     print(path.read_text().splitlines()[-1])
        Turn 1, seat 0: rolls pig and pig. Now 1 pig.
        """
        from superfarmer_math.table.saved import (
            files,
        )  # It steps tables, so it imports this module.

        files.write(self, path, self.notes if notes is None else notes)

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> Table:
        """The game in a file that `to_file` wrote or a person typed, checked turn by turn.

        Parameters
        ----------
        path : str or path

        Returns
        -------
        Table
            The game after its last line, with its `record` and `notes`.

        Raises
        ------
        BadInput
            If a line cannot be read or breaks a rule. It names the line and the rule.

        Examples
        --------
        >>> import superfarmer_math as sf
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "game.txt")
        ...     _ = path.write_text("players: 2 \\n pig pig \\n sheep sheep")
        ...     sf.Table.from_file(path).herds
        (Herd(pig=1), Herd(sheep=1))
        """
        from superfarmer_math.table.saved import files

        return files.read(path)

    def _short_of(self, animals: tuple[str, ...]) -> Table:
        """A strategy that asks a short stock in vain makes no exchange, but its record tells."""
        game = self._game.copy()
        game.short_of = animals
        return frozen(game)

    def _after(self, move: Move) -> Table:
        table = self if move.exchange else self._short_of(move.short_of)
        for offer in move.refused:
            table = table.offer(offer, accepted=False)
        if move.exchange and move.partner is not None:
            table = table.offer(Offer(move.exchange, move.partner), accepted=True)
        else:
            table = table.exchange(move.exchange)
        return table.roll(*move.dice, joker=move.joker) if move.dice else table

    @contextlib.contextmanager
    def _step(self) -> Iterator[Game]:
        """A copy of the game to change. An error gains the seat and the turn."""
        try:
            if self.is_over:
                raise BadInput(f"The game is over: seat {self.winner} has won.")
            yield self._game.copy()
        except BadInput as error:
            raise type(error)(f"Seat {self.seat}, turn {self.turn}: {error}") from None

    def _check_first_exchange(self) -> None:
        if made := self._game.made:
            raise IllegalExchange(f"A turn has one exchange, and it was {made}. Now roll.")

    def _state(self) -> tuple[object, ...]:
        game = self._game
        moment = self.turn, self.seat, self.has_exchanged, self.refused
        return self.rules, game.play_on, self.herds, self.places, moment

    def __eq__(self, other: object) -> bool:
        """Tables are equal when the same game lies ahead, however they came about."""
        return self._state() == other._state() if isinstance(other, Table) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._state())

    def __repr__(self) -> str:
        places = {seat: place for place, seat in enumerate(self.places, 1)}
        rows = [_Row(seat, places.get(seat), herd) for seat, herd in enumerate(self.herds)]
        step = "roll" if self.has_exchanged else "play"
        won = f"seat {self.winner} won in turn {self._game.length}"
        now = f"over; {won}" if self.is_over else f"seat {self.seat} to {step}"
        return repr(Listing([*rows, _Row("stock", None, self.stock)], f"Turn {self.turn}: {now}"))


def frozen(game: Game) -> Table:
    """The table of a game that nothing will change again."""
    table = object.__new__(Table)
    table._game = game
    return table
