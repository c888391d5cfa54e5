"""The findings page is what its scripts write, and their limits and checks can be trusted."""

import re
from fractions import Fraction

import pytest

import superfarmer_math as sf
from analysis.findings import page
from analysis.findings.__main__ import DOCS, main
from analysis.findings.bounded import Bounded
from analysis.findings.course import Course, race
from analysis.findings.questions import (
    expert_play,
    perfect_play,
    rules_of_thumb,
    seats,
    shared_stock,
)
from analysis.findings.study import TABLES, Study
from analysis.findings.thumb import ByThumb
from analysis.findings.writing import FalseClaim

PAGE = (DOCS / "findings.md").read_text(encoding="utf-8")
SECTIONS = page.sections_of(PAGE)
SMALL = sf.Rules(stock=sf.Herd(rabbit=14, sheep=3, pig=2, small_dog=1), goal="1 rabbit, 1 pig")
INTERVAL = re.compile(r"([-+\d.]+)%? \(([-+\d.]+)%? to ([-+\d.]+)%?\)")
PRINTED = 53.053670086542  # The reference value for the printed rates on the full stock.
TAIL = 64.66100063914  # That for the least mean length of the longest tenth of games.
COSTLY = "ways_of_trading", "safety", "long_games", "luck", "expert_duels"
QUICK = [name for name in page.PROVED if name not in COSTLY]


@pytest.fixture(scope="module")
def study(solved):
    return Study(solve=solved)


def is_on_the_page(text):
    return " ".join(text.split()) in " ".join(PAGE.split())


def rows_of(name):
    lines = [line for line in SECTIONS[name].splitlines() if line.startswith("|")]
    return [line.strip("| ").split(" | ") for line in lines[2:]]


@pytest.mark.slow
@pytest.mark.parametrize("name", QUICK)
def test_every_word_and_figure_is_as_computed(study, name):
    assert SECTIONS[name] == page.section(name, study), f"Run python -m analysis.findings {name}"


def test_the_page_is_its_opening_and_every_question():
    assert list(SECTIONS) == list(page.QUESTIONS)
    assert page.page_of(SECTIONS) == PAGE


def test_each_section_ends_with_the_kind_of_its_figures():
    for name, text in SECTIONS.items():
        last = text.rpartition("\n\n")[2]
        assert last.startswith("*")
        assert ("sampled" if name in page.SAMPLED else "bounded") in last
        assert name in page.SAMPLED or "sampled" not in last


def test_every_picture_and_linked_page_exists():
    for target in re.findall(r"\]\(([\w./-]+)", PAGE):
        assert (DOCS / target).is_file(), target


@pytest.mark.parametrize("name", page.SAMPLED)
def test_sampled_figures_have_their_intervals_games_and_seeds(name):
    text = " ".join(SECTIONS[name].split())
    intervals = INTERVAL.findall(text)
    assert intervals
    assert all(float(low) <= float(mid) <= float(high) for mid, low, high in intervals)
    if games := getattr(page.QUESTIONS[name], "GAMES", None):
        assert f" {games:,} games" in text and f"seed {page.QUESTIONS[name].SEED}" in text
    if not re.search("bounded|estimated", text.rpartition(" *")[2]):
        assert not re.search(r"\d%|\d\.\d", INTERVAL.sub("", text))


def test_the_ways_of_exchanging_and_the_longest_games_agree_with_the_references():
    assert rows_of("ways_of_trading")[2][1] == f"{PRINTED:.2f}"
    assert f" {TAIL:.2f} " in SECTIONS["long_games"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["best", "card"])
def test_a_coarse_duel_holds_the_pages_figure(classic, name):
    player = sf.strategies.READY.get(name, classic)
    low, high = sf.evaluate_duel(player, classic, tolerance=0.01).chances[0].bounds()
    cell = rows_of("seats")[0][3] if name == "best" else rows_of("luck")[1][1]
    for figure in re.findall(r"[\d.]+", cell):
        assert low - 0.001 < float(figure) / 100 < high + 0.001


