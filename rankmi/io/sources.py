"""Make any input available as a plain local file.

The reader passes over a file more than once, so piped and compressed input is first written to a
temporary folder.
"""

import bz2
import errno
import gzip
import hashlib
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from rankmi.errors import InputError
from rankmi.heuristics.file_formats import (
    ZIP_SIGNATURE,
    TableFormat,
    detect_file_format,
    detect_unsupported_format,
)
from rankmi.io import limits
from rankmi.io.options import Source
from rankmi.io.piped import copy_piped_input
from rankmi.names import quote_list

# The first bytes of each kind of compressed file, and the function that opens it.
_DECOMPRESSORS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
}
# zipfile raises RuntimeError for an archive that needs a password.
_DECOMPRESSION_ERRORS = (
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    RuntimeError,
)
# A zip archive with one of these members is an Excel or OpenDocument workbook.
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "content.xml"}
# Folders, hidden files, and the files that macOS and Windows add to an archive.
_IGNORED_MEMBER = re.compile(r"(.*/)?(\.[^/]*|Thumbs\.db|desktop\.ini|)|__MACOSX/.*")
_SIGNATURE_LENGTH = 64
_LONG_SIGNATURE_LENGTH = 1 << 16  # an ARFF file may start with many lines of comments
_MAX_BYTES_PER_CHARACTER = 4


@dataclass(frozen=True)
class LocalFile:
    """An uncompressed input on the local disk, and its format."""

    path: Path  # a file that can be read more than once, or a folder of Parquet parts
    format: TableFormat
    original_path: Path  # the file before it was decompressed

    def compute_sha256(self) -> str | None:
        """Return the SHA-256 of the file as the user gave it, or None for a folder."""
        if self.original_path.is_dir():
            return None
        with self.original_path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def fetch_file(source: Source, temp_folder: Path) -> LocalFile:
    """Return the source as an uncompressed local file, written to `temp_folder` if necessary."""
    try:
        return _fetch_file(source, temp_folder)
    except _DECOMPRESSION_ERRORS as error:
        raise InputError(f"{source.title} is damaged or cut off: {error}.") from None
    except UnicodeError as error:
        raise InputError(f"{source.title} was opened in the wrong encoding: {error}.") from None
    except FileNotFoundError:
        raise InputError(f"There is no file {source.path}.") from None
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise  # The temporary folder is full, which `temporary_folder` reports.
        raise InputError(f"Cannot read {source.path}: {error.strerror or error}.") from None


def _fetch_file(source: Source, temp_folder: Path) -> LocalFile:
    path = Path(source)
    if source.path == "-" or source.is_open:
        stream = source.path if source.is_open else sys.stdin.buffer
        path = copy_piped_input(source.path, partial(_save_stream, stream), temp_folder)
    elif (path / "_delta_log").is_dir():
        raise InputError(
            f"{source.title} is a Delta table, whose folder still holds its deleted rows. "
            "Open it with a library that reads Delta tables, and save it as Parquet."
        )
    elif path.is_dir() and any(path.rglob("*.parquet")):
        return LocalFile(path, "parquet", path)
    elif not path.is_file():  # such as a named pipe
        path = copy_piped_input(source.path, partial(_save_pipe, path), temp_folder)
    else:
        _check_large_text_file(path)

    original_path = path
    if decompressed := _open_if_compressed(path):
        with decompressed:
            path = _save_stream(decompressed, temp_folder / "unpacked")
    _reject_unsupported_format(path, source)
    return LocalFile(path, detect_file_format(_read_first_bytes(path)), original_path)


def _save_pipe(pipe: Path, path: Path) -> Path:
    with pipe.open("rb") as stream:
        return _save_stream(stream, path)


def _read_first_bytes(path: Path, n_bytes: int = _SIGNATURE_LENGTH) -> bytes:
    with path.open("rb") as file:
        return file.read(n_bytes)


def _check_large_text_file(path: Path) -> None:
    """Check the size limits before parsing, if the file has enough bytes to exceed them."""
    is_large = path.stat().st_size > limits.MAX_CELLS
    if is_large and detect_file_format(_read_first_bytes(path)) == "text":
        with path.open("rb") as file:
            for _ in _iter_checked_blocks(file):
                pass


def _reject_unsupported_format(path: Path, source: Source) -> None:
    if unsupported := detect_unsupported_format(_read_first_bytes(path, _LONG_SIGNATURE_LENGTH)):
        raise InputError(
            f"{source.title} is {unsupported.description}, which rankmi does not read. "
            f"Save it as CSV with {unsupported.export_tool}."
        )


def _open_if_compressed(path: Path) -> IO[bytes] | None:
    """Return a stream of the decompressed bytes, or None for a workbook or a plain file."""
    first_bytes = _read_first_bytes(path)
    for signature, open_compressed in _DECOMPRESSORS.items():
        if first_bytes.startswith(signature):
            stream: IO[bytes] = open_compressed(path)
            return stream
    if not first_bytes.startswith(ZIP_SIGNATURE):
        return None
    with zipfile.ZipFile(path) as archive:
        members = [name for name in archive.namelist() if not _IGNORED_MEMBER.fullmatch(name)]
        if _WORKBOOK_MEMBERS & set(members):
            return None
        if len(members) != 1:
            raise InputError(
                f"The archive holds {quote_list(members) or 'no files'}, but it must hold exactly "
                "one file. Extract it, and give the path of the file to read."
            )
        return archive.open(members[0])


def _iter_checked_blocks(stream: Any) -> Iterator[bytes]:
    """Yield the stream's bytes, and raise `InputError` as soon as they exceed a size limit."""
    n_bytes = 0
    n_cells = 0
    n_bytes_in_cell = 0  # in the latest run of blocks that hold no separator and no line break
    # On a pipe, `read` waits until the block is full, and ignores signals while it does.
    read_block = getattr(stream, "read1", stream.read)
    while block := read_block(limits.MAX_CELL_LENGTH):
        if isinstance(block, str):
            block = block.encode()
        # The separator is not known yet, so the most frequent candidate is counted.
        n_line_breaks = max(block.count(b"\n"), block.count(b"\r"))
        n_cell_ends = n_line_breaks + max(map(block.count, b",;\t|"))

        n_cells += n_cell_ends
        limits.check_size(n_cells=n_cells)
        n_bytes += len(block)
        if n_bytes > limits.MAX_BYTES:
            raise InputError(f"The file exceeds the limit of {limits.MAX_BYTES // 10**9} GB.")
        n_bytes_in_cell = 0 if n_cell_ends else n_bytes_in_cell + len(block)
        if n_bytes_in_cell > _MAX_BYTES_PER_CHARACTER * limits.MAX_CELL_LENGTH:
            raise limits.make_long_cell_error("The file")
        yield block


def _save_stream(stream: Any, path: Path) -> Path:
    """Write the stream to `path` within the size limits, and return `path`."""
    with path.open("wb") as file:
        file.writelines(_iter_checked_blocks(stream))
    return path
