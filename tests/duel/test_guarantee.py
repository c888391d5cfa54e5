"""The worst case of players of every kind, against a plain solver."""

import itertools
import random

import pytest
from hypothesis import assume, example, given, settings

import superfarmer_math as sf
from superfarmer_math.game.roll import joker_choices
from superfarmer_math.multiplayer.solved_players import Solved
from superfarmer_math.table import Offer, Player, Trader
from tests.duel.test_duel import BADGER, LIMITED, STALL, TINY, UNEQUAL
from tests.naive_duel import NaiveDuel, table_at
from tests.random_rules import small_rules

NO_CUTS = BADGER.replace(short_exchanges=False)
BUY = sf.Exchange("6 rabbits", "1 sheep")


class Whimsical(Player):
    """Its choices make no sense, but depend on both herds and on its seat."""

    def choose_exchange(self, table):
        return self.pick(table, [None, *table.legal_exchanges()])

    def choose_joker(self, table, blue, orange):
        return self.pick(table, joker_choices((blue, orange)))

    def pick(self, table, choices):
        return choices[hash((table.herd.counts, table.others.counts, table.seat)) % len(choices)]


@pytest.fixture(scope="module")
def duel():
    return sf.solve_duel(TINY)


def plain_guarantee(rules, player, seat):
    def table(mine, theirs):
        return table_at(rules, [theirs, mine] if seat else [mine, theirs], seat)

    naive = NaiveDuel(rules)
    moves = naive.moves(
        lambda *pair: [player.choose_exchange(table(*pair))],
        lambda mine, theirs, dice: [player.choose_joker(table(mine, theirs), *dice)],
    )
    *chances, settled = naive.guarantees(moves)
    return chances[seat][naive.number[rules.start, rules.start]], settled


@pytest.mark.usefixtures("few_games")
@settings(max_examples=8)
@given(
    rules=small_rules(max_herds=30, holding=True).map(lambda rules: rules.replace(start="nothing"))
)
@example(rules=BADGER)
@example(rules=STALL)
@example(rules=UNEQUAL)
@example(rules=LIMITED)
def test_a_plain_solver_agrees(rules):
    duel = sf.solve_duel(rules)
    for seat in 0, 1:
        chance, settled = plain_guarantee(rules, Whimsical(), seat)
        assume(settled)
        low, high = (found := duel.guarantee(Whimsical(), seat)).bounds()
        assert found == pytest.approx(chance, abs=1e-7)
        assert low - 1e-11 <= chance <= high <= low + 1e-6


@pytest.mark.parametrize(
    "rules", [BADGER, *(pytest.param(each, marks=pytest.mark.slow) for each in (TINY, NO_CUTS))]
)
@pytest.mark.usefixtures("few_games")
def test_arrays_strategies_and_tables_are_asked_alike(rules, solved):
    def strategy(herd):
        return (rules.legal_exchanges(herd) or [None])[-1]

    class SameAtATable(Player):
        def choose_exchange(self, table):
            wish = strategy(table.herd)
            return wish if wish in table.legal_exchanges() else None

    duel, best = sf.solve_duel(rules), solved(rules)
    for quick, plain in [(best, Solved(best)), (strategy, SameAtATable())]:
        for seat in (0, 1):
            chance, settled = plain_guarantee(rules, plain, seat)
            assert settled
            assert duel.guarantee(quick, seat) == pytest.approx(chance, abs=1e-8)


@pytest.mark.parametrize("rules", [TINY, BADGER, STALL, UNEQUAL])
def test_perfect_play_is_sure_of_its_bounds(rules):
    duel = sf.solve_duel(rules)
    low, high = duel.bounds()
    assert duel.guarantee(duel) == pytest.approx(low, abs=1e-9)
    assert duel.guarantee(duel, seat=1) == pytest.approx(1 - high, abs=1e-9)


@pytest.mark.usefixtures("few_games")
def test_offers_are_refused(duel, solved):
    class Pushy(Solved):
        def choose_exchange(self, table):
            offers = [] if table.refused else table.legal_offers()
            return offers[0] if offers else super().choose_exchange(table)

    best = solved(TINY)
    assert duel.guarantee(Pushy(best)) == duel.guarantee(Trader(best)) == duel.guarantee(best)


