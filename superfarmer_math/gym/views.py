"""What every environment shows: the spaces of its observations, and a table in words."""

from collections.abc import Iterable
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

import superfarmer_math as sf
from superfarmer_math.gym.episodes.rounds import most_seen
from superfarmer_math.support.display import short_repr

Array = NDArray[Any]
Info = dict[str, Any]


class UnknownRenderMode(sf.BadInput, TypeError):
    """stable-baselines3 first asks for "rgb_array", and goes on without it after a `TypeError`."""


def read_render_mode(mode: Any) -> str | None:
    if mode is not None and not (isinstance(mode, str) and mode == "ansi"):
        raise UnknownRenderMode(f'render_mode must be None or "ansi", not {short_repr(mode)}.')
    return mode


def action_space(model: sf.Model | sf.table.TableModel) -> gymnasium.spaces.Space[Any]:
    return gymnasium.spaces.Discrete(len(model.actions))


def herd_space(rules: sf.Rules) -> gymnasium.spaces.MultiDiscrete:
    return gymnasium.spaces.MultiDiscrete(most_seen(rules) + 1)


def table_space(rules: sf.Rules, players: int) -> gymnasium.spaces.Box:
    """A `Box`, since learners take no `MultiDiscrete` of two axes. It may have no empty range."""
    most = np.tile(np.maximum(most_seen(rules), 1), (players, 1))
    return gymnasium.spaces.Box(0, most, dtype=np.int64)


def in_words(names: Iterable[str], table: Array) -> str:
    """A line for each herd."""
    herds = zip(names, table.tolist(), strict=True)
    return "\n".join(f"{name}: {sf.Herd(*herd)}" for name, herd in herds)
