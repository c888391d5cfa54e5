"""How well experts play: a tiny one against perfect play, the shipped ones, and their command."""

import re

import pytest

import superfarmer_math as sf
from analysis.expert import calibration, challenge, schedule, strength
from analysis.expert.__main__ import main
from superfarmer_math.expert import stored
from superfarmer_math.table import Expert

TINY = sf.Rules(
    stock=sf.Herd(rabbit=6, sheep=2, pig=2, small_dog=1),
    goal=sf.Herd(rabbit=1, sheep=1, pig=1),
    worth={"sheep": 3, "pig": 6, "small_dog": 3},
    fox_leaves=1,
)


@pytest.mark.slow
def test_a_trained_expert_is_sure_of_almost_as_much_as_perfect_play():
    rows = list(strength.against_perfect_play(10_000, 1, TINY))[1:]
    perfect, expert, solo = (list(map(float, re.findall(r"0\.\d+", row))) for row in rows)
    for seat in range(2):
        assert solo[seat] < perfect[seat] - 0.01 < expert[seat] <= perfect[seat]


@pytest.mark.slow
def test_a_challenger_finds_a_good_part_of_what_the_best_reply_takes(tmp_path):
    _, row = challenge.on_a_small_box([1], [3_000, 8_000], 20_000, 1, tmp_path, TINY)
    most, found = (float(share) - 50 for share in re.findall(r"([\d.]+)%", row))
    assert 1 < 0.4 * most < found < most + 0.7


def test_a_challenge_resumes_and_keeps_the_stages_of_two_experts_apart(tmp_path):
    one, other = (Expert.train(TINY, 3, games=1, seed=seed) for seed in (1, 2))
    seconds = [challenge.challenger_of(each, [1, 1], 0, tmp_path)[1] for each in (one, other, one)]
    assert seconds[0] == seconds[2] > 0
    assert len(list(tmp_path.glob("*seed*.npz"))) == 4
    assert (
        "| tiny | 1 | 0 min | 33.3% |"
        in [*challenge.on_the_real_box([("tiny", one)], [1], 6, 0, tmp_path)][1]
    )


def test_every_table_ships_with_the_weights_of_its_lesson():
    assert len({lesson[:2] for lesson in schedule.LESSONS}) == len(sf.Rules.PRESETS) * 5
    size = 0
    for seed, (preset, players, games, _) in enumerate(schedule.LESSONS):
        path = stored.shipped(sf.Rules.preset(preset), players)
        assert stored.read(path)[:4] == (sf.Rules.preset(preset), players, games, seed)
        size += path.stat().st_size
    assert size < 4_000_000
    assert not Expert.ships_for(sf.Rules(multiples=True), 2)


def test_a_shipped_expert_takes_more_than_its_share_from_the_best_solo_play(classic):
    expert = Expert(sf.Rules(), 4, solution=classic)
    assert sf.match(expert, [classic] * 3, games=1_600, seed=1).share.low > 0.31


def test_the_table_of_strength_has_each_match_in_its_cell(tmp_path, monkeypatch):
    monkeypatch.setattr(sf.Rules, "preset", lambda name: TINY)
    tables, best, won = [("one", 3), ("one", 2), ("other", 3)], sf.solve(TINY), []
    for seed, (preset, players) in enumerate(tables):
        expert = Expert.train(TINY, players, games=5, seed=seed)
        expert.save(path := schedule.file_of(tmp_path, preset, players))
        result = sf.match(Expert.load(path), [best] * (players - 1), games=60, seed=7)
        won.append(strength.share(result))
    assert list(strength.against_the_best_solo_play(tables, tmp_path, 60, 7)) == [
        strength.header("edition", "2 players", "3 players"),
        f"| one | {won[1]} | {won[0]} |",
        f"| other |  | {won[2]} |",
        "\nUnfinished games: 0",
    ]


def test_the_command_saves_as_it_goes_and_resumes(tmp_path, monkeypatch, capsys):
    lessons = schedule.Lesson("tiny", 2, 5, None), schedule.Lesson("tiny", 3, 5, ("tiny", 2))
    monkeypatch.setattr(sf.Rules, "preset", lambda name: TINY)
    monkeypatch.setattr(schedule, "LESSONS", lessons)
    main(["train", str(tmp_path / "whole")])
    next(schedule.train(lessons, tmp_path / "cut", 0))
    main(["train", str(tmp_path / "cut")])
    assert capsys.readouterr().out.count("kept") == 1
    whole, cut = ((tmp_path / name / "tiny_3.npz").read_bytes() for name in ("whole", "cut"))
    assert whole == cut


def test_a_trained_expert_is_calibrated_and_an_untrained_one_is_not(tmp_path):
    pytest.importorskip("matplotlib")
    experts = [(f"{games}", Expert.train(TINY, 2, games=games)) for games in (1, 3_000)]
    _, *rows = calibration.calibration(experts, 400, 1, tmp_path / "plot.png", positions=5)
    untrained, trained = (float(row.split("|")[-2]) for row in rows)
    assert trained < 0.04 < untrained
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
