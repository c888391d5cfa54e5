"""The card's page says what the rules say, and all of it is on the paper."""

import functools
import itertools
import re

import pytest
from matplotlib import pyplot

import superfarmer_math as sf

QUICK = sf.Rules(goal="1 sheep")
FOUR = [
    sf.Rules.preset(preset).replace(exchanges=exchanges)
    for preset in ("classic", "dynamic")
    for exchanges in ("rulebook", "printed")
]

pytestmark = pytest.mark.filterwarnings("error:Glyph")  # A letter that the font lacks.


@pytest.fixture(scope="module")
def page(solved):
    small = {"rabbit": 14, "sheep": 3, "pig": 3, "cow": 2, "horse": 1, "small_dog": 1}

    @functools.cache
    def words(rules, language):
        ax = sf.plots.card(solved(rules), language)
        check_layout(ax)
        return words_of(ax)

    return lambda language="en", **more: words(QUICK.replace(**{"stock": small, **more}), language)


def words_of(ax):
    return " ".join(text.get_text() for text in ax.texts)


def check_layout(ax):
    """On A4, no line overlaps another or comes within 8 mm of the edge."""
    figure = ax.figure
    assert figure.get_size_inches() * 25.4 == pytest.approx([210, 297])
    figure.set_dpi(300)
    boxes = [text.get_window_extent() for text in ax.texts]
    paper = figure.bbox.padded(-8 / 25.4 * figure.dpi)
    assert all(paper.contains(*box.min) and paper.contains(*box.max) for box in boxes)
    shrunk = [box.padded(-2) for box in boxes]
    assert not any(one.overlaps(other) for one, other in itertools.combinations(shrunk, 2))


@pytest.mark.parametrize("language", ["en", "pl", "da"])
@pytest.mark.parametrize("rules", FOUR, ids=["classic", "printed", "dynamic", "dynamic printed"])
def test_each_card_fits_its_page_in_large_type(rules, language, monkeypatch, solved):
    # The figures take seconds and hardly change the layout, so a quick game lends its own.
    monkeypatch.setattr(sf, "solve", lambda rules: solved(QUICK))
    monkeypatch.setitem(sf.plots.card.__globals__, "turns_and_chance", lambda *_: (55.55, 1))
    ax = sf.plots.card(rules, language)
    check_layout(ax)
    large = " ".join(text.get_text() for text in ax.texts if text.get_fontsize() >= 14)
    for number, line in enumerate(sf.strategies.card_for(rules).parts(language)[1], start=1):
        assert f"{number} {line}" in large


@pytest.mark.slow
def test_the_classic_page(classic):
    words = words_of(sf.plots.card(classic, "pl"))
    assert "Gra klasyczna, wymiany według instrukcji" in words
    assert re.findall(r"\d+,\d+", words) == ["33,89", "33,06", "2,5"]


def test_the_figures_are_those_of_the_rules_in_force(solved):
    rules = sf.Rules(stock="14 rabbits, 3 sheep, 2 pigs, 1 small dog", goal="1 rabbit, 1 pig")
    own, best = sf.evaluate(sf.strategies.card, rules), solved(rules)
    own, best = own.expected_turns(), best.expected_turns()
    expected = [f"{own:.2f}", f"{best:.2f}", f"{100 * (own / best - 1):.1f}"]
    assert own > best + 0.01
    for given in rules, solved(rules), solved(rules, never_get=["sheep"]):
        assert re.findall(r"\d+\.\d+", words_of(sf.plots.card(given))) == expected


def test_the_rates_are_those_of_the_rules(page):
    assert "1 sheep = 6 rabbits 1 pig = 2 sheep 1 cow = 3 pigs 1 horse = 2 cows" in page()
    assert "1 owca = 6 królików 1 świnia = 2 owce 1 krowa = 3 świnie" in page("pl")
    assert "1 sheep = 4 rabbits 1 pig = 3 sheep" in page(worth={"sheep": 4, "small_dog": 4})
    assert "1 sheep is worth 5 1 pig is worth 12" in page(worth={"sheep": 5})
    assert "any mix" in page()
    assert "any mix" not in page(exchanges="one_kind")
    assert "Only these exchanges count" in page(exchanges="printed")
    listed = page("da", exchanges=["3 rabbits and 1 pig for 2 cows"])
    assert ("3 kaniner + 1 gris → 2 køer" in listed, "=" in listed) == (True, False)


def test_the_predators_are_those_of_the_rules(page):
    assert "it takes all your rabbits. The wolf" in page()
    assert "it takes all your rabbits, sheep, pigs and cows." in page()
    gentle = {"fox_leaves": 1, "wolf_spares": ["rabbit", "horse", "small_dog"]}
    assert "króliki oprócz jednego. Wilk" in page("pl", **gentle)
    assert "alle dine får, grise og køer." in page("da", **gentle)
    assert "all your rabbits but 3." in page(fox_leaves=3)
    assert "it takes nothing." in page(fox_leaves=14)
    assert "The fox takes" not in page(orange_die={"rabbit": 6, "sheep": 6})


def test_the_page_says_what_the_card_leaves_out(page):
    house = {"exchanges_per_turn": 2, "badger": True, "hold_at_most": {"rabbit": 10}}
    words = page(**house)
    assert "does not cover the badger" in words
    assert "You may hold at most 10 rabbits" in words
    assert ("allow more than one exchange" in words, "Make only one" in words) == (True, False)
    assert re.search("najwyżej 10 królików: .* borsuka", page("pl", **house))
    assert re.search("højst have 10 kaniner: .* grævlingen", page("da", **house))
    assert not re.search("badger|may hold|allow more", page())
    assert "lacks any of" in page(short_exchanges=False)


def test_the_page_names_no_animal_that_the_game_lacks(page):
    words = page(stock="7 rabbits, 2 sheep", goal="1 rabbit, 1 sheep")
    assert "The fox takes all your rabbits." in words
    assert not re.search("buy|dog|pig|cow|horse", words)
    assert "Exchange rates" not in page(stock="7 rabbits", goal="2 rabbits")


def test_a_dark_style_still_prints_black_on_white(solved):
    with pyplot.style.context("dark_background"):
        ax = sf.plots.card(solved(QUICK))
    assert ax.figure.get_facecolor() == (1, 1, 1, 1)
    assert "white" not in {text.get_color() for text in ax.texts}


def test_what_cannot_be_drawn_is_refused_and_leaves_no_figure():
    with pytest.raises(sf.BadInput, match="Unknown language"):
        sf.plots.card(QUICK, "fr")
    with pytest.raises(sf.BadInput, match="Expected Rules"):
        sf.plots.card("dynamic")
    with pytest.raises(sf.NoAnswer, match="does not suit"):
        sf.plots.card(sf.Rules(stock="7 rabbits, 1 cow", goal="1 cow"))
    with pytest.raises(sf.TooLarge, match="15 exchanges"):
        sf.plots.card(QUICK.replace(exchanges=[f"{n} rabbits for 1 pig" for n in range(1, 16)]))
    assert not pyplot.get_fignums()
