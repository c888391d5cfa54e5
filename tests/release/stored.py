"""One value of each kind whose pickle must keep opening."""

import superfarmer_math as sf

HOUSE = sf.Rules.preset("badger_fast").replace(
    stock="7 rabbits, 2 sheep, 1 pig, 1 small dog",
    goal="1 rabbit, 1 sheep, 1 pig",
    worth={"pig": 18},
    blue_die={"rabbit": 3, "sheep": 1, "wolf": 1},
    doubles="single",
    joker="pairs",
)


def values():
    solution = sf.solve(HOUSE, never_give=["pig"])
    return {
        "solution": solution,
        "rules": [HOUSE, sf.Rules()],
        "herd": sf.Herd(1, 2, 3, 4, 5, 6, 7, 1),
        "exchange": sf.Exchange("1 pig", "6 rabbits and 1 small dog"),
        "exact_number": solution.exact() ** 400,
        "strategies": dict(sf.strategies.READY),
    }
