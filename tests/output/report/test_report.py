"""The report's headline, its size, its privacy, and the command that reproduces it."""

import base64
import html
import io
import math
import re
import shlex

import answering
import numpy as np
import pandas as pd
import pytest
from report_text import headline_text, section_text, visible_text

from rankmi.output.report import sliders


def test_the_headline_names_the_largest_weights_and_the_anchor(page, related):
    text = visible_text(page(related, weight={"b": 0, "x": 5}).split("<nav")[0])
    heaviest = answering.rank(related, "auto", weight={"b": 0, "x": 5}).weights
    assert f"the most weight to x (weight {heaviest['x']:.0%}), {heaviest.index[1]} (" in text
    assert " b (" not in text and "The author said that a higher value of c belongs" in text
    assert "6 indicators of equal weight" in visible_text(page(related, weight={"*": 1}))


def test_each_unused_column_is_listed_with_its_reason(page, related):
    table = related.assign(
        kind="big", same=1, secret=related["y"], name=[f"n{i}" for i in range(120)]
    )
    text = section_text(page(table, exclude="secret", weight={"b": 0}), "attributes")
    for reason in (
        "kind, because it holds text",
        "same, because its values never differ",
        "The author left out 1 column",
        "no weight to b",
        "x and y, because they do not rise and fall",
        "The names come from name.",
    ):
        assert reason in text


def test_leave_one_out_rank_shifts_equal_those_of_a_zero_weight(page, related):
    ranks = [
        answering.rank(related, "auto", weight=weight).table["rank"] for weight in ({}, {"b": 0})
    ]
    moves = (ranks[0] - ranks[1]).abs()
    assert f"b largest move: {moves.max()} places{moves.mean():.1f}" in section_text(
        page(related), "certainty"
    )


@pytest.mark.parametrize(
    "options",
    [
        "--where year=2020 --lower-is-better b --seed 3 --weight a=2.5 --compare y --sep ,",
        "--time year --framework f.csv --scale minmax --fill worst --vary weights --intervals 9",
        "-k all --time year --higher-is-better *",
        "--basis b.json --time year",
        "-k 2 --method mrmr --target d --lower-is-better d --time year",
    ],
)
def test_the_command_on_the_page_reproduces_its_ranking(
    run, write, related, tmp_path, monkeypatch, options
):
    monkeypatch.chdir(tmp_path)
    table = related.assign(
        name=[f"n{i % 60}" for i in range(120)], year=np.repeat([2020, 2021], 60)
    )
    path = write(table.mask(table == table["a"][3]).to_csv(index=False), "my table.csv")
    write("name,group,direction\na,g,1\nb,g,-1\nc,,1\n", "f.csv")
    run("rank", path, "--save", "b.json", "--time=year", "--higher-is-better=a")
    run("report", path, "-o", "r.html", *options.split())
    markup = (tmp_path / "r.html").read_text("utf-8")
    command = shlex.split(html.unescape(re.search('id="command">(.*?)<', markup)[1]))
    saved = pd.read_csv(io.BytesIO(base64.b64decode(re.search('base64,(.*?)"', markup)[1])))
    reproduced = pd.read_csv(io.StringIO(run(*command[1:], "--format", "csv").stdout))
    reproduced["score"] = [round(score, 3) for score in reproduced["score"]]
    columns = ["Name", "Rank", "Score", "Likely range from", "Likely range to"]
    assert saved[columns].equals(
        reproduced[["id", "rank", "score", "rank_low", "rank_high"]].set_axis(columns, axis=1)
    )
    body = visible_text(markup.split('<section id="making">')[0])
    assert "--" not in body and str(tmp_path) not in markup
    assert ("only the data where year is 2020" in body) == ("--where" in options)
    assert ("The data run from 2020 to 2021" in body) == ("--time" in options)
    assert ("How well the indicators fit together" in body) == ("--framework" in options)


def test_a_report_from_a_frame_shows_a_python_call(page, related):
    call = html.unescape(
        re.search('id="command">(.*?)<', page(related, higher_is_better="a", command="mine()"))[1]
    )
    assert call == "rankmi.rank(data, higher_is_better=['a'], intervals=5)"


