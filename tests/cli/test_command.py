import errno
import functools
import json
import os
import re
import select
import signal
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import superfarmer_math as sf
from superfarmer_math.cli import cache, main
from superfarmer_math.cli.arguments import aim_named
from superfarmer_math.duel.evaluation import DuelTooLarge
from tests.games import NO_HORSE, SMALL, SMALL_BADGER

COMMAND = [sys.executable, "-m", "superfarmer_math"]
HEADING = "Rules: small.toml\n"
TINY = sf.Rules(stock="7 rabbits, 2 sheep", start="3 rabbits", goal="1 sheep")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SUPERFARMER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "path", list(sys.path))
    for name, rules in {"small": SMALL, "badger": SMALL_BADGER, "none": NO_HORSE}.items():
        (tmp_path / f"{name}.toml").write_text(rules.to_toml())
    return tmp_path


@pytest.fixture
def ask(capsys):
    def ask(*words, rules="small.toml"):
        assert main([*words, "--rules", rules]) == 0
        printed = capsys.readouterr()
        assert printed.err == ""
        return json.loads(printed.out) if "--json" in words else printed.out

    return ask


@pytest.fixture
def solves(monkeypatch):
    """The rules of each solve that the cache did not spare."""
    seen, solve = [], sf.solve
    monkeypatch.setattr(sf, "solve", lambda rules, **k: seen.append(rules) or solve(rules, **k))
    return seen


def test_solve_prints_bounds_that_hold_its_fraction(ask):
    _, turns, bounds, exact = ask("solve", "--exact").splitlines()
    low, high = (Fraction(word) for word in bounds.split()[-3::2])
    assert turns.endswith("48.1745257351")
    assert low < Fraction(exact.split()[-1]) < high < low + 1e-9


