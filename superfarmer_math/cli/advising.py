"""`superfarmer advise`: the move to play comes first, and then the rankings behind it."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

import superfarmer_math as sf
from superfarmer_math.cli.adviser import adviser_for, is_a_win, percent
from superfarmer_math.cli.aiming import chosen_aim
from superfarmer_math.cli.answers import Answer, at_least, under_rules, why_infinite
from superfarmer_math.cli.names import chosen_rules, rules_title

_CHOICES_SHOWN = 10


def advise(options: Namespace) -> Answer:
    rules, herd = chosen_rules(options), sf.Herd.parse(" ".join(options.herd))
    herds = [herd, *map(sf.Herd.parse, options.others)]
    others = sum(herds[1:], sf.Herd())
    for each in herds:  # Refuses impossible herds before any solve.
        rules.after_exchange(each, None, others=others + herd - each)
    facts: dict[str, Any] = {"herd": herd, "others": others}
    choices: sf.Listing[Any]
    adviser = None
    if options.aim is not None:
        plan = sf.optimize(rules, chosen_aim(options, "within", "expert"))
        facts["reason"] = reason = why_infinite(plan, herd)
        choices = sf.Listing([], reason) if reason else plan.advise(herd, others=others)
        value = choices[0].value if choices else plan.value(herd)
        facts |= {"aim": str(plan.aim), "unit": plan.aim.unit, "value": value}
    elif options.within is not None:
        deadline = sf.solve_deadline(rules, at_least(1, options.within, "--within"))
        choices = deadline.advise(herd, others=others)
        facts |= {"within": options.within, "chance": choices[0].chance if choices else 1.0}
    else:
        adviser = adviser_for(rules, len(herds), options)
        best = adviser.solution
        facts["reason"] = reason = why_infinite(best, herd)
        choices = sf.Listing([], reason) if reason else best.advise(herd, others=others)
        facts["expected_turns"] = (
            choices[0].expected_turns if choices else best.expected_turns(herd)
        )
    facts["notes"] = choices.caption.splitlines()[1:]
    facts |= {"best_exchange": choices[0].exchange if choices else None, "choices": choices}
    shown = None if options.all else _CHOICES_SHOWN
    ranking = choices.to_text(shown) if choices else choices.caption
    parts = [f"Best: {_move(rules, choices)}", ranking] if choices else [ranking]

    if won := [seat for seat in range(1, len(herds)) if rules.has_won(herds[seat])]:
        notes = [f"Other {seat} has already won, with {herds[seat]}." for seat in won]
        facts |= {"others_won": won, "notes": [*facts["notes"], *notes]}
        parts.insert(0, "\n".join([*notes, "What follows is only for playing on."]))
    if adviser and adviser.note:
        facts |= {"expert": None, "notes": [*facts["notes"], adviser.note]}
        parts.append(adviser.note)
    elif adviser and adviser.expert and not any(map(rules.has_won, herds)):
        text, facts["expert"] = _by_the_expert(adviser.expert, herds, shown)
        facts["best_exchange"] = facts["expert"]["best_exchange"]
        parts = [text, f"For comparison, as if you played alone:\n{ranking}"]
    return under_rules(rules_title(options), ("\n\n".join(parts), facts))


def _by_the_expert(expert: sf.table.Expert, herds: list[sf.Herd], shown: int | None) -> Answer:
    """The advice for the first of these seats, which is to play."""
    table = sf.Table(len(herds), expert.rules, herds=herds)
    choices, chances = expert.advise(table), list(expert.chances(table))
    names = ["you", *(f"other {seat}" for seat in range(1, len(herds)))]
    seats = ", ".join(map(" ".join, zip(names, map(percent, chances), strict=True)))
    lines = [f"Best at this table (estimated): {_move(expert.rules, choices)}"]
    lines += [f"Estimated chances to be first: {seats}", "", choices.to_text(shown)]
    best = choices[0].exchange if choices else None
    facts = {"kind": "estimated", "chances": chances, "best_exchange": best}
    return "\n".join(lines), facts | {"choices": choices}


def _move(rules: sf.Rules, choices: sf.Listing[Any]) -> str:
    if not choices:
        return "none, as the joker has won"
    wins = "\nThat wins the game." * is_a_win(rules, choices[0].leaves)
    return f"{choices[0].exchange or 'make no exchange'}{wins}"
