"""Stacked and joined files give the values that one clean file would, or the run stops."""

import warnings

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

import rankmi


@pytest.fixture
def case(cases_folder):
    """Return the paths of some files in one folder of cases."""
    return lambda folder, *names: [cases_folder / "files" / folder / name for name in names]


@pytest.fixture
def files(write):
    """Write each text to a CSV file named after its keyword, with a line break for each space."""
    return lambda **texts: [
        write(text.replace(" ", "\n") + "\n", f"{name}.csv") for name, text in texts.items()
    ]


def read(paths, **options):
    """Return the table as a dictionary of lists with None for a missing value, and its notes."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        frame = rankmi.read_table(paths, **options)
    values = {name: [None if pd.isna(each) else each for each in frame[name]] for name in frame}
    return values, " ".join(str(warning.message) for warning in caught)


def read_values(paths, **options):
    return read(paths, **options)[0]


def test_stacking_changes_no_label(case, files):
    found = read_values(case("stack-labels", "a.csv", "b.csv"))
    assert found["lang"] == ["C", "C++", "C#", "Go", "Rust", "Java"]
    paths = files(a="name,year,x José,2020,1 Al,2020,2", b="name,year,x Jose,2020,3 Bo,2020,4")
    for options in ({}, {"time": "year"}):
        assert read_values(paths, **options)["name"] == ["José", "Al", "Jose", "Bo"]


def test_a_join_matches_only_the_same_labels(case):
    found = pd.DataFrame(read_values(case("join-labels", "a.csv", "b.csv")))
    assert found.dropna()["name"].tolist() == ["Oak", "Elm", "Fir", "Yew"]
    assert len(found) == 10


def test_a_stacked_column_has_one_decimal_mark(case):
    expected = [1.5, 2.25, 1.25, 1.25, 1.125, 1.375]
    assert read_values(case("stack-numbers", "one.csv"))["x"] == expected
    assert read_values(case("stack-numbers", "a.csv", "b.csv"))["x"] == expected
    assert read_values(case("stack-numbers", "b.csv", "a.csv"))["x"] == expected[3:] + expected[:3]


def test_a_decimal_mark_is_not_borrowed_from_a_file_in_another_style(files):
    paths = files(us="t,x,w a,1.5,1 b,$2.25,2", de="t;x;w c;1,250;3 d;1,125;4")
    with pytest.raises(rankmi.InputError, match="'x' of de.csv, '1,250' may hold a decimal mark"):
        read(paths)
    assert read_values(paths, decimal=",")["x"] == [1.5, 2.25, 1.25, 1.125]
    assert read_values(paths, decimal=".")["x"] == [1.5, 2.25, 1250, 1125]


def test_stacked_files_in_different_units_stop_the_run_that_uses_both(case, run):
    paths = case("stack-numbers", "kg.csv", "lb.csv")
    message = run("select", *paths, "-k", 2, status=1).stderr
    assert "kg.csv and lb.csv" in message and "'10 kg' and '11 lb'" in message
    assert "--exclude x" in message
    assert read_values(paths, exclude="x")["w"] == [5, 3, 1, 5, 3, 1]
    assert read_values(paths, where={"file": "lb"})["x"] == [11, 25, 44]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("$1 $2", "3 4", [1, 2, 3, 4]),
        ("1k 2k", "3M 4M", [1e3, 2e3, 3e6, 4e6]),
        ("1% 2%", "0 0", [1, 2, 0, 0]),
        ("1% 2%", "0.3 0.4", None),
        ("$1 $2", "€3 €4", None),
        ("yes no", "3 4", None),
    ],
)
def test_units_are_judged_over_the_whole_stacked_column(files, first, second, expected):
    paths = files(
        a="t,x a,{} b,{}".format(*first.split()), b="t,x c,{} d,{}".format(*second.split())
    )
    if expected:
        assert read_values(paths)["x"] == expected
    else:
        with pytest.raises(rankmi.InputError, match="different units in a.csv and b.csv"):
            read(paths)


def test_percentages_of_a_workbook_and_of_a_text_file_share_one_scale(case, files):
    book, text = case("stack-numbers", "pct.xlsx", "pct.csv")
    assert read_values([book, text])["x"] == [10, 25, 50, 70, 10, 25, 5]
    assert read_values([book, text], where={"x >": 20})["t"] == ["b", "c", "d", "f"]
    fractions, points = files(fractions="t,x,w e,0.3,1 f,0.4,2", points="t,x,w e,30,1 f,40,2")
    assert read_values([book, fractions])["x"] == [0.1, 0.25, 0.5, 0.7, 0.3, 0.4]
    with pytest.raises(rankmi.InputError, match="different units .* '10%' and '30'"):
        read([book, points])


def test_a_percent_sign_that_is_only_text_in_a_format_scales_nothing(case, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["t", "x", "w"])
        for row, label in enumerate("ab", 1):
            sheet.write_row(row, 0, [label, 10 * row, row], book.add_format({"num_format": '0"%"'}))
    with pytest.raises(rankmi.InputError, match="different units"):
        read([tmp_path / "book.xlsx", *case("stack-numbers", "pct.csv")])


def test_a_stacked_column_has_one_list_of_codes(files):
    paths = files(a="t,x a,1 b,2 c,3 d,5", b="t,x e,-999 f,4")
    assert read_values(paths)["x"] == [1, 2, 3, 5, None, 4]
    assert read_values(paths, where={"file": "b"})["x"] == [None, 4]
    assert read_values(paths, where={"x <": 3})["t"] == ["a", "b"]


def test_ordered_levels_and_dates_of_a_parquet_file_extend_to_a_text_file(files, tmp_path):
    pytest.importorskip("pyarrow")
    size = pd.Categorical(["S", "XL"], ["S", "M", "XL"], ordered=True)
    days = pd.to_datetime(["2024-01-31"] * 2)
    pd.DataFrame({"t": ["a", "b"], "day": days, "size": size}).to_parquet(tmp_path / "p")
    known, unknown = files(known="t,day,size c,2024-01-31,M", unknown="t,day,size c,2024-01-31,L")
    found = rankmi.read_table([tmp_path / "p", known])
    assert found["size"].cat.codes.tolist() == [0, 2, 1] and found["day"].nunique() == 1
    with pytest.raises(rankmi.InputError, match="other levels"):
        read([tmp_path / "p", unknown])
    found = rankmi.read_table([tmp_path / "p", unknown], order={"size": ["S", "L", "XL"]})
    assert found["size"].cat.codes.tolist() == [0, 2, 1]


def test_an_unreadable_cell_of_a_stack_is_located_in_its_file(files):
    with pytest.raises(rankmi.InputError, match="In line 3 of b.csv, column 'x', 'many'"):
        read(files(a="t,x a,1 b,2 c,3", b="t,x d,4 e,many f,6"))


def test_no_column_is_lost(case, files):
    stacked = read_values(case("lost-column", "a.csv", "b.csv"))
    assert stacked["t"] == [1, 2, 4] * 2 and stacked["T"] == [5, 7, 3] * 2
    assert read_values(case("lost-column", "gdp.csv", "pop.csv")) == {
        "town": ["Ash", "Elm", "Fir"],
        "gdp growth (2)": [1, 2, 4],
        "pop": [5, 7, 3],
        "pop growth": [10, 20, 40],
        "gdp growth": [50, 70, 30],
    }
    found = read_values(files(a="file,x p,1 q,2", b="file,x r,3 s,4"))
    assert found["file"] == list("pqrs") and found["file (2)"] == list("aabb")


@pytest.mark.parametrize(
    ("first", "second", "columns"),
    [
        ("t,x,y,z", "T,X,Y,w", "t x y z w file"),
        ("t,x,y", "name,x,y", "t x y file"),
        ("t,x,y", "t,x,z", "t a_x y b_x z"),
        ("t,id,year,x", "t,id,year,y", "t a_id a_year x b_id b_year y"),
    ],
)
def test_files_are_stacked_if_they_share_over_half_of_their_values(files, first, second, columns):
    def fill(header):
        return header + "".join(f" {t}" + f",{n}" * header.count(",") for n, t in enumerate("pqr"))

    found = read_values(files(a=fill(first), b=fill(second)))
    assert [name.replace(" ", "_") for name in found] == columns.split()


def test_shared_columns_of_text_do_not_make_files_stack(files):
    found = read_values(files(a="t,side,size,x p,n,S,1 q,n,S,2", b="t,side,size,y p,n,S,3 q,n,S,4"))
    assert (found["x"], found["y"]) == ([1, 2], [3, 4])


def test_files_with_different_rows_are_stacked_before_they_are_joined(files):
    paths = files(north="t,x a,1 b,2", sizes="t,y a,5 b,6 c,7 d,8", south="t,x c,3 d,4")
    assert read_values(paths) == {"t": list("abcd"), "x": [1, 2, 3, 4], "y": [5, 6, 7, 8]}


def test_files_are_joined_on_the_column_of_labels_that_they_share(files):
    found = read_values(files(a="name,code,x Ash,AS,1 Elm,EL,2", b="code,y EL,4 AS,3"))
    assert found == {"code": ["AS", "EL"], "name": ["Ash", "Elm"], "x": [1, 2], "y": [3, 4]}


def test_large_integers_stay_exact_beside_a_missing_value(case, files):
    large = [9007199254740993, 9007199254740992, 9007199254740999]
    first, second = case("big-integers", "a.csv", "b.csv")
    assert read_values([first, second])["x"] == [*large, None]
    assert read_values([first, second], time="file")["x"] == large + [None] * 4


def test_yearly_files_whose_columns_differ_are_periods(case):
    paths = case("yearly", "2020.csv", "2021.csv")
    assert read_values(paths)["margin"] == [None] * 3 + [0.2, 0.1, 0.3]
    ranked = rankmi.rank(paths, time="file", higher_is_better=["income", "life"]).to_frame()
    assert ranked[ranked["id"] == "Arland"]["rank"].tolist() == [3, 1]


def test_years_as_columns_join_a_long_file_year_by_year(case):
    paths = case("years-as-columns", "wide.csv", "long.csv")
    found = read_values(paths, pivot="Indicator Name", values="202?", time="Year")
    assert [column[:2] for column in found.values()] == [
        ["Arland", "Arland"],
        [2020, 2021],
        [10, 40],
        [70, 70.5],
    ]
    with pytest.raises(rankmi.InputError, match="no column 'Indicator'"):
        read(paths, pivot="Indicator", values="202?", time="Year")


def test_the_same_file_twice_is_an_error(files, run):
    (path,) = files(a="t,x a,1 b,2")
    for other in (path, path.parent / ".." / path.parent.name / "a.csv"):
        assert "is given twice" in run("select", path, other, status=1).stderr


def test_keys_match_as_numbers(files):
    paths = files(a="id,year,x 1.0,2020.0,5 2.0,2020.0,6", b="id,year,y 2,2020,8 1,2020,7")
    assert read_values(paths, id="id", time="year")["y"] == [7, 8]


def test_a_file_without_periods_gets_a_note(files):
    paths = files(a="t,year,x p,2020,1 p,2021,2 q,2021,3", b="t,y p,5 q,6")
    found, notes = read(paths, time="year")
    assert found["y"] == [5, 5, 6] and "b.csv has no column 'year'" in notes


def test_a_condition_holds_in_every_file_that_has_its_column(case):
    paths = case("where", "a.csv", "b.csv")
    for options in ({}, {"time": "year"}):
        found, notes = read(paths, where={"year": 2021}, **options)
        assert found["x"] == [1, 4, 7, 10] and found["y"] == [1, 5, 3, None]
        assert "b.csv are missing in 1 row of 'Oak'" in notes
    # Ash has x=0 only in 2020, so it meets the two conditions in no one row.
    for where in ({"x": [0, 4], "year": 2021}, {"year": 2021, "x": [0, 4]}):
        assert read_values(paths, where=where)["town"] == ["Elm"]


def test_a_filter_may_empty_a_stacked_file(files):
    paths = files(a="t,year,x p,2020,1 q,2020,2", b="t,year,x p,2021,3 q,2021,4")
    for options in ({"where": {"year": 2021}}, {"where_not": {"year": 2020}}):
        assert read_values(paths, **options)["x"] == [3, 4]
    with pytest.raises(rankmi.InputError, match="No row is left .* '2020', '2021'"):
        read(paths, where={"year": 2022})
    paths = files(a="t,year,what,v p,2020,x,1 q,2020,x,2", b="t,year,what,v p,2021,x,3 q,2021,x,4")
    assert read_values(paths, pivot="what", values="v", where={"year": 2021})["x"] == [3, 4]


@pytest.mark.parametrize("is_stacked", [True, False])
def test_a_suspected_code_in_a_row_that_a_condition_removes_stops_nothing(files, is_stacked):
    values = [1, 2, 3, 4, 5, 2, 99]
    rows = [f"{label},{n},{x}" for n, (label, x) in enumerate(zip("abcdefg", values, strict=True))]
    if is_stacked:
        paths = files(a=" ".join(["t,n,x", *rows]), b="t,n,x h,1,3 i,2,4")
    else:
        others = [f"{label},{n}" for n, label in enumerate("abcdefg")]
        paths = files(a=" ".join(["t,m,x", *rows]), b=" ".join(["t,n", *others]))
    with pytest.raises(rankmi.InputError, match="99 may be a code"):
        read(paths)
    for where in ({"n <": 6}, {"n": [1, 2]}):
        assert max(read_values(paths, where=where)["x"]) <= 5


def test_a_code_of_one_joined_file_is_evidence_about_the_other(files):
    paths = files(a="t,x a,1 b,2 c,3 d,-99", b="t,y a,-40 b,-99 c,-120 d,7")
    with pytest.raises(rankmi.InputError, match="In 'y', -99 may be a code"):
        read(paths)


def test_a_condition_on_labels_takes_any_files_spelling(files):
    wide, long = files(wide="t,x Côte,1 Elm,2 Fir,3", long="t,what,v Cote,y,4 Elm,y,5 Fir,y,6")
    pivot = {"pivot": "what", "values": "v"}
    for label in ("Côte", "Cote"):
        assert read_values([wide, long], where={"t": [label, "Fir"]}, **pivot)["y"] == [4, 6]
        assert read_values([wide, long], where_not={"t": label}, **pivot)["x"] == [2, 3]
        assert read_values([wide, long], drop_rows=[label], **pivot)["x"] == [2, 3]


def test_a_condition_on_a_long_file_removes_its_labels_from_the_others(files):
    long = "t,side,what,v a,n,x,1 b,n,x,2 c,s,x,3 a,n,z,4"
    paths = files(long=long, wide="t,y a,5 b,6 c,7 d,8")
    pivot = {"pivot": "what", "values": "v"}
    found, notes = read(paths, where={"side": "n"}, **pivot)
    assert found["y"] == [5, 6] and "no file with that column has: 'd'" in notes
    assert read_values(paths, where_not={"side": "s"}, **pivot)["y"] == [5, 6, 8]
    assert read_values(paths, where={"what": "x"}, **pivot)["y"] == [5, 6, 7, 8]


def test_a_filter_that_leaves_unmatched_rows_is_no_sign_of_a_wrong_key(files):
    paths = files(a="t,x a,1 b,2 c,3 d,4 e,5", b="t,y a,1 b,2 c,3")
    assert read_values(paths, where={"x >": 2})["y"] == [3, None, None]


def test_a_filter_does_not_hide_a_misspelled_label(files):
    paths = files(a="t,x Willow,1 Elm,2 Fir,3", b="t,y Wilow,1 Elm,2 Fir,3")
    with pytest.raises(rankmi.InputError, match="'Willow' and 'Wilow'"):
        read(paths, where={"x <": 3})
    assert read_values(paths, where={"x <": 3}, alias={"Wilow": "Willow"})["y"] == [1, 2]


def test_a_row_without_a_label_stops_a_join_until_it_is_left_out(files):
    paths = files(a="t,x a,1 b,2 ,7 c,3", b="t,y a,1 b,2 c,3")
    with pytest.raises(rankmi.InputError, match="a row has no label.*where_not"):
        read(paths)
    assert read_values(paths, where_not={"t": ""})["x"] == [1, 2, 3]


def test_a_total_of_one_file_leaves_the_join_and_a_doubtful_one_stops_it(files):
    summed, other, plain = files(
        summed="t,x,w a,112,57 b,231,14 c,354,83 Total,697,154",
        other="t,y a,4 b,9 c,2 Total,7",
        plain="t,z a,1 b,2 c,4",
    )
    assert read_values([summed, other])["y"] == [4, 9, 2]
    with pytest.raises(rankmi.InputError, match="other.csv: Line 5 .* seems to be a total"):
        read([plain, other])
    assert read_values([plain, other], where={"y <": 5})["t"] == ["a", "c"]


def test_a_panel_that_is_joined_without_its_periods_stops_before_rows_multiply(write):
    rows = "".join(f"{label},{day},{day % 7}\n" for label in "pq" for day in range(20_000))
    paths = [write(f"t,day,x\n{rows}", "a.csv"), write(f"t,when,y\n{rows}", "b.csv")]
    with pytest.raises(rankmi.InputError, match="In b.csv, 'p' appears more than once"):
        read(paths, id="t", time="day")


def test_a_join_of_random_panels_equals_an_outer_merge(write):
    rng = np.random.default_rng(0)
    keys = pd.MultiIndex.from_product([[f"T{n}" for n in range(9)], range(2018, 2023)])
    panel = keys.to_frame(index=False, name=["t", "year"])
    for _ in range(5):
        left, right = (panel.sample(38, random_state=rng) for _ in range(2))
        left["x"], right["y"] = rng.random((2, 38))
        paths = [
            write(each.to_csv(index=False), f"{n}.csv") for n, each in enumerate([left, right])
        ]
        found = pd.DataFrame(read_values(paths, time="year", where={"year >": 2018, "y <": 0.8}))
        expected = left.merge(right, how="outer").query("year > 2018 and y < 0.8")
        found, expected = (each.set_index(["t", "year"]).sort_index() for each in (found, expected))
        pd.testing.assert_frame_equal(found, expected)


def test_transposed_files_are_filtered_as_a_single_one_is(files):
    paths = files(a="k,p,q,r x,1,2,3 y,4,3,7", b="k,P,q,r z,1,5,3 w,4,8,7")
    found = read_values(paths, transpose=True, drop_rows=["q"], where={"k": ["x", "z"]})
    assert found == {"k": ["p", "r"], "x": [1, 3], "z": [1, 3]}
    with pytest.raises(rankmi.InputError, match="No row has 'x' as its label"):
        read(paths, transpose=True, drop_rows=["x"])


def test_rows_are_dropped_from_a_join_by_the_codes_that_one_file_has(files):
    paths = files(a="t,code,x Ash,AS,1 Elm,EL,2 Fir,FI,3", b="t,y Ash,4 Elm,5 Fir,6")
    found, notes = read(paths, drop_rows=["EL"])
    assert found["y"] == [4, 6] and "Left out 1 row" in notes


def test_a_condition_on_transposed_files_must_name_one_of_their_lines(files):
    paths = files(a="k,p,q x,1,2 y,4,3", b="k,r,s x,1,5 y,4,8")
    with pytest.raises(rankmi.InputError, match="No row has 'p'"):
        read(paths, transpose=True, where_not={"k": "p"})


def test_downloads_of_one_indicator_each_are_told_to_pivot(files, run):
    header = "Country,Indicator,2020,2021"
    paths = files(a=f"{header} p,x,1,2 q,x,3,5 r,x,4,9", b=f"{header} p,y,7,2 q,y,1,3 s,y,2,8")
    message = run("rank", *paths, "--higher-is-better", "2020", status=1).stderr
    assert "--pivot Indicator" in message
