"""What every test shares: solved games, a private cache folder and repeatable property tests."""

import importlib.util
import os
import signal
import sys

import pytest
from hypothesis import HealthCheck, Phase, settings

import superfarmer_math as sf
from superfarmer_math import solve
from tests.places import ROOT

_UNTIMED = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
# Shrinking a failure can take minutes when each example is a solve.
_UNSHRUNK = (Phase.explicit, Phase.generate)
settings.register_profile("quick", max_examples=25, derandomize=True, phases=_UNSHRUNK, **_UNTIMED)
# For fresh examples, and the smallest that fails: pytest --hypothesis-profile=thorough
settings.register_profile("thorough", max_examples=500, derandomize=False, **_UNTIMED)
settings.load_profile("quick")

# A run in the background inherits an ignored Ctrl-C, and the tests that send one would hang.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Every worker, child process and later run shares the kernels, whatever its private cache folder.
os.environ.setdefault("NUMBA_CACHE_DIR", str(ROOT / ".pytest_cache" / "kernels"))
os.environ["MPLBACKEND"] = "agg"  # No windows.

_SOLVED = {}


def solve_once(rules=None, **options):
    """`sf.solve`, once for each game."""
    key = sf.Rules() if rules is None else rules, repr(options)
    if key not in _SOLVED:
        _SOLVED[key] = solve(rules, **options)
    return _SOLVED[key]


class Everywhere:
    """As a plugin, this also reaches the examples of the manual and of the docstrings."""

    def pytest_ignore_collect(self, collection_path):
        """PettingZoo does not install on every Python."""
        if collection_path.stem in ("pettingzoo", "test_pettingzoo"):
            return importlib.util.find_spec("pettingzoo") is None or None
        return None

    @pytest.fixture(autouse=True)
    def examples_share_solved_games(self, request, monkeypatch):
        if isinstance(request.node, pytest.DoctestItem):
            monkeypatch.setattr(sf, "solve", solve_once)

    @pytest.fixture(autouse=True)
    def figures_are_closed(self):
        yield
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")


def pytest_configure(config):
    config.pluginmanager.register(Everywhere())


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keeps the command, and any child process, out of the user's cache folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SUPERFARMER_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def solved():
    return solve_once


@pytest.fixture(scope="session")
def classic():
    """The classic game on the full stock, solved."""
    return solve_once()
