"""The report in a real browser: Chromium, or Firefox if RANKMI_BROWSER is "firefox"."""

from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest
from answering import answered
from browsing import (
    FRAMEWORK,
    MARKUP,
    NAMES,
    SPLIT_WORDS,
    TOWNS,
    chromium_only,
    go_back,
    move_slider,
    read_column,
)
from playwright.sync_api import expect
from random_index import random_index

import rankmi
from rankmi.output.report import panels


def test_a_row_can_be_found_and_expanded_by_keyboard(open_report, path):
    page, ranking = open_report(), answered(rankmi.rank, path, k=None)
    middle = ranking.explain(ranking.to_frame()["id"][60])
    page.get_by_label("Find by name").fill("zurich")
    assert page.locator("#rows tbody tr:visible").count() == 1
    page.get_by_label("Find by name").fill(middle.id.upper())
    row = page.locator("#rows tbody tr:visible").filter(has=page.get_by_text(middle.id, exact=True))
    assert row.locator("td").first.inner_text() == "61" and "Percentile" not in row.inner_text()
    row.locator("summary").press("Enter")
    assert row.locator("li b").all_inner_texts() == [
        str(round(100 * value)) for value in middle.attributes["standing"]
    ]
    assert f"up the list: {middle.strong[0]}".replace("\x01", "\\x01") in row.inner_text()


def test_the_downloaded_csv_has_a_byte_order_mark_and_escapes_formulas(open_report, path):
    page = open_report()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as CSV").click()
    saved = download.value.path().read_bytes()
    assert download.value.suggested_filename == "r.csv"
    assert saved.startswith(b"\xef\xbb\xbfRank,Name,Score,Likely range from,Likely range to,")
    assert b",'=SUM(A1)," in saved and ",Zürich Tele".encode() in saved


def test_the_table_can_be_sorted_and_its_header_is_sticky(open_report):
    page = open_report()
    page.get_by_role("button", name="Rank", exact=True).press("Enter")
    assert page.locator("#rows tbody td").first.inner_text() == "120"
    page.get_by_role("button", name="Name", exact=True).click()
    assert page.locator("#rows summary").all_inner_texts()[2:4] == ["Town 3", "Town 4"]
    page.locator("#rows summary").nth(90).scroll_into_view_if_needed()
    assert page.locator("#rows thead").bounding_box()["y"] == 0


@chromium_only
def test_without_javascript_every_row_is_shown_and_markup_is_escaped(open_report):
    page = open_report(java_script_enabled=False)
    labels = page.locator("#rows summary").all_inner_texts()
    assert len(labels) == 120 and MARKUP in labels and not page.locator("img").count()
    page.locator("#rows summary").first.click()
    assert NAMES[0] in page.locator("details[open]").inner_text()


def test_on_a_large_page_the_stylesheet_supplies_the_indicator_names(open_report, monkeypatch):
    monkeypatch.setattr(panels, "_PAGE_BUDGET_BYTES", 0)
    page = open_report()
    page.locator("#rows summary").first.click()
    assert all(name in page.locator("details[open]").aria_snapshot() for name in NAMES[2:5])
    assert page.locator("#rows").bounding_box()["y"] < 800  # No name escaped from the stylesheet.


@chromium_only
def test_the_page_fits_a_phone_and_supports_dark_mode(open_report):
    page = open_report(viewport={"width": 320, "height": 640}, color_scheme="dark")
    page.locator("#rows summary").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.evaluate(SPLIT_WORDS) == []
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 29)"


