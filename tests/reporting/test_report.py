import base64
import html
import re
import shlex

import numpy as np
import pandas as pd
import pytest

import rankmi


@pytest.fixture
def page(tmp_path):
    def made(data, **options):
        rankmi.report(data, tmp_path / "r.html", **{"stability": 5, "intervals": 5} | options)
        return (tmp_path / "r.html").read_text("utf-8")

    return made


def words(markup):
    return " ".join(
        html.unescape(re.sub(r"<(style|script)>.*?</\1>|<[^>]*>", "", markup, flags=re.S)).split()
    )


def section(markup, name):
    return words(markup.split(f'<section id="{name}">')[1].split("</section>")[0])


def test_the_headline_names_the_heaviest_and_the_assumption(page, related):
    shown = words(page(related, weight={"b": 0, "x": 5}).split("<nav")[0])
    heaviest = rankmi.rank(related, "auto", weight={"b": 0, "x": 5}).weights
    assert f"most of all on x ({heaviest['x']:.1%}), {heaviest.index[1]} (" in shown
    assert " b (" not in shown and "assumed that a higher a is better" in shown
    assert "6 attributes of equal weight" in words(page(related, weight={"*": 1}))


def test_each_column_left_out_has_its_reason(page, related):
    table = related.assign(
        kind="big", same=1, secret=related["y"], name=[f"n{i}" for i in range(120)]
    )
    shown = section(page(table, exclude="secret", weight={"b": 0}), "attributes")
    for reason in (
        "no order: kind",
        "every row: same",
        "author: secret",
        "no weight: b",
        "give: x and y",
    ):
        assert reason in shown


def test_leaving_an_attribute_out_is_giving_it_no_weight(page, related):
    ranks = [rankmi.rank(related, "auto", weight=w).table["rank"] for w in ({}, {"b": 0})]
    moves = (ranks[0] - ranks[1]).abs()
    assert f"b at most {moves.max()}{moves.mean():.1f}" in section(page(related), "certainty")


@pytest.mark.parametrize(
    "options",
    [
        "--where year=2020 --where-not name=n41 --seed 3 --weight a=2.5 --compare y --sep ,",
        "--time year --framework f.csv --scale minmax --fill worst --vary weights --intervals 9",
        "--basis b.json --time year",
        "-k 2 --method mrmr --target d --lower-is-better d --time year",
    ],
)
def test_the_pages_command_gives_exactly_its_ranking(
    run, write, related, tmp_path, monkeypatch, options
):
    monkeypatch.chdir(tmp_path)
    table = related.assign(
        name=[f"n{i % 60}" for i in range(120)], year=np.repeat([2020, 2021], 60)
    )
    path = write(table.mask(table == table["a"][3]).to_csv(index=False), "my table.csv")
    write("name,group,direction\na,g,1\nb,g,-1\nc,,1\n", "f.csv")
    run("rank", path, "--save", "b.json")
    run("report", path, "-o", "r.html", *options.split())
    markup = (tmp_path / "r.html").read_text("utf-8")
    command = shlex.split(html.unescape(re.search('id="command">(.*?)<', markup)[1]))
    saved = base64.b64decode(re.search('base64,(.*?)"', markup)[1])
    assert run(*command[1:], "--format", "csv").stdout_bytes == saved
    body = words(markup.split('<section id="making">')[0])
    assert "--" not in body and str(tmp_path) not in markup
    assert ("year is 2020 take part" in body) == ("--where" in options)
    assert ("Rank by period: 2020" in body) == ("--time" in options)
    assert ("How it holds together" in body) == ("--framework" in options)


def test_from_a_frame_the_page_gives_a_python_call(page, related):
    call = html.unescape(
        re.search('id="command">(.*?)<', page(related, exclude="y", command="mine()"))[1]
    )
    assert call == "rankmi.rank(data, exclude=['y'], k='auto', intervals=5)"


@pytest.mark.parametrize(
    ("rows", "columns", "most"), [(800, 12, 1.5e6), (5_000, 40, 6e6), (5_100, 10, 6e6)]
)
def test_the_ranking_is_whole_and_the_page_small(page, rows, columns, most):
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        1e4 * (random.normal(size=(rows, columns)) + random.normal(size=(rows, 1)))
    )
    table = table.add_prefix("a rather long indicator ").assign(
        name=[f"University of {i:,}" for i in range(rows)]
    )
    markup = page(table, k=None)
    assert markup.count("<details>") == min(rows, 5_000) and len(markup.encode()) < most
    assert ("the 100 below them are cut" in markup) == (rows > 5_000)


def test_a_report_on_no_agreement(page):
    assert "supports no ranking" in page(np.indices((4, 4, 3)).reshape(3, -1).T)
