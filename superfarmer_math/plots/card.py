"""`card`: a game's card as one A4 page, to print and take to the table."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import superfarmer_math as sf
from superfarmer_math.game.exchange import all_exchanges, prices
from superfarmer_math.game.herd import Herd
from superfarmer_math.game.pieces import ANIMALS
from superfarmer_math.game.roll import taken_by_fox, taken_by_wolf
from superfarmer_math.game.rules import Rules, as_rules
from superfarmer_math.plots import canvas
from superfarmer_math.strategies.card_words import Language, read_language
from superfarmer_math.strategies.cards import card_for, turns_and_chance
from superfarmer_math.support.errors import check_limit

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Lengths are in points, and count from the top left corner.
_INCH = 72
_WIDTH, _HEIGHT = 210 / 25.4 * _INCH, 297 / 25.4 * _INCH
_MARGIN, _GAP, _INDENT = 40, 10, 36
_RIGHT = _WIDTH - _MARGIN
_SMALL, _RULE_SIZES = 10.5, [half_points / 2 for half_points in range(36, 11, -1)]
_LEADING = 1.25
_FONT = "DejaVu Sans"  # It ships with matplotlib, and has every Polish and Danish letter.
_MOST_LISTED = 14
_AS_TEXT = "For the card's rules alone, print strategies.card_for(rules)."


def card(rules: Rules | sf.Solution | None = None, language: str = "en") -> Axes:
    """The card for a game as one A4 page, to print and take to the table.

    It has the rules of `strategies.card_for(rules)` in large type, the exchange rates, what the
    fox and the wolf do, and the card's expected turns beside those of the best solo play. Save it
    with ``ax.figure.savefig("card.pdf")``.

    Parameters
    ----------
    rules : Rules or Solution, optional
        By default the classic ones. Giving `solve(rules)` instead can save solving the game again.
    language : {"en", "pl", "da"}
        English, Polish or Danish.

    Raises
    ------
    NoAnswer
        If `card_for` has no card for these rules.
    TooLarge
        If the rules list more than 14 exchanges of their own, or the page has no room for them.

    Examples
    --------
    >>> import superfarmer_math as sf
    >>> sf.plots.card(sf.Rules(goal="1 sheep"), "pl").texts[1].get_text()
    'Zasady domowe'
    """
    canvas.check_canvas(None)
    solution = rules if isinstance(rules, sf.Solution) else None
    rules, words = solution.rules if solution else as_rules(rules), read_language(language)
    rates, played = list(_rates(rules, words)), card_for(rules)
    head, lines, foot = played.parts(language)
    turns = turns_and_chance(played, rules)[0]
    if solution is None or solution.never_get or solution.never_give:
        solution = sf.solve(rules)
    best = float(solution.expected_turns())
    figures = words.decimal(turns, 2), words.decimal(best, 2)
    longer = words.decimal(100 * max(turns / best - 1, 0) if best else 0, 1)

    for size in _RULE_SIZES:  # The largest type that fits.
        page = _Page()
        page.write(words.say("title"), 24, bold=True)
        page.write(_name_of(rules, words), 13, below=_GAP)
        page.write(f"{words.say('goal', words.herd(rules.goal))} {head}", 12, below=_GAP)
        for number, line in enumerate(lines, start=1):
            page.write_rule(number, line, size)
        page.y += _GAP
        page.write(" ".join([foot, *_notes(rules, words)]), _SMALL, below=_GAP)
        top, middle = page.y, 0.45 * _WIDTH
        page.write_section(words.say("rates"), rates, right=middle - _GAP)
        bottom, page.y = page.y, top
        page.write_section(words.say("predators"), list(_attacks(rules, words)), left=middle + _GAP)
        quality = [words.say("turns", *figures, longer)]
        page.write_section(words.say("quality"), quality, left=middle + _GAP)
        if max(bottom, page.y) - _GAP <= _HEIGHT - _MARGIN:
            return page.drawn()
    raise sf.TooLarge(f"These rules' exchanges do not fit on one page. {_AS_TEXT}")


def _name_of(rules: Rules, words: Language) -> str:
    """An edition with its way of trading, or else just house rules."""
    for trading in "rulebook", "printed":
        for preset in Rules.PRESETS:
            if rules == Rules.preset(preset).replace(exchanges=trading):
                return words.say(trading, words.say(preset))
    return words.say("house rules")


def _notes(rules: Rules, words: Language) -> Iterator[str]:
    """How to follow the card under these rules, and what it leaves out."""
    yield words.say("skip" if rules.short_exchanges else "skip if short")
    yield words.say("one exchange" if rules.exchanges_per_turn == 1 else "more exchanges")
    if limits := [
        f"{most} {words.counted(animal, most)}"
        for animal, most in rules.hold_at_most.items()
        if most < rules.stock[animal]
    ]:
        yield words.say("limit", words.listed(limits))
    if rules.badger:
        yield words.say("joker")


def _rates(rules: Rules, words: Language) -> Iterator[str]:
    """The rules' own list, or the rates of the board, or the worths if those are not whole."""

    def side(herd: Herd) -> str:
        return " + ".join(f"{n} {words.noun(animal, n)}" for animal, n in herd.held().items())

    if not isinstance(rules.exchanges, str):
        listed = all_exchanges(rules.replace(multiples=False))
        check_limit(len(listed), _MOST_LISTED, "The page would list {} exchanges", _AS_TEXT)
        yield from (f"{side(each.give)} → {side(each.get)}" for each in listed)
        return
    in_box = [animal for animal in ANIMALS if rules.box[animal]]
    board = [
        (single, bundle)
        for single, bundle in prices("printed", tuple(rules.worth.values()))
        if set((single + bundle).held()) <= set(in_box)
    ]
    if not board and (rules.exchanges == "printed" or len(in_box) < 2):
        return  # Nothing can be exchanged.
    # Each rate ties two animals, so one fewer than there are animals gives all their worths.
    if rules.exchanges == "printed" or len(board) == len(in_box) - 1:
        yield from (f"{side(single)} = {side(bundle)}" for single, bundle in board)
    else:
        for animal in in_box:
            yield words.say("worth", side(Herd(**{animal: 1})), rules.worth[animal])
    if rules.exchanges != "one_kind" and rules.spend_dogs and not rules.multiples:
        yield words.say(f"{rules.exchanges} rates")


