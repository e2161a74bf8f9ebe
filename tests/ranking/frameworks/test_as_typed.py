"""A framework as people type it: the clean result, or a message that names the slip."""

import numpy as np
import pandas as pd
import pytest

import rankmi

HEADER = "name,group,direction,weight\n"


@pytest.fixture
def cases(edges):
    return edges / "frameworks"


@pytest.fixture
def ranked(cases, write):
    def rank(framework, data="towns.csv", **options):
        is_text = "\n" in framework
        path = write(framework, "framework.csv") if is_text else cases / framework
        return rankmi.rank(cases / data, framework=path, **options)

    return rank


def test_a_shortlist_keeps_its_heaviest_attribute(ranked):
    frame = ranked("shortlist-framework.csv", "shortlist.csv").to_frame().set_index("id")
    assert frame["score"][["Alder", "Birch"]].round(2).tolist() == [0.82, 0.66]
    assert frame.index[0] == "Alder" and pd.isna(frame["rank"]["Elm"])


@pytest.mark.parametrize("name", ["weights-header.csv", "own-type.csv"])
def test_these_mean_the_clean_framework(ranked, name):
    assert ranked(name).table.equals(ranked("clean.csv").table)
    assert ranked("clean.csv").weights.to_dict() == pytest.approx(
        {"crime": 0.5, "jobs": 0.45, "income": 0.05}
    )


@pytest.mark.parametrize(
    ("framework", "words"),
    [
        ("group-na.csv", "'NA' of 'income', 'jobs' is read as blank"),
        ("own-type.csv", "not used: 'type'."),
        ("coinr-turned-group.csv", "aggregate is ignored: 'risk'"),
        ("name,direction,weight,weights\nincome,1,5,6\n", "not used: 'weights'"),
        ("Index\n\nname,direction,note\nincome,1,\n,,draft\n", "no name: line 5"),
        ("Index\n\nname,direction\nincome,1\n", "above its header, to line 1"),
        (HEADER + "income,pop,1,\njobs,b,1,\npop,,1,2\nb,,1,1\n", "'pop' (line 4 of the"),
    ],
)
def test_nothing_is_passed_over_without_a_word(ranked, framework, words):
    assert words in " ".join(ranked(framework).warnings)


@pytest.mark.parametrize(
    "names", ["p1 p2 p12", "A B C", "goal.I goal.II goal.IV", "econ safe city"]
)
def test_groups_that_are_numbered_or_unlike_draw_no_warning(ranked, names):
    lines = zip(["income", "jobs", "crime"], names.split(), strict=True)
    assert ranked(HEADER + "".join(f"{a},{g},1,\n" for a, g in lines)).warnings == []


def test_a_group_named_like_a_column_swallows_nothing(ranked):
    assert set(ranked("group-like-column.csv").weights.index) == {"income", "jobs", "crime"}
    assert ranked(HEADER + "jobs,Jobs,1,\ncrime,Safety,-1,\n").weights.tolist() == [0.5, 0.5]
    with pytest.raises(rankmi.InputError, match="line 3 .*'jobs' is both a column"):
        ranked(HEADER + "income,econ,1,\njobs,econ,1,\ncrime,jobs,-1,\n")


def test_na_with_a_line_of_its_own_is_a_group(ranked):
    assert list(ranked("group-na.csv").group_scores) == ["EU"]
    assert list(ranked(HEADER + "income,NA,1,\njobs,NA,1,\nNA,,,2\n").group_scores) == ["NA"]


@pytest.mark.parametrize(
    ("sep", "cells", "expected"),
    [
        (",", ["1,000", "500"], 2),
        (",", ["1,500", "0,5"], 3),
        (",", ["1.500", "3"], 0.5),
        (";", ["1,500", "3"], 0.5),
        (";", ["1.500", "750,5"], 1500 / 750.5),
        (",", ["60%", "40%"], 1.5),
        (",", ["10%", "0.9"], "line 2 .*'10%' cannot be set against '0.9'"),
        (",", ["", "40%"], "line 3 .*'40%' cannot be set against 'blank'"),
        (",", ["1,500", "3"], "line 2 .*'1,500' may be 1.5 or 1500"),
        (";", ["1.500", "750"], "line 2 .*'1.500' may be 1.5 or 1500"),
    ],
)
def test_weights_as_they_are_typed(ranked, sep, cells, expected):
    text = pd.DataFrame({"name": ["income", "jobs"], "direction": 1, "weight": cells})
    text = text.to_csv(index=False, sep=sep)
    if isinstance(expected, str):
        with pytest.raises(rankmi.InputError, match=expected):
            ranked(text)
    else:
        weights = ranked(text).weights
        assert weights["income"] / weights["jobs"] == pytest.approx(expected)


