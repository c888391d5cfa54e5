"""The findings page is what its scripts write, and their limits and checks can be trusted."""

import re
from fractions import Fraction

import pytest

import superfarmer_math as sf
from analysis.findings import page, sampling
from analysis.findings.__main__ import DOCS, main
from analysis.findings.bounded import Bounded
from analysis.findings.course import Course, race
from analysis.findings.questions import shared_stock
from analysis.findings.study import Study
from analysis.findings.writing import FalseClaim

PAGE = (DOCS / "findings.md").read_text(encoding="utf-8")
SECTIONS = page.sections_of(PAGE)
SMALL = sf.Rules(stock=sf.Herd(rabbit=14, sheep=3, pig=2, small_dog=1), goal="1 rabbit, 1 pig")
INTERVAL = re.compile(r"([\d.]+)%? \(([\d.]+)%? to ([\d.]+)%?\)")


@pytest.fixture(scope="module")
def study(solved):
    return Study(solve=solved)


def rows_of(name):
    lines = [line for line in SECTIONS[name].splitlines() if line.startswith("|")]
    header, _, *rows = (line.strip("| ").split(" | ") for line in lines)
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.mark.parametrize("name", page.COMPUTED)
def test_every_word_and_figure_is_as_computed(study, name):
    assert SECTIONS[name] == page.section(name, study), f"Run python -m analysis.findings {name}"


def test_the_page_is_its_opening_and_every_question():
    assert list(SECTIONS) == list(page.QUESTIONS)
    assert page.page_of(SECTIONS) == PAGE


def test_each_section_ends_with_the_kind_of_its_figures():
    for name, text in SECTIONS.items():
        last = text.rpartition("\n\n")[2]
        assert last.startswith("*")
        assert ("sampled" in last) == (name in page.SAMPLED) != ("bounded" in last)


def test_every_picture_and_linked_page_exists():
    for target in re.findall(r"\]\(([\w./-]+)", PAGE):
        assert (DOCS / target).is_file(), target


@pytest.mark.parametrize("name", page.SAMPLED)
def test_sampled_figures_have_their_intervals_games_and_seeds(name):
    text = " ".join(SECTIONS[name].split())
    assert f"{page.QUESTIONS[name].GAMES:,} games a row" in text
    assert all(float(low) <= float(mid) <= float(high) for mid, low, high in INTERVAL.findall(text))
    assert not re.search(r"\d%|\d\.\d", INTERVAL.sub("", text))
    assert all(row.get("seed") or row["seeds"] for row in rows_of(name))


def test_the_fair_shares_beside_sampled_figures():
    for row in rows_of("cornering"):
        assert Fraction(row["a fair share"]) == Fraction(1, int(row["players"]))
    for row in rows_of("trading"):
        assert Fraction(row["the two traders' fair share"]) == Fraction(2, int(row["players"]))


def test_a_sampled_row_comes_out_the_same_again(study):
    assert list(rows_of("shared_stock")[0].values()) == list(map(str, shared_stock.row(study, 2)))


def test_rotating_the_seats_cancels_the_first_seats_edge(solved):
    best = solved(sf.Rules(stock=SMALL.stock, goal="1 rabbit"))
    assert sampling.play([best] * 3, 3000, seed=1).win_shares[0].low > 0.38
    for side in (1, 2):
        result = sampling.contest([best] * side, [best] * (3 - side), 3000, seed=1)
        assert result.share.low < side / 3 < result.share.high
        assert (result.games, result.seeds) == (3000, "1 to 3")


def test_the_limits_hold_the_exact_fractions(solved):
    best = solved(SMALL)
    course = Course(best.chain())
    pairs = [(best.turns().exact_cdf(turn), course.won_by(turn)) for turn in (1, 5, 30)]
    pairs.append((best.exact(), course.turns_with(lambda herd: True)))
    # A first rabbit needs two on the dice, a quarter of the rolls.
    rabbit = Course(sf.evaluate(lambda herd: None, sf.Rules(goal="1 rabbit")).chain())
    (first, second), length = race(rabbit, rabbit)
    pairs += [(Fraction(4, 7), first), (Fraction(3, 7), second), (Fraction(16, 7), length)]
    for exact, limits in pairs:
        assert exact in limits
        assert limits.high - limits.low < 1e-7
    assert rabbit.quantile("0.5") == 3


def test_a_bounded_number_shows_and_proves_only_what_is_certain():
    number = Bounded.between(1.124, 1.126)
    assert f"{number:.1f} {number - number:+.1f} {number / -2:.1f}" == "1.1 0.0 -0.6"
    assert 1 < number < 2 and not number < number and not number > Fraction("1.125")
    with pytest.raises(FalseClaim):
        format(number, ".2f")


def test_one_question_mends_its_own_section_and_a_second_run_changes_nothing(
    study, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr("analysis.findings.__main__.Study", lambda pictures: study)
    path = tmp_path / "findings.md"
    path.write_text(PAGE.replace(SECTIONS["worth"], SECTIONS["worth"].replace("7", "8")), "utf-8")
    for outcome in ("rewritten", "unchanged"):
        main(["worth", "--docs", str(tmp_path)])
        assert outcome in capsys.readouterr().err
        assert path.read_text("utf-8") == PAGE


def test_a_script_stops_when_its_words_are_no_longer_true(solved):
    other_game = Study(solve=lambda rules: solved(SMALL))
    with pytest.raises(FalseClaim, match="later editions are quicker"):
        page.section("editions", other_game)