@pytest.mark.parametrize("seed", range(10))
def test_custom_weights_give_the_same_ranks_as_python(open_report, seed):
    table, lines, options = random_index(seed)
    table.loc[[1, 2], "a":] = table.loc[0, "a":].to_numpy(float)  # Make three rows tie.
    options |= {"min_coverage": 0.7, "intervals": 2}
    page = open_report(table, options | {"framework": pd.DataFrame(lines)})
    published = read_column(page, 0)
    rng = np.random.default_rng(seed)
    for line in lines:
        if line["name"] != "e":  # The only member of its group has no slider.
            percentage = int(rng.choice([0, 30, 50, 100, 200, 400]))
            if line["name"] in ("left", "c"):  # These keep the total weight above zero.
                percentage = 40
            per = f" per {line['per']}" if line.get("per") else ""
            move_slider(page, line["name"] + per, percentage)
            line["weight"] *= percentage / 100
    expected = rankmi.rank(table, framework=pd.DataFrame(lines), **options).to_frame()
    ranks = read_column(page, 0)
    assert ranks == dict(
        zip(expected["id"], expected["rank"].astype("string").fillna("–"), strict=True)
    )
    assert list(ranks.values()) == [ranks[name] for name in expected["id"]]
    for name, move in read_column(page, 3).items():
        if "–" not in (ranks[name], published[name]):
            assert int(move) == int(published[name]) - int(ranks[name])


def test_custom_weights_are_announced_and_one_button_resets_them(open_report):
    page = open_report()
    before = page.locator("#rows").inner_text()
    page.get_by_text("Would you weigh it differently?").press("Enter")
    page.get_by_role("slider").first.press("End")
    assert page.get_by_text("These weights are your own").is_visible()
    assert "Likely range" not in page.locator("#rows thead").inner_text()
    assert "Places moved" in page.locator("#rows thead").inner_text()
    page.get_by_role("button", name="Back to the author's weights").press("Enter")
    assert page.locator("#rows").inner_text() == before
    assert not page.get_by_text("These weights are your own").is_visible()


def test_the_url_stores_the_state_of_the_page_and_back_restores_it(open_report):
    page = open_report()
    page.get_by_label("Find by name").press_sequentially("town 1")
    page.get_by_role("button", name="Name", exact=True).click()
    move_slider(page, NAMES[4], 0)
    page.get_by_text("Town 11", exact=True).click()
    page.wait_for_url("**/*row=Town+11*")
    page.get_by_role("link", name="How it was made").click()
    reopened = open_report(url_hash="#" + page.url.split("#")[1])
    assert reopened.locator("#rows").inner_text() == page.locator("#rows").inner_text()
    expect(reopened.get_by_role("heading", name="How it was made")).to_be_in_viewport()
    for _ in range(4):
        go_back(page)
    page.wait_for_function("() => !document.querySelector('.custom, #rows [open]')")
    assert page.get_by_label("Find by name").input_value() == "town 1"
    go_back(page)
    page.wait_for_function("() => !document.querySelector('#rows tr[hidden]')")


def test_invalid_weights_and_markup_in_the_url_have_no_effect(open_report):
    weights = {f"weight:{NAMES[0]}": "-3", f"weight:{NAMES[2]}": "NaN", f"weight:{MARKUP}": "5"}
    url_hash = urlencode({"search": MARKUP, "row": "nobody", "sort": '"]', **weights})
    page = open_report(url_hash=f"#{url_hash}&{urlencode({'beside': MARKUP})}&w99=1&%")
    assert not page.locator("img").count() and not page.locator(".custom").count()
    assert MARKUP in page.locator("#count").inner_text()
    assert MARKUP in page.locator("#beside thead").inner_text()


def test_rows_can_be_compared_side_by_side(open_report, path):
    page = open_report()
    page.get_by_label("Set side by side").fill("town 7")
    page.get_by_label("Set side by side").press("Enter")
    page.get_by_text("Town 9", exact=True).click()
    page.get_by_role("button", name="Set side by side").click()
    ranking = answered(rankmi.rank, path, k=None)
    for column, name in enumerate(["Town 7", "Town 9"], 2):
        normalised = page.locator(
            f"#beside tr:not(.legend) td:nth-child({column}) b"
        ).all_inner_texts()
        assert normalised == [
            str(round(100 * value)) for value in ranking.explain(name).attributes["standing"]
        ]
    page.get_by_role("button", name="Take out Town 7").click()
    assert page.locator("#beside thead th").count() == 2


