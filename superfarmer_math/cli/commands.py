"""One function for each command. Each gives its answer twice: as text, and as facts for JSON."""

import math
from argparse import Namespace
from collections.abc import Callable
from typing import Any

import superfarmer_math as sf
from superfarmer_math.cli import cache
from superfarmer_math.cli.names import rules_named, strategy_named
from superfarmer_math.game.editions import PRESETS
from superfarmer_math.game.herd import herds_together
from superfarmer_math.game.rules import box_for
from superfarmer_math.model.exchange_table import Restriction
from superfarmer_math.model.grid import grid_of
from superfarmer_math.solver import advice
from superfarmer_math.solver.solution import Solution
from superfarmer_math.support.checks import whole_number
from superfarmer_math.support.errors import NoAnswer, TooLarge
from superfarmer_math.support.listing import Listing
from superfarmer_math.support.rounding import bound_text

Answer = tuple[str, dict[str, Any]]

_CHOICES_SHOWN = 10
_UNRESTRICTED = Restriction()


def solve(options: Namespace) -> Answer:
    rules = rules_named(options.rules)
    restriction = Restriction.of(",".join(options.never_get), ",".join(options.never_give))
    best = _solved(rules, options, restriction)
    facts: dict[str, Any] = {"rules": options.rules, "start": rules.start, **restriction._asdict()}
    facts |= {"expected_turns": best.expected_turns(), "bounds": best.bounds()}
    lines = [f"Rules: {options.rules}, starting with {rules.start}"]
    lines += _expected("Expected turns under the best play", best.expected_turns(), best.bounds())
    facts["reason"] = reason = _why_infinite(best, rules.start)
    if reason:
        lines.append(reason)
    if options.exact:
        facts["exact"] = None if reason else str(best.exact())
        lines.append(f"Exactly: {facts['exact'] or 'no fraction, as it is infinite'}")
    return "\n".join(lines), facts


def advise(options: Namespace) -> Answer:
    rules, herd = rules_named(options.rules), sf.Herd.parse(" ".join(options.herd))
    others = herds_together(options.others)
    box_for(rules, herd, others)
    facts: dict[str, Any] = {"rules": options.rules, "herd": herd, "others": others}
    facts["notes"] = advice.notes(rules, herd, others)
    choices: Listing[Any]
    if options.within is not None:
        deadline = sf.solve_deadline(rules, whole_number(options.within, "--within", least=1))
        choices = deadline.advise(herd, others=others)
        facts |= {"within": options.within, "chance": choices[0].chance if choices else 1.0}
    else:
        best = _solved(rules, options)
        facts["reason"] = reason = _why_infinite(best, herd)
        choices = Listing([], reason) if reason else best.advise(herd, others=others)
        facts["expected_turns"] = (
            choices[0].expected_turns if choices else best.expected_turns(herd)
        )
    facts |= {"best_exchange": choices[0].exchange if choices else None, "choices": choices}
    if not choices:
        return choices.caption, facts
    table = choices.to_text(None if options.all else _CHOICES_SHOWN)
    return f"Best: {choices[0].exchange or 'make no exchange'}\n\n{table}", facts


def evaluate(options: Namespace) -> Answer:
    rules, strategy = rules_named(options.rules), strategy_named(options.strategy, ("best",))
    shown = whole_number(options.mistakes, "--mistakes")
    judged = sf.evaluate(_solved(rules, options) if strategy == "best" else strategy, rules)
    turns, chance = judged.expected_turns(), judged.chance_of_winning()
    facts: dict[str, Any] = {"rules": options.rules, "strategy": options.strategy}
    facts |= {"expected_turns": turns, "bounds": judged.bounds(), "chance_of_winning": chance}
    lines = _expected(f"Expected turns of {options.strategy}", turns, judged.bounds())
    if turns == math.inf:
        lines.append(f"It may never win: its chance of ever winning is {chance:.6g}.")
    if shown:
        mistakes = judged.mistakes(_solved(rules, options))
        facts["mistakes"] = mistakes[:shown]
        lines += ["", mistakes.to_text(shown)]
    return "\n".join(lines), facts


def compare(options: Namespace) -> Answer:
    names = [*options.rules, *options.games] or list(PRESETS)
    games = {name: rules_named(name) for name in ["classic"] * (len(names) == 1) + names}
    for name, rules in games.items():
        try:
            grid_of(rules).exchanges(_UNRESTRICTED)  # Refused before any is solved.
        except TooLarge as error:
            raise TooLarge(f"{name}: {error}") from None
    compared = sf.compare({name: _solved(rules, options) for name, rules in games.items()})
    return compared.to_text(), {"games": compared}


def simulate(options: Namespace) -> Answer:
    from superfarmer_math.table.game import opening_herds
    from superfarmer_math.table.simulation.simulate import Run

    rules = rules_named(options.rules)
    run = Run.of(options.games, options.seed, options.workers, options.turn_limit)
    opening_herds(rules, len(options.players), None)  # Refuses a full table before the solve.
    seatings: dict[str, Callable[[Solution], object]] = {
        "best": lambda solution: solution,
        "trader": sf.table.Trader,
        "monopolist": sf.table.Monopolist,
    }
    players = [strategy_named(text, tuple(seatings)) for text in options.players]
    if any(isinstance(player, str) for player in players):
        best = _solved(rules, options)
        players = [seatings[each](best) if isinstance(each, str) else each for each in players]
    result = sf.simulate(players, rules, **run._asdict())
    facts = {"rules": options.rules, "kind": "sampled", "confidence": 0.95}
    for name in "games", "seed", "turn_limit", "unfinished", "seats", "places", "ran_short":
        facts[name] = getattr(result, name)
    length = result.mean_length
    return repr(result), facts | {"mean_length": length, "mean_is_approximate": length.approximate}


def _solved(
    rules: sf.Rules, options: Namespace, restriction: Restriction = _UNRESTRICTED
) -> Solution:
    return cache.solved(rules, restriction, None if options.no_cache else cache.folder())


def _why_infinite(best: Solution, herd: sf.Herd) -> str | None:
    try:
        best.best_exchange(herd)
    except NoAnswer as error:
        return str(error)
    return None


def _expected(title: str, turns: float, bounds: tuple[float, float]) -> list[str]:
    if turns == math.inf:
        return [f"{title}: infinite"]
    # Rounded outwards, so that the printed pair is still a proof.
    style = f".{max(14 - len(str(int(max(turns, 10)))), 0)}f"
    low, high = bound_text(bounds[0], style, lower=True), bound_text(bounds[1], style)
    return [f"{title}: {turns:.12g}", f"Proved to lie between {low} and {high}"]
