"""The independent checker accepts what the solver saves; it and `load` reject what is spoilt."""

import ast
import contextlib
import io
import math
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import superfarmer_math as sf
from analysis import check_certificate as checker
from superfarmer_math.game import rules_file
from superfarmer_math.model.grid import grid_of
from tests.games import NO_DOUBLES
from tests.random_rules import ANIMALS, small_rules
from tests.solver.test_solution_file import FIXTURES, TINY, claiming, rewrite

BOX = {
    "stock": sf.Herd(7, 3, 2, 1, 1, 1, 1),
    "worth": dict(zip(ANIMALS, [1, 2, 4, 6, 8, 2, 6], strict=True)),
}
GAME = sf.Rules.preset("badger").replace(**BOX)
BARRED = st.sampled_from([(), (), (), *((animal,) for animal in ANIMALS)])


def checked(path):
    """The start's bounds. A rejection is a `SystemExit` with its message."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        checker.check(*checker.read(path))
    return tuple(map(float, re.search(r"(\S+) <= turns <= (\S+)", printed.getvalue()).groups()))


def run(*arguments):
    command = [sys.executable, "-I", checker.__file__, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.fixture
def saved(solved, tmp_path):
    solved(GAME).save(tmp_path / "best.npz")
    return tmp_path / "best.npz"


def test_the_checker_is_short_and_stands_alone():
    source = Path(checker.__file__).read_text(encoding="utf-8")
    imported = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [node.module] if hasattr(node, "module") else [n.name for n in node.names]
            imported |= {name.partition(".")[0] for name in names}
    assert imported - sys.stdlib_module_names == {"numpy"}
    assert len(source.splitlines()) <= 260


@given(small_rules(house_exchanges=False, holding=True), BARRED, BARRED)
@example(sf.Rules.preset("classic").replace(**BOX), (), ())
@example(sf.Rules.preset("dynamic").replace(**BOX), (), ())
@example(sf.Rules.preset("badger").replace(**BOX), (), ())
@example(sf.Rules.preset("badger_fast").replace(**BOX), (), ())
@example(NO_DOUBLES.replace(**BOX), (), ())
def test_the_checker_proves_what_the_solver_saves(tmp_path, rules, never_get, never_give):
    best = sf.solve(rules, never_get=never_get, never_give=never_give)
    best.save(tmp_path / "best.npz")
    low, high = checked(tmp_path / "best.npz")
    assert low <= best.expected_turns() <= high
    assert (low, high) == pytest.approx(best.bounds(), rel=1e-9)


def test_the_command_prints_twelve_decimals_that_hold_the_exact_optimum():
    done, exact = run(FIXTURES / "solution_v1.npz"), sf.load(FIXTURES / "solution_v1.npz").exact()
    low, high = re.search(r" (\d+\.\d{12}) <= turns <= (\d+\.\d{12})\n", done.stdout).groups()
    assert done.returncode == 0
    assert float(low) < exact < float(high) < float(low) + 1e-10


def with_value(cell, change):
    def spoil(core, values):
        values[cell] = change(values[cell])
        return {"values": values}

    return spoil


def without_the_last_herd_of(row):
    def spoil(core, values):
        end = core[1:][np.flatnonzero(np.diff(core))[row]]
        return {"core": core - (core >= end), "values": np.delete(values, end - 1)}

    return spoil


def with_rules(**changes):
    return lambda core, values: {"rules": GAME.replace(**changes).to_toml()}


SPOILERS = {
    "start too high": with_value(0, lambda turns: turns + 1e-9),
    "start too low": with_value(0, lambda turns: turns - 1e-9),
    "rich herd too high": with_value(-1, lambda turns: turns + 1e-9),
    "rich herd too low": with_value(-1, lambda turns: turns - 1e-9),
    "below one turn": with_value(5, lambda turns: 0.0),
    "start infinite": with_value(0, lambda turns: math.inf),
    "rich herd infinite": with_value(-1, lambda turns: math.inf),
    "all infinite": with_value(slice(None), lambda turns: math.inf),
    "herds left out infinite": lambda core, values: {"near": math.inf},
    "poor herd missing": without_the_last_herd_of(0),
    "rich herd missing": without_the_last_herd_of(-1),
    "other fox": with_rules(fox_leaves=1),
    "other joker": with_rules(joker="pairs"),
    "other order": with_rules(predator_order="attack_only"),
    "other worth": with_rules(worth={"horse": 10}),
    "other dice": with_rules(blue_die=GAME.blue_die | {"wolf": 2}),
    "other restriction": lambda core, values: {"never_get": ["small_dog"]},
}


@pytest.mark.parametrize("spoil", SPOILERS.values(), ids=SPOILERS)
def test_both_checks_reject_a_spoilt_certificate(saved, spoil):
    with np.load(saved) as file:
        changes = spoil(file["core"], file["values"])
    rewrite(saved, **changes)
    with pytest.raises(SystemExit, match="FAILED at the herd"):
        checked(saved)
    with pytest.raises(sf.NotConverged, match="prove no bound"):
        sf.load(saved)


def test_both_checks_name_the_herd_that_fails(saved):
    with np.load(saved) as file:
        rewrite(saved, **with_value(3, lambda turns: turns + 1e-6)(file["core"], file["values"]))
    done = run(saved)
    assert (done.returncode, done.stdout) == (1, "")
    assert "FAILED at the herd {'rabbit': 3}" in done.stderr
    with pytest.raises(sf.NotConverged, match="herd with 3 rabbits moves"):
        sf.load(saved)


def test_both_checks_reject_a_finite_value_where_no_play_is_sure_to_win(solved, tmp_path):
    solved(NO_DOUBLES.replace(**BOX)).save(path := tmp_path / "best.npz")
    with np.load(path) as file:
        rewrite(path, values=np.minimum(file["values"], 1e18), slack=0.9)
    with pytest.raises(SystemExit, match="FAILED"):
        checked(path)
    with pytest.raises(sf.NotConverged):
        sf.load(path)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rules": TINY.replace(exchanges="printed").to_toml()}, "know the option exchanges"),
        ({"rules": TINY.replace(multiples=True).to_toml()}, "know the option multiples"),
        ({"rules": TINY.to_toml().replace('"pairs"', '"treble"')}, "option doubles = treble"),
        ({"rules": TINY.replace(exchanges_per_turn=2).to_toml()}, "option exchanges_per_turn"),
        ({"rules": TINY.replace(exchanges_per_turn="any").to_toml()}, "option exchanges_per_turn"),
        ({"\x1b[2J": 0}, r"option \\x1b"),
        ({"rules": TINY.to_toml().replace('["horse", "small_dog"]', "{horse = false}")}, "spelt"),
        ({"rules": TINY.replace(worth={"horse": 720}).to_toml()}, "past this checker's limit"),
        ({"never_roll": ["fox"]}, "know the option never_roll"),
        ({"version": 2}, "only solutions of format version 1"),
        ({"rules": TINY.to_toml().replace("wolf = 1", "wolf = -1")}, "no count"),
        ({"rules": TINY.to_toml().replace("leaves = 0", "leaves = -1")}, "no count"),
        ({"rules": TINY.to_toml().replace("wolf = 1", "wolf = 0")}, "face is 0"),
        ({"rules": TINY.to_toml().replace("[goal]", "[goal]\nhorses = 1")}, "goal: horses"),
        ({"rules": TINY.to_toml().replace("wolf = 1", "wilk = 1")}, "blue_die: wilk"),
        ({"rules": TINY.to_toml().replace("dogs = true", 'dogs = "no"')}, "spend_dogs = no"),
        ({"never_get": ["Horse"]}, "option never Horse"),
        ({"rules": sf.Rules(stock={"rabbit": 2000}).to_toml()}, "past this checker's limit"),
    ],
)
def test_the_checker_says_what_it_does_not_know(saved, changes, message):
    with pytest.raises(SystemExit, match=message):
        checked(rewrite(saved, **changes))


STRANGE = ["-1", "0", "1", "3", "720", "2001", "1000001", "1.0", "true", "nan", '"no"', '"horse"']
STRANGE += ["[]", "[1]", '["fox"]', '[["horse"]]', "{}", "{horse = false, small_dog = false}"]


def spoilt_rules(text):
    """Each line with every strange value, dropped or doubled; each table emptied or misplaced."""
    lines = text.splitlines()
    for number, line in enumerate(lines):
        key, is_setting, _ = line.partition(" = ")
        others = [f"{key} = {value}" for value in STRANGE] if is_setting else []
        others += [f"{line}\n{name} = {n}" for name in ("badger", "horse", "fox") for n in (1, 2)]
        for other in *others, "", f"{line}\n{line}", f"[{line}]":
            yield "\n".join([*lines[:number], other, *lines[number + 1 :]])
    for table in re.finditer(r"\[(\w+)\]\n(\w+ = \d+\n)*", text):
        yield text.replace(table[0], f"[{table[1]}]\n")
        yield from (f"{table[1]} = {value}\n{text.replace(table[0], '')}" for value in STRANGE)
    yield re.sub("wolf_spares.*", "", text) + "[wolf_spares]\nhorse = 0\n"
    yield "a." * 10_000 + "b = 1\n" + text
    yield text + "#" * 70_000


@pytest.mark.slow
def test_the_checker_refuses_whatever_rules_the_library_refuses():
    rules, refused = GAME.replace(badger=False, hold_at_most={"pig": 1}), 0
    for text in spoilt_rules(rules.to_toml()):
        try:
            game = checker.Game(checker.read_rules(text), [], [])
        except (SystemExit, tomllib.TOMLDecodeError):
            refused += 1
            continue
        read = sf.Rules(**rules_file.from_text(text))  # The library must take it too.
        assert game.sizes == list(grid_of(read).sizes)
        assert game.rules["wolf_spares"] == list(read.wolf_spares)
    assert refused > 800


@pytest.mark.parametrize(
    "rules",
    [
        GAME.replace(worth=sf.Rules().worth | {"horse": 720}),
        GAME.replace(worth={"horse": 1_000_000}),
        sf.Rules(stock="2001 rabbits, 1 sheep", goal="1 sheep"),
        sf.Rules(stock=sf.Herd(0, 19, 19, 19, 19, 19, 19), goal="1 sheep"),
        sf.Rules(stock=sf.Herd(2000, 200, 40, 1, 1, 0, 1), worth={"horse": 252}),
    ],
)
@pytest.mark.slow
def test_the_checker_refuses_at_once_what_is_too_large_for_the_library(saved, rules):
    with pytest.raises(sf.TooLarge):
        sf.solve(rules)
    with pytest.raises(SystemExit, match="past this checker's limit"):
        checker.read(rewrite(saved, rules=rules.to_toml()))


@pytest.mark.parametrize(
    "changes",
    [
        *({"slack": slack} for slack in (1.0, -1e-9, math.nan, 0, [1e-12])),
        *({"never_get": names} for names in (["badger"], "pig", [], [["pig"]], ["pig"] * 8)),
        *({"near": near} for near in (2.0, 1, None)),
        {"version": 1.0},
        {"core": lambda core: core + 1},
        {"core": lambda core: core[:-1]},
        {"core": lambda core: core.astype(float)},
        {"values": lambda values: np.append(values, 1.0)},
        {"values": lambda values: np.append(values[:-1], math.nan)},
    ],
)
def test_the_checker_refuses_whatever_arrays_the_library_refuses(saved, changes):
    with np.load(saved) as file:
        changes = {name: x(file[name]) if callable(x) else x for name, x in changes.items()}
    with pytest.raises(sf.BadInput):
        sf.load(rewrite(saved, **changes))
    with pytest.raises(SystemExit, match="Not checked"):
        checker.read(saved)


def test_the_command_refuses_a_bad_file_without_a_traceback(saved):
    saved.with_name("cut.npz").write_bytes(saved.read_bytes()[:-100])
    for path in saved.with_name("cut.npz"), claiming(saved, "values", "<f8", (10**12,)):
        done = run(path)
        assert done.returncode == 1
        assert done.stderr.startswith("Not checked: the file is unreadable, cut short or damaged")
    assert "check_certificate.py FILE" in run().stderr
