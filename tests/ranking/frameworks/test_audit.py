"""The flags of an audit, and the findings that are written from them."""

import numpy as np
import pandas as pd
import pytest
from planted import with_misplaced

import rankmi


def test_redundant_conflicting_sparse_and_weak_indicators_are_flagged(related):
    table = related.assign(duplicate=related["a"] * 2, c=related["c"][:70])
    framework = pd.DataFrame({"name": [*"abcdx", "duplicate"], "direction": 1})
    flags = rankmi.audit(table, framework).attributes["flags"].tolist()
    assert flags == [["redundant"], ["conflicts"], ["sparse"], [], ["weak"], ["redundant"]]


def test_misplaced_indicators_are_flagged():
    for seed in range(5):
        table, framework, is_moved = with_misplaced(seed)
        flags = rankmi.audit(table, framework).attributes["flags"]
        assert ["misplaced" in indicator_flags for indicator_flags in flags] == list(is_moved)


def spearman_with_mean(table, name, others):
    """Return the Spearman correlation of a column with the mean rank of some others."""
    return table[name].corr(table[list(others)].rank().mean(axis=1), "spearman")


def test_each_finding_is_reported_once_with_its_statistic(related):
    table = related.assign(duplicate=related["a"] * 2, c=related["c"][:70])
    audit = rankmi.audit(table, pd.DataFrame({"name": [*"abcdx", "duplicate"], "direction": 1}))
    fits = audit.attributes.set_index("name")["fit"]
    assert [finding.split(": ")[1] for finding in audit.findings] == [
        f"'b' in the top level (fit {fits['b']:.2f}).",
        "'a' and 'duplicate'.",
        f"'x' in the top level (fit {fits['x']:.2f}).",
        "'c' (42%).",
    ]


def test_the_best_of_many_groups_is_suggested_for_a_misplaced_indicator():
    rng = np.random.default_rng(0)
    values = np.repeat(rng.normal(size=(200, 14)), 3, axis=1) + rng.normal(size=(200, 42)) / 2
    table = pd.DataFrame(values).add_prefix("v")
    groups = [f"g{column // 3}" for column in range(41)] + ["g0"]
    audit = rankmi.audit(
        table, pd.DataFrame({"name": table.columns, "group": groups, "direction": 1})
    )
    best_fit = spearman_with_mean(table, "v41", ["v39", "v40"])
    own_fit = spearman_with_mean(table, "v41", ["v0", "v1", "v2"])
    assert audit.findings == [
        "Fitting another group better than their own: "
        f"'v41' fits 'g13' ({best_fit:.2f}) better than 'g0' ({own_fit:.2f})."
    ]
    assert audit.attributes["best_group"].tolist() == [*groups[:41], "g13"]


def test_an_indicator_alone_in_its_group_has_no_item_rest_correlation(related):
    framework = pd.DataFrame({"name": list("acd"), "group": ["g", "g", None], "direction": 1})
    audit = rankmi.audit(related, framework)
    alone = audit.attributes.iloc[2]
    assert np.isnan(alone["fit"]) and alone["best_group"] == "g"
    assert alone["best_fit"] == pytest.approx(spearman_with_mean(related, "d", "ac"), abs=1e-3)
    assert audit.groups["fit"][0] == pytest.approx(alone["best_fit"], abs=1e-3)


def test_a_long_list_of_cases_is_truncated():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 20))).add_prefix("v")
    (finding,) = rankmi.audit(table, pd.DataFrame({"name": table.columns, "direction": 1})).findings
    assert finding.count("(fit") == 15 and finding.endswith("; and 5 more.")


@pytest.mark.parametrize("sign", [1, -1])
def test_outliers_are_named_unless_percentiles_or_goalposts_limit_them(related, sign):
    table = related.assign(name=[f"n{i}" for i in range(120)])
    table.loc[:4, "a"] = sign * np.array([900, 800, 700, 600, 500])
    framework = pd.DataFrame({"name": ["a", "c"], "direction": 1})
    findings = rankmi.audit(table, framework, scale="minmax").findings
    assert "'a', in 'n0', 'n1', 'n2' and 2 more (give it goalposts" in " ".join(findings)
    for treated in (
        rankmi.audit(table, framework),
        rankmi.audit(table, framework.assign(worst="p5", best="p95")),
    ):
        assert "Outliers" not in " ".join(treated.findings)
