"""Pickled solutions: every version opens, and a damaged one does not."""

import dataclasses
import itertools
import pickle
import pickletools

import pytest

import superfarmer_math as sf
from superfarmer_math.solver import stored
from superfarmer_math.solver.solution import values_of
from tests.games import SMALL, SMALL_BADGER
from tests.naive import all_herds
from tests.places import FIXTURES

TINY = sf.Rules(stock="2 rabbits, 1 sheep", goal="2 rabbits")


def test_a_solution_pickles():
    best = sf.solve(SMALL_BADGER, never_give="horse")
    copy = pickle.loads(pickle.dumps(best))
    assert (copy.rules, copy.never_give) == (SMALL_BADGER, ("horse",))
    assert (copy.bounds(), copy.advise("1 cow")) == (best.bounds(), best.advise("1 cow"))


@pytest.mark.parametrize("version", range(1, stored.PICKLE_VERSION + 1))
def test_a_solution_pickled_in_any_format_still_opens(version):
    old = pickle.loads((FIXTURES / f"solution_v{version}.pickle").read_bytes())
    new = sf.solve(old.rules, never_get="big_dog")
    assert (old.rules.badger, old.never_get) == (True, ("big_dog",))
    for herd in all_herds(old.rules):
        assert old.expected_turns(herd) == pytest.approx(new.expected_turns(herd), rel=1e-11)


def test_a_solution_from_a_newer_format_says_so(solved, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(stored, "PICKLE_VERSION", 99)
        newer = pickle.dumps(solved(SMALL))
    with pytest.raises(sf.BadInput, match="version 99, newer"):
        pickle.loads(newer)


def test_every_flipped_bit_of_a_key_or_a_value_is_refused():
    data = pickle.dumps(sf.solve(TINY, never_get="sheep"), protocol=4)
    codes = list(pickletools.genops(data))
    begun = next(at for code, _, at in codes if code.name == "EMPTY_DICT")
    # The bytes before each content, which are pickle's own: its opcode, and perhaps a length.
    heads = {"BININT1": 1, "BINFLOAT": 1, "SHORT_BINUNICODE": 2, "SHORT_BINBYTES": 2}
    heads |= {"BINUNICODE": 5, "BINBYTES": 5}
    places = [
        place
        for (code, _, at), (_, _, end) in itertools.pairwise(codes)
        if at > begun and code.name in heads
        for place in range(at + heads[code.name], end)
    ]
    assert len(places) > 0.8 * len(data)
    for place in places:
        for bit in range(8):
            damaged = bytearray(data)
            damaged[place] ^= 1 << bit
            with pytest.raises((sf.BadInput, UnicodeDecodeError), match=r"damaged|decode"):
                pickle.loads(damaged)


def test_a_lost_key_a_strange_value_or_an_earlier_version_is_refused(solved):
    state = solved(TINY).__getstate__()
    lost = [{key: state[key] for key in state if key != gone} for gone in state]
    strange = [state | {key: {1j}} for key in state]
    for damaged in *lost, *strange, state | {"version": 1}, state | {1: 2}, [state]:
        with pytest.raises(sf.BadInput, match="damaged"):
            stored.table_from(damaged)


def test_a_pickles_word_is_no_proof(solved):
    best, copy = solved(SMALL), sf.Solution.__new__(sf.Solution)
    table = values_of(best)
    for wrong in {"values": table.values / 2}, {"rules": SMALL.replace(fox_leaves=2)}:
        forged = pickle.dumps(sf.Solution(dataclasses.replace(table, **wrong)))
        with pytest.raises(sf.NotConverged, match="prove no bound"):
            pickle.loads(forged)
    copy.__setstate__(stored.state_of(dataclasses.replace(table, tolerance=0.9)))
    assert (repr(copy), repr(copy.bounds())) == (repr(best), repr(best.bounds()))


def test_verify_replaces_a_stored_slack_by_the_one_that_it_measures(solved):
    best = solved(SMALL)
    loose = sf.Solution(dataclasses.replace(values_of(best), tolerance=0.9))
    assert loose.turns().mean() > 70
    assert loose.verify().bounds() == best.bounds()
    assert loose.turns().mean() == pytest.approx(48.174526)


def test_a_pickle_that_calls_itself_unverified_opens_proved(solved):
    state, copy = (
        solved(TINY).__getstate__() | {"verified": False},
        sf.Solution.__new__(sf.Solution),
    )
    copy.__setstate__(state | {"checksum": stored.checksum(state)})
    assert repr(copy) == repr(solved(TINY))


def test_a_joker_that_has_won_leaves_nothing_to_choose():
    rules = sf.Rules(stock=sf.Herd(12, 4, 3, 0, 0, 0, 0), goal=sf.Herd(1, 1, 1), badger=True)
    best, herd = sf.solve(rules), sf.Herd(1, 1, badger=1)
    assert (len(best.advise(herd)), best.best_exchange(herd), best.expected_turns(herd)) == (
        0,
        None,
        1,
    )
    assert set(best.action_values([herd])[0]) == {1, float("inf")}


def test_what_was_solved_under_an_uneven_printed_rate_opens_with_the_exchanges_that_it_had():
    """A sheep is worth 5 and a pig 12, so these games have no rate of sheep and pigs."""
    best, plan = (
        pickle.loads((FIXTURES / f"uneven_printed_{kind}.pickle").read_bytes())
        for kind in ("solution", "plan")
    )
    loaded = sf.load(FIXTURES / "uneven_printed_solution.npz")
    assert loaded.rules == best.rules == plan.rules
    assert loaded.expected_turns() == best.expected_turns() == pytest.approx(83.19549983)
    assert plan.value() == pytest.approx(84.83997469)
