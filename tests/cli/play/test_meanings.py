"""Hints that teach, and lines that once were misread."""

import itertools
import json
import math
import re
from fractions import Fraction
from pathlib import Path

import pytest

import superfarmer_math as sf
from superfarmer_math.cli import main
from tests.cli.play.games import QUICK, RULES, SAVED, answer_to, saved_by


def classic_game(*herds):
    """The option that takes up a classic game with these herds."""
    seats = ", ".join(["Ann", "Bo"][: len(herds)])
    table = sf.Table(len(herds), herds=herds, play_on=False)
    table.to_file(SAVED, notes={"seats": seats, "seed": "1"})
    return f"--resume {SAVED}"


@pytest.mark.parametrize("lines", [["yes"], ["hint", "1"], ["buy cow", "1"], ["list", "1"]])
def test_a_win_on_offer_is_told_and_comes_first(play, lines):
    text = play(classic_game("3 rabbits, 2 horses", "nothing"), *lines)
    assert "Ann can win now: 1 horse for " in text
    assert saved_by(text).winner == 0
    assert len(lines) == 1 or re.search(r"^ +1\. .* wins$", text, re.M)


def test_enter_rolls_past_a_win_only_at_the_second_time(play):
    game = classic_game("3 rabbits, 2 horses", "nothing")
    assert "wins. Type yes" in answer_to("", text := play(game, ""))[0]
    assert (len(saved_by(text).record), len(saved_by(play(game, "", "")).record)) == (0, 1)


@pytest.mark.parametrize("herds", [("3 rabbits, 2 horses", "0"), ("1 pig", "3 rabbits, 2 horses")])
def test_a_decided_game_is_ranked_by_the_turns_to_go(play, herds):
    lines = answer_to("hint", play(classic_game(*herds), "hint"))
    rows = [line.split()[-2:] for line in lines if re.match(r" +\d\. .*%", line)]
    ranks = [(-float(chance[:-1]), float(turns)) for chance, turns in rows]
    assert ranks == sorted(ranks)
    assert len(set(ranks)) > 1
    assert max(map(len, lines)) < 80


def test_each_hint_has_a_reason_from_the_rules(play):
    lines = answer_to("hint", play(classic_game("6 rabbits"), "hint"))
    reasons = {line[6:30].strip(): after.strip() for line, after in itertools.pairwise(lines)}
    # Of 144 rolls, 60 show one rabbit and no predator, 36 two rabbits, 6 two sheep and 2 two pigs.
    gain = Fraction(60 * 3 + 36 * 4 + 6 * 6 + 2 * 12, 144)
    assert reasons["no exchange"] == f"a roll gains {float(gain):.1f}; fox takes 6; wolf takes 6"
    assert reasons["6 rabbits for 1 small do"].endswith("dog stops fox")
    near = answer_to("hint", play(classic_game("1 rabbit, 1 cow, 1 horse, 2 sheep"), "hint"))
    assert re.search(r"; \d+% to win by next turn", "\n".join(near))


def test_the_review_at_a_table_is_in_points(play, classic):
    text = play(classic_game("6 rabbits, 1 cow", "6 rabbits"), "1 cow for 36 rabbits", "", "review")
    lost = sf.review(saved_by(text), sf.table.Expert(solution=classic)).turns[0].mistake
    review = "\n".join(answer_to("review", text))
    assert f"lost {100 * lost:.1f} points: 1 cow for 36 rabbits" in review
    assert "A point is" in review
    assert not re.search(r"\d\.\d%", review)


@pytest.mark.parametrize(
    ("lines", "exchange"),
    [
        (["owca za psa"], "1 sheep for 1 small dog"),
        (["et får for en hund"], "1 sheep for 1 small dog"),
        (["buy a dog", "2"], "6 rabbits for 1 small dog"),
        (["kup psa za 6 królików"], "6 rabbits for 1 small dog"),
        (["I want a small dog", "1"], "1 sheep for 1 small dog"),
        (["buy rabbits"], "1 sheep for 6 rabbits"),
        (["owca za pssa", "yes"], "1 sheep for 1 small dog"),
    ],
)
def test_a_dog_of_no_size_and_a_count_left_open(play, lines, exchange):
    table = saved_by(play("--rules quick.toml --seats Ann", *lines))
    assert table.steps == (sf.Exchange.parse(exchange),)


@pytest.mark.parametrize(
    "line",
    [
        "1 sheep for 6 rabbits with Łucja",
        "offer 1 sheep for 6 rabbits to lucja",
        "offer ŁUCJA a sheep for 6 rabbits",
        "trade with Łucja a sheep for 6 rabbits",
        "buy 6 rabbits from Łucja for a sheep",
        "kup 6 królików od Łucji",
        "wymieniam owcę na 6 królików z Łucją",
        "byt et får for 6 kaniner med lucja",
    ],
)
def test_an_exchange_that_names_a_player_is_an_offer(play, line):
    rules = QUICK.replace(start="6 rabbits, 1 sheep")
    sf.Table(3, rules).to_file(SAVED, notes={"seats": "Ann, Bo, Łucja"})
    table = saved_by(play(f"--resume {SAVED}", line, "tak"))
    assert table.herds == (sf.Herd(12), sf.Herd(6, 1), sf.Herd(0, 2))


def test_an_offer_that_wins_comes_first_though_the_stock_has_none(play):
    herds = "12 rabbits, 2 sheep, 1 pig", "2 pigs"
    sf.Table(2, QUICK, herds=herds).to_file(SAVED, notes={"seats": "Ann, Bo"})
    lines = answer_to("buy pig from Bo", play(f"--resume {SAVED}", "buy pig from Bo"))
    marks = [line.endswith("wins") for line in lines[:-1]]
    assert (marks, "6 rabbits and 1 sheep" in lines[0]) == ([True, False, False], True)


