"""Checks a saved solution with numpy alone:  python check_certificate.py FILE

The file claims v(herd), the least expected turns. One turn by the rules below, with every exchange
and every roll, makes Tv of it. If |Tv - v| <= d < 1 for every herd that has not won, the optimum
lies between v / (1 + d) and v / (1 - d). docs/method.md has the proof and the file's layout.
`herds` is always (8, n): a row of counts for each of PIECES, and a column for each herd.
"""

import itertools
import math
import re
import sys
import tomllib
from fractions import Fraction
from typing import Any, NoReturn

import numpy as np

Array = np.ndarray[Any, Any]
Counts = dict[str, int]
PIECES = ["rabbit", "sheep", "pig", "cow", "horse", "small_dog", "big_dog", "badger"]
SPECIES, ANIMALS, RABBIT, BADGER = PIECES[:5], PIECES[:7], 0, 7
DOG_AGAINST = {"fox": PIECES.index("small_dog"), "wolf": PIECES.index("big_dog")}
FORMAT = "superfarmer_math solution"
# The kind of each array's type, and its number of axes.
ARRAYS = {"format": "U0", "version": "i0", "rules": "U0", "never_get": "U1", "never_give": "U1"}
ARRAYS |= {"core": "i1", "values": "f1", "near": "f0", "slack": "f0"}
WORDS: dict[str, Any] = {"predator_order": ["attack_first", "breed_first", "attack_only"]}
WORDS |= {"doubles": ["pairs", "single"], "joker": ["anywhere", "pairs"], "version": [1, 2, 3]}
WORDS |= dict.fromkeys(["short_exchanges", "spend_dogs", "badger"], (True, False))
TABLES = dict.fromkeys(["stock", "worth", "goal", "hold_at_most"], ANIMALS) | {"start": PIECES}
TABLES |= dict.fromkeys(["blue_die", "orange_die"], SPECIES + list(DOG_AGAINST))
ROUNDING = 64 * 2.0**-53  # Tv sums at most 49 positive products, divides once and adds 1.


def require(condition: object, otherwise: str) -> None:
    if not condition:
        sys.exit(f"Not checked: {otherwise.encode('unicode_escape').decode()}.")


def within(limit: int, size: int, what: str) -> None:
    require(size <= limit, f"the file is past this checker's limit of {limit:,} {what}")