def test_the_authors_choice_stands(ranked, tmp_path):
    assert ranked("lower-group.csv").directions["crime"] == -1
    assert ranked("lower-group.csv", lower_is_better="crime").directions["crime"] == -1
    assert ranked("lower-group.csv", higher_is_better="crime").directions["crime"] == 1
    assert ranked("coinr-turned-group.csv").directions["crime"] == -1
    assert ranked("one-attribute.csv").table["rank"].tolist() == [6, 5, 4, 3, 2, 1]
    compared = ranked("clean.csv", compare="jobs")
    assert compared.table.equals(ranked("clean.csv").table) and compared.comparison.rows == 6
    with pytest.raises(rankmi.InputError, match="'pop' is given a direction, but is no part"):
        ranked("clean.csv", higher_is_better="pop")


def test_compare_takes_nothing_out_of_a_basis(ranked, cases, tmp_path):
    ranked("clean.csv").save(tmp_path / "b.json")
    ranking = rankmi.rank(cases / "towns.csv", basis=tmp_path / "b.json", compare="jobs")
    assert "jobs" in ranking.weights


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("bracket", r"'Weight \(%\)' may be meant as 'weight'"),
        ("polarity", "'polarity' may be meant as 'direction'"),
        ("blank", "no direction for 'income', 'crime'"),
        ("empty", "'air' has no values.*exclude='air'"),
        ("type-typo", "line 4 .*not 'Indicater'"),
    ],
)
def test_a_doubt_stops(doubts, name, words):
    with pytest.raises(rankmi.InputError, match=words):
        rankmi.rank(doubts / "frameworks/towns.csv", framework=doubts / f"frameworks/{name}.csv")


def test_unused_numbers_may_be_weights_unless_they_count_the_lines_or_are_years(ranked):
    lines = "name,direction,other\nincome,1,{}\njobs,1,{}\n"
    with pytest.raises(rankmi.InputError, match="'other' may be meant as 'weight'"):
        ranked(lines.format(3, 1))
    for harmless in ((1, 2), (2020, 2018), ("u", "v")):
        assert ranked(lines.format(*harmless)).weights.tolist() == [0.5, 0.5]


def test_a_dash_may_be_a_group_or_none(ranked):
    with pytest.raises(rankmi.InputError, match="'-' may be a group or none"):
        ranked(HEADER + "income,-,1,\njobs,-,1,\n")


def test_an_error_names_the_unused_columns(ranked):
    with pytest.raises(rankmi.InputError, match="'Pillar' may be meant as 'group'"):
        ranked("name,Pillar\nincome,econ\necon,\n")
    with pytest.raises(rankmi.InputError, match="called name .*'indicator', 'weight'"):
        ranked("indicator,weight\nincome,1\n")


@pytest.mark.parametrize("order", [["iData", "iMeta"], ["iMeta", "iData"]])
def test_data_and_framework_in_one_workbook(cases, tmp_path, order):
    sheets = pd.read_excel(cases / "coinr-workbook.xlsx", None, engine="openpyxl")
    with pd.ExcelWriter(path := tmp_path / "coin.xlsx") as book:
        for name in order:
            sheets[name].to_excel(book, sheet_name=name, index=False)
    ranking = rankmi.rank(path, framework=path, time="Time")
    assert ranking.weights.to_dict() == dict.fromkeys("abcd", 0.25) and ranking.warnings == []
    assert ranking.skipped == {"uCode": "label", "Time": "identifier"}


def test_time_is_a_period_only_in_coinrs_tables(cases, write):
    table = rankmi.read_table(cases / "coinr-panel.csv")
    numbered = write(table.assign(Time=table["Time"] - 2018).to_csv(index=False))
    with pytest.raises(rankmi.InputError, match="time='Time'"):
        rankmi.rank(numbered, higher_is_better="a")
    assert "Time" in rankmi.select(table.rename(columns={"uCode": "runner"})).scores


def test_the_limit_on_nesting(ranked):
    def nested(levels):
        return "name,group,direction\nincome,g1,1\n" + "".join(
            f"g{n},g{n + 1},\n" for n in range(1, levels)
        )

    assert ranked(nested(50)).group_scores.shape[1] == 50
    with pytest.raises(rankmi.InputError, match="limit of 50 levels"):
        ranked(nested(400))


CLEAN = """name,group,direction,weight,per
income,wealth,higher,3,pop
jobs,wealth,higher,1,
crime,safety,lower,1,
wealth,index,,2,
safety,index,,1,
index,,,1,
"""


