"""Every public call documents its parameters and result."""

import inspect
import typing

import pytest
from numpydoc.docscrape import NumpyDocString

import superfarmer_math as sf


def public_things(module=sf, prefix=""):
    for name in module.__all__:
        thing = getattr(module, name)
        if inspect.ismodule(thing):
            yield from public_things(thing, f"{name}.")
        elif inspect.isfunction(thing) or inspect.isclass(thing):
            yield prefix + name, thing


def public_calls():
    for name, thing in public_things():
        if inspect.isfunction(thing):
            yield name, thing
            continue
        for member, method in inspect.getmembers(thing, inspect.isroutine):
            home = getattr(method, "__module__", None) or ""
            if not member.startswith("_") and home.startswith(sf.__name__):
                yield f"{name}.{member}", getattr(method, "__func__", method)


CALLS = {call: name for name, call in public_calls() if inspect.isfunction(call)}
CLASSES = {thing: name for name, thing in public_things() if inspect.isclass(thing)}


@pytest.mark.parametrize("call", CALLS, ids=CALLS.values())
def test_a_call_documents_its_parameters_and_result(call):
    doc, signature = NumpyDocString(inspect.getdoc(call) or ""), inspect.signature(call)
    told = {name.strip("\\* ") for each in doc["Parameters"] for name in each.name.split(",")}
    assert told == set(signature.parameters) - {"self", "cls"}
    if signature.return_annotation not in (None, "None", typing.NoReturn):
        assert doc["Returns"] or doc["Yields"]


@pytest.mark.parametrize("kind", CLASSES, ids=CLASSES.values())
def test_a_class_and_its_properties_say_what_they_are(kind):
    assert kind.__doc__
    own = {name: each for name, each in vars(kind).items() if isinstance(each, property)}
    assert [name for name, each in own.items() if name[0] != "_" and not each.__doc__] == []
