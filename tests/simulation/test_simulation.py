"""`simulate`, `match` and their results."""

import math
import os
import pickle
import statistics
import subprocess
import sys

import numpy as np
import pandas
import pytest
from scipy import stats

import superfarmer_math as sf
from superfarmer_math import BadInput, Exchange, Herd, Rules, StrategyError, simulate
from superfarmer_math.multiplayer.solved_players import Solved
from superfarmer_math.simulation import results
from superfarmer_math.simulation.results import columns
from superfarmer_math.simulation.workers import FEWEST_ON_ARRAYS
from superfarmer_math.table import Offer, Player

FARM = sf.strategies.rabbit_farm
QUICK = Rules(goal="2 rabbits, 1 sheep")
SHEEP = Exchange("6 rabbits", "1 sheep")


def buy_a_sheep(herd):
    if herd.sheep >= 3:
        return Exchange("1 sheep", "6 rabbits")
    return SHEEP if herd.rabbit >= 8 else None


@pytest.mark.slow
def test_one_player_agrees_with_the_exact_distribution(classic):
    result, exact = simulate([classic], games=30_000, seed=1), classic.turns()
    assert result.wins == (30_000,)
    assert result.mean_length.low < exact.mean() < result.mean_length.high
    edges = np.array([*range(10, 90, 2), math.inf])
    seen = np.bincount(np.searchsorted(edges, result.lengths))
    assert stats.chisquare(seen, np.diff(exact.cdf(edges), prepend=0) * 30_000).pvalue > 0.001


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["badger", "badger_fast"])
def test_one_player_with_the_badger_agrees_too(solved, preset):
    best = solved(Rules.preset(preset).replace(stock=Herd(20, 8, 6, 4, 4, 2, 1)))
    lengths = simulate([best], games=10_000, seed=1).lengths
    assert abs(lengths.mean() - best.expected_turns()) < 3.5 * stats.sem(lengths)


@pytest.mark.slow
def test_with_a_stock_that_never_runs_short_the_seats_agree_with_the_race():
    def eager(herd):
        if herd.sheep >= 2:
            return Exchange("1 sheep", "6 rabbits")
        return SHEEP if herd.rabbit >= 6 else None

    rules, players = QUICK.replace(stock=Herd(120, 60)), [eager, buy_a_sheep, eager]
    rules = rules.replace(
        blue_die={"rabbit": 3, "sheep": 1}, orange_die={"rabbit": 2, "sheep": 1, "fox": 1}
    )
    result = simulate(players, rules, games=20_000, seed=2, play_on=False)
    race = sf.race([sf.evaluate(player, rules).turns() for player in players])
    assert result.ran_short.value == 0
    assert stats.chisquare(result.wins, np.array(race.chances) * 20_000).pvalue > 0.001
    assert abs(result.lengths.mean() - race.length.mean()) < 3.5 * stats.sem(result.lengths)


def test_workers_and_paths_do_not_change_the_result(classic, monkeypatch):
    monkeypatch.setattr("superfarmer_math.simulation.workers._ASKING_BATCH", 70)
    monkeypatch.setattr("superfarmer_math.simulation.workers._SOLVED_BATCH", 70)
    for players in ([classic, classic], [lambda herd: FARM(herd), classic]):
        results = []
        for fewest in (1, 1000):
            monkeypatch.setattr("superfarmer_math.simulation.workers.FEWEST_ON_ARRAYS", fewest)
            results += [simulate(players, games=100, seed=3, workers=count) for count in (1, 3)]
        assert all(result == results[0] for result in results)
        assert simulate(players, games=100, seed=4) != results[0]


def test_a_drawn_seed_is_shown_and_repeats_the_run():
    result = simulate([buy_a_sheep] * 2, QUICK, games=20)
    assert f"20 sampled games (seed {result.seed})" in repr(result)
    assert simulate([buy_a_sheep] * 2, QUICK, games=20, seed=result.seed) == result


