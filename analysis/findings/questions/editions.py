import superfarmer_math as sf
from analysis.findings.study import Study, turns
from analysis.findings.writing import claim, table

QUESTION = "How long is a game?"


def answer(study: Study) -> list[str]:
    names = ("classic", "dynamic", "badger", "badger_fast")
    plays = {name: study.solve(sf.Rules.preset(name)) for name in names}
    classic, dynamic, badger, fast = (turns(play) for play in plays.values())
    spans = {
        name: [study.course(play).quantile(share) for share in ("0.1", "0.5", "0.9")]
        for name, play in plays.items()
    }
    early, median, late = spans.pop("classic")
    claim(fast < dynamic < badger < classic, "the later editions are quicker")
    claim(all(late - early > last - first for first, _, last in spans.values()), "they vary less")
    empty = study.course(study.best).turns_with(lambda herd: not herd)
    return [
        f"""**The classic game takes {classic:.2f} turns on average with the best solo play.** The
        later [editions](editions.md) are quicker, and they vary less.""",
        table(
            ["edition", "average turns", "a tenth are won by turn", "half", "nine tenths"],
            (
                [f"`{name}`", f"{turns(plays[name]):.2f}", *span]
                for name, span in {"classic": [early, median, late], **spans}.items()
            ),
        ),
        f"""The classic game starts with no animals, and the wolf can send you back there, so
        {empty:.2f} turns of an average game begin with an empty herd. The last two rows rest on one
        [reading of the badger's rules](rules.md#the-badger).""",
        "*All figures are bounded.*",
    ]
