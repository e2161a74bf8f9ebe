"""How a target of unordered classes is recognised, read, refused and shown."""

import numpy as np
import pandas as pd
import pytest

import rankmi

pytestmark = pytest.mark.filterwarnings("ignore::rankmi.DataWarning")

CODES = np.random.default_rng(0).permutation(np.repeat([0, 1, 2, 3], [24, 18, 12, 6]))
VALUES = np.random.default_rng(1).normal(size=(60, 3)) + 2 * np.eye(4)[CODES, 1:]
FEATURES = pd.DataFrame(VALUES.round(2), columns=list("abc"))


def label(names):
    """Return the table with the four classes, from the largest down, under these names."""
    return FEATURES.assign(y=np.array(names.split(","), object)[CODES])


@pytest.fixture
def save(write):
    return lambda names: write(label(names).to_csv(index=False))


def find_classes(data, **options):
    return ",".join(rankmi.select(data, target="y", **options).orientation.classes)


def test_the_values_decide_the_type_by_default(save):
    assert find_classes(save("cat,dog,eel,fox")) == "cat,dog,eel,fox"
    assert find_classes(FEATURES.assign(y=pd.Categorical(CODES))) == "0,1,2,3"
    assert find_classes(save("3,1,2,4")) == find_classes(save("low,medium,high,None")) == ""
    assert find_classes(FEATURES.assign(y=pd.Categorical(CODES, ordered=True))) == ""
    assert find_classes(save("p,q,r,s"), order={"y": list("pqrs")}) == ""


@pytest.mark.parametrize(
    "names",
    ["1,2,3,-999", "1,2,3,99", "1,2,3,x", "1.1,1.10,01,1", "yes,no,y,n", "low,medium,high,None"],
)
def test_declared_classes_are_read_as_written(names, write):
    table = label(names)
    path = write(table.to_csv(index=False))
    halves = [write(table[i : i + 30].to_csv(index=False), f"part{i}.csv") for i in (0, 30)]
    expected = rankmi.select(label("p,q,r,s"), target="y").scores
    for data in (table, path, halves):
        selection = rankmi.select(data, target="y", target_type="classes")
        assert selection.orientation.classes == tuple(names.split(","))
        assert selection.scores.equals(expected)


@pytest.mark.parametrize(
    ("names", "options"),
    [
        ("p,q,r,", {}),
        ("p,q,r,NA", {}),
        ("M,F,X,NA", {}),
        ("p,q,r,?", {}),
        ("p,q,r,-", {}),
        ("p,q,r,unknown", {"na_values": "Unknown"}),
        ("EU,AS,AF,NA", {"na_values": {"y": "NA"}}),
        ("1,2,3,NA", {"target_type": "classes"}),
        ("1,2,3,99.0", {"target_type": "classes", "na_values": 99}),
        ("1,2,3,99", {"target_type": "classes", "na_values": {"y": 99}}),
    ],
)
def test_a_missing_class_in_a_file_is_no_class(names, options, save):
    expected = rankmi.select(FEATURES, target=np.array(["p", "q", "r", None])[CODES]).scores
    assert rankmi.select(save(names), target="y", **options).scores.equals(expected)


def test_a_class_may_look_like_a_missing_value(save):
    assert "keep='y'" in rankmi.select(save("p,q,r,null"), target="y").warnings[-1]
    assert find_classes(save("p,q,r,null"), keep="y") == "p,q,r,null"
    assert find_classes(label("p,q,r,NA")) == "p,q,r,NA"  # A frame is taken as it is.
    assert find_classes(save("p,q,r,None")) == "p,q,r,None"
    assert find_classes(save("+,-,++,x")) == "+,-,++,x"


def test_one_class_written_in_two_ways_is_one_class(save):
    assert find_classes(save("p,q,r, r ")) == "p,q,r"
    assert find_classes(save("1,2,3,3.0"), target_type="classes") == "1,2,3"


@pytest.mark.parametrize(
    ("names", "message"),
    [("EU,AS,AF,NA", "'NA' may be a class or a missing"), ("p,q,r,R", "spell them alike")],
)
def test_ambiguous_classes_stop_the_run(names, message, save):
    with pytest.raises(rankmi.InputError, match=f"{message}.*keep='y'"):
        find_classes(save(names))
    assert find_classes(save(names), keep="y") == names


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ([f"n{i}" for i in range(60)], {}, "60 distinct values in 60 rows.*most of them.*Merge"),
        (np.arange(60) % 31, {"target_type": "classes"}, "31 distinct.*target_type='ordered'"),
        (["oops", *map(str, range(59))], {}, "holds 'oops' among its numbers"),
        (["p"] * 60, {}, "constant or empty"),
        ([[1, 2]] * 60, {}, "holds lists"),
        (CODES, {"target_type": "nominal"}, "one of ordered, classes"),
        (list("pq") * 30, {"lower_is_better": "y"}, "no better end. Remove lower_is_better='y'"),
    ],
)
def test_an_unusable_target_is_refused(target, options, message):
    with pytest.raises(rankmi.InputError, match=message):
        rankmi.select(FEATURES.assign(y=target), target="y", **options)


def test_at_most_100_classes_are_allowed():
    table = pd.DataFrame({"a": np.random.default_rng(0).normal(size=250)})
    hundred = table.assign(y=np.arange(250) % 100)
    assert find_classes(hundred, target_type="classes").count(",") == 99
    with pytest.raises(rankmi.InputError, match=r"101 distinct values.*at most 100 classes"):
        find_classes(table.assign(y=np.arange(250) % 101), target_type="classes")


def test_the_command_names_the_flag_that_helps(save, run, tmp_path):
    path = save("p,q,r,s")
    assert "with --target" in run("select", path, "--target-type", "classes", status=1).stderr
    error = run("select", path, "--target", "a", "--target-type", "classes", status=1).stderr
    assert "--target-type ordered" in " ".join(error.split())
    for command in (["rank"], ["evaluate"], ["fit", "-o", tmp_path / "model.json"]):
        error = " ".join(run(*command, path, "--target", "y", status=1).stderr.split())
        assert "need an ordered target, but rankmi select" in error and "--order y=" in error


def test_the_outputs_name_the_classes(save, run, document, tmp_path):
    arguments = ["select", save("4,1,3,2"), "-k", 2, "--target", "y", "--target-type", "classes"]
    result = document(*arguments, "--write", tmp_path / "fewer.csv")
    assert result["orientation"] == {
        "name": "y", "direction": 0, "assumed": True, "reason": "none", "classes": list("4132"),
    }  # fmt: skip
    assert result["provenance"]["options"]["target_type"] == "classes"
    assert pd.read_csv(tmp_path / "fewer.csv").equals(FEATURES[result["selected"]])

    shown = " ".join(run(*arguments, "--format", "table").stdout.split())
    assert "4 unordered classes: '4', '1', '3', '2'." in shown and "?" not in shown
    shown = run("select", save("ham,spam,ham,ham"), "--target", "y", "--format", "table").stdout
    assert "higher or lower in 'spam' than in 'ham'" in shown and "better" not in shown


@pytest.mark.parametrize(
    ("names", "meaning"),
    [("p,q,r,s", "selected"), ("p,$q$,p,p", r"+ rises with class '\$q\$'")],
)
def test_the_plot_explains_its_colours(names, meaning):
    axes = rankmi.select(label(names), k=1, target="y").plot()
    legend = [text.get_text() for text in axes.figure.legends[0].get_texts()]
    assert legend == [meaning, "not selected"]
