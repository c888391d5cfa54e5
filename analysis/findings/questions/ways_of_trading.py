from typing import NamedTuple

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
RICH = sf.Herd(horse=2)


class Way(NamedTuple):
    rules: sf.Rules
    length: Bounded
    from_rich: Bounded


def solved(study: Study, exchanges: str, multiples: bool) -> Way:
    rules = CLASSIC.replace(exchanges=exchanges, multiples=multiples)
    # The study would keep each solution, and the narrow games' are large.
    best = study.best if rules == CLASSIC else sf.solve(rules)
    return Way(rules, turns(best), turns(best, RICH))


def row(study: Study, way: Way) -> list[str]:
    name, multiples = str(way.rules.exchanges), way.rules.multiples
    return [
        f"`{name!r}`: {WAYS[name]}",
        "yes" if multiples else "no",
        f"{len(sf.Model(way.rules).actions) - 1:,}",
        f"{way.length:.2f}",
        f"{way.length - turns(study.best):+.2f}",
        f"{way.from_rich:.2f}",
    ]


def answer(study: Study) -> list[str]:
    ways = [solved(study, name, multiples) for name in WAYS for multiples in (False, True)]
    book, book_many, kind, kind_many, printed, printed_many = (way.length for way in ways)
    claim(book < kind < printed and book_many < kind_many < printed_many, "narrower is slower")
    claim(
        0 < book - book_many < kind - kind_many < printed - printed_many,
        "multiples help the more, the narrower the exchanges are",
    )
    claim(book < kind_many, "multiples do not make up for mixes")
    claim(1 in ways[0].from_rich and ways[2].from_rich > 2, "only a mix wins at once")
    return [
        f"""**Narrow exchanges make it longer. On the rates printed on the board the game takes
        {printed:.2f} turns, not {book:.2f}.** Trading one kind for one kind adds {kind - book:.2f}
        turns. Allowing multiples, such as 12 rabbits for 2 sheep, saves {book - book_many:.2f}
        turns by the rulebook and {printed - printed_many:.2f} on the printed rates.""",
        table(
            [
                "`exchanges`",
                "`multiples`",
                "different exchanges",
                "average turns",
                "change",
                f"turns from {RICH}",
            ],
            (row(study, way) for way in ways),
            words=2,
        ),
        f"""A turn has only one exchange, so what counts is how much one exchange can do. The last
        column shows it at the end of a game. By the rulebook a player with {RICH} wins at once,
        by giving one of them for a mix of all the other species. Without mixes, an exchange brings
        only one species. On the printed rates it also climbs only one step of the ladder from
        rabbits to horses, and buys only one animal. Multiples win back some of the time, but never
        all. Each row is solved anew under [its own
        exchanges](rules.md#narrower-and-wider-exchanges).""",
        "*The counts of exchanges are exact. The turns are bounded.*",
    ]
