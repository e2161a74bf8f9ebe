"""Each claim of an explanation, checked by a worked example or by scoring the rows again."""

import math

import answering
import naive
import numpy as np
import pandas as pd
import pytest
from random_index import random_index

import rankmi

SEEDS = range(30)


@pytest.fixture
def cases(edges):
    """The folder of small tables and frameworks whose results can be worked out on paper."""
    return edges / "explaining"


def case_arguments(cases, name, framework=None):
    """Return the command-line arguments for a table and its framework."""
    return cases / f"{name}.csv", "--framework", cases / f"{framework or name}-framework.csv"


def indicators_by_name(document):
    return {indicator["name"]: indicator for indicator in document["attributes"]}


def rank_random_index(seed):
    table, entries, options = random_index(seed)
    ranking = rankmi.rank(table, framework=pd.DataFrame(entries), min_coverage=0, **options)
    return table, entries, options, ranking


@pytest.mark.parametrize("seed", SEEDS)
def test_versus_terms_sum_to_the_score_difference_and_have_the_right_sign(seed):
    table, entries, options, ranking = rank_random_index(seed)
    normalised = naive.normalised_values(entries, table, options["scale"], options["fill"])
    scores = naive.scores(entries, table, **options)
    for row in range(0, 12, 2):
        explanation = ranking.explain(f"r{row}", f"r{row + 1}")
        differences = explanation.attributes.set_index("name")["difference"]
        assert differences.sum() == pytest.approx(scores[row] - scores[row + 1], abs=1e-9)
        for name, values in normalised.items():
            assert not differences[name] * (values[row] - values[row + 1]) < -1e-12


def test_versus_with_a_missing_value_matches_a_worked_example(cases, document, run):
    arguments = ("explain", *case_arguments(cases, "versus-gap"), "--row", "A", "--versus", "B")
    result = document(*arguments)
    indicators = indicators_by_name(result)
    press = indicators["press"]
    # This is the mean of the two weights times the difference in percentile. Both values are tied.
    assert press["difference"] == pytest.approx((0.5 + 0.25) / 2 * (-2 / 12))
    remainder = result["score"] - result["versus"]["score"] - press["difference"]
    assert indicators["poverty"]["difference"] == pytest.approx(remainder)
    assert (
        f"Missing values account for {remainder:+.4f} of"
        in run(*arguments, "--format", "table").stdout
    )


