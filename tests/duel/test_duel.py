"""Duels against reference values, a plain solver and a stall worked out by hand."""

import math
import pickle
import signal
import sys
import threading
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import example, given, settings

import superfarmer_math as sf
from superfarmer_math.duel import bellman, policy_evaluation, strategy_iteration
from superfarmer_math.duel.duel import values_of
from superfarmer_math.model.herds import as_array
from superfarmer_math.support import progress
from tests.naive_duel import NaiveDuel
from tests.places import reference
from tests.random_rules import small_rules

REFERENCE = {name: case for name, case in reference("reference_duels").items() if name != "pairs"}

TINY = sf.Rules(stock="7 rabbits, 2 sheep, 1 small dog", goal="1 rabbit, 1 sheep")
BADGER = sf.Rules(
    stock="3 rabbits, 2 sheep", goal="2 rabbits, 2 sheep", worth={"sheep": 2}, badger=True
)
DIE = {"rabbit": 1, "sheep": 1}
STALL = sf.Rules(stock="1 rabbit, 1 sheep", goal="1 rabbit, 1 sheep", blue_die=DIE, orange_die=DIE)
UNEQUAL = sf.Rules(
    stock="5 rabbits, 2 sheep, 1 pig",
    goal="1 sheep, 1 pig",
    exchanges=[sf.Exchange("2 rabbits", "1 pig"), sf.Exchange("1 pig", "3 rabbits, 1 sheep")],
    multiples=True,
)
LIMITED = sf.Rules(
    stock="6 rabbits, 2 sheep, 4 small dogs",
    goal="1 rabbit, 1 sheep",
    worth={"sheep": 3, "small_dog": 3},
    hold_at_most={"rabbit": 4, "small_dog": 1},
)


@pytest.fixture(scope="module")
def duel():
    return sf.solve_duel(TINY)


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=[pytest.mark.slow] * (n != "first_sheep")) for n in REFERENCE],
)
def test_reference_values_lie_within_the_bounds(name):
    case = REFERENCE[name]
    herds = {key: sf.Herd(**value) for key, value in case["rules"].items() if type(value) is dict}
    duel = sf.solve_duel(sf.Rules(**case["rules"] | herds))
    assert not duel.stalls
    for mine, theirs, chance in [(None, None, case["first_wins"][0]), *case["positions"]]:
        low, high = duel.bounds(mine, theirs)
        assert low - 1e-9 <= chance <= high + 1e-9
        assert low <= duel.chance(mine, theirs) <= high <= low + 1e-8


@settings(max_examples=20)
@given(small_rules(max_herds=40, holding=True))
@example(STALL)
@example(STALL.replace(badger=True, blue_die={**DIE, "wolf": 1}, wolf_spares=["sheep"]))
@example(BADGER)
@example(BADGER.replace(joker="pairs"))
@example(UNEQUAL)
@example(LIMITED)
def test_a_plain_solver_agrees_on_every_pair(rules):
    duel, naive = sf.solve_duel(rules), NaiveDuel(rules)
    to_move, waiting, settled = naive.guarantees()
    bounds = np.array([duel.bounds(*pair) for pair in naive.pairs]).reshape(-1, 2)
    assert (bounds[:, 0] <= 1 - waiting + 1e-13).all()
    assert (bounds[:, 1] >= to_move - 1e-13).all()
    if settled:
        assert bounds == pytest.approx(np.column_stack([to_move, 1 - waiting]), abs=1e-7)
        assert duel.stalls == (to_move + waiting < 1 - 1e-6).any()


@settings(max_examples=10)
@given(small_rules(max_herds=30, holding=True))
@example(STALL)
@example(BADGER)
@example(UNEQUAL)
@example(LIMITED)
def test_the_play_attains_its_chance_from_every_pair(rules):
    duel, naive = sf.solve_duel(rules), NaiveDuel(rules)
    moves = naive.moves(
        lambda mine, theirs: [duel.best_exchange(mine, theirs)],
        lambda mine, theirs, dice: [duel.best_joker(mine, theirs, *dice)],
    )
    to_move, _, settled = naive.guarantees(moves)
    if settled:
        assert to_move == pytest.approx([duel.chance(*pair) for pair in naive.pairs], abs=1e-7)


@pytest.mark.parametrize("rules", [TINY, BADGER, STALL, UNEQUAL, LIMITED])
def test_advice_lists_the_legal_choices_and_agrees_with_the_chances(rules):
    duel = sf.solve_duel(rules)
    for mine, theirs in NaiveDuel(rules).pairs[::5]:
        advice = duel.advise(mine, theirs)
        legal = {None, *rules.legal_exchanges(mine, others=theirs)}
        assert {row.exchange for row in advice} == legal
        assert advice[0].exchange == duel.best_exchange(mine, theirs)
        assert [row.chance_lost for row in advice] == sorted(row.chance_lost for row in advice)
        for exchange, leaves, chance, lost in advice:
            assert leaves == rules.after_exchange(mine, exchange, others=theirs)
            assert chance == pytest.approx(duel.chance_rolling(leaves, theirs), abs=1e-14)
            low, high = duel.chance_rolling(leaves, theirs).bounds()
            assert low <= chance <= high <= duel.bounds(mine, theirs)[1] + 1e-6
            assert chance + lost == pytest.approx(duel.chance(mine, theirs), abs=1e-12)


