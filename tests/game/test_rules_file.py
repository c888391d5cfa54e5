"""Rules files, clean and as people really save them."""

import functools
import pickle
import re

import pytest
from hypothesis import given

from superfarmer_math import BadInput, Exchange, Herd, Rules, TooLarge
from superfarmer_math.game.rules_file import MAX_BYTES_WITH_LIST
from superfarmer_math.game.settings import MAX_LISTED
from tests.places import FIXTURES
from tests.random_rules import small_rules

VERSION_1 = FIXTURES / "house_rules_v1.toml"
CLEAN = VERSION_1.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "house.toml"

    def read(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Rules.from_file(path)

    return read


def test_a_file_of_version_1_keeps_its_meaning():
    assert Rules.from_file(VERSION_1) == Rules(
        stock=Herd(60, 24, 20, 12, 4, 3, 2),
        start=Herd(rabbit=2, small_dog=1),
        goal=Herd(rabbit=2, horse=1),
        worth={"horse": 60},
        blue_die={"rabbit": 3, "sheep": 2, "wolf": 1},
        orange_die={"rabbit": 4, "pig": 2, "horse": 1, "fox": 1},
        fox_leaves=2,
        wolf_spares=["horse", "small_dog"],
        predator_order="breed_first",
        doubles="single",
        short_exchanges=False,
        spend_dogs=False,
        badger=True,
        joker="pairs",
    )


def test_a_file_of_version_2_keeps_its_meaning():
    listed = [
        Exchange(Herd(rabbit=5), Herd(sheep=1)),
        Exchange(Herd(sheep=3), Herd(pig=2)),
        Exchange(Herd(horse=1), Herd(cow=1, big_dog=1)),
        Exchange(Herd(pig=3), Herd(cow=1)),
        Exchange(Herd(cow=2), Herd(horse=1)),
    ]
    wanted = Rules.preset("dynamic").replace(exchanges=listed, multiples=True, stock={"sheep": 20})
    assert Rules.from_file(VERSION_1.with_name("house_rules_v2.toml")) == wanted


def test_a_later_keyword_is_written_only_where_it_is_not_at_its_default():
    plain = Rules.from_file(VERSION_1)
    assert plain.to_toml().startswith("version = 3\n")
    assert not re.search("(?<!_)exchanges|multiples|hold_at_most", plain.to_toml())
    for rules in plain.replace(multiples=True), plain.replace(exchanges=[]):
        assert pickle.loads(pickle.dumps(rules)) == rules != plain


def test_the_longest_list_of_exchanges_fits_in_a_file(read):
    most = Herd(*[1_000_000] * 7) - Herd(rabbit=1_000_000)
    line = f'    "{Exchange(Herd(rabbit=1_000_000), most)}",\r\n'
    assert MAX_LISTED * len(line) + 1000 < MAX_BYTES_WITH_LIST
    rules = Rules(exchanges=[Exchange(Herd(rabbit=n), most) for n in range(1, 600)])
    assert len(rules.to_toml()) > 65_536
    assert read(rules.to_toml()) == rules
    with pytest.raises(TooLarge, match="2,000,000 for one that lists"):
        read(rules.to_toml() + " " * MAX_BYTES_WITH_LIST)


@given(rules=small_rules(holding=True, several=True))
def test_any_rules_round_trip(read, rules):
    assert read(rules.to_toml()) == rules


@pytest.mark.parametrize("name", ["classic", "dynamic", "badger", "badger_fast"])
def test_a_file_starts_from_its_preset(read, name):
    preset = Rules.preset(name)
    assert read(preset.to_toml()) == preset
    assert read(f'preset = "{name}"\nstock.horse = 4') == preset.replace(stock={"horse": 4})


def test_herds_may_be_written_as_text(read):
    rules = read('start = "2 rabbits and a small dog"\ngoal = "a horse"')
    assert rules == Rules(start=Herd(rabbit=2, small_dog=1), goal=Herd(horse=1))


@pytest.mark.parametrize("quotes", ['"', "'", '"""', "'''"])
@pytest.mark.parametrize(
    "text",
    ["1 rabbit, a pig.", "0", "A cow, Small Dog = 2", "cow, a small dog, two pigs.", "Herd(pig=1)"],
)
def test_a_text_means_what_parse_reads(read, quotes, text):
    rules = read(f"Start = {quotes}{text}{quotes}  # a 'text'\nFox Leaves = 1")
    assert rules == Rules(start=Herd.parse(text), fox_leaves=1)


def test_a_text_may_have_lines_and_escapes(read):
    assert read('start = """\nsmall dog = 2\na pig.\n"""').start == Herd(pig=1, small_dog=2)
    assert read(r'start = "\U00000032 pigs"').start == Herd(pig=2)


POLISH = [("rabbit", "Królik"), ("horse", "koń"), ("small_dog", "mały pies"), ("pig", "ŚWINIE")]
DANISH = [("sheep", "får"), ("small_dog", "små hunde"), ("fox =", "Ræv ="), ("wolf =", "ulv =")]
SAVED = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "legacy code page": f"# Króliki i świnie\n{CLEAN}".encode("cp1250"),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "capitals": CLEAN.upper(),
    "title case": CLEAN.title(),
    "spaces in names": CLEAN.replace("_", " "),
    "hyphens in names": CLEAN.replace("_", "-"),
    "plurals": re.sub(r"(rabbit|horse|dog|pig)\b", r"\1s", CLEAN).replace("wolf =", "wolves ="),
    "numbers in quotes": re.sub(r"= (\d+)", r'= "\1"', CLEAN),
    "switches in quotes": CLEAN.replace("false", '"no"').replace("true", '"True"'),
    "curly quotes": re.sub(r'"(\w+)"', "\u201c\\1\u201d", CLEAN),
    "aligned with tabs": CLEAN.replace("_", " ").replace(" = ", "\t= "),
    "in a code fence": f"```toml\n{CLEAN}```\n",
    "full stops": re.sub(r'"(\w+)"', r'"\1."', CLEAN),
    "full-width letters": re.sub(r"[!-~]", lambda sign: chr(ord(sign[0]) + 0xFEE0), CLEAN),
    "quotes in comments": CLEAN.replace("_", " ").replace("\n", " # Ann's 5\" box\n"),
    **{
        f"{language} in {page}": functools.reduce(
            lambda t, pair: t.replace(*pair), words, CLEAN
        ).encode(page)
        for language, words, pages in [("Polish", POLISH, "cp1250"), ("Danish", DANISH, "cp1252")]
        for page in (pages, "utf-8", "utf-16")
    },
    "indented": CLEAN.replace("\n", " \n\t"),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it_gives_the_same_rules(read, how):
    assert read(SAVED[how]) == Rules.from_file(VERSION_1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("fox_leafs = 1", "Unknown key 'fox_leafs'. Did you mean 'fox_leaves'"),
        ("[stok]\nhorse = 4", "Unknown key 'stok'. Did you mean 'stock'"),
        ("[stock]\nhoarse = 4", "stock: Unknown animal 'hoarse'. Did you mean 'horse'"),
        ("[stock]\nhorse = 4\nhorses = 5", "given twice"),
        ("[stock]\nhorse = 4\nbadger = true", "'badger' stands inside .stock.. Move it"),
        ('[stock]\nbadger = "yes"', "'badger' stands inside"),
        ("[stock]\nFox-Leaves = 1", "'fox-leaves' stands inside"),
        ("[stock]\nbadgers = 1", "The badger has no place here"),
        ("[stock]\nduck = 4", "The choices are rabbit, .*, big_dog[.]"),
        ("version = 1\nversion = 1", "The line is 'version = 1'"),
        ("[stock]\nhorse = 4.5", "whole number"),
        ('preset = "dinamic"', "Did you mean 'dynamic'"),
        ("preset = dynamic", "not valid TOML.*'preset = dynamic'"),
        ("version = 4\nnew_key = 1", "version 4, newer than the version 3"),
        ("versions = 99", "Unknown key 'versions'. Did you mean 'version'"),
        ("ver sion = 99", "Unknown key 'ver_sion'"),
        ('"Version" = 99', "version 99, newer"),
        ("Fox Leaves = Two", "The line is 'Fox Leaves = Two'"),
        ("version = 0", "version must be at least 1"),
        ('preset = "dynamic"\nstock.rabbit = 0', "contradict"),
        ('badger = "perhaps"', "true or false"),
        ("# only a comment", "It is empty"),
        (b"\x89PNG\r\n\x1a\n\x00", "not valid TOML"),
        pytest.param("start = " + "[" * 5000, "not valid TOML", id="deep"),
        pytest.param("fox_leaves = " + "9" * 5000, "not valid TOML", id="long number"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(read, content, cause):
    with pytest.raises(BadInput, match=rf"house\.toml: .*{cause}"):
        read(content)


def test_limits_hold_for_files(read):
    with pytest.raises(TooLarge, match=r"house\.toml.*bytes, past the limit of 65,536"):
        read(CLEAN + "#" * 70_000)
    with pytest.raises(TooLarge, match=r"house\.toml.*limit of 1,000,000"):
        read("worth.horse = 2_000_000")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        pytest.param("a." * 10_000 + "b = 1", "dots", id="dotted key"),
        pytest.param("[" + '"a" . ' * 5_000 + "b]", "dots", id="quoted table"),
        pytest.param("a" + "\u0301\u0316" * 10_000, "accents", id="accents"),
        pytest.param('joker = "a' + "\u0301\u0316" * 10_000 + '"', "accents", id="in a string"),
    ],
)
def test_what_would_be_costly_to_parse_is_refused_first(read, content, cause):
    with pytest.raises(TooLarge, match=cause):
        read(content)


def test_a_file_of_version_3_keeps_its_meaning():
    rules = Rules(exchanges_per_turn="any", hold_at_most={"small_dog": 1, "big_dog": 1})
    assert Rules.from_file(FIXTURES / "house_rules_v3.toml") == rules
    assert rules.to_toml().startswith("version = 3\n")


def test_the_limits_on_exchanges_and_dogs_as_people_type_them(read):
    typed = 'Exchanges per turn = "2"\n[Hold at most]\nmały pies = 1\nbig dogs = 0\ncow = "any"'
    assert read(typed) == Rules(exchanges_per_turn=2, hold_at_most={"small_dog": 1, "big_dog": 0})
    assert read('hold_at_most = "1 small dog"').hold_at_most == {"small_dog": 1}


def test_a_path_that_is_no_file_is_named(tmp_path):
    with pytest.raises(BadInput, match=r"missing\.toml: Cannot read it"):
        Rules.from_file(tmp_path / "missing.toml")
    with pytest.raises(BadInput, match="Cannot read it"):
        Rules.from_file(tmp_path)
    with pytest.raises(BadInput, match="Expected the path"):
        Rules.from_file(0)