def bundles(animal: str, worth: dict[str, int]) -> list[Counts]:
    """Every way to make up the worth of one animal from the others."""
    cheapest, *dearer = sorted(
        (other for other in ANIMALS if other != animal), key=worth.__getitem__
    )
    paid: list[tuple[Counts, int]] = [({}, worth[animal])]  # Part of a bundle, and what is owed.
    for kind in dearer:
        price = worth[kind]
        within(200_000, sum(owed // price + 1 for _, owed in paid), "ways to pay for an animal")
        paid = [(b | {kind: n}, o - n * price) for b, o in paid for n in range(o // price + 1)]
    whole = (b | {cheapest: o // worth[cheapest]} for b, o in paid if o % worth[cheapest] == 0)
    return [{kind: count for kind, count in bundle.items() if count} for bundle in whole]


class Game:  # The rulebook, for one player, to whom a limit on holding is a smaller stock.
    def __init__(self, rules: dict[str, Any], never_get: list[str], never_give: list[str]) -> None:
        box = {a: min(rules["stock"][a], rules["hold_at_most"].get(a, math.inf)) for a in ANIMALS}
        self.rules, self.box = rules, column(box | {"badger": rules["badger"]})
        require((column(rules["start"]) <= self.box).all(), "the start is more than can be held")
        self.sizes = [int(most) + 1 for most in self.box[:, 0]]
        self.rows = math.prod(self.sizes[1:])
        within(120_000_000, math.prod(self.sizes), "herds")
        within(30_000_000, self.rows, "herds without rabbits")
        within(2_000, max(box.values()), "animals of one kind")
        self.radix = np.cumprod([1, *self.sizes[:-1]], dtype=np.int32)  # To number the herds.
        never_give = never_give + ([] if rules["spend_dogs"] else ["small_dog", "big_dog"])
        prices = [({animal: 1}, b) for animal in ANIMALS for b in bundles(animal, rules["worth"])]
        within(50_000, len(prices), "bundles")
        self.exchanges = []  # One animal for others of the same worth, or the other way round.
        for give, get in (sides for price in prices for sides in itertools.permutations(price)):
            barred = give.keys() & never_give or get.keys() & never_get
            if not barred and all(count <= box[animal] for animal, count in give.items()):
                self.exchanges.append((column(give), column(get)))
        most = min(3 * 10**10 // self.rows, 3 * 10**7 // sum(self.sizes)) - 1
        within(most, len(self.exchanges), "exchanges for such a stock")
        self.exchanges.sort(key=np.count_nonzero)  # Only for speed: simple ones win most often.

    def herds(self, numbers: Array) -> Array:
        return np.array(np.unravel_index(numbers, self.sizes, order="F"), np.int32)

    def wins(self, herds: Array, has_joker: Array | int) -> Array:
        """A full set wins. An unused joker may stand for one missing farm animal."""
        missing = np.maximum(column(self.rules["goal"]) - herds, 0)
        allowed = has_joker * (self.rules["joker"] == "anywhere")
        return np.array((missing[:5].sum(axis=0) <= allowed) & ~missing[5:].any(axis=0))

    def breed(self, herds: Array, dice: tuple[str, str], joker: Array) -> None:
        for species in [PIECES.index(face) for face in set(dice) if face in SPECIES]:
            shown = dice.count(PIECES[species])
            pairs = (herds[species] + joker[species] + shown) // 2
            born = 1 if shown == 2 and self.rules["doubles"] == "single" else pairs
            herds[species] = np.minimum(herds[species] + born, self.box[species])

    def after_roll(self, herds: Array, dice: tuple[str, str], joker: Array) -> Array:
        herds, order = herds.copy(), self.rules["predator_order"]
        attacks = [(predator, dog) for predator, dog in DOG_AGAINST.items() if predator in dice]
        if order == "breed_first" or not attacks:
            self.breed(herds, dice, joker)
        herds[BADGER] = 0  # It serves for one turn, and comes back to whoever loses a farm animal.
        for predator, dog in attacks:
            spared = {a: self.rules["stock"][a] for a in self.rules["wolf_spares"]}
            if predator == "fox":
                spared = self.rules["stock"] | {"rabbit": self.rules["fox_leaves"]}
            guarded = herds[dog] > 0
            lost = np.maximum(herds[:BADGER] - column(spared)[:BADGER], 0) * ~guarded
            herds[:BADGER] -= lost
            herds[dog] -= guarded
            herds[BADGER] |= lost[:5].any(axis=0) & self.rules["badger"]
        if order == "attack_first" and attacks:
            self.breed(herds, dice, joker)
        return herds

    def mean_after_roll(self, herds: Array, values: Array) -> Array:
        """The mean value over all rolls, each with the best use of the joker; 0 if none is due."""
        blue, orange, total = self.rules["blue_die"], self.rules["orange_die"], 0
        for dice in itertools.product(blue, orange):
            after = self.after_roll(herds, dice, column({}))
            least = np.where(self.wins(after, herds[BADGER]), 0, values[self.radix @ after])
            for face in set(dice) & set(SPECIES) if herds[BADGER].any() else ():
                after = self.after_roll(herds, dice, column({face: 1}) * herds[BADGER])
                least = np.minimum(least, values[self.radix @ after])
            total += blue[dice[0]] * orange[dice[1]] * least
        mean = total / (sum(blue.values()) * sum(orange.values()))
        return np.where(self.wins(herds, herds[BADGER]), 0, mean)

    def least_after_exchange(self, herds: Array, means: Array) -> Array:
        """The least of `means` over no exchange and every legal one. Nothing is below 0."""
        numbers = self.radix @ herds
        least, undecided = np.array(means[numbers]), np.arange(len(numbers))
        for give, get in self.exchanges:
            able = undecided = undecided[least[undecided] > 0]
            for piece in np.flatnonzero(give):
                able = able[herds[piece].take(able) >= give[piece]]
            after, short, arrives = numbers[able] - self.radix @ give, False, False
            for piece in np.flatnonzero(get):  # A short stock hands over what it has.
                got = np.minimum(get[piece], self.box[piece] - herds[piece].take(able))
                after += self.radix[piece] * got
                short, arrives = short | (got < get[piece]), arrives | (got > 0)
            legal = arrives if self.rules["short_exchanges"] else np.logical_not(short)
            least[able] = np.minimum(least[able], np.where(legal, means[after], np.inf))
        return least

    def step(self, unwon: Array, given: Array) -> Array:
        """From a value for each unwon herd, the least mean value after one turn."""
        values, means = np.zeros((2, math.prod(self.sizes)))
        values[unwon], parts = given, np.array_split(unwon, len(unwon) // 50_000 + 1)
        for part in parts:
            means[part] = self.mean_after_roll(self.herds(part), values)
        return np.concatenate([self.least_after_exchange(self.herds(p), means) for p in parts])


def column(herd: dict[str, int]) -> Array:
    return np.array([[herd.get(piece, 0)] for piece in PIECES], np.int32)


def named(counts: Any) -> dict[str, int]:
    return {piece: int(count) for piece, count in zip(PIECES, counts, strict=False) if count}


def read_rules(text: str) -> dict[str, Any]:
    """Only what `save` writes. To skip a word would prove other rules than a reader sees."""
    plain = len(text) <= 2_000 and re.fullmatch(r'[\w \n=",\[\]-]*', text, re.ASCII)
    require(not re.search("(?m)^exchanges =", text), "it does not know the option exchanges")
    require(plain, "the rules are not spelt as Solution.save spells them")
    rules: dict[str, Any] = {"hold_at_most": {}} | tomllib.loads(text)
    kinds = dict.fromkeys(TABLES, dict) | {"wolf_spares": list, "fox_leaves": int}
    kinds |= {key: type(WORDS[key][0]) for key in WORDS}
    odd = {f"{key} = {rules.get(key)}" for key in kinds if type(rules.get(key)) is not kinds[key]}
    if not odd:
        odd = {f"{key} = {rules[key]}" for key in WORDS if rules[key] not in WORDS[key]}
        names = TABLES | {"wolf_spares": ANIMALS}
        odd |= {f"{key}: {name}" for key in names for name in rules[key] if name not in names[key]}
    odd |= rules.keys() - kinds.keys()
    require(not odd, f"it does not know the option {', '.join(sorted(odd))}")
    counts = [rules["fox_leaves"], *(n for key in TABLES for n in rules[key].values())]
    sizes = [n for key in ("worth", "blue_die", "orange_die") for n in rules[key].values()]
    fit = all(type(n) is int and 0 <= n <= 10**6 for n in counts) and 0 not in sizes
    require(fit, "a number is no count up to a million, or a worth or face is 0")
    filled = all(any(rules[key].values()) for key in ("goal", "blue_die", "orange_die"))
    require(filled, "the goal or a die is empty")
    require(len(rules["stock"]) == len(rules["worth"]) == 7, "an animal has no stock or no worth")
    return rules


def read(path: str) -> tuple[Game, dict[str, Array]]:
    with np.load(path, allow_pickle=False) as file:
        within(2**29, sum(entry.file_size for entry in file.zip.infolist()), "bytes")
        known = (file["format"].tolist(), file["version"].tolist()) == (FORMAT, 1)
        require(known, "it reads only solutions of format version 1")
        arrays = dict(file)
        require(len(arrays) == len(file.files), "two arrays have one name")
    types = {name: f"{array.dtype.kind}{array.ndim}" for name, array in arrays.items()}
    odd = {name for name, _ in types.items() ^ ARRAYS.items()}
    never = [np.ravel(arrays.get(name, [])).tolist() for name in ("never_get", "never_give")]
    odd |= {
        f"never {name}" for names in never for name in names if name not in ANIMALS or names[7:]
    }
    require(not odd, f"it does not know the option {', '.join(sorted(odd))} in this form")
    game, core = Game(read_rules(str(arrays["rules"])), *never), arrays["core"]
    rising = core.shape == (game.rows + 1,) and core[0] == 0 and (core[1:] >= core[:-1]).all()
    fit = rising and np.diff(core).max() <= game.sizes[RABBIT] and core[-1] == len(arrays["values"])
    require(fit, "its rows of herds do not fit the stock")
    near, slack, values = arrays["near"], arrays["slack"], arrays["values"]
    fit = near in (1, np.inf) and 0 <= slack < 1 and values.min(initial=0) >= 0
    require(fit, "a number cannot be expected turns or their error")
    return game, arrays


def check(game: Game, file: dict[str, Array]) -> None:
    def fail(place: Any, fault: str) -> NoReturn:
        sys.exit(f"FAILED at the herd {named(game.herds(unwon[place]))}: {fault}.")

    every = range(0, count := math.prod(game.sizes), 50_000)
    blocks = (np.arange(first, min(first + 50_000, count), dtype=np.int32) for first in every)
    unwon = np.concatenate([block[~game.wins(game.herds(block), 0)] for block in blocks])
    row, rabbits = np.divmod(unwon, game.sizes[RABBIT])
    cell, v = file["core"][row] + rabbits, np.full(len(unwon), file["near"], np.float64)
    v[cell < file["core"][row + 1]] = file["values"][cell[cell < file["core"][row + 1]]]
    if not (v >= 1).all():
        fail(np.argmin(v >= 1), "it has not won, so it needs at least 1 turn")
    stepped, finite = 1 + game.step(unwon, v), v < np.inf
    moved = np.abs(np.subtract(stepped, v, out=np.zeros(len(v)), where=finite))
    worst, rounding = moved.max(initial=0), ROUNDING * stepped.max(where=finite, initial=1)
    if not (worst + rounding < 0.5 and worst - rounding <= file["slack"]):
        fail(at := moved.argmax(), f"the file has {v[at]} turns, but a step gives {stepped[at]}")
    marks = np.where(finite, 0.0, 1.0)  # 0: has a safe path to a win. 1: in doubt. inf: is lost.
    while (doubted := marks == 1).any():
        while (found := (marks == 1) & (game.step(unwon, marks) < 1)).any():
            marks[found] = 0
        if not (marks == 1).any():
            fail(doubted.argmax(), "the file has infinitely many turns, but a play is sure to win")
        marks = np.where(marks > 0, np.inf, doubted)
    d = Fraction((worst + rounding) * (1 + ROUNDING))
    number = np.ravel_multi_index(tuple(column(game.rules["start"])), game.sizes, order="F")
    start = v[unwon == number].sum()  # 0 if it has won.
    bounds = ["inf", "inf"]
    if start < np.inf:  # In whole trillionths, rounded outwards.
        turns = Fraction(start) * 10**12
        pair = math.floor(turns / (1 + d)), math.ceil(turns / (1 - d))
        bounds = [f"{bound // 10**12}.{bound % 10**12:012}" for bound in pair]
    print(f"Rules: {game.rules}, never_get {file['never_get']}, never_give {file['never_give']}")
    print(f"Proved for all {count:,} herds. From the start: {' <= turns <= '.join(bounds)}")


if __name__ == "__main__":
    try:
        check(*read(sys.argv[1] if len(sys.argv) == 2 else sys.exit(__doc__)))
    except Exception as error:  # A damaged file fails in many ways, and none of them is a proof.
        sys.exit(f"Not checked: the file is unreadable, cut short or damaged ({error!r}).")
