"""Every public keyword is documented, and is the same in each function that has it."""

import inspect
import re
from pathlib import Path

import jedi
import pytest

import rankmi

PUBLIC = [getattr(rankmi, name) for name in rankmi.__all__]
FUNCTIONS = [value for value in PUBLIC if inspect.isfunction(value)]


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_every_parameter_is_described(function):
    text = inspect.getdoc(function)
    described = {name for line in re.findall(r"^(.+) : ", text, re.M) for name in line.split(", ")}
    for name, parameter in inspect.signature(function).parameters.items():
        assert name in described and parameter.kind != parameter.VAR_KEYWORD

    assert all(f"\n{part}\n---" in text for part in ("Parameters", "Returns", "Raises"))


def test_everything_public_has_an_example():
    assert [value for value in PUBLIC if ">>> " not in value.__doc__] == []


def test_a_mistyped_keyword_names_the_function(related):
    with pytest.raises(TypeError, match=r"^rank\(\) .*'exlude'"):
        rankmi.rank(related, exlude="a")


def test_positional_arguments_keep_their_order():
    positional = {
        rankmi.select: "data k method target",
        rankmi.rank: "data k higher_is_better lower_is_better",
        rankmi.rmi_matrix: "data kind n_jobs client",
        rankmi.report: "data path",
        rankmi.fit: "data target",
        rankmi.evaluate: "data target",
    }
    for function, names in positional.items():
        parameters = inspect.signature(function).parameters.values()
        assert [p.name for p in parameters if p.kind != p.KEYWORD_ONLY] == names.split()


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_an_editor_sees_every_keyword(function):
    project = jedi.Project(Path(rankmi.__file__).parents[1])
    script = jedi.Script(f"import rankmi\nrankmi.{function.__name__}(", project=project)
    seen = {parameter.name for parameter in script.get_signatures()[0].params}
    assert seen == set(inspect.signature(function).parameters)


def test_file_options_are_refused_for_a_dataframe(related, write):
    path = write(related.to_csv(index=False, sep="~"))
    assert rankmi.select(path, sep="~").scores.equals(rankmi.select(related).scores)
    with pytest.raises(rankmi.InputError, match="sep= says how to read a file"):
        rankmi.select(related, sep="~")
    words = related.assign(x=["u", "v", "w"] * 40)
    assert "x" in rankmi.select(words, order={"x": ["w", "u", "v"]}).scores


def read_parameter_entries(function):
    entries = re.findall(r"^(\w+) : (.*(?:\n    .*)+)", inspect.getdoc(function), re.MULTILINE)
    return dict(entries)


TABLE_FUNCTIONS = [f for f in FUNCTIONS if "sep" in inspect.signature(f).parameters]


@pytest.mark.parametrize("function", TABLE_FUNCTIONS, ids=lambda function: function.__name__)
def test_reading_keywords_are_the_same_as_in_read_table(function):
    expected = read_parameter_entries(rankmi.read_table)
    entries = read_parameter_entries(function)
    parameters = inspect.signature(function).parameters
    for name, parameter in list(inspect.signature(rankmi.read_table).parameters.items())[1:]:
        assert parameters[name] == parameter
        assert entries[name] == expected[name]


def test_examples_need_no_file_from_the_checkout():
    sources = Path(rankmi.__file__).parent.rglob("*.py")
    assert [path for path in sources if "sample_data" in path.read_text("utf-8")] == []
