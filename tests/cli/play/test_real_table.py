"""Keeping the score of real dice: quick entry, repairs, and nothing lost."""

import errno
import itertools
import random
import tempfile
from pathlib import Path

import pytest

import superfarmer_math as sf
from superfarmer_math.cli import main
from superfarmer_math.cli.play import reading
from superfarmer_math.game.vocabulary import typed
from tests.cli.play.games import RULES, SAVED, answer_to, saved_by

ALONE = "--rules rich.toml --real-dice --seats Ann"
TWO = "--rules quick.toml --real-dice --seats Ann Łucja"


def rolls_in(text):
    return [" ".join(move.dice) for move in saved_by(text).record]


@pytest.mark.parametrize(
    ("lines", "roll"),
    [
        ("rs", "rabbit sheep"),
        ("R F", "rabbit fox"),
        ("ow św", "sheep pig"),
        ("ow sw", "sheep pig"),
        ("wś", "wolf pig"),
        ("kan ræ", "rabbit fox"),
        ("u g", "wolf pig"),
        ("królik s", "rabbit pig"),
        ("sheep lis", "sheep fox"),
        ("a cow and a horse", "cow horse"),
        ("rzut r,s", "rabbit sheep"),
        ("two rabbits", "rabbit rabbit"),
        ("2 króliki", "rabbit rabbit"),
        ("dwie owce", "sheep sheep"),
        ("to grise", "pig pig"),
        ("double pig", "pig pig"),
        ("2r", "rabbit rabbit"),
        ("rabbit twice", "rabbit rabbit"),
        ("dwa razy królik", "rabbit rabbit"),
        ("podwójna owca", "sheep sheep"),
        ("to gange gris", "pig pig"),
        ("I rolled a pig and a fox", "pig fox"),
        ("wyrzuciłam owcę i królika", "sheep rabbit"),
        ("wypadły dwie świnie", "pig pig"),
        ("jeg slog får og gris", "sheep pig"),
        ("sheep x2", "sheep sheep"),
        ("k l|2", "cow fox"),
        ("k l|rf", "rabbit fox"),
        ("rabit fox|yes", "rabbit fox"),
        ("hint|rabit fox|yes", "rabbit fox"),
        ("hint|krulik wilk|tak", "rabbit wolf"),
        ("2 rabits|ja", "rabbit rabbit"),
        ("króliki|yes", "rabbit rabbit"),
    ],
)
def test_ways_to_type_a_roll(play, lines, roll):
    (move,) = saved_by(play(ALONE, *lines.split("|"))).record
    assert (" ".join(move.dice), move.exchange) == (roll, None)


def test_every_roll_is_two_letters():
    for blue, orange in set(sf.Rules().outcomes()):
        assert reading.rolls_meant(reading.face_words(blue[0] + orange[0])) == [(blue, orange)]


@pytest.mark.parametrize("line", ["kk", "kr owca", "ko owca", "r o"])
def test_an_ambiguous_roll_is_asked_about(play, line):
    text = play(ALONE, line, "yes")
    assert answer_to(line, text)[0].startswith("Which roll?")
    assert rolls_in(text) == []


@pytest.mark.parametrize("line", ["ff", "cow cow", "3 rabbits", "rabbit fox pig", "xy"])
def test_what_is_no_roll_changes_nothing_and_no_earlier_hint_is_confirmed(play, line):
    table = saved_by(play("--rules rich.toml --real-dice --seats Ann", "hint", line))
    assert table == sf.Table(1, RULES["rich"], play_on=False)
    assert not saved_by(play(ALONE, "hint", "xy", "yes")).has_exchanged


def test_commands_have_polish_and_danish_names(play):
    english = "rr", "undo", "redo", "undo roll", "hint", "rules", "set Ann 1 pig", "quit", "rr"
    polish = "rr", "cofnij", "ponow", "Cofnij rzut", "podpowiedź", "zasady", "ustaw Ann 1 pig"
    danish = "rr", "fortryd", "gentag", "fortryd kast", "tip", "regler", "sæt Ann 1 pig", "slut"

    def answers(lines):
        text = play(ALONE, *lines)
        SAVED.unlink()
        return [line for line in text.splitlines() if " > " not in line]

    assert answers(english) == answers([*polish, "koniec", "rr"]) == answers([*danish, "rr"])


