from collections.abc import Iterator

import numpy as np

import superfarmer_math as sf
from analysis.findings.sampling import mean, play, shown
from analysis.findings.study import Study
from analysis.findings.thumb import FEW_RABBITS
from analysis.findings.writing import claim, table

QUESTION = "What does the expert do that the solo optimum does not?"

PLAYERS, GAMES, SEED = 4, 100, 400
EXAMPLE = ("35 rabbits, 1 sheep, 3 small dogs", "25 rabbits, 1 sheep, 1 small dog")
KINDS = SPENDS, SELLS, SHORT, PLENTY = (
    "rabbits are short, and the expert spends some on a sheep or a pig",
    "rabbits are short, and it sells a big dog, a cow or a horse",
    "rabbits are short, and it does something else",
    "rabbits are not short",
)


def kind_of(choice: sf.Exchange | None, stock: sf.Herd) -> str:
    if stock.rabbit > FEW_RABBITS:
        return PLENTY
    if choice and choice.give.rabbit and choice.get in (sf.Herd(sheep=1), sf.Herd(pig=1)):
        return SPENDS
    if choice and choice.give in (sf.Herd(big_dog=1), sf.Herd(cow=1), sf.Herd(horse=1)):
        return SELLS
    return SHORT


def departures(expert: sf.table.Expert, game: sf.Table) -> Iterator[tuple[str, float]]:
    """For each turn that the expert would play otherwise: how, and the chance that it sees lost."""
    now = game.opening
    for move in game.record:
        if (choice := expert.choose_exchange(now)) != move.exchange:
            assert not isinstance(choice, sf.table.Offer)  # The expert makes none.
            lost = {row.exchange: row.chance_lost for row in expert.advise(now)}
            yield kind_of(choice, now.stock), lost[move.exchange]
        now = now.replay([move])


def example(study: Study) -> str:
    now = sf.Table(2, herds=EXAMPLE)
    advice = study.expert(2).advise(now)
    (waiting,) = (row for row in advice if row.exchange is None)
    claim(not now.stock.rabbit, "the stock has no rabbits")
    claim(study.best.best_exchange(now.herd, others=now.others) is None, "the solo optimum waits")
    claim(kind_of(advice[0].exchange, now.stock) == SPENDS, "the expert spends rabbits")
    after = now.exchange(advice[0].exchange).roll("rabbit", "horse").herds[0]
    claim(after.rabbit == now.herd.rabbit, "one rabbit on the dice brings them back")
    return f"""Say you hold {now.herd}, and your one rival has {now.others}. The stock has no
        rabbit left, so yours cannot breed. The solo optimum counts on their breeding, and just
        rolls. The expert gives {advice[0].exchange}. That puts rabbits back in the stock just
        before its own roll, and one rabbit on the dice brings them all home again. It puts its
        chance at {advice[0].chance:.0%} with the exchange, and at {waiting.chance:.0%} without."""


def answer(study: Study) -> list[str]:
    story, games = example(study), play([study.best] * PLAYERS, GAMES, SEED)
    times, cost = np.zeros((2, len(KINDS), GAMES))
    for number in range(GAMES):
        for kind, lost in departures(study.expert(PLAYERS), games.game(number)):
            times[KINDS.index(kind), number] += 1 / PLAYERS
            cost[KINDS.index(kind), number] += lost
    claim(mean(cost[0] - cost[1:].sum(axis=0)).low > 0, "spending outweighs all the rest")
    return [
        """**When the stock runs out of rabbits, it spends its own.** By its estimate, that one
        habit matters more than all its other departures together. [The expert's page](expert.md)
        says how much more often it wins.""",
        story,
        f"""We showed the expert every turn of games between {PLAYERS} solo optima. Rabbits count as
        short when the stock has at most {FEW_RABBITS}.""",
        table(
            [
                "it would play otherwise when",
                "turns a game, each player",
                "part of the chance lost",
            ],
            (
                [kind, shown(mean(turns), ".1f"), f"{lost.sum() / cost.sum():.0%}"]
                for kind, turns, lost in zip(KINDS, times, cost, strict=True)
            ),
        ),
        f"""*The turns are sampled, from {GAMES} games with seed {SEED}. The chances are estimated
        by the expert, and the last column sums them over those games.*""",
    ]