def test_a_stall_is_proved_and_told():
    # The first takes the first animal with chance 2/3. Whoever does takes the other with 3/7.
    duel = sf.solve_duel(STALL)
    assert duel.stalls
    assert duel.bounds() == pytest.approx((2 / 7, 1 - 1 / 7), abs=1e-10)
    assert duel.bounds("1 rabbit", "1 sheep") == pytest.approx((0, 1))
    low, high = duel.chance_rolling().bounds()
    assert 2 / 7 - 1e-10 < low < 2 / 7 < 6 / 7 < high < 6 / 7 + 1e-10
    assert "stall" in repr(duel)
    assert "stall" in duel.advise().caption


def test_a_player_sure_of_nothing_still_keeps_the_other_from_winning():
    # Only by exchanging can it take the sheep that the other needs. It can never get the pig.
    rules = sf.Rules(
        stock="1 rabbit, 1 sheep, 1 pig",
        goal="1 sheep, 1 pig",
        exchanges=[sf.Exchange("1 rabbit", "1 sheep")],
        blue_die=DIE,
        orange_die=DIE,
    )
    duel = sf.solve_duel(rules)
    assert duel.bounds("1 rabbit", "1 pig") == pytest.approx((0, 1))
    assert duel.best_exchange("1 rabbit", "1 pig") == sf.Exchange("1 rabbit", "1 sheep")


def test_bounds_that_are_merely_loose_are_not_called_a_stall():
    rare = {"rabbit": 1, "fox": 9_999}
    rules = sf.Rules(stock="1 rabbit", goal="1 rabbit", blue_die=rare, orange_die=rare)
    with pytest.raises(sf.NotConverged, match="too long for floating point"):
        sf.solve_duel(rules)


def test_herds_that_have_won(duel):
    won = "1 rabbit, 1 sheep"
    assert duel.bounds(won, "6 rabbits") == (1, 1)
    assert duel.bounds("6 rabbits", won) == (0, 0)
    assert duel.chance_rolling("6 rabbits", won) == 0
    assert duel.best_exchange("6 rabbits", won) is None
    assert duel.best_exchange(won, "nothing") is None
    assert not duel.advise(won, "nothing")


def test_the_movers_joker_has_won_in_every_call_and_the_others_has_not():
    rules = sf.Rules(stock=sf.Herd(6, 2, 1, 0, 0, 1), goal=sf.Herd(1, 1, 1), badger=True)
    duel, won = sf.solve_duel(rules), "1 rabbit, 1 sheep, 1 badger"
    assert duel.chance(won) == duel.chance_rolling(won) == 1
    assert duel.bounds(won) == (1, 1)
    assert not duel.advise(won)
    table = sf.Table(2, rules, herds=[won, "nothing"])
    assert duel.best_exchange(won) is duel.choose_exchange(table) is None
    assert duel.best_joker(won, "0", "pig", "pig") is duel.choose_joker(table, "pig", "pig") is None
    assert 0 < duel.advise("1 rabbit", won)[0].chance < 0.1  # A fox would bring the badger.