def test_a_process_that_found_a_fraction_ends_cleanly():
    done = subprocess.run(
        [*COMMAND, "solve", "--exact", "--rules", "small.toml"], capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")


def test_solve_takes_a_restriction(ask):
    facts = ask("solve", "--never-get", "small dog", "--never-get", "big-dog", "--json")
    dogless = sf.solve(SMALL, never_get=["small_dog", "big_dog"])
    assert (facts["expected_turns"], *facts["bounds"]) == (
        dogless.expected_turns(),
        *dogless.bounds(),
    )


def test_solve_saves_a_solution_that_loads(ask, solves):
    for name in "solved.npz", "from the cache.npz":
        facts = ask("solve", "--never-give", "horse", "--save", name, "--json")
        kept = sf.load(name)
        assert (kept.rules, kept.never_give) == (SMALL, ("horse",))
        assert kept.expected_turns() == facts["expected_turns"]
    assert solves == [SMALL]


def test_the_method_asked_for_is_run(ask, solves):
    usual = ask("solve", "--json")["expected_turns"]
    other = ask("solve", "--method", "value_iteration", "--json")["expected_turns"]
    assert (other, len(solves)) == (pytest.approx(usual, abs=1e-8), 2)


def test_options_change_the_way_of_trading(ask, solved):
    facts = ask("solve", "--exchanges", "printed", "--multiples", "--json")
    rules = SMALL.replace(exchanges="printed", multiples=True)
    assert facts["rules"] == "small.toml with printed exchanges and multiples"
    assert facts["expected_turns"] == solved(rules).expected_turns()


@pytest.mark.parametrize(
    ("spellings", "name", "values"),
    [
        (
            ["cost lost=0.1 wolf=2", "cost(lost = 0.1, wolf=2)", "Cost:wilk=2,lost=0,1"],
            "cost",
            {"lost": 0.1, "wolf": 2},
        ),
        (["risk -0.03", "risk=-0.03", "risk(aversion=-3e-2)"], "risk", {"aversion": -0.03}),
        (["unraided wolf", "unraided('wolf')"], "unraided", {"predator": "wolf"}),
        (["unraided"], "unraided", {}),
    ],
)
def test_solve_and_advise_take_an_aim(ask, spellings, name, values):
    aim = getattr(sf.aims, name)(**values)
    assert {aim_named(text) for text in spellings} == {aim}
    plan, words = sf.optimize(SMALL, aim), ("--aim", spellings[0])
    _, told, value, bounds = ask("solve", *words).splitlines()
    low, high = map(float, bounds.split()[-3::2])
    assert (told, value) == (f"Aim: {aim}", f"Value: {plan.value():.12g}")
    assert low <= plan.value() <= high < low + 1e-7
    facts = ask("advise", "7 rabbits, 1 pig", *words, "--json")
    assert [row["value"] for row in facts["choices"]] == [
        row.value for row in plan.advise("7 rabbits, 1 pig")
    ]


def test_an_aim_that_cannot_be_met_has_its_reason(ask):
    assert "the stock has 0" in ask("solve", "--aim", "cost lost=1", rules="none.toml")
    assert "the stock has 0" in ask("advise", "0", "--aim", "cost lost=1", rules="none.toml")


def test_an_infinite_answer_is_null_with_its_reason(ask):
    facts = ask("solve", "--json", "--exact", rules="none.toml")
    assert (facts["expected_turns"], facts["bounds"], facts["exact"]) == (None, [None, None], None)
    assert "the stock has 0" in facts["reason"]
    assert "the stock has 0" in ask("advise", "1 pig", rules="none.toml")


def test_advise(ask, solved):
    best = solved(SMALL).best_exchange("6 rabbits, 1 pig")
    assert ask("advise", "6", "Rabbits", "and", "a", "pig").startswith(f"{HEADING}Best: {best}\n")
    facts = ask("advise", "6 rabbits, 1 pig", "--json")
    assert sf.Exchange(**facts["best_exchange"]) == best
    assert facts["choices"][0]["turns_lost"] == 0
    assert "already won" in ask("advise", "1 rabbit, 1 sheep, 1 pig, 1 cow, 1 horse")
    assert "joker" in ask("advise", "1 badger", rules="badger.toml")


def test_advise_with_other_players_and_with_a_deadline(ask):
    facts = ask("advise", "6 rabbits", "--others", "4 sheep", "--others", "1 small dog", "--json")
    assert [choice["exchange"] for choice in facts["choices"]] == [None]
    assert "solo value" in facts["notes"][0]
    facts = ask("advise", "nothing", "--within", "20", "--json")
    assert facts["chance"] == pytest.approx(0.0786661624073, abs=1e-12)


def test_advice_at_a_table_adds_the_experts_estimates(ask, classic, monkeypatch):
    monkeypatch.setattr(cache, "solved", lambda *_: classic)
    herds = ["14 rabbits, 1 sheep", "30 rabbits", "1 pig"]
    words = "advise", herds[0], "--others", herds[1], "--others", herds[2]
    expert, table = sf.table.Expert(players=3, solution=classic), sf.Table(3, herds=herds)
    facts, ranked = ask(*words, "--json", rules="classic"), expert.advise(table)
    assert facts["expert"]["kind"] == "estimated"
    assert facts["expert"]["chances"] == list(expert.chances(table))
    assert [row["chance"] for row in facts["expert"]["choices"]] == [row.chance for row in ranked]
    solo = classic.advise(herds[0], others=herds[1:])
    assert facts["expected_turns"] == solo[0].expected_turns
    text = ask(*words, rules="classic")
    move = ranked[0].exchange or "make no exchange"
    assert text.startswith(f"Best at this table (estimated): {move}\n")
    assert "Best:" not in text
    assert solo.to_text(10) in text


def test_where_no_expert_fits_the_advice_is_the_solo_one_with_a_note(ask, solved):
    solo = solved(SMALL).advise("6 rabbits", others="1 sheep")
    text = ask("advise", "6 rabbits", "--others", "1 sheep")
    assert text.startswith(f"{HEADING}Best: {solo[0].exchange}\n\n{solo.to_text(10)}")
    assert "no built-in expert for these rules and 2 players" in text
    assert ask("advise", "6 rabbits", "--others", "1 sheep", "--json")["expert"] is None
    assert "expert" not in ask("advise", "6 rabbits")
    assert "over 6 players" in ask("advise", "6 rabbits", *["--others", "1 rabbit"] * 6)


@pytest.mark.parametrize("how", [[], ["--within", "5"]])
def test_advice_says_first_that_an_opponent_has_won(ask, how):
    full = "1 rabbit, 1 sheep, 1 pig, 1 cow, 1 horse"
    words = "advise", "6 rabbits", "--others", "1 pig", "--others", full, *how
    assert ask(*words).startswith(f"{HEADING}Other 2 has already won, with {full}.\n")
    facts = ask(*words, "--json")
    assert facts["others_won"] == [2]
    assert "already won" in " ".join(facts["notes"])


def test_advice_says_that_a_move_wins(ask):
    assert "\nThat wins the game.\n" in ask("advise", "1 rabbit, 3 sheep, 1 cow, 1 horse")
    assert "wins" not in ask("advise", "1 rabbit, 3 sheep, 1 cow")


def test_options_limit_what_a_player_holds(ask, solved):
    limit = "--hold-at-most", "7 rabbits", "--hold-at-most", "1 pig"
    rules = SMALL.replace(hold_at_most={"rabbit": 7, "pig": 1})
    assert ask("solve", *limit, "--json")["expected_turns"] == solved(rules).expected_turns()
    assert "Choices" in ask("advise", "1 pig", "--others", "1 pig", "--others", "1 pig", *limit)


def test_no_text_of_a_users_reaches_the_terminal_raw(folder, capsys):
    name = "a\x1b[2J\nb"
    (folder / f"{name}.toml").write_text(SMALL.to_toml())
    (folder / f"{name}.py").write_text("def play(herd): pass\ndef fail(herd): 1 / 0  # \x1b[2J\n")
    rules = "--rules", f"{name}.toml"
    for words in [
        ["solve", *rules, "--save", name],
        ["compare", "small.toml", *rules],
        ["evaluate", f"{name}.py:play", *rules],
        ["evaluate", f"{name}.py:fail", *rules],
        ["review", name],
        ["advise", "0", "--expert", name],
        ["solve", name],
    ]:
        main(words)
        shown = "".join(capsys.readouterr())
        assert ("\\x1b[2J" in shown, "\x1b" in shown) == (True, False), words


def test_the_card_has_only_what_the_rules_allow(ask):
    Path("quick.toml").write_text('goal = "1 sheep"')
    assert "give 1 pig" in ask("card", rules="quick.toml")
    facts = ask("card", "--exchanges", "printed", "--json", rules="quick.toml")
    assert facts["rules"] == "quick.toml with printed exchanges"
    assert "give 1 pig" not in facts["card"]


@pytest.mark.parametrize("plot", [["--plot", "card.pdf"], []])
def test_a_card_that_may_never_win_is_not_offered(capsys, plot):
    assert main(["card", "--rules", "small.toml", *plot]) == 1
    assert not Path("card.pdf").exists()
    printed = capsys.readouterr()
    assert (printed.out, "chance of ever winning is 0." in printed.err) == ("", True)


@pytest.mark.slow
@pytest.mark.parametrize("preset", sf.Rules.PRESETS)
def test_the_card_is_sure_to_win_under_every_preset(preset):
    """`card_for` relies on this, and does not prove it again."""
    assert sf.evaluate(sf.strategies.card, sf.Rules.preset(preset)).expected_turns() < 34


@pytest.mark.parametrize(
    "words",
    ["solve", "advise 0", "advise 0 --within 2", "evaluate best", "simulate best --games 2"],
)
def test_every_change_to_the_rules_is_in_the_heading_and_the_json(ask, words):
    words = [*words.split(), "--multiples", "--exchanges", "one_kind", "--hold-at-most", "2 pigs"]
    title = "small.toml with one_kind exchanges and multiples and at most 2 pigs"
    assert ask(*words).startswith(f"Rules: {title}")
    assert ask(*words, "--json")["rules"] == title


@pytest.mark.parametrize("aim", [[], ["--aim", "cost lost=0.1"]])
def test_every_restriction_is_in_the_heading_and_the_json(ask, aim):
    words = "solve", "--never-get", "big dog, small dog", "--never-give", "horse", *aim
    heading, *rest = ask(*words).splitlines()
    assert heading.endswith(", never getting small dogs or big dogs, never giving horses")
    assert "under the best play:" not in rest[0]
    facts = ask(*words, "--json")
    assert (facts["never_get"], facts["never_give"]) == (["small_dog", "big_dog"], ["horse"])


def test_a_review_names_the_rules_of_its_game(capsys):
    sf.Table(1, SMALL).to_file("game.txt")
    assert main(["review", "game.txt"]) == 0
    assert capsys.readouterr().out.startswith(f"Rules: {SMALL!r}\n")


def test_the_jsons_move_is_the_texts(ask, classic, monkeypatch):
    monkeypatch.setattr(cache, "solved", lambda *_: classic)
    herd, other = "35 rabbits, 1 sheep, 3 small dogs", "25 rabbits, 1 sheep, 1 small dog"
    words = "advise", herd, "--others", other
    assert ask(*words, rules="classic").splitlines()[0].endswith(": 12 rabbits for 1 pig")
    facts = ask(*words, "--json", rules="classic")
    assert facts["best_exchange"] == {"give": {"rabbit": 12}, "get": {"pig": 1}}
    assert facts["choices"][0]["exchange"] is None


def test_unfinished_games_leave_the_mean_open_above(ask):
    facts = ask("simulate", "best", "--games", "50", "--turn-limit", "30", "--seed", "1", "--json")
    mean = facts["mean_length"]
    assert (facts["unfinished"] > 0, mean["high"]) == (True, None)
    assert mean["low"] < mean["value"] <= 30


@pytest.mark.parametrize(
    "words",
    [
        "solve --rules small.toml --save small.toml",
        "solve --rules small.toml --save weights.npz",
        "solve --rules small.toml --save game.png",
        "review game.png --plot game.png",
        "review game.png --plot game",
        "review game.png --plot thesis.pdf",
        "review game.png --plot small.toml",
    ],
)
def test_a_file_of_another_kind_is_refused_before_any_solve(folder, capsys, solves, words):
    sf.Table(1, SMALL).to_file("game.png")
    np.savez("weights.npz", format="weights", rules="")
    Path("thesis.pdf").write_text("%PDF-1.4")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert (main(words.split()), solves) == (2, [])
    assert words.split()[-1] in capsys.readouterr().err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_solution_replaces_a_solution_or_an_empty_file(ask):
    Path("best.npz").touch()
    ask("solve", "--save", "best.npz")
    ask("solve", "--never-give", "horse", "--save", "best.npz")
    assert sf.load("best.npz").never_give == ("horse",)


@pytest.mark.parametrize("name", ["old.png", "old.svg", "old.pdf", "old.jpg", "old.eps"])
def test_a_picture_is_replaced_whole_or_not_at_all(capsys, monkeypatch, name):
    def fills_the_disk(figure, file, **_):
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    sf.Table(1, SMALL).roll("rabbit", "rabbit").to_file("game.txt")
    words = ["review", "game.txt", "--plot", name]
    assert main(words) == main(words) == 0
    old = Path(name).read_bytes()
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", fills_the_disk)
    assert main(words) == 2
    assert "No space left" in capsys.readouterr().err
    assert Path(name).read_bytes() == old


def test_a_plot_without_matplotlib_is_refused_before_any_solve(capsys, monkeypatch, solves):
    sf.Table(1, SMALL).to_file("game.txt")
    monkeypatch.setitem(sys.modules, "matplotlib.axes", None)
    assert (main(["review", "game.txt", "--plot", "game.png"]), solves) == (1, [])
    assert "pip install matplotlib" in capsys.readouterr().err


@pytest.mark.parametrize(
    "command", ["play", "review", "card", "solve", "advise", "evaluate", "compare", "simulate"]
)
def test_each_command_has_its_help(capsys, command):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert capsys.readouterr().out.startswith(f"usage: superfarmer {command} ")


def test_the_card(capsys):
    assert main(["card"]) == 0
    assert capsys.readouterr().out == f"{sf.strategies.card!r}\n"


def test_evaluate_a_ready_strategy_and_ones_own(ask, folder):
    facts = ask("evaluate", "horses_only", "--json", rules="classic")
    assert facts["expected_turns"] == pytest.approx(65.2202362516, abs=1e-8)
    (folder / "idle_farmer.py").write_text("def play(herd):\n    return None\n")
    text = ask("evaluate", "idle_farmer:play", "--mistakes", "2")
    assert "infinite" in text
    assert "chance of ever winning is 0" in text
    assert "turns_lost" in text


@pytest.fixture
def duels(folder, monkeypatch):
    """The two players of each duel that is followed, with tiny.toml and idle.py to ask about."""
    (folder / "tiny.toml").write_text(TINY.to_toml())
    (folder / "idle.py").write_text("def play(herd):\n    return None\n")
    seen, found = [], {}

    def followed(first, second, *rest, **options):
        seen.append((first, second))
        if (kinds := (type(first), type(second))) not in found:  # The text and the JSON share it.
            found[kinds] = sf.evaluate_duel(first, second, *rest, **options)
        return found[kinds]

    monkeypatch.setattr("superfarmer_math.cli.duel.evaluate_duel", followed)
    return seen


def ranges_in(text):
    pairs = re.findall(r"([\d.]+)% to ([\d.]+)%", text)
    return [(Fraction(low) / 100, Fraction(high) / 100) for low, high in pairs]


@functools.cache
def best_against_idle():
    players = sf.solve(TINY), lambda herd: None
    first, second = (sf.evaluate_duel(*players[::way], tolerance=1e-12).chances for way in (1, -1))
    return [*first, *second, (first[0] + second[1]) / 2]


@pytest.mark.parametrize("tolerance", [0.03, 1e-9])
def test_evaluate_against_prints_ranges_that_hold_both_seatings(ask, duels, tolerance):
    words = "evaluate", "best", "--against", "idle:play", "--tolerance", str(tolerance)
    text, facts = ask(*words, rules="tiny.toml"), ask(*words, "--json", rules="tiny.toml")
    one, other = facts["seatings"]
    assert one["players"] == other["players"][::-1] == ["best", "idle:play"]
    assert one["within_tolerance"]
    for ranges in ranges_in(text), [*one["bounds"], *other["bounds"], facts["bounds"]]:
        for (low, high), chance in zip(ranges, best_against_idle(), strict=True):
            assert low <= chance <= high <= low + 1.2 * tolerance


@pytest.mark.parametrize("pair", ["best solo", "idle:play idle.py:play", "monopolist Monopolist"])
def test_a_player_against_itself_is_followed_once(ask, duels, pair):
    one, other = pair.split()
    assert len(ranges_in(ask("evaluate", one, "--against", other, rules="tiny.toml"))) == 2
    [(first, second)] = duels
    assert first is second


def test_an_expert_of_ones_own_can_be_judged_and_seated(ask, duels, capsys):
    sf.table.Expert.train(TINY, 2, games=20).save("own.npz")
    own = "--expert", "own.npz"
    ask("evaluate", "expert", "--against", "expert", "--tolerance", "0.1", *own, rules="tiny.toml")
    assert isinstance(duels[0][0], sf.table.Expert)
    assert "Expert" in ask("simulate", "expert", "best", "--games", "2", *own, rules="tiny.toml")
    for words, cause in ("expert best", "file as --expert"), ("best best", "would do nothing"):
        given = own * (words == "best best")
        assert main(["simulate", *words.split(), *given, "--rules", "tiny.toml"]) == 2
        assert cause in capsys.readouterr().err


def test_evaluate_against_counts_the_games_that_nobody_wins(ask, duels, folder):
    die, both = {"rabbit": 1, "sheep": 1}, "1 rabbit, 1 sheep"
    rules = sf.Rules(stock=both, goal=both, blue_die=die, orange_die=die)
    (folder / "stuck.toml").write_text(rules.to_toml())
    text = ask("evaluate", "idle:play", "--against", "idle:play", rules="stuck.toml")
    assert "nobody" in text
    for (low, high), sevenths in zip(ranges_in(text), [2, 1, 4], strict=True):
        assert low < Fraction(sevenths, 7) < high


def test_a_tolerance_past_the_memory_gives_the_ranges_that_fit(ask, duels, monkeypatch):
    def too_large(*_, **__):
        error = DuelTooLarge("Past the limit.")
        error.bounds, error.tolerance = ((0.5, 0.625), (0.375, 0.5)), None
        raise error

    monkeypatch.setattr("superfarmer_math.cli.duel.evaluate_duel", too_large)
    words = "evaluate", "best", "--against", "best"
    text = ask(*words, rules="tiny.toml")
    assert ranges_in(text) == [(0.5, 0.625), (0.375, 0.5)]
    assert "0.0001 does not fit in memory" in text
    assert not ask(*words, "--json", rules="tiny.toml")["seatings"][0]["within_tolerance"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("best --tolerance 0.01", "needs --against"),
        ("best --against best --tolerance 0", "tolerance must be"),
        ("best --against best --mistakes 3", "does not go with"),
        ("best --against bset", "Did you mean 'best'"),
    ],
)
def test_evaluate_against_refuses(duels, capsys, words, cause):
    assert main(["evaluate", *words.split(), "--rules", "tiny.toml"]) == 2
    assert cause in capsys.readouterr().err


