import superfarmer_math as sf
from analysis.findings.bounded import Bounded, bounded
from analysis.findings.sampling import play, shown
from analysis.findings.study import Study, turns_rolling
from analysis.findings.writing import claim

QUESTION = "What does perfect play do?"

RULES = sf.Rules(stock=sf.Herd(6, 2, 3, 2, 1, 1, 1))
MINE, THEIRS = sf.Herd(rabbit=3, sheep=2, pig=2, cow=1), sf.Herd(rabbit=3)
GAMES, SEED = 1_000, 600


def chance_rolling(duel: sf.Duel, mine: sf.Herd, theirs: sf.Herd) -> Bounded:
    """The chance of a player who is about to roll, if both play perfectly from then on."""
    outcomes = duel.rules.roll_outcomes(mine, others=theirs).items()
    lost = (Bounded.between(*duel.bounds(theirs, after)) * chance for after, chance in outcomes)
    return bounded(1) - sum(lost, bounded(0))


def example(duel: sf.Duel, alone: sf.Solution) -> str:
    """What each of the two does, and what that is worth alone and in the duel."""
    solo, perfect = alone.best_exchange(MINE, others=THEIRS), duel.best_exchange(MINE, THEIRS)
    herds = [RULES.after_exchange(MINE, exchange, others=THEIRS) for exchange in (solo, perfect)]
    quick, slow = (turns_rolling(alone, herd) for herd in herds)
    likely, sure = (chance_rolling(duel, herd, THEIRS) for herd in herds)
    claim(herds[1].horse == RULES.stock.horse == 1 > herds[0].horse, "only one buys the only horse")
    claim(quick < slow and likely < sure, "the slower way is the surer")
    return f"""Say that the game has only {RULES.stock}, and you hold {MINE} against {THEIRS}. The
        best solo play gives {solo}, which wins {likely:.1%} of games. A perfect player gives
        {perfect}. Alone that would cost {slow - quick:.2f} turns, but it wins {sure:.1%}, because
        the rival cannot win without the only horse. Both chances assume perfect play afterwards."""


def answer(study: Study) -> list[str]:
    duel, alone = sf.solve_duel(RULES), study.solve(RULES)
    perfect, solo = (play([each] * 2, GAMES, SEED).mean_length for each in (duel, alone))
    claim(perfect.low > solo.high, "perfect players take longer")
    return [
        """**It aims to be first, even where that is slower.** Perfect play is known only for [two
        players and a smaller stock](two-players.md#perfect-play).""",
        example(duel, alone),
        f"""With this stock the winner needs {shown(perfect, ".0f")} turns between perfect players,
        and {shown(solo, ".0f")} between best solo plays.""",
        f"""*The example is bounded. The lengths are sampled from {GAMES:,} games with seed
        {SEED}.*""",
    ]
