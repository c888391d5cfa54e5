"""Hypothesis strategies for house rules that are small enough to solve naively."""

import math

from hypothesis import strategies as st

from superfarmer_math import Exchange, Herd, Rules
from superfarmer_math.game.exchange import PRINTED

SPECIES = ("rabbit", "sheep", "pig", "cow", "horse")
DOGS = ("small_dog", "big_dog")
ANIMALS = SPECIES + DOGS


def _one_in(times):
    return st.sampled_from([False] * (times - 1) + [True])


@st.composite
def small_rules(
    draw,
    max_herds=300,
    badger=None,
    house_exchanges=True,
    holding=False,
    several=False,
    lopsided=False,
):
    """Rules with at most `max_herds` herds, the badger counted. Most can be won, but not all.

    `badger` is True or False to fix that option. Without `house_exchanges`, the exchanges are
    the rulebook's. `holding` may add `hold_at_most`, and `several` may add `exchanges_per_turn`.
    With `lopsided`, some faces of the dice are up to 90 times as likely as others.
    """
    if badger is None:
        badger = draw(_one_in(3))
    stock = draw(_stocks(max_herds // (1 + badger)))
    goal = draw(_goals(stock))
    start = {a: draw(st.integers(0, stock[a])) for a in ANIMALS} if draw(_one_in(4)) else {}
    if Herd(**start).holds(goal) and not draw(_one_in(8)):
        start.update(dict.fromkeys(goal.held(), 0))
    blue, orange = draw(_dice(stock, "wolf")), draw(_dice(stock, "fox"))
    if lopsided:
        blue, orange = draw(_lopsided(blue)), draw(_lopsided(orange))
    spared = draw(st.sets(st.sampled_from(ANIMALS), max_size=4))
    if draw(_one_in(8)):
        # Without doubles an empty farm stays empty, so only some herds are sure to win.
        orange = {face: sides for face, sides in orange.items() if not blue.get(face)}
        orange = orange if any(orange.values()) else {"fox": 1}
        spared |= {"sheep", "pig"}
    rules = Rules(
        stock=stock,
        start=Herd(**start, badger=int(badger and draw(_one_in(6)))),
        goal=goal,
        worth=draw(_worths()),
        blue_die=blue,
        orange_die=orange,
        fox_leaves=draw(st.sampled_from([0, 0, 1, 2])),
        wolf_spares=spared,
        predator_order=draw(st.sampled_from(["attack_first", "breed_first", "attack_only"])),
        doubles="single" if draw(_one_in(4)) else "pairs",
        short_exchanges=not draw(_one_in(3)),
        spend_dogs=not draw(_one_in(3)),
        badger=badger,
        joker="pairs" if draw(_one_in(3)) else "anywhere",
    )
    if house_exchanges and draw(st.booleans()):
        named = st.sampled_from(["printed", "one_kind", "rulebook"])
        exchanges = draw(_lists(stock) if draw(st.booleans()) else named)
        worth = _with_whole_rates(rules.worth) if exchanges == "printed" else rules.worth
        rules = rules.replace(exchanges=exchanges, worth=worth, multiples=draw(st.booleans()))
    if holding and draw(st.booleans()):
        # The stock grows past the limits, so a herd's choices stay as many as they were.
        limited = sorted(draw(st.sets(st.sampled_from(ANIMALS), min_size=1, max_size=2)))
        rules = rules.replace(
            stock={animal: stock[animal] + draw(st.integers(1, 2)) for animal in limited},
            hold_at_most={animal: stock[animal] for animal in limited},
        )
    if several:
        rules = rules.replace(exchanges_per_turn=draw(st.sampled_from([2, "any", 1, 3])))
    return rules


def herds_of(rules):
    """Any herd that the rules allow, won ones included."""
    counts = (st.integers(0, rules.box[animal]) for animal in ANIMALS)
    return st.builds(Herd, *counts, st.integers(0, int(rules.badger)))


def rules_and_herds(**limits):
    """Pairs of small rules and one of their herds."""
    return small_rules(**limits).flatmap(lambda rules: st.tuples(st.just(rules), herds_of(rules)))


@st.composite
def _stocks(draw, max_herds):
    counts = {"rabbit": 0 if draw(_one_in(20)) else draw(st.sampled_from([4, 3, 2, 5, 6, 7]))}
    counts["rabbit"] = min(counts["rabbit"], max(max_herds // 4, 1))
    # In a drawn order, so that the limit does not always fall on the same animals.
    for animal in draw(st.permutations(["sheep", "small_dog", "pig", "big_dog", "cow", "horse"])):
        room = max_herds // math.prod(count + 1 for count in counts.values())
        counts[animal] = max(min(draw(st.sampled_from([1, 2, 1, 0, 1, 3])), room - 1), 0)
    return Herd(**counts)


@st.composite
def _goals(draw, stock):
    species = [name for name in SPECIES if stock[name]]
    kind = draw(
        st.sampled_from(["one of each"] * 6 + ["two of each", "dearest", "some"] * 2 + [""])
    )
    if not species or not kind:
        return Rules().goal  # Often out of reach: the stock may lack a species.
    if kind == "dearest":
        return Herd(**{species[-1]: 1})
    if kind == "some":
        stocked = st.sampled_from(list(stock.held()))
        names = draw(st.lists(stocked, min_size=1, max_size=3, unique=True))
        return Herd(**{name: draw(st.integers(1, stock[name])) for name in names})
    return Herd(**{name: min(1 if kind == "one of each" else 2, stock[name]) for name in species})


@st.composite
def _worths(draw):
    worth = {"rabbit": 2 if draw(_one_in(10)) else 1, "sheep": draw(st.sampled_from([2, 3, 2, 1]))}
    for cheaper, animal in [("sheep", "pig"), ("pig", "cow"), ("cow", "horse")]:
        worth[animal] = worth[cheaper] + draw(st.sampled_from([1, 2, 0, worth["sheep"]]))
    worth["small_dog"] = draw(st.sampled_from([worth["sheep"], 1, 2, 3]))
    worth["big_dog"] = draw(st.sampled_from([worth["pig"], worth["cow"], 2, 5]))
    return worth


def _with_whole_rates(worth):
    """Rounded up until every printed rate is whole."""
    worth = dict(worth)
    for single, kind in PRINTED:
        worth[single] += -worth[single] % worth[kind]
    return worth


@st.composite
def _lists(draw, stock):
    """Of any worth, several for several, mostly one way only, and at times past the stock."""
    stocked = [animal for animal in ANIMALS if stock[animal]]
    counts, listed = st.sampled_from([1, 2, 1, 1, 3, 9]), []
    for _ in range(draw(st.sampled_from([4, 6, 3, 8, 2, 1, 0]))):
        kinds = draw(st.permutations(stocked if stocked[1:] and not draw(_one_in(8)) else ANIMALS))
        kinds = kinds[: draw(st.sampled_from([2, 2, 3, 4]))]
        cut = draw(st.integers(1, len(kinds) - 1))
        give = {animal: min(draw(counts), max(stock[animal], 1)) for animal in kinds[:cut]}
        get = {animal: draw(counts) for animal in kinds[cut:]}
        listed += [Exchange(give, get), *([Exchange(get, give)] if draw(_one_in(3)) else [])]
    return listed


def _lopsided(die):
    sides = st.sampled_from([1, 90, 1, 90, 30])
    return st.fixed_dictionaries({face: sides for face in die if die[face]})


@st.composite
def _dice(draw, stock, predator):
    die = {"rabbit": draw(st.sampled_from([3, 2, 4, 6, 1] * 3 + [0]))}
    for name in SPECIES[1:]:
        die[name] = draw(st.sampled_from([1, 0, 2, 1] if stock[name] else [0, 0, 0, 1]))
    for name in ("fox", "wolf"):
        die[name] = draw(st.sampled_from([1, 1, 1, 0, 2] if name == predator else [0, 0, 0, 1]))
    return die if any(die.values()) else {"rabbit": 1}