def test_compare(ask):
    small, badger = ask("compare", "badger.toml", "--json")["games"]
    assert (small["name"], badger["name"]) == ("small.toml", "badger.toml")
    assert badger["change"] == pytest.approx(28.700761253895 - 48.17452573512)


def test_compare_tables(ask, folder):
    quick = sf.Rules(stock="7 rabbits, 2 sheep", goal="1 sheep", exchanges_per_turn=2)
    (folder / "quick.toml").write_text(quick.to_toml())
    words = "compare", "quick.toml", "--players", "1", "2", "--sample", "30", "--seed", "5"
    games = {"none.toml": NO_HORSE, "quick.toml": quick}
    expected = sf.compare_tables(games, [1, 2], sample=30, seed=5)
    assert ask(*words, rules="none.toml") == expected.to_text() + "\n"
    facts = ask(*words, "--json", rules="none.toml")
    assert (facts["kind"], facts["sample"], facts["seed"]) == ("sampled", 30, 5)
    hopeless, *_, last = facts["tables"]
    assert (hopeless["turns"]["value"], hopeless["unfinished"]["low"]) == (None, 1)
    turns = expected[-1].turns
    interval = {"low": turns.low, "high": turns.high, "approximate": True}
    assert last["turns"] == {"value": turns, **interval}
    assert (last["name"], last["players"], last["against_solo"]) == ("quick.toml", 2, None)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--players 2 --spread", "--spread does not go with --players"),
        ("--players 7", "past the limit of 6"),
        ("--players 2 --sample 0", "must be at least 1"),
        ("--seed 0", "need --players"),
        ("--sample 10", "need --players"),
    ],
)
def test_compare_refuses_bad_tables_before_it_solves(words, message, solves, capsys):
    assert main(["compare", "small.toml", *words.split()]) == 2
    assert message in capsys.readouterr().err
    assert solves == []


