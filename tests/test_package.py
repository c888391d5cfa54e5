"""The package as a whole: what it loads, which way it imports, and whether the manual covers it."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import superfarmer_math as sf
from superfarmer_math.cli import cache, main
from tests.release import manual

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LAYERS = ["support", "game", "textbook", "linalg", "model", "chain", "events", "solver", "aims"]
LAYERS += ["multiplayer", "strategies", "simulation", "duel", "expert", "reviewing", "table"]
LAYERS += ["table_comparison"]
LAYERS += ["export", "plots", "gym", "pettingzoo", "cli", "__main__", "__init__"]
SUBMODULES = ["textbook", "aims", "events", "export", "plots", "strategies", "table"]


def heavy_modules_after(program):
    heavy = "{'matplotlib', 'networkx', 'numba', 'numpy', 'pandas', 'scipy', 'sympy'}"
    program = f"import sys\n{program}\nprint(*sorted({heavy} & set(sys.modules)))"
    return (
        subprocess.check_output([sys.executable, "-c", program], text=True).split("\n")[-2].split()
    )


def imports_of(path):
    """Each imported thing, by its dotted name."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_importing_and_playing_by_the_rules_loads_nothing_heavy():
    assert (
        heavy_modules_after("import superfarmer_math as sf; sf.Rules().roll_outcomes('1 pig')")
        == []
    )


def test_a_cached_answer_needs_only_numpy(tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text('stock = "7 rabbits, 1 sheep"\ngoal = "1 sheep"')
    program = (
        f"from superfarmer_math.cli import main; main(['advise', '0', '--rules', {str(rules)!r}])"
    )
    assert "numba" in heavy_modules_after(program)
    assert heavy_modules_after(program) == ["numpy"]


def place_of(name):
    """The folder that an imported thing comes from, also if it is taken by its public name."""
    part = name.split(".")[1]
    if part in LAYERS:
        return part
    (home,) = (
        each
        for each in imports_of(ROOT / "superfarmer_math" / "__init__.pyi")
        if each.endswith(f".{part}")
    )
    return home.split(".")[0]


def test_imports_point_one_way():
    package = ROOT / "superfarmer_math"
    for path in package.rglob("*.py"):
        own = LAYERS.index(path.relative_to(package).parts[0].removesuffix(".py"))
        for name in imports_of(path):
            if name.startswith("superfarmer_math."):
                assert LAYERS.index(place_of(name)) <= own, f"{path.name} imports {name}"


def public_names():
    yield from sf.__all__
    yield from (f"{module}.{name}" for module in SUBMODULES for name in getattr(sf, module).__all__)


def test_the_analysis_uses_only_public_names():
    public = {f"superfarmer_math.{name}" for name in public_names()}
    for path in (ROOT / "analysis").rglob("*.py"):
        used = {name for name in imports_of(path) if name.startswith("superfarmer_math.")}
        writer = {name for name in used if name.startswith("superfarmer_math.support.files.")}
        assert used - writer <= public, path.name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            slugs = {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings}
            assert anchor in slugs, f"{target}#{anchor}"


def test_the_commands_examples_print_what_the_manual_shows(capsys, solved, monkeypatch):
    monkeypatch.setattr(cache, "solved", lambda rules, *_: solved(rules))
    manual.check_commands((ROOT / "docs" / "reference.md").read_text("utf-8"), capsys)


def test_the_readmes_results_are_those_of_the_findings():
    results = (ROOT / "README.md").read_text("utf-8").split("## Results")[1].split("\n## ")[0]
    figures = re.findall(r"\d+\.\d+%?", results)
    pages = ((ROOT / "docs" / name).read_text("utf-8") for name in ("findings.md", "expert.md"))
    findings = " ".join(" ".join(pages).split())
    assert figures
    assert [figure for figure in figures if f" {figure} " not in findings] == []


def test_the_command_tells_the_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"superfarmer {sf.__version__}\n"
    assert re.fullmatch(r"\d+\.\d+\.\d+", sf.__version__)
