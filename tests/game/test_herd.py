"""`Herd`: its arithmetic, and what people type."""

import itertools
import operator
import pickle

import numpy as np
import pytest
from hypothesis import given

from superfarmer_math import BadInput, Exchange, Herd, Rules, SuperfarmerError
from tests.random_rules import herds_of

any_herd = herds_of(Rules.preset("badger"))


@given(any_herd)
def test_text_code_and_pickle_give_the_herd_back(herd):
    assert Herd.parse(str(herd)) == herd
    assert Herd.parse(repr(herd)) == herd
    assert pickle.loads(pickle.dumps(herd)) == herd
    assert hash(Herd(*herd.counts)) == hash(herd)


@given(any_herd, herds_of(Rules()))
def test_subtracting_undoes_adding(herd, more):
    assert herd + more - more == herd
    assert (herd + more).holds(herd)
    assert herd.holds(herd + more) == (not more)


def test_a_herd_is_immutable():
    herd = Herd(rabbit=1)
    with pytest.raises(AttributeError):
        herd.rabbit = 2
    assert herd.replace(pig=2) == Herd(rabbit=1, pig=2)
    assert herd == Herd(rabbit=1)


def test_numpy_counts_become_plain_integers():
    assert type(Herd(rabbit=np.int8(100)).rabbit) is int


def test_herds_and_exchanges_read_as_speech():
    assert str(Herd()) == "nothing"
    assert str(Herd(sheep=2, pig=1, big_dog=2)) == "2 sheep, 1 pig, 2 big dogs"
    exchange = Exchange("1 horse", {"cow": 1, "pigs": 2, "sheep": 2})
    assert str(exchange) == "1 horse for 2 sheep, 2 pigs and 1 cow"


@pytest.mark.parametrize(
    "text",
    [
        "6 rabbits, 1 small dog",
        "6 rabbit,1 small_dog",
        "  6 RABBITS and 1 Small Dogs. ",
        "6 rabbits; 1 small-dog;",
        "6 rabbits, and a small dog",
        "six rabbits a small dog",
        "6 rabbits 1 smalldog",
        "6 rabbits\r\nsmall dog\r\n",
        "6\u00a0rabbits & one small dog, no pigs",
        "6x rabbit + 1 \u00d7 small dog",
        "rabbit=6, small_dog=1",
        "rabbit = 6 small dog = 1",
        "Rabbits: 6; Small dogs: 1",
        "rabbits 6, small dog 1",
        "2 rabbits, 1 small dog, 4 rabbits",
        "\ufeff'6 rabbits, 1 small dog'",
    ],
)
def test_parse_takes_what_people_type(text):
    assert Herd.parse(text) == Herd(rabbit=6, small_dog=1)


@pytest.mark.parametrize("text", ["nothing", "None", "empty", "0", "0 rabbits", "Herd()"])
def test_the_empty_herd_can_be_named(text):
    assert Herd.parse(text) == Herd()


def test_the_badger_can_be_named():
    assert Herd.parse("a cow and the badger") == Herd(cow=1, badger=1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", 'write "nothing"'),
        (" , and ;", 'write "nothing"'),
        ("-1 pig", "cannot be negative"),
        ("2 pigs -1 pig", "cannot be negative"),
        ("1.5 pigs", "whole number"),
        ("pig=1.5", "whole number"),
        ("pig=True", "whole number"),
        ("1,000 rabbits", "without commas"),
        ("1 000 rabbits", "Cannot read"),
        ("twenty twelve rabbits", "Cannot read"),
        ("6 rabbits, 3", "Cannot read '3'"),
        ("cow 6 rabbit", "6 after 'cow' is ambiguous"),
        ("rabbit no pig", "0 after 'rabbit' is ambiguous"),
        ("cow no badger", "ambiguous"),
        ("10\u00b2 rabbits", "plain digits"),
        ("rabbits", "How many rabbits"),
        ("2 rabits", "Did you mean 'rabbit'"),
        ("1 dog", "Which dog"),
        ("1 fox", "Unknown animal 'fox'"),
        ("2 badgers", "only one badger"),
        pytest.param("1 pig, " * 1000, "short text", id="long"),
        (None, "short text"),
    ],
)
def test_parse_says_what_it_cannot_read(text, cause):
    with pytest.raises(BadInput, match=cause):
        Herd.parse(text)


