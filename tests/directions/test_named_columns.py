"""Directions come only from the user, and two or more named columns are used exactly."""

import io
import json
import os
import re
import shlex
import sys
import threading

import numpy as np
import pandas as pd
import pytest

import rankmi
from rankmi.ranking.questions import MissingDirectionError

PRICE_AND_RATING = ["--lower-is-better", "price", "--higher-is-better", "rating"]


@pytest.fixture
def cases(cases_folder):
    return cases_folder / "ranking"


def list_indicators(result):
    return {indicator["name"] for indicator in result["attributes"]}


def list_choices(message):
    return [shlex.split(line) for line in re.findall(r"^    (--.*)", message, re.MULTILINE)]


@pytest.mark.parametrize("name", ["golf.csv", "rank-word.csv"])
@pytest.mark.parametrize("command", ["rank", "explain --row Ash", "report -o page.html"])
def test_a_name_sets_no_direction(cases, run, name, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    refused = run(*command.split(), cases / name, status=1)
    assert len(list_choices(refused.stderr)) == 2
    assert refused.stdout == "" and not list(tmp_path.iterdir())


def test_the_lowest_golf_score_can_come_first(cases, document):
    golfers = pd.read_csv(cases / "golf.csv", index_col="player")
    winner = document("rank", cases / "golf.csv", "--lower-is-better", "score")["ranking"][0]
    assert golfers["score"][winner["id"]] <= golfers["score"].quantile(0.1)


def test_two_named_columns_are_ranked_by_exactly(cases, document):
    phones = pd.read_csv(cases / "phones.csv", index_col="model")
    mean_rank = (phones["price"].rank(ascending=False) + phones["rating"].rank()) / 2
    result = document("rank", cases / "phones.csv", *PRICE_AND_RATING)
    scores = {row["id"]: row["score"] for row in result["ranking"]}
    assert scores == pytest.approx(((mean_rank - 0.5) / len(phones)).to_dict())
    assert result["ranking"][0]["id"] == "Bargain"


@pytest.mark.parametrize("wider", ["-k auto", "-k all", "-k 5", "--columns *", "--group ram"])
def test_other_options_keep_their_meanings(cases, document, wider):
    result = document("rank", cases / "phones.csv", *PRICE_AND_RATING, *wider.split())
    assert list_indicators(result) == {"price", "rating", "ram", "storage", "speed"}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"higher_is_better": "[ac]"}, "ac"),
        ({"higher_is_better": "[a]"}, "abcd"),
        ({"higher_is_better": ["a", "A"]}, "abcd"),
        ({"higher_is_better": "a", "weight": {"c": 2}}, "abcd"),
        ({"higher_is_better": ["a", "c"], "weight": {"d": 2}}, "acd"),
        ({"higher_is_better": ["a", "c"], "exclude": "c"}, "abd"),
        ({"higher_is_better": ["a", "x"], "target": "c"}, "ax"),
        ({"higher_is_better": ["a", "x"], "method": "cover"}, "ax"),
        ({"higher_is_better": ["a", "constant"]}, "abcd"),
        ({"higher_is_better": "a", "lower_is_better": "Rank"}, "abcd"),
        ({"higher_is_better": ["a", "c"], "lower_is_better": "Rank"}, "ac"),
        ({"lower_is_better": "Rank"}, "abcd"),
    ],
)
def test_only_usable_columns_with_a_direction_count(related, write, options, expected):
    table = related.assign(constant=1, Rank=(related["b"] - related["a"]).rank())
    for data in (table, write(table.to_csv(index=False)), io.StringIO(table.to_csv(index=False))):
        assert set(rankmi.rank(data, **options).weights.index) == set(expected)


@pytest.mark.parametrize("rating", ["rating", "rat*"])
def test_a_fault_in_an_unused_column_stops_nothing(cases, document, rating):
    result = document("rank", cases / "unused-column.csv", *PRICE_AND_RATING[:3], rating)
    leaders = {row["id"]: row["score"] for row in result["ranking"] if row["rank"] == 1}
    assert leaders == pytest.approx({"Birch": 0.6, "Elm": 0.6}) and result["warnings"] == []


def test_every_column_is_checked_if_too_few_named_ones_are_usable(cases, run):
    text = (cases / "unused-column.csv").read_text()
    refused = run("rank", "-", "--higher-is-better", "rat*", input=text, status=1)
    assert "'os_version'" in refused.stderr and "'X'" in refused.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs named pipes")
def test_pipes_are_opened_once_if_too_few_named_columns_are_usable(related, tmp_path):
    contents = {"table": related.rename(index="r{}".format).to_csv(), "dropped": "r0\nr1\n"}
    for name, text in contents.items():
        os.mkfifo(tmp_path / name)
        threading.Thread(target=(tmp_path / name).write_text, args=[text], daemon=True).start()
    ranking = rankmi.rank(
        tmp_path / "table", higher_is_better="[a]", drop_rows=tmp_path / "dropped"
    )
    assert (ranking.rows, len(ranking.weights)) == (118, 4)


