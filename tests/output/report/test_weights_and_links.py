"""What the sliders say, the links that a reader copies, and the reasons given side by side."""

import numpy as np
import pandas as pd
import pytest
from browsing import MARKUP, chromium_only, move_slider
from playwright.sync_api import expect

import rankmi
from rankmi.output.report import sliders

# Each indicator runs from 0 to 10, so a score is the weighted mean of the values, over 10.
TOWNS = pd.DataFrame(
    [
        ["Ash", 10, 9, 4],
        ["Birch", 6, 5, 10],
        ["Korea, Rep.", 7, 10, 2],
        ["St", 3, 4, 9],
        ["St.", 4, 0, 6],
        [MARKUP, 0, 2, 0],
    ],
    columns=["name", "pay", "jobs", "air"],
)
FRAMEWORK = pd.DataFrame({"name": ["pay", "jobs", "air"], "direction": 1})
OPTIONS = {"framework": FRAMEWORK, "scale": "minmax", "intervals": 2, "stability": 2}
GROUPED = OPTIONS | {"framework": FRAMEWORK.assign(group=["Work", "Work", "Nature"])}


def read_news(page):
    return page.locator("#leaders p").all_inner_texts()


def read_reasons(page):
    return page.locator("#beside .difference").all_inner_texts()


def read_open_rows(page):
    return page.locator("#rows tbody th > details[open] > summary").all_inner_texts()


def test_the_sliders_say_what_changed_among_the_leaders(open_report):
    page = open_report(TOWNS, OPTIONS)
    move_slider(page, "air", 110)
    assert read_news(page) == ["Your weights change no rank."]
    move_slider(page, "air", 400)  # The sums are 35, 51, 25, 43, 28 and 2.
    assert read_news(page) == [
        "Birch is now first, in place of Ash.",
        "Into the top 3: St (rank 4 to 2).",
        "Out of the top 3: Korea, Rep. (rank 3 to 5).",
    ]
    move_slider(page, "air", 0)  # The sums are 19, 11, 17, 7, 4 and 2.
    assert read_news(page) == [
        "Ash is still first.",
        "The top 3 are the same, but in a new order: "
        "Korea, Rep. (rank 3 to 2) and Birch (rank 2 to 3).",
    ]
    move_slider(page, "pay", 0)
    move_slider(page, "jobs", 0)
    assert read_news(page) == ["Nothing can be ranked, because no indicator has any weight left."]
    page.get_by_role("button", name="Back to the author's weights").click()
    assert read_news(page) == []


def test_a_tie_for_first_is_called_joint(open_report):
    page = open_report(TOWNS, OPTIONS)
    move_slider(page, "pay", 50)  # Ash and Birch both have 18.
    assert read_news(page)[0] == "Ash and Birch are now joint first."


@pytest.mark.parametrize("width", [360, 1200])
def test_the_news_is_in_view_with_the_slider(open_report, pillars, width):
    page = open_report(*pillars, viewport={"width": width, "height": 740})
    page.locator("#weights > summary").click()
    slider = page.get_by_role("slider").first
    slider.press("End")
    expect(slider).to_be_in_viewport()
    expect(page.locator("#leaders p").first).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_slider_shows_its_share_of_the_whole_score(open_report):
    page = open_report(TOWNS, GROUPED)
    labels = page.locator("#sliders label b")
    move_slider(page, "Work", 300)
    assert sorted(labels.all_inner_texts()) == [f"weight {share}%" for share in (25, 38, 38, 75)]
    move_slider(page, "pay", 0)
    move_slider(page, "jobs", 0)  # Nothing is left in Work, so Nature is the whole score.
    assert sorted(labels.all_inner_texts()) == ["weight 0%"] * 3 + ["weight 100%"]


def test_a_shown_link_follows_the_weights_and_restores_them(open_report):
    page = open_report(TOWNS, OPTIONS, "#row=Birch")
    page.get_by_role("button", name="Copy a link", exact=True).click()
    move_slider(page, "air", 400)
    text = page.get_by_label("Link to Birch").input_value()
    assert text.startswith("To see Birch with my weights, open r.html and paste this into its “")
    assert text.endswith(" r.html#row=Birch&weight%3Aair=400")
    page.get_by_role("button", name="Copy a link to these weights").click()
    weights_text = page.get_by_label("Link to these weights").input_value()

    other = open_report(TOWNS, OPTIONS)
    for pasted, open_rows in ((text, ["Birch"]), (weights_text, [])):
        other.locator("#search").fill(f"{pasted}. Thank you.")
        assert read_open_rows(other) == open_rows and read_news(other) == read_news(page)
        other.locator("#reset").click()


@chromium_only
def test_a_copy_is_confirmed_only_if_it_worked(open_report):
    page = open_report(
        TOWNS, OPTIONS, "#row=Ash", permissions=["clipboard-read", "clipboard-write"]
    )
    button = page.get_by_role("button", name="Copy a link", exact=True)
    status = page.locator("#rows .link [role=status]")
    button.click()
    expect(status).to_have_text("Copied. Send it together with this file.")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == page.get_by_label("Link to Ash").input_value()
    move_slider(page, "air", 0)
    expect(status).to_contain_text("Copy it again")
    page.evaluate("() => { navigator.clipboard.writeText = () => Promise.reject(); }")
    button.click()
    expect(status).to_contain_text("did not allow copying")


