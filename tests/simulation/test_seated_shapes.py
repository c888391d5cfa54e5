"""Strategies of every shape at a table: their draws follow the seed, and leave the dice alone."""

import numpy as np
import pytest

import superfarmer_math as sf
from superfarmer_math import Exchange, Herd, Rules
from superfarmer_math.strategies import batched, by_turn, mix
from tests.simulation.test_simulation_paths import hold_together, whimsical

RULES = Rules(stock=Herd(14, 4, 3, 0, 0, 1, 0), goal="1 rabbit, 1 sheep, 1 pig")
BADGER = RULES.replace(badger=True)
SHEEP = Exchange("6 rabbits", "1 sheep")


def idle(herd):
    return None


def eager(herd):
    return herd.rabbit >= 6 and SHEEP


def coin(herd):
    return {eager(herd) or None: 0.25, None: 0.75} if eager(herd) else None


def by_herd(herd):
    return herd - SHEEP.give + SHEEP.get if eager(herd) and herd.sheep < 4 else herd


class KeepsJoker:
    __call__ = staticmethod(idle)

    def best_joker(self, herd, blue, orange):
        return None


def shapes(rules):
    action = sf.Model(rules).actions.index(SHEEP)
    deadline = sf.solve_deadline(rules, turns=8)
    return [
        coin,
        by_herd,
        mix({whimsical(rules): 0.3, coin: 0.3, KeepsJoker(): 0.4}),
        by_turn(lambda herd, turn: turn % 2 == 0 and eager(herd), steady_from=10),
        batched(lambda herds: action * (herds[:, 0] >= 6), rules),
        deadline,
        sf.best_reply([sf.evaluate(idle, rules).turns()], rules, turns=8),
    ]


@pytest.mark.parametrize("rules", [RULES, BADGER], ids=["plain", "badger"])
def test_both_paths_play_every_shape_alike(rules):
    players = shapes(rules)
    for line_up in players[:3], players[3:]:
        herds = (Herd(rabbit=6), Herd(rabbit=6), *[Herd()] * (len(line_up) - 2))
        hold_together(line_up, rules, games=10, turn_limit=15, herds=herds)


def test_draws_follow_the_seed_and_not_the_dice():
    start = {"herds": ["6 rabbits"], "games": 3_000, "turn_limit": 1, "seed": 4}
    rules = RULES.replace(goal="1 sheep")
    drawn, never = (sf.simulate([each], rules, **start) for each in (coin, idle))
    assert drawn == sf.simulate([coin], rules, workers=2, **start)
    # Whoever would have won by the dice still does, and a quarter of the others exchange and win.
    by_dice = never.winners == 0
    assert (drawn.winners[by_dice] == 0).all()
    assert np.mean(drawn.winners[~by_dice] == 0) == pytest.approx(0.25, abs=0.03)
    assert {drawn.game(number).record[0].exchange for number in range(30)} == {None, SHEEP}


def test_a_deadline_wins_as_often_as_it_says():
    deadline = sf.solve_deadline(RULES, turns=8)
    (share,) = sf.simulate([deadline], games=600, seed=1, turn_limit=8).win_shares
    assert share.low < deadline.chance() < share.high


def test_a_random_strategy_in_a_match():
    one, again = (sf.match(coin, [eager], RULES, games=20, seed=1, turn_limit=30) for _ in range(2))
    assert one == again


@pytest.mark.parametrize("games", [1, 200])
def test_chances_that_do_not_add_up_name_the_seat(games):
    with pytest.raises(sf.StrategyError, match=r"Seat 1 .*turn 1 of game 0.* sum to 1"):
        sf.simulate([idle, lambda herd: {None: 0.5}], games=games)
