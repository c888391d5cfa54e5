"""The names of the animals, the predators and the faces of the dice."""

SPECIES = ("rabbit", "sheep", "pig", "cow", "horse")
DOGS = ("small_dog", "big_dog")
ANIMALS = SPECIES + DOGS
PIECES = (*ANIMALS, "badger")
PREDATORS = ("fox", "wolf")
FACES = SPECIES + PREDATORS

RABBIT, SHEEP, PIG, COW, HORSE, SMALL_DOG, BIG_DOG, BADGER = range(len(PIECES))

MAX_SEATS = 6


def display_name(name: str, count: int = 1) -> str:
    """A piece's name as it is said after a count: "small dogs", "sheep"."""
    return name.replace("_", " ") + ("" if count == 1 or name == "sheep" else "s")