@pytest.mark.slow
def test_the_results_are_those_of_the_games():
    result = simulate([FARM] * 3, games=200, seed=1, turn_limit=30)
    tables = [result.game(number) for number in range(200)]
    assert 0 < result.unfinished == sum(table.winner is None for table in tables) < 200
    assert result.wins == tuple(sum(t.winner == seat for t in tables) for seat in range(3))
    assert result.win_shares[1].value == result.wins[1] / 200
    firsts = [next((m.turn for m in table.record if m.finished), None) for table in tables]
    assert result.lengths.tolist() == [turn for turn in firsts if turn]
    for row in result.places:
        places = [t.places.index(row.seat) + 1 if row.seat in t.places else None for t in tables]
        assert row.games == places.count(row.place)
    assert pandas.DataFrame(result.places).groupby("seat").games.sum().tolist() == [200] * 3
    assert tables[7].opening.replay(tables[7].record) == tables[7]


@pytest.mark.parametrize("games", [3, 300])
def test_players_who_block_each_other_are_counted_as_unfinished(games):
    rules = Rules(blue_die={"rabbit": 1}, orange_die={"rabbit": 1})
    herds = ["60 rabbits", "1 sheep"]
    players = [lambda herd: None, lambda herd: Exchange("1 sheep", "6 rabbits")]
    result = simulate(players, rules, games=games, seed=1, turn_limit=5, herds=herds)
    assert (result.unfinished, result.wins, len(result.lengths)) == (games, (0, 0), 0)
    assert result.game(0).herds == (Herd(rabbit=60), Herd(sheep=1))
    assert result.shortages[0].times_per_game == 15
    assert [row.games for row in result.shortages] == [games, 0, 0, 0, 0, 0, 0]
    assert f"Unfinished after 5 turns: {games}" in repr(result)


@pytest.mark.parametrize("count", [0, 1, 37, 100])
def test_intervals(count):
    expected = stats.binomtest(count, 100).proportion_ci()
    assert results.columns(results.estimate_share(count, 100)) == pytest.approx(
        (count / 100, *expected)
    )
    samples = np.array([100, 110, 120, 100 + count])
    expected = stats.ttest_1samp(samples, 0).confidence_interval()
    assert results.columns(results.estimate_mean(samples))[1:] == pytest.approx(tuple(expected))


@pytest.mark.parametrize(("games", "workers"), [(5, 1), (120, 2), (300, 1)])
@pytest.mark.parametrize(
    ("strategy", "cause"),
    [
        (lambda herd: 1 / 0, "ZeroDivisionError"),
        (lambda herd: "1 sheep", "neither an Exchange nor None"),
        (lambda herd: SHEEP, "more than the player holds"),
        (lambda herd: Exchange("12 rabbits", "2 sheep"), "several for several"),
        (lambda herd: Exchange(Herd(), Herd()), "empty side"),
    ],
)
def test_a_faulty_strategy_is_named(strategy, cause, games, workers):
    with pytest.raises(StrategyError, match=f"Seat 1 .*turn 1 of game 0 with seed 9.*{cause}"):
        simulate([FARM, strategy], games=games, seed=9, workers=workers)


@pytest.mark.parametrize("games", [5, 300])
def test_a_strategy_may_choose_its_joker(games):
    def keen(herd):
        return None

    rules = Rules(badger=True, start="1 badger", goal="1 cow", joker="pairs")
    rules = rules.replace(blue_die={"cow": 1})
    assert simulate([keen], rules, games=games, turn_limit=1).unfinished == 0
    keen.best_joker = lambda herd, blue, orange: None
    assert simulate([keen], rules, games=games, turn_limit=1).unfinished == games
    keen.best_joker = lambda herd, blue, orange: "fox"
    with pytest.raises(StrategyError, match=r"Seat 0 \(keen\), turn 1.*joker"):
        simulate([keen], rules, games=games)


class Offering(Player):
    def choose_exchange(self, table):
        return Offer(SHEEP, to=1)


