"""How the page was made, and what gives exactly its ranking."""

import os
from typing import Any

from rankmi.attributes.provenance import GIVEN_IN_PYTHON
from rankmi.options import non_defaults
from rankmi.ranking.options import RankingOptions
from rankmi.reporting.subject import Subject
from rankmi.spelling import command_line
from rankmi.tables.options import FileOptions

_PATHS = ("framework", "basis", "drop_rows")


def making(subject: Subject, command: str | None) -> dict[str, Any]:
    provenance = subject.ranking.provenance
    return {
        "version": provenance["version"],
        "sha256": provenance["sha256"],
        "file": subject.file_name,
        "rank": _rank_command(subject),
        "command": command,
        "is_selected": subject.index.plan is not None,
    }


def _rank_command(subject: Subject) -> str:
    """For the shell if files gave everything, and else for Python."""
    source = subject.index.origin.table.source
    keywords = _keywords(subject)
    if source and not source.is_open and GIVEN_IN_PYTHON not in keywords.values():
        return command_line("rank", _file_name(os.fspath(source)), keywords)
    arguments = ["data"]
    for keyword, value in keywords.items():
        arguments.append(f"{keyword}={keyword if value == GIVEN_IN_PYTHON else repr(value)}")
    return f"rankmi.rank({', '.join(arguments)})"


def _keywords(subject: Subject) -> dict[str, Any]:
    """Those that `rank` needs, as the provenance spells them."""
    source = subject.index.origin.table.source
    used = subject.ranking.provenance["options"]
    needed = list(non_defaults(source, FileOptions)) if source else []
    needed += non_defaults(subject.options, RankingOptions)
    unneeded = {"stability"}
    if used["intervals"]:
        needed.append("intervals")
    else:
        unneeded |= {"intervals", "vary"}
    keywords = {key: used[key] for key in needed if key in used and key not in unneeded}
    for key in _PATHS:
        if isinstance(keywords.get(key), str) and keywords[key] != GIVEN_IN_PYTHON:
            keywords[key] = _file_name(keywords[key])
    return {key: value for key, value in keywords.items() if value not in (None, [])}


def _file_name(path: str) -> str:
    """Without the author's own folders."""
    return os.path.basename(os.path.normpath(path))
