"""Compiling is announced, survives a fork, and needs none of numba's private names."""

import multiprocessing
import runpy
import sys
import threading
from types import SimpleNamespace

import numba
import pytest
from numba.core.compiler_lock import global_compiler_lock

from superfarmer_math.support import compiling, progress
from superfarmer_math.support.threads import run_one


def fresh(module=compiling.__name__, hook=lambda: None):
    """A function that no cache holds, as it is a closure. `hook` runs while it compiles."""

    def one():
        pass

    @numba.extending.overload(one)
    def _():
        hook()
        return lambda: 1

    def plus(x):
        return x + one()

    plus.__module__ = module
    return plus


@pytest.fixture
def shows(monkeypatch):
    """Waits until a terminal has been shown a line, and returns that line."""
    lines, drawn = [], threading.Condition()

    def write(text):
        with drawn:
            lines.append(text.strip())
            drawn.notify_all()

    def line():
        with drawn:
            lines.clear()
            assert drawn.wait_for(lambda: len(lines) > 1, 60)
            return lines[1]

    monkeypatch.setattr(progress, "_is_watched", lambda: True)
    monkeypatch.setattr(progress, "_show", write)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "_TICK_SECONDS", 0.01)
    return line


def test_the_status_line_says_compiling_just_while_it_lasts(shows):
    seen = []
    plus = compiling.kernel(fresh(hook=lambda: seen.append(shows())))
    with progress.working("Solving"):
        progress.report("round 1")
        assert run_one(lambda: plus(1)) == 2
        assert shows().startswith("Solving: round 1")
    assert seen[0].startswith("Solving: compiling, only this once")


def test_compiling_is_announced_outside_any_task_but_not_for_users_own_kernels(shows):
    seen = []
    assert compiling.kernel(fresh(hook=lambda: seen.append(shows())))(1) == 2
    assert seen[0].startswith("Preparing: compiling, only this once")
    with progress.working("Playing"):
        assert numba.njit(fresh("mine", lambda: seen.append(shows())))(1) == 2
    assert seen[-1].startswith("Playing (")


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_child_forked_while_a_thread_compiles_can_compile():
    holding = threading.Event()

    def compile_slowly():
        with global_compiler_lock:
            holding.set()
            threading.Event().wait(0.3)

    plus = compiling.kernel(fresh())
    threading.Thread(target=compile_slowly).start()
    holding.wait()
    child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(plus(6)))
    child.start()
    child.join(120)
    child.kill()
    assert child.exitcode == 7
    assert run_one(lambda: plus(1)) == 2


def test_kernels_work_uncached_if_numbas_private_names_go(monkeypatch):
    with monkeypatch.context() as patch:
        for name in "caching", "compiler_lock":
            patch.setitem(sys.modules, f"numba.core.{name}", SimpleNamespace())
        patch.setattr(numba.core, "event", SimpleNamespace())
        module = {"__name__": compiling.__name__}
        exec("def plus(x): return x + 1", module)
        plus = runpy.run_path(compiling.__file__)["kernel"](module["plus"])
    assert type(plus._cache).__name__ == "NullCache"
    assert plus(1) == 2
