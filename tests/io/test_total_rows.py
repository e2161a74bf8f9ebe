"""A row is dropped as a total only if both its label and its numbers say so."""

import numpy as np
import pandas as pd
import pytest

import rankmi
from rankmi.heuristics.aggregates import is_aggregate


def make_table(seed, n_rows=20):
    """Return two columns of counts and four correlated rates, with the labels as the index."""
    rng = np.random.default_rng(seed)
    rates = (50 + 9 * rng.normal(size=(n_rows, 1)) + 4 * rng.normal(size=(n_rows, 4))).round(1)
    table = pd.DataFrame(rates, [f"Town {row}" for row in range(n_rows)], list("abcd"))
    table["people"] = rng.integers(20_000, 90_000, n_rows)
    table["area"] = rng.integers(200, 900, n_rows)
    return table


def summarise(rows, label):
    """Return a row that sums the counts, and has rates that are no plain mean of the rows."""
    summary = rows.sum()
    summary[list("abcd")] = (rows[list("abcd")].median() + 1.3).round(1)
    return summary.to_frame(label).T


def to_csv(*parts):
    return pd.concat(parts).to_csv(index_label="town")


@pytest.mark.parametrize(
    ("name", "n_rows"),
    [
        ("subtotals-among-rates-total.csv", 30),
        ("subtotals-among-rates-de.csv", 30),
        ("no-tidy-lets-code-in.csv", 20),
        ("counts-false-sum.csv", 300),
    ],
)
def test_made_up_cases_keep_exactly_their_rows_of_data(cases_folder, name, n_rows):
    assert len(rankmi.read_table(cases_folder / "rows" / name)) == n_rows


def test_a_firm_called_total_stops_the_run_and_both_hints_work(cases_folder, run, document):
    path = cases_folder / "rows" / "total-firm.csv"
    stderr = " ".join(run("select", path, status=1).stderr.split())
    assert "--keep Total" in stderr and "--where-not firm=Total" in stderr
    assert document("select", path, "--keep", "total")["rows"] == 8
    assert document("select", path, "--where-not", "firm=Total")["rows"] == 7


@pytest.mark.parametrize("seed", range(30))
def test_random_subtotals_are_dropped_and_a_product_named_total_stays(read, seed):
    rng = np.random.default_rng(seed)
    table = make_table(seed, 30).rename({"Town 7": "Bran Flakes Total"})
    edges = [0, *sorted(rng.choice(range(2, 30, 2), 3, replace=False)), 30]
    wording = rng.choice(["Total {}", "{} subtotal", "{} insgesamt", "{}合计", "Sum of {}"])
    parts = []
    for group in range(4):
        rows = table[edges[group] : edges[group + 1]]
        pair = [rows, summarise(rows, wording.format(f"group {group}"))]
        parts += pair[:: 1 if seed % 2 else -1]
    found = read(to_csv(*parts, summarise(table, "Grand total")))
    assert found["town"].tolist() == list(table.index)


def test_an_ordinary_row_is_never_dropped_whatever_its_label(read):
    for seed in range(60):
        table = make_table(seed, 8 + seed)
        row = f"Town {seed % 8}"
        assert len(read(to_csv(table.rename({row: "Average White Band"})))) == len(table)
        with pytest.raises(rankmi.InputError, match="keep='Total'"):
            read(to_csv(table.rename({row: "Total"})))


def test_a_coincidence_in_one_column_does_not_drop_a_row(read):
    table = make_table(0)
    row = table[:1].set_axis(["Total"]).assign(a=table["a"].mean().round(2))
    with pytest.raises(rankmi.InputError, match="keep='Total'"):
        read(to_csv(table, row))


def test_the_note_names_keep_and_keep_spares_only_that_row(noted):
    table = make_table(0)
    text = to_csv(table, summarise(table, "Total"), table.mean().round(2).to_frame("Mean").T)
    found, notes = noted(text)
    assert len(found) == 20 and "keep='Total'" in notes
    assert noted(text, keep="Total")[0]["town"].tolist() == [*table.index, "Total"]


def test_a_kept_firm_counts_towards_the_grand_total(read):
    table = make_table(0).rename({"Town 3": "Total"})
    found = read(to_csv(table, summarise(table, "Grand total")), keep="Total")
    assert found["town"].tolist() == list(table.index)


def test_a_sum_in_a_single_column_confirms_a_total(read):
    table = make_table(0).drop(columns="people")
    assert len(read(to_csv(table, summarise(table, "Total")))) == 20


def test_a_group_of_one_row_has_its_subtotal_dropped(read):
    table = make_table(0)
    groups = [table[:9], table[9:10], table[10:]]
    parts = [
        part for n, rows in enumerate(groups) for part in (rows, summarise(rows, f"Total {n}"))
    ]
    assert len(read(to_csv(*parts))) == 20


def test_a_total_that_includes_omitted_rows_stops_the_run(read):
    table = make_table(0)
    with pytest.raises(rankmi.InputError, match="'UK total'"):
        read(to_csv(table[1:], summarise(table, "UK total")))


