"""The page as its reader uses it. These need Chromium on the PATH."""

import shlex
import shutil

import pytest
from playwright.sync_api import sync_playwright

import rankmi
from rankmi.reporting import rows

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no Chromium")

NAMES = [
    "<b>bold</b>",
    "</style>\"'\\",
    "=1+1",
    "人均国内生产总值" * 4,
    "maternal_mortality_rate",
    "x\x01y",
]
MARKUP = "<img src=x onerror=alert(1)></script>"
SPLIT_WORDS = """() => {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), split = [];
  for (let node; (node = walker.nextNode()); ) {
    if (node.parentElement.closest("#making, script")) continue;
    for (const word of node.data.matchAll(/\\w+/g)) {
      const range = new Range();
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      if (new Set([...range.getClientRects()].map(box => box.top)).size > 1) split.push(word[0]);
    }
  }
  return split;
}"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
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
def opened(browser, path, tmp_path):
    def open_page(**settings):
        rankmi.report(path, tmp_path / "r.html", k=None, intervals=10)
        page = browser.new_page(**settings)
        page.on("request", lambda request: requests.append(request.url))
        page.on("dialog", lambda _: requests.append("dialog"))
        page.on("pageerror", lambda error: requests.append(str(error)))
        page.goto((tmp_path / "r.html").as_uri())
        return page

    requests = []
    yield open_page
    assert set(requests) == {(tmp_path / "r.html").as_uri()}


def test_find_a_middle_row_and_open_it_by_keyboard(opened, path):
    page, ranking = opened(), rankmi.rank(path)
    middle = ranking.explain(ranking.to_frame()["id"][60])
    page.get_by_label("Find by name").fill("zurich")
    assert page.locator("#rows tbody tr:visible").count() == 1
    page.get_by_label("Find by name").fill(middle.id.upper())
    row = page.locator("#rows tbody tr:visible").filter(has=page.get_by_text(middle.id, exact=True))
    assert row.locator("td").first.inner_text() == "61" and "Strong" not in row.inner_text()
    row.locator("summary").press("Enter")
    assert row.locator("li b").all_inner_texts() == [
        str(round(100 * s)) for s in middle.attributes["standing"]
    ]
    assert f"Strong: {middle.strong[0]}".replace("\x01", "\\x01") in row.inner_text()


def test_the_saved_csv_is_what_the_pages_command_gives(opened, run):
    page = opened()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as CSV").click()
    saved = download.value.path().read_bytes()
    command = shlex.split(page.locator("#command").inner_text())
    assert saved == run(*command[1:], "--format", "csv").stdout_bytes and b",'=SUM(A1)," in saved


def test_sorting_and_a_header_that_stays(opened):
    page = opened()
    page.get_by_role("button", name="Rank", exact=True).press("Enter")
    assert page.locator("#rows tbody td").first.inner_text() == "120"
    page.get_by_role("button", name="Name", exact=True).click()
    assert page.locator("summary").all_inner_texts()[2:4] == ["Town 3", "Town 4"]
    page.locator("summary").nth(90).scroll_into_view_if_needed()
    assert page.locator("#rows thead").bounding_box()["y"] == 0


def test_without_javascript_it_is_whole_and_markup_is_text(opened):
    page = opened(java_script_enabled=False)
    labels = page.locator("summary").all_inner_texts()
    assert len(labels) == 120 and MARKUP in labels and not page.locator("img").count()
    page.locator("summary").first.click()
    assert NAMES[0] in page.locator("details[open]").inner_text()


def test_on_a_large_page_the_style_gives_the_names(opened, monkeypatch):
    monkeypatch.setattr(rows, "_ROOM", 0)
    page = opened()
    page.locator("summary").first.click()
    assert all(name in page.locator("details[open]").aria_snapshot() for name in NAMES[2:5])
    assert page.locator("#rows").bounding_box()["y"] < 800  # nothing broke out of the style


def test_a_phone_in_the_dark(opened):
    page = opened(viewport={"width": 320, "height": 640}, color_scheme="dark")
    page.locator("summary").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.evaluate(SPLIT_WORDS) == []
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 29)"
