"""Stepping a table by hand, and what holds in every random game."""

import pickle
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from superfarmer_math import BadInput, Exchange, Herd, IllegalExchange, Rules, Table
from superfarmer_math.table import Offer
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
