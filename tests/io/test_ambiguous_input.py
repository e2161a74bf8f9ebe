"""The reader goes on if a file has one sensible reading, and stops with a hint if it has two."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

import rankmi


@pytest.fixture
def cases(ambiguous):
    """The folder of files that can be read in two ways."""
    return ambiguous / "reading"


@pytest.fixture
def towns():
    values = np.random.default_rng(0).uniform(20, 90, (12, 3)).round(1)
    return pd.DataFrame(values, [f"T{row}" for row in range(12)], list("abc")).rename_axis("town")


@pytest.mark.parametrize(
    ("name", "hint", "n_rows"),
    [
        ("code-99.csv", "--na-values q2=99", 30),
        ("code-99.csv", "--keep q2", 30),
        ("censored.csv", "--na-values 'pay=<40'", 14),
        ("short-row.csv", "--keep 'line 6'", 14),
        ("short-row.csv", "--keep 'short rows'", 14),
        ("sum-row.csv", "--where-not town=Region", 14),
        ("sum-row.csv", "--keep Region", 15),
        ("block-below.csv", "--cells 1:15", 14),
        ("block-below.csv", "--no-tidy", 19),
        ("two-sheets.xlsx", "--sheet Data", 14),
        ("codes-above.csv", "--header-row 3", 14),
        ("long-with-code.csv", "--pivot indicator --values value --id town", 14),
        ("spaces.txt", "--sep space", 14),
        ("r-table.txt", "--sep space", 14),
    ],
)
def test_ambiguous_input_gets_a_short_error_whose_hint_works(
    cases, run, document, name, hint, n_rows
):
    refused = run("select", cases / name, status=1)
    assert refused.stdout == "" and hint in refused.stderr and len(refused.stderr) < 300
    assert document("select", cases / name, *shlex.split(hint))["rows"] == n_rows


def test_sep_space_splits_columns_at_runs_of_whitespace(cases, write):
    expected = rankmi.read_table(cases / "codes-above.csv", header_row=3).to_numpy().tolist()
    for name in ("spaces.txt", "r-table.txt"):
        assert rankmi.read_table(cases / name, sep="space").to_numpy().tolist() == expected
    mixed = rankmi.read_table(write('n \t x\n"New York"\t 1.5 \n  Oslo 2\n'), sep=" ")
    assert mixed.to_numpy().tolist() == [["New York", 1.5], ["Oslo", 2]]


def test_errors_name_unsupported_formats_and_likely_encodings(cases, run, tmp_path):
    assert "an ARFF file" in run("select", cases / "weka.arff", status=1).stderr
    for name, encoding in (("cyrillic", "cp1251"), ("japanese", "cp932")):
        stderr = run("select", cases / f"{name}.csv", status=1).stderr
        assert f"{encoding} ({name.capitalize()})" in stderr
    (tmp_path / "_delta_log").mkdir()
    assert "Delta table" in run("select", tmp_path, status=1).stderr


def test_standard_answer_scales_score_like_their_numeric_codes(cases):
    expected = rankmi.select(cases / "scales-coded.csv").scores
    with pytest.warns(rankmi.DataWarning, match="Read these columns as ordered scales"):
        assert rankmi.select(cases / "scales.csv").scores.equals(expected)
    assert rankmi.select(pd.read_csv(cases / "scales.csv")).scores.equals(expected)


@pytest.mark.parametrize(
    "levels",
    [
        ["NEVER", "rarely", "Sometimes", "often", "Always"],
        ["Very dissatisfied", "dissatisfied", "Neutral", "satisfied", "very  satisfied"],
        ["poor", "fair", "good", "Very Good", "excellent"],
    ],
)
def test_an_answer_scale_is_recognised_in_any_letter_case(write, levels):
    table = pd.DataFrame({"q": [*levels[::-1], "N/A"], "x": 1})
    answers = rankmi.read_table(write(table.to_csv(index=False)))["q"]
    assert answers.cat.codes.tolist() == [4, 3, 2, 1, 0, -1]
    other = table.replace(levels[0], "blue")
    assert rankmi.read_table(write(other.to_csv(index=False)))["q"][4] == "blue"


def test_numbers_held_as_text_in_a_dataframe_are_parsed(related):
    texts = related.round(3).astype(str).assign(a=related["a"].map("{:.3f}%".format), code="007")
    selection = rankmi.select(texts)
    assert selection.scores.equals(rankmi.select(related.round(3)).scores)
    assert selection.skipped == {"code": "text"} and texts["a"][0].endswith("%")


def test_bands_are_accepted_only_in_a_rank_column(write, towns):
    ranks = [*map(str, range(1, 11)), "11-20", "21+"]
    assert rankmi.read_table(write(towns.assign(rank=ranks).to_csv()))["rank"].tolist() == ranks
    with pytest.raises(rankmi.InputError, match="'11-20' is not a number"):
        rankmi.read_table(write(towns.assign(age=ranks).to_csv()))


@pytest.mark.parametrize("is_subtotal_above", [False, True])
@pytest.mark.parametrize("names", [["North total", "South total"], ["", ""], ["North", "South"]])
def test_subtotal_rows_are_dropped_only_if_their_labels_allow_it(
    write, towns, names, is_subtotal_above
):
    parts = []
    for name, block in zip(names, (towns[:5], towns[5:]), strict=True):
        subtotal = block.sum().round(1).to_frame(name).T
        parts += [subtotal, block] if is_subtotal_above else [block, subtotal]
    path = write(
        pd.concat([*parts, towns.sum().round(1).to_frame("Total").T]).to_csv(index_label="town")
    )
    options = {}
    if "total" not in names[0]:
        hint = {"town": list(dict.fromkeys(names))}
        with pytest.raises(rankmi.InputError, match=re.escape(str(hint))):
            rankmi.read_table(path)
        options = {"where_not": {"town": names}}
    assert rankmi.read_table(path, **options)["town"].tolist() == list(towns.index)


@pytest.mark.parametrize("n_rows", [12, 50_001])
def test_a_sum_row_with_an_ordinary_label_stops_the_run(write, n_rows):
    table = pd.DataFrame(np.random.default_rng(0).integers(100, 900, (n_rows, 3))).add_prefix("x")
    table.iloc[4] = table.drop(4).sum()
    with pytest.raises(rankmi.InputError, match=r"Line 6 \('r4'\) seems to be a total"):
        rankmi.read_table(write(table.rename("r{}".format).to_csv(index_label="name")))


def test_numbers_below_or_beside_the_table_stop_the_run_unless_marked_as_notes(write, towns):
    text = towns.to_csv()
    for below in ("\nSurveyed,2020\n", "\n,1,2,3\n,4,5,6\n"):
        with pytest.raises(rankmi.InputError, match="line 15 on.*cells='1:13'"):
            rankmi.read_table(write(text + below))
    for below in ("\nSource: survey,2020\n", "\nRegions,,,\n,1,2,3\n,4,5,6\n"):
        assert len(rankmi.read_table(write(text + below))) == 12
    beside = towns.assign(**{"": None, "city": ["Rome", "Oslo", *[None] * 10], "x": towns["a"][:2]})
    with pytest.raises(rankmi.InputError, match="column F on.*cells='A:D'"):
        rankmi.read_table(write(beside.to_csv()))


def test_a_long_table_with_year_columns_stops_rank_but_not_select(write, run):
    keys = pd.MultiIndex.from_product(
        [list("ABCDEF"), ["jobs", "pay"]], names=["land", "Indicator"]
    )
    path = write(pd.DataFrame({"2020": range(12, 0, -1), "2021": range(24, 0, -2)}, keys).to_csv())
    assert "--pivot Indicator" in run("select", path).stderr
    assert "--pivot Indicator" in run("rank", path, "--higher-is-better=*", status=1).stderr


def test_parquet_written_by_polars_or_dask_is_read(towns, tmp_path):
    import polars

    table = towns.reset_index().assign(year=[2020] * 6 + [2021] * 6, part=["u"] * 6 + ["v"] * 6)
    polars.DataFrame(table.to_dict("list")).write_parquet(
        tmp_path / "p", partition_by=["year", "part"]
    )
    assert rankmi.read_table(tmp_path / "p").to_dict("list") == table.to_dict("list")
    table.rename_axis("__null_dask_index__").to_parquet(tmp_path / "d.parquet", index=True)
    assert list(rankmi.read_table(tmp_path / "d.parquet")) == list(table)


def test_the_levels_of_parquet_parts_are_merged_only_if_they_fix_one_order(tmp_path):
    def read(*parts):
        for number, levels in enumerate(parts):
            cells = pd.Categorical(levels, levels, ordered=True)
            pd.DataFrame({"size": cells}).to_parquet(tmp_path / f"{number}.parquet")
        return rankmi.read_table(tmp_path)["size"]

    assert read(["s", "xl"], ["s", "m", "xl"]).cat.codes.tolist() == [0, 2, 0, 1, 2]
    for second in (["xl", "s"], ["s", "m"]):
        with pytest.raises(rankmi.InputError, match="one order for the levels of 'size'"):
            read(["s", "xl"], second)
