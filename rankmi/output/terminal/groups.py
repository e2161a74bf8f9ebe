"""The terminal view of `rankmi groups`: one table for each group of features."""

import numpy as np
from rich.text import Text

from rankmi.directions.orientation import format_directions
from rankmi.names import format_count
from rankmi.output.terminal.tables import (
    BAR_COLUMN,
    MAX_LISTED,
    Lines,
    TableColumns,
    build_table,
    footnote,
    format_bars,
    format_numbers,
    join_names,
    render_skipped,
    text_line,
)
from rankmi.selection.grouping.result import Grouping


def render_groups(grouping: Grouping, width: int) -> Lines:
    """Yield a headline, the table of each group, a legend, and the features in no group."""
    features = grouping.attributes
    yield text_line(
        f"Found {format_count(len(grouping.groups), 'group')} "
        f"among {format_count(len(features), 'feature')}, from {grouping.rows:,} rows",
        "bold",
    )
    for name in grouping.groups:
        yield Text()
        yield from _render_group(grouping, name, width)
    yield Text()

    if grouping.groups:
        yield footnote("'correlation' is a feature's rank correlation with the rest of its group.")
        yield footnote("'reliability' is the group's Cronbach's alpha, which is at most 1.")
    is_grouped = features["group"].notna().to_numpy()
    if not grouping._has_known_direction[is_grouped].all():
        yield footnote("+ and - show whether a feature rises or falls with the first in its group.")
    if ungrouped := list(features.index[~is_grouped]):
        yield text_line(f"In no group: {join_names(ungrouped)}")
    yield from render_skipped(grouping)


def _render_group(grouping: Grouping, name: str, width: int) -> Lines:
    n_members = len(grouping.groups[name])
    (reliability,) = format_numbers([grouping.reliability[name]], ".2f")
    yield text_line(f"{name}: {n_members:,} features, reliability {reliability}", "bold")

    indices = np.flatnonzero(grouping.attributes["group"] == name)[:MAX_LISTED]
    shown = grouping.attributes.iloc[indices]
    has_known_direction = grouping._has_known_direction.iloc[indices]
    first_direction = shown["direction"].iloc[0]
    directions = format_directions(shown["direction"], has_known_direction, first_direction)
    columns: TableColumns = {
        "feature": list(shown.index),
        "correlation": format_numbers(shown["fit"], ".2f"),
        BAR_COLUMN: format_bars(shown["fit"], 10, maximum=1),
        "direction": list(map(Text, directions)),
    }
    yield build_table(columns, width, "feature")
    if len(shown) < n_members:
        yield footnote(f"… and {n_members - len(shown):,} more. Use --json to list them all.")
