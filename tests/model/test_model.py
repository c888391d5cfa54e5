"""`Model` is held to the one-herd calls of `Rules`, and to the one definition of a turn."""

import collections
import hashlib
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import superfarmer_math as sf
from superfarmer_math import Herd
from superfarmer_math.game import roll, turn
from superfarmer_math.game.pieces import PIECES
from superfarmer_math.model.answers import read_answer
from superfarmer_math.model.array_checks import read_herds
from tests.games import SMALL, SMALL_BADGER
from tests.random_rules import SPECIES, herds_of, small_rules

CASES = small_rules(holding=True).flatmap(
    lambda rules: st.tuples(st.just(rules), st.lists(herds_of(rules), min_size=8, max_size=8))
)


def rows(herds):
    return [list(herd.counts) for herd in herds]


def sides(rules):
    blue, orange = (
        [face for face, count in die.items() for _ in range(count)]
        for die in (rules.blue_die, rules.orange_die)
    )
    return [(one, other) for one in blue for other in orange]


def test_the_classic_actions_keep_their_numbers():
    """Trained agents store these numbers, so this digest must never change."""
    none, *exchanges = sf.Model().actions
    text = str([(each.give.counts, each.get.counts) for each in exchanges])
    assert (none, len(exchanges)) == (None, 845)
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "7af84cc1fb25e7f3"


@given(small_rules())
def test_the_actions_are_in_the_documented_order(rules):
    def key(exchange):
        give, get = exchange.give.counts, exchange.get.counts
        return np.count_nonzero(give + get), sum(give + get), give[::-1], get[::-1]

    exchanges = sf.Model(rules).actions[1:]
    assert list(exchanges) == sorted(set(exchanges), key=key)


@given(CASES)
def test_exchanges_and_wins_are_those_of_the_rules(case):
    rules, herds = case
    model = sf.Model(rules)
    assert model.has_won(herds).tolist() == [rules.has_won(herd) for herd in herds]
    for herd, legal in zip(herds, model.legal(rows(herds)), strict=True):
        choices = [model.actions[action] for action in np.flatnonzero(legal)]
        assert choices == [None, *rules.legal_exchanges(herd)]
        after = model.after_exchange([herd] * len(choices), np.flatnonzero(legal))
        assert after.tolist() == rows(rules.after_exchange(herd, each) for each in choices)
        for action in np.flatnonzero(~legal)[:2]:
            with pytest.raises(sf.IllegalExchange, match=f"Row 1: action {action} "):
                model.after_exchange([herd, herd], [0, action])


@given(CASES)
def test_a_roll_is_that_of_the_rules_unless_the_joker_wins(case):
    rules, herds = case
    model, outcomes = sf.Model(rules), sides(rules)
    for herd in herds:
        after = model.after_roll([herd] * len(outcomes), np.arange(len(outcomes)))
        for dice, counts, won in zip(outcomes, after, model.has_won(after), strict=True):
            plain = rules.after_roll(herd, *dice)
            fills = rules.wins_with_joker(herd) or (
                herd.badger and rules.wins_with_joker(plain.replace(badger=1))
            )
            assert won if fills else sf.Herd(*counts) == plain


@given(CASES, st.randoms(use_true_random=False))
def test_a_turn_is_the_one_definition_of_a_turn(case, random):
    rules, herds = case
    model, outcomes = sf.Model(rules), sides(rules)
    turns, steps = [], []
    for herd, legal in zip(herds, model.legal(herds), strict=True):
        for outcome, dice in enumerate(outcomes):
            action = random.choice(np.flatnonzero(legal).tolist()) if outcome % 3 else 0
            for joker in roll.joker_choices(dice) if herd.badger else [None]:
                turns.append((herd, action, outcome, SPECIES.index(joker) if joker else -1))
                box = rules.box.counts
                steps.append(turn.play_turn(rules, herd, model.actions[action], dice, joker, box))
    *arguments, jokers = zip(*turns, strict=True)
    after = model.after_turn(*arguments, jokers=jokers)
    assert after.tolist() == rows(step.filled for step in steps)
    assert model.has_won(after).tolist() == [step.won for step in steps]


