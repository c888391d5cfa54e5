"""The shared table in PettingZoo's AEC form, in which every seat is an agent."""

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

import superfarmer_math as sf
from superfarmer_math.gym import views
from superfarmer_math.gym.episodes import arguments
from superfarmer_math.gym.episodes.rounds import TURN_LIMIT
from superfarmer_math.gym.episodes.seats import Seats
from superfarmer_math.gym.views import Info

__all__ = ["env"]


def env(
    rules: sf.Rules | str | None = None,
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

    Returns
    -------
    pettingzoo.AECEnv
    """
    mode, limit = (
        views.read_render_mode(render_mode),
        arguments.read_limit(max_cycles, "max_cycles"),
    )
    return OrderEnforcingWrapper(
        _TableEnv(Seats(arguments.read_rules(rules), players), limit, mode)
    )


class _TableEnv(pettingzoo.AECEnv[str, Info, int]):  # type: ignore[misc]
    metadata = {"name": "superfarmer_v0", "render_modes": ["ansi"], "is_parallelizable": False}  # noqa: RUF012

    def __init__(self, game: Seats, limit: float, render_mode: str | None) -> None:
        super().__init__()
        self._game, self._limit, self.model, self.render_mode = game, limit, game.model, render_mode
        self._random = np.random.default_rng()
        rules, players, actions = self.model.rules, self.model.players, len(self.model.actions)
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        self.state_space = views.table_space(rules, players)
        self.observation_spaces, self.action_spaces = {}, {}
        for agent in self.possible_agents:
            self.action_spaces[agent] = views.action_space(self.model)
            self.observation_spaces[agent] = gymnasium.spaces.Dict(
                observation=views.table_space(rules, players),
                action_mask=gymnasium.spaces.Box(0, 1, (actions,), np.int8),
            )

    def observation_space(self, agent: str) -> gymnasium.spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Info | None = None) -> None:
        # PettingZoo asks that unknown options be passed over.
        herds = arguments.read_options(options, None).get("herds")
        start = arguments.read_start(self.model.rules, self.model.players, herds)
        if seed is not None:
            self._random = np.random.default_rng(arguments.read_seed(seed))
        self._game.begin(start)
        self.agents = agents = self.possible_agents[:]
        self.agent_selection = agents[0]
        self.rewards, self._cumulative_rewards = (dict.fromkeys(agents, 0.0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(agents, False) for _ in range(2))
        self.infos = {agent: {"illegal_action": False} for agent in agents}

    def observe(self, agent: str) -> Info:
        if agent not in self.possible_agents:
            raise sf.BadInput(f"The agents are {', '.join(self.possible_agents)}.")
        game, seat = self._game, self.possible_agents.index(agent)
        mask = game.legal() & (seat == game.seat)
        return {"observation": game.seen_from(seat), "action_mask": mask.astype(np.int8)}

    def state(self) -> views.Array:
        return self._game.seen_from(self._game.seat)

    def step(self, action: int | None) -> None:
        game, agent = self._game, self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            if action is not None:
                raise sf.BadInput(f"The game is over, so the only action of {agent} is None.")
            self._was_dead_step(action)
            return
        self.infos[agent] = {"illegal_action": game.play(action, self._random)}
        self.rewards[agent] = float(game.is_over)
        self._accumulate_rewards()
        cut_off = game.rounds >= self._limit or game.is_hopeless()
        self.terminations = dict.fromkeys(self.agents, game.is_over)
        self.truncations = dict.fromkeys(self.agents, cut_off)
        self.agent_selection = self.agents[game.seat]

    def render(self) -> str | None:
        words = views.in_words(self.possible_agents, self._game.seen_from(0))
        return words if self.render_mode else None

    def close(self) -> None:
        """There is nothing to free."""
