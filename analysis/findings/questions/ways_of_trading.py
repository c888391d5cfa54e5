from typing import Any

import superfarmer_math as sf
from analysis.findings.bounded import Bounded
from analysis.findings.study import CLASSIC, Study, turns
from analysis.findings.writing import claim, table

QUESTION = "What does each way of exchanging do to the game?"

WAYS = {
    "rulebook": "one animal for any mix, or back",
    "one_kind": "no mixes",
    "printed": "only the rates on the board",
}
RICH = sf.Herd(horse=2)


def solved(study: Study, **changes: Any) -> tuple[Bounded, Bounded]:
    """The expected turns from the start, and from `RICH`."""
    rules = CLASSIC.replace(**changes)
    # The study would keep each solution, and the narrow games' are large.
    best = study.best if rules == CLASSIC else sf.solve(rules)
    return turns(best), turns(best, RICH)


def answer(study: Study) -> list[str]:
    single, from_rich = zip(*(solved(study, exchanges=name) for name in WAYS), strict=True)
    multiple = [solved(study, exchanges=name, multiples=True)[0] for name in WAYS]
    two, many = (solved(study, exchanges_per_turn=count)[0] for count in (2, "any"))
    one_dog, _ = solved(study, hold_at_most={"small_dog": 1, "big_dog": 1})
    (book, kind, printed), (book_many, kind_many, printed_many) = single, multiple
    claim(book < kind < printed and book_many < kind_many < printed_many, "narrower is slower")
    claim(0 < two - many < book - two, "a second exchange brings most of the gain")
    claim(book < one_dog, "spare dogs help")
    claim(1 in from_rich[0] and from_rich[1] > 2, "only a mix wins at once")
    return [
        """**The fewer [exchanges you allow](rules.md#narrower-and-wider-exchanges), the longer the
        game takes.** A *multiple* is an exchange such as 12 rabbits for 2 sheep.""",
        table(
            ["exchanges", "average turns", "with multiples"],
            (
                [f"`{name}`: {words}", f"{without:.2f}", f"{allowed:.2f}"]
                for (name, words), without, allowed in zip(
                    WAYS.items(), single, multiple, strict=True
                )
            ),
        ),
        f"""A turn has only one exchange, so it matters how much that one can do. With {RICH} you
        win at once by giving one for a mix of the other species, but without mixes you need
        {from_rich[1]:.2f} turns. By the rulebook, a second exchange in each turn would save
        {book - two:.2f} turns, and any further ones only {two - many:.2f}. A limit of one dog of
        each size costs {one_dog - book:.2f} turns.""",
        "*All figures are bounded.*",
    ]
