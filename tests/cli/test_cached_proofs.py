"""A command that prints or saves a proof has checked it in that run, whatever the cache holds."""

import numpy as np
import pytest

import superfarmer_math as sf
from superfarmer_math.cli import main
from tests.solver.test_solution_file import rewrite

SHORT = sf.Rules(stock="12 rabbits, 3 sheep, 2 pigs, 1 small dog", goal=sf.Herd(1, 1, 1))


@pytest.fixture
def ask(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SUPERFARMER_CACHE", str(tmp_path / "cache"))
    (tmp_path / "short.toml").write_text(SHORT.to_toml())

    def run(line):
        assert main([*line.split(), "--rules", "short.toml"]) == 0
        return capsys.readouterr().out

    return run


def halve_the_cache(folder):
    for path in (folder / "cache").glob("*.npz"):
        with np.load(path) as file:
            rewrite(path, values=file["values"] / 2)


@pytest.mark.parametrize(
    "line", ["solve", "solve --exact", "evaluate best", "compare ./short.toml"]
)
def test_forged_values_are_solved_again(ask, tmp_path, line):
    first = ask(line)
    halve_the_cache(tmp_path)
    assert ask(line) == first
    assert "17.3658" in first


def test_forged_values_are_not_saved_and_do_not_stay(ask, tmp_path):
    ask("solve")
    halve_the_cache(tmp_path)
    ask("solve --save best.npz")
    for path in tmp_path / "best.npz", *(tmp_path / "cache").glob("*.npz"):
        assert sf.load(path).verify().expected_turns() == pytest.approx(17.3658, abs=1e-4)


def test_advice_from_the_cache_runs_no_proof_and_claims_none(ask, monkeypatch):
    first = ask("advise 6 rabbits")
    monkeypatch.delattr(sf.Solution, "verify")
    assert ask("advise 6 rabbits") == first
    assert "prove" not in first.lower()
