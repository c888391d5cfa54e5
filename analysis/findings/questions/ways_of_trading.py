from typing import Any, NamedTuple

import superfarmer_math as sf
from analysis.findings.bounded import Bounded
from analysis.findings.study import CLASSIC, Study, turns
from analysis.findings.writing import claim, table

QUESTION = "What does each way of trading do to the game?"

WAYS = {
    "rulebook": "one animal for any mix, as the rulebook says",
    "one_kind": "one animal for animals of one kind",
    "printed": "only the rates printed on the board",
}
LIMITS: dict[str, dict[str, Any]] = {
    "by the rulebook, two exchanges a turn": {"exchanges_per_turn": 2},
    "by the rulebook, any number a turn": {"exchanges_per_turn": "any"},
    "by the rulebook, holding one dog of each size": {
        "hold_at_most": {"small_dog": 1, "big_dog": 1}
    },
}
RICH = sf.Herd(horse=2)


class Way(NamedTuple):
    name: str
    rules: sf.Rules
    length: Bounded
    from_rich: Bounded


def solved(study: Study, name: str, **changes: Any) -> Way:
    rules = CLASSIC.replace(**changes)
    # The study would keep each solution, and the narrow games' are large.
    best = study.best if rules == CLASSIC else sf.solve(rules)
    return Way(name, rules, turns(best), turns(best, RICH))


def row(study: Study, way: Way) -> list[str]:
    return [
        way.name,
        "yes" if way.rules.multiples else "no",
        f"{len(sf.Model(way.rules.replace(exchanges_per_turn=1)).actions) - 1:,}",
        f"{way.length:.2f}",
        f"{way.length - turns(study.best):+.2f}",
        f"{way.from_rich:.2f}",
    ]


def answer(study: Study) -> list[str]:
    ways = [
        solved(study, f"`{name!r}`: {WAYS[name]}", exchanges=name, multiples=multiples)
        for name in WAYS
        for multiples in (False, True)
    ]
    limited = [solved(study, name, **changes) for name, changes in LIMITS.items()]
    two, many, one_dog = (way.length for way in limited)
    book, book_many, kind, kind_many, printed, printed_many = (way.length for way in ways)
    claim(book < kind < printed and book_many < kind_many < printed_many, "narrower is slower")
    claim(
        0 < book - book_many < kind - kind_many < printed - printed_many,
        "multiples help the more, the narrower the exchanges are",
    )
    claim(0 < two - many < book - two, "a second exchange brings most of the gain")
    claim(book < one_dog, "spare dogs help")
    claim(book < kind_many, "multiples do not make up for mixes")
    claim(1 in ways[0].from_rich and ways[2].from_rich > 2, "only a mix wins at once")
    return [
        f"""**Narrow exchanges make it longer. On the rates printed on the board the game takes
        {printed:.2f} turns, not {book:.2f}.** Trading one kind for one kind adds {kind - book:.2f}
        turns. Allowing multiples, such as 12 rabbits for 2 sheep, saves {book - book_many:.2f}
        turns by the rulebook and {printed - printed_many:.2f} on the printed rates. A second
        exchange a turn saves {book - two:.2f} turns, and any more only {two - many:.2f}. A limit of
        one dog of each size costs {one_dog - book:.2f}.""",
        table(
            [
                "way of trading",
                "`multiples`",
                "different exchanges",
                "average turns",
                "change",
                f"turns from {RICH}",
            ],
            (row(study, way) for way in [*ways, *limited]),
            words=2,
        ),
        f"""With one exchange a turn, what counts is how much that one can do. The last
        column shows it at the end of a game. By the rulebook a player with {RICH} wins at once,
        by giving one of them for a mix of all the other species. Without mixes, an exchange brings
        only one species. On the printed rates it also climbs only one step of the ladder from
        rabbits to horses, and buys only one animal. Multiples win back some of the time, but never
        all. Each row is solved anew under [its own
        rules](rules.md#narrower-and-wider-exchanges).""",
        "*The counts of exchanges are exact. The turns are bounded.*",
    ]
