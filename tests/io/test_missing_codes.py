"""Numbers that stand for a missing value are converted only when certain, and otherwise stop."""

import json
import re
import shlex
import warnings

import numpy as np
import pandas as pd
import pytest

import rankmi
from rankmi.heuristics.missing_codes import find_codes, looks_like_code

pytestmark = pytest.mark.filterwarnings("ignore::rankmi.DataWarning")

ANSWERS = [1, 2, 3, 4, 5, 3]


def build_csv(**columns):
    return pd.DataFrame(columns).rename(index="r{}".format).to_csv(index_label="name")


def extract_options(message, flag):
    """Return every use of the flag in a message, as a shell would split them."""
    uses = re.findall(rf"{flag} (?:'[^']*'|\S+?)(?=[.,]?(?:\s|$))", message)
    return shlex.split(" ".join(uses))


def count_missing(result):
    return {feature["name"]: feature["missing"] for feature in result["attributes"]}


def save(table, path):
    if path.suffix == ".csv":
        table.to_csv(path, index=False)
    elif path.suffix == ".xlsx":
        table.to_excel(path, index=False)
    elif path.suffix == ".json":
        path.write_text(json.dumps(table.to_dict("records")))
    else:
        table.to_parquet(path)
    return path


def test_which_numbers_look_like_codes():
    assert all(map(looks_like_code, [66, 77, -88, 8888, 96, 98, 99, 997, 999.9, 7999, 99999.0]))
    assert not any(map(looks_like_code, [7, 9, 55, 78, 95, 79, 799, 100, 989, 9.8, 5999]))


@pytest.mark.parametrize(
    ("values", "code"),
    [
        ([0, 70, 1500, -99], -99),
        ([1, 5, 9, -999.9], -999.9),
        ([1, 5, 9, -9999, -9999], -9999),
        ([1, 5, 9, -999.25], -999.25),
    ],
)
def test_a_lone_negative_value_of_nines_is_missing_unless_kept(noted, values, code):
    table, notes = noted(build_csv(x=values))
    assert table["x"].isna().tolist() == [value == code for value in values]
    assert f"Read {code} as a missing value in 'x'" in notes and "keep=['x']" in notes
    for option in ({"keep": "x"}, {"no_tidy": True}):
        table, notes = noted(build_csv(x=values), **option)
        assert table["x"].tolist() == values and notes == ""


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([0, 7, 15, 3, -9], [-9]),
        ([*ANSWERS, -7, -8, -9], [-9, -8, -7]),
        ([0, 70, 1500, -99, -88], [-99, -88]),
        ([1, 5, 9, -99.37], [-99.37]),
        ([1, 5, 9, -200, -200], [-200]),
        ([1, 5, 9, -1, -32768, -32768], [-32768]),
        ([*ANSWERS, 97, 98, 99], [97, 98, 99]),
        ([*ANSWERS, 7999], [7999]),
        ([0, 1, 1, 0, 1, 88], [88]),
        ([-3, -1, 0, 2, 4, -999, 999], [-999, 999]),
    ],
)
def test_a_possible_code_stops_the_run_and_both_readings_work(read, values, codes):
    text = build_csv(x=values)
    with pytest.raises(rankmi.InputError, match=re.escape(f"na_values={ {'x': codes} }")):
        read(text)
    assert read(text, keep="x")["x"].tolist() == values
    as_missing = read(text, na_values={"x": codes})["x"]
    assert as_missing.isna().tolist() == [value in codes for value in values]


@pytest.mark.parametrize(
    "values",
    [
        [1, 2, 3, -1, -1],
        [1, 5, 9, 7, -200],
        [1, 5, 300, -200, -200],
        [-5, 70, 150, 90, 30, -99],
        [1, 200, 500, 400, 300, 999],
        [1, 2, 3, 99],
        [*ANSWERS, 95],
    ],
)
def test_ordinary_extremes_are_read_as_written(noted, values):
    table, notes = noted(build_csv(x=values))
    assert table["x"].tolist() == values and notes == ""