def test_versus_with_mixed_aggregates_matches_a_worked_example():
    table = pd.DataFrame({"a": [0.2, 0.4], "b": [0.6, 0.1], "c": [0.9, 1]}, ["P", "Q"])
    framework = pd.DataFrame({"name": [*"abc", "ab"], "group": ["ab", "ab", None, None]})
    framework = framework.assign(worst=[0, 0, 0, None], best=[1, 1, 1, None])
    framework["aggregate"] = [None, None, None, "mean"]
    explanation = rankmi.rank(table, framework=framework, aggregate="geometric").explain("P", "Q")
    group_term = 0.5 * math.log(0.4 / 0.25) * 0.1 / math.log(0.6 / 0.5)
    expected = {"a": group_term * -0.1 / 0.15, "b": group_term * 0.25 / 0.15, "c": 0.1 - group_term}
    differences = explanation.attributes.set_index("name")["difference"]
    assert differences.to_dict() == pytest.approx(expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_value_to_gain_a_place_is_the_nearest_that_improves_the_rank(seed):
    table, entries, options, ranking = rank_random_index(seed)
    scores = naive.scores(entries, table, **options)
    row = int(ranking.table["rank"].rank(method="first").sub(8).abs().argmin())
    is_ranked = ranking.table["rank"].notna().to_numpy()

    def improves_rank(name, value):
        changed = table.assign(**{name: table[name].mask(table.index == row, value)})
        new_scores = naive.scores(entries, changed, **options)
        is_ahead = (new_scores > new_scores[row] + 1e-12) & is_ranked
        return is_ahead.sum() < ((scores > scores[row] + 1e-12) & is_ranked).sum()

    for indicator in ranking.explain(f"r{row}").attributes.dropna(subset="value").itertuples():
        gain_value = indicator.to_gain_a_place
        column = table[indicator.name].dropna()
        if indicator.per and math.isnan(indicator.ratio):
            assert math.isnan(gain_value)
        elif math.isnan(gain_value):
            assert not any(improves_rank(indicator.name, value) for value in column)
        elif indicator.name == "e":
            assert gain_value % 1 == 0 and improves_rank("e", gain_value)
            assert not improves_rank("e", gain_value - np.sign(gain_value - indicator.value))
        else:
            assert improves_rank(indicator.name, gain_value)
            assert not improves_rank(
                indicator.name, indicator.value + 0.99 * (gain_value - indicator.value)
            )
            denominators = table[indicator.per] if indicator.per else pd.Series(1, table.index)
            ratios = table[indicator.name] / denominators
            is_within = ratios.min() - 1e-8 <= gain_value / denominators[row] <= ratios.max() + 1e-8
            assert indicator.out_of_reach != is_within


def test_values_beyond_the_observed_range_are_marked_out_of_reach(cases, document, run):
    arguments = ("explain", *case_arguments(cases, "to-gain"), "--row", "B", "--scale", "minmax")
    indicators = indicators_by_name(document(*arguments))
    assert [indicator["out_of_reach"] for indicator in indicators.values()] == [True] * 3
    assert [indicator["to_gain_a_place"] for indicator in indicators.values()] == [310, -1, 18]
    lines = run(*arguments, "--format", "table").stdout.splitlines()
    assert all(line.endswith("out of reach") for line in lines[3:6])


def test_a_divided_indicator_shows_its_ratio_and_denominator(cases, document, run):
    arguments = (
        "explain",
        *case_arguments(cases, "denominator"),
        "--row",
        "C",
        "--scale",
        "minmax",
    )
    indicators = indicators_by_name(document(*arguments))
    income = indicators["income"]
    assert (income["value"], income["per"], income["ratio"]) == (210, "pop", 7)
    assert indicators["pop"]["to_gain_a_place"] < 30 and indicators["pop"]["ratio"] is None
    shown = run(*arguments, "--format", "table").stdout
    assert shown.splitlines()[3].split()[:6] == ["income", "per", "pop", "↑", "7", "(210)"]
    assert "Divided by: pop 30" in shown


def test_the_displayed_value_is_rounded_towards_the_better_rank(cases, run):
    arguments = ("explain", *case_arguments(cases, "rounding"), "--row", "B", "--scale", "minmax")
    assert run(*arguments, "--format", "table").stdout.splitlines()[3].split()[-1] == "12.346"


def test_new_entrants_do_not_count_in_the_comparable_change(cases, run):
    ranking = answering.rank(cases / "entrants.csv", time="year")
    latest = ranking.to_frame().query("period == 2021").set_index("id")
    assert latest.loc["C", ["change", "comparable_change"]].tolist() == [-2, 1]
    shown = run(
        "rank", cases / "entrants.csv", "--time", "year", "--format=table", "--higher-is-better=x"
    ).stdout
    assert "Rose most: C +1\nFell most: B -1\n" in shown
    explanation = ranking.explain("C", since="2020")
    assert explanation.places == {"own": 1, "others": 0, "entries": -3}
    footnote = explanation._footnotes()[0]
    assert "Since 2020 it has lost 2 places: +1 from the change in its own score, +0" in footnote
    assert ranking.explain("B", since=2020).places == {"own": 0, "others": -1, "entries": -3}


@pytest.mark.parametrize("seed", range(8))
def test_the_parts_of_a_rank_change_match_their_definitions(seed):
    table, framework, options = random_index(seed, n_rows=36)
    table = table.assign(name=[f"r{n % 12}" for n in range(36)], year=np.repeat([1, 2, 3], 12))
    table = table.sample(28, random_state=seed).reset_index(drop=True)
    ranking = rankmi.rank(table, framework=pd.DataFrame(framework), time="year", **options)
    scores = table.assign(score=ranking.table["score"]).pivot(index="name", columns="year")["score"]

    def rank_among(score, others):
        return 1 + (others > score + 1e-12).sum()

    for name in scores.dropna(subset=[1, 3]).index:
        both = scores[[1, 3]].dropna().drop(name)
        old, new = scores.loc[name, [1, 3]]
        own = rank_among(old, both[1]) - rank_among(new, both[1])
        comparable = rank_among(old, both[1]) - rank_among(new, both[3])
        entries = rank_among(old, scores[1]) - rank_among(new, scores[3]) - comparable
        explanation = ranking.explain(name, since=1)
        assert explanation.places == {"own": own, "others": comparable - own, "entries": entries}
        assert explanation.attributes["difference"].sum() == pytest.approx(new - old)
        if 2 not in table.query("name == @name")["year"].values:
            assert ranking.table["comparable_change"][explanation._ranked_row.row] == comparable


@pytest.mark.parametrize("seed", range(12))
def test_dominance_holds_under_any_weights(seed):
    table, entries, options, ranking = rank_random_index(seed)
    normalised = pd.DataFrame(
        naive.normalised_values(entries, table, options["scale"]), table["name"]
    )
    rng = np.random.default_rng(seed)
    reweighted = [[entry | {"weight": rng.exponential()} for entry in entries] for _ in range(5)]
    simulated = [naive.scores(framework, table, **options) for framework in reweighted]
    scores = pd.DataFrame(simulated, columns=table["name"])
    for name in table["name"][:6]:
        explanation = ranking.explain(name)
        differences = (normalised - normalised.loc[name]).round(12)
        is_comparable = (normalised.isna() == normalised.loc[name].isna()).all(axis=1)
        for listed, sign in ((explanation.beaten_by, 1), (explanation.beats, -1)):
            dominates = (
                is_comparable
                & ~(sign * differences < 0).any(axis=1)
                & (sign * differences > 0).any(axis=1)
            )
            assert set(listed) == set(normalised.index[dominates])
            assert (sign * scores[listed].sub(scores[name], axis=0) >= -1e-12).all(axis=None)


def test_footnotes_use_titles_and_describe_dominance_and_the_interval(related):
    table = pd.DataFrame({"x": [9, 8, 7, 6, 5, 1], "y": [9, 8, 7, 6, 5, 2]}, list("ABCDEF"))
    framework = pd.DataFrame({"name": ["x", "y"], "direction": 1, "title": ["Ex", None]})
    explanation = rankmi.rank(table, framework=framework, intervals=5).explain("E")
    assert explanation._footnotes() == [
        "Held back by: y; Ex",
        "No choice of weights puts it ahead of A, B, C or 1 other, which are at least as good on "
        "every indicator and better on at least one.",
        "No choice of weights puts it behind F.",
        "Its 90% interval is rank 5 to 5.",
    ]
    assert explanation.to_dict()["rank_low"] == 5 and explanation.weak == ["y", "x"]


def test_a_new_row_gets_its_rank_among_the_rows_of_the_basis(cases, run, document, tmp_path):
    basis = tmp_path / "basis.json"
    run("rank", *case_arguments(cases, "entrants", "xy"), "--where", "year=2020", "--save", basis)
    arguments = (cases / "newcomer.csv", "--basis", basis)
    (row,) = document("rank", *arguments)["ranking"]
    assert (row["rank"], row["basis_rank"]) == (1, 3)
    shown = run("explain", *arguments, "--row", "worst", "--format", "table").stdout
    assert "would have had rank 3" in shown


def test_comparison_reads_published_ranks_with_ties_and_bands(cases, document):
    arguments = case_arguments(cases, "bands", "xy")
    result = document("rank", *arguments, "--compare", "world_rank")["comparison"]
    expected = pd.Series([1, 2, 2, 225.5, 225.5]).corr(pd.Series([1, 2, 3, 4, 5]), "spearman")
    assert (result["direction"], result["rows"]) == (-1, 5)
    assert result["spearman"] == pytest.approx(expected)
    table = pd.DataFrame({"x": [5, 4, 3, 2, 1], "y": [9, 7, 5, 3, 1]})
    table["rank"] = ["T-1", "3=", "9–1,000", "601", "1001+"]
    ranking = rankmi.rank(table, compare="rank", lower_is_better="rank")
    assert ranking.comparison.spearman == 1 and ranking.orientation.name == "rank"
    with pytest.raises(rankmi.InputError, match="holds 'Reporter'.*na_values=.*'Reporter'"):
        rankmi.rank(table.replace("601", "Reporter"), compare="rank", higher_is_better="x")


def test_a_compared_score_can_be_lower_is_better(cases, tmp_path):
    path = cases / "lower-score.csv"
    named = {"compare": "deprivation", "lower_is_better": "deprivation"}
    ranking = rankmi.rank(path, higher_is_better="x", **named)
    assert round(ranking.comparison.spearman, 2) == 0.78 and ranking.warnings == []
    ranking.save(tmp_path / "b.json")
    assert rankmi.rank(path, basis=tmp_path / "b.json", **named).comparison.spearman > 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"row": "C", "since": 2019}, "no period '2019' before 2021. The nearest period is '2020'"),
        ({"row": "N1", "since": 2020}, "It has no earlier period"),
        ({"row": "C", "since": 2020, "versus": "B"}, "not both"),
        ({"row": "n"}, "Did you mean 'N1' or 'N2'"),
        ({"row": "zzz"}, "The rows are 'A', 'B'"),
    ],
)
def test_an_unknown_row_or_period_is_refused_with_a_hint(cases, arguments, message):
    with pytest.raises(rankmi.InputError, match=message):
        answering.rank(cases / "entrants.csv", time="year").explain(**arguments)


