"""Every case of reference.json, whose values come from an independent solver."""

import pytest

import superfarmer_math as sf
from tests.places import reference

CASES = reference()["cases"]
REFERENCE_ERROR = 2e-11


def cases(names):
    """The real box is slow to solve, but for the classic game, which many tests share."""
    return [pytest.param(n, marks=[pytest.mark.slow] * n.startswith("full")) for n in names]


@pytest.mark.parametrize("name", cases(CASES))
def test_expected_turns_and_their_proved_bounds(solved, name):
    case = CASES[name]
    best = solved(sf.Rules(**case["rules"]))
    for herd, turns in [(None, case["expected_turns"]), *case["herds"]]:
        low, high = best.bounds(herd)
        assert best.expected_turns(herd) == pytest.approx(turns, abs=1e-9, rel=0), herd
        assert low - REFERENCE_ERROR <= turns <= high + REFERENCE_ERROR, herd
        assert high - low <= 1e-9, herd


@pytest.mark.parametrize("name", cases(n for n in CASES if "best_chance_within" in CASES[n]))
def test_best_chances_within_a_deadline(name):
    chances = {int(turns): chance for turns, chance in CASES[name]["best_chance_within"].items()}
    deadline = sf.solve_deadline(sf.Rules(**CASES[name]["rules"]), max(chances))
    found = {turns: deadline.chance(within=turns) for turns in chances}
    assert found == pytest.approx(chances, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("preset", "name"),
    [
        ("classic", "classic"),
        ("dynamic", "full_dynamic"),
        ("badger", "full_badger"),
        ("badger_fast", "full_badger_fast"),
    ],
)
def test_each_preset_is_one_of_the_cases(preset, name):
    assert sf.Rules.preset(preset) == sf.Rules(**CASES[name]["rules"])
