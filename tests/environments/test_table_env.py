"""The environment at a shared table: it is the game of `Table`, and of `match`."""

import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import assume, given
from hypothesis import strategies as st

import superfarmer_math as sf
from superfarmer_math import Exchange, Herd, Rules, Table
from superfarmer_math.gym import FarmEnv, TableEnv
from superfarmer_math.gym.rounds import is_hopeless
from superfarmer_math.table import Offer, Player
from tests.games import NO_DOUBLES, NO_HORSE, SMALL, SMALL_BADGER
from tests.multiplayer.test_table_model import dealt
from tests.random_rules import small_rules

NAME = "superfarmer_math.gym:SuperfarmerTable-v0"
SHEEP = Exchange("6 rabbits", "1 sheep")


def idle(herd):
    return None


def first_games(envs, policy, seed):
    """The reward of each game's first episode, and the agent's seats."""
    tables, info = envs.reset(seed=seed)
    returns, playing, seats = np.zeros(envs.num_envs), np.ones(envs.num_envs, bool), info["seat"]
    while playing.any():
        actions = np.zeros(envs.num_envs, int)
        actions[playing] = policy(tables[playing])
        tables, rewards, terminated, truncated, info = envs.step(actions)
        assert tables in envs.observation_space and not info["illegal_action"].any()
        returns += rewards * playing
        playing &= ~terminated & ~truncated
    return returns, seats


@pytest.mark.parametrize(
    "keywords",
    [
        {"rules": SMALL},
        {"rules": SMALL_BADGER, "opponents": ["solo", "Rabbit farm", Player()]},
        {"rules": SMALL.replace(exchanges=[]), "opponents": [idle]},
    ],
)
def test_gymnasium_accepts_it_without_a_warning(keywords):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gymnasium.make(NAME, **keywords).unwrapped)


@pytest.mark.slow
def test_the_expert_as_the_agent_wins_its_share_in_a_match(classic):
    expert, games = sf.table.Expert(players=2, solution=classic), 8_000
    envs = gymnasium.make_vec(NAME, games, opponents=["solo"], max_episode_steps=150)
    returns, seats = first_games(envs, expert.best_actions, seed=1)
    share = sf.match(expert, [classic], games=games, seed=1, turn_limit=150).share
    assert returns.mean() == pytest.approx(share.value, abs=3 * (0.5 / games) ** 0.5)
    assert returns.mean() > 0.5 and seats.mean() == pytest.approx(0.5, abs=0.03)


@pytest.mark.slow
def test_the_expert_can_be_seated_by_name():
    envs = gymnasium.make_vec(NAME, 100, opponents=["computer"], max_episode_steps=100)
    best = sf.table.Expert(players=2)
    named, _ = first_games(envs, best.best_actions, seed=1)
    envs = gymnasium.make_vec(NAME, 100, opponents=[best], max_episode_steps=100)
    assert np.array_equal(named, first_games(envs, best.best_actions, seed=1)[0])


def test_each_seat_wins_as_in_a_simulation_even_before_its_first_turn():
    rules, games = Rules(goal="1 rabbit"), 20_000
    envs = gymnasium.make_vec(NAME, games, rules=rules.replace(exchanges=[]), opponents=[idle] * 2)
    returns, seats = first_games(envs, lambda tables: 0, seed=1)
    exact = 0.25 * 0.75 ** np.arange(3) / (1 - 0.75**3)  # A double of rabbits wins.
    assert [returns[seats == seat].mean() for seat in range(3)] == pytest.approx(exact, abs=0.02)


