"""The vectorised simulation, held to the referee's games for all rules and kinds of player."""

import functools

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats

import superfarmer_math as sf
from superfarmer_math import Exchange, Herd, Rules, Table, simulate
from superfarmer_math.game.exchange import all_exchanges
from superfarmer_math.multiplayer.solved_players import Solved
from superfarmer_math.simulation import referee
from superfarmer_math.simulation.dice import SeededDice, keys_of
from superfarmer_math.simulation.referee import Seat
from superfarmer_math.simulation.vectorised import VectorisedGames, fits_arrays
from superfarmer_math.strategies import batched, by_turn, mix
from superfarmer_math.table import Monopolist, Offer, Player, Trader
from tests.random_rules import small_rules

SMALL = Herd(20, 8, 6, 4, 4, 2, 1)


class ByTheBook(Player):
    """Asks a solution's public methods, which use no kernel of the table's."""

    def __init__(self, solution):
        self.solution = solution

    def choose_exchange(self, table):
        try:
            return self.solution.best_exchange(table.herd, others=table.others)
        except sf.NoAnswer:
            return None

    def choose_joker(self, table, blue, orange):
        return self.solution.best_joker(table.herd, blue, orange, others=table.others)


def whimsical(rules):
    """A solo strategy that asks for all sorts of things, whatever the stock has."""

    @functools.cache
    def strategy(herd):
        options = [None, *(each for each in all_exchanges(rules) if herd.holds(each.give))]
        return options[hash(herd) % len(options)]

    return strategy


def hold_together(players, rules, games, turn_limit, play_on=True, herds=None):
    herds = herds or (rules.start,) * len(players)
    books = [ByTheBook(each) if isinstance(each, sf.Solution) else each for each in players]
    fast, plain = (
        referee.Setup(rules, seats, herds, play_on, turn_limit, seed=5)
        for seats in (
            [Seat.of(number, player, rules, len(players)) for number, player in enumerate(players)],
            [Seat.of(number, player, rules, len(books)) for number, player in enumerate(books)],
        )
    )
    ends = [referee.one_game(plain, number) for number in range(3, 3 + games)]
    moves = [{(m.turn, m.seat): m for m in referee.frozen(end).record} for end in ends]
    assert fits_arrays(fast)
    vectorised, compared = VectorisedGames(fast, range(3, 3 + games)), 0
    for turn, seat in vectorised.turns():
        for game, table in zip(vectorised.rows, vectorised.tables.tolist(), strict=True):
            if move := moves[game].get((turn, seat)):
                compared += 1
                assert move.finished or Herd(*table[-1]) == move.after, move
    assert compared == sum(map(len, moves))
    assert vectorised.scores.tolist() == [list(referee.score_of(end)) for end in ends]
    for game, table in zip(vectorised.rows, vectorised.tables.tolist(), strict=True):
        assert ends[game].is_over or [Herd(*herd) for herd in table] == ends[game].herds
    assert referee.one_game(fast, 3).record == ends[0].record


@pytest.mark.slow
def test_four_solved_players_in_the_classic_game(classic):
    hold_together([classic] * 4, Rules(), games=25, turn_limit=300)


@pytest.mark.parametrize("preset", ["dynamic", "badger", "badger_fast"])
def test_the_other_editions(solved, preset):
    rules = Rules.preset(preset).replace(stock=SMALL)
    hold_together([solved(rules), whimsical(rules), solved(rules)], rules, games=8, turn_limit=60)


def test_solutions_with_restrictions_beside_a_ready_strategy(solved):
    rules = Rules(stock=SMALL)
    players = [solved(rules, never_get=("small_dog",)), sf.strategies.rabbit_farm, solved(rules)]
    hold_together(players, rules, games=6, turn_limit=60)


@settings(max_examples=max(settings().max_examples, 40))
@given(
    small_rules(holding=True), st.lists(st.integers(0, 2), min_size=1, max_size=4), st.booleans()
)
def test_any_house_rules(rules, kinds, play_on):
    assume(len(kinds) == 1 or not rules.start)
    solution = sf.solve(rules, threads=1)
    players = solution, whimsical(rules), Monopolist(solution, greed=3)
    hold_together([players[kind] for kind in kinds], rules, games=4, turn_limit=12, play_on=play_on)


def test_a_rabbit_that_the_stock_could_not_breed_is_not_lost_to_the_fox():
    rules = Rules(
        stock=Herd(rabbit=2),
        blue_die={"rabbit": 1},
        orange_die={"fox": 1},
        fox_leaves=1,
        predator_order="breed_first",
        badger=True,
    )
    herds = (Herd(rabbit=1),) * 2
    hold_together([lambda herd: None] * 2, rules, games=1, turn_limit=2, herds=herds)


def test_the_dice_are_fair_and_unrelated():
    from scipy import stats

    rules = Rules()
    seeded, keys = SeededDice(rules), keys_of(1, range(100_000))
    first, second = (seeded.outcomes(keys, np.array([at], np.uint64)) for at in (0, 1))
    chances = np.outer(list(rules.blue_die.values()), list(rules.orange_die.values())).ravel() / 144
    pairs = np.bincount(first * len(chances) + second, minlength=len(chances) ** 2)
    assert stats.chisquare(pairs, np.outer(chances, chances).ravel() * len(keys)).pvalue > 0.001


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
    with pytest.raises(sf.StrategyError, match=r"Seat 0 \(Greedy\).*what is there"):
        first_move(Greedy(), "3 sheep")
    with pytest.raises(sf.StrategyError, match="add up to it"):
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


RULES = Rules(stock=Herd(14, 4, 3, 0, 0, 1, 0), goal="1 rabbit, 1 sheep, 1 pig")
BADGER = RULES.replace(badger=True)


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
