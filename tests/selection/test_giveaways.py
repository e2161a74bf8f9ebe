"""What the plain command says with nothing named."""

import warnings

import numpy as np
import pandas as pd
import pytest

import rankmi


@pytest.fixture
def cases(edges):
    return edges / "selection"


def notes_with(words, result):
    return [note for note in result.warnings if words in note]


def test_a_long_life_is_better(samples, run):
    selection = rankmi.select(samples / "countries.csv", 5)
    assert selection.orientation.to_dict() == {
        "name": "life_exp_at_birth",
        "direction": 1,
        "assumed": True,
        "reason": "word",
    }
    assert selection.directions["infant_mortality_rate"] == -1
    assert "(from its name); lower_is_better='life_exp_at_birth'" in selection.orientation.sentence


@pytest.mark.parametrize(
    ("name", "direction"),
    [
        *[(name, -1) for name in ("crimeRate", "DEATHS", "pct_unemployed", "2020losses")],
        *[(name, -1) for name in ("crime score", "Income.Inequality", "CO2Emissions")],
        *[(name, 1) for name in ("score2020", "lifeExp", "GDPPerCapita", "Salaries", "wins")],
    ],
)
def test_a_plain_word_turns_the_whole(related, name, direction):
    selection = rankmi.select(related.rename(columns={"d": name}))
    assert (selection.orientation.name, selection.orientation.reason) == (name, "word")
    assert selection.directions[[name, "a", "b"]].tolist() == [direction, direction, -direction]


@pytest.mark.parametrize("name", ["costume", "winter", "gradient", "terror", "brisk"])
def test_only_whole_words_count(related, name):
    assert rankmi.select(related.rename(columns={"d": name})).orientation.reason == "guess"


def test_words_vote_and_only_on_sure_attributes(related):
    assert rankmi.select(related.rename(columns={"x": "cost"})).orientation.reason == "guess"
    outvoted = related.rename(columns={"a": "income", "c": "debt", "d": "risk"})
    assert rankmi.select(outvoted).directions["income"] == -1


def test_the_clues_come_in_order(related):
    table = related.rename(columns={"d": "cost"})
    table["rank"] = (related["a"] + related["c"]).rank(ascending=False)

    def clue(**options):
        selection = rankmi.select(table, **options)
        return selection.orientation.reason, selection.directions["a"]

    assert clue(lower_is_better="c") == ("named", -1)
    assert clue(target="b") == ("target", -1)
    assert clue() == clue(exclude="rank") == clue(columns=["a", "b", "cost"]) == ("rank", 1)
    assert clue(exclude="rank", higher_is_better="rank") == ("named", -1)
    table["rank"] = related["x"].rank()
    assert clue(exclude=["rank", "x"]) == ("word", -1)
    idle = rankmi.select(table, exclude=["rank", "x"], lower_is_better="rank")
    assert notes_with("'rank' is named, but it is skipped as excluded", idle)


@pytest.mark.parametrize("keyword", ["exclude", "compare"])
def test_a_rank_column_that_is_set_aside_still_turns(cases, keyword):
    ranking = rankmi.rank(cases / "places.csv", **{keyword: "Overall Rank"})
    assert ranking.to_frame()["id"][0] == "U01"
    assert ranking.orientation.reason == "rank"


def test_no_guess_is_made_from_a_counter(related):
    table = related.sort_values("b").reset_index(drop=True)
    table.insert(0, "n", range(120))
    assert rankmi.select(table).orientation.name == "a"


def test_named_directions_that_pull_apart(edges, related):
    ranking = rankmi.rank(
        edges / "explaining/trade-off.csv", lower_is_better="price", higher_is_better="power"
    )
    assert "Taken as better: lower 'boot', lower 'range'. Name each" in ranking.warnings[0]
    outvoted = rankmi.select(related, higher_is_better=["a", "b", "c", "d"])
    assert notes_with("'b' is taken as higher", outvoted) and not notes_with("pull", outvoted)


def test_a_counter_is_skipped_in_silence_and_in_a_slice(cases, related, write, document):
    selection = rankmi.select(cases / "counter.csv", 2)
    assert (selection.skipped, selection.warnings) == ({"rownames": "identifier"}, [])
    path = write(related.assign(obs=range(1, 121), odd=[0, 1] * 60).to_csv(index=False))
    skipped = document("select", path, "--where", "odd=1")["skipped"]
    assert {"name": "obs", "reason": "identifier"} in skipped


