"""The report's audit, its section on certainty, its navigation, and its closing section."""

import re

import numpy as np
import pandas as pd
import pytest
from browsing import MARKUP, chromium_only
from playwright.sync_api import expect
from report_text import section_text

import rankmi
from rankmi.output.report import audit_section


@pytest.fixture
def trade_off():
    """Return a table and a framework with a light conflict, and a heavy group that is opposed."""
    rng = np.random.default_rng(0)
    wealth, growth = rng.normal(size=(2, 80, 1))
    factors = np.hstack([wealth * [1, 1, 1, -1], growth * [1, 1, -1, -1]])
    table = pd.DataFrame(factors + rng.normal(size=(80, 8)) / 2, columns=list("abcdefgh"))
    framework = pd.DataFrame(
        {
            "name": [*"abcdefgh", "Economy", "Nature", "Future"],
            "group": ["Wealth"] * 4 + ["Economy"] * 2 + ["Nature"] * 2 + ["Future"] * 2 + [None],
            "direction": [1] * 8 + [None] * 3,
            "weight": 1,
        }
    )
    return table, framework


def compute_shifts(table, framework, name, weight):
    """Return how far each rank moves when one line of the framework gets another weight."""
    changed = framework.assign(weight=framework["weight"].mask(framework["name"] == name, weight))
    before, after = (
        rankmi.rank(table, framework=one).table["rank"] for one in (framework, changed)
    )
    return (before - after).abs()


def describe_shifts(shifts):
    return f"by {shifts.mean():.1f} places on average, and by {shifts.max()} places at most."


def test_the_audit_leads_with_the_serious_finding_that_has_most_weight(page, trade_off):
    table, framework = trade_off
    text = section_text(page(table, framework=framework), "audit")
    assert "serious finding: The parts of Future (weight 50%) pull against each other." in text
    assert text.index("of Future") < text.index("d (weight 12%) runs against the rest of Wealth.")
    trials = {name: compute_shifts(table, framework, name, 2) for name in ("Economy", "Nature")}
    name = max(trials, key=lambda name: trials[name].mean())
    assert f"{name} counted twice as much, ranks would move {describe_shifts(trials[name])}" in text


@pytest.mark.parametrize(
    ("weight", "verdict"),
    [(0.02, "depends little"), (0.5, "affects exact ranks"), (3, "depends heavily")],
)
def test_the_advice_on_trust_follows_the_measured_effect(page, related, weight, verdict):
    framework = pd.DataFrame({"name": list("abcd"), "direction": 1, "weight": [1, weight, 1, 1]})
    text = section_text(page(related, framework=framework), "audit")
    shifts = compute_shifts(related, framework, "b", 0)
    assert verdict in text
    assert f"If b were left out, ranks would move {describe_shifts(shifts)}" in text


def test_an_indicator_without_weight_gives_no_finding(page, related):
    table = related.assign(duplicate=related["a"] * 2)
    framework = pd.DataFrame({"name": [*"acdb", "duplicate"], "direction": 1})
    markup = page(table, framework=framework.assign(weight=[1, 1, 1, 0, 0]))
    assert "The checks found no problem." in section_text(markup, "audit")


def test_opposed_top_level_groups_are_reported(page, trade_off):
    table, framework = trade_off
    text = section_text(page(table, framework=framework[4:8]), "audit")
    assert "serious finding: The main parts of this ranking pull against each other." in text


@pytest.mark.parametrize(("sign", "phrase"), [(1, "counts twice"), (-1, "cancels the other")])
def test_near_duplicates_count_twice_only_if_they_point_the_same_way(page, related, sign, phrase):
    table = related.assign(duplicate=sign * related["a"])
    framework = pd.DataFrame({"name": [*"acd", "duplicate"], "direction": 1})
    assert phrase in section_text(page(table, framework=framework), "audit")


def test_a_single_indicator_with_an_outlier_is_not_left_out(page, related):
    table = related.assign(name=[f"n{i}" for i in range(120)])
    table.loc[3, "a"] = 900
    framework = pd.DataFrame({"name": ["a"], "direction": 1})
    text = section_text(page(table, framework=framework, scale="minmax"), "audit")
    assert "has extreme values, for n3." in text and "could not be tried out" in text


def test_statistics_are_only_in_the_section_for_specialists(page, trade_off):
    table, framework = trade_off
    names = [f"n{i}" for i in range(80)]
    markup = page(table.assign(name=names, score=table["a"]), framework=framework, compare="score")
    for section in ("audit", "certainty"):
        jargon = r"(?i)reliab|correlat|attribute|publish|\brows?\b|\d\.\d\d"
        assert not re.search(jargon, section_text(markup, section))
    item_rest = table["d"].corr(table[list("abc")].rank().mean(axis=1), "spearman")
    assert f" d{item_rest:.2f}" in section_text(markup, "making")
    scores = rankmi.rank(table, framework=framework).table["score"].round(9)
    spearman = table["a"].corr(scores, "spearman")
    assert f"and score is {spearman:.3f}." in section_text(markup, "making")


def test_the_page_says_when_a_framework_is_too_large_to_audit(page, trade_off, monkeypatch):
    table, framework = trade_off
    monkeypatch.setattr(audit_section, "MAX_AUDITED", 7)
    assert "was not audited" in section_text(page(table, framework=framework), "making")


def test_the_rows_that_could_be_first_are_named_for_the_last_year(page, related):
    table = related.assign(
        name=[f"n{i % 60}" for i in range(120)], year=np.repeat([2020, 2021], 60)
    )
    options = {"framework": pd.DataFrame({"name": list("axy"), "direction": 1}), "time": "year"}
    text = section_text(page(table, intervals=20, **options), "certainty")
    ranking = rankmi.rank(table, intervals=20, **options).to_frame()
    expected = ranking.query("period == 2021 and rank_low == 1")["id"]
    assert re.findall(r"\bn\d+", text) == list(expected)
    assert "are for 2021" in text and "on average over all years" in text


def test_every_section_can_be_reached_by_keyboard(open_report, trade_off):
    table, framework = trade_off
    page = open_report(
        table.assign(score=table["a"]), {"framework": framework, "compare": "score", "intervals": 2}
    )
    links = page.get_by_role("navigation").get_by_role("link").all()
    assert [link.get_attribute("href") for link in links] == [
        "#ranking", "#audit", "#attributes", "#certainty", "#comparison", "#making"
    ]  # fmt: skip
    assert links[4].inner_text() == "Comparison with score"
    for link in links:
        link.press("Enter")
        expect(page.get_by_role("heading", name=link.inner_text(), exact=True)).to_be_in_viewport()


@chromium_only
def test_findings_fit_a_phone_without_the_script_and_names_stay_text(open_report, trade_off):
    table, framework = trade_off
    framework = framework.replace("Future", MARKUP)
    page = open_report(
        table.assign(**{MARKUP * 2: table["a"]}),
        {"framework": framework, "compare": MARKUP * 2, "intervals": 2},
        viewport={"width": 360, "height": 700},
        java_script_enabled=False,
    )
    assert MARKUP in page.locator("#audit .warning").inner_text()
    assert MARKUP in page.locator("nav").inner_text() and not page.locator("img").count()
    for element in page.locator("nav a, #audit .warning, #making table").all():
        box = element.bounding_box()
        assert box["x"] + box["width"] <= 360
