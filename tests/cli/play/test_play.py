"""`superfarmer play` and `superfarmer review`, as a player uses them."""

import doctest
import io
import json
import os
import re
import select
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import superfarmer_math as sf
from superfarmer_math.cli import main
from superfarmer_math.cli.play import dialogue
from superfarmer_math.cli.play.sitting import Sitting
from superfarmer_math.support.display import printable
from tests.cli.play.games import QUICK, RULES, SAVED, answer_to, saved_by
from tests.places import FIXTURES, ROOT

needs_terminal = pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a terminal")


def test_hints_followed_make_no_mistake_and_the_review_adds_up(play, follows_hints, solved):
    text = play("--rules quick.toml --seats solo --seed 1")
    table = saved_by(text)
    assert f"You won in turn {table.turn}." in text
    assert "You made no mistakes." in text
    turns, mean, sign, luck = re.search(
        r"(\d+) turns = .* (\S+) \+ mistakes 0.00 (.) \w+ luck (\S+)", text
    ).groups()
    assert float(mean) == round(solved(QUICK).expected_turns(), 2)
    assert int(turns) == table.turn == pytest.approx(float(mean) + float(sign + luck), abs=0.011)


def test_the_board_shows_every_herd_and_the_stock(play):
    rows = [line.split() for line in play("--rules quick.toml --seats Ann,card").splitlines()]
    assert ["*", "Ann", "7", "1", ".", ".", ".", ".", "."] in rows
    assert ["Card", "7", "1", ".", ".", ".", ".", "."] in rows
    assert ["stock", "6", "3", "3", ".", ".", "2", "."] in rows


@pytest.mark.parametrize(
    "lines",
    [
        ["6 rabbits for 1 sheep"],
        ["Trade six Rabbits for a sheep."],
        ["6 królików za 1 owcę"],
        ["6 kaniner for 1 får"],
        ["buy sheep"],
        ["kup owcę"],
        ["Køb et får"],
        ["sprzedam 6 króliczków", "1"],
        ["5 królików za owcę", "tak"],
        ["buy a sheep for 6 rabbits"],
        ["sell 6 rabbits", "1"],
        ["5 rabits for a shep", "yes"],
        ["chcę owcę za 6 królików"],
        ["płacę sześcioma królikami za owcę"],
        ["Ann trades 6 rabbits for a sheep"],
        ["6 rabbits for a sheep with the stock"],
        ["rabbits for a sheep"],
    ],
    ids=lambda lines: lines[0],
)
def test_ways_to_say_one_exchange(play, lines):
    table = saved_by(play("--rules quick.toml --seats Ann", *lines))
    assert (table.herd, table.has_exchanged) == (sf.Herd(1, 2), True)


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("5 rabbits for 1 sheep", "not of equal worth.* Nearest legal: 6 rabbits for 1 sheep"),
        ("1 pgi for 2 shep", "Unknown animal.* Nearest legal: 1 pig for 2 sheep"),
        ("12 rabbits for 2 sheep", "several for several.* --multiples .*: 6 rabbits for 1 sheep"),
        ("3 pigs for 1 cow", "more than the player holds.* Nearest legal: "),
        ("buy horse", "cannot buy 1 horse.* Nearest legal: "),
        ("6 krulikow za małego psa", "Unknown animal.* Nearest legal: 6 rabbits for 1 small dog"),
        ("køb en lille hund for 6 kanniner", "animal 'kanniner'.* Nearest legal: .*small dog"),
        ("sell 7 rabbits", "cannot sell 7 rabbits.* Nearest legal: 6 rabbits for "),
        ("buy 13 rabbits", "cannot buy 13 rabbits.* Nearest legal: 1 sheep for 6 rabbits"),
        ("sell", "Write an exchange as"),
        ("krowa za psa", "cannot exchange 1 cow for 1 dog"),
        ("redo", "nothing to redo"),
        ("undo roll", "no roll to undo"),
        ("set Bo 1 pig", "The names are Ann"),
        ("set Ann 13 rabbits", "more than the stock of 12"),
        ("save ~\0", "no file's name can"),
        ("a" + "\u0301\u0316" * 30_000, "combining marks"),
        ("hnit", "Did you mean hint"),
        ("undo rol", "Did you mean undo roll"),
        ("podpowiedź proszę", "Did you mean hint"),
        ("7", "nothing to pick"),
        ("undo", "nothing to undo"),
        ("rabbit fox", "--real-dice"),
        ("offer 6 rabbits for 1 sheep", "nobody to trade with"),
        ("save nowhere/game.txt", "Cannot write"),
        ("save \0", "no file's name can"),
        ("\x1b[A\U0001f407" * 3000, "Nearest legal: "),
    ],
    ids=lambda text: ascii(text[:25]),
)
def test_a_typing_mistake_gets_one_line_and_changes_nothing(play, line, answer):
    text = play("--rules rich.toml --seats Ann", line)
    (said,) = answer_to(printable(line), text)
    assert re.search(answer, said)
    assert saved_by(text) == sf.Table(1, RULES["rich"], play_on=False)


