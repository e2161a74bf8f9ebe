import numpy as np
import pandas as pd
import pytest
from planted import GROUPED, grouped
from sklearn.metrics import adjusted_rand_score

import rankmi


@pytest.fixture
def three():
    """Groups a, b and c of six each, and twelve columns of noise."""
    table, truth = grouped("3 groups of 6, 12 noise", 0)
    return table.set_axis([f"{'abcx'[group]}{i}" for i, group in enumerate(truth)], axis=1)


def member_sets(grouping):
    return {frozenset(members) for members in grouping.groups.values()}


@pytest.mark.parametrize("line", GROUPED)
def test_planted_groups_are_found(line):
    tables = [grouped(line, seed) for seed in range(4)]
    found = [
        rankmi.groups(table).attributes["group"].sort_index().fillna("-") for table, _ in tables
    ]
    scores = [
        adjusted_rand_score(truth, own) for (_, truth), own in zip(tables, found, strict=True)
    ]
    assert np.mean(scores) > (0.85 if "60 rows" in line else 0.95)


def test_planted_groups_are_found_in_a_wide_table():
    random = np.random.default_rng(0)
    table = random.normal(size=(200, 500))
    table[:, :40] += np.repeat(random.normal(size=(200, 4)), 10, axis=1)
    assert member_sets(rankmi.groups(table)) == {
        frozenset(range(s, s + 10)) for s in (0, 10, 20, 30)
    }


def test_item_rest_correlation_and_reliability_match_their_definitions(three):
    three = three.mask(np.random.default_rng(0).random(three.shape) < 0.1)
    grouping = rankmi.groups(three)
    for name, members in grouping.groups.items():
        assert name == f"{members[0]} group"
        assert members == list(rankmi.select(three[members], method="robust").scores.index)
        flipped = three[members] * grouping.attributes["direction"][members]
        percentiles = (flipped.rank() - 0.5) / flipped.count()
        fits = [
            flipped[m].corr(percentiles.drop(columns=m).mean(axis=1).round(10), "spearman")
            for m in members
        ]
        assert list(grouping.attributes["fit"][members]) == pytest.approx(fits, abs=1e-4)
        mean = (flipped.corr("spearman").sum().sum() - 6) / 30
        assert grouping.reliability[name] == pytest.approx(6 * mean / (1 + 5 * mean))


@pytest.mark.parametrize("seed", range(4))
def test_order_units_and_reversal_change_nothing(seed):
    table = grouped("2 groups of 5, 10 noise, 60 rows", seed)[0]
    changed = (table.rank() ** 2 * np.resize([1, -1, 1], 20)).sample(frac=1, random_state=seed)
    before, after = (
        rankmi.groups(table),
        rankmi.groups(changed.sample(frac=1, axis=1, random_state=seed)),
    )
    assert before.groups == after.groups
    pd.testing.assert_series_equal(
        before.attributes["fit"].sort_index(), after.attributes["fit"].sort_index()
    )


def test_a_named_direction_flips_only_its_own_group(three):
    plain = rankmi.groups(three).attributes["direction"]
    keyword = "lower_is_better" if plain["b6"] > 0 else "higher_is_better"
    flipped = rankmi.groups(three, **{keyword: "b6"}).attributes["direction"]
    assert list(flipped) == [-sign if name[0] == "b" else sign for name, sign in plain.items()]


def test_two_features_and_tables_of_duplicates_are_handled(three):
    assert member_sets(rankmi.groups(three[["a0", "a1"]])) == {frozenset(["a0", "a1"])}
    copies = rankmi.groups(
        pd.DataFrame({"p": three["a0"], "q": -three["a0"], "r": 2 * three["a0"]})
    )
    assert copies.groups == {"p group": ["p", "q", "r"]} and "duplicates" in copies.warnings[0]
    noise = rankmi.groups(three.filter(like="x"))
    assert noise.groups == {} and "no group" in noise.warnings[0]
    assert noise.to_dict()["attributes"][0] == {
        "name": "x18",
        "group": None,
        "direction": 0,
        "fit": None,
    }
    assert "holds only" in rankmi.groups(three, 99).warnings[0]
    assert len(rankmi.groups(three, 2).groups) == 2