def _attacks(rules: Rules, words: Language) -> Iterator[str]:
    """What each predator on the dice takes from a player who holds the whole box."""
    for predator, dog, taken_by in (
        ("fox", "small_dog", taken_by_fox),
        ("wolf", "big_dog", taken_by_wolf),
    ):
        if predator not in rules.blue_die and predator not in rules.orange_die:
            continue
        phrase = predator if rules.box[dog] else f"{predator}, no dog"
        farm = rules.box.replace(**{dog: 0})
        taken = taken_by(rules, list(farm.counts)).held()
        if not taken:
            yield words.say(phrase, words.say("nothing"))
            continue
        loss = words.say("all", words.listed(words.noun(animal, 2) for animal in taken))
        if left := sum(farm[animal] - count for animal, count in taken.items()):
            loss = words.say("but one" if left == 1 else "but", loss, left)
        yield words.say(phrase, loss)


class _Line(NamedTuple):
    text: str
    x: float
    baseline: float
    size: float
    bold: bool


class _Page:
    """Lines of text, laid out from the top down. `y` is where the next one begins."""

    def __init__(self) -> None:
        self.y: float = _MARGIN
        self._lines: list[_Line] = []
        self._bands: list[tuple[float, float]] = []

    def write(
        self,
        text: str,
        size: float,
        *,
        bold: bool = False,
        left: float = _MARGIN,
        right: float = _RIGHT,
        below: float = 0,
    ) -> None:
        """A paragraph, with some room `below` it."""
        for line in _wrapped(text, (right - left) / size, bold):
            self._lines.append(_Line(line, left, self.y + size, size, bold))
            self.y += _LEADING * size
        self.y += below

    def write_rule(self, number: int, text: str, size: float) -> None:
        """Every other rule lies on a pale band, which a finger can follow."""
        top, padding = self.y, 0.25 * size
        self.y += padding
        x = _MARGIN + _INDENT - 0.5 * size - size * _width(str(number), True)
        self._lines.append(_Line(str(number), x, self.y + size, size, True))
        left, right = _MARGIN + _INDENT, _RIGHT - padding
        # A long rule reads best with its move, which follows the last comma, on a line of its own.
        whole, apart = (
            [line for part in parts for line in _wrapped(part, (right - left) / size, False)]
            for parts in ([text], re.split(r"(?<=,) (?!.*,)", text))
        )
        for line in min(apart, whole, key=len):
            self.write(line, size, left=left, right=right)
        self.y += padding
        if number % 2:
            self._bands.append((top, self.y))

    def write_section(
        self, heading: str, paragraphs: list[str], left: float = _MARGIN, right: float = _RIGHT
    ) -> None:
        """Small type under a heading, or nothing if there is nothing to say."""
        if paragraphs:
            self.write(heading, 12, bold=True, left=left, right=right, below=2)
            for paragraph in paragraphs:
                self.write(paragraph, _SMALL, left=left, right=right, below=2)
            self.y += _GAP - 2

    def drawn(self) -> Axes:
        """Black on white, whatever matplotlib's style: it is for paper."""
        from matplotlib import pyplot

        inches = _WIDTH / _INCH, _HEIGHT / _INCH
        ax = pyplot.figure(figsize=inches, layout="none", facecolor="white").add_axes((0, 0, 1, 1))
        ax.set(xlim=(0, _WIDTH), ylim=(_HEIGHT, 0))
        ax.set_axis_off()
        for band in self._bands:
            ax.fill_betweenx(band, _MARGIN, _RIGHT, color=canvas.SKY, alpha=0.18, lw=0)
        for text, x, y, size, bold in self._lines:
            weight, colour = ("bold", canvas.BLUE) if bold else ("normal", "black")
            ax.text(x, y, text, size=size, family=_FONT, weight=weight, c=colour, usetex=False)
        return ax


def _wrapped(text: str, room: float, bold: bool) -> list[str]:
    """Lines at most `room` wide in type of size 1. A number stays with the word after it."""
    first, *others = re.split(r"(?<!\d) ", text)
    lines = [first]
    for word in others:
        if _width(f"{lines[-1]} {word}", bold) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


@functools.lru_cache(maxsize=4096)
def _width(text: str, bold: bool) -> float:
    """In type of size 1."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    font = FontProperties(family=_FONT, weight="bold" if bold else "normal", size=1)
    return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0])
