"""The shared table in PettingZoo's AEC form, in which every seat is an agent."""

from collections.abc import Sequence
from typing import Any

import numpy as np

try:
    import gymnasium
    import pettingzoo  # type: ignore[import-untyped]
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper  # type: ignore[import-untyped]
except ImportError as error:
    raise ImportError(
        'The environment needs PettingZoo. Run pip install ".[pettingzoo]" in the checkout of '
        "superfarmer_math, or pip install pettingzoo.",
        name="pettingzoo",
    ) from error

from superfarmer_math.game.herd import Herd
from superfarmer_math.game.rules import Rules
from superfarmer_math.gym import interface
from superfarmer_math.gym.interface import TURN_LIMIT, Array, Info
from superfarmer_math.gym.rounds import (
    ROUNDS_BETWEEN_LOOKS,
    agent_taking,
    is_hopeless,
    roll_outcomes,
)
from superfarmer_math.model.herds import as_array
from superfarmer_math.model.turn import array_turn
from superfarmer_math.multiplayer.live_game import opening_herds
from superfarmer_math.multiplayer.table_model import TableModel
from superfarmer_math.support.errors import BadInput

__all__ = ["env"]


def env(
    rules: Rules | str | None = None,
    players: int = 2,
    *,
    max_cycles: int | None = TURN_LIMIT,
    render_mode: str | None = None,
) -> pettingzoo.AECEnv[str, Info, int]:
    """A game of the agents "player_0", "player_1" and so on, who sit in this order.

    An agent observes a dict. Its "observation" is the table from its own seat on, as in
    `table.TableModel`. Its "action_mask" has a 1 for each legal one of ``unwrapped.model.actions``,
    and none while another is to move. The first to finish is rewarded 1, and that ends the game.
    Illegal actions, the joker and hopeless games are treated as in `gym.TableEnv`.
    ``reset(options={"herds": herds})`` begins with a herd for each seat. ``state()`` is the table
    as the agent to move observes it, and lies in ``state_space``.

    Parameters
    ----------
    rules : Rules or str, optional
        `Rules` or a preset's name. The classic rules by default.
    players : int
        From 2 to 6.
    max_cycles : int or None
        The round after which the game is truncated. With None or -1, only a hopeless one is.
    render_mode : {None, "ansi"}
        With "ansi", ``render`` gives the herds in words.
    """
    mode = interface.read_render_mode(render_mode)
    limit = interface.read_limit(max_cycles, "max_cycles")
    model = TableModel(interface.read_rules(rules), players)
    return OrderEnforcingWrapper(_TableEnv(model, limit, mode))


class _TableEnv(pettingzoo.AECEnv[str, Info, int]):  # type: ignore[misc]
    """One game, turn by turn. Its one table is kept as the seat to move sees it."""

    metadata = {"name": "superfarmer_v0", "render_modes": ["ansi"], "is_parallelizable": False}  # noqa: RUF012

    def __init__(self, model: TableModel, limit: float, render_mode: str | None) -> None:
        super().__init__()
        self.model, self._limit, self.render_mode = model, limit, render_mode
        self._turn, self._outcomes = array_turn(model.rules), roll_outcomes(model.rules)
        self._random = np.random.default_rng()
        self._begin(opening_herds(model.rules, model.players, None))
        self.possible_agents = [f"player_{seat}" for seat in range(model.players)]
        self.state_space = interface.table_space(model)
        self.observation_spaces, self.action_spaces = {}, {}
        for agent in self.possible_agents:
            self.action_spaces[agent] = interface.action_space(model)
            self.observation_spaces[agent] = gymnasium.spaces.Dict(
                observation=interface.table_space(model),
                action_mask=gymnasium.spaces.Box(0, 1, (len(model.actions),), np.int8),
            )

    def observation_space(self, agent: str) -> gymnasium.spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Info | None = None) -> None:
        # PettingZoo asks that unknown options be passed over.
        herds = interface.read_options(options, None).get("herds")
        start = interface.read_start(self.model, herds)
        if seed is not None:
            self._random = np.random.default_rng(interface.read_seed(seed))
        self._begin(start)
        self.agents = agents = self.possible_agents[:]
        self.agent_selection = agents[0]
        self.rewards, self._cumulative_rewards = (dict.fromkeys(agents, 0.0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(agents, False) for _ in range(2))
        self.infos = {agent: {"illegal_action": False} for agent in agents}

    def observe(self, agent: str) -> Info:
        if agent not in self.possible_agents:
            raise BadInput(f"The agents are {', '.join(self.possible_agents)}.")
        seat = self.possible_agents.index(agent)
        mask = self._legal() & (seat == self._seat)
        return {"observation": self._seen_from(seat), "action_mask": mask.astype(np.int8)}

    def state(self) -> Array:
        return self._seen_from(self._seat)

    def step(self, action: int | None) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            if action is not None:
                raise BadInput(f"The game is over, so the only action of {agent} is None.")
            self._was_dead_step(action)
            return
        won, illegal = self._play(action)
        self.infos[agent] = {"illegal_action": illegal}
        self.rewards[agent] = float(won)
        self._accumulate_rewards()
        cut_off = self._rounds >= self._limit or (not won and self._is_found_hopeless())
        self.terminations = dict.fromkeys(self.agents, won)
        self.truncations = dict.fromkeys(self.agents, cut_off)
        self.agent_selection = self.agents[self._seat]

    def render(self) -> str | None:
        words = interface.in_words(self.possible_agents, self._seen_from(0))
        return words if self.render_mode else None

    def close(self) -> None:
        """There is nothing to free."""

    def _begin(self, herds: Sequence[Herd]) -> None:
        self._tables, self._seat, self._rounds = as_array(*herds)[None], 0, 0

    def _seen_from(self, seat: int) -> Array:
        """(players, 8): a new array of the herds from this seat on."""
        return np.array(np.roll(self._tables[0], self._seat - seat, axis=0), np.int64, order="C")

    def _legal(self) -> Array:
        return np.asarray(self.model.legal(self._tables)[0])

    def _play(self, action: object) -> tuple[bool, bool]:
        """One turn. Returns whether it won, and whether the action was illegal."""
        actions = interface.read_actions([action], 1, len(self.model.actions))
        illegal, outcomes = not self._legal()[actions[0]], self._random.choice(self._outcomes, 1)
        now, mover = self._turn.positions(self._tables), agent_taking(self.model.rules, actions)
        played = self._turn.play(now, mover, outcomes, playing=np.ones(1, bool))
        self._tables, self._seat = played.tables, (self._seat + 1) % self.model.players
        self._rounds += self._seat == 0
        return bool(played.won[0]), illegal

    def _is_found_hopeless(self) -> bool:
        looks = self._seat == 0 and self._rounds % ROUNDS_BETWEEN_LOOKS == 0
        return looks and bool(is_hopeless(self.model.rules, self._tables)[0])
