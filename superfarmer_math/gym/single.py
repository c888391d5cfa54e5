"""The environments of one game."""

from collections.abc import Iterable
from typing import Any

import gymnasium
import numpy as np

import superfarmer_math as sf
from superfarmer_math.gym import views
from superfarmer_math.gym.episodes import arguments
from superfarmer_math.gym.episodes.luck import Luck
from superfarmer_math.gym.episodes.rounds import TURN_LIMIT, Rounds
from superfarmer_math.gym.episodes.solo import SoloGame
from superfarmer_math.gym.views import Array, Info


class FarmEnv(gymnasium.Env[Array, int]):
    """One solo game. Make it with ``gymnasium.make("superfarmer_math.gym:Superfarmer-v0")``.

    The turn limit is that of ``make``. Built without it, a game is truncated after 1,000 turns
    only if no play is sure to win it, which costs a solve.

    Parameters
    ----------
    rules : Rules or str, optional
        The classic rules by default. With a preset's name the spec can be written as JSON.
    render_mode : {None, "ansi"}
        With "ansi", `render` gives the herd in words.

    Attributes
    ----------
    model : Model
        Its `actions` say what each action is.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 2}  # noqa: RUF012

    def __init__(self, rules: sf.Rules | str | None = None, render_mode: str | None = None) -> None:
        self.render_mode = views.read_render_mode(render_mode)
        self._game = SoloGame(arguments.read_rules(rules))
        self.model = self._game.model
        self.observation_space = views.herd_space(self.model.rules)
        self.action_space = views.action_space(self.model)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Begins a game, and returns its observation and info.

        Parameters
        ----------
        seed : int, optional
            Seeds the dice.
        options : dict, optional
            ``{"herd": herd}`` begins with that herd, or observation, in place of the start.
        """
        rules, given = self.model.rules, arguments.read_options(options, ["herd"])
        (start,) = arguments.read_start(rules, 1, [given.get("herd", rules.start)])
        super().reset(seed=arguments.read_seed(seed))
        self._game.begin(start)
        return np.array(start.counts, np.int64), self._info(illegal=False)

    def step(self, action: int) -> tuple[Array, float, bool, bool, Info]:
        """Plays a turn. Returns the herd, -1, terminated, truncated and the info.

        Parameters
        ----------
        action : int
            An index into ``model.actions``.
        """
        game = self._game
        won, illegal = game.play(action, self.np_random)
        cut_off = self.spec is None and game.turns % TURN_LIMIT == 0 and game.may_never_end()
        return np.array(game.herd.counts, np.int64), -1.0, won, cut_off, self._info(illegal)

    def action_masks(self) -> Array:
        """A truth for each action: whether it is legal now. sb3-contrib asks for it."""
        return np.array(self._game.legal)

    def render(self) -> Any:
        """The herd in words, in the mode "ansi"."""
        return str(self._game.herd) if self.render_mode else None

    def _info(self, illegal: bool) -> Info:
        return {"action_mask": self._game.legal.astype(np.int8), "illegal_action": illegal}


class TableEnv(gymnasium.Env[Array, int]):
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

    Attributes
    ----------
    model : TableModel
        Its `actions` say what each action is.
    """

    metadata = FarmEnv.metadata

    def __init__(
        self,
        rules: sf.Rules | str | None = None,
        opponents: Iterable[Any] = ("solo",),
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = views.read_render_mode(render_mode)
        self._game = Rounds(*arguments.read_opponents(opponents, rules), count=1)
        self.model = self._game.model
        self.observation_space = views.table_space(self.model.rules, self.model.players)
        self.action_space = views.action_space(self.model)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Begins a game, and returns the agent's first observation and the info.

        Parameters
        ----------
        seed : int, optional
            Seeds the seats, the dice and the draws of random strategies.
        options : dict, optional
            ``{"herds": herds}`` begins with these, or an observation. The agent has the first of
            them, and the first seat.
        """
        herds = arguments.read_options(options, ["herds"]).get("herds")
        start = arguments.read_start(self.model.rules, self.model.players, herds)
        super().reset(seed=arguments.read_seed(seed))
        self._game.begin(np.ones(1, bool), start, herds is None, self._luck())
        return self._game.tables[0].astype(np.int64, order="C"), self._info(illegal=False)

    def step(self, action: int) -> tuple[Array, float, bool, bool, Info]:
        """Plays a round. Returns the table, the reward, terminated, truncated and the info.

        Parameters
        ----------
        action : int
            An index into ``model.actions``.
        """
        game = self._game
        (won,), (illegal,) = game.play([action], np.zeros(1, bool), self._luck())
        table, ended = game.tables[0].astype(np.int64, order="C"), bool(game.is_over[0])
        cut_off = game.hopeless()[0] or (self.spec is None and game.turns[0] >= TURN_LIMIT)
        return table, float(won), ended, bool(cut_off), self._info(bool(illegal))

    def action_masks(self) -> Array:
        """A truth for each action: whether it is legal now. sb3-contrib asks for it."""
        return np.array(self._game.legal[0])

    def render(self) -> Any:
        """The herds in words, in the mode "ansi"."""
        names = ["Agent", *(f"Opponent {number}" for number in range(1, self.model.players))]
        return views.in_words(names, self._game.tables[0]) if self.render_mode else None

    def _luck(self) -> Luck:
        return Luck(self.np_random, own={0: self.np_random})

    def _info(self, illegal: bool) -> Info:
        mask, seat = self._game.legal[0].astype(np.int8), int(self._game.seats[0])
        return {"action_mask": mask, "illegal_action": illegal, "seat": seat}
