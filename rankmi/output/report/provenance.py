"""How the page was made, and what gives exactly its ranking."""

from typing import Any

from rankmi.features.provenance import GIVEN_IN_PYTHON
from rankmi.files import get_file_name
from rankmi.messages import format_command
from rankmi.options import find_changed_arguments
from rankmi.output.report.context import ReportContext
from rankmi.ranking.rank import rank

_WITHHOLDING = ("exclude", "where_not", "drop_rows")


def build_provenance_section(subject: ReportContext, command: str | None) -> dict[str, Any]:
    provenance = subject.ranking.provenance
    keywords = _keywords(subject)
    shown = _for_readers(keywords, subject)
    return {
        "version": provenance["version"],
        "files": [file for file in provenance["files"] if file["sha256"]],
        "rank": _rank_command(subject, shown),
        "is_whole": shown == keywords,
        "command": command,
        "is_selected": subject.plan is not None,
    }


def describe_withheld_options(subject: ReportContext) -> list[str]:
    """For the author."""
    keywords = _keywords(subject)
    if _for_readers(keywords, subject) == keywords:
        return []
    return [
        f"The page does not name what you left out. In full: {_rank_command(subject, keywords)}"
    ]


def _for_readers(keywords: dict[str, Any], subject: ReportContext) -> dict[str, Any]:
    """Without what names the columns and rows that the author left out."""
    shown = {key: value for key, value in keywords.items() if key not in _WITHHOLDING}
    for key in ("higher_is_better", "lower_is_better", "order", "weight"):
        if any(map(subject.is_withheld, shown.get(key, ()))):
            del shown[key]
    return shown


def _rank_command(subject: ReportContext, keywords: dict[str, Any]) -> str:
    """For the shell if files gave everything, and else for Python."""
    files = subject.index.table.files
    if files and not files[0].source.is_open and GIVEN_IN_PYTHON not in keywords.values():
        return format_command("rank", [get_file_name(one) for one, _ in files], keywords)
    arguments = ["data"]
    for keyword, value in keywords.items():
        arguments.append(f"{keyword}={keyword if value == GIVEN_IN_PYTHON else repr(value)}")
    return f"rankmi.rank({', '.join(arguments)})"


def _keywords(subject: ReportContext) -> dict[str, Any]:
    """Those that `rank` needs, as the provenance spells them."""
    used = subject.ranking.provenance["options"]
    needed = find_changed_arguments(rank, subject.options.table.arguments)
    unneeded = set()
    if used["intervals"]:
        needed.append("intervals")
    else:
        unneeded |= {"intervals", "vary"}
    keywords = {key: used[key] for key in needed if key in used and key not in unneeded}
    if "k" in keywords:
        keywords["k"] = keywords["k"] or "all"
    return {key: value for key, value in keywords.items() if value not in (None, [])}
