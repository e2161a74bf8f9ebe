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
        "is_selected": subject.selection is not None,
    }


def _rank_command(subject: Subject) -> str:
    """For the shell if files gave everything, and else for Python."""
    source, used = subject.index.origin.table.source, subject.ranking.provenance["options"]
    asked = non_defaults(subject.options, RankingOptions).keys() - {"stability"} | {"intervals"}
    ranking = {
        key: value for key, value in used.items() if key in asked and value not in (None, [])
    }
    if not ranking["intervals"]:
        del ranking["intervals"]
        ranking.pop("vary", None)
    reading = {key: used[key] for key in non_defaults(source, FileOptions)} if source else {}
    keywords = {
        key: _file_name(value)
        if key in _PATHS and isinstance(value, str) and value != GIVEN_IN_PYTHON
        else value
        for key, value in (reading | ranking).items()
    }
    if source and not source.is_open and GIVEN_IN_PYTHON not in keywords.values():
        return command_line("rank", _file_name(os.fspath(source)), keywords)
    given = (
        f"{key}={key if value == GIVEN_IN_PYTHON else repr(value)}"
        for key, value in keywords.items()
    )
    return f"rankmi.rank({', '.join(['data', *given])})"


def _file_name(path: str) -> str:
    """Without the author's own folders."""
    return os.path.basename(os.path.normpath(path))