def test_no_command_has_two_meanings_or_is_a_roll():
    forms = [form for cells in reading.COMMANDS.values() for form in typed(" ".join(cells))]
    assert len(forms) == len(set(forms))
    assert not any(
        reading.rolls_meant(reading.face_words(form)) for form in [*forms, *reading.COMMANDS]
    )


def test_a_slip_that_wins_can_be_undone_at_the_end_and_after_resuming(play):
    slip = "set Ann 1 rabbit, 1 sheep, 1 pig", "rp"
    text = play(TWO, *slip, "rs", "undo", "rs")
    assert "Ann won in turn 1." in text
    assert "The game is over" in answer_to("rs", text)[0]
    mended = saved_by(text)
    assert (mended.winner, rolls_in(text)) == (None, ["rabbit sheep"])
    SAVED.unlink()
    assert saved_by(play(TWO, *slip, "", "undo")).winner == 0  # Enter has left.
    assert saved_by(play(f"--resume {SAVED}", "undo", "rs")) == mended


def test_a_correction_that_wins_can_be_undone(play):
    text = play(TWO, "rr", "set Ann 1 rabbit, 1 sheep, 2 pigs", "undo")
    assert "Ann won in turn 1." in text
    assert (saved_by(text).winner, rolls_in(text)) == (None, ["rabbit rabbit"])


def test_undo_roll_keeps_the_exchange_and_redo_restores(play):
    lines = "buy sheep", "rf"
    whole = saved_by(play(TWO, *lines, "rr"))
    table = saved_by(play(TWO, *lines, "undo roll"))
    assert (table.herd, table.has_exchanged, table.seat) == (sf.Herd(1, 2), True, 0)
    again = play(TWO, *lines, "rr", "undo", "undo roll", "undo", "redo", "redo", "redo")
    assert saved_by(again).record == whole.record
    assert "nothing to redo" in play(TWO, *lines, "undo", "rs", "redo")


@pytest.mark.parametrize(
    ("lines", "keeps_the_exchange"),
    [
        ("cofnij ruch", False),
        ("undo my last move", False),
        ("fortryd turen", False),
        ("undo the last roll", True),
        ("cofnij ostatni rzut", True),
        ("fortryd kastet", True),
        ("undo rol|yes", True),
    ],
)
def test_ways_to_say_what_to_undo(play, lines, keeps_the_exchange):
    table = saved_by(play(TWO, "buy sheep", "rf", *lines.split("|")))
    assert (table.seat, table.has_exchanged) == (0, keeps_the_exchange)


@pytest.mark.parametrize(
    ("text", "seat", "herd"),
    [
        ("Łucji 2 owce", 0, "2 sheep"),
        ("Ani na dwie owce", 1, "2 sheep"),
        ("Tomkowi świnię", 2, "1 pig"),
        ("Tomek's herd to a pig", 2, "1 pig"),
        ("Sørens flok til en gris", 3, "1 pig"),
        ("Søren to grise", 3, "2 pigs"),
        ("Søren to 3 grise", 3, "3 pigs"),
        ("Søren to nothing", 3, "nothing"),
        ("me to 2 pigs", 1, "2 pigs"),
    ],
)
def test_ways_to_correct_a_herd(text, seat, herd):
    names = ["Łucja", "Ania", "Tomek", "Søren"]
    assert reading.correction_in(text, names, [1], [sf.Herd(5)] * 4) == (seat, sf.Herd.parse(herd))


