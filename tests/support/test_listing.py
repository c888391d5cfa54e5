"""Tables of results and long lists: at the prompt, in a notebook and in pandas."""

import dataclasses
import html
import pickle
import sys

import pandas as pd
import pytest

import superfarmer_math as sf

TINY = sf.Rules(stock="13 rabbits, 2 sheep, 1 pig", goal="1 rabbit, 1 pig")
RICH = sf.Herd(30, 10, 8, 4, 0, 1, 1)


@pytest.fixture(scope="module")
def tables(solved):
    """Each kind of table with rows, and the same without if the library can return it so."""
    best, deadline = solved(TINY), sf.solve_deadline(TINY, 2)
    chain, won = best.chain(), best.chain(TINY.goal)
    run = sf.simulate([best, best], games=5, seed=1)
    mistakes = sf.evaluate(lambda herd: None, TINY).mistakes(best)
    return [
        (best.advise("12 rabbits"), best.advise(TINY.goal)),
        (deadline.advise("12 rabbits"), deadline.advise(TINY.goal)),
        (mistakes, sf.evaluate(best).mistakes(best)),
        (chain.quickest_win(), won.quickest_win()),
        (chain.likeliest_win(), won.likeliest_win()),
        (run.game(0).record, sf.Table(2).record),
        (chain.expected_visits(), None),
        (chain.expected_losses(), None),
        (sf.compare([best]), None),
        (sf.race([best.turns()] * 2).seats, None),
        (run.seats, None),
        (run.places, None),
        (run.shortages, None),
        (TINY.describe(), None),
    ]


def test_every_table_becomes_a_data_frame_with_its_columns(tables):
    for full, empty in tables:
        pd.testing.assert_frame_equal(full.to_pandas(), pd.DataFrame(full))
        for none in [full[:0]] if empty is None else [full[:0], empty]:
            assert none.to_pandas().shape == (0, len(full[0]))
            assert tuple(none.to_pandas().columns) == full[0]._fields


def test_pandas_sorts_and_groups_by_herds_and_exchanges(solved):
    advice = solved(TINY).advise("12 rabbits, 1 sheep")
    frame, exchanges = advice.to_pandas(), sorted(row.exchange for row in advice if row.exchange)
    assert len(exchanges) > 2
    assert list(frame.sort_values("leaves").leaves) == sorted(row.leaves for row in advice)
    assert list(frame.sort_values("exchange").exchange) == [*exchanges, None]
    assert list(frame.groupby("exchange").size().index) == exchanges
    assert list(frame.groupby("leaves").size().index) == sorted({row.leaves for row in advice})


def test_without_pandas_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match="pip install pandas"):
        TINY.describe().to_pandas()


@pytest.mark.parametrize("keys", [(10, 2), (0.5, 0.25), ("b", "a"), ((1, 10), (1, 2))])
def test_a_comparison_keeps_its_keys(solved, keys):
    compared = sf.compare(dict.fromkeys(keys, solved(TINY)))
    assert tuple(row.name for row in compared) == keys
    assert tuple(compared.to_pandas().sort_values("name")["name"]) == keys[::-1]


def test_a_long_list_is_short_at_the_prompt_and_else_a_list():
    table = sf.Table(2, herds=[RICH, RICH])
    for found in sf.Rules().legal_exchanges(RICH), table.legal_exchanges(), table.legal_offers():
        plain = list(found)
        assert len(repr(found)) < 1500 < len(repr(plain))
        assert repr(found).endswith(f"and {len(plain) - 12:,} more]")
        assert isinstance(found, list)
        assert found == plain == pickle.loads(pickle.dumps(found))
        assert str(found) == str(plain)
    few = sf.Rules().legal_exchanges("6 rabbits")
    assert repr(few) == repr(list(few))


@pytest.mark.parametrize("rules", [sf.Rules(), sf.Rules.preset("badger_fast"), TINY])
def test_rules_show_every_keyword(rules):
    settings = dict(rules.describe())
    assert sf.Rules(**settings) == rules
    assert settings.keys() == {field.name for field in dataclasses.fields(rules)}
    for shown in repr(rules.describe()), html.unescape(rules._repr_html_()):
        assert all(keyword in shown for keyword in settings)
        assert str(rules.stock) in shown
        assert str(rules.blue_die) in shown
