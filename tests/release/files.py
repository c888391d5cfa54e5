"""A file of each stored format, and all that a user can read from it, as text."""

from fractions import Fraction

import superfarmer_math as sf
from tests.release.stored import HOUSE

LISTED = HOUSE.replace(exchanges=["3 rabbits for 1 sheep", "1 sheep for 1 pig"], multiples=True)
HERDS = ["0", "6 rabbits", "1 rabbit, 2 sheep", "7 rabbits, 1 small dog, 1 badger", "1 pig"]


def write(folder):
    best = sf.solve(HOUSE)
    plain = HOUSE.replace(badger=False)
    coin = sf.strategies.mix({sf.solve(plain): Fraction(1, 3), (lambda herd: None): Fraction(2, 3)})
    late = sf.strategies.by_turn(lambda herd, turn: coin(herd) if turn > 1 else None, 2)
    game = sf.simulate([best, sf.table.Trader(best)], games=1, seed=1943).game(0)
    (folder / "rules_v1.toml").write_text(HOUSE.to_toml())
    (folder / "rules_v2.toml").write_text(LISTED.to_toml())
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
    "rules_v1.toml": _rules,
    "rules_v2.toml": _rules,
    "solution.npz": _solution,
    "game.txt": _game,
    "expert.npz": _expert,
    "strategy_v1.csv": _strategy(HOUSE),
    "strategy_v2.csv": _strategy(HOUSE.replace(badger=False)),
}
