"""Matches: rotated seats on the same dice, and paired differences."""

import numpy as np
import pytest
from scipy import stats

import superfarmer_math as sf
from superfarmer_math.multiplayer.solved_players import Solved
from superfarmer_math.simulation.results import columns

RULES = sf.Rules(stock=sf.Herd(20, 8, 6, 4, 4, 2, 1))
FARM = sf.strategies.rabbit_farm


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
