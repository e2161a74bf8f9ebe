"""Where the bytes come from. Whatever is piped or packed becomes a plain temporary file."""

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
from pathlib import Path
from typing import IO, Any

from rankmi.errors import InputError
from rankmi.heuristics.file_formats import (
    ZIP_SIGNATURE,
    detect_file_format,
    detect_unsupported_format,
)
from rankmi.io import limits
from rankmi.io.options import Source
from rankmi.names import quote_list

_UNPACKERS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
}
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "content.xml"}
_DESKTOP_FILE = re.compile(r"(.*/)?(\.[^/]*|Thumbs\.db|desktop\.ini|)|__MACOSX/.*")
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, gzip.BadGzipFile)


@dataclass(frozen=True)
class LocalFile:
    path: Path  # a plain file that can be read twice, or a folder of Parquet parts
    format: str  # text, json, workbook or parquet
    original_path: Path  # before it was unpacked

    def compute_sha256(self) -> str | None:
        if self.original_path.is_dir():
            return None
        with self.original_path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def fetch_file(source: Source, scratch: Path) -> LocalFile:
    path = Path(source)
    try:
        if source.path == "-" or source.is_open:
            path = _copy(source.path if source.is_open else sys.stdin.buffer, scratch / "piped")
        elif (path / "_delta_log").is_dir():
            raise InputError(
                f"{source.title} is a Delta table, whose folder still holds its deleted rows. "
                "Save the table as Parquet, with a library that reads Delta."
            )
        elif path.is_dir() and any(path.rglob("*.parquet")):
            return LocalFile(path, "parquet", path)
        elif not path.is_file():
            with path.open("rb") as pipe:
                path = _copy(pipe, scratch / "piped")
        elif (
            path.stat().st_size > limits.MAX_CELLS
            and detect_file_format(_signature(path)) == "text"
        ):
            with path.open("rb") as large:
                sum(1 for _ in _checked_blocks(large))
        as_given = path
        if packed := _packed_stream(path):
            with packed:
                path = _copy(packed, scratch / "unpacked")
        _refuse_other_formats(path, source)
        return LocalFile(path, detect_file_format(_signature(path)), as_given)
    except (*_DAMAGE, RuntimeError) as error:  # zipfile raises the last for a password
        raise InputError(f"{source.title} is damaged or cut off: {error}.") from None
    except UnicodeError as error:
        raise InputError(f"{source.title} was opened in the wrong encoding: {error}.") from None
    except FileNotFoundError:
        raise InputError(f"There is no file {source.path}.") from None
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise  # of the temporary folder, whose owner reports it
        raise InputError(f"Cannot read {source.path}: {error.strerror or error}.") from None


def _signature(path: Path, size: int = 64) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def _refuse_other_formats(path: Path, source: Source) -> None:
    start = _signature(path, 1 << 16)  # comments may come first
    if found := detect_unsupported_format(start):
        form, way = found
        raise InputError(
            f"{source.title} is {form}, which rankmi does not read. Save it as CSV, with {way}."
        )


def _packed_stream(path: Path) -> IO[bytes] | None:
    start = _signature(path)
    for signature, unpack in _UNPACKERS.items():
        if start.startswith(signature):
            stream: IO[bytes] = unpack(path)
            return stream
    if not start.startswith(ZIP_SIGNATURE):
        return None
    with zipfile.ZipFile(path) as archive:
        members = [m for m in archive.namelist() if not _DESKTOP_FILE.fullmatch(m)]
        if _WORKBOOK_MEMBERS & set(members):
            return None
        if len(members) != 1:
            raise InputError(
                f"The archive holds {quote_list(members)}. Unpack it and name one file."
            )
        return archive.open(members[0])


def _checked_blocks(stream: Any) -> Iterator[bytes]:
    """The stream's bytes, refused as soon as they pass a limit rather than after parsing them."""
    size = cells = unbroken = 0
    read = getattr(stream, "read1", stream.read)  # on a pipe, `read` waits on, deaf to a signal
    while block := read(limits.MAX_CELL_LENGTH):
        block = block.encode() if isinstance(block, str) else block
        size += len(block)
        ends = max(block.count(b"\n"), block.count(b"\r"))
        breaks = ends + max(map(block.count, b",;\t|"))
        cells += breaks
        limits.check_size(0, cells)
        if size > limits.MAX_BYTES:
            raise InputError(f"The file is past the limit of {limits.MAX_BYTES // 10**9} GB.")
        unbroken = 0 if breaks else unbroken + len(block)
        if unbroken > 4 * limits.MAX_CELL_LENGTH:
            raise limits.make_long_cell_error("The file")
        yield block


def _copy(stream: Any, path: Path) -> Path:
    with path.open("wb") as file:
        file.writelines(_checked_blocks(stream))
    return path