def test_compare_adds_the_spread(ask, solved):
    small, hopeless = ask("compare", "none.toml", "--spread", "--json")["games"]
    turns = solved(SMALL).turns()
    assert (small["deviation"], small["90%"]) == (pytest.approx(turns.std()), turns.ppf(0.9))
    assert (hopeless["expected_turns"], hopeless["50%"]) == (None, None)


def test_simulate_repeats_with_a_seed_and_says_that_it_samples(ask):
    words = "simulate", "best", "trader", "--games", "20", "--seed", "5"
    facts = ask(*words, "--json")
    assert facts == ask(*words, "--json")
    assert sum(seat["wins"] for seat in facts["seats"]) + facts["unfinished"] == 20
    assert "sampled games (seed 5)" in ask(*words)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["advise", "6 rabits"], "Did you mean 'rabbit'"),
        (["advise", "-1 rabbits"], "cannot be negative"),
        (["advise", "61 rabbits"], "more than the stock of 60"),
        (["advise", "1 pig", "--within", "0"], "at least 1"),
        (["solve", "--rules", "dinamic"], "Did you mean 'dynamic'"),
        (["solve", "--rules", "missing.toml"], "missing.toml: Cannot read it"),
        (["solve", "--exchanges", "prinded"], "Did you mean 'printed'"),
        (["solve", "--never-get", "dog"], "Which dog"),
        (["solve", "--save", "nowhere/best.npz"], "no such folder"),
        (["advise", "40 rabbits", "--others", "21 rabbits"], "together hold 61 rabbits"),
        (["review", "missing.txt"], "missing.txt"),
        (["solve", "--aim", "rsik 1"], "Did you mean 'risk'"),
        (["solve", "--aim", ""], "Unknown aim"),
        (["solve", "--aim", "risk"], "needs a number, its aversion"),
        (["solve", "--aim", "risk much"], "must be a number"),
        (["solve", "--aim", "risk 1 2"], "twice"),
        (["solve", "--aim", "cost 0.1"], "is the cost of"),
        (["solve", "--aim", "cost lost=-1"], "cannot be negative"),
        (["solve", "--aim", "unraided cow"], "Unknown predator"),
        (["solve", "--aim", "unraided", "--exact"], "--exact does not go with --aim"),
        (["advise", "0", "--aim", "unraided", "--within", "0"], "--within does not go"),
        (["advise", "0", "--within", "5", "--expert", "a"], "--expert does not go with --within"),
        (["evaluate", "expert"], "only against others"),
        (["simulate", "expert"], "only against others"),
        (["card", "--language", "fr"], "en, pl, da"),
        (["solve", "--exchanges-per-turn", "2.5"], "whole number"),
        (["review", "a\0"], "no file's name can"),
        (["review", "a", "--plot", "a\0.png"], "no file's name can"),
        (["solve", "--save", "a\0"], "no file's name can"),
        (["solve", "--rules", "a\0.toml"], "no file's name can"),
        (["advise", "0", "--expert", "a\0"], "no file's name can"),
        (["play", "--resume", "a\0"], "no file's name can"),
        (["evaluate", "a\0.py:play"], "Cannot import"),
        (["advise", "0", "--others", "2 pigs", "--hold-at-most", "1 pig"], "hold_at_most"),
        (["evaluate", "rabit_farm"], "Did you mean 'rabbit_farm'"),
        (["evaluate", "nowhere:play"], "Cannot import 'nowhere'"),
        (["evaluate", "math:play"], "has no 'play'"),
        (["evaluate", "math:sqrt"], "TypeError"),
        (["simulate", *["best"] * 7], "players"),
        (["simulate", "best", "--games", "0"], "number of games"),
        ([], "required"),
    ],
)
def test_bad_input_is_one_line_and_exit_code_2(capsys, solves, words, cause):
    assert main(words) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n"), solves) == ("", 1, [])
    assert cause in printed.err


