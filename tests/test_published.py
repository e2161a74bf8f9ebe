"""Checks on published data sets. They are skipped if the data are not beside the checkout."""

import json

import numpy as np
import pandas as pd
import pytest
from planted import with_decoys
from published import TABLES, whole

import rankmi
from rankmi.io.columns import to_cell_texts
from rankmi.io.options import Source
from rankmi.io.parse import parse_delimited


def test_every_file_format_gives_the_same_scores_as_the_clean_csv(published_data):
    clean = rankmi.select(published_data / "forms" / "clean.csv")
    forms = sorted((published_data / "forms" / "same").iterdir())
    different = [form.name for form in forms if not rankmi.select(form).scores.equals(clean.scores)]
    assert forms and different == []


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("dirty-cell", "line 5.*jobless.*about 6.*na_values=.*exclude="),
        ("long-row", "Line 5 has 7 cells.*6"),
        ("cp1252", "encoding="),
        ("header-only", "no rows"),
        ("empty", "no rows"),
    ],
)
def test_malformed_files_give_an_error_that_says_why(published_data, name, pattern):
    with pytest.raises(rankmi.InputError, match=pattern):
        rankmi.select(published_data / "forms" / "refused" / f"{name}.csv")


def test_the_parser_passes_the_public_csv_conformance_cases(published_data):
    """The reader's parser trims cells and drops empty rows, so the comparison does too."""

    def trim(rows):
        return [[cell.strip().replace("\r\n", "\n") for cell in row] for row in rows if any(row)]

    cases = list((published_data / "csv-conformance").glob("*/json/*.json"))
    assert len(cases) > 25
    for case in cases:
        (path,) = case.parents[1].glob(f"csv*/{case.stem}.csv")
        rows, names = json.loads(case.read_bytes()), [""]
        source = Source(path, sep=",", no_header=True)
        if "spectrum" in str(case) or case.stem.startswith("header-"):
            names = list(rows[0]) if rows else []
            rows, source = [row.values() for row in rows], Source(path, sep=",", header_row=1)
        if not trim(rows):
            with pytest.raises(rankmi.InputError, match="no rows"):
                parse_delimited(path, source, names)
            continue
        raw = parse_delimited(path, source, names)
        assert set(raw.names) == set(names)
        assert trim(zip(*map(to_cell_texts, raw.columns), strict=True)) == trim(rows), case.name


@pytest.mark.parametrize(
    ("file", "n_rows", "n_features", "label"),
    [
        ("timesData.csv", 2603, 8, "university_name"),
        ("world-happiness-report-2021.csv", 149, 13, "Country name"),
        ("rsf-2022.csv", 180, 6, "ISO"),
        ("fsi-2019.xlsx", 178, 12, "Country"),
        ("hdi-2022.xlsx", 195, 5, "Country"),
        ("universities-gbk.csv", 820, 4, "学校名称"),
        ("worldbank-science-and-technology-raw-2021.csv", 3458, 61, None),
    ],
)
def test_downloaded_files_are_read_without_editing(
    published_data, document, file, n_rows, n_features, label
):
    flags = ["--encoding", "gbk"] if "gbk" in file else []
    found = document("select", published_data / "ranking" / file, *flags)
    labels = [column["name"] for column in found["skipped"] if column["reason"] == "label"]
    assert (found["rows"], len(found["attributes"])) == (n_rows, n_features)
    assert labels == ([label] if label else [])


@pytest.mark.parametrize("name", TABLES)
def test_the_robust_method_selects_no_decoy(published_data, name):
    selected = rankmi.select(with_decoys(whole(name, published_data), 0), 5, "robust").selected
    assert not [column for column in selected if "decoy" in column]


def test_happiness_features_are_paired_with_their_near_duplicates(published_data):
    selection = rankmi.select(whole("World Happiness 2021", published_data), 5, "mrmr")
    explained = [name for name in selection.copies if name.startswith("Explained by")]
    assert len(explained) == 6
    for name in explained:
        (feature,) = selection.copies[name]
        assert name.endswith(feature[-10:]) and not {name, feature} <= set(selection.selected)


def test_the_independent_features_of_the_car_table_all_score_zero(published_data):
    prices = ["low", "med", "high", "vhigh"]
    order = {"buying": prices, "maint": prices, "doors": [2, 3, 4, "5more"], "safety": prices[:3]}
    table = rankmi.read_table(
        published_data / "ordinal" / "car.csv", order=order, exclude="persons"
    )
    assert np.all(rankmi.select(table, method="robust").scores == 0)


