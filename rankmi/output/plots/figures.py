"""The plot of each kind of result, as `--plot` and the results' `plot` methods show it.

Each public function plots on a `Canvas`, and returns the axes. Margins are in inches.
"""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from rankmi.names import format_count
from rankmi.output.plots.canvas import BLUE, GREY, ORANGE, Canvas
from rankmi.output.plots.heat_map import MAX_LABELLED, compute_sampling_step, draw_heat_map
from rankmi.output.plots.labels import estimate_inches, fit_distinct_labels, fit_label
from rankmi.text import format_row_labels

MAX_BARS = 30
MAX_ROWS = 25
_MAX_LEADERS = 10
_MAX_PERIOD_TICKS = 9
_MAX_OUTLINED_GROUPS = 8  # With more groups, their names would not fit beside their outlines.
_REFERENCE_INCHES = 1.5  # A longer name of a class would not fit in the legend.
_BAR_THICKNESS = 0.66  # This is a fraction of the distance between two bars.
_NO_BREAK_SPACE = "\u00a0"  # An SVG viewer drops ordinary spaces that are leading or repeated.
_LINE_COLOURS = (BLUE, ORANGE, "#007a5a", "#a8487f", "#444444")
_MODEL_STYLES: dict[Any, tuple[str, str]] = {
    "link": ("#555555", "^:"),
    "svor": (ORANGE, "s--"),
    "usvor": (BLUE, "o-"),
}
# A selected feature's bar has the colour of the sign that is printed beside it. A sign that is only
# relative has a lighter colour than a direction that is known.
_SIGN_COLOURS = {"↑": BLUE, "↓": ORANGE, "+": "#56b4e9", "-": "#e69f00", "?": "#444444"}
_SIGN_COLOURS[""] = "#007a5a"  # No feature has a sign if the target has three or more classes.
_SCORE_LABELS = {"mean": "Mean RMI", "cover": "Share of variance explained alone"}
_MAE_LABEL = "Mean absolute error, in grades"


def plot_scores(features: pd.DataFrame, method: str, reference: str, canvas: Canvas) -> Axes:
    """Plot a bar for the score of each feature, with a dashed line under the selected ones.

    `features` is a selection's table in the order of selection. Its column "in_words" describes
    each direction, and starts with a symbol for it, or is empty. `reference` is what + and - are
    relative to.
    """
    shown = features.head(MAX_BARS)
    k = int(features["selected"].sum())
    signs = [words[:1] for words in shown["in_words"]]
    colours = [_SIGN_COLOURS[sign] if index < k else GREY for index, sign in enumerate(signs)]
    legend = _build_scores_legend(colours, fit_label(reference, _REFERENCE_INCHES, can_wrap=False))
    axes = canvas.make_list_axes(shown["name"], right=0.62, n_legend_entries=len(legend))
    for index, feature in enumerate(shown.fillna({"score": 0}).to_dict("records")):
        score = feature["score"]
        axes.barh(index, score, _BAR_THICKNESS, color=colours[index])
        estimate_mark = "~" if feature.get("estimated") else ""
        label = f"{_NO_BREAK_SPACE}{estimate_mark}{score:.2f} {signs[index]}"
        axes.text(max(score, 0), index, label, va="center")
    if k < len(shown):
        axes.axhline(k - 0.5, color="black", linestyle="--", linewidth=1)
    axes.set_xlim(0, features["score"].fillna(0).max() or 1)
    axes.set_xlabel(_SCORE_LABELS.get(method, "Robust score"))

    title = f"{k:,} of {len(features):,} features selected"
    if len(shown) < len(features):
        title += f"; top {len(shown)} shown"
    canvas.add_legend(axes, legend)
    return canvas.add_title(axes, title)


def _build_scores_legend(colours: list[str], reference: str) -> dict[str, str]:
    """Return the meaning of each of the bars' colours, by colour."""
    meanings = {
        _SIGN_COLOURS["↑"]: "↑ higher is better",
        _SIGN_COLOURS["↓"]: "↓ lower is better",
        _SIGN_COLOURS["+"]: f"+ rises with {reference}",
        _SIGN_COLOURS["-"]: f"- falls with {reference}",
        _SIGN_COLOURS["?"]: "? has no direction",
        _SIGN_COLOURS[""]: "selected",
        GREY: "not selected",
    }
    return {colour: meaning for colour, meaning in meanings.items() if colour in colours}


def plot_matrix(rmi: pd.DataFrame, canvas: Canvas) -> Axes:
    """Plot a heat map of the RMI matrix, which has shape (n_features, n_features)."""
    axes = draw_heat_map(rmi, canvas, "RMI", show_values=True)
    title = f"Rank mutual information of {len(rmi):,} features"
    return canvas.add_title(axes, title + _describe_sampling(len(rmi)))