def test_an_illegal_offer_and_a_faulty_answer_are_named():
    class Grumpy(Player):
        def accepts(self, table, offer):
            raise KeyError("no")

    with pytest.raises(StrategyError, match=r"Seat 0 \(Offering\), turn 1.*Illegal offer"):
        simulate([Offering(), Player()], games=1)
    with pytest.raises(StrategyError, match=r"Seat 1 \(Grumpy\), turn 1.*KeyError") as caught:
        simulate([Offering(), Grumpy()], games=1, herds=["6 rabbits", "1 sheep"])
    assert isinstance(caught.value.__cause__, KeyError)


@pytest.mark.parametrize("agrees", [False, True])
def test_no_trade_without_consent(agrees):
    class Partner(Player):
        def accepts(self, table, offer):
            return agrees

    herds = ["6 rabbits", "1 sheep"]
    result = simulate([Offering(), Partner()], games=1, turn_limit=1, herds=herds)
    move = result.game(0).record[0]
    assert result.trades == agrees
    assert (move.partner, move.refused) == ((1, ()) if agrees else (None, (Offer(SHEEP, 1),)))


@pytest.mark.parametrize(
    ("players", "keywords", "message"),
    [
        ([], {}, "2 to 6 players"),
        ([FARM] * 7, {}, "2 to 6 players"),
        (FARM, {}, "list with one player"),
        ([FARM, "card"], {}, "Seat 1 needs a strategy"),
        ([Player], {}, r"Write Player\("),
        ([FARM], {"games": 0}, "at least 1"),
        ([FARM], {"games": 10**9}, "past the limit"),
        ([FARM], {"seed": -1}, "seed"),
        ([FARM], {"workers": 0}, "workers"),
        ([FARM] * 3, {"rules": Rules(start="1 big dog")}, "Seat 2, before turn 1.*3 big dogs"),
    ],
)
def test_bad_input(players, keywords, message):
    with pytest.raises(BadInput, match=message):
        simulate(players, **keywords)


def test_plain_strategies_need_no_numba():
    code = (
        "import sys, superfarmer_math as sf\n"
        "sf.simulate([lambda herd: None] * 2, games=200, turn_limit=2)\n"
        "assert not {'numba', 'sympy', 'networkx'} & set(sys.modules)"
    )
    root = os.path.dirname(os.path.dirname(sf.__file__))
    subprocess.run([sys.executable, "-c", code], check=True, cwd=root)


def test_an_estimate_keeps_its_interval_in_a_format_and_is_a_float():
    share = sf.Estimate(0.5, 0.25, 0.75)
    assert f"{share:.0%}" == "50% (sampled, 95% interval 25% to 75%)"
    assert str(share) == "0.5000 (sampled, 95% interval 0.2500 to 0.7500)"
    assert (
        repr([share.value, share - 1, 100 * share, sum([share, share])]) == "[0.5, -0.5, 50.0, 1.0]"
    )
    assert (pandas.Series([1.0, 2.0]) - share).tolist() == [0.5, 1.5]


@pytest.mark.parametrize("games", [10, 100])
def test_an_estimate_is_pickled_whole(games):
    mean = results.estimate_mean(np.arange(games))
    assert repr(pickle.loads(pickle.dumps(mean))) == repr(mean)


def test_a_generator_gives_the_seed_that_the_result_shows():
    one, two = (simulate([FARM], games=5, seed=np.random.default_rng(1)) for _ in range(2))
    assert one == two == simulate([FARM], games=5, seed=one.seed)


@pytest.mark.parametrize("games", [2, 10, 30, 99, 100, 300])
def test_a_mean_covers_as_it_says_or_is_marked_as_approximate(games):
    runs = np.random.default_rng(1).geometric(1 / 4, (2000, games))
    means = [results.estimate_mean(lengths) for lengths in runs]
    assert games < 100 or np.mean([mean.low <= 4 <= mean.high for mean in means]) > 0.93
    result = simulate([lambda herd: None], Rules(stock="1 rabbit", goal="1 rabbit"), games=games)
    assert result.mean_length.approximate == ("approximate" in repr(result)) == (games < 100)
    assert not result.ran_short.approximate


