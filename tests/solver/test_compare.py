import math
import multiprocessing
import os
import pickle
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from types import SimpleNamespace

import pandas as pd
import pytest

import superfarmer_math as sf
from superfarmer_math.solver import compare
from superfarmer_math.support import progress
from superfarmer_math.support.threads import thread_count
from tests.games import SMALL, SMALL_BADGER


def test_each_game_is_set_against_the_first(solved):
    more_foxes = SMALL.replace(orange_die={**SMALL.orange_die, "fox": 2, "horse": 0})
    games = {"box": SMALL, "badger": solved(SMALL_BADGER), "foxes": more_foxes}
    box, badger, foxes = sf.compare(games)
    assert (box.name, box.change, box.differences) == ("box", 0, "")
    assert badger.change == pytest.approx(28.700761253895 - 48.17452573512, abs=1e-9)
    assert badger.differences == "wolf_spares: small dog; badger: true"
    assert foxes.differences == "orange_die: horse 0, fox 2"
    assert 0 < foxes.error < 1e-9


def test_a_list_is_named_by_preset_or_place_and_goes_into_pandas(classic):
    games = [classic, sf.Rules(stock={"horse": 0}), sf.solve(SMALL, never_get="big_dog")]
    frame = pd.DataFrame(sf.compare(games))
    assert list(frame.name) == ["classic", "rules 2", "rules 3"]
    assert (frame.change[1], frame.differences[1]) == (math.inf, "stock: horse 0")
    assert frame.differences[2].endswith("never_get: big dog")


@pytest.mark.parametrize(
    "games", [[], "classic", [SMALL, "clasic"], [SMALL, 3], [SMALL, sf.Rules(stock={"cow": 9999})]]
)
def test_a_bad_game_is_refused_before_any_is_solved(games, monkeypatch):
    monkeypatch.setattr(compare, "solve", lambda *_, **__: pytest.fail("It began to solve."))
    with pytest.raises(sf.BadInput):
        sf.compare(games)


def test_names_stay_text_in_a_notebook(solved):
    page = sf.compare({"<b>mine</b>": solved(SMALL)})._repr_html_()
    assert "<b>" not in page
    assert "&lt;b&gt;mine" in page


def test_an_escape_code_in_a_name_never_reaches_the_text(solved):
    name = "a\x1b[2J\nb"
    table = sf.compare({name: solved(SMALL)}, figures={name: lambda best: name})
    assert table[0].name == name
    assert [line.count(r"a\x1b[2J\nb") for line in table.to_text().splitlines()] == [1, 1, 2]


def test_the_two_newest_rules_are_told_as_differences():
    limited = GAMES[6].replace(hold_at_most={"rabbit": 5})
    assert sf.compare([GAMES[6], limited])[1].differences == "hold_at_most: rabbit 5"
    assert sf.compare([limited, GAMES[6]])[1].differences == "hold_at_most: rabbit any"


GAMES = {n: sf.Rules(stock=sf.Herd(n, 1), goal="1 sheep") for n in (9, 6, 8, 7)}


def deviation(best):
    return best.turns().std()


def threads(best):
    return thread_count(None)


def process(best):
    return os.getpid()


def fussy(rules):
    if rules == GAMES[8]:
        raise sf.NotConverged("It is too slow.")
    return sf.solve(rules)


def check_on(executor):
    figures = {"deviation": deviation, "threads": threads, "process": process}
    with pytest.warns(UserWarning, match="8 failed: It is too slow"):
        table = sf.compare(GAMES, figures=figures, executor=executor, solver=fussy)
    assert [row.name for row in table] == [9, 6, 8, 7]
    assert "8 failed: It is too slow" in repr(table)
    assert math.isnan(table[2].expected_turns)
    assert math.isnan(table[2].deviation)
    for row, plain in zip(table, sf.compare(GAMES), strict=True):
        if row.name != 8:
            assert row[:5] == plain
            assert row.deviation == deviation(sf.solve(GAMES[row.name]))
            assert row.threads == 1
            assert row.process != os.getpid()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_games_are_solved_on_a_process_pool():
    sf.solve(GAMES[6]).turns().std()  # So that forked workers need not load the kernels.
    how = "fork" if "fork" in multiprocessing.get_all_start_methods() else None
    with ProcessPoolExecutor(2, multiprocessing.get_context(how)) as pool:
        check_on(pool)
        with pytest.raises(sf.BadInput, match="cannot pickle a lambda"):
            sf.compare(GAMES, figures={"one": lambda best: 1}, executor=pool)


@pytest.mark.slow
def test_games_are_solved_on_a_dask_cluster(tmp_path):
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=1,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=str(tmp_path),
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        check_on(executor := client.get_executor())
        assert sf.compare(GAMES, figures={"one": lambda best: 1}, executor=executor)[3].one == 1
        with pytest.raises(sf.BadInput, match="get_executor"):
            sf.compare(GAMES, executor=client)


@pytest.fixture
def dask_client(tmp_path):
    distributed = pytest.importorskip("distributed")
    with distributed.Client(
        processes=False,
        n_workers=1,
        threads_per_worker=4,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=str(tmp_path),
    ) as client:
        yield client


MEETING = SimpleNamespace()  # The threads of an executor find it here: a lock cannot be pickled.


def solve_together(rules):
    MEETING.barrier.wait(30)
    return sf.solve(rules)


def solve_when_let(rules):
    MEETING.let.wait(30)
    return sf.solve(rules)


