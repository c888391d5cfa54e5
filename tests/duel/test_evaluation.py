"""Two given players at one stock, against references, a plain solver and the simulation."""

import collections
import contextlib
import functools
import math
import pickle
import random
import signal
import sys
import threading
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

import superfarmer_math as sf
from superfarmer_math.duel import evaluation, forward, players, reachable
from superfarmer_math.duel.numbering import Memo
from superfarmer_math.game.roll import joker_choices
from superfarmer_math.multiplayer.solved_players import Solved
from superfarmer_math.strategies import by_turn, mix, never_exchange
from superfarmer_math.support import progress
from superfarmer_math.table import Player, Trader
from tests.duel.test_duel import BADGER, LIMITED, STALL, TINY, UNEQUAL
from tests.duel.test_guarantee import BUY, WITH_JOKER, Remembering, Whimsical, answering
from tests.naive_duel import naive_race
from tests.places import reference
from tests.random_rules import small_rules

PAIRS = reference("reference_duels")["pairs"]
MIDDLE = sf.Rules(stock="12 rabbits, 3 sheep, 2 pigs, 1 small dog", goal=sf.Herd(1, 1, 1))


def holds(found, chances, tolerance, slack=1e-13):
    for figure, chance in zip([*found.chances, found.nobody], chances, strict=True):
        low, high = figure.bounds()
        assert low - slack <= chance <= high + slack
        assert low <= figure <= high <= low + tolerance


class Quirky:
    """A solo strategy that makes no sense, with a joker of its own."""

    def __init__(self, rules, salt):
        self.rules, self.salt = rules, salt

    def __call__(self, herd):
        return self.pick(herd, [None, *self.rules.legal_exchanges(herd)])

    def best_joker(self, herd, blue, orange):
        return self.pick(herd, joker_choices((blue, orange)))

    def pick(self, herd, choices):
        return choices[hash((herd.counts, self.salt)) % len(choices)]

    def row(self, chance, table):
        return chance, self(table.herd), lambda now, *dice: self.best_joker(now.herd, *dice)


def player_of(kind, rules):
    """A player, and the same as `naive_race` takes it."""
    one, two, greedy = Quirky(rules, 1), Quirky(rules, 2), Player().choose_joker
    if kind == "table":
        own = Whimsical()
        return own, lambda table, turn: [(1, own.choose_exchange(table), own.choose_joker)]
    return {
        "herd": (one, lambda table, turn: [one.row(1, table)]),
        "idle": (never_exchange, lambda table, turn: [(1, None, greedy)]),
        "mix": (
            mix({one: 0.3, two: 0.7}),
            lambda table, turn: [one.row(0.3, table), two.row(0.7, table)],
        ),
        "turns": (
            by_turn(lambda herd, turn: Quirky(rules, turn)(herd), steady_from=3),
            lambda table, turn: [(1, Quirky(rules, turn)(table.herd), greedy)],
        ),
    }[kind]


KINDS = st.sampled_from(["herd", "mix", "table", "turns", "idle"])


@pytest.mark.usefixtures("few_games")
@settings(max_examples=10)
@given(small_rules(max_herds=24, holding=True, several=True), KINDS, KINDS)
@example(BADGER, "mix", "mix")
@example(BADGER, "table", "table")
@example(BADGER.replace(joker="pairs", predator_order="breed_first"), "idle", "turns")
@example(BADGER.replace(exchanges_per_turn="any"), "mix", "table")
@example(UNEQUAL.replace(short_exchanges=False), "turns", "herd")
@example(LIMITED, "herd", "table")
def test_a_plain_solver_agrees(rules, first, second):
    assume(not rules.start.badger and rules.stock.holds(rules.start + rules.start))
    assume(not rules.has_won(rules.start))
    made = {kind: player_of(kind, rules) for kind in (first, second)}
    seated, plain = zip(made[first], made[second], strict=True)
    chances, won_by = naive_race(rules, plain, 3 if "turns" in made else 1)
    found = sf.evaluate_duel(*seated, rules, tolerance=1e-7)
    holds(found, chances, 1e-7, slack=1e-11)
    turns = np.arange(won_by.shape[1])
    assert found.won_by[:, np.minimum(turns, found.horizon)] == pytest.approx(won_by, abs=1e-7)
    assert found.length.cdf(turns) == pytest.approx(won_by.sum(axis=0), abs=1e-7)
    assert found.length.sf(turns) == pytest.approx(1 - won_by.sum(axis=0), abs=1e-7)