@pytest.mark.parametrize("games", [40, FEWEST_ON_ARRAYS])
@pytest.mark.parametrize("wavering", ["exchange", "joker"])
def test_a_replay_is_the_same_game_or_an_error(games, wavering):
    """After the run, the player changes one habit, often with no effect on the game's result."""
    rules, changed = QUICK.replace(badger=True, goal="9 rabbits, 1 sheep"), set()

    def player(herd):
        return herd.rabbit >= 6 + ("exchange" in changed) and SHEEP

    player.best_joker = lambda herd, *dice: (
        "rabbit" if "rabbit" in dice and "joker" not in changed else None
    )
    result = simulate([player], rules, games=games, seed=1)
    records = [result.game(number).record for number in range(40)]
    changed.add(wavering)
    others, same = simulate([player], rules, games=40, seed=1), 0
    for number, record in enumerate(records):
        if others.game(number).record == record:
            same += result.game(number).record == record
        else:
            with pytest.raises(StrategyError, match=f"Game {number} cannot be replayed.*random"):
                result.game(number)
    assert 0 < same < 40


def test_a_replay_with_other_refused_offers_is_an_error():
    class Hopeful(Player):
        offers = True

        def choose_exchange(self, table):
            return self.offers and table.turn == 1 and Offer(SHEEP, to=1)

    result = simulate(
        [hopeful := Hopeful(), Player()], QUICK, games=1, herds=["6 rabbits", "1 sheep"]
    )
    assert result.game(0).record[0].refused
    hopeful.offers = False
    with pytest.raises(StrategyError, match="cannot be replayed"):
        result.game(0)


def test_what_a_player_prepares_when_first_asked_is_inherited_by_the_workers():
    """So it is with a compiled kernel."""
    prepared_in = []

    def lazy(herd):
        prepared_in.append(os.getpid())
        assert prepared_in[0] == parent

    parent = os.getpid()
    simulate([lazy], games=100, turn_limit=2, workers=2)
    assert 0 < len(prepared_in) < 100 or sys.platform != "linux"


@pytest.mark.parametrize("games", [40, 2000])
def test_unfinished_games_count_at_the_limit_and_leave_the_mean_open_above(games):
    """A turn brings the first rabbit with the chance 1/4, so the true mean is 4."""
    result = simulate(
        [lambda herd: None], Rules(goal="1 rabbit"), games=games, seed=1, turn_limit=3
    )
    mean = result.mean_length
    assert mean.value == (result.lengths.sum() + 3 * result.unfinished) / games
    assert mean.low < 1 + 3 / 4 + 9 / 16 < 4 < mean.high == math.inf
    assert mean.approximate == (games < 100)
    assert f"first win: at least {mean}" in repr(result)


def test_games_that_are_all_unfinished_last_at_least_the_limit():
    mean = simulate([lambda herd: None], games=200, seed=1, turn_limit=5).mean_length
    assert 4.9 < mean.low < mean.value == 5 < mean.high == math.inf


RULES = sf.Rules(stock=sf.Herd(20, 8, 6, 4, 4, 2, 1))


def idle(herd):
    return None


@pytest.fixture(scope="module")
def best(solved):
    return solved(RULES)


def test_a_match_is_the_rotations_with_an_interval_over_the_deals(best):
    options = {"seed": 3, "turn_limit": 40}
    result = sf.match(best, [FARM, idle], games=601, **options)
    line_ups = [best, FARM, idle], [idle, best, FARM], [FARM, idle, best]
    runs = [sf.simulate(each, games=201, **options) for each in line_ups]
    deals = np.mean([run.winners == seat for seat, run in enumerate(runs)], axis=0)
    interval = stats.ttest_1samp(deals, 0).confidence_interval()
    assert (result.games, result.deals) == (603, 201)
    assert columns(result.share) == pytest.approx((deals.mean(), *interval))
    assert 0 < result.unfinished == 603 - sum(row.wins for row in result.standings)
    assert [row.player for row in result.standings] == ["Solution", "rabbit_farm", "idle"]


