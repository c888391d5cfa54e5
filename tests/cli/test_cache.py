"""A command gives only proved answers, whatever the cache holds."""

import dataclasses

import pytest

import superfarmer_math as sf
from superfarmer_math.cli import main
from superfarmer_math.solver import solution as sealed
from superfarmer_math.solver import stored as solution_file
from superfarmer_math.solver.solution import values_of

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
    """Puts a whole archive of wrong values behind the seal."""
    (path,) = (folder / "cache").glob("superfarmer-solution-*")
    table, seal = values_of(sealed.fetch(path)), path.read_bytes()[:32]
    with path.open("wb") as file:
        file.write(seal)
        solution_file.pack(dataclasses.replace(table, values=table.values / 2), file)
    return path


@pytest.mark.parametrize(
    "line", ["solve", "solve --exact", "evaluate best", "compare ./short.toml", "advise 0"]
)
def test_forged_values_are_solved_again(ask, tmp_path, line):
    first = ask(line)
    halve_the_cache(tmp_path)
    assert ask(line) == first
    assert "17.3" in first


def test_forged_values_are_not_saved_and_do_not_stay(ask, tmp_path):
    ask("solve")
    path = halve_the_cache(tmp_path)
    ask("solve --save best.npz")
    for best in sf.load(tmp_path / "best.npz"), sealed.fetch(path):
        assert best.expected_turns() == pytest.approx(17.3658, abs=1e-4)


def test_a_sealed_answer_needs_no_second_proof(ask, monkeypatch):
    first = ask("advise 6 rabbits")
    monkeypatch.delattr(sf.Solution, "verify")
    monkeypatch.setattr(sf, "solve", None)
    assert ask("advise 6 rabbits") == first