@pytest.mark.parametrize("rules", [TINY, BADGER, UNEQUAL, LIMITED])
def test_perfect_players_win_as_the_solved_duel_says(rules):
    duel = sf.solve_duel(rules)
    low, high = sf.evaluate_duel(duel, duel, tolerance=1e-9).chances[0].bounds()
    assert max(low, duel.bounds()[0]) <= min(high, duel.bounds()[1])
    assert high - low <= 1e-9


@pytest.mark.parametrize(
    "rules",
    [TINY, BADGER, pytest.param(TINY.replace(exchanges_per_turn=2), marks=pytest.mark.slow)],
)
def test_solved_plays_win_as_in_a_simulation(rules, solved):
    other = sf.solve_deadline(rules, 4) if rules.exchanges_per_turn == 1 else never_exchange
    seated = solved(rules), other
    found, games = (
        sf.evaluate_duel(*seated, tolerance=1e-4),
        sf.simulate(seated, seed=1, games=4_000),
    )
    assert np.mean(np.equal(games.winners, 0)) == pytest.approx(found.chances[0], abs=0.03)
    assert np.mean(games.lengths) == pytest.approx(found.length.mean(), rel=0.05)


def test_a_batched_function_plays_as_the_strategy_does():
    model = sf.table.TableModel(TINY, 2)
    sheep = model.actions.index(BUY)
    buyer = sf.table.batched(lambda tables: sheep * model.legal(tables)[:, sheep], TINY)
    found = sf.evaluate_duel(never_exchange, buyer)
    same = sf.evaluate_duel(never_exchange, lambda herd: herd.rabbit >= 6 and BUY, TINY)
    assert found.chances == pytest.approx(same.chances, abs=1e-12)


def test_a_stock_that_never_runs_out_gives_the_race_of_separate_stocks():
    rules = sf.Rules(stock="1000000 rabbits", goal="4 rabbits")
    turns = sf.evaluate(never_exchange, rules).turns()
    found = sf.evaluate_duel(never_exchange, never_exchange, rules, tolerance=1e-10)
    race = sf.race([turns, turns])
    holds(found, [*race.chances, 0], 1e-10)
    assert found.length.pmf(range(60)) == pytest.approx(race.length.pmf(range(60)), abs=1e-10)
    assert found.length.stats("mv") == pytest.approx(race.length.stats("mv"), rel=1e-6)
    low, high = found.length.mean().bounds()
    assert race.length.mean() - 1e-6 < low <= race.length.mean() < high == math.inf
    assert found.length.median() == race.length.median()


@pytest.mark.slow
@pytest.mark.parametrize(("name", "tolerance"), [("small", 1e-4), ("full_best", 1e-3)])
def test_reference_values(name, tolerance, classic):
    case, named = PAIRS[name], {"best": lambda herd: classic(herd)}
    seated = (named.get(each) or getattr(sf.strategies, each) for each in case["players"])
    found = sf.evaluate_duel(*seated, sf.Rules(**case["rules"]), tolerance=tolerance)
    holds(found, [case["chances"][0][0], case["chances"][1][0], 0], tolerance)


def test_a_long_game_is_finished_by_its_geometric_tail(monkeypatch):
    reports, rare = [], {"rabbit": 1, "fox": 29}
    monkeypatch.setattr(forward, "report", reports.append)
    rules = sf.Rules(stock="1 rabbit", goal="1 rabbit", blue_die=rare, orange_die=rare)
    found, miss = sf.evaluate_duel(never_exchange, Player(), rules, tolerance=1e-8), 899 / 900
    holds(found, [1 / (1 + miss), miss / (1 + miss), 0], 1e-8)
    first = (1 - miss ** (2 * np.arange(found.horizon + 1))) / (1 + miss)
    assert found.won_by == pytest.approx(np.array([first, miss * first]), abs=1e-8)
    assert len(reports) < 50 < 5_000 < found.horizon


@pytest.mark.usefixtures("few_games")
def test_a_small_leak_from_a_long_game_is_soon_closed(monkeypatch):
    reports, die = [], {"rabbit": 1, "fox": 3}
    monkeypatch.setattr(forward, "report", reports.append)
    rules = sf.Rules(stock="12 rabbits", goal="4 rabbits", blue_die=die, orange_die=die)
    found = sf.evaluate_duel(never_exchange, never_exchange, rules, tolerance=0.1)
    assert found.truncation_error <= 0.1
    assert len(reports) < 60 < 2_000 < found.horizon


