"""Write output files safely.

A file is written completely or not at all, an input or an unrelated file is never overwritten, and
no temporary file is left behind.
"""

import contextlib
import filecmp
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from rankmi.errors import InputError
from rankmi.file_kinds import FileKind, identify_file

FilePath = str | os.PathLike[str]
OutputKind = FileKind | Literal["names"]

# An output replaces a file of its own kind, unless it is listed here. A result may replace one in
# another format. Whether plain text is an earlier list of names shows only once the result exists.
_RESULT_KINDS: tuple[FileKind, ...] = ("json", "csv", "table")
_REPLACEABLE_KINDS: dict[OutputKind, tuple[FileKind, ...]] = {
    "json": _RESULT_KINDS,
    "csv": _RESULT_KINDS,
    "table": _RESULT_KINDS,
    "names": (*_RESULT_KINDS, "text"),
    "text": (*_RESULT_KINDS, "text"),
}

# These suffixes tell a reader what format to expect. Any other suffix may be used for any output.
_WELL_KNOWN_SUFFIXES = (
    ".csv .tsv .txt .json .jsonl .xlsx .xlsm .xls .ods .parquet .feather .html .htm .xml .png .svg "
    ".jpg .jpeg .pdf .doc .docx .pptx .md .tex .gz .zip"
)

_temporary_paths: set[Path] = set()


@contextlib.contextmanager
def _removed_on_exit(path: Path) -> Iterator[Path]:
    """Register a temporary file or folder, and remove it when the block ends."""
    _temporary_paths.add(path)
    try:
        yield path
    finally:
        _remove_temporary(path)


def _remove_temporary(path: Path) -> None:
    """Remove the path, whether it is a folder, a file or already gone."""
    shutil.rmtree(path, ignore_errors=True)
    with contextlib.suppress(OSError):
        path.unlink()
    _temporary_paths.discard(path)


def remove_temporaries() -> None:
    """Remove all temporary files, before the process exits without running `finally` blocks."""
    for path in list(_temporary_paths):
        _remove_temporary(path)


@contextlib.contextmanager
def temporary_folder() -> Iterator[Path]:
    """Yield a new temporary folder. An `OSError` inside the block becomes an `InputError`."""
    try:
        with _removed_on_exit(Path(tempfile.mkdtemp(prefix="rankmi-"))) as folder:
            yield folder
    except OSError as error:
        raise InputError(
            f"Cannot use the temporary folder: {error.strerror}. "
            "Set the environment variable TMPDIR to another folder."
        ) from None


def collect_paths(*inputs: object) -> list[Path]:
    """Return the absolute path of each input that is a path or an open file.

    An input may also be a list or tuple of those. Anything else, such as a DataFrame, is ignored.
    """
    paths = []
    for item in inputs:
        sources = item if isinstance(item, list | tuple) else [item]
        for source in sources:
            name = getattr(source, "name", None) if hasattr(source, "read") else source
            if isinstance(name, str | os.PathLike):
                paths.append(Path(name).absolute())
    return paths


def check_suffix(path: FilePath, supported: str) -> None:
    """Raise `InputError` if the path's suffix names a format that the caller does not write.

    `supported` lists the suffixes that the caller does write, separated by spaces.
    """
    suffix = Path(path).suffix.lower()
    if suffix in _WELL_KNOWN_SUFFIXES.split() and suffix not in supported.split():
        pdf_hint = " To get a PDF, print the page from a browser." if ".html" in supported else ""
        raise InputError(
            f"rankmi cannot write {suffix} files for this result. "
            f"Use a name that ends in {' or '.join(supported.split())}.{pdf_hint}"
        )


def check_destination(path: FilePath, kind: OutputKind, *inputs: object) -> None:
    """Raise `InputError` if a file of this kind cannot, or must not, be written to `path`.

    The path must not be one of the `inputs`, lie inside an input folder, or hold another kind of
    file. Call this before the work starts, so that a mistyped path costs no time.
    """
    target = Path(path)
    for source in collect_paths(*inputs):
        if is_same_file(target, source):
            raise InputError(f"{path} is the input file. Choose another name for the output.")
        if any(is_same_file(folder, source) for folder in Path(os.path.realpath(path)).parents):
            raise InputError(
                f"{path} lies in the folder that is read as input. Write the output elsewhere."
            )
    if os.path.isdir(target):
        raise InputError(f"Cannot write {path}: it is a folder.")
    if not os.path.isdir(target.parent):
        raise InputError(f"Cannot write {path}: there is no folder {target.parent}.")
    if not os.access(target if os.path.exists(target) else target.parent, os.W_OK):
        raise InputError(f"Cannot write {path}: permission denied.")
    if has_content(target) and identify_file(target) not in _REPLACEABLE_KINDS.get(kind, (kind,)):
        raise build_overwrite_error(path)


def has_content(path: FilePath) -> bool:
    """Return whether the path is a regular file that is not empty."""
    return os.path.isfile(path) and os.path.getsize(path) > 0


def build_overwrite_error(path: FilePath) -> InputError:
    """Return the error for a file that must not be replaced, for the caller to raise."""
    return InputError(
        f"{path} already exists and holds something else, which may be your own work. "
        "Choose another name, or delete the file first."
    )


def get_file_name(path: FilePath) -> str:
    """Return the last part of the path, so that shared output does not reveal private folders."""
    return os.path.basename(os.path.normpath(path))


def is_same_file(first: Path, second: Path) -> bool:
    """Return whether both paths exist and lead to the same file or folder."""
    try:
        return first.samefile(second)
    except (OSError, ValueError):
        return False


def write_atomically(path: FilePath, content: Iterable[bytes], may_change: bool = True) -> None:
    """Write the chunks of `content` to a temporary file, and then rename that file to `path`.

    A failure or an interrupt therefore leaves an existing file intact. A device or a pipe cannot be
    replaced, so it is written directly. Unless `may_change` is true, raise `InputError` if the file
    already holds different content.
    """
    target = Path(os.path.realpath(path))
    try:
        with _removed_on_exit(target.parent / f".rankmi-{secrets.token_hex(6)}") as temporary:
            is_device_or_pipe = os.path.exists(path) and not os.path.isfile(path)
            with open(path if is_device_or_pipe else temporary, "wb") as file:
                file.writelines(content)
            if is_device_or_pipe:
                return
            is_protected = not may_change and has_content(target)
            if is_protected and not filecmp.cmp(target, temporary, shallow=False):
                raise build_overwrite_error(path)
            if target.exists():
                shutil.copymode(target, temporary)
            temporary.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