@pytest.mark.parametrize(
    ("texts", "herd"),
    [
        ("Ann +1 sheep|Ann + 1 sheep|Ann+1 sheep|Ann: +1 sheep|Ann += 1 sheep|+1 sheep", (7, 3)),
        ("Ann +a sheep|Ann plus a sheep|Ann sheep +1|Ann sheep+1|Ann owca + 1|me +1 får", (7, 3)),
        ("Ann -1 sheep|Ann - 1 sheep|Ann \u22121 sheep|Ann \u20131 sheep|Ann -a sheep", (7, 1)),
        ("Ann minus one sheep|Ann sheep -1|Ann sheep: -1|Ann-1 sheep|-1 sheep|sheep-1", (7, 1)),
        ("Ann +1 sheep -6 rabbits|Ann -6 rabbits, +1 sheep|Ann sheep +1 rabbits -6", (1, 3)),
        ("Ann -6 królików i +1 owca|Ann sheep +1 and rabbits -6", (1, 3)),
        ("Ann +1 sheep, 2 rabbits|Ann +1 sheep + 2 rabbits|Ann +1 sheep and 2 rabbits", (9, 3)),
        ("Ann +1 small-dog|Ann small dog +1", (7, 2, 0, 0, 0, 1)),
        ("Ann 2 rabbits + 1 sheep|Ann 2 rabbits+1 sheep|Ann 2 rabbits plus a sheep", (2, 1)),
    ],
)
def test_a_sign_adds_or_takes_away(texts, herd):
    for text in texts.split("|"):
        assert reading.correction_in(text, ["Ann"], [0], [sf.Herd(7, 2)]) == (0, sf.Herd(*herd)), (
            text
        )


@pytest.mark.parametrize(
    "text", ["-3 sheep", "2 rabbits, +1 sheep", "2 rabbits -1 sheep", "1 sheep+", "+", "to +1 pig"]
)
def test_a_sign_that_is_unclear_or_takes_too_much_is_refused(text):
    with pytest.raises(sf.BadInput):
        reading.correction_in(f"Ann {text}", ["Ann"], [0], [sf.Herd(7, 2)])


def test_set_with_a_sign_keeps_the_rest_of_the_herd(play):
    table = saved_by(play(TWO, "set Łucja +1 sheep", "set Ann -1 sheep"))
    assert table.herds == (sf.Herd(7), sf.Herd(7, 2))


@pytest.mark.parametrize(
    "then", [["quit"], [], ["rs", "rs", "rs", "rs"], ["save"], [f"save {SAVED}"]]
)
@pytest.mark.parametrize("last", ["rr", "set Ann 1 rabbit, 1 sheep, 2 pigs"])
def test_a_resumed_game_outlasts_undo(play, last, then):
    play(TWO, "rr", "rr", last)
    before = SAVED.read_bytes()
    text = play(f"--resume {SAVED}", "undo", "undo", *then)
    assert SAVED.read_bytes() == before
    assert f"stays in {SAVED}" in text
    assert len(saved_by(text).record) == 1 + then.count("rs")
    assert len(list(Path().glob("*.txt"))) == 2


@pytest.mark.parametrize("last", ["save", "set Ann 1 rabbit, 1 sheep, 2 pigs"])
def test_a_game_that_was_just_won_or_saved_outlasts_undo(play, last):
    text = play(TWO, "rr", "rr", last, "undo", "undo", "rf")
    kept = sf.Table.from_file(SAVED)
    assert [move.dice for move in kept.record[:2]] == [("rabbit", "rabbit")] * 2
    assert kept.is_over == (last != "save")
    assert saved_by(text).record[-1].dice == ("rabbit", "fox")


def test_an_ending_that_fits_two_names_names_neither():
    assert reading.seat_named("Jana", ["Jan", "Jana"]) == 1
    assert reading.seat_named("Janie", ["Jan", "Jana"]) is None


def test_a_programs_roll_can_be_undone_and_redone(play):
    options = "--rules rich.toml --real-dice --seats Ann solo"
    whole = saved_by(play(options, "rr", "rs"))
    assert saved_by(play(options, "rr", "rs", "undo", "undo", "redo", "redo")) == whole


@pytest.mark.parametrize("line", ["set Łucja 7 rabbits, 1 pig", "ustaw lucja: 7 królików i świnia"])
def test_set_corrects_a_herd_and_is_undone_by_itself(play, line):
    table = saved_by(play(TWO, "buy sheep", line))
    assert table.herds == (sf.Herd(1, 2), sf.Herd(7, 0, 1))
    table = saved_by(play(f"--resume {SAVED}", "undo"))
    assert table.herds == (sf.Herd(1, 2), sf.Herd(7, 1))


