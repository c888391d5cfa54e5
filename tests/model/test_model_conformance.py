"""Every table and kernel, held to `game.turn` under random house rules and every option."""

import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import superfarmer_math as sf
from superfarmer_math import Herd
from superfarmer_math.game import turn
from superfarmer_math.game.checks import box_for
from superfarmer_math.game.exchange import objection
from superfarmer_math.game.herd import NOTHING, UNLIMITED, supply_in
from superfarmer_math.game.roll import outcomes, rolled
from superfarmer_math.model import grid as steps
from superfarmer_math.model.answers import after_answers
from superfarmer_math.model.exchange_table import UNRESTRICTED, exchange_table
from superfarmer_math.model.grid import grid_of
from superfarmer_math.model.herds import as_array, as_herds, wins, with_jokers_filled
from superfarmer_math.model.roll_table import roll_table
from superfarmer_math.solver.bellman import Bellman
from superfarmer_math.solver.greedy import Greedy
from superfarmer_math.solver.roll_kernels import KNOWN
from superfarmer_math.solver.values import ValueTable
from tests.naive import all_herds
from tests.random_rules import small_rules


@st.composite
def positions(draw):
    """Rules, what the other players hold, and every herd that fits beside that."""
    rules = draw(small_rules(max_herds=120, holding=True))
    others = Herd(*(draw(st.sampled_from([0, 0, min(n, 1), n // 2])) for n in rules.stock.counts))
    box = box_for(rules, NOTHING, others)
    herds = [herd for herd in all_herds(rules) if box.holds(herd.replace(badger=0))]
    return rules, others, box.counts, herds


def open_cases(rules, herd):
    cases = enumerate(roll_table(rules).cases)
    return [(number, case) for number, case in cases if herd.badger or case.joker is None]


def legal_choices(rules, herd, box):
    numbered = enumerate(exchange_table(rules).choices)
    supply = supply_in(box, herd)
    return [
        (n, each) for n, each in numbered if not (each and objection(rules, herd, each, supply))
    ]


@given(small_rules())
def test_the_test_for_a_win(rules):
    herds = all_herds(rules)
    array, begun = as_array(*herds), [turn.begin(rules, herd) for herd in herds]
    assert wins(rules, array).tolist() == [step.won for step in begun]
    assert grid_of(rules).wins(array).tolist() == [step.won for step in begun]
    assert wins(rules, array, has_joker=False).tolist() == list(map(rules.has_won, herds))
    filled = with_jokers_filled(rules, array, array[:, -1] > 0)
    assert as_herds(filled) == [step.filled for step in begun]


@given(positions())
def test_the_exchange_table(position):
    rules, others, box, herds = position
    table, everything = exchange_table(rules), np.arange(len(exchange_table(rules).choices))
    wanted = {
        (place, number): turn.after_exchange(rules, herd, exchange, box).herd
        for place, herd in enumerate(herds)
        for number, exchange in legal_choices(rules, herd, box)
    }
    owner, choice, leaves = table.options(as_array(*herds), others)
    assert dict(zip(zip(owner, choice, strict=True), as_herds(leaves), strict=True)) == wanted
    for place, herd in enumerate(herds):
        held, supply = (
            np.tile(x, (len(everything), 1)) for x in (herd.counts, supply_in(box, herd))
        )
        after, legal = table.after(held, supply, everything)
        assert as_herds(after) == [wanted.get((place, number), herd) for number in everything]
        assert legal.tolist() == [(place, number) in wanted for number in everything]


@given(positions())
def test_the_roll_table_at_a_shared_stock(position):
    rules, _, box, herds = position
    asked = [(herd, *case) for herd in herds for case in open_cases(rules, herd)]
    after, won, short = roll_table(rules).after(
        as_array(*(herd for herd, _, _ in asked)),
        np.array([supply_in(box, herd) for herd, _, _ in asked]),
        np.array([number for _, number, _ in asked]),
    )
    for place, (herd, _, (dice, _, joker)) in enumerate(asked):
        step = turn.after_roll(rules, herd, dice, joker, box)
        due = turn.after_roll(rules, herd, dice, joker, UNLIMITED).herd
        assert (tuple(after[place]), won[place]) == (step.herd.counts, step.won)
        assert short[place].tolist() == (np.array(due.counts) > step.herd.counts)[:-1].tolist()


def check_solo_rolls(rules, herds):
    array, box = as_array(*herds), rules.box.counts
    table = roll_table(rules, array)
    after = table.after_every_case(array)
    won = wins(rules, after, table.jokers_left(array))
    lost = table.losses(array, np.tile(np.arange(len(table.cases)), (len(herds), 1)))
    for place, herd in enumerate(herds):
        for number, (dice, _, joker) in open_cases(rules, herd):
            step, at = turn.after_roll(rules, herd, dice, joker, box), (place, number)
            assert (tuple(after[at]), won[at]) == (step.herd.counts, step.won)
            taken = rolled(rules, herd, dice, joker, box)[1:]
            assert [Herd(*each[at].tolist()) for each in lost] == list(taken)
    return after, won


@given(small_rules(max_herds=120, holding=True))
def test_the_solo_roll_as_counts_and_as_rows(rules):
    herds, grid = all_herds(rules), grid_of(rules)
    after, won = check_solo_rolls(rules, herds)
    rows, rabbits, landed_won = steps.landings(rules, as_array(*herds))
    assert np.array_equal(rows * grid.sizes[0] + rabbits, after @ grid.radix)
    assert np.array_equal(landed_won, won)


def test_tables_for_a_huge_stock_hold_only_the_counts_met():
    rules = sf.Rules.preset("badger").replace(stock={"rabbit": 1_000_000, "sheep": 40_000})
    herds = [Herd(999_999, 3, small_dog=1), Herd(5_000, 39_999, 2, badger=1), Herd(6)]
    check_solo_rolls(rules, herds)
    answers = [sf.Exchange("1 sheep", "6 rabbits"), sf.Exchange("1 pig", "2 sheep"), None]
    after = after_answers(rules, as_array(*herds), answers)
    assert as_herds(after) == list(map(rules.after_exchange, herds, answers))


def arbitrary_table(rules):
    """Values that solve nothing, so that a kernel cannot be right by luck."""
    assume(grid_of(rules).winning_sets)
    bellman = Bellman(rules, UNRESTRICTED, 1)
    values = np.random.default_rng(0).uniform(1, 9, bellman.size)
    return bellman, ValueTable(rules, UNRESTRICTED, bellman.core, values, wins_next=1.0)


def mean_after(table, herd, exchange, box=None):
    """A turn by `play_turn`: the exchange with `box`, and then the solo roll."""
    rules = table.rules
    first = turn.after_exchange(rules, herd, exchange, box or rules.box.counts)
    total = 0
    for dice, weight in outcomes(rules).items():
        jokers = [case.joker for _, case in open_cases(rules, herd) if case.dice == dice]
        ends = [turn.play_turn(rules, first.herd, None, dice, j, rules.box.counts) for j in jokers]
        total += weight * min(0 if end.won else table.of_herd(end.herd) for end in ends)
    return total / sum(outcomes(rules).values())


@given(small_rules(max_herds=80, holding=True))
def test_the_kernels_of_a_bellman_update(rules):
    bellman, table = arbitrary_table(rules)
    stepped, grid = np.full(bellman.size, np.nan), table.grid
    bellman.step(bellman.whole, table.values, 1.0, 1.0, stepped)
    chosen, box = bellman.chosen.copy(), rules.box.counts
    assert bellman.stepped(table.values, 1.0, 1.0) == pytest.approx(stepped, rel=1e-13)

    cells, weights = np.unique(chosen).astype(np.int64), bellman.rolls.weights
    following = np.empty((len(cells), len(weights)), np.int32)
    gains = bellman.equations(
        cells, table.values, np.arange(bellman.size, dtype=np.int32), following
    )
    later = np.where(following == KNOWN, 0, np.append(table.values, 0)[following] - 1)
    traced = (gains + later @ weights) / weights.sum()

    for herd in all_herds(rules):
        choices = [exchange for _, exchange in legal_choices(rules, herd, box)]
        row = grid.strides @ herd.counts
        if (cell := bellman.core[row] + herd.rabbit) >= bellman.core[row + 1]:
            assert any(turn.after_exchange(rules, herd, each, box).won for each in choices)
            continue
        best = min(mean_after(table, herd, exchange) for exchange in choices)
        assert stepped[cell] == pytest.approx(1 + best, rel=1e-13)
        assert traced[cells.searchsorted(chosen[cell])] == pytest.approx(best, rel=1e-12)


@given(positions())
def test_the_greedy_kernels_at_a_shared_stock(position):
    rules, others, box, herds = position
    _, table = arbitrary_table(rules)
    greedy = Greedy(table)
    for herd in herds[::3]:
        wanted = [math.inf] * len(greedy.choices)
        for number, exchange in legal_choices(rules, herd, box):
            wanted[number] = mean_after(table, herd, exchange, box)
        assert greedy.values(herd, Herd(*supply_in(box, herd))) == pytest.approx(wanted, rel=1e-13)
        _, choices, leaves = table.exchanges.options(as_array(herd), others)
        assert table.of_rolls(leaves) == pytest.approx([wanted[n] for n in choices], rel=1e-13)