@chromium_only
def test_search_ignores_punctuation_and_a_printout_states_the_search(open_report, related):
    names = ["King’s College", "University of St Andrews", *(f"U{n}" for n in range(118))]
    page = open_report(related.assign(name=names))
    for query, name in (("king's college", names[0]), ("St. Andrews", names[1])):
        page.get_by_label("Find by name").fill(query)
        assert page.locator("#rows summary:visible").all_inner_texts() == [name]
    page.emulate_media(media="print")
    assert page.get_by_text(
        "Showing only the names that match “St. Andrews”: 1 of 120"
    ).is_visible()


@pytest.mark.parametrize("width", [390, 768, 1920])
def test_any_group_can_be_sorted_by_and_unranked_rows_stay_last(open_report, pillars, width):
    page = open_report(*pillars, viewport={"width": width, "height": 800})
    page.get_by_label("Sort by").select_option(label="Sort by Pillar L")
    cells = page.locator("#rows tbody td:last-child")
    assert cells.first.is_visible() and cells.first.inner_text().strip() == "0.995"
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.get_by_role("button", name="Rank", exact=True).click()
    page.get_by_role("button", name="Rank", exact=True).click()
    ranks = list(read_column(page, 0).values())
    unranked = ranks.count("–")
    assert unranked and set(ranks[-unranked:]) == {"–"} and ranks[-unranked - 1] == "1"
    assert page.get_by_text(f"{unranked} names have too many missing values").count() == 1


@chromium_only
def test_a_printout_has_every_group_and_no_gradients(open_report, pillars):
    page = open_report(*pillars)
    page.locator("#rows summary").first.click()
    page.emulate_media(media="print")
    assert page.locator("th.g:visible").all_inner_texts() == list(pillars[1]["framework"]["group"])
    pdf = page.pdf()
    assert pdf.startswith(b"%PDF") and b"/Shading" not in pdf  # A gradient's edge prints black.


def test_a_phone_shows_the_change_in_rank(open_report, edges):
    options = {"time": "year", "k": None, "intervals": 2}
    page = open_report(
        edges / "explaining/entrants.csv", options, viewport={"width": 390, "height": 800}
    )
    assert page.get_by_role("button", name="Change, 2020 to 2021").is_visible()
    assert page.locator("td.c:visible").all_inner_texts()[-2:] == ["-2", "-4"]


def test_a_linked_row_is_not_hidden_by_the_header_and_the_warning_stays_in_view(
    open_report, pillars
):
    table, options = pillars
    options["framework"]["group"] += " with a heading of very many words indeed"
    url_hash = {"row": "row 40", f"weight:{options['framework']['group'][0]}": 200}
    page = open_report(table, options, f"#{urlencode(url_hash)}")
    row = page.locator("#rows details[open] summary")
    expect(row).to_be_in_viewport()
    expect(page.get_by_text("These weights are your own")).to_be_in_viewport()
    header = page.locator("#rows thead").bounding_box()
    assert header["height"] > 100 and row.bounding_box()["y"] >= header["y"] + header["height"]
    row.focus()
    for _ in range(6):
        page.keyboard.press("Shift+Tab")
        assert page.locator(":focus").bounding_box()["y"] >= header["height"]


def test_an_outdated_link_applies_weights_by_name_and_reports_unknown_names(open_report):
    page = open_report(TOWNS, {"framework": FRAMEWORK})
    move_slider(page, "pay", 0)
    move_slider(page, "parks", 200)
    reopened = open_report(TOWNS, {"framework": FRAMEWORK[1:]}, "#" + page.url.split("#")[1])
    assert (
        "a weight for “pay”, which this page does not" in reopened.get_by_role("alert").inner_text()
    )
    assert (
        reopened.locator("#custom-weights").text_content()
        == "You changed: parks, weight 33% (the author's is 25%)."
    )


def test_custom_weights_replace_a_sort_by_change_with_a_sort_by_rank(open_report):
    years = pd.concat([TOWNS.assign(year=2020, pay=-TOWNS["pay"]), TOWNS.assign(year=2021)])
    page = open_report(years, {"time": "year", "framework": FRAMEWORK})
    page.get_by_role("button", name="Change, 2020 to 2021").click()
    move_slider(page, "pay", 200)
    assert next(iter(read_column(page, 0).values())) == "1"


