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
from rankmi.io import limits
from rankmi.io.options import Source
from rankmi.names import quote_list

_UNPACKERS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
}
_ZIP = b"PK\x03\x04"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_PARQUET = b"PAR1"
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "content.xml"}
_DESKTOP_FILE = re.compile(r"(.*/)?(\.[^/]*|Thumbs\.db|desktop\.ini|)|__MACOSX/.*")
_NAMES = re.compile(rb"[^\x00-\x08\x0e-\x1f]*[,;\t|]")  # a header may start with PAR1 too
_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*([{[]\s*["\d{}]|[{[]?\s*\]?\s*$))')
# How other formats start, and how their own programs save a table that rankmi reads.
_UNREAD = {
    rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\x00": ("a Stata file", "export delimited"),
    rb"\$FL[23]@": ("an SPSS file", "File, Export, CSV Data"),
    rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": ("a SAS file", "PROC EXPORT"),
    rb"RD[XA][23]\n|X\n\x00\x00\x00": ("an R file", "write.csv"),
    rb"MATLAB \d\.\d MAT": ("a MATLAB file", "writetable"),
    rb"(?i)(\s*+%.*+)*+\s*@relation\b": ("an ARFF file", "Weka's CSVSaver"),
    rb"ARROW1\x00": ("an Arrow or Feather file", "pandas' read_feather and to_csv"),
    rb"\x93NUMPY": ("a NumPy file", "numpy.savetxt"),
    rb"SQLite format 3\x00": ("an SQLite database", "sqlite3 -header -csv"),
    rb"%PDF-\d": ("a PDF", "a spreadsheet, after copying its table"),
    rb"(?i)\s*<(!doctype html|html|\?xml )": ("HTML or XML", "a spreadsheet"),
}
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
        elif path.stat().st_size > limits.MAX_CELLS and _form(path) == "text":
            with path.open("rb") as large:
                sum(1 for _ in _checked_blocks(large))
        as_given = path
        if packed := _packed_stream(path):
            with packed:
                path = _copy(packed, scratch / "unpacked")
        _refuse_other_formats(path, source)
        return LocalFile(path, _form(path), as_given)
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
    for signature, (form, way) in _UNREAD.items():
        if re.match(signature, start):
            raise InputError(
                f"{source.title} is {form}, which rankmi does not read. Save it as CSV, with {way}."
            )


def _form(path: Path) -> str:
    start = _signature(path)
    if start.startswith((_ZIP, _OLD_EXCEL)):
        return "workbook"
    if _JSON.match(start):
        return "json"
    return "parquet" if start.startswith(_PARQUET) and not _NAMES.match(start) else "text"


def _packed_stream(path: Path) -> IO[bytes] | None:
    start = _signature(path)
    for signature, unpack in _UNPACKERS.items():
        if start.startswith(signature):
            stream: IO[bytes] = unpack(path)
            return stream
    if not start.startswith(_ZIP):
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
