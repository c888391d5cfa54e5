"""The PettingZoo environment: PettingZoo accepts it, and it is the game of `Table`."""

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

import superfarmer_math as sf
from superfarmer_math.pettingzoo import env as make
from tests.games import NO_HORSE, SMALL_BADGER

QUICK = sf.Rules(stock="12 rabbits, 3 sheep, 2 pigs, 2 small dogs", goal=sf.Herd(1, 1, 1))


@pytest.mark.filterwarnings("ignore:.*all zeros", "ignore:Observation space for each agent")
@pytest.mark.parametrize(("rules", "players"), [("dynamic", 2), (SMALL_BADGER, 3), (QUICK, 6)])
def test_pettingzoo_accepts_it(rules, players):
    api_test(make(rules, players), num_cycles=60)
    seed_test(lambda: make(rules, players), num_cycles=30)


def test_every_step_is_a_turn_of_the_table_and_the_winner_is_rewarded():
    rules = QUICK.replace(hold_at_most="1 small dog")
    env, random, verdicts = make(rules, 3), np.random.default_rng(0), set()
    env.reset(seed=0)
    table, actions, rewards = sf.Table(3, rules, play_on=False), env.unwrapped.model.actions, {}
    for agent in env.agent_iter():
        seen, rewards[agent], terminated, truncated, _ = env.last()
        assert (terminated, truncated) == (table.is_over, False)
        if terminated:
            env.step(None)
            continue
        legal = {None, *table.legal_exchanges()}
        assert agent == f"player_{table.seat}"
        assert sf.Herd(*seen["observation"][0].tolist()) == table.herd
        assert {actions[each] for each in np.flatnonzero(seen["action_mask"])} == legal
        assert sum(env.observe(each)["action_mask"].any() for each in env.agents) == 1
        env.step(action := random.choice(np.flatnonzero(seen["action_mask"] | random.integers(2))))
        assert env.infos[agent]["illegal_action"] == (actions[action] not in legal)
        verdicts.add(actions[action] in legal)
        table = table.exchange(actions[action] if actions[action] in legal else None)
        herds = tuple(sf.Herd(*herd) for herd in env.observe("player_0")["observation"].tolist())
        ends = [table] if table.is_over else (table.roll(*dice) for dice in set(rules.outcomes()))
        table = next(end for end in ends if end.herds == herds)
    assert rewards == {f"player_{seat}": seat == table.winner for seat in range(3)}
    assert verdicts == {True, False}


@pytest.mark.parametrize(("rules", "limit", "rounds"), [(None, 3, 3), (NO_HORSE, None, 20)])
def test_a_game_is_cut_off_at_the_limit_or_when_nobody_can_win(rules, limit, rounds):
    env, turns = make(rules, 2, max_cycles=limit, render_mode="ansi"), 0
    env.reset(seed=0, options={"herds": ["1 cow", "1 pig"]})
    assert env.render() == "player_0: 1 cow\nplayer_1: 1 pig"
    for _ in env.agent_iter(100):
        _, reward, terminated, truncated, _ = env.last()
        assert not reward and not terminated
        env.step(None if truncated else 0)
        turns += not truncated
    assert turns == 2 * rounds and not env.agents


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda env: env.step(None), "whole number"),
        (lambda env: env.step([0, [1]]), "whole number"),
        (lambda env: env.step(10**6), "no action"),
        (lambda env: env.reset(options="x"), "must be a dict"),
        (lambda env: env.reset(seed=-1), "seed"),
        (lambda env: env.observe("Ann"), "player_0, player_1"),
        (lambda env: make(players=7), "2 to 6"),
        (lambda env: make(sf.Rules(exchanges_per_turn=2)), "exchanges_per_turn"),
    ],
)
def test_bad_input_is_refused(call, words):
    env = make(QUICK)
    env.reset()
    with pytest.raises(sf.BadInput, match=words):
        call(env)


def test_the_state_is_the_table_from_the_seat_to_move():
    env = make(QUICK, 3)
    env.reset(seed=0, options={"herds": ["1 rabbit", "2 sheep", "1 pig"]})
    assert env.state()[:, :3].tolist() == [[1, 0, 0], [0, 2, 0], [0, 0, 1]]
    env.step(0)
    assert env.state()[:2, :3].tolist() == [[0, 2, 0], [0, 0, 1]]
    assert env.state_space.contains(env.state())
