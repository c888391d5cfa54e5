"""One function for each command. Each gives its answer twice: as text, and as facts for JSON."""

from __future__ import annotations

import functools
import math
import re
import warnings
import zipfile
from argparse import Namespace
from collections.abc import Callable
from typing import Any, BinaryIO

import superfarmer_math as sf
from superfarmer_math.cli import cache
from superfarmer_math.cli.adviser import adviser_for, card_for
from superfarmer_math.cli.advising import advise as advise
from superfarmer_math.cli.aiming import chosen_aim
from superfarmer_math.cli.answers import Answer, at_least, proved, under_rules, why_infinite
from superfarmer_math.cli.names import (
    chosen_rules,
    rules_named,
    rules_title,
    strategy_named,
    title_of,
)
from superfarmer_math.game.pieces import display_name
from superfarmer_math.support.display import printable
from superfarmer_math.support.files import check_replaceable

_QUANTILES = 0.1, 0.5, 0.9, 0.99
_RESTRICTIONS = {"never_get": "never getting", "never_give": "never giving"}


def solve(options: Namespace) -> Answer:
    rules = chosen_rules(options)
    restriction: dict[str, Any] = {name: _animals(getattr(options, name)) for name in _RESTRICTIONS}
    facts: dict[str, Any] = {"rules": rules_title(options), "start": rules.start, **restriction}
    limits = "".join(
        f", {_RESTRICTIONS[name]} {' or '.join(display_name(animal, 2) for animal in animals)}"
        for name, animals in restriction.items()
        if animals
    )
    lines = [f"Rules: {printable(rules_title(options))}, starting with {rules.start}{limits}"]
    if options.aim is not None:
        aim = chosen_aim(options, "exact", "save", "method")
        text, more = _planned(sf.optimize(rules, aim, **restriction))
        return "\n".join([*lines, text]), facts | more
    method = {} if options.method is None else {"method": options.method}
    if options.save is not None:
        check_replaceable(options.save, "a saved solution", _is_a_solution)
    best = cache.solver(options, **restriction, **method)(rules)
    facts |= {"expected_turns": best.expected_turns(), "bounds": best.bounds()}
    play = "the best play so restricted" if limits else "the best play"
    lines += proved(f"Expected turns under {play}", best.expected_turns(), best.bounds())
    facts["reason"] = reason = why_infinite(best, rules.start)
    if reason:
        lines.append(reason)
    if options.save is not None:
        best.save(options.save)
        facts["saved"] = options.save
        lines.append(f"Saved in {printable(options.save)}")
    if options.exact:
        facts["exact"] = None if reason else str(best.exact())
        lines.append(f"Exactly: {facts['exact'] or 'no fraction, as it is infinite'}")
    return "\n".join(lines), facts


def _planned(plan: sf.Plan) -> Answer:
    aim, value, reason = plan.aim, plan.value(), why_infinite(plan, plan.rules.start)
    lines = [f"Aim: {aim}", *proved("Value", value, plan.bounds()), *filter(None, [reason])]
    facts = {"aim": str(aim), "unit": aim.unit, "value": value, "bounds": plan.bounds()}
    return "\n".join(lines), facts | {"reason": reason}


def evaluate(options: Namespace) -> Answer:
    rules, strategy = chosen_rules(options), strategy_named(options.strategy, ("best",))
    shown = at_least(0, options.mistakes, "--mistakes")
    solve = cache.solver(options)
    judged = sf.evaluate(solve(rules) if strategy == "best" else strategy, rules)
    turns, chance = judged.expected_turns(), judged.chance_of_winning()
    facts: dict[str, Any] = {"strategy": options.strategy}
    facts |= {"expected_turns": turns, "bounds": judged.bounds(), "chance_of_winning": chance}
    lines = proved(f"Expected turns of {printable(options.strategy)}", turns, judged.bounds())
    if turns == math.inf:
        lines.append(f"It may never win: its chance of ever winning is {chance:.6g}.")
    if shown:
        mistakes = judged.mistakes(solve(rules))
        facts["mistakes"] = mistakes[:shown]
        lines += ["", mistakes.to_text(shown)]
    return under_rules(rules_title(options), ("\n".join(lines), facts))


