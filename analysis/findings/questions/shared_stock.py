from fractions import Fraction

from analysis.findings.sampling import shown
from analysis.findings.study import EXPERT_SEATS, SEED, SOLO_GAMES, TABLES, Study
from analysis.findings.writing import claim, table

QUESTION = "How long is a well-played game at one stock?"


def without_experts(study: Study, players: int) -> list[str]:
    result, (_, apart) = study.among_solo_plays(players), study.race(players)
    rabbits, *others = result.shortages
    claim(result.mean_length.low > 25, "solo plays need over 25 turns")
    claim(
        rabbits.low > 0.5 and all(each.high < 0.1 for each in others), "it is rabbits that run out"
    )
    return [str(players), f"{apart:.2f}", shown(result.mean_length, ".1f")]


def answer(study: Study) -> list[str]:
    lengths = {players: study.among_experts(players).mean_length for players in TABLES}
    for players, length in lengths.items():
        solo = study.among_solo_plays(players)
        claim(study.race(players)[1] < Fraction(length.low), "sharing makes the game longer")
        claim(length.high < solo.mean_length.low, "experts finish sooner")
    claim(lengths[6].high < lengths[4].low < lengths[4].high < lengths[2].low, "more is shorter")
    return [
        f"""**Between two experts the winner needs {shown(lengths[2], ".1f")} turns, and among four
        {shown(lengths[4], ".1f")}.** That is longer than on separate stocks, because the rabbits
        run out. The best solo play does not foresee it, and needs over 25 turns at a table of any
        size.""",
        table(
            [
                "players",
                "winner's turns: separate stocks",
                "one stock, best solo plays",
                "one stock, experts",
            ],
            (
                [
                    *without_experts(study, players),
                    shown(lengths[players], ".1f"),
                ]
                for players in TABLES
            ),
            words=0,
        ),
        f"""*The turns on separate stocks are bounded. The rest is sampled, from {SOLO_GAMES:,}
        games a row, or for experts {EXPERT_SEATS:,} divided by the players, with the seed
        {SEED} plus the players.*""",
    ]