def test_declining_a_suggestion_does_not_roll(play):
    table = saved_by(play("--rules quick.toml --seats Ann", "5 rabbits for a sheep", "no", "yes"))
    assert (table.turn, table.has_exchanged) == (1, False)


def test_a_turn_has_one_exchange(play):
    text = play("--rules rich.toml --seats Ann", "1 pig for 2 sheep", "6 rabbits for 1 sheep")
    assert "A turn has one exchange" in answer_to("6 rabbits for 1 sheep", text)[0]


@pytest.mark.parametrize("rules", RULES)
def test_every_command_answers_and_changes_nothing(play, rules):
    commands = "help", "rules", "card", "board", "story", "list", "hint", "review", "save"
    text = play(f"--rules {rules}.toml --seats Ann", *commands, "quit", "roll")
    assert all(answer_to(command, text) for command in commands)
    assert saved_by(text) == sf.Table(1, RULES[rules], play_on=False)


def test_undo_does_not_draw_the_dice_again(play):
    options = "--rules rich.toml --seats Ann,Bo --seed 5"
    straight = saved_by(play(options, *[""] * 6))
    lines = "", "", "", "undo", "undo", "undo", "1 pig for 2 sheep", "undo", *[""] * 6
    assert saved_by(play(options, *lines)).record == straight.record
    other = saved_by(play(options, "", "undo", "1 pig for 2 sheep", *[""] * 6))
    assert [move.dice for move in other.record] == [move.dice for move in straight.record]


def test_undo_takes_back_the_programs_answer_too(play):
    table = saved_by(play("--rules quick.toml --seats solo,Ann --seed 5", "", "undo", "undo"))
    assert (table.turn, table.seat, len(table.record)) == (1, 1, 1)


def test_the_dice_are_fair_and_differ_between_seats():
    table, rolls = sf.Table(2), Counter()
    for seed in range(7200):
        first = Sitting(table, ["Ann", "Bo"], seed).thrown()
        rolls[first] += 1
    ways = Counter(sf.Rules().outcomes())
    chi_square = sum((rolls[dice] - 50 * n) ** 2 / (50 * n) for dice, n in ways.items())
    assert chi_square < 51.2  # The 99.9% point for 24 degrees of freedom.
    later = table.roll("sheep", "pig")
    throws = [[Sitting(at, "AB", seed).thrown() for seed in range(9)] for at in (table, later)]
    assert throws[0] != throws[1]


def test_a_resumed_game_goes_on_as_if_never_stopped(play):
    options = "--rules rich.toml --seats Ann,solo --seed 8"
    lines = ["", "", "6 rabbits for 1 sheep", "", "", "undo", "undo", "", "", ""]
    whole = saved_by(play(options, "save whole.txt", *lines))
    play(options, *lines[:3])
    play(f"--resume {SAVED}", *lines[3:5])
    assert sorted(path.name for path in Path().glob("*.txt")) == [SAVED.name, "whole.txt"]
    assert saved_by(play(f"--resume {SAVED}", *lines[5:])).record == whole.record


def test_a_game_saved_by_the_first_version_resumes(play):
    """Its seats, its roll that waits for the joker, and the dice that its seed is yet to throw."""
    SAVED.write_bytes((FIXTURES / "played_v1.txt").read_bytes())
    text = play(f"--resume {SAVED}", "", "", "")
    assert "Playing: Łucja, Solo (computer)." in text
    assert [path.name for path in Path().glob("*.txt")] == [SAVED.name]
    assert "\nversion: 2\n" in SAVED.read_text("utf-8")
    table = saved_by(text)
    assert dict(table.notes) == {"seats": "Łucja, solo", "seed": "2"}
    assert [(*move.dice, move.joker) for move in table.record[4:-1]] == [
        ("wolf", "rabbit", "rabbit"),
        ("sheep", "rabbit", None),
        ("rabbit", "rabbit", None),
    ]


