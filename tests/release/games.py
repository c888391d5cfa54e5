"""Seeded games as text. A seed must give the same games in every release."""

import superfarmer_math as sf

PRESETS = ["classic", "dynamic", "badger", "badger_fast"]


def plain(best):
    """Whole games, turn by turn. Players who may trade are never played in arrays."""
    players = [best, sf.table.Trader(best), sf.table.Trader(best), sf.table.Monopolist(best)]
    runs = [
        sf.simulate(players, games=1, seed=1943, turn_limit=60),
        sf.simulate([sf.strategies.card, best], games=1, seed=2002, turn_limit=60),
    ]
    return "".join(f"{_moves(run.game(0))}\n\n" for run in runs)


def arrays(best):
    """The results of enough games to be played in arrays."""
    lines = []
    for players in [best] * 4, [sf.strategies.rabbit_farm, best, sf.strategies.card]:
        run = sf.simulate(players, best.rules, games=300, seed=2013, turn_limit=200)
        lines.append(f"lengths {run.lengths.tolist()}")
        lines.append(f"places {[(row.seat, row.place, row.games) for row in run.places]}")
        lines.append(f"shortages {[(row.games, row.times_per_game) for row in run.shortages]}")
    return "\n".join(lines) + "\n"


def _moves(table):
    return f"{table.story()}\nplaces {table.places}"


PATHS = {"plain": plain, "arrays": arrays}
