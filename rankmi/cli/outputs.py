"""The outputs of a command: their format, their paths, and the checks made before any work."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from rankmi.errors import InputError, require_extra
from rankmi.file_kinds import identify_file, is_list_of_names
from rankmi.files import build_overwrite_error, check_destination, check_suffix, has_content
from rankmi.messages import make_printable

_FORMATS_BY_SUFFIX = {".json": "json", ".csv": "csv", ".txt": "table", ".xlsx": "xlsx"}
_SUFFIXES_BY_KIND = {"html": ".html .htm", "basis": ".json", "model": ".json", "text": ".csv .txt"}


class Outputs:
    """What a command will write, and where.

    The constructor removes the output flags from `keywords`, and raises `click.UsageError` if they
    are inconsistent. `other_paths` maps each other kind of file that the command can write (see
    `rankmi.file_kinds.FileKind`) to its path, or to None if the user did not ask for it.

    Attributes
    ----------
    result_path : str or None
        The file for the result, or None for standard output.
    format : str
        The format of the result: "table", "json", "csv", "names" or "xlsx".
    plot_path : str or None
        The file for the plot, if the user asked for one.
    plot_format : str
        The suffix of `plot_path`, in lower case and without the dot.
    """

    def __init__(self, keywords: dict[str, Any], other_paths: dict[str, str | None]) -> None:
        output = keywords.pop("output", None)
        self.result_path: str | None = None if output == "-" else output
        self.format = _choose_format(
            keywords.pop("format", None), keywords.pop("json", False), self.result_path
        )
        self.plot_path: str | None = keywords.pop("plot", None)
        self.plot_format = Path(self.plot_path or "").suffix[1:].lower()

        kinds_and_paths: list[tuple[Any, str | None]] = [
            (self.format, self.result_path),
            (self.plot_format, self.plot_path),
            *other_paths.items(),
        ]
        self._files = [(kind, path) for kind, path in kinds_and_paths if path is not None]
        self._check_suffixes(other_paths)
        self._check_file_names()

    def _check_suffixes(self, other_paths: dict[str, str | None]) -> None:
        """Refuse a file name whose suffix promises a format other than the one that is written."""
        try:
            check_suffix(self.result_path or "", " ".join(_FORMATS_BY_SUFFIX))
            for kind, path in other_paths.items():
                check_suffix(path or "", _SUFFIXES_BY_KIND[kind])
        except InputError as error:
            raise click.UsageError(make_printable(error)) from None
        if self.plot_path is not None and self.plot_format not in ("png", "svg"):
            raise click.UsageError(
                f"--plot needs a file name that ends in .png or .svg, but got {self.plot_path!r}."
            )

    def _check_file_names(self) -> None:
        """Require that every file has a name, and that no two files are the same."""
        paths = [path for _, path in self._files]
        if "-" in paths:
            raise click.UsageError(
                "This output cannot go to standard output, so it needs a file name instead of -."
            )
        if len({os.path.realpath(path) for path in paths}) < len(paths):
            raise click.UsageError("Two outputs have the same file name. Give each its own name.")

    def check_writable(self, *inputs: object) -> None:
        """Raise an error if an output cannot be written, or would overwrite one of the `inputs`.

        An output also cannot be written if the optional package for its format is not installed.
        """
        for kind, path in self._files:
            check_destination(path, kind, *inputs)
        if self.plot_path:
            require_extra("plot")
        if self.format == "xlsx":
            require_extra("excel")

    def check_list_of_names(self, known_names: Iterable[object]) -> None:
        """Raise `InputError` if the result's file is plain text, but no list of these names."""
        path = self.result_path
        if path is None or not has_content(path) or identify_file(path) != "text":
            return
        if not is_list_of_names(path, set(map(make_printable, known_names))):
            raise build_overwrite_error(path)


def _choose_format(requested: str | None, has_json_flag: bool, path: str | None) -> str:
    """Return the format that the user requested, or else the one that suits the destination."""
    if has_json_flag:
        if requested not in (None, "json"):
            raise click.UsageError(
                f"--json and --format {requested} contradict each other. Give only one of them."
            )
        requested = "json"
    if path is None:
        return requested or ("table" if sys.stdout.isatty() else "json")
    implied = _FORMATS_BY_SUFFIX.get(Path(path).suffix.lower(), "json")
    if requested and implied == "xlsx":
        raise click.UsageError(
            f"-o writes a workbook if the name ends in .xlsx, so the format cannot be {requested}. "
            "Leave out the format, or choose another file name."
        )
    return requested or implied
