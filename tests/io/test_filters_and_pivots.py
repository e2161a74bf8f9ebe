"""Filtering rows, pivoting a long table to wide format, and transposing."""

import pytest
from small_tables import FIRMS, FIRMS_CSV

import rankmi
from rankmi import messages
from rankmi.io import reshape

LONG_TABLE = "country,indicator,value\n" + "".join(
    f"c{row},i{column},{row * column % 7}\n" for row in range(6) for column in range(4)
)


def test_a_column_named_with_a_comparison_sign_is_matched_only_in_a_shell(noted, write, document):
    text = "n,age<,age,y\na,1,9,4\nb,2,1,5\nc,2,7,9\nd,3,2,1\n"
    assert noted(text, where={"age<=": 2})[0]["n"].tolist() == ["b", "d"]
    ranking = document("rank", write(text), "--where", "age<=2", "--higher-is-better=*")["ranking"]
    assert {row["id"] for row in ranking} == {"b", "c"}


def test_a_rank_column_is_recognised_when_a_filter_removes_rank_one(write, related, document):
    path = write(related.assign(rank=related["a"].rank()).to_csv(index=False))
    skipped = document("select", path, "--where", "rank>9")["skipped"]
    assert skipped == [{"name": "rank", "reason": "published"}]


@pytest.mark.parametrize("header", ["country,indicator,value", "country,topic,amount"])
def test_a_long_format_table_gets_an_error_that_suggests_the_pivot(write, header):
    with pytest.raises(rankmi.InputError) as caught:
        rankmi.select(write(LONG_TABLE.replace("country,indicator,value", header)))
    pivot, values = header.split(",")[1:]
    assert f"pivot='{pivot}', values='{values}', id='country'" in str(caught.value)


@pytest.mark.parametrize(
    ("n_lines", "n_repeats", "max_without_repeats", "max_cells", "is_refused"),
    [
        (150, 1, 10_000, 10**6, True),
        (150, 1, 30_000, 10**6, False),
        (90, 1, 1_000, 1_000, False),
        (900, 3, 10_000, 10**6, False),
        (900, 3, 10_000, 200_000, True),
    ],
)
def test_an_almost_empty_pivot_is_refused_only_if_large(
    noted, monkeypatch, n_lines, n_repeats, max_without_repeats, max_cells, is_refused
):
    monkeypatch.setattr(reshape, "_MAX_SPARSE_CELLS_WITHOUT_REPEATS", max_without_repeats)
    monkeypatch.setattr(reshape, "_MAX_SPARSE_CELLS", max_cells)
    text = "row,key,value\n" + "".join(f"r{n},k{n // n_repeats},{n}\n" for n in range(n_lines))
    n_keys = n_lines // n_repeats
    if is_refused:
        with pytest.raises(rankmi.InputError, match=f"{n_keys} columns by {n_lines} rows"):
            noted(text, pivot="key", values="value")
    else:
        assert noted(text, pivot="key", values="value")[0].shape == (n_lines, n_keys + 1)


def test_transposing_keeps_numbers_exact(noted):
    large = 2**60 + 1
    table = noted(f"k,u,v\na,{large},2\nb,3,4\n", transpose=True)[0]
    assert table["a"].tolist() == [large, 2]
    table = noted(
        "k;u;v\na;1,234;5 kg\nb;2,5;7 kg\nc;0,5;8\nd;1,5;9\n", transpose=True, na_values=["5 kg"]
    )[0]
    assert table["a"][0] == 1.234


def test_duplicate_pivot_entries_are_reported_with_the_column_that_differs(noted):
    lines = "a,x,all,1\nb,x,all,2\nb,y,all,3\nb,y,men,4\n"
    with pytest.raises(rankmi.InputError) as caught:
        noted("row,key,who,value\n" + lines, pivot="key", values="value")
    assert str(caught.value).startswith(
        "Lines 4 and 5 both give a value for 'b' and 'y'. They differ in 'who'."
    )


@pytest.mark.parametrize(
    ("flags", "kept"),
    [
        (["--where", "cost<10,000"], "AB"),
        (["--where", "cost <= 10k"], "ABC"),
        (["--where", "cost>900", "--where", "cost>=10000", "--where", "a<12"], "CFG"),
        (["--where-not", "cost<1000", "--where-not", "a>=12"], "BCEFG"),
        (["--where", "x>=1"], "BDF"),
    ],
)
def test_comparison_filters_keep_the_matching_rows(write, document, flags, kept):
    cost = ["$900", "$9,999.50", "$10,000", "$12,000", "n/a", "$20,000", "$30,000"]
    path = write(FIRMS.assign(**{"cost": cost, "x>": [0, 1] * 3 + [2]}).to_csv(index=False))
    result = document("rank", path, "--columns=[ab]", "--higher-is-better=*", *flags)
    assert "".join(sorted(row["id"] for row in result["ranking"])) == kept


def test_comparison_filters_work_in_python_and_report_bad_input(write, document):
    path = write(FIRMS_CSV)
    assert rankmi.read_table(path, where={"a <=": 4})["firm"].tolist() == list("ACF")
    assert document("select", path, "--where", "a<=4")["provenance"]["options"]["where"] == {
        "a <=": ["4"]
    }
    assert messages.to_shell_arguments("where", {"a <": [4]}) == ["--where", "a<4"]
    for where, message in (
        ({"firm <": 3}, "Column 'firm' is not numeric"),
        ({"a <": "few"}, "needs a number"),
        ({"a >": 99}, "No row is left"),
    ):
        with pytest.raises(rankmi.InputError, match=message):
            rankmi.read_table(path, where=where)


def test_a_pivot_on_a_column_of_unique_values_is_refused(write):
    lines = "".join(f"p{n},k{n},{n}\n" for n in range(10_000))
    with pytest.raises(rankmi.InputError, match="pivot on 'key' would make 10,000 columns"):
        rankmi.read_table(write("place,key,value\n" + lines), pivot="key", values="value")
