"""The four Gymnasium environments: alone or at a table, and one game or many at once."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

from superfarmer_math.game import turn
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.roll import Dice
from superfarmer_math.game.rules import Rules
from superfarmer_math.gym import interface
from superfarmer_math.gym.interface import TURN_LIMIT, Array, Info, solved
from superfarmer_math.gym.rounds import Generators, Rounds
from superfarmer_math.model.model import ArrayModel, Model
from superfarmer_math.model.turn import array_turn
from superfarmer_math.solver.solution import values_of
from superfarmer_math.support.arrays import Mask
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, TooLarge

_MOST_REMEMBERED = 4096


class _Environment:
    """What the four share. Their `model` gives the spaces, and says what each action is."""

    model: ArrayModel

    def action_masks(self) -> Array:
        """A truth for each action, in each game: whether it is legal now. sb3-contrib asks this."""
        return self._legal().copy()

    def _legal(self) -> Mask:
        raise NotImplementedError

    @property
    def _is_solo(self) -> bool:
        return self.model.players == 1

    def _spaces(self) -> tuple[Any, Any]:
        """Those of one game's observations and actions."""
        space_of = interface.herd_space if self._is_solo else interface.table_space
        return space_of(self.model), interface.action_space(self.model)

    def _read_options(
        self, options: Info | None, *others: str
    ) -> tuple[tuple[Herd, ...], bool, Mapping[str, Any]]:
        """The herds that a reset begins with, whether the seat is drawn, and all its options."""
        key = "herd" if self._is_solo else "herds"
        given = interface.read_options(options, [key, *others])
        herds = [given[key]] if self._is_solo and key in given else given.get(key)
        return interface.read_start(self.model, herds), herds is None, given

    def _info(self, illegal: Any, **more: Any) -> Info:
        return {"action_mask": self._legal().astype(np.int8), "illegal_action": illegal, **more}