@pytest.mark.parametrize(
    ("n_rows", "n_columns", "max_bytes"), [(800, 12, 2.5e6), (5_000, 40, 6e6), (5_100, 10, 6e6)]
)
def test_up_to_five_thousand_rows_are_shown_within_the_size_budget(
    page, n_rows, n_columns, max_bytes
):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        1e4 * (rng.normal(size=(n_rows, n_columns)) + rng.normal(size=(n_rows, 1)))
    )
    table = table.add_prefix("a rather long indicator ").assign(
        name=[f"University of {i:,}" for i in range(n_rows)]
    )
    markup = page(table, k=None)
    assert (
        markup.count("<details><summary>") == min(n_rows, 5_000)
        and len(markup.encode()) < max_bytes
    )
    assert ("leaves out the 100 below them" in markup) == (n_rows > 5_000)


def test_the_page_does_not_name_what_the_author_left_out(run, related, write, tmp_path):
    table = related.assign(name=[f"n{i}" for i in range(120)], salary_rank=related["b"].rank())
    path = write(table.replace({"n5": "Vandal", "n6": "Goth"}).to_csv(index=False))
    flags = ["--exclude=salary_rank", "--where-not=name=Vandal", "--drop-rows", write("Goth", "d")]
    flags.append("--lower-is-better=salary_rank")
    stderr = run("report", path, "-o", tmp_path / "r.html", "--intervals=2", *flags).stderr
    markup = (tmp_path / "r.html").read_text("utf-8")
    assert not any(word in markup for word in ("salary", "Vandal", "Goth", "exactly the same"))
    assert "out 1 column" in visible_text(markup) and "left out 2 rows" in visible_text(markup)
    assert "--exclude salary_rank" in stderr and "--where-not name=Vandal" in stderr


TOWNS = pd.DataFrame(
    {
        "town": list("ABCDEF"),
        "pay": [10.0, 40, 90, 160, 250, 360],
        "jobs": [1.0, 3, 2, 5, 4, 6],
        "crime": [9.0, 8, 7, 2, 3, 1],
        "pop": [1, 2, 3, 4, 5, 6],
    }
)
FRAMEWORK = """name,title,unit,group,direction,weight,per
pay,Earnings,euros,econ,higher,3,pop
jobs,Vacancies,,econ,higher,1,
crime,Offences,,safe,lower,1,
econ,Economy,,all,,3,
safe,Safety,,all,,1,
all,Good Towns,,,,,
"""


@pytest.fixture
def framework_page(page, write):
    """Return a function that gives the HTML report of a table under a framework."""

    def make_page(table=TOWNS, text=FRAMEWORK, **options):
        return page(write(table.to_csv(index=False)), framework=write(text, "f.csv"), **options)

    return make_page


def test_a_report_from_a_framework_uses_its_titles(framework_page):
    markup = framework_page()
    assert "<title>Good Towns</title>" in markup and "<h1>Good Towns</h1>" in markup
    assert "<h1>&lt;Mine&gt;</h1>" in framework_page(title="<Mine>")
    assert headline_text(markup) == (
        "F comes first of the 6 entries ranked, followed by E and D. Those at the top tend to have "
        "higher values of Earnings per pop and Vacancies, and lower values of Offences. This "
        "ranking combines 3 indicators: Earnings per pop (weight 56%), Offences (weight 25%) and "
        "Vacancies (weight 19%). Its parts are Economy (weight 75%) and Safety (weight 25%)."
    )
    assert (
        "Safetyweight 25.0% Offences A lower value moves an entry up the list. weight 25.0%"
    ) in section_text(markup, "attributes")
    assert "Earnings per pop euros per pop. A higher value" in section_text(markup, "attributes")
    assert (
        "Economy 92Earnings per pop higher moves it up the list60 euros per pop92"
        in visible_text(markup)
    )
    assert "up the list: Earnings per pop (high); Offences (low)" in visible_text(markup)
    provenance = section_text(markup, "making")
    assert "rankmi rank table.csv --framework f.csv" in provenance and "Li, Zhang" not in provenance


def test_the_headline_does_not_single_out_one_of_several_equal_weights(page, related):
    def headline_with(**weight):
        return headline_text(page(related, k=None, weight={"*": 1} | weight))

    assert "the most weight to a (weight 29%). The author" in headline_with(a=2)
    assert "6 indicators, none with a weight above 20%." in headline_with(x=0.5, y=0.5)


