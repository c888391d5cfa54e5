"""One function for each command but `play`. Each returns a `Report`."""

from __future__ import annotations

import functools
import math
import warnings
import zipfile
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import superfarmer_math as sf
from superfarmer_math.cli import cache
from superfarmer_math.cli.arguments import (
    SAMPLE,
    TOLERANCE,
    aim_named,
    chosen_rules,
    refuse_beside,
    rules_named,
    rules_title,
    title_of,
)
from superfarmer_math.cli.players import AT_A_TABLE, Adviser, is_a_win, percent
from superfarmer_math.game.pieces import ANIMALS, display_name
from superfarmer_math.game.vocabulary import match_name, read_names
from superfarmer_math.solver.aiming.aims import Tail
from superfarmer_math.solver.solved_play import SolvedPlay
from superfarmer_math.support.display import bound_text, printable
from superfarmer_math.support.errors import whole_number
from superfarmer_math.support.files import (
    check_picture,
    check_replaceable,
    checked_path,
    save_picture,
)

_CHOICES_SHOWN = 10
_PRINT_DPI = 300
_QUANTILES = 0.1, 0.5, 0.9, 0.99
_RESTRICTIONS = {"never_get": "never getting", "never_give": "never giving"}
_SAMPLED: dict[str, Any] = {"kind": "sampled", "confidence": 0.95}


class Report(NamedTuple):
    """What a command found, twice: as text, and as facts for JSON."""

    text: str
    facts: dict[str, Any]

    def under_rules(self, title: str) -> Report:
        """With the name of its rules. A text needs no heading for the plain classic game."""
        heading = "" if title == "classic" else f"Rules: {printable(title)}\n"
        return Report(heading + self.text, {"rules": title} | self.facts)

    def saved_in(self, path: str | None) -> Report:
        """With the name of the file that the command wrote, if any."""
        if path is None:
            return self
        return Report(f"{self.text}\nSaved in {printable(path)}", self.facts | {"saved": path})


def solve(options: Namespace) -> Report:
    refuse_beside(options, "aim", ["exact", "save", "method"])
    rules, title = chosen_rules(options), rules_title(options)
    # In one spelling and one order, so that the cache knows them again.
    restriction: dict[str, Any] = {
        name: read_names(",".join(getattr(options, name) or []), ANIMALS, "animal")
        for name in _RESTRICTIONS
    }
    facts: dict[str, Any] = {"rules": title, "start": rules.start, **restriction}
    limits = "".join(
        f", {_RESTRICTIONS[name]} {' or '.join(display_name(animal, 2) for animal in animals)}"
        for name, animals in restriction.items()
        if animals
    )
    lines = [f"Rules: {printable(title)}, starting with {rules.start}{limits}"]
    if options.aim is not None:
        plan = sf.optimize(rules, aim_named(options.aim), **restriction)
        value, reason = plan.value(), _why_infinite(plan, rules.start)
        lines += [f"Aim: {plan.aim}", *_proved("Value", value), *filter(None, [reason])]
        facts |= {"aim": str(plan.aim), "unit": plan.aim.unit, "value": value}
        return Report("\n".join(lines), facts | {"bounds": value.bounds(), "reason": reason})
    method = {} if options.method is None else {"method": options.method}
    if options.save is not None:
        check_replaceable(options.save, "a saved solution", _is_a_solution)
    best = cache.solver(options, **restriction, **method)(rules)
    turns, reason = best.expected_turns(), _why_infinite(best, rules.start)
    facts |= {"expected_turns": turns, "bounds": turns.bounds(), "reason": reason}
    lines += _proved(f"Expected turns under the best play{' so restricted' * bool(limits)}", turns)
    lines += filter(None, [reason])
    if options.save is not None:
        best.save(options.save)
    if options.exact:
        facts["exact"] = None if reason else str(best.exact())
        lines.append(f"Exactly: {facts['exact'] or 'no fraction, as it is infinite'}")
    return Report("\n".join(lines), facts).saved_in(options.save)


