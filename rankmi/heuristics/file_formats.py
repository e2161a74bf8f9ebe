"""Guess the format of a file from its first bytes. The file's extension plays no part."""

import re
from typing import Literal, NamedTuple

TableFormat = Literal["text", "json", "workbook", "parquet"]

ZIP_SIGNATURE = b"PK\x03\x04"
_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
_PARQUET_SIGNATURE = b"PAR1"
# Text up to a separator. It marks a CSV file whose first column name happens to start with PAR1.
_DELIMITED_START = re.compile(rb"[^\x00-\x08\x0e-\x1f]*[,;\t|]")
# An object or an array, after an optional byte-order mark. A name such as [firm] does not match.
_JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*([{[]\s*["\d{}]|[{[]?\s*\]?\s*$))')
# Records below comments or a Markdown fence. Read as CSV, the first record would become the header.
_JSON_BELOW_PREAMBLE = re.compile(
    rb'(\xef\xbb\xbf)?(\s*+((//|#|```).*+|/\*(?s:.*?)\*/))++\s*+(\[\s*+)?\{\s*+"[^"]*+"\s*+:'
)


class UnsupportedFormat(NamedTuple):
    """A format that rankmi recognises but does not read."""

    signature: bytes  # a regular expression for the start of the file
    description: str
    export_tool: str  # the command or program that saves such a file as CSV


_UNSUPPORTED_FORMATS = [
    UnsupportedFormat(
        rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\x00", "a Stata file", "export delimited"
    ),
    UnsupportedFormat(rb"\$FL[23]@", "an SPSS file", "File, Export, CSV Data"),
    UnsupportedFormat(rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}", "a SAS file", "PROC EXPORT"),
    UnsupportedFormat(rb"RD[XA][23]\n|X\n\x00\x00\x00", "an R file", "write.csv"),
    UnsupportedFormat(rb"MATLAB \d\.\d MAT", "a MATLAB file", "writetable"),
    UnsupportedFormat(rb"(?i)(\s*+%.*+)*+\s*@relation\b", "an ARFF file", "Weka's CSVSaver"),
    UnsupportedFormat(
        rb"ARROW1\x00", "an Arrow or Feather file", "pandas' read_feather and to_csv"
    ),
    UnsupportedFormat(rb"\x93NUMPY", "a NumPy file", "numpy.savetxt"),
    UnsupportedFormat(rb"SQLite format 3\x00", "an SQLite database", "sqlite3 -header -csv"),
    UnsupportedFormat(rb"%PDF-\d", "a PDF", "a spreadsheet, after copying its table"),
    UnsupportedFormat(rb"(?i)\s*<(!doctype html|html|\?xml )", "HTML or XML", "a spreadsheet"),
]


def detect_file_format(first_bytes: bytes) -> TableFormat:
    """Return the format of an uncompressed file. Anything unrecognised is taken to be text."""
    if first_bytes.startswith((ZIP_SIGNATURE, _XLS_SIGNATURE)):
        return "workbook"
    if _JSON_START.match(first_bytes) or _JSON_BELOW_PREAMBLE.match(first_bytes):
        return "json"
    if first_bytes.startswith(_PARQUET_SIGNATURE) and not _DELIMITED_START.match(first_bytes):
        return "parquet"
    return "text"


def detect_unsupported_format(first_bytes: bytes) -> UnsupportedFormat | None:
    """Return the file's format if it is one that rankmi does not read, and otherwise None."""
    for file_format in _UNSUPPORTED_FORMATS:
        if re.match(file_format.signature, first_bytes):
            return file_format
    return None
