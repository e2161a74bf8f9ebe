"""A framework that can be read in two ways stops the run, and the message's advice works."""

import pandas as pd
import pytest

import rankmi


@pytest.fixture
def rank_towns(cases_folder, write):
    """Rank the towns, where crime rises with income, by CSV text or by the name of a fixture."""
    folder = cases_folder / "frameworks"

    def rank(framework, **options):
        path = write(framework, "framework.csv") if "\n" in framework else folder / framework
        return rankmi.rank(folder / "towns.csv", framework=path, **options)

    return rank


def with_column(header, cells):
    """Return a framework in which higher is better throughout, with one more column."""
    lines = pd.DataFrame({"name": ["income", "jobs", "crime"], "direction": "higher"})
    lines.insert(2, header, cells, allow_duplicates=True)
    return lines.to_csv(index=False)


@pytest.mark.parametrize(
    ("framework", "message"),
    [
        ("fw-reverse.csv", "line 4 .*'invert' may be meant to set the direction of 'crime'"),
        ("fw-blank.csv", "no direction for 'crime'.*its name suggests the opposite"),
        ("fw-coin.csv", "line 6 .*'bad' has the direction -1, which COINr ignores"),
        (with_column("Reverse coded", [0, 0, 1]), "'Reverse coded' may be meant to set"),
        (with_column("lower_is_better", ["no", "no", "yes"]), "direction of 'crime'"),
        (with_column("kind", ["benefit", "benefit", "cost"]), "direction of 'crime'"),
        (with_column("effect", ["+", "+", "-"]), "direction of 'crime'"),
    ],
)
def test_a_direction_in_doubt_stops_the_run_until_an_option_gives_it(
    rank_towns, framework, message
):
    with pytest.raises(rankmi.InputError, match=message) as error:
        rank_towns(framework)
    for keyword, direction in (("lower_is_better", -1), ("higher_is_better", 1)):
        assert f"{keyword}=" in str(error.value)
        directions = rank_towns(framework, **{keyword: "crime"}).directions
        assert directions.to_dict() == {"income": 1, "jobs": 1, "crime": direction}


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("invert", ["no", "no", "no"]),
        ("source", ["census", "survey", "police"]),
        ("checked", ["yes", "", "yes"]),
        ("include", ["yes", "yes", "yes"]),
        ("polarity", ["+", "+", "+"]),
        ("direction", ["higher", "", "higher"]),
    ],
)
def test_an_unused_column_that_changes_nothing_is_only_noted(rank_towns, header, cells):
    (note,) = rank_towns(with_column(header, cells)).warnings
    assert note.endswith(f"not used: '{header}'.")


@pytest.mark.parametrize(
    ("header", "cells"), [("include", ["yes", "yes", "no"]), ("Exclude?", ["", "", "x"])]
)
def test_a_column_that_switches_an_indicator_off_is_not_ignored(rank_towns, header, cells):
    with pytest.raises(rankmi.InputError, match="leave out 'crime'.*exclude='crime'"):
        rank_towns(with_column(header, cells))
    ranking = rank_towns(with_column(header, cells), exclude="crime")
    assert set(ranking.weights.index) == {"income", "jobs"}


@pytest.mark.parametrize(
    ("framework", "message"),
    [
        (with_column("Direction", ["higher", "higher", "lower"]), "two different columns"),
        (with_column("Min", [0, 0, 0]), "'Min' may be meant as 'worst'"),
        (with_column("log", ["yes", "", ""]), "'log' may be meant as 'transform'"),
        ("crime,lower\nname,direction\nincome,higher\n", "line 1 .*'crime' stands above"),
        ("name,direction,per\nincome,higher,\n,,jobs\n", "line 3 .*the name is blank"),
        ("name,group,direction,per\nincome,NA,1,NA\njobs,EU,1,NA\n", "'NA' may be a group's name"),
    ],
)
def test_a_part_of_a_framework_that_may_matter_is_not_dropped(rank_towns, framework, message):
    with pytest.raises(rankmi.InputError, match=message):
        rank_towns(framework)


def test_na_is_a_group_unless_the_headers_are_those_of_coinr(rank_towns):
    expected = {"income": 0.25, "jobs": 0.25, "crime": 0.5}
    assert rank_towns("fw-na.csv").weights.to_dict() == expected
    coinr = rank_towns("iCode,Parent,Direction\nincome,NA,1\njobs,NA,1\ncrime,EU,-1\n")
    assert list(coinr.weights) == pytest.approx([1 / 3] * 3)


def test_a_blank_direction_follows_its_group_if_its_name_does_not_disagree(rank_towns):
    assert rank_towns("name,direction\nincome,higher\njobs,\n").directions["jobs"] == 1
    reversed_group = "name,group,direction\njobs,bad,1\ncrime,bad,\nbad,,lower\n"
    assert rank_towns(reversed_group).directions["crime"] == -1


def test_in_an_index_of_need_the_names_suggest_the_opposite_directions(related):
    table = related.rename(columns={"a": "poverty", "b": "income", "c": "crime"})
    framework = pd.DataFrame({"name": ["poverty", "income", "crime"], "direction": [1, None, None]})
    directions = rankmi.rank(table, framework=framework).directions
    assert directions.to_dict() == {"poverty": 1, "income": -1, "crime": 1}


def test_no_option_is_offered_to_reverse_the_goalposts_of_a_coinr_group(rank_towns):
    framework = (
        "iCode,Parent,Direction,Level,Type,goalpost_lower,goalpost_upper\n"
        "crime,bad,1,1,Indicator,0,100\nbad,,-1,2,Aggregate,,\n"
    )
    with pytest.raises(rankmi.InputError, match=r"Write 1 for the group.* final direction\.$"):
        rank_towns(framework)
