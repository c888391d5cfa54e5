import superfarmer_math as sf
from analysis.findings.bounded import Bounded, bounded
from analysis.findings.sampling import play, shown
from analysis.findings.study import Study, turns_rolling
from analysis.findings.writing import claim, table

QUESTION = "What does perfect play do?"

BOX = sf.Rules(stock=sf.Herd(6, 2, 3, 2, 1, 1, 1))
MINE, THEIRS = sf.Herd(rabbit=3, sheep=2, pig=2, cow=1), sf.Herd(rabbit=3)
GAMES, SEED = 1_000, 600


def chance_rolling(duel: sf.Duel, mine: sf.Herd, theirs: sf.Herd) -> Bounded:
    """The chance of a player who is about to roll, if both play perfectly from then on."""
    outcomes = duel.rules.roll_outcomes(mine, others=theirs).items()
    lost = (Bounded.between(*duel.bounds(theirs, after)) * chance for after, chance in outcomes)
    return bounded(1) - sum(lost, bounded(0))


def choices(duel: sf.Duel, alone: sf.Solution) -> list[list[str]]:
    """What each of the two does in the example, and what that is worth alone and in the duel."""
    solo, perfect = alone.best_exchange(MINE, others=THEIRS), duel.best_exchange(MINE, THEIRS)
    herds = [BOX.after_exchange(MINE, exchange, others=THEIRS) for exchange in (solo, perfect)]
    lengths = [turns_rolling(alone, herd) for herd in herds]
    chances = [chance_rolling(duel, herd, THEIRS) for herd in herds]
    claim(herds[1].horse == BOX.stock.horse == 1 > herds[0].horse, "only one buys the only horse")
    claim(lengths[0] < lengths[1] and chances[0] < chances[1], "the slower way is the surer")
    rows = zip(
        ("the best solo play", "perfect play"), (solo, perfect), lengths, chances, strict=True
    )
    return [[name, str(made), f"{turns:.2f}", f"{wins:.1%}"] for name, made, turns, wins in rows]


def answer(study: Study) -> list[str]:
    duel, alone = sf.solve_duel(BOX), study.solve(BOX)
    perfect, solo = (play([each] * 2, GAMES, SEED).mean_length for each in (duel, alone))
    claim(perfect.low > solo.high, "perfect players take longer")
    return [
        f"""**It plays to be first, even where that is slower.** Perfect play is known only for
        [two players and a small box](table.md#duels). Take one with {BOX.stock}, and say you
        hold {MINE} against {THEIRS}.""",
        table(
            ["player", "exchange", "turns still needed alone", "chance to win the duel"],
            choices(duel, alone),
            words=2,
        ),
        f"""No predator takes the only horse, and the rival cannot win without it, so there is time
        to rebuild. Here the winner needs {shown(perfect, ".0f")} turns between perfect players,
        and {shown(solo, ".0f")} between best solo plays.""",
        f"""*The table is bounded. The lengths are sampled, from {GAMES:,} games each with seed
        {SEED}.*""",
    ]
