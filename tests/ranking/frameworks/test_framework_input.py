"""An untidy framework gives either the intended ranking or a message that names the mistake."""

import numpy as np
import pandas as pd
import pytest

import rankmi

HEADER = "name,group,direction,weight\n"


@pytest.fixture
def cases(edges):
    return edges / "frameworks"


@pytest.fixture
def rank_towns(cases, write):
    """Rank the towns by a framework, which is given as CSV text or as the name of a fixture."""

    def rank(framework, data="towns.csv", **options):
        is_text = "\n" in framework
        path = write(framework, "framework.csv") if is_text else cases / framework
        return rankmi.rank(cases / data, framework=path, **options)

    return rank


def test_a_short_table_keeps_its_most_heavily_weighted_indicator(rank_towns):
    frame = rank_towns("shortlist-framework.csv", "shortlist.csv").to_frame().set_index("id")
    assert frame["score"][["Alder", "Birch"]].round(2).tolist() == [0.82, 0.66]
    assert frame.index[0] == "Alder" and pd.isna(frame["rank"]["Elm"])


@pytest.mark.parametrize("name", ["weights-header.csv", "own-type.csv"])
def test_a_plural_header_or_an_unrelated_type_column_changes_no_result(rank_towns, name):
    assert rank_towns(name).table.equals(rank_towns("clean.csv").table)
    assert rank_towns("clean.csv").weights.to_dict() == pytest.approx(
        {"crime": 0.5, "jobs": 0.45, "income": 0.05}
    )


@pytest.mark.parametrize(
    ("framework", "message"),
    [
        ("iCode,Parent,Direction\nincome,NA,1\n", "'NA' of 'income' is read as blank"),
        ("own-type.csv", "not used: 'type'."),
        ("name,direction,weight,weights\nincome,1,5,6\n", "not used: 'weights'"),
        ("Index\n\nname,direction,note\nincome,1,\n,,draft\n", "no name: line 5"),
        ("Index\n\nname,direction\nincome,1\n", "header is ignored, up to line 1"),
        (HEADER + "income,pop,1,\njobs,b,1,\npop,,1,2\nb,,1,1\n", "'pop' (line 4 of the"),
    ],
)
def test_every_ignored_part_of_a_framework_gets_a_note(rank_towns, framework, message):
    assert message in " ".join(rank_towns(framework).warnings)


@pytest.mark.parametrize(
    "names", ["p1 p2 p12", "A B C", "goal.I goal.II goal.IV", "econ safe city"]
)
def test_numbered_or_dissimilar_group_names_are_not_taken_for_typos(rank_towns, names):
    lines = zip(["income", "jobs", "crime"], names.split(), strict=True)
    assert (
        rank_towns(HEADER + "".join(f"{name},{group},1,\n" for name, group in lines)).warnings == []
    )


def test_a_group_named_like_a_column_never_hides_an_indicator(rank_towns):
    assert set(rank_towns("group-like-column.csv").weights.index) == {"income", "jobs", "crime"}
    assert rank_towns(HEADER + "jobs,Jobs,1,\ncrime,Safety,-1,\n").weights.tolist() == [0.5, 0.5]
    with pytest.raises(rankmi.InputError, match="line 3 .*'jobs' is both a column"):
        rank_towns(HEADER + "income,econ,1,\njobs,econ,1,\ncrime,jobs,-1,\n")


def test_na_is_a_group_name_with_or_without_its_own_line(rank_towns):
    assert list(rank_towns("group-na.csv").group_scores) == ["NA", "EU"]
    assert list(rank_towns(HEADER + "income,NA,1,\njobs,NA,1,\nNA,,,2\n").group_scores) == ["NA"]


@pytest.mark.parametrize(
    ("sep", "cells", "expected"),
    [
        (",", ["1,000", "500"], 2),
        (",", ["1,500", "0,5"], 3),
        (",", ["1.500", "3"], 0.5),
        (";", ["1,500", "3"], 0.5),
        (";", ["1.500", "750,5"], 1500 / 750.5),
        (",", ["60%", "40%"], 1.5),
        (",", ["10%", "0.9"], "line 2 .*'10%' cannot be compared with '0.9'"),
        (",", ["", "40%"], "line 3 .*'40%' cannot be compared with 'blank'"),
        (",", ["1,500", "3"], "line 2 .*'1,500' may be 1.5 or 1500"),
        (";", ["1.500", "750"], "line 2 .*'1.500' may be 1.5 or 1500"),
    ],
)
def test_formatted_weights_are_parsed_unless_they_are_ambiguous(rank_towns, sep, cells, expected):
    text = pd.DataFrame({"name": ["income", "jobs"], "direction": 1, "weight": cells})
    text = text.to_csv(index=False, sep=sep)
    if isinstance(expected, str):
        with pytest.raises(rankmi.InputError, match=expected):
            rank_towns(text)
    else:
        weights = rank_towns(text).weights
        assert weights["income"] / weights["jobs"] == pytest.approx(expected)


