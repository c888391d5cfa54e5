"""The plots draw the library's own numbers, and refuse what they cannot draw."""

import math
import subprocess
import sys

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from scipy import stats

import superfarmer_math as sf
from superfarmer_math.events import raid
from tests.chain.test_questions import RISKY, TINY
from tests.chain.test_questions import idle as idle_chain

QUICK = sf.Rules(stock=sf.Herd(rabbit=14, sheep=3, pig=2, small_dog=1), goal="1 rabbit, 1 pig")


def idle(herd):
    return None


@pytest.fixture
def best(solved):
    return solved(QUICK)


@pytest.fixture
def ax():
    return Figure(layout="constrained").add_subplot()


def legend_of(ax):
    ax.figure.draw_without_rendering()
    return [text.get_text() for text in ax.get_legend().get_texts()]


def cells_of(ax):
    """Each cell's label in the legend."""
    return {
        tuple(round(middle) for middle in path.vertices[:4].mean(axis=0)): label
        for label, squares in zip(legend_of(ax), ax.collections, strict=True)
        for path in squares.get_paths()
    }


def test_without_matplotlib_each_plot_says_what_to_install():
    script = """
import sys
sys.modules["matplotlib"] = None
import superfarmer_math as sf
plots = sf.plots
assert not {"numba", "scipy", "sympy", "networkx"} & set(sys.modules)
for name in plots.__all__:
    try:
        getattr(plots, name)(*[None] * (1 + (name == "mistakes")))
    except ImportError as error:
        print(isinstance(error, sf.SuperfarmerError), error)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    lines = run.stdout.splitlines()
    assert len(lines) == len(sf.plots.__all__)
    assert all(line.startswith("True") and 'pip install ".[plot]"' in line for line in lines)


def test_each_plot_draws_on_the_axes_given_or_on_a_new_figure(best):
    plots = [
        lambda **ax: sf.plots.lengths(best, **ax),
        lambda **ax: sf.plots.exchange_map(best, **ax),
        lambda **ax: sf.plots.mistakes(idle, best, **ax),
        lambda **ax: sf.plots.outcomes(QUICK, **ax),
        lambda **ax: sf.plots.mean_herds(best, **ax),
        lambda **ax: sf.plots.convergence(sf.value_iteration(QUICK), **ax),
        lambda **ax: sf.plots.course(sf.review(sf.Table(1, QUICK), best), **ax),
    ]
    for number, plot in enumerate(plots):
        given = Figure().add_subplot()
        assert plot(ax=given) is given
        assert len(pyplot.get_fignums()) == number
        made = plot()
        made.figure.draw_without_rendering()
        assert made.has_data() and made.get_xlabel()


@pytest.mark.parametrize("method", ["pmf", "cdf"])
def test_the_curves_are_the_distributions(best, ax, method):
    judged, coin = sf.evaluate(idle, QUICK), stats.geom(0.5)
    plays = [best, judged, idle, best.turns(), coin]
    sf.plots.lengths(plays, QUICK, cumulative=method == "cdf", up_to=40, ax=ax)
    wanted = [best.turns(), judged.turns(), judged.turns(), best.turns(), coin]
    for line, distribution in zip(ax.lines, wanted, strict=True):
        assert line.get_xdata().tolist() == list(range(41))
        assert np.array_equal(line.get_ydata(), getattr(distribution, method)(range(41)))
    assert legend_of(ax)[2] == f"idle (mean {judged.expected_turns():.1f} turns)"


def test_the_curves_cover_most_wins_of_the_slowest(ax):
    slow = stats.geom(0.01)
    sf.plots.lengths([stats.geom(0.5), slow], ax=ax)
    assert 0.95 <= slow.cdf(ax.get_xlim()[1]) < 0.97


def test_a_strategy_that_may_never_win_is_marked(ax):
    sf.plots.lengths(idle, QUICK.replace(goal="1 small dog"), ax=ax)
    assert legend_of(ax) == ["idle (chance of never winning: 1)"]


def test_a_mean_without_a_proof_is_marked(solved, ax):
    best = solved(sf.Rules(stock="2 rabbits", goal="1 rabbit"))
    sf.plots.lengths({"duel": sf.evaluate_duel(best, best).length, "solo": best}, ax=ax)
    assert legend_of(ax) == ["duel (estimated mean 2.3 turns)", "solo (mean 4.0 turns)"]


def test_labels_stay_text_and_a_second_call_adds_to_the_first(ax):
    names = [r"$\nonsense$ or $5", "_private", "third"]
    sf.plots.lengths(dict.fromkeys(names[:2], stats.geom(0.5)), ax=ax)
    sf.plots.lengths({names[2]: stats.geom(0.5)}, ax=ax)
    assert legend_of(ax) == [f"{name} (mean 2.0 turns)" for name in names]
    assert len({line.get_color() for line in ax.lines}) == 3
    ax.legend()
    ax.figure.draw_without_rendering()  # A formula with an unknown command would raise.


def test_the_map_shows_each_herds_exchange(classic, ax):
    sf.plots.exchange_map(classic, "rabbits", "Sheep", herd="1 small dog", up_to=(60, 3), ax=ax)
    cells = cells_of(ax)
    assert len(cells) == 61 * 4
    for (rabbits, sheep), label in cells.items():
        exchange = classic(sf.Herd(rabbit=rabbits, sheep=sheep, small_dog=1))
        if exchange is None:
            assert label == "no exchange"
        elif sum(exchange.get.counts) == 1:
            assert label == f"get a {str(exchange.get).removeprefix('1 ')}"
        else:
            assert label == str(exchange)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("rabbits", "sheep")
    assert "1 small dog" in ax.get_title("left")


def test_the_map_marks_wins(best, ax):
    cells = cells_of(sf.plots.exchange_map(best, "rabbit", "pig", ax=ax))
    assert len(cells) == 15 * 3
    assert cells[1, 1] == "already won"
    assert cells[13, 0] == cells[0, 2] == "win this turn, without a roll"


def test_the_bars_are_the_costliest_mistakes(best, ax):
    judged = sf.evaluate(idle, QUICK)
    found = judged.mistakes(best)[:3]
    sf.plots.mistakes(judged, best, top=3, ax=ax)
    assert [bar.get_width() for bar in ax.patches] == [mistake.cost for mistake in found]
    for label, mistake in zip(ax.get_yticklabels(), found, strict=True):
        assert label.get_text() == f"With {mistake.herd}: no exchange\nBest: {mistake.best}"


def test_no_mistakes_and_infinite_ones_can_be_drawn(best, solved, ax):
    assert sf.plots.mistakes(best, best).get_title("left").startswith("No mistakes")
    sf.plots.mistakes(idle, solved(QUICK.replace(goal="1 small dog")), ax=ax)
    assert "infinite" in [text.get_text() for text in ax.texts]
    assert all(0 < bar.get_width() < math.inf for bar in ax.patches)


def test_a_mistake_with_the_joker_names_the_dice(solved, ax):
    best = solved(QUICK.replace(badger=True))
    judged = sf.evaluate(best, best.rules, joker=lambda herd, blue, orange: None)
    label = sf.plots.mistakes(judged, best, top=1, ax=ax).get_yticklabels()[0].get_text()
    assert "rolling" in label and "no joker" in label and "the joker as a" in label


@pytest.mark.parametrize(
    ("plot", "words"),
    [
        (lambda best: sf.plots.lengths({}), "nothing to plot"),
        (lambda best: sf.plots.lengths("card"), "Expected a strategy"),
        (lambda best: sf.plots.lengths(best, up_to=0), "at least 1"),
        (lambda best: sf.plots.lengths(best, up_to=10**9), "limit"),
        (lambda best: sf.plots.lengths(best, sf.Rules()), "other rules"),
        (lambda best: sf.plots.lengths(best, ax=Figure()), "one matplotlib Axes"),
        (lambda best: sf.plots.exchange_map("best"), "must be a function"),
        (lambda best: sf.plots.exchange_map(best, "rabit"), "Did you mean"),
        (lambda best: sf.plots.exchange_map(best, "sheep"), "two different"),
        (lambda best: sf.plots.exchange_map(best, up_to=5), "two counts"),
        (lambda best: sf.plots.exchange_map(best, up_to=(15, 1)), "limit of 14"),
        (lambda best: sf.plots.exchange_map(best, herd="1 horse"), "horse"),
        (lambda best: sf.plots.exchange_map(lambda herd: 1 / 0), "ZeroDivisionError"),
        (lambda best: sf.plots.exchange_map(lambda herd: 7), r"For the herd Herd\(\)"),
        (lambda best: sf.plots.exchange_map(idle, rules=sf.Rules(stock={"rabbit": 900})), "cells"),
        (lambda best: sf.plots.mistakes(idle, QUICK), "Expected the Solution"),
        (lambda best: sf.plots.mistakes(idle, best, top=0), "at least 1"),
        (
            lambda best: sf.plots.exchange_map(lambda herd: sf.Herd(pig=2), rules=QUICK),
            "no exchange reaches",
        ),
        (lambda best: sf.plots.outcomes(QUICK, "1 horse"), "horse"),
        (lambda best: sf.plots.convergence(QUICK), "Expected the sweeps"),
        (lambda best: sf.plots.mean_herds(idle), "pass evaluate"),
        (lambda best: sf.plots.chain_graph(best), "limit of 30"),
        (lambda best: sf.plots.course(sf.Table(1)), "review"),
    ],
)
def test_bad_input_is_refused_before_a_figure_is_made(best, plot, words):
    with pytest.raises(sf.BadInput, match=words):
        plot(best)
    assert not pyplot.get_fignums()


def test_a_legend_names_solutions_and_evaluations(solved):
    def idle(herd):
        return None

    rules = sf.Rules(stock=sf.Herd(rabbit=4), goal="1 rabbit")
    curves = [solved(rules), sf.evaluate(idle, rules), sf.evaluate(lambda herd: None, rules)]
    names = [label.partition(" (")[0] for label in legend_of(sf.plots.lengths(curves))]
    assert names == ["best solo play", "idle", "strategy 3"]


@pytest.mark.parametrize("cumulative", [False, True])
@pytest.mark.parametrize("turn_limit", [1, 6, 1000])
def test_a_simulation_is_drawn_as_sampled(best, ax, cumulative, turn_limit):
    run = sf.simulate([best, best], games=60, seed=3, turn_limit=turn_limit)
    sf.plots.lengths([run, best], cumulative=cumulative, ax=ax)
    turns, drawn = ax.lines[0].get_data()
    shares = [np.sum(run.lengths <= k if cumulative else run.lengths == k) / 60 for k in turns]
    assert drawn == pytest.approx(np.where(turns > turn_limit, math.nan, shares), nan_ok=True)
    sampled, computed = legend_of(ax)
    assert sampled.startswith("table of 2 (sampled, 60 games, seed 3: ")
    assert ("unfinished" in sampled) == (turn_limit < 1000) != ("mean" in sampled)
    assert "sampled" not in computed
    with pytest.raises(sf.BadInput, match="other rules"):
        sf.plots.lengths(run, sf.Rules(), ax=ax)


def test_the_map_takes_every_shape_of_answer_and_of_exchange(best):
    def cells(strategy, rules=QUICK):
        return cells_of(sf.plots.exchange_map(strategy, rules=rules))

    def by_herd(herd):
        return QUICK.after_exchange(herd, best(herd)) if best(herd) else herd

    assert cells(by_herd) == cells(lambda herd: {best(herd): 1}) == cells(best)
    assert cells(sf.strategies.mix({best: 0.5, idle: 0.5}))[13, 0] == "drawn at random"
    swap = sf.Exchange("2 rabbits, 1 sheep", "1 pig, 1 small dog")
    house = QUICK.replace(exchanges=[swap], goal="2 pigs")
    assert cells(lambda herd: herd.holds(swap.give) and swap, house)[2, 1] == str(swap)


def test_each_area_of_the_grid_is_a_chance_and_names_the_change(ax):
    sf.plots.outcomes(sf.Rules(), "6 rabbits, 1 pig", ax=ax)
    areas = [patch.get_width() * patch.get_height() for patch in ax.patches]
    told = [text.get_text() for text in ax.texts]
    assert sum(areas) == 144
    assert sum(area for area, words in zip(areas, told, strict=True) if "-6 rabbits" in words) == 23
    assert told[areas.index(36)] == "+4 rabbits"


def test_the_band_of_value_iteration_closes_on_the_optimum(best, ax):
    sf.plots.convergence(sf.value_iteration(QUICK), up_to=150, ax=ax)
    numbers, values = ax.lines[0].get_data()
    assert numbers.tolist() == list(range(1, 151)) and values[0] == 1
    corners = ax.collections[0].get_paths()[0].vertices
    assert corners[corners[:, 0] == 150, 1] == pytest.approx(best.expected_turns(), abs=0.01)


def test_the_mean_herds_are_the_chains(best, ax):
    sf.plots.mean_herds(best, 12, ax=ax)
    assert legend_of(ax)[:3] == ["rabbits", "sheep", "pigs"]
    assert np.array_equal(ax.lines[1].get_ydata(), best.chain().mean_herds(12)[:, 1])


def test_the_graph_has_an_arrow_for_each_move_to_another_herd(ax):
    chain = sf.evaluate(idle, sf.Rules(stock="3 rabbits", goal="3 rabbits")).chain()
    sf.plots.chain_graph(chain, ax=ax).figure.draw_without_rendering()
    chances = chain.to_scipy().toarray()
    np.fill_diagonal(chances, 0)
    assert len(ax.patches) == np.count_nonzero(chances)
    drawn = [text.get_text() for text in ax.texts[len(chain.states) :]]
    assert drawn == [f"{round(144 * chance)}/144" for chance in chances[chances > 0]]


def test_the_graph_has_decimals_where_a_chance_is_no_count_of_outcomes(ax):
    chain = sf.evaluate(idle, sf.Rules(stock="3 rabbits", goal="3 rabbits")).chain()
    raided = chain.given(sf.events.raid())
    chances = raided.to_scipy().toarray()
    np.fill_diagonal(chances, 0)
    texts = sf.plots.chain_graph(raided, ax=ax).texts[len(raided.states) :]
    drawn = [float(text.get_text()) for text in texts]
    assert drawn == pytest.approx(chances[chances > 0], abs=1e-3)


def test_the_course_marks_the_costliest_mistake(best, ax):
    reviewed = sf.review(sf.simulate([idle], QUICK, games=1, seed=1).game(0), best)
    sf.plots.course(reviewed, ax=ax)
    assert np.array_equal(ax.lines[0].get_ydata(), reviewed.course[:, 0])
    worst = max(reviewed.turns, key=lambda row: row.mistake)
    assert (ax.lines[1].get_xdata()[0], ax.texts[0].get_text()) == (
        worst.turn,
        f"{worst.mistake:.2f}",
    )


def test_plots_of_a_strategy_that_counts_turns(ax):
    rules = sf.Rules(stock="1 rabbit", goal="1 rabbit")
    deadline = sf.solve_deadline(rules, 1)
    texts = [text.get_text() for text in sf.plots.chain_graph(sf.evaluate(deadline)).texts]
    assert texts[:2] == ["turn 1:\nnothing", "turn 2 on:\nnothing\n(stays: 108/144)"]
    assert "mean 4.0" in sf.plots.lengths(deadline, ax=ax).get_legend().get_texts()[0].get_text()
    for strategy in deadline, sf.evaluate(deadline):
        with pytest.raises(sf.BadInput, match="say which turn"):
            sf.plots.exchange_map(strategy, ax=ax)


def test_a_map_shows_the_turn_asked_for(solved):
    deadline = sf.solve_deadline(QUICK, 2)
    maps = [cells_of(sf.plots.exchange_map(deadline, turn=turn)) for turn in (1, 3)]
    first = cells_of(sf.plots.exchange_map(lambda herd: deadline(herd, turn=1), rules=QUICK))
    assert first == maps[0] != maps[1] == cells_of(sf.plots.exchange_map(solved(QUICK)))


def test_a_map_of_exchanges_ends_at_the_holding_limit():
    rules = sf.Rules(hold_at_most={"small_dog": 1})
    ax = sf.plots.exchange_map(lambda herd: None, "rabbit", "small_dog", rules=rules)
    assert ax.get_ylim() == (-0.5, 1.5)


def test_a_count_is_drawn_as_a_sum(ax):
    sf.plots.lengths(idle_chain(RISKY).total(raid()), up_to=2, ax=ax)
    assert ax.lines[0].get_ydata().tolist() == [0.5, 0.5, 0]
    assert (ax.get_xlabel(), legend_of(ax)) == ("sum over a game", ["a raid (mean 0.50)"])


def test_the_wait_for_an_event_is_no_win(ax):
    sf.plots.lengths([idle_chain(RISKY).first(raid())], cumulative=True, ax=ax)
    assert ax.get_ylabel() == "chance by that turn"
    assert legend_of(ax) == ["a raid (chance of never: 0.5)"]


def test_the_slopes_are_bars(ax):
    rows = idle_chain(TINY.replace(goal="3 rabbits")).sensitivity()
    sf.plots.slopes(rows, ax=ax)
    names = [label.get_text() for label in ax.get_yticklabels()]
    drawn = dict(zip(names, (bar.get_width() for bar in ax.patches), strict=True))
    assert drawn == {f"{face} ({die} die)": slope for die, face, slope in rows}
    with pytest.raises(sf.BadInput, match="sensitivity"):
        sf.plots.slopes([1, 2], ax=ax)