class FarmEnv(_Environment, gymnasium.Env[Array, int]):
    """One solo game. Make it with ``gymnasium.make("superfarmer_math.gym:Superfarmer-v0")``.

    The turn limit is that of ``make``. Built without it, a game is truncated after 1,000 turns
    only if no strategy is sure to win it, which costs a solve.

    Parameters
    ----------
    rules : Rules or str, optional
        The classic rules by default. With a preset's name the spec can be written as JSON.
    render_mode : {None, "ansi"}
        With "ansi", `render` gives the herd in words.
    """

    # For a single herd `game.turn` is many times quicker than arrays. The game goes as one of
    # `Rounds` without opponents does, on the same random numbers.

    metadata = {"render_modes": ["ansi"], "render_fps": 2}  # noqa: RUF012
    model: Model

    def __init__(self, rules: Rules | str | None = None, render_mode: str | None = None) -> None:
        self.render_mode = interface.read_render_mode(render_mode)
        self._rules = interface.read_rules(rules)
        self.model, self._dice = Model(self._rules), self._rules.outcomes()
        self.observation_space, self.action_space = self._spaces()
        self._masks: dict[Herd, Mask] = {}  # Herds recur, and a mask costs more than a turn.
        self._hold(self._rules.start, turns=0)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Begin a game, and return its observation and the info.

        `seed` seeds the dice. The option ``{"herd": herd}`` begins with that herd, or observation,
        in place of the start.
        """
        (start,), _, _ = self._read_options(options)
        super().reset(seed=interface.read_seed(seed))
        self._hold(start, turns=0)
        return np.array(start.counts, np.int64), self._info(illegal=False)

    def step(self, action: int) -> tuple[Array, float, bool, bool, Info]:
        """Play a turn, and return the herd, -1, terminated, truncated and the info."""
        rules, actions = self._rules, self.model.actions
        illegal = not self._mask[action := interface.read_action(action, len(actions))]
        dice = self._dice[self.np_random.integers(len(self._dice))]
        step = turn.begin(rules, self._herd)
        if action and not illegal and not step.won:
            step = turn.after_exchange(rules, step.herd, actions[action], rules.box.counts)
        if not step.won:
            joker = self._joker(step.herd, dice) if step.herd.badger else None
            step = turn.after_roll(rules, step.herd, dice, joker, rules.box.counts)
        self._hold(step.filled, self._turns + 1)
        cut_off = self.spec is None and self._turns % TURN_LIMIT == 0 and self._may_never_end()
        return np.array(self._herd.counts, np.int64), -1.0, step.won, cut_off, self._info(illegal)

    def render(self) -> Any:
        """The herd in words, in the mode "ansi"."""
        return str(self._herd) if self.render_mode else None

    def _legal(self) -> Mask:
        return self._mask

    def _hold(self, herd: Herd, turns: int) -> None:
        if (mask := self._masks.get(herd)) is None:
            if len(self._masks) >= _MOST_REMEMBERED:
                self._masks.clear()
            mask = self._masks[herd] = array_turn(self._rules).legal(np.array([[herd.counts]]))[0]
        self._herd, self._mask, self._turns = herd, mask, turns

    def _joker(self, herd: Herd, dice: Dice) -> str | None:
        return values_of(solved(self._rules)).best_joker(herd, dice, self._rules.box)

    def _may_never_end(self) -> bool:
        """Whether no strategy is sure to win from here. A game too large to solve counts as one."""
        try:
            return bool(values_of(solved(self._rules)).of_herd(self._herd) == np.inf)
        except TooLarge:
            return True


class TableEnv(_Environment, gymnasium.Env[Array, int]):
    """One game at a shared stock: ``gymnasium.make("superfarmer_math.gym:SuperfarmerTable-v0")``.

    The agent's seat is drawn for each game, and is ``info["seat"]``. Whoever sits before it has
    played by the first observation; if that wins, the first step ends the game. Nobody trades.
    A game in which no seat can get the goal's animals any more is truncated within 20 steps.
    Built without ``make``, which has its own limit, any game is truncated after 1,000.

    Parameters
    ----------
    rules : Rules or str, optional
        `Rules` or a preset's name. Left out, those of an opponent, or else the classic ones.
    opponents : list
        One to five, who follow the agent round the table in this order. Each is anyone whom
        `simulate` can seat, or a program's name in ``superfarmer play``, such as "expert".
        A hand-written `Player` sees tables without a record, and its offers are refused.
    render_mode : {None, "ansi"}
        With "ansi", `render` gives the herds in words.
    """

    metadata = FarmEnv.metadata

    def __init__(
        self,
        rules: Rules | str | None = None,
        opponents: Iterable[Any] = ("solo",),
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = interface.read_render_mode(render_mode)
        self._game = Rounds(*interface.read_opponents(opponents, rules), count=1)
        self.model = self._game.model
        self.observation_space, self.action_space = self._spaces()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Begin a game, and return the agent's first observation and the info.

        `seed` seeds the seats, the dice and the draws of random strategies. The option
        ``{"herds": herds}`` begins with these, or an observation. The agent then has the first of
        them, and the first seat.
        """
        game, (start, draw_seat, _) = self._game, self._read_options(options)
        super().reset(seed=interface.read_seed(seed))
        game.begin(np.ones(1, bool), start, draw_seat, self._generators())
        return game.observations()[0], self._info(illegal=False, seat=int(game.seats[0]))

    def step(self, action: int) -> tuple[Array, float, bool, bool, Info]:
        """Play a round, and return the table, the reward, terminated, truncated and the info."""
        game = self._game
        (won,), (illegal,) = game.play([action], np.zeros(1, bool), self._generators())
        cut_off = game.hopeless()[0] or (self.spec is None and game.turns[0] >= TURN_LIMIT)
        info = self._info(bool(illegal), seat=int(game.seats[0]))
        return game.observations()[0], float(won), bool(game.is_over[0]), bool(cut_off), info

    def render(self) -> Any:
        """The herds in words, in the mode "ansi"."""
        names = ["Agent", *(f"Opponent {number}" for number in range(1, self.model.players))]
        return interface.in_words(names, self._game.tables[0]) if self.render_mode else None

    def _legal(self) -> Mask:
        return np.asarray(self._game.legal[0])

    def _generators(self) -> Generators:
        return Generators(self.np_random, own={0: self.np_random})