def test_doubtful_columns_get_a_note_when_rows_are_ranked(cases, related):
    ranking = rankmi.rank(cases / "codes.csv")
    assert ranking.skipped["Phone Number"] == "identifier"
    said = "'playerid' may be a code, 'testDate' may be a date, 'latitude' may be a coordinate."
    assert ranking.warnings[0].startswith(said)
    assert not notes_with("may be a", rankmi.select(cases / "codes.csv"))
    shuffled = np.random.default_rng(0).permutation(120)
    real = related.assign(
        bid=shuffled, paid=shuffled[::-1], latitude=100 * related["x"], years=shuffled % 9
    )
    real["playerid"] = related["a"].rank()
    assert not notes_with("may be a", rankmi.rank(real))


def test_years_that_never_repeat_label_the_rows(cases):
    ranking = rankmi.rank(cases / "years.csv")
    assert ranking.to_frame()["id"][0] == "2010"
    assert not notes_with("where", ranking)


def test_a_name_alone_is_no_answer(cases, related):
    assert rankmi.select(cases / "named-total.csv", 2).warnings == []
    few = pd.read_csv(cases / "named-total.csv").head(8)
    assert notes_with("'total_sugar' may be the answer", rankmi.select(few, 5))
    copied = related.assign(total=related["a"] + 0.01 * related["x"] ** 3)
    assert not notes_with("answer", rankmi.select(copied))


def test_a_true_total_is_caught(related):
    noise = np.random.default_rng(1).normal(size=120)
    total = related["a"] - related["b"] + related["c"] + related["d"] + 0.7 * noise
    assert "'Total' may be the answer" in rankmi.select(related.assign(Total=total)).warnings[0]
    total += 4 * noise
    table = related.assign(Total=total, Rank=total.rank(ascending=False))
    assert not notes_with("answer", rankmi.select(table.drop(columns="Rank")))
    assert notes_with("'Total' may be the answer", rankmi.select(table, exclude="Rank"))


def test_no_note_says_a_thing_twice(related, write, run):
    total = related["a"] - related["b"] + related["c"] + related["d"]
    table = related.assign(Rank=total.rank(ascending=False).astype(int)).sort_values("Rank")
    path = write("A title\n" + table.to_csv(index=False))
    notes = rankmi.select(path).warnings
    assert notes[0].startswith("'Rank' may be the answer") and notes[-1].startswith("Read lines")
    assert sum("'Rank'" in note for note in notes) == 1
    shown = run("rank", path, "--format", "table")
    assert (shown.stdout + shown.stderr).count("Assumed that") == 1


def test_mean_misleads_only_if_robust_differs(related):
    harmless = related.assign(x=related["x"] > 0)
    assert rankmi.select(harmless, 4).warnings == []
    table = related.assign(x2=related["x"] * 2, x3=related["x"] * 3)
    mean, robust = (set(rankmi.select(table, 4, method).selected) for method in ("mean", "robust"))
    (note,) = notes_with("may mislead", rankmi.select(table, 4))
    gained, lost = note.split(" selects ")[1].split(" in place of ")
    assert {name for name in table if f"'{name}'" in gained} == robust - mean != set()
    assert {name for name in table if f"'{name}'" in lost} == mean - robust


def test_cover_explains_itself(cases, document, run):
    call = ("select", cases / "copies.csv", "-k", 3, "--method", "cover")
    result = document(*call)
    picks = result["picks"]
    assert [pick["name"] for pick in picks] == result["selected"] == ["mass", "gloss", "finish"]
    assert set(picks[0]["stands_for"]) == {"length", "width", "height"}
    assert "age" not in picks[1]["stands_for"] + picks[2]["stands_for"]
    lines = run(*call, "--format", "table").stdout.splitlines()
    assert lines[3].split()[:3] == ["1", "mass", f"{picks[0]['covered']:.0%}"]
    assert "No pick stands for age" in lines


def test_covered_is_the_share_of_the_objective(related):
    agreement = rankmi.groups(related).agreement.to_numpy(float, copy=True)
    names = list(rankmi.groups(related).agreement)
    np.fill_diagonal(agreement, 0)
    np.fill_diagonal(agreement, agreement.max(axis=1))
    picks = rankmi.select(related, 6, "cover").picks
    so_far = np.maximum.accumulate(agreement[[names.index(name) for name in picks["name"]]])
    assert picks["covered"].tolist() == pytest.approx(so_far.sum(axis=1) / so_far[-1].sum())


def test_cover_takes_copies_last(cases):
    selected = rankmi.select(cases / "copies.csv", 7, "cover").selected
    assert set(selected[:4]) == {"mass", "gloss", "finish", "age"} and len(set(selected)) == 7


def test_several_things_are_offered_cover(samples):
    assert notes_with("method='cover'", rankmi.select(samples / "countries.csv"))


def test_the_selector_keeps_its_advice(related):
    table = related.assign(x2=related["x"] * 2, x3=related["x"] * 3, constant=1)
    with warnings.catch_warnings(action="error"):
        selector = rankmi.RankMISelector(4).fit(table)
    assert "may mislead" in selector.notes_[0]
    assert not any("is named" in note for note in selector.notes_)
