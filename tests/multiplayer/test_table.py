"""Stepping a table by hand, and what holds in every random game."""

import copy
import math
import pickle
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import superfarmer_math as sf
from superfarmer_math import BadInput, Exchange, Herd, IllegalExchange, Rules, Table
from superfarmer_math.multiplayer.live_game import LiveGame
from superfarmer_math.multiplayer.record import Correction
from superfarmer_math.table import Move, Offer
from tests.games import SMALL
from tests.random_rules import small_rules

BADGER = Rules.preset("badger")
PRESETS = st.sampled_from(Rules.PRESETS).map(Rules.preset)
HOUSE_RULES = small_rules(holding=True, several=True)
SHEEP = Exchange("6 rabbits", "1 sheep")
NO_HORSE = "1 rabbit, 1 sheep, 1 pig, 1 cow"
NO_COW = "1 rabbit, 1 sheep, 1 pig, 1 horse"
NO_SHEEP = "7 rabbits, 1 pig, 1 cow, 1 horse"


def test_seats_take_turns_and_a_step_leaves_the_old_table_alone():
    first = Table(2, Rules.preset("dynamic"))
    second = first.roll("rabbit", "pig")
    third = second.roll("sheep", "sheep")
    assert [(table.turn, table.seat) for table in (first, second, third)] == [
        (1, 0),
        (1, 1),
        (2, 0),
    ]
    assert third.herds == (Herd(rabbit=2), Herd(rabbit=1, sheep=1))
    assert first == Table(2, Rules.preset("dynamic")) == third.opening
    assert not first.record
    assert len({first, second, third, third.opening}) == 3
    assert pickle.loads(pickle.dumps(third)) == third
    with pytest.raises(AttributeError):
        first.seat = 1


def test_the_shared_stock_cuts_rolls_and_exchanges():
    table = Table(2, herds=["8 rabbits, 1 sheep", "49 rabbits"])
    assert table.roll("rabbit", "pig").herds[0].rabbit == 11
    assert table.exchange(Exchange("1 sheep", "6 rabbits")).herd == Herd(rabbit=11)
    with pytest.raises(IllegalExchange, match=r"Seat 0, turn 1: .*run out"):
        Table(2, herds=["1 sheep", "60 rabbits"]).exchange(Exchange("1 sheep", "6 rabbits"))


def test_a_turn_has_one_exchange_and_a_refusal_does_not_use_it():
    table = Table(2, herds=["12 rabbits", "1 sheep"])
    refused = table.offer(Offer(SHEEP, to=1), accepted=False)
    assert refused.herds == table.herds
    assert refused.refused == (Offer(SHEEP, 1),)
    assert Offer(SHEEP, 1) in table.legal_offers()
    assert Offer(SHEEP, 1) not in refused.legal_offers()
    traded = table.offer(Offer(SHEEP, to=1), accepted=True)
    assert traded.herds == (Herd(rabbit=6, sheep=1), Herd(rabbit=6))
    assert traded.stock == table.stock
    for done in (traded, refused.exchange(SHEEP)):
        assert done.legal_exchanges() == done.legal_offers() == []
        with pytest.raises(IllegalExchange, match="one exchange"):
            done.exchange(SHEEP)


@pytest.mark.parametrize(
    ("offer", "cause"),
    [
        (Offer(SHEEP, 0), "own seat"),
        (Offer(SHEEP, 3), "no seat 3"),
        (Offer(SHEEP, 2), "more than seat 2 holds"),
        (Offer(Exchange("5 rabbits", "1 sheep"), 1), "equal worth"),
        (Offer(Exchange("12 rabbits", "2 sheep"), 1), "several for several"),
        (Offer(Exchange("1 pig", "2 sheep"), 1), "more than the player holds"),
        (Offer(Exchange("6 rabbits", "1 small dog"), 1), "For seat 1.*gives a dog"),
    ],
)
def test_an_illegal_offer_names_the_seat_the_turn_and_the_cause(offer, cause):
    herds = ["12 rabbits", "2 sheep, 1 small dog", "nothing"]
    table = Table(3, Rules(spend_dogs=False), herds=herds)
    assert offer not in table.legal_offers()
    with pytest.raises(IllegalExchange, match=f"Seat 0, turn 1: .*{cause}"):
        table.offer(offer, accepted=False)


def test_the_others_play_on_with_the_winners_animals_back_in_the_stock():
    table = Table(3, herds=[NO_SHEEP, NO_SHEEP, NO_SHEEP]).roll("cow", "pig").exchange(SHEEP)
    assert (table.places, table.seat, table.is_over) == ((1,), 2, False)
    assert table.stock.horse == 4
    table = table.roll("cow", "pig").roll("cow", "pig")
    assert (table.turn, table.seat) == (2, 2)
    table = table.exchange(SHEEP)
    assert (table.places, table.winner, table.is_over) == ((1, 2, 0), 1, True)
    with pytest.raises(BadInput, match="game is over"):
        table.roll("cow", "pig")


