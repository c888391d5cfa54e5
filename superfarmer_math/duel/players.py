"""A player in one seat of a duel, asked about many pairs of herds, and its answers checked.

Both a guarantee and the evaluation of a duel go by one answer for each position. So they cannot
measure a player with a memory or a coin of its own. Its tables do not tell the past, and a sample
of its answers is noted, and must come out the same when it is asked again in another order.

Herds come as (n, 8) arrays: `mine` is the player's, `theirs` the other's.
"""

from __future__ import annotations

import contextlib
import functools
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn

import numpy as np

from superfarmer_math.game.exchange import Exchange
from superfarmer_math.game.herd import Counts, from_counts
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.rules import Rules
from superfarmer_math.model.herds import Herds, as_array, as_herds, supplies_from, wins
from superfarmer_math.model.policy import Choices, PlayerFailed, Positions
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.model.turn import array_turn
from superfarmer_math.multiplayer.live_game import LiveGame
from superfarmer_math.multiplayer.player import TablePolicy
from superfarmer_math.multiplayer.record import Offer
from superfarmer_math.multiplayer.table import Table, frozen
from superfarmer_math.simulation.referee import Seat, Setup
from superfarmer_math.simulation.vectorised import fits_arrays
from superfarmer_math.support.arrays import Integers, Mask
from superfarmer_math.support.errors import BadInput, IllegalExchange, StrategyError

_Question = tuple[Counts, Counts, int, int, int]
"""The player's herd, the other's, the turn, the part, and the outcome of the dice or `_NO_ROLL`."""

_NO_ROLL = -1
_NOTED_AT_ONCE, _ASKED_AT_ONCE, _ASKED_AGAIN = 20, 100, 3_000
_SAMPLED_TURNS, _MOST_TURNS = 2_000, 60
_ONLY_SIMULATE = "Only simulate() can measure such a player."
_TWO_ANSWERS = (
    "It was asked twice about the same two herds, and answered differently, so it has a memory or "
    f"random numbers of its own. {_ONLY_SIMULATE}"
)