def test_typed_notes_are_read_or_refused_but_never_skipped(play, capsys):
    def typed(*notes):
        sf.Table(2, QUICK).to_file(SAVED, notes=dict(notes))
        return f"--resume {SAVED}"

    text = play(typed(("Seats", "Zos\u0301ka, solo"), ("DICE", "Real.")))
    assert "Real dice.\nPlaying: Zośka, Solo (computer)." in text
    assert dict(saved_by(text).notes) == {"seats": "Zośka, solo", "dice": "real"}
    for note in ("dice", "ours"), ("seats", "Ann og solo"):
        assert main(["play", *typed(note).split()]) == 2
        assert f'The line "{note[0]}" must' in capsys.readouterr().err


def test_undo_passes_over_a_turn_that_was_won_unasked():
    table = sf.Table(3, RULES["badger"], herds=["nothing", "1 rabbit, 2 pigs, 1 badger", "nothing"])
    game = Sitting(table.roll("rabbit", "pig").exchange(None), ["Ann", "Bo", "Cy"], seed=None)
    assert game.table.places == (1,)
    game.undo()
    assert game.table == table


def test_the_rules_list_the_house_exchanges(play):
    Path("house.toml").write_text(QUICK.replace(exchanges=["5 rabbits for 1 pig"]).to_toml())
    assert "  5 rabbits for 1 pig" in answer_to("rules", play("--rules house.toml", "rules"))


def test_no_other_file_is_written_over(play):
    mine = Path("mine.txt")
    for path in SAVED, mine:
        path.write_text("keep")
    text = play("--rules quick.toml", "save mine.txt")
    assert "mine.txt exists" in text
    assert "saved in superfarmer-game-2.txt" in text
    assert SAVED.read_text() == mine.read_text() == "keep"


@pytest.mark.skipif(os.name == "nt", reason="a folder in use cannot be removed")
def test_a_game_goes_home_if_its_folder_cannot_be_written(play, folder, monkeypatch):
    monkeypatch.setenv("HOME", str(folder))
    (gone := folder / "gone").mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()
    assert f"saved in {folder / SAVED}" in play(f"--rules {folder}/quick.toml")


def test_a_game_that_a_person_annotated_is_left_as_it_is(play):
    play("--rules quick.toml --seed 1", "")
    SAVED.write_text(annotated := SAVED.read_text() + "# Grandma was cross.\n")
    assert len(saved_by(play(f"--resume {SAVED}", "")).record) == 4
    assert SAVED.read_text() == annotated


def test_real_dice_keep_the_score_of_people_and_programs(play):
    lines = "", "rabit fox", "cow cow", "Królik-owca", "undo", "roll rabbit, ræv", "sheep sheep"
    text = play("--rules quick.toml --seats Ann,never_exchange --real-dice", *lines)
    assert "both faces" in answer_to("", text)[0]
    assert "Did you mean 'rabbit'" in answer_to("rabit fox", text)[0]
    assert "cannot show" in answer_to("cow cow", text)[0]
    assert "Ann rolled rabbit and fox: lost 7 rabbits." in text
    assert saved_by(text).herds == (sf.Herd(0, 1), sf.Herd(7, 2))
    assert "Ann exchanged 1 sheep for 1 small dog" in play(
        "--rules quick.toml --seats Ann --real-dice", "sprzedaj owcę", "1"
    )
    assert "type the dice" in play(f"--resume {SAVED}")


@pytest.mark.parametrize(
    ("answer", "herd"), [("pig", "1 sheep, 1 pig"), ("", "1 sheep, 1 pig"), ("no", "1 sheep")]
)
def test_the_joker_is_asked_for_even_after_a_pause(play, answer, herd):
    text = play("--rules badger.toml --seats Ann --real-dice", "rabbit fox", "rabbit pig", "cow")
    assert "got the badger" in text
    assert answer_to("cow", text) == ["Type rabbit, pig or no."]
    text = play(f"--resume {SAVED}", "hint", answer)
    assert answer_to("hint", text) == ["Best: pig."]
    assert saved_by(text).herd == sf.Herd.parse(herd)


def test_the_badger_completes_a_herd(play):
    Path("near.toml").write_text(
        RULES["badger"].replace(start="1 rabbit, 2 pigs, 1 badger").to_toml()
    )
    text = play("--rules near.toml --seats Ann")
    assert "The badger stood in for the missing sheep.\nAnn completed the herd!" in text