@pytest.mark.slow
def test_many_rabbits_take_no_more_memory_than_other_pairs():
    rules = sf.Rules(stock="100 rabbits, 1 sheep", goal="1 rabbit, 1 sheep")
    sf.solve_duel(TINY)  # Compiling takes memory of its own.
    tracemalloc.start()
    sf.solve_duel(rules, threads=1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1_000 * 3 * math.comb(102, 2)


@pytest.mark.slow
def test_an_estimate_that_crawls_in_a_stall_is_left_to_the_proof(monkeypatch):
    reports = []
    monkeypatch.setattr(strategy_iteration, "report", reports.append)
    stock, spared = sf.Herd(6, 2, 3, 2, 1, 1), ["cow", "horse"]
    duel = sf.solve_duel(sf.Rules(stock=stock, badger=True, joker="pairs", wolf_spares=spared))
    assert duel.bounds() == pytest.approx((0.4395235, 0.5925454), abs=1e-6)
    assert sum("round" in each for each in reports) < 45


def test_neither_threads_nor_chunks_nor_pickling_change_a_chance(duel, monkeypatch):
    monkeypatch.setattr(bellman, "POSITIONS_AT_ONCE", 50)
    monkeypatch.setattr(policy_evaluation, "POSITIONS_AT_ONCE", 50)
    one, three = (values_of(sf.solve_duel(TINY, threads=n)) for n in (1, 3))
    assert (one.lower == three.lower).all()
    assert (one.choices == three.choices).all()
    assert one.lower == pytest.approx(values_of(duel).lower, abs=1e-9)
    assert pickle.loads(pickle.dumps(duel)).bounds() == duel.bounds()


@pytest.mark.parametrize("rules", [TINY, BADGER, LIMITED])
def test_it_sits_at_a_table_and_wins_as_often_as_it_says(rules):
    duel = sf.solve_duel(rules)
    games = sf.simulate([duel, duel], games=20_000, seed=1)
    assert np.mean(np.equal(games.winners, 0)) == pytest.approx(
        duel.chance(), abs=4 * math.sqrt(0.25 / 20_000)
    )
    # A replay goes through choose_exchange and choose_joker, and must give the same game.
    assert [games.game(n).winner for n in range(30)] == list(games.winners[:30])


def test_the_chance_before_a_roll_is_the_mean_of_those_after_it(duel):
    mine, theirs = sf.Herd(rabbit=3), sf.Herd(sheep=1)
    rolls = TINY.roll_outcomes(mine, others=theirs)
    after = values_of(duel).after_roll(as_array(*rolls), as_array(*[theirs] * len(rolls)))
    mean = after @ list(map(float, rolls.values()))
    assert mean == pytest.approx(duel.chance_rolling(mine, theirs), abs=1e-14)


@pytest.mark.parametrize(
    ("stock", "size"),
    [(sf.Rules().stock, "pairs of herds, past the limit of 120,000,000"), ("500 rabbits", "500")],
)
def test_a_box_that_is_too_large_is_refused(stock, size):
    with pytest.raises(sf.TooLarge, match=f"{size}.*Expert"):
        sf.solve_duel(sf.Rules(stock=stock))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda duel: sf.solve_duel("classic"), "Expected Rules"),
        (lambda duel: sf.solve_duel(TINY, threads=0), "threads"),
        (lambda duel: sf.solve_duel(TINY.replace(exchanges_per_turn=2)), "exchanges_per_turn=2"),
        (lambda duel: sf.solve_duel(LIMITED).chance("0", "5 rabbits"), "hold_at_most"),
        (lambda duel: sf.Duel(TINY), "solve_duel"),
        (lambda duel: duel.chance("4 rabbits", "4 rabbits"), "together hold 8 rabbits"),
        (lambda duel: duel.advise("1 badger"), "no badger"),
        (lambda duel: duel.bounds(3.5), "mine"),
        (lambda duel: duel.best_joker("nothing", "nothing", "cow", "cow"), "cannot show"),
        (lambda duel: sf.simulate([duel] * 3), "2 seats, not of 3"),
        (lambda duel: sf.simulate([duel] * 2, BADGER), "made for.*Use solve_duel"),
        (lambda duel: duel.choose_exchange(sf.Table(1, TINY)), "2 seats, not of 1"),
        (lambda duel: duel.choose_exchange("6 rabbits"), "Expected a Table"),
    ],
)
def test_bad_input_is_named(duel, call, words):
    with pytest.raises(sf.BadInput, match=words):
        call(duel)


def test_a_start_that_fits_only_once_leaves_the_other_pairs_solved(duel):
    crowded = sf.solve_duel(TINY.replace(start="4 rabbits"))
    assert crowded.chance(theirs="nothing") == duel.chance("4 rabbits")
    assert "too small" in repr(crowded)
    with pytest.raises(sf.BadInput, match="together hold"):
        crowded.guarantee(crowded)


def test_it_shows_progress_and_heeds_ctrl_c_inside_a_kernel(monkeypatch):
    shown, released, finished = threading.Event(), threading.Event(), []

    def long_kernel(*arguments):
        shown.wait(60)
        signal.raise_signal(signal.SIGINT)
        finished.append(released.wait(60))

    def write(text):
        if "Solving the duel: estimating" in text:
            shown.set()

    monkeypatch.setattr(sys, "stderr", SimpleNamespace(isatty=lambda: True, write=write))
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(bellman, "_update_blocks", long_kernel)
    with pytest.raises(KeyboardInterrupt):
        sf.solve_duel(TINY)
    assert shown.is_set()
    assert not finished
    released.set()


def test_the_proof_does_not_lean_on_the_estimate(duel, monkeypatch):
    def too_high(updates):
        play = bellman.PureStrategy.idle(updates.arena)
        return strategy_iteration.Contest.of(np.ones(updates.positions), play, play.copy())

    monkeypatch.setattr(strategy_iteration, "estimate", too_high)
    assert sf.solve_duel(STALL).bounds() == pytest.approx((2 / 7, 6 / 7), abs=1e-10)
    assert values_of(sf.solve_duel(TINY)).lower == pytest.approx(values_of(duel).lower, abs=1e-7)
