"""The lesson runs in a notebook, and the site builds with every public name and no broken link."""

import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import superfarmer_math as sf

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
def test_the_lesson_runs_and_checks_its_exercises(monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    lesson = nbformat.read(ROOT / "docs" / "lesson.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in lesson.cells)
    wrong = "{check(n, 1) for n in (1, 3, 4, 6, 7)} | {check(2, 12), check(5, lambda herd: None)}"
    typed = "{check(2, each) for each in (1726 / 144, 11.99, '1726/144')} | {check(1, 0.3056)}"
    lesson.cells += map(nbformat.v4.new_code_cell, ["%run -i lesson_answers.py", typed, wrong])
    NotebookClient(lesson, resources={"metadata": {"path": ROOT / "docs"}}).execute()
    outputs = [cell.outputs for cell in lesson.cells if cell.cell_type == "code"]
    assert "".join(each.text for each in outputs[-3]).count(": right") == 7
    assert outputs[-2][-1].data["text/plain"] == repr({"right"})
    assert outputs[-1][-1].data["text/plain"] == repr({"not right yet"})
    pictures = [each for cell in outputs for each in cell if "image/png" in each.get("data", {})]
    assert len(pictures) == sum("sf.plots." in cell.source for cell in lesson.cells)


@pytest.mark.slow
def test_the_site_builds_without_a_warning(tmp_path):
    shutil.copytree(ROOT / "docs", tmp_path / "docs", ignore=shutil.ignore_patterns("api"))
    (tmp_path / "superfarmer_math").mkdir()
    for name in "README.md", "LICENSE", "superfarmer_math/textbook.py":
        shutil.copy(ROOT / name, tmp_path / name)
    command = [sys.executable, "-m", "sphinx", "-W", "-q", tmp_path / "docs", tmp_path / "site"]
    built = subprocess.run(command, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    index = (tmp_path / "site" / "searchindex.js").read_text(encoding="utf-8")
    assert [name for name in sf.__all__ if f"superfarmer_math.{name}" not in index] == []
