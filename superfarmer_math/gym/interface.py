"""What every environment reads from its user, and what it shows: its spaces, and herds in words."""

from __future__ import annotations

import functools
from collections.abc import Collection, Iterable, Mapping, Set
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from superfarmer_math.expert.player import Expert
from superfarmer_math.game.checks import refuse_several_exchanges
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.pieces import MAX_SEATS
from superfarmer_math.game.rules import Rules, rules_for
from superfarmer_math.game.vocabulary import read_name
from superfarmer_math.model.array_checks import in_order, most_held, read_herds
from superfarmer_math.model.herds import as_herds
from superfarmer_math.model.model import ArrayModel
from superfarmer_math.multiplayer.live_game import opening_herds
from superfarmer_math.solver.solution import solve
from superfarmer_math.strategies import READY
from superfarmer_math.strategies.programs import PROGRAMS, check_program, program_in
from superfarmer_math.support.arrays import Integers
from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, whole_number

TURN_LIMIT = 1000

Array = NDArray[Any]
Info = dict[str, Any]

solved = functools.lru_cache(maxsize=2)(solve)
"""The environments of one game share its solution."""


def read_rules(rules: object, opponents: Iterable[object] = ()) -> Rules:
    """`Rules` or a preset's name. Left out, an opponent's own, or else the classic ones."""
    read = Rules.preset(rules) if isinstance(rules, str) else rules_for(opponents, rules)
    refuse_several_exchanges(read, "An environment, which numbers the actions,")
    return read


def read_opponents(opponents: object, rules: object) -> tuple[Rules, list[object]]:
    """The rules, and the opponents with a player in place of each name."""
    given = opponents.split(",") if isinstance(opponents, str) else opponents
    if not np.iterable(given) or isinstance(given, Mapping | Set | bytes):
        raise BadInput(f'Expected a list of opponents, such as ["solo"], not {short_repr(given)}.')
    if not 1 <= len(given := list(given)) < MAX_SEATS:
        raise BadInput(f"A table needs 1 to {MAX_SEATS - 1} opponents, not {len(given)}.")
    read, seats = read_rules(rules, given), len(given) + 1
    return read, [_named(each, read, seats) if isinstance(each, str) else each for each in given]


def _named(word: str, rules: Rules, seats: int) -> object:
    program = program_in(word) or read_name(word, PROGRAMS, "opponent")
    check_program(program, rules)
    if program != "expert":
        return READY.get(program) or solved(rules)
    solution = solved(rules) if Expert.ships_for(rules, seats) else None
    return Expert(rules, seats, solution=solution)


def read_action(action: Any, choices: int) -> int:
    """One game's action."""
    if (type(action) is int or isinstance(action, np.integer)) and 0 <= action < choices:
        return int(action)
    return int(read_actions([action], 1, choices)[0])


def read_actions(actions: Any, games: int, choices: int) -> Integers:
    """(games,): one action for each game."""
    try:
        asked = np.asarray(actions)
    except (ValueError, TypeError):  # Ragged, or a tensor that numpy cannot take.
        asked = np.empty(0)
    if asked.shape != (games,) or asked.dtype.kind not in "iu":
        raise BadInput(f"Expected one whole number for each game, not {short_repr(actions)}.")
    for game in np.flatnonzero((asked < 0) | (asked >= choices))[:1]:
        raise BadInput(f"Game {game} has no action {asked[game]}. They are 0 to {choices - 1}.")
    return asked.astype(np.int64)


def read_limit(limit: object, name: str) -> float:
    """The step after which a game is truncated. None and -1 are never."""
    endless = limit is None or (isinstance(limit, int | np.integer) and limit == -1)
    return np.inf if endless else whole_number(limit, name, 1)


def read_seed(seed: object) -> int | None:
    return None if seed is None else whole_number(seed, "The seed")


def read_options(options: object, known: Collection[str] | None) -> Mapping[str, Any]:
    """The options of a reset. With `known`, any other is refused."""
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise BadInput(f"options must be a dict, or left out, not {short_repr(options)}.")
    if known is not None and (unknown := [key for key in options if key not in known]):
        names = " and ".join(f'"{name}"' for name in known)
        are = "option is" if len(known) == 1 else "options are"
        raise BadInput(f"The only {are} {names}, not {short_repr(unknown[0])}.")
    return options


def read_start(model: ArrayModel, herds: Any) -> tuple[Herd, ...]:
    """The herds that a game begins with, each in any form. None is the rules' start."""
    if isinstance(herds := in_order(herds), np.ndarray | list):
        herds = as_herds(read_herds(model.rules, herds))
    start = opening_herds(model.rules, model.players, herds)
    for herd in filter(model.rules.has_won, start):
        raise BadInput(f"{herd!r} has won before its first turn. Start with a smaller herd.")
    return start


class UnknownRenderMode(BadInput, TypeError):
    """stable-baselines3 first asks for "rgb_array", and goes on without it after a `TypeError`."""


def read_render_mode(mode: Any) -> str | None:
    if mode is not None and not (isinstance(mode, str) and mode == "ansi"):
        raise UnknownRenderMode(f'render_mode must be None or "ansi", not {short_repr(mode)}.')
    return mode


def action_space(model: ArrayModel) -> gymnasium.spaces.Space[Any]:
    return gymnasium.spaces.Discrete(len(model.actions))


def herd_space(model: ArrayModel) -> gymnasium.spaces.MultiDiscrete:
    return gymnasium.spaces.MultiDiscrete(_most_seen(model.rules) + 1)


def table_space(model: ArrayModel) -> gymnasium.spaces.Box:
    """A `Box`, since learners take no `MultiDiscrete` of two axes. It may have no empty range."""
    most = np.tile(np.maximum(_most_seen(model.rules), 1), (model.players, 1))
    return gymnasium.spaces.Box(0, most, dtype=np.int64)


def _most_seen(rules: Rules) -> Integers:
    """(8,): a bound on an observed herd. A winning joker is shown as the animal it stands for."""
    return np.maximum(most_held(rules), rules.goal.counts if rules.badger else 0)


def in_words(names: Iterable[str], table: Array) -> str:
    """A line for each herd."""
    herds = zip(names, table.tolist(), strict=True)
    return "\n".join(f"{name}: {Herd(*herd)}" for name, herd in herds)