@pytest.mark.parametrize(
    ("values", "sentence"),
    [
        ([3, 3, 2, 1, 0], "A and B share first place among the 5 entries ranked."),
        ([3, 3, 3, 3, 0], "4 of the 5 entries ranked share first place, among them A, B and C."),
    ],
)
def test_the_headline_reports_a_tie_for_first_rank(page, values, sentence):
    table = pd.DataFrame({"x": values}, list("ABCDE"))
    text = headline_text(page(table, framework=pd.DataFrame({"name": ["x"], "direction": 1})))
    assert text.startswith(sentence) and text.endswith("This ranking uses x alone.")


def test_the_headline_warns_of_indicators_that_conflict_with_their_group(framework_page):
    assert "Take care" not in framework_page()
    assert "Vacancies pull against" in headline_text(
        framework_page(TOWNS.assign(jobs=-TOWNS["jobs"]))
    )


def test_the_report_shows_rank_changes_from_the_first_period_to_the_last(page, edges):
    markup = page(edges / "explaining/entrants.csv", time="year", k=None)
    assert "C (1 place, from rank 3 to 2) moved furthest up" in headline_text(markup)
    assert "From 2020 to 2021 it moved down 4 places, from rank 2 to 6." in visible_text(markup)
    assert 'points="0,7 120,17"' in markup and "80% of the values of all years" in visible_text(
        markup
    )


@pytest.mark.parametrize(
    ("options", "sentence"),
    [
        (
            {},
            "A percentile of 80 means nearer the top than 80% of the values in the table",
        ),
        ({"scale": "minmax"}, "would come last gets 0, and the one that would come first gets 100"),
        ({"scale": "zscore"}, "one typical distance (a standard deviation) nearer the top"),
        ({"aggregate": "geometric", "fill": "worst"}, "It is a kind of average (a geometric mean)"),
        ({"text": "name,worst,best\npay,0,500\n"}, "from 0 to 100, between two fixed limits"),
    ],
)
def test_the_report_explains_how_values_are_normalised_and_aggregated(
    framework_page, options, sentence
):
    assert sentence in section_text(framework_page(**options), "ranking")


def test_the_report_gives_the_median_and_largest_width_of_the_rank_intervals(page, related):
    table = answering.rank(related, "auto", intervals=5).table
    widths = table["rank_high"] - table["rank_low"] + 1
    sentence = (
        f"span {math.ceil(widths.median())} places or fewer, and the widest spans {widths.max()}."
    )
    assert sentence in section_text(page(related), "certainty")
    steady = pd.DataFrame({"x": range(12), "y": range(12)})
    assert "hard to tell" not in page(steady, k=None)


@pytest.mark.parametrize(
    ("ranks", "word", "first"),
    [
        (["6", "5", "4", "=2", "=2", "1"], "close", "D 2 3 1 down"),
        (["4", "5-6", "5-6", "3", "2", "1"], "broadly alike", "A 4 6 2 down"),
        (["1", "6", "5", "4", "3", "2"], "different", "A 1 6 5 down"),
    ],
)
def test_the_comparison_describes_the_correlation_and_the_largest_difference(
    framework_page, ranks, word, first
):
    text = section_text(framework_page(TOWNS.assign(rank=ranks), compare="rank"), "comparison")
    assert f"This ranking and rank are {word}." in text and f"Places moved {first}" in text


def test_a_group_with_negative_reliability_is_not_said_to_agree(framework_page):
    text = section_text(framework_page(TOWNS.assign(jobs=[6, 2, 5, 3, 4, 1])), "audit")
    assert (
        "Economy (weight 75%) pull against each other." in text
        and "Economy (weight 75%) agree" not in text
    )


def test_a_weakly_correlated_member_is_not_said_to_agree_closely(page):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(400, 1)) + rng.normal(size=(400, 5)) * [0.6, 0.6, 0.6, 0.6, 3]
    text = section_text(page(pd.DataFrame(values, columns=list("abcde")), k=None), "groups")
    assert "100% of the weight. Its indicators agree closely, apart from e." in text


def test_a_page_too_large_for_weight_sliders_says_so(page, related, monkeypatch):
    assert 'id="weights"' in page(related)
    monkeypatch.setattr(sliders, "_MAX_EMBEDDED_VALUES", 120 * 4 - 1)
    assert "too large for the page to offer sliders" in page(related)
