"""Prepare the closing section for specialists, with a command that reproduces the ranking."""

import re
from typing import Any

from rankmi.features.provenance import GIVEN_IN_PYTHON
from rankmi.files import get_file_name
from rankmi.messages import format_command
from rankmi.names import as_list, find_exact_matches
from rankmi.options import find_changed_arguments
from rankmi.output.report.audit_section import MAX_AUDITED
from rankmi.output.report.context import ReportContext
from rankmi.ranking.rank import rank

# These options name the columns and rows that the author left out, which may be private.
_EXCLUSION_OPTIONS = ("exclude", "where_not", "drop_rows")
# These options name columns, and so may name one that was left out.
_COLUMN_OPTIONS = ("higher_is_better", "lower_is_better", "order", "weight")
# These options are withheld only for a column that `exclude` names. One that merely lies outside
# `columns` is often the very column that chooses the rows.
_READING_OPTIONS = ("id", "columns", "keep", "na_values", "where")


def build_provenance_section(context: ReportContext, command: str | None) -> dict[str, Any]:
    """Return the data for `provenance.html`. `command` is the call that made the report."""
    provenance = context.ranking.provenance
    keywords = _collect_rank_keywords(context)
    public_keywords = _redact(keywords, context)
    return {
        "version": provenance["version"],
        "files": [file for file in provenance["files"] if file["sha256"]],
        "rank_command": _format_rank_command(context, public_keywords),
        "is_complete": public_keywords == keywords,
        "report_command": command,
        "uses_selection": context.plan is not None,
        "is_framework": context.ranking.method == "framework",
        "max_audited": MAX_AUDITED,
    }


def describe_withheld_options(context: ReportContext) -> list[str]:
    """Return a note that gives the author the full command, if the page shows a redacted one."""
    keywords = _collect_rank_keywords(context)
    if _redact(keywords, context) == keywords:
        return []
    return [
        "The report does not name the rows and columns that you left out. The full command is: "
        + _format_rank_command(context, keywords)
    ]


def _collect_rank_keywords(context: ReportContext) -> dict[str, Any]:
    """Return the keywords that `rank` needs to reproduce the ranking, from its provenance."""
    recorded = context.ranking.provenance["options"]
    names = find_changed_arguments(rank, context.options.table.arguments)
    if recorded["intervals"]:
        names.append("intervals")  # A report computes intervals by default, and `rank` does not.
    else:
        names = [name for name in names if name not in ("intervals", "vary")]
    keywords = {name: recorded[name] for name in names if name in recorded}
    if "k" in keywords:
        keywords["k"] = keywords["k"] or "all"
    return {name: value for name, value in keywords.items() if value not in (None, [])}


def _redact(keywords: dict[str, Any], context: ReportContext) -> dict[str, Any]:
    """Return the keywords without those that name a column or a row that the author left out."""
    redacted = {name: value for name, value in keywords.items() if name not in _EXCLUSION_OPTIONS}
    for name in _COLUMN_OPTIONS:
        if any(context.is_withheld(column) for column in redacted.get(name, ())):
            del redacted[name]
    excluded = list(context.index.table.withheld)
    for name in _READING_OPTIONS:
        if find_exact_matches(_list_named_columns(redacted.get(name)), excluded):
            del redacted[name]
    return redacted


def _list_named_columns(value: Any) -> list[str]:
    """Return the columns that an option may name, alone or as in "cost<=" and "age=99"."""
    texts = list(map(str, as_list(value)))
    starts = [text[: sign.start()] for text in texts for sign in re.finditer("[<>=]", text)]
    return texts + starts


def _format_rank_command(context: ReportContext, keywords: dict[str, Any]) -> str:
    """Return a shell command if every input came from a file, and a Python call otherwise."""
    files = context.index.table.files
    if files and not files[0].source.is_open and GIVEN_IN_PYTHON not in keywords.values():
        return format_command("rank", [get_file_name(file.source) for file in files], keywords)
    arguments = ["data"]
    for name, value in keywords.items():
        # An object such as a DataFrame cannot be written out, so a variable stands in for it.
        text = name if value == GIVEN_IN_PYTHON else repr(value)
        arguments.append(f"{name}={text}")
    return f"rankmi.rank({', '.join(arguments)})"
