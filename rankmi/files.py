"""Files are written whole or not at all, and nothing temporary is left behind."""

import contextlib
import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from rankmi.errors import InputError

FilePath = str | os.PathLike[str]
FileKind = Literal["text", "json", "basis", "model", "html", "png", "svg", "xlsx", "binary"]
# How each kind of file starts, and the suffixes under which any plain text may be replaced by it.
_KINDS: dict[FileKind, tuple[bytes, str]] = {
    "basis": (rb'\s*\{\s*"format": ?"rankmi-basis"', ".json"),
    "model": (rb'\s*\{\s*"format": ?"rankmi-model"', ".json"),
    "json": (rb'\s*(\{\s*"|\[\s*\{)', ".json"),
    "html": (rb"(?i)\s*<(!doctype html|html)", ".html .htm"),
    "svg": (rb"(?s)\s*<.{0,400}<svg|\s*<svg", ".svg"),
    "png": (rb"\x89PNG", ".png"),
    "xlsx": (rb"PK\x03\x04", ".xlsx"),
    "binary": (rb"(?s).*\x00", ""),
    "text": (rb"", ""),
}
_FORMATS = (
    ".csv .tsv .txt .json .jsonl .xlsx .xlsm .xls .ods .parquet .feather .html .htm .xml .png .svg "
    ".jpg .jpeg .pdf .doc .docx .pptx .md .tex .gz .zip"
)
_temporaries: set[Path] = set()


@contextlib.contextmanager
def _temporary(path: Path) -> Iterator[Path]:
    _temporaries.add(path)
    try:
        yield path
    finally:
        _remove(path)


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with contextlib.suppress(OSError):
        path.unlink()
    _temporaries.discard(path)


def remove_temporaries() -> None:
    """For a process that is about to end without unwinding."""
    for path in list(_temporaries):
        _remove(path)


@contextlib.contextmanager
def temporary_folder() -> Iterator[Path]:
    try:
        with _temporary(Path(tempfile.mkdtemp(prefix="rankmi-"))) as folder:
            yield folder
    except OSError as error:
        raise InputError(
            f"Cannot use the temporary folder: {error.strerror}. TMPDIR names another."
        ) from None


def collect_paths(*inputs: object) -> list[Path]:
    """Those inputs that are paths or open files, as paths that hold from any folder."""
    each = (
        one for given in inputs for one in (given if isinstance(given, list | tuple) else [given])
    )
    names = (getattr(one, "name", None) if hasattr(one, "read") else one for one in each)
    return [Path(name).absolute() for name in names if isinstance(name, str | os.PathLike)]


def check_suffix(path: FilePath, written: str) -> None:
    """Refuse a name that promises another format than those that are `written`."""
    suffix = Path(path).suffix.lower()
    if suffix in _FORMATS.split() and suffix not in written.split():
        prints = " Print the page from a browser, for a PDF." if ".html" in written else ""
        raise InputError(f"This cannot write {suffix}. Use {' or '.join(written.split())}.{prints}")


def check_destination(path: FilePath, kind: FileKind, *inputs: object) -> None:
    """Refuse, before any work, a path that cannot be written, or whose file must not be lost."""
    target = Path(path)
    for source in collect_paths(*inputs):
        if is_same_file(target, source):
            raise InputError(f"{path} is the input; choose another name for the output.")
        if any(is_same_file(folder, source) for folder in Path(os.path.realpath(path)).parents):
            raise InputError(f"{path} lies in the folder that is the input; write it elsewhere.")
    if os.path.isdir(target):
        raise InputError(f"Cannot write {path}: it is a folder.")
    if not os.path.isdir(target.parent):
        raise InputError(f"Cannot write {path}: there is no folder {target.parent}.")
    if not os.access(target if os.path.exists(target) else target.parent, os.W_OK):
        raise InputError(f"Cannot write {path}: permission denied.")
    if os.path.isfile(target) and not _may_replace(target, kind):
        raise InputError(f"{path} holds something else; choose another name, or delete it first.")


def _may_replace(target: Path, kind: FileKind) -> bool:
    with target.open("rb") as file:
        start = file.read(1024)
    found = next(name for name, (pattern, _) in _KINDS.items() if re.match(pattern, start))
    if not start or found == kind:
        return True
    if not target.suffix:
        return {found, kind} == {"text", "json"}  # a result, in another format
    return found == "text" and target.suffix.lower() in _KINDS[kind][1].split()


def get_file_name(path: FilePath) -> str:
    """Without the author's own folders."""
    return os.path.basename(os.path.normpath(path))


def is_same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except (OSError, ValueError):
        return False


def write_atomically(path: FilePath, content: Iterable[bytes]) -> None:
    """Replace `path` in one step, so that a failure or an interrupt leaves an older file whole."""
    target = Path(os.path.realpath(path))
    try:
        with _temporary(target.parent / f".rankmi-{secrets.token_hex(6)}") as draft:
            is_device = os.path.exists(path) and not os.path.isfile(path)  # or a pipe
            with open(path if is_device else draft, "wb") as file:
                file.writelines(content)
            if is_device:
                return
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
