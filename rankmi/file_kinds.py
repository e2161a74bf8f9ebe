"""Recognise rankmi's earlier outputs by their content, so that no other file is overwritten."""

import os
import re
import zipfile
import zlib
from collections.abc import Set
from pathlib import Path
from typing import Literal

# "text" is any plain text that is not a result, and "other" is any file that rankmi never replaces.
FileKind = Literal[
    "basis", "model", "json", "csv", "table", "html", "svg", "png", "xlsx", "other", "text"
]

# The header of each command's CSV result. A spreadsheet that saves such a file again usually adds a
# byte-order mark or carriage returns, and then it no longer matches.
_CSV_HEADERS = (
    rb"name,rank,score,direction,selected,[^\r\n]*\n",  # select
    rb"name,group,direction,fit\n",  # groups
    rb"name,([^,\n]+),[^\r\n]*\n\1,",  # matrix, whose first row is named after its first column
    rb"row,id,(period,)?rank,score,coverage[^\r\n]*\n",  # rank
    rb"name,value,standing,weight,contribution,[^\r\n]*\n",  # explain
    rb"name,group,fit,best_group,[^\r\n]*\n",  # audit
    rb"name,estimate,std_error,p_value\n",  # fit
    rb"model,subset,noise,mze,[^\r\n]*\n",  # evaluate
    rb"row,id,grade(,p_[^\r\n]*)?\n",  # predict
)

# The first line of each command's table. A long label may make that of `explain` wrap.
_TABLE_HEADLINES = (
    rb"Selected \d+ of [\d,]+ features? by the \w+ method",
    rb"Found [\d,]+ groups? among [\d,]+ feature",
    rb"Rank mutual information \(\w+\), from \d",
    rb"Ranked [\d,]+ rows? by [\d,]+ indicator",
    rb".*\shas\srank\s\d.*\n?.*,\swith\sa\sscore\sof\s-?\d+\.\d{4}\n",
    rb".*\sis\snot\sranked.*\n?.*,\sbecause\sit\shas\stoo\smany\smissing\svalues\n",
    rb"What to look at\n(.+\n){1,3}  - |The data support this framework\.\n",
    rb"Fitted the \w+ model.* to [\d,]+ rows\n",
    rb"Cross-validated on [\d,]+ rows, with \d+ folds",
    rb"Predicted the grades of [\d,]+ rows?\n",
)

# A pattern for the start of each kind of file. The first match wins, so the most specific kinds are
# listed first, and "text" matches anything.
_SIGNATURES: dict[FileKind, bytes] = {
    "basis": rb'\s*\{\s*"format": ?"rankmi-basis"',
    "model": rb'\s*\{\s*"format": ?"rankmi-model"',
    "json": rb'\s*\{\s*"schema": ?\d+,\s*"rows": ?\d',
    "csv": b"|".join(_CSV_HEADERS),
    "table": b"|".join(_TABLE_HEADLINES),
    "html": rb"(?i)\s*<(!doctype html|html)",
    "svg": rb"(?s)\s*<.{0,400}<svg|\s*<svg",
    "png": rb"\x89PNG",
    "xlsx": rb"PK\x03\x04",
    "other": rb'\s*(\{\s*"|\[\s*\{)|[^\x00]*\x00',  # This is other JSON, or binary data.
    "text": rb"",
}
_SIGNATURE_BYTES = 2**20  # This is enough for the header of a wide matrix.

# The last section of a report starts with these words.
_REPORT_CREDIT = re.compile(rb"<p>By rankmi \d")

# The document properties of a workbook as rankmi writes them. A program that saves the workbook
# again changes the last author or the time of modification.
_UNEDITED_WORKBOOK = re.compile(
    rb"<dc:creator></dc:creator><cp:lastModifiedBy></cp:lastModifiedBy>"
    rb"<dcterms:created [^>]*>([^<]*)</dcterms:created><dcterms:modified [^>]*>\1<"
)
_OWN_SHEETS = re.compile(rb'<sheets><sheet name="Result".*<sheet name="Attributes".*name="Notes"')


def identify_file(path: str | os.PathLike[str]) -> FileKind:
    """Return the kind of the file. A page or a workbook that is not rankmi's is "other"."""
    with open(path, "rb") as file:
        start = file.read(_SIGNATURE_BYTES)
    kind = next(name for name, signature in _SIGNATURES.items() if re.match(signature, start))
    if kind == "html" and not _REPORT_CREDIT.search(Path(path).read_bytes()):
        return "other"
    if kind == "xlsx" and not _is_unedited_workbook(path):
        return "other"
    return kind


def _is_unedited_workbook(path: str | os.PathLike[str]) -> bool:
    """Return whether rankmi wrote the workbook, and no other program has saved it since."""
    try:
        with (
            zipfile.ZipFile(path) as archive,
            archive.open("xl/workbook.xml") as contents,
            archive.open("docProps/core.xml") as properties,
        ):
            has_own_sheets = _OWN_SHEETS.search(contents.read(_SIGNATURE_BYTES))
            is_unedited = _UNEDITED_WORKBOOK.search(properties.read(_SIGNATURE_BYTES))
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, ValueError):
        return False  # It is damaged, encrypted, or another kind of archive.
    return bool(has_own_sheets and is_unedited)


def is_list_of_names(path: str | os.PathLike[str], names: Set[str]) -> bool:
    """Return whether at least half of the file's lines are among the names.

    A list of names has no header to know it by. The data may have changed since it was written, so
    some of its names may be gone.
    """
    lines = Path(path).read_text("utf-8", errors="replace").splitlines()
    n_known = sum(line in names for line in lines)
    return 2 * n_known >= len(lines)
