from fractions import Fraction

from analysis.findings.sampling import shown
from analysis.findings.study import EXPERT_SEATS, SEED, SOLO_GAMES, TABLES, Study
from analysis.findings.writing import claim, table

QUESTION = "How long is a game at one stock?"


def without_experts(study: Study, players: int) -> list[str]:
    result, (_, apart) = study.among_solo_plays(players), study.race(players)
    rabbits, *others = result.shortages
    two = study.among_solo_plays(2).mean_length
    claim(result.mean_length.low > two.high - 1, "more solo plays are hardly quicker")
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
        """**Sharing the stock makes the game longer, because the rabbits run out.** The best solo
        play does not foresee that, so more players hardly shorten its game. The rows give the
        turns that the winner needs on average.""",
        table(
            ["players", "separate stocks", "best solo plays", "experts"],
            (
                [*without_experts(study, players), shown(lengths[players], ".1f")]
                for players in TABLES
            ),
            words=0,
        ),
        f"""*Separate stocks give bounded figures. The others are sampled from {SOLO_GAMES:,} games,
        or for experts {EXPERT_SEATS:,} divided by the number of players. The seed is {SEED} plus
        that number.*""",
    ]
