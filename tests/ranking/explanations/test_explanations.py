"""Every claim of an explanation, carried out."""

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
    return edges / "explaining"


def call(cases, name, framework=None):
    return cases / f"{name}.csv", "--framework", cases / f"{framework or name}-framework.csv"


def by_name(document):
    return {one["name"]: one for one in document["attributes"]}


def ranked(seed, **more):
    table, lines, options = random_index(seed)
    ranking = rankmi.rank(table, framework=pd.DataFrame(lines), min_coverage=0, **options, **more)
    return table, lines, options, ranking


@pytest.mark.parametrize("seed", SEEDS)
def test_versus_terms_sum_to_the_score_difference_and_have_the_right_sign(seed):
    table, lines, options, ranking = ranked(seed)
    standings = naive.standings(lines, table, options["scale"], options["fill"])
    scores = naive.scores(lines, table, **options)
    for row in range(0, 12, 2):
        parts = ranking.explain(f"r{row}", f"r{row + 1}").attributes.set_index("name")["difference"]
        assert parts.sum() == pytest.approx(scores[row] - scores[row + 1], abs=1e-9)
        for name, values in standings.items():
            assert not parts[name] * (values[row] - values[row + 1]) < -1e-12


def test_versus_with_a_missing_value_matches_a_worked_example(cases, document, run):
    given = ("explain", *call(cases, "versus-gap"), "--row", "A", "--versus", "B")
    result = document(*given)
    parts = by_name(result)
    press = parts["press"]
    assert press["difference"] == pytest.approx(
        (0.5 + 0.25) / 2 * (-2 / 12)
    )  # both values are tied
    rest = result["score"] - result["versus"]["score"] - press["difference"]
    assert parts["poverty"]["difference"] == pytest.approx(rest)
    assert f"Gaps make {rest:+.4f} of" in run(*given, "--format", "table").stdout


