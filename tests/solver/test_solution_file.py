"""Saved solutions: all is kept, every version opens, and a bad file is refused with its cause."""

import io
import pickle
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given, settings

import superfarmer_math as sf
from superfarmer_math.solver import stored
from tests.games import NO_DOUBLES, SMALL
from tests.naive import all_herds
from tests.places import FIXTURES
from tests.random_rules import small_rules

TINY = sf.Rules(stock="2 rabbits, 1 sheep", goal="2 rabbits")


@pytest.fixture
def saved(solved, tmp_path):
    solved(TINY).save(tmp_path / "best.npz")
    return tmp_path / "best.npz"


def rewrite(path, **changes):
    """The file with some arrays changed, or left out if None."""
    with np.load(path) as file:
        arrays = dict(file) | changes
    np.savez(path, **{name: array for name, array in arrays.items() if array is not None})
    return path


@settings(max_examples=15)
@given(small_rules(holding=True, several=True))
@example(NO_DOUBLES)
@example(SMALL.replace(exchanges=["5 rabbits for 1 sheep", "1 sheep for 1 horse"], multiples=True))
def test_a_saved_solution_keeps_everything_and_verifies(tmp_path, rules):
    best = sf.solve(rules, never_get="big_dog", never_give=["pig", "cow"])
    best.save(tmp_path / "no suffix")
    loaded, herds = sf.load(tmp_path / "no suffix"), list(all_herds(rules))
    assert loaded.rules == pickle.loads(pickle.dumps(best)).rules == rules
    assert loaded(rules.start) == best(rules.start)
    assert (loaded.never_get, loaded.never_give) == (("big_dog",), ("pig", "cow"))
    assert loaded.values(herds).tolist() == best.values(herds).tolist()
    assert loaded.bounds() == best.bounds()
    assert loaded.verify().bounds() == pytest.approx(best.bounds(), rel=1e-12)


@pytest.mark.parametrize("version", range(1, stored.FILE_VERSION + 1))
def test_a_file_of_any_version_still_opens(version):
    old = sf.load(FIXTURES / f"solution_v{version}.npz").verify()
    new, herds = sf.solve(old.rules, never_get="big_dog"), list(all_herds(old.rules))
    assert (old.rules.badger, old.never_get) == (True, ("big_dog",))
    assert old.values(herds) == pytest.approx(new.values(herds), rel=1e-11)


def test_a_path_with_a_nul(solved):
    for call in sf.load, solved(TINY).save:
        with pytest.raises(sf.BadInput, match="no file's name"):
            call("best\0.npz")


def test_a_file_whose_rules_were_edited_is_refused(solved, tmp_path):
    solved(SMALL).save(path := tmp_path / "best.npz")
    assert repr(sf.load(path)) == repr(solved(SMALL))
    with pytest.raises(sf.NotConverged, match=r"best\.npz: The values prove no bound.*solve the"):
        sf.load(rewrite(path, rules=SMALL.replace(fox_leaves=2).to_toml()))


def test_a_second_array_cannot_hide_from_the_checker_behind_one_name(saved):
    with zipfile.ZipFile(saved, "a") as archive:
        archive.writestr("values", archive.read("values.npy"))
    with pytest.raises(sf.BadInput, match="two arrays of one name"):
        sf.load(saved)


def test_a_claim_that_is_too_narrow_is_widened_to_what_is_proved(saved, solved):
    assert sf.load(rewrite(saved, slack=0.0)).bounds() == solved(TINY).bounds()


def test_a_compressed_copy_opens(saved, solved):
    with np.load(saved) as file:
        np.savez_compressed(saved.with_name("small.npz"), **file)
    assert sf.load(saved.with_name("small.npz")).bounds() == solved(TINY).bounds()


