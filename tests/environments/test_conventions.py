"""What other people's software expects of both Gymnasium environments."""

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import data_equivalence

import superfarmer_math as sf

SOLO, TABLE = (f"superfarmer_math.gym:Superfarmer{kind}-v0" for kind in ("", "Table"))
RULES = sf.Rules(
    stock="12 rabbits, 3 sheep, 2 pigs, 1 small dog", goal=sf.Herd(1, 1, 1), badger=True
)


def coin(herd):
    return {sf.Exchange("6 rabbits", "1 sheep"): 0.5, None: 0.5} if herd.rabbit >= 6 else None


both = pytest.mark.parametrize(
    ("name", "more"), [(SOLO, {}), (TABLE, {"opponents": [coin, "solo"]})], ids=["solo", "table"]
)


def some_actions(masks, random):
    """Mostly legal ones."""
    return (random.random(masks.shape) + masks * (random.random((len(masks), 1)) < 0.9)).argmax(1)


@both
def test_with_a_list_of_seeds_the_vector_goes_as_single_games_do(name, more):
    ours, singles = (
        gymnasium.make_vec(name, 4, mode, rules=RULES, max_episode_steps=12, **more)
        for mode in (None, "sync")
    )
    random, ends = np.random.default_rng(0), set()
    step, expected = (envs.reset(seed=[3, 1, 4, 15]) for envs in (ours, singles))
    assert data_equivalence(step, expected, exact=True)
    for number in range(90):
        if number % 40 == 39:
            mask, seed = np.array([True, False, True, False]), [None, 7][number // 40]
            seen = (e.reset(seed=seed, options={"reset_mask": mask})[0] for e in (ours, singles))
            assert np.array_equal(*seen)
        actions = some_actions(ours.action_masks(), random)
        step, expected = ours.step(actions), singles.step(actions)
        assert data_equivalence(step, expected, exact=True)
        ends |= set(zip(step[2].tolist(), step[3].tolist(), strict=True))
    assert {(True, False), (False, True)} <= ends


@both
def test_a_reset_mask_leaves_the_other_games_and_their_dice_alone(name, more):
    one, other = (gymnasium.make_vec(name, 3, rules=RULES, **more) for _ in range(2))
    start = {"herd": "1 pig"} if name == SOLO else {"herds": ["1 pig", "0", "0"]}
    for envs in one, other:
        envs.reset(seed=1)
        before = [envs.step([0] * 3)[0] for _ in range(9)][-1]
    after, _ = one.reset(options={"reset_mask": [False, True, False], **start})
    assert after[1].sum() == 1 == after[1, ..., 2].sum()
    assert np.array_equal(after[::2], before[::2]) and before[::2].any()


@both
@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda envs: envs.step([0, [1]]), "whole number"),
        (lambda envs: envs.step(0), "whole number"),
        (lambda envs: envs.reset(seed=5, options="x"), "must be a dict"),
        (lambda envs: envs.reset(seed=5, options={"reset_mask": [1, 0]}), "True or False"),
        (lambda envs: envs.reset(options={"reset_mask": True}), "True or False"),
        (lambda envs: envs.reset(seed=[1]), "one seed for each"),
        (lambda envs: envs.reset(seed=[1, "x"]), "seed"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(name, more, call, words):
    one, other = (gymnasium.make_vec(name, 2, rules=RULES, **more) for _ in range(2))
    one.reset(seed=1), other.reset(seed=1)
    with pytest.raises(sf.BadInput, match=words):
        call(one)
    for _ in range(6):
        assert data_equivalence(one.step([0, 0]), other.step([0, 0]))


@pytest.mark.parametrize(("name", "more"), [(SOLO, {}), (TABLE, {"opponents": ["card"]})])
def test_a_spec_with_a_presets_name_survives_json(name, more):
    for make in gymnasium.make, gymnasium.make_vec:
        spec = EnvSpec.from_json(make(name, rules="dynamic", **more).spec.to_json())
        assert make(spec).unwrapped.model.rules == sf.Rules.preset("dynamic")


@both
def test_a_picture_is_refused_as_stable_baselines_expects(name, more):
    with pytest.warns(UserWarning, match="render_mode"), pytest.raises(TypeError) as caught:
        gymnasium.make(name, rules=RULES, render_mode="rgb_array", **more)
    assert isinstance(caught.value, sf.BadInput)


def test_released_seeds_give_the_same_games():
    """The figures are those of the release 04a109a."""
    random, totals = np.random.default_rng(0), []
    for count, mode in (1, "sync"), (1, None), (5, None):
        envs = gymnasium.make_vec(SOLO, count, mode, rules=RULES, max_episode_steps=30)
        info, total = envs.reset(seed=1)[1], 0
        for _ in range(150):
            herds, *_, info = envs.step(some_actions(info["action_mask"], random))
            total += int((herds @ np.arange(1, 9)).sum() + info["action_mask"].sum())
        totals.append(total)
    assert totals == [1295, 1503, 7932]


@pytest.mark.parametrize(("limit", "ends"), [(None, [1_000]), (-1, [])])
def test_a_vector_reads_its_limit_as_make_does(limit, ends):
    envs = gymnasium.make_vec(SOLO, 1, max_episode_steps=limit)
    envs.reset(seed=0)
    assert [step for step in range(1, 1_002) if envs.step([0])[3][0]] == ends
