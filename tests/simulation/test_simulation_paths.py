"""The fast path, held to the plain one turn by turn on the same dice."""

import functools

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import superfarmer_math as sf
from superfarmer_math import Herd, Rules
from superfarmer_math.game.exchange import all_exchanges
from superfarmer_math.simulation import referee
from superfarmer_math.simulation.dice import SeededDice, keys_of
from superfarmer_math.simulation.referee import Seat
from superfarmer_math.simulation.vectorised import VectorisedGames, fits_arrays
from superfarmer_math.table import Monopolist, Player
from tests.random_rules import small_rules

SMALL = Herd(20, 8, 6, 4, 4, 2, 1)


class ByTheBook(Player):
    """Asks a solution's public methods, which use no kernel of the table's."""

    def __init__(self, solution):
        self.solution = solution

    def choose_exchange(self, table):
        try:
            return self.solution.best_exchange(table.herd, others=table.others)
        except sf.NoAnswer:
            return None

    def choose_joker(self, table, blue, orange):
        return self.solution.best_joker(table.herd, blue, orange, others=table.others)


def whimsical(rules):
    """A solo strategy that asks for all sorts of things, whatever the stock has."""

    @functools.cache
    def strategy(herd):
        options = [None, *(each for each in all_exchanges(rules) if herd.holds(each.give))]
        return options[hash(herd) % len(options)]

    return strategy


def hold_together(players, rules, games, turn_limit, play_on=True, herds=None):
    herds = herds or (rules.start,) * len(players)
    books = [ByTheBook(each) if isinstance(each, sf.Solution) else each for each in players]
    fast, plain = (
        referee.Setup(rules, seats, herds, play_on, turn_limit, seed=5)
        for seats in (
            [Seat.of(number, player, rules, len(players)) for number, player in enumerate(players)],
            [Seat.of(number, player, rules, len(books)) for number, player in enumerate(books)],
        )
    )
    ends = [referee.one_game(plain, number) for number in range(3, 3 + games)]
    moves = [{(m.turn, m.seat): m for m in referee.frozen(end).record} for end in ends]
    assert fits_arrays(fast)
    vectorised, compared = VectorisedGames(fast, range(3, 3 + games)), 0
    for turn, seat in vectorised.turns():
        for game, table in zip(vectorised.rows, vectorised.tables.tolist(), strict=True):
            if move := moves[game].get((turn, seat)):
                compared += 1
                assert move.finished or Herd(*table[-1]) == move.after, move
    assert compared == sum(map(len, moves))
    assert vectorised.scores.tolist() == [list(referee.score_of(end)) for end in ends]
    for game, table in zip(vectorised.rows, vectorised.tables.tolist(), strict=True):
        assert ends[game].is_over or [Herd(*herd) for herd in table] == ends[game].herds
    assert referee.one_game(fast, 3).record == ends[0].record


@pytest.mark.slow
def test_four_solved_players_in_the_classic_game(classic):
    hold_together([classic] * 4, Rules(), games=25, turn_limit=300)


@pytest.mark.parametrize("preset", ["dynamic", "badger", "badger_fast"])
def test_the_other_editions(solved, preset):
    rules = Rules.preset(preset).replace(stock=SMALL)
    hold_together([solved(rules), whimsical(rules), solved(rules)], rules, games=8, turn_limit=60)


def test_solutions_with_restrictions_beside_a_ready_strategy(solved):
    rules = Rules(stock=SMALL)
    players = [solved(rules, never_get=("small_dog",)), sf.strategies.rabbit_farm, solved(rules)]
    hold_together(players, rules, games=6, turn_limit=60)


@settings(max_examples=max(settings().max_examples, 40))
@given(
    small_rules(holding=True), st.lists(st.integers(0, 2), min_size=1, max_size=4), st.booleans()
)
def test_any_house_rules(rules, kinds, play_on):
    assume(len(kinds) == 1 or not rules.start)
    solution = sf.solve(rules, threads=1)
    players = solution, whimsical(rules), Monopolist(solution, greed=3)
    hold_together([players[kind] for kind in kinds], rules, games=4, turn_limit=12, play_on=play_on)


def test_a_rabbit_that_the_stock_could_not_breed_is_not_lost_to_the_fox():
    rules = Rules(
        stock=Herd(rabbit=2),
        blue_die={"rabbit": 1},
        orange_die={"fox": 1},
        fox_leaves=1,
        predator_order="breed_first",
        badger=True,
    )
    herds = (Herd(rabbit=1),) * 2
    hold_together([lambda herd: None] * 2, rules, games=1, turn_limit=2, herds=herds)


def test_the_dice_are_fair_and_unrelated():
    from scipy import stats

    rules = Rules()
    seeded, keys = SeededDice(rules), keys_of(1, range(100_000))
    first, second = (seeded.outcomes(keys, np.array([at], np.uint64)) for at in (0, 1))
    chances = np.outer(list(rules.blue_die.values()), list(rules.orange_die.values())).ravel() / 144
    pairs = np.bincount(first * len(chances) + second, minlength=len(chances) ** 2)
    assert stats.chisquare(pairs, np.outer(chances, chances).ravel() * len(keys)).pvalue > 0.001
