"""Results as tables on a terminal. Names go in as `Text`, never as markup."""

from typing import Any

import pandas as pd
from rich.text import Text

from rankmi.names import format_count
from rankmi.output.terminal.tables import (
    MAX_LISTED,
    Lines,
    build_table,
    format_bars,
    format_numbers,
    insert_divider,
    join_names,
    render_skipped,
    text_line,
)
from rankmi.selection.result import Selection
from rankmi.text import UNSTABLE_SELECTION_RANGE, truncate_middle


def render_selection(selection: Selection, width: int) -> Lines:
    frame = selection._frame_in_pick_order().set_index("name")
    turn = selection.orientation
    top = selection.scores.index[0]
    yield text_line(
        f"Selected {selection.k} of {format_count(len(frame), 'attribute')} by the {selection.method} "
        f"method, from {selection.rows:,} rows",
        "bold",
    )
    if selection.picks is None:
        yield from _by_score(selection, frame, width)
    else:
        yield from _by_pick(selection.picks, frame, width)
    yield text_line(turn.description, "")
    if turn.reason not in ("none", "target") and not selection._has_known_direction.all():
        yield text_line(
            f"with, against: how it runs beside {truncate_middle(top, 60)}, and no more is known."
        )
    lead = (
        "Copies, which count half once one is picked" if selection.method == "robust" else "Copies"
    )
    for copies in selection.copy_sets[:MAX_LISTED]:
        more = " …" if len(copies) > 12 else ""
        yield text_line(f"{lead}: {' ≈ '.join(map(str, copies[:12]))}{more}")
    yield from render_skipped(selection)


def _by_score(selection: Selection, frame: pd.DataFrame, width: int) -> Lines:
    k = selection.k
    shown = frame.head(k + MAX_LISTED)
    columns: dict[str, list[Any]] = {
        "rank": format_numbers(shown["rank"], "d"),
        "attribute": list(shown.index),
        "score": _scores(shown),
        "": format_bars(shown["score"], 16 if width > 100 else 10 if shown.shape[1] < 7 else 5),
        **_attribute_cells(shown),
    }
    styles = [""] * k + ["dim"] * (len(shown) - k)
    if k < len(shown):
        insert_divider(columns, styles, k, "attribute", f"── cut at k = {k} ──")
    yield build_table(columns, width, "attribute", styles)
    if len(shown) < len(frame):
        yield text_line(f"… and {len(frame) - len(shown):,} weaker attributes; --json lists all.")
    if "estimated" in frame and frame["estimated"].any():
        count = format_count(int(frame["estimated"].sum()), "score")
        yield text_line(f"~ marks an estimate: {count}, of attributes that dropped out early.")


def _scores(shown: pd.DataFrame) -> list[str]:
    scores = format_numbers(shown["score"], ".4f")
    if "estimated" not in shown:
        return scores
    return ["~" * mark + score for score, mark in zip(scores, shown["estimated"], strict=True)]


def _by_pick(picks: pd.DataFrame, frame: pd.DataFrame, width: int) -> Lines:
    shown = frame.loc[[str(name) for name in picks["name"]]]
    columns: dict[str, list[Any]] = {
        "pick": format_numbers(range(1, len(picks) + 1), "d"),
        "attribute": list(shown.index),
        "covered": format_numbers(picks["covered"], ".0%"),
        "": format_bars(picks["covered"], 10, top=1),
        **_attribute_cells(shown),
    }
    yield build_table(columns, width, "attribute", [""] * len(shown))
    yield text_line("covered: how much of the table the picks so far explain.")
    accounted = set(shown.index)
    for name, others in zip(shown.index, picks["stands_for"], strict=True):
        accounted.update(map(str, others))
        if others:
            yield text_line(f"{truncate_middle(name, 60)} stands for {join_names(others, 12)}", "")
    if rest := [name for name in frame.index if name not in accounted]:
        yield text_line(f"No pick stands for {join_names(rest, 12)}", "")


def _attribute_cells(shown: pd.DataFrame) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = {"direction": list(map(Text, shown["in_words"]))}
    if shown["missing"].any():
        columns["missing"] = format_numbers(shown["missing"], ",")
    if "redundant_with" in shown and shown["redundant_with"].notna().any():
        columns["repeats"] = [
            Text(truncate_middle(name or "", 24)) for name in shown["redundant_with"]
        ]
    if "p_value" in shown:
        columns["p"] = format_numbers(shown["p_value"], ".4f")
    if "stability" in shown and shown["stability"].notna().any():
        columns["stability"] = [
            f"shaky {share:4.0%}"
            if UNSTABLE_SELECTION_RANGE[0] < share < UNSTABLE_SELECTION_RANGE[1]
            else f"{share:4.0%}"
            for share in shown["stability"]
        ]
    return columns
