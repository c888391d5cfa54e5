import superfarmer_math as sf
from analysis.findings.bounded import Bounded
from analysis.findings.study import Study
from analysis.findings.writing import claim

QUESTION = "What happens on the way to a win?"


def answer(study: Study) -> list[str]:
    chain, events = study.best.chain(), sf.events
    wolf, fox = events.raid("wolf"), events.raid("fox")
    raided, foxes = Bounded.of(chain.chance(wolf)), Bounded.of(chain.mean(fox))
    spared = Bounded.of(chain.given(never=wolf).turns().mean())
    horse = Bounded.of(chain.chance(events.holds("1 horse"), before=events.holds("1 cow")))
    sheep = Bounded.of(chain.first(events.holds("1 sheep")).mean())
    slopes = {face: Bounded.of(slope) for _, face, slope in chain.sensitivity()}
    claim(raided * 2 > 1, "the wolf raids most games")
    claim(slopes["wolf"] > slopes["fox"] > 0, "the wolf's chance matters more than the fox's")
    return [
        f"""**The wolf raids the best solo play in {raided:.1%} of games.** A *raid* is a roll in
        which a predator takes an animal other than a dog. Games that the wolf never raids take only
        {spared:.2f} turns on average. The fox raids {foxes:.2f} times a game. The first sheep
        comes in turn {sheep:.2f} on average, and a horse comes before a cow in {horse:.1%} of
        games. If a die showed the wolf slightly more often, the same strategy would lose
        {slopes["wolf"] / 100:.2f} turns per percentage point. For the fox it would lose
        {slopes["fox"] / 100:.2f}.""",
        """*All figures are bounded, and come from [the strategy's Markov chain](questions.md).*""",
    ]
