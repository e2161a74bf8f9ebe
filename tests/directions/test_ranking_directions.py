"""Which indicators a ranking uses, in which direction, and when it asks."""

import os
import re
import shlex
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pandas as pd
import pytest

import rankmi
from rankmi.cli.prompts import format_repeat_command


@pytest.fixture
def cases(ambiguous):
    return ambiguous / "ranking"


def choices(message):
    return re.findall(r"^    (--.*)", message, re.MULTILINE)


def test_a_price_is_left_out_until_its_direction_is_named(cases):
    plain = rankmi.rank(cases / "laptops.csv", higher_is_better="quality")
    assert plain.directions.to_dict() == dict.fromkeys(["quality", "battery", "screen"], 1)
    assert plain.skipped["price"] == "undirected" and "lower_is_better='price'" in plain.warnings[0]
    named = rankmi.rank(cases / "laptops.csv", "auto", "quality", lower_is_better="price")
    assert named.directions[["price", "quality"]].tolist() == [-1, 1]
    assert named.weights["price"] == named.weights.max()


def test_criteria_that_are_all_named_weigh_equally(cases, document):
    call = ["rank", cases / "laptops.csv", "--lower-is-better", "price"]
    call += ["--higher-is-better", "[qbs]*"]
    result = document(*call)
    assert [one["weight"] for one in result["attributes"]] == [0.25] * 4 and not result["warnings"]
    weights = [one["weight"] for one in document(*call, "--weight", "price=40%")["attributes"]]
    assert weights == pytest.approx([0.4, 0.2, 0.2, 0.2])


def test_a_share_leaves_the_other_weights_in_proportion(related):
    before = rankmi.rank(related, higher_is_better="a").weights.drop("b")
    after = rankmi.rank(related, higher_is_better="a", weight={"b": "10 %"}).weights
    assert after.drop("b").to_dict() == pytest.approx((0.9 * before / before.sum()).to_dict())


@pytest.mark.parametrize(
    "weight", [{"a": "70%", "b": "40%"}, {"[abcd]": "20%"}, {"a": "101%"}, {"a": "-5%"}, {"a": "2"}]
)
def test_impossible_shares_are_refused(related, weight):
    with pytest.raises(rankmi.InputError, match="100%"):
        rankmi.rank(related, higher_is_better="a", weight=weight)


def test_a_weight_may_name_a_group_of_a_framework(samples):
    ranking = rankmi.rank(
        samples / "countries.csv", framework=samples / "framework.csv", weight={"Health": "90%"}
    )
    whole = ranking.group_scores.dropna()
    expected = 0.9 * whole["health"] + 0.1 * whole["connection"]
    assert ranking.table["score"][whole.index].dropna().sub(expected).abs().max() < 1e-12


def test_a_named_indicator_brings_in_only_its_own_group(cases):
    ranking = rankmi.rank(cases / "size.csv", higher_is_better="income")
    assert set(ranking.weights.index) == {"income", "schooling", "life_exp"}
    assert ranking.skipped["area"] == "undirected"


def test_under_auto_a_named_indicator_in_no_group_joins_a_named_group(related):
    ranking = rankmi.rank(related, "auto", higher_is_better="a", lower_is_better="x")
    assert set(ranking.weights.index) == set("abcdx")
    assert ranking.weights["x"] == ranking.weights.max()


def test_binary_and_coordinate_columns_need_an_explicit_direction(cases):
    ranking = rankmi.rank(cases / "demographics.csv", higher_is_better="gpa")
    assert ranking.skipped["male"] == ranking.skipped["latitude"] == "undirected"


def test_binary_columns_follow_their_group_if_most_columns_are_binary(related):
    assert len(rankmi.rank(related > 0, higher_is_better="a").weights) == 4


