"""The solo game as a Gymnasium environment. Importing this registers ``Superfarmer-v0``.

A step is a turn, and its reward is -1. An action is an index into `Model.actions`, and an
observation is `Herd.counts`. So the best mean return is ``-solve(rules).expected_turns()``.
"""

import functools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

import superfarmer_math as sf
from superfarmer_math.support.checks import quoted, whole_number

try:
    import gymnasium
except ImportError as error:
    raise ImportError(
        'The environment needs Gymnasium. Run pip install ".[gym]" in the checkout of '
        "superfarmer_math, or pip install gymnasium.",
        name="gymnasium",
    ) from error

__all__ = ["FarmEnv", "FarmVectorEnv"]

_Array = NDArray[Any]
_Info = dict[str, Any]
_TURN_LIMIT = 1000
_MAX_MASK_CELLS = 500_000_000
_solved = functools.lru_cache(maxsize=2)(lambda rules: sf.solve(rules))


class _Games:
    """Some games side by side.

    herds : (n, 8)
    legal : (n, actions) the actions that each herd may take
    """

    def __init__(self, rules: sf.Rules | None, count: int) -> None:
        self.model = sf.Model(rules)
        self.rules, self.actions = self.model.rules, len(self.model.actions)
        self.count = whole_number(count, "num_envs", 1, _MAX_MASK_CELLS // max(self.actions, 100))
        self._outcomes = len(self.rules.outcomes())
        self.begin(None)

    def spaces(self) -> tuple[Any, Any]:
        """Of one game's observations and actions."""
        most = np.array(self.rules.stock.counts)
        if self.rules.badger:  # A winning joker is shown as the animal that it stands for.
            most = np.maximum(most, self.rules.goal.replace(badger=1).counts)
        return gymnasium.spaces.MultiDiscrete(most + 1), gymnasium.spaces.Discrete(self.actions)

    def begin(self, options: _Info | None) -> None:
        options = dict(options or {})
        start = options.pop("herd", self.rules.start)
        if isinstance(start, np.ndarray | list | tuple):  # An observation.
            self.model.has_won([start])  # Refuses anything but eight counts.
            start = sf.Herd(*np.asarray(start).tolist())
        start = self.rules.after_exchange(start, None)  # Reads it, and holds it to the box.
        if options:
            raise sf.BadInput(f'The only option is "herd", not {quoted(next(iter(options)))}.')
        if self.model.has_won([start])[0]:
            raise sf.BadInput(
                f"{start!r} has won before its first turn. Start with a smaller herd."
            )
        self._start = start.counts
        self.herds = np.tile(np.array(start.counts, np.int64), (self.count, 1))
        self.legal = self.model.legal(self.herds)

    def play(
        self, actions: ArrayLike, random: np.random.Generator, anew: _Array
    ) -> tuple[_Array, _Array]:
        """One turn in each game, but for those that begin `anew`. Returns (won, illegal)."""
        model, asked = self.model, np.asarray(actions)
        if asked.shape != (self.count,) or asked.dtype.kind not in "iu":
            raise sf.BadInput(f"Expected one whole number for each game, not {quoted(actions)}.")
        for game in np.flatnonzero((asked < 0) | (asked >= self.actions))[:1]:
            raise sf.BadInput(
                f"Game {game}: there is no action {asked[game]}. They are 0 to {self.actions - 1}."
            )
        illegal = ~self.legal[np.arange(self.count), asked] & ~anew
        made = np.where(illegal | anew, 0, asked)
        outcomes, jokers = random.integers(self._outcomes, size=self.count), None
        if self.herds[:, -1].any():
            rolling = model.after_exchange(self.herds, made)
            jokers = _solved(self.rules).best_jokers(rolling, outcomes)
        self.herds = model.after_turn(self.herds, made, outcomes, jokers=jokers)
        self.herds[anew] = self._start
        self.legal = model.legal(self.herds)
        return model.has_won(self.herds), illegal


class FarmEnv(gymnasium.Env[_Array, int]):
    """One solo game. Make it with ``gymnasium.make("superfarmer_math.gym:Superfarmer-v0")``.

    An illegal action counts as no exchange, and sets ``info["illegal_action"]``.
    ``info["action_mask"]`` has a 1 for each legal one. The joker is used as the `Solution` would
    use it, so the first badger costs a solve. ``make`` truncates a game after 1,000 turns, unless
    it is given another ``max_episode_steps``.

    Parameters
    ----------
    rules : Rules, optional
        The classic rules by default.
    render_mode : {None, "ansi"}
        With "ansi", `render` gives the herd in words.

    Attributes
    ----------
    model : Model
        Its `actions` say what each action is.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 2}  # noqa: RUF012

    def __init__(self, rules: sf.Rules | None = None, render_mode: str | None = None) -> None:
        if render_mode not in (None, "ansi"):
            raise sf.BadInput(f'render_mode must be None or "ansi", not {quoted(render_mode)}.')
        self._games, self.render_mode = _Games(rules, 1), render_mode
        self.model = self._games.model
        self.observation_space, self.action_space = self._games.spaces()

    def reset(
        self, *, seed: int | None = None, options: _Info | None = None
    ) -> tuple[_Array, _Info]:
        """Begins a game.

        Parameters
        ----------
        seed : int, optional
            Seeds the dice.
        options : dict, optional
            ``{"herd": herd}`` begins with that herd, or observation, in place of the start.

        Returns
        -------
        observation : ndarray of shape (8,)
        info : dict

        Raises
        ------
        BadInput
            If the herd has already won, or does not fit in the box.

        Examples
        --------
        >>> from superfarmer_math.gym import FarmEnv
        >>> env = FarmEnv(render_mode="ansi")
        >>> herd, info = env.reset(seed=1, options={"herd": "6 rabbits"})
        >>> herd.tolist()
        [6, 0, 0, 0, 0, 0, 0, 0]
        """
        super().reset(seed=seed)
        self._games.begin(options)
        return self._games.herds[0].copy(), self._info(illegal=False)

    def step(self, action: int) -> tuple[_Array, float, bool, bool, _Info]:
        """Plays a turn: the exchange, then the roll.

        Parameters
        ----------
        action : int
            An index into ``model.actions``.

        Returns
        -------
        observation, reward, terminated, truncated, info
            The herd, -1, whether it has won, False, and the mask with the verdict on the action.

        Raises
        ------
        BadInput
            If a number is no action at all.

        Examples
        --------
        >>> from superfarmer_math.gym import FarmEnv
        >>> env = FarmEnv(render_mode="ansi")
        >>> herd, info = env.reset(seed=1, options={"herd": "6 rabbits"})
        >>> env.step(1)[-1]["illegal_action"]
        True
        """
        won, illegal = self._games.play([action], self.np_random, np.zeros(1, bool))
        return self._games.herds[0].copy(), -1.0, bool(won[0]), False, self._info(bool(illegal[0]))

    def action_masks(self) -> _Array:
        """Which actions are legal now, as sb3-contrib asks for it.

        Returns
        -------
        ndarray of bool, shape (actions,)

        Examples
        --------
        >>> from superfarmer_math.gym import FarmEnv
        >>> env = FarmEnv(render_mode="ansi")
        >>> herd, info = env.reset(seed=1, options={"herd": "6 rabbits"})
        >>> int(env.action_masks().sum())
        3
        """
        return np.array(self._games.legal[0])

    def render(self) -> Any:
        """The herd in words, in the mode "ansi".

        Returns
        -------
        str or None

        Examples
        --------
        >>> from superfarmer_math.gym import FarmEnv
        >>> env = FarmEnv(render_mode="ansi")
        >>> herd, info = env.reset(seed=1, options={"herd": "6 rabbits"})
        >>> env.render()
        '6 rabbits'
        """
        return str(sf.Herd(*self._games.herds[0].tolist())) if self.render_mode else None

    def _info(self, illegal: bool) -> _Info:
        return {"action_mask": self._games.legal[0].astype(np.int8), "illegal_action": illegal}


class FarmVectorEnv(gymnasium.vector.VectorEnv):
    """Many games of `FarmEnv` at once, on arrays. Make it with ``gymnasium.make_vec``.

    A game that has ended begins anew in the next step, which ignores its action and rewards it 0.

    Parameters
    ----------
    num_envs : int
        The number of games.
    rules : Rules, optional
        The classic rules by default.
    max_episode_steps : int or None
        The turn after which a game is truncated. None or -1 is never.
    render_mode : None
        Many games are not rendered.

    Attributes
    ----------
    model : Model
        Its `actions` say what each action is.
    """

    metadata = {"render_modes": [], "autoreset_mode": gymnasium.vector.AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        rules: sf.Rules | None = None,
        max_episode_steps: int | None = _TURN_LIMIT,
        render_mode: None = None,
    ) -> None:
        if render_mode is not None:
            raise sf.BadInput('To render many games, give make_vec vectorization_mode="sync".')
        endless = max_episode_steps in (None, -1)
        self._limit = np.inf if endless else whole_number(max_episode_steps, "max_episode_steps", 1)
        self._games = _Games(rules, num_envs)
        self.model, self.num_envs = self._games.model, self._games.count
        self.single_observation_space, self.single_action_space = spaces = self._games.spaces()
        self.observation_space, self.action_space = (
            gymnasium.vector.utils.batch_space(space, self.num_envs) for space in spaces
        )
        self._turns, self._ended = np.zeros(self.num_envs, int), np.zeros(self.num_envs, bool)

    def reset(
        self, *, seed: int | None = None, options: _Info | None = None
    ) -> tuple[_Array, _Info]:
        """Begins every game.

        Parameters
        ----------
        seed : int, optional
            Seeds the dice.
        options : dict, optional
            ``{"herd": herd}`` makes that herd, or observation, the start until the next `reset`.

        Returns
        -------
        observations : ndarray of shape (num_envs, 8)
        info : dict

        Raises
        ------
        BadInput
            If the herd has already won, or does not fit in the box.

        Examples
        --------
        >>> from superfarmer_math.gym import FarmVectorEnv
        >>> envs = FarmVectorEnv(3)
        >>> herds, info = envs.reset(seed=1)
        >>> herds.shape, info["action_mask"].shape
        ((3, 8), (3, 846))
        """
        super().reset(seed=seed)
        self._games.begin(options)
        self._turns[:], self._ended[:] = 0, False
        return self._games.herds.copy(), self._info(illegal=np.zeros(self.num_envs, bool))

    def step(self, actions: ArrayLike) -> tuple[_Array, _Array, _Array, _Array, _Info]:
        """Plays a turn in every game.

        Parameters
        ----------
        actions : integers of shape (num_envs,)
            Indices into ``model.actions``.

        Returns
        -------
        observations, rewards, terminated, truncated, info
            As `FarmEnv.step` gives them, with a row for each game.

        Raises
        ------
        BadInput
            If a number is no action at all.

        Examples
        --------
        >>> from superfarmer_math.gym import FarmVectorEnv
        >>> envs = FarmVectorEnv(3)
        >>> herds, info = envs.reset(seed=1)
        >>> envs.step([0, 0, 0])[1].tolist()
        [-1.0, -1.0, -1.0]
        """
        anew = self._ended
        won, illegal = self._games.play(actions, self.np_random, anew)
        self._turns = np.where(anew, 0, self._turns + 1)
        truncated = self._turns >= self._limit
        self._ended = won | truncated
        rewards = np.where(anew, 0.0, -1.0)
        return self._games.herds.copy(), rewards, won, truncated, self._info(illegal)

    def action_masks(self) -> _Array:
        """Which actions are legal now.

        Returns
        -------
        ndarray of bool, shape (num_envs, actions)

        Examples
        --------
        >>> from superfarmer_math.gym import FarmVectorEnv
        >>> envs = FarmVectorEnv(3)
        >>> herds, info = envs.reset(seed=1)
        >>> envs.action_masks().sum(axis=1).tolist()
        [1, 1, 1]
        """
        return self._games.legal.copy()

    def _info(self, illegal: _Array) -> _Info:
        info = {"action_mask": self._games.legal.astype(np.int8), "illegal_action": illegal}
        # Gymnasium marks, under a key with an underscore, which games have each entry.
        return info | {f"_{key}": np.ones(self.num_envs, bool) for key in info}


gymnasium.register(
    "Superfarmer-v0",
    entry_point=f"{__name__}:FarmEnv",
    vector_entry_point=f"{__name__}:FarmVectorEnv",
    max_episode_steps=_TURN_LIMIT,
)