@pytest.mark.parametrize(
    "name",
    [
        "two-codes-98-99.csv",
        "two-codes-minus-8-9.csv",
        "code-999.9.csv",
        "code-known-but-signed.csv",
        "code9999.parquet",
        "penalty.csv",
        "log-floor.csv",
    ],
)
def test_the_advice_for_a_possible_code_works_when_pasted(cases_folder, run, document, name):
    path = cases_folder / "values" / name
    refused = run("select", path, "-k", 2, status=1)
    assert refused.stdout == ""
    keep = extract_options(refused.stderr, "--keep")
    kept = count_missing(document("select", path, *keep))
    declared = count_missing(
        document("select", path, *extract_options(refused.stderr, "--na-values"))
    )
    written = pd.read_csv(path) if path.suffix == ".csv" else pd.read_parquet(path)
    for column, n_missing in kept.items():
        if column in keep:
            assert n_missing == written[column].isna().sum() < declared[column]
        else:
            assert declared[column] == n_missing


def test_the_advice_for_many_columns_is_a_glob(write, run, document):
    columns = {f"q{index}": np.roll([*ANSWERS, 99] * 3, index) for index in range(40)}
    path = write(build_csv(age=[20, 35, 50, 99, 61, 70, 44] * 3, **columns))
    advice = extract_options(run("select", path, status=1).stderr, "--na-values")
    assert advice == ["--na-values", "q*=99"]
    assert count_missing(document("select", path, *advice)) == {"age": 0} | dict.fromkeys(
        columns, 3
    )


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".json", ".parquet"])
def test_every_format_gets_the_same_checks(tmp_path, suffix):
    table = pd.DataFrame(
        {"a": [*ANSWERS, 99], "b": [20, 35, 99, 61, -999, 70, 44], "c": [2.5, 9, 4, 7, 1, 3, 8]}
    )
    path = save(table, tmp_path / f"table{suffix}")
    with pytest.raises(rankmi.InputError, match="In 'a', 99 may be a code"):
        rankmi.read_table(path)
    assert rankmi.read_table(path, na_values={"a": 99}).isna().sum().tolist() == [1, 1, 0]
    assert rankmi.read_table(path, keep=["a", "b"]).isna().sum().tolist() == [0, 0, 0]

    towns = pd.DataFrame(
        {
            "town": ["Ash", "Birch", "Cedar", "Elm", "Total"],
            "a": [120, 341, 275, 518, 1254],
            "b": [33, 71, 12, 45, 161],
        }
    )
    assert len(rankmi.read_table(save(towns, tmp_path / f"towns{suffix}"))) == 4


@pytest.mark.parametrize(
    ("dtype", "code"), [("Int16", 9999), ("Float64", 999.9), ("float32", 999.9), ("uint8", 99)]
)
def test_codes_are_found_in_every_numeric_type_of_parquet(tmp_path, dtype, code):
    last = 2 if dtype == "uint8" else None
    table = pd.DataFrame({"a": pd.array([*ANSWERS, code, last], dtype), "b": range(8)})
    path = save(table, tmp_path / "table.parquet")
    with pytest.raises(rankmi.InputError, match=f"In 'a', {code} may be a code"):
        rankmi.read_table(path)
    assert rankmi.read_table(path, na_values=f"a={code}")["a"].max() == 5


def test_a_frame_is_taken_as_it_is():
    frame = pd.DataFrame({"a": [*ANSWERS, 99], "b": [*ANSWERS, -999]})
    assert rankmi.select(frame).missing.tolist() == [0, 0]


def test_a_converted_code_meets_no_condition(cases_folder):
    path = cases_folder / "values" / "code-where.csv"
    a = pd.read_csv(path, na_values=[-999])["a"]
    is_low = a < 42
    assert rankmi.read_table(path, where={"a <": 42})["a"].equals(a[is_low])
    assert rankmi.read_table(path, where_not={"a <": 42})["a"].equals(a[~is_low])
    assert len(rankmi.read_table(path, where={"a": ""})) == a.isna().sum() > 0
    assert len(rankmi.read_table(path, where={"a <": 42}, keep="a")) == (~(a >= 42)).sum()


def test_evidence_comes_from_all_rows_but_only_those_in_use_stop_the_run(read):
    text = build_csv(
        wave=list("aaaabbb"),
        x=[1, 2, 3, 4, 5, 3, 99],
        y=[4, 6, 8, 9, 2, 2, -999],
        age=[15, 40, 62, 80, 20, 21, 99],
    )
    assert len(read(text, where={"wave": "a"})) == 4
    with pytest.raises(rankmi.InputError, match="In 'x', 99 may"):
        read(text, where={"wave": "b"})
    table = read(text, where={"wave": "b"}, exclude="x")
    assert table["y"].isna().tolist() == [False, False, True]
    assert table["age"].tolist() == [20, 21, 99]


