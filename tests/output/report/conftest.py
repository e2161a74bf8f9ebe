"""Fixtures that open the report in Chromium, or in Firefox if RANKMI_BROWSER is "firefox"."""

import pandas as pd
import pytest
from answering import answered
from browsing import CHROMIUM, FIREFOX, IN_FIREFOX, MARKUP, NAMES
from playwright.sync_api import sync_playwright

import rankmi


@pytest.fixture(scope="module")
def browser():
    if not (FIREFOX if IN_FIREFOX else CHROMIUM):
        pytest.skip("no browser")
    with sync_playwright() as playwright:
        if IN_FIREFOX:
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=FIREFOX)
        else:
            yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def path(write, related):
    labels = [
        "=SUM(A1)",
        MARKUP,
        "Zürich Telecommunications",
        *(f"Town {i}" for i in range(3, 120)),
    ]
    return write(related.set_axis(NAMES, axis=1).assign(name=labels).to_csv(index=False))


@pytest.fixture
def open_report(browser, path, tmp_path):
    """Yield a function that writes a report and opens it.

    The test fails if the page requests anything else, opens a dialog or raises an error.
    """

    def open_page(data=path, options=None, url_hash="", **settings):
        answered(
            rankmi.report, data, tmp_path / "r.html", **options or {"k": None, "intervals": 10}
        )
        page = browser.new_page(**settings)
        page.on("request", lambda request: requests.append(request.url))
        page.on("dialog", lambda _: requests.append("dialog"))
        page.on("pageerror", lambda error: requests.append(str(error)))
        page.goto((tmp_path / "r.html").as_uri() + url_hash)
        return page

    requests = []
    yield open_page
    assert set(requests) <= {(tmp_path / "r.html").as_uri()}


@pytest.fixture
def pillars(related):
    """Return a table with some unranked rows, and the options that give it twelve groups."""
    table = pd.concat([related, -related.add_suffix("2")], axis=1).mask(related["a"] > 2)
    groups = [f"Pillar {letter}" for letter in "ABCDEFGHIJKL"]
    framework = pd.DataFrame({"name": table.columns, "group": groups, "direction": 1})
    return table, {"framework": framework, "intervals": 2}