def test_without_playing_on_the_first_win_ends_the_game():
    table = Table(3, herds=[NO_SHEEP] * 3, play_on=False).roll("sheep", "sheep")
    assert (table.places, table.is_over) == ((0,), True)
    assert table.rules.has_won(table.herds[0])


def test_a_trade_can_finish_either_side_or_both():
    offer = Offer(Exchange("1 horse", "2 cows"), 1)
    partner = "1 rabbit, 1 sheep, 1 pig, 3 cows"
    assert Table(2, herds=["1 horse", partner]).offer(offer, accepted=True).places == (1, 0)
    both = Table(3, herds=[f"{NO_COW}, 1 horse", partner, "nothing"])
    assert both.offer(offer, accepted=True).places == (0, 1, 2)
    table = Table(3, herds=["2 horses, 1 rabbit, 1 pig", partner, "nothing"])
    table = table.offer(offer, accepted=True)
    assert (table.places, table.seat) == ((1,), 0)
    table = table.roll("sheep", "sheep")
    assert table.places == (1, 0, 2)
    assert table.opening.replay(table.record) == table


def test_a_herd_that_has_won_needs_no_turn():
    table = Table(3, herds=[f"{NO_COW}, 1 cow", "nothing", "nothing"])
    assert (table.places, table.turn, table.seat) == ((0,), 1, 1)


def test_the_badger_passes_from_loser_to_loser_and_serves_once():
    table = Table(3, BADGER, herds=["2 rabbits", "1 rabbit, 1 small dog", "2 rabbits"])
    table = table.roll("pig", "fox").roll("pig", "fox")
    assert [herd.badger for herd in table.herds] == [1, 0, 0]
    table = table.roll("pig", "fox")
    assert [herd.badger for herd in table.herds] == [0, 0, 1]
    with pytest.raises(BadInput, match="Seat 0, turn 2: The joker needs the badger"):
        table.roll("cow", "pig", joker="cow")
    table = table.roll("cow", "pig").roll("cow", "pig").roll("cow", "pig", joker="cow")
    assert table.herds[2] == Herd(cow=1)


def test_the_joker_wins_before_the_exchange_after_it_or_after_the_roll():
    def holding(herd):
        return Table(2, BADGER, herds=[f"{herd}, 1 badger", "nothing"])

    assert holding(NO_HORSE).winner is None
    assert holding(NO_HORSE).exchange(None).record[0].fills == "horse"
    assert holding(NO_HORSE).roll("wolf", "fox").winner == 0
    three = holding("7 rabbits, 1 pig, 1 cow")
    assert three.exchange(SHEEP).winner == 0
    assert three.roll("sheep", "sheep").winner == 0
    assert three.roll("sheep", "pig", joker="sheep").winner is None


def test_a_game_is_told_in_words():
    table = Table(2, herds=[NO_SHEEP, "1 sheep"]).offer(Offer(SHEEP, 1), accepted=False)
    assert table.roll("cow", "fox").story() == (
        "Turn 1, seat 0: offers 6 rabbits for 1 sheep to seat 1, who refuses; "
        "rolls cow and fox. Now 1 pig, 2 cows, 1 horse."
    )