def plot_groups(agreement: pd.DataFrame, groups: dict[str, list[Any]], canvas: Canvas) -> Axes:
    """Plot a heat map of the agreement between features, with an outline around each group.

    `agreement` has shape (n_features, n_features), with its features in the order of `groups`.
    If there are too many groups to outline, plot the mean agreement between groups instead.
    """
    if len(groups) > _MAX_OUTLINED_GROUPS:
        return _plot_group_means(agreement, groups, canvas)
    axes = draw_heat_map(agreement, canvas, "Agreement")
    n_features = len(agreement)
    step = compute_sampling_step(n_features)
    start = 0.0
    for name, members in groups.items():
        size = len(members) / step
        corner = start - 0.5  # Cells are centred on whole numbers.
        outline = Rectangle((corner, corner), size, size, fill=False, clip_on=False)
        axes.add_patch(outline).set(edgecolor=ORANGE, linewidth=2)
        # The name goes on the side of the outline that has more room.
        is_in_left_half = start + size / 2 < n_features / step / 2
        axes.annotate(
            fit_label(name, 0.28 * canvas.width),
            xy=(corner + size if is_in_left_half else corner, corner + size / 2),
            xytext=(5 if is_in_left_half else -5, 0),
            textcoords="offset points",
            ha="left" if is_in_left_half else "right",
            va="center",
            color=ORANGE,
            weight="bold",
            bbox={"facecolor": "white", "edgecolor": ORANGE, "pad": 2},
        )
        start += size
    title = f"{format_count(len(groups), 'group')} among {n_features:,} features"
    return canvas.add_title(axes, title + _describe_sampling(n_features))


def _plot_group_means(
    agreement: pd.DataFrame, groups: dict[str, list[Any]], canvas: Canvas
) -> Axes:
    """Plot one row and column for each group, however small, so that no names overlap."""
    sizes = np.array([len(members) for members in groups.values()][:MAX_LABELLED])
    starts = sizes.cumsum() - sizes
    n_shown = sizes.sum()
    magnitudes = np.abs(np.nan_to_num(agreement.to_numpy()[:n_shown, :n_shown]))
    # A feature's agreement with itself is left out of both the sums and the counts.
    np.fill_diagonal(magnitudes, 0)
    block_sums = np.add.reduceat(np.add.reduceat(magnitudes, starts), starts, axis=1)
    n_pairs = np.outer(sizes, sizes) - np.diag(sizes)

    labels = [f"{size:,} in {name}" for name, size in zip(groups, sizes, strict=False)]
    means = pd.DataFrame(block_sums / n_pairs, index=labels)
    axes = draw_heat_map(means, canvas, "Mean agreement", show_diagonal=True)
    title = f"{len(groups):,} groups among {len(agreement):,} features"
    if len(labels) < len(groups):
        title += f"; first {len(labels)} shown"
    return canvas.add_title(axes, title)


def _describe_sampling(n_features: int) -> str:
    """Return the end of a title, if the heat map is too large to show every feature."""
    step = compute_sampling_step(n_features)
    return f", one in {step} shown" if step > 1 else ""


def plot_ranking(rows: pd.DataFrame, periods: list[Any], subtitle: str, canvas: Canvas) -> Axes:
    """Plot the top rows of a ranking's table: their scores, rank intervals, or ranks over time.

    `subtitle` states the direction of the ranking.
    """
    ranked = rows.dropna(subset="rank")
    subtitle = fit_label(subtitle, canvas.width - 0.2, can_wrap=False)
    if len(periods) > 1 and len(ranked):
        return _plot_leaders_over_time(ranked, periods, subtitle, canvas)
    top = ranked.head(MAX_ROWS)
    axes = _plot_rank_intervals(top, canvas) if "rank_low" in top else _plot_row_scores(top, canvas)
    return canvas.add_title(axes, f"The top {len(top)} of {len(ranked):,} ranked rows", subtitle)


def _plot_rank_intervals(rows: pd.DataFrame, canvas: Canvas) -> Axes:
    axes = canvas.make_list_axes(format_row_labels(rows), right=0.3)
    positions = np.arange(len(rows))
    low, ranks, high = (rows[name].to_numpy(float) for name in ("rank_low", "rank", "rank_high"))
    axes.hlines(positions, low, high, color=GREY, linewidth=4)
    axes.plot(ranks, positions, "o", color=BLUE, markersize=5)
    axes.xaxis.set_major_locator(MaxNLocator(3 if canvas.is_narrow else 8, integer=True))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.set(xlim=(0.5, high.max(initial=1) * 1.03 + 0.5), xlabel="Rank, with 90% interval")
    axes.grid(axis="y", color="#eeeeee")
    axes.set_axisbelow(True)
    return axes


