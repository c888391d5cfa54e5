"""What combined events mean: each against a plain function that spells it out."""

from fractions import Fraction

import pytest
from hypothesis import example, given

import superfarmer_math as sf
from superfarmer_math.chain import amounts
from superfarmer_math.chain.markov import explicit_of
from superfarmer_math.events import exchange, holds, raid, roll, worth_lost
from tests.chain.naive_games import Play, shaped_plays
from tests.chain.test_questions import FEW, TINY
from tests.games import SMALL

RABBITS, SHEEP = holds("2 rabbits"), holds("1 sheep")


def rabbits(herd):
    return herd.rabbit >= 2


def ever(turn, test):
    return any(map(test, (turn.herd, turn.rolling, turn.after)))


def grew(turn):
    return turn.after.rabbit > turn.herd.rabbit


MEANINGS = [
    (raid() & RABBITS, lambda t: t.raiders and rabbits(t.rolling)),
    (RABBITS & raid("wolf"), lambda t: "wolf" in t.raiders and rabbits(t.rolling)),
    (roll() & ~RABBITS, lambda t: t.dice and not rabbits(t.rolling)),
    (worth_lost() & SHEEP, lambda t: t.lost and t.rolling.sheep),
    (exchange() & ~SHEEP, lambda t: t.exchange and not t.herd.sheep),
    (~exchange() & RABBITS, lambda t: not t.exchange and rabbits(t.herd)),
    (~raid() & RABBITS, lambda t: not t.raiders and rabbits(t.rolling)),
    (~(roll() & SHEEP), lambda t: not (t.dice and t.rolling.sheep)),
    (RABBITS & ~SHEEP & roll(), lambda t: t.dice and rabbits(t.rolling) and not t.rolling.sheep),
    (roll() & RABBITS & SHEEP, lambda t: t.dice and rabbits(t.rolling) and t.rolling.sheep),
    (roll() & (RABBITS | SHEEP), lambda t: t.dice and (rabbits(t.rolling) or t.rolling.sheep)),
    (roll() & (SHEEP | raid()), lambda t: t.dice and (t.rolling.sheep or t.raiders)),
    (roll() & ~(SHEEP | raid()), lambda t: t.dice and not (t.rolling.sheep or t.raiders)),
    (roll() & ~(SHEEP & grew), lambda t: t.dice and not (t.rolling.sheep and grew(t))),
    (grew & RABBITS & roll(), lambda t: t.dice and rabbits(t.rolling) and grew(t)),
    (
        (exchange() | raid()) & SHEEP,
        lambda t: (t.exchange and t.herd.sheep) or (t.raiders and t.rolling.sheep),
    ),
    (
        exchange() & roll() & RABBITS,
        lambda t: t.exchange and t.dice and rabbits(t.herd) and rabbits(t.rolling),
    ),
    (
        (exchange() & SHEEP) & (roll() & ~SHEEP),
        lambda t: t.exchange and t.dice and t.herd.sheep and not t.rolling.sheep,
    ),
    (RABBITS, lambda t: ever(t, rabbits)),
    (~RABBITS, lambda t: not ever(t, rabbits)),
    (raid() | RABBITS, lambda t: t.raiders or ever(t, rabbits)),
    (RABBITS & grew, lambda t: grew(t) and ever(t, rabbits)),
    (~RABBITS & grew, lambda t: grew(t) and not ever(t, rabbits)),
    (RABBITS & SHEEP, lambda t: ever(t, lambda herd: rabbits(herd) and herd.sheep)),
    (RABBITS & ~SHEEP, lambda t: ever(t, lambda herd: rabbits(herd) and not herd.sheep)),
    (~RABBITS & ~SHEEP, lambda t: not ever(t, lambda herd: rabbits(herd) or herd.sheep)),
]
BOTH_PREDATORS = TINY.replace(goal="3 rabbits, 1 sheep")


def by_arrays(chain, event):
    """Its amount in each of the chain's transitions."""
    explicit = explicit_of(chain)
    return amounts.amounts(explicit.space, event).ravel()[explicit.ways()].tolist()


@FEW
@given(shaped_plays(20))
@example(Play(BOTH_PREDATORS, 1, Fraction(1, 3)))
@example(Play(BOTH_PREDATORS.replace(badger=True), 2, Fraction(1, 3)))
def test_holds_is_asked_at_the_moment_of_its_event(play):
    turns = list((chain := play.chain()).transitions())
    for event, meaning in MEANINGS:
        wanted = [bool(meaning(turn)) for turn in turns]
        assert by_arrays(chain, event) == list(map(event, turns)) == wanted, event


@FEW
@given(shaped_plays(20, several=True))
def test_arrays_and_single_turns_agree_on_several_exchanges(play):
    turns = list((chain := play.chain()).transitions())
    for event in exchange(), *(event for event, _ in MEANINGS):
        assert by_arrays(chain, event) == list(map(event, turns)), event


def test_the_wolf_seldom_strikes_a_player_who_has_two_sheep(classic):
    assert round(classic.chain().chance(raid("wolf") & holds("2 sheep")), 4) == 0.0012


def test_an_exchange_that_is_one_step_of_two(solved):
    chain = solved(SMALL.replace(exchanges_per_turn=2)).chain()
    assert round(chain.mean(exchange("6 rabbits for 1 sheep")), 2) == 3.78
    steps = chain.mean(lambda turn: len(chain.rules.steps(turn.herd, turn.exchange)))
    assert chain.expected_exchanges() == pytest.approx(steps)


def test_a_function_is_spared_a_single_turn_that_is_ruled_out():
    sale = sf.Exchange("2 rabbits", "1 sheep")
    chain = sf.evaluate(lambda herd: herd.rabbit == 3 and sale, TINY).chain()
    event = roll() & (lambda turn: turn.dice[0] == "wolf")
    assert any(turn.dice is None for turn in chain.transitions())
    assert chain.mean(event.__call__) == pytest.approx(chain.mean(roll("wolf")))