def test_a_link_survives_the_punctuation_of_a_sentence(open_report):
    page = open_report(TOWNS, OPTIONS)
    for index, name in enumerate(TOWNS["name"]):
        link = page.evaluate("index => buildLink([index])", index)
        assert not link.endswith(".")
        for ending in ("", ".", ").", "”, and so on", ">"):
            page.locator("#search").fill(f"See ({link}{ending}")
            assert read_open_rows(page) == [name] and page.locator("#unknown").is_hidden()


def test_an_address_survives_a_full_stop(open_report):
    page = open_report(TOWNS, OPTIONS, "#row=Korea%2C+Rep.")  # Earlier versions wrote this.
    assert read_open_rows(page) == ["Korea, Rep."]
    page.goto(page.url.split("#")[0] + "#row=Ash.")
    assert read_open_rows(page) == ["Ash"]
    page.goto(page.url.split("#")[0] + "#sort=name&order=descending.")
    expect(page.locator("#rows th.name")).to_have_attribute("aria-sort", "descending")


@pytest.mark.parametrize("has_sliders", [True, False])
def test_side_by_side_names_what_makes_the_difference(open_report, monkeypatch, has_sliders):
    if not has_sliders:
        monkeypatch.setattr(sliders, "_MAX_SLIDERS", 0)
    # Ash leads by 4 on both pay and jobs, so only the weights can put jobs first.
    options = OPTIONS | {"framework": FRAMEWORK.assign(weight=[1, 2, 1])}
    page = open_report(TOWNS, options, "#beside=Birch&beside=Ash")
    assert read_reasons(page) == [
        "Ash is 2 places nearer the top than Birch. "
        "What adds most to the difference: “jobs” and “pay”. What narrows it most: “air”."
    ]


def test_the_difference_follows_the_weights_and_names_the_group(open_report):
    page = open_report(TOWNS, GROUPED, "#beside=Ash&beside=Birch")
    assert read_reasons(page)[0].startswith("Birch is 1 place nearer the top than Ash.")
    assert read_reasons(page)[0].endswith("“Nature” adds the most.")
    move_slider(page, "Nature", 0)
    move_slider(page, "jobs", 0)
    assert read_reasons(page) == [
        "Ash is 2 places nearer the top than Birch. What adds most to the difference: “pay”. "
        "Of the main parts of the score, “Work” adds the most."
    ]


def test_a_missing_value_is_named_as_such_and_an_unranked_row_gets_no_reasons(open_report):
    table = TOWNS.astype({"pay": float, "air": float})
    table.loc[2, "air"] = np.nan  # Without its low value on air, Korea passes Ash.
    table.loc[3, ["pay", "air"]] = np.nan
    page = open_report(table, OPTIONS, "#beside=Ash&beside=St&beside=Korea%2C+Rep%2E")
    compared, unranked = read_reasons(page)
    assert "to the difference: “air” (missing for Korea, Rep.)" in compared
    assert unranked == "St is not ranked, so there is no difference in rank to explain."


def test_the_main_reason_is_the_largest_weighted_difference(open_report):
    rng = np.random.default_rng(0)
    values = pd.DataFrame(rng.random((12, 6)), columns=[f"item_{letter}" for letter in "abcdef"])
    weights = rng.integers(1, 6, 6)
    table = values.assign(name=[f"Town {number}" for number in range(12)])
    framework = pd.DataFrame({"name": values.columns, "direction": 1, "weight": weights})
    page = open_report(table, OPTIONS | {"framework": framework})
    ranking = rankmi.rank(table, framework=framework, scale="minmax").to_frame()
    terms = (weights * values / (values.max() - values.min())).set_axis(table["name"])
    page.locator("#search").fill("#" + "&".join(f"beside=Town+{number}" for number in range(12)))
    for text, name in zip(read_reasons(page), ranking["id"][1:], strict=True):
        differences = terms.loc[ranking["id"][0]] - terms.loc[name]
        assert f"than {name}. What adds most to the difference: “{differences.idxmax()}”" in text


def test_the_news_the_link_and_the_difference_follow_the_year(open_report):
    earlier = TOWNS.assign(year=2020, air=10 - TOWNS["air"]).drop(index=3)
    years = pd.concat([earlier, TOWNS.assign(year=2021)])
    url_hash = "#beside=Ash&beside=Birch&beside=St&weight:air=400&year=2020."
    page = open_report(years, OPTIONS | {"time": "year"}, url_hash)
    # The sums in 2020 are 43, 11, 49, 20 and 42. Under equal weights, Ash and Korea have 25.
    assert read_news(page)[0] == "In 2020: Korea, Rep. is first, and no longer tied with Ash."
    assert read_reasons(page) == [
        "Ash is 3 places nearer the top than Birch in 2020. "
        "What adds most to the difference: “air”, “pay” and “jobs”.",
        "St is not ranked in 2020, so there is no difference in rank to explain.",
    ]
    assert "in 2021" in page.locator("#beside .legend td").first.inner_text()
    page.get_by_role("button", name="Copy a link to these weights").click()
    assert "#year=2020&" in page.get_by_label("Link to these weights").input_value()
    page.locator("#period").select_option("2021")
    assert "year" not in page.get_by_label("Link to these weights").input_value()
    assert read_news(page)[0] == "In 2021: Birch is now first, in place of Ash."
    assert read_reasons(page)[1].startswith("Birch is 2 places nearer the top than Ash in 2021.")