def test_explicit_directions_and_indicators_are_respected(rank_towns):
    assert rank_towns("lower-group.csv").directions["crime"] == -1
    assert rank_towns("lower-group.csv", lower_is_better="crime").directions["crime"] == -1
    assert rank_towns("lower-group.csv", higher_is_better="crime").directions["crime"] == 1
    assert rank_towns("coinr-turned-group.csv", lower_is_better="crime").directions["crime"] == -1
    assert rank_towns("one-attribute.csv").table["rank"].tolist() == [6, 5, 4, 3, 2, 1]
    compared = rank_towns("clean.csv", compare="jobs")
    assert compared.table.equals(rank_towns("clean.csv").table) and compared.comparison.rows == 6
    with pytest.raises(rankmi.InputError, match="'pop' is given a direction, but is not part"):
        rank_towns("clean.csv", higher_is_better="pop")


def test_compare_does_not_remove_an_indicator_from_a_basis(rank_towns, cases, tmp_path):
    rank_towns("clean.csv").save(tmp_path / "b.json")
    ranking = rankmi.rank(cases / "towns.csv", basis=tmp_path / "b.json", compare="jobs")
    assert "jobs" in ranking.weights


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("bracket", r"'Weight \(%\)' may be meant as 'weight'"),
        ("polarity", "'polarity' may be meant as 'direction'"),
        ("blank", "no direction for 'income', 'crime'"),
        ("empty", "'air' has no values.*exclude='air'"),
        ("type-typo", "line 4 .*not 'Indicater'"),
    ],
)
def test_an_ambiguous_framework_is_an_error(ambiguous, name, message):
    with pytest.raises(rankmi.InputError, match=message):
        rankmi.rank(
            ambiguous / "frameworks/towns.csv", framework=ambiguous / f"frameworks/{name}.csv"
        )


def test_an_unused_numeric_column_may_be_weights_unless_it_holds_line_numbers_or_years(rank_towns):
    lines = "name,direction,other\nincome,1,{}\njobs,1,{}\n"
    with pytest.raises(rankmi.InputError, match="'other' may be meant as 'weight'"):
        rank_towns(lines.format(3, 1))
    for harmless in ((1, 2), (2020, 2018), ("u", "v")):
        assert rank_towns(lines.format(*harmless)).weights.tolist() == [0.5, 0.5]


def test_a_dash_as_a_group_name_is_ambiguous(rank_towns):
    with pytest.raises(rankmi.InputError, match="'-' may be a group's name or may mean no group"):
        rank_towns(HEADER + "income,-,1,\njobs,-,1,\n")


def test_an_error_about_the_header_names_the_unrecognised_columns(rank_towns):
    with pytest.raises(rankmi.InputError, match="'Pillar' may be meant as 'group'"):
        rank_towns("name,Pillar\nincome,econ\necon,\n")
    with pytest.raises(rankmi.InputError, match="called name .*'indicator', 'weight'"):
        rank_towns("indicator,weight\nincome,1\n")


@pytest.mark.parametrize("order", [["iData", "iMeta"], ["iMeta", "iData"]])
def test_data_and_framework_may_share_a_workbook_in_either_order(cases, tmp_path, order):
    sheets = pd.read_excel(cases / "coinr-workbook.xlsx", None, engine="openpyxl")
    with pd.ExcelWriter(path := tmp_path / "coin.xlsx") as book:
        for name in order:
            sheets[name].to_excel(book, sheet_name=name, index=False)
    ranking = rankmi.rank(path, framework=path, time="Time")
    assert ranking.weights.to_dict() == dict.fromkeys("abcd", 0.25) and ranking.warnings == []
    assert ranking.skipped == {"uCode": "label", "Time": "identifier"}


def test_a_time_column_is_a_period_only_in_coinr_tables(cases, write):
    table = rankmi.read_table(cases / "coinr-panel.csv")
    numbered = write(table.assign(Time=table["Time"] - 2018).to_csv(index=False))
    with pytest.raises(rankmi.InputError, match="time='Time'"):
        rankmi.rank(numbered, higher_is_better="a")
    assert "Time" in rankmi.select(table.rename(columns={"uCode": "runner"})).scores


def test_groups_nest_to_at_most_fifty_levels(rank_towns):
    def nested_framework(levels):
        return "name,group,direction\nincome,g1,1\n" + "".join(
            f"g{n},g{n + 1},\n" for n in range(1, levels)
        )

    assert rank_towns(nested_framework(50)).group_scores.shape[1] == 50
    with pytest.raises(rankmi.InputError, match="limit of 50 levels"):
        rank_towns(nested_framework(400))


CLEAN = """name,group,direction,weight,per
income,wealth,higher,3,pop
jobs,wealth,higher,1,
crime,safety,lower,1,
wealth,index,,2,
safety,index,,1,
index,,,1,
"""


