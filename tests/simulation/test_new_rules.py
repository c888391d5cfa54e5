"""Every kind of player under a limit on holding, and with several exchanges a turn."""

import pytest
from hypothesis import assume, given, settings
from scipy import stats

import superfarmer_math as sf
from superfarmer_math import Exchange, Herd, Rules, Table, simulate
from superfarmer_math.multiplayer.solved_players import Solved
from superfarmer_math.table import Monopolist, Offer, Player, Trader
from tests.random_rules import small_rules
from tests.simulation.test_simulation_paths import ByTheBook

SHORT = Rules(stock="14 rabbits, 4 sheep, 2 pigs, 2 small dogs", goal="1 rabbit, 2 sheep, 1 pig")
SHEEP, TWO_SHEEP = Exchange("6 rabbits", "1 sheep"), Exchange("12 rabbits", "2 sheep")
PRINTED = SHORT.replace(exchanges="printed", stock={"sheep": 6})
RICH = ["4 sheep", "14 rabbits"]
BOTH = pytest.mark.parametrize("limit", [2, "any"])


def idle(herd):
    return None


class Willing(Player):
    def accepts(self, table, offer):
        return True


@BOTH
def test_one_player_agrees_with_the_exact_mean(solved, limit):
    best = solved(SHORT.replace(exchanges_per_turn=limit, hold_at_most="1 small dog"))
    lengths = simulate([best], games=250, seed=1).lengths
    assert abs(lengths.mean() - best.expected_turns()) < 3 * stats.sem(lengths)


@settings(max_examples=settings().max_examples // 2)
@given(small_rules(max_herds=120, holding=True, several=True))
def test_solved_players_keep_to_any_rules_and_a_solution_does_what_it_advises(rules):
    assume(not rules.start)
    best, options = sf.solve(rules, threads=1), {"games": 2, "seed": 1, "turn_limit": 8}
    runs = [simulate([each] * 2, rules, **options) for each in (best, ByTheBook(best))]
    assert runs[0] == runs[1] == simulate([Monopolist(best, greed=0), Trader(best)], **options)
    assert runs[0].game(1).record == runs[1].game(1).record
    end = simulate([Trader(best), Monopolist(best), Trader(best)], **options).game(1)
    assert end.opening.replay(end.record) == end


@pytest.mark.parametrize("limit", [1, 2])
def test_traders_trade_and_every_game_replays(solved, limit):
    best = solved(PRINTED.replace(exchanges_per_turn=limit, hold_at_most="4 sheep"))
    players = [Trader(best), Trader(best), Monopolist(best), sf.strategies.sheep_first]
    result = simulate(players, games=4, seed=1, turn_limit=25, herds=[*RICH, {}, {}])
    assert result.trades > 0
    for end in map(result.game, range(4)):
        assert end.opening.replay(end.record) == end
        assert all(best.rules.box.holds(move.after) for move in end.record)


def test_a_trader_follows_a_trade_with_the_exchanges_that_are_left(solved):
    best = solved(PRINTED.replace(exchanges_per_turn=2))
    table = Table(2, best.rules, herds=["5 sheep", "14 rabbits, 1 sheep"])
    assert table.exchange(Solved(best).choose_exchange(table)).winner is None
    result = simulate([Trader(best), Willing()], games=1, herds=table.herds, turn_limit=1)
    (move,) = result.game(0).record
    assert (result.trades, move.after, move.dice) == (1, Herd(6, 2, 1), None)


@BOTH
def test_a_net_is_made_whole_or_not_at_all_and_only_a_strategy_may_ask_in_vain(limit):
    class Greedy(Player):
        def choose_exchange(self, table):
            return TWO_SHEEP

    def first_move(player, other):
        rules, herds = SHORT.replace(exchanges_per_turn=limit), ["12 rabbits", other]
        return simulate([player, idle], rules, games=1, herds=herds, turn_limit=1).game(0).record[0]

    for player in lambda herd: TWO_SHEEP, lambda herd: Herd(sheep=2), Greedy():
        assert first_move(player, "nothing").exchange == TWO_SHEEP
    assert first_move(lambda herd: TWO_SHEEP, "3 sheep").exchange is None
    with pytest.raises(sf.StrategyError, match=r"Seat 0 \(Greedy\).*not cut"):
        first_move(Greedy(), "3 sheep")
    with pytest.raises(sf.StrategyError, match="Nor is it the net"):
        first_move(lambda herd: Exchange("1 rabbit", "1 pig"), "nothing")


@pytest.mark.parametrize(("limit", "trades"), [(1, 1), (2, 2), (3, 3), ("any", 3)])
def test_each_trade_counts_as_an_exchange_and_a_circle_of_them_ends(limit, trades):
    class Restless(Player):
        def choose_exchange(self, table):
            return Offer(SHEEP if table.herd.rabbit else Exchange("1 sheep", "6 rabbits"), to=1)

    rules, herds = SHORT.replace(exchanges_per_turn=limit), ["12 rabbits", "2 sheep"]
    assert (
        simulate([Restless(), Willing()], rules, games=1, herds=herds, turn_limit=1).trades
        == trades
    )


def test_a_match_with_both_rules(solved):
    best = solved(SHORT.replace(exchanges_per_turn=2, hold_at_most="1 small dog"))
    result = sf.match(best, [sf.strategies.sheep_first], games=200, seed=1, turn_limit=10)
    assert result.standings[0].wins > result.standings[1].wins