@pytest.mark.parametrize("scale", ["percentile", "minmax", "zscore"])
@pytest.mark.parametrize("size", [1e-9, 1, 3e14, 1e17, 1e120])
def test_the_displayed_value_improves_the_rank_at_any_magnitude(related, write, run, scale, size):
    table = (related.iloc[:30, :3] + 5).round(3) * size
    options = {"higher_is_better": ["a", "b"], "lower_is_better": "c", "scale": scale}
    explanation = rankmi.rank(table, **options).explain(4)
    flags = ["--higher-is-better=[ab]", "--lower-is-better=c", f"--scale={scale}", "--row=4"]
    lines = run("explain", write(table.to_csv(index=False)), *flags, "--format=table").stdout
    shown = {line.split()[0]: line.split()[-1] for line in lines.splitlines()[3:6]}
    reachable = explanation.attributes.query("~out_of_reach").dropna(subset="to_gain_a_place")
    assert len(reachable)
    for name, gain_value in zip(reachable["name"], reachable["to_gain_a_place"], strict=True):
        for value in (gain_value, float(shown[name].replace(",", ""))):
            changed = table.assign(**{name: table[name].mask(table.index == 4, value)})
            assert rankmi.rank(changed, **options).table["rank"][4] < explanation.rank


def test_weak_indicators_have_lower_normalised_values_than_strong_ones():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform([70, 10, 30], [100, 60, 90], (60, 3)), columns=list("xyz"))
    framework = pd.DataFrame({"name": list("xyz"), "worst": 0, "best": 100})
    ranking = rankmi.rank(table, framework=framework)
    for row in range(0, 60, 3):
        explanation = ranking.explain(row)
        normalised = table.loc[row]  # with goalposts of 0 and 100, these are in percent
        assert (
            normalised.idxmax() not in explanation.weak
            and normalised.idxmin() not in explanation.strong
        )
        for strong in explanation.strong:
            assert all(normalised[strong] > normalised[weak] for weak in explanation.weak)
        assert explanation.strong or explanation.weak