@pytest.mark.parametrize(
    ("counts", "cause"),
    [
        ({"pig": -1}, "cannot be negative"),
        ({"pig": -(10**5000)}, "cannot be negative"),
        ({"pig": 1.5}, "pigs must be a whole number"),
        ({"pig": True}, "pigs must be a whole number"),
        ({"pig": np.True_}, "pigs must be a whole number"),
        ({"pig": "1"}, "pigs must be a whole number"),
        ({"hors": 1}, "Did you mean 'horse'"),
        ({"pigs": 1}, "Write pig="),
        ({"badger": 2}, "only one badger"),
    ],
)
def test_bad_counts_are_refused(counts, cause):
    with pytest.raises(BadInput, match=cause) as caught:
        Herd(**counts)
    assert isinstance(caught.value, ValueError)
    assert isinstance(caught.value, SuperfarmerError)


def test_impossible_arithmetic_is_refused():
    with pytest.raises(BadInput, match="Cannot take 2 pigs from 1 pig"):
        Herd(pig=1) - Herd(pig=2)
    with pytest.raises(BadInput, match="only one badger"):
        Herd(badger=1) + Herd(badger=1)


@pytest.mark.parametrize(
    ("words", "count"), [("twenty", 20), ("Twenty one", 21), ("thirty-six", 36), ("sixteen", 16)]
)
def test_counts_may_be_spelled_out(words, count):
    assert Herd.parse(f"{words} rabbits and six sheep") == Herd(count, 6)


def readings(words):
    """Each herd that the words can mean, if a count goes with a name next to it."""
    if not words:
        yield Herd()
        return
    if isinstance(words[0], str):
        yield from (Herd(**{words[0]: 1}) + rest for rest in readings(words[1:]))
    if len(words) > 1 and isinstance(words[0], str) != isinstance(words[1], str):
        name, count = words[:2] if isinstance(words[0], str) else words[1::-1]
        yield from (Herd(**{name: count}) + rest for rest in readings(words[2:]))


def test_names_and_counts_in_any_order_are_read_only_if_they_have_one_meaning():
    read = 0
    for length in range(1, 7):
        for shape in itertools.product([None, 0, 1, 6], repeat=length):
            names = iter(["cow", "rabbit", "small_dog", "pig", "horse", "big_dog"])
            words = [next(names) if count is None else count for count in shape]
            try:
                herd = Herd.parse(" ".join(map(str, words)))
            except BadInput:
                continue
            read += 1
            assert set(readings(words)) == {herd} or words == [0], words
    assert read > 100


@pytest.mark.parametrize("text", ["cow=6 badger", "cow 6 badger", "cow 6, badger"])
def test_a_name_alone_is_one(text):
    assert Herd.parse(text) == Herd(cow=6, badger=1)


@given(any_herd, herds_of(Rules()))
def test_the_other_herd_may_be_a_text_or_a_mapping(herd, more):
    for written in str(more), more.to_dict():
        assert herd.holds(written) == herd.holds(more)
        assert herd + written == herd + more
        assert herd + more - written == herd


def test_what_is_no_herd_is_not_held_or_added():
    with pytest.raises(BadInput, match="must be a Herd"):
        Herd(rabbit=1).holds(1)
    for operation in operator.add, operator.sub, operator.lt, operator.ge:
        with pytest.raises(TypeError):
            operation(Herd(rabbit=1), 1)


@given(any_herd, any_herd, any_herd)
def test_herds_and_exchanges_sort_as_their_counts(one, other, third):
    herds = [one, other, third]
    assert sorted(herds) == sorted(herds, key=lambda herd: herd.counts)
    assert max(herds) == sorted(herds)[-1]
    for compare in operator.lt, operator.le, operator.gt, operator.ge:
        expected = compare(one.counts, other.counts)
        assert compare(Exchange(third, one), Exchange(third, other)) == expected
        assert compare(Exchange(one, other), Exchange(other, one)) == expected


@pytest.mark.parametrize("compare", [operator.ge, operator.le])
def test_at_least_and_at_most_point_to_holds(compare):
    with pytest.raises(TypeError, match="holds"):
        compare(Herd(rabbit=1), Herd(horse=1))


@pytest.mark.parametrize(
    "text",
    ["+1 sheep", "+ 1 sheep", "- 1 sheep", "\u20131 sheep", "\uff0b1 sheep", "+a pig\n+1 cow"],
)
def test_a_sign_is_never_dropped(text):
    with pytest.raises(BadInput, match="begins with a sign"):
        Herd.parse(text)