def test_an_unknown_partner_is_never_the_stock(play):
    text = play("--rules quick.toml --seats Ann Bo", "1 sheep for 6 rabbits with Zygmunt", "yes")
    assert not saved_by(text).has_exchanged


@pytest.mark.parametrize(
    ("seats", "playing"),
    [
        ("Ann computer", "Ann, Expert (computer)"),
        ("Ann ekspert", "Ann, Expert (computer)"),
        ("Ann vs Komputer", "Ann, Expert (computer)"),
        ("Ann and the computer", "Ann, Expert (computer)"),
        ("Ann z komputerem", "Ann, Expert (computer)"),
        ("Ai AI", "Ai, Expert (computer)"),
        ("Ann dwa komputery", "Ann, Expert 1 (computer), Expert 2 (computer)"),
        ("Ann mod to computere", "Ann, Expert 1 (computer), Expert 2 (computer)"),
        ("Ann and Bo", "Ann, Bo"),
        ("z expert", "Z, Expert (computer)"),
        ("i x z", "I, X, Z"),
        ("Ann with Bo", "Ann, Bo"),
        ("3", "You, Expert 1 (computer), Expert 2 (computer)"),
        ("three players", "You, Expert 1 (computer), Expert 2 (computer)"),
        ("Ann 2 computers", "Ann, Expert 1 (computer), Expert 2 (computer)"),
        ("3 --real-dice", "Player 1, Player 2, Player 3"),
        ("2 people", "Player 1, Player 2"),
        ("1 2", "1, 2"),
    ],
)
def test_seats_as_people_ask_for_them(play, seats, playing):
    assert f"Playing: {playing}.\n" in play(f"--seats {seats}")


def test_a_saved_person_stays_one_under_a_name_that_asks_for_the_computer(play, folder):
    seats = "Ann, computer, Bot"
    sf.Table(3, RULES["quick"].replace(start="nothing")).to_file(
        folder / "old.txt", notes={"seats": seats, "seed": "4"}
    )
    text = play("--resume old.txt", "")
    assert "Playing: Ann, Computer, Bot.\n" in text
    assert (len(saved_by(text).record), saved_by(text).notes["seats"]) == (1, seats)


def test_the_card_follows_the_rules_in_force(play):
    rules = QUICK.replace(goal="1 sheep", start="nothing", exchanges="printed")
    Path("house.toml").write_text(rules.to_toml())
    text = play("--rules house.toml --seats Ann", "card")
    assert answer_to("card", text) == repr(sf.strategies.card.for_rules(rules)).splitlines()
    assert "1 pig for" not in " ".join(text.split())


def test_a_game_with_a_card_of_its_own_shows_that_one(play):
    text = play("--rules dynamic --seats Ann", "card")
    card = sf.strategies.card_for(sf.Rules.preset("dynamic"))
    assert answer_to("card", text) == card.text().splitlines()


def test_a_card_that_may_never_win_is_not_offered(play):
    (answer,) = answer_to("card", play("--rules rich.toml --seats Ann", "card"))
    assert "does not suit these rules" in answer


def test_multiples_are_mentioned_only_where_they_would_help(play):
    assert "--multiples" not in play("--rules rich.toml --seats Ann", "11 rabbits for 2 sheep")


@pytest.mark.parametrize("most", ["2", "any"])
def test_a_whole_game_with_several_exchanges_and_a_limit(play, capsys, request, most):
    Path("house.toml").write_text(QUICK.replace(start="13 rabbits", goal="3 pigs").to_toml())
    options = f"--rules house.toml --exchanges-per-turn {most} --hold-at-most 1small_dog --seed 3"
    lines = "rules", "buy small dog", "buy small dog", "6 rabbits for 1 sheep", "undo"
    text = play(f"{options} --seats Ann", *lines, "12 rabbits for 2 sheep")
    assert "no player may hold more than 1 small dog" in text
    assert text.count("Ann exchanged 6 rabbits for 1 small dog.") == 1
    assert text.count("Ann exchanged 6 rabbits for 1 sheep.") == 3
    assert saved_by(text).exchanges_left == (0 if most == "2" else math.inf)
    play(f"--resume {SAVED}", "undo", "1 pig for 2 sheep", "buy sheep")
    request.getfixturevalue("follows_hints")
    table = saved_by(play(f"--resume {SAVED}"))
    assert table.winner == 0
    assert max(move.after.small_dog for move in table.record) <= 1
    assert main(["review", str(SAVED), "--all", "--json"]) == 0
    first, *later = json.loads(capsys.readouterr().out)["turns"]
    assert first["made"] is not None
    assert [turn["mistake"] for turn in later] == [0] * len(later)


def test_hints_and_stories_show_single_steps_also_of_a_program(play):
    Path("house.toml").write_text(QUICK.replace(start="10 rabbits, 1 sheep").to_toml())
    options = "--rules house.toml --exchanges-per-turn any --seats solo Ann --seed 1"
    assert "Solo rolled" in play(options)
    Path("house.toml").write_text(QUICK.replace(start="19 rabbits, 2 sheep").to_toml())
    options = "--rules house.toml --exchanges-per-turn 2 --seats"
    text = play(f"{options} Ann", "hint", "1")
    assert re.search(r"can win now: .*\(by .*, then .*\)", text)
    for told in text, play(f"{options} best"):
        assert (told.count(" exchanged "), saved_by(told).turn) == (2, 1)
        assert saved_by(told).story().count("exchanges ") == 2