class _VectorEnv(_Environment, gymnasium.vector.VectorEnv):
    """Many games at once, on arrays, as ``gymnasium.make_vec`` makes them.

    A game that has ended begins anew in the next step. As for ``gymnasium.make``, a
    `max_episode_steps` of None is 1,000, and -1 is never.
    """

    metadata = {"render_modes": [], "autoreset_mode": gymnasium.vector.AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self, games: Rounds, max_episode_steps: int | None = None, render_mode: None = None
    ) -> None:
        if render_mode is not None:
            raise BadInput('To render many games, give make_vec vectorization_mode="sync".')
        limit = TURN_LIMIT if max_episode_steps is None else max_episode_steps
        self._limit = interface.read_limit(limit, "max_episode_steps")
        self._games, self.model, self.num_envs = games, games.model, games.count
        self._ended = np.zeros(self.num_envs, bool)
        self._own_dice: dict[int, np.random.Generator] = {}
        self.single_observation_space, self.single_action_space = spaces = self._spaces()
        self.observation_space, self.action_space = (
            gymnasium.vector.utils.batch_space(space, self.num_envs) for space in spaces
        )

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Array, Info]:
        """Begin every game, or some, and return all the observations and the info.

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
        start, draw_seat, given = self._read_options(options, "reset_mask")
        which = self._read_mask(given.get("reset_mask"))
        self._seed(seed, which)
        self._games.begin(which, start, draw_seat, Generators(self.np_random, self._own_dice))
        self._ended = self._ended & ~which
        return self._games.observations(), self._infos(illegal=np.zeros(self.num_envs, bool))

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Array, Array, Info]:
        """Step every game, and return what the single environment does, with a row for each.

        A game that has ended ignores its action, begins anew and is rewarded 0.
        """
        games, anew = self._games, self._ended
        won, illegal = games.play(actions, anew, Generators(self.np_random, self._own_dice))
        terminated, truncated = games.is_over & ~anew, games.turns >= self._limit
        if self._is_solo:
            rewards = np.where(anew, 0.0, -1.0)
        else:
            rewards, truncated = won.astype(float), truncated | games.hopeless()
        self._ended = terminated | truncated
        return games.observations(), rewards, terminated, truncated, self._infos(illegal)

    def _legal(self) -> Mask:
        return self._games.legal

    def _infos(self, illegal: Array) -> Info:
        info = self._info(illegal) | ({} if self._is_solo else {"seat": self._games.seats.copy()})
        # Gymnasium marks, under a key with an underscore, which games have each entry.
        return info | {f"_{key}": np.ones(self.num_envs, bool) for key in info}

    def _read_mask(self, given: Any) -> Array:
        if given is None:
            return np.ones(self.num_envs, bool)
        truths = list(given) if np.iterable(given) else []
        if len(truths) != self.num_envs or not all(isinstance(t, bool | np.bool_) for t in truths):
            raise BadInput(
                f"reset_mask must be True or False for each of the {self.num_envs} games, "
                f"not {short_repr(given)}."
            )
        return np.array(truths)

    def _seed(self, seed: Any, which: Array) -> None:
        if np.iterable(seed) and not isinstance(seed, str):
            seeds = list(map(interface.read_seed, seed))
            if len(seeds) != self.num_envs:
                raise BadInput(f"Give one seed for each of {len(which)} games, not {len(seeds)}.")
        elif (seed := interface.read_seed(seed)) is None:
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


class FarmVectorEnv(_VectorEnv):
    """Many games of `FarmEnv` at once."""

    def __init__(self, num_envs: int = 1, rules: Rules | str | None = None, **how: Any) -> None:
        super().__init__(Rounds(interface.read_rules(rules), [], num_envs), **how)


class TableVectorEnv(_VectorEnv):
    """Many games of `TableEnv` at once. A hopeless one is truncated whatever the limit."""

    def __init__(
        self,
        num_envs: int = 1,
        rules: Rules | str | None = None,
        opponents: Iterable[Any] = ("solo",),
        **how: Any,
    ) -> None:
        super().__init__(Rounds(*interface.read_opponents(opponents, rules), num_envs), **how)