def test_the_second_answer_comes_from_the_cache(ask, solves):
    assert ask("advise", "1 cow") == ask("advise", "1 cow")
    assert solves == [SMALL]
    ask("solve", rules="badger.toml")
    ask("solve", "--never-give", "horse")
    assert solves == [SMALL, SMALL_BADGER, SMALL]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:9000] + bytes([data[9000] ^ 1]) + data[9001:],
    ],
    ids=["empty", "cut", "one bit"],
)
def test_a_damaged_file_is_solved_again_and_replaced(ask, solves, folder, damage):
    first = ask("solve")
    (path,) = (folder / "cache").iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert ask("solve") == ask("solve") == first
    assert len(solves) == 2


def test_another_games_file_is_not_trusted(ask, solves, folder):
    first = ask("solve")
    (path,) = (folder / "cache").iterdir()
    ask("solve", "--never-give", "horse")
    next(other for other in path.parent.iterdir() if other != path).replace(path)
    assert ask("solve") == first


def test_the_cache_can_be_off_or_unwritable(ask, folder, monkeypatch):
    first = ask("solve", "--no-cache")
    for setting in "off", str(folder / "small.toml" / "cache"):
        monkeypatch.setenv("SUPERFARMER_CACHE", setting)
        assert ask("solve") == first
    assert all(path.suffix == ".toml" for path in folder.iterdir())


