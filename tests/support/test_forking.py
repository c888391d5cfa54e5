"""A child that is forked while another thread works does not wait for that thread."""

import multiprocessing
import sys
import threading

import pytest

import superfarmer_math as sf
from superfarmer_math.solver.finite_horizon import BackwardInduction
from superfarmer_math.solver.solo_game import SoloGame
from superfarmer_math.support import progress
from superfarmer_math.support.threads import cached_property

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="forks"),
    pytest.mark.filterwarnings("ignore::DeprecationWarning"),
]

TINY = sf.Rules(stock="7 rabbits, 2 sheep, 1 pig", goal="1 rabbit, 1 pig")


def holds_in_a_child(check):
    child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(not check()))
    child.start()
    child.join(60)
    child.kill()
    return child.exitcode == 0


def test_a_fork_during_a_backward_induction(monkeypatch):
    def induction():
        return BackwardInduction(SoloGame(TINY, threads=1), [1.0] + [0.0] * 9)

    expected, shared = induction().value(TINY.start, 9), induction()
    halfway, go_on = threading.Event(), threading.Event()

    def report(step):
        if step == "turn 5 of 9" and threading.current_thread() is planner:
            halfway.set()
            go_on.wait()

    monkeypatch.setattr(progress, "report", report)
    (planner := threading.Thread(target=shared.table, args=[9], daemon=True)).start()
    try:
        assert halfway.wait(60)
        assert holds_in_a_child(lambda: shared.value(TINY.start, 9) == expected)
    finally:
        go_on.set()
        planner.join()


def test_a_fork_while_a_property_is_worked_out():
    begun, go_on = threading.Event(), threading.Event()

    class Slow:
        @cached_property
        def answer(self):
            if threading.current_thread() is asker:
                begun.set()
                go_on.wait()
            return 7

    (asker := threading.Thread(target=lambda: Slow().answer, daemon=True)).start()
    try:
        assert begun.wait(60)
        assert holds_in_a_child(lambda: Slow().answer == 7)
    finally:
        go_on.set()


def test_a_fork_waits_for_the_status_line(monkeypatch):
    writing, busy = threading.Event(), threading.Lock()

    class Terminal:
        def write(self, text):
            with busy:
                writing.set()
                threading.Event().wait(0.3)

        def flush(self):
            pass

    monkeypatch.setattr(sys, "stderr", Terminal())
    threading.Thread(target=progress._show, args=["Solving"]).start()
    assert writing.wait(60)
    assert holds_in_a_child(lambda: not busy.locked())
