import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest

import rankmi

NAMES = [
    "<b>bold</b>",
    "$_$",
    "=1+1",
    "人均国内生产总值" * 4,
    "Maximum WWW speed, " * 6,
    "x\x01" * 40,
]


@pytest.fixture
def odd(related):
    return related.set_axis(NAMES, axis=1).assign(
        id=[f"<i>{i}" + "long" * (i % 20) for i in range(120)]
    )


def test_the_page_keeps_names_as_text_and_needs_no_network(odd, tmp_path):
    ranking = rankmi.report(odd, tmp_path / "r.html", stability=5, intervals=5)
    page = (tmp_path / "r.html").read_text()
    assert "&lt;b&gt;bold" in page and "<b>" not in page and "<i>" not in page
    assert set(re.findall(r'(?:src|srcset|href)="(.{5})', page)) == {"data:"}
    assert "stability=5" in page and rankmi.__version__ in page
    assert ranking.table.equals(rankmi.rank(odd, "auto", intervals=5).table)


def test_a_large_report_says_what_it_left_out(tmp_path):
    random = np.random.default_rng(0)
    table = random.normal(size=(2000, 60)) + random.normal(size=(2000, 1))
    rankmi.report(table, tmp_path / "r.html", stability=2, intervals=2)
    page = (tmp_path / "r.html").read_text()
    assert "1,880 rows" in page and "20 weaker attributes" in page and len(page) < 2_000_000


def test_a_report_on_no_agreement(tmp_path):
    rankmi.report(np.indices((4, 4, 3)).reshape(3, -1).T, tmp_path / "r.html")
    assert "supports no ranking" in (tmp_path / "r.html").read_text()


def test_leaving_an_attribute_out_is_giving_it_no_weight(related, tmp_path):
    full = rankmi.report(related, tmp_path / "r.html", stability=0, intervals=0).table["rank"]
    moves = (rankmi.rank(related, "auto", weight={"b": 0}).table["rank"] - full).abs()
    assert (
        f">b</td><td>{moves.mean():.1f}</td><td>{moves.max()}<" in (tmp_path / "r.html").read_text()
    )


BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
MEASURE = """<iframe width="{}" src="r.html" onload="const page = this.contentDocument;
  document.body.textContent = JSON.stringify({{
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    images: [...page.images].filter(image => image.offsetWidth)
      .map(image => image.naturalWidth)}})"></iframe>"""


@pytest.mark.skipif(not BROWSER, reason="no Chromium")
@pytest.mark.parametrize("width", [375, 1200])
def test_in_a_browser(odd, tmp_path, width):
    rankmi.report(odd, tmp_path / "r.html", stability=5, intervals=5)
    (tmp_path / "frame.html").write_text(MEASURE.format(width))
    flags = "--headless --disable-gpu --no-first-run --allow-file-access-from-files --dump-dom"
    flags += (
        " --disable-background-networking --disable-component-update --disable-sync --disable-quic"
    )
    flags += " --no-sandbox" * (os.geteuid() == 0)
    command = [
        BROWSER,
        *flags.split(),
        f"--user-data-dir={tmp_path / 'profile'}",
        (tmp_path / "frame.html").as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    found = json.loads(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1])
    assert found["overflow"] == 0 and len(found["images"]) >= 5 and min(found["images"]) > 0
    assert (max(found["images"]) < 400) == (width < 600)
