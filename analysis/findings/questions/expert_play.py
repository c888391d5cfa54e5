from collections.abc import Iterator

import numpy as np

import superfarmer_math as sf
from analysis.findings.sampling import mean, play, shown
from analysis.findings.study import Study
from analysis.findings.thumb import FEW_RABBITS
from analysis.findings.writing import claim

QUESTION = "What does the expert do differently?"

PLAYERS, GAMES, SEED = 4, 100, 400
EXAMPLE = ("35 rabbits, 1 sheep, 3 small dogs", "25 rabbits, 1 sheep, 1 small dog")


def spends_rabbits(choice: sf.Exchange | None, stock: sf.Herd) -> bool:
    """Whether rabbits are short, and some of them buy a sheep or a pig."""
    if choice is None or stock.rabbit > FEW_RABBITS:
        return False
    return choice.give.rabbit > 0 and choice.get in (sf.Herd(sheep=1), sf.Herd(pig=1))


def departures(expert: sf.table.Expert, game: sf.Table) -> Iterator[tuple[bool, float]]:
    """Each turn that the expert would play otherwise: if by spending, and the chance lost."""
    now = game.opening
    for move in game.record:
        if (choice := expert.choose_exchange(now)) != move.exchange:
            assert not isinstance(choice, sf.table.Offer)  # The expert makes none.
            lost = {row.exchange: row.chance_lost for row in expert.advise(now)}
            yield spends_rabbits(choice, now.stock), lost[move.exchange]
        now = now.replay([move])


def example(study: Study) -> str:
    now = sf.Table(2, herds=EXAMPLE)
    advice = study.expert(2).advise(now)
    (waiting,) = (row for row in advice if row.exchange is None)
    claim(not now.stock.rabbit, "the stock has no rabbits")
    claim(study.best.best_exchange(now.herd, others=now.others) is None, "the solo play waits")
    claim(spends_rabbits(advice[0].exchange, now.stock), "the expert spends rabbits")
    after = now.exchange(advice[0].exchange).roll("rabbit", "horse").herds[0]
    claim(after.rabbit == now.herd.rabbit, "one rabbit on the dice brings them back")
    return f"""Say that you hold {now.herd}, and your rival holds {now.others}. The stock has no
        rabbits, so yours cannot breed. The best solo play just rolls. The expert gives
        {advice[0].exchange}, because one rabbit on the dice then brings them all back. It
        estimates that this raises its chance from {waiting.chance:.0%} to
        {advice[0].chance:.0%}."""


def answer(study: Study) -> list[str]:
    story, games = example(study), play([study.best] * PLAYERS, GAMES, SEED)
    times, spending, rest = np.zeros((3, GAMES))
    for number in range(GAMES):
        for spends, lost in departures(study.expert(PLAYERS), games.game(number)):
            times[number] += spends / PLAYERS
            (spending if spends else rest)[number] += lost
    claim(mean(spending - rest).low > 0, "spending outweighs all the rest")
    return [
        f"""**When the stock is down to {FEW_RABBITS} rabbits, the expert spends its own on a sheep
        or a pig.** In games among {PLAYERS} best solo plays, it would overrule each player in this
        way in {shown(mean(times), ".1f")} turns a game. By its estimate, those turns cause
        {spending.sum() / (spending + rest).sum():.0%} of all that their mistakes cost them.""",
        story,
        f"""*The turns are sampled from {GAMES} games with seed {SEED}. The chances are estimated,
        without a proof.*""",
    ]
