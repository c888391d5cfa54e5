"""The published editions: the classic box, and how the others differ from it."""

from typing import Any

from superfarmer_math.game.herd import Herd

CLASSIC: dict[str, Any] = {
    "stock": Herd(rabbit=60, sheep=24, pig=20, cow=12, horse=6, small_dog=4, big_dog=2),
    "start": Herd(),
    "goal": Herd(rabbit=1, sheep=1, pig=1, cow=1, horse=1),
    "worth": {
        "rabbit": 1,
        "sheep": 6,
        "pig": 12,
        "cow": 36,
        "horse": 72,
        "small_dog": 6,
        "big_dog": 36,
    },
    "blue_die": {"rabbit": 6, "sheep": 3, "pig": 1, "cow": 1, "wolf": 1},
    "orange_die": {"rabbit": 6, "sheep": 2, "pig": 2, "horse": 1, "fox": 1},
    "fox_leaves": 0,
    "wolf_spares": ("horse", "small_dog"),
    "predator_order": "attack_first",
    "doubles": "pairs",
    "short_exchanges": True,
    "spend_dogs": True,
    "badger": False,
    "joker": "anywhere",
    "exchanges": "rulebook",
    "multiples": False,
    "exchanges_per_turn": 1,
    "hold_at_most": {},
}

_FAST = {"start": Herd(rabbit=1), "wolf_spares": ("rabbit", "horse", "small_dog")}

PRESETS: dict[str, dict[str, Any]] = {
    "classic": {},
    "dynamic": {**_FAST, "fox_leaves": 1},
    "badger": {"wolf_spares": ("small_dog",), "badger": True},
    "badger_fast": {**_FAST, "badger": True},
}
