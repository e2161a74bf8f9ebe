"""Ranking by a framework: its scores, its options, its errors and its audit."""

import answering
import numpy as np
import pandas as pd
import pytest

import rankmi

FRAMEWORK = """name,group,direction,weight,per
a,first,higher,2,
b,first,lower,,size
c,second,1,,
d,second,1,3,
x,,-1,0.5,
first,both,,3,
second,both,,1,
"""


@pytest.fixture
def table(related):
    incomplete = related.mask(np.random.default_rng(0).random(related.shape) < 0.1)
    return incomplete.assign(size=np.arange(120) % 7 + 1, name=[f"n{i}" for i in range(120)])


@pytest.fixture
def framework(write):
    """Write a framework to a file, and return its path."""
    return lambda text=FRAMEWORK: write(text, "framework.csv")


def score_by_hand(table, scale, aggregate, fill):
    """Return the normalised values, group scores and scores of FRAMEWORK, from the definitions."""
    values = table[list("abcdx")].assign(b=table["b"] / table["size"]) * [1, -1, 1, 1, -1]
    normalised = {
        "percentile": (values.rank() - 0.5) / values.count(),
        "minmax": (values - values.min()) / (values.max() - values.min()),
        "zscore": (values - values.mean()) / values.std(),
        "none": values,
    }[scale]
    normalised = normalised.fillna(
        {"none": {}, "median": normalised.median(), "worst": normalised.min()}[fill]
    )

    def mean(**weights):
        parts = normalised[list(weights)]
        shares = parts.notna() * pd.Series(weights)
        shares = shares.div(shares.sum(axis=1), axis=0)
        if aggregate == "mean":
            return (parts * shares).sum(axis=1, min_count=1)
        return (parts**shares).where(parts.notna()).prod(axis=1, min_count=1)

    normalised = normalised.assign(first=mean(a=2, b=1), second=mean(c=1, d=3))
    normalised = normalised.assign(both=mean(first=3, second=1))
    return normalised.assign(score=mean(both=1, x=0.5))


@pytest.mark.parametrize("fill", ["none", "median", "worst"])
@pytest.mark.parametrize(
    ("scale", "aggregate"),
    [(s, "mean") for s in ("percentile", "minmax", "zscore", "none")]
    + [("percentile", "geometric"), ("minmax", "geometric")],
)
def test_scores_are_nested_weighted_means(table, framework, scale, aggregate, fill):
    rules = {"scale": scale, "aggregate": aggregate, "fill": fill}
    ranking = rankmi.rank(table, framework=framework(), **rules)
    expected = score_by_hand(table, **rules)
    coverage = table[list("abcdx")].notna().astype(float) @ np.array([8, 4, 1, 3, 8]) / 24
    np.testing.assert_allclose(ranking.table["coverage"], coverage)
    np.testing.assert_allclose(
        ranking.table["score"], expected["score"].where(coverage > 0.499), atol=1e-12
    )
    np.testing.assert_allclose(
        ranking.group_scores, expected[["first", "second", "both"]], atol=1e-12
    )
    combine = ranking.contributions.sum if aggregate == "mean" else ranking.contributions.prod
    combined = combine(axis=1, min_count=1)
    np.testing.assert_allclose(combined, ranking.table["score"], atol=1e-12)
    assert ranking.skipped == {"y": "excluded", "size": "excluded", "name": "label"}


def test_rows_below_min_coverage_are_not_ranked(table):
    for min_coverage in (0, 0.9, 1):
        ranks = answering.rank(table, min_coverage=min_coverage).table
        assert list(ranks["rank"].notna()) == list(ranks["coverage"] >= min_coverage)


def test_frames_coinr_tables_workbooks_and_untidy_csv_give_the_same_ranking(
    table, framework, tmp_path
):
    frame = pd.read_csv(framework())
    expected = rankmi.rank(table, framework=framework()).table
    coinr = frame.set_axis(["iCode", "Parent", "Direction", "Weight", "Denominator"], axis=1)
    coinr = pd.concat(
        [coinr.assign(Type="Indicator"), pd.DataFrame({"iCode": ["size"], "Type": "Denominator"})]
    )
    coinr.to_excel(tmp_path / "f.xlsx", index=False)
    untidy = "My index\n\n" + frame.to_csv(index=False, sep=";", decimal=",").upper() + ";;;;\n"
    for given in (frame, coinr, tmp_path / "f.xlsx", framework(untidy)):
        assert rankmi.rank(table, framework=given).table.equals(expected)


def test_a_blank_direction_is_inferred_from_its_group(table, framework):
    with pytest.warns(rankmi.DataWarning, match="no direction for 'b'.*higher"):
        ranking = rankmi.rank(table, framework=framework("name,direction\na,lower\nb,\nc,\n"))
    assert (
        ranking.directions.to_dict() == {"a": -1, "b": 1, "c": -1}
        and not ranking.orientation.assumed
    )
    for lines in ("a,\nb,\n", "a,lower\nc,\nx,\n"):
        with pytest.raises(rankmi.InputError, match="gives no direction for '[ax]'"):
            rankmi.rank(table, framework=framework("name,direction\n" + lines))


def test_options_override_a_frameworks_indicators_weights_and_directions(table, framework):
    ranking = rankmi.rank(
        table, framework=framework(), exclude=["c", "d"], weight={"x": 1}, higher_is_better="x"
    )
    assert ranking.weights.to_dict() == pytest.approx({"x": 1 / 2, "a": 1 / 3, "b": 1 / 6})
    assert ranking.directions["x"] == 1 and list(ranking.group_scores) == ["first", "both"]
    with pytest.raises(rankmi.InputError, match="k= cannot go with a framework"):
        rankmi.rank(table, 3, framework=framework())