def _is_a_solution(file: BinaryIO) -> bool:
    """Told by the names of its arrays, as `load` would take the time to prove it."""
    try:
        with zipfile.ZipFile(file) as archive:
            return {"format.npy", "rules.npy", "core.npy", "slack.npy"} <= set(archive.namelist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False


def advise(options: Namespace) -> Report:
    """The move to play comes first, and then the rankings behind it."""
    refuse_beside(options, "aim", ["within", "expert"])
    refuse_beside(options, "within", ["expert"])
    rules, herd = chosen_rules(options), sf.Herd.parse(" ".join(options.herd))
    herds = [herd, *map(sf.Herd.parse, options.others or [])]
    others = sum(herds[1:], sf.Herd())
    for each in herds:  # Refuses impossible herds before any solve.
        rules.after_exchange(each, None, others=others + herd - each)
    adviser = Adviser(rules, len(herds), options)
    solved, figure, aim = _solved_for(options, adviser, herd)
    reason = _why_infinite(solved, herd)
    choices = sf.Listing([], reason) if reason else solved.advise(herd, others=others)
    facts: dict[str, Any] = {"herd": herd, "others": others, "reason": reason, **aim}
    facts[figure] = getattr(choices[0], figure) if choices else getattr(solved, figure)(herd)
    facts["notes"] = notes = choices.caption.splitlines()[1:]
    facts |= {"best_exchange": choices[0].exchange if choices else None, "choices": choices}
    shown = None if options.all else _CHOICES_SHOWN
    ranking = choices.to_text(shown) if choices else choices.caption
    parts = [f"Best: {_move(rules, choices)}", ranking] if choices else [ranking]

    if won := [seat for seat in range(1, len(herds)) if rules.has_won(herds[seat])]:
        news = [f"Other {seat} has already won, with {herds[seat]}." for seat in won]
        facts["others_won"] = won
        notes += news
        parts.insert(0, "\n".join([*news, "What follows is only for playing on."]))
    if not aim and adviser.note:
        facts["expert"] = None
        notes.append(adviser.note)
        parts.append(adviser.note)
    elif not aim and adviser.expert and not any(map(rules.has_won, herds)):
        text, facts["expert"] = _by_the_expert(adviser.expert, herds, shown)
        facts["best_exchange"] = facts["expert"]["best_exchange"]
        parts = [text, f"For comparison, as if you played alone:\n{ranking}"]
    return Report("\n\n".join(parts), facts).under_rules(rules_title(options))


def _solved_for(
    options: Namespace, adviser: Adviser, herd: sf.Herd
) -> tuple[SolvedPlay, str, dict[str, Any]]:
    """The play that advises, the name of its figure, and its aim unless that is the usual one."""
    if options.aim is not None:
        aim, rules = aim_named(options.aim), adviser.rules
        # A tail is that of the games from this herd. No other aim depends on the start.
        plan = sf.optimize(rules.replace(start=herd) if isinstance(aim, Tail) else rules, aim)
        return plan, "value", {"aim": str(plan.aim), "unit": plan.aim.unit}
    if options.within is not None:
        within = whole_number(options.within, "--within", 1)
        return sf.solve_deadline(adviser.rules, within), "chance", {"within": within}
    return adviser.solution, "expected_turns", {}


def _by_the_expert(expert: sf.table.Expert, herds: list[sf.Herd], shown: int | None) -> Report:
    """The advice for the first of these seats, which is to play."""
    table = sf.Table(len(herds), expert.rules, herds=herds)
    choices, chances = expert.advise(table), list(expert.chances(table))
    names = ["you", *(f"other {seat}" for seat in range(1, len(herds)))]
    seats = ", ".join(map(" ".join, zip(names, map(percent, chances), strict=True)))
    lines = [f"Best at this table (estimated): {_move(expert.rules, choices)}"]
    lines += [f"Estimated chances to be first: {seats}", "", choices.to_text(shown)]
    best = choices[0].exchange if choices else None
    facts = {"kind": "estimated", "chances": chances, "best_exchange": best}
    return Report("\n".join(lines), facts | {"choices": choices})


def _move(rules: sf.Rules, choices: sf.Listing[Any]) -> str:
    if not choices:
        return "none, as the joker has won"
    wins = "\nThat wins the game." * is_a_win(rules, choices[0].leaves)
    return f"{choices[0].exchange or 'make no exchange'}{wins}"


def evaluate(options: Namespace) -> Report:
    if options.against is not None:
        return _evaluate_duel(options)
    if options.tolerance is not None:
        raise sf.BadInput("--tolerance needs --against: a strategy alone is judged in full.")
    rules, shown = chosen_rules(options), whole_number(options.mistakes or 0, "--mistakes")
    if name := match_name(options.strategy, AT_A_TABLE):
        raise sf.BadInput(
            f"The {name} plays only against others. Add --against, or use superfarmer simulate."
        )
    adviser = Adviser(rules, 1, options)
    judged = sf.evaluate(next(adviser.players_named([options.strategy])), rules)
    turns, chance = judged.expected_turns(), judged.chance_of_winning()
    facts: dict[str, Any] = {"strategy": options.strategy}
    facts |= {"expected_turns": turns, "bounds": turns.bounds(), "chance_of_winning": chance}
    lines = _proved(f"Expected turns of {printable(options.strategy)}", turns)
    if turns == math.inf:
        lines.append(f"It may never win: its chance of ever winning is {chance:.6g}.")
    if shown:
        mistakes = judged.mistakes(adviser.solution)
        facts["mistakes"] = mistakes[:shown]
        lines += ["", mistakes.to_text(shown)]
    return Report("\n".join(lines), facts).under_rules(rules_title(options))


def _evaluate_duel(options: Namespace) -> Report:
    from superfarmer_math.cli.duel import by_lot, seating, seatings_text  # It loads a table.

    refuse_beside(options, "against", ["mistakes"])
    rules, names = chosen_rules(options), [options.strategy, options.against]
    players = list(Adviser(rules, 2, options).players_named(names))
    tolerance = TOLERANCE if options.tolerance is None else options.tolerance
    seatings = [seating(names, players, rules, tolerance)]
    if players[0] is not players[1]:
        seatings.append(seating(names[::-1], players[::-1], rules, tolerance))
    facts = {"strategy": options.strategy, "against": options.against, "kind": "bounded"}
    facts |= {"tolerance": tolerance, "seatings": seatings, "bounds": by_lot(seatings)}
    return Report(seatings_text(seatings, tolerance), facts).under_rules(rules_title(options))


def compare(options: Namespace) -> Report:
    names = [*options.rules, *options.games] or list(sf.Rules.PRESETS)
    games = {name: rules_named(name) for name in ["classic"] * (len(names) == 1) + names}
    if options.players:
        return _compare_tables(games, options)
    if options.sample is not None or options.seed is not None:
        raise sf.BadInput("--sample and --seed need --players: the solo game is not sampled.")
    figures: dict[str, Callable[[sf.Solution], float]] = {}
    if options.spread:
        figures["deviation"] = lambda best: best.turns().std()
        figures |= {f"{share:.0%}": functools.partial(_quantile, share) for share in _QUANTILES}
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # The caption has it too.
        compared = sf.compare(games, solver=cache.solver(options), figures=figures or None)
    return Report(compared.to_text(), {"games": compared})


def _compare_tables(games: dict[str, sf.Rules], options: Namespace) -> Report:
    refuse_beside(options, "players", ["spread"])
    sample, seed = SAMPLE if options.sample is None else options.sample, options.seed or 0
    solver = cache.solver(options)
    tables = sf.compare_tables(games, options.players, sample=sample, seed=seed, solver=solver)
    rows = [{name: _sampled(cell) for name, cell in row._asdict().items()} for row in tables]
    return Report(tables.to_text(), _SAMPLED | {"sample": sample, "seed": seed, "tables": rows})


def _sampled(cell: object) -> object:
    """An `Estimate` with its interval, which JSON would drop. Anything else stays as it is."""
    if not isinstance(cell, sf.Estimate):
        return cell
    return {name: getattr(cell, name) for name in ("value", "low", "high", "approximate")}


def _quantile(share: float, best: sf.Solution) -> float:
    return float(best.turns().ppf(share))


def simulate(options: Namespace) -> Report:
    rules = chosen_rules(options)
    sf.Table(len(options.players), rules)  # Refuses too many seats before any solve.
    players = Adviser(rules, len(options.players), options).players_named(options.players)
    numbers = {name: getattr(options, name) for name in ("games", "seed", "workers", "turn_limit")}
    result = sf.simulate(players, rules, **numbers)
    names = "games", "seed", "turn_limit", "unfinished", "seats", "places", "ran_short"
    facts = _SAMPLED | {name: _sampled(getattr(result, name)) for name in names}
    mean = result.mean_length
    facts |= {"mean_length": _sampled(mean), "mean_is_approximate": mean.approximate}
    return Report(repr(result), facts).under_rules(rules_title(options))


def review(options: Namespace) -> Report:
    # Imported here, as they load every strategy and all that a table needs.
    from superfarmer_math.cli.review import draw_course, outcome, review_of, review_text
    from superfarmer_math.cli.seats import names_of, seats_of

    picture = _picture_path(options.plot)
    table = sf.Table.from_file(options.file)
    seats, adviser = seats_of(table), Adviser(table.rules, len(table.herds), options)
    names, reviewed = names_of(seats), review_of(table, adviser)
    text = review_text(table, reviewed, seats, every_turn=options.all)
    if picture is not None:
        draw_course(reviewed, names, picture)
    notes = [adviser.note] if adviser.note else []
    facts = {"file": options.file, "names": names, "winner": table.winner, "notes": notes}
    facts |= {name: getattr(reviewed, name) for name in ("unit", "kind", "seats", "turns")}
    text = "\n\n".join([outcome(table, names), text, *notes])
    return Report(text, facts).under_rules(title_of(table.rules)).saved_in(picture)


def card(options: Namespace) -> Report:
    from superfarmer_math.strategies.card_words import read_language  # It loads every strategy.

    read_language(options.language)  # Before the card is proved, which can take minutes.
    picture, rules = _picture_path(options.plot), chosen_rules(options)
    text = sf.strategies.card_for(rules).text(options.language)
    if picture is not None:
        page = sf.plots.card(cache.solver(options)(rules), options.language)
        save_picture(page.figure, picture, dpi=_PRINT_DPI)
    return Report(text, {"card": text}).under_rules(rules_title(options)).saved_in(picture)


def _picture_path(name: str | None) -> str | None:
    """The file that --plot names, if a picture may go there. With no ending it is a .png."""
    if name is None:
        return None
    from superfarmer_math.plots.canvas import check_canvas  # It loads every plot.

    path = name if Path(checked_path(name, "a picture")).suffix else f"{name}.png"
    check_picture(path)
    check_canvas(None)
    return path


def _why_infinite(best: SolvedPlay, herd: sf.Herd) -> str | None:
    try:
        best.best_exchange(herd)
    except sf.NoAnswer as error:
        return str(error)
    return None


def _proved(title: str, value: sf.Answer) -> list[str]:
    """The lines for a figure and the bounds that this run has proved."""
    if value == math.inf:
        return [f"{title}: infinite"]
    # Rounded outwards, so that the printed pair is still a proof.
    style = f".{max(14 - len(str(int(max(value, 10)))), 0)}f"
    low, high = value.bounds()
    between = f"{bound_text(low, style, lower=True)} and {bound_text(high, style)}"
    return [f"{title}: {value:.12g}", f"Proved to lie between {between}"]
