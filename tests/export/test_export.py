"""The CSV and DRN files, and Storm's verdict on the latter where it is installed."""

import csv
import functools
import itertools
import math
import os
import re
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import example, given, settings

import superfarmer_math as sf
from superfarmer_math import Exchange, Herd, Rules
from superfarmer_math.export import decision_process
from superfarmer_math.support import progress
from tests.naive import all_herds, naive_values
from tests.random_rules import small_rules

TINY = Rules(
    stock=Herd(rabbit=4, sheep=2, pig=1, small_dog=1),
    goal=Herd(rabbit=1, sheep=1, pig=1),
    worth={"sheep": 2, "pig": 4, "small_dog": 2},
)
TINY_BADGER = TINY.replace(badger=True)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("export") / "file"


def rows_of(path):
    with open(path, newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return {Herd(*map(int, list(row.values())[:8])): row for row in rows}


def test_the_csv_can_be_played_from(solved, path):
    best = solved(TINY_BADGER)
    sf.export.strategy_csv(best, path)
    rows = rows_of(path)
    assert list(rows) == list(itertools.compress(best.chain().states, ~best.chain().won))

    def exchange(herd):
        return Exchange(rows[herd]["give"], rows[herd]["get"]) if rows[herd]["give"] else None

    jokers = {TINY_BADGER.after_exchange(h, exchange(h)): row["joker"] for h, row in rows.items()}

    def joker(herd, blue, orange):
        return dict(use.split(": ") for use in jokers[herd].split("; ") if use).get(
            f"{blue}+{orange}"
        )

    replayed = sf.evaluate(exchange, TINY_BADGER, joker=joker)
    for herd, row in rows.items():
        assert float(row["expected_turns"]) == pytest.approx(replayed.expected_turns(herd), 1e-10)


@pytest.mark.parametrize("rules", [TINY_BADGER, TINY.replace(goal="2 rabbits, 1 horse")])
def test_the_csv_of_all_herds(solved, path, rules):
    sf.export.strategy_csv(solved(rules), path, herds="all")
    written = {herd: float(row["expected_turns"]) for herd, row in rows_of(path).items()}
    assert written == pytest.approx({h: turns for h, turns in naive_values(rules).items() if turns})


def test_the_csv_of_given_herds_of_any_strategy(path):
    passive = sf.evaluate(lambda herd: None, TINY)
    sf.export.strategy_csv(passive, path, herds=iter(["2 rabbits", TINY.goal]))
    turns = {herd: float(row["expected_turns"]) for herd, row in rows_of(path).items()}
    assert turns == {Herd(rabbit=2): passive.expected_turns("2 rabbits"), TINY.goal: 0}


def test_the_expected_turns_are_those_of_the_exported_play(solved, path):
    sweep = next(itertools.islice(sf.value_iteration(TINY), 20, None))
    for play in sweep, sf.solve_deadline(TINY, 1), solved(TINY_BADGER).best_exchange:
        sf.export.strategy_csv(play, path, herds=[Herd()])
        turns = sf.evaluate(play).expected_turns(turn=getattr(play, "steady_from", 1))
        assert float(rows_of(path)[Herd()]["expected_turns"]) == turns
    assert sf.evaluate(sweep).expected_turns() > sweep.expected_turns() + 0.1


def test_bad_requests_for_a_csv_are_refused(tmp_path):
    passive = sf.evaluate(lambda herd: None, Rules(goal="1 rabbit", stock={"pig": 1000}))
    for play, herds, cause in [
        (passive, "all", "rows, past the limit of 1,000,000"),
        (passive, itertools.repeat(Herd()), "rows, past the limit of 1,000,000"),
        (passive, "6 rabbits", "a list of herds"),
        (passive, ["61 rabbits"], "more than the stock"),
        (print, "reached", "solve.* or evaluate"),
    ]:
        with pytest.raises(sf.BadInput, match=cause):
            sf.export.strategy_csv(play, tmp_path / "play.csv", herds=herds)
    assert not list(tmp_path.iterdir())


def read_drn(path):
    """For each state: its labels, its herd if it names one, and its choices."""
    header, body = path.read_text(encoding="utf-8").split("@model\n")
    states = []
    for number, text in enumerate(re.split("^state ", body, flags=re.M)[1:]):
        head, *actions = text.split("\taction ")
        assert head.startswith(f"{number} [{int('exchange' in head)}]")
        herd = Herd.parse(head.split("// ")[1]) if "//" in head else None
        choices = [
            {int(to): Fraction(chance) for to, chance in re.findall(r"(\d+) : (\S+)", action)}
            for action in actions
        ]
        states.append((head.splitlines()[0].split()[2:], herd, choices))
    total = sum(len(choices) for _, _, choices in states)
    assert header.endswith(f"@nr_states\n{len(states)}\n@nr_choices\n{total}\n")
    return states


@settings(max_examples=12)
@given(rules=small_rules(max_herds=150, holding=True))
@example(rules=TINY_BADGER)
@example(rules=TINY.replace(start=TINY.goal))
@example(rules=Rules(stock=Herd()))
def test_the_naive_values_solve_the_equations_of_the_drn_file(path, rules):
    sf.export.drn(rules, path)
    states, values = read_drn(path), naive_values(rules)

    def value(state):
        labels, herd, choices = states[state]
        return 0 if "won" in labels else values[herd] if "exchange" in labels else best(choices)

    def best(choices):
        return min(sum(chance * value(to) for to, chance in choice.items()) for choice in choices)

    named = {herd: choices for _, herd, choices in states if herd is not None}
    assert set(named) == {herd for herd in all_herds(rules) if not rules.has_won(herd)}
    assert {herd: 1 + best(choices) for herd, choices in named.items()} == pytest.approx(
        {herd: values[herd] for herd in named}, rel=1e-10
    )
    starts = [herd for labels, herd, _ in states if "init" in labels]
    assert starts == [None if rules.has_won(rules.start) else rules.start]
    for _, _, choices in states:
        assert all(sum(choice.values()) == 1 for choice in choices)
        assert len({frozenset(choice.items()) for choice in choices}) == len(choices)


@pytest.mark.parametrize(
    "rules",
    [TINY, TINY_BADGER, TINY_BADGER.replace(joker="pairs"), TINY.replace(goal="1 horse")],
)
def test_storm_reads_the_file_and_agrees(path, rules):
    stormpy = pytest.importorskip("stormpy")
    sf.export.drn(rules, path)
    model = stormpy.build_model_from_drn(path)
    result = stormpy.model_checking(model, stormpy.parse_property('R{"turns"}min=? [F "won"]'))
    turns = result.get_value(model.initial_states[0])
    assert turns == pytest.approx(naive_values(rules)[rules.start], rel=1e-5)
    assert math.isinf(turns) == bool(rules.goal.horse)


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        (Rules(), "43,714,125 herds, past the limit of 2,000,000"),
        (Rules(stock=Herd(rabbit=100_000)), "of one animal"),
        (Rules(stock=Herd(30, 12, 10, 6, 3, 2, 1), worth={"horse": 180}), "herd and an exchange"),
    ],
)
def test_a_game_too_large_for_a_drn_file_is_refused(tmp_path, rules, cause):
    with pytest.raises(sf.TooLarge, match=cause):
        sf.export.drn(rules, tmp_path / "game.drn")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), sf.BadInput)],
)
def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch, failure, raised):
    def fail(step):
        raise failure

    old = tmp_path / "old"
    old.write_text("old")
    passive = sf.evaluate(lambda herd: None, TINY)
    monkeypatch.setattr(progress, "report", fail)
    for write, what in [(sf.export.drn, TINY), (sf.export.strategy_csv, passive)]:
        with pytest.raises(raised):
            write(what, old)
        assert old.read_text() == "old"
        assert list(tmp_path.iterdir()) == [old]


