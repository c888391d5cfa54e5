"""Today's package against each recorded release."""

import functools
import json
import pickle
import re
from pathlib import Path

import pytest

import superfarmer_math as sf
from superfarmer_math.game.rules_file import FORMAT_VERSION
from tests.release import files, games, stored

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/rules.pickle"))

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


# Today's side of each comparison is the same for every release.
values_now = functools.cache(stored.values)
transcript_now = functools.cache(lambda path, best: games.PATHS[path](best))


@pytest.mark.parametrize("path", games.PATHS)
@pytest.mark.parametrize("preset", games.PRESETS)
def test_a_seed_gives_the_same_games(release, solved, preset, path):
    transcript = transcript_now(path, solved(sf.Rules.preset(preset)))
    assert transcript.splitlines() == (release / f"{preset}_{path}.txt").read_text().splitlines()


def test_pickles_open_whole(release):
    now = values_now()
    then = {path.stem: pickle.loads(path.read_bytes()) for path in release.glob("*.pickle")}
    for name in "rules", "herd", "exchange", "exact_number":
        assert then[name] == now[name]
        assert repr(then[name]) == repr(now[name])
    for old, new in zip(then["rules"], now["rules"], strict=True):
        assert old.replace(fox_leaves=2).to_toml() == new.replace(fox_leaves=2).to_toml()
    assert then["strategies"].items() <= now["strategies"].items()

    old, new = then["solution"], now["solution"]
    assert (old.rules, old.never_get, old.never_give) == (new.rules, (), ("pig",))
    for herd in new.chain().states:
        low, high = old.bounds(herd)
        assert low <= new.expected_turns(herd) <= high < low + 1e-9
        assert old(herd) == new(herd)
    assert old.exact() == new.exact()


def test_stored_files_read_as_they_did(release):
    if not (release / "readings.json").exists():
        pytest.skip("Its only stored files are pickles, and those in tests/fixtures.")
    then = json.loads((release / "readings.json").read_text())
    for name, reading in then.items():
        # A reading begins with all of its rules, in the format version that its release wrote.
        expected = re.sub(r"\Aversion = \d+\n", f"version = {FORMAT_VERSION}\n", reading)
        assert files.read(release / name) == expected, name