def test_missing_values_in_an_unused_column_drop_no_row(related):
    table = related.assign(x=related["x"].where(related["x"] > 0), student_id=range(1000, 1120))
    for rule in ("drop", "error"):
        ranking = rankmi.rank(table, higher_is_better=["a", "c"], missing=rule)
        assert ranking.table["rank"].notna().all() and ranking.skipped["x"] == "undirected"
        assert ranking.skipped["student_id"] == "label"


@pytest.mark.parametrize("function", [rankmi.select, rankmi.fit, rankmi.evaluate])
def test_only_a_ranking_takes_k_named(samples, run, function):
    path = samples / "graded.csv"
    with pytest.raises(rankmi.InputError, match="k must be .*, not 'named'"):
        function(path, k="named", target="stars")
    refused = run(function.__name__, path, "-k", "named", "--target", "stars", status=2)
    assert "not 'named'" in refused.stderr


def test_an_answer_keeps_the_group_that_it_was_offered_for(cases, run, document):
    call = ["rank", cases / "phones.csv", "-k", "named", "--lower-is-better", "price"]
    message = run(*call, status=1).stderr
    members = {"price", "rating", "ram", "storage", "speed"}
    assert set(re.findall(r"'(\w+)'", message.splitlines()[1])) == members
    assert [list_indicators(document(*call, *one)) for one in list_choices(message)] == [
        members
    ] * 2


def test_advice_to_add_a_column_keeps_the_others(cases, run, document):
    call = ["rank", cases / "phones.csv", "--higher-is-better", "rating"]
    before = document(*call)
    advice = re.search(r"direction: (.*)\.", before["warnings"][0])[1]
    assert list_indicators(document(*call, *advice.split())) == list_indicators(before) | {"price"}


def test_a_weighted_column_is_asked_about_with_answers_that_work(related, write, run, document):
    call = [
        "rank",
        write(related.to_csv(index=False)),
        "--higher-is-better",
        "a",
        "--weight",
        "x=1",
    ]
    choices = list_choices(run(*call, status=1).stderr)
    assert [list_indicators(document(*call, *one)) for one in choices] == [set("abcdx")] * 2


def test_each_example_row_is_shown_once(related):
    towns = related.head(20).assign(town=[f"T{number}" for number in range(20)])
    years = pd.concat([towns.assign(year=year) for year in (2020, 2021, 2022)], ignore_index=True)
    with pytest.raises(MissingDirectionError) as caught:
        rankmi.rank(years, time="year")
    examples = " ".join(caught.value.questions[0].answers[0].example_rows)
    assert len(set(re.findall(r"T\d+", examples))) == 6


def test_a_target_named_like_a_rank_has_no_direction(related, write, run, document):
    table = related.assign(Rank=(related["b"] - related["a"]).rank())
    selection = rankmi.select(table, target="Rank")
    assert (selection.orientation.name, selection.orientation.reason) == ("Rank", "none")
    assert selection.directions[["a", "b"]].tolist() == [-1, 1]

    call = [write(table.to_csv(index=False)), "--target", "Rank"]
    assert "better" not in run("select", *call, "--format", "table").output
    lower, higher = list_choices(run("rank", *call, status=1).stderr)
    for choice, expected in ((lower, 1), (higher, -1)):
        indicators = document("rank", *call, *choice)["attributes"]
        assert {one["name"]: one["direction"] for one in indicators}["a"] == expected
    named = rankmi.rank(table, target="Rank", higher_is_better=["a", "c"])
    assert named.orientation.reason == "named"


@pytest.mark.parametrize("reason", ["rank", "word", "guess"])
def test_a_basis_with_a_guessed_direction_still_works(related, tmp_path, page, reason):
    path = tmp_path / "basis.json"
    original = rankmi.rank(related, higher_is_better="a")
    original.save(path)
    stored = json.loads(path.read_text())
    stored["orientation"] |= {"reason": reason, "assumed": True}
    path.write_text(json.dumps(stored))
    repeated = rankmi.rank(related, basis=path)
    assert np.allclose(repeated.table["score"], original.table["score"])
    assert repeated.orientation.description.startswith("Higher 'a' is better, ")
    assert "comes first" in page(related, basis=path)


@pytest.mark.parametrize("seed", range(6))
def test_columns_that_are_not_named_change_no_score(seed, write):
    random = np.random.default_rng(seed)
    values = random.normal(size=(40, 1)) + random.normal(size=(40, 6))
    table = pd.DataFrame(values.round(2), columns=list("abcdef"))
    table = table.mask(random.random(table.shape) < 0.05)
    table.insert(0, "town", [f"T{row % 20}" for row in range(40)])
    table.insert(1, "year", [2020] * 20 + [2021] * 20)
    lower, *higher = random.choice(list("abcdef"), random.integers(2, 5), replace=False).tolist()
    options = {"lower_is_better": lower, "higher_is_better": higher, "time": "year"}
    options["missing"] = ["pairwise", "drop"][seed % 2]
    expected = rankmi.rank(table[["town", "year", lower, *higher]], "all", **options).table

    table["faulty"] = ["X", *random.integers(10, 20, 39)]
    halves = [table[:20], table[20:]]
    stacked = [write(half.to_csv(index=False), f"{i}.csv") for i, half in enumerate(halves)]
    for data in (table, write(table.to_csv(index=False)), stacked):
        found = rankmi.rank(data, **options).table
        np.testing.assert_allclose(found["score"], expected["score"])
