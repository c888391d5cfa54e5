"""Which twelve simple rules come closest to the best play? `python -m analysis.card_search`."""

import argparse
import functools

import superfarmer_math as sf
from analysis.card_search.arena import Arena
from analysis.card_search.search import MOST_WORTH, Search, played, written


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m analysis.card_search",
        description="Search for a strategy that fits on a card.",
    )
    parser.add_argument("--rules", choices=["classic", "dynamic"], default="classic")
    parser.add_argument("--exchanges", choices=list(MOST_WORTH), default="rulebook")
    parser.add_argument("--seed", type=int, default=5)
    parser.add_argument("--steps", type=int, default=250)
    options = parser.parse_args()
    if min(options.seed, options.steps) < 0:
        parser.error("--seed and --steps cannot be negative")

    rules = sf.Rules.preset(options.rules).replace(exchanges=options.exchanges)
    arena = Arena(sf.solve(rules), MOST_WORTH[options.exchanges])
    search = Search(arena, options.seed)
    for step, best in search.records(options.steps):
        print(f"step {step}: about {best.turns:.3f} turns, {len(best.reached):,} herds", flush=True)
    card = search.polished(best).card
    print(written(card, arena.moves), flush=True)
    print(
        "On the full game:", sf.evaluate(functools.partial(played, rules, card, arena.moves), rules)
    )


if __name__ == "__main__":
    main()