def with_a_slip(random):
    """The clean framework with one slip, and the text by which a message would name it."""
    grid = [line.split(",") for line in CLEAN.splitlines()]
    row = int(random.integers(len(grid)))
    if row and random.random() < 0.15:
        return [*grid, grid[row]], grid[row][0]
    if row in (4, 5) and random.random() < 0.2:  # a group's line, and with it its only member
        return [line for line in grid if line[1] != grid[row][0]], grid[row][0]
    column = random.choice([place for place, cell in enumerate(grid[row]) if cell])
    cell = grid[row][column]
    at = int(random.integers(max(len(cell) - 1, 1)))
    slips = [cell.upper(), f" {cell} ", cell + "s", cell + "%"]
    if not cell.isdigit():
        swapped = cell[:at] + cell[at + 1] + cell[at] + cell[at + 2 :]
        slips += [cell[:at] + cell[at + 1 :], swapped, cell[:at] + "x" + cell[at + 1 :]]
    grid[row][column] = str(random.choice(slips))
    return grid, grid[row][column].strip()


def test_one_slip_gives_the_clean_result_or_is_named(ranked):
    clean = ranked(CLEAN).table
    outcomes = set()
    for seed in range(250):
        grid, slip = with_a_slip(np.random.default_rng(seed))
        try:
            ranking = ranked("".join(",".join(line) + "\n" for line in grid))
            said = " ".join(ranking.warnings)
            outcome = "same" if ranking.table.equals(clean) else "warned"
        except rankmi.InputError as error:
            said, outcome = str(error), "refused"
        assert outcome == "same" or f"'{slip}'" in said, (grid, said)
        outcomes.add(outcome)
    assert outcomes == {"same", "warned", "refused"}


@pytest.mark.parametrize("slip", ["conomy", "xeconomy", "xconomy", "ceonomy", "ecnoomy", "economi"])
def test_a_group_one_letter_off_stops_until_it_has_a_line(ranked, slip):
    lines = HEADER + f"income,economy,1,\njobs,{slip},1,\neconomy,,,2\n"
    with pytest.raises(rankmi.InputError, match=f"'{slip}' is one slip from 'economy'"):
        ranked(lines)
    assert ranked(f"{lines}{slip},,,2\n").weights.tolist() == [0.5, 0.5]


def test_types_of_line_outside_coinrs_own_tables(ranked):
    lines = "iCode,Direction,Type\nincome,1,Indicator\npop,1,Denominator\n"
    ranking = ranked(lines)
    assert list(ranking.weights.index) == ["income"]


def test_a_column_whose_field_is_present_is_no_doubt(ranked):
    (note,) = ranked("name,direction,Polarity\nincome,1,1\n").warnings
    assert note.endswith("not used: 'Polarity'.")


@pytest.mark.parametrize(
    ("scale", "standing"), [("percentile", 0.5), ("minmax", 0.5), ("zscore", 0), ("none", -4)]
)
def test_a_constant_attribute_keeps_its_weight_at_a_middle_standing(cases, scale, standing):
    table = pd.read_csv(cases / "towns.csv").assign(jobs=4)
    lines = pd.DataFrame({"name": ["income", "jobs"], "direction": [1, -1], "weight": [1, 3]})
    ranking = rankmi.rank(table, framework=lines, scale=scale)
    assert ranking.contributions["jobs"].tolist() == pytest.approx([0.75 * standing] * 6)


def test_a_year_that_never_changes_draws_no_note(cases):
    table = pd.read_csv(cases / "towns.csv").assign(year=2020)
    ranking = rankmi.rank(table, framework=cases / "clean.csv")
    assert (
        ranking.warnings == [] and ranking.skipped["year"] == ranking.skipped["pop"] == "excluded"
    )


@pytest.mark.parametrize("header", ["name,direction,note,source,checked", "name,group,weight"])
def test_the_framework_is_found_behind_data_that_have_names_too(cases, tmp_path, header):
    table = pd.read_csv(cases / "towns.csv")
    lines = pd.DataFrame({"name": ["income", "jobs"]} | dict.fromkeys(header.split(",")[1:], 1))
    with pd.ExcelWriter(path := tmp_path / "both.xlsx") as book:
        table.rename(columns={table.columns[0]: "name"}).to_excel(book, sheet_name="d", index=False)
        lines.to_excel(book, sheet_name="f", index=False)
    assert rankmi.rank(
        path, framework=path, higher_is_better=["income", "jobs"]
    ).weights.to_dict() == {"income": 0.5, "jobs": 0.5}