def test_every_round_is_one_of_the_table_with_the_opponents_in_their_order():
    rules, seen = SMALL.replace(hold_at_most="8 rabbits"), []

    class Watcher(Player):
        def choose_exchange(self, table):
            seen.append((self, table))
            return (table.legal_exchanges() or [None])[0]

    def follows(table, exchange, herds):
        table = table.exchange(exchange)
        ends = [table] if table.is_over else (table.roll(*dice) for dice in set(rules.outcomes()))
        return next(end for end in ends if end.herds == herds)

    opponents, random = [Watcher(), Watcher()], np.random.default_rng(0)
    env = gymnasium.make(NAME, rules=rules, opponents=opponents)
    actions, verdicts, seats = env.unwrapped.model.actions, set(), set()
    for seed in (0, 1, 11):
        counts, info = env.reset(seed=seed)
        table, exchange, seat = Table(3, rules, play_on=False), None, info["seat"]
        for _ in range(20):
            for player, shown in seen:
                table = table if shown == table else follows(table, exchange, shown.herds)
                assert shown == table and player is opponents[(table.seat - seat) % 3 - 1]
                exchange = (table.legal_exchanges() or [None])[0]
            seen.clear()
            herds = tuple(Herd(*herd) for herd in np.roll(counts, seat, axis=0).tolist())
            table = table if table.seat == seat else follows(table, exchange, herds)
            legal = {None, *table.legal_exchanges()}
            assert {actions[each] for each in np.flatnonzero(info["action_mask"])} == legal
            action = random.choice(np.flatnonzero(info["action_mask"] | (random.random() < 0.3)))
            exchange = actions[action] if actions[action] in legal else None
            counts, reward, *ends, info = env.step(action)
            assert (reward, ends) == (0, [False, False])
            assert info["illegal_action"] == (actions[action] not in legal)
            verdicts.add(info["illegal_action"])
        seats.add(seat)
        seen.clear()
    assert verdicts == {True, False} and seats == {0, 1, 2}


def test_a_win_ends_the_round_and_only_the_agents_is_rewarded():
    rules = Rules(goal="1 sheep", blue_die={"pig": 1}, orange_die={"cow": 1})
    env = gymnasium.make(NAME, rules=rules, opponents=[lambda herd: SHEEP], render_mode="ansi")
    for action, reward, words in [
        (env.unwrapped.model.actions.index(SHEEP), 1, "Agent: 1 sheep\nOpponent 1: 6 rabbits"),
        (0, 0, "Agent: 6 rabbits\nOpponent 1: 1 sheep"),
    ]:
        env.reset(options={"herds": ["6 rabbits"] * 2})
        assert env.step(action)[1:4] == (reward, True, False)
        assert env.render() == words


def test_a_strategy_that_counts_turns_is_told_each_games_own():
    rules = Rules(start="6 rabbits", goal="1 sheep", blue_die={"pig": 1}, orange_die={"cow": 1})
    late = sf.strategies.by_turn(lambda herd, turn: turn == 3 and SHEEP, steady_from=4)
    envs = gymnasium.make_vec(NAME, 8, rules=rules, opponents=[late])
    seats = envs.reset(seed=0)[1]["seat"]
    ended = np.array([envs.step([0] * 8)[2] for _ in range(3)])
    assert set(seats) == {0, 1} and np.array_equal(ended.argmax(axis=0) + 1, 3 - seats)


def test_an_offer_is_refused_and_a_faulty_opponent_is_named():
    class Offering(Player):
        def choose_exchange(self, table):
            return Offer(SHEEP, to=0) if table.turn == 1 else Exchange("1 cow", "3 pigs")

    rules = Rules(blue_die={"pig": 1}, orange_die={"cow": 1})
    env = gymnasium.make(NAME, rules=rules, opponents=[Offering()])
    start, _ = env.reset(options={"herds": ["1 sheep", "6 rabbits"]})
    assert np.array_equal(env.step(0)[0], start)
    with pytest.raises(sf.StrategyError, match=r"Opponent 1 \(Offering\), turn 2 .*more than"):
        env.step(0)


