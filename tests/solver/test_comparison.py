import math

import pandas as pd
import pytest

import superfarmer_math as sf
from superfarmer_math.solver import comparison
from tests.games import SMALL, SMALL_BADGER


def test_each_game_is_set_against_the_first(solved):
    more_foxes = SMALL.replace(orange_die={**SMALL.orange_die, "fox": 2, "horse": 0})
    games = {"box": SMALL, "badger": solved(SMALL_BADGER), "foxes": more_foxes}
    box, badger, foxes = sf.compare(games)
    assert (box.name, box.change, box.differences) == ("box", 0, "")
    assert badger.change == pytest.approx(28.700761253895 - 48.17452573512, abs=1e-9)
    assert badger.differences == "wolf_spares: small dog; badger: true"
    assert foxes.differences == "orange_die: horse 0, fox 2"
    assert 0 < foxes.error < 1e-9


def test_a_list_is_named_by_preset_or_place_and_goes_into_pandas(classic):
    games = [classic, sf.Rules(stock={"horse": 0}), sf.solve(SMALL, never_get="big_dog")]
    frame = pd.DataFrame(sf.compare(games))
    assert list(frame.name) == ["classic", "rules 2", "rules 3"]
    assert (frame.change[1], frame.differences[1]) == (math.inf, "stock: horse 0")
    assert frame.differences[2].endswith("never_get: big dog")


@pytest.mark.parametrize(
    "games", [[], "classic", [SMALL, "clasic"], [SMALL, 3], [SMALL, sf.Rules(stock={"cow": 9999})]]
)
def test_a_bad_game_is_refused_before_any_is_solved(games, monkeypatch):
    monkeypatch.setattr(comparison, "solve", lambda *_, **__: pytest.fail("It began to solve."))
    with pytest.raises(sf.BadInput):
        sf.compare(games)


def test_names_stay_text_in_a_notebook(solved):
    page = sf.compare({"<b>mine</b>": solved(SMALL)})._repr_html_()
    assert "<b>" not in page
    assert "&lt;b&gt;mine" in page
