"""A chain's DRN file, read back in fractions, and Storm's verdict on it where it is installed."""

import re
from fractions import Fraction

import pytest

import superfarmer_math as sf
from superfarmer_math.events import holds, raid
from tests.chain.naive_games import Naive, Play
from tests.chain.test_questions import RISKY, TINY, idle

LABELS = {"raid": raid(), "rich": holds("3 rabbits"), "cow": lambda turn: turn.after.cow}


def read(path):
    """The file as naive games, whose transitions are the labels of the state that they lead to."""
    header, body = path.read_text(encoding="utf-8").split("@model\n")
    texts = re.split("^state ", body, flags=re.M)[1:]
    assert header.endswith(f"@nr_states\n{len(texts)}\n@nr_choices\n{len(texts)}\n")
    labels = [text.splitlines()[0].partition("]")[2].split() for text in texts]
    assert [state for state, own in enumerate(labels) if "init" in own] == [0]
    assert {name for own in labels for name in own} == {"init", "won", *LABELS}

    def edges(state):
        steps = re.findall(r"(\d+) : (\S+)", texts[state]) if "won" not in labels[state] else []
        return [(labels[int(to)], Fraction(chance), int(to)) for to, chance in steps]

    return Naive(0, edges)


@pytest.mark.parametrize(
    "play",
    [
        Play(TINY.replace(badger=True), 1, Fraction(1, 3)),
        Play(RISKY, 0, 0),
        Play(TINY.replace(start=TINY.goal), 0, 0),
    ],
)
def test_the_file_has_the_chains_chances(tmp_path, play):
    chain = play.chain()
    sf.export.drn(chain, tmp_path / "chain.drn", labels=LABELS)
    written = read(tmp_path / "chain.drn")
    for name, event in LABELS.items():
        assert written.chance(lambda own, name=name: name in own) == chain.chance(event).exact()
    assert written.mean(lambda own: 1) == pytest.approx(chain.expected_turns())


@pytest.mark.parametrize("given", [pytest.param(False, marks=pytest.mark.slow), True])
def test_storm_agrees_on_the_best_play(tmp_path, classic, given):
    stormpy = pytest.importorskip("stormpy")
    games = Play(TINY, 0, 0).chain().given(raid("fox")) if given else classic.chain()
    sf.export.drn(
        games, tmp_path / "chain.drn", labels={"raid": raid("wolf"), "no": holds("7 horses")}
    )
    model = stormpy.build_model_from_drn(tmp_path / "chain.drn")
    for question, answer in {
        'P=? [F "raid"]': games.chance(raid("wolf")),
        'P=? [F<=9 "raid"]': games.chance(raid("wolf"), within=9),
        'P=? [F "no"]': 0,
        'R{"turns"}=? [F "won"]': games.mean(1),
        'R{"raid"}=? [F "won"]': games.mean(raid("wolf")),
    }.items():
        result = stormpy.model_checking(
            model, stormpy.parse_property(question), environment=stormpy.environments.sound()
        )
        assert result.get_value(model.initial_states[0]) == pytest.approx(answer, rel=2e-6)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ({"raid\nstate 0 init": raid()}, "cannot read the label"),
        ({3: raid()}, "cannot read the label"),
        ({"won": raid()}, "Rename"),
        ([raid()], "must map names"),
        ({"raid": lambda turn: "yes"}, "returned 'yes'"),
    ],
)
def test_bad_labels_leave_no_file(tmp_path, labels, cause):
    with pytest.raises(sf.BadInput, match=cause):
        sf.export.drn(idle(TINY), tmp_path / "chain.drn", labels=labels)
    assert not list(tmp_path.iterdir())


def test_what_cannot_be_exported(tmp_path):
    for what, path, options, cause in [
        (TINY, "game.drn", {"labels": {}}, "give a chain"),
        (TINY.replace(exchanges_per_turn=2), "game.drn", {}, "exchanges_per_turn"),
        (TINY, "a\0b", {}, "no file's name can"),
        (idle(TINY), "a\0b", {}, "no file's name can"),
    ]:
        with pytest.raises(sf.BadInput, match=cause):
            sf.export.drn(what, tmp_path / path, **options)


def test_the_choices_of_a_game_are_named_by_their_exchanges(tmp_path):
    sf.export.drn(TINY, tmp_path / "game.drn")
    state = (tmp_path / "game.drn").read_text().split("// 2 rabbits\n")[1].split("state")[0]
    assert re.findall(r"action (.*)", state) == ["no_exchange", "2_rabbits_for_1_sheep"]


def test_a_reward_counts_an_exchange_that_a_turn_makes_twice(tmp_path):
    rules = TINY.replace(
        stock="4 rabbits, 2 sheep", start="4 rabbits", goal="2 sheep", exchanges_per_turn=2
    )
    chain = sf.evaluate(lambda herd: sf.Herd(sheep=2), rules).chain()
    sf.export.drn(chain, tmp_path / "chain.drn", labels={"made": sf.events.exchange()})
    assert "state 0 [1, 2] init" in (tmp_path / "chain.drn").read_text("utf-8")