@pytest.mark.parametrize(
    ("rules", "herds"),
    [
        (NO_HORSE, None),
        (NO_DOUBLES, None),
        (SMALL.replace(stock={"horse": 2}, goal="2 horses", exchanges=[]), ["1 horse"] * 2),
    ],
)
def test_a_game_that_nobody_can_win_is_cut_off_without_a_limit(rules, herds):
    envs = gymnasium.make_vec(NAME, 2, rules=rules, opponents=[idle], max_episode_steps=-1)
    envs.reset(seed=0, options={"herds": herds})
    steps = [envs.step([0, 0]) for _ in range(22)]
    assert [number for number, step in enumerate(steps, 1) if step[3].all()] == [20]
    assert not any(step[1].any() or step[2].any() for step in steps)


ONE_SHEEP = Rules(
    stock="12 rabbits, 3 sheep",
    start="1 sheep",
    goal="2 sheep",
    blue_die={"pig": 1},
    orange_die={"cow": 1},
)
"""Nobody can win, but only the counts show it: nothing breeds."""


def truncations(env, steps):
    env.reset(seed=0)
    return [number for number in range(1, steps + 1) if env.step(0)[3]]


def test_a_table_built_directly_has_the_turn_limit_and_a_made_one_its_own(monkeypatch):
    monkeypatch.setattr("superfarmer_math.gym.environments.TURN_LIMIT", 30)
    env = TableEnv(ONE_SHEEP, [idle])
    assert truncations(env, 30) == truncations(env, 30) == [30]
    env = gymnasium.make(NAME, rules=ONE_SHEEP, opponents=[idle], max_episode_steps=45)
    assert truncations(env, 45) == [45]


def test_a_solo_game_built_directly_is_cut_off_only_if_it_cannot_be_won():
    env = FarmEnv(ONE_SHEEP)
    assert truncations(env, 1001) == truncations(env, 1000) == [1000]
    assert truncations(FarmEnv(ONE_SHEEP.replace(start="1 sheep, 6 rabbits")), 1001) == []
    env = gymnasium.make("Superfarmer-v0", rules=ONE_SHEEP, max_episode_steps=-1)
    assert truncations(env, 1001) == []


@pytest.mark.slow
@given(small_rules(max_herds=60, holding=True), st.integers(0, 2**32))
def test_no_play_wins_a_hopeless_game(rules, seed):
    random, model = np.random.default_rng(seed), sf.table.TableModel(rules, 2)
    tables = np.array([[herd.counts for herd in dealt(rules, 2, random)] for _ in range(40)])
    tables = tables * random.integers(2, size=tables.shape)
    tables = tables[~model.has_won(tables).any(axis=1)]
    tables = tables[is_hopeless(rules, tables)].repeat(5, axis=0)
    assume(len(tables))
    for _ in range(30):
        actions = (model.legal(tables) * random.random((len(tables), len(model.actions)))).argmax(1)
        outcomes = random.integers(len(rules.outcomes()), size=len(tables))
        tables = model.after_turn(tables, actions, outcomes)
    assert not model.has_won(tables).any()


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"opponents": []}, "1 to 5 opponents"),
        ({"opponents": ["solo"] * 6}, "1 to 5 opponents"),
        ({"opponents": idle}, "list of opponents"),
        ({"opponents": {"solo": 2}}, "list of opponents"),
        ({"opponents": {"solo", "card"}}, "list of opponents"),
        ({"opponents": np.array("solo")}, "list of opponents"),
        ({"opponents": ["expret"]}, "Did you mean 'expert'"),
        ({"opponents": [3]}, "needs a strategy"),
        ({"opponents": "computer", "rules": SMALL}, "Expert.train"),
        ({"opponents": ["card"], "rules": Rules(exchanges="printed")}, "Seat solo instead"),
        ({"opponents": [sf.table.Expert(players=3)]}, "made for 3 players"),
        ({"rules": Rules(exchanges_per_turn=2)}, "environment.*exchanges_per_turn"),
    ],
)
def test_bad_input_is_refused(keywords, words):
    with pytest.raises(sf.BadInput, match=words):
        gymnasium.make(NAME, **keywords)