@pytest.mark.parametrize(
    ("command", "leader"),
    [
        (
            "ranking/timesData.csv --where year=2016 --higher-is-better research",
            "California Institute of Technology",
        ),
        (
            "index/freedom-by-year.csv --where year=2016 --higher-is-better pf_rol",
            "New Zealand",
        ),
        ("ranking/hdi-2022.xlsx --higher-is-better Life*", "Switzerland"),
        ("ranking/universities-gbk.csv --encoding gbk --lower-is-better 名次", "北京大学"),
        ("ranking/cwur.csv --where year=2015 --lower-is-better world_rank", "Harvard University"),
        ("ranking/fsi-2019.xlsx --lower-is-better Rank", "Yemen"),
    ],
)
def test_published_rankings_have_a_known_leader_in_the_top_three(
    published_data, run, command, leader
):
    file, *options = command.split()
    labels = run("rank", published_data / file, *options, "--format", "names").stdout.split("\n")
    assert leader in labels[:3]


def test_auto_selects_the_best_of_three_political_features(published_data):
    asem, columns = published_data / "index" / "asem.csv", ["IGOs", "Embs", "UNVote"]
    assert "IGOs" in rankmi.select(asem, "auto", "robust", columns=columns).selected


def test_world_bank_oecd_and_eurostat_downloads_are_read_in_one_call(published_data):
    def assert_same_table(found, expected):
        expected = expected.dropna(how="all").dropna(how="all", axis=1).rename_axis(columns=None)
        found = found.set_index(found.columns[0]).dropna(how="all").dropna(how="all", axis=1)
        pd.testing.assert_frame_equal(found, expected, check_like=True, check_dtype=False)

    folder, years = published_data / "ranking", [str(year) for year in range(2015, 2021)]
    (bank,), (oecd,), (eurostat,) = (list(folder.glob(f"{n}*")) for n in ("worldb", "oecd", "euro"))
    long = pd.read_csv(bank, skiprows=4).set_index(["Country Name", "Indicator Name"])
    latest = long[years].ffill(axis=1)["2020"].unstack()
    assert_same_table(
        rankmi.read_table(bank, pivot="Indicator Name", values=["201[5-9]", 2020]), latest
    )
    assert "pivot='Indicator Name'" in str(rankmi.select(bank).warnings)

    total = pd.read_csv(oecd).query("Inequality == 'Total'")
    options = {
        "pivot": "Indicator",
        "values": "Value",
        "id": "Country",
        "where": {"Inequality": "Total"},
    }
    assert_same_table(
        rankmi.read_table(oecd, **options),
        total.pivot(index="Country", columns="Indicator", values="Value"),
    )

    cells = pd.read_csv(eurostat, sep="\t", index_col=0, dtype=str).rename(columns=str.strip)
    assert_same_table(
        rankmi.read_table(eurostat),
        cells.apply(lambda column: column.str.extract(r"(\d+)")[0]).astype(float),
    )


def test_asem_equals_coinr_and_its_audit_finds_the_known_faults(published_data):
    data, framework, scores = (
        published_data / "index" / f"asem{n}.csv" for n in ("", "-framework", "-minmax-scores")
    )
    ranking = rankmi.rank(data, framework=framework, scale="minmax")
    expected = pd.read_csv(scores, index_col=0).loc[pd.read_csv(data)["uCode"]]
    np.testing.assert_allclose(ranking.group_scores[expected.columns], expected, atol=1e-9, rtol=0)
    flags = rankmi.audit(data, framework).attributes.set_index("name")["flags"]
    assert (
        "conflicts" in flags["TBTs"]
        and "misplaced" in flags["ForPort"]
        and flags["Ship"] == ["weak"]
    )


def test_the_published_weights_reproduce_the_times_ranking(published_data):
    table = rankmi.read_table(published_data / "ranking" / "timesData.csv", where={"year": 2016})
    names = ["teaching", "research", "citations", "international", "income"]
    framework = pd.DataFrame({"name": names, "direction": 1, "weight": [30, 30, 30, 7.5, 2.5]})
    ranking = rankmi.rank(table, framework=framework, scale="none", compare="total_score")
    assert ranking.comparison.spearman > 0.999
