"""Whatever names its animals is read by name: columns in array calls, and a strategy's answer."""

import collections

import numpy as np
import pandas as pd
import pytest

import superfarmer_math as sf
from superfarmer_math import Herd
from superfarmer_math.game.pieces import PIECES
from superfarmer_math.model.answers import read_answer
from superfarmer_math.model.array_checks import read_herds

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
