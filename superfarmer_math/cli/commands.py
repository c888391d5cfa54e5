"""One function for each command. Each gives its answer twice: as text, and as facts for JSON."""

from __future__ import annotations

import math
import os
import re
from argparse import Namespace
from collections.abc import Callable
from typing import Any

import superfarmer_math as sf
from superfarmer_math.cli import cache
from superfarmer_math.cli.judge import judge_for, percent
from superfarmer_math.cli.names import chosen_rules, rules_named, rules_title, strategy_named
from superfarmer_math.cli.reviewing import draw_course, outcome, review_of, review_text
from superfarmer_math.cli.seats import names_of, seats_of
from superfarmer_math.support.rounding import bound_text

Answer = tuple[str, dict[str, Any]]

_CHOICES_SHOWN = 10


def solve(options: Namespace) -> Answer:
    rules = chosen_rules(options)
    restriction = {name: _animals(getattr(options, name)) for name in ("never_get", "never_give")}
    method = {} if options.method is None else {"method": options.method}
    if options.save is not None and not os.path.isdir(os.path.dirname(options.save) or "."):
        raise sf.BadInput(f"Cannot write {options.save}: there is no such folder.")
    best = cache.solver(options, **restriction, **method)(rules)
    facts: dict[str, Any] = {"rules": rules_title(options), "start": rules.start, **restriction}
    facts |= {"expected_turns": best.expected_turns(), "bounds": best.bounds()}
    lines = [f"Rules: {rules_title(options)}, starting with {rules.start}"]
    lines += _expected("Expected turns under the best play", best.expected_turns(), best.bounds())
    facts["reason"] = reason = _why_infinite(best, rules.start)
    if reason:
        lines.append(reason)
    if options.save is not None:
        best.save(options.save)
        facts["saved"] = options.save
        lines.append(f"Saved in {options.save}")
    if options.exact:
        facts["exact"] = None if reason else str(best.exact())
        lines.append(f"Exactly: {facts['exact'] or 'no fraction, as it is infinite'}")
    return "\n".join(lines), facts


def advise(options: Namespace) -> Answer:
    rules, herd = chosen_rules(options), sf.Herd.parse(" ".join(options.herd))
    herds = [herd, *map(sf.Herd.parse, options.others)]
    others = sum(herds[1:], sf.Herd())
    rules.after_exchange(herd, None, others=others)  # Refuses impossible herds before any solve.
    facts: dict[str, Any] = {"rules": rules_title(options), "herd": herd, "others": others}
    choices: sf.Listing[Any]
    judge = None
    if options.within is not None:
        deadline = sf.solve_deadline(rules, _at_least(1, options.within, "--within"))
        choices = deadline.advise(herd, others=others)
        facts |= {"within": options.within, "chance": choices[0].chance if choices else 1.0}
    else:
        judge = judge_for(rules, len(herds), options)
        best = judge.solution
        facts["reason"] = reason = _why_infinite(best, herd)
        choices = sf.Listing([], reason) if reason else best.advise(herd, others=others)
        facts["expected_turns"] = (
            choices[0].expected_turns if choices else best.expected_turns(herd)
        )
    facts["notes"] = choices.caption.splitlines()[1:]
    facts |= {"best_exchange": choices[0].exchange if choices else None, "choices": choices}
    shown = None if options.all else _CHOICES_SHOWN
    text = f"Best: {_named(choices)}\n\n{choices.to_text(shown)}" if choices else choices.caption
    if judge and judge.note:
        facts |= {"expert": None, "notes": [*facts["notes"], judge.note]}
        return f"{text}\n\n{judge.note}", facts
    if judge and judge.expert and not any(map(rules.has_won, herds)):
        added, facts["expert"] = _by_the_expert(judge.expert, herds, shown)
        return f"{text}\n\n{added}", facts
    return text, facts


