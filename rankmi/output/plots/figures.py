"""The figures behind `--plot`."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from rankmi.names import format_count
from rankmi.output.plots.canvas import (
    BLUE,
    DEFAULT_WIDTH,
    GREY,
    ORANGE,
    Canvas,
)
from rankmi.output.plots.heat_map import MAX_CELLS_ACROSS, MAX_LABELLED, draw_heat_map
from rankmi.output.plots.labels import estimate_inches, fit_distinct_labels, fit_label
from rankmi.text import format_row_labels

MAX_BARS = 30
MAX_ROWS = 25
_MOST_LEADERS = 10
_MOST_PERIODS = 9
_LINE_COLOURS = (BLUE, ORANGE, "#007a5a", "#a8487f", "#444444")
_SCORE_TITLES = {"mean": "Mean RMI", "cover": "Share of the table that it explains alone"}
_SPACE = "\u00a0"  # an SVG drops leading and repeated plain spaces
_MOST_OUTLINED = 8  # groups, whose names then still fit beside them


def plot_scores(frame: pd.DataFrame, method: str, sheet: Canvas) -> Axes:
    """`frame` is a selection's, in order of choice, with each direction also `in_words`."""
    shown = frame.head(MAX_BARS)
    k = int(frame["selected"].sum())
    axes = sheet.make_list_axes(shown["name"], right=0.62)
    for place, line in enumerate(shown.fillna({"score": 0}).to_dict("records")):
        colour = GREY if place >= k else ORANGE if line["direction"] < 0 else BLUE
        axes.barh(place, line["score"], 0.66, color=colour)
        mark = "~" if line.get("estimated") else ""
        text = f"{_SPACE}{mark}{line['score']:.2f} {line['in_words'][0]}"
        axes.text(max(line["score"], 0), place, text, va="center")
    marks = {words[0] for words in shown["in_words"]}
    key = ["↑ higher, ↓ lower comes first"] if marks & set("↑↓") else []
    if marks & set("+-") and (sheet.width >= DEFAULT_WIDTH or not key):
        key.append("+ with, - against the top one")
    if k < len(shown):
        axes.axhline(k - 0.5, color="black", linestyle="--", linewidth=1)
        key.append("╌ cut")
    axes.set_xlim(0, frame["score"].fillna(0).max() or 1)
    axes.set_xlabel(_SCORE_TITLES.get(method, "Robust score"))
    cut = f"; best {len(shown)} shown" if len(shown) < len(frame) else ""
    title = f"{k:,} of {len(frame):,} attributes selected{cut}"
    return sheet.add_title(axes, title, (2 * _SPACE).join(key))


def plot_matrix(values: pd.DataFrame, sheet: Canvas) -> Axes:
    axes = draw_heat_map(values, sheet, "RMI")
    return sheet.add_title(
        axes, f"How closely {len(values):,} attributes move together{_sampled(values)}"
    )


