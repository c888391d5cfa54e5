"""The lesson's answers, for the teacher. At the notebook's end, run: %run -i lesson_answers.py"""

# ruff: noqa: F821 (`check` and `game` are the notebook's)

from fractions import Fraction

import superfarmer_math as sf


def strategy(herd):
    """Win if one exchange can. Also give the last 6 rabbits for a sheep, which no fox takes."""
    if herd.rabbit >= 6:
        return sf.Exchange("6 rabbits", "1 sheep")
    return sf.Exchange("1 sheep", "6 rabbits") if herd.sheep == 2 else None


answers = {
    # Only a double helps: 6 x 6 rolls of rabbits, 3 x 2 of sheep and 1 x 2 of pigs.
    1: Fraction(36 + 6 + 2, 144),
    # 23 rolls show a predator and leave none. 36 show two rabbits and bring 6, 60 show one rabbit
    # and no predator and bring 5, and the other 25 bring none.
    2: Fraction(36 * 16 + 60 * 15 + 25 * 10, 144),
    # With a fox that leaves the rabbit, a rabbit on the other die makes a pair. From one rabbit,
    # 12 rolls lose it, 102 win and 30 change nothing. So 102 b = 144 + 12 x 4.
    3: Fraction(144 + 12 * 4, 102) + 4,
    # Add up the paths 0, 1, 2 and 0, 0, 1, 2 and 0, 1, 1, 2.
    4: Fraction(36 * 96, 144**2) * (1 + Fraction(108, 144) + Fraction(25, 144)),
    5: strategy,
    # The first rabbit is sure to come. Then 23 rolls take it and 96 win; the others do not decide.
    6: Fraction(23, 23 + 96),
    7: game.chance(sf.events.holds("1 pig"), within=15),
}
print(*(f"{number}: {check(number, answer)}" for number, answer in answers.items()), sep="\n")
