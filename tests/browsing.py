"""Tables and helpers for the tests that open the report in a browser."""

import os
import re
import shutil

import numpy as np
import pandas as pd
import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
# Debian's firefox-esr can be too old for Playwright, so a current release is preferred.
FIREFOX = shutil.which("firefox") or shutil.which("firefox-esr")
IN_FIREFOX = os.environ.get("RANKMI_BROWSER") == "firefox"
chromium_only = pytest.mark.skipif(IN_FIREFOX, reason="Firefox cannot be made to emulate this")

NAMES = [
    "<b>bold</b>",
    "</style>\"'\\",
    "=1+1",
    "人均国内生产总值" * 4,
    "maternal_mortality_rate",
    "x\x01y",
]
MARKUP = "<img src=x onerror=alert(1)></script>"
# A script that returns the words which are broken across two lines.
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


TOWNS = pd.DataFrame(
    {
        "name": ["Russian Federation", "North Vale", "South Vale", "Dale", "Hill", "Port"],
        "pay": [9, 7, 5, 8, 3, 1],
        "jobs": [2, 9, 4, 6, 7, 1],
        "air": [5, 1, 9, np.nan, 8, 2],
        "parks": [1, 2, 8, np.nan, 9, 3],
    }
)
FRAMEWORK = pd.DataFrame(
    {
        "name": ["pay", "jobs", "air", "parks"],
        "group": ["Work"] * 2 + ["Nature"] * 2,
        "direction": 1,
    }
)


def read_column(page, column):
    """Return the texts in a column of the ranking, by row name, in the order of the page."""
    script = """column => [...document.querySelectorAll("#rows tbody tr")].map(row =>
        [row.querySelector("summary").textContent, row.cells[column].textContent.trim()])"""
    return dict(page.evaluate(script, column))


def go_back(page):
    page.evaluate("new Promise(done => { onpopstate = () => done(); history.back(); })")


def move_slider(page, title, value):
    page.evaluate(
        "document.querySelectorAll('#weights, #weights details').forEach(d => d.open = true)"
    )
    page.get_by_role("slider", name=re.compile(f"^{title} ?(higher|lower|\\d|$)")).fill(str(value))