def test_equal_players_share_equally_whatever_the_seed(best):
    result = sf.match(best, [best] * 3, games=40)
    assert result.share.value == (1 - result.unfinished / 40) / 4


def test_a_paired_difference_is_narrower_than_two_shares(best, solved):
    dogless = solved(RULES, never_get=("big_dog",))
    one, other = (sf.match(each, [best], games=800, seed=1) for each in (best, dogless))
    difference = other.minus(one)
    assert difference.value == pytest.approx(other.share.value - one.share.value)
    assert one.minus(other).high == pytest.approx(-difference.low)
    assert 0 < difference.high - difference.low < 2 * 1.96 * (0.5 / 800) ** 0.5


def test_never_winning_is_not_taken_for_certain():
    share = sf.match(idle, [idle], games=20, seed=1, turn_limit=2).share
    assert (share.value, share.low) == (0, 0)
    assert share.high > 0.3


def test_deals_that_all_end_alike_are_not_taken_for_certain(best):
    result = sf.match(best, [best], games=20, seed=1)
    unseen = 1 - 0.025 ** (1 / result.deals)
    assert columns(result.share) == pytest.approx((0.5, 0.5 - unseen / 2, 0.5 + unseen / 2))
    assert columns(result.minus(result)) == pytest.approx((0, -unseen, unseen))


def test_every_game_has_a_winner_and_a_length_in_order(best):
    run = sf.simulate([best, best], games=30, seed=2, turn_limit=25, play_on=False)
    assert 0 < run.unfinished < 30
    for number, (winner, turns) in enumerate(zip(run.winners, run.turns_played, strict=True)):
        game = run.game(number)
        assert (winner, turns) == ((game.winner, game.turn) if game.is_over else (-1, 25))


def test_the_array_path_shows_a_player_every_herd(best):
    seen = {}

    class Watcher(Solved):
        __module__ = Solved.__module__  # Only the library's own players are asked on arrays.

        def exchanges(self, at):
            if at.games[0] == 0:
                seen[at.turns[0]] = at.tables()[0].tolist(), at.is_open[0]
            return super().exchanges(at)

    last = sf.simulate([best, Watcher(best), best], games=200, seed=1).game(0)
    table = last.opening
    for move in last.record:
        if move.seat == 1:
            herds, is_open = seen.pop(move.turn)
            assert herds == [list(herd.counts) for herd in table.herds[1:] + table.herds[:1]]
            assert is_open == (table.winner is None)
        table = table.replay([move])
    assert not seen


def test_bad_matches(best):
    with pytest.raises(sf.BadInput, match="list of opponents"):
        sf.match(best, best)
    for count in 0, 6:
        with pytest.raises(sf.BadInput, match=f"1 to 5 opponents, not {count}"):
            sf.match(best, [best] * count)
    one, other = (sf.match(best, [best], games=2, seed=seed) for seed in (1, 2))
    with pytest.raises(sf.BadInput, match=r"same dice.*seed 1.*seed 2"):
        one.minus(other)
    with pytest.raises(sf.BadInput, match="Expected a Match"):
        one.minus(0.5)


def test_a_users_subclass_is_asked_whatever_it_calls_its_attributes(best):
    class Idle(sf.table.Trader):
        exchanges = 0

        def choose_exchange(self, table):
            return None

    assert not any(
        move.exchange
        for move in sf.simulate([Idle(best)], games=1, seed=1, turn_limit=50).game(0).record
    )


def test_statistics_of_estimates_are_plain_floats(best):
    length = sf.simulate([best], games=5, seed=1).mean_length
    assert statistics.mean([length, length]) == length
    assert type(statistics.mean([length, length])) is float