def compare(options: Namespace) -> Answer:
    names = [*options.rules, *options.games] or list(sf.Rules.PRESETS)
    games = {name: rules_named(name) for name in ["classic"] * (len(names) == 1) + names}
    figures: dict[str, Callable[[sf.Solution], float]] = {}
    if options.spread:
        figures["deviation"] = lambda best: best.turns().std()
        figures |= {f"{share:.0%}": functools.partial(_quantile, share) for share in _QUANTILES}
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # The caption has it too.
        compared = sf.compare(games, solver=cache.solver(options), figures=figures or None)
    return compared.to_text(), {"games": compared}


def simulate(options: Namespace) -> Answer:
    rules, solve = chosen_rules(options), cache.solver(options)
    sf.Table(len(options.players), rules)  # Refuses too many seats before any solve.
    seatings: dict[str, Callable[[sf.Solution], Any]] = {
        "best": lambda best: best,
        "trader": sf.table.Trader,
        "monopolist": sf.table.Monopolist,
        "expert": lambda best: sf.table.Expert(rules, len(options.players), solution=best),
    }
    named = [strategy_named(text, tuple(seatings)) for text in options.players]
    # A generator, so that nothing is solved until `simulate` has checked its numbers.
    players = (seatings[each](solve(rules)) if isinstance(each, str) else each for each in named)
    numbers = {name: getattr(options, name) for name in ("games", "seed", "workers", "turn_limit")}
    result = sf.simulate(players, rules, **numbers)
    facts = {"kind": "sampled", "confidence": 0.95}
    for name in "games", "seed", "turn_limit", "unfinished", "seats", "places":
        facts[name] = getattr(result, name)
    for name, figure in ("ran_short", result.ran_short), ("mean_length", result.mean_length):
        facts[name] = {"value": figure.value, "low": figure.low, "high": figure.high}
    facts["mean_is_approximate"] = result.mean_length.approximate
    return under_rules(rules_title(options), (repr(result), facts))


def review(options: Namespace) -> Answer:
    from superfarmer_math.cli.reviewing import (
        draw_course,
        outcome,
        picture_path,
        review_of,
        review_text,
    )
    from superfarmer_math.cli.seats import names_of, seats_of  # Here, as they load all the table.

    picture = None if options.plot is None else picture_path(options.plot)
    table = sf.Table.from_file(options.file)
    seats, adviser = seats_of(table), adviser_for(table.rules, len(table.herds), options)
    names, reviewed = names_of(seats), review_of(table, adviser)
    text = review_text(table, reviewed, seats, every_turn=options.all)
    if picture is not None:
        draw_course(reviewed, names, picture)
    notes = [adviser.note] if adviser.note else []
    facts = {"file": options.file, "names": names, "winner": table.winner, "notes": notes}
    facts |= {name: getattr(reviewed, name) for name in ("unit", "kind", "seats", "turns")}
    text = "\n\n".join([outcome(table, names), text, *notes])
    return under_rules(title_of(table.rules), (text, facts))


def card(options: Namespace) -> Answer:
    text = card_for(chosen_rules(options))
    return under_rules(rules_title(options), (text, {"card": text}))


def _is_a_solution(file: BinaryIO) -> bool:
    """Told by the names of its arrays, as `load` would take the time to prove it."""
    try:
        with zipfile.ZipFile(file) as archive:
            return {"format.npy", "rules.npy", "core.npy", "slack.npy"} <= set(archive.namelist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False


def _animals(texts: list[str]) -> tuple[str, ...]:
    """The animals named, in one spelling and one order, so that the cache knows them again."""
    words = [word for word in re.split("[,;]", ",".join(texts)) if word.strip()]
    named = sum((sf.Herd.parse(f"1 {word}") for word in words), sf.Herd())
    return tuple(named.held())


def _quantile(share: float, best: sf.Solution) -> float:
    return float(best.turns().ppf(share))
