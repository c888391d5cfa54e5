"""The expert's compiled parts, held to the rules of `game/` and to calculus."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import superfarmer_math as sf
from superfarmer_math.expert import network, stored, training
from superfarmer_math.expert.estimator import Estimator
from superfarmer_math.expert.features import Layout
from superfarmer_math.expert.successors import Successors, passed_on
from superfarmer_math.game import turn
from superfarmer_math.game.checks import box_for
from superfarmer_math.game.herd import NOTHING
from superfarmer_math.model.herds import as_herds
from superfarmer_math.solver.solution import values_of
from tests.random_rules import small_rules

TINY = sf.Rules(stock=sf.Herd(8, 3, 2, 0, 0, 1), goal=sf.Herd(1, 1, 1), badger=True)


def dealt(rules, seats, count, random):
    """Positions in which each piece of the box lies with some seat, or in the stock."""
    stock, box = (each.replace(badger=int(rules.badger)) for each in (rules.stock, rules.box))
    shares = random.multinomial(stock.counts, np.full(seats + 1, 1 / (seats + 1)), (count, 8))
    herds = np.minimum(shares.transpose(0, 2, 1)[:, :seats], box.counts)
    return np.ascontiguousarray(herds, np.int16)


def random_estimator(solution, random):
    shapes = network.shapes(Layout(solution.rules)).values()
    parts = (random.normal(0, 0.2, shape).astype(np.float32) for shape in shapes)
    return Estimator(values_of(solution), network.Weights(*parts))


@given(small_rules(holding=True), st.integers(2, 4), st.integers(0, 1000))
def test_the_successors_are_those_of_the_game(rules, seats, seed):
    successors, positions = Successors(rules), dealt(rules, seats, 4, np.random.default_rng(seed))
    options, results = successors.options(positions), successors.results(positions)
    following = passed_on(positions, results.owner, results.leaves)
    for at, position in enumerate(positions):
        herd, *rest = as_herds(position)
        others, own = sum(rest, NOTHING), options.owner == at
        choices = [successors.exchanges.choices[choice] for choice in options.choice[own]]
        assert choices == [None, *rules.legal_exchanges(herd, others=others)]
        assert as_herds(options.leaves[own]) == [
            rules.after_exchange(herd, choice, others=others) for choice in choices
        ]
        for result, (dice, _, joker) in zip(
            results.of_case[at], successors.rolls.cases, strict=True
        ):
            if joker and not herd.badger:
                assert result == -1
                continue
            step = turn.after_roll(rules, herd, dice, joker, box_for(rules, herd, others).counts)
            left = [other.replace(badger=0) if step.herd.badger else other for other in rest]
            assert as_herds(following[result]) == [*left, step.herd]
            assert results.won[result] == step.won


@settings(max_examples=8)
@given(small_rules(max_herds=100, holding=True))
def test_any_rules_train_and_play_alike_by_both_paths(rules):
    rules = rules.replace(start=NOTHING)
    if not rules.box.holds(rules.goal):
        return
    expert = sf.table.Expert.train(rules, 2, games=1)
    run = sf.simulate([expert, expert], games=200, seed=1, turn_limit=12)
    assert [run.game(n).winner for n in range(2)] == [
        w if w >= 0 else None for w in run.winners[:2]
    ]
    assert sum(expert.chances(sf.Table(2, rules))) == pytest.approx(1)


@pytest.mark.parametrize("seats", range(2, 7))
def test_an_answer_does_not_depend_on_its_batch(solved, seats):
    random = np.random.default_rng(seats)
    estimator, positions = random_estimator(solved(TINY), random), dealt(TINY, seats, 70, random)
    positions = positions[~(positions >= TINY.goal.counts).all(axis=2).any(axis=1)]
    alone = [estimator.before_turn(position[None]) for position in positions]
    assert np.array_equal(np.concatenate(alone), estimator.before_turn(positions))


def test_the_scores_are_those_of_the_equation(solved):
    random = np.random.default_rng(0)
    estimator = random_estimator(solved(TINY), random)
    features = estimator.features(dealt(TINY, 5, 30, random), rolling=False)
    (own, between, stock, distance), (table, hidden, bias, output) = features, estimator.weights
    x = table[own].sum(axis=2) + table[stock].sum(axis=1)[:, None]
    x += (between[..., None] * (table[own[..., -2:] + 1] - table[own[..., -2:]])).sum(axis=2)
    odds = np.exp((x.clip(0) @ hidden + bias).clip(0) @ output - network.PRIOR * distance)
    chances = network.chances(estimator.weights, features)
    assert chances == pytest.approx(odds / odds.sum(axis=1, keepdims=True), abs=1e-5)


def test_idle_units_are_renewed_and_the_chances_stay(solved):
    random = np.random.default_rng(0)
    estimator = random_estimator(solved(TINY), random)
    weights, features = (
        estimator.weights,
        estimator.features(dealt(TINY, 3, 99, random), rolling=True),
    )
    weights.embeddings[:, :8], weights.bias[:8] = -1, -100
    before = network.chances(weights, features)
    training._renew_idle_units(weights, features, training._smooth_basis(estimator.layout), random)
    assert network.chances(weights, features) == pytest.approx(before, abs=0.02)
    for layer in network.layers(weights, features)[:2]:
        assert (layer[:, :8] > 0).any(axis=0).sum() >= 6


def test_a_challengers_targets_are_unbiased_however_wrong_the_rivals_estimates(solved, monkeypatch):
    for name, value in {"TRACE": 1, "_NOISE": 0, "_WILD_TURNS": 0, "_DEALT_GAMES": 0}.items():
        monkeypatch.setattr(training, name, value)
    rules = TINY.replace(badger=False, fox_leaves=1, worth={"sheep": 3, "pig": 6, "small_dog": 3})
    random, best, tables = np.random.default_rng(0), solved(rules), 3_000
    learner, rival = (random_estimator(best, random) for _ in range(2))
    learner.weights.output[:] = 0  # It plays the best solo play,
    rival.weights.output[:] *= 10  # and its rivals play badly.
    to_move, _ = training._SelfPlay(learner, rival, 3, tables, random).examples(30)
    player = sf.table.Expert._of(stored.Fit(rules, 3, 0, 0, rival.weights), best)
    run = sf.simulate([player, player, best], games=6_000, seed=1, play_on=False)
    assert not to_move.positions[-tables:].any()  # These are the games' first turns.
    assert to_move.targets[-tables:].mean(axis=0) == pytest.approx(
        np.divide(run.wins, 6_000), abs=0.05
    )  # 3 sigma
    assert run.wins[2] > 0.45 * 6_000


def test_the_gradient_is_the_slope_of_the_loss(solved):
    random = np.random.default_rng(0)
    estimator = random_estimator(solved(TINY), random)
    features = estimator.features(dealt(TINY, 3, 200, random), rolling=True)
    targets = random.dirichlet([1] * 3, 200).astype(np.float32)

    def loss(weights):
        return -(targets * np.log(network.chances(weights, features).astype(float))).sum() / 200

    for name, slope in network.gradient(estimator.weights, features, targets)._asdict().items():
        part, size = getattr(estimator.weights, name), np.linalg.norm(slope)
        up, down = (
            loss(estimator.weights._replace(**{name: part + step * slope / size}))
            for step in (0.003, -0.003)
        )
        assert (up - down) / 0.006 == pytest.approx(size, rel=0.02)
