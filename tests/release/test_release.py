"""Today's package against each recorded release."""

import functools
import json
import pickle
from pathlib import Path

import pytest

import superfarmer_math as sf
from tests.release import files, games, stored, surface

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/names.json"))

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


# Today's side of each comparison is the same for every release.
names_now, values_now = functools.cache(surface.names), functools.cache(stored.values)
transcript_now = functools.cache(lambda path, best: games.PATHS[path](best))


def breaks(old, new):
    """Whether some call that the old parameters took would fail, or mean something else, now."""
    now = {name: (place, kind, default) for place, (name, kind, default) in enumerate(new)}
    for place, (name, kind, default) in enumerate(old):
        if kind.startswith("VAR") or kind == "POSITIONAL_ONLY":
            if kind not in [each[1] for each in new]:
                return True
        elif (
            name not in now
            or default not in (None, now.pop(name)[2])
            or (kind != "KEYWORD_ONLY" and new[place][:2] != [name, kind])
        ):
            return True
    known = {name for name, _, _ in old}
    return any(
        default is None and name not in known and kind in ("POSITIONAL_OR_KEYWORD", "KEYWORD_ONLY")
        for name, kind, default in new
    )


def test_the_public_names_only_grow(release):
    then, now = json.loads((release / "names.json").read_text()), names_now()
    assert then.keys() - now.keys() == set()
    for name, old in then.items():
        new = now[name]
        assert old.get("fields") == new.get("fields"), name
        assert set(old.get("bases", ())) <= set(new.get("bases", ())), name
        if old.get("parameters") is not None:
            assert not breaks(old["parameters"], new["parameters"]), name


def test_the_commands_options_only_grow(release):
    then, now = json.loads((release / "options.json").read_text()), surface.options()
    assert {name: now.get(name) for name in then} == then
    commands = {name.split()[0] for name in then}
    added = [name for name in now.keys() - then.keys() if name.split()[0] in commands]
    assert [name for name in added if now[name][-1]] == []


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
    assert {name: files.READERS[name](release / name) for name in then} == then