def test_people_trade_with_each_other(play):
    offer = "offer 6 rabbits for 1 sheep"
    lines = f"{offer} to Cy", "offer 5 rabbits for 1 sheep", f"{offer} to bo", "eh?", "yes"
    text = play("--rules quick.toml --seats Ann,Bo", *lines)
    assert answer_to(lines[0], text) == ['End the offer with "to Bo".']
    assert f"Nearest legal: {offer} to Bo (type yes)." in answer_to(lines[1], text)[0]
    assert saved_by(text).herds == (sf.Herd(1, 2), sf.Herd(13))
    assert "Solo refused." in play("--rules quick.toml --seats Ann,solo", offer)


def test_programs_play_by_themselves_and_stop_if_nobody_can_win(play, monkeypatch):
    text = play("--rules quick.toml --seats best,card --seed 2")
    assert saved_by(text).is_over
    monkeypatch.setattr(dialogue, "TURN_LIMIT", 30)
    assert "not ended in 30 turns" in play("--rules hopeless.toml --seats best")


def test_without_an_expert_the_solo_play_sits_in_and_says_so(play):
    text = play("--rules quick.toml")
    assert "Playing: You, Solo (computer)." in text
    assert "no built-in expert for these rules" in text


def test_with_no_arguments_it_is_a_game_against_the_expert(play, classic):
    text = play("", "hint", "", "review")
    chances = sf.table.Expert(solution=classic).chances(sf.Table(2))
    assert "Playing: You, Expert (computer)." in text
    assert f"Estimated chances to win: You {chances[0]:.1%}, Expert {chances[1]:.1%}." in text
    assert "chance to win (estimated)" in answer_to("review", text)[0]
    assert (saved_by(text).rules, len(saved_by(text).record)) == (sf.Rules(), 2)


def test_an_expert_of_ones_own_plays_hints_and_reviews(play, follows_hints, capsys, solved):
    sf.table.Expert.train(QUICK, 2, games=20, solution=solved(QUICK)).save("own.npz")
    options = "--rules quick.toml --expert own.npz --seed 3"
    text = play(options)
    assert saved_by(text).is_over
    assert "Expert rolled" in text
    assert "You made no mistakes." in text
    assert text.endswith(f"superfarmer review {SAVED} --all --expert own.npz\n")
    assert "Solo (computer)" in play(f"--resume {SAVED}")  # Which does not unseat it for good.
    assert "Expert (computer)" in play(f"--resume {SAVED} --expert own.npz")
    for wrong, cause in ("--seats Ann", "for 2 players, not 1"), ("--multiples", "other rules"):
        assert main(["play", *options.split(), *wrong.split()]) == 2
        assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--seats A B C D E F G", "2 to 6 players"),
        ("--seats You exprt", "Did you mean 'expert'"),
        ("--seats You os:abort", "cannot be a name"),
        ("--seats You card --exchanges printed", "Seat solo instead"),
        ("--seats Ann 2", "2 of whom"),
        ("--seats Ann komputr", "Did you mean 'computer'"),
        ("--seats 7", "2 to 6 players"),
        ("--exchanges-per-turn 0", "at least 1"),
        ("--hold-at-most 1dgo", "Unknown animal"),
        ("--resume game.txt --hold-at-most 1pig", "--hold-at-most does not go with --resume"),
        ("--seed -1", "from 0 up"),
        ("--seed 1 --real-dice", "no seed"),
        ("--resume missing.txt", "missing.txt"),
        ("--resume game.txt --seed 0", "--seed does not go with --resume"),
        ("--resume game.txt --seats Ann", "has 2 seats"),
        ("--resume game.txt", "seed must be a whole number"),
    ],
)
def test_bad_options_are_one_line_and_leave_no_file(capsys, options, cause):
    sf.Table(2).to_file("game.txt", notes={"seed": "soon"})
    assert main(["play", *options.split()]) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n"), SAVED.exists()) == ("", 1, False)
    assert cause in printed.err