def test_a_possible_code_in_a_compared_column_stops_the_run_even_if_it_is_excluded(read):
    text = build_csv(x=[*ANSWERS, 99], y=range(7))
    with pytest.raises(rankmi.InputError, match="In 'x', 99 may"):
        read(text, where={"x >": 3}, exclude="x")


def test_keeping_a_row_reads_its_numbers_alone_as_written(read):
    table = read(build_csv(x=[1, 5, 9, -99, -99], y=[3, 1, 4, 1, 5]), keep="r3")
    assert table["x"].tolist()[3] == -99 and np.isnan(table["x"][4])


def test_each_pivoted_indicator_is_checked_by_itself(read):
    values = {"trust": [*ANSWERS, 99], "age": [20, 35, 99, 61, 18, 70, 44]}
    long = pd.DataFrame(values).rename(index="r{}".format).reset_index().melt("index")
    options = {"pivot": "variable", "values": "value", "id": "index"}
    with pytest.raises(rankmi.InputError, match="In 'trust', 99 may"):
        read(long.to_csv(index=False), **options)
    table = read(long.to_csv(index=False), na_values={"trust": 99}, **options)
    assert table[["trust", "age"]].isna().sum().tolist() == [1, 0]


def test_na_values_for_one_column_applies_in_every_file(write):
    text = build_csv(x=[*ANSWERS, 99], y=[20, 35, 99, 61, 18, 70, 44])
    table = rankmi.read_table([write(text, "a.csv"), write(text, "b.csv")], na_values="x=99")
    assert table[["x", "y"]].isna().sum().tolist() == [2, 0]


def test_na_values_names_a_column_only_if_the_table_has_it(read):
    text = build_csv(x=[1, 2, "n=0", 4], y=[4, 3, 0, 1])
    assert read(text, na_values="n=0")[["x", "y"]].isna().sum().tolist() == [1, 0]
    assert read(text, na_values="x=n=0")[["x", "y"]].isna().sum().tolist() == [1, 0]
    for mistyped in ("yy=0", {"yy": 0}):
        with pytest.raises(rankmi.InputError, match="'yy'"):
            read(text, na_values=mistyped)


def test_declaring_a_code_leaves_large_integers_exact(read):
    values = [2**60 + 1, 2**60 + 2, 7]
    assert read(build_csv(x=values), na_values={"x": 7})["x"].tolist()[:2] == values[:2]


def test_far_codes_are_found_exactly_where_the_definition_finds_them():
    random = np.random.default_rng(0)
    n_far = 0
    for _ in range(500):
        rest = random.integers(0, random.integers(2, 60), random.integers(3, 20))
        values = random.permutation([*rest, 98, 99]).astype(float)
        distinct = set(rest.tolist())
        has_enough = len(rest) >= 5 and (len(distinct) >= 3 or distinct in ({0, 1}, {1, 2}))
        is_far = has_enough and 98 - rest.max() > 2 * np.ptp(rest)
        found = find_codes({"x": values})
        assert (found["x"].suspected if found else []) == ([98, 99] if is_far else [])
        n_far += is_far
    assert 100 < n_far < 400


@pytest.mark.parametrize("seed", range(30))
def test_a_filter_never_changes_how_a_value_is_read(write, seed):
    random = np.random.default_rng(seed)
    values = random.integers(random.choice([-30, 0, 0]), random.choice([6, 120]), (16, 2))
    values[random.integers(16, size=2), 0] = random.choice([-999, -99, -9, -200, 98, 9999])
    wave = np.tile(list("abab"), 4)
    path = write(build_csv(wave=wave, x=values[:, 0], y=values[:, 1]))

    def read_or_stop(**options):
        with warnings.catch_warnings(action="ignore"):
            try:
                return rankmi.read_table(path, **options)[["x", "y"]].astype(float)
            except rankmi.InputError:
                return None

    whole = read_or_stop()
    parts = [read_or_stop(where={"wave": name}) for name in "ab"]
    assert (whole is None) == any(part is None for part in parts)
    if whole is not None:
        assert pd.concat(parts).sort_index().equals(whole)
        changed = values[whole.to_numpy() != values]
        assert set(changed) <= {-99, -999}
