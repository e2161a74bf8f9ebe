"""What `help` shows."""

import dataclasses
import inspect
import re
from pathlib import Path

import jedi
import pytest

import rankmi
from rankmi.models.training import ModelOptions
from rankmi.ranking.options import RankingOptions
from rankmi.tables.options import FileOptions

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


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_an_editor_sees_every_keyword_with_its_type_and_default(function):
    project = jedi.Project(Path(rankmi.__file__).parents[1])
    script = jedi.Script(f"import rankmi\nrankmi.{function.__name__}(", project=project)
    seen = {
        parameter.name: parameter.to_string() for parameter in script.get_signatures()[0].params
    }
    parameters = inspect.signature(function).parameters
    assert list(seen) == list(parameters)
    for name, parameter in parameters.items():
        assert ":" in seen[name] and ("=" in seen[name]) == (parameter.default != parameter.empty)


def test_a_keyword_has_one_type_and_default_wherever_it_is_taken():
    own_to_each = {"k", "method", "target", "framework", "path", "stability", "intervals", "model"}
    declared = [FileOptions, RankingOptions, ModelOptions]
    options = {field.name: field for one in declared for field in dataclasses.fields(one)}
    for function in FUNCTIONS:
        for name, parameter in inspect.signature(function).parameters.items():
            if (
                name in options
                and name not in own_to_each
                and function.__name__ != "cumulative_link_loss"
            ):
                assert parameter.annotation == options[name].type, (function, name)
                assert parameter.default == options[name].default, (function, name)