def test_review_of_a_file_agrees_with_the_library(play, capsys, solved):
    lines = "1 sheep for 6 rabbits", "rabbit fox", "sheep sheep"
    play("--rules quick.toml --seats Ann --real-dice", *lines)
    expected = sf.review(sf.Table.from_file(SAVED), solved(QUICK))
    first = expected.turns[0]
    assert main(["review", str(SAVED), "--all"]) == 0
    text = capsys.readouterr().out
    assert f"turn 1, lost {first.mistake:.2f}: {lines[0]}. Better: no exchange." in text
    assert f"The unluckiest roll: turn 1, rabbit and fox (bad {first.luck:.2f})." in text
    assert re.search(r"2 +Ann +- +sheep sheep +good", text)
    assert main(["review", str(SAVED), "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert [turn["luck"] for turn in facts["turns"]] == [turn.luck for turn in expected.turns]


def test_review_draws_the_course_under_the_players_names(play, capsys):
    play("--rules quick.toml --seats Ann,Bo --seed 1", "", "", "")
    assert main(["review", str(SAVED), "--plot", "course.svg"]) == 0
    assert "Ann" in Path("course.svg").read_text("utf-8")
    assert main(["review", str(SAVED), "--plot", str(SAVED)]) == 2
    assert len(sf.Table.from_file(SAVED).record) == 3


def test_review_names_the_line_and_the_rule_of_an_illegal_turn(capsys):
    Path("typed.txt").write_text("players: 1\nrabbit rabbit\n1 rabbit for 1 horse; fox wolf\n")
    assert main(["review", "typed.txt"]) == 2
    assert re.search("line 3.*not of equal worth", capsys.readouterr().err, re.I)


def test_the_manuals_games_go_as_it_shows(capsys, monkeypatch):
    page = (ROOT / "docs" / "playing.md").read_text("utf-8")
    examples = re.findall(r"^\$ superfarmer (.*)\n([^`]*)", page, re.M)
    assert len(examples) == 3
    loosely = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    for line, shown in examples:
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(re.findall(" >(.*\n)", shown))))
        assert main(line.split()) == 0
        printed = capsys.readouterr().out
        assert doctest.OutputChecker().check_output(shown, printed, loosely), printed


class Terminal:
    """The real command behind a pseudo-terminal."""

    def __init__(self, *options):
        self._screen, keyboard = os.openpty()
        self.process = subprocess.Popen(
            [sys.executable, "-m", "superfarmer_math", "play", *options],
            stdin=keyboard,
            stdout=keyboard,
            stderr=keyboard,
            env={**os.environ, "TERM": "xterm", "NO_COLOR": ""},
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        )
        os.close(keyboard)
        self.shown = self._read()

    def type(self, line):
        os.write(self._screen, f"{line}\n".encode())
        self.shown += (answer := self._read())
        return answer

    def end(self):
        self.shown += self._read()
        os.close(self._screen)
        return self.process.wait(60)

    def _read(self):
        """Up to the next prompt, or the end."""
        data = b""
        while not data.endswith(b" > ") and select.select([self._screen], [], [], 200)[0]:
            try:
                more = os.read(self._screen, 4096)
            except OSError:
                break
            if not more:
                break
            data += more
        return data.decode()


@needs_terminal
def test_a_whole_game_on_a_terminal():
    terminal = Terminal("--rules", "quick.toml", "--seats", "Ann", "solo", "--seed", "4")
    assert "(type" in terminal.type("6 rabbits for 2 sheep")
    while terminal.shown.endswith(" > "):
        terminal.type("1" if "Type a number" in terminal.type("hint") else "")
    assert terminal.end() == 0
    table = saved_by(terminal.shown)
    assert f"{['Ann', 'Solo'][table.winner]} won in turn {table.turn}." in terminal.shown
    assert "Ann made no mistakes." in terminal.shown
    assert "\x1b[32mgained" in terminal.shown


@pytest.mark.slow
@needs_terminal
@pytest.mark.parametrize("name", ["SIGINT", "SIGHUP"])
def test_ctrl_c_or_a_closed_terminal_loses_nothing(name):
    terminal = Terminal("--rules", "quick.toml", "--seats", "Ann")
    terminal.type("6 rabbits for 1 sheep")
    terminal.process.send_signal(getattr(signal, name))
    assert terminal.end() == 130
    assert saved_by(terminal.shown).herd == sf.Herd(1, 2)
    assert "Traceback" not in terminal.shown


@needs_terminal
def test_a_killed_process_loses_nothing():
    terminal = Terminal("--rules", "quick.toml", "--seats", "Ann", "--real-dice")
    terminal.type("rs")
    terminal.type("6 rabbits for 1 sheep")
    terminal.process.kill()
    assert terminal.end() == -signal.SIGKILL
    assert sf.Table.from_file(SAVED).herd == sf.Herd(5, 3)
