"""The terminal view of `rankmi audit`: its findings, then statistics on groups and indicators."""

import pandas as pd
from rich.text import Text

from rankmi.output.terminal.tables import (
    MAX_CELL_WIDTH,
    Lines,
    TableColumns,
    build_table,
    footnote,
    format_numbers,
    render_skipped,
    text_line,
)
from rankmi.ranking.frameworks.audit import Audit
from rankmi.text import truncate_middle

# A narrower terminal leaves out the column "best group", or shortens the names of the groups.
_MIN_WIDTH_FOR_BEST_GROUP = 100
_MIN_WIDTH_FOR_LONG_NAMES = 110
_SHORT_NAME_WIDTH = 12


def render_audit(audit: Audit, width: int) -> Lines:
    """Yield the findings, the table of groups if there are any, and the table of indicators."""
    headline = "What to look at" if audit.findings else "The data support this framework."
    yield text_line(headline, "bold")
    for finding in audit._structured_findings:
        yield text_line(f"{finding.lead}:")
        for case in finding.cases:
            yield text_line(f"  - {case}")
    if len(audit.groups):
        yield Text()
        yield from _render_groups(audit.groups, width)
    yield Text()
    yield from _render_indicators(audit.attributes, width)
    yield from render_skipped(audit)


def _render_groups(groups: pd.DataFrame, width: int) -> Lines:
    columns: TableColumns = {
        "group": list(groups["name"]),
        "correlation": format_numbers(groups["fit"], ".2f"),
        "weight": format_numbers(groups["weight"], ".1%"),
        "influence": format_numbers(groups["influence"], ".1f"),
        "reliability": format_numbers(groups["reliability"], ".2f"),
        "of members": format_numbers(groups["reliability_of_members"], ".2f"),
    }
    yield build_table(columns, width, "group")
    yield footnote("'reliability' is Cronbach's alpha over all the indicators within the group.")
    yield footnote("'of members' is the same over its direct members, which may be subgroups.")


def _render_indicators(indicators: pd.DataFrame, width: int) -> Lines:
    name_width = MAX_CELL_WIDTH if width >= _MIN_WIDTH_FOR_LONG_NAMES else _SHORT_NAME_WIDTH

    def format_group_names(names: pd.Series) -> list[Text]:
        return [Text(truncate_middle(name or "-", name_width)) for name in names]

    columns: TableColumns = {
        "indicator": list(indicators["name"]),
        "group": format_group_names(indicators["group"]),
        "correlation": format_numbers(indicators["fit"], ".2f"),
    }
    if width >= _MIN_WIDTH_FOR_BEST_GROUP:
        columns["best group"] = format_group_names(indicators["best_group"])
    columns["weight"] = format_numbers(indicators["weight"], ".1%")
    columns["influence"] = format_numbers(indicators["influence"], ".1f")
    columns["flags"] = [Text(" ".join(flags), "yellow") for flags in indicators["flags"]]
    yield build_table(columns, width, "indicator")
    yield footnote("'correlation' is the Spearman correlation with the rest of the same group.")
    yield footnote("'influence' is the mean change in rank if the indicator or group is left out.")