class Duelist:
    """A seated player. Its offers are refused; one that its `partner` would take is an error.

    is_tabled : whether the tables of `model/` hold these rules' turn, so exchanges have numbers
    """

    def __init__(self, seat: Seat, rules: Rules, partner: Seat | None = None) -> None:
        if isinstance(seat.policy, TablePolicy):
            seat = seat._replace(policy=_NoTrades(seat.player, rules, partner))
        self.seat, self.policy, self.rules = seat, seat.policy, rules
        self.is_tabled = fits_arrays(Setup(rules, (), (), False, 1, 0))  # Whoever plays.
        self._answers: dict[_Question, object] = {}
        self._noted: list[_Question] = []  # Each as often as it was met.
        self._random = random.Random(0)

    def positions(self, mine: Herds, theirs: Herds, turn: Any = 1) -> Positions:
        """What it sees with these herds."""
        rules, seat = self.rules, self.seat.number
        if self.is_tabled:
            tables = np.empty((len(mine), 2, 8), np.int16, order="F")
            tables[:, 0], tables[:, 1] = mine, theirs
            return array_turn(rules).positions(tables, None, turn, seat)
        mine, theirs = mine.astype(np.int64), theirs.astype(np.int64)
        supply = supplies_from(rules, mine, np.maximum(rules.stock.counts - mine - theirs, 0))
        return Positions.of_games(mine, theirs[:, None], supply, None, turn, seat)

    def exchanges(self, at: Positions) -> Choices:
        """All that it may do, as numbers if `is_tabled`."""
        with self.blamed(at):
            choices = self.policy.exchanges(at)
            self._ask_again(self._note(at, choices))
            if not self.is_tabled:
                return choices._replace(exchange=choices.objects(self.rules))
            numbers = array_turn(self.rules).numbers(at, self.policy, choices)
            return choices._replace(exchange=numbers)

    def after_exchanges(self, at: Positions, exchanges: Integers) -> tuple[Herds, Mask]:
        """Each herd after its exchange, and if that wins. What the stock forbids is a pass."""
        if self.is_tabled:
            herds, _ = array_turn(self.rules).exchanges.after(at.herds, at.supply, exchanges)
            return herds, wins(self.rules, herds)
        herds, won = at.herds.copy(), np.zeros(len(exchanges), bool)
        with self.blamed(at):
            for row in np.flatnonzero(exchanges).tolist():
                game = LiveGame(self.rules, tuple(as_herds(_both(at, row))), play_on=False)
                try:
                    won[row] = game.exchange(exchanges[row], or_pass=True)
                except IllegalExchange as cause:
                    raise at.failure(row, cause) from None
                herds[row] = game.herds[0].counts
        return herds, won

    def jokers(self, at: Positions, outcomes: Integers) -> Integers:
        """(n,): the case of each outcome that has the chosen use of the joker."""
        at = at._replace(games=np.arange(len(outcomes)))
        with self.blamed(at):
            cases = self.policy.jokers(at, outcomes)
            self._ask_again(self._note(at, cases, outcomes))
            return cases

    @contextlib.contextmanager
    def blamed(self, at: Positions) -> Iterator[None]:
        """Turns the player's failure in one of these positions into an error that says where."""
        try:
            yield
        except PlayerFailed as fault:
            _, other = as_herds(_both(at, int(np.argmax(at.games == fault.game))))
            against = "" if self.policy.sees == "herd" else f" against {other}"
            raise StrategyError(
                f"Seat {fault.seat} ({self.seat.name}), holding {fault.herd}{against}: {fault}"
            ) from fault.cause

    def _note(
        self, at: Positions, said: Any, outcomes: Integers | None = None, few: bool = True
    ) -> list[_Question]:
        """Holds a `few` or all of its choices, or its cases for `outcomes`, to earlier ones."""
        if self.policy.is_compiled:  # Those are the library's own players.
            return []
        questions: list[_Question] = []
        for row in range(0, len(at.herds), few * len(at.herds) // _NOTED_AT_ONCE + 1):
            mine, theirs = tuple(at.herds[row].tolist()), tuple(at.others[row, 0].tolist())
            turn = min(int(at.turns[row]), self.policy.steady_from)
            if outcomes is None:
                own = slice(*said.owner.searchsorted([row, row + 1]))
                choices = Choices._make(column[own] for column in said)
                answer = set(zip(choices.objects(self.rules), *choices[2:], strict=True))
                question = mine, theirs, turn, 0, _NO_ROLL
            else:
                answer = said[row]
                question = mine, theirs, turn, int(at.parts[row]), int(outcomes[row])
            if self._answers.setdefault(question, answer) != answer:
                raise at.failure(row, BadInput(_TWO_ANSWERS))
            questions.append(question)
        self._noted += questions * few
        return questions

    def _ask_again(self, questions: list[_Question]) -> None:
        """Puts these among as many earlier ones, so that no question follows what it did before."""
        mixed = questions + self._random.choices(self._noted, k=len(questions))
        self._random.shuffle(mixed)
        for is_roll in True, False:
            if asked := [each for each in mixed if (each[-1] != _NO_ROLL) == is_roll]:
                mine, theirs, turns, parts, outcomes = map(np.array, zip(*asked, strict=True))
                at = self.positions(mine, theirs, turns)._replace(parts=parts)
                with self.blamed(at):
                    said = (
                        self.policy.jokers(at, outcomes) if is_roll else self.policy.exchanges(at)
                    )
                    self._note(at, said, outcomes if is_roll else None, few=False)

    def _play(self, game: LiveGame) -> None:
        """Plays its turn of a sampled game, and notes its answers."""

        def seen() -> Positions:
            herds = as_array(game.herds[game.seat], game.herds[1 - game.seat])
            return self.positions(herds[:1], herds[1:], game.turn)

        rolls = roll_table(self.rules)
        with self.blamed(at := seen()):
            self._note(at, choices := self.policy.exchanges(at))
            choice = choices.drawn(np.array([self._random.random()]))
            try:
                if (wish := choice.objects(self.rules)[0]) and game.exchange(wish, or_pass=True):
                    return
            except IllegalExchange as cause:
                raise at.failure(0, cause) from None
        outcome = np.array(self._random.choices(range(len(rolls.weights)), rolls.weights.tolist()))
        case, end = rolls.first_case[outcome[0] :][:2]
        if game.herds[game.seat].badger and end > case + 1:
            with self.blamed(at := seen()._replace(parts=choice.part)):
                self._note(at, cases := self.policy.jokers(at, outcome), outcome)
                (case,) = cases
        game.roll(rolls.cases[case].dice, rolls.cases[case].joker)

    def _sample(self) -> list[_Question]:
        """Noted questions that leave it a choice. No one herd takes all the room."""
        can_exchange = functools.cache(lambda herd: self.rules.legal_exchanges(from_counts(herd)))
        met = [each for each in self._noted if each[-1] != _NO_ROLL or can_exchange(each[0])]
        times = Counter(each[0] for each in met)
        weights = [times[each[0]] ** -0.5 for each in met]
        return self._random.choices(met, weights, k=_ASKED_AGAIN) if met else []


def ask_twice(rules: Rules, seats: Sequence[Duelist | Seat]) -> None:
    """Plays sampled games, and asks the players again where those spend their turns."""
    if all(each.policy.is_compiled for each in seats):
        return
    duelists = [each if isinstance(each, Duelist) else Duelist(each, rules) for each in seats]
    game = (opening := LiveGame(rules, (rules.start,) * 2, play_on=False)).copy()
    for _ in range(0 if opening.is_over else _SAMPLED_TURNS):
        if game.is_over or game.turn > _MOST_TURNS:
            game = opening.copy()
        if not (rules.badger and game.wins_by_joker()):
            duelists[game.seat]._play(game)
    for duelist in duelists:
        sample = duelist._sample()
        for begin in range(0, len(sample), _ASKED_AT_ONCE):
            duelist._ask_again(sample[begin : begin + _ASKED_AT_ONCE])


def _hidden(name: str) -> Any:
    def refuse(table: _Timeless) -> NoReturn:
        words = f"It reads table.{name}, so it goes by more than the two herds. {_ONLY_SIMULATE}"
        table._refusals.append(BadInput(words))
        raise table._refusals[-1]

    return property(refuse)


class _Timeless(Table):
    """A table that refuses to tell the turn or the past. So do those that follow from it."""

    turn, record, history = map(_hidden, ["turn", "record", "history"])
    story, opening = map(_hidden, ["story", "opening"])

    def __init__(self, table: Table, refusals: list[BadInput]) -> None:
        self._game, self._refusals = table._game, refusals

    def _after(self, step: Callable[..., None], *arguments: object) -> Table:
        return _Timeless(super()._after(step, *arguments), self._refusals)

    def _state(self) -> tuple[object, ...]:
        return frozen(self._game)._state()

    def __repr__(self) -> str:
        return repr(frozen(self._game))


class _Rolled(_Timeless):
    """Once the dice are thrown, the turn's own exchanges are past too."""

    steps, refused = map(_hidden, ["steps", "refused"])
    has_exchanged, exchanges_left = map(_hidden, ["has_exchanged", "exchanges_left"])


class _NoTrades(TablePolicy):
    """A hand-written player's policy. It fails if it reads the past, or its offer is accepted."""

    def __init__(self, player: object, rules: Rules, partner: Seat | None) -> None:
        super().__init__(player, rules)
        self._partner, self._refusals = partner, list[BadInput]()

    def wish(self, table: Table) -> Exchange | Offer | None:
        table = _Timeless(table, self._refusals)
        wish, partner = super().wish(table), self._partner
        if isinstance(wish, Offer) and partner and not table.refused:
            table.offer(wish, accepted=False)  # Only to check it.
            if partner.accepts(table, wish):
                raise BadInput(
                    f"It offers {wish.exchange}, and seat {partner.number} ({partner.name}) "
                    "accepts. Only simulate() can measure players who trade with each other."
                )
        for refusal in self._refusals:  # The player may have caught it.
            raise refusal
        return wish

    def joker_at(self, table: Table, dice: Dice) -> object:
        joker = super().joker_at(_Rolled(table, self._refusals), dice)
        for refusal in self._refusals:
            raise refusal
        return joker


def _both(at: Positions, row: int) -> Herds:
    """(2, 8): the two herds of one position."""
    return np.vstack([at.herds[row], at.others[row]])