def test_the_group_option_uses_only_that_group(three):
    own = list(three.filter(like="b"))
    name = rankmi.groups(three).attributes.loc["b7", "group"]
    up = {"higher_is_better": "b7"}
    for group in ("b7", name):
        assert rankmi.rank(three, group=group, **up).table.equals(
            rankmi.rank(three[own], **up).table
        )
    assert rankmi.select(three, group="b7").skipped["a0"] == "excluded"
    with pytest.raises(rankmi.InputError, match="'x20' belongs to no group. The groups"):
        rankmi.select(three, group="x20")


def test_picks_from_a_second_group_are_named_in_a_note(three):
    table = three.filter(regex="^a|^b[67]|^x")
    assert rankmi.select(table, 5).warnings == rankmi.select(table, "all").warnings == []
    (note,) = rankmi.select(table, 8).warnings
    assert "features 'b6', 'b7' have only a weak relation" in note


def test_a_written_framework_needs_one_direction_for_each_group(ambiguous, run, tmp_path):
    data, path = ambiguous / "ranking/size.csv", tmp_path / "f.csv"
    written = run("groups", data, "--write", path, "--higher-is-better", "income")
    assert "direction of 'ports':" in written.stderr
    lines = pd.read_csv(path).set_index("name")
    assert lines["direction"].dropna().to_dict() == dict.fromkeys(
        ["income", "schooling", "life_exp"], "higher"
    )
    assert "no direction for 'area'" in run("rank", data, "--framework", path, status=1).stderr
    lines.loc["ports", "direction"] = "lower"
    directions = rankmi.rank(data, framework=lines).directions
    assert directions[["area", "people", "roads", "income"]].tolist() == [-1, -1, -1, 1]


def test_cover_with_auto_picks_one_feature_from_each_group(three):
    selection = rankmi.select(three, "auto", "cover", stability=5)
    assert sorted(name[0] for name in selection.selected) == ["a", "b", "c"]
    assert selection.stability.sum() == pytest.approx(3)
    assert set(rankmi.RankMISelector("auto", "cover").fit(three).get_feature_names_out()) == set(
        selection.selected
    )


def test_the_command_writes_a_framework_and_a_plot(three, write, run, tmp_path):
    outputs = ["--write", tmp_path / "f.csv", "--plot", tmp_path / "g.svg", "--format", "table"]
    assert "In no group: x18" in run("groups", write(three.to_csv(index=False)), *outputs).stdout
    framework = pd.read_csv(tmp_path / "f.csv")
    assert list(framework) == ["name", "group", "direction", "weight"] and len(framework) == 21
    assert all(name in (tmp_path / "g.svg").read_text() for name in framework["name"][-3:])


def test_groups_come_largest_first_and_the_fewer_members_are_reversed(three):
    table = three.filter(regex="^a|^b[6-9]")
    grouping = rankmi.groups(table)
    assert [len(members) for members in grouping.groups.values()] == [6, 4]
    signs = np.sign(table.corr("spearman")["a0"].filter(like="a"))
    flipped = table.filter(like="a") * signs * [-1, -1, 1, 1, 1, 1]
    found = rankmi.groups(flipped).attributes["direction"].sort_index()
    assert found.tolist() == [-1, -1, 1, 1, 1, 1]
    assert rankmi.groups(flipped, higher_is_better="a0").attributes["direction"]["a5"] == -1
    assert not any("holds only" in note for note in rankmi.groups(table, 2).warnings)


def test_a_pick_stands_for_its_group_the_closest_first(three):
    agreement = rankmi.groups(three).agreement
    for pick, _, others in rankmi.select(three, 3, "cover").picks.itertuples(index=False):
        group = agreement[pick].filter(like=pick[0]).drop(pick)
        assert others[:5] == list(group.sort_values(ascending=False).index) and len(others) <= 6