def test_a_player_is_asked_only_about_herds_that_it_can_meet(duel):
    def never_buys_a_dog(herd):
        assert not herd.small_dog
        return herd.rabbit >= 6 and BUY

    assert 0 < duel.guarantee(never_buys_a_dog) < duel.chance()


def test_a_start_that_has_won_goes_to_the_first_seat():
    duel = sf.solve_duel(TINY.replace(start="1 rabbit, 1 sheep"))
    assert (duel.chance(), duel.guarantee(duel), duel.guarantee(duel, 1)) == (1, 1, 0)


def answering(answer):
    return type("Odd", (Player,), {"choose_exchange": lambda self, table: answer(table)})()


WITH_JOKER = sf.Rules(
    stock="4 rabbits, 3 sheep",
    goal="2 rabbits, 2 sheep",
    badger=True,
    blue_die={"rabbit": 2, "sheep": 2, "wolf": 1},
    orange_die={"rabbit": 2, "sheep": 2, "fox": 1},
)


class Remembering(Player):
    """It settles at its exchange whether it will use the joker."""

    def choose_exchange(self, table):
        self.use = table.herd.sheep == 0

    def choose_joker(self, table, blue, orange):
        return super().choose_joker(table, blue, orange) if self.use else None


def test_a_memory_within_a_turn_gets_no_guarantee():
    with pytest.raises(sf.StrategyError, match="a memory"):
        sf.solve_duel(WITH_JOKER).guarantee(Remembering())


def by_whim(herd, calls=itertools.count()):  # noqa: B008
    return herd.rabbit >= 6 and next(calls) % 3 == 0 and BUY


@pytest.mark.parametrize(
    ("player", "words"),
    [
        (lambda herd: 1 / 0, "Seat 1 .* holding nothing: It raised ZeroDivisionError"),
        (lambda herd: BUY, "gives more than the player holds"),
        (lambda herd: "a sheep", "neither an Exchange nor None"),
        (lambda herd: herd.rabbit >= 6 and {None: 0.5, BUY: 0.5}, "at random"),
        (by_whim, "asked twice"),
        (sf.strategies.by_turn(lambda herd, turn: None, steady_from=3), "counts turns"),
        (answering(lambda table: BUY), "against .* gives more than the player holds"),
        (answering(lambda table: 7), "must return an Exchange"),
        (answering(lambda table: Offer(BUY, to=5)), "no seat 5"),
        (answering(lambda t: t.turn > 9 and BUY in t.legal_exchanges() and BUY), "table.turn"),
    ],
)
def test_a_player_that_cannot_be_measured_is_told_why(duel, player, words):
    with pytest.raises(sf.StrategyError, match=words):
        duel.guarantee(player, seat=1)


def test_bad_input_is_named(duel, solved):
    for seat in (2, -1, 0.5, True):
        with pytest.raises(sf.BadInput, match="seat"):
            duel.guarantee(duel, seat)
    with pytest.raises(sf.BadInput, match="needs a strategy"):
        duel.guarantee("best")
    with pytest.raises(sf.BadInput, match="made for"):
        duel.guarantee(solved(BADGER))


@pytest.mark.parametrize("heads", [0.5, 0.1])
@pytest.mark.parametrize("seed", range(3))
def test_a_coin_at_one_herd_gets_no_guarantee(duel, heads, seed):
    coin = random.Random(seed)

    def tossing(herd):
        buys = coin.random() < heads if herd == sf.Herd(6) else herd.rabbit > 6
        return buys and sf.strategies.first_legal(TINY, herd, BUY)

    with pytest.raises(sf.StrategyError, match="asked twice"):
        duel.guarantee(tossing, seed % 2)


@pytest.mark.parametrize("seed", range(3))
def test_a_coin_for_the_joker_gets_no_guarantee(seed):
    coin = random.Random(seed)

    class Tossing(Whimsical):
        def choose_joker(self, table, blue, orange):
            return "rabbit" if "rabbit" in (blue, orange) and coin.random() < 0.1 else None

    with pytest.raises(sf.StrategyError, match="asked twice"):
        sf.solve_duel(BADGER).guarantee(Tossing())
