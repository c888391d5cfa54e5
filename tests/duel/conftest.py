import pytest

from superfarmer_math.duel import players


@pytest.fixture
def few_games(monkeypatch):
    """Shortens the search for a memory or a coin, where the players have none."""
    monkeypatch.setattr(players, "_SAMPLED_TURNS", 20)
    monkeypatch.setattr(players, "_ASKED_AGAIN", 20)