def test_a_path_that_cannot_be_written_is_named(tmp_path):
    for target in (tmp_path, tmp_path / "missing" / "game.drn"):
        with pytest.raises(sf.BadInput, match=f"Cannot write {re.escape(str(target))}"):
            sf.export.drn(TINY, target)


@pytest.mark.skipif(os.name != "posix", reason="needs links and file modes")
def test_writing_over_a_file_keeps_its_link_and_its_mode(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(mode=0o600)
    link.symlink_to(target)
    sf.export.drn(TINY, link)
    assert link.is_symlink()
    assert target.read_text().startswith("// Superfarmer")
    assert target.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("herds", ["reached", "all", ["0", "1 rabbit", "2 rabbits"]])
def test_every_choice_of_herds_keeps_to_the_limit_on_rows(herds, tmp_path, monkeypatch):
    play = sf.evaluate(lambda herd: None, sf.Rules(stock="3 rabbits", goal="3 rabbits"))
    path = tmp_path / "play.csv"
    monkeypatch.setattr("superfarmer_math.export.strategy_table._MAX_ROWS", 3)
    sf.export.strategy_csv(play, path, herds=herds)
    monkeypatch.setattr("superfarmer_math.export.strategy_table._MAX_ROWS", 2)
    with pytest.raises(sf.TooLarge, match="rows, past the limit of 2"):
        sf.export.strategy_csv(play, path, herds=herds)
    assert len(path.read_text().splitlines()) == 1 + 3


def test_states_are_numbered_in_64_bits_where_the_default_integer_has_32(monkeypatch):
    """So it is on Windows before numpy 2, and the keys that sort the choices pass 2**31."""
    for name in "cumsum", "cumprod":
        monkeypatch.setattr(np, name, functools.partial(getattr(np, name), dtype=np.int32))
    process = decision_process._Process(sf.Rules(stock="6 rabbits, 1 sheep", goal="1 sheep"))
    assert (process.rolling * 2**30).max() == (process.state_count - 1) * 2**30