def make_one_mistake(rng):
    """Return the clean framework's cells with one mistake, and the text for a message to quote."""
    grid = [line.split(",") for line in CLEAN.splitlines()]
    row = int(rng.integers(len(grid)))
    if row and rng.random() < 0.15:
        return [*grid, grid[row]], grid[row][0]
    if row in (4, 5) and rng.random() < 0.2:  # Delete all the members of a group.
        return [line for line in grid if line[1] != grid[row][0]], grid[row][0]
    column = rng.choice([index for index, cell in enumerate(grid[row]) if cell])
    cell = grid[row][column]
    offset = int(rng.integers(max(len(cell) - 1, 1)))
    typos = [cell.upper(), f" {cell} ", cell + "s", cell + "%"]
    if not cell.isdigit():
        swapped = cell[:offset] + cell[offset + 1] + cell[offset] + cell[offset + 2 :]
        typos += [
            cell[:offset] + cell[offset + 1 :],
            swapped,
            cell[:offset] + "x" + cell[offset + 1 :],
        ]
    grid[row][column] = str(rng.choice(typos))
    return grid, grid[row][column].strip()


def test_a_single_typo_either_changes_nothing_or_is_quoted_in_a_message(rank_towns):
    clean = rank_towns(CLEAN).table
    outcomes = set()
    for seed in range(250):
        grid, typo = make_one_mistake(np.random.default_rng(seed))
        try:
            ranking = rank_towns("".join(",".join(line) + "\n" for line in grid))
            messages = " ".join(ranking.warnings)
            outcome = "same" if ranking.table.equals(clean) else "warned"
        except rankmi.InputError as error:
            messages, outcome = str(error), "refused"
        assert outcome == "same" or f"'{typo}'" in messages, (grid, messages)
        outcomes.add(outcome)
    assert outcomes == {"same", "warned", "refused"}


@pytest.mark.parametrize("typo", ["conomy", "xeconomy", "xconomy", "ceonomy", "ecnoomy", "economi"])
def test_a_misspelt_group_is_an_error_unless_it_has_its_own_line(rank_towns, typo):
    lines = HEADER + f"income,economy,1,\njobs,{typo},1,\neconomy,,,2\n"
    with pytest.raises(rankmi.InputError, match=f"'{typo}' may be a misspelling of 'economy'"):
        rank_towns(lines)
    assert rank_towns(f"{lines}{typo},,,2\n").weights.tolist() == [0.5, 0.5]


def test_a_type_column_is_applied_without_the_other_coinr_columns(rank_towns):
    lines = "iCode,Direction,Type\nincome,1,Indicator\npop,1,Denominator\n"
    ranking = rank_towns(lines)
    assert list(ranking.weights.index) == ["income"]


def test_a_lookalike_header_is_not_ambiguous_if_the_real_one_is_present(rank_towns):
    (note,) = rank_towns("name,direction,Polarity\nincome,1,1\n").warnings
    assert note.endswith("not used: 'Polarity'.")


@pytest.mark.parametrize(
    ("scale", "normalised"), [("percentile", 0.5), ("minmax", 0.5), ("zscore", 0), ("none", -4)]
)
def test_a_constant_indicator_keeps_its_weight_with_a_neutral_value(cases, scale, normalised):
    table = pd.read_csv(cases / "towns.csv").assign(jobs=4)
    lines = pd.DataFrame({"name": ["income", "jobs"], "direction": [1, -1], "weight": [1, 3]})
    ranking = rankmi.rank(table, framework=lines, scale=scale)
    assert ranking.contributions["jobs"].tolist() == pytest.approx([0.75 * normalised] * 6)


def test_a_constant_year_column_gets_no_note(cases):
    table = pd.read_csv(cases / "towns.csv").assign(year=2020)
    ranking = rankmi.rank(table, framework=cases / "clean.csv")
    assert (
        ranking.warnings == [] and ranking.skipped["year"] == ranking.skipped["pop"] == "excluded"
    )


@pytest.mark.parametrize("header", ["name,direction,note,source,checked", "name,group,weight"])
def test_the_framework_sheet_is_found_after_a_data_sheet_with_a_name_column(
    cases, tmp_path, header
):
    table = pd.read_csv(cases / "towns.csv")
    lines = pd.DataFrame({"name": ["income", "jobs"]} | dict.fromkeys(header.split(",")[1:], 1))
    with pd.ExcelWriter(path := tmp_path / "both.xlsx") as book:
        table.rename(columns={table.columns[0]: "name"}).to_excel(book, sheet_name="d", index=False)
        lines.to_excel(book, sheet_name="f", index=False)
    assert rankmi.rank(
        path, framework=path, higher_is_better=["income", "jobs"]
    ).weights.to_dict() == {"income": 0.5, "jobs": 0.5}
