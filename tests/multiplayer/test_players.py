"""The seated solution, the trader and the monopolist."""

import pickle

import pytest

import superfarmer_math as sf
from superfarmer_math import BadInput, Exchange, Herd, Rules, Table, simulate
from superfarmer_math.multiplayer.solved_players import Solved
from superfarmer_math.table import Monopolist, Offer, Player, Trader

SMALL = Herd(20, 8, 6, 4, 4, 2, 1)
SHORT = Rules(stock="12 rabbits, 3 sheep, 2 pigs, 2 small dogs", goal=Herd(1, 1, 1))
RABBITS = Exchange("1 sheep", "6 rabbits")


def test_a_solution_takes_the_best_that_the_stock_allows(classic):
    table = Table(2, herds=["6 rabbits, 1 pig", "4 small dogs"])
    choice = Solved(classic).choose_exchange(table)
    assert choice == classic.best_exchange(table.herd, others=table.others)
    assert choice != classic.best_exchange(table.herd)


def test_a_solution_plays_only_its_own_rules(classic, solved):
    with pytest.raises(BadInput, match=r"Seat 0, before turn 1: .*Solve the table's rules"):
        simulate([classic], Rules.preset("dynamic"))
    rules = Rules(stock=SMALL)
    assert simulate([solved(rules)] * 2, games=1).rules == rules


def test_a_trader_turns_to_a_player_when_the_stock_is_out(classic):
    trader = Trader(classic)
    assert not isinstance(trader.choose_exchange(Table(2, herds=["2 sheep", "9 rabbits"])), Offer)
    table = Table(2, herds=["2 sheep", "60 rabbits"])
    offer = trader.choose_exchange(table)
    assert offer == Offer(RABBITS, to=1)
    assert trader.accepts(table, offer)
    assert not isinstance(trader.choose_exchange(table.offer(offer, accepted=False)), Offer)


def test_a_trader_refuses_a_loss_and_a_trade_that_wins_for_the_other(classic):
    trader = Trader(classic)
    assert not trader.accepts(Table(2, herds=["1 sheep", "6 rabbits"]), Offer(RABBITS, 1))
    about_to_win = Table(2, herds=["2 sheep, 1 pig, 1 cow, 1 horse", "60 rabbits"])
    assert not trader.accepts(about_to_win, Offer(RABBITS, 1))


@pytest.mark.parametrize("preset", ["classic", "dynamic", "badger", "badger_fast"])
def test_every_trade_of_traders_helps_both_and_replays(solved, preset):
    best = solved(Rules.preset(preset).replace(stock=SMALL))
    result = simulate([Trader(best), Trader(best), best], games=12, seed=1, turn_limit=60)
    assert result.trades > 0
    for number in range(12):
        end = result.game(number)
        table = end.opening
        for move in end.record:
            if (partner := move.partner) is not None:
                assert 2 not in (move.seat, partner)
                before = table.herds[partner]
                after = before - move.exchange.get + move.exchange.give
                assert best.expected_turns(after) < best.expected_turns(before)
            table = table.replay([move])
        assert table == end


@pytest.mark.parametrize(
    "changes",
    [
        {"exchanges": "printed"},
        {"exchanges": "one_kind", "multiples": True},
        {"exchanges": ["5 rabbits for 1 sheep", "1 sheep for 5 rabbits", "3 rabbits for 1 pig"]},
    ],
)
def test_trades_keep_to_house_exchanges(solved, changes):
    rules = Rules(stock=Herd(12, 4, 3, 0, 0, 1, 0), goal="1 rabbit, 2 sheep, 1 pig", **changes)
    best, rich = solved(rules), rules.replace(stock=SMALL)
    players = [Trader(best), Trader(best), Monopolist(best)]
    herds = ["3 sheep", "12 rabbits", "nothing"]
    result = simulate(players, games=10, seed=1, turn_limit=30, herds=herds)
    assert result.trades > 0
    for number in range(10):
        for move in result.game(number).record:
            if made := move.exchange:
                assert made in rich.legal_exchanges(made.give)
                if move.partner is not None:
                    assert Exchange(made.get, made.give) in rich.legal_exchanges(made.get)


def test_a_trade_needs_its_reverse_listed(solved):
    rules = Rules(stock=Herd(6, 2), goal="1 rabbit, 1 sheep", exchanges=[RABBITS])
    table = Table(2, rules, herds=["2 sheep", "6 rabbits"])
    assert table.legal_offers() == []
    assert Trader(solved(rules)).choose_exchange(table) is None
    with pytest.raises(BadInput, match="For seat 1, 6 rabbits for 1 sheep"):
        table.offer(Offer(RABBITS, 1), accepted=True)


def test_a_trader_whom_nobody_answers_and_a_modest_monopolist_play_as_the_solution(classic):
    players = [Trader(classic), Monopolist(classic, greed=0), classic]
    assert simulate(players, games=30, seed=1) == simulate([classic] * 3, games=30, seed=1)


def test_a_monopolist_hoards_but_takes_a_win(classic):
    monopolist = Monopolist(classic, "rabbit", greed=100)
    table = Table(2, herds=["45 rabbits, 1 pig", "nothing"])
    assert classic.best_exchange(table.herd).give.rabbit > 0
    assert monopolist.choose_exchange(table) == Exchange("1 pig", "12 rabbits")
    table = Table(2, herds=["50 rabbits, 1 sheep, 1 pig, 1 horse", "nothing"])
    assert table.exchange(monopolist.choose_exchange(table)).winner == 0


@pytest.mark.parametrize("limit", [1, 2])
def test_a_plan_for_the_fewest_turns_plays_as_the_solution_does(solved, limit):
    rules = SHORT.replace(exchanges_per_turn=limit, hold_at_most="1 small dog")
    plan, options = (
        sf.optimize(rules, sf.aims.cost()),
        {"games": 200 if limit == 1 else 10, "seed": 1},
    )
    result = simulate([plan] * 3, **options)
    assert result == simulate([solved(rules)] * 3, **options) and result.ran_short.value > 0
    assert result.players[0] == "Plan"
    with pytest.raises(BadInput, match="Solve the table's rules"):
        simulate([plan], Rules())


@pytest.mark.slow
def test_a_wary_plan_plays_alike_on_both_paths_and_alone_takes_its_own_turns():
    plan = sf.optimize(SHORT.replace(badger=True), sf.aims.unraided())
    result = simulate([plan, plan, lambda herd: None], games=200, seed=1, turn_limit=20)
    again = simulate([plan, plan, Player()], games=10, seed=1, turn_limit=20)
    assert all(result.game(number).record == again.game(number).record for number in range(10))
    mean = simulate([plan], games=400, seed=1).mean_length
    assert mean.low < plan.turns().mean() < mean.high


def test_players_can_be_pickled_after_play(solved):
    players = [Trader(solved(Rules(stock=SMALL)))] * 2
    result = simulate(players, games=3, seed=1)
    assert pickle.loads(pickle.dumps(result)).game(1) == result.game(1)


def test_bad_input(classic):
    with pytest.raises(BadInput, match="Expected a Solution"):
        Trader(Rules())
    with pytest.raises(BadInput, match="Did you mean 'horse'"):
        Monopolist(classic, "hors")
    with pytest.raises(BadInput, match="greed"):
        Monopolist(classic, greed=-1)