def test_the_bounded_figures_beside_sampled_ones(study):
    assert [row[:3] for row in rows_of("seats")] == [seats.apart(study, n) for n in TABLES]
    lengths = [f"{study.race(players)[1]:.2f}" for players in TABLES]
    assert [row[1] for row in rows_of("shared_stock")] == lengths


def test_the_example_of_perfect_play(solved):
    duel, herds = sf.solve_duel(perfect_play.RULES), (perfect_play.MINE, perfect_play.THEIRS)
    assert is_on_the_page(perfect_play.example(duel, solved(perfect_play.RULES)))
    assert duel.chance_rolling(*herds) in perfect_play.chance_rolling(duel, *herds)


def test_a_sampled_row_comes_out_the_same_again(study):
    assert rows_of("shared_stock")[0][:3] == shared_stock.without_experts(study, 2)


def test_the_page_quotes_the_experts_that_ship(study):
    assert is_on_the_page(expert_play.example(study))


@pytest.mark.parametrize(
    ("mine", "theirs", "exchange"),
    [
        ("30 rabbits", "25 rabbits", "12 rabbits for 1 pig"),
        ("29 rabbits, 3 sheep", "26 rabbits", "6 rabbits for 1 sheep"),
        ("40 rabbits, 1 pig", "20 rabbits", "6 rabbits for 1 sheep"),
        ("30 rabbits", "24 rabbits", None),
        ("41 rabbits", "19 rabbits", None),
        ("20 rabbits, 4 sheep", "40 rabbits", None),
        ("5 rabbits", "55 rabbits", None),
        ("20 rabbits", "40 rabbits, 24 sheep", None),
        ("20 rabbits, 1 sheep, 1 pig, 1 horse, 1 big dog", "40 rabbits", "1 big dog for 1 cow"),
    ],
)
def test_the_rules_of_thumb_are_played_as_they_are_worded(mine, theirs, exchange):
    player = ByThumb(lambda herd: None, *rules_of_thumb.BOTH)
    assert str(player.choose_exchange(sf.Table(2, herds=[mine, theirs]))) == str(exchange)


def test_without_rules_of_thumb_a_player_plays_as_usual(classic):
    for usual in (classic, sf.strategies.card):
        one, other = (sf.simulate([p, classic], games=20, seed=1) for p in (usual, ByThumb(usual)))
        assert one.winners.tolist() == other.winners.tolist()
        assert one.lengths.tolist() == other.lengths.tolist()


def test_the_limits_hold_the_exact_fractions(solved):
    best = solved(SMALL)
    course = Course(best.chain())
    pairs = [(best.turns().exact_cdf(turn), course.won_by(turn)) for turn in (1, 5, 30)]
    pairs.append((best.exact(), course.turns_with(lambda herd: True)))
    # A first rabbit needs two on the dice, a quarter of the rolls.
    rabbit = Course(sf.evaluate(lambda herd: None, sf.Rules(goal="1 rabbit")).chain())
    (first, second), length = race(rabbit, rabbit)
    pairs += [(Fraction(4, 7), first), (Fraction(3, 7), second), (Fraction(16, 7), length)]
    # After the 3 turns that win half of its games, it needs 4 more in 27 games of 64.
    pairs.append((3 + 4 * Fraction(27, 64) * 2, rabbit.longest("0.5")))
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
    assert [(number / 10).percent(decimals) for decimals in (0, 1)] == ["11%", "11.2% to 11.3%"]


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


def test_a_page_that_a_person_wrote_is_left_as_it_is(tmp_path):
    (mine := tmp_path / "findings.md").write_text("# My findings\n")
    with pytest.raises(sf.BadInput, match="left as it is"):
        page.update(mine, "luck", "## Luck")
    assert mine.read_text() == "# My findings\n"