def test_the_cache_drops_its_oldest_game_and_nothing_of_the_users(ask, solves, folder, monkeypatch):
    ask("solve")
    (old,) = (folder / "cache").iterdir()
    mine = old.with_name("mine.npz")
    mine.write_text("keep")
    draft = old.with_name(".0123456789abcdef.part")
    draft.touch()
    for path in old, mine, draft:
        os.utime(path, (0, 0))
    monkeypatch.setattr(cache, "MAX_BYTES", old.stat().st_size * 3 // 2)
    assert ask("solve", "--never-give", "horse") == ask("solve", "--never-give", "horse")
    assert (old.exists(), draft.exists(), mine.exists(), len(solves)) == (False, False, True, 2)


@pytest.mark.slow
def test_two_commands_at_once_are_silent_in_a_pipe_and_leave_one_file(folder):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    both = [subprocess.Popen([*COMMAND, "solve", "--rules", "small.toml"], **pipes) for _ in "ab"]
    first, second = (process.communicate(timeout=200) for process in both)
    assert first == second
    assert (b"48.1745" in first[0], first[1]) == (True, b"")
    assert len(list((folder / "cache").iterdir())) == 1


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a terminal")
def test_a_terminal_shows_progress_and_ctrl_c_stops_the_compiler(folder):
    screen, terminal = os.openpty()
    cold = {**os.environ, "NUMBA_CACHE_DIR": str(folder / "numba")}
    process = subprocess.Popen(
        [*COMMAND, "solve"],
        stderr=terminal,
        env=cold,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    shown = b""
    while b"compiling" not in shown and select.select([screen], [], [], 60)[0]:
        shown += os.read(screen, 1000)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    shown += os.read(screen, 10_000)
    assert b"Solving 43,714,125 herds" in shown
    assert b"Traceback" not in shown
    os.close(screen)
    os.close(terminal)


def test_files_of_one_name_are_different_strategies(folder, capsys):
    for place, body in ("a", "return None"), ("b", "raise KeyError('from b')"):
        (folder / place).mkdir()
        (folder / place / "random.py").write_text(f"def play(herd):\n    {body}\n")
    assert main(["simulate", "a/random.py:play", "b/random.py:play", "--games", "1"]) == 2
    assert "Seat 1" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["evaluate", "simulate"])
def test_a_strategy_that_raises_shows_its_own_lines(folder, capsys, command):
    (folder / "mine.py").write_text("def look(herd):\n    {}[1]\ndef play(herd):\n    look(herd)\n")
    assert main([command, "mine:play"]) == 2
    shown = capsys.readouterr().err
    assert 'mine.py", line 2, in look' in shown
    assert shown.count("File ") == 2


def test_compare_names_the_game_that_is_too_large(folder, capsys):
    (folder / "dear.toml").write_text("worth.horse = 100_000")
    assert main(["compare", "small.toml", "dear.toml"]) == 2
    assert "error: dear.toml: " in capsys.readouterr().err


def test_the_cache_folder_may_be_given_from_home(monkeypatch):
    monkeypatch.setenv("SUPERFARMER_CACHE", "~/farm")
    assert cache.folder() == cache.Path.home() / "farm"


def test_the_card_is_that_of_the_game_in_force(capsys):
    assert main(["card", "--rules", "dynamic", "--exchanges", "printed", "--language", "PL"]) == 0
    card = sf.strategies.card_for(sf.Rules.preset("dynamic").replace(exchanges="printed"))
    assert card.text("pl") in capsys.readouterr().out


def test_the_card_is_drawn_as_one_a4_page_in_its_language(ask):
    Path("quick.toml").write_text('stock = "7 rabbits, 2 sheep"\ngoal = "1 sheep"')
    for _ in range(2):  # It replaces its own PDF.
        ask("card", "--plot", "card.pdf", rules="quick.toml")
    (size,) = re.findall(rb"/MediaBox \[ 0 0 (\d+)\S* (\d+)", Path("card.pdf").read_bytes())
    assert size == (b"595", b"841")
    facts = ask("card", "--plot", "kort.svg", "--language", "da", "--json", rules="quick.toml")
    assert "Ræven og ulven" in Path(facts["saved"]).read_text("utf-8")


def test_the_file_that_is_named_is_the_one_that_was_written(capsys):
    sf.Table(1, TINY).to_file("game.txt")
    assert main(["review", "game.txt", "--plot", "course"]) == 0
    assert capsys.readouterr().out.endswith("\nSaved in course.png\n")
    assert Path("course.png").exists()


def test_advice_for_a_tail_is_about_the_games_from_that_herd(tmp_path, capsys):
    (path := tmp_path / "rules.toml").write_text('stock = "7 rabbits, 1 sheep"\ngoal = "1 sheep"')
    assert main(["advise", "6 rabbits", "--aim", "tail 0.1", "--rules", str(path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["choices"][0]["value"] == pytest.approx(1)
