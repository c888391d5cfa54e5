"""A herd corrected by hand: what the table, its record and its review make of it."""

import copy
import pickle

import pytest

import superfarmer_math as sf
from superfarmer_math import Exchange, Herd, Rules, Table
from superfarmer_math.multiplayer.record import Correction
from superfarmer_math.table import Move, Offer
from tests.games import SMALL

SHEEP = Exchange("6 rabbits", "1 sheep")
FULL_SET = Herd(1, 1, 1, 1, 1)


def test_a_correction_between_turns_goes_with_the_turn_before_it():
    table = Table(2).correct(1, "2 sheep").roll("pig", "pig").correct(0, "7 rabbits, 1 pig")
    assert (table.herds, table.seat, table.stock.rabbit) == ((Herd(7, 0, 1), Herd(0, 2)), 1, 53)
    assert table.story().splitlines() == [
        "Correction: seat 1 holds 2 sheep.",
        "Turn 1, seat 0: rolls pig and pig. Now 1 pig.",
        "Correction: seat 0 holds 7 rabbits, 1 pig.",
    ]
    (move,) = table.record
    assert (type(move), len(move), move.corrections) == (Move, 14, (Correction(0, Herd(7, 0, 1)),))
    assert table.opening.replay(table.record) == table
    assert table.opening.replay(pickle.loads(pickle.dumps(table.record))) == table
    assert pickle.loads(pickle.dumps(table)).opening.herds == (Herd(), Herd(0, 2))
    assert table.correct(1, "2 sheep").story() == table.story()


def test_a_correction_within_a_turn_is_a_step_of_it():
    table = Table(2, herds=["6 rabbits", "nothing"]).exchange(SHEEP).correct(0, "3 sheep")
    assert (table.exchanges_left, table.steps) == (0, (SHEEP, Correction(0, Herd(0, 3))))
    table = table.roll("sheep", "pig")
    assert table.story() == (
        "Turn 1, seat 0: exchanges 6 rabbits for 1 sheep; correction: seat 0 holds 3 sheep; "
        "rolls sheep and pig. Now 5 sheep."
    )
    assert table.opening.replay(table.record) == table
    assert [(kind, before.herd) for kind, before in table.history()] == [
        ("exchange", Herd(6)),
        ("correction", Herd(0, 1)),
        ("roll", Herd(0, 3)),
    ]


def test_a_full_set_wins_at_once():
    assert Table(2).correct(0, FULL_SET).places == (0, 1)
    assert Table(2).correct(1, FULL_SET).record[0].finished == (1,)
    table = Table(4).correct(2, FULL_SET)
    assert (table.places, table.seat, table.stock) == ((2,), 0, table.rules.stock)
    table = table.correct(0, FULL_SET)
    assert (table.places, table.seat, table.record[0].finished) == ((2, 0), 1, (2, 0))


def test_the_badger_is_taken_from_its_holder():
    table = Table(2, Rules.preset("badger"), herds=["1 pig, 1 badger", "nothing"])
    table = table.correct(1, "1 badger")
    assert table.herds == (Herd(pig=1), Herd(badger=1))
    assert table.roll("cow", "horse").record[0].herd == Herd(pig=1)


@pytest.mark.parametrize(
    ("table", "seat", "herd", "message"),
    [
        (Table(2), 2, "1 pig", "no seat 2"),
        (Table(2), "Ann", "1 pig", "whole number"),
        (Table(2), 0, "1 badger", "no badger"),
        (Table(2, herds=["4 horses", "0"]), 1, "3 horses", "7 horses, more than the stock"),
        (Table(2, Rules(hold_at_most={"big_dog": 1})), 1, "2 big dogs", "hold_at_most"),
        (Table(3).correct(1, FULL_SET), 1, "1 pig", "Seat 1 has finished"),
        (Table(2).correct(1, FULL_SET), 0, "1 pig", "game is over"),
    ],
)
def test_an_impossible_correction(table, seat, herd, message):
    with pytest.raises(sf.BadInput, match=message):
        table.correct(seat, herd)


def test_a_correction_is_neither_luck_nor_a_mistake(solved):
    def judged(table):
        return [(row.mistake, row.luck) for row in sf.review(table, solved(SMALL)).turns]

    first, rich = Table(1, SMALL).roll("pig", "pig"), Table(1, SMALL, herds=["11 rabbits, 1 cow"])
    corrected = first.correct(0, rich.herd).roll("rabbit", "fox")
    assert judged(corrected) == judged(first) + judged(rich.roll("rabbit", "fox"))
    assert sf.review(corrected).course[1, 0] == solved(SMALL).expected_turns(rich.herd)

    within = first.exchange(Exchange("1 pig", "2 sheep")).correct(0, rich.herd)
    assert judged(within.roll("rabbit", "fox"))[1] == (0, judged(corrected)[1][1])
    assert judged(first.correct(0, FULL_SET))[1] == (0, 0)


def test_tables_of_a_long_game_share_their_past():
    """No step copies the record, so stepping, replaying and reading a game are linear."""
    table = Table(2, herds=["6 rabbits", "1 sheep"])
    for _ in range(2000):
        before, table = table, table.roll("cow", "horse")
    assert table._game.log[1] is before._game.log
    assert table.offer(Offer(SHEEP, 1), accepted=False)._game.log is table._game.log
    record = table.record
    assert [record[n].turn for n in (-1, 0, 1000)] == [1000, 1, 501]
    assert record[10:4:-2] == tuple(record)[10:4:-2]
    assert table.opening.replay(record).record == record == copy.deepcopy(table).record


def test_the_moments_of_one_turn_share_its_steps():
    table = Table(2, herds=["6 rabbits", "1 sheep"])
    for _ in range(2_000):
        table = table.offer(Offer(SHEEP, 1), accepted=False)
    (_, earlier), (_, later) = table.history()[-2:]
    assert later._game._steps[1] is earlier._game._steps
    assert (len(later.steps), len(later.refused)) == (1_999, 1_999)
    assert pickle.loads(pickle.dumps(table)).steps == table.steps


def test_moves_differ_by_their_corrections():
    rolled = Table(2).roll("pig", "pig")
    (plain,), (corrected,) = rolled.record, rolled.correct(1, "1 pig").record
    assert plain != corrected == plain._replace(corrections=(Correction(1, Herd(pig=1)),))
