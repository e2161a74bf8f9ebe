"""Guess the format of a file from its first bytes."""

import re

ZIP_SIGNATURE = b"PK\x03\x04"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_PARQUET = b"PAR1"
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


def detect_unsupported_format(start: bytes) -> tuple[str, str] | None:
    for signature, found in _UNREAD.items():
        if re.match(signature, start):
            return found
    return None


def detect_file_format(start: bytes) -> str:
    if start.startswith((ZIP_SIGNATURE, _OLD_EXCEL)):
        return "workbook"
    if _JSON.match(start):
        return "json"
    return "parquet" if start.startswith(_PARQUET) and not _NAMES.match(start) else "text"