def test_a_badger_just_earned_wins_only_in_the_next_turn():
    model, fox = sf.Model(SMALL_BADGER), sides(SMALL_BADGER).index(("pig", "fox"))
    robbed = model.after_roll([sf.Herd(3, 1, 1, 1, 1)], [fox])
    assert robbed.tolist() == [[0, 1, 2, 1, 1, 0, 0, 1]]
    assert not model.has_won(robbed)[0]
    wolf = sides(SMALL_BADGER).index(("wolf", "fox"))
    assert model.after_roll(robbed, [wolf]).tolist() == [[1, 1, 2, 1, 1, 0, 0, 0]]


def test_a_joker_may_stand_for_an_animal_that_the_box_lacks():
    model = sf.Model(SMALL_BADGER.replace(stock={"horse": 0}))
    after = model.after_roll([sf.Herd(1, 1, 1, 1, badger=1)], [0])
    assert model.has_won(after)[0]
    assert model.legal(after)[0, 0]
    assert model.after_turn(after, [0], [0]).tolist() == after.tolist()
    with pytest.raises(sf.BadInput, match=r"Row 0 .* 1 horse, more than the stock of 0"):
        model.has_won([sf.Herd(horse=1)])


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.uint64, ">i4", object])
def test_any_integers_will_do_and_are_left_alone(dtype):
    model = sf.Model(SMALL)
    herds = np.asfortranarray([[6, 0, 0, 0, 0, 0, 0, 0], [0, 1, 0, 0, 0, 0, 0, 0]], dtype)
    kept, numbers = herds.copy(), np.array([0, 1], dtype)
    after = model.after_turn(herds, numbers, numbers)
    assert after.tolist() == [[10, 0, 0, 0, 0, 0, 0, 0], [1, 0, 0, 0, 0, 1, 0, 0]]
    assert (herds == kept).all()


def test_no_herds_give_no_answers():
    model = sf.Model(SMALL_BADGER)
    assert model.legal([]).shape == (0, len(model.actions))
    assert model.after_turn(np.zeros((0, 8), int), [], [], jokers=[]).shape == (0, 8)


def test_a_model_pickles_as_its_rules():
    assert pickle.loads(pickle.dumps(sf.Model(SMALL))).actions == sf.Model(SMALL).actions


EMPTY = [0] * 8


@pytest.mark.parametrize(
    ("herds", "message"),
    [
        (EMPTY, "not of shape (8,). Put a single one in a list"),
        (sf.Herd(), "Put a single one in a list"),
        ("6 rabbits", "not '6 rabbits'"),
        (np.zeros((3, 7), int), "not of shape (3, 7)"),
        ([EMPTY, [0] * 7], "row 1 is [0, 0, 0"),
        (np.zeros((2, 8)), "floats. Use .astype(int)"),
        ([EMPTY, [0.5] * 8], "row 1 is [0.5,"),
        ([EMPTY, [np.nan] * 8], "row 1 is [nan,"),
        (np.zeros((2, 8), bool), "row 0 is [False,"),
        ([EMPTY, [None] * 8], "row 1 is [None,"),
        ([EMPTY, [10**30] * 8], "row 1 is [1000"),
        ([EMPTY, [0, -1, *EMPTY[2:]]], "Row 1 of the herds: The count of sheep cannot be negative"),
        ([EMPTY, sf.Herd(rabbit=13)], "Row 1 of the herds: The herd holds 13 rabbits, more than"),
        ([EMPTY, sf.Herd(13, 1, 1, 1, 1)], "Row 1 of the herds: The herd holds 13 rabbits"),
        ([EMPTY, sf.Herd(badger=1)], "Row 1 of the herds: These rules have no badger"),
    ],
)
def test_bad_herds_are_named(herds, message):
    model = sf.Model(SMALL)
    for call in model.legal, model.has_won, lambda herds: model.after_roll(herds, [0, 0]):
        with pytest.raises(sf.BadInput, match=re.escape(message)):
            call(herds)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"actions": [0]}, "actions must be integers of shape (2,)"),
        ({"actions": 0}, "one for each herd, not 0"),
        ({"actions": [0, -1]}, "Row 1 of the actions is -1"),
        ({"actions": [0, None]}, "row 1 is None"),
        ({"outcomes": [0, 144]}, "Row 1 of the outcomes is 144, but must be from 0 to 143"),
        ({"jokers": [-1, 5]}, "Row 1 of the jokers is 5"),
        ({"jokers": [0, 0]}, "Row 0 of the jokers: The joker needs the badger"),
        ({"jokers": [-1, 1]}, "Row 1 of the jokers: The joker can only count as a species shown"),
    ],
)
def test_bad_numbers_are_named(changes, message):
    arguments = {"actions": [0, 0], "outcomes": [0, 0]} | changes
    with pytest.raises(sf.BadInput, match=re.escape(message)):
        sf.Model(SMALL_BADGER).after_turn([sf.Herd(), sf.Herd(badger=1)], **arguments)


