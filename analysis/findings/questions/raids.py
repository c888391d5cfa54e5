import superfarmer_math as sf
from analysis.findings.bounded import Bounded
from analysis.findings.study import Study
from analysis.findings.writing import claim

QUESTION = "What happens on the way to a win?"


def answer(study: Study) -> list[str]:
    chain, events = study.best.chain(), sf.events
    wolf, fox, lost = events.raid("wolf"), events.raid("fox"), events.worth_lost()
    length, spared = chain.turns(), chain.given(never=wolf).turns()
    raided, foxes = _bounded(chain.chance(wolf)), _bounded(chain.mean(fox))
    no_fox = _bounded(chain.chance(fox)) * -1 + 1
    horse = _bounded(chain.chance(events.holds("1 horse"), before=events.holds("1 cow")))
    sheep = _bounded(chain.first(events.holds("1 sheep")).mean())
    together = _bounded(chain.covariance(1, lost))
    explained = (
        together * together / _bounded(length.var()) / _bounded(chain.covariance(lost, lost))
    )
    rolls, turns = _bounded(chain.mean(events.roll())), _bounded(length.mean())
    slopes = {face: _bounded(slope) for _, face, slope in chain.sensitivity()}
    claim(raided * 2 > 1, "the wolf raids most games")
    claim(together > 0, "losses go with long games")
    claim(rolls > turns - 1, "a game has more rolls than its turns less one")
    claim(slopes["wolf"] > slopes["fox"] > 0, "the wolf's chance matters more than the fox's")
    return [
        f"""**The wolf raids {raided:.1%} of the games of the best solo play,** where a raid takes
        an animal other than a dog. The fox raids {foxes:.2f} times a game, and in {no_fox:.1%} of
        games never. A horse comes before a cow in {horse:.1%}, and the first sheep comes in turn
        {sheep:.2f} on average.""",
        f"""Games with no wolf raid take {_bounded(spared.mean()):.2f} turns, against {turns:.2f}
        for all. Long games lose more: the squared correlation of the length and the worth lost is
        {explained:.2f}. A game has {rolls:.4f} rolls, a little more than its {turns:.4f} turns less
        one, because a few games are won by a roll. At the margin, one percentage point more for
        the fox costs {slopes["fox"] / 100:.2f} turns, and for the wolf {slopes["wolf"] / 100:.2f},
        if the play stays the same.""",
        "*All are bounded, and come from [asking the chain](questions.md).*",
    ]


def _bounded(answer: sf.Answer) -> Bounded:
    return Bounded.between(*answer.bounds())
