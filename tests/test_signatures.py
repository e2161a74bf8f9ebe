"""What `help` shows."""

import inspect
import re

import pytest

import rankmi

PUBLIC = [getattr(rankmi, name) for name in rankmi.__all__]
FUNCTIONS = [value for value in PUBLIC if inspect.isfunction(value)]


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_every_parameter_is_typed_and_described(function):
    text = inspect.getdoc(function)
    described = {name for line in re.findall(r"^(.+) : ", text, re.M) for name in line.split(", ")}
    for name, parameter in inspect.signature(function).parameters.items():
        assert name in described and parameter.kind != parameter.VAR_KEYWORD
        assert str(parameter.annotation) != "typing.Any"
    assert all(f"\n{part}\n---" in text for part in ("Parameters", "Returns", "Raises"))


def test_everything_public_has_an_example():
    assert [value for value in PUBLIC if ">>> " not in value.__doc__] == []


def test_a_mistyped_keyword_names_the_function(related):
    with pytest.raises(TypeError, match=r"^rank\(\) .*'exlude'"):
        rankmi.rank(related, exlude="a")


def test_arguments_keep_their_places():
    places = {
        rankmi.select: "data k method target",
        rankmi.rank: "data k higher_is_better lower_is_better",
        rankmi.rmi_matrix: "data kind n_jobs client",
        rankmi.report: "data path",
        rankmi.fit: "data target",
        rankmi.evaluate: "data target",
    }
    for function, names in places.items():
        parameters = inspect.signature(function).parameters.values()
        assert [p.name for p in parameters if p.kind != p.KEYWORD_ONLY] == names.split()