def test_versus_with_mixed_aggregates_matches_a_worked_example():
    table = pd.DataFrame({"a": [0.2, 0.4], "b": [0.6, 0.1], "c": [0.9, 1]}, ["P", "Q"])
    framework = pd.DataFrame({"name": [*"abc", "ab"], "group": ["ab", "ab", None, None]})
    framework = framework.assign(worst=[0, 0, 0, None], best=[1, 1, 1, None])
    framework["aggregate"] = [None, None, None, "mean"]
    explanation = rankmi.rank(table, framework=framework, aggregate="geometric").explain("P", "Q")
    of_ab = 0.5 * math.log(0.4 / 0.25) * 0.1 / math.log(0.6 / 0.5)
    expected = {"a": of_ab * -0.1 / 0.15, "b": of_ab * 0.25 / 0.15, "c": 0.1 - of_ab}
    assert explanation.attributes.set_index("name")["difference"].to_dict() == pytest.approx(
        expected
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_the_value_to_gain_a_place_is_the_nearest_that_improves_the_rank(seed):
    table, lines, options, ranking = ranked(seed)
    scores = naive.scores(lines, table, **options)
    row = int(ranking.table["rank"].rank(method="first").sub(8).abs().argmin())
    is_ranked = ranking.table["rank"].notna().to_numpy()

    def gains(name, value):
        changed = table.assign(**{name: table[name].mask(table.index == row, value)})
        now = naive.scores(lines, changed, **options)
        ahead = (now > now[row] + 1e-12) & is_ranked
        return ahead.sum() < ((scores > scores[row] + 1e-12) & is_ranked).sum()

    for line in ranking.explain(f"r{row}").attributes.dropna(subset="value").itertuples():
        goal = line.to_gain_a_place
        column = table[line.name].dropna()
        if line.per and math.isnan(line.ratio):
            assert math.isnan(goal)
        elif math.isnan(goal):
            assert not any(gains(line.name, value) for value in column)
        elif line.name == "e":
            assert goal % 1 == 0 and gains("e", goal)
            assert not gains("e", goal - np.sign(goal - line.value))
        else:
            assert gains(line.name, goal)
            assert not gains(line.name, line.value + 0.99 * (goal - line.value))
            by = table[line.per] if line.per else pd.Series(1, table.index)
            ratios = table[line.name] / by
            is_within = ratios.min() - 1e-8 <= goal / by[row] <= ratios.max() + 1e-8
            assert line.out_of_reach != is_within


def test_values_beyond_the_observed_range_are_marked_out_of_reach(cases, document, run):
    given = ("explain", *call(cases, "to-gain"), "--row", "B", "--scale", "minmax")
    goals = by_name(document(*given))
    assert [one["out_of_reach"] for one in goals.values()] == [True] * 3
    assert [one["to_gain_a_place"] for one in goals.values()] == [310, -1, 18]
    lines = run(*given, "--format", "table").stdout.splitlines()
    assert all(line.endswith("out of reach") for line in lines[3:6])


def test_a_divided_indicator_shows_its_ratio_and_denominator(cases, document, run):
    given = ("explain", *call(cases, "denominator"), "--row", "C", "--scale", "minmax")
    goals = by_name(document(*given))
    assert (goals["income"]["value"], goals["income"]["per"], goals["income"]["ratio"]) == (
        210,
        "pop",
        7,
    )
    assert goals["pop"]["to_gain_a_place"] < 30 and goals["pop"]["ratio"] is None
    shown = run(*given, "--format", "table").stdout
    assert shown.splitlines()[3].split()[:6] == ["income", "per", "pop", "↑", "7", "(210)"]
    assert "Divided by: pop 30" in shown


def test_the_displayed_value_is_rounded_towards_the_better_rank(cases, run):
    given = ("explain", *call(cases, "rounding"), "--row", "B", "--scale", "minmax")
    assert run(*given, "--format", "table").stdout.splitlines()[3].split()[-1] == "12.346"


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
    assert (
        "Since 2020 it has lost 2 places: +1 by its own change, +0" in explanation._footnotes()[0]
    )
    assert ranking.explain("B", since=2020).places == {"own": 0, "others": -1, "entries": -3}


@pytest.mark.parametrize("seed", range(8))
def test_the_parts_of_a_rank_change_match_their_definitions(seed):
    table, lines, options = random_index(seed, rows=36)
    table = table.assign(name=[f"r{n % 12}" for n in range(36)], year=np.repeat([1, 2, 3], 12))
    table = table.sample(28, random_state=seed).reset_index(drop=True)
    ranking = rankmi.rank(table, framework=pd.DataFrame(lines), time="year", **options)
    scores = table.assign(score=ranking.table["score"]).pivot(index="name", columns="year")["score"]

    def place(score, among):
        return 1 + (among > score + 1e-12).sum()

    for name in scores.dropna(subset=[1, 3]).index:
        both = scores[[1, 3]].dropna().drop(name)
        old, new = scores.loc[name, [1, 3]]
        own = place(old, both[1]) - place(new, both[1])
        comparable = place(old, both[1]) - place(new, both[3])
        entries = place(old, scores[1]) - place(new, scores[3]) - comparable
        explanation = ranking.explain(name, since=1)
        assert explanation.places == {"own": own, "others": comparable - own, "entries": entries}
        assert explanation.attributes["difference"].sum() == pytest.approx(new - old)
        if 2 not in table.query("name == @name")["year"].values:
            assert ranking.table["comparable_change"][explanation._ranked_row.row] == comparable


@pytest.mark.parametrize("seed", range(12))
def test_dominance_holds_under_any_weights(seed):
    table, lines, options, ranking = ranked(seed)
    standings = pd.DataFrame(naive.standings(lines, table, options["scale"]), table["name"])
    random = np.random.default_rng(seed)
    draws = [[line | {"weight": random.exponential()} for line in lines] for _ in range(5)]
    scores = pd.DataFrame([naive.scores(d, table, **options) for d in draws], columns=table["name"])
    for name in table["name"][:6]:
        explanation = ranking.explain(name)
        lead = (standings - standings.loc[name]).round(12)
        alike = (standings.isna() == standings.loc[name].isna()).all(axis=1)
        for found, sign in ((explanation.beaten_by, 1), (explanation.beats, -1)):
            dominates = alike & ~(sign * lead < 0).any(axis=1) & (sign * lead > 0).any(axis=1)
            assert set(found) == set(standings.index[dominates])
            assert (sign * scores[found].sub(scores[name], axis=0) >= -1e-12).all(axis=None)


def test_footnotes_use_titles_and_describe_dominance_and_the_interval(related):
    table = pd.DataFrame({"x": [9, 8, 7, 6, 5, 1], "y": [9, 8, 7, 6, 5, 2]}, list("ABCDEF"))
    framework = pd.DataFrame({"name": ["x", "y"], "direction": 1, "title": ["Ex", None]})
    explanation = rankmi.rank(table, framework=framework, intervals=5).explain("E")
    assert explanation._footnotes() == [
        "Held back by: y; Ex",
        "No choice of weights puts it ahead of A, B, C or 1 other: each stands at least as high on "
        "everything, and higher on something.",
        "No choice of weights puts it behind F.",
        "Its 90% interval is rank 5 to 5.",
    ]
    assert explanation.to_dict()["rank_low"] == 5 and explanation.weak == ["y", "x"]


def test_a_new_row_gets_its_rank_among_the_rows_of_the_basis(cases, run, document, tmp_path):
    basis = tmp_path / "basis.json"
    run("rank", *call(cases, "entrants", "xy"), "--where", "year=2020", "--save", basis)
    given = (cases / "newcomer.csv", "--basis", basis)
    (row,) = document("rank", *given)["ranking"]
    assert (row["rank"], row["basis_rank"]) == (1, 3)
    assert (
        "would have had rank 3"
        in run("explain", *given, "--row", "worst", "--format", "table").stdout
    )


def test_comparison_reads_published_ranks_with_ties_and_bands(cases, document):
    result = document("rank", *call(cases, "bands", "xy"), "--compare", "world_rank")["comparison"]
    expected = pd.Series([1, 2, 2, 225.5, 225.5]).corr(pd.Series([1, 2, 3, 4, 5]), "spearman")
    assert (result["direction"], result["rows"]) == (-1, 5)
    assert result["spearman"] == pytest.approx(expected)
    table = pd.DataFrame({"x": [5, 4, 3, 2, 1], "y": [9, 7, 5, 3, 1]})
    table["rank"] = ["T-1", "3=", "9–1,000", "601", "1001+"]
    ranking = rankmi.rank(table, compare="rank")
    assert ranking.comparison.spearman == 1 and ranking.orientation.reason == "rank"
    with pytest.raises(rankmi.InputError, match="has 'Reporter'.*na_values='Reporter'"):
        rankmi.rank(table.replace("601", "Reporter"), compare="rank")


def test_a_compared_score_can_be_lower_is_better(cases, tmp_path):
    path = cases / "lower-score.csv"
    named = {"compare": "deprivation", "lower_is_better": "deprivation"}
    ranking = rankmi.rank(path, higher_is_better="x", **named)
    assert round(ranking.comparison.spearman, 2) == 0.78 and ranking.warnings == []
    ranking.save(tmp_path / "b.json")
    assert rankmi.rank(path, basis=tmp_path / "b.json", **named).comparison.spearman > 0


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"row": "C", "since": 2019}, "no period '2019' before 2021. The nearest: '2020'"),
        ({"row": "N1", "since": 2020}, "It has none"),
        ({"row": "C", "since": 2020, "versus": "B"}, "not both"),
        ({"row": "n"}, "Did you mean 'N1' or 'N2'"),
        ({"row": "zzz"}, "Rows: 'A', 'B'"),
    ],
)
def test_an_unknown_row_or_period_is_refused_with_a_hint(cases, asked, words):
    with pytest.raises(rankmi.InputError, match=words):
        answering.rank(cases / "entrants.csv", time="year").explain(**asked)