@pytest.mark.parametrize("name", ["no-clue", "negated", "size"])
def test_a_missing_direction_lists_options_that_can_be_pasted(cases, run, document, tmp_path, name):
    path, output = cases / f"{name}.csv", tmp_path / "out.json"
    refused = run("rank", path, "-o", output, status=1)
    assert not output.exists() and len(choices(refused.stderr)) in (2, 4)
    shown = re.findall(r"first '(\w+)'", refused.stderr)
    for choice, first in zip(choices(refused.stderr), shown, strict=True):
        ranking = document("rank", path, *shlex.split(choice))["ranking"]
        assert first in [row["id"] for row in ranking[:3]]


def test_the_likely_answer_comes_first(cases, run):
    likely = choices(run("rank", cases / "size.csv", status=1).stderr)[0]
    assert likely == "--higher-is-better life_exp"


def test_a_shortlist_asks_about_each_column(cases, run):
    call = ("rank", cases / "shortlist.csv", "--lower-is-better", "rent")
    offered = choices(run(*call, status=1).stderr)
    assert {choice.split()[1] for choice in offered} == {"size", "commute"}
    with pytest.raises(rankmi.InputError, match=r"lower_is_better=\['rent', 'commute'\]"):
        rankmi.rank(cases / "shortlist.csv", lower_is_better="rent")


def test_without_a_group_following_an_anchor_takes_a_correlation_of_08():
    table = pd.DataFrame({"u": [3, 1, 4, 2, 5], "v": [7, 9, 5, 8, 6], "w": [3, 2, 5, 1, 4]})
    assert rankmi.rank(table[["u", "v"]], higher_is_better="u").directions["v"] == -1
    with pytest.raises(rankmi.InputError, match="higher or a lower 'w' better"):
        rankmi.rank(table, higher_is_better="u")


@pytest.mark.parametrize("asking", [{"k": None}, {"columns": list("abx")}, {"weight": {"x": 1}}])
def test_a_requested_indicator_with_no_direction_is_asked_about(related, asking):
    with pytest.raises(rankmi.InputError, match="higher or a lower 'x' better"):
        rankmi.rank(related, higher_is_better="a", **asking)


def test_anchors_that_disagree_give_the_others_no_direction(related):
    ranking = rankmi.rank(related, "auto", higher_is_better=["a", "b"])
    assert ranking.weights.to_dict() == {"a": 0.5, "b": 0.5}


def test_words_and_named_directions(related):
    table = related.rename(columns={"b": "debt", "c": "income"})
    with pytest.raises(rankmi.InputError, match="'a' goes against the other columns' names"):
        rankmi.rank(table, lower_is_better="a")
    need = rankmi.rank(table, higher_is_better="debt")
    assert need.directions[["debt", "income", "a"]].tolist() == [1, -1, -1]
    odd = table.rename(columns={"d": "crime"})
    assert rankmi.rank(odd, higher_is_better="a").skipped["crime"] == "undirected"
    ranked = odd.assign(rank=related["b"].rank())
    assert rankmi.rank(ranked, lower_is_better="rank").directions["crime"] == 1


def test_the_compared_column_sets_no_direction_but_stops_a_ranking_against_it(related):
    table = related.assign(theirs=-related["a"] - related["c"])
    with pytest.raises(rankmi.InputError, match="Which rows should rank highest"):
        rankmi.rank(table, compare="theirs")
    assert rankmi.rank(table, compare="theirs", higher_is_better="theirs").directions["a"] == -1
    with pytest.raises(
        rankmi.InputError, match="negatively correlated with 'theirs'.*lower_is_better='theirs'"
    ):
        rankmi.rank(table, compare="theirs", higher_is_better="a")
    flipped = rankmi.rank(table, compare="theirs", higher_is_better="a", lower_is_better="theirs")
    assert flipped.comparison.spearman > 0.9


def test_rank_explain_and_report_agree(samples, tmp_path, document):
    path = samples / "countries.csv"
    named = {"higher_is_better": "life_exp_at_birth", "lower_is_better": "death_rate"}
    ranking = rankmi.rank(path, **named)
    page = rankmi.report(path, tmp_path / "r.html", intervals=0, stability=0, **named)
    assert page.table.equals(ranking.table)
    flags = ["--higher-is-better=life_exp_at_birth", "--lower-is-better=death_rate"]
    explanation = document("explain", path, "--row", "Chile", *flags)
    assert explanation["score"] == ranking.explain("Chile").score


