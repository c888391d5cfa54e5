import io
import math

import networkx as nx
import pytest
from hypothesis import assume, given

from superfarmer_math import Herd, NoAnswer, Rules, TooLarge, evaluate, strategies
from superfarmer_math.chain import graph as graphs
from tests.random_play import FEWER, chain_of, is_won, never_exchange, plays, states_of


@pytest.fixture(scope="module")
def chain():
    rules = Rules(stock=Herd(12, 2, 1), goal=Herd(sheep=2))
    return evaluate(lambda herd: strategies.buy(rules, herd, "sheep", ["rabbit"]), rules).chain()


def test_the_graph_is_the_matrix(chain):
    graph = chain.to_networkx()
    assert tuple(graph) == chain.states
    assert abs(nx.to_scipy_sparse_array(graph) - chain.to_scipy()).max() == 0
    ends = {herd for part in nx.attracting_components(graph) for herd in part}
    assert ends == {herd for herd, won in graph.nodes(data="won") if won}
    assert [herd for herd, start in graph.nodes(data="is_start") if start] == [Herd()]
    assert sum(nx.pagerank(graph).values()) == pytest.approx(1)
    assert graph.edges[Herd(7), Herd(2, 1)]["exchange"] == "6 rabbits for 1 sheep"


def test_graphml_keeps_everything(chain):
    graph, file = chain.to_networkx(), io.BytesIO()
    nx.write_graphml(graph, file)
    back = nx.relabel_nodes(nx.parse_graphml(file.getvalue().decode()), Herd.parse)
    assert dict(back.nodes) == dict(graph.nodes)
    assert dict(back.edges) == dict(graph.edges)


@FEWER
@given(plays(max_herds=40))
def test_gexf_keeps_everything(play):
    chain, file = chain_of(play), io.BytesIO()
    graph = chain.to_networkx()
    nx.write_gexf(chain.to_networkx(), file)
    assert list(graph) == states_of(chain)
    back = nx.read_gexf(io.BytesIO(file.getvalue()))
    back = nx.relabel_nodes(back, {str(node): node for node in graph})
    for _, facts in back.nodes(data=True):
        del facts["label"]
    for *_, facts in back.edges(data=True):
        del facts["id"]
    assert dict(back.nodes) == dict(graph.nodes)
    assert dict(back.edges) == dict(graph.edges)


def assert_can_be_played(rules, game):
    herd = rules.start
    for number, turn in enumerate(game, 1):
        assert (turn.turn, turn.herd) == (number, herd)
        herd = rules.after_exchange(herd, turn.exchange)
        if turn.dice:
            in_pairs = turn.joker if turn.joker in turn.dice else None
            results = [rules.after_roll(herd, *turn.dice, joker=in_pairs)]
            if turn.joker:
                results.append(rules.after_roll(herd, *turn.dice))
            assert turn.after in results
        else:
            assert turn.after == herd
        herd = turn.after
    assert rules.has_won(herd) or rules.has_won(herd + Herd(**{game[-1].joker: 1}))


@FEWER
@given(plays(max_herds=150))
def test_the_quickest_and_the_likeliest_win(play):
    chain = chain_of(play)
    assume(chain.chance_of_winning())
    quickest, likeliest, graph = chain.quickest_win(), chain.likeliest_win(), chain.to_networkx()
    assert_can_be_played(play.rules, quickest)
    assert_can_be_played(play.rules, likeliest)
    assert len(quickest) == chain.turns().support()[0]
    assert 0 < quickest.chance <= likeliest.chance * (1 + 1e-9)
    surprises = nx.shortest_path_length(graph, play.rules.start, weight="surprise")
    least = min(surprise for herd, surprise in surprises.items() if is_won(play.rules, herd))
    assert likeliest.chance == pytest.approx(math.exp(-least))


def test_a_game_reads_as_turns():
    chain = evaluate(never_exchange, Rules(goal=Herd(1), stock=Herd(1))).chain()
    assert repr(chain.quickest_win()).splitlines() == [
        "Turn 1: roll rabbit and rabbit. Now 1 rabbit.",
        "Won in turn 1, with chance 0.25.",
    ]


def test_refusals(chain, monkeypatch):
    with pytest.raises(NoAnswer, match="never wins"):
        evaluate(never_exchange, Rules(stock=Herd(3))).chain().likeliest_win()
    monkeypatch.setattr(graphs, "MAX_GRAPH_HERDS", 5)
    with pytest.raises(TooLarge, match="to_scipy"):
        chain.to_networkx()