def test_games_that_nobody_can_win_any_more_are_counted():
    found = sf.evaluate_duel(never_exchange, never_exchange, STALL, tolerance=1e-12)
    holds(found, [2 / 7, 1 / 7, 4 / 7], 1e-12, slack=0)
    assert found.length.mean() == math.inf
    assert found.length.cdf(math.inf) == pytest.approx(3 / 7)


@pytest.mark.usefixtures("few_games")
def test_a_hopeless_class_is_followed_into_its_rarest_states():
    die = {"rabbit": 1, "fox": 30}
    rules = sf.Rules(stock="40 rabbits, 1 sheep", goal="1 sheep", blue_die=die, orange_die=die)
    idle = sf.table.batched(lambda tables: np.zeros(len(tables), int), rules)
    holds(sf.evaluate_duel(idle, idle), [0, 0, 1], 1e-6)


@pytest.mark.parametrize("exchanges", [1, 2])
def test_players_who_never_get_a_horse_are_found_out_on_the_real_box(exchanges):
    rules = sf.Rules(exchanges_per_turn=exchanges)
    found = sf.evaluate_duel(never_exchange, lambda herd: None, rules)
    holds(found, [0, 0, 1], 1e-6)


@pytest.mark.usefixtures("few_games")
@pytest.mark.parametrize("buys_at", [20, 41])
@pytest.mark.parametrize("exchanges", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_ceiling_holds_only_for_a_player_who_never_passes_it(buys_at, exchanges, monkeypatch):
    def late(herd):
        return herd.rabbit >= buys_at and BUY

    die = {"rabbit": 1, "pig": 1}
    stock, start = "40 rabbits, 1 sheep, 30 pigs", "nothing"
    rules = sf.Rules(stock=stock, start=start, goal="1 sheep", blue_die=die, orange_die=die)
    monkeypatch.setattr(forward, "_FIRST_SEARCH", 2)
    found = sf.evaluate_duel(late, late, rules.replace(exchanges_per_turn=exchanges))
    assert (found.nobody, found.horizon == 2) == ((1, True) if buys_at > 40 else (0, False))


def test_a_start_that_has_won_goes_to_the_first_seat():
    found = sf.evaluate_duel(
        never_exchange, never_exchange, TINY.replace(start="1 rabbit, 1 sheep")
    )
    assert (found.chances, found.length.mean(), found.length.pmf(0)) == ((1, 0), 0, 1)


def test_threads_change_no_bit_and_the_result_can_be_stored(monkeypatch, solved):
    monkeypatch.setattr(forward, "_FEW_STATES", 0)
    monkeypatch.setattr(reachable, "_ASKED_AT_ONCE", 300)
    best = solved(MIDDLE)
    one, three = (sf.evaluate_duel(best, best, threads=count) for count in (1, 3))
    for other in three, pickle.loads(pickle.dumps(one)):
        assert (one.won_by == other.won_by).all()
        assert one.chances[0].bounds() == other.chances[0].bounds()
        assert repr(one) == repr(other)


def test_a_solo_strategy_is_asked_about_a_herd_once_but_for_the_check(monkeypatch):
    asked = collections.Counter()
    monkeypatch.setattr(evaluation, "ask_twice", lambda *arguments: None)
    monkeypatch.setattr(players.Duelist, "_ask_again", lambda *arguments: None)
    sf.evaluate_duel(lambda herd: asked.update([herd]), never_exchange, MIDDLE, tolerance=1e-2)
    assert max(asked.values()) == 1


def test_offers_that_nobody_accepts_are_refused_and_trades_are_not_measured(solved):
    best = solved(TINY)
    alone = sf.evaluate_duel(best, Solved(best))
    assert sf.evaluate_duel(Trader(best), best).chances == pytest.approx(alone.chances, abs=1e-9)
    assert sf.evaluate_duel(Player(), Trader(best)).chances[0] < alone.chances[0]

    class Willing(Solved):
        def accepts(self, table, offer):
            return True

    pushy = answering(lambda table: next(iter(table.legal_offers()), None))
    with pytest.raises(sf.StrategyError, match=r"offers .* seat 0 \(Willing\) accepts.*simulate"):
        sf.evaluate_duel(Willing(best), pushy)


def test_a_trade_that_the_sampled_games_miss_is_still_found(solved, monkeypatch):
    monkeypatch.setattr(evaluation, "ask_twice", lambda *arguments: None)
    trader = Trader(solved(MIDDLE))
    with pytest.raises(sf.StrategyError, match="who trade with each other"):
        sf.evaluate_duel(trader, trader)


def buys_if(condition):
    return answering(lambda table: condition(table) and BUY in table.legal_exchanges() and BUY)


def is_late_if_it_may_know(table):
    with contextlib.suppress(Exception):
        return table.turn > 99


COIN = random.Random(0)


@pytest.mark.parametrize("rules", [TINY, TINY.replace(exchanges_per_turn=2)])
@pytest.mark.parametrize(
    ("player", "words"),
    [
        (lambda herd: 1 / 0, "Seat 1 .* holding nothing: It raised ZeroDivisionError"),
        (lambda herd: herd.rabbit == 5 and BUY, "Seat 1 .* holding 5 rabbits"),
        (lambda herd: herd == sf.Herd(6) and COIN.random() < 0.3 and BUY, "asked twice"),
        (buys_if(lambda table: 70 <= table.turn < 500), "reads table.turn.*simulate"),
        (buys_if(lambda table: len(table.record) > 130), "reads table.record"),
        (buys_if(lambda table: table.history()), "reads table.history"),
        (buys_if(lambda table: table.story()), "reads table.story"),
        (buys_if(lambda table: table.opening), "reads table.opening"),
        (buys_if(lambda table: table.roll("fox", "wolf").turn > 99), "reads table.turn"),
        (buys_if(is_late_if_it_may_know), "reads table.turn"),
        (buys_if(lambda table: hash(table) % 2 == 0), "asked twice"),
    ],
)
def test_a_player_that_cannot_be_measured_is_told_why(rules, player, words):
    with pytest.raises(sf.StrategyError, match=words):
        sf.evaluate_duel(never_exchange, player, rules)


def test_a_memory_within_a_turn_is_refused():
    with pytest.raises(sf.StrategyError, match="a memory"):
        sf.evaluate_duel(Remembering(), lambda herd: None, WITH_JOKER)


@pytest.mark.parametrize("name", ["steps", "refused", "has_exchanged", "exchanges_left"])
def test_the_joker_may_not_depend_on_the_exchange_before_it(name):
    class Looking(Player):
        def choose_joker(self, table, blue, orange):
            return None if getattr(table, name) else super().choose_joker(table, blue, orange)

    with pytest.raises(sf.StrategyError, match=f"reads table.{name}"):
        sf.evaluate_duel(Looking(), never_exchange, WITH_JOKER)


@pytest.mark.usefixtures("few_games")
def test_a_player_may_print_its_tables_keep_them_and_look_ahead():
    @functools.cache
    def buys(table):
        return repr(table) and BUY in table.legal_exchanges() and table.exchange(BUY).is_over

    found = sf.evaluate_duel(buys_if(buys), never_exchange, TINY)
    same = sf.evaluate_duel(lambda herd: herd.rabbit >= 7 and BUY, never_exchange, TINY)
    assert found.chances == pytest.approx(same.chances, abs=1e-6)


@pytest.mark.usefixtures("few_games")
@pytest.mark.parametrize("kind", [Solved, sf.table.Monopolist, sf.Duel])
def test_a_subclass_plays_as_its_parent(kind, solved):
    parent = sf.solve_duel(WITH_JOKER) if kind is sf.Duel else kind(solved(WITH_JOKER))
    child = object.__new__(type("Child", (kind,), {}))
    vars(child).update(vars(parent))
    found, same = (sf.evaluate_duel(each, never_exchange) for each in (child, parent))
    assert found.chances == pytest.approx(same.chances, abs=1e-6)


@pytest.mark.parametrize("kind", ["player", "function", "batched"])
@pytest.mark.parametrize("seed", range(8))
def test_a_coin_that_seldom_matters_is_refused(kind, seed):
    rules, coin = (
        sf.Rules(stock="7 rabbits, 2 sheep", goal="1 rabbit, 1 sheep"),
        random.Random(seed),
    )
    model = sf.table.TableModel(rules, 2)
    sheep = model.actions.index(BUY)

    def on_arrays(tables):
        return sheep * model.legal(tables)[:, sheep] * [coin.random() > 0.01 for _ in tables]

    player = {
        "player": buys_if(lambda table: coin.random() > 0.01),
        "function": lambda herd: herd.rabbit >= 6 and coin.random() > 0.01 and BUY,
        "batched": sf.table.batched(on_arrays, rules),
    }[kind]
    with pytest.raises(sf.StrategyError, match="random numbers of its own"):
        sf.evaluate_duel(player, never_exchange, rules)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        *(({"tolerance": x}, "tolerance must") for x in (0, 1, 1e-13, math.nan, "fine", True)),
        ({"threads": 0}, "threads"),
        ({"second": "best"}, "Seat 1 needs a strategy"),
        ({"rules": "classic"}, "Expected Rules"),
        ({"rules": TINY.replace(start="4 rabbits")}, "together hold"),
    ],
)
def test_bad_input_is_named(arguments, words):
    with pytest.raises(sf.BadInput, match=words):
        sf.evaluate_duel(**{"first": never_exchange, "second": never_exchange} | arguments)


