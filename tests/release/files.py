"""A file of each stored format, and all that a user can read from it, as text."""

import pickle
from fractions import Fraction

import superfarmer_math as sf
from tests.release.stored import HOUSE

LISTED = HOUSE.replace(exchanges=["3 rabbits for 1 sheep", "1 sheep for 1 pig"], multiples=True)
SEVERAL = HOUSE.replace(exchanges_per_turn=2, hold_at_most={"sheep": 1})
RULES_FILES = {"house.toml": HOUSE, "listed.toml": LISTED, "several.toml": SEVERAL}
HERDS = ["0", "6 rabbits", "1 rabbit, 2 sheep", "7 rabbits, 1 small dog, 1 badger", "1 pig"]


def write(folder):
    best = sf.solve(HOUSE)
    plain = HOUSE.replace(badger=False)
    coin = sf.strategies.mix({sf.solve(plain): Fraction(1, 3), (lambda herd: None): Fraction(2, 3)})
    late = sf.strategies.by_turn(lambda herd, turn: coin(herd) if turn > 1 else None, 2)
    game = sf.simulate([best, sf.table.Trader(best)], games=1, seed=1943).game(0)
    for name, rules in RULES_FILES.items():
        (folder / name).write_text(rules.to_toml())
    corrected = sf.Table(2, SEVERAL, herds=["1 sheep", "0"]).correct(1, "1 rabbit")
    corrected = corrected.exchange(sf.Exchange("1 sheep", "1 small dog"))
    corrected = corrected.exchange(sf.Exchange("1 small dog", "6 rabbits")).roll("rabbit", "fox")
    corrected.to_file(folder / "game_v2.txt")
    plan = sf.optimize(HOUSE, sf.aims.cost(lost=0.1))
    (folder / "plan.pickle").write_bytes(pickle.dumps(plan, protocol=4))
    sf.solve(HOUSE, never_give=["pig"]).save(folder / "solution.npz")
    game.to_file(folder / "game.txt", notes={"place": "Łódź"})
    sf.table.Expert.train(HOUSE, 2, games=300, seed=1, solution=best).save(folder / "expert.npz")
    sf.export.strategy_csv(best, folder / "strategy_v1.csv")
    sf.export.strategy_csv(sf.evaluate(late, plain), folder / "strategy_v2.csv")


def _rules(path):
    return sf.Rules.from_file(path).to_toml()


def _solution(path):
    best = sf.load(path).verify()
    rows = [f"{herd}: {best.expected_turns(herd):.8f} by {best(herd)}" for herd in HERDS]
    return "\n".join([best.rules.to_toml(), str(best.never_give), *rows])


def _plan(path):
    plan = pickle.loads(path.read_bytes())
    rows = [f"{herd}: {plan.value(herd):.8f} by {plan.best_exchange(herd)}" for herd in HERDS]
    return "\n".join([plan.rules.to_toml(), str(plan.aim), *rows])


def _game(path):
    table = sf.Table.from_file(path)
    return f"{table.rules.to_toml()}{table.story()}\n{table.places} {dict(table.notes)}"


def _expert(path):
    expert = sf.table.Expert.load(path)
    tables = [sf.Table(2, expert.rules, herds=[herd, "0"]) for herd in HERDS]
    return "\n".join([expert.rules.to_toml(), *(f"{expert.chances(t)[0]:.3f}" for t in tables)])


def _strategy(rules):
    return lambda path: f"{sf.evaluate(sf.strategies.from_csv(path, rules)).expected_turns():.8f}"


READERS = {
    **dict.fromkeys(RULES_FILES, _rules),
    "plan.pickle": _plan,
    "game_v2.txt": _game,
    "solution.npz": _solution,
    "game.txt": _game,
    "expert.npz": _expert,
    "strategy_v1.csv": _strategy(HOUSE),
    "strategy_v2.csv": _strategy(HOUSE.replace(badger=False)),
}


def read(path):
    """Earlier records name their rules files by version."""
    return (_rules if path.suffix == ".toml" else READERS[path.name])(path)
