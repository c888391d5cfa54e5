"""The environment is the game: Gymnasium accepts it, and the best play scores its optimum."""

import warnings

import gymnasium
import numpy as np
import pandas
import pytest
from gymnasium.utils.env_checker import check_env

import superfarmer_math as sf

NAME = "superfarmer_math.gym:Superfarmer-v0"
SMALL = sf.Rules(stock=sf.Herd(12, 4, 3, 2, 1, 1, 1))
BADGER = sf.Rules.preset("badger").replace(stock=SMALL.stock)
TWICE = SMALL.replace(exchanges_per_turn=2)


@pytest.mark.parametrize("rules", [None, BADGER, SMALL.replace(exchanges=[])], ids=repr)
def test_gymnasium_accepts_it_without_a_warning(rules):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gymnasium.make(NAME, rules=rules).unwrapped)


@pytest.mark.parametrize("rules", [SMALL, BADGER, BADGER.replace(joker="pairs")], ids=repr)
def test_the_best_plays_mean_reward_is_its_expected_turns(rules, solved):
    best, games = solved(rules), 3000
    envs = gymnasium.make_vec(NAME, games, rules=rules)
    herds, _ = envs.reset(seed=1)
    returns, playing = np.zeros(games), np.ones(games, bool)
    while playing.any():
        actions = np.zeros(games, int)
        actions[playing] = best.best_actions(herds[playing])
        herds, rewards, won, truncated, info = envs.step(actions)
        assert herds in envs.observation_space
        assert not info["illegal_action"].any() and not truncated[playing].any()
        returns += rewards * playing
        playing &= ~won
    error = best.turns().std() / games**0.5
    assert -returns.mean() == pytest.approx(best.expected_turns(), abs=3 * error)


def test_every_step_is_a_turn_of_the_rulebook_and_an_illegal_action_is_no_exchange():
    env, random = gymnasium.make(NAME, rules=SMALL), np.random.default_rng(0)
    actions, verdicts = env.unwrapped.model.actions, set()
    counts, info = env.reset(seed=0)
    for _ in range(300):
        herd = sf.Herd(*counts.tolist())
        legal = {None, *SMALL.legal_exchanges(herd)}
        assert {actions[each] for each in np.flatnonzero(info["action_mask"])} == legal
        assert info["action_mask"].dtype == np.int8
        assert np.array_equal(env.unwrapped.action_masks(), info["action_mask"])
        action = random.choice(np.flatnonzero(info["action_mask"] | (random.random() < 0.3)))
        exchange = actions[action] if actions[action] in legal else None
        traded = SMALL.after_exchange(herd, exchange) if exchange else herd
        counts, reward, won, _, info = env.step(action)
        after = sf.Herd(*counts.tolist())
        assert after in ([traded] if SMALL.has_won(traded) else SMALL.roll_outcomes(traded))
        assert (reward, won) == (-1, SMALL.has_won(after))
        assert info["illegal_action"] == (actions[action] not in legal)
        verdicts.add(info["illegal_action"])
        if won:
            counts, info = env.reset()
    assert verdicts == {True, False}


def test_an_ended_game_of_the_vector_begins_anew_in_the_next_step():
    envs = gymnasium.make_vec(NAME, 2, rules=SMALL, max_episode_steps=2)
    envs.reset(seed=0, options={"herd": "1 horse"})
    steps = [envs.step([0, 0]) for _ in range(4)]
    assert [step[1][0] for step in steps] == [-1, -1, 0, -1]
    assert [step[3][0] for step in steps] == [False, True, False, False]
    assert steps[2][0].tolist() == [list(sf.Herd(horse=1).counts)] * 2


def test_changing_what_was_returned_does_not_change_the_game():
    envs = gymnasium.make_vec(NAME, 2, rules=SMALL)
    herds, info = envs.reset(seed=0)
    herds[:], info["action_mask"][:] = 1, 1
    herds, *_, info = envs.step([1, 1])
    assert info["illegal_action"].all() and (herds.sum(axis=1) <= 1).all()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda env: env.step(-1), "no action -1"),
        (lambda env: env.step(0.5), "whole number"),
        (lambda env: env.reset(options={"start": 1}), "only option"),
        (lambda env: env.reset(options={"herd": SMALL.goal}), "has won"),
        (lambda env: env.reset(options={"herd": "13 rabbits"}), "rabbit"),
        (lambda env: env.step([1, [2]]), "whole number"),
        (lambda env: env.step(True), "whole number"),
        (lambda env: env.step(2**70), "whole number"),
        (lambda env: env.reset(options="x"), "must be a dict"),
        (lambda env: env.reset(options={"herd": [1, [2]]}), "integers"),
        (lambda env: env.reset(seed=-1), "seed"),
        (lambda env: env.reset(seed="x"), "seed"),
        (lambda env: gymnasium.make(NAME, rules="clasic"), "Did you mean 'classic'"),
        (lambda env: gymnasium.make(NAME, rules=3), "Expected Rules"),
        (lambda env: gymnasium.make(NAME, rules=TWICE), "environment.*exchanges_per_turn"),
        (lambda env: gymnasium.make_vec(NAME, 2, rules=TWICE), "environment.*exchanges_per_turn"),
        (lambda env: gymnasium.make_vec(NAME, 10**9), "limit"),
    ],
)
def test_bad_input_is_refused(call, words):
    with pytest.raises(sf.BadInput, match=words):
        call(gymnasium.make(NAME, rules=SMALL).unwrapped)


def test_a_game_can_begin_at_an_observation_and_at_nothing_else():
    env = gymnasium.make(NAME, rules=SMALL, render_mode=None)
    seen, _ = env.reset(options={"herd": "6 rabbits, 1 pig"})
    envs = gymnasium.make_vec(NAME, 2, rules=SMALL, render_mode=None)
    assert envs.reset(options={"herd": seen})[0].tolist() == [seen.tolist()] * 2
    for start in seen[:3], seen / 2, 9 * seen, 6, ["6 rabbits"]:
        with pytest.raises(sf.BadInput):
            env.reset(options={"herd": start})


def test_a_row_of_a_data_frame_is_read_by_its_names():
    row = pandas.DataFrame({"sheep": [2], "rabbit": [1]}).iloc[0]
    herd, _ = gymnasium.make(NAME, rules=SMALL).reset(options={"herd": row})
    assert sf.Herd(*herd.tolist()) == sf.Herd(rabbit=1, sheep=2)


def test_nobody_holds_more_than_the_limit():
    rules = sf.Rules(hold_at_most="7 rabbits, 1 small dog", blue_die={"rabbit": 1})
    env = gymnasium.make(NAME, rules=rules)
    dog = env.unwrapped.model.actions.index(sf.Exchange("6 rabbits", "1 small dog"))
    _, info = env.reset(seed=0, options={"herd": "6 rabbits, 1 small dog"})
    assert not info["action_mask"][dog]
    assert max(env.step(0)[0][0] for _ in range(5)) == 7 == env.observation_space.nvec[0] - 1
