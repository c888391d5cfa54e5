import pytest

from superfarmer_math.strategies import consistency


@pytest.fixture
def few_repeats(monkeypatch):
    """On a tiny stock, most of `evaluate`'s time goes into asking the strategy again."""
    monkeypatch.setattr(consistency, "_ASKED_AGAIN", 40)
    monkeypatch.setattr(consistency, "_ASKED_IN_GAMES", 40)
    monkeypatch.setattr(consistency, "_GAMES", 10)
