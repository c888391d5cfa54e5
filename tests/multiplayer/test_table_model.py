"""The table on arrays, held to `Table`; and players made from functions on it."""

import pickle

import numpy as np
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import superfarmer_math as sf
from superfarmer_math import Exchange, Herd, Rules, Table
from superfarmer_math.game.pieces import SPECIES
from superfarmer_math.table import Player, TableModel, batched
from tests.games import SMALL, SMALL_BADGER
from tests.random_rules import small_rules

SHEEP = Exchange("6 rabbits", "1 sheep")


def dealt(rules, players, random):
    """Herds that share out much of the stock, so that it often runs short."""
    herds = np.zeros((players, 8), int)
    for piece, count in enumerate(rules.stock.replace(badger=int(rules.badger)).counts):
        herds[:, piece] = random.multinomial(count, random.dirichlet([1] * (players + 1)))[1:]
    return [Herd(*herd) for herd in np.minimum(herds, rules.box.replace(badger=1).counts).tolist()]


def seen_from(table, seat):
    """The herds from this seat on, with a joker that has won as the animal it stands for."""
    herds = list(table.herds)
    if table.record and (last := table.record[-1]).fills:
        herds[last.seat] = last.after.replace(badger=0) + Herd(**{last.fills: 1})
    return np.roll([herd.counts for herd in herds], -seat, axis=0).tolist()


def hold_to_table(rules, players, seed, games=12, turns=6):
    random, model = np.random.default_rng(seed), TableModel(rules, players)
    tables = [
        Table(players, rules, herds=dealt(rules, players, random), play_on=False)
        for _ in range(games)
    ]
    arrays, faces = np.array([seen_from(table, 0) for table in tables]), rules.outcomes()
    for turn in range(turns):
        actions, jokers, legal = [], [], model.legal(arrays)
        outcomes = random.integers(len(faces), size=games)
        for game, table in enumerate(tables):
            allowed = np.flatnonzero(legal[game])
            assert {model.actions[each] for each in allowed} == {None, *table.legal_exchanges()}
            dice = faces[outcomes[game]]
            uses = [None, *(face for face in dice if face in SPECIES and table.herd.badger)]
            joker = None if table.is_over else uses[random.integers(len(uses))]
            actions.append(random.choice(allowed))
            jokers.append(SPECIES.index(joker) if joker else -1)
            if not table.is_over:
                table = table.exchange(model.actions[actions[-1]])
            tables[game] = table if table.is_over else table.roll(*dice, joker=joker)
        arrays = model.after_turn(arrays, actions, outcomes, jokers=jokers)
        assert arrays.tolist() == [seen_from(table, turn + 1) for table in tables]
        won = np.roll(model.has_won(arrays), turn + 1, axis=1)
        assert [row.argmax() if row.any() else None for row in won] == [t.winner for t in tables]


@settings(max_examples=max(settings().max_examples, 60))
@given(small_rules(holding=True), st.integers(1, 6), st.integers(0, 2**32))
def test_any_house_rules(rules, players, seed):
    hold_to_table(rules, players, seed)


@pytest.mark.parametrize("preset", Rules.PRESETS)
def test_the_editions_with_one_dog_each(preset):
    rules = Rules.preset(preset).replace(stock=Herd(14, 6, 4, 2, 1, 4, 2))
    hold_to_table(rules.replace(hold_at_most="1 small dog, 1 big dog"), 3, seed=1, games=25)


def test_a_joker_may_win_as_an_animal_that_another_player_holds():
    model = TableModel(SMALL_BADGER, 2)
    table = Table(2, SMALL_BADGER, herds=[Herd(1, 1, 1, 1, badger=1), "1 horse"])
    after = model.after_turn([table], [0], [0])
    assert after[0, :, 4].tolist() == [1, 1]
    assert model.has_won(after).tolist() == [[False, True]]
    assert model.has_won([table.exchange(None)]).tolist() == [[True, False]]
    assert np.array_equal(model.after_turn(after, [5], [0]), after[:, ::-1])


def test_a_stock_too_large_for_short_numbers_is_played_within_its_limit():
    rules = SMALL.replace(stock={"rabbit": 1_000_000}, hold_at_most={"rabbit": 12})
    assert TableModel(rules, 2).after_turn([[Herd(11), Herd(12)]], [0], [0])[0, 1, 0] == 12


def test_a_data_frame_of_a_table_is_read_by_its_names():
    model, frame = TableModel(SMALL, 2), pandas.DataFrame({"sheep": [2, 0], "rabbit": [0, 6]})
    assert np.array_equal(model.legal([frame]), model.legal([[Herd(sheep=2), Herd(rabbit=6)]]))


