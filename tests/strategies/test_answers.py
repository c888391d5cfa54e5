"""What a strategy may answer: False for no exchange, and to `evaluate` the same each time."""

import itertools
import random

import numpy as np
import pytest

import superfarmer_math as sf
from superfarmer_math import Exchange, Herd, Rules, StrategyError, evaluate

SMALL = Rules(stock="8 rabbits, 2 sheep", goal="1 rabbit, 2 sheep")
SHEEP = Exchange("6 rabbits", "1 sheep")


def plain(herd):
    return SHEEP if herd.rabbit >= 6 and herd.sheep < 2 else None


@pytest.mark.parametrize("truth", [bool, np.bool_])
@pytest.mark.usefixtures("few_repeats")
def test_false_means_no_exchange(truth, tmp_path):
    def terse(herd):
        return truth(herd.rabbit >= 6 and herd.sheep < 2) and SHEEP

    def everywhere(strategy):
        class Seated(sf.table.Player):
            def choose_exchange(self, table):
                return strategy(table.herd)

        play = evaluate(strategy, SMALL)
        yield play.exact(), play(Herd()), play.chain().expected_exchanges()
        for player, games in (strategy, 5), (strategy, 200), (Seated(), 5):
            yield sf.simulate([player], SMALL, games=games, seed=1).lengths.tolist()
        sf.export.strategy_csv(play, tmp_path / "play.csv")
        yield (tmp_path / "play.csv").read_text()
        axes = sf.plots.exchange_map(strategy, rules=SMALL)
        yield [text.get_text() for text in axes.get_legend().get_texts()]

    assert list(everywhere(terse)) == list(everywhere(plain))


def test_a_draw_between_two_strategies_is_refused():
    chance, ready = random.Random(1), [sf.strategies.sheep_first, sf.strategies.rabbit_farm]
    with pytest.raises(StrategyError, match=r"For the herd Herd\(.*asked again.*random.*simulate"):
        evaluate(lambda herd: chance.choice(ready)(herd))


@pytest.mark.parametrize("seed", range(10))
def test_wavering_at_a_single_herd_is_found(seed):
    chance = random.Random(seed)
    with pytest.raises(StrategyError, match=r"Herd\(rabbit=6\).*6 rabbits for 1 sheep"):
        evaluate(lambda herd: (herd != Herd(6) or chance.random() < 0.5) and plain(herd), SMALL)


@pytest.mark.parametrize("period", range(2, 8))
def test_a_strategy_that_counts_its_calls_is_refused(period):
    calls = itertools.count()
    with pytest.raises(StrategyError, match="asked again"):
        evaluate(lambda herd: next(calls) % period > 0 and plain(herd), SMALL)


def test_a_random_joker_is_refused():
    chance = random.Random(1)

    def joker(herd, blue, orange):
        return chance.choice([None, "rabbit"]) if "rabbit" in (blue, orange) else None

    with pytest.raises(StrategyError, match=r"joker function returned .* asked again"):
        evaluate(plain, SMALL.replace(badger=True, goal="4 rabbits, 2 sheep"), joker=joker)


def test_herds_met_later_are_asked_again_until_they_pass():
    chance, rules = random.Random(1), SMALL.replace(stock="8 rabbits, 2 sheep, 1 horse")
    play = evaluate(lambda herd: (not herd.horse or chance.random() < 0.5) and plain(herd), rules)
    for _ in range(2):
        with pytest.raises(StrategyError, match=r"horse=1.*asked again"):
            play.bounds("1 horse")