def _by_the_expert(expert: sf.table.Expert, herds: list[sf.Herd], shown: int | None) -> Answer:
    """The advice for the first of these seats, which is to play."""
    table = sf.Table(len(herds), expert.rules, herds=herds)
    choices, chances = expert.advise(table), list(expert.chances(table))
    names = ["you", *(f"other {seat}" for seat in range(1, len(herds)))]
    seats = ", ".join(map(" ".join, zip(names, map(percent, chances), strict=True)))
    lines = [f"Best at this table (estimated): {_named(choices)}"]
    lines += [f"Estimated chances to be first: {seats}", "", choices.to_text(shown)]
    facts = {"kind": "estimated", "chances": chances, "best_exchange": choices[0].exchange}
    return "\n".join(lines), facts | {"choices": choices}


def evaluate(options: Namespace) -> Answer:
    rules, strategy = chosen_rules(options), strategy_named(options.strategy, ("best",))
    shown = _at_least(0, options.mistakes, "--mistakes")
    solve = cache.solver(options)
    judged = sf.evaluate(solve(rules) if strategy == "best" else strategy, rules)
    turns, chance = judged.expected_turns(), judged.chance_of_winning()
    facts: dict[str, Any] = {"rules": rules_title(options), "strategy": options.strategy}
    facts |= {"expected_turns": turns, "bounds": judged.bounds(), "chance_of_winning": chance}
    lines = _expected(f"Expected turns of {options.strategy}", turns, judged.bounds())
    if turns == math.inf:
        lines.append(f"It may never win: its chance of ever winning is {chance:.6g}.")
    if shown:
        mistakes = judged.mistakes(solve(rules))
        facts["mistakes"] = mistakes[:shown]
        lines += ["", mistakes.to_text(shown)]
    return "\n".join(lines), facts


def compare(options: Namespace) -> Answer:
    names = [*options.rules, *options.games] or list(sf.Rules.PRESETS)
    games = {name: rules_named(name) for name in ["classic"] * (len(names) == 1) + names}
    compared = sf.compare(games, solver=cache.solver(options))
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
    facts = {"rules": rules_title(options), "kind": "sampled", "confidence": 0.95}
    for name in "games", "seed", "turn_limit", "unfinished", "seats", "places", "ran_short":
        facts[name] = getattr(result, name)
    length = result.mean_length
    return repr(result), facts | {"mean_length": length, "mean_is_approximate": length.approximate}


def review(options: Namespace) -> Answer:
    table = sf.Table.from_file(options.file)
    seats, judge = seats_of(table), judge_for(table.rules, len(table.herds), options)
    names, reviewed = names_of(seats), review_of(table, judge)
    text = review_text(table, reviewed, seats, every_turn=options.all)
    if options.plot is not None:
        draw_course(reviewed, names, options.plot)
    notes = [judge.note] if judge.note else []
    facts = {"file": options.file, "names": names, "winner": table.winner, "notes": notes}
    facts |= {name: getattr(reviewed, name) for name in ("unit", "kind", "seats", "turns")}
    return "\n\n".join([outcome(table, names), text, *notes]), facts


def card(options: Namespace) -> Answer:
    text = repr(sf.strategies.card)
    return text, {"card": text}


def _animals(texts: list[str]) -> tuple[str, ...]:
    """The animals named, in one spelling and one order, so that the cache knows them again."""
    words = [word for word in re.split("[,;]", ",".join(texts)) if word.strip()]
    named = sum((sf.Herd.parse(f"1 {word}") for word in words), sf.Herd())
    return tuple(named.to_dict())


def _at_least(least: int, number: int, option: str) -> int:
    if number < least:
        raise sf.BadInput(f"{option} must be at least {least}, but is {number}.")
    return number


def _named(choices: sf.Listing[Any]) -> str:
    return str(choices[0].exchange or "make no exchange")


def _why_infinite(best: sf.Solution, herd: sf.Herd) -> str | None:
    try:
        best.best_exchange(herd)
    except sf.NoAnswer as error:
        return str(error)
    return None


def _expected(title: str, turns: float, bounds: tuple[float, float]) -> list[str]:
    if turns == math.inf:
        return [f"{title}: infinite"]
    # Rounded outwards, so that the printed pair is still a proof.
    style = f".{max(14 - len(str(int(max(turns, 10)))), 0)}f"
    low, high = bound_text(bounds[0], style, lower=True), bound_text(bounds[1], style)
    return [f"{title}: {turns:.12g}", f"Proved to lie between {low} and {high}"]