def test_an_illegal_action_is_named_by_its_row_in_the_whole_array():
    actions = np.arange(10_000) == 9_000
    with pytest.raises(sf.IllegalExchange, match=r"Row 9000: .*Herd\(\).*gives more than"):
        sf.Model(SMALL).after_exchange(np.zeros((10_000, 8), int), actions.astype(int))


def test_a_stock_past_the_limit_is_refused():
    with pytest.raises(sf.TooLarge, match="animals of one kind"):
        sf.Model(sf.Rules(stock={"rabbit": 10**6}))


def test_a_winner_keeps_its_herd_but_may_not_take_an_illegal_action():
    model, herds = sf.Model(SMALL), [sf.Herd(), sf.Herd(1, 1, 1, 1, 1)]
    legal = model.legal(herds)[1]
    after = model.after_turn(herds, [0, np.flatnonzero(legal)[-1]], [0, 0])
    assert after[1].tolist() == list(herds[1].counts)
    with pytest.raises(sf.IllegalExchange, match="Row 1: action"):
        model.after_turn(herds, [0, legal.argmin()], [0, 0])


# Whatever names its animals is read by name: columns in array calls, and a strategy's answer.

RULES = sf.Rules()
HERDS = [Herd(rabbit=1, sheep=2), Herd(rabbit=7)]
COLUMNS = {"sheep": [2, 0], "rabbit": [1, 7]}
SHUFFLED = pd.DataFrame([herd.counts for herd in HERDS], columns=PIECES).iloc[:, ::-1]
SHAPES = {
    "frame": SHUFFLED,
    "frame with more": SHUFFLED.assign(turns=[1.5, 2.5]),
    "frame of some": pd.DataFrame(COLUMNS),
    "nullable frame": SHUFFLED.astype("Int64"),
    "other spellings": pd.DataFrame({"Owce": [2, 0], "Rabbits": [1, 7]}),
    "frame without names": pd.DataFrame([herd.counts for herd in HERDS]),
    "mapping": COLUMNS,
    "structured": SHUFFLED.to_records(index=False),
    "records": list(SHUFFLED.to_records(index=False)),
    "named tuples": list(SHUFFLED.itertuples(index=False)),
    "series": [row for _, row in SHUFFLED.iterrows()],
    "dicts": [herd.to_dict() for herd in HERDS],
    "texts": list(map(str, HERDS)),
    "column of herds": pd.Series(HERDS),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_named_columns_are_read_by_name(shape):
    assert read_herds(RULES, SHAPES[shape]).tolist() == [list(herd.counts) for herd in HERDS]


@pytest.mark.parametrize(
    ("herds", "cause"),
    [
        (pd.DataFrame({"rabbit": [1], "shep": [2]}), "Did you mean 'sheep'"),
        (pd.DataFrame([[1, 2]], columns=["pig", "pig"]), "twice"),
        ({"rabbit": [1, 2], "sheep": [1]}, "one count for every herd"),
        ({"rabbit": 1}, "single herd in a list"),
        ({"rabbit": [1.5]}, "row 0"),
        ({"rabbit": np.array([61])}, "Row 0 .* more than the stock"),
        ([{}, {"duck": 1}], "Row 1 of the herds: Unknown animal"),
    ],
)
def test_columns_that_could_be_misread_are_refused(herds, cause):
    with pytest.raises(sf.BadInput, match=cause):
        read_herds(RULES, herds)


def test_a_strategy_may_answer_with_a_herd_as_a_mapping():
    six = Herd(rabbit=6)
    assert read_answer(RULES, six, six.to_dict()) is None
    assert read_answer(RULES, Herd(), {}) is None
    assert read_answer(RULES, six, collections.Counter(sheep=1)) == sf.Exchange(six, "1 sheep")
    with pytest.raises(sf.BadInput, match="no exchange reaches"):
        read_answer(RULES, six, {})
