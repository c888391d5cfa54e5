"""The Gymnasium environments. Importing this registers them.

``Superfarmer-v0`` is the solo game. A step is a turn, and its reward is -1, so the best mean return
is ``-solve(rules).expected_turns()``. An observation is `Herd.counts`.

``SuperfarmerTable-v0`` is the game against opponents at one stock. A step is a round, and the
reward is 1 for being first, else 0. An observation is one table of `table.TableModel`.

In both an action is an index into ``model.actions``, and ``info["action_mask"]`` has a 1 for each
legal one. An illegal action counts as no exchange, and sets ``info["illegal_action"]``. The agent's
joker is used as the `Solution` would use it, so the first badger costs a solve. A game is truncated
after 1,000 steps, unless ``make`` is given another ``max_episode_steps``.
"""

try:
    import gymnasium
except ImportError as error:
    raise ImportError(
        'The environment needs Gymnasium. Run pip install ".[gym]" in the checkout of '
        "superfarmer_math, or pip install gymnasium.",
        name="gymnasium",
    ) from error

from superfarmer_math.gym.environments import FarmEnv, FarmVectorEnv, TableEnv, TableVectorEnv
from superfarmer_math.gym.interface import TURN_LIMIT

__all__ = ["FarmEnv", "TableEnv"]

for _name, _single, _vector in (
    ("Superfarmer-v0", FarmEnv, FarmVectorEnv),
    ("SuperfarmerTable-v0", TableEnv, TableVectorEnv),
):
    gymnasium.register(
        _name,
        entry_point=f"{__name__}:{_single.__name__}",
        vector_entry_point=f"{__name__}:{_vector.__name__}",
        max_episode_steps=TURN_LIMIT,
    )
