"""`alias` reads one row label as another, and never merges two rows silently."""

import io

import pandas as pd
import pytest

import rankmi
from rankmi.io.aliases import apply_aliases
from rankmi.io.label_matching import FileLabels, check_matches, match_labels
from rankmi.io.loading import read_raw_table
from rankmi.io.options import ColumnRequest, Source
from rankmi.io.redaction import Redactor
from rankmi.messages import command_line_mode

TOWNS = "region,town,x,y\nOak,Oak,1,5\nOak,Elm,2,7\nWest,Fir,4,6\nWest,a=b,3,9\n"
PANEL = "town,year,x\nBombay,1990,1\nPune,1990,2\nMumbai,2000,4\nPune,2000,3\n"


def read_labels(path, column="town", **options):
    return rankmi.read_table(path, **options)[column].tolist()


def test_only_the_column_of_labels_changes(write):
    table = rankmi.read_table(write(TOWNS), alias={"Oak": "Ash"})
    assert table["town"].tolist() == ["Ash", "Elm", "Fir", "a=b"]
    assert table["region"].tolist() == ["Oak", "Oak", "West", "West"]


def test_labels_can_be_swapped_and_filters_see_the_new_ones(write):
    path = write(TOWNS)
    assert read_labels(path, alias={"Oak": "Elm", "Elm": "Oak"})[:2] == ["Elm", "Oak"]
    assert read_labels(path, "x", alias={"Fir": "Ash"}, where={"town": "Ash"}, keep="Ash") == [4]


def test_an_exact_spelling_names_one_label_and_any_other_ignores_case(write):
    path = write("town,x\nOak,1\nOAK,2\nElm,4\n")
    assert read_labels(path, alias={"OAK": "Ash", " elm": "Fir"}) == ["Oak", "Ash", "Fir"]


def test_numeric_labels_take_aliases_in_every_format(write, tmp_path):
    frame = pd.DataFrame({"key": [1.0, 2.0, 3.0], "x": [5, 3, 4]})
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    paths = [write(frame.to_csv(index=False)), write(frame.to_json(orient="records"), "t.json")]
    for path in [*paths, tmp_path / "t.xlsx"]:
        assert read_labels(path, "key", id="key", alias={2: "two"})[1] == "two"


def test_aliases_reach_transposed_and_pivoted_tables(write):
    sideways = write("town,Oak,Elm,Fir\nx,1,2,4\ny,5,7,6\n")
    assert read_labels(sideways, transpose=True, alias={"Elm": "Ash"}) == ["Oak", "Ash", "Fir"]
    with pytest.raises(rankmi.InputError, match="two rows .* the label 'Oak'"):
        rankmi.read_table(sideways, transpose=True, alias={"Elm": "Oak"})
    long = write("town,item,v\nOak,x,1\nOak,y,2\nElm,x,4\nElms,y,7\n")
    with pytest.warns(rankmi.DataWarning, match="now share the label 'Elm'"):
        table = rankmi.read_table(long, pivot="item", values="v", alias={"Elms": "Elm"})
    assert table.to_dict("list") == {"town": ["Oak", "Elm"], "x": [1, 4], "y": [2, 7]}


@pytest.mark.parametrize(
    "options",
    [
        {"alias": {"Oak": "Elm"}},
        {"alias": {"Oak": "Ash", "Fir": "Ash"}},
        {"alias": {"Oak": "Elm"}, "no_tidy": True},
        {"alias": {"Oak": "Elm"}, "where": {"x >": 0}},
        {"alias": {"Oak": "Elm"}, "where": {"town": "Elm"}},
    ],
)
def test_two_rows_never_get_one_label(write, options):
    with pytest.raises(rankmi.InputError, match="would have two rows"):
        rankmi.read_table(write(TOWNS), **options)


def test_a_row_may_change_its_name_between_periods(write):
    alias = {"Bombay": "Mumbai"}
    with pytest.raises(rankmi.InputError, match="two rows .* time="):
        rankmi.read_table(write(PANEL), alias=alias)
    with pytest.warns(rankmi.DataWarning, match="now share the label 'Mumbai'"):
        assert read_labels(write(PANEL), alias=alias, time="year") == ["Mumbai", "Pune"] * 2
    with pytest.raises(rankmi.InputError, match="two rows"):
        rankmi.read_table(write(PANEL + "Bombay,2000,8\n"), alias=alias, time="year")


@pytest.mark.parametrize(
    ("alias", "message"),
    [
        ({"Elms": "Ash"}, "names no row's label. Did you mean 'Elm'"),
        ({"West": "East"}, "names no row's label"),
        ({"Elm": " "}, "gives no new label"),
        ({"Elm": "Ash", "ELM": "Yew"}, "another alias reads as 'Ash'"),
        ("Elm=Ash", "a dictionary"),
    ],
)
def test_a_faulty_alias_is_an_error(write, alias, message):
    with pytest.raises(ValueError, match=message):
        rankmi.read_table(write(TOWNS), alias=alias)


def test_the_flag_renames_the_ranked_rows(write, run):
    command = ["rank", write(TOWNS), "--higher-is-better=[xy]"]
    output = run(*command, "--alias", "Elm=Ash", "--alias", "a=b=Yew", "--format=csv").stdout
    assert set(pd.read_csv(io.StringIO(output))["id"]) == {"Oak", "Ash", "Fir", "Yew"}
    assert "needs a label" in run(*command, "--alias=Elm", status=2).stderr
    assert "two new labels" in run(*command, "--alias=Elm=A", "--alias=Elm=B", status=2).stderr


def test_an_alias_needs_to_match_in_only_one_of_several_files(write):
    texts = {"a.csv": "town,x\nOak,1\nElm,2\n", "b.csv": "name,y\nOAK,1\nFir,2\n"}
    sources = [Source(write(text, name), alias={"OAK": "Ash"}) for name, text in texts.items()]
    tables = [read_raw_table(source, ColumnRequest(), False)[0] for source in sources]
    first, second = apply_aliases(tables, sources, ColumnRequest())
    assert first is tables[0] and second.column("name").split("\0") == ["Ash", "Fir"]


def test_advice_to_use_an_alias_shows_no_excluded_cell(write):
    source = Source(write("town,x\nOak,1\nWillow,2\nWilow,4\n"))
    redactor = Redactor()
    redactor.add(read_raw_table(source, ColumnRequest(), False)[0], ["town"])
    files = [FileLabels("a.csv", ["Oak", "Willow"]), FileLabels("b.csv", ["Oak", "Wilow"])]
    with pytest.raises(rankmi.InputError) as error, command_line_mode(), redactor.redact_errors():
        check_matches(files, match_labels(files), source, is_join=True)
    assert "--alias <excluded>=<excluded>" in str(error.value) and "Wil" not in str(error.value)
