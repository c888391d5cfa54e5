"""What every test shares: solved games, a private cache folder and repeatable property tests."""

import functools
import signal

import pytest
from hypothesis import HealthCheck, Phase, settings

import superfarmer_math as sf

_UNTIMED = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
# Shrinking a failure can take minutes when each example is a solve.
_UNSHRUNK = (Phase.explicit, Phase.generate)
settings.register_profile("quick", max_examples=25, derandomize=True, phases=_UNSHRUNK, **_UNTIMED)
# For fresh examples, and the smallest that fails: pytest --hypothesis-profile=thorough
settings.register_profile("thorough", max_examples=500, derandomize=False, **_UNTIMED)
settings.load_profile("quick")

# A run in the background inherits an ignored Ctrl-C, and the tests that send one would hang.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keeps the command, and any child process, out of the user's cache folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SUPERFARMER_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def solved():
    """`sf.solve`, once for each set of rules."""
    return functools.cache(sf.solve)


@pytest.fixture(scope="session")
def classic(solved):
    """The classic game on the full stock, solved."""
    return solved(sf.Rules())