def test_the_review_counts_a_correction_neither_as_luck_nor_as_a_mistake(play, capsys):
    lines = "rr", "set 1 rabbit, 3 sheep, 1 pig", "yes"
    text = play("--rules quick.toml --real-dice --seats Ann", *lines)
    first = sf.review(saved_by(text)).turns[0]
    mistake, luck = f"{first.mistake:.2f}", f"{abs(first.luck):.2f}"
    assert ["Ann", "2", mistake, "good", luck] in [line.split() for line in text.splitlines()]
    (sums,) = (line for line in text.splitlines() if "turns = " in line)
    assert "corrections" in sums
    terms = [word for word in sums.split("=")[1].split() if not word[0].isalpha()]
    assert eval("".join(terms)) == pytest.approx(2, abs=0.021)


def test_the_game_is_on_the_disk_at_every_question(play, monkeypatch):
    lines, seen = iter(["rr", "buy sheep", "rs", "undo roll"]), []

    def typist(prompt):
        table = SAVED.exists() and sf.Table.from_file(SAVED)
        seen.append(table and (len(table.record), table.has_exchanged))
        return next(lines, "quit")

    monkeypatch.setattr("builtins.input", typist)
    assert play(TWO).count(f"Every turn goes into {SAVED}") == 1
    assert seen == [False, (1, False), (1, True), (2, False), (1, True)]
    assert [path.name for path in Path().glob("*.txt")] == [SAVED.name]


@pytest.mark.parametrize("is_freed", [False, True])
def test_a_full_disk_is_warned_of_once_and_play_goes_on(monkeypatch, capsys, is_freed):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    lines = itertools.chain(["rr", "rs", "rr", "save", "rs", "quit"], ["free"] * is_freed)
    with pytest.MonkeyPatch.context() as disk:
        disk.setattr(Path, "touch", full)
        disk.setattr(tempfile, "gettempdir", full)

        def typist(prompt):
            line = next(lines, "quit")
            return disk.undo() or "quit" if line == "free" else line

        monkeypatch.setattr("builtins.input", typist)
        assert main(["play", *TWO.split()]) == 0
    text = capsys.readouterr().out
    assert (text.count("each turn tries again"), text.count("cannot be saved")) == (1, 2)
    assert text.count(" rolled ") == 4
    assert "Leaving would lose the game" in text
    assert len(rolls_in(text)) == 4 if is_freed else "The game is not saved" in text


def test_no_typed_text_reaches_the_terminal_raw(play):
    Path("a\x1b[2J.toml").write_text(RULES["quick"].to_toml())
    lines = "save b\x1b[2J", "rr", "\x1b[2J", "set \x1b[2J", "save no/\x1b[2J"
    assert "\x1b" not in play("--rules a\x1b[2J.toml --real-dice", *lines)
    assert "\x1b" not in play("--resume b\x1b[2J")


@pytest.mark.parametrize(
    "options",
    [
        "--real-dice --seats Ann Bo --play-on",
        "--seed 1 --seats Ann solo --play-on --hold-at-most 1small_dog",
        "--real-dice --seats Ann best --exchanges-per-turn 2",
    ],
)
def test_whatever_is_typed_the_game_goes_on_and_its_file_opens(play, options):
    lines = (
        "rr|rs|pp|sp|wr|rf|fs|kk||||1|2|yes|no|p|hint|list|undo|undo roll|redo|review|story|buy pig"
    )
    lines += (
        "|buy a dog|sell sheep to Bo|owca za psa|offer 6 rabbits for a sheep to Bo|set Ann 0|to"
    )
    lines += "|set Ann 6 rabbits, 1 pig, a badger|set Bo 1 rabbit, 1 sheep, 2 pigs|set|offer|2 2"
    typed_lines = random.Random(1).choices(lines.split("|"), k=300)
    assert saved_by(play(f"--rules badger.toml {options}", *typed_lines)).record