@pytest.mark.parametrize("scale", ["percentile", "minmax", "zscore"])
@pytest.mark.parametrize("size", [1e-9, 1, 3e14, 1e17, 1e120])
def test_the_displayed_value_improves_the_rank_at_any_magnitude(related, write, run, scale, size):
    table = (related.iloc[:30, :3] + 5).round(3) * size
    options = {"higher_is_better": ["a", "b"], "lower_is_better": "c", "scale": scale}
    explanation = rankmi.rank(table, **options).explain(4)
    flags = ["--higher-is-better=[ab]", "--lower-is-better=c", f"--scale={scale}", "--row=4"]
    lines = run("explain", write(table.to_csv(index=False)), *flags, "--format=table").stdout
    shown = {line.split()[0]: line.split()[-1] for line in lines.splitlines()[3:6]}
    goals = explanation.attributes.query("~out_of_reach").dropna(subset="to_gain_a_place")
    assert len(goals)
    for name, goal in zip(goals["name"], goals["to_gain_a_place"], strict=True):
        for value in (goal, float(shown[name].replace(",", ""))):
            changed = table.assign(**{name: table[name].mask(table.index == 4, value)})
            assert rankmi.rank(changed, **options).table["rank"][4] < explanation.rank


def test_weak_indicators_have_lower_normalised_values_than_strong_ones():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.uniform([70, 10, 30], [100, 60, 90], (60, 3)), columns=list("xyz"))
    framework = pd.DataFrame({"name": list("xyz"), "worst": 0, "best": 100})
    ranking = rankmi.rank(table, framework=framework)
    for row in range(0, 60, 3):
        found, standings = ranking.explain(row), table.loc[row]
        assert standings.idxmax() not in found.weak and standings.idxmin() not in found.strong
        assert all(standings[s] > standings[w] for s in found.strong for w in found.weak)
        assert found.strong or found.weak
