"""Named games that several tests share."""

import superfarmer_math as sf

SMALL = sf.Rules(stock=sf.Herd(12, 4, 3, 2, 1, 1, 1))
SMALL_BADGER = SMALL.replace(badger=True, wolf_spares=["small_dog"])
NO_HORSE = sf.Rules(stock={"horse": 0})
NO_DOUBLES = SMALL.replace(
    blue_die={"rabbit": 5, "wolf": 1}, orange_die={"sheep": 3, "pig": 2, "fox": 1}
)
SLOW = SMALL.replace(
    blue_die={"rabbit": 3, "sheep": 1, "pig": 1, "cow": 1, "wolf": 6},
    orange_die={"rabbit": 3, "sheep": 2, "pig": 1, "horse": 1, "fox": 5},
)