def test_past_its_memory_it_gives_the_bounds_and_a_tolerance_that_fits(monkeypatch, solved):
    best = solved(MIDDLE)
    chances = sf.evaluate_duel(best, best).chances
    monkeypatch.setattr(evaluation, "MAX_BYTES", 3e5)
    with pytest.raises(sf.TooLarge, match=r"0.0003 GB.*from 0\.\d+ to 0\.\d+.*tolerance=") as error:
        sf.evaluate_duel(best, best)
    fitted, bounds = error.value.tolerance, error.value.bounds
    for (low, high), chance in zip(bounds, chances, strict=True):
        assert low <= chance <= high <= low + fitted
    assert sf.evaluate_duel(best, best, tolerance=fitted).truncation_error <= fitted
    with pytest.raises(sf.TooLarge):
        sf.evaluate_duel(best, best, tolerance=fitted / 10)
    monkeypatch.setattr(evaluation, "MAX_BYTES", 1)
    with pytest.raises(sf.TooLarge, match="smaller stock") as error:
        sf.evaluate_duel(best, best)
    assert (error.value.tolerance, error.value.bounds) == (None, ((0, 1), (0, 1)))


@pytest.mark.parametrize(("tolerance", "why"), [(1e-6, "the limit"), (1e-12, "rounding")])
def test_games_that_last_too_long_prove_nothing(monkeypatch, tolerance, why):
    monkeypatch.setattr(forward, "MAX_TURNS", 200)
    rare = {"rabbit": 1, "fox": 9_999}
    rules = sf.Rules(stock="1 rabbit", goal="1 rabbit", blue_die=rare, orange_die=rare)
    with pytest.raises(sf.NotConverged, match=f"still undecided.*{why}"):
        sf.evaluate_duel(never_exchange, never_exchange, rules, tolerance=tolerance)


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="It signals one thread.")
def test_it_shows_what_is_undecided_and_heeds_ctrl_c_inside_a_kernel(monkeypatch):
    shown, released, finished = threading.Event(), threading.Event(), []

    def long_kernel(*arguments):
        shown.wait(60)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        finished.append(released.wait(60))

    def write(text):
        if "Following the duel: turn 1, 1.0e+00 undecided" in text:
            shown.set()

    monkeypatch.setattr(sys, "stderr", SimpleNamespace(isatty=lambda: True, write=write))
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(forward, "_FEW_STATES", 0)
    monkeypatch.setattr(forward, "_push_block", long_kernel)
    with pytest.raises(KeyboardInterrupt):
        sf.evaluate_duel(never_exchange, never_exchange, TINY, threads=2)
    assert shown.is_set()
    assert not finished
    released.set()


@given(st.lists(st.lists(st.tuples(st.integers(-1, 9), st.integers(0, 3)), min_size=1)))
def test_a_memo_gives_what_its_function_would(batches):
    def rows(keys):
        owner = np.arange(len(keys)).repeat(keys[:, 1] // 2 + 1)
        return owner, keys[owner] @ [10, 1]

    memo, asked = Memo(2), []
    for keys in map(np.array, batches):
        found = memo(keys, lambda new: asked.extend(map(tuple, new.tolist())) or rows(new))
        assert np.array_equal(found, rows(keys))
    assert asked == list(dict.fromkeys(key for batch in batches for key in batch))