def _plot_row_scores(rows: pd.DataFrame, canvas: Canvas) -> Axes:
    pairs = zip(rows["rank"], format_row_labels(rows), strict=True)
    axes = canvas.make_list_axes([f"{rank}. {label}" for rank, label in pairs], right=0.55)
    bars = axes.barh(np.arange(len(rows)), rows["score"], _BAR_THICKNESS, color=BLUE)
    axes.bar_label(bars, fmt="%.3f", padding=3)
    axes.set(xlabel="Score")
    if rows["score"].between(0, 1).all():
        axes.set_xlim(0, 1)
    return axes


def _plot_leaders_over_time(
    ranked: pd.DataFrame, periods: list[Any], subtitle: str, canvas: Canvas
) -> Axes:
    """Plot a line through the earlier ranks of each row that leads in the latest period."""
    leaders = ranked[ranked["period"] == ranked["period"].iloc[-1]].head(_MAX_LEADERS)
    histories = ranked[ranked["id"].isin(leaders["id"])]
    labels = fit_distinct_labels(format_row_labels(leaders), 0.3 * canvas.width, can_wrap=False)
    right = max(map(estimate_inches, labels)) + 0.45
    axes = canvas.make_axes(3.8, left=0.6, right=right, bottom=0.55, top=0.6)
    for index, (row_id, label) in enumerate(zip(leaders["id"], labels, strict=True)):
        history = histories[histories["id"] == row_id].set_index("period")
        ranks = history["rank"].reindex(periods).to_numpy(float, na_value=np.nan)
        # Once the colours run out, they are used again with dashed lines.
        colour = _LINE_COLOURS[index % len(_LINE_COLOURS)]
        line_style = "o-" if index < len(_LINE_COLOURS) else "s--"
        axes.plot(range(len(periods)), ranks, line_style, color=colour, markersize=4)
        # A label goes at the row's position in the list, so that tied rows do not overprint.
        axes.annotate(
            label,
            xy=(len(periods) - 1, index + 1),
            xytext=(8, 0),
            textcoords="offset points",
            va="center",
            color=colour,
            annotation_clip=False,
        )

    # The ticks count back from the latest period, so that it always has one.
    ticks = range(len(periods) - 1, -1, -math.ceil(len(periods) / _MAX_PERIOD_TICKS))
    axes.set_xticks(ticks, [fit_label(periods[tick], 0.9) for tick in ticks])
    # A leader that was once far down the ranking must not squeeze the other lines together.
    last_rank = min(histories["rank"].max(), 2 * _MAX_LEADERS)
    axes.set_yticks([1, *range(5, last_rank + 1, 5)] if last_rank > 6 else range(1, last_rank + 1))
    axes.set_ylim(max(last_rank, len(leaders)) + 0.6, 0.4)
    axes.set_xlim(-0.2, len(periods) - 0.9)
    axes.set_ylabel("Rank")
    latest_period = fit_label(leaders["period"].iloc[0], 2, can_wrap=False)
    title = f"The top {len(leaders)} of {latest_period}, over time"
    return canvas.add_title(axes, title, subtitle)


def plot_evaluation(results: pd.DataFrame, canvas: Canvas) -> Axes:
    """Plot the cross-validated error of each model, against the noise level if there are several.

    `results` is the table of that name in an `Evaluation`.
    """
    if results["noise"].any():
        return _plot_error_against_noise(results, canvas)
    axes = canvas.make_list_axes(results["model"] + ", " + results["subset"], right=0.3)
    colours = [BLUE if subset == "selected" else GREY for subset in results["subset"]]
    axes.barh(
        range(len(results)), results["mae"], _BAR_THICKNESS, color=colours, xerr=results["mae_sd"]
    )
    axes.set(xlabel=_MAE_LABEL, xlim=(0, None))
    subtitle = "± one standard deviation over the folds"
    return canvas.add_title(axes, "Error by model and set of features", subtitle)


def _plot_error_against_noise(results: pd.DataFrame, canvas: Canvas) -> Axes:
    axes = canvas.make_axes(3.0, left=0.8, right=0.3, bottom=0.55, top=0.55)
    for model, curve in results[results["subset"] == "selected"].groupby("model", sort=False):
        colour, line_style = _MODEL_STYLES[model]
        axes.plot(curve["noise"], curve["mae"], line_style, color=colour, label=model)
    axes.set(xlabel="Share of training rows with noise", ylabel=_MAE_LABEL, xlim=(-0.05, 1.05))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False)
    return canvas.add_title(axes, "Error on the selected features, as training noise increases")
