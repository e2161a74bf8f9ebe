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
        ("group-typo.csv", "'ecno' (line 3 of the framework) has no line"),
        ("group-typo.csv", "Did you mean 'econ'?"),
        ("group-na.csv", "'NA' of 'income', 'jobs' is read as blank"),
        ("own-type.csv", "not used: 'type'."),
        ("coinr-turned-group.csv", "aggregate is ignored: 'risk'"),
        ("name,Polarity,note\nincome,-1,x\n", "If 'Polarity' is meant as 'direction'"),
        ("name,direction,Weight (%)\nincome,1,5\n", "If 'Weight (%)' is meant as 'weight'"),
        ("name,direction,weight,weights\nincome,1,5,6\n", "not used: 'weights'"),
        ("name,direction,Type\nincome,1,Indicator\njobs,1,Indicater\n", "line 3 ('jobs', of Type"),
        ("Index\n\nname,direction,note\nincome,1,\n,,draft\n", "line 5 (no name)"),
        ("Index\n\nname,direction\nincome,1\n", "above its header, to line 1"),
        (HEADER + "income,-,1,\njobs,-,1,\n", "'-' is taken as a group's name"),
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


def test_what_cannot_be_used_is_named_with_its_weight(cases):
    table = pd.read_csv(cases / "towns.csv").assign(jobs=4, income=np.nan)
    (note,) = rankmi.rank(table, framework=cases / "clean.csv").warnings
    assert "'income' (5% of the weight) has no values; 'jobs' (45% of the weight) is the" in note
    with pytest.raises(rankmi.InputError, match="No attribute .*'crime' is the same"):
        rankmi.rank(table.assign(crime=1), framework=cases / "clean.csv")


def test_an_error_names_the_unused_columns(ranked):
    with pytest.raises(rankmi.InputError, match="'econ' is unknown.*'Pillar' is meant as 'group'"):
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
    assert "years are taken together" in rankmi.rank(path, framework=path).warnings[0]


def test_time_is_a_period_only_in_coinrs_tables(cases):
    ranking = rankmi.rank(cases / "coinr-panel.csv")
    assert ranking.skipped == {"uCode": "label", "Time": "identifier"}
    race = rankmi.read_table(cases / "coinr-panel.csv").rename(columns={"uCode": "runner"})
    assert "Time" in rankmi.rank(race).weights


def test_the_limit_on_nesting(ranked):
    def nested(levels):
        return "name,group,direction\nincome,g1,1\n" + "".join(
            f"g{n},g{n + 1},\n" for n in range(1, levels)
        )

    assert ranked(nested(50)).group_scores.shape[1] == 50
    with pytest.raises(rankmi.InputError, match="limit of 50 levels"):
        ranked(nested(400))


def test_an_empty_index_is_no_crash():
    noise = np.random.default_rng(0).normal(size=(100, 4))
    assert rankmi.rank(noise, "auto", intervals=5, vary="scale").table["rank"].isna().all()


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
def test_a_group_one_letter_off_is_named(ranked, slip):
    said = " ".join(ranked(HEADER + f"income,economy,1,\njobs,{slip},1,\neconomy,,,2\n").warnings)
    assert f"'{slip}'" in said and "Did you mean 'economy'?" in said


def test_types_of_line_outside_coinrs_own_tables(ranked):
    lines = "iCode,Direction,Type\nincome,1,Indicator\npop,1,Denominator\n"
    ranking = ranked(lines)
    assert list(ranking.weights.index) == ["income"]
    assert ranking.warnings == [
        "Passed over in the framework: line 3 ('pop', of Type 'Denominator')."
    ]
    assert (
        ranked(lines.replace("Direction", "Level,Direction").replace(",1,", ",1,1,")).warnings == []
    )


def test_a_column_that_is_present_is_not_suggested(ranked):
    (note,) = ranked("name,direction,Polarity,Parents?\nincome,1,1,a\n").warnings
    assert note.endswith("'Parents?'. If 'Parents?' is meant as 'group', rename it.")


@pytest.mark.parametrize(
    ("line", "options", "is_kept"),
    [
        ("jobs,,0,10", {}, True),
        ("jobs,1,0,", {}, True),
        ("jobs,,0,p95", {}, True),
        ("jobs,1,,", {"scale": "none"}, True),
        ("jobs,,,", {"scale": "none", "higher_is_better": "jobs"}, True),
        ("jobs,,p5,p95", {}, False),
        ("jobs,1,,", {}, False),
    ],
)
def test_a_constant_attribute_stays_if_its_scale_is_fixed(cases, write, line, options, is_kept):
    table = pd.read_csv(cases / "towns.csv").assign(jobs=4)
    framework = write(f"name,direction,worst,best\nincome,1,,\n{line}\n")
    assert ("jobs" in rankmi.rank(table, framework=framework, **options).weights) == is_kept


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
    assert rankmi.rank(path, framework=path).weights.to_dict() == {"income": 0.5, "jobs": 0.5}