def test_a_record_of_another_game_is_refused():
    record = Table(2, herds=["4 rabbits", "nothing"]).roll("rabbit", "pig").record
    with pytest.raises(BadInput, match=r"Seat 0, turn 1: .*not play as recorded"):
        Table(2).replay(record)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Table(0), "2 to 6 players"),
        (lambda: Table(7), "2 to 6 players"),
        (lambda: Table(2, herds=["4 horses", "3 horses"]), "Seat 1, before turn 1: .*7 horses"),
        (lambda: Table(2, BADGER, herds=["1 badger"] * 2), "Seat 1.*only one badger"),
        (lambda: Table(2, herds=["1 pig"]), "each of the 2 seats"),
        (lambda: Table(2, herds=Herd()), "list with one herd"),
        (lambda: Table(2).roll("rabit", "pig"), "Seat 0, turn 1: Unknown face"),
        (lambda: Table(2).exchange(Offer(SHEEP, 1)), "use offer"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises(BadInput, match=message):
        make()


def random_table(rules, seats, chance):
    most = [min(n // seats, m) for n, m in zip(rules.stock.counts, rules.box.counts, strict=True)]
    herds = [Herd(*(chance.randint(0, n) for n in most)) for _ in range(seats)]
    return Table(seats, rules, herds=herds, play_on=chance.random() < 0.7)


def random_step(table, chance, corrections=0.0):
    """One random legal step, and the other seat whose animals it may change."""
    if chance.random() < corrections:
        seat = chance.choice([n for n in range(len(table.herds)) if n not in table.places])
        room = map(min, (table.stock + table.herds[seat]).counts, table.rules.box.counts)
        herd = Herd(*(chance.randint(0, n) for n in room))
        return table.correct(seat, herd.replace(badger=chance.randint(0, table.rules.badger))), seat
    if chance.random() < 0.15 and (offers := table.legal_offers()):
        offer, accepted = chance.choice(offers), chance.random() < 0.5
        return table.offer(offer, accepted=accepted), offer.to if accepted else None
    if chance.random() < 0.4 and (exchanges := table.legal_exchanges()):
        return table.exchange(chance.choice(exchanges)), None
    dice = [chance.choice(list(die)) for die in (table.rules.blue_die, table.rules.orange_die)]
    joker = chance.choice([None, *(face for face in dice if face not in ("fox", "wolf"))])
    after = table.roll(*dice, joker=joker if table.herd.badger else None)
    move = after.record[-1]
    if move.dice:
        expected = table.rules.after_roll(table.herd, *dice, joker=move.joker, others=table.others)
        assert move.after == expected
    return after, None


@pytest.mark.parametrize("kind", [PRESETS, HOUSE_RULES], ids=["presets", "house rules"])
@given(data=st.data(), seats=st.integers(2, 6), seed=st.integers(0, 2**32))
def test_what_holds_in_every_game(kind, data, seats, seed):
    rules, chance = data.draw(kind), random.Random(seed)
    table, earlier = random_table(rules, seats, chance), []
    while not table.is_over and len(table.record) < 25:
        before, (table, agreed) = table, random_step(table, chance, corrections=0.05)
        if (before.steps, before.story()) != (table.steps, table.story()):
            earlier.append(before)
        assert all(rules.box.holds(herd.replace(badger=0)) for herd in table.herds)
        assert table.is_over or not any(map(rules.has_won, table.herds))
        assert sum(herd.badger for herd in table.herds) <= rules.badger
        assert sum(table.herds, table.stock).replace(badger=0) == rules.stock
        assert min(table.stock.counts) >= 0
        assert len(set(table.places)) == len(table.places)
        for seat in set(range(seats)) - {before.seat, agreed}:
            assert table.herds[seat].counts[:-1] == before.herds[seat].counts[:-1]
    assert [before for _, before in table.history()] == earlier
    if table.steps:
        table = table.roll(*rules.outcomes()[0])
    replayed = table.opening.replay(table.record)
    assert replayed == table
    assert replayed.story() == table.story()


def test_the_story_tells_of_a_shortage_in_its_own_turn_only():
    table = Table(2, herds=["1 sheep", "57 rabbits"]).exchange(Exchange("1 sheep", "6 rabbits"))
    first, second = table.roll("pig", "sheep").roll("pig", "sheep").record
    assert str(first).endswith("Now 3 rabbits. The stock ran short of rabbits.")
    assert (first.short_of, second.short_of) == (("rabbit",), ())


def test_a_finished_table_says_when_the_winner_won():
    table = Table(3, Rules(goal="1 rabbit")).roll("rabbit", "rabbit")
    table = table.roll("pig", "sheep").roll("pig", "sheep").roll("rabbit", "rabbit")
    assert repr(table).startswith("Turn 2: over; seat 0 won in turn 1")


def test_refusing_offers_one_by_one_leaves_the_rest_until_the_next_turn():
    table = Table(3, herds=["12 rabbits, 1 sheep", "1 sheep, 1 pig", "1 sheep, 1 small dog"])
    offers = table.legal_offers()
    assert len(offers) > 4
    for number, offer in enumerate(offers, 1):
        table = table.offer(offer, accepted=False)
        assert table.legal_offers() == offers[number:]
    for _ in range(3):
        table = table.roll("cow", "horse")
    assert table.legal_offers() == offers


# A herd corrected by hand: what the table, its record and its review make of it.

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


# Several exchanges in a turn, and a limit on what one player holds, at the table.

SHEEP, DOG = Exchange("6 rabbits", "1 sheep"), Exchange("6 rabbits", "1 small dog")
TWO, ANY = Rules(exchanges_per_turn=2), Rules(exchanges_per_turn="any")


def test_exchanges_are_made_one_by_one_or_as_their_net():
    start, net = Table(2, TWO, herds=["18 rabbits", "0"]), Exchange("12 rabbits", "2 sheep")
    once = start.exchange(SHEEP)
    assert (once.has_exchanged, once.exchanges_left) == (True, 1)
    assert SHEEP in once.legal_exchanges()
    assert once != Table(2, TWO, herds=once.herds)
    twice = once.exchange(SHEEP)
    assert (twice, twice.steps, twice.legal_exchanges()) == (start.exchange(net), (SHEEP,) * 2, [])
    with pytest.raises(IllegalExchange, match="had its 2 exchanges"):
        twice.exchange(SHEEP)
    with pytest.raises(IllegalExchange, match=r"exchanges \(1 left\)"):
        once.exchange(net)
    (move,) = start.exchange(net).roll("cow", "horse").record
    assert move.exchange == net
    assert str(move).startswith(f"Turn 1, seat 0: exchanges {SHEEP}; exchanges {SHEEP}; rolls")


def test_a_trade_counts_as_one_and_any_step_can_win():
    table = Table(3, TWO, herds=["13 rabbits, 1 cow, 1 horse", "1 sheep", "1 pig"])
    table = table.offer(Offer(SHEEP, 1), accepted=True).exchange(DOG)
    assert table.legal_offers() == []
    table = Table(2, ANY, herds=["19 rabbits, 1 cow, 1 horse", "1 sheep"])
    table = table.offer(Offer(SHEEP, 1), accepted=True)
    assert table.exchanges_left == math.inf
    table = table.exchange(Exchange("12 rabbits", "1 pig"))
    (move,) = table.record
    assert (table.winner, move.dice, move.partner) == (0, None, 1)
    assert move.exchange == Exchange("18 rabbits", "1 sheep, 1 pig")


def test_a_partner_who_finished_earlier_in_the_turn_stays_ahead():
    herds = ["7 rabbits, 1 pig, 1 cow, 3 horses", "1 rabbit, 1 sheep, 1 pig, 3 cows", "0", "0"]
    table = Table(4, TWO, herds=herds).offer(Offer(Exchange("1 horse", "2 cows"), 1), accepted=True)
    table = table.exchange(SHEEP)
    assert table.places == table.record[0].finished == (1, 0)


def test_exchanges_that_undo_each_other_are_still_told():
    table = Table(1, ANY, herds=["6 rabbits"]).exchange(SHEEP)
    table = table.exchange(Exchange("1 sheep", "6 rabbits"))
    assert table.has_exchanged
    (move,) = table.roll("cow", "horse").record
    assert (move.exchange, len(move.steps)) == (None, 2)


def test_a_strategy_passes_only_if_the_others_hold_what_its_net_needs():
    game = LiveGame(TWO, (Herd(12), Herd(sheep=23)), True)
    assert not game.exchange(Exchange("12 rabbits", "2 sheep"), or_pass=True)
    assert (game.steps, game.short_of) == ((), ("sheep",))
    with pytest.raises(IllegalExchange):
        game.exchange(Exchange("12 rabbits", "3 sheep"), or_pass=True)


def test_at_the_limit_it_is_as_if_the_stock_had_no_more():
    rules = Rules(hold_at_most={"rabbit": 8, "small_dog": 1})
    table = Table(2, rules, herds=["7 rabbits, 1 sheep, 1 small dog", "6 rabbits, 1 small dog"])
    assert table.exchange(Exchange("1 sheep", "6 rabbits")).herd == Herd(8, small_dog=1)
    (move,) = table.roll("rabbit", "rabbit").record
    assert (move.after.rabbit, move.short_of) == (8, ())
    with pytest.raises(IllegalExchange, match="hold_at_most allows 1 small dog"):
        table.exchange(DOG)
    with pytest.raises(IllegalExchange, match="seat 0 past hold_at_most"):
        table.offer(Offer(Exchange("1 sheep", "1 small dog"), 1), accepted=True)
    table = Table(2, rules, herds=["6 rabbits", "3 rabbits, 1 sheep"])
    with pytest.raises(IllegalExchange, match="seat 1 past hold_at_most, which is 8 rabbits"):
        table.offer(Offer(SHEEP, 1), accepted=True)
    with pytest.raises(sf.BadInput, match=r"Seat 1, before turn 1: .*hold_at_most"):
        Table(2, rules, herds=["0", "9 rabbits"])


@given(HOUSE_RULES, st.integers(1, 3), st.integers(0, 2**32))
def test_a_turns_exchanges_are_those_of_the_rules_and_their_net_does_the_same(rules, seats, seed):
    chance = random.Random(seed)
    start = table = random_table(rules, seats, chance)
    if rules.wins_with_joker(start.herd):
        return
    herd = start.herd
    while not table.record and len(table.steps) < 4 and (legal := table.legal_exchanges()):
        exchange = chance.choice(legal)
        herd = rules.after_exchange(herd, exchange, others=start.others)
        table = table.exchange(exchange)
    if table.steps:
        assert table.herd == herd
        table = table.roll(*rules.outcomes()[0])
    for move in table.record:
        at_once = start.exchange(move.exchange and Exchange(move.exchange.give, move.exchange.get))
        assert (at_once.record[0].after if at_once.record else at_once.herd) == herd
        assert len(at_once.steps) <= len(move.steps)