@pytest.mark.slow
def test_dask_keeps_apart_equal_games_and_figures_in_another_order(dask_client):
    MEETING.barrier = threading.Barrier(4)
    figures = {"deviation": deviation, "threads": threads}

    def compared(figures):
        executor = dask_client.get_executor()
        return sf.compare([GAMES[6]] * 2, figures=figures, executor=executor, solver=solve_together)

    with ThreadPoolExecutor(2) as callers:
        first, second = callers.map(compared, [figures, dict(reversed(figures.items()))])
    expected = deviation(sf.solve(GAMES[6])), 1
    assert [(row.deviation, row.threads) for row in (*first, *second)] == [expected] * 4


def check_that_compare_ends(executor, stop):
    MEETING.let = threading.Event()
    games, submit, sent = [GAMES[6]] * 6, executor.submit, threading.Semaphore(0)
    executor.submit = lambda task: (submit(task), sent.release())[0]

    def stop_it():
        assert all(sent.acquire(timeout=30) for _ in games)
        stop()
        MEETING.let.set()

    (stopper := threading.Thread(target=stop_it, daemon=True)).start()
    with pytest.warns(UserWarning, match="rules 7 failed"):
        table = sf.compare([sf.solve(GAMES[6]), *games], executor=executor, solver=solve_when_let)
    stopper.join()
    assert table[0].expected_turns > 0
    assert math.isnan(table[-1].expected_turns)


def test_compare_ends_if_its_pool_is_shut_down():
    with ThreadPoolExecutor(1) as pool:
        check_that_compare_ends(pool, lambda: pool.shutdown(wait=False, cancel_futures=True))


@pytest.mark.slow
@pytest.mark.parametrize("whole_client", [False, True])
def test_compare_ends_if_dask_is_shut_down(dask_client, whole_client):
    executor = dask_client.get_executor()
    stop = dask_client.close if whole_client else lambda: executor.shutdown(wait=False)
    check_that_compare_ends(executor, stop)


def test_rows_keep_their_order_and_progress_is_counted(monkeypatch):
    steps, last_is_done = [], threading.Event()
    monkeypatch.setattr(compare, "progress", SimpleNamespace(**vars(progress)))
    monkeypatch.setattr(compare.progress, "report", steps.append)

    def rabbits(best):
        if best.rules == GAMES[7]:
            last_is_done.set()
        assert best.rules != GAMES[9] or last_is_done.wait(60)
        return best.rules.stock.rabbit

    with ThreadPoolExecutor(2) as pool:
        table = sf.compare(GAMES, figures={"rabbits": rabbits}, executor=pool)
    assert [row.rabbits for row in table] == list(GAMES)
    assert steps[-5:] == [f"{done} of 4 games" for done in range(5)]


def test_figures_are_further_columns_under_any_name():
    table = sf.compare(GAMES, figures={"deviation": deviation, "90%": lambda best: 9})
    columns = [*sf.compare(GAMES)[0]._fields, "deviation", "90%"]
    assert list(pd.DataFrame(table)) == list(table[:0].to_pandas()) == columns
    assert table.to_text().splitlines()[1].split() == list(table[0]._asdict()) == columns
    assert pickle.loads(pickle.dumps(table)).to_text() == table.to_text()
    assert type(sf.compare(GAMES, figures={})[0]) is compare.Compared


def test_a_figure_that_fails_costs_only_its_own_cell():
    figures = {"odd": lambda best: 1 / (best.rules.stock.rabbit - 6), "deviation": deviation}
    with pytest.warns(UserWarning, match="6 failed: the figure 'odd': ZeroDivisionError"):
        table = sf.compare(GAMES, figures=figures)
    assert table.to_pandas().isna().sum().sum() == 1


def test_a_failure_is_raised_in_a_plain_call_or_if_nothing_is_left():
    with pytest.raises(sf.NotConverged, match="8: It is too slow"):
        sf.compare(GAMES, solver=fussy)
    with pytest.raises(sf.NoAnswer, match="rules 1 failed: It is too slow"):
        sf.compare([GAMES[8]], solver=fussy, figures={"deviation": deviation})


def test_ctrl_c_cancels_the_games_that_wait():
    solved, interrupted = [], threading.Event()

    def solver(rules):
        solved.append(rules)
        if rules == GAMES[9]:
            raise KeyboardInterrupt
        interrupted.wait(60)

    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(KeyboardInterrupt):
            sf.compare(GAMES, solver=solver, executor=pool)
        interrupted.set()
    assert len(solved) <= 2


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"figures": [deviation]}, "must be a mapping"),
        ({"figures": {"deviation": 3}}, "to a function"),
        ({"figures": {3: deviation}}, "map a text"),
        ({"figures": {"error": deviation}}, "column error already"),
        ({"executor": 4}, "must be a concurrent.futures.Executor"),
        ({"executor": ProcessPoolExecutor}, "must be a concurrent.futures.Executor"),
        ({"threads": 0}, "at least 1"),
    ],
)
def test_bad_keywords(keywords, message):
    with pytest.raises(sf.BadInput, match=message):
        sf.compare(GAMES, **keywords)


def test_on_an_executor_a_game_that_is_too_large_does_not_stop_the_others():
    tiny = sf.Rules(stock="1 rabbit", goal="1 rabbit")
    games = {"tiny": tiny, "huge": sf.Rules(stock=sf.Herd(200, 200, 200, 200, 200)), "again": tiny}
    with ThreadPoolExecutor(1) as pool, pytest.warns(UserWarning, match="huge failed: .*too large"):
        rows = sf.compare(games, executor=pool)
    assert [row.expected_turns for row in rows] == pytest.approx([4, math.nan, 4], nan_ok=True)


def test_a_solver_that_returns_no_solution_is_refused():
    with pytest.raises(sf.BadInput, match="solver must return a Solution, not None"):
        sf.compare(["classic"], solver=lambda rules: None)
