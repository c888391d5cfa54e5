"""The environments of many games at once, on arrays."""

from collections.abc import Iterable, Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

import superfarmer_math as sf
from superfarmer_math.gym import views
from superfarmer_math.gym.episodes import arguments
from superfarmer_math.gym.episodes.luck import Luck
from superfarmer_math.gym.episodes.rounds import TURN_LIMIT, Rounds
from superfarmer_math.gym.views import Array, Info
from superfarmer_math.support.display import short_repr


class _VectorEnv(gymnasium.vector.VectorEnv):
    """What the two share. A game that has ended begins anew in the next step."""

    metadata = {"render_modes": [], "autoreset_mode": gymnasium.vector.AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(self, games: Rounds, space: Any, limit: int | None, render_mode: None) -> None:
        if render_mode is not None:
            raise sf.BadInput('To render many games, give make_vec vectorization_mode="sync".')
        # As for `gymnasium.make`, None is the registered limit.
        limit = TURN_LIMIT if limit is None else limit
        self._limit = arguments.read_limit(limit, "max_episode_steps")
        self._games, self._is_solo, self.num_envs = games, games.players == 1, games.count
        self._ended = np.zeros(self.num_envs, bool)
        self._own_dice: dict[int, np.random.Generator] = {}
        spaces = space, views.action_space(games.model)
        self.single_observation_space, self.single_action_space = spaces
        self.observation_space, self.action_space = (
            gymnasium.vector.utils.batch_space(space, self.num_envs) for space in spaces
        )

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Array, Info]:
        """Begins every game, or some. Returns all the observations, and the info.

        Parameters
        ----------
        seed : int or list, optional
            One number seeds the dice of all. With a list each game has dice of its own, and goes
            as the single environment does with its seed, which is slower. None keeps a game's dice.
        options : dict, optional
            ``"reset_mask"`` has a truth for each game, and begins only those; one seed then
            stands for the list of ``seed + game``. The single environment's option sets their
            start until their next `reset`.
        """
        games, key = self._games, "herd" if self._is_solo else "herds"
        given = arguments.read_options(options, [key, "reset_mask"])
        herds = [given[key]] if self._is_solo and key in given else given.get(key)
        start = arguments.read_start(games.rules, games.players, herds)
        which = self._read_mask(given.get("reset_mask"))
        self._seed(seed, which)
        games.begin(which, start, herds is None, Luck(self.np_random, self._own_dice))
        self._ended = self._ended & ~which
        return self._observations(), self._info(illegal=np.zeros(self.num_envs, bool))

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Array, Array, Info]:
        """Steps every game, and returns what the single environment does, with a row for each.

        A game that has ended ignores its action, begins anew and is rewarded 0.

        Parameters
        ----------
        actions : integers of shape (num_envs,)
            Indices into ``model.actions``.
        """
        games, anew = self._games, self._ended
        won, illegal = games.play(actions, anew, Luck(self.np_random, self._own_dice))
        terminated, truncated = games.is_over & ~anew, games.turns >= self._limit
        if self._is_solo:
            rewards = np.where(anew, 0.0, -1.0)
        else:
            rewards, truncated = won.astype(float), truncated | games.hopeless()
        self._ended = terminated | truncated
        return self._observations(), rewards, terminated, truncated, self._info(illegal)

    def action_masks(self) -> Array:
        """Truths of shape (num_envs, actions): which actions are legal now."""
        return self._games.legal.copy()

    def _read_mask(self, given: Any) -> Array:
        if given is None:
            return np.ones(self.num_envs, bool)
        truths = list(given) if np.iterable(given) else []
        if len(truths) != self.num_envs or not all(isinstance(t, bool | np.bool_) for t in truths):
            raise sf.BadInput(
                f"reset_mask must be True or False for each of the {self.num_envs} games, "
                f"not {short_repr(given)}."
            )
        return np.array(truths)

    def _seed(self, seed: Any, which: Array) -> None:
        if np.iterable(seed) and not isinstance(seed, str):
            seeds = list(map(arguments.read_seed, seed))
            if len(seeds) != self.num_envs:
                raise sf.BadInput(
                    f"Give one seed for each of the {self.num_envs} games, not {len(seeds)}."
                )
        elif (seed := arguments.read_seed(seed)) is None:
            return
        elif which.all():
            super().reset(seed=seed)
            self._own_dice.clear()
            return
        else:
            seeds = list(range(seed, seed + self.num_envs))
        for game in np.flatnonzero(which).tolist():
            if seeds[game] is not None:
                self._own_dice[game] = gymnasium.utils.seeding.np_random(seeds[game])[0]

    def _observations(self) -> Array:
        tables = self._games.tables
        return (tables[:, 0] if self._is_solo else tables).astype(np.int64, order="C")

    def _info(self, illegal: Array) -> Info:
        info = {"action_mask": self._games.legal.astype(np.int8), "illegal_action": illegal}
        if not self._is_solo:
            info["seat"] = self._games.seats.copy()
        # Gymnasium marks, under a key with an underscore, which games have each entry.
        return info | {f"_{key}": np.ones(self.num_envs, bool) for key in info}


class FarmVectorEnv(_VectorEnv):
    """Many games of `FarmEnv` at once, on arrays. Make it with ``gymnasium.make_vec``.

    Parameters
    ----------
    num_envs : int
        The number of games.
    rules : Rules or str, optional
        `Rules` or a preset's name. The classic rules by default.
    max_episode_steps : int or None
        The turn after which a game is truncated. None is 1,000, and -1 is never.
    render_mode : None
        Many games are not rendered.

    Attributes
    ----------
    model : Model
        Its `actions` say what each action is.
    """

    def __init__(
        self,
        num_envs: int = 1,
        rules: sf.Rules | str | None = None,
        max_episode_steps: int | None = TURN_LIMIT,
        render_mode: None = None,
    ) -> None:
        games = Rounds(arguments.read_rules(rules), [], num_envs)
        super().__init__(games, views.herd_space(games.rules), max_episode_steps, render_mode)
        self.model = sf.Model(games.rules)


class TableVectorEnv(_VectorEnv):
    """Many games of `TableEnv` at once, on arrays. Make it with ``gymnasium.make_vec``.

    Parameters
    ----------
    num_envs : int
        The number of games.
    rules, opponents
        As for `TableEnv`. The library's players and those of `table.batched` answer on arrays.
    max_episode_steps : int or None
        The round after which a game is truncated. None is 1,000. With -1, only a hopeless one is.
    render_mode : None
        Many games are not rendered.

    Attributes
    ----------
    model : TableModel
        Its `actions` say what each action is.
    """

    def __init__(
        self,
        num_envs: int = 1,
        rules: sf.Rules | str | None = None,
        opponents: Iterable[Any] = ("solo",),
        max_episode_steps: int | None = TURN_LIMIT,
        render_mode: None = None,
    ) -> None:
        games = Rounds(*arguments.read_opponents(opponents, rules), num_envs)
        space = views.table_space(games.rules, games.players)
        super().__init__(games, space, max_episode_steps, render_mode)
        self.model = games.model
