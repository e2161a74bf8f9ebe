"""The terminal view of `rankmi audit`."""

from rich.text import Text

from rankmi.output.terminal.tables import (
    Lines,
    TableColumns,
    build_table,
    format_numbers,
    render_skipped,
    text_line,
)
from rankmi.ranking.frameworks.audit import Audit
from rankmi.text import truncate_middle


def render_audit(audit: Audit, width: int) -> Lines:
    findings = audit.findings
    groups = audit.groups
    table = audit.attributes
    yield text_line("What to look at" if findings else "The data bear this framework out.", "bold")
    for kind in audit._structured_findings:
        yield text_line(f"{kind.lead}:", "")
        yield from (text_line(f"  - {case}", "") for case in kind.cases)
    if len(groups):
        yield Text()
        columns: TableColumns = {
            "group": list(groups["name"]),
            "fit": format_numbers(groups["fit"], ".2f"),
            "weight": format_numbers(groups["weight"], ".1%"),
            "influence": format_numbers(groups["influence"], ".1f"),
            "reliability": format_numbers(groups["reliability"], ".2f"),
            "of members": format_numbers(groups["reliability_of_members"], ".2f"),
        }
        yield build_table(columns, width, "group", [""] * len(groups))
        yield text_line(
            "reliability: over all its attributes. of members: over its direct members."
        )
    yield Text()

    def names(key: str) -> list[Text]:
        return [
            Text(truncate_middle(name or "-", 12 if width < 110 else 24)) for name in table[key]
        ]

    columns = {
        "attribute": list(table["name"]),
        "group": names("group"),
        "fit": format_numbers(table["fit"], ".2f"),
    }
    columns |= {"fits best": names("best_group")} if width >= 100 else {}
    columns |= {
        "weight": format_numbers(table["weight"], ".1%"),
        "influence": format_numbers(table["influence"], ".1f"),
    }
    columns["flags"] = [Text(" ".join(flags), "yellow") for flags in table["flags"]]
    yield build_table(columns, width, "attribute", [""] * len(table))
    yield text_line(
        "fit: Spearman with the rest of its group. influence: mean places moved without it."
    )
    yield from render_skipped(audit)