def test_the_report_does_not_call_the_neediest_rows_good(cases, run, tmp_path):
    call = (cases / "need.csv", "--higher-is-better", "poverty")
    output = run("explain", *call, "--row", "W01", "--format", "table").output
    assert "Held back by: poverty" in output
    run("report", *call, "-o", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8").split('id="making"')[0]
    text = re.sub(r"<[^>]*>", " ", page.split("</style>")[1])
    assert re.findall(r"(?i)\b(?:better|worse|best|worst|strong|weak|good)\b", text) == []


def test_a_target_that_nothing_follows_gives_no_ranking():
    with pytest.raises(rankmi.InputError, match="nothing to rank by"):
        rankmi.rank(np.indices((4, 4, 3)).reshape(3, -1).T, target=0)


@pytest.mark.skipif(sys.platform == "win32", reason="needs bash")
def test_a_shell_reads_the_printed_command_as_it_was_meant(monkeypatch):
    file, name = "-caf\udce9.csv", "it's $HOME\x85\n*"
    monkeypatch.setattr(sys, "argv", ["rankmi", "rank", "--", file])
    command = format_repeat_command(["--lower-is-better", name])
    words = subprocess.check_output(["bash", "-c", f"printf '%s\\0' {command}"]).split(b"\0")
    assert list(map(os.fsdecode, words[-6:-1])) == ["rank", "--lower-is-better", name, "--", file]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
class TestInATerminal:
    def converse(self, arguments, reply):
        """Standard input and error are a terminal. `reply` is called at each prompt."""
        ours, theirs = os.openpty()
        command = [sys.executable, "-m", "rankmi", *map(str, arguments), "--format", "names"]
        with subprocess.Popen(
            command, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE
        ) as child:
            os.close(theirs)
            output, answered = b"", 0
            with pytest.raises(OSError):
                while piece := os.read(ours, 4096):
                    output += piece
                    if output.count(b"Your choice") > answered:
                        reply(child, ours, answered)
                        answered += 1
                raise OSError
            result = child.stdout.read().decode()
        os.close(ours)
        text = output.decode(errors="replace")  # The terminal echoes whatever was typed.
        return child.returncode, result, re.sub(r"\x1b\[[\d;?]*\w", "", text)

    def test_the_printed_command_repeats_the_answers(self, cases, run):
        keys = [b"yes\n", b"\n", b"2\n"]
        call = ["rank", cases / "shortlist.csv", "--lower-is-better", "rent"]
        status, result, output = self.converse(call, lambda _, to, turn: os.write(to, keys[turn]))
        command = output.splitlines()[-1]
        assert command.endswith("--higher-is-better size --lower-is-better commute")
        assert (status, result) == (0, run(*shlex.split(command)[1:]).stdout)

    def test_several_answers_rank_a_pipe_that_is_read_once(self, cases, run, tmp_path):
        pipe, text = tmp_path / "table.csv", (cases / "size.csv").read_text()
        os.mkfifo(pipe)
        threading.Thread(target=pipe.write_text, args=[text], daemon=True).start()
        keys = [b"\xff\xfe\n", b"1 2\n", b"1, 3\n"]
        status, result, output = self.converse(
            ["rank", pipe], lambda _, to, turn: os.write(to, keys[turn])
        )
        assert status == 0 and "contradict" in output and "Traceback" not in output
        arguments = shlex.split(output.splitlines()[-1])[1:]
        assert arguments.count("--higher-is-better") == 2 and arguments[-2:] == ["-k", "auto"]
        pipe.unlink()
        pipe.write_text(text)
        assert run(*arguments).stdout == result

    def test_ctrl_c_leaves_cleanly(self, cases):
        call = ["rank", cases / "no-clue.csv"]

        def interrupt(child, *_):
            while child.poll() is None:  # the first may land just before the read begins
                child.send_signal(signal.SIGINT)
                time.sleep(1)

        status, result, output = self.converse(call, interrupt)
        assert (status, result) == (130, "") and "Traceback" not in output
