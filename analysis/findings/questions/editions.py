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
    claim(classic > median, "long games pull the average above the median")
    empty = study.course(study.best).turns_with(lambda herd: not herd)
    return [
        f"""**The classic game takes {classic:.2f} turns on average with the best play.** The later
        [editions](editions.md) are quicker, down to {fast:.2f} turns, and they vary less.""",
        table(
            [
                "edition",
                "average turns",
                "a tenth won by turn",
                "half by",
                "nine tenths by",
            ],
            (
                [f"`{name}`", f"{turns(plays[name]):.2f}", *span]
                for name, span in {"classic": [early, median, late], **spans}.items()
            ),
        ),
        f"""The wolf can send a classic player back to the start: {empty:.2f} turns of an average
        game begin with an empty farm, where only a double brings an animal. Such setbacks pull the
        average above the median. The badger's rows rest on [our reading](rules.md#the-badger).""",
        "*All figures are bounded.*",
    ]
