"""Stop the run if a column of a framework that rankmi does not read may be meant to matter.

Ignoring a column such as "Weight (%)" or "invert" would give a plausible but wrong ranking.
"""

from rankmi.errors import InputError
from rankmi.heuristics.framework_names import (
    find_other_direction,
    find_switched_off_line,
    guess_intended_fields,
)
from rankmi.messages import format_option
from rankmi.names import Name, quote_text
from rankmi.ranking.frameworks.entries import FrameworkEntry
from rankmi.ranking.frameworks.sheet import FrameworkSheet


def check_no_misnamed_column(sheet: FrameworkSheet) -> None:
    """Raise an error if an unused column looks like a field that the framework lacks."""
    present = set(sheet.fields)
    if present & {"worst", "best", "lower", "upper"}:
        present |= {"worst", "best"}
    for header in sheet.unused_headers:
        cells = [line.unused_cells[header] for line in sheet.lines]
        if not any(cells):
            continue
        for field in guess_intended_fields(header, cells):
            if field not in present:
                raise InputError(
                    f"The framework has no column {quote_text(field)}, but its column "
                    f"{quote_text(header)} may be meant as {quote_text(field)}. If so, rename it "
                    f"to {field}. If not, delete it, or add a column called {field}."
                )


def check_no_ignored_instruction(
    sheet: FrameworkSheet, entries: dict[Name, FrameworkEntry], directed: set[Name]
) -> None:
    """Raise an error if an unused column seems to reverse an indicator, or to leave one out.

    `entries` are those of the indicators in use, by column. An option gives the direction of those
    in `directed`, which settles it.
    """
    undirected = [name for name in entries if name not in directed]
    directions = [entries[name].direction for name in undirected]
    weighted = [name for name, entry in entries.items() if entry.weight]
    for header in sheet.unused_headers:
        cells = {name: entry.line.unused_cells[header] for name, entry in entries.items()}
        position = find_other_direction(header, [cells[name] for name in undirected], directions)
        if position is not None:
            name = undirected[position]
            raise entries[name].line.make_error(
                f"the column {quote_text(header)} may be meant to set the direction of "
                f"{quote_text(name)}. Write each final direction in the column 'direction' and "
                f"delete {quote_text(header)}, or use {format_option('higher_is_better', name)} or "
                f"{format_option('lower_is_better', name)}."
            )
        if not any(line.unused_cells[header] for line in sheet.lines):
            continue
        position = find_switched_off_line(header, [cells[name] for name in weighted])
        if position is not None:
            name = weighted[position]
            raise entries[name].line.make_error(
                f"the column {quote_text(header)} may be meant to leave out {quote_text(name)}. If "
                f"so, use {format_option('exclude', name)}. If not, delete that column."
            )
