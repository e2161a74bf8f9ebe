"""Find the numbers that a workbook shows as percentages.

A cell that shows 10% holds 0.1, whereas the same cell in a CSV file is read as 10. The difference
matters when such files are stacked. The library that reads workbooks does not report formats.
"""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from rankmi.io.formulas import find_sheet_member

_STYLES_MEMBER = "xl/styles.xml"
_OPEN_DOCUMENT_MEMBER = "content.xml"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_BUILT_IN_PERCENT_FORMATS = {"9", "10"}
# A percent sign that is quoted or escaped is only text, and does not multiply the number by 100.
_LITERAL_TEXT = re.compile(r'"[^"]*"|[\\_*].')


def find_percent_values(path: Path, sheet_name: str) -> frozenset[float]:
    """Return the values of the cells that are formatted as percentages in an .xlsx or .ods file.

    Values identify the cells better than addresses do, since they outlast a pivot or a crop.
    """
    if not zipfile.is_zipfile(path):
        return frozenset()
    with zipfile.ZipFile(path) as archive:
        if _OPEN_DOCUMENT_MEMBER in archive.namelist():
            texts = _iter_open_document_values(archive)
        else:
            texts = _iter_excel_values(archive, sheet_name)
        return frozenset(float(text) for text in texts if text)


def _iter_open_document_values(archive: zipfile.ZipFile) -> Iterator[str | None]:
    with archive.open(_OPEN_DOCUMENT_MEMBER) as xml:
        for _, element in ElementTree.iterparse(xml):
            if element.get(f"{_OFFICE}value-type") == "percentage":
                yield element.get(f"{_OFFICE}value")
            element.clear()


def _iter_excel_values(archive: zipfile.ZipFile, sheet_name: str) -> Iterator[str | None]:
    member = find_sheet_member(archive, sheet_name)
    styles = _find_percent_styles(archive)
    if member is None or not styles:
        return
    with archive.open(member) as xml:
        for _, element in ElementTree.iterparse(xml):
            if element.tag.endswith("}row"):
                for cell in element:
                    if cell.get("s", "0") in styles and cell.get("t", "n") == "n":
                        yield cell.findtext("{*}v")
                element.clear()


def _find_percent_styles(archive: zipfile.ZipFile) -> set[str]:
    """Return the numbers, as text, of the cell styles that show a percentage."""
    if _STYLES_MEMBER not in archive.namelist():
        return set()
    styles = ElementTree.fromstring(archive.read(_STYLES_MEMBER))
    formats = _BUILT_IN_PERCENT_FORMATS | {
        element.get("numFmtId")
        for element in styles.iterfind("{*}numFmts/{*}numFmt")
        if "%" in _LITERAL_TEXT.sub("", element.get("formatCode", ""))
    }
    cell_styles = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(number) for number, style in cell_styles if style.get("numFmtId") in formats}