def test_the_file_written_by_groups_is_a_valid_framework(table, write, run, document, tmp_path):
    path = write(table.drop(columns="size").rename(columns={"a": "=a"}).to_csv(index=False))
    run("groups", path, "--higher-is-better=c", "--write", tmp_path / "f.csv")
    ranking = document("rank", path, "--framework", tmp_path / "f.csv")
    assert {record["name"] for record in ranking["attributes"]} == {"=a", "b", "c", "d"}
    assert list(ranking["ranking"][0]["groups"].values()) == [ranking["ranking"][0]["score"]]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("both,first,,,", "line \\d .*cycle"),
        ("y,y,,,", "line 9 .*cycle"),
        ("a,second,,,", "line 9 .*'a' is repeated from line 2"),
        ("A,second,,,", "line 9 .*'a' is repeated from line 2"),
        ("third,both,,,", "line 9 .*'third' is unknown.*needs a member"),
        ("y,,,,sise", "line 9 .*Did you mean 'size'"),
        ("y,,,-1,", "line 9 .*0 or more"),
        ("y,,,much,", "line 9 .*'much'"),
        ("y,,up,,", "line 9 .*'up'"),
        (",first,,,", "line 9 .*blank"),
        ("name,,,,", "line 9 .*not numbers"),
    ],
)
def test_an_error_in_a_framework_names_its_line(table, framework, line, message):
    with pytest.raises(rankmi.InputError, match=message):
        rankmi.rank(table, framework=framework(FRAMEWORK + line))


@pytest.mark.parametrize(
    ("column", "value", "options", "message"),
    [
        ("size", 0, {}, "'size' is 0 in 'n5'"),
        ("c", np.inf, {"scale": "minmax"}, "'c' is inf for 'n5'"),
        ("c", 1, {"scale": "zscore", "aggregate": "geometric"}, "'a' gives 'n\\d' a negative"),
    ],
)
def test_an_error_names_the_value_that_cannot_be_scored(
    table, framework, column, value, options, message
):
    table = table[["name", *table.columns[:-1]]]
    table.loc[5, column] = value
    with pytest.raises(rankmi.InputError, match=message):
        rankmi.rank(table, framework=framework(), **options)


def test_zeros_under_the_geometric_mean_get_a_warning(related):
    with pytest.warns(rankmi.DataWarning, match="geometric mean is 0 for 2 rows"):
        answering.rank(related[["a", "x"]], scale="minmax", aggregate="geometric")


def test_audit_statistics_match_their_definitions(table, framework):
    audit = rankmi.audit(table, framework())
    statistics = audit.attributes.set_index("name")
    normalised = score_by_hand(table, "percentile", "mean", "none")
    assert statistics["fit"]["c"] == pytest.approx(table["c"].corr(table["d"], "spearman"))
    assert list(statistics["weight"]) == pytest.approx(np.array([8, 4, 1, 3, 8]) / 24)
    ranks = [
        rankmi.rank(table, framework=framework(), weight=weight).table["rank"]
        for weight in ({}, {"d": 0})
    ]
    assert statistics["influence"]["d"] == pytest.approx(
        (ranks[0] - ranks[1]).abs().mean(), rel=0.1
    )
    mean = (normalised[list("abcd")].corr("spearman").sum().sum() - 4) / 12
    assert audit.groups["reliability"][2] == pytest.approx(4 * mean / (1 + 3 * mean))


def test_audit_rank_and_explain_show_a_framework_in_the_terminal(table, framework, write, run):
    given = [write(table.to_csv(index=False)), "--framework", framework(), "--format", "table"]
    assert run("audit", *given).stdout.startswith(("What to look at", "The data support"))
    assert " both" in run("rank", *given).stdout
    assert "Group scores: first" in run("explain", *given, "--row", "N3", "--versus", "n4").stdout


def test_a_dropped_row_stays_in_the_table_without_a_score(table, framework):
    dropped = rankmi.rank(table, framework=framework(), missing="drop").table["score"]
    complete = rankmi.rank(table.dropna(subset=list("abcdx")), framework=framework()).table["score"]
    assert len(dropped) == 120 and dropped.dropna().tolist() == complete.tolist()


def test_a_direction_is_sure_if_the_rest_of_its_group_confirms_it(related):
    ranking = rankmi.rank(related, framework=pd.DataFrame({"name": list("acx"), "direction": 1}))
    sure = {record["name"]: record["direction_sure"] for record in ranking.to_dict()["attributes"]}
    assert sure == {"a": True, "c": True, "x": False}


def test_a_framework_whose_effective_weights_are_all_zero_is_an_error(table, framework):
    with pytest.raises(rankmi.InputError, match="Every weight in the framework is 0"):
        rankmi.rank(table, framework=framework("name,group,direction,weight\na,g,1,1\ng,,,0\n"))


def test_the_tie_tolerance_of_unscaled_values_is_relative():
    lines = pd.DataFrame({"name": ["x"], "direction": 1})
    tiny = pd.DataFrame({"x": [1e-15, 3e-15, 2e-15]})
    assert rankmi.rank(tiny, framework=lines, scale="none").table["rank"].tolist() == [3, 1, 2]


def test_a_non_numeric_cell_is_an_error_only_in_a_column_of_the_framework(table, framework, write):
    def with_text_cell(column):
        cells = table[column].astype(object).mask(table.index == 3, "oops")
        return write(table.assign(**{column: cells}).to_csv(index=False))

    assert rankmi.rank(with_text_cell("y"), framework=framework()).rows == 120
    with pytest.raises(rankmi.InputError, match="line 5, column 'a', 'oops' is not a number"):
        rankmi.rank(with_text_cell("a"), framework=framework())