def test_subtotals_without_a_word_stop_the_run_even_among_rates(read):
    table = make_table(0)
    parts = [table[:8], summarise(table[:8], "North"), table[8:], summarise(table[8:], "South")]
    with pytest.raises(rankmi.InputError, match=r"keep=\['North', 'South'\]"):
        read(to_csv(*parts))
    assert len(read(to_csv(*parts), keep=["North", "South"])) == 22


def test_one_column_in_several_units_is_not_enough_without_a_word(read):
    table = make_table(0).drop(columns="area")
    table = pd.concat([table, summarise(table, "Capital")])
    assert len(read(to_csv(table.assign(same=table["people"], double=2 * table["people"])))) == 21


@pytest.mark.parametrize("label", ["World", "OECD - Total", "OECD average", "IDA total", "WLD"])
def test_an_aggregate_of_countries_is_neither_dropped_nor_a_stop(read, label):
    table = make_table(0)
    for row in (summarise(table, label), table.mean().round(3).to_frame(label).T):
        assert read(to_csv(table, row))["town"].tolist() == [*table.index, label]


def test_the_aggregates_are_those_that_the_world_bank_gives_no_region(published_data):
    folder = published_data / "countries"
    metadata = pd.read_csv(folder / "worldbank-metadata.csv", keep_default_na=False)
    has_no_region = (metadata["Region"] == "").tolist()
    for column in ("Country Code", "TableName"):
        assert list(map(is_aggregate, metadata[column])) == has_no_region
    assert len(rankmi.read_table(folder / "worldbank-gdp.csv")) == 266


def test_a_total_that_a_condition_or_a_pivot_asks_for_stays(read):
    lines = ["town,sex,count"]
    for town, (women, men) in make_table(0)[["people", "area"]].iterrows():
        lines += [f"{town},F,{women}", f"{town},M,{men}", f"{town},Total,{women + men}"]
    text = "\n".join(lines)
    assert len(read(text, where={"sex": "Total"})) == 20
    assert list(read(text, pivot="sex", values="count", id="town")) == ["town", "F", "M", "Total"]


def test_an_indicator_that_sums_other_indicators_is_not_a_total_row(read):
    lines = ["town,Indicator,2020,2021"]
    for town, (a, b) in make_table(0)[["people", "area"]].iterrows():
        lines += [f"{town},Exports,{a},{b}", f"{town},Imports,{3 * b},{a // 7}"]
        lines += [f'{town},"Trade, total",{a + 3 * b},{b + a // 7}']
    text = "\n".join(lines)
    assert len(read(text)) == 60
    text = text.replace("Indicator", "flow").replace(", total", "")
    assert read(text, pivot="flow", values="2021", id="town").shape == (20, 4)


def test_a_large_portion_is_not_the_subtotal_of_smaller_ones(read):
    table = make_table(0, 40)
    portions = table[:5].set_axis([f"{n} pieces" for n in range(1, 6)])
    assert len(read(to_csv(portions, summarise(portions, "15 pieces"), table[5:]))) == 41
    with pytest.raises(rankmi.InputError, match="'North'"):
        read(to_csv(portions, summarise(portions, "North"), table[5:]))


def test_a_total_is_dropped_from_parquet_as_from_a_csv(cases_folder):
    path = cases_folder / "rows" / "total.parquet"
    assert len(rankmi.read_table(path)) == len(rankmi.read_table(path, keep="Total")) - 1


def test_average_as_a_rating_is_not_a_total(read):
    table = make_table(0).assign(rating=["poor", "average", "good", "good"] * 5)
    assert len(read(to_csv(table))) == 20


def test_a_total_column_is_checked_once_it_is_transposed_into_a_row(noted):
    table = make_table(0)
    text = pd.concat([table, summarise(table, "Total")]).T.to_csv(index_label="town")
    found, notes = noted(text, transpose=True)
    assert len(found) == 20 and "column 'Total'" in notes
    assert len(noted(text, transpose=True, keep="Total")[0]) == 21


def test_a_table_without_labels_names_the_row_by_its_first_cell(read):
    table = make_table(0)[["people", "area"]]
    text = pd.concat([table, table.sum().to_frame().T]).to_csv(index=False)
    first_cell = str(table["people"].sum())
    with pytest.raises(rankmi.InputError, match=f"keep='{first_cell}'"):
        read(text)
    assert len(read(text, keep=first_cell)) == 21
    assert len(read(text, where_not={"people": [first_cell]})) == 20


def test_a_footer_of_statistics_is_dropped_if_its_numbers_agree(read):
    table = make_table(0)
    assert len(read(to_csv(table, table.agg(["mean", "median", "std", "min", "max"])))) == 20


def test_an_unknown_name_to_keep_is_an_error(write):
    table = make_table(0)
    path = write(to_csv(table))
    other = write(to_csv(table.add_prefix("x")), "other.csv")
    for data in (path, [path, other], table, table.reset_index()):
        with pytest.raises(rankmi.InputError, match="keep='Twon 3' names no .* 'Town 3'"):
            rankmi.select(data, keep="Twon 3")
        assert rankmi.select(data, keep=["town  3", "peo*"]).rows == 20
    with pytest.raises(rankmi.InputError, match="label. Correct or remove it"):
        rankmi.select(path, keep="Twon 3", exclude="town")
    # A label is known even if a filter removes its row.
    assert len(rankmi.read_table(path, keep="Town 3", where_not={"town": "Town 3"})) == 19
