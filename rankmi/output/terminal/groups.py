"""The terminal view of `rankmi groups`."""

from typing import Any

import numpy as np
from rich.text import Text

from rankmi.directions.orientation import format_directions
from rankmi.names import format_count
from rankmi.output.terminal.tables import (
    MAX_LISTED,
    Lines,
    build_table,
    format_bars,
    format_numbers,
    join_names,
    render_skipped,
    text_line,
)
from rankmi.selection.grouping.groups import Grouping


def render_groups(grouping: Grouping, width: int) -> Lines:
    attributes = grouping.attributes
    yield text_line(
        f"{format_count(len(grouping.groups), 'group')} among {format_count(len(attributes), 'attribute')}, "
        f"from {grouping.rows:,} rows",
        "bold",
    )
    for name, members in grouping.groups.items():
        shown = attributes[attributes["group"] == name].head(MAX_LISTED)
        yield Text()
        is_settled = grouping._has_known_direction.iloc[np.flatnonzero(attributes["group"] == name)]
        words = format_directions(
            shown["direction"], is_settled.head(len(shown)), shown["direction"].iloc[0]
        )
        alpha = format_numbers([grouping.reliability[name]], ".2f")[0]
        yield text_line(f"{name}: {len(members):,} attributes, reliability {alpha}", "bold")
        columns: dict[str, list[Any]] = {
            "attribute": list(shown.index),
            "fit": format_numbers(shown["fit"], ".2f"),
            "": format_bars(shown["fit"], 10, top=1),
            "direction": list(map(Text, words)),
        }
        yield build_table(columns, width, "attribute", [""] * len(shown))
        if len(shown) < len(members):
            yield text_line(f"… and {len(members) - len(shown):,} more; --json lists all.")
    yield Text()
    if not grouping._has_known_direction[attributes["group"].notna().to_numpy()].all():
        yield text_line(
            "with, against: how it runs beside its group's first, and no more is known."
        )
    if outside := list(attributes.index[attributes["group"].isna()]):
        yield text_line(f"In no group: {join_names(outside)}", "")
    yield from render_skipped(grouping)