def test_custom_weights_update_group_scores_and_report_rows_that_lose_their_rank(open_report):
    page = open_report(
        TOWNS, {"framework": FRAMEWORK}, "#row=Hill&row=Dale&beside=Hill&beside=Dale"
    )
    move_slider(page, "Nature", 200)
    move_slider(page, "jobs", 0)
    hill = page.locator("#rows tbody tr", has_text="Hill")
    assert hill.locator("h4 b").all_inner_texts() == ["25", "80"]
    assert page.locator("#beside .group td b").all_inner_texts() == ["25", "75", "80", "–"]
    assert "too many missing values to rank Dale" in page.locator("#leaders").inner_text()
    assert "not ranked" in page.locator("#beside table").inner_text()


def test_slider_marks_scale_the_weight_without_shifting_the_layout(open_report):
    page = open_report(
        TOWNS.drop(index=3).assign(pay=[9, 7, np.nan, 3, 1]), {"framework": FRAMEWORK}
    )
    move_slider(page, "Work", 100)
    slider = page.get_by_role("slider").first
    slider.scroll_into_view_if_needed()
    box = slider.bounding_box()
    for mark, share in (("×2", "weight 67%"), ("×½", "weight 33%"), ("×1", "weight 50%")):
        mark_box = page.get_by_text(mark, exact=True).first.bounding_box()
        page.mouse.click(mark_box["x"] + mark_box["width"] / 2, box["y"] + box["height"] / 2)
        assert slider.get_attribute("aria-valuetext") == share and slider.bounding_box() == box
    assert not page.get_by_text("These weights are your own").is_visible()


def test_going_back_from_a_section_keeps_the_sorting_and_the_comparison(open_report):
    page = open_report(TOWNS, {"framework": FRAMEWORK}, "#beside=Hill&beside=Port")
    page.get_by_role("button", name="Name", exact=True).click()
    page.get_by_role("link", name="How it was made").click()
    page.wait_for_url("**/*section=making")
    go_back(page)
    assert next(iter(read_column(page, 0))) == "Dale" and page.locator("#beside").is_visible()


def test_a_link_to_a_row_names_no_folder_and_works_when_pasted(open_report):
    page = open_report()
    page.get_by_text("Town 77", exact=True).click()
    page.get_by_role("button", name="Copy a link", exact=True).click()
    link = page.get_by_label("Link to Town 77").input_value()
    assert link.endswith(" box: r.html#row=Town+77") and "/" not in link
    other = open_report()
    other.get_by_label("Find by name").fill(link)
    expect(other.locator("#rows details[open] summary")).to_have_text("Town 77")
    expect(other.locator("#rows details[open] summary")).to_be_in_viewport()


def test_side_by_side_accepts_a_partial_name_if_it_is_unique(open_report):
    page = open_report(TOWNS, {"framework": FRAMEWORK})
    field = page.get_by_label("Set side by side")
    for typed in ("russia", "vale"):
        field.fill(typed)
        field.press("Enter")
    assert "Russian Federation" in page.locator("#beside thead").inner_text()
    assert "North Vale" in field.evaluate("field => field.validationMessage")
    assert page.locator("#beside thead th").count() == 2


def test_hidden_groups_are_named_and_the_table_can_be_skipped(open_report, pillars):
    page = open_report(*pillars, viewport={"width": 1000, "height": 800})
    first_hidden = page.locator("#rows th.g:visible").count()
    expect(page.locator("#hidden-columns")).to_contain_text(
        f"no room here for Pillar {'ABCDEFGHIJKL'[first_hidden]}"
    )
    page.get_by_role("button", name="Save as CSV").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.evaluate("document.activeElement.id") == "after-table"
    page.set_viewport_size({"width": 1900, "height": 800})
    expect(page.locator("#hidden-columns")).to_be_hidden()
