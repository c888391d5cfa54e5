import itertools
from fractions import Fraction

from analysis.findings.course import race
from analysis.findings.study import Study
from analysis.findings.writing import claim, table

QUESTION = "What is the first seat worth?"


def answer(study: Study) -> list[str]:
    races = {players: race(*[study.course(study.best)] * players) for players in range(2, 7)}
    edges = {players: races[players][0][0] - Fraction(1, players) for players in races}
    for players, (chances, _) in races.items():
        claim(all(one > two for one, two in itertools.pairwise(chances)), "earlier is better")
        claim(0 < edges[players] < Fraction(2, 100), "the edge is under two points")
    two, six = races[2][0], races[6][0]
    return [
        f"""**Less than two wins in a hundred games.** Between two best players the first wins
        {two[0]:.1%}. Among six, the first wins {six[0]:.1%} and the last {six[-1]:.1%}.""",
        table(
            ["players", "a fair share", "first seat wins", "last seat wins", "winner's turns"],
            (
                [
                    players,
                    Fraction(1, players),
                    f"{seats[0]:.1%}",
                    f"{seats[-1]:.1%}",
                    f"{mean:.2f}",
                ]
                for players, (seats, mean) in races.items()
            ),
            words=0,
        ),
        """Here too each player has a stock of their own. The order then matters only when two would
        finish in the same round, and the earlier seat takes that game.""",
        "*The fair shares are exact. All other figures are bounded.*",
    ]
