"""The terminal view of `rankmi select`: the features, their scores and their directions."""

import pandas as pd
from rich.text import Text

from rankmi.names import format_count
from rankmi.output.terminal.tables import (
    BAR_COLUMN,
    MAX_CELL_WIDTH,
    MAX_LISTED,
    MAX_NAME_WIDTH,
    Lines,
    TableColumns,
    build_table,
    footnote,
    format_bars,
    format_numbers,
    insert_divider,
    join_names,
    render_skipped,
    text_line,
)
from rankmi.selection.result import Selection
from rankmi.text import UNSTABLE_SELECTION_RANGE, truncate_middle

_MAX_UNSELECTED_SHOWN = 40
_MAX_NAMES_PER_LINE = 12


def render_selection(selection: Selection, width: int) -> Lines:
    """Yield a headline, the table of features in the order of selection, and the notes on it."""
    features = selection._frame_in_pick_order().set_index("name")
    yield text_line(
        f"Selected {selection.k} of {format_count(len(features), 'feature')} "
        f"by the {selection.method} method, from {selection.rows:,} rows",
        "bold",
    )
    if selection.picks is None or selection.picks.empty:
        yield from _render_scores(features, selection.k, width)
    else:
        yield from _render_cover_picks(selection.picks, features, selection._has_target, width)
    yield from _render_direction_notes(selection)
    yield from _render_near_duplicates(selection)
    yield from render_skipped(selection)


def _render_scores(features: pd.DataFrame, k: int, width: int) -> Lines:
    """Yield the table of the k selected features, followed by the next best ones, dimmed."""
    shown = features.head(k + _MAX_UNSELECTED_SHOWN)
    columns: TableColumns = {
        "rank": format_numbers(shown["rank"], "d"),
        "feature": list(shown.index),
        "score": _format_scores(shown),
        BAR_COLUMN: format_bars(shown["score"], _choose_bar_width(shown.shape[1], width)),
        **_build_detail_columns(shown),
    }
    row_styles = [""] * k + ["dim"] * (len(shown) - k)
    if k < len(shown):
        insert_divider(columns, row_styles, k, "feature", "── not selected ──")
    yield build_table(columns, width, "feature", row_styles)

    if shown["rank"].head(k).tolist() != list(range(1, k + 1)):
        yield footnote("The picks are listed in the order of selection, and 'rank' is by score.")
    if len(shown) < len(features):
        hidden = format_count(len(features) - len(shown), "more feature")
        yield footnote(f"… and {hidden}. Use --json to list them all.")
    if "estimated" in features and features["estimated"].any():
        estimated = format_count(int(features["estimated"].sum()), "feature")
        yield footnote(f"~ marks an estimated score. Quick mode ruled out {estimated} early.")


def _choose_bar_width(n_fields: int, width: int) -> int:
    """Return a bar width that leaves room for the other fields of each feature."""
    if width > 100:
        return 16
    return 10 if n_fields < 7 else 5


def _format_scores(features: pd.DataFrame) -> list[str]:
    """Return the scores as text, with "~" before each that quick mode only estimated."""
    scores = format_numbers(features["score"], ".4f")
    if "estimated" not in features:
        return scores
    return [
        f"~{score}" if is_estimated else score
        for score, is_estimated in zip(scores, features["estimated"], strict=True)
    ]


def _render_cover_picks(
    picks: pd.DataFrame, features: pd.DataFrame, has_target: bool, width: int
) -> Lines:
    """Yield the picks of the cover method, and the features that each pick represents."""
    shown = features.loc[[str(name) for name in picks["name"]]]
    columns: TableColumns = {
        "pick": format_numbers(range(1, len(picks) + 1), "d"),
        "feature": list(shown.index),
        **({"alone": format_numbers(shown["score"], ".0%")} if has_target else {}),
        "covered": format_numbers(picks["covered"], ".0%"),
        BAR_COLUMN: format_bars(picks["covered"], 10, maximum=1),
        **_build_detail_columns(shown),
    }
    yield build_table(columns, width, "feature")
    whole = "target" if has_target else "table"
    legend = f"'covered' is the share of the {whole}'s variance that the picks so far explain."
    if has_target:
        legend += " 'alone' is the share that the feature explains by itself."
    yield footnote(legend)

    represented = set(shown.index)
    for name, others in zip(shown.index, picks["stands_for"], strict=True):
        represented.update(map(str, others))
        if others:
            pick = truncate_middle(name, MAX_NAME_WIDTH)
            yield text_line(f"{pick} represents {join_names(others, _MAX_NAMES_PER_LINE)}.")
    unrepresented = [name for name in features.index if name not in represented]
    if unrepresented and not has_target:  # With a target, the picks need not represent the table.
        yield text_line(f"No pick represents {join_names(unrepresented, _MAX_NAMES_PER_LINE)}.")


def _build_detail_columns(features: pd.DataFrame) -> TableColumns:
    """Return each of the further columns that has something to show."""
    columns: TableColumns = {}
    if any(features["in_words"]):
        columns["direction"] = list(map(Text, features["in_words"]))
    if features["missing"].any():
        columns["missing"] = format_numbers(features["missing"], ",")
    if "redundant_with" in features and features["redundant_with"].notna().any():
        columns["redundant with"] = [
            Text(truncate_middle(name or "", MAX_CELL_WIDTH)) for name in features["redundant_with"]
        ]
    if "p_value" in features:
        columns["p-value"] = format_numbers(features["p_value"], ".4f")
    if "stability" in features and features["stability"].notna().any():
        columns["stability"] = [_format_stability(share) for share in features["stability"]]
    return columns


def _format_stability(share: float) -> str:
    """Format the share of subsamples that selected a feature, and flag a middling share."""
    low, high = UNSTABLE_SELECTION_RANGE
    return f"unstable {share:4.0%}" if low < share < high else f"{share:4.0%}"


def _render_direction_notes(selection: Selection) -> Lines:
    """Say what the directions were inferred from, and what a merely relative direction means."""
    orientation = selection.orientation
    yield text_line(orientation.description)
    # If there is no anchor, or if the anchor is the target, the description says enough.
    if orientation.reason not in ("none", "target") and not selection._has_known_direction.all():
        top_feature = truncate_middle(selection.scores.index[0], MAX_NAME_WIDTH)
        yield footnote(f"+ and - show whether a feature rises or falls with {top_feature}.")


def _render_near_duplicates(selection: Selection) -> Lines:
    """Yield one line that introduces the sets of near-duplicates, and then a line for each set."""
    sets = selection.copy_sets
    if not sets:
        return
    lead = "Near-duplicates"
    if selection.method == "robust":
        lead += " (once one is selected, the others' scores count half)"
    yield footnote(f"{lead}:")
    for names in sets[:MAX_LISTED]:
        listed = " ≈ ".join(map(str, names[:_MAX_NAMES_PER_LINE]))
        ellipsis = " …" if len(names) > _MAX_NAMES_PER_LINE else ""
        yield footnote(f"  {listed}{ellipsis}")
    if len(sets) > MAX_LISTED:
        hidden = format_count(len(sets) - MAX_LISTED, "more set")
        yield footnote(f"  … and {hidden}. Use --json to list them all.")