def test_no_tables_and_a_pickle():
    model = pickle.loads(pickle.dumps(TableModel(SMALL, 3)))
    assert model.after_turn([], [], []).shape == (0, 3, 8)
    assert model.legal([]).shape == (0, len(sf.Model(SMALL).actions))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda model: model.legal(np.zeros((2, 8), int)), r"\(n, 2, 8\).*in a list"),
        (lambda model: model.legal(np.zeros((1, 3, 8), int)), r"not of shape \(1, 3, 8\)"),
        (lambda model: model.legal([[[0] * 8, [0] * 7]]), "row 0"),
        (lambda model: model.legal([[Herd()] * 2, [Herd(7)] * 2]), "Row 1.*14 rabbits"),
        (lambda model: model.legal(-np.ones((1, 2, 8), int)), "Row 0.*negative"),
        (lambda model: model.legal(np.full((1, 2, 8), 2**62)), "Row 0"),
        (lambda model: model.after_turn([[Herd(6), Herd(sheep=4)]], [999], [0]), "from 0 to"),
        (lambda model: model.after_turn([Table(2, SMALL)], [0], [0], jokers=[0]), "badger"),
        (
            lambda model: model.after_turn(
                [[Herd(6), Herd(sheep=4)]], [model.actions.index(SHEEP)], [0]
            ),
            "Row 0: action .* illegal.*stock",
        ),
        (lambda model: model.legal([Table(2)]), "Row 0.*It plays Rules"),
        (
            lambda model: model.legal([Table(2, SMALL, herds=[Herd(6), {}]).exchange(SHEEP)]),
            "half played",
        ),
        (lambda model: TableModel(SMALL, 7), "2 to 6"),
        (lambda model: TableModel(Rules(exchanges_per_turn=2)), "TableModel.*exchanges_per_turn"),
        (lambda model: batched(len, Rules(exchanges_per_turn=2)), "batched.*exchanges_per_turn"),
        (lambda model: batched(model), "needs a function"),
        (lambda model: batched(len, solution=model), "solution must be"),
        (lambda model: sf.simulate([batched(len)], SMALL), "Seat 0.*table's rules"),
    ],
)
def test_bad_input_is_refused(call, words):
    with pytest.raises(sf.BadInput, match=words):
        call(TableModel(SMALL, 2))


@pytest.mark.parametrize("solved_joker", [False, True])
def test_a_batched_player_is_asked_in_bulk_and_plays_as_it_does_one_by_one(solved, solved_joker):
    model, sizes = TableModel(SMALL_BADGER, 3), []

    def envious(tables):
        """A legal action that depends on every herd, and on their order."""
        sizes.append(len(tables))
        legal = model.legal(tables)
        place = (tables * np.arange(24).reshape(3, 8)).sum(axis=(1, 2)) % legal.sum(axis=1)
        return (legal.cumsum(axis=1) > place[:, None]).argmax(axis=1)

    class Deaf(Player):
        pass

    best = solved(SMALL_BADGER)
    player = batched(envious, SMALL_BADGER, solution=best if solved_joker else None)
    options = {"games": 15, "seed": 1, "turn_limit": 30}
    in_bulk = sf.simulate([best, player, lambda herd: None], **options)
    assert sizes[0] == 15 and in_bulk.players[1] == "envious"
    assert in_bulk == sf.simulate([best, player, Deaf()], **options)
    assert sizes[-1] == 1 and in_bulk.game(3).record


@pytest.mark.parametrize("other", [lambda herd: None, Player()], ids=["in bulk", "one by one"])
@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda tables: 1 / 0, "ZeroDivisionError"),
        (lambda tables: 0, "one whole action number"),
        (lambda tables: np.zeros(len(tables)), "float64"),
        (lambda tables: np.full(len(tables), -1), "the action -1"),
        (lambda tables: np.ones(len(tables), np.uint8), "Action 1 is illegal.*more than"),
    ],
)
def test_a_faulty_function_is_named(function, words, other):
    with pytest.raises(sf.StrategyError, match=f"Seat 1 .*turn 1 of game 0.*{words}"):
        sf.simulate([other, batched(function, SMALL)], games=3)


def test_a_ragged_answer_is_not_told_as_an_error_that_the_function_raised():
    ragged = sf.table.batched(lambda tables: [[0], 0], SMALL)
    with pytest.raises(sf.StrategyError, match=r"It returned \[\[0\], 0\].*one whole action"):
        sf.simulate([ragged], games=2, seed=1)