def test_a_failed_save_leaves_the_old_file_and_nothing_else(saved, solved, monkeypatch):
    def disk_full(file, **arrays):
        file.write(b"PK")
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(np, "savez", disk_full)
    with pytest.raises(sf.BadInput, match="No space left"):
        solved(SMALL).save(saved)
    assert (saved.read_bytes(), list(saved.parent.iterdir())) == (before, [saved])


@pytest.mark.slow
def test_a_file_cut_short_or_with_a_flipped_bit_is_refused_or_unharmed(saved):
    data, state = saved.read_bytes(), sf.load(saved).__getstate__()
    for length in range(0, len(data), 97):
        saved.write_bytes(data[:length])
        with pytest.raises(sf.BadInput, match=r"best\.npz: .*(cut short|empty)"):
            sf.load(saved)
    for place in range(0, len(data), 7):
        saved.write_bytes(data[:place] + bytes([data[place] ^ 1 << place % 8]) + data[place + 1 :])
        try:
            loaded = sf.load(saved)
        except sf.BadInput:
            continue
        assert loaded.__getstate__() == state  # Such as the archive's dates.


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 2, "more": 1}, "version 2, newer .* Upgrade"),
        ({"version": 0}, "no format version 0"),
        ({"format": "superfarmer_math expert"}, "no saved solution"),
        ({"format": None}, "no saved solution"),
        ({"slack": None}, "lacks the array 'slack'"),
        ({"never_roll": ["fox"]}, "unknown array 'never_roll'"),
        ({"never_get": ["cat"]}, "cat"),
        ({"rules": "tax = 1"}, "Its rules: .*tax"),
        ({"rules": SMALL.to_toml()}, "'core' is int32 of shape"),
        ({"values": [4.0]}, "'values' is float64 of shape"),
        ({"values": [np.nan] * 2}, "cannot be expected turns"),
        ({"slack": 1.0}, "cannot be expected turns or their error"),
        ({"core": [0, 5, 4]}, "do not fit the stock"),
        ({"core": [0, 4, 4]}, "do not fit the stock"),
    ],
)
def test_a_wrong_array_is_refused_with_the_cause(saved, changes, message):
    with pytest.raises(sf.BadInput, match=message):
        sf.load(rewrite(saved, **changes))


def test_a_pickle_inside_is_never_run(saved, tmp_path):
    class Touch:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    with pytest.raises(sf.BadInput, match="damaged"):
        sf.load(rewrite(saved, rules=np.array(Touch())))
    assert not (tmp_path / "ran").exists()


def claiming(path, name, descr, shape):
    """The file with one array that is all header."""
    header = io.BytesIO()
    fields = {"descr": descr, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header, fields)
    with zipfile.ZipFile(rewrite(path, **{name: None}), "a") as archive:
        archive.writestr(f"{name}.npy", header.getvalue())
    return path


@pytest.mark.parametrize(
    ("spoil", "error"),
    [
        (lambda path: claiming(path, "values", "<f8", (10**12,)), sf.BadInput),
        (lambda path: claiming(path, "values", "<f8", (10**7,)), sf.BadInput),
        (lambda path: claiming(path, "rules", "<U400000000", ()), sf.BadInput),
        (lambda path: claiming(path, "rules", "<U1000000", ()), sf.BadInput),
        (lambda path: rewrite(path, rules="stock = {sheep = 2000, pig = 2000}"), sf.TooLarge),
    ],
)
def test_a_claimed_size_takes_no_memory(saved, spoil, error):
    path = spoil(saved)
    tracemalloc.start()
    try:
        with pytest.raises(error):
            sf.load(path)
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()


def test_what_is_no_solution_is_refused(tmp_path, solved):
    (tmp_path / "pickle").write_bytes(pickle.dumps(solved(TINY)))
    for name, message in [("none", "Cannot read"), ("", "Cannot read"), ("pickle", "no .npz")]:
        with pytest.raises(sf.BadInput, match=message):
            sf.load(tmp_path / name)
    for call in sf.load, solved(TINY).save:
        with pytest.raises(sf.BadInput, match="Expected the path"):
            call(3)