def plot_groups(agreement: pd.DataFrame, groups: dict[str, list[Any]], sheet: Canvas) -> Axes:
    if len(groups) > _MOST_OUTLINED:
        return _group_by_group(agreement, groups, sheet)
    axes = draw_heat_map(agreement, sheet, "Agreement")
    count = len(agreement)
    start = 0.0
    step = -(-count // MAX_CELLS_ACROSS)
    for name, members in groups.items():
        size = len(members) / step
        corner = start - 0.5
        outline = Rectangle((corner, corner), size, size, fill=False, clip_on=False)
        axes.add_patch(outline).set(edgecolor=ORANGE, linewidth=2)
        is_on_left = start + size / 2 < count / step / 2  # the name goes where there is room
        axes.annotate(
            fit_label(name, 0.28 * sheet.width),
            (corner + size if is_on_left else corner, corner + size / 2),
            (5 if is_on_left else -5, 0),
            textcoords="offset points",
            ha="left" if is_on_left else "right",
            va="center",
            color=ORANGE,
            weight="bold",
            bbox={"facecolor": "white", "edgecolor": ORANGE, "pad": 2},
        )
        start += size
    title = f"{format_count(len(groups), 'group')} among {count:,} attributes"
    return sheet.add_title(axes, title + _sampled(agreement))


def _group_by_group(agreement: pd.DataFrame, groups: dict[str, list[Any]], sheet: Canvas) -> Axes:
    """A line for each group, however small, so that no name covers another."""
    sizes = np.array([len(members) for members in groups.values()][:MAX_LABELLED])
    starts = sizes.cumsum() - sizes
    pairs = np.abs(np.nan_to_num(agreement.to_numpy()[: sizes.sum(), : sizes.sum()]))
    np.fill_diagonal(pairs, 0)
    sums = np.add.reduceat(np.add.reduceat(pairs, starts), starts, axis=1)
    means = sums / (np.outer(sizes, sizes) - np.diag(sizes))
    names = [f"{size:,} in {name}" for name, size in zip(groups, sizes, strict=False)]
    axes = draw_heat_map(pd.DataFrame(means, names), sheet, "Mean agreement", has_diagonal=True)
    cut = f"; first {len(names)} shown" if len(names) < len(groups) else ""
    return sheet.add_title(axes, f"{len(groups):,} groups among {len(agreement):,} attributes{cut}")


def _sampled(values: pd.DataFrame) -> str:
    step = -(-len(values) // MAX_CELLS_ACROSS)
    return f", one in {step} shown" if step > 1 else ""


def plot_ranking(frame: pd.DataFrame, periods: list[Any], claim: str, sheet: Canvas) -> Axes:
    """`claim` says which end comes first."""
    ranked = frame.dropna(subset="rank")
    claim = fit_label(claim, sheet.width - 0.2, 1)
    if len(periods) > 1 and len(ranked):
        return _leaders_over_time(ranked, periods, claim, sheet)
    top = ranked.head(MAX_ROWS)
    places = np.arange(len(top))
    if "rank_low" in top:
        axes = sheet.make_list_axes(format_row_labels(top), right=0.3)
        low, middle, high = (top[key].to_numpy(float) for key in ("rank_low", "rank", "rank_high"))
        axes.hlines(places, low, high, color=GREY, linewidth=4)
        axes.plot(middle, places, "o", color=BLUE, markersize=5)
        axes.xaxis.set_major_locator(MaxNLocator(8 if sheet.width > 5 else 3, integer=True))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.set(xlim=(0.5, high.max(initial=1) * 1.03 + 0.5), xlabel="Rank, with 90% interval")
        axes.grid(axis="y", color="#eeeeee")
        axes.set_axisbelow(True)
    else:
        axes = sheet.make_list_axes(
            [f"{n}. {name}" for n, name in zip(top["rank"], format_row_labels(top), strict=True)],
            0.55,
        )
        axes.bar_label(axes.barh(places, top["score"], 0.66, color=BLUE), fmt="%.3f", padding=3)
        axes.set(xlabel="Score")
        if top["score"].between(0, 1).all():
            axes.set_xlim(0, 1)
    return sheet.add_title(axes, f"The top {len(top)} of {len(ranked):,} ranked rows", claim)


def _leaders_over_time(ranked: pd.DataFrame, periods: list[Any], claim: str, sheet: Canvas) -> Axes:
    latest = ranked[ranked["period"] == ranked["period"].iloc[-1]].head(_MOST_LEADERS)
    labels = fit_distinct_labels(format_row_labels(latest), 0.3 * sheet.width, lines=1)
    axes = sheet.make_axes(3.8, 0.6, max(map(estimate_inches, labels)) + 0.45, 0.55, 0.6)
    leaders = ranked[ranked["id"].isin(latest["id"])]
    floor = min(leaders["rank"].max(), 2 * _MOST_LEADERS)
    for place, (name, text) in enumerate(zip(latest["id"], labels, strict=True)):
        history = leaders[leaders["id"] == name]
        ranks = (
            history.set_index("period")["rank"].reindex(periods).to_numpy(float, na_value=np.nan)
        )
        colour = _LINE_COLOURS[place % 5]
        line = "o-" if place < 5 else "s--"
        axes.plot(range(len(periods)), ranks, line, color=colour, markersize=4)
        # By place, not by rank, so that rows that tie do not print over each other.
        axes.annotate(
            text,
            (len(periods) - 1, place + 1),
            (8, 0),
            textcoords="offset points",
            va="center",
            color=colour,
            annotation_clip=False,
        )
    ticks = range(len(periods) - 1, -1, -math.ceil(len(periods) / _MOST_PERIODS))
    axes.set_xticks(ticks, [fit_label(periods[tick], 0.9) for tick in ticks])
    axes.set_yticks([1, *range(5, floor + 1, 5)] if floor > 6 else range(1, floor + 1))
    axes.set(
        ylim=(max(floor, len(latest)) + 0.6, 0.4), xlim=(-0.2, len(periods) - 0.9), ylabel="Rank"
    )
    title = f"The top {len(latest)} of {fit_label(latest['period'].iloc[0], 2, 1)}, over time"
    return sheet.add_title(axes, title, claim)


def plot_evaluation(results: pd.DataFrame, sheet: Canvas) -> Axes:
    measure = "Mean distance in grades (MAE)"
    if not results["noise"].any():
        axes = sheet.make_list_axes(results["model"] + ", " + results["subset"], right=0.3)
        colours = [BLUE if subset == "selected" else GREY for subset in results["subset"]]
        axes.barh(range(len(results)), results["mae"], 0.66, color=colours, xerr=results["mae_sd"])
        axes.set(xlabel=measure, xlim=(0, None))
        return sheet.add_title(axes, "Error by model and attributes", "± one SD over the folds")
    axes = sheet.make_axes(3.0, 0.8, 0.3, 0.55, 0.55)
    looks: dict[Any, Any] = {
        "link": ("#555555", "^:"),
        "svor": (ORANGE, "s--"),
        "usvor": (BLUE, "o-"),
    }
    for model, curve in results[results["subset"] == "selected"].groupby("model", sort=False):
        colour, line = looks[model]
        axes.plot(curve["noise"], curve["mae"], line, color=colour, label=model)
    axes.set(xlabel="Noisy training rows", ylabel=measure, xlim=(-0.05, 1.05))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False)
    return sheet.add_title(axes, "Error on the selected attributes, as training rows are displaced")
